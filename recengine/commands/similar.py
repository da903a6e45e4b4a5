import sys
from typing import TYPE_CHECKING, Annotated

import typer

from recengine.commands.output import AsJson, print_json, print_table, records
from recengine.commands.reading import takes_ratings

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings


@takes_ratings
def similar(
    ratings: "Ratings",
    user: Annotated[str | None, typer.Option(help="A user's id.")] = None,
    item: Annotated[str | None, typer.Option(help="An item's id or title.")] = None,
    n: Annotated[int, typer.Option("--n", "-n", min=1, help="How many to list.")] = 10,
    measure: Annotated[
        str | None, typer.Option(help="One of the measures that `recengine methods` lists.")
    ] = None,
    shrinkage: Annotated[float | None, typer.Option(help="By default, the measure's own.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the users most like a user, or the items most like an item."""
    from recengine.neighbours import similar
    from recengine.neighbours.measures import DEFAULT_MEASURE

    side, _ = similar.one_side(user, item, "--user or --item")
    neighbours = similar.similar(
        ratings, user=user, item=item, n=n, measure=measure or DEFAULT_MEASURE, shrinkage=shrinkage
    )
    if neighbours.empty:
        print(similar.why_no_neighbours(side, neighbours), file=sys.stderr)
    if as_json:
        print_json(records(neighbours))
    elif not neighbours.empty:
        print_table(neighbours, decimals=6)
