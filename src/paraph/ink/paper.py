"""Take away the paper and the light, and with them the pen's darkness: only where the ink lies may reach a score."""

import cv2
import numpy as np

from paraph.signature import Pixels

MIN_CONTRAST = 14
"""How much darker than its paper, out of 255, the ink must be."""
FAINTEST_INK = 0.14
"""Marks fainter than this share of the signature's own darkness are paper."""
SOLID = 48
"""The ink level from which a pixel is part of a mark."""


def ink_of(gray: Pixels, printed: np.ndarray | None = None) -> Pixels:
    """Each pixel's ink, from 0 to 255, whatever the paper's tone, the lighting and the pen. Blank paper gives zeros.

    Pixels known to be `printed` count as paper, so that a pale pen is not measured against black print.
    """
    if is_light_on_dark(gray):
        gray = cv2.bitwise_not(gray)
    # Closing wipes out whatever is as narrow as a stroke, and keeps even a sharp shadow's edge.
    reach = max(15, max(gray.shape) // 18) | 1
    beyond = reach + 2 * (reach // 6)  # or the rim of a round blot would be left, and look like a stroke
    paper = cv2.erode(cv2.dilate(gray, np.ones((reach, reach), np.uint8)), np.ones((beyond, beyond), np.uint8))
    darkness = cv2.divide(cv2.subtract(paper, gray), cv2.max(paper, 48), scale=255)
    if printed is not None:
        darkness[printed] = 0
    grain, full = _levels(darkness)
    if full - grain < MIN_CONTRAST:
        return np.zeros_like(gray)
    ramp = np.interp(np.arange(256), [grain, full], [0, 255])
    return cv2.LUT(darkness, np.rint(ramp).astype(np.uint8))


def is_light_on_dark(gray: Pixels) -> bool:
    """Ink is the rarer of the two tones, so the departures from the local mean are skewed its way."""
    step = max(1, round(np.sqrt(gray.size) / 200))
    sample = gray[::step, ::step].astype(np.float32)
    departure = (sample - cv2.blur(sample, (15, 15))).ravel()
    if (departure * departure) @ departure <= 0:
        return False
    # A very broad pen skews them too: the gaps between its strokes are then the finer detail.
    darkest, usual, lightest = np.percentile(sample, [0.2, 50, 99.8])
    return bool(usual - darkest < 3 * (lightest - usual))


def _levels(darkness: Pixels) -> tuple[float, float]:
    """The darkness up to which a pixel is paper, and that of full ink."""
    counts = cv2.calcHist([darkness[::2]], [0], None, [256], [0, 256]).ravel()
    below = np.cumsum(counts, dtype=float)
    quartile, median = np.searchsorted(below, below[-1] * np.array([0.25, 0.5]))
    grain = min(254, median + 4.5 * (median - quartile) + 2)
    # Weighing each level by its square keeps the paper's many faint pixels from outvoting a little ink.
    levels = np.arange(256)
    weight = np.cumsum(counts * np.maximum(levels - grain, 0) ** 2)
    full = float(np.searchsorted(weight, 0.5 * weight[-1]))
    return max(grain, median + FAINTEST_INK * (full - median)), full
