"""Every method, by name. A new one needs a line here and nothing else."""

from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.methods import baselines, blend
from recengine.methods.base import AnyMethod, Method
from recengine.methods.factors import als, bayes, sgd
from recengine.methods.function import Function, FunctionMethod
from recengine.methods.knn import slope_one, textbook, user_item
from recengine.methods.lists import ease, ials
from recengine.methods.lists.baselines import BuyAgain, Random
from recengine.methods.lists.content import Content
from recengine.methods.lists.hybrid.model import Hybrid
from recengine.methods.lists.popular import Popular
from recengine.runtime.parameters import unknown_name

_BY_FAMILY: dict[str, tuple[type[AnyMethod], ...]] = {
    "Baselines": (baselines.GlobalMean, baselines.UserMean, baselines.ItemMean, baselines.Bias),
    "Textbook": (
        textbook.WeightedAverage,
        textbook.AdjustedAverage,
        textbook.KnnMean,
        textbook.KnnVote,
        textbook.SimilaritySum,
    ),
    "Neighbours": (user_item.UserKnn, user_item.ItemKnn, slope_one.SlopeOne),
    "Factors": (sgd.Svd, sgd.Svdpp, sgd.Nmf, als.Als),
    "Most accurate": (bayes.Bayes, blend.Blend),
    "Lists": (Hybrid, ease.Ease, ials.Ials, Content, Popular, BuyAgain, Random),
}
FAMILIES = {title: tuple(each.name for each in family) for title, family in _BY_FAMILY.items()}
"""The names of the methods, under the title of their family."""
METHODS = {each.name: each for family in _BY_FAMILY.values() for each in family}

DEFAULT_METHOD = user_item.ItemKnn.name
DEFAULT_RANKER = Hybrid.name
"""For lists: the lowest error in predicted ratings does not make the best top ten."""


def method_names() -> list[str]:
    return list(METHODS)


def suited(ratings: Ratings) -> list[str]:
    """The methods whose scores mean something on these ratings."""
    return [name for name, each in METHODS.items() if each.suits(ratings)]


def is_built_in(model: AnyMethod) -> bool:
    return METHODS.get(model.name) is type(model)


def method(name: str | Function, /, **parameters: object) -> AnyMethod:
    """An unfitted model. Parameters are keywords, or follow the name: "item-knn:k=20,damping=0".

    A function of the training ratings and the pairs to score, two DataFrames, is a method too.
    """
    if isinstance(name, type) and issubclass(name, Method):
        return name(**parameters)
    if callable(name):
        return FunctionMethod(name).unfitted(**parameters)
    if not isinstance(name, str):
        raise OptionError(
            f'A method is a model, a function or a name such as "bias", not {name!r}.'
        )
    name, _, listed = (part.strip() for part in name.partition(":"))
    if name not in METHODS:
        raise unknown_name("method", name, METHODS)
    written: dict[str, object] = {}
    for setting in filter(None, listed.split(",")):
        key, equals, value = (part.strip() for part in setting.partition("="))
        key = key.replace("-", "_")
        if not equals:
            raise OptionError(f'Write a parameter as name=value, as in k=20, not "{setting}".')
        if key in written:
            raise OptionError(f"{key} of {name} is given twice.")
        written[key] = value
    return METHODS[name](**written | parameters)
