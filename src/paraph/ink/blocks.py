"""Where blank paper parts writing into blocks: first into rows, and then each row into what stands side by side."""

from itertools import pairwise

import cv2
import numpy as np

from paraph.signature import Box, Pixels

DUST, LIGHT = 0.01, 0.25
"""Shares of the heaviest band's ink. Dust is ignored, and a light band, such as an underline, joins a neighbour."""


class Rows:
    """Writing, parted by gaps of at least `down` times its height."""

    def __init__(self, marks: Pixels, down: float) -> None:
        by_row = _sums(marks, axis=1)
        self._height = max((bottom - top for top, bottom in _bands(by_row, 1)), default=0)
        rows = ((top, marks[top:bottom]) for top, bottom in _bands(by_row, down * self._height))
        self._rows = [(top, row, _sums(row, axis=0)) for top, row in rows]

    def blocks(self, across: float) -> list[Box]:
        """In reading order, parted by gaps of at least `across` times the height of the writing."""
        found = []
        for top, row, by_column in self._rows:
            for left, right in _bands(by_column, across * self._height):
                x, y, *size = cv2.boundingRect(row[:, left:right])
                found.append(Box(left + x, top + y, *size))
        return found


def _sums(marks: Pixels, axis: int) -> np.ndarray:
    return cv2.reduce(marks, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()  # several times as fast as NumPy


def _bands(ink: np.ndarray, least_gap: float) -> list[tuple[int, int]]:
    """The start and end of each stretch of ink, given how much lies at each place along a line."""
    if not len(inked := np.flatnonzero(ink)):
        return []
    if not len(breaks := np.flatnonzero(inked[1:] - inked[:-1] > max(1, least_gap))):
        return [(int(inked[0]), int(inked[-1]) + 1)]
    starts, ends = inked[[0, *(breaks + 1)]], inked[[*breaks, -1]] + 1
    weights = np.add.reduceat(ink, starts)
    starts, ends, weights = (each[weights >= DUST * weights.max()] for each in (starts, ends, weights))
    gaps = starts[1:] - ends[:-1]
    cuts = [a + gaps[a:b].argmax() for a, b in pairwise(np.flatnonzero(weights >= LIGHT * weights.max()))]
    return [(int(starts[before + 1]), int(ends[last])) for before, last in pairwise([-1, *cuts, len(gaps)])]
