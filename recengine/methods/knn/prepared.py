"""All that a neighbourhood model works out before it is asked anything."""

from recengine.dataset.biases import fit_biases
from recengine.dataset.ids import other_side
from recengine.dataset.ratings import Ratings
from recengine.methods.knn.centering import Centering
from recengine.methods.knn.config import KnnConfig
from recengine.neighbours.agreement import estimate_damping
from recengine.neighbours.measures import prepare


class Prepared:
    """Rows are the side that neighbours come from. Nothing here depends on k."""

    def __init__(self, ratings: Ratings, config: KnnConfig) -> None:
        side, has_baseline = config.side, config.centering == "baseline"
        measures_by_baseline = config.measure == "pearson-baseline"
        self.biases = None
        if config.biases and (has_baseline or measures_by_baseline):
            self.biases = fit_biases(ratings, config.biases)
        self.columns = ratings.by(other_side(side))
        self.space = prepare(ratings, side, config.measure, config.shrinkage, self.biases)
        self.centering = Centering(ratings, side, config.centering, self.biases, config.fallback)
        if has_baseline and measures_by_baseline:
            self.deviations, self.row_deviations = self.space.columns, self.space.rows
        else:
            self.deviations = self.columns.with_values(self.centering.deviations(self.columns))
            self.row_deviations = self.centering.centred_rows(ratings.by(side))
        if (damping := config.damping) is None:
            damping = estimate_damping(self.row_deviations, self.deviations)
        self.damping: float = damping
