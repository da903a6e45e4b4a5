"""What the tuner may try: the ranges that a method declares, or one's own."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from recengine.errors import OptionError
from recengine.methods.base import AnyMethod
from recengine.runtime.parameters import Parameter, spelled, unknown_name

_TO, _OR = "..", "|"


class Range(NamedTuple):
    name: str
    values: tuple[Any, ...]
    """The lowest and the highest of a span; else each value to try."""
    is_span: bool

    def __str__(self) -> str:
        """As it is written after a method's name: k=10..50, or k=10|20|50."""
        written = (_TO if self.is_span else _OR).join(map(spelled, self.values))
        return f"{self.name}={written}{_OR * (len(self.values) == 1)}"

    def nearest(self, value: Any) -> Any:
        if self.is_span:
            return type(self.values[0])(np.clip(value, *self.values))
        return value if value in self.values else self.values[0]

    def suggest(self, trial: Any) -> Any:
        """From one of Optuna's trials."""
        if not self.is_span:
            return trial.suggest_categorical(self.name, self.values)
        low, high = self.values
        if isinstance(low, int):
            return trial.suggest_int(self.name, low, high)
        value = trial.suggest_float(self.name, low, high, log=0 < 100 * low <= high)
        return self.nearest(float(f"{value:.3g}"))  # short enough to type


def declared_ranges(model: AnyMethod) -> tuple[Range, ...]:
    return tuple(
        Range(each.name, tuple(map(each.kind, each.usual)), True)
        if each.usual
        else Range(each.name, each.choices or (False, True), False)
        for each in model.Parameters.declared().values()
        if each.tuned and (each.usual or each.choices or each.kind is bool)
    )


def is_range(text: str) -> bool:
    return _TO in text or _OR in text


def own_ranges(model: AnyMethod, given: Mapping[str, object]) -> tuple[Range, ...]:
    """By parameter: a tuple (low, high), a list of values, or either as `Range` writes it."""
    if not isinstance(given, Mapping):
        raise OptionError('ranges go by parameter, as in {"k": (10, 50)}.')
    declared = model.Parameters.declared()
    for name in given:
        if name not in declared:
            raise unknown_name(f"{model.name} parameter", str(name), declared)
    return tuple(_checked(model, declared[name], values) for name, values in given.items())


def _checked(model: AnyMethod, parameter: Parameter, given: object) -> Range:
    name, is_number = parameter.name, parameter.kind in (int, float)
    if isinstance(given, str):
        is_span = _TO in given
        listed: list[Any] = [*filter(None, map(str.strip, given.split(_TO if is_span else _OR)))]
    else:
        is_span = is_number and isinstance(given, tuple) and len(given) == 2
        listed = list(given) if isinstance(given, Iterable) else []
    checked = (model.Parameters.checked(model.name, {name: each}) for each in listed)
    values = tuple(dict.fromkeys(getattr(each, name) for each in checked))
    if not values or None in values:
        raise OptionError(f"The range of {name} needs a lowest and a highest value, or a list.")
    if is_span and not (is_number and len(values) == 2 and values[0] < values[1]):
        raise OptionError(f"The range of {name} has to run from a lower number to a higher one.")
    return Range(name, values, is_span)
