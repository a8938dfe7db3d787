"""Several signatures on bare paper. At a glance they pass for the words of one, and the detector knows smaller ones.

So the gaps decide. One that a signature could hold parts only what looks like the same signature again and again.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from paraph.errors import NoSignature
from paraph.ink.blocks import blocks
from paraph.ink.boxes import Spot, beyond, cut, grown
from paraph.ink.lifting import lift
from paraph.ink.triage import Kind, chances
from paraph.ink.views import darkness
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


NARROW = Gap(0.1, 0.5, 0.5, 4), Gap(0.1, 1, 0.5, 3), Gap(0.1, 1.6, 0.3, 2), Gap(0.1, 2.5, 0, 1)
WIDE = 0.6, 2.5
"""Hardly any one signature holds such a gap, down or across."""
SAME_SIZE = 1.6
STEEP = 15
LENGTHWISE = 0.35
"""How far ink lies along a line: from -1, across it, to 1."""
PERHAPS_PLAIN = 0.3
MOST = 24


def parted(gray: Pixels, marks: Pixels, place: Box, kinship: Kinship) -> list[Spot]:
    """The signatures, if there are several and nothing else. `marks` shows the ink in `place`, at any size."""

    def signatures(boxes: Sequence[Box]) -> list[Spot]:
        if not 1 < len(boxes) <= MOST or _one_steep_line(marks, boxes):
            return []
        return _lifted(gray, [beyond(box.scaled(place.width / marks.shape[1]), place) for box in boxes])

    for gap in NARROW:
        if len(boxes := blocks(marks, gap.down, gap.across)) < 2:
            return []
        spots = signatures(boxes) if _evenly_sized(boxes) and _resemblance(marks, boxes) >= gap.resemblance else []
        if spots and kinship([spot.scan for spot in spots if spot.scan]) >= gap.kinship:
            return spots
    return signatures(blocks(marks, *WIDE))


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


def _lifted(gray: Pixels, boxes: Sequence[Box]) -> list[Spot]:
    """A signature for each box, or none if any box holds something else."""
    spots = []
    for box in boxes:
        around = grown(box, box.height // 10 + 2, box.height // 10 + 2)
        near = cut(gray, around)
        spaced = np.pad(
            ~darkness(near), box.height // 4, constant_values=255
        )  # ink that runs to the edge looks printed
        if (plain := chances(spaced)[Kind.PLAIN]) < PERHAPS_PLAIN:
            return []
        try:
            scan, inner = lift(near)
        except NoSignature:
            return []
        spots.append(Spot(beyond(inner, around), float(plain), scan))
    return spots
