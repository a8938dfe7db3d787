"""The template on disk: a zip of one JSON header, the references' ink as PNG, and plain arrays."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from paraph.decision.calibration import Calibration
from paraph.enrolment import Reference
from paraph.errors import ParaphError, TooLarge, Unreadable
from paraph.files import PathLike
from paraph.results import Reason
from paraph.signature import Pixels, Scan
from paraph.trace import Trace

FORMAT = 1
HEADER = "paraph.json"
MAX_REFERENCES = 50
MAX_UNPACKED = 256 * 2**20
MAX_INK_PIXELS = 16_000_000


class Contents(NamedTuple):
    references: Sequence[Reference]
    method: str
    options: Mapping[str, Any]
    reasons: Sequence[Reason]
    calibration: Calibration | None
    descriptions: dict[str, Sequence[Any]]
    """A cache, by the name of the model that made it. Any other model starts again from the references."""


class _StoredScan(Scan):
    """Decoded on first use. A verdict looks at the ink of one reference, and decoding all would double its time."""

    def __init__(self, png: bytes) -> None:
        object.__setattr__(self, "png", png)

    png: bytes

    @cached_property
    def ink(self) -> Pixels:
        with _parsing():
            image = Image.open(io.BytesIO(self.png), formats=["PNG"])
            if image.mode != "L" or math.prod(image.size) > MAX_INK_PIXELS:
                raise ValueError("not cleaned ink")
            return np.asarray(image)


def is_template(path: PathLike) -> bool:
    """Whether a file begins as a template does: as a zip whose first entry is the header."""
    try:
        with Path(path).open("rb") as file:
            start = file.read(64)
    except OSError, ValueError:
        return False  # whoever reads it next names the cause
    return start.startswith(b"PK") and start[30:].startswith(HEADER.encode())


def encode(contents: Contents) -> bytes:
    members: dict[str, bytes] = {}

    def keep(name: str, value: np.ndarray) -> str:
        buffer = io.BytesIO()
        if name.endswith(".png"):
            Image.fromarray(value).save(buffer, "PNG", compress_level=3)
        else:
            np.save(buffer, value, allow_pickle=False)
        members[name] = buffer.getvalue()
        return name

    def entry(index: int, signature: Scan | Trace) -> dict[str, Any]:
        if isinstance(signature, Scan):
            return {"scan": keep(f"references/{index}.png", signature.ink)}
        return {"trace": {key: keep(f"references/{index}.{key}.npy", a) for key, a in signature.arrays().items()}}

    header = {
        "format": FORMAT,
        "method": contents.method,
        "options": contents.options,
        "reasons": [reason.to_dict() for reason in contents.reasons],
        "calibration": contents.calibration and replace(contents.calibration, seen=()).to_json(),  # they can be many
        "references": [{"name": r.name} | entry(i, r.signature) for i, r in enumerate(contents.references)],
        "descriptions": {
            model: [keep(f"descriptions/{number}.{index}.npy", array) for index, array in enumerate(arrays)]
            for number, (model, arrays) in enumerate(contents.descriptions.items())
            if all(isinstance(array, np.ndarray) for array in arrays)
        },
    }
    header["checksum"] = _checksum(header, [zlib.crc32(data) for data in members.values()])
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in ({HEADER: json.dumps(header, indent=1).encode()} | members).items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()


def _checksum(header: dict[str, Any], members: list[int]) -> int:
    """Ties the cache to the references. If either was edited, the cache is dropped."""
    return zlib.crc32(json.dumps([header["references"], header["descriptions"], members]).encode())


def decode(data: bytes) -> Contents:
    with _parsing(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise TooLarge(f"it unpacks to more than {MAX_UNPACKED // 2**20} MB, which no template does.")
        return _contents(archive)


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except ParaphError:
        raise
    except Exception as error:  # a damaged file can fail in zipfile, zlib, JSON, NumPy or Pillow
        raise Unreadable("not a Paraph template, or a damaged one. Make it again with `paraph enroll`.") from error


def _contents(archive: zipfile.ZipFile) -> Contents:
    header = json.loads(archive.read(HEADER))
    if header["format"] != FORMAT:
        raise Unreadable(f"a template of format {header['format']}, and this Paraph reads {FORMAT}. Upgrade Paraph.")

    def array(name: str) -> np.ndarray:
        return np.load(io.BytesIO(archive.read(name)), allow_pickle=False)

    def signature(entry: dict[str, Any]) -> Scan | Trace:
        if "trace" in entry:
            return Trace(**{key: array(name) for key, name in entry["trace"].items()})
        return _StoredScan(archive.read(entry["scan"]))

    if not 1 <= len(header["references"]) <= MAX_REFERENCES:
        raise ValueError("too few or too many references")
    members = [member.CRC for member in archive.infolist() if member.filename != HEADER]
    cache = header["descriptions"] if header["checksum"] == _checksum(header, members) else {}
    return Contents(
        [Reference(str(entry["name"]), signature(entry)) for entry in header["references"]],
        str(header["method"]),
        dict(header["options"]),
        [Reason(str(reason["code"]), str(reason["message"])) for reason in header["reasons"]],
        Calibration.from_json(header["calibration"]) if header["calibration"] else None,
        {model: [array(name) for name in names] for model, names in cache.items()},
    )
