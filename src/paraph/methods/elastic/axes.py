"""How a device's axes may differ from those of the references: turned, mirrored or in different units."""

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from paraph.trace import Trace

if TYPE_CHECKING:  # Numba is slow to import, and scans do without it
    from paraph.methods.elastic.features import Features
    from paraph.methods.elastic.frames import Points

TRIED = 2
"""In SVC2004 Task 1 and SigComp2009, every genuine signature's true way is among this many of the likeliest."""
COURSE_POINTS = 32


class Way(NamedTuple):
    """A way to lay a trace: its y axis perhaps reversed, and then quarter turns against the clock."""

    turns: int
    mirrored: bool

    def moved(self, points: Points) -> Points:
        return (points.conj() if self.mirrored else points) * (-1j) ** self.turns

    def laid(self, trace: Trace) -> Trace:
        points = self.moved(trace.x + 1j * trace.y)
        return Trace(points.real, points.imag, trace.t, trace.pressure, trace.stroke)


AS_IT_LIES, *_ = WAYS = [Way(*way) for way in product(range(4), (False, True))]


def likely_ways(questioned: Features, references: Sequence[Features]) -> list[Way]:
    """The other ways in which its course correlates best with the references', at a fraction of an alignment's cost."""
    own, theirs = _course(questioned), np.sum(list(map(_course, references)), axis=0)
    best = sorted(WAYS, key=lambda way: -np.vdot(theirs, way.moved(own)).real)
    return [way for way in best[:TRIED] if way != AS_IT_LIES]


def _course(features: Features) -> Points:
    place = features.frames.place
    return place[np.arange(COURSE_POINTS) * (len(place) - 1) // (COURSE_POINTS - 1)]


def flattening(questioned: Features, references: Sequence[Features]) -> float:
    """The factor on its y that gives it the references' proportions."""
    return float(np.exp(np.mean([each.whole[3] for each in references]) - questioned.whole[3]))
