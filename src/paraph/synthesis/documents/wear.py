"""What filing, folding and scanning leave on paper."""

import cv2
import numpy as np

from paraph.ink.views import turned
from paraph.synthesis.documents.ornaments import clouds
from paraph.synthesis.documents.sheet import Area, Sheet
from paraph.synthesis.documents.supplies import pick


def wear(sheet: Sheet, signature: Area) -> None:
    """One such mark. Holes and staples keep away from the signature."""
    pick(sheet.rng, [_streak, _streak, _streak, _hole, _staple, _backing, _backing, _screen])(sheet, signature)


def _streak(sheet: Sheet, signature: Area) -> None:
    """A fold, or dirt in a document feeder, right across the paper."""
    rng, ink = sheet.rng, np.zeros_like(sheet.gray)
    upright = sheet.chance(0.8)
    length, breadth = ink.shape if upright else ink.shape[::-1]
    start = rng.uniform(0.05, 0.95) * breadth
    ends = np.array([[start, 0], [start + pick(rng, [0, rng.normal(0, 0.04)]) * length, length]])
    points = np.rint(16 * (ends if upright else ends[:, ::-1])).astype(np.int32)
    cv2.polylines(ink, [points], False, 255, pick(rng, [1, 1, sheet.rule_width]), cv2.LINE_AA, 4)
    if sheet.chance(0.4):
        ink = cv2.multiply(cv2.blur(ink, (3, 3)), clouds(rng, sheet.width, sheet.height, 140, 8), scale=1 / 200)
    sheet.press(ink, 0, 0, rng.uniform(0.3, 1))


def _hole(sheet: Sheet, signature: Area) -> None:
    radius = round(sheet.rng.uniform(0.015, 0.05) * max(sheet.gray.shape))
    disc = cv2.circle(np.zeros((2 * radius + 3,) * 2, np.uint8), (radius + 1,) * 2, radius, 255, -1, cv2.LINE_AA)
    x, y = _aside(sheet, signature) - radius
    sheet.press(disc, x, y, sheet.rng.uniform(0.6, 1))


def _staple(sheet: Sheet, signature: Area) -> None:
    rng = sheet.rng
    size = sheet.unit * rng.uniform(2, 5), rng.uniform(0.06, 0.14) * max(sheet.gray.shape)
    bar = turned(np.full(np.ceil(size).astype(int), 255, np.uint8), rng.uniform(0, 180))
    x, y = _aside(sheet, signature) - np.array(bar.shape[::-1]) / 2
    sheet.press(bar, x, y, rng.uniform(0.6, 1))


def _aside(sheet: Sheet, signature: Area) -> np.ndarray:
    """The farthest from the signature of a few places."""
    places = sheet.rng.uniform(0.04, 0.96, (12, 2)) * (sheet.width, sheet.height)
    corner, size = np.reshape(signature, (2, 2))
    return np.asarray(places[np.maximum(corner - places, places - corner - size).max(axis=1).argmax()])


def _backing(sheet: Sheet, signature: Area) -> None:
    """The scanner's dark lid, where the paper lay askew or was smaller than the scan."""
    rng, size = sheet.rng, np.array([sheet.width, sheet.height])
    corner, extent = np.reshape(signature, (2, 2))
    margins = rng.uniform(-0.2, 0.85, (2, 2)) * [corner, size - corner - extent]
    askew = pick(rng, [-1, 1]) * rng.uniform(1.2, 5)
    (low, high), degrees = pick(rng, [(margins, rng.normal(0, 1.5)), (0 * margins, askew)])
    paper = cv2.boxPoints(((size + low - high) / 2, size - low - high, degrees))
    beyond = cv2.fillConvexPoly(np.full_like(sheet.gray, 255), paper.astype(np.int32), 0, cv2.LINE_AA)
    sheet.press(beyond, 0, 0, rng.uniform(0.6, 1))


def _screen(sheet: Sheet, signature: Area) -> None:
    """A tint, as a fax breaks it into dots."""
    pitch = sheet.rng.integers(4, 10)
    sheet.gray[::pitch, ::pitch] = sheet.rng.integers(100)
