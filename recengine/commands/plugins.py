"""The option --plugin, which every command has."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

_PLUGIN = inspect.Parameter(
    "plugin",
    inspect.Parameter.KEYWORD_ONLY,
    default=None,
    annotation=Annotated[
        list[Path] | None, typer.Option(help="A Python file with methods of your own. It is run.")
    ],
)


def with_plugins(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command, assigned=("__name__", "__doc__"))
    def run(plugin: list[Path] | None, **given: Any) -> None:
        for path in plugin or ():
            from recengine.methods.plugins import load_plugin

            load_plugin(path)
        command(**given)

    return with_parameters(run, [*inspect.signature(command).parameters.values(), _PLUGIN])


def with_parameters(
    command: Callable[..., None], parameters: list[inspect.Parameter]
) -> Callable[..., None]:
    """Typer reads a command's options from its signature."""
    parameters = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command
