"""What a method is called, and the parameters that it was made with."""

import inspect
import re
import zlib
from numbers import Real
from typing import Any, ClassVar, Self, cast

from recengine.runtime.parameters import Parameters, spelled

_COLOURS = "#0E7490", "#B45309", "#4D7C0F", "#9D5CC4", "#BE185D", "#3B6FD4", "#8A7A5C", "#0F9D76"


class Labelled[Settings: Parameters]:
    name: str
    """By default from the class's name."""
    summary: str
    """By default the first line of the class's docstring."""
    colour: str
    """Its colour in every chart; it has to show on both a light and a dark page."""
    Parameters: ClassVar[type[Parameters]] = Parameters

    parameters: Settings
    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__).lower()
        for name, value in described(vars(cls).get("name", words), cls.__doc__).items():
            if name not in vars(cls):
                setattr(cls, name, value)

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        # Here, so that a method with an `__init__` of its own need not call ours.
        model = super().__new__(cls)
        model._arguments, model.parameters = (arguments, keywords), cast(Settings, cls.Parameters())
        return model

    def __init__(self, **parameters: object) -> None:
        self.parameters = cast(Settings, self.Parameters.checked(self.name, parameters))

    @property
    def given(self) -> dict[str, Any]:
        """The texts and numbers that it was made with, by name."""
        arguments, keywords = self._arguments
        names = inspect.signature(self.__init__).parameters if arguments else ()  # type: ignore[misc]
        given = dict(zip(names, arguments, strict=False)) | keywords
        values = {name: getattr(self.parameters, name, value) for name, value in given.items()}
        return {name: each for name, each in values.items() if isinstance(each, str | Real)}

    @property
    def label(self) -> str:
        """The name with the parameters that were given, as in "item-knn:k=20"."""
        given = ",".join(f"{name}={spelled(value)}" for name, value in self.given.items())
        return f"{self.name}:{given}" if given else self.name


def described(name: str, docstring: str | None) -> dict[str, str]:
    """The name, summary and colour of a method that declares none."""
    summary = (docstring or "A method of your own.").strip().partition("\n")[0]
    colour = _COLOURS[zlib.crc32(name.encode()) % len(_COLOURS)]
    return {"name": name, "summary": summary, "colour": colour}
