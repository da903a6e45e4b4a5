"""A preset sets a method's other parameters to those of a book or of another library."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import Field, model_validator

from recengine.runtime.parameters import Parameters

Values = Mapping[str, object]

SURPRISE_BIASES: Values = {"user_reg": 15, "item_reg": 10, "sweeps": 10}


def preset_field() -> Any:
    """For a parameter `preset`, whose choices are "none" and the names of the `presets`."""
    return Field(
        "none",
        description="Sets the other parameters to the formula of a book or a library. "
        "Any that you give yourself still holds.",
        json_schema_extra={"tuned": False},
    )


class WithPresets(Parameters):
    presets: ClassVar[Mapping[str, Values]] = {}

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Values) -> Values:
        preset = cls.presets.get(str(given.get("preset")))
        return given if preset is None else cls.combined(preset, given)

    @classmethod
    def combined(cls, preset: Values, given: Values) -> Values:
        return {**preset, **given}
