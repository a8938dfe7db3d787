"""One signature seen from close by, and its ink without the print around it."""

from contextlib import suppress

import numpy as np

from paraph.errors import NoSignature
from paraph.ink.boxes import Spot, cut, surroundings, within
from paraph.ink.lifting import lift
from paraph.ink.readings import ink_at
from paraph.ink.stripping import penned, stripped
from paraph.ink.views import marked, resized
from paraph.signature import Box, Pixels

SMALL = 0.4
"""A signature under this share of its picture's width and height is too small for a glance to vouch for."""
NOTHING_PRINTED, SAME_EXTENT = 0.96, 0.85
"""If stripping keeps these shares of a crop's ink and of its box, the crop is left exactly as it was. A fold has
little ink, but reaches far."""
MOSTLY_PEN = 0.7
"""The share of a box's ink that stripping keeps if it is handwriting."""


def is_handwritten(gray: Pixels, box: Box) -> bool:
    around = surroundings(box)
    near, inner = cut(gray, around), within(box, around)
    return _share(cut(penned(near), inner), cut(marked(near), inner)) >= MOSTLY_PEN


def close_up(gray: Pixels) -> Spot:
    """The one signature that fills much of the picture, without what is printed around it."""
    pen = penned(gray)
    scan, box = lift(stripped(gray, pen))
    confidence = float(cut(pen, box).max() / 255)
    if is_small(box, gray):  # look again, closer
        return Spot(box, confidence, ink_at(gray, box))
    with suppress(NoSignature):  # with its box or line, it may not pass for handwriting
        untouched, whole = lift(gray)
        kept = _share(resized(cut(pen, whole), *untouched.ink.shape[::-1]), untouched.ink)
        if kept >= NOTHING_PRINTED and box.width * box.height >= SAME_EXTENT * whole.width * whole.height:
            return Spot(whole, confidence, untouched, plain=True)
    return Spot(box, confidence, scan)


def _share(pen: Pixels, ink: Pixels) -> float:
    """How much of the ink is the pen's."""
    return float(np.sum(ink[pen > 127]) / max(1, int(np.sum(ink))))


def is_small(box: Box, gray: Pixels) -> bool:
    return max(box.width / gray.shape[1], box.height / gray.shape[0]) < SMALL
