"""Opening a model file. It can only fill in known records, so nothing in it is ever run."""

import dataclasses
import os
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import scipy.sparse
from numpy.typing import NDArray

from recengine.dataset.arrays import Codes, Offsets
from recengine.dataset.attributes import Tags
from recengine.dataset.biases import Biases
from recengine.dataset.catalogue import Catalogue
from recengine.dataset.events import Repeats
from recengine.dataset.ids import Ids
from recengine.dataset.ratings import Ratings
from recengine.dataset.scale import DeclaredScale, Scale
from recengine.dataset.sparse import Sparse
from recengine.errors import DataError
from recengine.methods import registry
from recengine.methods.base import AnyMethod, Method
from recengine.methods.factors.draws import Draw, Items
from recengine.methods.factors.implicit_features import CountScale, ImplicitFeatures
from recengine.methods.factors.same_tags import SameTags
from recengine.methods.intervals import Calibration
from recengine.methods.lists.confidence import Strength
from recengine.methods.lists.ease_weights import FromItems, FromUsers
from recengine.methods.lists.hybrid.evidence import Evidence, Traits
from recengine.methods.lists.hybrid.histories import Clock
from recengine.methods.lists.hybrid.mix import Mix
from recengine.methods.lists.hybrid.scoring import Routes
from recengine.methods.lists.hybrid.signals import Signal, SignalKind
from recengine.methods.lists.hybrid.tables import LinkTable
from recengine.runtime.archive import as_damage, read_archive
from recengine.runtime.files import Place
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


_RECORDS: dict[str, type] = {
    kind.__name__: kind
    for kinds in (
        (Ratings, Catalogue, Ids, Sparse, Repeats, Scale, DeclaredScale, Tags, Biases),
        (Draw, Items, ImplicitFeatures, CountScale, SameTags, Calibration),
        (Strength, FromItems, FromUsers),
        (Evidence, Traits, Clock, Signal, SignalKind, Routes, LinkTable, Mix),
        [kind for kind in registry.METHODS.values() if kind.__module__.startswith("recengine.")],
    )
    for kind in kinds
}
"""Their names and fields are the stored format: a change to one needs a new version, and a step
here that brings older files up to it. The files in tests/stored show when that is so."""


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
        if not _fits(record := _record(_RECORDS[part["class"]], fields)):
            raise ValueError("its tables do not fit together")
        return record


def _record(kind: type, fields: dict[str, Any]) -> Any:
    if issubclass(kind, Method):
        return kind.from_saved_state(**fields)
    if issubclass(kind, tuple) or dataclasses.is_dataclass(kind):
        return kind(**fields)
    record = object.__new__(kind)
    vars(record).update(fields)
    return record


def _fits(record: Any) -> bool:
    """The kernels trust their indices."""
    match record:
        case Sparse(starts, indices, values, width):
            return _are_rows(starts, indices, values) and _are_below(indices, width)
        case LinkTable(starts, indices, values):
            return _are_rows(starts, indices, values)
        case Ratings(by_user=matrix):
            shape = len(record.user_ids), len(record.catalogue)
            timed = len(record) if record.timestamps is None else len(record.timestamps)
            return (matrix.height, matrix.width, timed) == (*shape, len(record))
        case Evidence(routes=routes, width=items):
            steps = set()  # each table's first row, height and width
            for via, into in zip(routes.through, routes.into, strict=True):
                if via >= 0:
                    steps |= {(via, items, routes.tags), (into, routes.tags, items)}
                elif into >= 0:
                    steps.add((into, items, items))
            starts, indices, _ = routes.tables
            return items == len(record.ease.ratings.catalogue) and all(
                _are_below(indices[starts[first] : starts[first + rows]], width)
                for first, rows, width in steps
            )
    return True


def _are_rows(starts: Offsets, indices: Codes, values: NDArray[Any]) -> bool:
    is_whole = starts[0] == 0 and starts[-1] == len(indices) == len(values)
    return bool(is_whole and (np.diff(starts) >= 0).all())


def _are_below(indices: Codes, width: int) -> bool:
    return bool(indices.min(initial=0) >= 0 and indices.max(initial=-1) < width)
