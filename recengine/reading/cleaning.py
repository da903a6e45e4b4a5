"""From a table's entries to usable events, with every change reported."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from recengine.dataset.arrays import Codes, Flags, Floats, Offsets
from recengine.dataset.events import MergeRule
from recengine.dataset.ids import Ids
from recengine.dataset.report import Report
from recengine.errors import DataError
from recengine.reading import scales
from recengine.reading.cells import Cells, matches
from recengine.reading.entries import Entries
from recengine.reading.identities import identify
from recengine.reading.options import Options
from recengine.runtime.parameters import spelled
from recengine.runtime.text import counted, quoted

_FEW = 5


@dataclass(frozen=True)
class Rows:
    """Events in the order of the file."""

    users: Ids
    user_codes: Codes
    items: Ids
    item_codes: Codes
    values: Floats
    times: Floats | None
    lines: Codes
    implicit: bool = False

    def pairs(self) -> Offsets:
        """A number for each row's user and item together."""
        return self.user_codes.astype(np.int64) * len(self.items) + self.item_codes

    def without(self, unwanted: Flags) -> "Rows":
        if not unwanted.any():
            return self
        kept = ~unwanted
        return replace(
            self,
            user_codes=self.user_codes[kept],
            item_codes=self.item_codes[kept],
            values=self.values[kept],
            times=None if self.times is None else self.times[kept],
            lines=self.lines[kept],
        )

    def leaving_out(self, unwanted: Flags, reason: str, report: Report) -> "Rows":
        report.leave_out(reason, self.lines[unwanted])
        return _some(self.without(unwanted), report)


def identified(entries: Entries, options: Options, report: Report, spellings: str | None) -> Rows:
    spellings = options.spellings or spellings
    users = identify("user", entries.users, spellings, report)
    items = identify("item", entries.items, spellings, report)
    return Rows(*users, *items, entries.values, entries.times, entries.lines)


def complete(rows: Rows, entries: Entries, report: Report) -> Rows:
    """Without the entries that lack a user, an item or a number."""
    no_user, no_item = (
        ~matches(ids.text, r"(?s).")[codes]
        for ids, codes in ((rows.users, rows.user_codes), (rows.items, rows.item_codes))
    )
    no_number = np.isnan(rows.values)
    written, words = ~no_number, ""
    if entries.typed is not None:
        written, words = entries.typed.filled(), _examples(entries.typed.take(no_number))
    faults = {
        "": no_user & no_item & (~written | entries.bare),  # an empty row holds nothing to lose
        "no rating": ~written,
        f"no usable number, but {words}": no_number,
        "no user": no_user,
        "no item": no_item,
    }
    first = np.select(list(faults.values()), np.arange(len(faults), dtype=np.int8), -1)
    lines = {reason: rows.lines[first == place] for place, reason in enumerate(faults)}
    for side in ("user", "item"):
        if len(lines[f"no {side}"]) > max(_FEW, int(np.count_nonzero(first < 0))):
            [(file, [line])] = report.by_file(lines[f"no {side}"][:1])
            raise DataError(
                f"Most ratings have no {side}, first on {report.place} {line}"
                f"{file and f' of {file}'}; write the {side} in every row."
            )
    for reason in list(faults)[1:]:
        report.leave_out(reason, lines[reason])
    return _some(rows.without(first >= 0), report)


def _examples(cells: Cells) -> str:
    words = sorted({*cells.text.take(np.unique(cells.codes)).to_pylist()} - {""})
    return quoted(*words[:3]) + ", …" * (len(words) > 3)


def on_scale(rows: Rows, entries: Entries, options: Options, report: Report) -> Rows:
    """Without the values that mean "unrated" or lie outside the scale, and marked if counts."""
    tally = scales.Tally(rows.values)
    counts = options.feedback == "implicit" if options.feedback else entries.counts
    # A scale that was set settles what is a rating.
    settled, marks = counts or options.scale, options.unrated
    if marks is None:
        marks = () if settled else scales.unrated_marks(tally, entries.gapless)
    tally.remove(marks)
    for mark in marks:
        rows = rows.leaving_out(rows.values == mark, f'{spelled(mark)} means "unrated"', report)
    if not settled:
        scales.check_strays(tally, entries.opinions)
        counts = not options.feedback and scales.are_counts(tally, entries.opinions)
    if options.scale:
        low, high = options.scale
        outside = (rows.values < low) | (rows.values > high)
        rows = rows.leaving_out(outside, f"outside the scale of {low:g} to {high:g}", report)
    if counts and options.unrated is None:
        rows = rows.leaving_out(rows.values <= 0, "a count of 0 or less", report)
    return replace(rows, implicit=counts)


def merge_rule(rows: Rows, rule: MergeRule | None, report: Report) -> MergeRule:
    """How a pair's events become one value. The report names those that are merged."""
    rule = rule or ("sum" if rows.implicit else "latest")
    ordered = np.sort(rows.pairs())
    repeated = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    if len(repeated):
        places = np.flatnonzero(pd.Series(rows.pairs()).isin(repeated))
        how = {
            "sum": "they are added up",
            "mean": "their mean is kept",
            "latest": "the latest is kept, or the mean of equally late ones",
        }["mean" if rule == "latest" and rows.times is None else rule]
        reason = f"{counted(len(repeated), 'pair')} of user and item came more than once, and {how}"
        report.record("Merged", reason, rows.lines[places])
    return rule


def filtered(rows: Rows, options: Options, report: Report) -> Rows:
    """Leaving out an item can leave a user with too few ratings, so this goes on until none has."""
    least = {"user": options.min_user_ratings or 0, "item": options.min_item_ratings or 0}
    lines: dict[str, list[Codes]] = {side: [] for side in least if least[side] > 1}
    before = None
    while rows is not before:
        before = rows
        for side in lines:
            codes = rows.user_codes if side == "user" else rows.item_codes
            few = np.bincount(codes, ~pd.Series(rows.pairs()).duplicated())[codes] < least[side]
            lines[side].append(rows.lines[few])
            rows = rows.without(few)
    for side, found in lines.items():
        report.leave_out(
            f"the {side} has fewer than {least[side]:,} ratings", np.concatenate(found)
        )
    return _some(rows, report)


def _some(rows: Rows, report: Report) -> Rows:
    if not len(rows.values):
        raise DataError(" ".join(["There are no ratings.", *report.warnings()[:3]]))
    return rows
