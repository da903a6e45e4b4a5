"""Opening a model file. It can only fill in known records, so nothing in it is ever run."""

import dataclasses
import os
import sys
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import scipy.sparse
from numpy.typing import NDArray

from recengine.dataset.ratings import Ratings
from recengine.dataset.sparse import Sparse
from recengine.errors import DataError
from recengine.methods import registry
from recengine.methods.base import AnyMethod, Method
from recengine.runtime.archive import as_damage, read_archive
from recengine.runtime.files import Place
from recengine.runtime.parameters import Parameters
from recengine.runtime.text import quoted


def load_model(file: Place | IO[bytes]) -> AnyMethod:
    """The fitted model that `model.save` wrote to this path or open binary file."""
    if isinstance(file, str | os.PathLike):
        try:
            with Path(file).expanduser().open("rb") as opened:
                return load_model(opened)
        except OSError as error:
            raise DataError(f'Cannot open "{file}": {error.strerror}.') from None
    with as_damage():
        manifest, state, arrays = read_archive(file)
        if manifest["method"] not in registry.METHODS:
            raise DataError(
                f"The model file is for the method {quoted(manifest['method'])}, which this "
                "release does not have. A newer recengine may open it."
            )
        decoder = _Decoder(arrays)
        for part in state["parts"]:
            decoder.parts.append(decoder.part(**part))
        model = decoder.value(state["root"])
        if not isinstance(model, Method) or model.name != manifest["method"]:
            raise ValueError("it does not hold the method that its manifest names")
        return model


@cache
def _records() -> dict[str, type]:
    modules = [
        m
        for name, m in sys.modules.items()
        if name.startswith(("recengine.dataset", "recengine.methods", "recengine.neighbours"))
    ]
    return {
        c.__name__: c
        for m in modules
        for c in vars(m).values()
        if isinstance(c, type) and c.__module__.startswith("recengine.")
    }


class _Decoder:
    """A part refers only to those before it."""

    def __init__(self, arrays: list[NDArray[Any]]) -> None:
        self.parts: list[Any] = []
        self._arrays = arrays

    def value(self, encoded: Any) -> Any:
        return self.parts[encoded["part"]] if isinstance(encoded, dict) else encoded

    def part(self, kind: str, **part: Any) -> Any:
        match kind:
            case "array":
                array = self._arrays[part["number"]]
                array.flags.writeable = not part["frozen"]  # a kernel is compiled for either
                return array
            case "number":
                return self.value(part["array"])[()]
            case "column":
                of = pa.type_for_alias(part["type"])
                return pa.array(part["values"], pa.list_(of) if part["lists"] else of)
            case "csr":
                *arrays, shape = map(self.value, part["values"])
                matrix = scipy.sparse.csr_array(tuple(arrays), shape)
                matrix.check_format()
                return matrix
            case "list":
                return list(map(self.value, part["values"]))
            case "tuple":
                return tuple(map(self.value, part["values"]))
            case "dict":
                return {self.value(key): self.value(each) for key, each in part["values"]}
        fields = {name: self.value(each) for name, each in part["fields"].items()}
        return _checked(_record(_records()[part["class"]], fields))


def _record(kind: type, fields: dict[str, Any]) -> Any:
    if issubclass(kind, Method):
        return kind.from_saved_state(**fields)
    if issubclass(kind, tuple | Parameters) or dataclasses.is_dataclass(kind):
        return kind(**fields)
    record = object.__new__(kind)
    vars(record).update(fields)
    return record


def _checked(record: Any) -> Any:
    """The kernels trust their indices."""
    match record:
        case Sparse(starts, indices, values, width):
            is_whole = starts[0] == 0 and starts[-1] == len(indices) == len(values)
            fits = is_whole and (np.diff(starts) >= 0).all()
            fits = fits and indices.min(initial=0) >= 0 and indices.max(initial=-1) < width
        case Ratings(by_user=matrix):
            fits = (matrix.height, matrix.width) == (len(record.user_ids), len(record.catalogue))
            fits = fits and (record.timestamps is None or len(record.timestamps) == len(record))
        case _:
            fits = True
    if not fits:
        raise ValueError("its tables do not fit together")
    return record
