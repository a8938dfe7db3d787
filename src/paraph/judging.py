"""From evidence to a verdict, with its reasons in plain words."""

import numpy as np

from paraph.decision.calibration import Scale
from paraph.decision.policy import Decision, Policy
from paraph.enrolment import covers
from paraph.evidence import Evidence
from paraph.extras import matches_in_part
from paraph.methods.default import Default
from paraph.orientation import MIRRORED
from paraph.results import Reason, Verdict
from paraph.signature import Mode
from paraph.template import model_name
from paraph.trace import Trace

NEEDS_A_PERSON = {
    "copy_of_reference",
    "implausible_timing",
    "no_winner",
    "references_disagree",
    "stray_points",
    "too_simple",
    "too_small",
    "uncalibrated",
}
"""Reasons that send a signature to review, whatever its score."""
UNCONFIRMED = Reason("unconfirmed", "This method would accept it, but the default, which errs less, would not.")
STRETCHED = Reason(
    "stretched",
    "It would match the references if it had their proportions. Check that the device gives x and y in the same unit.",
)
OTHER_WRITING = Reason(
    "other_writing",
    "It is much more like the references without some of the writing. Look for a date, a cross or a remark next to "
    "it, or next to the references.",
)
FEW_REFERENCES = 3


def judge(evidence: Evidence, policy: Policy) -> Verdict:
    enrolment, found = evidence.enrolment, evidence.questioned.found
    reasons = [*_guards(evidence), *evidence.template.reasons, *_remarks(evidence)]
    if enrolment.scale is None or any(reason.code in NEEDS_A_PERSON for reason in reasons):
        decision = Decision.REVIEW
        reasons.sort(key=lambda reason: reason.code not in NEEDS_A_PERSON)
    else:
        thresholds = enrolment.scale.thresholds(policy, evidence.tries)
        decision = thresholds.decide(evidence.score)
        reasons.insert(0, _strength(decision, evidence.score, enrolment.scale))
        if decision is Decision.ACCEPT and not _seconded(evidence, policy):
            decision = Decision.REVIEW
            reasons[0] = UNCONFIRMED
        if decision is not Decision.REJECT and evidence.in_a_mirror:
            decision = Decision.REVIEW
            reasons = [MIRRORED, *(reason for reason in reasons[1:] if reason != MIRRORED)]
        # Never accepted, since proportions are among the things that forgers get wrong.
        if decision is Decision.REJECT and (other := evidence.in_proportion()) and other.score > thresholds.accept:
            decision = Decision.REVIEW
            reasons[0] = STRETCHED
        # Never accepted, since what is left out may say "void", or hide a copy.
        if decision is Decision.REJECT and matches_in_part(evidence, thresholds.reject):
            decision = Decision.REVIEW
            reasons[0] = OTHER_WRITING
    return Verdict(
        decision=decision,
        score=evidence.score,
        reasons=tuple(reasons),
        policy=policy.name,
        method=evidence.template.method.name,
        model=model_name(enrolment.matcher, enrolment.mode),
        mode=enrolment.mode,
        references=len(enrolment.references),
        page=found.page,
        box=found.box,
    ).with_evidence(evidence)


def _seconded(evidence: Evidence, policy: Policy) -> bool:
    """A weak method's error rates travel badly, so unless they are the user's own it accepts only with the default."""
    template = evidence.template
    if isinstance(template.method, Default) or covers(template.calibration, template.method, evidence.enrolment.mode):
        return True
    guard = template.guard(evidence.enrolment.mode)
    measures = np.asarray(guard.matcher.compare(guard.enrolled, evidence.questioned.description(guard)))
    return bool(guard.scale and guard.scale.score(measures) > guard.scale.thresholds(policy, evidence.tries).accept)


def _guards(evidence: Evidence) -> list[Reason]:
    guard, questioned = evidence.template.guard(evidence.enrolment.mode), evidence.questioned
    signature = questioned.signature(guard.mode)
    reasons = guard.matcher.doubts(signature)
    original = guard.matcher.original(signature, questioned.description(guard), guard.signatures, guard.descriptions)
    if original is not None:
        message = f"It is a copy of the reference {guard.references[original].name}. Nobody signs twice exactly alike."
        reasons.insert(0, Reason("copy_of_reference", message))
    if evidence.enrolment.scale is None:
        message = (
            f"{evidence.template.method.key} has no calibration for this input, so the score is its raw measure and "
            "no likelihood ratio. Make one with `paraph calibrate`."
        )
        reasons.append(Reason("uncalibrated", message))
    return reasons


def _remarks(evidence: Evidence) -> list[Reason]:
    enrolment, found = evidence.enrolment, evidence.questioned.found
    reasons = enrolment.matcher.remarks(enrolment.enrolled, evidence.questioned.description(enrolment))
    if evidence.tries > 1:
        message = f"Of the {evidence.tries} signatures found, this one on page {found.page} is most like the signer's."
        reasons.append(Reason("several_signatures", message))
    if evidence.correction:
        reasons.append(evidence.correction)
    signatures = [found.signature, *(reference.signature for reference in enrolment.references)]
    if enrolment.mode is Mode.SHAPE and any(signature.mode is Mode.SHAPE for signature in signatures):
        untimed = (f"The reference {r.name}" for r in enrolment.references if r.signature.mode is Mode.SHAPE)
        which = "The trace" if found.signature.mode is Mode.SHAPE else next(untimed)
        message = f"{which} has no usable time stamps, so only shape and stroke order were compared."
        reasons.append(Reason("no_timing", message))
    if enrolment.mode is Mode.SCAN and any(isinstance(signature, Trace) for signature in signatures):
        reasons.append(Reason("trace_drawn", "Pen traces were drawn and compared as pictures, without their timing."))
    if len(enrolment.references) < FEW_REFERENCES:
        message = "So few references say little of how this person's signature varies. Five give much surer verdicts."
        reasons.append(Reason("few_references", message))
    return reasons


def _strength(decision: Decision, score: float, scale: Scale) -> Reason:
    genuine, forged = "a genuine signature", "a skilled forgery"
    likelier, other = (genuine, forged) if score > 0 else (forged, genuine)
    most = _rounded(scale.support)
    odds = 10 ** min(abs(score), 9)
    times = f"over {most:,}" if odds > most else f"about {_rounded(odds):,}"
    weight = f"This much likeness is {times} times as common in {likelier} as in {other}."
    if odds < 1.5:
        weight = f"This much likeness is about as common in {genuine} as in {forged}."
    match decision:
        case Decision.ACCEPT:
            return Reason("matches_references", f"It matches the references. {weight}")
        case Decision.REJECT:
            return Reason("differs_from_references", f"It differs from the references. {weight}")
        case Decision.REVIEW:
            return Reason("inconclusive", f"The evidence is too weak for this policy to decide. {weight}")


def _rounded(value: float) -> int:
    """To one significant digit."""
    return int(float(f"{value:.0e}"))
