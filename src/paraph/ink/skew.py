"""How crookedly a page lies, by its print. A signature's own tilt is a habit, and the scanner's or camera's is not."""

import cv2
import numpy as np

from paraph.ink.views import darkness, zoomed
from paraph.signature import Box, Pixels

SIDE = 480
DEGREES = np.arange(-20, 20.1, 0.5)
CLEAR = 3
"""Lines of print line up this much better at their own angle than at the usual one. Handwriting alone does not."""
MOST_POINTS = 3000

_SLOPES = np.tan(np.radians(DEGREES), dtype=np.float32)


def skew(gray: Pixels, signature: Box) -> float:
    """The angle in degrees, clockwise, of the lines and print in `gray` outside `signature`; 0 if there are none."""
    zoom = min(1, SIDE / max(gray.shape))
    dark = darkness(zoomed(gray, zoom), 9)
    x, y, width, height = signature.scaled(zoom)
    dark[max(0, y) : y + height, max(0, x) : x + width] = 0
    inked = np.flatnonzero(dark > max(30, int(dark.max()) // 3))
    if len(inked) < 100:
        return 0
    chosen = np.random.default_rng(0).integers(len(inked), size=min(len(inked), MOST_POINTS))
    rows, columns = np.array(np.divmod(inked[chosen], dark.shape[1]), np.float32)
    lowest = (rows - _SLOPES[[0, -1], None] * columns).min()
    counts = (np.bincount((rows - slope * columns + (0.5 - lowest)).astype(np.intp)) for slope in _SLOPES)
    sharpness = np.array([steps @ steps for steps in (each[1:] - each[:-1] for each in counts)])
    return float(DEGREES[sharpness.argmax()]) if sharpness.max() > CLEAR * np.median(sharpness) else 0


def cut_level(gray: Pixels, box: Box, degrees: float) -> Pixels:
    """What lies in `box` once the picture is turned back by `degrees` about the box's middle."""
    way = cv2.INTER_CUBIC if degrees else cv2.INTER_NEAREST
    return cv2.warpAffine(gray, levelling(box, degrees), box[2:], flags=way, borderMode=cv2.BORDER_REPLICATE)


def levelling(box: Box, degrees: float) -> np.ndarray:
    """The affine map from the picture to what `cut_level` cuts from it."""
    matrix = cv2.getRotationMatrix2D((box.x + box.width / 2, box.y + box.height / 2), degrees, 1)
    matrix[:, 2] -= box[:2]
    return matrix
