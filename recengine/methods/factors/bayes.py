"""`bayes`: the factor model that needs no tuning, and says how sure it is."""

import numpy as np
from pydantic import Field

from recengine.dataset.arrays import UNKNOWN, Codes, Flags, Floats, distinct
from recengine.dataset.events import Events
from recengine.dataset.query import Queries
from recengine.dataset.ratings import Ratings
from recengine.explaining.terms import Reasoning
from recengine.methods.factors import gibbs, terms
from recengine.methods.factors.draws import Tagged
from recengine.methods.factors.implicit_features import ImplicitFeatures
from recengine.methods.factors.least_squares import seconds_to_solve
from recengine.methods.factors.model import FactorModel, People, Seeded, factors_field
from recengine.methods.factors.new_items import NewItems
from recengine.methods.factors.priors import Prior, priors
from recengine.methods.factors.same_tags import SameTags
from recengine.methods.factors.tag_effects import SharedTags, TagEffects
from recengine.methods.intervals import Calibration, Forecasts
from recengine.runtime.estimates import Estimate
from recengine.runtime.parameters import usually

MOST_SWEEPS = 100_000
_MOST_WATCHED = 10_000
_LARGEST_LEVERAGE = 0.75
_PULL_OF_SAME_TAGS = 0.5


class BayesParameters(Seeded):
    factors: int = factors_field(31)
    sweeps: int = Field(
        200,
        ge=2,
        le=MOST_SWEEPS,
        description="How often everything is sampled anew. More is slower, and steadier.",
        json_schema_extra=usually(20, 400),
    )


