"""Pieces of the worked formulas. They hold numbers only, never a user's text."""

from collections.abc import Callable, Mapping

_WRITTEN_OUT = 3
_NEXT_LINE = r" \\[12pt] "


def number(value: float, decimals: int = 6) -> str:
    if 0 < abs(value) < 10**-decimals:
        mantissa, exponent = f"{value:.2e}".split("e")
        return rf"{mantissa}{{\times}}10^{{{int(exponent)}}}"
    return f"{value + 0.0:.{decimals}f}".rstrip("0").rstrip(".")


def operand(value: float, decimals: int = 6) -> str:
    """A number that may follow an operator."""
    text = number(value, decimals)
    return f"({text})" if value < 0 else text


def difference(value: float, centre: float) -> str:
    return f"({number(value, 4)}-{operand(centre, 4)})"


def series(
    term: Callable[[int], str], count: int, joiner: str = "+", most: int = _WRITTEN_OUT
) -> str:
    """All `count` terms or, if there are more than `most`, the first few."""
    terms = [term(n) for n in range(written_out(count, most))]
    return joiner.join(terms if count <= most else [*terms, r"\cdots"]) or "0"


def written_out(count: int, most: int = _WRITTEN_OUT) -> int:
    """How many of its terms a `series` shows."""
    return count if count <= most else _WRITTEN_OUT - 1


def working(left: str, *steps: str, where: Mapping[str, str] | None = None) -> str:
    """`left = step`, one step a line; below them, `where` the values in those come from."""
    lines = [f"&= {step}" for step in dict.fromkeys(steps)]
    lines += [f"{name} &{{}}= {value}" for name, value in (where or {}).items()]
    return rf"\begin{{aligned}} {left} {_NEXT_LINE.join(lines)} \end{{aligned}}"
