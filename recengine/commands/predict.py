from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from recengine.commands.fit import fitted, model_for
from recengine.commands.output import AsJson, print_json, print_table, progress_bar
from recengine.commands.reading import takes_ratings

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings
    from recengine.methods.base import AnyMethod


@partial(takes_ratings, models=True)
def predict(
    ratings: "Ratings",
    context: typer.Context,
    user: Annotated[str, typer.Argument(help="A user's id.")],
    item: Annotated[str, typer.Argument(help="An item's id or title.")],
    method: Annotated[
        str | None, typer.Option(help="As in item-knn:k=20. `recengine methods` lists them.")
    ] = None,
    clip: Annotated[bool, typer.Option(help="Keep the prediction within the scale.")] = True,
    hide: Annotated[
        bool, typer.Option(help="If the user has rated the item, predict without that rating.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Predict one rating, and list the terms that add up to it."""
    from recengine.explaining.records import as_dict
    from recengine.methods import registry

    model = model_for(context, method, registry.DEFAULT_METHOD)
    if not model.is_fitted:  # a model file has no other method to choose, so its score will do
        model.require_predictions()
    fitted(model, ratings)
    with progress_bar():
        if not (model.explains or hide):
            _print_bare(model, user, item, clip, as_json)
            return
        why = model.explain(user, item, hide_rating=hide)
    prediction = why.prediction if clip else why.unclipped
    if as_json:
        print_json(as_dict(why, clip))
        return
    title = ratings.item_ids.label(ratings.item_ids.code(why.item))
    verb = "predicts" if why.predicts_rating else "scores"
    print(f"{why.method} {verb} {prediction:.6f} for user {why.user} and {title}.")
    if why.actual is not None:
        seen = why.hidden or "The method has seen that rating; --hide keeps it out."
        print(f"The user's own rating is {why.actual:g}. {seen}")
    print(*why.notes(clip), "", sep="\n")
    terms = why.terms.drop(columns="neighbour").dropna(axis="columns", how="all")
    print_table(terms.astype({"overlap": "Int64"}) if "overlap" in terms else terms, decimals=6)


def _print_bare(model: "AnyMethod", user: str, item: str, clip: bool, as_json: bool) -> None:
    users, items = model.ratings.user_ids, model.ratings.item_ids
    user, item = users.id(users.code(user)), items.id(code := items.code(item))
    prediction = float(model.predict(user, item, clip=clip)[0])
    if as_json:
        print_json({"prediction": prediction, "method": model.label, "user": user, "item": item})
    else:
        print(f"{model.label} predicts {prediction:.6f} for user {user} and {items.label(code)}.")
        print("It gives scores only, so there are no terms to list.")
