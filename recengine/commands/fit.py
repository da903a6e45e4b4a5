import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from recengine.commands.output import progress_bar
from recengine.commands.reading import inputs_of, takes_ratings
from recengine.errors import OptionError
from recengine.runtime.files import check_outputs

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings
    from recengine.methods.base import AnyMethod


@takes_ratings
def fit(
    ratings: "Ratings",
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    method: Annotated[
        str | None, typer.Option(help="As in ease:reg=300; by default the one for lists.")
    ] = None,
) -> None:
    """Fit a method on all the ratings, and save it for predict, recommend and serve."""
    from recengine.methods import registry
    from recengine.recommending.explained_lists import require_suited

    check_outputs([output], inputs_of(context))
    model = registry.method(method or registry.DEFAULT_RANKER)
    require_suited(model, ratings)
    fitted(model, ratings).save(output)
    print(f'Saved {model.label} to "{output}". The file holds every user\'s history.')


def model_for(context: typer.Context, label: str | None, default: str) -> "AnyMethod":
    """The model in FILE if that is a model file, else an unfitted one."""
    from recengine.methods import registry

    if context.obj is None:
        return registry.method(label or default)
    if label:
        raise OptionError(f"The model file holds {context.obj.label}, so it takes no --method.")
    saved: AnyMethod = context.obj
    return saved


def fitted(model: "AnyMethod", ratings: "Ratings") -> "AnyMethod":
    if not model.is_fitted:
        with progress_bar():
            model.fit(ratings)
    if model.limitation:
        print(model.limitation, file=sys.stderr)
    return model
