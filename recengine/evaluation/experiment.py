"""Ratings, a split and a way to judge: all that the methods of a comparison have in common."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from recengine import progress
from recengine.dataset.columns import ITEM, RATING, TITLE, USER
from recengine.dataset.ratings import Ratings, require_ratings
from recengine.errors import InputError, InsufficientMemoryError, OptionError
from recengine.evaluation.bootstrap import Metric
from recengine.evaluation.fold_runner import FoldRunner
from recengine.evaluation.folds import Folds, Planner, as_likes
from recengine.evaluation.list_scores import Lists, pooled
from recengine.evaluation.measuring import has_rmse
from recengine.evaluation.metrics import metric_named
from recengine.evaluation.own_test import require_comparable
from recengine.evaluation.predictions import Submission
from recengine.evaluation.protocols import with_protocol
from recengine.evaluation.ranking import Ranking
from recengine.evaluation.scheduling import workers_with
from recengine.evaluation.search import MOST_TRIALS, Search, search, searchable
from recengine.evaluation.search_space import Range, is_range, own_ranges
from recengine.evaluation.splits import Split, plan_folds
from recengine.evaluation.workers import ClusterError, Workers, WorkersKilled
from recengine.methods.base import AnyMethod, Method, Scores
from recengine.methods.function import Function
from recengine.methods.registry import is_built_in, method

DEFAULT_METHODS = (
    *("global-mean", "user-mean", "item-mean", "bias"),
    *("weighted-average", "adjusted-average", "knn-mean", "knn-vote"),
    *("user-knn", "item-knn", "bayes"),
)
"""The default comparison: from no idea at all, through the textbook, to the best."""
_FOR_LISTS = ("random", "popular", "ials", "ease", "hybrid")
_FOR_REPEATS = ("popular", "buy-again", "ease", "hybrid")
_FOR_NEW_ITEMS = ("content", "hybrid")
_OF_RANKING = ("n", "liked", "metrics", "exclude_seen", "negatives")

_ONLY_RANKS = "Only for ranking, so there is no RMSE."
_NOTHING_TO_PREDICT = "No figure, as the values to predict are all the same here."

_TUNED = re.compile(r"^[^:]*:(.*,)?\s*tuned\s*=")


class Entry(NamedTuple):
    """A method in a comparison. "item-knn:tuned=40" is tuned anew for each fold, in 40 trials.

    "item-knn:tuned=40,tuned_for=ndcg,k=10..50" has a metric and a range of its own.
    """

    model: AnyMethod
    trials: int = 0
    number: int = 1
    """Tells apart one's own methods that have the same label."""
    goal: Metric | None = None
    ranges: tuple[Range, ...] = ()

    @classmethod
    def of(cls, given: "str | AnyMethod | Function | Entry") -> "Entry":
        if isinstance(given, Entry):
            return given
        if isinstance(given, Method):
            return cls(given.unfitted())
        if not isinstance(given, str):
            return cls(method(given))
        if not _TUNED.search(given):
            return cls(method(given))
        name, _, listed = given.partition(":")
        plain, tuning = [], {}
        for setting in listed.split(","):
            key, _, value = (part.strip() for part in setting.partition("="))
            key = key.replace("-", "_")
            if (key in ("tuned", "tuned_for") or is_range(value)) and key not in tuning:
                tuning[key] = value
            else:
                plain.append(setting)
        entry = cls(method(f"{name}:{','.join(plain)}"))
        return entry.tuned(tuning.pop("tuned"), tuning.pop("tuned_for", None), tuning)

    def tuned(
        self, trials: object, metric: str | None = None, ranges: Mapping[str, object] | None = None
    ) -> "Entry":
        space = own_ranges(self.model, ranges) if ranges else self.ranges
        if not (space or searchable(self.model)):
            raise OptionError(f"{self.model.name} has no parameters to tune.")
        if not re.fullmatch(r"\d{1,9}", str(trials)) or not 1 <= int(str(trials)) <= MOST_TRIALS:
            raise OptionError(f'Tuning takes from 1 to {MOST_TRIALS:,} trials, not "{trials}".')
        goal = self.goal if metric is None else metric_named(metric)
        return self._replace(trials=int(str(trials)), goal=goal, ranges=space)

    @property
    def label(self) -> str:
        label = self.model.label
        if self.trials:
            goal = [f"tuned_for={self.goal.name}"] if self.goal else []
            label += "," if ":" in label else ":"
            label += ",".join([f"tuned={self.trials}", *goal, *map(str, self.ranges)])
        return label if self.number == 1 else f"{label} ({self.number})"

    @property
    def key(self) -> tuple[str, ...]:
        """For a cache, as two files may have the same name."""
        return self.label, *([self.model.digest] if isinstance(self.model, Submission) else [])


