"""A method's controls, drawn from its declaration."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from dashboard.components.text import literal
from dashboard.components.widgets import deferring_error, show_deferred_error
from dashboard.state.variants import LONGEST_NAME
from dashboard.state.view import View
from recengine.methods.registry import method
from recengine.runtime.parameters import Parameter, spelled

_ESTIMATED = "From the data"


def settings(state: View, choice: str, label: str, among: list[str] | None = None) -> None:
    """A button that opens all parameters of a chosen method, which may be one `among` several."""
    model = method(label)
    if not model.Parameters.declared():
        return
    slot = choice if among is None else f"{choice}-{among.index(label)}"
    change = partial(_change, state, choice, label, among)
    with st.popover("Settings", icon=":material/tune:", key=f"settings-{slot}"):
        parameter_controls(label, slot, change)
        if label != model.name:
            _naming(state, label, slot)


def preset(state: View, choice: str, label: str) -> None:
    """The formula of a book or a library, for a method that has some."""
    if parameter := method(label).Parameters.declared().get("preset"):
        change = partial(_change, state, choice, label, None)
        shared = _tied(label, parameter, f"{choice}-book", change)
        _control(parameter, shared | {"label": "As in", "width": 220})
        show_deferred_error(f"{choice}-book-refusal")


def main_slider(state: View, choice: str, label: str) -> None:
    """For the first parameter that counts something, such as k, as a student likes to move it."""
    model = method(label)
    for parameter in model.Parameters.declared().values():
        value = getattr(model.parameters, parameter.name)
        if parameter.kind is int and parameter.usual and value is not None:
            low, high = min(parameter.usual[0], value), max(parameter.usual[1], value)
            change = partial(_change, state, choice, label, None)
            shared = _tied(label, parameter, f"{choice}-slider", change)
            st.slider(min_value=int(low), max_value=int(high), width=260, **shared)
            show_deferred_error(f"{choice}-slider-refusal")
            return


def parameter_controls(label: str, slot: str, change: Callable[[str], object]) -> None:
    """`change` is given the new label. An emptied field goes back to its default."""
    show_deferred_error(f"{slot}-refusal")
    with st.grid(2, min_column_width=190, width=460):
        for parameter in method(label).Parameters.declared().values():
            _control(parameter, _tied(label, parameter, slot, change))


def _control(parameter: Parameter, shared: dict[str, Any]) -> None:
    unset = [None] * (parameter.default is None)
    if parameter.choices or (parameter.kind is bool and unset):
        options = [*unset, *(parameter.choices or (True, False))]
        names = {each: "Automatic" if each is None else spelled(each) for each in options}
        st.selectbox(
            options=names, format_func=names.__getitem__, placeholder="Automatic", **shared
        )
    elif parameter.kind is bool:
        st.toggle(**shared)
    elif parameter.kind is str:
        st.text_input(**shared)
    else:
        ends = parameter.low, parameter.high
        low, high = (None if end is None else parameter.kind(end) for end in ends)
        small = parameter.usual and parameter.usual[1] <= 2
        st.number_input(
            min_value=low,
            max_value=high,
            value=None,
            step=1 if parameter.kind is int else 0.01 if small else 1.0,
            format="%d" if parameter.kind is int else "%g",
            placeholder=_ESTIMATED if unset else spelled(parameter.default),
            **shared,
        )


def _tied(
    label: str, parameter: Parameter, slot: str, change: Callable[[str], object]
) -> dict[str, Any]:
    model = method(label)
    key = f"{slot}-{model.name}-{parameter.name}"

    def take() -> None:
        with deferring_error(f"{slot}-refusal"):
            change(_with(label, parameter.name, st.session_state[key]))

    st.session_state[key] = getattr(model.parameters, parameter.name)
    about = {"label": literal(parameter.name), "help": literal(parameter.help)}
    return about | {"key": key, "on_change": take}


def _with(label: str, name: str, value: object) -> str:
    """The label with this one value changed. It names no value that it would have anyway."""
    model = method(label)
    others = {each: given for each, given in model.given.items() if each != name}
    without = method(model.name, **others)
    if value in (None, "", getattr(without.parameters, name)):
        return without.label
    value = float(f"{value:.12g}") if isinstance(value, float) else value  # a step adds noise
    given = others | {name: value}
    in_order = {each: given[each] for each in model.Parameters.declared() if each in given}
    return method(model.name, **in_order).label


def _change(state: View, choice: str, old: str, among: list[str] | None, new: str) -> None:
    """A draft is replaced wherever it is in use. Anything else stays, beside the new draft."""
    variants = state.variants
    if (before := variants.by_label.get(old)) and before.draft:
        variants.drop(old)
        state.swap_method(old, new)
    if new not in variants.by_label and (draft := variants.keep(new)):
        draft.draft = True
    swapped = [new if label == old else label for label in among or []]
    state.choices[choice] = new if among is None else [*dict.fromkeys(swapped)]


def _naming(state: View, label: str, slot: str) -> None:
    key = f"{slot}-name"

    def discard() -> None:
        state.variants.drop(label)
        state.swap_method(label, method(label).name)

    st.session_state[key] = state.variants.name(label)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Keep these settings as",
            max_chars=LONGEST_NAME + 4,
            key=key,
            on_change=lambda: state.variants.rename(label, st.session_state[key]),
        )
        st.button("Discard", key=f"{slot}-discard", icon=":material/delete:", on_click=discard)
