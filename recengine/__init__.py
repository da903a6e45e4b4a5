"""Predict ratings, recommend items, explain every number, and compare methods on held-out data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings as Ratings
    from recengine.errors import DataError as DataError
    from recengine.errors import InputError as InputError
    from recengine.errors import OptionError as OptionError
    from recengine.errors import UnknownIdError as UnknownIdError
    from recengine.evaluation.comparison import compare as compare
    from recengine.evaluation.folds import split as split
    from recengine.evaluation.predictions import predictions as predictions
    from recengine.evaluation.tuning import tune as tune
    from recengine.methods.base import Method as Method
    from recengine.methods.model_file import load_model as load_model
    from recengine.methods.registry import method as method
    from recengine.methods.registry import method_names as method_names
    from recengine.neighbours.pairs import explain_similarity as explain_similarity
    from recengine.neighbours.similar import similar as similar
    from recengine.neighbours.similar import similarity as similarity
    from recengine.reading.loader import load as load
    from recengine.reading.loader import sample as sample
    from recengine.reading.own_ratings import load_own as load_own
    from recengine.recommending.all_users import save_lists as save_lists
    from recengine.recommending.explained_lists import explain_list as explain_list
    from recengine.recommending.more_like import more_like as more_like

__version__ = "0.1.0"

# Imported on first use, so that `recengine --help` does not wait for pandas and numba.
_HOMES = {
    "DataError": "errors",
    "InputError": "errors",
    "OptionError": "errors",
    "UnknownIdError": "errors",
    "Ratings": "dataset.ratings",
    "load": "reading.loader",
    "sample": "reading.loader",
    "similar": "neighbours.similar",
    "similarity": "neighbours.similar",
    "explain_similarity": "neighbours.pairs",
    "method": "methods.registry",
    "method_names": "methods.registry",
    "explain_list": "recommending.explained_lists",
    "more_like": "recommending.more_like",
    "save_lists": "recommending.all_users",
    "Method": "methods.base",
    "split": "evaluation.folds",
    "load_own": "reading.own_ratings",
    "load_model": "methods.model_file",
    "predictions": "evaluation.predictions",
    "compare": "evaluation.comparison",
    "tune": "evaluation.tuning",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'recengine' has no attribute {name!r}")
    return getattr(import_module(f"recengine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
