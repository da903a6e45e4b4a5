"""Showing a user's text where Streamlit would read Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji and arrows are recognised after the escapes are gone, so they have to be broken up.
_RECOGNISED_LATER = re.compile(
    r":(?=//|[\w+/-]+:)|www(?=\.)|@(?=\w)|[-<>~](?=[->=])", flags=re.IGNORECASE
)
_WORD_JOINER = "\u2060"


def literal(text: object) -> str:
    """Markdown that shows as this very text, on one line."""
    broken_up = _RECOGNISED_LATER.sub(rf"\g<0>{_WORD_JOINER}", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", broken_up)
