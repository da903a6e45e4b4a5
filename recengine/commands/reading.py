"""The FILE argument and the reading options, shared by every command that takes ratings."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from recengine.commands.output import progress_bar
from recengine.reading.options import OPTIONS, flag

_KEYWORD = inspect.Parameter.KEYWORD_ONLY
_FILE = inspect.Parameter(
    "file", _KEYWORD, annotation=Annotated[Path, typer.Argument(help="The ratings.")]
)


def _parameter(name: str, kind: type, about: str, values: str = "") -> inspect.Parameter:
    option = typer.Option(flag(name), help=about, metavar=values or None)
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(name, _KEYWORD, default=None, annotation=annotation)


_READING = [
    _parameter("items", Path, "A file of the items' titles and attributes."),
    *(_parameter(name, str, each.help, "|".join(each.choices)) for name, each in OPTIONS.items()),
]


def takes_ratings(command: Callable[..., None], *, warn: bool = True) -> Callable[..., None]:
    """Replace the command's first parameter, the ratings, with FILE and the reading options.

    With `warn`, what the reader left out goes to standard error.
    """
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command, assigned=("__name__", "__doc__"))
    def run(**given: Any) -> None:
        from recengine.dataset.report import Report
        from recengine.reading.limits import LIMITS
        from recengine.reading.loader import load_into

        options = {each.name: given.pop(each.name) for each in _READING}
        file, items, report = given.pop(_FILE.name), options.pop("items"), Report()
        with progress_bar():
            ratings = load_into(report, file, items, LIMITS, options)
        for warning in report.warnings() if warn else []:
            print(warning, file=sys.stderr)
        command(ratings, **given)

    parameters = [each.replace(kind=_KEYWORD) for each in (_FILE, *own, *_READING)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
