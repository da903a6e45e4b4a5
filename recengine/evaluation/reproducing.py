"""What it takes to run a comparison again."""

from typing import Any, NamedTuple

from recengine.evaluation.comparison import Comparison
from recengine.evaluation.ranking import DEFAULT_LENGTH, usually_liked
from recengine.ratings import Ratings
from recengine.reading.loader import load
from recengine.samples import SAMPLES, sample


class Source(NamedTuple):
    file: str
    options: dict[str, Any]
    """For `load`."""
    sample: str | None = None
    unsaved: bool = False
    """The ratings came from no file: `file` is the name to save `to_frame()` under."""


def source_of(ratings: Ratings, name_if_unsaved: str = "ratings.csv") -> Source:
    report = ratings.report
    if report is None or not report.name:
        return Source(name_if_unsaved, {}, unsaved=True)
    for name, each in SAMPLES.items():
        if report.name == each.ratings_file and ratings.digest == sample(name).digest:
            return Source(f"data/{each.ratings_file}", {}, name)
    return Source(report.name, dict(report.options))


def load_alike(file: Any, ratings: Ratings) -> Ratings:
    """Test ratings, read as the training ratings were."""
    return load(file, **source_of(ratings).options)


def options_of(comparison: Comparison) -> dict[str, Any]:
    """The keyword options of `compare`, but for `test`: the seed, and all that is not default."""
    experiment = comparison.experiment
    options = experiment.split.model_dump(exclude_defaults=True) | {"seed": experiment.split.seed}
    n, liked = experiment.ranking
    if comparison.ranked:
        options["ranking"] = True
    if n != DEFAULT_LENGTH:
        options["n"] = n
    if liked != usually_liked(experiment.ratings):
        options["liked"] = liked
    return options


def python_lines(comparison: Comparison) -> str:
    experiment = comparison.experiment
    lines = ["import recengine as rec", "", f"ratings = {_loading(source_of(experiment.ratings))}"]
    options = _keywords(options_of(comparison))
    if experiment.folds.test is not None:
        lines.append(f"test = {_loading(source_of(experiment.folds.test, 'test.csv'))}")
        options += ", test=test"
    lines += [
        f"methods = {list(comparison.table['method'])!r}",
        f"result = rec.compare(ratings, methods{options})",
        "print(result.table)",
    ]
    return "\n".join(lines)


def _loading(source: Source) -> str:
    if source.sample:
        return f"rec.sample({source.sample!r})"
    return f"rec.load({source.file!r}{_keywords(source.options)})"


def _keywords(options: dict[str, Any]) -> str:
    return "".join(f", {name}={value!r}" for name, value in options.items())
