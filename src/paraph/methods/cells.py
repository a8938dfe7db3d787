"""A signature as the cells of its canvas that hold ink, each described by the network."""

import numpy as np

from paraph.signature import Floats

SOFTENING = 0.005
"""Added under the square root that turns a fit into a distance, whose slope would else be infinite for equal cells."""
NEIGHBOURHOOD = 0.2
"""Cells closer than this, about four cells, see the same ink."""
ONE_THREAD = 500_000
"""Multiplications up to which OpenBLAS keeps a matrix product on the calling thread."""


class Cells:
    """Rows of the network's output: a unit vector, a place and a weight for each cell."""

    def __init__(self, rows: Floats) -> None:
        rows = rows.astype(np.float32)
        self.features, self.places, self.weights = rows[:, :-3], rows[:, -3:-1], rows[:, -1]
        # With these columns added, one matrix product gives the cosine less the squared distance.
        square, one = np.square(self.places).sum(axis=1, keepdims=True), np.ones((len(rows), 1), np.float32)
        self._left = np.hstack([self.features, 2 * self.places, -square, one])
        self._right = np.hstack([self.features, self.places, one, -square]).T.copy()

    def fits(self, other: Cells) -> Floats:
        """How well each of these cells fits each of the other's, shape (own, other's). At most 1."""
        return product(self._left, other._right)

    def distance(self, other: Cells) -> float:
        """From each cell to its best partner, averaged by weight and both ways round. From about 0.07 to 1."""
        fits = self.fits(other)
        return float(gaps(fits.max(axis=1)) @ self.weights + gaps(fits.max(axis=0)) @ other.weights) / 2

    def traits(self) -> Floats:
        """What one signature tells of how alike its writer's are, and how near a forger can come. All are logarithms.

        Intricacy: the cells that carry it. Flatness: its width against its height. Variety: how unlike its parts are.
        """
        weights = self.weights / (self.weights.sum() or 1) + 1e-9
        across, down = weights @ np.square(self.places) + 1e-3
        apart = product(self.features, self.features.T) - (fits := self.fits(self)) > NEIGHBOURHOOD**2
        variety = weights @ gaps(np.where(apart, fits, 0).max(axis=1))
        return np.log([1 / np.maximum(weights @ weights, 1e-3), across / down, np.maximum(variety, 0.1)])


def gaps(fits: Floats) -> Floats:
    return np.sqrt(1 + SOFTENING - fits)


def product(left: Floats, right: Floats) -> Floats:
    """`left @ right`, in strips. On a busy machine, waiting for a second thread takes 100 times as long as the sums."""
    right, result = np.ascontiguousarray(right), np.empty((len(left), right.shape[1]), left.dtype)
    rows = max(1, ONE_THREAD // right.size)
    for top in range(0, len(left), rows):
        np.matmul(left[top : top + rows], right, out=result[top : top + rows])
    return result
