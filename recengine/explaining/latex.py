"""Pieces of the worked formulas. They hold numbers only, never a user's text."""

from collections.abc import Callable

_WRITTEN_OUT = 3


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


def series(term: Callable[[int], str], count: int, joiner: str = "+") -> str:
    """The first few of `count` terms."""
    if count <= _WRITTEN_OUT:
        return joiner.join(term(n) for n in range(count)) or "0"
    return joiner.join([*(term(n) for n in range(_WRITTEN_OUT - 1)), r"\cdots"])


def working(left: str, *steps: str) -> str:
    """`left = step`, one step a line."""
    lines = r" \\[12pt] ".join(f"&= {step}" for step in dict.fromkeys(steps))
    return rf"\begin{{aligned}} {left} {lines} \end{{aligned}}"
