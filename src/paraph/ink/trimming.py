"""A date or a title may be lifted with a signature. It shows in the ink's proportions, and stands apart."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from paraph.ink.boxes import inked_part
from paraph.ink.silhouettes import correlation, silhouette
from paraph.ink.views import zoomed
from paraph.signature import Floats, Pixels

SIDE = 256
LEAST_SHARE, MOST_SHARE = 0.2, 0.97
"""Of the ink, that a trimming keeps."""
WORTH_TRYING = 0.1
"""How much nearer to the usual proportions a trimming must come, in their logarithm."""
APART, ENTWINED = 0.6, -0.1
"""What counts beside that: a gap as wide as the ink is high, or none at all."""
TRIES = 3
ALIKE, MORE_ALIKE = 0.4, 0.03
"""The least correlation of a trimming's silhouette with the usual one, and its least gain."""


def reduced(ink: Pixels) -> Pixels:
    return zoomed(ink, min(1, SIDE / max(ink.shape)))


def trimmings(ink: Pixels, usual: Sequence[Pixels]) -> Iterator[Pixels]:
    """The ink without the marks at one end, where that gives it more of the `usual` shape; or without a ring.

    Those may be `reduced`.
    """
    small = reduced(ink)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(small)
    if count < 3:
        return
    goal = np.mean([_flatness(_sums(each)) for each in usual])
    sums = _sums_by_mark(small, labels, count)
    left, top, width, height, _ = boxes[1:].T
    starts, ends = (
        np.array([left, top, -left - width, -top - height]),
        np.array([left + width, top + height, -left, -top]),
    )
    # For each of the four ways across the ink, and each count of marks that are kept from its start.
    order = np.argsort(starts)
    starts, ends = (np.take_along_axis(each, order, axis=1) for each in (starts, ends))
    gap = (starts[:, 1:] - np.maximum.accumulate(ends, axis=1)[:, :-1]) / len(small)
    kept, whole = sums[order].cumsum(axis=1)[:, :-1], sums.sum(axis=0)
    merit = np.abs(_flatness(whole) - goal) - np.abs(_flatness(kept) - goal)
    merit += np.where(gap > 0, APART * np.sqrt(gap.clip(0, 1)), ENTWINED)
    merit *= (kept[..., 0] > LEAST_SHARE * whole[0]) & (kept[..., 0] < MOST_SHARE * whole[0])
    best = zip(*np.unravel_index(np.argsort(-merit, axis=None)[:TRIES], merit.shape), strict=True)
    choices = [order[way, : last + 1] for way, last in best if merit[way, last] > WORTH_TRYING]
    if (order[:, 0] == order[0, 0]).all() and sums[order[0, 0], 0] < (1 - LEAST_SHARE) * whole[
        0
    ]:  # a ring around the rest
        choices.append(order[0, 1:])
    if not choices:
        return
    form = np.mean([silhouette(each) for each in usual], axis=0)
    least = max(ALIKE, correlation(silhouette(small), form) + MORE_ALIKE)
    for chosen in choices:
        mask = np.isin(labels, 1 + chosen).view(np.uint8)
        if correlation(silhouette(small * mask), form) > least:
            mask = cv2.resize(cv2.dilate(mask, np.ones((3, 3))), ink.shape[::-1], interpolation=cv2.INTER_NEAREST)
            yield inked_part(ink * mask)


def _sums(ink: Pixels) -> Floats:
    """Of the ink, weighted by 1, x, y, x² and y²."""
    moments = cv2.moments(ink)
    return np.array([moments[name] for name in ("m00", "m10", "m01", "m20", "m02")])


def _sums_by_mark(ink: Pixels, labels: np.ndarray, count: int) -> Floats:
    inked = np.flatnonzero(ink > 0)
    y, x = np.divmod(inked, ink.shape[1])
    marks, weights = labels.take(inked), ink.take(inked).astype(float)
    return np.column_stack([np.bincount(marks, weights * each, count)[1:] for each in (1, x, y, x * x, y * y)])


def _flatness(sums: Floats) -> Floats:
    """The logarithm of the spread across over the spread down."""
    means = sums[..., 1:] / (sums[..., :1] + 1e-9)
    spread = means[..., 2:] - np.square(means[..., :2]) + 0.1
    return np.log(spread[..., 0] / spread[..., 1]) / 2
