"""The signatures in any picture: a plain crop, a close-up with print in it, or a whole document."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from paraph.errors import NoSignature
from paraph.ink.boxes import Spot, box_of, cut, surroundings
from paraph.ink.close_ups import close_up, is_handwritten, is_small
from paraph.ink.desk import Outline, Sheet
from paraph.ink.layout import layout
from paraph.ink.lifting import lift
from paraph.ink.locating import locate
from paraph.ink.parting import Kinship, Writing, parted
from paraph.ink.polarity import dark_on_light
from paraph.ink.rules import is_ruled
from paraph.ink.survey import SURELY_A_DOCUMENT, Survey
from paraph.ink.triage import COLUMNS, Kind, chances
from paraph.ink.views import marks, zoomed
from paraph.signature import Box, Floats, Pixels

UNSIGNED = "no signature was found on it. If it is signed, give the page and the region."
PLAIN_ENOUGH, SURELY_PLAIN = 0.5, 0.95
"""Between these, a crop may hold a typed name, and counts as plain only if it is handwritten."""
ACROSS = 0.99
"""Ink that spans this share of a crop's width, and not of its height, may hold ruling that a glance has missed."""
PERHAPS_A_DOCUMENT = 0.3
SURE = 0.58
"""A less sure box may be a printed caption, and counts only if it is handwritten."""


def spots(survey: Survey, kinship: Kinship) -> list[Spot]:
    """In reading order. A crop gives one; a picture without a signature raises `NoSignature`."""
    gray, sheet, plain, document, _ = survey
    on_a_desk = sheet is not None and sheet.edge is not None
    if plain >= PLAIN_ENOUGH and not on_a_desk:
        scan, box = lift(gray)
        spot = Spot(box, plain, scan, plain=True)
        if several := parted(gray, spot, kinship):
            return several
        if _is_bare(gray, box, plain):
            return [spot]
    gray = dark_on_light(gray, sheet and sheet.outline)
    paper, place = (sheet.cleared(gray), sheet.outline) if sheet else (gray, Outline(Box(0, 0, *gray.shape[::-1])))
    writing = Writing(paper, written := layout(paper, place), place)
    close = not on_a_desk and document < PERHAPS_A_DOCUMENT and not is_small(Box(*cv2.boundingRect(written)), written)
    # Without a layout to read, the detector misses a lone signature or cuts it short.
    if found := writing.repeated(kinship) or (not close and writing.alone()):
        return found
    detect = partial(_detected, gray, sheet)
    detected = detect() if document >= PERHAPS_A_DOCUMENT else []
    if found := max(writing.far_apart(), detected, key=len):  # gaps alone leave near neighbours together
        return found
    if document < SURELY_A_DOCUMENT:
        with suppress(NoSignature):
            spot = close_up(paper)
            return parted(paper, spot, kinship) or [replace(spot, confidence=spot.confidence * (1 - document))]
    # From afar, the stripper takes a lone signature for small print.
    if document < PERHAPS_A_DOCUMENT and (found := [spot for spot in detect() if is_handwritten(gray, spot.box)]):
        return found
    raise NoSignature(UNSIGNED)


def _is_bare(gray: Pixels, box: Box, plain: float) -> bool:
    """Whether the box holds handwriting with nothing but paper around it: at a glance, or by what stripping keeps."""
    across = box.width / gray.shape[1] > ACROSS > box.height / gray.shape[0]
    if across and is_ruled(marks(zoomed(gray, COLUMNS / max(gray.shape)))):
        return False
    if is_small(box, gray):
        near = cut(gray, surroundings(box))
        if (plain := chances(near)[Kind.PLAIN]) < PLAIN_ENOUGH:
            with suppress(NoSignature):
                return close_up(near).plain
            return False
    return plain >= SURELY_PLAIN or is_handwritten(dark_on_light(gray), box)


def _detected(gray: Pixels, sheet: Sheet | None) -> list[Spot]:
    rows = locate(gray, sheet)
    rows = rows[[row[4] >= SURE or is_handwritten(gray, box_of(row)) for row in rows]]
    return [Spot(box_of(row), float(row[4])) for row in _in_reading_order(rows)]


def _in_reading_order(found: Floats) -> Floats:
    """Row by row: a signature starts a new row when its middle lies below the one before it."""
    found = found[np.argsort(found[:, 1] + found[:, 3])]
    rows = np.cumsum((found[:, 1] + found[:, 3]) / 2 > np.roll(found[:, 3], 1))
    return found[np.lexsort((found[:, 0], rows))]