class Bayes(FactorModel[BayesParameters]):
    name = "bayes"
    summary = "The average of many factor models that all fit the ratings; it needs no tuning."
    formula = r"\mu+\operatorname{mean}_s\left(b_u^s+b_i^s+p_u^s\cdot q_i^s\right)"
    colour = "#7C5CFA"
    Parameters = BayesParameters
    scores_new_items = True

    def _seconds(self, ratings: int, rows: int) -> float:
        chosen = self.parameters
        return chosen.sweeps * (
            seconds_to_solve(2 * ratings, rows, chosen.factors + 1) + 2e-8 * rows * chosen.factors
        )

    def cost(self, ratings: Ratings, predictions: int) -> Estimate:
        rows, size = len(ratings.users) + len(ratings.items), self.parameters.factors + 1
        count, each = gibbs.draws_kept(len(ratings), len(ratings.items), self.parameters.factors)
        solving = count * seconds_to_solve(len(ratings), len(ratings.users), size)
        own = Estimate(count * each + 1_000 * rows, solving * min(1, predictions / rows))
        return super().cost(ratings, predictions) + own

    def learn(self, ratings: Ratings) -> None:
        tags = SharedTags.of(ratings)
        new_items = NewItems(ratings, tags, self.parameters.factors + 1)
        self._new_tags, self._tag_names = new_items.tags, new_items.names
        self.scores_new_items = bool(new_items.names)
        # `_train` gets the rated items alone, and the model keeps none of these.
        self._tagging = tags, ratings.with_ratings("item"), new_items
        super().learn(ratings)

    def _train(self, ratings: Ratings, random: np.random.Generator) -> None:
        chosen, size = self.parameters, self.parameters.factors + 1
        tags, rated, new_items = vars(self).pop("_tagging")
        features = self._implicit_features = ImplicitFeatures(ratings, random)
        by_user, by_item = self._entries(ratings.by_user), self._entries(ratings.by_item)
        of_users, of_items = priors(ratings, by_user.values, chosen.factors)
        effects = TagEffects(tags, rated, np.ones(len(rated)), size) if tags.names else None
        users = gibbs.Side(by_user, features.users, of_users, random)
        items = gibbs.Side(by_item, features.items, of_items, random, effects)
        count, _ = gibbs.draws_kept(len(ratings), len(rated), chosen.factors)
        watched = ratings.pairs().take(
            np.arange(0, len(ratings), 1 + len(ratings) // _MOST_WATCHED)
        )
        posterior = gibbs.sample(users, items, new_items, chosen.sweeps, count, watched[:2])
        self._draws, self._user_weights, self._item_weights = posterior[:3]
        self.same_tags = effects and SameTags.of(tags.matrix, effects.signals)
        self._vectors = None
        self._noise = random.standard_normal((len(self._draws), size), np.float32)
        forecasts = self._as_if_left_out(ratings, watched, posterior, (of_users, of_items))
        self.calibration = Calibration.of(ratings, forecasts, watched.values)

    def _as_if_left_out(
        self,
        ratings: Ratings,
        pairs: Events,
        posterior: gibbs.Posterior,
        sides: tuple[Prior, Prior],
    ) -> Forecasts:
        """Of training ratings. Each has pulled its own prediction near, by its leverage."""
        users, items, values, _ = pairs
        noise = 1 / (self._user_weights[users] * self._item_weights[items])
        leverages = np.minimum(posterior.doubts / noise, _LARGEST_LEVERAGE)
        errors = self._evidence(values)[0] - posterior.fitted
        misfits = errors**2 / noise + leverages
        noise *= sides[0].noise_without(misfits, ratings.counts("user")[users])
        noise *= sides[1].noise_without(misfits, ratings.counts("item")[items])
        doubts = noise * leverages / (1 - leverages)
        return Forecasts(
            values - self._spread * errors / (1 - leverages),
            *(self._spread * np.sqrt([noise, doubts])),
        )

    def _people(self, queries: Queries) -> People:
        rows, users = super()._people(queries).rows, self._user_rows[queries.users]
        known = self._implicit_features
        features = known.users[users] if queries.as_fitted else known.of(rows)
        return People(rows, features, self._user_weights[users])

    def _tags_of(self, items: Codes) -> Tagged | None:
        return Tagged.among(self._new_tags[items]) if self.scores_new_items else None

    def knows(self, items: Codes) -> Flags:
        return super().knows(items) | self.judges_by_tags(items)

    def judges_by_tags(self, items: Codes) -> Flags:
        return np.asarray(np.diff(self._new_tags.indptr)[items] > 0)

    def _finished(
        self, total: Floats, people: Queries, items: Codes, rows: Codes | None = None
    ) -> Floats:
        """A new item moves toward the person's own ratings of the items that share its tags."""
        scores = super()._finished(total, people, items, rows)
        if self.same_tags and (new := self.judges_by_tags(items)).any():
            whose = None if rows is None else rows[new]
            means, weights = self.same_tags.means(people.histories(), items[new], whose)
            scores[..., new] += _PULL_OF_SAME_TAGS * (means - weights * scores[..., new])
        return scores

    def forecasts(self, queries: Queries, items: Codes) -> Forecasts:
        """With the ratings' own noise, and the disagreement of the draws."""
        (people, rows), (asked, columns) = queries.people(), distinct(items)
        solved_for, places, tags = (
            self._people(people),
            self._item_rows[asked],
            self._tags_of(asked),
        )
        centres, squares, sums = np.zeros((3, len(rows)))
        for draw, (means, deviations) in self._placed(solved_for, self._noise):
            scored, rated = (
                draw.tagged(side.take(places), tags) for side in (draw.scored, draw.rated)
            )
            centres += scored.score(means, rows, columns)
            drawn = rated.score(means + deviations, rows, columns)
            sums, squares = sums + drawn, squares + drawn**2
        count = len(self._draws)
        doubt = np.maximum(squares - sums**2 / count, 0) / max(count - 1, 1)
        noise = 1 / (solved_for.weights[rows] * self._item_weights[places][columns])
        centres = self._finished(centres, people, items, rows)
        return Forecasts(centres, *(self._spread * np.sqrt([noise, doubt])))

    def score_intervals(
        self, queries: Queries, items: Codes, chance: float
    ) -> tuple[Floats, Floats]:
        return self.calibration.intervals(self.forecasts(queries, items), chance)

    def explain_score(self, query: Queries, item: int) -> Reasoning:
        forecast = self.forecasts(query, np.array([item], np.int32))
        return super().explain_score(query, item)._replace(**self.calibration.explained(forecast))

    def _explain_terms(self, query: Queries, item: int) -> Reasoning:
        own = self._new_tags[[item]]
        if not len(tags := own.indices):
            return super()._explain_terms(query, item)
        effects = np.zeros(len(tags))
        for draw, (vector,) in self._vectors_of(query):
            assert draw.tags is not None
            effects += draw.tags[tags].astype(np.float64) @ np.append(1, vector[1:])
        named = {
            self._tag_names[tag]: float(effect) * self._spread / len(self._draws)
            for tag, effect in zip(tags, own.data * effects, strict=True)
        }
        score, typical = self._score_of(query, item), self._score_of(query, UNKNOWN)
        return terms.by_tags(self._wording(query), typical, named, score)

    def _wording(self, query: Queries) -> terms.Wording:
        wording = super()._wording(query)
        if not query.has_history()[0]:
            return wording
        return wording._replace(prior="Usual for those who rate the same items")
