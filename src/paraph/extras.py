"""Other writing may have been lifted with a signature. Before a reject, the signatures are compared without it."""

from itertools import islice

from paraph.enrolment import Reference
from paraph.evidence import Evidence
from paraph.ink.drawing import as_scan
from paraph.ink.trimming import reduced, trimmings
from paraph.signature import Mode, Pixels, Scan
from paraph.template import Template

ENOUGH_REFERENCES = 5
FAR_BETTER = 1.0
"""How much higher the score must be without the other writing."""


def matches_in_part(evidence: Evidence, least: float) -> bool:
    """Whether it scores above `least` once writing is left out at its ends, or at those of the references."""
    given, template = evidence.unturned or evidence.questioned, evidence.template
    if not isinstance(scan := given.found.signature, Scan):
        return False
    least = max(least, evidence.score + FAR_BETTER)
    usual = [as_scan(each).ink for each in template.guard(Mode.SCAN).signatures[:ENOUGH_REFERENCES]]
    for ink in trimmings(scan.ink, list(map(reduced, usual))):
        if Evidence.levelled(given.showing(Scan(ink)), template).score > least:
            return True
    if not (references := _trimmed(usual, reduced(scan.ink))):
        return False
    trimmed = Template(references, template.method, calibration=template.calibration)
    return Evidence.levelled(given, trimmed).score > max(least, 0)  # a forgery may lack what they have lost


def _trimmed(inks: list[Pixels], goal: Pixels) -> list[Reference]:
    """None, unless most of them have something to lose."""
    parts: list[Pixels] = []
    for count, ink in enumerate(inks, 1):
        parts += islice(trimmings(ink, [goal]), 1)
        if 2 * (count - len(parts)) >= len(inks):
            return []
    return [Reference("", Scan(part)) for part in parts]
