"""What scanners, bank sorters and phones do to a document."""

import cv2
import numpy as np
from numpy.random import Generator

from paraph.ink.views import darkness, resized, zoomed
from paraph.signature import Floats, Pixels
from paraph.synthesis.documents.ornaments import clouds
from paraph.synthesis.documents.sheet import Document


def captured(document: Document, rng: Generator, photos: float = 0.25) -> Document:
    """A gray scan, a black-and-white one or, for this share of documents, a photo."""
    if rng.random() < photos:
        return photographed(document, rng)
    rows, columns = document.gray.shape
    matrix = np.vstack([cv2.getRotationMatrix2D((columns / 2, rows / 2), rng.normal(0, 0.7), 1), [0, 0, 1]])
    gray = cv2.warpAffine(document.gray, matrix[:2], (columns, rows), borderMode=cv2.BORDER_REPLICATE)
    return Document(bitonal(gray, rng) if rng.random() < 0.4 else worn(gray, rng), moved(document.boxes, matrix))


def photographed(document: Document, rng: Generator) -> Document:
    """On a desk, askew and in uneven light."""
    rows, columns = document.gray.shape
    size = np.array([columns, max(rows, columns * rng.uniform(0.5, 0.8))]) * rng.uniform(1.08, 1.5)
    if columns > rows and rng.random() < 0.12:  # the phone was held upright
        size = np.array([1, 4 / 3]) * columns * rng.uniform(1.05, 1.2)
    corners = np.array([[0, 0], [columns, 0], [columns, rows], [0, rows]], np.float32)
    turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 4), 1)[:, :2]
    centre = size / 2 + (size - (columns, rows)) * rng.uniform(-0.25, 0.25, 2)
    seen = (corners - corners.mean(axis=0)) @ turn + centre + rng.normal(0, 0.015 * columns, (4, 2))
    matrix = cv2.getPerspectiveTransform(corners, seen.astype(np.float32))
    width, height = size.astype(int).tolist()
    photo = desk(rng, width, height)
    cv2.warpPerspective(document.gray, matrix, (width, height), photo, borderMode=cv2.BORDER_TRANSPARENT)
    return Document(worn(shaded(photo, rng), rng), moved(document.boxes, matrix))


def desk(rng: Generator, width: int, height: int) -> Pixels:
    """Light or dark, smooth or with a grain."""
    grain = rng.uniform(rng.uniform(0.5, 1), 1, rng.integers(3, (400, 60))) * rng.uniform(30, 245)
    return resized(grain.astype(np.uint8), width, height)


def moved(boxes: Floats, matrix: Floats) -> Floats:
    """The boxes under a perspective map. Ink seldom fills a box's corners, so the middles of its sides are followed."""
    if not len(boxes):
        return boxes
    left, top, right, bottom = boxes.T
    x, y = (left + right) / 2, (top + bottom) / 2
    middles = np.array([[left, y], [right, y], [x, top], [x, bottom]], np.float32).transpose(2, 0, 1)
    points = cv2.perspectiveTransform(np.ascontiguousarray(middles), matrix)
    return np.hstack([points.min(axis=1), points.max(axis=1)])


def scanned(gray: Pixels, rng: Generator) -> Pixels:
    """In black and white, in gray or in uneven light, with everything left in its place."""
    if rng.random() < 0.33:
        return bitonal(gray, rng)
    return worn(shaded(gray, rng) if rng.random() < 0.33 else gray, rng)


def shaded(gray: Pixels, rng: Generator) -> Pixels:
    """Under uneven light, and sometimes the shadow of a hand."""
    rows, columns = gray.shape
    light = clouds(rng, 64, 64, rng.uniform(130, 240), 3)
    if rng.random() < 0.35:
        shadow = cv2.fillConvexPoly(
            np.zeros_like(light), rng.integers(-30, 94, (3, 2), np.int32), int(rng.integers(80))
        )
        light = cv2.subtract(light, cv2.blur(shadow, (3, 3)))
    return cv2.multiply(gray, cv2.resize(light, (columns, rows)), scale=1 / 255)


def worn(gray: Pixels, rng: Generator) -> Pixels:
    """With some blur, noise and JPEG."""
    if rng.random() < 0.5:
        gray = cv2.GaussianBlur(gray, (5, 5), rng.uniform(0.4, 1.1))
    if rng.random() < 0.6:
        gray = _noisy(gray, rng, rng.uniform(1, 6))
    if rng.random() < 0.4:
        data = cv2.imencode(".jpg", gray, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 92))])[1]
        gray = np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))
    return gray


def bitonal(gray: Pixels, rng: Generator) -> Pixels:
    """Black and white, as a sorter makes it: faint strokes break, and a pattern leaves specks."""
    rows, columns = gray.shape
    dark = _noisy(darkness(zoomed(gray, rng.uniform(0.85, 1.3)), 25), rng, rng.uniform(1, 9))
    return resized(cv2.threshold(dark, rng.uniform(32, 64), 255, cv2.THRESH_BINARY_INV)[1], columns, rows)


def _noisy(gray: Pixels, rng: Generator, spread: float) -> Pixels:
    rows, columns = gray.shape
    patch = (spread * rng.standard_normal((131, 137), np.float32)).astype(np.int8)
    return cv2.add(gray, np.tile(patch, (rows // 131 + 1, columns // 137 + 1))[:rows, :columns], dtype=cv2.CV_8U)
