"""A method's controls, drawn from its declaration."""

from collections.abc import Iterable

import streamlit as st

from dashboard.components.text import literal
from dashboard.state.view import View, parameter_key
from recengine.methods.registry import METHODS
from recengine.runtime.parameters import Parameter

_IN_PLAIN_SIGHT = 2


def method_controls(state: View, name: str, slot: str) -> str:
    """Draw the main parameters, with the rest in a popover. Returns the method's label.

    Each `slot` keeps its own values, so a method can appear twice.
    """
    declared = list(METHODS[name].Parameters.declared().values())
    if declared:
        with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
            parameter_controls(state, name, slot, declared[:_IN_PLAIN_SIGHT])
            if rest := declared[_IN_PLAIN_SIGHT:]:
                with st.popover("More", icon=":material/tune:", key=f"more-{slot}-{name}"):
                    parameter_controls(state, name, slot, rest)
    return state.label(name, slot)


def parameter_controls(state: View, name: str, slot: str, parameters: Iterable[Parameter]) -> None:
    for parameter in parameters:
        key = parameter_key(slot, name, parameter.name)
        shared = {
            "label": literal(parameter.name),
            "help": literal(parameter.help),
            **state.bind(key, parameter.default),
        }
        if parameter.choices or (parameter.kind is bool and parameter.default is None):
            options = [*[None] * (parameter.default is None), *(parameter.choices or (True, False))]
            st.selectbox(options=options, format_func=lambda each: str(each or ""), **shared)
        elif parameter.kind is bool:
            st.toggle(**shared)
        elif parameter.kind is str:
            st.text_input(**shared)
        elif parameter.kind is int and parameter.usual and parameter.default is not None:
            value = st.session_state[key]  # a link may have set it outside the usual range
            low, high = min(parameter.usual[0], value), max(parameter.usual[1], value)
            st.slider(min_value=int(low), max_value=int(high), **shared)
        else:
            low, high = (
                None if end is None else parameter.kind(end)
                for end in (parameter.low, parameter.high)
            )
            st.number_input(
                min_value=low,
                max_value=high,
                value=None,
                format="%g" if parameter.kind is float else None,
                placeholder="From the data" if parameter.default is None else None,
                **shared,
            )
