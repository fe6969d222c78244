"""Pickle, cloudpickle and joblib files, compressed or not. Loading one can run any code."""

import bz2
import io
import lzma
import re
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import joblib

from reporter.models.fitted import FittedModel
from reporter.models.loaders.loader import Loader, ModelFile, Trust, demand_trust
from reporter.models.loaders.python_objects import restore

_PICKLE = re.compile(rb"\x80[\x02-\x05]|[(\]}dlpq\d\n\x00]*c[\w.]+\n[\w.]+\n")
_LZ4 = (b"\x04\x22\x4d\x18",)
_COMPRESSED: dict[tuple[bytes, ...], Callable[[bytes], bytes]] = {
    (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda"): zlib.decompress,
    (b"\x1f\x8b",): partial(zlib.decompress, wbits=31),
    (b"BZh",): bz2.decompress,
    (b"\xfd7zXZ", b"\x5d\x00"): lzma.decompress,
}


def _recognises(content: bytes) -> bool:
    return bool(_PICKLE.match(content)) or any(content.startswith(m) for m in (*_COMPRESSED, _LZ4))


def _load(file: ModelFile, trust: Trust) -> FittedModel:
    demand_trust(trust, f"{file.path.name} is a pickle, and loading it runs code chosen by its author.")
    return restore(file.path, LOADER.format, partial(_unpickle, file.content), partial(_plain, file.content))


def _unpickle(content: bytes) -> Any:
    # joblib reads plain pickles too.
    return joblib.load(io.BufferedReader(io.BytesIO(content)))


def _plain(content: bytes) -> bytes:
    return next(
        (unpack(content) for marks, unpack in _COMPRESSED.items() if content.startswith(marks)), content
    )


LOADER = Loader("a pickle or joblib file", _recognises, _load)
