"""Other writing may have been lifted with a signature. Before a reject, the signatures are compared without it."""

from itertools import islice

from paraph.enrolment import Reference
from paraph.evidence import Evidence
from paraph.ink.drawing import as_scan
from paraph.ink.trimming import reduced, trimmings
from paraph.signature import Mode, Pixels, Scan
from paraph.template import Template

TRIMS = 2
"""A cross may stand before a signature, and a date after it."""
ENOUGH_REFERENCES = 5
FAR_BETTER = 1.0
"""How much higher the score must be without the other writing."""


def matches_in_part(evidence: Evidence, least: float) -> bool:
    """Whether it scores above `least` once writing is left out at an end of it, or of the references."""
    given = (evidence.unturned or evidence.questioned).found.signature
    if not isinstance(given, Scan):
        return False
    least = max(least, evidence.score + FAR_BETTER)
    usual = [as_scan(each).ink for each in evidence.template.guard(Mode.SCAN).signatures[:ENOUGH_REFERENCES]]
    if _trimmed(evidence, list(map(reduced, usual)), TRIMS).score > least:
        return True
    return _against_trimmed(evidence, given, usual).score > max(least, 0)


def _trimmed(evidence: Evidence, usual: list[Pixels], trims: int) -> Evidence:
    given = evidence.unturned or evidence.questioned
    inks = trimmings(as_scan(given.found.signature).ink, usual) if trims else ()
    parts = (Evidence.levelled(given.showing(Scan(ink)), evidence.template) for ink in inks)
    best = max([evidence, *parts], key=lambda each: each.score)
    return evidence if best is evidence else _trimmed(best, usual, trims - 1)


def _against_trimmed(evidence: Evidence, given: Scan, usual: list[Pixels]) -> Evidence:
    parts: list[Pixels] = []
    goal = [reduced(given.ink)]
    for count, ink in enumerate(usual, 1):
        parts += islice(trimmings(ink, goal), 1)
        if 2 * (count - len(parts)) >= len(usual):  # most must have something to lose
            return evidence
    template = evidence.template
    trimmed = Template([Reference("", Scan(part)) for part in parts], template.method, calibration=template.calibration)
    return Evidence.levelled(evidence.unturned or evidence.questioned, trimmed)
