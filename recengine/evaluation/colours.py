"""A colour for each method of a comparison."""

import re
from collections.abc import Mapping

import numpy as np

from recengine.dataset.arrays import Floats

# Each shows on both a light and a dark page.
_SPARE = (
    *("#D9480F", "#1C7ED6", "#2F9E44", "#C2255C", "#B08900", "#7048E8", "#0CA6B8", "#E64BC8"),
    *("#8B5E3C", "#74A80E", "#F08C5A", "#5C6B8A", "#B197FC", "#087F5B", "#E03131", "#6FB1E8"),
)


def distinct_colours(own: Mapping[str, str]) -> dict[str, str]:
    """The first to have a colour keeps it. Each other gets the spare one least like the rest."""
    colours: dict[str, str] = {}
    for label, colour in own.items():
        if colour in colours.values():
            used = np.array([_rgb(each) for each in (*own.values(), *colours.values())])
            distances = [np.linalg.norm(used - _rgb(each), axis=1).min() for each in _SPARE]
            colour = _SPARE[
                int(np.argmax(distances)) if any(distances) else len(used) % len(_SPARE)
            ]
        colours[label] = colour
    return colours


def _rgb(colour: str) -> Floats:
    digits = colour[1:] if re.fullmatch(r"#[0-9a-fA-F]{6}", colour) else "000000"
    return np.array(list(bytes.fromhex(digits)), np.float64)
