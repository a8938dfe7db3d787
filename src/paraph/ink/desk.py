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

    def cleared(self, gray: Pixels) -> Pixels:
        """The picture with white for the desk, whose grain would pass for ink."""
        if self.edge is None:
            return gray
        desk = cv2.fillConvexPoly(np.full_like(gray, 255), np.rint(self.edge).astype(np.int32), 0)
        return cv2.bitwise_or(gray, desk, desk)


def sheet_in(gray: Pixels) -> Sheet | None:
    """The rectangle that differs in tone from its surroundings and holds nearly all the print, if there is one."""
    step = max(gray.shape) // 40 + 1
    if np.ptp(cv2.dilate(gray[::step, ::step], np.ones((5, 5), np.uint8))) < ONE_TONE:
        return None
    zoom = SIDE / max(gray.shape)
    medium = zoomed(gray, 4 * zoom)
    small = zoomed(medium, 1 / 4)
    if (patch := max(_rectangles(small), key=lambda each: each[0], default=(0, None))[1]) is None:
        return None
    middle, sides, degrees = cv2.minAreaRect(patch)
    quarters = round(degrees / 90)
    size = np.roll(sides, quarters) + 2
    corner = np.add(middle, 0.5) - size / 2
    outline = Outline(Box(*np.rint(np.array([*corner, *size]) / zoom).astype(int).tolist()), degrees - 90 * quarters)
    if _lies_on_a_desk(small, hull := cv2.convexHull(patch)):
        return Sheet(outline, ((hull[:, 0] - middle) * (1 - 2 * INSET / min(sides)) + middle + 0.5) / zoom)
    dark = darkness(medium, 7)
    on_it = outline.holds(np.argwhere(dark > max(20, int(dark.max()) // 2))[:, ::-1] / (4 * zoom))
    return Sheet(outline) if np.sum(~on_it) < STRAY_PRINT * np.sum(on_it) else None


def _lies_on_a_desk(gray: Pixels, hull: np.ndarray) -> bool:
    """Whether it is darker on at least three sides. What a shadow leaves light reaches the picture's edges."""
    paper = cv2.fillConvexPoly(np.zeros_like(gray), hull, 255)
    reached = sum(side.any() for side in (paper[0], paper[-1], paper[:, 0], paper[:, -1]))
    return bool(reached <= 1 and cv2.mean(gray, ~paper)[0] < DESK * cv2.mean(gray, paper)[0])


def _rectangles(gray: Pixels) -> Iterator[tuple[float, np.ndarray]]:
    """Patches lighter or darker than some tone, each with how large and how square it is."""
    square = np.ones((5, 5), np.uint8)
    paper = cv2.morphologyEx(gray, cv2.MORPH_CLOSE, square)
    tones = np.unique(np.percentile(paper[::3, ::3], np.arange(4, 95, 6)).round())
    for tone in ((tones[1:] + tones[:-1]) / 2).tolist():
        lighter = cv2.compare(paper, tone, cv2.CMP_GT)
        for mask in lighter, ~lighter:
            mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, square)
            for patch in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
                area = cv2.contourArea(patch)
                if area >= SMALLEST * gray.size and np.all(cv2.boundingRect(patch)[2:] < np.array(gray.shape[::-1])):
                    rectangle = cv2.minAreaRect(patch)
                    if (filled := area / (rectangle[1][0] * rectangle[1][1])) > SQUARE:
                        yield filled**2 * area, patch
