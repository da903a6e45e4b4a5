"""The one title matcher: "The Matrix" is "Matrix, The (1999)", and "wall-e" is "WALL·E"."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from rapidfuzz import fuzz, process

_YEAR = re.compile(r"\s*[(\[]((?:18|19|20)\d\d)(?:\s*[-–]\s*\d*)?[)\]]\s*$")
_ASIDE = re.compile(r"\s+\(((?:[^()]|\([^()]*\))*)\)$")
_ARTICLE_LAST = re.compile(
    r"(?i)^(.+?), (the|an?|l[aeo]s?|l'|il|el|i|gli|un[aeo]?|d[ae][rs]?|die|den|det|ein|eine|het|o)"
    r"(:.*)?$"
)
_SUBTITLE = re.compile(r"\s*:\s+|\s+[-–—]\s+")
_NUMBERS = "one two three four five six seven eight nine ten", "i ii iii iv v vi vii viii ix x"
_SPELLINGS = {word: str(n) for words in _NUMBERS for n, word in enumerate(words.split(), 1)}
_SPELLINGS |= {"volume": "vol", "versus": "vs", "mister": "mr", "doctor": "dr"}
_NEARLY = 93
"""Out of 100: about one letter in fifteen may differ."""
_FEWEST_TO_DIFFER = 15
_LONGEST = 300


class Title(NamedTuple):
    """Names are keys: without case, accents, punctuation, spaces or an English article."""

    name: str
    other_names: tuple[str, ...]
    """Those in brackets, as of a film in its own language."""
    parts: tuple[str, ...]
    """Before and after a colon, if it has one."""
    year: int | None

    @classmethod
    def of(cls, text: str, year: int | None = None) -> "Title":
        text, others = text[:_LONGEST].strip(), []
        if (dated := _YEAR.search(text)) and dated.start():
            text, year = text[: dated.start()], int(dated[1])
        while aside := _ASIDE.search(text):
            text = text[: aside.start()]
            if "#" not in aside[1]:  # "(Discworld, #3)" names a series, and no book
                others.append(_key(re.sub(r"(?i)^a\.?k\.?a\.? ", "", aside[1])))
        parts = _SUBTITLE.split(_ARTICLE_LAST.sub(r"\2 \1\3", text))
        keys = tuple(filter(None, map(_key, parts))) if len(parts) > 1 else ()
        return cls(_key(text), tuple(filter(None, others)), keys, year)


def words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    plain = re.sub(r"[\u0300-\u036f'’`]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"[^\W_]+", plain.replace("&", " and "))


def _key(text: str) -> str:
    found = words(_ARTICLE_LAST.sub(r"\2 \1\3", text))
    found = found[1:] if len(found) > 1 and found[0] in ("the", "a", "an") else found
    # Alone, a number is a title as it is spelled: "Nine" and "9" are two films of one year.
    return "".join(_SPELLINGS.get(word, word) if len(found) > 1 else word for word in found)


class Matcher:
    """Finds titles by their place among those that it was given."""

    def __init__(self, texts: Iterable[str | None]) -> None:
        self._titles = {code: Title.of(text) for code, text in enumerate(texts) if text}
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._by_other_name: dict[str, list[int]] = defaultdict(list)
        self._by_year: dict[int | None, list[int]] = defaultdict(list)
        for code, title in self._titles.items():
            self._by_name[title.name].append(code)
            self._by_year[title.year].append(code)
            for name in title.other_names:
                self._by_other_name[name].append(code)

    def year(self, code: int) -> int | None:
        return self._titles[code].year

    def named(self, title: Title) -> list[int]:
        """Those of this name, in this year or else one off. Several mean that it is ambiguous."""
        if not title.name:
            return []
        same = self._by_name.get(title.name, [])
        also = [*self._by_other_name.get(title.name, [])]
        also += [code for name in title.other_names for code in self._by_name.get(name, [])]
        for years_off in (0, 1):
            for codes in (same, also):
                if found := [c for c in codes if _years_off(title, self._titles[c]) <= years_off]:
                    return sorted(set(found))
        return []

    def nearly_named(self, title: Title) -> list[int]:
        """Of the same year: the same instalment of a series, or spelled a little differently."""
        if title.year is None or not title.name:
            return []
        peers = {code: self._titles[code] for code in self._by_year.get(title.year, [])}
        parted = [code for code, peer in peers.items() if _is_same_by_parts(title, peer)]
        if parted or len(title.name) < _FEWEST_TO_DIFFER:
            return parted
        numbers = re.findall(r"\d+", title.name)  # a sequel differs in one letter
        names = {c: t.name for c, t in peers.items() if re.findall(r"\d+", t.name) == numbers}
        near = process.extract(title.name, names, scorer=fuzz.ratio, score_cutoff=_NEARLY)
        return [code for _, _, code in near]


def _is_same_by_parts(title: Title, peer: Title) -> bool:
    """A subtitle more or less is not enough: a film's making-of has just that, in the same year."""
    if title.parts and peer.parts:  # "Ice Age: The Meltdown", "Ice Age 2: The Meltdown"
        return title.parts[-1] == peer.parts[-1] and peer.parts[0].startswith(title.parts[0])
    if title.parts:  # "Léon: The Professional"
        return set(title.parts) <= {peer.name, *peer.other_names}
    if len(peer.parts) > 2:  # "Star Wars: Episode V - The Empire Strikes Back"
        return title.name in (peer.parts[0], peer.parts[-1])
    return title.name[-1].isdigit() and title.name in peer.parts[:1]  # "Halloween 5"


def _years_off(one: Title, other: Title) -> int:
    return 0 if one.year is None or other.year is None else abs(one.year - other.year)
