"""Check the references before they are trusted: none twice, none of someone else's, and enough to judge by."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from paraph.enrolment import Enrolment, Reference
from paraph.errors import Unsuitable
from paraph.evidence import Evidence, Questioned
from paraph.extraction import Found
from paraph.methods.default import Default
from paraph.methods.modes import shared_mode
from paraph.methods.protocol import Guard
from paraph.orientation import stands_on_end
from paraph.results import Reason
from paraph.signature import TRACE_MODES, Floats, Mode
from paraph.template import Template, model_name

STRANGER = 0.0
"""A reference is set aside when its usual kinship with the others, a log10 ratio, favours a stranger."""
ANOTHER_HAND = -1.0
"""A signature with no kinship above this is more than an odd one of the signer's."""
OUTVOTED = 4
"""Among this many of the signer's on a sheet, one so strange is taken for badly lifted."""
ENOUGH_TIMED = 3
"""With time, this many traces judge better than more of them without."""


class Screened(NamedTuple):
    enrolment: Enrolment[Guard]
    """Of the references that count."""
    reasons: list[Reason]


def screen(files: Sequence[Sequence[Reference]]) -> Screened:
    """Of the signatures in each file. Raises `Unsuitable` where a file of several leaves in doubt who the signer is."""
    references = [reference for file in files for reference in file]
    mode = shared_mode(Default(), (reference.signature.mode for reference in references))
    given = Enrolment(Default().for_mode(mode), mode, references)
    distinct, reasons = _without_duplicates(given)
    kinship = given.kinship(distinct)
    kept = _majority(kinship, distinct)
    others = sorted(set(distinct) - set(kept))
    if others and (turned := _stood_up(given, kept, others)):
        upright = (turned.get(index, reference) for index, reference in enumerate(references))
        again = screen([list(islice(upright, len(file))) for file in files])
        message = "lay another way up than the other references, and was turned."
        notes = [Reason("turned_reference", f"{each.name} {message}") for each in turned.values()]
        return Screened(again.enrolment, notes + again.reasons)
    disagree = len(kept) <= len(others)
    company = [len(file) for file in files for _ in file]
    alone = [index for index in distinct if company[index] == 1]
    if len(alone) < len(distinct) and (disagree or _contested(kinship, kept, others, alone)):
        raise _several_hands(*([references[index] for index in hand] for hand in (kept, others)))
    if disagree:
        kept, others, names = distinct, [], ", ".join(references[index].name for index in distinct)
        message = (
            f"The references ({names}) do not look like one person's. Enroll only the signer's own; "
            "in a registry, erase the others with `paraph signers retire`."
        )
        reasons.append(Reason("references_disagree", message))
    for index in others:
        message = f"{references[index].name} is unlike the other references and was left out. Check whose it is."
        reasons.append(Reason("outlier_reference", message))
    # Only now, so that copies and strangers with time cannot push out the signer's own references.
    counting, notes = (references, []) if disagree else _with_time([references[index] for index in kept])
    reasons += notes
    if len(counting) < len(kept):
        timed = screen([[reference] for reference in counting])
        return Screened(timed.enrolment, reasons + timed.reasons)
    doubts = [found[0] for index in kept if (found := given.matcher.doubts(given.signatures[index]))]
    if 2 * len(doubts) > len(kept):
        reasons.append(Reason(doubts[0].code, f"Among the references: {doubts[0].message}"))
    descriptions = [given.descriptions[index] for index in kept]
    return Screened(Enrolment(given.matcher, mode, [references[i] for i in kept], None, descriptions), reasons)


def _stood_up(given: Enrolment[Guard], kept: list[int], others: list[int]) -> dict[int, Reference]:
    """Those of one group that are plainly the other's once turned. The majority says how, unless it stands on end."""

    def turned(indices: list[int], models: list[int]) -> dict[int, Reference]:
        name, descriptions = model_name(given.matcher, given.mode), [given.descriptions[index] for index in models]
        template = Template([given.references[index] for index in models], Default(), descriptions={name: descriptions})
        upright = {}
        for index in indices:
            reference = given.references[index]
            evidence = Evidence.upright(Questioned(Found(reference.signature)), template)
            if evidence.correction and evidence.recognised and not evidence.in_a_mirror and not reference.as_given:
                upright[index] = Reference(reference.name, evidence.questioned.found.signature, reference)
        return upright

    on_end = [stands_on_end([given.signatures[index] for index in group]) for group in (kept, others)]
    return (turned(kept, others) if on_end == [True, False] else {}) or turned(others, kept)


def _contested(kinship: Floats, kept: list[int], others: list[int], alone: Collection[int]) -> bool:
    """Whether the `others` may be the signer's. A clerk can sign a document more often than the customer does.

    `alone` are those that had a file to themselves, and only they are a vote for a hand.
    """
    if sum(index in alone for index in kept) > len(others):
        return False
    if (kinship[np.ix_(others, others)] >= STRANGER).any():  # mishaps do not resemble each other
        return True
    strangers = [index for index in others if kinship[index, kept].max() < ANOTHER_HAND]
    return len(kept) < OUTVOTED * len(strangers) or any(index in alone for index in strangers)


def _several_hands(kept: Sequence[Reference], others: Sequence[Reference]) -> Unsuitable:
    first, second = (", ".join(reference.name for reference in hand) for hand in (kept, others))
    return Unsuitable(
        f"The signatures look like different people's ({first} against {second}), and the signer's need not be the "
        "most frequent. Cut them out with `paraph find --crops`, and enroll only the signer's own."
    )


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
