"""`user-knn` and `item-knn`: the neighbourhood model with every choice open."""

from typing import ClassVar, Literal

from pydantic import Field

from recengine.dataset.biases import BiasParameters
from recengine.dataset.ids import Side
from recengine.methods.knn.centering import CenteringName, Fallback
from recengine.methods.knn.config import KnnConfig
from recengine.methods.knn.model import Neighbourhood
from recengine.methods.presets import SURPRISE_BIASES, Values, WithPresets, preset_field
from recengine.neighbours.agreement import LARGEST_DAMPING, USUAL_DAMPING
from recengine.neighbours.measures import DEFAULT_MEASURE, DEFAULT_SHRINKAGE, MEASURES, MeasureName
from recengine.neighbours.search import NeighbourSelection
from recengine.runtime.parameters import usually

Preset = Literal[
    "none",
    "aggarwal",
    "jannach",
    "surprise-basic",
    "surprise-means",
    "surprise-zscore",
    "surprise-baseline",
]

_SURPRISE = {
    "k": 40,
    "similarity": "msd",
    "damping": 0,
    "fallback": "global-mean",
    **SURPRISE_BIASES,
}
_SURPRISES: dict[str, Values] = {
    "surprise-basic": _SURPRISE | {"centering": "none"},
    "surprise-means": _SURPRISE | {"centering": "mean"},
    "surprise-zscore": _SURPRISE | {"centering": "zscore"},
    "surprise-baseline": _SURPRISE | {"centering": "baseline", "fallback": "auto"},
}


def _textbook(similarity: MeasureName, centering: CenteringName) -> Values:
    return {"k": 2, "similarity": similarity, "centering": centering, "damping": 0}


class KnnParameters(BiasParameters, WithPresets):
    preset: Preset = preset_field()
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
    min_k: int = Field(
        1,
        ge=1,
        le=1_000_000,
        description="Where there are fewer neighbours to choose from, none counts.",
    )
    fallback: Fallback = Field(
        "auto",
        description="The prediction for a user or an item without ratings and, with no centering, "
        "for a pair without neighbours. auto is as much of the centre as is known, "
        "or else the item's mean.",
        json_schema_extra={"tuned": False},
    )

    @classmethod
    def combined(cls, preset: Values, given: Values) -> Values:
        """The sources shrink a similarity only where that is part of the measure."""
        values = super().combined(preset, given)
        measure = MEASURES.get(str(values["similarity"]))
        return {"shrinkage": measure.shrinkage if measure else 0, **values}


class UserKnnParameters(KnnParameters):
    presets = _SURPRISES | {
        "aggarwal": _textbook("pearson-overall", "mean"),
        "jannach": _textbook("pearson", "mean"),
    }


class ItemKnnParameters(KnnParameters):
    presets = _SURPRISES | dict.fromkeys(
        ("aggarwal", "jannach"), _textbook("shared-adjusted-cosine", "none")
    )


class _Knn(Neighbourhood[KnnParameters]):
    side: ClassVar[Side]

    @property
    def config(self) -> KnnConfig:
        chosen = self.parameters
        return KnnConfig(
            self.side,
            chosen.similarity,
            NeighbourSelection(
                chosen.k, chosen.min_overlap, positive_only=not chosen.negative, min_k=chosen.min_k
            ),
            centering=chosen.centering,
            shrinkage=chosen.shrinkage,
            damping=chosen.damping,
            biases=chosen,
            fallback=chosen.fallback,
        )


class UserKnn(_Knn):
    name = "user-knn"
    summary = "The baseline, moved by how the most similar users rated the item."
    colour = "#14A89A"
    side = "user"
    Parameters = UserKnnParameters


class ItemKnn(_Knn):
    name = "item-knn"
    summary = "The baseline, moved by how the user rated the most similar items."
    colour = "#4C7CF0"
    side = "item"
    Parameters = ItemKnnParameters
