"""Ratings, a split and a way to judge: all that the methods of a comparison have in common."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from recengine import progress
from recengine.dataset.ratings import Ratings
from recengine.errors import InputError, InsufficientMemoryError, OptionError
from recengine.evaluation.bootstrap import NDCG, RMSE
from recengine.evaluation.fold_runner import FoldRunner
from recengine.evaluation.folds import Folds
from recengine.evaluation.measuring import has_rmse
from recengine.evaluation.ranking import DEFAULT_LENGTH, Lists, Ranking
from recengine.evaluation.scheduling import workers_with
from recengine.evaluation.search import MOST_TRIALS, Search, require_searchable, search
from recengine.evaluation.splits import Plan, Split, plan_folds
from recengine.evaluation.workers import ClusterError, Workers, WorkersKilled
from recengine.methods.base import AnyMethod, Method, Scores
from recengine.methods.function import Function
from recengine.methods.registry import is_built_in, method, suited

DEFAULT_METHODS = (
    *("global-mean", "user-mean", "item-mean", "bias"),
    *("weighted-average", "adjusted-average", "knn-mean", "knn-vote"),
    *("user-knn", "item-knn", "bayes"),
)
"""The default comparison: from no idea at all, through the textbook, to the best."""

_ONLY_RANKS = "Only for ranking, so there is no RMSE."
_NOTHING_TO_PREDICT = "No figure, as the values to predict are all the same here."
_ARBITRARY = "No figure, as all items get the same score, which is no order to judge."

_TUNED = re.compile(r"(?<=[:,])\s*tuned\s*=([^,]*)")


class Entry(NamedTuple):
    """A method in a comparison. "item-knn:tuned=40" is tuned anew for each fold, in 40 trials."""

    model: AnyMethod
    trials: int = 0
    number: int = 1
    """Tells apart one's own methods that have the same label."""

    @classmethod
    def of(cls, given: "str | AnyMethod | Function | Entry") -> "Entry":
        if isinstance(given, Entry):
            return given
        if isinstance(given, Method):
            return cls(given.unfitted())
        if not isinstance(given, str):
            return cls(method(given))
        entry = cls(method(_TUNED.sub("", given, count=1)))
        found = _TUNED.search(given)
        return entry.tuned(found[1].strip()) if found else entry

    def tuned(self, trials: object) -> "Entry":
        require_searchable(self.model)
        if not re.fullmatch(r"\d{1,9}", str(trials)) or not 1 <= int(str(trials)) <= MOST_TRIALS:
            raise OptionError(f'Tuning takes from 1 to {MOST_TRIALS:,} trials, not "{trials}".')
        return self._replace(trials=int(str(trials)))

    @property
    def label(self) -> str:
        label = self.model.label
        if self.trials:
            label += f"{',' if ':' in label else ':'}tuned={self.trials}"
        return label if self.number == 1 else f"{label} ({self.number})"


Methods = Iterable[str | AnyMethod | Function | Entry] | str | AnyMethod | Function | None


def entries_for(ratings: Ratings, methods: Methods = None) -> list[Entry]:
    if methods is None:
        methods = suited(ratings) if ratings.implicit else DEFAULT_METHODS
    if isinstance(methods, str | Entry) or not isinstance(methods, Iterable):
        methods = [methods]
    if not (entries := [Entry.of(each) for each in methods]):
        raise OptionError("Name at least one method to compare.")
    taken = {entry.label for entry in entries if is_built_in(entry.model)}
    for place, entry in enumerate(entries):
        while not is_built_in(entry.model) and entry.label in taken:
            entries[place] = entry = entry._replace(number=entry.number + 1)
        taken.add(entry.label)
    return entries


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
        plan: Callable[[Ratings, Split, Ratings | None], Plan] = plan_folds,
        /,
        *,
        test: Ratings | None = None,
        n: int = DEFAULT_LENGTH,
        liked: float | None = None,
        scheduler: str | None = None,
        **split: Any,
    ) -> None:
        self.ratings, self._scheduler = ratings, scheduler
        self.split = Split.checked("evaluation", split)
        self.folds = Folds(ratings, plan(ratings, self.split, test), test)
        self.ranking = Ranking.checked(ratings, n, liked)

    @property
    def key(self) -> tuple[object, ...]:
        """All that predictions depend on, besides the method."""
        test = self.folds.own_test
        tested = None if test is None else test.digest
        return self.ratings.digest, tested, self.split

    def workers(self) -> AbstractContextManager[Workers]:
        """A cluster keeps the data for as long as any such block is open."""
        return workers_with(FoldRunner(self.folds, self.split, self.ranking), self, self._scheduler)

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
        if all(part.arbitrary for part in parts):
            return Outcome(entry, note=_ARBITRARY)
        scores = [part.scores for part in parts if part.scores is not None]
        lists = [part.lists for part in parts if part.lists is not None]
        notes = ([] if scores or self.ratings.implicit else [_ONLY_RANKS]) + parts[0].caveats
        return Outcome(
            entry,
            Scores(*map(np.concatenate, zip(*scores, strict=True))) if scores else None,
            _pooled(lists) if lists else None,
            {name: sum(part.seconds[name] for part in parts) for name in parts[0].seconds},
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
                searches.append(self._search(entry.model, 0, trials, seconds / count))
            trials = len(searches[0].trials)
        with self.workers() as workers:
            others = [
                workers.aside(partial(self._search, entry.model, fold, trials))
                for fold in range(len(searches), count)
            ]
            for result in others:
                with progress.step(len(searches), count):
                    searches.append(result())
        return searches

    def _search(
        self, model: AnyMethod, fold: int, trials: int, seconds: float | None = None
    ) -> Search:
        metric = RMSE if has_rmse(model, self.ratings) else NDCG
        with self.workers() as workers:
            return search(
                model,
                lambda candidate: workers.start(FoldRunner.validate, candidate, fold),
                metric,
                self.split.seed,
                trials,
                seconds,
            )

    def is_futile(self, model: AnyMethod) -> bool:
        """As for a predictor of ratings on purchases, which all count as 1."""
        return not model.suits(self.ratings) and not np.ptp(self.ratings.values)


def _pooled(lists: list[Lists]) -> Lists:
    users = pd.concat([each.users for each in lists], ignore_index=True)
    return Lists(users, pd.Series([each.coverage for each in lists]).mean())
