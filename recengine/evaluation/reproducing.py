"""What it takes to run a comparison again."""

import shlex
from typing import Any, NamedTuple

from recengine.dataset.ratings import Ratings
from recengine.dataset.samples import SAMPLES
from recengine.errors import OptionError
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.experiment import Entry, Experiment
from recengine.evaluation.predictions import Submission
from recengine.methods.function import FunctionMethod
from recengine.methods.plugins import PLUGINS
from recengine.methods.registry import is_built_in
from recengine.reading.limits import LIMITS, Limits
from recengine.reading.loader import load, sample
from recengine.reading.options import FOR_THESE_FILES, NONE, command_line_options, flag
from recengine.runtime.parameters import spelled

# Titles come from the training ratings, and a filter would drop test rows.
_NOT_FOR_TESTS = ("items", "min_user_ratings", "min_item_ratings", *FOR_THESE_FILES)


class Source(NamedTuple):
    file: str
    options: dict[str, Any]
    """For `load`."""
    sample: str | None = None
    unsaved: bool = False
    """The ratings came from no file: `file` is the name to save `events()` under."""
    more_files: tuple[str, ...] = ()
    """Those that are read with `file` as one."""


class Sources(NamedTuple):
    ratings: Source
    test: Source | None
    validation: Source | None = None

    @property
    def beside(self) -> dict[str, Source]:
        """By the name of its option."""
        both = {"test": self.test, "validation": self.validation}
        return {name: source for name, source in both.items() if source is not None}


def sources_of(
    experiment: Experiment,
    file: object = None,
    items: object = None,
    test: object = None,
    validation: object = None,
) -> Sources:
    """Ratings know their files by name alone, so a caller that has the paths gives them."""
    source = _source_of(experiment.source, "ratings.csv")
    if file:
        first, *more = map(str, file if isinstance(file, list) else [file])
        options = _options(experiment.source) | ({"items": str(items)} if items else {})
        source = Source(first, options, more_files=tuple(more))

    def beside(ratings: Ratings | None, name: str, path: object) -> Source | None:
        found = None if ratings is None else _source_of(ratings, name)
        return found._replace(file=str(path), sample=None) if found and path else found

    tested = beside(experiment.test, "test.csv", test)
    return Sources(source, tested, beside(experiment.validation, "validation.csv", validation))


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
            return Source(f"sample:{name}", {}, name)
    return Source(report.name, options, more_files=tuple(report.names[1:]))


def _options(ratings: Ratings) -> dict[str, Any]:
    if ratings.report is not None and ratings.report.name:
        return dict(ratings.report.options)
    # Saved from `events`, the values are clean already, so the reader is left nothing to guess.
    repeats = {"repeats": ratings.merge_rule} if ratings.repeats else {}
    return {"unrated": NONE, "spellings": "keep", "feedback": _feedback(ratings)} | repeats


def _feedback(ratings: Ratings) -> str:
    return "implicit" if ratings.implicit else "explicit"


def options_of(comparison: Comparison) -> dict[str, Any]:
    """The keyword options of `compare`, but for ratings: the seed, and all that is not default."""
    experiment = comparison.experiment
    options = experiment.split.model_dump(exclude_defaults=True) | {"seed": experiment.split.seed}
    return options | ({"ranking": True} if comparison.ranked else {}) | experiment.ranking.options()


def python_lines(comparison: Comparison, sources: Sources) -> str:
    lines = ["import recengine as rec", ""]
    if plugins := _plugins(comparison):
        loader = "from recengine.methods.plugins import load_plugin"
        lines = ["from pathlib import Path", "", lines[0], loader, ""]
        lines += [f"load_plugin(Path({path!r}))" for path in plugins]
    given = {"ratings": sources.ratings, **sources.beside}
    lines += [f"{name} = {_loading(source)}" for name, source in given.items()]
    options = _keywords(options_of(comparison)) + "".join(f", {n}={n}" for n in sources.beside)
    methods = [_naming(entry) for entry in _computed(comparison)]
    methods += [f"rec.predictions({file!r})" for file in _handed_in(comparison)]
    lines += [
        f"methods = [{', '.join(methods)}]",
        f"result = rec.compare(ratings, methods{options})",
        "print(result.table)",
    ]
    return "\n".join(lines)


def _computed(comparison: Comparison) -> list[Entry]:
    entries = (outcome.entry for outcome in comparison.outcomes)
    return [entry for entry in entries if not isinstance(entry.model, Submission)]


def _handed_in(comparison: Comparison) -> list[str]:
    """Each file once, as a zip may hold several. A DataFrame stands by a name to save it as."""
    models = (outcome.entry.model for outcome in comparison.outcomes)
    files = (one.file or f"{one.name}.csv" for one in models if isinstance(one, Submission))
    return list(dict.fromkeys(files))


def _plugins(comparison: Comparison) -> list[str]:
    names = (entry.model.name for entry in _computed(comparison) if is_built_in(entry.model))
    return list(dict.fromkeys(str(PLUGINS[name]) for name in names if name in PLUGINS))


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
    files = [source.file, *source.more_files] if source.more_files else source.file
    return f"rec.load({files!r}{_keywords(source.options)})"


def _keywords(options: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in options.items())


def command_line(comparison: Comparison, sources: Sources) -> str:
    """The command that gives the same figures."""
    source, options = sources.ratings, options_of(comparison)
    files = [source.file, *source.more_files]
    words = ["recengine", "evaluate", *map(_as_argument, files)]
    words += command_line_options(source.options)
    words += [word for path in _plugins(comparison) for word in ("--plugin", path)]
    if entries := _computed(comparison):
        words += ["--methods", *(entry.label for entry in entries)]
    if theirs := _handed_in(comparison):
        words += ["--theirs", *map(_as_argument, theirs)]
    if not options.pop("exclude_seen", True):
        options["include_seen"] = True
    for name, value in options.items():
        words += [flag(name), *([] if value is True else [spelled(value)])]
    for name, other in sources.beside.items():
        words += [flag(name), other.file]
    return shlex.join(words)


def _as_argument(file: str) -> str:
    return f"./{file}" if file.startswith("-") else file
