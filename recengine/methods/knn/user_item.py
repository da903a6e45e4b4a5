"""`user-knn` and `item-knn`: the neighbourhood model with every choice open."""

from typing import ClassVar

from pydantic import Field

from recengine.dataset.biases import BiasParameters
from recengine.dataset.ids import Side
from recengine.methods.knn.centering import CenteringName
from recengine.methods.knn.config import KnnConfig
from recengine.methods.knn.model import Neighbourhood
from recengine.neighbours.agreement import LARGEST_DAMPING, USUAL_DAMPING
from recengine.neighbours.measures import DEFAULT_MEASURE, DEFAULT_SHRINKAGE, MeasureName
from recengine.neighbours.search import NeighbourSelection
from recengine.runtime.parameters import usually


class KnnParameters(BiasParameters):
    k: int = Field(
        30,
        ge=1,
        le=1_000_000,
        description="How many of the most similar neighbours count.",
        json_schema_extra=usually(1, 100),
    )
    similarity: MeasureName = Field(DEFAULT_MEASURE, description="How likeness is measured.")
    centering: CenteringName = Field(
        "baseline", description="What is taken from each rating before averaging, and added back."
    )
    shrinkage: float = Field(
        DEFAULT_SHRINKAGE,
        ge=0,
        le=100_000,
        description="Distrusts a similarity built on few shared ratings, n: "
        "it is multiplied by (n - 1) / (n - 1 + shrinkage). 0 turns this off.",
        json_schema_extra=usually(0, 500),
    )
    damping: float | None = Field(
        None,
        ge=0,
        le=LARGEST_DAMPING,
        description="Added to the sum of weights, so that weak neighbours count for less. "
        f"Unless given, it is {USUAL_DAMPING}, or more where neighbours agree only by chance.",
        json_schema_extra=usually(0, 2),
    )
    min_overlap: int = Field(
        1,
        ge=1,
        le=1_000_000,
        description="The fewest shared ratings that a neighbour may have.",
        json_schema_extra=usually(1, 20),
    )
    negative: bool = Field(False, description="Count neighbours with a negative similarity too.")


class _Knn(Neighbourhood[KnnParameters]):
    side: ClassVar[Side]
    Parameters = KnnParameters

    @property
    def config(self) -> KnnConfig:
        chosen = self.parameters
        return KnnConfig(
            self.side,
            chosen.similarity,
            NeighbourSelection(chosen.k, chosen.min_overlap, positive_only=not chosen.negative),
            centering=chosen.centering,
            shrinkage=chosen.shrinkage,
            damping=chosen.damping,
            biases=chosen,
        )


class UserKnn(_Knn):
    name = "user-knn"
    summary = "The baseline, moved by how the most similar users rated the item."
    colour = "#14A89A"
    side = "user"


class ItemKnn(_Knn):
    name = "item-knn"
    summary = "The baseline, moved by how the user rated the most similar items."
    colour = "#4C7CF0"
    side = "item"
