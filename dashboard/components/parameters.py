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
        if parameter.kind is bool:
            st.toggle(**shared)
        elif parameter.choices:
            st.selectbox(options=parameter.choices, **shared)
        elif parameter.usual:
            value = st.session_state[key]  # a link may have set it outside the usual range
            low, high = min(parameter.usual[0], value), max(parameter.usual[1], value)
            step = 1 if high - low > 10 else 0.05 if parameter.kind is float else 1
            low, high, step = (parameter.kind(number) for number in (low, high, step))
            st.slider(min_value=low, max_value=high, step=step, format="%g", **shared)
        else:
            low, high = parameter.kind(parameter.low), parameter.kind(parameter.high)
            st.number_input(min_value=low, max_value=high, **shared)
