"""The signatures in any picture: a plain crop, a close-up with print in it, or a whole document."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from paraph.errors import NoSignature
from paraph.ink.boxes import Spot, box_of, cut, surroundings
from paraph.ink.close_ups import close_up, dark_on_light, is_handwritten, is_small
from paraph.ink.desk import Outline, outline
from paraph.ink.layout import layout
from paraph.ink.lifting import lift
from paraph.ink.locating import locate
from paraph.ink.parting import Kinship, Writing, parted
from paraph.ink.triage import Kind, chances
from paraph.signature import Box, Floats, Pixels

UNSIGNED = "no signature was found on it. If it is signed, give the page and the region."
PLAIN_ENOUGH = 0.5
PERHAPS_A_DOCUMENT, SURELY_A_DOCUMENT = 0.3, 0.6
SURE = 0.58
"""A less sure box may be a printed caption, and counts only if it is handwritten."""


def spots(gray: Pixels, kinship: Kinship) -> list[Spot]:
    """In reading order. A crop gives one; a picture without a signature raises `NoSignature`."""
    plain, _, document = chances(gray).tolist()
    if plain >= PLAIN_ENOUGH:
        scan, box = lift(gray)
        spot = Spot(box, plain, scan, plain=True)
        if several := parted(gray, spot, kinship):
            return several
        if not is_small(box, gray) or _is_bare(cut(gray, surroundings(box))):
            return [spot]
    gray = dark_on_light(gray)
    sheet = outline(gray)
    paper = sheet or Outline(Box(0, 0, *gray.shape[::-1]))
    writing = Writing(gray, layout(gray, paper), paper)
    if repeated := writing.repeated(kinship):
        return repeated
    detected = _detected(gray, sheet) if document >= PERHAPS_A_DOCUMENT else []
    found = max(writing.far_apart(), detected, key=len)  # gaps alone leave near neighbours together
    # The detector cuts short a signature that fills its picture.
    fills = len(found) == 1 and not is_small(found[0].box, gray) and writing.is_alone()
    if fills or (not found and document < SURELY_A_DOCUMENT):
        with suppress(NoSignature):
            spot = close_up(gray)
            confidence = found[0].confidence if found else spot.confidence * (1 - document)
            return parted(gray, spot, kinship) or [replace(spot, confidence=confidence)]
    if found:
        return found
    raise NoSignature(UNSIGNED)


def _is_bare(gray: Pixels) -> bool:
    """Whether a signature has nothing but paper around it: at a glance, or else by what stripping keeps."""
    with suppress(NoSignature):
        return bool(chances(gray)[Kind.PLAIN] >= PLAIN_ENOUGH or close_up(gray).plain)
    return False


def _detected(gray: Pixels, sheet: Outline | None) -> list[Spot]:
    rows = locate(gray, sheet)
    rows = rows[[row[4] >= SURE or is_handwritten(gray, box_of(row)) for row in rows]]
    return [Spot(box_of(row), float(row[4])) for row in _in_reading_order(rows)]


def _in_reading_order(found: Floats) -> Floats:
    """Row by row: a signature starts a new row when its middle lies below the one before it."""
    found = found[np.argsort(found[:, 1] + found[:, 3])]
    rows = np.cumsum((found[:, 1] + found[:, 3]) / 2 > np.roll(found[:, 3], 1))
    return found[np.lexsort((found[:, 0], rows))]
