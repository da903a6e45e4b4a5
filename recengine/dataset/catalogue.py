"""Every item that is known, rated or not, with its title and its attributes."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recengine.dataset.arrays import UNKNOWN, Codes
from recengine.dataset.columns import GENRES, ITEM, TITLE
from recengine.dataset.ids import Ids


@dataclass(frozen=True, eq=False, repr=False)
class Catalogue:
    ids: Ids
    attributes: dict[str, pa.Array] = field(default_factory=dict)
    """By name, a value an item, or null: numbers, flags, times, text, or lists of tags."""
    chosen: tuple[str, ...] | None = None
    """The attributes to learn from, if a person has named them."""
    genres_name: str = GENRES
    """The attribute that `genres=` filters by, which a shop may call "category"."""

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Catalogue of {len(self):,} items; attributes: {list(self.attributes)}>"

    def on(self, ids: Ids) -> "Catalogue":
        """The same descriptions for these ids. One that is not here has none."""
        rows = self.ids.codes(ids.text)
        listed = pa.array(rows, mask=rows == UNKNOWN)
        titles = None if self.ids.titles is None else self.ids.titles.take(listed)
        attributes = {name: column.take(listed) for name, column in self.attributes.items()}
        return replace(
            self, ids=Ids("item", ids.text, titles, ids.preferred), attributes=attributes
        )

    def to_frame(self) -> pd.DataFrame:
        """A row an item: its id, its title if there are titles, and its attributes."""
        titles = {} if self.ids.titles is None else {TITLE: self.ids.titles}
        return pa.table({ITEM: self.ids.text, **titles, **self.attributes}).to_pandas()

    def genres(self, items: Codes | None = None) -> pd.Series:
        """A row for each genre of each item, indexed by the item's code or its place in `items`."""
        lists = self.attributes.get(
            self.genres_name, pa.nulls(len(self), pa.list_(pa.large_string()))
        )
        lists = lists if items is None else lists.take(items)
        places = np.asarray(pc.list_parent_indices(lists))
        return pc.list_flatten(lists).to_pandas().set_axis(places)
