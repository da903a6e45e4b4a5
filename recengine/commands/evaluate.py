from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

from recengine.commands import reading
from recengine.commands.output import AsJson, print_json, print_table, progress_bar, records
from recengine.errors import OptionError
from recengine.runtime.files import check_outputs, write_file

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings
    from recengine.evaluation.comparison import Comparison
    from recengine.evaluation.reproducing import Sources

Split = Annotated[
    str | None, Option(help="random (the default), k-fold, per-user, time or latest.")
]
TestShare = Annotated[float | None, Option(help="Held out by random and time; by default 0.2.")]
Cutoff = Annotated[
    str | None, Option(metavar="DATE", help="Hold out everything from then on, as in 2011-11-01.")
]
Folds = Annotated[int | None, Option(help="For k-fold; by default 5.")]
PerUser = Annotated[int | None, Option(help="Held out by per-user and latest; by default 1.")]
Test = Annotated[Path | None, Option(help="Test on this file, which is read as FILE is.")]
Seed = Annotated[int, Option(help="Drives the split, the methods, the intervals and tuning.")]
Ranking = Annotated[bool, Option("--ranking", help="Judge top-n lists too.")]
Length = Annotated[int | None, Option("--n", "-n", help="The length of a list; by default 10.")]
Liked = Annotated[
    float | None,
    Option(help="The least rating that is a hit; by default three quarters up the scale."),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at tcp://HOST:PORT.")
]
Results = Annotated[Path | None, Option(help="Save the table of results as CSV.")]
Predictions = Annotated[Path | None, Option(help="Save every prediction as CSV.")]
Report = Annotated[Path | None, Option(help="Save a report with charts, as one HTML file.")]


class ManyMethods(TyperCommand):
    """Lets several values follow one --methods, which Typer has no setting for."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for arg in args:
            if spread[-2:-1] == ["--methods"] and not arg.startswith("-"):
                spread.append("--methods")
            spread += arg.split("=", 1) if arg.startswith("--methods=") else [arg]
        return super().parse_args(ctx, spread)


@reading.takes_ratings
def evaluate(
    ratings: "Ratings",
    context: typer.Context,
    methods: Annotated[
        list[str] | None,
        Option(help="One or more, as in: bias item-knn:k=20 user-knn:tuned=40."),
    ] = None,
    split: Split = None,
    test_share: TestShare = None,
    cutoff: Cutoff = None,
    folds: Folds = None,
    per_user: PerUser = None,
    test: Test = None,
    seed: Seed = 0,
    ranking: Ranking = False,
    n: Length = None,
    liked: Liked = None,
    scheduler: Scheduler = None,
    results: Results = None,
    predictions: Predictions = None,
    report: Report = None,
    as_json: AsJson = False,
) -> None:
    """Compare methods on held-out ratings, and say how sure the result is."""
    given = locals().copy()
    from recengine.evaluation.comparison import compare

    with progress_bar():
        comparison = compare(ratings, methods or None, **experiment_options(given))
    hand_over(comparison, given)


def experiment_options(given: dict[str, Any]) -> dict[str, Any]:
    """From the arguments of `evaluate` or `tune`, the engine's options that were set."""
    from recengine.evaluation import splits
    from recengine.evaluation.reproducing import load_alike

    _check_outputs(given)
    names = (*splits.Split.declared(), "ranking", "n", "liked", "scheduler")
    options = {name: given[name] for name in names if given[name] is not None}
    if given["test"]:
        options["test"] = load_alike(given["test"], given["ratings"])
    return options


def _check_outputs(given: dict[str, Any]) -> None:
    """Before the work, so that none is wasted, and no input is written over."""
    outputs = [given[name] for name in ("results", "predictions", "report")]
    check_outputs(outputs, reading.inputs_of(given["context"]))
    if given["predictions"] and given["ratings"].implicit:
        raise OptionError("These values are counts, so no ratings are predicted for --predictions.")


def _inputs(given: dict[str, Any]) -> dict[str, Any]:
    others = {name: given["context"].params[name] for name in ("items", "test")}
    return {"file": reading.files_named(given["context"]), **others}


def hand_over(comparison: "Comparison", given: dict[str, Any], **more_json: object) -> None:
    """Save what was asked for, and print it all. If a method failed, so does the command."""
    from recengine.evaluation import wording
    from recengine.evaluation.reproducing import command_line, sources_of

    sources = sources_of(comparison.experiment, **_inputs(given))
    command = command_line(comparison, sources)
    try:  # the files first, as whoever reads the output may stop early
        _save(comparison, given, sources, command)
    finally:
        _print(comparison, given["as_json"], {"command": command} | more_json)
    if wording.failures(comparison):
        raise typer.Exit(1)


def _save(
    comparison: "Comparison", given: dict[str, Any], sources: "Sources", command: str
) -> None:
    from recengine.runtime.export import to_csv

    if given["results"]:
        write_file(given["results"], to_csv(comparison.table))
    if given["predictions"]:
        write_file(given["predictions"], to_csv(comparison.predictions()))
    if given["report"]:
        from recengine.charts.report import html_report

        with progress_bar():
            report = html_report(comparison, sources, command)
        write_file(given["report"], report.encode())


def _print(comparison: "Comparison", as_json: bool, more_json: dict[str, object]) -> None:
    from recengine.evaluation import wording
    from recengine.evaluation.bootstrap import verdict

    if as_json:
        said = {"verdict": comparison.verdict, "protocol": comparison.protocol}
        print_json(said | {"results": records(comparison.table)} | more_json)
        return
    for metric in comparison.metrics:
        print_table(wording.readable(comparison, metric))
        print(f"\n{verdict(metric, comparison.table)}\n")
    lacking = [] if comparison.metrics else [comparison.verdict]
    print(*lacking, *wording.remarks(comparison), comparison.protocol, sep="\n")
