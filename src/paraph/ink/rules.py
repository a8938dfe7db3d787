"""A printed line that the network took for pen. The rest of it gives it away, or else its straightness does."""

from collections.abc import Iterator

import cv2
import numpy as np

from paraph.signature import Floats, Pixels

DARK = 0.48
CERTAIN = 252
LONG = 0.5
"""The share of the picture's width that a line spans."""
PRINTED = 0.08
"""The share of its length that the network must know for print. A signer's underline or headline has none."""
RULED = 0.23
"""Else four fifths of its middle must lie this near a straight line, in pixels. A hand's hardly ever does."""
THROUGH, STEEPEST = 0.93, np.radians(13)
"""Ruling is marked along this share of its way through the picture, and lies up to this far from level."""
EVERY = 4
"""One column in this many is looked at."""
IN_SIGHT = 0.4
"""The least share of the picture's width that it crosses."""
STANDS_OUT, BROADEST = 0.1, 4
"""How much darker than the paper beside it ruling is, and its breadth in pixels."""


def without_rules(marks: Floats, pen: Pixels) -> Pixels:
    """`pen`, less the lines. It stays on them only where a stroke meets one, or the network is certain."""
    dark = cv2.compare(marks, DARK, cv2.CMP_GT)
    for rule, thickness in *_rules(marks, dark, pen), *_ruling(marks):
        bridge = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, ((thickness + 4) | 1,) * 2)
        crossing = cv2.morphologyEx(pen & dark & ~rule, cv2.MORPH_CLOSE, bridge)
        with_edges = cv2.dilate(rule, np.ones((3, 1), np.uint8))
        certain = cv2.dilate(cv2.compare(pen, CERTAIN, cv2.CMP_GT), np.ones((3, 3), np.uint8))
        pen = cv2.min(pen, cv2.dilate(crossing, np.ones((3, 7), np.uint8)) | certain | ~with_edges)
    return pen


def is_ruled(marks: Floats) -> bool:
    return any(_ruling(marks))


def _ruling(marks: Floats) -> Iterator[tuple[Pixels, int]]:
    """All the lines that run right through the picture, as one rule."""
    ridges = cv2.morphologyEx(marks, cv2.MORPH_TOPHAT, np.ones((2 * BROADEST + 1, 1), np.uint8))
    marked = cv2.compare(ridges, STANDS_OUT, cv2.CMP_GT) | cv2.compare(marks, DARK, cv2.CMP_GT)
    ruling, lines = np.zeros_like(marked), _from_edge_to_edge(marked)
    for left, right in np.rint(lines).astype(int).tolist():
        cv2.line(ruling, (0, left), (marked.shape[1], right), 255)
    ruling = cv2.dilate(ruling, np.ones((3, 1), np.uint8))
    if len(lines) > 1 and cv2.connectedComponents(ruling)[0] > 2:  # one alone may be a tight crop's headline
        yield ruling & marked, BROADEST


def _from_edge_to_edge(marked: Pixels) -> Floats:
    """Straight lines, by the rows at which they would meet the picture's left and right side."""
    # A few columns show a line as well as all do, at a fraction of the cost. A fine one must not fall between two rows.
    probes = cv2.dilate(marked[:, ::EVERY], np.ones((2, 1), np.uint8))
    (rows, columns), steepest = probes.shape, np.arctan(EVERY * np.tan(STEEPEST))
    angles = {"min_theta": np.pi / 2 - steepest, "max_theta": np.pi / 2 + steepest}
    found = cv2.HoughLinesWithAccumulator(probes, 1, np.radians(0.8), int(IN_SIGHT * columns), **angles)
    offset, angle, length = found.reshape(-1, 3).T
    ends = ((offset - np.outer([0, marked.shape[1] / EVERY], np.cos(angle))) / np.sin(angle)).T
    in_sight = (np.ptp(ends.clip(0, rows), axis=1) + 1e-3) / (np.ptp(ends, axis=1) + 1e-3)
    return ends[length >= THROUGH * in_sight * columns]


def _rules(marks: Floats, dark: Pixels, pen: Pixels) -> Iterator[tuple[Pixels, int]]:
    width = dark.shape[1]
    level = cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((1, width // 12 | 1)))
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(level)
    for label in 1 + np.flatnonzero(boxes[1:, cv2.CC_STAT_WIDTH] > LONG * width):
        y, x = np.nonzero(labels == label)
        heights = np.bincount(x)
        printed = np.bincount(x, pen[y, x] < 64) > heights / 2
        known = printed.sum() >= PRINTED * np.count_nonzero(heights)
        thickness = int(np.median(heights[printed]) if known else np.quantile(heights[heights > 0], 0.3))
        bare = heights[x] <= thickness + 1  # where no stroke runs along it
        y, x = y[bare], x[bare]
        columns, column = np.unique(x, return_inverse=True)
        if thickness > len(dark) / 12 or len(columns) < max(LONG * width / 2, 8):
            continue
        darkness = marks[y, x] ** 2
        centres = np.bincount(column, darkness * y) / np.bincount(column, darkness)
        middle = np.polyval(np.polyfit(columns, centres, 1), np.arange(width))
        rule = np.abs(np.arange(len(dark))[:, None] - middle) <= thickness / 2 + 0.75
        ruled = np.quantile(np.abs(centres - middle[columns]), 0.8) < RULED
        if ruled or (known and rule[y, x].mean() > 0.95):
            yield 255 * (rule & np.isin(np.arange(width), columns)).astype(np.uint8), thickness
