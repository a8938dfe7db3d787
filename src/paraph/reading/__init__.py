"""From whatever the user gives to pages or a trace. The content decides the format, never the name."""

import io
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from paraph.errors import TooLarge, Unreadable, WrongCall
from paraph.files import PathLike
from paraph.reading import images
from paraph.signature import Page, Scan
from paraph.trace import Trace

type Source = PathLike | bytes | BinaryIO | Image.Image | np.ndarray | Scan | Trace

MAX_BYTES = 256 * 2**20


def name_of(source: object, fallback: str) -> str:
    """What to call `source` in a message: its path, or the `name` of an open file."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return os.fsdecode(name) if isinstance(name, str | os.PathLike) else fallback


def files_in(folder: Path) -> list[Path]:
    """A folder's files in natural order, less what operating systems leave there."""
    litter = {"thumbs.db", "desktop.ini"}
    paths = (path for path in folder.iterdir() if not path.name.startswith(".") and path.name.lower() not in litter)
    return sorted((path for path in paths if path.is_file()), key=lambda path: natural_order(path.name))


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts 2 before 10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]


def read(source: Source, page: int | None = None) -> Iterator[Page | Scan | Trace]:
    """The pages of a picture or document, one at a time or only that `page`, or its one trace."""
    match source:
        case Scan() | Trace():
            yield source
        case Image.Image():
            yield images.page_of(source)
        case np.ndarray():
            yield replace(images.page_of(images.from_array(source)), colours=None)  # its channels may be in any order
        case _:
            yield from _decode(read_bytes(source), page)


def read_bytes(source: PathLike | bytes | BinaryIO, limit: int = MAX_BYTES) -> bytes:
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).open("rb") as file:
                return read_bytes(file, limit)
        if isinstance(source, bytes | bytearray | memoryview):
            data = bytes(source)
        elif hasattr(source, "read") and not isinstance(source, io.TextIOBase):
            if source.seekable():
                source.seek(0)  # a file that was just written to, or is given twice, is still meant whole
            data = source.read(limit + 1)
        else:
            kind = type(source).__name__
            raise WrongCall(f"a {kind} is no signature. Give a path, bytes, a binary file, an image or an array.")
    except WrongCall:
        raise
    except (OSError, ValueError) as error:
        raise Unreadable(f"cannot be opened ({getattr(error, 'strerror', None) or error}). Check the path.") from error
    if len(data) > limit:
        raise TooLarge(f"the file is larger than the limit of {limit // 2**20} MB. Crop it or split it.")
    return data


def _decode(data: bytes, page: int | None) -> Iterator[Page | Trace]:
    if not data:
        raise Unreadable("the file is empty. Save or send it again.")
    if image := images.open_image(data):
        yield from images.pages_of(image, page)
    elif b"%PDF-" in data[:1024]:
        from paraph.reading.pdf import read_pdf

        yield from read_pdf(data, page)
    else:
        from paraph.reading.traces import read_trace

        if (trace := read_trace(data)) is None:
            raise Unreadable(
                "not a picture, PDF or pen trace that Paraph reads, or a damaged one. Save it again as PNG or JPEG."
            )
        yield trace
