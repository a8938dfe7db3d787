"""Check the references before they are trusted: none twice, none of someone else's, and enough to judge by."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paraph.enrolment import Enrolment, Reference
from paraph.methods.default import Default
from paraph.methods.modes import shared_mode
from paraph.methods.protocol import Guard
from paraph.results import Reason
from paraph.signature import TRACE_MODES, Floats, Mode

STRANGER = 0.0
"""A reference is set aside when its usual kinship with the others, a log10 ratio, favours a stranger."""
ENOUGH_TIMED = 3
"""With time, this many traces judge better than more of them without."""


class Screened(NamedTuple):
    enrolment: Enrolment[Guard]
    """Of the references that count."""
    reasons: list[Reason]


def screen(references: Sequence[Reference]) -> Screened:
    mode = shared_mode(Default(), (reference.signature.mode for reference in references))
    given = Enrolment(Default().for_mode(mode), mode, references)
    distinct, reasons = _without_duplicates(given)
    kept = _majority(given.kinship(distinct), distinct)
    if disagree := 2 * len(kept) <= len(distinct):
        kept, names = distinct, ", ".join(references[index].name for index in distinct)
        message = (
            f"The references ({names}) do not look like one person's. Enroll only the signer's own; "
            "in a registry, erase the others with `paraph signers retire`."
        )
        reasons.append(Reason("references_disagree", message))
    for index in sorted(set(distinct) - set(kept)):
        message = f"{references[index].name} is unlike the other references and was left out. Check whose it is."
        reasons.append(Reason("outlier_reference", message))
    # Only now, so that copies and strangers with time cannot push out the signer's own references.
    counting, notes = (references, []) if disagree else _with_time([references[index] for index in kept])
    reasons += notes
    if len(counting) < len(kept):
        timed = screen(counting)
        return Screened(timed.enrolment, reasons + timed.reasons)
    doubts = [found[0] for index in kept if (found := given.matcher.doubts(given.signatures[index]))]
    if 2 * len(doubts) > len(kept):
        reasons.append(Reason(doubts[0].code, f"Among the references: {doubts[0].message}"))
    descriptions = [given.descriptions[index] for index in kept]
    return Screened(Enrolment(given.matcher, mode, [references[i] for i in kept], None, descriptions), reasons)


def _with_time(references: Sequence[Reference]) -> tuple[Sequence[Reference], list[Reason]]:
    """One trace without time would have all of them compared by shape alone."""
    untimed = [each for each in references if each.signature.mode is Mode.SHAPE]
    timed = sum(each.signature.mode in TRACE_MODES for each in references) - len(untimed)
    if not untimed or not timed:
        return references, []
    outcome = "timing cannot be compared"
    if timed >= ENOUGH_TIMED:
        references, outcome = [each for each in references if each not in untimed], "it was left out"
    message = f"has no usable time stamps, so {outcome}. Capture it again with time."
    return references, [Reason("untimed_reference", f"{each.name} {message}") for each in untimed]


def _without_duplicates(given: Enrolment[Guard]) -> tuple[list[int], list[Reason]]:
    distinct: list[int] = []
    reasons = []
    for index, (signature, description) in enumerate(zip(given.signatures, given.descriptions, strict=True)):
        earlier = [given.signatures[i] for i in distinct], [given.descriptions[i] for i in distinct]
        original = given.matcher.original(signature, description, *earlier) if distinct else None
        if original is None:
            distinct.append(index)
        else:
            copy, first = given.references[index].name, given.references[distinct[original]].name
            reasons.append(Reason("duplicate_reference", f"{copy} is a copy of {first}, so they count once."))
    return distinct, reasons


def _majority(kinship: Floats, indices: list[int]) -> list[int]:
    """What is left when the least alike is set aside, again and again, while it is a stranger to most of the rest."""
    kept = list(indices)
    while len(kept) > 1:
        among = kinship[np.ix_(kept, kept)]
        usual = np.sort(among, axis=1)[:, (len(kept) - 1) // 2]  # the upper median; NaN sorts last
        if usual.min() >= STRANGER:
            break
        del kept[int(usual.argmin())]
    return kept
