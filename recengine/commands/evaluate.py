from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

from recengine.commands import reading
from recengine.commands.experiment_options import JUDGING, SAVING, SPLITTING, engine_options, takes
from recengine.commands.output import AsJson, print_json, print_table, progress_bar, records
from recengine.errors import OptionError
from recengine.runtime.files import check_outputs, write_file

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings
    from recengine.evaluation.comparison import Comparison
    from recengine.evaluation.reproducing import Sources

_TAKE_SEVERAL = ("--methods", "--theirs", "--metrics")


class ManyMethods(TyperCommand):
    """Lets several values follow one --methods, which Typer has no setting for."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        for arg in args:
            flag = "".join(spread[-2:-1])
            is_length = flag in ("--n", "-n") and arg.isdecimal()
            if is_length or (flag in _TAKE_SEVERAL and not arg.startswith("-")):
                spread.append(flag)
            spread += arg.split("=", 1) if arg.partition("=")[0] in _TAKE_SEVERAL else [arg]
        return super().parse_args(ctx, spread)


@reading.takes_ratings
@takes(SPLITTING, JUDGING, SAVING)
def evaluate(
    ratings: "Ratings",
    context: typer.Context,
    methods: Annotated[
        list[str] | None,
        Option(help="One or more, as in: bias item-knn:k=20 user-knn:tuned=40."),
    ] = None,
    theirs: Annotated[
        list[Path] | None,
        Option(help="One or more files of predictions or of lists, made from what split wrote."),
    ] = None,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    """Compare methods on held-out ratings, and say how sure the result is."""
    from recengine.evaluation.comparison import compare
    from recengine.evaluation.predictions import submissions

    check_files(ratings, context, given, *theirs or ())
    options = engine_options(ratings, given)
    with progress_bar():
        compared = [*(methods or ()), *submissions(theirs or ())]
        comparison = compare(ratings, compared or None, **options)
    hand_over(comparison, context, given, as_json, {})


def check_files(
    ratings: "Ratings", context: typer.Context, given: dict[str, Any], *inputs: Path
) -> None:
    """Before the work, so that none is wasted, and no input is written over."""
    outputs = [given[each.name] for each in SAVING]
    check_outputs(outputs, [*reading.inputs_of(context), given["validation"], *inputs])
    if given["predictions"] and (ratings.implicit or given["likes_from"] is not None):
        raise OptionError("These values are counts, so no ratings are predicted for --predictions.")


def hand_over(
    comparison: "Comparison",
    context: typer.Context,
    given: dict[str, Any],
    as_json: bool,
    more_json: dict[str, object],
) -> None:
    """Save and print it all. The command fails if a method did, or if none has a figure."""
    from recengine.evaluation import wording
    from recengine.evaluation.reproducing import command_line, sources_of

    paths = {name: context.params[name] for name in ("items", "test", "validation")}
    sources = sources_of(comparison.experiment, reading.files_named(context), **paths)
    command = command_line(comparison, sources)
    try:  # the files first, as whoever reads the output may stop early
        _save(comparison, given, sources, command)
    finally:
        _print(comparison, as_json, {"command": command} | more_json)
    if wording.failures(comparison) or not comparison.metrics:
        raise typer.Exit(1)


def _save(
    comparison: "Comparison", given: dict[str, Any], sources: "Sources", command: str
) -> None:
    from recengine.runtime.export import to_csv

    if given["results"]:
        write_file(given["results"], to_csv(comparison.table))
    if given["predictions"]:
        write_file(given["predictions"], to_csv(comparison.predictions()))
    if given["user_scores"]:
        write_file(given["user_scores"], to_csv(comparison.user_scores()))
    if path := given["table"]:
        text = comparison.to_latex() if path.suffix.lower() == ".tex" else comparison.to_markdown()
        write_file(path, text.encode())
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
