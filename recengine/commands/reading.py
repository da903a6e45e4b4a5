"""The FILE argument and the reading options, shared by every command that takes ratings."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from recengine.ratings import Ratings


def _read(
    file: Annotated[Path, typer.Argument(help="The ratings.")],
    items: Annotated[Path | None, typer.Option(help="A file of item titles and genres.")] = None,
) -> "Ratings":
    from recengine.reading.loader import load

    return load(file, items=items)


def takes_ratings(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the command's first parameter, the ratings, with FILE and the reading options."""
    file, *options = inspect.signature(_read).parameters.values()
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command, assigned=("__name__", "__doc__"))
    def run(**given: Any) -> None:
        ratings = _read(**{each.name: given.pop(each.name) for each in (file, *options)})
        command(ratings, **given)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (file, *own, *options)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
