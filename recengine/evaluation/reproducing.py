"""What it takes to run a comparison again."""

import shlex
from typing import Any, NamedTuple

from recengine.dataset.ratings import Ratings
from recengine.dataset.samples import SAMPLES
from recengine.errors import OptionError
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.experiment import Entry, Experiment
from recengine.evaluation.ranking import DEFAULT_LENGTH
from recengine.methods.function import FunctionMethod
from recengine.methods.registry import is_built_in
from recengine.reading.limits import LIMITS, Limits
from recengine.reading.loader import load, sample
from recengine.reading.options import NONE, command_line_options

# Titles come from the training ratings, and a filter would drop test rows.
_NOT_FOR_TESTS = ("items", "min_user_ratings", "min_item_ratings")


class Source(NamedTuple):
    file: str
    options: dict[str, Any]
    """For `load`."""
    sample: str | None = None
    unsaved: bool = False
    """The ratings came from no file: `file` is the name to save `events()` under."""


class Sources(NamedTuple):
    ratings: Source
    test: Source | None


def sources_of(
    experiment: Experiment, file: object = None, items: object = None, test: object = None
) -> Sources:
    """Ratings know their files by name alone, so a caller that has the paths gives them."""
    source = _source_of(experiment.ratings, "ratings.csv")
    if file:
        options = _options(experiment.ratings) | ({"items": str(items)} if items else {})
        source = Source(str(file), options)
    if experiment.folds.own_test is None:
        return Sources(source, None)
    tested = _source_of(experiment.folds.own_test, "test.csv")
    return Sources(source, tested._replace(file=str(test), sample=None) if test else tested)


def load_alike(file: Any, ratings: Ratings, limits: Limits = LIMITS) -> Ratings:
    """Test ratings, read as the training ratings were."""
    given = _options(ratings)
    options = {name: value for name, value in given.items() if name not in _NOT_FOR_TESTS}
    # A few test rows are too little to tell counts from ratings by.
    options["feedback"] = _feedback(ratings)
    try:
        return load(file, limits=limits, **options)
    except OptionError:
        if not options.pop("sheet", None):
            raise
    if hasattr(file, "seek"):
        file.seek(0)
    return load(file, limits=limits, **options)  # it has no sheet of that name


def _source_of(ratings: Ratings, name_if_unsaved: str) -> Source:
    report, options = ratings.report, _options(ratings)
    if report is None or not report.name:
        if ratings.scale.declared:
            options["scale"] = "{:.15g},{:.15g}".format(*ratings.scale)
        return Source(name_if_unsaved, options, unsaved=True)
    for name, each in SAMPLES.items():
        same_name = report.name == each.ratings_file and not ratings.scale.declared
        if same_name and ratings.digest == sample(name).digest:
            titles = {"items": f"data/{each.items_file}"} if each.items_file else {}
            return Source(f"data/{each.ratings_file}", titles, name)
    return Source(report.name, options)


def _options(ratings: Ratings) -> dict[str, Any]:
    if ratings.report is not None and ratings.report.name:
        return dict(ratings.report.options)
    # Saved from `events`, the values are clean already, so the reader is left nothing to guess.
    repeats = {"repeats": ratings.merge_rule} if ratings.repeats else {}
    return {"unrated": NONE, "spellings": "keep", "feedback": _feedback(ratings)} | repeats


def _feedback(ratings: Ratings) -> str:
    return "implicit" if ratings.implicit else "explicit"


def options_of(comparison: Comparison) -> dict[str, Any]:
    """The keyword options of `compare`, but for `test`: the seed, and all that is not default."""
    experiment = comparison.experiment
    options = experiment.split.model_dump(exclude_defaults=True) | {"seed": experiment.split.seed}
    n, liked, liked_is_set = experiment.ranking
    if comparison.ranked:
        options["ranking"] = True
    if n != DEFAULT_LENGTH:
        options["n"] = n
    if liked_is_set:
        options["liked"] = liked
    return options


def python_lines(comparison: Comparison, sources: Sources) -> str:
    lines = ["import recengine as rec", "", f"ratings = {_loading(sources.ratings)}"]
    options = _keywords(options_of(comparison))
    if sources.test is not None:
        lines.append(f"test = {_loading(sources.test)}")
        options += ", test=test"
    lines += [
        f"methods = [{', '.join(_naming(each.entry) for each in comparison.outcomes)}]",
        f"result = rec.compare(ratings, methods{options})",
        "print(result.table)",
    ]
    return "\n".join(lines)


def _naming(entry: Entry) -> str:
    """A method of one's own stands by its name, for the person to define."""
    model = entry.model
    if is_built_in(model):
        return repr(entry.label)
    if isinstance(model, FunctionMethod):
        return model.name if model.name != "lambda" else "your_function"
    return f"{type(model).__name__}({', '.join(f'{n}={v!r}' for n, v in model.given.items())})"


def _loading(source: Source) -> str:
    if source.sample:
        return f"rec.sample({source.sample!r})"
    return f"rec.load({source.file!r}{_keywords(source.options)})"


def _keywords(options: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in options.items())


def command_line(comparison: Comparison, sources: Sources) -> str:
    """The command that gives the same figures."""
    source, test = sources
    file = f"./{source.file}" if source.file.startswith("-") else source.file
    words = ["recengine", "evaluate", file, *command_line_options(source.options)]
    words += ["--methods", *comparison.table["method"]]
    for name, value in options_of(comparison).items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    if test is not None:
        words += ["--test", test.file]
    return shlex.join(words)
