from typing import TYPE_CHECKING, Annotated, Any

import typer

from recengine.commands.evaluate import check_files, hand_over
from recengine.commands.experiment_options import JUDGING, SAVING, SPLITTING, engine_options, takes
from recengine.commands.output import AsJson, progress_bar, records
from recengine.commands.reading import takes_ratings
from recengine.errors import OptionError

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings


@takes_ratings
@takes(SPLITTING, JUDGING, SAVING)
def tune(
    ratings: "Ratings",
    context: typer.Context,
    method: Annotated[
        str | None, typer.Option(help="As in item-knn:k=20; the first trial is just that.")
    ] = None,
    trials: Annotated[
        int | None, typer.Option(help="How many sets of parameters to try; by default 40.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="Stop trying after this long.")] = None,
    metric: Annotated[
        str | None,
        typer.Option(help="As in recall@20; by default nDCG where lists are judged, else RMSE."),
    ] = None,
    ranges: Annotated[
        list[str] | None,
        typer.Option("--range", help="Search this parameter, as in k=10..50 or k=10,20,50."),
    ] = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Search a method's parameters on the training ratings, then test the best once."""
    from recengine.evaluation import tuning
    from recengine.methods.registry import DEFAULT_METHOD

    check_files(ratings, context, given)
    options = engine_options(ratings, given)
    options.update(metric=metric, ranges=_parsed(ranges or []))
    with progress_bar():
        found = tuning.tune(ratings, method or DEFAULT_METHOD, trials, seconds=seconds, **options)
    more: dict[str, object] = {"best": found.model.label, "trials": records(found.trials)}
    hand_over(found.comparison, context, given, as_json, more)
    if seconds and not as_json:
        print(f"To repeat this search, give --trials {len(found.trials)} in place of --seconds.")


def _parsed(ranges: list[str]) -> dict[str, str]:
    parsed = {}
    for text in ranges:
        name, equals, values = text.partition("=")
        if not equals:
            raise OptionError(f'Write a range as in k=10..50 or k=10,20,50, not "{text}".')
        parsed[name.strip().replace("-", "_")] = values.replace(",", "|")
    return parsed
