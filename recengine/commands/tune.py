from typing import TYPE_CHECKING, Annotated

import typer

from recengine.commands import evaluate as shared
from recengine.commands.output import AsJson, progress_bar, records
from recengine.commands.reading import takes_ratings

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings


@takes_ratings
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
    split: shared.Split = None,
    test_share: shared.TestShare = None,
    cutoff: shared.Cutoff = None,
    folds: shared.Folds = None,
    per_user: shared.PerUser = None,
    test: shared.Test = None,
    seed: shared.Seed = 0,
    ranking: shared.Ranking = False,
    n: shared.Length = None,
    liked: shared.Liked = None,
    scheduler: shared.Scheduler = None,
    results: shared.Results = None,
    predictions: shared.Predictions = None,
    report: shared.Report = None,
    as_json: AsJson = False,
) -> None:
    """Search a method's parameters on the training ratings, then test the best once."""
    given = locals().copy()
    from recengine.evaluation import tuning
    from recengine.methods.registry import DEFAULT_METHOD

    options = shared.experiment_options(given)
    with progress_bar():
        found = tuning.tune(ratings, method or DEFAULT_METHOD, trials, seconds=seconds, **options)
    shared.hand_over(found.comparison, given, best=found.model.label, trials=records(found.trials))
    if seconds and not as_json:
        print(f"To repeat this search, give --trials {len(found.trials)} in place of --seconds.")
