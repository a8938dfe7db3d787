"""The ways a signature may lie, and which of them are worth a comparison."""

from collections.abc import Sequence

import numpy as np

from paraph.ink.views import turned
from paraph.methods.elastic.axes import Way
from paraph.methods.scan_matcher import Signer, cells_of, spread_of
from paraph.results import Reason
from paraph.signature import Floats, Pixels, Scan
from paraph.trace import Trace

SIDEWAYS = Way(1, mirrored=False), Way(3, mirrored=False)
UPSIDE_DOWN, IN_A_MIRROR = Way(2, mirrored=False), Way(2, mirrored=True)
PICTURE_WAYS = UPSIDE_DOWN, *SIDEWAYS, IN_A_MIRROR
SYMMETRIC = 0.015
"""Spreads of ink whose overlaps differ by less say nothing of which way it lies."""
LIKE_PROPORTIONS = 0.7
"""In the logarithm of width over height."""
WORTH_SAYING = 5
"""Degrees of a turn."""
MIRRORED = Reason(
    "mirrored",
    "The picture is like the references only when it is mirrored. It may come from a phone's front camera, "
    "or show the back of the paper or a tracing. Look at the original, or take the picture again.",
)


def laid(signature: Scan | Trace, way: Way, degrees: int = 0) -> Scan | Trace:
    """`degrees` turn a picture further, anticlockwise."""
    if isinstance(signature, Trace):
        return way.laid(signature)
    ink = np.ascontiguousarray(np.rot90(signature.ink[::-1] if way.mirrored else signature.ink, way.turns))
    return Scan(turned(ink, degrees) if degrees else ink)


def correction(signature: Scan | Trace, way: Way, degrees: int) -> Reason | None:
    """What a verdict says of a signature that was `laid` so."""
    picture, angle = isinstance(signature, Scan), 90 * way.turns + degrees
    if not way.mirrored:
        message = f"The {'picture' if picture else 'trace'} was turned by {angle}° to stand as the references do."
        return Reason("turned", message) if abs(angle) > WORTH_SAYING else None
    change = {0: "y axis was reversed", 2: "x axis was reversed"}.get(way.turns, "axes were swapped")
    return MIRRORED if picture else Reason("mirrored", f"The trace's {change} to match the references.")


def likely_picture_ways(ink: Pixels, description: Floats, usual: Pixels, signer: Signer) -> list[Way]:
    """The other ways in which `ink` would have the proportions of the `usual` ink, or be spread as the signer's is."""
    own = spread_of([cells_of(description)])
    as_it_lies, on_its_head, mirrored = (np.vdot(each, signer.spread) for each in (own, own[::-1, ::-1], own[::-1]))
    unlike, unlike_sideways = (abs(_elongation(each) - _elongation(usual)) for each in (ink, ink.T))
    likely = {
        UPSIDE_DOWN: on_its_head > as_it_lies - SYMMETRIC,
        **dict.fromkeys(SIDEWAYS, unlike_sideways < max(LIKE_PROPORTIONS, unlike)),
        # Mirrors are rare and forgeries are not, so here the spread must speak for it.
        IN_A_MIRROR: mirrored > as_it_lies,
    }
    return [way for way in PICTURE_WAYS if likely[way]]


def ways_by_shape(ink: Pixels) -> list[Way]:
    """The turns after which it would not be much taller than wide, for when its signer is unknown."""
    return [way for way in (UPSIDE_DOWN, *SIDEWAYS) if _elongation(np.rot90(ink, way.turns)) > -LIKE_PROPORTIONS / 2]


def stands_on_end(signatures: Sequence[Scan | Trace]) -> bool:
    """Whether these pictures are on the whole taller than wide, as few signatures are."""
    return sum(_elongation(each.ink) for each in signatures if isinstance(each, Scan)) < 0


def _elongation(ink: Pixels) -> float:
    return float(np.log(ink.shape[1] / ink.shape[0]))
