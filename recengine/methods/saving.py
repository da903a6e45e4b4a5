"""A fitted model as plain data. `model_file` reads it back, and docs/serving.md has the format."""

import dataclasses
import math
import os
from contextlib import nullcontext
from functools import cached_property
from typing import IO, Any, Protocol, runtime_checkable

import numpy as np
import pyarrow as pa
import scipy.sparse
from numpy.typing import NDArray

import recengine
from recengine.dataset.ratings import Ratings
from recengine.errors import OptionError
from recengine.runtime.archive import Archive, write_archive
from recengine.runtime.files import Place, replacing


@runtime_checkable
class Saved(Protocol):
    """What saving needs of a `Method`."""

    def saved_state(self) -> dict[str, Any]: ...


def save_model(model: Any, file: Place | IO[bytes]) -> None:
    encoder = _Encoder()
    try:
        root = encoder.encode(model)
    except TypeError:
        raise OptionError(
            f"{model.name} is a method of your own, and a model file holds no code: "
            "only the built-in methods can be saved."
        ) from None
    manifest = {
        "release": recengine.__version__,
        "method": model.name,
        "settings": model.parameters.model_dump(mode="json"),
        "digest": model.ratings.digest,
    }
    archive = Archive(manifest, {"root": root, "parts": encoder.parts}, encoder.arrays)
    with replacing(file) if isinstance(file, str | os.PathLike) else nullcontext(file) as opened:
        write_archive(opened, archive)


def own_attributes(value: object) -> dict[str, Any]:
    """Without what is only kept to save working it out again."""
    kind = type(value)
    cached = {
        name for name in vars(value) if isinstance(getattr(kind, name, None), cached_property)
    }
    return {name: each for name, each in vars(value).items() if name not in cached}


class _Encoder:
    """A number or a text stands as it is. Any other value is a part, which may be shared."""

    def __init__(self) -> None:
        self.parts: list[dict[str, Any]] = []
        self.arrays: list[NDArray[Any]] = []
        self._seen: dict[int, tuple[int, object]] = {}
        """With the value itself, so that no other takes its id."""

    def encode(self, value: Any) -> Any:
        is_plain = value is None or type(value) in (bool, int, str)
        if is_plain or (type(value) is float and math.isfinite(value)):
            return value
        if id(value) not in self._seen:
            self.parts.append(self._part(value))
            self._seen[id(value)] = len(self.parts) - 1, value
        return {"part": self._seen[id(value)][0]}

    def _part(self, value: Any) -> dict[str, Any]:
        match value:
            case np.ndarray() if not value.dtype.hasobject:
                self.arrays.append(value)
                return {
                    "kind": "array",
                    "number": len(self.arrays) - 1,
                    "frozen": not value.flags.writeable,
                }
            case np.number() | np.bool_() | float():
                return {"kind": "number", "array": self.encode(np.asarray(value))}
            case pa.Array():
                return _column(value)
            case scipy.sparse.csr_array():
                parts = value.data, value.indices, value.indptr, tuple(map(int, value.shape))
                return {"kind": "csr", "values": list(map(self.encode, parts))}
            case _ if type(value) in (list, tuple):
                return {"kind": type(value).__name__, "values": list(map(self.encode, value))}
            case dict():
                return {
                    "kind": "dict",
                    "values": [list(map(self.encode, pair)) for pair in value.items()],
                }
        if not type(value).__module__.startswith("recengine."):
            raise TypeError(type(value))
        fields = {name: self.encode(each) for name, each in _fields(value).items()}
        return {"kind": "record", "class": type(value).__name__, "fields": fields}


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, Saved):
        return value.saved_state()
    if isinstance(value, Ratings):  # the report quotes the file, and rows that were left out
        value = dataclasses.replace(value, report=None)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return dict(value._asdict()) if hasattr(value, "_asdict") else own_attributes(value)


def _column(column: pa.Array) -> dict[str, Any]:
    is_list = pa.types.is_list(column.type)
    kind = column.type.value_type if is_list else column.type
    values = column.cast(pa.int64()) if pa.types.is_timestamp(column.type) else column
    return {"kind": "column", "type": str(kind), "lists": is_list, "values": values.to_pylist()}
