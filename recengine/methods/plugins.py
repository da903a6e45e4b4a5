"""Methods from a Python file, by name beside the built-in ones."""

import functools
import inspect
import json
import sys
import traceback
import zlib
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from recengine.errors import OptionError
from recengine.methods.base import AnyMethod, Method
from recengine.methods.function import Function, FunctionMethod
from recengine.methods.registry import METHODS

PLUGINS: dict[str, Path] = {}
"""By a method's name, the file that it came from."""


def load_plugin(path: Path) -> None:
    """Register the file's `Method` classes, and its public functions of `train` and `pairs`."""
    module = _run(path)
    own = [
        each
        for name, each in vars(module).items()
        if getattr(each, "__module__", None) == module.__name__ and not name.startswith("_")
    ]
    methods = [_taking_text(each) for each in own if _is_method(each)]
    methods += [_as_class(each, module) for each in own if _takes_train_and_pairs(each)]
    if not methods:
        raise OptionError(f'"{path}" has no Method class, and no function of (train, pairs).')
    for each in methods:
        if each.name in METHODS and PLUGINS.get(each.name) != path:
            raise OptionError(f'There is a method "{each.name}" already: rename it in "{path}".')
        METHODS[each.name], PLUGINS[each.name] = each, path


def _run(path: Path) -> ModuleType:
    if not path.is_file():
        raise OptionError(f'There is no plugin file "{path}".')
    loader = SourceFileLoader(f"recengine_plugin_{zlib.crc32(bytes(path.resolve())):x}", str(path))
    spec = spec_from_loader(loader.name, loader)
    assert spec is not None
    module = sys.modules[loader.name] = module_from_spec(spec)  # so that its models pickle
    sys.path.append(str(path.resolve().parent))  # it may import its neighbours, as a script does
    try:
        loader.exec_module(module)
    except Exception as error:
        lines = [
            each.lineno
            for each in traceback.extract_tb(error.__traceback__)
            if each.filename == str(path)
        ]
        where = f" on line {lines[-1]}" if lines else ""
        raise OptionError(f'"{path}" failed{where}. {type(error).__name__}: {error}') from None
    return module


def _is_method(found: object) -> bool:
    return isinstance(found, type) and issubclass(found, Method) and not inspect.isabstract(found)


def _taking_text(kind: type[AnyMethod]) -> type[AnyMethod]:
    """A label gives every parameter as text, which an `__init__` of its own does not expect."""
    start = kind.__init__
    if start is Method.__init__:
        return kind

    @functools.wraps(start)
    def converting(model: AnyMethod, *arguments: Any, **keywords: Any) -> None:
        try:
            inspect.signature(start).bind(model, *arguments, **keywords)
        except TypeError as error:
            raise OptionError(f"{kind.name} cannot be made: {error}.") from None
        start(model, *arguments, **{name: _as_meant(each) for name, each in keywords.items()})

    kind.__init__ = converting  # type: ignore[method-assign,assignment]
    return kind


def _as_meant(value: object) -> object:
    """A number, true or false, as JSON reads them; any other text stays."""
    with suppress(ValueError):
        return json.loads(value) if isinstance(value, str) else value
    return value


def _takes_train_and_pairs(found: object) -> bool:
    if not inspect.isfunction(found):
        return False
    parameters = inspect.signature(found).parameters.values()
    return sum(each.default is each.empty for each in parameters) == 2


def _as_class(function: Function, module: ModuleType) -> type[AnyMethod]:
    """The registry holds classes."""

    class Named(FunctionMethod):
        __doc__, name = function.__doc__, function.__name__

        def __init__(self, **parameters: object) -> None:
            self.Parameters.checked(self.name, parameters)
            self.function = function

        def unfitted(self, **changes: object) -> Self:
            return type(self)(**changes)

    Named.__module__, Named.__qualname__ = module.__name__, f"_method_{Named.name}"
    setattr(module, Named.__qualname__, Named)
    return Named
