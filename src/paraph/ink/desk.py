"""Where a sheet lies on a desk or on a scanner's glass. The detector knows a layout only at the size of its page."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from paraph.ink.skew import cut_level, levelling
from paraph.ink.views import darkness, zoomed
from paraph.signature import Box, Floats, Pixels

SIDE = 160
ONE_TONE = 8
"""Paper whose tone varies by less fills its picture. Most scans and crops pay for no more than this test."""
SMALLEST = 0.1
"""The least share of the picture that a sheet covers."""
SQUARE = 0.8
"""A sheet fills this much of the rectangle around it, in spite of perspective and shadows."""
INSET = 2
"""How far the paper's edge may be off, in pixels of the picture at `SIDE`."""
DESK = 0.8
"""Surroundings of less than this share of the sheet's lightness are no paper, whatever their grain."""
STEP = 12
"""In tone, across a paper's edge. Where only the light falls off, it is less."""
SHARP = 0.9
"""With such a step along less of its rim, a patch may be only the lit part of the paper."""
STRAY_PRINT = 0.1
"""With more print than this around it, for each mark on it, it is a panel of a page and no sheet."""


class Outline(NamedTuple):
    """A rectangle, turned clockwise about its middle."""

    box: Box
    degrees: float = 0

    def scaled(self, factor: float) -> Outline:
        return self._replace(box=self.box.scaled(factor))

    def part(self, box: Box) -> Outline:
        """Where a box on the cut sheet lies in the picture."""
        middle = cv2.invertAffineTransform(levelling(*self)) @ [box.x + box.width / 2, box.y + box.height / 2, 1]
        return self._replace(box=box._replace(x=round(middle[0] - box.width / 2), y=round(middle[1] - box.height / 2)))

    def cut(self, gray: Pixels) -> Pixels:
        return cut_level(gray, *self)

    def holds(self, points: Floats) -> np.ndarray:
        """For each x and y in the picture, whether it is on the sheet."""
        matrix = levelling(*self)
        level = points @ matrix[:, :2].T + matrix[:, 2]
        return ((level >= 0) & (level < self.box[2:])).all(axis=1)

    def placed(self, boxes: Floats) -> Floats:
        """Corners on the cut sheet, in the picture. Ink seldom fills a box's corners, so only its middle is moved."""
        matrix = cv2.invertAffineTransform(levelling(*self))
        middles = (boxes[:, :2] + boxes[:, 2:]) / 2 @ matrix[:, :2].T + matrix[:, 2]
        halves = np.sqrt(np.square((boxes[:, 2:] - boxes[:, :2]) / 2) @ np.square(matrix[:, :2].T))
        return np.hstack([middles - halves, middles + halves])


class Sheet(NamedTuple):
    outline: Outline
    edge: Floats | None = None
    """If it surely lies on a desk, a polygon just inside the paper. Else the outline may be a shadow's."""
    alone: bool = False
    """Whether there is no print or writing around it."""

    def cleared(self, gray: Pixels) -> Pixels:
        """The picture with white for the desk, whose grain would pass for ink."""
        if self.edge is None:
            return gray
        desk = cv2.fillConvexPoly(np.full_like(gray, 255), np.rint(self.edge).astype(np.int32), 0)
        return cv2.bitwise_or(gray, desk, desk)


class Patch(NamedTuple):
    rim: np.ndarray
    area: float
    square: float
    sharp: float


def sheet_in(gray: Pixels) -> Sheet | None:
    """The rectangle that differs in tone from its surroundings and holds nearly all the print, if there is one."""
    step = max(gray.shape) // 40 + 1
    if np.ptp(cv2.dilate(gray[::step, ::step], np.ones((5, 5), np.uint8))) < ONE_TONE:
        return None
    zoom = SIDE / max(gray.shape)
    medium = zoomed(gray, 4 * zoom)
    small = zoomed(medium, 1 / 4)
    patch = max(_rectangles(small), key=lambda each: each.area * (each.square * each.sharp) ** 4, default=None)
    if patch is None:
        return None
    middle, sides, degrees = cv2.minAreaRect(patch.rim)
    quarters = round(degrees / 90)
    size = np.roll(sides, quarters) + 2
    corner = np.add(middle, 0.5) - size / 2
    outline = Outline(Box(*np.rint(np.array([*corner, *size]) / zoom).astype(int).tolist()), degrees - 90 * quarters)
    paper = cv2.fillConvexPoly(np.zeros_like(small), cv2.convexHull(patch.rim), 255)
    inner = cv2.erode(paper, np.ones((2 * INSET + 1,) * 2, np.uint8), borderValue=0)
    on_it = outline.holds(_print_in(medium) / (4 * zoom))
    if patch.sharp > SHARP and inner.any() and _lies_on_a_desk(small, paper):
        return Sheet(outline, (cv2.convexHull(cv2.findNonZero(inner)).reshape(-1, 2) + 0.5) / zoom, bool(on_it.all()))
    return Sheet(outline) if np.sum(~on_it) < STRAY_PRINT * np.sum(on_it) else None


def _print_in(gray: Pixels) -> np.ndarray:
    """The x and y of each dark mark."""
    dark = darkness(gray, 7)
    rows, columns = np.divmod(np.flatnonzero(dark > max(20, int(dark.max()) // 2)), dark.shape[1])
    return np.column_stack([columns, rows])


def _lies_on_a_desk(gray: Pixels, paper: Pixels) -> bool:
    """Whether it is darker on at least three sides. What a shadow leaves light reaches the picture's edges."""
    reached = sum(side.any() for side in (paper[0], paper[-1], paper[:, 0], paper[:, -1]))
    return bool(reached <= 1 and cv2.mean(gray, ~paper)[0] < DESK * cv2.mean(gray, paper)[0])


def _rectangles(gray: Pixels) -> Iterator[Patch]:
    """Patches that are lighter or darker than some tone or, for uneven light, that have no step in theirs."""
    wide, narrow = np.ones((5, 5), np.uint8), np.ones((3, 3), np.uint8)
    paper = cv2.morphologyEx(gray, cv2.MORPH_CLOSE, wide)
    steps = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, narrow)
    tones = np.unique(np.percentile(paper[::3, ::3], np.arange(4, 95, 6)).round())
    lighter = [cv2.compare(paper, tone, cv2.CMP_GT) for tone in ((tones[1:] + tones[:-1]) / 2).tolist()]
    even = [cv2.compare(steps, share * STEP, cv2.CMP_LT) for share in (0.6, 1, 2, 3)]
    sharp = np.minimum(cv2.dilate(steps, narrow, borderValue=255) / STEP, 1)
    for mask in *lighter, *map(cv2.bitwise_not, lighter), *even:
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, wide)
        for rim in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            area = -cv2.contourArea(rim, oriented=True)  # a hole's is negative
            large = area >= SMALLEST * gray.size and np.all(cv2.boundingRect(rim)[2:] < np.array(gray.shape[::-1]))
            if large and (square := area / np.prod(cv2.minAreaRect(rim)[1])) > SQUARE:
                yield Patch(rim, area, square, sharp[rim[:, 0, 1], rim[:, 0, 0]].mean())
