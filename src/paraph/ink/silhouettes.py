"""Ink from so far off that only its general form is left. It spares the matcher what is plainly unlike."""

import math

import cv2
import numpy as np

from paraph.signature import Floats, Pixels


def silhouette(ink: Pixels) -> Floats:
    """Framed by the ink's spread and not by its box, which one flourish or crumb would move."""
    m = cv2.moments(ink)
    x, y, across, down = np.divide([m["m10"], m["m01"], m["mu20"], m["mu02"]], m["m00"]).tolist()
    size = [int(4.4 * math.sqrt(spread + 1)) for spread in (across, down)]
    framed = cv2.getRectSubPix(np.pad(ink, 1), size, (x + 1, y + 1), patchType=cv2.CV_32F)
    return np.sqrt(cv2.GaussianBlur(cv2.resize(framed, (20, 10), interpolation=cv2.INTER_AREA), (3, 3), 0))


def correlation(first: Floats, second: Floats) -> float:
    return float(cv2.matchTemplate(first, second, cv2.TM_CCOEFF_NORMED)[0, 0])
