"""Which items a list may hold."""

import operator
import re
from collections.abc import Iterable, Mapping
from datetime import datetime
from numbers import Integral
from typing import Any, TypedDict, Unpack

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import Flags
from recengine.dataset.catalogue import Catalogue
from recengine.dataset.ids import OneOrMany
from recengine.dataset.ratings import Ratings, require_ratings
from recengine.errors import OptionError
from recengine.runtime.parameters import spelled, unknown_name

Genres = str | Iterable[str] | None

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "": operator.eq,
}
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Filters(TypedDict, total=False):
    """The keyword options of every function that makes a list. An item has to pass them all."""

    genres: Genres
    """Any one of these."""
    min_ratings: int | None
    """By default 1; but 0 with `among`, and for an item that the method knows by its attributes."""
    among: OneOrMany | None
    exclude: OneOrMany | None
    where: Mapping[str, Any] | None
    """By attribute: a value, a list of which any will do, or a comparison such as "<=10"."""


def listable(ratings: Ratings, new_items: bool = False, **filters: Unpack[Filters]) -> Flags:
    """The items that pass. `new_items` says whether those without a rating can be scored."""
    require_ratings(ratings, "A list")
    if not (filters or new_items):
        return ratings.counts("item") > 0
    for name in filters.keys() - Filters.__annotations__.keys():
        raise unknown_name("filter", name, Filters.__annotations__)
    counts, among, least = ratings.counts("item"), filters.get("among"), filters.get("min_ratings")
    allowed: Flags = counts >= whole_number("min_ratings", 1 if least is None else least, 0)
    if least is None and (among is not None or new_items):
        allowed |= among is not None or _is_described(ratings.catalogue)
    if among is not None:
        allowed &= _is_named(ratings, among)
    if (exclude := filters.get("exclude")) is not None:
        allowed &= ~_is_named(ratings, exclude)
    if genres := _several(filters.get("genres")):
        allowed &= _has_genre(ratings, genres)
    if not isinstance(where := filters.get("where") or {}, Mapping):
        raise OptionError('where takes attributes with their values, as in {"in_stock": True}.')
    for name, wanted in where.items():
        allowed &= _has_value(ratings.catalogue, name, _several(wanted))
    return allowed


def genre_names(ratings: Ratings) -> list[str]:
    """Every genre that some item has, in alphabetical order."""
    return sorted(ratings.catalogue.genres().unique())


def parse_where(conditions: Iterable[str]) -> dict[str, list[str]]:
    """`where` from texts such as "in_stock=true" and "price<=10"."""
    where: dict[str, list[str]] = {}
    for condition in conditions:
        if not (found := re.fullmatch(r"(?s)(.+?)\s*(?:==?|(<=|>=|!=|<|>))\s*(.*)", condition)):
            raise OptionError(f'Write a condition as NAME=VALUE or NAME<VALUE, not "{condition}".')
        where.setdefault(found[1], []).append((found[2] or "") + found[3])
    return where


def whole_number(name: str, value: object, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} must be a whole number of at least {least}, not {value}.")
    return int(value)


def _several(given: Any) -> list[Any]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return [] if given is None else [given]
    return list(given)


def _is_named(ratings: Ratings, items: OneOrMany) -> Flags:
    """A shop's list of stock may well name items that the catalogue lacks."""
    named = np.zeros(len(ratings.catalogue) + 1, bool)
    named[ratings.item_ids.resolve(items)] = True
    return named[:-1]


def _is_described(catalogue: Catalogue) -> Flags:
    """An id that only the test side of a split has is no item that a shop could offer."""
    described = np.zeros(len(catalogue), bool)
    for column in (catalogue.ids.titles, *catalogue.attributes.values()):
        if column is not None:
            described |= np.asarray(column.is_valid()) if column.null_count else True
    return described


def _has_genre(ratings: Ratings, genres: list[str]) -> Flags:
    if not (known := genre_names(ratings)):
        raise OptionError("These items have no genres: load an items file that has them.")
    for genre in genres:
        if str(genre).casefold() not in map(str.casefold, known):
            raise unknown_name("genre", genre, known)
    return _has_value(ratings.catalogue, ratings.catalogue.genres_name, genres)


def _has_value(catalogue: Catalogue, name: str, wanted: list[Any]) -> Flags:
    """One of the plain values has to hold, and every comparison. A missing value passes none."""
    if name not in catalogue.attributes:
        if not catalogue.attributes:
            raise OptionError("These items have no attributes: load an items file that has some.")
        raise unknown_name("attribute", str(name), catalogue.attributes)
    column = catalogue.attributes[name]
    owners = np.arange(len(column))
    if is_tags := pa.types.is_list(column.type):
        owners, column = np.asarray(pc.list_parent_indices(column)), column.flatten()
    cells, is_filled = (
        column.to_pandas(),
        np.bincount(owners, column.is_valid(), len(catalogue)) > 0,
    )
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    cells = cells.str.lower() if is_text else cells

    def holds(sign: str, value: Any) -> Flags:
        if sign == "!=":  # an item with several tags must have none that is this one
            return is_filled & ~holds("", value)
        if is_tags and len(parts := re.split(r"\s*[|,;]\s*", str(value))) > 1:  # "Toys, Games"
            return np.asarray(np.all([holds("", part) for part in parts], axis=0))
        passing = _COMPARISONS[sign](cells, _like(column.type, name, value))
        return np.bincount(owners, passing, len(catalogue)) > 0

    signs = ("!=",) if is_text or pa.types.is_boolean(column.type) else tuple(_COMPARISONS)[:-1]
    any_of: list[Flags] = []
    all_of: list[Flags] = []
    for value in wanted:
        sign = next((s for s in signs if isinstance(value, str) and value.startswith(s)), "")
        (all_of if sign else any_of).append(holds(sign, value[len(sign) :] if sign else value))
    if any_of or not all_of:
        all_of.append(np.any([np.zeros(len(catalogue), bool), *any_of], axis=0))
    return np.asarray(np.all(all_of, axis=0))


def _like(kind: pa.DataType, name: str, value: Any) -> Any:
    """The value in the column's own type, as a command or a request gives text."""
    text, form = spelled(value).strip().lower(), "a number"
    try:
        if pa.types.is_boolean(kind):
            form = "true or false"
            return _FLAGS[text]
        if pa.types.is_timestamp(kind):
            form = "a date such as 2011-11-01"
            return datetime.fromisoformat(text.upper()).replace(tzinfo=None)
        return float(text) if pa.types.is_integer(kind) or pa.types.is_floating(kind) else text
    except (KeyError, ValueError):
        raise OptionError(f'A value of the attribute {name} is {form}, not "{value}".') from None
