from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from recengine.commands.experiment_options import SPLITTING, engine_options, takes
from recengine.commands.reading import inputs_of, takes_ratings
from recengine.errors import OptionError
from recengine.runtime.files import check_outputs, write_file

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings


@takes_ratings
@takes(SPLITTING)
def split(
    ratings: "Ratings",
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the files.")],
    lists: Annotated[
        bool, typer.Option("--lists", help="For lists: pairs.csv names the users, and no item.")
    ] = False,
    **given: Any,
) -> None:
    """Write train.csv, pairs.csv (without the answers) and test.csv."""
    from recengine.evaluation.experiment import Experiment
    from recengine.evaluation.handout import ANSWERS, OF_SOME_SPLITS, handout
    from recengine.runtime.export import to_csv

    experiment = Experiment(ratings, **engine_options(ratings, given))
    tables = handout(experiment.folds, lists or experiment.ranking.asks_for_lists)
    try:
        (output := output.expanduser()).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OptionError(f'Cannot make the folder "{output}": {error.strerror}.') from None
    for name in OF_SOME_SPLITS:
        if name not in tables and (output / name).exists():
            raise OptionError(
                f'"{output / name}" is from another split, and may give away the answers to this '
                "one. Remove it, or choose another folder."
            )
    check_outputs([output / name for name in tables], inputs_of(context))
    for name, table in tables.items():
        write_file(output / name, to_csv(table, for_programs=True))
        print(f"{output / name}: {len(table):,} rows of {', '.join(table.columns)}")
    print(experiment.folds.description)
    print(f"Keep {ANSWERS} to yourself. To judge the answers, give evaluate the same FILE and")
    print("options, and --theirs with their files.")
