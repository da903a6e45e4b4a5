"""The five methods of the course notes, to the letter."""

from typing import Literal

from pydantic import Field

from recengine.dataset.ids import Side
from recengine.methods.knn.config import KnnConfig
from recengine.methods.knn.model import Neighbourhood
from recengine.neighbours.search import NeighbourSelection
from recengine.runtime.parameters import Parameters, usually


class WeightedAverage(Neighbourhood[Parameters]):
    name = "weighted-average"
    summary = (
        "Everyone else's rating of the item, weighted by their Pearson similarity to the user."
    )
    colour = "#E5533D"
    config = KnnConfig("user", "pearson", NeighbourSelection())


class AdjustedAverage(Neighbourhood[Parameters]):
    name = "adjusted-average"
    summary = "The user's mean, moved by how far similar users rated the item from their own means."
    colour = "#F08A24"
    config = KnnConfig("user", "pearson", NeighbourSelection(), centering="mean")


class NearestParameters(Parameters):
    k: int = Field(
        3,
        ge=1,
        le=1_000_000,
        description="How many of the nearest users count.",
        json_schema_extra=usually(1, 100),
    )
    pool: Literal["raters", "all"] = Field(
        "raters",
        description="Choose the k among those who rated the item, or among all users.",
    )

    def config(self, combine: Literal["mean", "vote"]) -> KnnConfig:
        selection = NeighbourSelection(self.k, min_overlap=0, drop_target=self.pool == "raters")
        return KnnConfig(
            "user", "adjusted-cosine", selection, combine, from_everyone=self.pool == "all"
        )


class KnnMean(Neighbourhood[NearestParameters]):
    name = "knn-mean"
    summary = "The plain mean of the ratings of the k nearest users who rated the item."
    colour = "#DB5C9E"
    Parameters = NearestParameters

    @property
    def config(self) -> KnnConfig:
        return self.parameters.config("mean")


class KnnVote(Neighbourhood[NearestParameters]):
    name = "knn-vote"
    summary = "The most common rating among the k nearest users who rated the item."
    colour = "#A569D8"
    Parameters = NearestParameters

    @property
    def config(self) -> KnnConfig:
        return self.parameters.config("vote")


class SumParameters(Parameters):
    side: Side = Field("user", description="Add up over similar users, or over similar items.")


class SimilaritySum(Neighbourhood[SumParameters]):
    name = "similarity-sum"
    summary = "Ranks items by the sum of ratings times positive similarities; predicts no rating."
    colour = "#5BB6E0"
    Parameters = SumParameters
    predicts_ratings = False
    suits_implicit = True

    @property
    def config(self) -> KnnConfig:
        return KnnConfig(
            self.parameters.side, "adjusted-cosine", NeighbourSelection(positive_only=True), "sum"
        )
