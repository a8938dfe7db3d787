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


def outline(gray: Pixels) -> Outline | None:
    """The rectangle that differs in tone from its surroundings and holds nearly all the print, if there is one."""
    step = max(gray.shape) // 40 + 1
    if np.ptp(cv2.dilate(gray[::step, ::step], np.ones((5, 5), np.uint8))) < ONE_TONE:
        return None
    zoom = SIDE / max(gray.shape)
    medium = zoomed(gray, 4 * zoom)
    if not (rectangles := list(_rectangles(zoomed(medium, 1 / 4)))):
        return None
    _, (middle, sides, degrees) = max(rectangles)
    quarters = round(degrees / 90)
    size = np.roll(sides, quarters) + 2
    corner = np.add(middle, 0.5) - size / 2
    sheet = Outline(Box(*np.rint(np.array([*corner, *size]) / zoom).astype(int).tolist()), degrees - 90 * quarters)
    dark = darkness(medium, 7)
    on_it = sheet.holds(np.argwhere(dark > max(20, int(dark.max()) // 2))[:, ::-1] / (4 * zoom))
    return sheet if np.sum(~on_it) < STRAY_PRINT * np.sum(on_it) else None


def _rectangles(gray: Pixels) -> Iterator[tuple[float, cv2.typing.RotatedRect]]:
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
                        yield filled**2 * area, rectangle
