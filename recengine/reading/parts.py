"""Which of a workbook's sheets, or of a zip's files, holds the ratings, and which the titles."""

import re
from collections.abc import Callable

from recengine.errors import DataError, InputError, OptionError
from recengine.reading.names import EXACT, POSSIBLE, meaning, sure_role
from recengine.reading.options import AmbiguousInputError
from recengine.runtime.text import quoted

_MOST_TRIED = 12


def ratings_part(names: list[str], wanted: str | None, attempt: Callable[[str], bool]) -> str:
    """`attempt` reads a part, and tells whether it has ratings and not just pairs."""
    if wanted is not None:
        found = [name for name in names if name.casefold() == wanted.casefold()]
        if not found:
            among = f"among {quoted(*names)}" if any(names) else "in a file that is one table"
            raise OptionError(f"There is no sheet {quoted(wanted)} {among}.")
        return found[0]
    surest = max(map(_says_ratings, names))
    likely = [name for name in names if _says_ratings(name) == surest]
    if 1 < len(likely) <= _MOST_TRIED:
        likely = _readable(likely, attempt)
    if len(likely) > 1:
        raise AmbiguousInputError(
            "Several tables could hold the ratings. Which one is it?",
            "sheet",
            {name: name for name in likely},
        )
    return likely[0]


def titles_parts(names: list[str]) -> list[str]:
    """Those named like movies.csv, u.item or "Books"."""
    return [
        name
        for name in names
        if not _says_ratings(name)
        and any(meaning(piece).role in ("item", "title") for piece in _pieces(name))
    ]


def tried_for_titles(names: list[str]) -> list[str]:
    """First those that are named for items, and then all that are not named for anything else."""
    named = titles_parts(names)
    others = [
        name
        for name in names
        if name not in named
        and not _says_ratings(name)
        and not any(meaning(piece).role in ("user", "genres") for piece in _pieces(name))
    ]
    return ((named + others) or names[:1])[:_MOST_TRIED]


def genres_part(names: list[str]) -> str | None:
    return next((name for name in names if "genres" in map(sure_role, _pieces(name))), None)


def _pieces(name: str) -> list[str]:
    return name.rpartition("/")[2].split(".")


def _says_ratings(name: str) -> int:
    """How surely: ratings.csv comes before genome-scores.csv."""
    found = map(meaning, re.findall(r"[^\W\d_]+", name.rpartition("/")[2]))
    ranks = [rank for role, rank in found if role == "rating" and rank > POSSIBLE]
    return EXACT if name.endswith(".data") else max(ranks, default=0)


def _readable(names: list[str], attempt: Callable[[str], bool]) -> list[str]:
    rated, failures = {}, []
    for name in names:
        try:
            rated[name] = attempt(name)
        except AmbiguousInputError:
            rated[name] = True
        except InputError as error:
            failures.append(f"{quoted(name)}: {error}")
    if not rated:
        raise DataError(f"None of {quoted(*names)} holds ratings. {max(failures, key=len)}")
    return [name for name in rated if rated[name]] or list(rated)
