"""Other writers' signatures, which a classifier learns to tell a signer from."""

import math
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from paraph import models
from paraph.crops import signature_of
from paraph.errors import ParaphError, Unreadable, Unsuitable
from paraph.ink.drawing import as_scan
from paraph.reading import files_in
from paraph.signature import Scan

SHIPPED = models.FOLDER / "background.tif"
"""The cleaned ink of invented writers, one a page."""
FEWEST, MOST = 5, 300


@lru_cache(maxsize=4)
def background(folder: str = "") -> list[Scan]:
    """The signatures that ship, or those in `folder` and its subfolders: at most `MOST`, taken evenly."""
    if not folder:
        return [Scan(ink) for ink in cv2.imdecodemulti(np.fromfile(SHIPPED, np.uint8), cv2.IMREAD_GRAYSCALE)[1]]
    root = Path(folder)
    if not root.is_dir():
        raise Unreadable(f"{folder}: no such folder. The option background names one of other people's signatures.")
    files, scans = _files_under(root), []
    for file in files[:: math.ceil(len(files) / MOST) or 1]:
        with suppress(ParaphError):  # a corpus also holds its manifest and notes
            scans.append(as_scan(signature_of(file)))
    if len(scans) < FEWEST:
        raise Unsuitable(f"{folder}: a background needs {FEWEST} or more signatures, and it holds {len(scans)}.")
    return scans


def _files_under(folder: Path) -> list[Path]:
    inner = sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith("."))
    return files_in(folder) + [file for each in inner for file in _files_under(each)]
