"""The signatures in any picture: a plain crop, a close-up with print in it, or a whole document."""

from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from paraph.errors import NoSignature
from paraph.ink.boxes import Spot, cut, grown, surroundings, within
from paraph.ink.lifting import lift
from paraph.ink.locating import locate
from paraph.ink.paper import is_light_on_dark
from paraph.ink.parting import Kinship, parted
from paraph.ink.skew import cut_level, skew
from paraph.ink.stripping import penned, stripped
from paraph.ink.triage import Kind, chances
from paraph.ink.views import marked, resized, zoomed
from paraph.signature import Box, Floats, Pixels, Scan

UNSIGNED = "no signature was found on it. If it is signed, give the page and the region."
PLAIN_ENOUGH = 0.5
PERHAPS_A_DOCUMENT, SURELY_A_DOCUMENT = 0.3, 0.6
SURE, MOSTLY_PEN = 0.58, 0.7
"""A less sure box may be a printed caption, and counts only if stripping keeps this share of its ink."""
SMALL = 0.4
"""A signature under this share of its picture's width and height is too small for a glance to vouch for."""
LAYOUT_SIDE = 384
NOTHING_PRINTED = 0.96
"""If stripping keeps this share of a crop's ink, the crop is left exactly as it was."""


def spots(gray: Pixels, kinship: Kinship) -> list[Spot]:
    """In reading order. A crop gives one; a picture without a signature raises `NoSignature`."""
    plain, _, document = chances(gray).tolist()
    if plain >= PLAIN_ENOUGH:
        scan, box = lift(gray)
        if several := parted(gray, scan.ink, box, kinship):
            return several
        if not _is_small(box, gray) or chances(cut(gray, surroundings(box)))[Kind.PLAIN] >= PLAIN_ENOUGH:
            return [Spot(box, plain, scan, plain=True)]
    gray = _dark_on_light(gray)
    marks = marked(zoomed(gray, LAYOUT_SIDE / max(gray.shape)))
    if several := parted(gray, marks, Box(0, 0, *gray.shape[::-1]), kinship):
        return several
    if document >= PERHAPS_A_DOCUMENT and (found := _detected(gray)):
        return found
    if document < SURELY_A_DOCUMENT:
        with suppress(NoSignature):
            spot = close_up(gray)
            return [replace(spot, confidence=spot.confidence * (1 - document))]
    raise NoSignature(UNSIGNED)


def _detected(gray: Pixels) -> list[Spot]:
    rows = locate(gray)
    rows = rows[[row[4] >= SURE or _is_handwritten(gray, _box(row)) for row in rows]]
    return [Spot(_box(row), float(row[4])) for row in _in_reading_order(rows)]


def _is_handwritten(gray: Pixels, box: Box) -> bool:
    around = surroundings(box)
    near, inner = cut(gray, around), within(box, around)
    return _share(cut(penned(near), inner), cut(marked(near), inner)) >= MOSTLY_PEN


def close_up(gray: Pixels) -> Spot:
    """The one signature that fills much of the picture, without what is printed around it."""
    pen = penned(gray)
    scan, box = lift(stripped(gray, pen))
    confidence = float(cut(pen, box).max() / 255)
    if _is_small(box, gray):  # look again, closer
        return Spot(box, confidence, ink_at(gray, box))
    with suppress(NoSignature):  # with its box or line, it may not pass for handwriting
        untouched, whole = lift(gray)
        if _share(resized(cut(pen, whole), *untouched.ink.shape[::-1]), untouched.ink) >= NOTHING_PRINTED:
            return Spot(whole, confidence, untouched, plain=True)
    return Spot(box, confidence, scan)


def _share(pen: Pixels, ink: Pixels) -> float:
    """How much of the ink is the pen's."""
    return float(np.sum(ink[pen > 127]) / max(1, int(np.sum(ink))))


def _is_small(box: Box, gray: Pixels) -> bool:
    return max(box.width / gray.shape[1], box.height / gray.shape[0]) < SMALL


def ink_at(gray: Pixels, box: Box) -> Scan:
    """The signature in `box`, with the strokes that run out of it, and without writing that only reaches in."""
    around = surroundings(box)
    reach = grown(box, max(gray.shape) // 4, max(gray.shape) // 6)
    near = _dark_on_light(cut_level(gray, around, skew(_dark_on_light(cut(gray, reach)), within(box, reach))))
    pen = penned(near)
    count, labels = cv2.connectedComponents(cv2.threshold(pen, 80, 1, cv2.THRESH_BINARY)[1])
    slack = (box.width + box.height) // 30
    inner = box._replace(x=box.x - around.x, y=box.y - around.y)
    inside = np.bincount(cut(labels, grown(inner, slack, slack)).ravel(), minlength=count)
    belongs = inside >= 0.4 * np.bincount(labels.ravel(), minlength=count)
    return lift(stripped(near, pen * belongs[labels]))[0]


def _dark_on_light(gray: Pixels) -> Pixels:
    return cv2.bitwise_not(gray) if np.median(gray[::8, ::8]) < 128 and is_light_on_dark(gray) else gray


def _box(corners: Floats) -> Box:
    left, top, right, bottom = (round(value) for value in corners[:4].tolist())
    return Box(left, top, max(1, right - left), max(1, bottom - top))


def _in_reading_order(found: Floats) -> Floats:
    """Row by row: a signature starts a new row when its middle lies below the one before it."""
    found = found[np.argsort(found[:, 1] + found[:, 3])]
    rows = np.cumsum((found[:, 1] + found[:, 3]) / 2 > np.roll(found[:, 3], 1))
    return found[np.lexsort((found[:, 0], rows))]
