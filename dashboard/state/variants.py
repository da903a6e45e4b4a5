"""Methods with settings of their own, which a visitor keeps by a short name on every page."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import count

from recengine.methods.registry import METHODS

LONGEST_NAME = 28
_MOST_KEPT = 60
_COLOURS = (
    *("#D1495B", "#00A6A6", "#C77DFF", "#E09F3E", "#5FA8D3"),
    *("#8AB17D", "#F17CB0", "#A47148", "#7D83FF", "#B5B800"),
)


@dataclass
class Variant:
    name: str
    colour: str
    draft: bool = False
    """It is still being set by hand, so the next change takes its place."""
    tuned_on: Hashable = None
    """Names the training ratings that chose its settings, if any did."""


@dataclass(frozen=True)
class Variants:
    by_label: dict[str, Variant]

    def keep(self, label: str, name: str = "") -> Variant | None:
        """None for a method at its defaults. A `name` counts only if the label is new here."""
        if label in METHODS:
            return None
        if label not in self.by_label:
            for oldest in list(self.by_label)[: -_MOST_KEPT + 1]:
                self.drop(oldest)
            used = [each.colour for each in self.by_label.values()]
            self.by_label[label] = Variant(self._free(label, name), min(_COLOURS, key=used.count))
        return self.by_label[label]

    def name(self, label: str) -> str:
        variant = self.keep(label)
        return variant.name if variant else label

    def colour(self, label: str) -> str:
        variant = self.keep(label)
        return variant.colour if variant else METHODS[label].colour

    def rename(self, label: str, name: str) -> None:
        if variant := self.keep(label):
            variant.name, variant.draft = self._free(label, name), False

    def drop(self, label: str) -> None:
        self.by_label.pop(label, None)

    def _free(self, label: str, wanted: str) -> str:
        """A short label says the most, so it is its own name. Others are numbered."""
        taken = {*METHODS, *(each.name for it, each in self.by_label.items() if it != label)}
        wanted = " ".join(wanted.split())[:LONGEST_NAME]
        wanted = wanted or (label if len(label) <= LONGEST_NAME else base_name(label))
        names = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
        return next(name for name in names if name not in taken)


def base_name(label: str) -> str:
    return label.partition(":")[0]
