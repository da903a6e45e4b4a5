"""`python -m benchmarks.load`: many visitors at once, on a server that it starts as a host would.

Each uploads files of their own, predicts and compares. Afterwards, every figure that they were
shown is worked out again from their file.
"""

import io
import random
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Annotated, NamedTuple

import pandas as pd
import psutil
import pyarrow as pa
import typer

import recengine as rec
from benchmarks.generated import generate
from benchmarks.memory import peak_megabytes
from benchmarks.visitor import Visitor, visiting
from dashboard.components.text import literal
from recengine.commands.output import print_table
from tests.browser.driver import AS_A_HOST, serve

_MOST_MEGABYTES = 1_000
_PAUSE_SECONDS = 2, 8
_FILES_EACH = 2
_SHAPES = (
    [(1_000_000, 6_040, 3_706)]
    + [(100_000, 943, 1_682), (20_000, 400, 800)] * 9
    + [(300_000, 3_000, 2_000)]
)


class Step(NamedTuple):
    name: str
    seconds: float
    trouble: list[str]
    figure: str
    expected: Callable[[], str]


@cache
def _file(number: int) -> bytes:
    shape = _SHAPES[number // _FILES_EACH % len(_SHAPES)]
    return generate(*shape, seed=number).to_csv(index=False).encode()


@cache
def _ratings(number: int) -> rec.Ratings:
    return rec.load(io.BytesIO(_file(number)))


def _count_and_mean(number: int) -> str:
    return f"{len(_ratings(number)):,} {_ratings(number).mean:.2f}"


def _prediction(number: int, label: str, user: str, item: str) -> str:
    why = rec.method(label).fit(_ratings(number)).explain(user, item, hide_rating=True)
    return f"{why.prediction:.2f}"


@cache
def _rmse(number: int, seed: int) -> str:
    return f"{rec.compare(_ratings(number), ['item-knn'], seed=seed).table['rmse'][0]:.4f}"


def _metric(visitor: Visitor, label: str) -> str:
    found = [each.body for each in visitor.all("metric") if each.label.endswith(literal(label))]
    return found[0] if found else "nothing"


def _shown_rmse(visitor: Visitor) -> str:
    for element in visitor.all("dataframe")[-1:]:
        rows = pa.ipc.open_stream(element.arrow_data.data).read_pandas()
        return str(rows.set_index("Method")["RMSE"]["item-knn"])
    return "nothing"


def _visit(address: str, who: int, until: float) -> list[Step]:
    chance = random.Random(who)
    steps: list[Step] = []

    def step(
        name: str, act: Callable[[], None], read: Callable[[], str], expected: Callable[[], str]
    ) -> None:
        time.sleep(max(0, min(chance.uniform(*_PAUSE_SECONDS), until - time.monotonic())))
        if (start := time.monotonic()) < until:
            act()
            seconds = time.monotonic() - start
            trouble = [f"Exception: {each.message}" for each in visitor.all("exception")]
            trouble += [each.body for each in visitor.all("alert") if each.format == each.ERROR]
            steps.append(Step(name, seconds, trouble, read(), expected))

    with visiting(address) as visitor:
        for turn in range(1_000):
            if time.monotonic() >= until:
                break
            number = who * _FILES_EACH + turn % _FILES_EACH
            step("open Data", visitor.open, str, str)
            step(
                "upload",
                partial(visitor.upload, f"{number}.csv", _file(number)),
                lambda: f"{_metric(visitor, 'Ratings')} {_metric(visitor, 'Mean')}",
                partial(_count_and_mean, number),
            )
            ratings = _ratings(number)
            for _ in range(4):
                label = f"item-knn:k={chance.choice([5, 15, 25])}"
                user, item = (
                    ids.id(chance.randrange(len(ids)))
                    for ids in (ratings.user_ids, ratings.item_ids)
                )
                step(
                    "predict",
                    partial(visitor.open, "predict", user=user, item=item, method=label),
                    partial(_metric, visitor, label),
                    partial(_prediction, number, label, user, item),
                )
            # First the page's own comparison of eleven methods, then three on other splits.
            methods = ["bias", "item-knn", "als"] if turn else []
            step(
                "compare three" if turn else "compare eleven",
                partial(visitor.open, "evaluate", methods=methods, seed=turn),
                partial(_shown_rmse, visitor),
                partial(_rmse, number, turn),
            )
    return steps


def load(
    visitors: Annotated[int, typer.Option(min=1, max=100)] = 20,
    seconds: Annotated[int, typer.Option(min=1, max=3_600)] = 300,
) -> None:
    """Fails on a crash, an error on a page, a wrong figure, or 1 GB of memory."""
    for number in range(visitors * _FILES_EACH):
        _ratings(number)
    with serve(AS_A_HOST) as address, ThreadPoolExecutor(visitors) as pool:
        (server,) = psutil.Process().children()
        visits = pool.map(
            partial(_visit, address, until=time.monotonic() + seconds), range(visitors)
        )
        steps = [step for visit in visits for step in visit]
        peak = peak_megabytes(server.pid)
    times = pd.DataFrame([step[:2] for step in steps], columns=["step", "seconds"])
    times = pd.concat([times, times.assign(step="all")]).groupby("step", sort=False)["seconds"]
    table = {"count": times.size(), "median s": times.median(), "95% s": times.quantile(0.95)}
    print_table(pd.DataFrame(table).reset_index())
    errors = [f"{step.name}: {text}" for step in steps for text in step.trouble]
    wrong = [
        f"{step.name}: {step.figure}, not {right}"
        for step in steps
        if step.figure != (right := step.expected())
    ]
    print(f"Peak {peak:,.0f} MB, {len(errors)} errors, {len(wrong)} wrong figures.")
    if errors or wrong or peak >= _MOST_MEGABYTES:
        sys.exit("\n".join(["Failed.", *errors[:10], *wrong[:10]]))


if __name__ == "__main__":
    typer.run(load)
