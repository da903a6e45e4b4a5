"""Results go to standard output, and progress to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from recengine import progress
from recengine.runtime.records import is_missing
from recengine.runtime.records import records as records

if TYPE_CHECKING:
    import pandas as pd

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]

_NEVER_WRAP = 10_000


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_json_rows(tables: Iterable["pd.DataFrame"]) -> None:
    """One list of the rows of all the tables, without holding them all."""
    separator = "\n"
    print("[", end="")
    for table in tables:
        for row in records(table):
            print(separator, json.dumps(row), end="")
            separator = ",\n"
    print("\n]")


def print_table(table: "pd.DataFrame", decimals: int = 4) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def shown(cell: object) -> Text:  # as Text, so that no name is read as markup
        if is_missing(cell):
            return Text()
        return Text(f"{cell:.{decimals}f}" if isinstance(cell, float) else str(cell))

    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, dtype in table.dtypes.items():
        drawn.add_column(Text(str(name)), justify="right" if dtype.kind in "iuf" else "left")
    for row in table.to_dict("split")["data"]:
        drawn.add_row(*map(shown, row))
    Console(width=_NEVER_WRAP).print(drawn)


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show the engine's progress while the block runs, if somebody is there to see it."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task("", total=1.0)
        with progress.watch(
            lambda done, doing: bar.update(task, completed=done, description=escape(doing))
        ):
            yield