OneMethod = str | AnyMethod | Function | Entry
Methods = Iterable[OneMethod | Iterable[OneMethod]] | OneMethod | None


def entries_for(ratings: Ratings, methods: Methods = None) -> list[Entry]:
    if methods is None:
        methods = _FOR_LISTS if ratings.implicit else DEFAULT_METHODS
    if not (entries := [Entry.of(each) for each in _flat(methods)]):
        raise OptionError("Name at least one method to compare.")
    taken = {entry.label for entry in entries if is_built_in(entry.model)}
    taken |= {USER, ITEM, TITLE, RATING, "fold"}  # a label names a column of predictions
    for place, entry in enumerate(entries):
        while not is_built_in(entry.model) and entry.label in taken:
            entries[place] = entry = entry._replace(number=entry.number + 1)
        taken.add(entry.label)
    return entries


def _flat(methods: Any) -> list[Any]:
    if isinstance(methods, str | bytes | Entry) or not isinstance(methods, Iterable):
        return [methods]
    return [one for each in methods for one in _flat(each)]


def needs_lists(ratings: Ratings, entries: Iterable[Entry]) -> bool:
    """Whether RMSE cannot judge them all."""
    return not all(has_rmse(entry.model, ratings) for entry in entries)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one method did, over all folds."""

    entry: Entry
    scores: Scores | None = None
    """Follows `Folds.tested`."""
    lists: Lists | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    searches: tuple[Search, ...] = ()
    """For a tuned method, one a fold."""
    failure: str | None = None
    note: str | None = None
    """Why a figure is missing that would mean nothing, or what to know about one that is there."""
    interrupted: bool = False
    """The failure is the cluster's, or for lack of room, so another try may succeed."""

    def model_for(self, fold: int) -> AnyMethod:
        """With the parameters that it had in that fold; unfitted."""
        return self.searches[fold].best if self.searches else self.entry.model


