"""`hybrid`: a sum of signals, weighted by how well each foretold some of the training events."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from recengine import progress
from recengine.dataset.arrays import Floats
from recengine.dataset.attributes import item_tags
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.explaining.terms import Reasoning
from recengine.methods.lists.ease import Ease
from recengine.methods.lists.hybrid import validation, wording
from recengine.methods.lists.hybrid.attribution import Attribution
from recengine.methods.lists.hybrid.evidence import Evidence, Traits
from recengine.methods.lists.hybrid.learning import learn_weights
from recengine.methods.lists.hybrid.mix import Mix
from recengine.methods.lists.ranker import Ranker
from recengine.runtime.estimates import Estimate
from recengine.runtime.parameters import Parameters
from recengine.runtime.threads import one_blas_thread, run_all

SIGNAL, ABOUT, SHARE = "signal", "about", "share"
_USERS_A_TASK = 32


class HybridParameters(Parameters):
    order: bool = Field(
        True,
        description="Where events have times, rank what comes next. If false, rank what the "
        "person would choose at any time, which is what a random split asks for.",
    )
    memory: int = Field(
        64,
        ge=1,
        le=1_000_000,
        description="Megabytes for the weights of ease, which gives some of the signals.",
    )


class Hybrid(Ranker[HybridParameters]):
    name = "hybrid"
    summary = "Ranks items by a learnt mix of order, trends, repeats, attributes and ease."
    formula = wording.FORMULA
    colour = "#2F9E44"
    Parameters = HybridParameters
    scores_new_items = True

    def cost(self, ratings: Ratings, predictions: int) -> Estimate:
        events, items = len(ratings.log().values), len(ratings.catalogue)
        ease, timed = self._ease().cost(ratings, 0), ratings.timestamps is not None
        # With times a user is asked several questions, and each has three times the signals.
        asked = len(ratings.users) * (validation.MOST_CUTS if timed else 1)
        questions = min(events / 7, asked, validation.MOST_QUESTIONS)
        tables = Estimate(50 * events + 16 * min(1_000 * items, 100 * events), 1.2e-6 * events)
        each = 12_000 if timed else 4_000
        learning = Estimate(each * questions, (1.5e-4 + 1e-8 * items) * questions)
        return Estimate(ease.bytes, 2 * ease.seconds) + tables + learning

    def for_any_time(self) -> Self | None:
        return None if "order" in self.given else self.unfitted(order=False)

    def _ease(self) -> Ease:
        return Ease(memory=self.parameters.memory)

    def learn(self, ratings: Ratings) -> None:
        order = self.parameters.order and validation.has_order(ratings)
        occasions = order and validation.is_order_log(ratings)
        traits = Traits(order, ratings.repeats is not None, occasions, item_tags(ratings))
        with one_blas_thread:
            weights, self._influence = self._weigh(ratings, traits)
            with progress.step(2, 3):
                self._evidence = Evidence(ratings, traits, self._ease())
        self._mix = Mix.of(self._evidence, weights)

    def _weigh(self, ratings: Ratings, traits: Traits) -> tuple[Floats, Floats]:
        earlier, questions = validation.ask(ratings, traits.order)
        with progress.step(0, 3):
            evidence = Evidence(earlier, traits, self._ease())
        with progress.step(1, 3):
            return learn_weights(evidence, questions, ratings.counts("item") > 0)

    def signals(self) -> pd.DataFrame:
        """What the mix learnt, the most important first: columns signal, about and share.

        A share says how far a signal moves the scores of a person's likeliest items.
        """
        self.ratings  # noqa: B018 (refuses if it is not fitted)
        table = pd.DataFrame(wording.describe(self._evidence), columns=[SIGNAL, ABOUT])
        table[SHARE] = self._influence / self._influence.sum()
        return table.sort_values(SHARE, ascending=False, kind="stable", ignore_index=True)

    @property
    def scores_a_batch(self) -> int:
        return 4_000_000

    def score_items(self, queries: Queries) -> Floats:
        evidence = self._evidence
        scores = np.empty((len(queries), evidence.width))

        def score(first: int) -> None:
            some = slice(first, first + _USERS_A_TASK)
            asking = queries.take(some) if len(queries) > _USERS_A_TASK else queries
            self._mix.fill(evidence, evidence.histories(asking), scores[some])

        run_all(score, range(0, len(scores), _USERS_A_TASK))
        return scores

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        history = self._evidence.histories(query)
        with one_blas_thread:
            split = Attribution.of(self._evidence, self._mix, history, item)
        return wording.reasoning(self._evidence, query, history.items, item, split)
