"""Methods' labels, cut to fit a chart without two becoming the same."""

from collections import Counter
from collections.abc import Iterable


def short_labels(labels: Iterable[str], longest: int = 24) -> dict[str, str]:
    """A long one loses the parameters that all variants of its method share, then its middle."""
    parts = {label: label.partition(":") for label in labels}
    short = {}
    for label, (name, _, listed) in parts.items():
        variants = [set(other.split(",")) for each, _, other in parts.values() if each == name]
        telling = [one for one in listed.split(",") if not all(one in each for each in variants)]
        text = label
        if len(label) > longest and len(variants) > 1 and telling != listed.split(","):
            text = f"{name}:…{','.join(telling)}"
        if len(text) > longest:
            text = f"{text[: longest // 2 - 1]}…{text[-(longest // 2) :]}"
        short[label] = text
    uses = Counter(short.values())
    return {label: text if uses[text] == 1 else label for label, text in short.items()}
