"""Ratings and made-up methods for the tests of the evaluation."""

import io
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from pydantic import Field

import recengine as rec
from recengine.cli import main
from recengine.dataset.scale import Scale
from recengine.methods.baselines import GlobalMean
from recengine.runtime.parameters import Parameters, usually
from tests.tables import random_frame

SPLITS = [
    {"split": "random"},
    {"split": "k-fold", "folds": 3},
    {"split": "per-user", "per_user": 2},
    {"split": "time"},
    {"split": "latest", "per_user": 2},
]


def dated_frame(seed, **shape):
    frame = random_frame(seed, **{"users": 20, "items": 25, "density": 0.4} | shape)
    times = np.random.default_rng(seed).integers(0, 60, len(frame))  # with ties
    return frame.assign(timestamp=1e9 + 86_400 * times)


def dated_ratings(seed, **shape):
    return rec.Ratings.from_columns(*dated_frame(seed, **shape).to_dict("series").values())


def with_values(ratings, values):
    """The scale follows the values, as when a file is read."""
    scale = Scale(values.min(), values.max())
    return replace(ratings, by_user=ratings.by_user.with_values(values), scale=scale)


def run(*arguments):
    """A command's exit status (or message), and what it printed."""
    with (
        patch.object(sys, "argv", ["recengine", *map(str, arguments)]),
        redirect_stdout(io.StringIO()) as output,
        pytest.raises(SystemExit) as stopped,
    ):
        main()
    return stopped.value.code, output.getvalue()


def figures(table):
    """A table of results without its times."""
    return table.drop(columns=table.filter(like="seconds").columns)


def quick(name):
    """The method with few sweeps, where it makes any."""
    model = rec.method(name)
    return model.unfitted(sweeps=4) if "sweeps" in model.Parameters.declared() else model


def pairs_of(ratings):
    frame = ratings.to_frame()
    return set(zip(frame["user"], frame["item"], strict=True))


class NoisyParameters(Parameters):
    seed: int = Field(0, ge=0, le=2**32 - 1)
    noise: float = Field(0.5, ge=0, le=9, json_schema_extra=usually(0.1, 1))


class Noisy(GlobalMean):
    """The mean, plus seeded noise."""

    name, summary, formula, colour = "noisy", "", "", "#000000"
    Parameters = NoisyParameters

    def learn(self, ratings):
        self._mean = ratings.mean

    def score_pairs(self, queries, items):
        random = np.random.default_rng(self.parameters.seed)
        return random.normal(self._mean, self.parameters.noise, len(items))
