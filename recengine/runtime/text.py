"""Numbers and names in sentences."""

from collections.abc import Iterable
from typing import Any

_MOST_LISTED = 5

_LONGEST_QUOTE = 60


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(things: Any) -> str:
    more = len(things) - _MOST_LISTED
    return ", ".join(map(str, things[:_MOST_LISTED])) + (f" and {more:,} more" if more > 0 else "")


def quoted(*texts: str) -> str:
    return listed([*_shortened(texts)])


def _shortened(texts: Iterable[str]) -> Iterable[str]:
    for text in texts:
        plain = "".join(letter if letter.isprintable() else " " for letter in text[:_LONGEST_QUOTE])
        yield f'"{plain}{"…" * (len(text) > _LONGEST_QUOTE)}"'
