"""One signature set against one template: everything that a verdict and its report rest on."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from paraph.enrolment import Enrolment
from paraph.extraction import Found
from paraph.ink.drawing import as_scan
from paraph.ink.tilt import askew, tilt
from paraph.methods.elastic.axes import AS_IT_LIES, Way, flattening, likely_ways
from paraph.methods.modes import in_mode
from paraph.methods.protocol import Method
from paraph.methods.scan_matcher import tilt_of
from paraph.orientation import MIRRORED, correction, laid, likely_picture_ways
from paraph.results import Reason
from paraph.signature import Floats, Mode, Scan
from paraph.template import Template
from paraph.trace import Trace

RECOGNISED = 2.0
"""A turned or mirrored signature is taken for the upright one when it is this signer's by this log10 ratio."""
STRETCHED = 1.5
"""Proportions this many times the references' may be the device's doing: 1% of genuine traces differ by more."""


class Questioned:
    """A signature that was found. It is described once for each matcher, however many templates it meets."""

    def __init__(self, found: Found) -> None:
        self.found = found
        self._signatures: dict[Mode, Scan | Trace] = {}
        self._descriptions: dict[tuple[Method, Mode], Any] = {}
        self._laid: dict[tuple[Way, int], Questioned] = {}

    def showing(self, signature: Scan | Trace) -> Questioned:
        """The same find, with its signature turned."""
        return Questioned(replace(self.found, signature=signature))

    def laid(self, way: Way, degrees: int = 0) -> Questioned:
        if (way, degrees) == (AS_IT_LIES, 0):
            return self
        if (way, degrees) not in self._laid:
            self._laid[way, degrees] = self.showing(laid(self.found.signature, way, degrees))
        return self._laid[way, degrees]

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
    unturned: Questioned | None = None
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

    @property
    def recognised(self) -> bool:
        return self.enrolment.scale is not None and self.identity > RECOGNISED

    @property
    def in_a_mirror(self) -> bool:
        """Whether it is a picture that had to be mirrored. A trace's axes are only its device's convention."""
        return self.correction == MIRRORED

    @classmethod
    def upright(cls, questioned: Questioned, template: Template) -> Self:
        """Of the signature as it would stand among the references, however its paper lay."""
        evidence = cls.levelled(questioned, template)
        if evidence.enrolment.scale and evidence.identity <= 0:  # it may look like a stranger's for that alone
            for way in evidence._other_ways(questioned):
                if (other := cls.levelled(questioned, template, way)).recognised:
                    return other
        return evidence

    @classmethod
    def levelled(cls, questioned: Questioned, template: Template, way: Way = AS_IT_LIES) -> Self:
        signature, degrees = questioned.laid(way).found.signature, 0
        if isinstance(signature, Scan):
            degrees = askew(tilt(signature.ink), list(map(tilt_of, template.guard(Mode.SCAN).descriptions)))
        evidence = cls.of(questioned.laid(way, degrees), template)
        return replace(evidence, correction=correction(signature, way, degrees), unturned=questioned)

    def _other_ways(self, given: Questioned) -> list[Way]:
        guard = self.template.guard(self.enrolment.mode)
        description = self.questioned.description(guard)
        if guard.mode is not Mode.SCAN:
            return likely_ways(description, guard.descriptions)
        ink, usual = as_scan(given.signature(Mode.SCAN)).ink, as_scan(guard.signatures[0]).ink
        ways = likely_picture_ways(ink, description, usual, guard.enrolled)
        if isinstance(given.found.signature, Scan):
            return ways
        # Tablets count y upward and browsers downward, a phone may be held any way, and a table does not say.
        return list(dict.fromkeys([Way(0, mirrored=True), *ways, *(Way(way.turns, mirrored=True) for way in ways)]))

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
