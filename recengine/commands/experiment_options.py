"""The options that `evaluate`, `tune` and `split` share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from recengine.commands.plugins import with_parameters

if TYPE_CHECKING:
    from recengine.dataset.ratings import Ratings

Command = Callable[..., None]


def _option(name: str, kind: Any, about: str, *flags: str, **more: Any) -> inspect.Parameter:
    flags = flags or (f"--{name.replace('_', '-')}",)
    typed, default = (bool, False) if kind is bool else (kind | None, None)
    annotation = Annotated[typed, Option(*flags, help=about, **more)]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


SPLITTING = [
    _option(
        "protocol",
        str,
        "A set of options: cross-validation, top-n, next-item, next-item-sampled, new-users, "
        "new-items or repeats.",
    ),
    _option("split", str, "random (the default), k-fold, per-user, time, latest, users or items."),
    _option("test_share", float, "Held out by random, time, users and items; by default 0.2."),
    _option("cutoff", str, "Hold out everything from then on, as in 2011-11-01.", metavar="DATE"),
    _option("folds", int, "For k-fold; by default 5."),
    _option("per_user", int, "Held out by per-user and latest; by default 1."),
    _option("ties", str, "For latest, of equally late events: random (the default) or together."),
    _option("history_only", int, "For latest: so many earlier events are history, but not learnt."),
    _option("history_share", float, "For users: the share that is their history; by default 0.8."),
    _option("likes_from", float, "Ratings of at least this become likes, and the others go."),
    _option("test", Path, "Test on this file, which is read as FILE is."),
    _option("seed", int, "Drives the split, the methods, the intervals and tuning; by default 0."),
]
JUDGING = [
    _option("ranking", bool, "Judge top-n lists too."),
    _option(
        "n",
        list[str],
        "The length of a list, by default 10; or several: 10,20.",
        "--n",
        "-n",
        metavar="N",
    ),
    _option("metrics", list[str], "What to measure, as in ndcg,mrr. The first decides."),
    _option(
        "liked", float, "The least rating that is a hit; by default three quarters up the scale."
    ),
    _option("include_seen", bool, "Count repeats: list the items that a user has had, too."),
    _option("negatives", int, "Rank among so many sampled items, and not among all."),
    _option("validation", Path, "Score the trials of tuning on this file."),
    _option("scheduler", str, "Run on the Dask cluster at tcp://HOST:PORT.", metavar="ADDRESS"),
]
SAVING = [
    _option("results", Path, "Save the table of results as CSV."),
    _option("predictions", Path, "Save every prediction as CSV."),
    _option("user_scores", Path, "Save each user's scores as CSV."),
    _option(
        "table", Path, "Save the results for a paper: LaTeX if it ends in .tex, else Markdown."
    ),
    _option("report", Path, "Save a report with charts, as one HTML file."),
]


def takes(*groups: list[inspect.Parameter]) -> Callable[[Command], Command]:
    """The command gets these options among its `**given`."""

    def decorated(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        return with_parameters(command, [*own, *(each for group in groups for each in group)])

    return decorated


def engine_options(ratings: "Ratings", given: dict[str, Any]) -> dict[str, Any]:
    """Those that were set, as `compare` takes them."""
    from recengine.evaluation.reproducing import load_alike

    values = {each.name: given.get(each.name) for each in (*SPLITTING, *JUDGING)}
    options = {
        name: each for name, each in values.items() if each is not None and each is not False
    }
    for name in {"test", "validation"} & options.keys():
        options[name] = load_alike(options[name], ratings)
    for name in {"n", "metrics"} & options.keys():
        words = [word.strip() for word in ",".join(options[name]).split(",")]
        options[name] = [int(word) if word.isdecimal() else word for word in words]
    if options.pop("include_seen", False):
        options["exclude_seen"] = False
    return options
