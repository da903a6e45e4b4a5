"""Tables as JSON has them. This module stays light: `--help` imports it."""

import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def records(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """A table's rows, with null for what is missing."""
    return [
        {name: None if is_missing(cell) else cell for name, cell in row.items()}
        for row in table.to_dict("records")
    ]


def is_missing(cell: object) -> bool:
    return cell is None or (isinstance(cell, float) and not math.isfinite(cell))
