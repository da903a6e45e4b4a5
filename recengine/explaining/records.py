"""An explanation as JSON has it."""

from typing import Any

from recengine.explaining.terms import Explanation
from recengine.runtime.records import records


def as_dict(why: Explanation, clip: bool = True) -> dict[str, Any]:
    facts = ("method", "user", "item", "unclipped", "actual", "fallback")
    result = {"prediction": why.prediction if clip else why.unclipped}
    result |= {fact: getattr(why, fact) for fact in facts}
    return result | {"notes": why.notes(clip), "terms": records(why.terms)}
