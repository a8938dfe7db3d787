"""Which handwriting in and around a box is the signature. Where that is in doubt, the references choose."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Self

import cv2
import numpy as np

from paraph.errors import NoSignature
from paraph.ink.boxes import cut, grown, surroundings, within
from paraph.ink.lifting import lift
from paraph.ink.polarity import dark_on_light
from paraph.ink.skew import cut_level, skew
from paraph.ink.stripping import penned, stripped
from paraph.ink.views import darkness
from paraph.signature import Box, Pixels, Scan

INSIDE = 0.4
"""A mark with this share of its ink in the box belongs to it."""
LONG, LETTER_GAP = 3, 0.35
"""The least length of a long name, and the widest gap between its letters, in heights of its box."""
LOOKS = 3
INITIAL = 0.7
"""The width, in heights of the box, of a letter that runs out of sight."""
WORTH_A_READING = 0.03
"""The least share of the ink by which two readings differ."""


class Marks:
    """The pen's marks in and around a box."""

    def __init__(self, gray: Pixels, box: Box) -> None:
        self.gray, self.box, around = gray, box, surroundings(box)
        reach = grown(box, max(gray.shape) // 4, max(gray.shape) // 6)
        self._near = dark_on_light(cut_level(gray, around, skew(dark_on_light(cut(gray, reach)), within(box, reach))))
        self._pen = penned(self._near)
        count, self._labels, stats, middles = cv2.connectedComponentsWithStats((self._pen > 80).view(np.uint8))
        slack = (box.width + box.height) // 30
        inner = grown(box._replace(x=box.x - around.x, y=box.y - around.y), slack, slack)
        left, top, self.width, self.height, self.area = stats[1:].T
        self.left, self.top, self.middle = left + around.x, top + around.y, middles[1:, 1] + around.y
        self.right, self.bottom = self.left + self.width, self.top + self.height
        self.belongs = np.bincount(cut(self._labels, inner).ravel(), minlength=count)[1:] >= INSIDE * self.area
        self._at_edge = (left == 0) | (left + self.width == around.width)

    @classmethod
    def at(cls, gray: Pixels, box: Box, looks: int = LOOKS) -> Self:
        marks = cls(gray, box)
        return cls.at(gray, longer, looks - 1) if looks > 1 and (longer := marks._run_on()) else marks

    def ink(self, chosen: np.ndarray | None = None) -> Scan:
        """With the strokes that run out of the box, and without writing that only reaches in."""
        kept = np.append(False, self.belongs if chosen is None else chosen)
        return lift(stripped(self._near, self._pen * kept.take(self._labels)))[0]

    def weight(self) -> int:
        """The darkness of all that the pen touched."""
        return int(darkness(self._near)[self._pen > 127].sum())

    def other_readings(self) -> Iterator[tuple[Box, Scan]]:
        """With the writing next to the box, and without what may belong to the row above."""
        with suppress(NoSignature):
            if wider := self._with_neighbours():
                yield wider, Marks(self.gray, wider).ink()
        with suppress(NoSignature):
            if self._matters(aloft := self._aloft()):
                yield self.box, self.ink(self.belongs & ~aloft)

    def _matters(self, chosen: np.ndarray) -> bool:
        return bool(self.area[chosen].sum() > WORTH_A_READING * self.area[self.belongs].sum())

    def _in_row(self) -> np.ndarray:
        """The share of each mark's height that lies beside the box."""
        return (np.minimum(self.bottom, self.box.y + self.box.height) - np.maximum(self.top, self.box.y)) / self.height

    def _run_on(self) -> Box | None:
        """The box drawn out over letters that go on where its writing ends. The detector cuts long names short."""
        box, left, right = self.box, self.left, self.right
        if box.width < LONG * box.height or not self.belongs.any():
            return None
        start, end = left[self.belongs].min(), right[self.belongs].max()
        letters = (self._in_row() >= 0.75) & (self.height >= box.height / 4) & ((left < start) | (right > end))
        letters &= np.maximum(left - end, start - right) <= LETTER_GAP * box.height
        name = self.belongs | letters
        start, end = int(left[name].min()), int(right[name].max())
        return box._replace(x=start, width=end - start) if letters.any() or self._at_edge[name].any() else None

    def _with_neighbours(self) -> Box | None:
        """The box drawn out over what may be an initial beside it, or a flourish under it."""
        x, y, width, height = self.box
        beside = ~self.belongs & (self._in_row() >= 0.6) & (self.height >= height / 4)
        under = ~self.belongs & (self.middle > y + height) & (self.width >= width / 4)
        if not self._matters(chosen := beside | under):
            return None
        hidden = round(INITIAL * height) * self._at_edge
        left = int(np.min(np.where(self.left < x, self.left - hidden, x)[chosen]))
        right = int(np.max(np.where(self.right > x + width, self.right + hidden, x + width)[chosen]))
        return Box(left, y, right - left, int(self.bottom[under].max(initial=y + height)) - y)

    def _aloft(self) -> np.ndarray:
        """The marks that end above the middle of the ink."""
        return self.belongs & (self.bottom < np.average(self.middle, weights=self.area * self.belongs))


def ink_at(gray: Pixels, box: Box) -> Scan:
    return Marks.at(gray, box).ink()
