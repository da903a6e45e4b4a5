"""The entries of several files as those of one."""

from dataclasses import replace

import numpy as np

from recengine.dataset.ids import as_text
from recengine.dataset.report import Report
from recengine.errors import DataError
from recengine.reading.cells import Cells
from recengine.reading.entries import Entries
from recengine.reading.identities import id_text
from recengine.runtime.text import quoted


def joined(files: list[tuple[str, Entries, Report]], report: Report) -> Entries:
    """Each file comes with its name and its own report, which `report` takes over."""
    names, parts, reports = zip(*files, strict=True)
    if len({part.counts for part in parts}) > 1:
        counted, rated = (
            next(n for n, p, _ in files if p.counts == kind) for kind in (True, False)
        )
        raise DataError(
            f"{quoted(rated)} has ratings and {quoted(counted)} has counts or bare pairs, so they "
            "cannot be read as one."
        )
    befores = np.cumsum([0, *(int(part.lines.max(initial=0)) for part in parts[:-1])]).tolist()
    report.take_over(reports[0])
    report.files = list(zip(names, befores, strict=True))
    for name, _, own in files:
        report.decisions += [f"{name}: {each}" for each in own.decisions]
        report.doubts += [f"{name}: {each}" for each in own.doubts]
        report.changes += [change._replace(file=name) for change in own.changes]
        report.set_aside |= {key: f"{name}: {row}" for key, row in own.set_aside.items()}
    _check_scales(files, report)

    def stacked(cells: list[Cells | None]) -> Cells:
        blanks = (Cells(as_text([""]), np.zeros(len(part.lines), np.int32)) for part in parts)
        return Cells.stacked([each or blank for each, blank in zip(cells, blanks, strict=True)])

    def ids(cells: list[Cells]) -> Cells:
        return Cells.stacked([Cells(id_text(each.text), each.codes) for each in cells])

    times = [
        np.full(len(part.lines), np.nan) if part.times is None else part.times for part in parts
    ]
    typed = (
        [part.typed or Cells.of(as_text(part.values)) for part in parts]
        if any(p.typed for p in parts)
        else []
    )
    labels = dict.fromkeys(label for part in parts for label in part.beside)
    return replace(
        parts[0],
        users=ids([part.users for part in parts]),
        items=ids([part.items for part in parts]),
        values=np.concatenate([part.values for part in parts]),
        times=np.concatenate(times) if any(part.times is not None for part in parts) else None,
        lines=np.concatenate([part.lines + n for part, n in zip(parts, befores, strict=True)]),
        typed=Cells.stacked(typed) if typed else None,
        opinions=any(part.opinions for part in parts),
        gapless=any(part.gapless for part in parts),
        beside={label: stacked([part.beside.get(label) for part in parts]) for label in labels},
        unrated=[item for part in parts for item in part.unrated],
    )


def _check_scales(files: list[tuple[str, Entries, Report]], report: Report) -> None:
    tops = {name: np.nanmax(part.values, initial=0) for name, part, _ in files if not part.counts}
    if tops and max(tops.values()) >= 2 * min(tops.values()) >= 10:
        ends = ", and ".join(
            f"{tops[name]:g} in {name}"
            for name in (min(tops, key=tops.__getitem__), max(tops, key=tops.__getitem__))
        )
        report.doubts.append(f"The files may have different scales: the highest rating is {ends}.")
