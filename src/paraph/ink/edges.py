"""Straight lines along a picture's edges: what a crop keeps of the box that was signed in, or of the scanner's lid."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple

import cv2
import numpy as np

from paraph.ink.paper import SOLID
from paraph.signature import Floats, Pixels

REACH = 0.1
"""How far in from an edge a line is sought, and its least length, as a share of the picture's longer side."""
SHORTEST = 50
"""In pixels. Over less, a pen runs as straight as a ruler."""
PROBES = 100
"""About how many places along an edge are looked at."""
STEEPEST = np.tan(np.radians(5))
ROUGHNESS, BOW = 0.5, 1 / 900
"""How far a printed line may stray from straight: in pixels, or as a share of its length."""
UNTOUCHED = 0.8
"""The share of a line that keeps that straight. Along the rest, strokes may meet it."""
APART = 0.03
"""How far a loose piece of a line lies from the writing, as a share of the picture's longer side."""


class Line(NamedTuple):
    """Along the top of a picture."""

    rim: Floats
    """For each column, the row where the paper below it begins."""
    thickness: float

    def pixels(self, ink: Pixels) -> np.ndarray:
        """Its own, with its soft edges, but not where a stroke crosses it."""
        marked = ink[: int(self.rim.max()) + 5] >= SOLID
        below = np.arange(len(marked))[:, None] - self.rim
        above = -below - self.thickness
        crossed = np.logical_and(*((marked & (side > 1.5) & (side <= 3.5)).any(axis=0) for side in (above, below)))
        return np.pad((above <= 1.5) & (below <= 1.5) & ~crossed, [(0, len(ink) - len(marked)), (0, 0)])


def edge_lines(ink: Pixels) -> np.ndarray | None:
    """Which pixels belong to such lines, if there are any."""
    sides = [np.rot90(ink, turns) for turns in range(4)]
    lines = [np.rot90(line.pixels(side), -turns) for turns, side in enumerate(sides) if (line := _along_top(side))]
    return np.asarray(np.any(lines, axis=0)) if lines else None


def _along_top(ink: Pixels) -> Line | None:
    columns, reach = ink.shape[1], REACH * max(ink.shape)
    depth, slack, step = int(min(reach, len(ink) / 4)), min(reach, columns / 6), max(1, columns // PROBES)
    strip = ink[: 2 * depth, ::step] >= SOLID
    inked = np.flatnonzero(strip[:depth].any(axis=0))
    needed = max(SHORTEST, reach, UNTOUCHED * (columns - 2 * slack)) / step
    if len(inked) < needed:
        return None
    strip, x = strip[:, inked], inked * step
    outer = strip.argmax(axis=0)
    # The inner rim is followed, as the outer one may lie beyond the picture.
    inner = (~strip & (np.arange(2 * depth)[:, None] > outer)).argmax(axis=0)
    on = _in_line(x, inner)
    if on.sum() < needed:
        return None
    rim = np.polyval(np.polyfit(x[on], inner[on], 1), np.arange(columns, dtype=float))
    first, last = x[on][[0, -1]].tolist()
    straight = np.abs(inner - rim[x]) <= max(ROUGHNESS, BOW * (last - first))
    if max(first, columns - last) > slack + step or straight.sum() * step < UNTOUCHED * (last - first):
        return None
    return Line(rim, float(np.quantile((inner - outer)[on], 0.95)))


def _in_line(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Which points lie near the level line that most of them follow. Medians pass over the strokes that meet it."""
    half = len(x) // 2
    slope = median_low(((y[-half:] - y[:half]) / (x[-half:] - x[:half])).tolist())
    heights = y - slope * x
    near = np.abs(heights - median_low(heights.tolist())) <= 2 + BOW * (x[-1] - x[0])
    return np.asarray(near & (abs(slope) <= STEEPEST))


def scraps(marks: Sequence[np.ndarray], boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Which of these outlines are the shadow of the paper's edge, or a loose piece of a line along it."""
    corner, size, frame = boxes[:, :2], boxes[:, 2:], np.array(shape[::-1])
    inset, length = np.minimum(corner + size, frame - corner), size[:, ::-1]
    slender = (length > 6 * size) & (inset <= REACH * frame.max())
    if not slender.any():
        return slender[:, 0]
    shadows = (slender & (inset <= 0.03 * frame + 2) & (length > 0.25 * frame[::-1])).any(axis=1)
    writing = ~slender.any(axis=1) & (size.max(axis=1) > 0.03 * frame.max())
    if not writing.any():
        return np.asarray(shadows)
    # A signer's own underline or headline can be as straight, but it stays close to the writing.
    gap = np.maximum(corner[writing].min(axis=0) - corner - size, corner - (corner + size)[writing].max(axis=0))
    loose = (slender & (length >= SHORTEST) & (gap > APART * frame.max())).any(axis=1)
    return np.asarray(shadows | [far and _is_ruled(mark) for mark, far in zip(marks, loose, strict=True)])


def _is_ruled(outline: np.ndarray) -> bool:
    width, length = sorted(cv2.minAreaRect(outline)[1])
    return width - cv2.contourArea(outline) / length <= 2 * ROUGHNESS + 1
