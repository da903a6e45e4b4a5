"""Which of the items' attributes may be learned from, and all of those as tags."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse

from recengine.dataset import tagging
from recengine.dataset.columns import TITLE
from recengine.dataset.leaks import RatingSummaries
from recengine.dataset.ratings import Ratings

_ID = re.compile(r"\b(id|idx|index|key|code|no|nr|isbn|asin|sku|ean|upc|gtin|uuid|guid)( \d+)?$")
_SUMMARY = re.compile(
    r"\b(rating|rated|rater|score|metascore|star|vote|upvote|review|like|dislike|favou?rite"
    r"|popularity|rank|ranking|view|play|playcount|click|purchase|sale|sold|bewertung|bewertungen"
    r"|note|avis|voto|valoraci[oó]n|calificaci[oó]n|рейтинг|оценка|评分|評価)s?\b"
    r"|^(average|avg|mean|count)$"
)
_FEWEST_FOR_IDS = 50
"""Among fewer items, whole numbers may well all differ without being ids."""


class Tags(NamedTuple):
    matrix: scipy.sparse.csr_array
    """Of 0 and 1: a row for each item of the catalogue, and a column a tag."""
    attributes: list[str]
    """Where each tag is from, such as "authors". Titles give "title", "series" and "year"."""
    values: list[str]
    """Each tag's text, such as "Jane Austen" or "1990s"."""


def attribute_uses(ratings: Ratings) -> dict[str, str | None]:
    """For each attribute, why it is left out; None for those that are learned from."""
    catalogue = ratings.catalogue
    if catalogue.chosen is not None:
        chosen = catalogue.chosen
        return {name: None if name in chosen else "not chosen" for name in catalogue.attributes}
    summaries = RatingSummaries(ratings)
    return {
        name: _why_left_out(name, column, ratings.item_ids.titles, summaries)
        for name, column in catalogue.attributes.items()
    }


def item_tags(ratings: Ratings) -> Tags:
    """The attributes in use and the titles, as tags. A choice has to name "title" to keep those."""
    catalogue, titles = ratings.catalogue, ratings.item_ids.titles
    found = [
        (name, tagging.of_column(name, catalogue.attributes[name], _is_id(name)))
        for name, why in attribute_uses(ratings).items()
        if why is None
    ]
    if titles is not None and (catalogue.chosen is None or TITLE in catalogue.chosen):
        dated = any(tagging.are_years(catalogue.attributes[name]) for name, _ in found)
        found += tagging.of_titles(titles, with_years=not dated).items()
    blocks, attributes, values = [scipy.sparse.csr_array((len(catalogue), 0))], [], []
    for name, tags in found:
        codes, texts = pd.factorize(tags, sort=True)
        cells = np.ones(len(codes)), (tags.index.to_numpy(np.int32), codes.astype(np.int32))
        blocks.append(scipy.sparse.csr_array(cells, shape=(len(catalogue), len(texts))).sign())
        attributes += [name] * len(texts)
        values += list(texts)
    return Tags(scipy.sparse.hstack(blocks, format="csr"), attributes, values)


def _is_id(name: str) -> bool:
    return bool(_ID.search(tagging.spaced(name)))


def _why_left_out(
    name: str, column: pa.Array, titles: pa.Array | None, summaries: RatingSummaries
) -> str | None:
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        return None
    filled = column.drop_null()
    if len(column.unique()) < 2:
        return "the same for every item"
    if pa.types.is_boolean(column.type) or pa.types.is_temporal(column.type):
        return None
    # An id that items share, such as a brand's, is a category.
    all_differ = len(filled.unique()) >= 0.95 * len(filled)
    if _is_id(name):
        return "an id" if all_differ else None
    numbers = tagging.numbers_in(column)
    if numbers is None:
        return _why_text_left_out(column, titles, all_differ)
    if tagging.are_years(column):
        return None
    if _SUMMARY.search(tagging.spaced(name)) or summaries.include(numbers):
        return "sums up ratings"
    known = np.sort(numbers[~np.isnan(numbers)])
    serial = len(known) >= _FEWEST_FOR_IDS or (np.diff(known) == 1).all()
    return "an id" if all_differ and serial and not (known % 1).any() else None


def _why_text_left_out(column: pa.Array, titles: pa.Array | None, all_differ: bool) -> str | None:
    if tagging.mostly(column, r"(?i)^(\w+://|www\.)|^\S+\.(jpe?g|png|gif|webp|html?)$"):
        return "a URL"
    if all_differ and tagging.mostly(column, r"^\S*\d\S*$"):
        return "an id"
    if titles is not None:
        same = pc.equal(*(tagging.without_brackets(text) for text in (column, titles)))
        if (pc.mean(same).as_py() or 0) > 0.5:
            return "repeats the titles"
    return None
