"""One signature seen from close by, and its ink without the print around it."""

from contextlib import suppress

import cv2
import numpy as np

from paraph.errors import NoSignature
from paraph.ink.boxes import Spot, cut, grown, surroundings, within
from paraph.ink.desk import Outline
from paraph.ink.lifting import lift
from paraph.ink.paper import is_light_on_dark
from paraph.ink.skew import cut_level, skew
from paraph.ink.stripping import penned, stripped
from paraph.ink.views import marked, resized
from paraph.signature import Box, Pixels, Scan

SMALL = 0.4
"""A signature under this share of its picture's width and height is too small for a glance to vouch for."""
NOTHING_PRINTED, SAME_EXTENT = 0.96, 0.85
"""If stripping keeps these shares of a crop's ink and of its box, the crop is left exactly as it was. A fold has
little ink, but reaches far."""
MOSTLY_PEN = 0.7
"""The share of a box's ink that stripping keeps if it is handwriting."""
LONG, LETTER_GAP = 3, 0.35
"""The least length of a long name, and the widest gap between its letters, in heights of its box."""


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


def ink_at(gray: Pixels, box: Box, looks: int = 3) -> Scan:
    """The signature in `box`, with the strokes that run out of it, and without writing that only reaches in."""
    around = surroundings(box)
    reach = grown(box, max(gray.shape) // 4, max(gray.shape) // 6)
    near = dark_on_light(cut_level(gray, around, skew(dark_on_light(cut(gray, reach)), within(box, reach))))
    pen = penned(near)
    count, labels, marks, _ = cv2.connectedComponentsWithStats(cv2.threshold(pen, 80, 1, cv2.THRESH_BINARY)[1])
    slack = (box.width + box.height) // 30
    inner = box._replace(x=box.x - around.x, y=box.y - around.y)
    inside = np.bincount(cut(labels, grown(inner, slack, slack)).ravel(), minlength=count)
    belongs = inside >= 0.4 * marks[:, cv2.CC_STAT_AREA]
    if looks > 1 and (longer := _run_on(inner, marks[1:], belongs[1:], pen.shape[1])):
        return ink_at(gray, box._replace(x=longer.x + around.x, width=longer.width), looks - 1)
    return lift(stripped(near, pen * belongs.take(labels)))[0]


def _run_on(box: Box, marks: np.ndarray, belongs: np.ndarray, columns: int) -> Box | None:
    """The box drawn out over letters that go on where its writing ends. The detector cuts long names short."""
    if box.width < LONG * box.height or not belongs.any():
        return None
    left, top, width, height, _ = marks.T
    right, in_row = left + width, np.minimum(top + height, box.y + box.height) - np.maximum(top, box.y)
    start, end = left[belongs].min(), right[belongs].max()
    letters = (in_row >= 0.75 * height) & (height >= box.height / 4) & ((left < start) | (right > end))
    letters &= np.maximum(left - end, start - right) <= LETTER_GAP * box.height
    start, end = int(left[belongs | letters].min()), int(right[belongs | letters].max())
    out_of_sight = start == 0 or end == columns
    return box._replace(x=start, width=end - start) if letters.any() or out_of_sight else None


def dark_on_light(gray: Pixels, sheet: Outline | None = None) -> Pixels:
    """Only the middle of a `sheet` is asked: on a dark desk, its light edges would pass for the ink."""
    paper = cut(gray, grown(sheet.box, -sheet.box.width // 6, -sheet.box.height // 6)) if sheet else gray
    return cv2.bitwise_not(gray) if np.median(paper[::8, ::8]) < 128 and is_light_on_dark(paper) else gray
