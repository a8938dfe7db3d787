"""Paper in a black surround: the corners of a picture that was turned, a scanner's open lid, or a viewer's window."""

import cv2
import numpy as np

from paraph.ink.views import resized, zoomed
from paraph.signature import Pixels

BLACK = 64
SIDE = 500
SOFT = 5
"""The breadth of the paper's blurred edge, in pixels of the picture at `SIDE`."""
SMALLEST = 0.01
"""The least share of the picture that a piece of paper covers."""
MOSTLY_LIGHT = 0.7
"""The share of paper that is not inked. What light ink on a dark ground encloses is mostly dark."""


def without_surround(gray: Pixels) -> Pixels:
    """With the paper's tone all around it, if all four corners are black. Their tips would pass for strokes."""
    if gray[np.ix_([0, -1], [0, -1])].max() > BLACK or min(gray.shape) < 2 * SOFT:
        return gray
    small = zoomed(gray, min(1, SIDE / max(gray.shape)))
    light, paper = cv2.compare(small, BLACK, cv2.CMP_GT), np.zeros_like(small)
    for hull in map(cv2.convexHull, cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]):
        if cv2.contourArea(hull) >= SMALLEST * small.size:
            cv2.fillConvexPoly(paper, hull, 255)
    paper = cv2.erode(paper, np.ones((SOFT, SOFT), np.uint8), borderValue=0)
    if cv2.mean(light, paper)[0] < MOSTLY_LIGHT * 255:
        return gray
    return np.where(resized(paper, *gray.shape[::-1]) > 127, gray, np.uint8(np.median(small[paper > 0])))
