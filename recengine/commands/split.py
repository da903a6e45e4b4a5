from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recengine.commands import evaluate as shared
from recengine.commands.reading import inputs_of, takes_ratings

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings


@takes_ratings
def split(
    ratings: "Ratings",
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the files.")],
    split: shared.Split = None,
    test_share: shared.TestShare = None,
    cutoff: shared.Cutoff = None,
    per_user: shared.PerUser = None,
    seed: shared.Seed = 0,
) -> None:
    """Write train.csv, pairs.csv (without the answers) and test.csv."""
    given = locals().copy()
    from recengine.dataset.columns import RATING
    from recengine.evaluation import folds
    from recengine.runtime.export import to_csv
    from recengine.runtime.files import check_outputs, write_file

    names = ("split", "test_share", "cutoff", "per_user", "seed")
    train, test = folds.split(ratings, **{name: given[name] for name in names})[0]
    answers = test.to_frame()
    tables = {"train": train.events(), "pairs": answers.drop(columns=RATING), "test": answers}
    output.mkdir(parents=True, exist_ok=True)
    check_outputs([output / f"{name}.csv" for name in tables], inputs_of(context))
    for name, table in tables.items():
        write_file(output / f"{name}.csv", to_csv(table, for_programs=True))
