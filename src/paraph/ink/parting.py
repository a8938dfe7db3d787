"""Several signatures that fill a picture. At a glance they pass for the words of one, and the detector breaks them up.

So the gaps decide. One that a signature could hold parts only what looks like the same signature again and again.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from paraph.errors import NoSignature
from paraph.ink.blocks import blocks
from paraph.ink.boxes import Spot, beyond, cut, grown
from paraph.ink.close_ups import close_up
from paraph.signature import Box, Pixels, Scan

type Kinship = Callable[[Sequence[Scan]], float]
"""The log10 likelihood ratio that they are one person's signature, repeated."""


class Gap(NamedTuple):
    """In heights of the writing, with how alike the parts must be for it to part them."""

    down: float
    across: float
    resemblance: float
    """The correlation of their thumbnails. It spares most names of two words the slower test."""
    kinship: float


NARROW = Gap(0.1, 0.5, 0.6, 4), Gap(0.1, 1, 0.5, 3), Gap(0.1, 1.6, 0.3, 2), Gap(0.1, 2.5, 0, 1)
WIDE = 0.6, 2.5
"""Hardly any one signature holds such a gap, down or across."""
SAME_SIZE = 1.6
STEEP = 15
"""Degrees from level."""
LENGTHWISE = 0.35
"""How far ink lies along a line: from -1, across it, to 1."""
MOST = 24
MOST_MARKS = 40
"""In a signature. A paragraph has more, and stripping it would take long."""


def parted(gray: Pixels, marks: Pixels, place: Box, kinship: Kinship) -> list[Spot]:
    """The signatures, if there are several and nothing else. `marks` shows the ink in `place`, at any size."""

    @cache
    def signature(box: Box) -> Spot:
        return _signature(gray, beyond(box.scaled(place.width / marks.shape[1]), place))

    @cache  # several gaps may give the same boxes
    def signatures(*boxes: Box, plain: bool = False) -> list[Spot]:
        if 1 < len(boxes) <= MOST and not _holds_text(marks, boxes) and not _one_steep_line(marks, boxes):
            with suppress(NoSignature):
                # Stripping is slow, so a page of print is given up at its first block.
                if not plain or all(signature(box).plain for box in boxes):
                    return [signature(box) for box in boxes]
        return []

    @cache
    def kinship_of(*boxes: Box) -> float:
        return kinship([spot.scan for spot in signatures(*boxes) if spot.scan])

    for gap in NARROW:
        if len(boxes := blocks(marks, gap.down, gap.across)) < 2:
            return []
        spots = signatures(*boxes) if _evenly_sized(boxes) and _resemblance(marks, boxes) >= gap.resemblance else []
        if spots and kinship_of(*boxes) >= gap.kinship:
            return spots
    return signatures(*blocks(marks, *WIDE), plain=True)


def _holds_text(marks: Pixels, boxes: Sequence[Box]) -> bool:
    return any(cv2.connectedComponents(cut(marks, box))[0] > MOST_MARKS for box in boxes)


def _evenly_sized(boxes: Sequence[Box]) -> bool:
    sizes = np.array(boxes)[:, 2:]
    return bool((sizes.max(axis=0) <= SAME_SIZE * sizes.min(axis=0)).all())


def _one_steep_line(marks: Pixels, boxes: Sequence[Box]) -> bool:
    """Whether the parts run on from one another, as the words of a name do that climbs or lies on its side."""
    first, last = (complex(x + width / 2, y + height / 2) for x, y, width, height in (boxes[0], boxes[-1]))
    heading = np.exp(2j * np.angle(last - first))  # doubled, as a line has no front or back
    moments = [cv2.moments(cut(marks, box)) for box in boxes]
    axis = np.mean([(m["mu20"] - m["mu02"] + 2j * m["mu11"]) / (m["mu20"] + m["mu02"] + 1) for m in moments])
    return bool(np.abs(np.angle([axis, heading], deg=True)).min() > 2 * STEEP and (axis / heading).real > LENGTHWISE)


def _resemblance(marks: Pixels, boxes: Sequence[Box]) -> float:
    small = [cv2.resize(cut(marks, box).astype(np.float32), (24, 12), interpolation=cv2.INTER_AREA) for box in boxes]
    first, *others = (cv2.GaussianBlur(each, (3, 3), 0) for each in small)
    return float(np.median([cv2.matchTemplate(first, other, cv2.TM_CCOEFF_NORMED) for other in others]))


def _signature(gray: Pixels, box: Box) -> Spot:
    """The one in `box`, alone or on its line. Raises `NoSignature` if the box holds something else."""
    around = grown(box, box.height // 10 + 2, box.height // 10 + 2)
    spot = close_up(cut(gray, around))
    return replace(spot, box=beyond(spot.box, around))
