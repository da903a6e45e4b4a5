"""The command line."""

import io
import os
import sys

import typer

from recengine.commands.app import app
from recengine.commands.evaluate import ManyMethods, evaluate
from recengine.commands.fit import fit
from recengine.commands.inspect import inspect
from recengine.commands.methods import methods
from recengine.commands.plugins import with_plugins
from recengine.commands.predict import predict
from recengine.commands.recommend import recommend
from recengine.commands.serve import serve
from recengine.commands.similar import similar
from recengine.commands.split import split
from recengine.commands.tune import tune
from recengine.errors import InputError

cli = typer.Typer(
    help="Predict ratings, recommend items, explain every number, and compare methods.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    app,
    inspect,
    similar,
    predict,
    recommend,
    methods,
    evaluate,
    tune,
    split,
    fit,
    serve,
):
    many = ManyMethods if command is evaluate else None
    cli.command(cls=many)(with_plugins(command))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a title may not fit the terminal's encoding
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            cli(prog_name="recengine")
        finally:
            sys.stdout.flush()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        # Python flushes once more as it ends, and would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        unread = isinstance(error, BrokenPipeError)
        sys.exit(1 if unread else f"Error: Cannot write the output: {error.strerror or error}.")
