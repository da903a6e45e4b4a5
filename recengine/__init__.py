"""Predict ratings, recommend items, explain every number, and compare methods on held-out data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recengine.errors import DataError as DataError
    from recengine.errors import InputError as InputError
    from recengine.errors import OptionError as OptionError
    from recengine.errors import UnknownIdError as UnknownIdError
    from recengine.evaluation.comparison import compare as compare
    from recengine.evaluation.tuning import tune as tune
    from recengine.methods.registry import method as method
    from recengine.methods.registry import method_names as method_names
    from recengine.ratings import Ratings as Ratings
    from recengine.reading.loader import load as load
    from recengine.recommending.alike import more_like as more_like
    from recengine.recommending.reasons import explain_list as explain_list
    from recengine.recommending.saving import save_lists as save_lists
    from recengine.samples import sample as sample
    from recengine.similarity.pairs import explain_similarity as explain_similarity
    from recengine.similarity.queries import similar as similar
    from recengine.similarity.queries import similarity as similarity

__version__ = "0.1.0"

# Imported on first use, so that `recengine --help` does not wait for pandas and numba.
_HOMES = {
    "DataError": "errors",
    "InputError": "errors",
    "OptionError": "errors",
    "UnknownIdError": "errors",
    "Ratings": "ratings",
    "load": "reading.loader",
    "sample": "samples",
    "similar": "similarity.queries",
    "similarity": "similarity.queries",
    "explain_similarity": "similarity.pairs",
    "method": "methods.registry",
    "method_names": "methods.registry",
    "explain_list": "recommending.reasons",
    "more_like": "recommending.alike",
    "save_lists": "recommending.saving",
    "compare": "evaluation.comparison",
    "tune": "evaluation.tuning",
}
__all__ = list(_HOMES)

# `similarity` names both a function and a subpackage. Python binds a subpackage here when it is
# first imported, so do that now, and leave the name to the function.
import_module("recengine.similarity")
del globals()["similarity"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'recengine' has no attribute {name!r}")
    return getattr(import_module(f"recengine.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
