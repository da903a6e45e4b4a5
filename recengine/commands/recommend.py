import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from recengine.commands.fit import fitted, model_for
from recengine.commands.output import AsJson, print_json, print_json_rows, print_table, progress_bar
from recengine.commands.reading import inputs_of, takes_ratings
from recengine.errors import OptionError
from recengine.runtime.files import check_outputs
from recengine.runtime.records import records

if TYPE_CHECKING:
    import pandas as pd

    from recengine.dataset.ratings import Ratings
    from recengine.methods.base import AnyMethod

_NOTHING_LEFT = "The list is empty: no item is left that is unseen and passes the filters."
_NOTHING_ALIKE = "The list is empty: no item that passes the filters is like this one."


@partial(takes_ratings, models=True)
def recommend(
    ratings: "Ratings",
    context: typer.Context,
    user: Annotated[str | None, Option(help="A user's id.")] = None,
    everyone: Annotated[bool, Option("--all", help="Every user's list, as CSV.")] = False,
    rate: Annotated[
        list[str] | None,
        Option(metavar="ITEM=RATING", help="A newcomer's rating, by id or title. Repeat it."),
    ] = None,
    rated: Annotated[
        Path | None,
        Option(help="Your Letterboxd, IMDb or Goodreads export, or a file of items and ratings."),
    ] = None,
    like: Annotated[str | None, Option(help="List the items nearest to this id or title.")] = None,
    method: Annotated[
        str | None, Option(help="As in ease:reg=300. `recengine methods` lists them.")
    ] = None,
    n: Annotated[int, Option("--n", "-n", min=1, help="The length of a list.")] = 10,
    genre: Annotated[
        list[str] | None,
        Option(help="List only items of this genre. Repeat it for any of several."),
    ] = None,
    min_ratings: Annotated[
        int | None, Option(min=0, help="List only items with this many ratings.")
    ] = None,
    among: Annotated[
        list[str] | None, Option(metavar="ITEM", help="List only these items. Repeat it.")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="ITEM", help="Never list this item. Repeat it.")
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="A condition on an attribute, such as price<10."),
    ] = None,
    include_seen: Annotated[
        bool, Option("--include-seen", help="List items that the user already has too.")
    ] = False,
    output: Annotated[
        Path | None, Option("--output", "-o", help="With --all: a .csv, .jsonl or .parquet file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the best unseen items for a user, a newcomer or everyone, with reasons."""
    from recengine.methods.filters import listable, parse_where
    from recengine.reading.own_ratings import load_own, parse_own
    from recengine.recommending.explained_lists import explain_list
    from recengine.recommending.more_like import more_like

    if [user is not None, everyone, bool(rate or rated), like is not None].count(True) != 1:
        raise OptionError("Give one of --user, --all, --like, or a newcomer's --rate or --rated.")
    if output:
        _check_output(output, context)
    filters: dict[str, Any] = {"genres": genre, "min_ratings": min_ratings}
    filters |= {"among": among, "exclude": exclude, "where": parse_where(where or ())}
    listable(ratings, **filters)  # so that a misspelt genre does not wait for the fit
    asked = {"n": n, "exclude_seen": not include_seen, **filters}
    if like is not None:
        if method:
            raise OptionError("--like takes no --method; `recengine similar` has other measures.")
        _print(ratings, more_like(ratings, like, n, **filters), as_json, _NOTHING_ALIKE)
    elif everyone:
        _hand_over_all(_fitted(ratings, context), asked, output, as_json)
    else:
        own: dict[str, float] = {}
        for more in (rated and load_own(rated, ratings), rate and parse_own(ratings, rate)):
            if more:
                own |= more
                print(*more.notes, sep="\n", end="\n" * bool(more.notes), file=sys.stderr)
        who = own if user is None else ratings.user_ids.id(ratings.user_ids.code(user))
        listed = explain_list(_fitted(ratings, context), who, **asked)
        _print(ratings, listed, as_json, _NOTHING_LEFT)


def _check_output(output: Path, context: typer.Context) -> None:
    """Before the work, so that none is wasted, and no input is written over."""
    from recengine.recommending.all_users import format_of

    if not context.params["everyone"] or context.params["as_json"]:
        raise OptionError("--output goes with --all, and not with --json.")
    check_outputs([output], inputs_of(context))
    format_of(output)


def _fitted(ratings: "Ratings", context: typer.Context) -> "AnyMethod":
    from recengine.methods.registry import DEFAULT_RANKER
    from recengine.recommending.explained_lists import require_suited

    model = model_for(context, context.params["method"], DEFAULT_RANKER)
    require_suited(model, ratings)
    return fitted(model, ratings)


def _hand_over_all(
    model: "AnyMethod", asked: dict[str, Any], output: Path | None, as_json: bool
) -> None:
    from recengine.recommending.all_users import lists_for_all, save_lists, write_csv

    with progress_bar():
        if output:
            save_lists(model, output, **asked)
        elif as_json:
            print_json_rows(lists_for_all(model, **asked))
        else:
            write_csv(lists_for_all(model, **asked), sys.stdout.buffer)


def _print(ratings: "Ratings", listed: "pd.DataFrame", as_json: bool, if_empty: str) -> None:
    if listed.empty:
        print(if_empty, file=sys.stderr)
    if ratings.item_ids.titles is None:
        listed = listed.drop(columns="title")
    if as_json:
        print_json(records(listed))
    elif not listed.empty:
        print_table(listed, decimals=3)
