"""The one picker of methods: by family, with the visitor's own variants last."""

from collections.abc import Callable, Collection, Sequence

import streamlit as st

from dashboard.components.text import literal
from dashboard.server.store import STORE
from dashboard.state.links import settings_for
from dashboard.state.variants import base_name
from dashboard.state.view import View
from recengine.dataset.ratings import Ratings
from recengine.evaluation.experiment import Entry
from recengine.methods.base import Method
from recengine.methods.blend import Blend
from recengine.methods.registry import DEFAULT_RANKER, FAMILIES, METHODS
from recengine.runtime.estimates import Estimate

_PLUGINS, _KEPT = "Your plugin", "Your settings"
_PURPOSES = {
    "Baselines": "plain averages, for the others to beat",
    "Textbook": "the formulas of a course, to check by hand",
    "Neighbours": "by similar users or items, easy to follow",
    "Factors": "hidden tastes, quick on large tables",
    "Most accurate": "the lowest error, for a longer wait",
    "Lists": "what to show someone, with no rating",
    _KEPT: "kept on every page",
}
_LEGEND = "★ the most accurate · ☰ the best for lists · ± gives an interval"


def pick_method(state: View, title: str, choice: str, usual: str, names: Collection[str]) -> str:
    """The label in `state.choices[choice]`: one of these methods, or a variant of one."""
    groups = _groups(state, choice, [usual], names, single=True)
    label = state.choices.get(choice, usual)
    label = label if any(label in group for group in groups.values()) else usual
    opened = f"pick-{choice}"

    def take(group: list[str], key: str) -> None:
        state.choices[choice] = st.session_state[key] or label
        st.session_state[opened] = False

    with st.popover(f"{title}: {method_tag(state, label)}", key=opened, on_change="rerun"):
        _families(state, choice, groups, [label], take, single=True)
    return label


def pick_methods(
    state: View,
    title: str,
    choice: str,
    usual: Sequence[str],
    names: Collection[str],
    most: int | None = None,
    remark: str = "",
) -> list[str]:
    """Like `pick_method`. Past the `most`, the one that was chosen first makes way."""
    groups = _groups(state, choice, usual, names, single=False)
    offered = [label for group in groups.values() for label in group]
    wanted = state.choices.get(choice, usual)
    chosen = [label for label in wanted if label in offered] or list(usual if wanted else [])

    def take(group: list[str], key: str) -> None:
        now, before = st.session_state[key], state.choices.get(choice) or chosen
        labels = [label for label in before if label in now or label not in group]
        state.choices[choice] = [*dict.fromkeys([*labels, *now])][-(most or 0) :]

    with st.popover(f"{title}: {len(chosen)}", icon=":material/checklist:", key=f"pick-{choice}"):
        _families(state, choice, groups, chosen, take, single=False)
        if most or remark:
            st.caption(remark or f"Up to {most} fit side by side.")
    return chosen if most else [label for label in offered if label in chosen]


def usual_ranker(ratings: Ratings) -> str:
    """The best for lists that this server has room for, so that no page opens with a refusal."""
    *better, lightest = DEFAULT_RANKER, "ease", "ials", "popular"
    return next((name for name in better if costs(ratings)[name].bytes <= STORE.room), lightest)


def costs(ratings: Ratings) -> dict[str, Estimate]:
    """By name, for a fit and for predicting a fifth of the ratings."""

    def estimate() -> dict[str, Estimate]:
        return {name: each().estimate(ratings, len(ratings) // 5) for name, each in METHODS.items()}

    return STORE.remember(("costs", ratings.digest, *METHODS), estimate)


def method_tag(state: View, label: str) -> str:
    """Markdown for a method's short name, after a dot of its colour."""
    variants = state.variants
    return f':color[●]{{foreground="{variants.colour(label)}"}} {literal(variants.name(label))}'


def _groups(
    state: View, choice: str, usual: Sequence[str], names: Collection[str], *, single: bool
) -> dict[str, list[str]]:
    chosen = state.choices.get(choice, usual)
    chosen = [chosen] if isinstance(chosen, str) else chosen
    if settings := state.choices.pop(settings_for(choice), None):
        chosen = [settings.get(label, label) for label in chosen]
        state.choices[choice] = chosen[0] if single else chosen
    variants = state.variants
    for label in chosen:
        variants.keep(label)
    built_in = {name for family in FAMILIES.values() for name in family}
    # A search is no setting yet, so it shows only in the comparison that has it.
    kept = [each for each in variants.by_label if each in chosen or not Entry.of(each).trials]
    groups = {**FAMILIES, _PLUGINS: [name for name in METHODS if name not in built_in], _KEPT: kept}
    return {
        title: labels
        for title, group in groups.items()
        if (labels := [label for label in group if base_name(label) in names])
    }


def _families(
    state: View,
    choice: str,
    groups: dict[str, list[str]],
    chosen: list[str],
    take: Callable[[list[str], str], None],
    *,
    single: bool,
) -> None:
    for title, labels in groups.items():
        key, on = f"{choice}-{title}", [label for label in labels if label in chosen]
        names = {label: literal(state.variants.name(label)) for label in labels}
        about = (
            f"**{name}**: {literal(METHODS[label].summary if label in METHODS else label)}"
            for label, name in names.items()
        )
        st.session_state[key] = next(iter(on), None) if single else on
        st.pills(
            f"**{title}** :gray[{_PURPOSES[title]}]" if title in _PURPOSES else f"**{title}**",
            labels,
            format_func={label: name + _marks(label) for label, name in names.items()}.__getitem__,
            selection_mode="single" if single else "multi",
            help="  \n".join(about),
            wrap=True,
            key=key,
            on_change=take,
            args=(labels, key),
        )
    st.caption(_LEGEND)


def _marks(label: str) -> str:
    has_interval = label in METHODS and METHODS[label].score_intervals is not Method.score_intervals
    return " ★" * (label == Blend.name) + " ☰" * (label == DEFAULT_RANKER) + " ±" * has_interval
