"""Pictures at another size or angle, and as the document networks see them."""

import cv2
import numpy as np

from paraph.signature import Floats, Pixels

# The square root lifts pencil, and strokes much finer than a pixel of the view, toward print.
_STRENGTH = np.sqrt(np.linspace(0, 1, 256, dtype=np.float32))


def resized(pixels: Pixels, width: float, height: float) -> Pixels:
    """At another size, by halves: no thin stroke is skipped, and it is several times faster than averaging areas."""
    goal = max(1, round(width)), max(1, round(height))
    while (size := pixels.shape[1::-1]) != goal:
        step = [max(end, -(-now // 2)) for end, now in zip(goal, size, strict=True)]
        pixels = cv2.resize(pixels, step)
    return pixels


def zoomed(pixels: Pixels, zoom: float) -> Pixels:
    return resized(pixels, pixels.shape[1] * zoom, pixels.shape[0] * zoom)


def turned(ink: Pixels, degrees: float) -> Pixels:
    """Anticlockwise about its middle, on a canvas large enough to hold it."""
    size = np.array(ink.shape[::-1])
    matrix = cv2.getRotationMatrix2D((size / 2).tolist(), degrees, 1)
    room = np.abs(matrix[:, :2]) @ size + 2
    matrix[:, 2] += (room - size) / 2
    return cv2.warpAffine(ink, matrix, room.astype(int).tolist())


def darkness(gray: Pixels, reach: int = 15) -> Pixels:
    """How much darker each pixel is than the paper around it. Whatever is wider than `reach` counts as paper."""
    paper = cv2.morphologyEx(gray, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    return cv2.divide(cv2.subtract(paper, gray), cv2.max(paper, 48), scale=255)


def marked(gray: Pixels) -> Pixels:
    """1 where there is print or writing, and 0 on the paper."""
    return cv2.threshold(darkness(gray), 0, 1, cv2.THRESH_OTSU)[1]


def joined_to(seeds: np.ndarray, mask: Pixels) -> np.ndarray:
    """For each pixel, whether it is blank in `mask` or part of a patch that holds one of the `seeds`."""
    count, labels = cv2.connectedComponents(mask)
    kept = np.bincount(labels[seeds], minlength=count) > 0
    kept[0] = True
    return kept.take(labels)


def marks(gray: Pixels) -> Floats:
    """Print and writing from 0 to 1, without the paper's tone and the light."""
    return cv2.LUT(darkness(gray), _STRENGTH)
