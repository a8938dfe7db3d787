"""One signer's references, made ready for comparisons by one method in one mode."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from paraph.decision.calibration import Calibration, Scale
from paraph.methods.modes import in_mode
from paraph.methods.protocol import Method
from paraph.signature import Floats, Mode, Scan
from paraph.trace import Trace


@dataclass(frozen=True)
class Reference:
    """A known signature, cleaned, with the name by which messages call it."""

    name: str
    signature: Scan | Trace
    as_given: Reference | None = field(default=None, compare=False, repr=False)
    """What it was before screening turned it."""


class Enrolment[M: Method]:
    def __init__(
        self,
        matcher: M,
        mode: Mode,
        references: Sequence[Reference],
        calibration: Calibration | None = None,
        descriptions: Sequence[Any] | None = None,
    ) -> None:
        """`matcher` is what a method's `for_mode` gave. `descriptions` spare it describing the references again."""
        self.matcher, self.mode, self.references = matcher, mode, references
        self.signatures = [in_mode(reference.signature, mode) for reference in references]
        self.descriptions = descriptions or [matcher.describe(signature) for signature in self.signatures]
        self.scale: Scale | None = scale_for(matcher, mode, len(references), calibration)

    @cached_property
    def enrolled(self) -> Any:
        return self.matcher.enroll(self.descriptions)

    def kinship(self, indices: Sequence[int]) -> Floats:
        """For each two of these references, the log10 likelihood ratio that one writer made both; elsewhere NaN."""
        matcher, count = self.matcher, len(self.references)
        scale = scale_for(matcher, self.mode, 1)
        assert scale, "the default matchers ship calibrated"
        alone = {index: matcher.enroll([self.descriptions[index]]) for index in indices}
        kinship = np.full((count, count), np.nan)
        for a, b in combinations(indices, 2):
            kinship[a, b] = kinship[b, a] = scale.identity(matcher.compare(alone[a], self.descriptions[b]))
        return kinship


def scale_for(matcher: Method, mode: Mode, references: int, calibration: Calibration | None = None) -> Scale | None:
    """The user's own calibration if it was made for this very matcher and mode, or else the one that ships."""
    if calibration and covers(calibration, matcher, mode):
        return calibration.scale(mode, references)
    shipped = matcher.calibration
    return shipped.scale(mode, references) if shipped and shipped.version == matcher.version else None


def covers(calibration: Calibration | None, method: Method, mode: Mode) -> bool:
    if calibration is None or mode not in calibration.scales:
        return False
    matcher = method.for_mode(mode)
    return calibration.fits(matcher.key, matcher.version)


def calibrated_mode(calibration: Calibration | None, method: Method, mode: Mode) -> Mode:
    """Pressure adds little, so it is given up for the sake of the user's own error rates. Time is worth too much."""
    if mode is Mode.PRESSURE and not covers(calibration, method, mode) and covers(calibration, method, Mode.TIME):
        return Mode.TIME
    return mode
