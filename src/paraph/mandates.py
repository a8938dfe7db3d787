"""Who may sign for an account, and how many of them must."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from typing import Any, Self

from paraph import api
from paraph.amounts import Amount, amount_of
from paraph.decision.policy import Decision, Policy
from paraph.errors import WrongCall, naming
from paraph.evidence import Evidence
from paraph.judging import judge
from paraph.reading import Source, name_of
from paraph.references import References
from paraph.results import Reason, Result, Verdict
from paraph.signature import Box
from paraph.template import Template

MAX_SIGNERS = 20
_WORST_FIRST = [Decision.REJECT, Decision.REVIEW, Decision.ACCEPT]


class Rule(StrEnum):
    ANY_ONE = "any_one"
    TWO = "two"
    PERSON = "person"


_DEMANDS = {
    Rule.ANY_ONE: "any one authorised signer",
    Rule.TWO: "two different authorised signers",
    Rule.PERSON: "a person's decision",
}
_OUTCOMES = {Decision.ACCEPT: "mandate_met", Decision.REVIEW: "mandate_undecided", Decision.REJECT: "mandate_not_met"}
SECOND_MISSING = Reason("second_signer_missing", "Two different signers must sign, and only one was found.")
SAME_HAND = Reason("same_hand", "Both signatures pass for one signer's, so they may not be two people's.")
AMOUNT_NEEDS_A_PERSON = Reason("amount_needs_review", "At this amount the mandate always asks for a person.")


@dataclass(frozen=True, init=False)
class Mandate(Result):
    """Any one of `signers` may sign. Above `two_above` two of them must, and above `review_above` a person decides."""

    signers: tuple[str, ...]
    two_above: Decimal | None
    review_above: Decimal | None

    def __init__(
        self, signers: Sequence[str], two_above: Amount | None = None, review_above: Amount | None = None
    ) -> None:
        names = (signers,) if isinstance(signers, str) else tuple(dict.fromkeys(signers))
        if not 1 <= len(names) <= MAX_SIGNERS:
            raise WrongCall(f"A mandate has 1 to {MAX_SIGNERS} signers, not {len(names)}.")
        if two_above is not None and len(names) < 2:
            raise WrongCall("A mandate that asks for two signatures needs at least two signers.")
        object.__setattr__(self, "signers", names)
        for name, limit in {"two_above": two_above, "review_above": review_above}.items():
            object.__setattr__(self, name, None if limit is None else amount_of(limit))

    @property
    def limits(self) -> list[Decimal]:
        """The amounts at which its rule changes."""
        return [limit for limit in (self.two_above, self.review_above) if limit is not None]

    def to_dict(self) -> dict[str, Any]:
        return {"signers": self.signers, "two_above": _text(self.two_above), "review_above": _text(self.review_above)}

    def demands(self, amount: Decimal | None) -> tuple[Rule, int]:
        """The rule at this amount, and how many signatures it looks for."""
        if amount is None and self.limits:
            raise WrongCall("This mandate's rule depends on the amount. Give the amount.")
        two, person = (limit is not None and (amount or 0) > limit for limit in (self.two_above, self.review_above))
        return Rule.PERSON if person else Rule.TWO if two else Rule.ANY_ONE, 1 + two


@dataclass(frozen=True)
class Signed(Result):
    """One signature, judged as that of the authorised signer whose it is most like."""

    signer: str
    verdict: Verdict
    recognised: bool
    """Whether it was accepted as theirs, before the mandate had its say."""


@dataclass(frozen=True)
class MandateVerdict(Result):
    """The answer to "was this signed as the mandate demands?"."""

    decision: Decision
    score: float
    """That of the weakest signature that counted."""
    reasons: tuple[Reason, ...]
    amount: str | None
    """As text, since JSON's numbers are not exact."""
    rule: Rule
    """The rule at this amount. It was met if the decision is to accept."""
    signed_by: tuple[str, ...]
    signatures: tuple[Signed, ...]

    @classmethod
    def of(cls, signatures: Sequence[Signed], rule: Rule, amount: str | None) -> Self:
        """The item is as good as its worst signature."""
        worst_first = sorted(signatures, key=lambda each: _standing(each.verdict))
        decision = worst_first[0].verdict.decision
        signed_by = tuple(each.signer for each in signatures if each.recognised)
        who = f"Signed by {' and '.join(signed_by)}." if signed_by else "No authorised signer was recognised."
        reasons = [Reason(_OUTCOMES[decision], f"{who} The mandate asks for {_DEMANDS[rule]}.")]
        reasons += dict.fromkeys(reason for each in worst_first for reason in each.verdict.reasons)
        score = min(each.verdict.score for each in signatures)
        return cls(decision, score, tuple(reasons), amount, rule, signed_by, tuple(signatures))


def verify_mandate(
    questioned: Source,
    mandate: Mandate,
    references: Mapping[str, Template | References],
    amount: Amount | None = None,
    policy: Policy | str = "balanced",
    *,
    page: int | None = None,
    region: Box | tuple[int, int, int, int] | None = None,
) -> MandateVerdict:
    """Judge whether `questioned` is signed as `mandate` demands at `amount`. `references` has each signer's."""
    policy, amount = Policy.of(policy), None if amount is None else amount_of(amount)
    rule, needed = mandate.demands(amount)
    if missing := [signer for signer in mandate.signers if signer not in references]:
        raise WrongCall(f"The mandate names {missing[0]}, whose references were not given.")
    templates = {signer: api.as_template(references[signer]) for signer in mandate.signers}
    with naming(name_of(questioned, "the questioned signature")):
        rows = api.weighed(questioned, templates.values(), page, region)
        table = [dict(zip(templates, row, strict=True)) for row in rows]

        # A signature counts only for the signer whose it is most like, and each signer counts once.
        best: dict[str, dict[str, Evidence]] = {}
        for row in sorted(table, key=lambda row: -max(evidence.score for evidence in row.values())):
            likeliest = sorted(row, key=lambda signer: -row[signer].score)
            # One that is like nobody's stands for a signer who is still missing, and is rejected as theirs.
            possible = likeliest[:1] if row[likeliest[0]].score > 0 else likeliest
            if free := [signer for signer in possible if signer not in best]:
                best[free[0]] = row
        verdicts = {signer: judge(replace(row[signer], tries=len(table)), policy) for signer, row in best.items()}
    counted = sorted(verdicts, key=lambda signer: _standing(verdicts[signer]), reverse=True)[:needed]

    holds = [AMOUNT_NEEDS_A_PERSON] if rule is Rule.PERSON else []
    if len(counted) < needed:
        holds.append(SECOND_MISSING)
    elif needed == 2 and any(all(best[other][signer].score > 0 for other in counted) for signer in counted):
        holds.append(SAME_HAND)
    return MandateVerdict.of([_signed(signer, verdicts[signer], holds) for signer in counted], rule, _text(amount))


def _signed(signer: str, verdict: Verdict, holds: list[Reason]) -> Signed:
    """A hold sends the signature to review. A rejection stands, unless the amount leaves every decision to a person."""
    stands = not holds or (verdict.decision is Decision.REJECT and AMOUNT_NEEDS_A_PERSON not in holds)
    decision = verdict.decision if stands else Decision.REVIEW
    held = replace(verdict, decision=decision, reasons=(*holds, *verdict.reasons)).with_evidence(verdict.evidence)
    return Signed(signer, held, recognised=verdict.decision is Decision.ACCEPT)


def _standing(verdict: Verdict) -> tuple[int, float]:
    return _WORST_FIRST.index(verdict.decision), verdict.score


def _text(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount:f}"
