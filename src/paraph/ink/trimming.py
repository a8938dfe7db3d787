"""A date or a cross may be lifted with a signature. It shows in the ink's proportions, and stands apart."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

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
"""How much nearer to the usual proportions a cut must come, in their logarithm."""
APART, ENTWINED = 0.6, -0.1
"""What counts beside that: a gap as wide as the ink is high, or none at all."""
CUTS, TRIES = 2, 2
"""At each end; and of them all."""
ALIKE = 0.65
"""The least correlation of a trimming's silhouette with the usual one."""

type Kept = np.ndarray
"""For the paper and then each mark, whether it stays."""


def reduced(ink: Pixels) -> Pixels:
    return zoomed(ink, min(1, SIDE / max(ink.shape)))


def trimmings(ink: Pixels, usual: Sequence[Pixels]) -> Iterator[Pixels]:
    """The ink without the marks at one or two ends, or a ring, where it is then more like the `reduced` usual inks."""
    small = reduced(ink)
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(small)
    if count < 3:
        return
    goal = np.mean([_flatness(_sums(each)) for each in usual])
    ends = _cuts(boxes[1:], _sums_by_mark(small, labels, count), len(small), float(goal))
    choices = [kept for end in ends for kept in end]
    choices += [first & second for pair in combinations(ends, 2) for first, second in product(*pair)]
    if not choices:
        return
    form = np.mean([silhouette(each) for each in usual], axis=0)
    masks = [kept.view(np.uint8).take(labels) for kept in np.unique(choices, axis=0) if kept.any()]
    whole, *parts = (correlation(silhouette(small * mask), form) for mask in (1, *masks))
    for index in np.argsort(parts)[::-1][:TRIES]:
        if parts[index] > max(ALIKE, whole):
            mask = cv2.dilate(masks[index], np.ones((3, 3), np.uint8))
            yield inked_part(ink * cv2.resize(mask, ink.shape[::-1], interpolation=cv2.INTER_NEAREST))


def _cuts(boxes: np.ndarray, sums: Floats, rows: int, goal: float) -> list[list[Kept]]:
    """For each of the four ends, the cuts that come nearest to the flatness `goal` or run through the widest gaps."""
    left, top, width, height, _ = boxes.T
    starts = np.array([left, top, -left - width, -top - height])
    ends = np.array([left + width, top + height, -left, -top])
    # From here on there is a row for each way across the ink, and a column for each count of marks kept from its start.
    order = np.argsort(starts)
    starts, ends = (np.take_along_axis(each, order, axis=1) for each in (starts, ends))
    gap = (starts[:, 1:] - np.maximum.accumulate(ends, axis=1)[:, :-1]) / rows
    kept, whole = sums[order].cumsum(axis=1)[:, :-1], sums.sum(axis=0)
    merit = np.abs(_flatness(whole) - goal) - np.abs(_flatness(kept) - goal)
    merit += np.where(gap > 0, APART * np.sqrt(gap.clip(0, 1)), ENTWINED)
    share = kept[..., 0] / whole[0]
    merit *= share * (merit > WORTH_TRYING) * (share > LEAST_SHARE) * (share < MOST_SHARE)
    places = np.argsort(order)
    cuts = [
        [np.append(False, place <= last) for last in np.argsort(-merits)[:CUTS] if merits[last] > 0]
        for place, merits in zip(places, merit, strict=True)
    ]
    is_ring = ~places.any(axis=0)
    return [*cuts, [np.append(False, ~is_ring)] if is_ring.any() else []]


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
