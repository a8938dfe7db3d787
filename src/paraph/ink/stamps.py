"""A stamp's ring looks like a loop of the pen, so only its colour can take it off. Red ink fades in red light."""

import cv2
import numpy as np

from paraph.ink.boxes import cut, grown, surroundings, within
from paraph.ink.readings import ink_at
from paraph.ink.stripping import penned
from paraph.ink.views import darkness, marked
from paraph.signature import Box, Pixels, Scan

REDDER, TRACE = 40, 0.002
"""Red ink is this much lighter in red light, and a stamp covers at least this share of a signature's box."""
FADED = 0.6
"""In red light, red ink keeps less than this share of its darkness."""
RED_PEN = 0.85
"""If this share of the strokes fades, the pen itself is red."""


def is_stamped(gray: Pixels, red: Pixels, box: Box) -> bool:
    """Whether there is red in `box`, and handwriting of another colour."""
    redder = cv2.subtract(cut(red, box), cut(gray, box)) > REDDER
    if np.count_nonzero(redder) <= TRACE * redder.size:
        return False
    around = surroundings(box)
    gray, red, inner = cut(gray, around), cut(red, around), within(box, around)
    dark = darkness(gray)
    faded = cut(darkness(red) < FADED * dark, inner)
    if np.mean(faded & redder & (cut(dark, inner) > REDDER)) <= TRACE:  # the paper itself is red, or the light warm
        return False
    strokes = cut((penned(gray) > 127) & (marked(gray) > 0), inner)
    return bool(faded[strokes].sum() < RED_PEN * strokes.sum())


def ink_under_stamp(gray: Pixels, red: Pixels, box: Box) -> Scan:
    """The signature in `box`, with what is red faded as far again as red light fades it."""
    near, reach = grown(box, box.width, box.width // 2), max(15, box.width // 12)
    in_gray, in_red = (darkness(cut(light, near), reach) for light in (gray, red))
    return ink_at(cv2.bitwise_not(cv2.subtract(in_red, cv2.subtract(in_gray, in_red))), within(box, near))