class Experiment:
    """The options are those of `compare`. `plan` lets a caller with a cache keep the split."""

    def __init__(
        self,
        ratings: Ratings,
        plan: Planner = plan_folds,
        /,
        *,
        protocol: str | None = None,
        validation: Ratings | None = None,
        scheduler: str | None = None,
        **options: Any,
    ) -> None:
        require_ratings(ratings, "A comparison")
        options = with_protocol(ratings, protocol, options)
        if "liked" in options and "likes_from" in options:
            raise OptionError(
                "With likes_from, all that is left is liked, so liked has no meaning."
            )
        judging = {name: options.pop(name) for name in _OF_RANKING if name in options}
        self.source, self.test, self.validation = ratings, options.pop("test", None), validation
        """The ratings as they were given."""
        self.split = Split.checked("evaluation", options)
        self.folds = Folds.of(ratings, self.split, self.test, plan)
        self.ratings = as_likes(ratings, self.split.likes_from)
        self.ranking = Ranking.checked(self.ratings, **judging)
        if validation is not None:
            require_comparable(ratings, validation, "validation")
            validation = as_likes(validation, self.split.likes_from)
        self._validation, self._scheduler = validation, scheduler

    @property
    def key(self) -> tuple[object, ...]:
        """All that predictions depend on, besides the method."""
        given = self.source, self.test, self.validation
        return *(None if each is None else each.digest for each in given), self.split

    @property
    def default_methods(self) -> list[str]:
        """A short list that suits the data and what is judged."""
        if self.ranking.error_metrics and not self.ratings.implicit and self.ranking.exclude_seen:
            return list(DEFAULT_METHODS)
        if self.split.split == "items":
            return list(_FOR_NEW_ITEMS)
        return list(_FOR_LISTS if self.ranking.exclude_seen else _FOR_REPEATS)

    def needs_lists(self, entries: Iterable[Entry]) -> bool:
        """Whether the options or the methods call for lists."""
        entries = list(entries)
        tuned_for_them = any(each.goal and not each.goal.is_error for each in entries)
        return self.ranking.asks_for_lists or tuned_for_them or needs_lists(self.ratings, entries)

    def goal_of(self, entry: Entry) -> Metric:
        """The metric that it is tuned for."""
        errors = self.ranking.error_metrics if has_rmse(entry.model, self.ratings) else []
        goal = entry.goal or [*errors, *self.ranking.list_metrics][0]
        if goal.is_error and not has_rmse(entry.model, self.ratings):
            raise OptionError(f"{entry.model.name} has no {goal.title} on these values.")
        return goal

    def search_key(self, entry: Entry) -> tuple[object, ...]:
        """All that the tuning of this entry depends on."""
        goal = self.goal_of(entry)
        return self.key, entry.label, goal, None if goal.is_error else self.ranking.only(goal)

    def workers(self) -> AbstractContextManager[Workers]:
        """A cluster keeps the data for as long as any such block is open."""
        runner = FoldRunner(self.folds, self.split, self.ranking, self._validation)
        return workers_with(runner, self, self._scheduler)

    def run(self, entry: Entry, ranked: bool = False, searches: Sequence[Search] = ()) -> Outcome:
        """A failure becomes part of the outcome, so that it does not lose the other methods'."""
        try:
            return self.run_or_raise(entry, ranked, searches)
        except InputError as error:
            interrupted = isinstance(error, ClusterError | InsufficientMemoryError)
            interrupted &= not isinstance(error, WorkersKilled)
            return Outcome(entry, failure=str(error), interrupted=interrupted)
        except MemoryError:
            return Outcome(entry, failure="It ran out of memory.")
        except Exception as error:
            logging.getLogger(__name__).info("%s failed", entry.label, exc_info=True)
            return Outcome(entry, failure=f"{type(error).__name__}: {error}")

    def run_or_raise(self, entry: Entry, ranked: bool, searches: Sequence[Search] = ()) -> Outcome:
        """`searches`, from an earlier run of the entry, saves tuning it again."""
        if self.is_futile(entry.model):
            return Outcome(entry, note=_NOTHING_TO_PREDICT)
        if isinstance(entry.model, Submission):
            entry.model.require_made_for(self.folds, self.ranking)
        share, parts, count = 1, [], len(self.folds)
        with self.workers() as workers:
            if entry.trials and not searches:
                searches, share = self.tune(entry), MOST_TRIALS  # beside that, one fit is a sliver
            models = [each.best for each in searches] or [entry.model] * count
            tests = [
                workers.start(FoldRunner.test, models[fold], fold, ranked) for fold in range(count)
            ]
            for number, result in enumerate(tests):
                with progress.step((share - 1) * count + number, share * count):
                    parts.append(result())
        scores = [part.scores for part in parts if part.scores is not None]
        lists = [part.lists for part in parts if part.lists is not None]
        wants_errors = self.ranking.error_metrics and not self.ratings.implicit
        notes = [_ONLY_RANKS] if wants_errors and lists and not scores else []
        notes += next((part for part in parts if ranked and not part.lists), parts[0]).caveats
        timed = set.intersection(*(set(part.seconds) for part in parts))
        return Outcome(
            entry,
            Scores(*map(np.concatenate, zip(*scores, strict=True))) if scores else None,
            pooled(lists) if len(lists) == count else None,
            {name: sum(part.seconds[name] for part in parts) for name in timed},
            tuple(searches),
            note=" ".join(notes) or None,
        )

    def tune(self, entry: Entry, seconds: float | None = None) -> list[Search]:
        """A search for each fold. With `seconds`, they make as many of the trials as fit."""
        if self.is_futile(entry.model):
            raise OptionError(f"{entry.model.name} cannot be tuned where all values are the same.")
        searches: list[Search] = []
        trials, count = entry.trials, len(self.folds)
        if seconds:  # only the first fold is timed: one count of trials has to repeat them all
            with progress.step(0, count):
                searches.append(self._search(entry, 0, trials, seconds / count))
            trials = len(searches[0].trials)
        with self.workers() as workers:
            others = [
                workers.aside(partial(self._search, entry, fold, trials))
                for fold in range(len(searches), count)
            ]
            for result in others:
                with progress.step(len(searches), count):
                    searches.append(result())
        return searches

    def _search(self, entry: Entry, fold: int, trials: int, seconds: float | None = None) -> Search:
        goal = self.goal_of(entry)
        with self.workers() as workers:
            return search(
                entry.model,
                lambda candidate: workers.start(FoldRunner.validate, candidate, fold, goal),
                goal,
                self.split.seed,
                trials,
                seconds,
                entry.ranges,
            )

    def is_futile(self, model: AnyMethod) -> bool:
        """As for a predictor of ratings on purchases, which all count as 1."""
        return not model.suits(self.ratings) and not np.ptp(self.ratings.values)
