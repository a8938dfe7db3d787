"""Take lines, boxes, print, stamps, patterns and wear off a signature, and keep the strokes that cross them."""

import math
from pathlib import Path

import cv2
import numpy as np

from paraph import models
from paraph.ink.rules import without_rules
from paraph.ink.views import darkness, joined_to, marks, resized, zoomed
from paraph.signature import Floats, Pixels

AREA = 58_000
"""The pixels in a close-up as the network sees it."""
BLOCK = 16
LONGEST = 768
WEIGHTS = models.FOLDER / "stripper.onnx"
DOUBTFUL, LIKELY, SURE = 80, 150, 235
_KEPT = np.rint(np.interp(np.arange(256), [DOUBTFUL, LIKELY], [0, 255])).astype(np.uint8)


def penned(gray: Pixels, weights: Path = WEIGHTS) -> Pixels:
    """For each pixel of a close-up, from 0 to 255, how sure it is that the pen touched it."""
    zoom = min(math.sqrt(AREA / gray.size), LONGEST / max(gray.shape))
    # A small picture's strokes are soft already, and a linear enlargement would blur them further.
    view = marks(
        cv2.resize(gray, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC) if zoom > 1 else zoomed(gray, zoom)
    )
    rows, columns = view.shape
    padded = np.pad(view, [(0, -rows % BLOCK), (0, -columns % BLOCK)])
    odds: Floats = models.network(weights).run(None, {"marks": padded[None, None]})[0][0, 0, :rows, :columns]
    pen = np.rint(127.5 * (1 + np.tanh(odds / 2))).astype(np.uint8)
    return resized(_without_crumbs(without_rules(view, pen)), *gray.shape[::-1])


def _without_crumbs(pen: Pixels) -> Pixels:
    """A doubtful mark counts only where it joins a sure one. Alone it is likely print, and would widen the box."""
    return pen * joined_to(pen > SURE, cv2.compare(pen, DOUBTFUL, cv2.CMP_GT))


def stripped(gray: Pixels, pen: Pixels) -> Pixels:
    """The close-up as it would be on white paper, given where the `pen` was."""
    ink = cv2.multiply(darkness(gray, max(15, max(gray.shape) // 18)), cv2.LUT(pen, _KEPT), scale=1 / 255)
    if (strokes := ink[pen > 127]).size:  # where a pale pen crosses black print, the stroke stays pale
        ink = np.minimum(ink, np.uint8(np.percentile(strokes, 90)))
    return cv2.bitwise_not(ink)
