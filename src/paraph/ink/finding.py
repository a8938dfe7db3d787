"""The signatures in any picture: a plain crop, a close-up with print in it, or a whole document."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from paraph.errors import NoSignature
from paraph.ink.boxes import Spot, cut, surroundings
from paraph.ink.close_ups import close_up, dark_on_light, is_handwritten, is_small
from paraph.ink.lifting import lift
from paraph.ink.locating import locate
from paraph.ink.parting import Kinship, parted
from paraph.ink.triage import Kind, chances
from paraph.ink.views import marked, zoomed
from paraph.signature import Box, Floats, Pixels

UNSIGNED = "no signature was found on it. If it is signed, give the page and the region."
PLAIN_ENOUGH = 0.5
PERHAPS_A_DOCUMENT, SURELY_A_DOCUMENT = 0.3, 0.6
SURE = 0.58
"""A less sure box may be a printed caption, and counts only if it is handwritten."""
LAYOUT_SIDE = 384


def spots(gray: Pixels, kinship: Kinship) -> list[Spot]:
    """In reading order. A crop gives one; a picture without a signature raises `NoSignature`."""
    plain, _, document = chances(gray).tolist()
    if plain >= PLAIN_ENOUGH:
        scan, box = lift(gray)
        if several := parted(gray, scan.ink, box, kinship):
            return several
        if not is_small(box, gray) or chances(cut(gray, surroundings(box)))[Kind.PLAIN] >= PLAIN_ENOUGH:
            return [Spot(box, plain, scan, plain=True)]
    gray = dark_on_light(gray)
    marks = marked(zoomed(gray, LAYOUT_SIDE / max(gray.shape)))
    if several := parted(gray, marks, Box(0, 0, *gray.shape[::-1]), kinship):
        return several
    if document >= PERHAPS_A_DOCUMENT and (found := _detected(gray)):
        return found
    if document < SURELY_A_DOCUMENT:
        with suppress(NoSignature):
            spot = close_up(gray)
            several = parted(gray, spot.scan.ink, spot.box, kinship) if spot.scan else []
            return several or [replace(spot, confidence=spot.confidence * (1 - document))]
    raise NoSignature(UNSIGNED)


def _detected(gray: Pixels) -> list[Spot]:
    rows = locate(gray)
    rows = rows[[row[4] >= SURE or is_handwritten(gray, _box(row)) for row in rows]]
    return [Spot(_box(row), float(row[4])) for row in _in_reading_order(rows)]


def _box(corners: Floats) -> Box:
    left, top, right, bottom = (round(value) for value in corners[:4].tolist())
    return Box(left, top, max(1, right - left), max(1, bottom - top))


def _in_reading_order(found: Floats) -> Floats:
    """Row by row: a signature starts a new row when its middle lies below the one before it."""
    found = found[np.argsort(found[:, 1] + found[:, 3])]
    rows = np.cumsum((found[:, 1] + found[:, 3]) / 2 > np.roll(found[:, 3], 1))
    return found[np.lexsort((found[:, 0], rows))]
