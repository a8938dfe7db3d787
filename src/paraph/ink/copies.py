"""Whether two scans show the very same ink. Nobody signs twice alike, so one of them is then a copy."""

import cv2
import numpy as np

from paraph.signature import Floats, Pixels, Scan

WORKING_AREA = 16_000
SAME_INK = 0.89
"""The correlation, once aligned, from which two pictures are one. Copies reach it; a steady hand does not."""
MARGIN = 8
SURPLUS, MOST_OF_IT = 40, 0.8
"""Ink this dark where the original has none was added. With it set aside, this share of the original must remain."""


def overlap(copy: Scan, original: Scan, points: Floats, partners: Floats) -> float:
    """The correlation of `copy` with the part of `original` that it shows, after any shift, scaling, turn or crop.

    `points` in the copy and their `partners` in the original, shape (points, 2), need only be roughly and mostly right.
    """
    small, zoom = _reduced(copy.ink)
    other, other_zoom = _reduced(original.ink)
    points, partners = (points * zoom + MARGIN).astype(np.float32), (partners * other_zoom + MARGIN).astype(np.float32)
    if len(points) < 6:
        return 0.0
    mapping, _ = cv2.estimateAffine2D(points, partners, ransacReprojThreshold=4, maxIters=150, refineIters=0)
    tracked = points[:: max(1, len(points) // 24)].copy()

    def aligned() -> Pixels:
        return cv2.warpAffine(other, mapping, small.shape[::-1], flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)

    best = 0.0
    for enough in (0.6, 0.75, 0.8):  # most pairs are plainly different after one round
        if mapping is None:
            break
        moved, _, _ = cv2.calcOpticalFlowPyrLK(small, aligned(), tracked, None, winSize=(15, 15), maxLevel=1)
        targets = cv2.transform(moved[None], mapping)[0]
        mapping, _ = cv2.estimateAffine2D(tracked, targets, ransacReprojThreshold=1, maxIters=60, refineIters=3)
        if mapping is None:
            break
        inner = np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]
        best = max(best, _correlation(small[inner], aligned()[inner]))
        if not enough <= best < SAME_INK:
            break
    return best


def _correlation(copy: Pixels, original: Pixels) -> float:
    """A stroke that was drawn over a copy does not hide it."""
    added = cv2.blur(cv2.subtract(copy, cv2.dilate(original, np.ones((5, 5), np.uint8))), (3, 3))
    rest = cv2.compare(cv2.dilate(added, np.ones((3, 3), np.uint8)), SURPLUS, cv2.CMP_LT)
    remains = cv2.norm(original, cv2.NORM_L1, rest) > MOST_OF_IT * cv2.norm(original, cv2.NORM_L1)
    return cv2.computeECC(copy, original, rest if remains else None)


def _reduced(ink: Pixels) -> tuple[Pixels, Floats]:
    rows, columns = ink.shape
    size = np.maximum(np.rint(np.array([columns, rows]) * np.sqrt(WORKING_AREA / ink.size)), 2).astype(int)
    while ink.shape[1] > 2 * size[0] and min(ink.shape) > 1:  # halving is much faster than any other reduction
        ink = cv2.resize(ink, (ink.shape[1] // 2, ink.shape[0] // 2))
    small = cv2.copyMakeBorder(cv2.resize(ink, size.tolist()), *[MARGIN] * 4, cv2.BORDER_CONSTANT)
    # The root brings faint strokes close to dark ones, as a photocopier would.
    small = cv2.sqrt(cv2.GaussianBlur(small, (5, 5), 0.9).astype(np.float32))
    return cv2.normalize(small, None, 255, 0, cv2.NORM_INF, cv2.CV_8U), size / [columns, rows]
