"""Several signatures that fill a picture. At a glance they pass for the words of one, and the detector breaks them up.

So the gaps decide. One that a signature could hold parts only what looks like the same signature again and again.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations, groupby
from typing import NamedTuple

import cv2
import numpy as np

from paraph.errors import NoSignature
from paraph.ink.blocks import Rows
from paraph.ink.boxes import Spot, box_of, cut, grown, surroundings
from paraph.ink.close_ups import close_up
from paraph.ink.desk import Outline
from paraph.ink.quality import doubts
from paraph.ink.silhouettes import correlation, silhouette
from paraph.signature import Box, Pixels, Scan

type Kinship = Callable[[Sequence[Scan]], float]
"""The log10 likelihood ratio that they are one person's signature, repeated; the lower quartile of their pairs'."""


class Alike(NamedTuple):
    """How alike parts must be to count as a signature each."""

    resemblance: float
    """The correlation of their thumbnails. It spares most names of two words the slower test."""
    kinship: float


# Gaps are in heights of the writing.
DOWN, ACROSS = 0.1, 0.5
"""A crop without such a gap is not parted at all, so most pay for one look."""
TWINS = Alike(0.75, 3)
PAIRS = {0.15: TWINS, 0.3: TWINS, 0.5: TWINS, 0.7: TWINS, 1: Alike(0.72, 2.5), 1.6: Alike(0.6, 2), 2.5: Alike(0, 1)}
"""The gaps across that are tried, narrowest first, and how alike two parts must be at each."""
SEVERAL = Alike(0.6, 1)
"""At any gap: a name may have two like words, but hardly three."""
WIDE_DOWN, WIDE_ACROSS = 0.6, 2.5
"""Hardly any one signature holds such a gap."""
SAME_SIZE = 2
"""How far a signature's width or height may be from the usual one, as a factor."""
ALL_OF_IT = 0.85
"""Of a block's width and height. Where stripping leaves less, there is print, and the detector knows better."""
STEEP = 15
"""Degrees from level."""
LENGTHWISE = 0.35
"""How far ink lies along a line: from -1, across it, to 1."""
MOST = 24
MOST_WORDS = 4
DENSE = 0.4
"""Words of print fill more of their boxes than this. From afar they resemble each other, and stripping them is slow."""
MOST_MARKS = 40
"""In a signature. A paragraph has more, and stripping it would take long."""


class Writing:
    """The ink in one place of a picture. Each way to read it gives its signatures, or none."""

    def __init__(self, gray: Pixels, marks: Pixels, place: Outline) -> None:
        """`marks` shows the ink in `place`, at any size."""
        zoom = place.box.width / marks.shape[1]
        self._marks, self._zoom = marks, zoom
        # If the cache referred to self, each page would stay in memory until the collector came by.
        self._signature = cache(lambda box: _signature(gray, place, box.scaled(zoom)))

    def repeated(self, kinship: Kinship) -> list[Spot]:
        """One person's signature again and again, and nothing else."""
        for boxes, gaps in groupby(PAIRS, Rows(self._marks, DOWN).blocks):  # many give the same boxes
            if len(boxes) < 2:
                break
            alike = PAIRS[max(gaps)] if len(boxes) == 2 else SEVERAL
            if len(boxes) > MOST or not _evenly_sized(boxes) or _resemblance(self._marks, boxes) < alike.resemblance:
                continue
            if np.median([np.mean(cut(self._marks, box) > 0) for box in boxes]) > DENSE:
                continue
            spots = self._signatures(boxes)
            if spots and kinship([spot.scan for spot in spots if spot.scan]) >= alike.kinship:
                return self._with_whole(spots)
        return []

    def far_apart(self) -> list[Spot]:
        """Anyone's signatures on bare paper."""
        return self._signatures(Rows(self._marks, WIDE_DOWN).blocks(WIDE_ACROSS), plain=True)

    def alone(self) -> list[Spot]:
        """One signature, if all the ink is one row and stripping leaves it as large as it was."""
        boxes = Rows(self._marks, DOWN).blocks(WIDE_ACROSS)
        if len(boxes) != 1 or _holds_text(self._marks, boxes):
            return []
        box = boxes[0]
        with suppress(NoSignature):
            self._signature(grown(box, 2 * box.width // 3, box.width // 3))  # only from afar does print look like print
            spot = self._signature(surroundings(box))
            whole = np.divide(spot.box[2:], box.scaled(self._zoom)[2:]).min() >= ALL_OF_IT
            if whole and spot.scan and not doubts(spot.scan):  # a cross marks where to sign
                return [spot]
        return []

    def _with_whole(self, spots: list[Spot]) -> list[Spot]:
        if len(spots) == 2:
            with suppress(NoSignature):
                whole = self._signature(Box(*cv2.boundingRect(self._marks)))
                return [replace(spot, whole=whole) for spot in spots]
        return spots

    def _signatures(self, boxes: Sequence[Box], *, plain: bool = False) -> list[Spot]:
        if 1 < len(boxes) <= MOST and not _holds_text(self._marks, boxes) and not _one_steep_line(self._marks, boxes):
            with suppress(NoSignature):
                # Stripping is slow, so a page of print is given up at its first block.
                if not plain or all(self._signature(box).plain for box in boxes):
                    return [self._signature(box) for box in boxes]
        return []


def parted(gray: Pixels, spot: Spot, kinship: Kinship) -> list[Spot]:
    """The signatures in what was lifted as one, if they are several."""
    assert spot.scan
    if len(Rows(spot.scan.ink, DOWN).blocks(ACROSS)) < 2:
        return []
    writing = Writing(gray, spot.scan.ink, Outline(spot.box))
    return writing.repeated(kinship) or writing.far_apart()


def _holds_text(marks: Pixels, boxes: Sequence[Box]) -> bool:
    return any(cv2.connectedComponents(cut(marks, box))[0] > MOST_MARKS for box in boxes)


def _evenly_sized(boxes: Sequence[Box]) -> bool:
    sizes = np.array(boxes)[:, 2:]
    return bool((np.abs(np.log(sizes / np.median(sizes, axis=0))) <= np.log(SAME_SIZE)).all())


def _one_steep_line(marks: Pixels, boxes: Sequence[Box]) -> bool:
    """Whether the parts run on from one another, as the words of a name do that climbs or lies on its side."""
    if len(boxes) > MOST_WORDS:
        return False
    first, last = (complex(x + width / 2, y + height / 2) for x, y, width, height in (boxes[0], boxes[-1]))
    heading = np.exp(2j * np.angle(last - first))  # doubled, as a line has no front or back
    moments = [cv2.moments(cut(marks, box)) for box in boxes]
    axis = np.mean([(m["mu20"] - m["mu02"] + 2j * m["mu11"]) / (m["mu20"] + m["mu02"] + 1) for m in moments])
    return bool(np.abs(np.angle([axis, heading], deg=True)).min() > 2 * STEEP and (axis / heading).real > LENGTHWISE)


def _resemblance(marks: Pixels, boxes: Sequence[Box]) -> float:
    pairs = combinations((silhouette(cut(marks, box)) for box in boxes), 2)
    return float(np.median([correlation(*pair) for pair in pairs]))


def _signature(gray: Pixels, place: Outline, box: Box) -> Spot:
    """The one in `box`, alone or on its line. Raises `NoSignature` if the box holds something else."""
    around = place.part(grown(box, box.height // 10 + 2, box.height // 10 + 2))
    spot = close_up(around.cut(gray))
    x, y, width, height = spot.box
    return replace(spot, box=box_of(around.placed(np.array([[x, y, x + width, y + height]]))[0]))
