"""Runs the suites on each data set, and prints a table for each."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from benchmarks import (
    browser,
    commands,
    evaluation,
    hybrid,
    lists,
    next_items,
    operations,
    predicting,
    reading,
    serving,
)
from benchmarks.generated import SHAPES, generate, with_times
from benchmarks.suite import Case, Suite
from recengine.commands.output import print_table
from recengine.errors import InputError, OptionError
from recengine.reading.loader import rows_in_file_order
from recengine.runtime.parameters import unknown_name

SUITES: dict[str, Suite] = {
    "knn": predicting.knn,
    "factors": predicting.factors,
    "bayes": predicting.bayes,
    "accuracy": predicting.accuracy,
    "lists": lists.everyone,
    "ials": lists.beside_implicit,
    "single": lists.one_at_a_time,
    "ndcg": lists.quality,
    "next": next_items.quality,
    "hybrid": hybrid.speed,
    "sasrec": hybrid.beside_sasrec,
    "serving": serving.under_load,
    "reading": reading.speed,
    "operations": operations.every_method,
    "commands": commands.every_command,
    "browser": browser.pages,
    "cold": browser.cold_start,
    "evaluation": evaluation.speed,
}


def data_sets(
    files: list[Path], shapes: list[str], timed: bool
) -> Iterator[tuple[str, pd.DataFrame]]:
    for file in files:
        yield str(file), rows_in_file_order(file)
    for shape in shapes:
        try:
            ratings, users, items = SHAPES.get(shape) or map(int, shape.split("x"))
            rows = generate(ratings, users, items)
        except ValueError as error:
            raise OptionError(
                f"Cannot generate RATINGSxUSERSxITEMS from {shape}: {error}"
            ) from None
        rows = with_times(rows) if timed else rows
        yield f"generated {shape}", rows.astype({"user": "str", "item": "str"})


def benchmark(
    files: Annotated[list[Path] | None, typer.Argument(help="Ratings files.")] = None,
    shapes: Annotated[
        list[str] | None,
        typer.Option("--generate", help=f"RATINGSxUSERSxITEMS, or {', '.join(SHAPES)}."),
    ] = None,
    suites: Annotated[
        list[str] | None, typer.Option("--suite", help=f"{', '.join(SUITES)}; by default all.")
    ] = None,
    methods: Annotated[
        list[str] | None,
        typer.Option("--method", help="For the suites that go through several methods."),
    ] = None,
    items: Annotated[
        Path | None, typer.Option(help="A file that describes the items of the ratings file.")
    ] = None,
    timed: Annotated[bool, typer.Option("--timed", help="Generate events with times.")] = False,
    cutoff: Annotated[
        str | None, typer.Option(help="For next: test on all from this date, not on last events.")
    ] = None,
    peers_python: Annotated[
        Path, typer.Option(help="The Python of an environment with benchmarks/peers.txt.")
    ] = Path(".venv-peers/bin/python"),
) -> None:
    """Time recengine beside its peers, in one run. By default on a million generated ratings."""
    for name in suites or []:
        if name not in SUITES:
            raise unknown_name("suite", name, SUITES)
    if not peers_python.exists():
        raise OptionError(f"{peers_python} does not exist. `make benchmark` installs the peers.")
    if items and (shapes or len(files or []) != 1):
        raise OptionError("--items describes the items of one ratings file: give exactly one.")
    if not files and not shapes:
        shapes = ["1m"]
    for name, rows in data_sets(files or [], shapes or [], timed):
        case = Case(name, rows, str(peers_python.absolute()), methods or (), items, cutoff)
        for suite in suites or SUITES:
            table = pd.DataFrame(SUITES[suite](case))
            if table.empty:  # it needs times, and these rows have none
                continue
            print(f"\n{suite} on {name} ({len(rows):,} ratings)")
            print_table(table)


if __name__ == "__main__":
    try:
        typer.run(benchmark)
    except InputError as error:
        sys.exit(f"Error: {error}")
