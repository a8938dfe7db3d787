"""What a registry needs of a signature besides its verdict: a digest for the log, and bytes to keep."""

import hashlib
import io
import os
from compression import zstd
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from paraph.errors import naming
from paraph.reading import Source, name_of, read_bytes
from paraph.registry.records import MAX_NAME, storable
from paraph.signature import Scan
from paraph.trace import Trace


class NamedBytes(io.BytesIO):
    """A file in memory, which messages can call by its name."""

    def __init__(self, data: bytes, name: str) -> None:
        super().__init__(data)
        self.name = name


class Input(NamedTuple):
    """A source that was read once, so that what is judged is what was digested."""

    source: Source
    name: str
    digest: str
    """SHA-256 of the file, or of the numbers of what came as no file."""

    @classmethod
    def of(cls, source: Source, fallback: str = "the questioned signature") -> Input:
        name = name_of(source, fallback)
        if isinstance(source, Scan | Trace | Image.Image | np.ndarray):
            return cls(source, name, digest_of(source))
        with naming(name):
            data = read_bytes(source)
        return cls(NamedBytes(data, name), name, hashlib.sha256(data).hexdigest())


def digest_of(signature: Scan | Trace | Image.Image | np.ndarray) -> str:
    """Of the numbers alone, so the same for one picture in any lossless format."""
    if isinstance(signature, Trace):
        return digest_of(np.stack([signature.x, signature.y]))
    pixels = np.asarray(signature.ink if isinstance(signature, Scan) else signature)
    return hashlib.sha256(pixels.tobytes()).hexdigest()


def item_of(source: object) -> str | None:
    """Names a file on disk until it is written again. Judging it twice is a second look, and no replay."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = Path(source).resolve()
    return f"{path}@{path.stat().st_mtime_ns}"


def label(name: str) -> str:
    """A file's name without where it lay."""
    return storable(Path(name).name or name)[-MAX_NAME:]


def pack(signature: Scan | Trace) -> bytes:
    """Plain arrays under Zstandard, which is several times as quick as PNG and no larger."""
    buffer = io.BytesIO()
    if isinstance(signature, Scan):  # an archive around its one array would take as long as compressing it
        np.save(buffer, signature.ink, allow_pickle=False)
    else:
        np.savez(buffer, allow_pickle=False, **signature.arrays())
    return zstd.compress(buffer.getvalue(), level=1)


def unpack(data: bytes) -> Scan | Trace:
    arrays = np.load(io.BytesIO(zstd.decompress(data)), allow_pickle=False)
    if isinstance(arrays, np.ndarray):
        return Scan(arrays)
    with arrays:
        return Trace(**arrays)
