"""What the signals are called, and what each is taken to be worth before any learning."""

from typing import NamedTuple

from recengine.dataset.columns import TITLE
from recengine.methods.lists.hybrid.histories import View


class SignalKind(NamedTuple):
    name: str
    about: str
    """With {} where the part of the history is named."""
    prior: float = 0.2
    link: str = "often goes with"
    """In a reason, this comes before an item of the history."""


_CIRCLE = "is chosen by people with a taste for"


FOLLOWS = SignalKind("Comes right after", "What people had just after {}", 0.5, "often follows")
PRECEDES = SignalKind("Comes right before", "What people had just before {}")
FOLLOWS_LATER = SignalKind(
    "Comes after", "What people had some time after {}", 0.5, "often follows"
)
PRECEDES_EARLIER = SignalKind("Comes before", "What people had some time before {}")
TOGETHER = SignalKind("Goes with", "What people had together with {}", 0.5)
TWO_HOPS = SignalKind("Two links away", "What goes with the items that go with {}", 0.5, _CIRCLE)
THREE_HOPS = SignalKind("Three links away", "The wider circle of items around {}", 0.2, _CIRCLE)
FORETOLD = SignalKind("Foretold", "What the item-to-item weights of ease foretell from {}", 2.0)
FORETOLD_RARE = SignalKind(
    "Foretold, and lesser known", "The rarer items that ease foretells from {}"
)
ALIKE = SignalKind("Shared attributes", "Items with the attributes of {}", 0.5, "is described like")
AFTER_ALIKE = SignalKind(
    "Goes with similar items",
    "What goes with the items that are described like {}",
    0.2,
    "often goes with items like",
)
ALIKE_AFTER = SignalKind(
    "Like what goes with",
    "Items that are described like those that go with {}",
    0.2,
    "is like the items that go with",
)
REPEAT = SignalKind("Had before", "Whether the item is among {}", 1.0)

POPULAR = SignalKind("Popularity", "How many people had the item")
POPULAR_LATELY = SignalKind(
    "Popular lately", "How many had it in the latest part of the data", 0.05
)
POPULAR_NOW = SignalKind("Popular now", "How many had it at the very end of the data", 0.05)
POPULAR_LAST = SignalKind("Often the latest", "How often it is among a person's latest items", 0.05)
RISING_LATELY = SignalKind(
    "Rising lately", "How much of its use is in the latest part of the data", 0.05
)
RISING_NOW = SignalKind("Rising now", "How much of its use is at the very end of the data", 0.05)
RISING_LAST = SignalKind(
    "Mostly the latest", "How much of its use is among people's latest items", 0.05
)
REPEATED = SignalKind("Often had again", "How many of those who had it came back for it", 0.1)
LIKED = SignalKind("Well rated", "How highly those who had it rated it", 0.1)

_PARTS: dict[int, tuple[str, str]] = {
    View.LAST: ("last item", "the person's last item"),
    View.RECENT: ("last few items", "the person's last few items"),
    View.ALL: ("whole history", "the person's items"),
    View.HAD_OFTEN: ("often", "those that the person had most often"),
    View.HAD_LATELY: ("lately", "those that the person had often of late"),
    View.HAD_JUST_NOW: ("just now", "those that the person had a short while ago"),
}


class Signal(NamedTuple):
    kind: SignalKind
    view: int
    attribute: str | None = None
    """Where it goes by one attribute alone."""

    def in_words(self) -> tuple[str, str]:
        """Its name, and what it is about."""
        short, part = _PARTS[self.view]
        if self.attribute is None:
            return f"{self.kind.name} ({short})", self.kind.about.format(part)
        shared = "words of the title" if self.attribute == TITLE else self.attribute
        return f"Same {shared} ({short})", f"Items with the same {shared} as {part}"
