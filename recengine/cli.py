"""The command line."""

import sys

import typer

from recengine.commands.app import app
from recengine.commands.evaluate import ManyMethods, evaluate
from recengine.commands.inspect import inspect
from recengine.commands.methods import methods
from recengine.commands.predict import predict
from recengine.commands.recommend import recommend
from recengine.commands.similar import similar
from recengine.commands.tune import tune
from recengine.errors import InputError

cli = typer.Typer(
    help="Predict ratings, recommend items, explain every number, and compare methods.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (app, inspect, similar, predict, recommend, methods):
    cli.command()(command)
cli.command(cls=ManyMethods)(evaluate)
cli.command()(tune)


def main() -> None:
    try:
        cli(prog_name="recengine")
    except InputError as error:
        sys.exit(f"Error: {error}")
