"""Parameters are declared once, as pydantic fields; controls, help and validation read them."""

import difflib
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from recengine.errors import OptionError


class Parameter(NamedTuple):
    name: str
    kind: type
    """`bool`, `int`, `float` or, for text and for one of `choices`, `str`."""
    default: Any
    """None leaves the value to be worked out from the data."""
    help: str
    choices: tuple[str, ...]
    low: float | None
    high: float | None
    title: str
    usual: tuple[float, float] | None = None
    """The part of the range that is worth trying, for sliders and the tuner."""
    meanings: Mapping[str, str] = {}
    """Each choice in words."""
    form: str = "a name"
    """What a text has to be."""
    tuned: bool = True
    """False keeps the tuner off it."""

    @property
    def allowed(self) -> str:
        if self.kind is bool:
            return "true or false"
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.kind is str:
            return self.form
        number = "a whole number" if self.kind is int else "a number"
        return f"{number} from {self.low:,.10g} to {self.high:,.10g}"


def usually(low: float, high: float) -> dict[str, Any]:
    """For a field's `json_schema_extra`, whose keys are further fields of `Parameter`."""
    return {"usual": (low, high)}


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
        kind: Any = field.annotation
        if type(None) in get_args(kind):
            kind = get_args(kind)[0]
        bounds = {
            bound: getattr(rule, bound)
            for rule in field.metadata
            for bound in ("ge", "le")
            if hasattr(rule, bound)
        }
        extra: Any = field.json_schema_extra or {}
        return Parameter(
            name,
            kind if kind in (bool, int, float) else str,
            field.default,
            field.description or "",
            get_args(kind) if get_origin(kind) is Literal else (),
            bounds.get("ge"),
            bounds.get("le"),
            field.title or name,
            **extra,
        )


def unknown_name(what: str, name: str, known: Collection[str]) -> OptionError:
    """The error for a name that is not among `known`."""
    close = difflib.get_close_matches(name, known, n=1)
    guess = f' Did you mean "{close[0]}"?' if close else ""
    choices = f"Choose from: {', '.join(known)}." if known else "It takes none."
    return OptionError(f'There is no {what} "{name}".{guess} {choices}')


def spelled(value: object) -> str:
    """A parameter's value as it is typed on the command line."""
    if isinstance(value, tuple | list | set):
        return ",".join(map(spelled, value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
