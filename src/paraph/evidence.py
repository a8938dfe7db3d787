"""One signature set against one template: everything that a verdict and its report rest on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np

from paraph.enrolment import Enrolment
from paraph.extraction import Found
from paraph.ink.drawing import as_scan
from paraph.ink.tilt import askew, tilt
from paraph.ink.views import turned
from paraph.methods.elastic.axes import Way, flattening, likely_ways
from paraph.methods.modes import in_mode
from paraph.methods.protocol import Method
from paraph.methods.scan_matcher import may_be_upside_down, tilt_of
from paraph.results import Reason
from paraph.signature import Floats, Mode, Scan
from paraph.template import Template
from paraph.trace import Trace

RECOGNISED = 2.0
"""A turned or mirrored signature is taken for the upright one when it is this signer's by this log10 ratio."""
WORTH_SAYING = 5
"""Degrees of a turn."""
STRETCHED = 1.5
"""Proportions this many times the references' may be the device's doing: 1% of genuine traces differ by more."""


class Questioned:
    """A signature that was found. It is described once for each matcher, however many templates it meets."""

    def __init__(self, found: Found) -> None:
        self.found = found
        self._signatures: dict[Mode, Scan | Trace] = {}
        self._descriptions: dict[tuple[Method, Mode], Any] = {}

    def showing(self, signature: Scan | Trace) -> Questioned:
        """The same find, with its signature turned."""
        return Questioned(replace(self.found, signature=signature))

    def signature(self, mode: Mode) -> Scan | Trace:
        if mode not in self._signatures:
            self._signatures[mode] = in_mode(self.found.signature, mode)
        return self._signatures[mode]

    def description(self, enrolment: Enrolment[Any]) -> Any:
        key = enrolment.matcher, enrolment.mode
        if key not in self._descriptions:
            self._descriptions[key] = enrolment.matcher.describe(self.signature(enrolment.mode))
        return self._descriptions[key]


@dataclass(frozen=True, eq=False, repr=False)
class Evidence:
    questioned: Questioned
    template: Template
    enrolment: Enrolment[Method]
    measures: Floats
    correction: Reason | None = None
    """How the signature was turned or mirrored, if it was."""
    tries: int = 1
    """How many signatures in the document this is the best of."""

    @classmethod
    def of(cls, questioned: Questioned, template: Template) -> Self:
        enrolment = template.enrolment(template.mode_for(questioned.found.signature))
        measures = enrolment.matcher.compare(enrolment.enrolled, questioned.description(enrolment))
        return cls(questioned, template, enrolment, np.atleast_1d(np.asarray(measures, float)))

    @property
    def score(self) -> float:
        """Against a skilled forgery. Without a calibration, the method's own first measure."""
        scale = self.enrolment.scale
        return float(scale.score(self.measures) if scale else self.measures[0])

    @property
    def identity(self) -> float:
        """Against another writer."""
        scale = self.enrolment.scale
        return float(scale.identity(self.measures) if scale else self.measures[0])

    @classmethod
    def upright(cls, questioned: Questioned, template: Template) -> Self:
        """Of the signature as it would stand among the references, however its paper lay."""
        evidence = cls._levelled(questioned, template)
        if evidence.enrolment.scale and evidence.identity <= 0:  # it may look like a stranger's for that alone
            for signature, correction in evidence._other_ways_up(questioned.found.signature):
                other = cls.of(questioned.showing(signature), template)
                if other.identity > RECOGNISED:
                    return replace(other, correction=correction)
        return evidence

    @classmethod
    def _levelled(cls, questioned: Questioned, template: Template) -> Self:
        signature = questioned.found.signature
        if not isinstance(signature, Scan):
            return cls.of(questioned, template)
        degrees = askew(tilt(signature.ink), list(map(tilt_of, template.guard(Mode.SCAN).descriptions)))
        if not degrees:
            return cls.of(questioned, template)
        evidence = cls.of(questioned.showing(Scan(turned(signature.ink, degrees))), template)
        return replace(evidence, correction=_turned_by(degrees) if abs(degrees) > WORTH_SAYING else None)

    def _other_ways_up(self, signature: Scan | Trace) -> Iterator[tuple[Scan | Trace, Reason]]:
        if isinstance(signature, Scan):
            for turns in self._likely_turns():
                yield Scan(np.ascontiguousarray(np.rot90(signature.ink, turns))), _turned_by(90 * turns)
            return
        # Tablets count y upward and browsers downward, a phone may be held any way, and a table does not say.
        if self.enrolment.mode is Mode.SCAN:
            ways = [Way(0, mirrored=True), *(Way(*way) for way in product(self._likely_turns(), (False, True)))]
        else:
            guard = self.template.guard(self.enrolment.mode)
            ways = likely_ways(self.questioned.description(guard), guard.descriptions)
        for way in ways:
            yield way.laid(signature), _laid(way)

    def _likely_turns(self) -> list[int]:
        """Quarter turns of the picture."""
        guard = self.template.guard(Mode.SCAN)
        usual, ink = _elongation(as_scan(guard.signatures[0]).ink), as_scan(self.questioned.signature(Mode.SCAN)).ink
        turns = (2, 1, 3) if may_be_upside_down(guard.enrolled, self.questioned.description(guard)) else (1, 3)
        return [each for each in turns if abs(_elongation(np.rot90(ink, each)) - usual) < 0.7]

    def in_proportion(self) -> Evidence | None:
        """Of a trace given the references' proportions, if its own are far from them."""
        trace = self.questioned.found.signature
        if self.enrolment.mode is Mode.SCAN or not isinstance(trace, Trace):
            return None
        guard = self.template.guard(self.enrolment.mode)
        factor = flattening(self.questioned.description(guard), guard.descriptions)
        if 1 / STRETCHED < factor < STRETCHED:
            return None
        stretched = Trace(trace.x, factor * trace.y, trace.t, trace.pressure, trace.stroke)
        return self.of(self.questioned.showing(stretched), self.template)


def _turned_by(degrees: float, what: str = "picture") -> Reason:
    return Reason("turned", f"The {what} was turned by {degrees:.0f}° to stand as the references do.")


def _laid(way: Way) -> Reason:
    if not way.mirrored:
        return _turned_by(90 * way.turns, "trace")
    change = {0: "y axis was reversed", 2: "x axis was reversed"}.get(way.turns, "axes were swapped")
    return Reason("mirrored", f"The trace's {change} to match the references.")


def _elongation(ink: np.ndarray) -> float:
    return float(np.log(ink.shape[1] / ink.shape[0]))
