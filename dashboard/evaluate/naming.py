"""A comparison under the short names and the colours that the visitor knows its methods by."""

from dataclasses import replace

from dashboard.state.view import View
from recengine.evaluation.comparison import Comparison
from recengine.evaluation.experiment import Entry
from recengine.methods.registry import is_built_in


class _Named(Entry):
    short: str

    @property
    def label(self) -> str:
        return self.short


def named(state: View, comparison: Comparison) -> Comparison:
    return _relabelled(comparison, [_named(state, each.entry) for each in comparison.outcomes])


def in_full(comparison: Comparison) -> Comparison:
    """With the labels that repeat it."""
    return _relabelled(comparison, [Entry(*each.entry) for each in comparison.outcomes])


def _named(state: View, entry: Entry) -> Entry:
    if not is_built_in(entry.model) or not (variant := state.variants.by_label.get(entry.label)):
        return entry
    renamed = _Named(*entry._replace(model=entry.model.unfitted()))
    renamed.short, renamed.model.colour = variant.name, variant.colour
    return renamed


def _relabelled(comparison: Comparison, entries: list[Entry]) -> Comparison:
    pairs = zip(comparison.outcomes, entries, strict=True)
    return replace(
        comparison,
        outcomes=[replace(outcome, entry=entry) for outcome, entry in pairs],
        table=comparison.table.assign(method=[entry.label for entry in entries]),
    )
