"""From a picture of one signature to its ink alone."""

import math
from itertools import compress

import cv2
import numpy as np

from paraph.errors import NoSignature
from paraph.ink.boxes import beyond, cut, grown
from paraph.ink.edges import edge_lines, scraps
from paraph.ink.paper import SOLID, ink_of
from paraph.ink.quality import require_handwriting
from paraph.signature import Box, Pixels, Scan

WORKING_SIDE = 1100
"""Larger pictures are reduced to this: finer detail does not reach the matcher."""
MOSTLY_WRITING, BLACK = 0.85, 200
"""With this share of the picture's darkness in the writing, dirt above this ink level does not matter."""


def lift(gray: Pixels) -> tuple[Scan, Box]:
    """The ink of the one signature in `gray`, and its box there."""
    factor = _reduction(gray)
    ink = _own_ink(_reduced(gray))
    x, y, width, height = cv2.boundingRect(ink)
    if not width:
        raise NoSignature("there is no ink on it. Check that this is the signed side, and not too faint.")
    box = Box(x * factor, y * factor, width * factor, height * factor)
    margin = max(box.width, box.height) // 8 + 2 * factor
    around = grown(box, margin, margin)
    near = cut(gray, around)
    if _reduction(near) < factor:  # wide margins cost detail: look again, closer
        scan, box = lift(near)
        return scan, beyond(box, around)
    scan = Scan(ink[y : y + height, x : x + width].copy())
    require_handwriting(scan)
    return scan, box


def _own_ink(gray: Pixels) -> Pixels:
    """Without lines and dirt, and measured again if those were dark enough to make a pale pen look faint."""
    ink = ink_of(gray)
    if (lines := edge_lines(ink)) is not None:
        ink = ink_of(gray, lines)
    kept = without_dirt(ink)
    if cv2.norm(kept, cv2.NORM_L2SQR) >= MOSTLY_WRITING * cv2.norm(ink, cv2.NORM_L2SQR):
        return kept
    dirt = cv2.dilate(cv2.compare(ink - kept, BLACK, cv2.CMP_GT), np.ones((5, 5), np.uint8)) > 0
    return without_dirt(ink_of(gray, dirt if lines is None else dirt | lines))


def _reduction(gray: Pixels) -> int:
    return math.ceil(max(gray.shape) / WORKING_SIDE)


def _reduced(pixels: Pixels) -> Pixels:
    """At the size that ink is lifted from, with each pixel the mean of a whole square."""
    if (factor := _reduction(pixels)) == 1:
        return pixels
    rows, columns = (max(1, side // factor) for side in pixels.shape)
    return cv2.resize(pixels[: rows * factor, : columns * factor], (columns, rows), interpolation=cv2.INTER_AREA)


def without_dirt(ink: Pixels) -> Pixels:
    """The ink less dust, far-off marks and the shadow of the paper's edge."""
    marked = cv2.threshold(ink, SOLID - 1, 255, cv2.THRESH_BINARY)[1]
    outlines, family = cv2.findContours(marked, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return marked
    marks = [outline for outline, parent in zip(outlines, family[0, :, 3], strict=True) if parent < 0]
    boxes = np.array([cv2.boundingRect(mark) for mark in marks])
    perimeters = np.array([cv2.arcLength(mark, closed=True) + 1 for mark in marks])
    keep = _handwriting(boxes, perimeters, scraps(marks, boxes, ink.shape))
    cv2.drawContours(marked, list(compress(marks, ~keep)), -1, 0, cv2.FILLED)
    # Faint pixels count only beside a mark, where they are a stroke's soft edge or its tail.
    return cv2.bitwise_and(ink, cv2.dilate(marked, np.ones((3, 3), np.uint8)))


def _handwriting(boxes: np.ndarray, perimeters: np.ndarray, border: np.ndarray) -> np.ndarray:
    """Which marks belong to the signature: its long strokes, and the shorter ones near them."""
    corner, size = boxes[:, :2], boxes[:, 2:]
    length = size.max(axis=1)
    if border.all():
        return ~border
    bulk = np.where(border, 0, perimeters * length)
    keep = bulk >= 0.03 * bulk.max()
    for _ in range(4):  # a row of small letters is reached in steps
        low, high = corner[keep].min(axis=0), (corner + size)[keep].max(axis=0)
        span = (high - low).max()
        gap = np.maximum(np.maximum(low - corner - size, corner - high), 0).max(axis=1)
        # A dot counts only inside the signature: outside, it is as likely dust, and would move the box.
        reach = np.where(length < 0.03 * span, 0, np.minimum(3 * length, 0.3 * span))
        keep |= ~border & (length >= 0.012 * span) & (gap <= reach)
    return keep
