from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recengine.commands.output import AsJson, print_json
from recengine.commands.reading import takes_ratings
from recengine.errors import OptionError
from recengine.runtime.files import write_file

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings


@partial(takes_ratings, warn=False)
def inspect(
    ratings: "Ratings",
    cleaned: Annotated[
        Path | None, typer.Option(help="Write the cleaned ratings to this new CSV file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show how a file was read, and what was left out."""
    from recengine.reading.cleaned import cleaned_csv
    from recengine.runtime.text import counted

    report = ratings.report
    assert report is not None
    if cleaned is not None:
        if cleaned.is_file():
            raise OptionError(f'Cannot write "{cleaned}": File exists.')
        write_file(cleaned, cleaned_csv(ratings))
    sizes = {"ratings": len(ratings), "users": len(ratings.users), "items": len(ratings.items)}
    if as_json:
        print_json(
            sizes
            | {"scale": ratings.scale, "mean": ratings.mean, "implicit": ratings.implicit}
            | {"sheet": report.sheet, "layout": report.layout, "columns": report.chosen}
            | {"time_unit": report.time_unit, "attributes": report.attributes}
            | {"decisions": report.decisions, "doubts": report.doubts}
            | {
                "changes": [
                    each._asdict() | {"lines": each.lines.tolist()} for each in report.changes
                ]
            }
        )
        return
    total, users, items = (counted(size, name.removesuffix("s")) for name, size in sizes.items())
    print(f"{total} by {users} of {items}, with a mean of {ratings.mean:.4f}.")
    print(report)
    if not report.changes:
        print("Nothing was left out or merged.")
