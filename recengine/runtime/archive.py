"""The container of a model file: a zip of a manifest, a JSON state and NumPy arrays."""

import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recengine.errors import DataError
from recengine.runtime.machine import memory
from recengine.runtime.text import quoted
from recengine.runtime.units import MEGABYTE

FORMAT, VERSION = "recengine-model", 1
_MANIFEST, _STATE = "manifest.json", "state.json"
_MOST_MANIFEST_BYTES = 10 * MEGABYTE
_MOST_UNPACKED_BYTES = 64 * MEGABYTE
"""Nothing is packed when it is written, so beyond this a file holds no more than its own size."""
_SHARE_OF_MEMORY = 0.5


class Archive(NamedTuple):
    manifest: dict[str, Any]
    state: Any
    arrays: list[NDArray[Any]]


def write_archive(file: IO[bytes], contents: Archive) -> None:
    """The same contents give the same bytes, as no member has a date."""
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_STATE), json.dumps(contents.state, allow_nan=False))
        for number, array in enumerate(contents.arrays):
            with archive.open(
                zipfile.ZipInfo(_array_name(number)), "w", force_zip64=True
            ) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
        manifest = {"format": FORMAT, "version": VERSION, **contents.manifest}
        manifest["checksums"] = _checksums(archive)
        archive.writestr(zipfile.ZipInfo(_MANIFEST), json.dumps(manifest, indent=1))


def is_archive(path: Path) -> bool:
    """By its content; a damaged one can only go by its name."""
    with suppress(OSError, zipfile.BadZipFile):
        if path.is_file():  # reading a pipe would empty it
            with zipfile.ZipFile(path) as archive:
                return {_MANIFEST, _STATE} <= set(archive.namelist()) or path.suffix == ".model"
    return path.suffix == ".model"


def read_archive(file: IO[bytes]) -> Archive:
    size, most = file.seek(0, os.SEEK_END), _SHARE_OF_MEMORY * memory()
    if size > most:
        limit = f"half of this computer's memory, {most / MEGABYTE:,.0f} MB"
        raise DataError(f"The model file is too large: the limit is {limit}.")
    with as_damage(), zipfile.ZipFile(file) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > max(size, _MOST_UNPACKED_BYTES):
            raise DataError("The model file is too large: it unpacks to far more than its size.")
        manifest = _manifest(archive)
        if manifest["checksums"] != _checksums(archive):
            raise ValueError("its parts are not those that its manifest lists")
        arrays = []
        for number in range(len(manifest["checksums"]) - 1):
            with archive.open(_array_name(number)) as member:
                arrays.append(np.lib.format.read_array(member, allow_pickle=False))
                if member.read(1):  # the checksum is tested only at the end
                    raise ValueError("an array is longer than it says")
        return Archive(manifest, json.loads(archive.read(_STATE)), arrays)


@contextmanager
def as_damage() -> Iterator[None]:
    """Whatever a file holds, the person gets a sentence."""
    try:
        yield
    except DataError:
        raise
    except Exception as error:
        cause = quoted(str(error) or type(error).__name__)
        raise DataError(f"The model file is damaged, or is no model file: {cause}.") from None


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    with archive.open(_MANIFEST) as member:
        manifest: dict[str, Any] = json.loads(member.read(_MOST_MANIFEST_BYTES))
    if manifest["format"] != FORMAT or not manifest["version"] >= 1:
        raise ValueError("its manifest is of another format")
    if manifest["version"] > VERSION:
        raise DataError(
            f"The model file is from a newer recengine: it has format version {manifest['version']}"
            f", and this release reads up to version {VERSION}. Upgrade recengine to open it."
        )
    return manifest


def _checksums(archive: zipfile.ZipFile) -> dict[str, int]:
    return {each.filename: each.CRC for each in archive.infolist() if each.filename != _MANIFEST}


def _array_name(number: int) -> str:
    return f"arrays/{number}.npy"
