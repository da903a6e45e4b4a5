"""Parameters are declared once, as pydantic fields; controls, help and validation read them."""

import difflib
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, NamedTuple, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from recengine.errors import OptionError


class Parameter(NamedTuple):
    name: str
    kind: type
    """`bool`, `int`, `float` or, for one of `choices`, `str`."""
    default: Any
    help: str
    choices: tuple[str, ...]
    low: float | None
    high: float | None
    usual: tuple[float, float] | None
    """The part of the range that is worth trying, for sliders and the tuner."""

    @property
    def allowed(self) -> str:
        if self.kind is bool:
            return "true or false"
        if self.choices:
            return "one of " + ", ".join(self.choices)
        number = "a whole number" if self.kind is int else "a number"
        return f"{number} from {self.low:,.10g} to {self.high:,.10g}"


def usually(low: float, high: float) -> dict[str, Any]:
    """For a field's `json_schema_extra`: see `Parameter.usual`."""
    return {"usual": [low, high]}


class Parameters(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    @cache
    def declared(cls) -> dict[str, Parameter]:
        """The class's own parameters first, then those that it inherits."""
        names = [
            name
            for owner in cls.__mro__
            for name in getattr(owner, "__annotations__", {})
            if name in cls.model_fields
        ]
        return {name: cls._describe(name) for name in names}

    @classmethod
    def checked(cls, owner: str, values: Mapping[str, object]) -> Self:
        """Validated parameters, or an error that says what `owner` accepts."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            name, declared = str(error.errors()[0]["loc"][0]), cls.declared()
            if name not in declared:
                raise unknown_name(f"{owner} parameter", name, declared) from None
            raise OptionError(
                f'{name} of {owner} must be {declared[name].allowed}, not "{values[name]}".'
            ) from None

    @classmethod
    def _describe(cls, name: str) -> Parameter:
        field = cls.model_fields[name]
        choices = get_args(field.annotation)
        bounds = {
            bound: getattr(rule, bound)
            for rule in field.metadata
            for bound in ("ge", "le")
            if hasattr(rule, bound)
        }
        extra: Any = field.json_schema_extra or {}
        return Parameter(
            name,
            str if choices else type(field.default),
            field.default,
            field.description or "",
            choices,
            bounds.get("ge"),
            bounds.get("le"),
            tuple(extra["usual"]) if "usual" in extra else None,
        )


def unknown_name(what: str, name: str, known: Collection[str]) -> OptionError:
    """The error for a name that is not among `known`."""
    close = difflib.get_close_matches(name, known, n=1)
    guess = f' Did you mean "{close[0]}"?' if close else ""
    choices = f"Choose from: {', '.join(known)}." if known else "It takes none."
    return OptionError(f'There is no {what} "{name}".{guess} {choices}')


def spelled(value: object) -> str:
    """A parameter's value as it is written after a method's name."""
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")
