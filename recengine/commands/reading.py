"""The FILE argument and the reading options, shared by every command that takes ratings."""

import functools
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from recengine.commands.output import progress_bar
from recengine.commands.plugins import with_parameters
from recengine.errors import OptionError
from recengine.reading.options import OPTIONS, flag

_SAMPLE = "sample:"
_KEYWORD = inspect.Parameter.KEYWORD_ONLY
_FILE = inspect.Parameter(
    "file",
    _KEYWORD,
    annotation=Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...", help="The ratings: one file, several as one, or sample:movielens."
        ),
    ],
)


def _parameter(name: str, kind: type, about: str, values: str = "") -> inspect.Parameter:
    option = typer.Option(flag(name), help=about, metavar=values or None)
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(name, _KEYWORD, default=None, annotation=annotation)


_READING = [
    _parameter("items", Path, "A file of the items' titles and attributes."),
    *(_parameter(name, str, each.help, "|".join(each.choices)) for name, each in OPTIONS.items()),
]


def inputs_of(context: typer.Context) -> list[Path]:
    """Every file that the command reads, so that no output is written over one."""
    given = context.params
    named = [given.get(name) for name in ("items", "test", "rated")] + [
        *(given.get("plugin") or ())
    ]
    located = [path for file in given[_FILE.name] for path in _located(file)]
    return [Path(path) for path in (*located, *named) if path]


def files_named(context: typer.Context) -> str | list[str] | None:
    """FILE as it was typed; None for a sample, which is known by its content."""
    files = list(context.params[_FILE.name])
    return files if len(files) > 1 else None if files[0].startswith(_SAMPLE) else files[0]


def _located(file: str) -> tuple[Path, Path | None]:
    """The ratings, and for a sample its items."""
    from recengine.dataset.samples import SAMPLES
    from recengine.runtime.locations import PROJECT
    from recengine.runtime.parameters import unknown_name

    if not file.startswith(_SAMPLE):
        return Path(file), None
    if (name := file.removeprefix(_SAMPLE)) not in SAMPLES:
        raise unknown_name("sample", name, SAMPLES)
    sample, folder = SAMPLES[name], PROJECT / "data"
    return folder / sample.ratings_file, folder / sample.items_file if sample.items_file else None


def takes_ratings(
    command: Callable[..., None], *, warn: bool = True, models: bool = False
) -> Callable[..., None]:
    """Replace the command's first parameter, the ratings, with FILE and the reading options.

    With `warn`, what the reader left out goes to standard error. With `models`, FILE may be a
    model file, whose model becomes the `obj` of the command's context.
    """
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command, assigned=("__name__", "__doc__"))
    def run(**given: Any) -> None:
        from recengine.dataset.report import Report
        from recengine.reading.limits import LIMITS
        from recengine.reading.loader import load_into
        from recengine.runtime.archive import is_archive

        options = {each.name: given.pop(each.name) for each in _READING}
        files, items, report = given.pop(_FILE.name), options.pop("items"), Report()
        paths, titles = zip(*map(_located, files), strict=True)
        if any(map(is_archive, paths)):
            if not models or len(paths) > 1 or items or any(options.values()):
                raise OptionError(
                    "A model file stands alone, without reading options, and only predict, "
                    "recommend and serve take one."
                )
            from recengine.methods.model_file import load_model

            given["context"].obj = model = load_model(paths[0])
            command(model.ratings, **given)
            return
        source: Any = list(paths) if len(paths) > 1 else paths[0]
        with progress_bar():
            ratings = load_into(report, source, items or titles[0], LIMITS, options)
        for warning in report.warnings() if warn else []:
            print(warning, file=sys.stderr)
        command(ratings, **given)

    return with_parameters(run, [_FILE, *own, *_READING])
