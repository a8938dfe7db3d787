"""A stamp's ring looks like a loop of the pen, so only its colour or its paleness can take it off."""

import math
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np

from paraph.errors import NoSignature
from paraph.ink.boxes import cut, grown, inked_part, within
from paraph.ink.readings import Marks
from paraph.ink.views import darkness, zoomed
from paraph.signature import Box, Floats, Pixels, Scan

SIDE = 160
RAREST, PUREST = 0.02, 0.45
"""The share of the marks from which a second colour is noticed; and of an ink's marks, that gives its colour."""
RARER_INK = 0.1
"""The least share of the marks that the rarer of two inks has made."""
UNLIKE, PLAINLY_UNLIKE = 0.09, 0.22
"""How far two inks differ in the shares of red, green and blue that they take away."""
RED, RED_PENS = 0.22, 0.05
"""Red ink takes away less than this share of red, and counts so much less: few people sign in it."""
BLEED = 1.0
"""How far a colour spreads in a JPEG, in pixels."""
OTHERS, OWN = 0.35, 0.6
"""Between these shares of an ink, a pixel fades in. Where two inks cross, each has about half."""
PALE = 0.7
"""Of the pen's darkness. Few signatures have a tenth of their strokes paler than this."""
FRAMED, ALL_FRAMED = 0.75, 0.9
"""Few signatures have the first share of their outline inked. Only an encircled one has the second."""


class Pen(NamedTuple):
    scan: Scan
    stamped: bool
    """Whether the other ink is plainly another: by its colour, or because it drew a ring or a box."""


class _Drawing(NamedTuple):
    scan: Scan
    weight: int
    framed: float
    red: bool

    def pen_likeness(self) -> float:
        size = math.sqrt(self.weight) * max(self.scan.ink.shape)
        return size * max(ALL_FRAMED - self.framed, 0.02) * (RED_PENS if self.red else 1)


def by_colour(colours: Pixels, box: Box) -> Pen | None:
    """If there are two inks in `box`, the one that is more like a pen's."""
    if (inks := _two_inks(cut(colours, box))) is None:
        return None
    near = grown(box, box.width // 3, box.width // 4)
    dark, box = darkness(cut(colours, near), max(15, box.width // 12)), within(box, near)
    soft = cv2.GaussianBlur(dark.astype(np.float32), (0, 0), BLEED)
    first, second = cv2.split(cv2.transform(soft, np.linalg.pinv(inks.T)).clip(1e-3))
    gray = cv2.cvtColor(dark, cv2.COLOR_RGB2GRAY)
    both, drawings = first + second, []
    for hue, own in zip(inks, (first, second), strict=True):
        share = (own / both - OTHERS) / (OWN - OTHERS)
        with suppress(NoSignature):
            marks = Marks.at(255 - (gray * share.clip(0, 1)).astype(np.uint8), box)
            drawings.append(_Drawing(scan := marks.ink(), marks.weight(), _framed(scan.ink), bool(hue[0] < RED)))
    if not drawings:
        return None
    # Left to the references, the choice could fall on a stamp that they all bear.
    *others, pen = sorted(drawings, key=_Drawing.pen_likeness)
    ringed = any(each.framed > FRAMED and each.weight > RARER_INK * pen.weight for each in others)
    plain = ringed or bool(np.linalg.norm(inks[0] - inks[1]) > PLAINLY_UNLIKE)
    return Pen(pen.scan, plain and all(pen.weight > RARER_INK * each.weight for each in others))


def _framed(ink: Pixels) -> float:
    """The share of its convex outline that is inked: nearly all for a ring or a box, and about half for a signature."""
    marked = np.pad(cv2.resize(ink, (96, 96), interpolation=cv2.INTER_AREA) > 25, 3).view(np.uint8)
    if not marked.any():
        return 0
    outline = cv2.polylines(np.zeros_like(marked), [cv2.convexHull(cv2.findNonZero(marked))], True, 1)
    return cv2.mean(cv2.dilate(marked, np.ones((5, 5), np.uint8)), outline)[0]


def _two_inks(colours: Pixels) -> Floats | None:
    """For each, the shares of red, green and blue in its darkness."""
    small = zoomed(colours, min(0.5, SIDE / max(colours.shape)))
    pixels = darkness(small, 9).reshape(-1, 3).astype(np.float32)
    total = pixels @ np.ones(3, np.float32)
    inked = np.flatnonzero(total > max(45, 0.15 * float(total.max())))
    if not len(inked):
        return None
    hues = pixels[inked] / total[inked, None]
    centred = hues - hues.mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    border = np.quantile(along, [RAREST, 1 - RAREST]).mean()
    if not along.min() < border < along.max():
        return None
    low, high = np.quantile(along[along <= border], PUREST), np.quantile(along[along > border], 1 - PUREST)
    inks = np.array([hues[along <= low].mean(axis=0), hues[along >= high].mean(axis=0)])
    return inks if np.linalg.norm(inks[0] - inks[1]) > UNLIKE else None


def by_darkness(scan: Scan) -> Scan | None:
    """Without the paler of two inks: a stamp in a gray scan, or what shows through from the back."""
    tones = cv2.dilate(scan.ink, np.ones((5, 5), np.uint8))[scan.ink > 32]
    limit = cv2.threshold(tones, 0, 1, cv2.THRESH_OTSU)[0]
    pale = tones <= limit
    if not RARER_INK < pale.mean() < 1 - RARER_INK or tones[pale].mean() > PALE * tones[~pale].mean():
        return None
    darker = inked_part(scan.ink * (cv2.dilate(scan.ink, np.ones((3, 3), np.uint8)) > limit))
    return Scan(darker) if _framed(darker) <= FRAMED else None  # the stamp may be the darker one
