"""Recording verdicts, and the rules that need a signer's history: replays and runs of failed tries."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple, Self

import sqlalchemy as sa

from paraph.decision.policy import Decision, Policy
from paraph.evidence import Evidence
from paraph.registry import sketches, tables
from paraph.registry.access import IN_USE, no_key
from paraph.registry.inputs import digest_of, label, pack
from paraph.registry.records import Caller, MandateItem, RecordedVerdict, Role, checked_name, extended, timestamp
from paraph.registry.signers import no_signer, outdated
from paraph.registry.store import Transaction, adapter, jsonable
from paraph.results import Reason, Verdict

RECENT = 50
"""A changed copy is looked for among this many of a signer's latest tries, and an exact one among all."""
TOO_MANY_FAILURES = Reason(
    "too_many_failures", "Many tries for this signer have failed lately, so a person decides until one is confirmed."
)
REJECTION_REVIEWED = Reason("rejection_needs_review", "It would be rejected, and here only a person may reject.")

type Where = tuple[int | None, Sequence[int] | None]
"""The page and the region that were asked for. With others, the same file is another request."""

_rows = tables.attempts.c
_theirs = _rows.signer == sa.bindparam("signer")
_same = _theirs & (_rows.fingerprint == sa.bindparam("fingerprint"))
_STANDING = sa.select(
    sa.select(tables.signers.c.revision).where(tables.signers.c.id == sa.bindparam("signer")).label("revision"),
    sa.select(_rows.time).where(_same).limit(1).correlate(None).label("repeated"),
    IN_USE.label("key_in_use"),
)
_LATEST = _STANDING.add_columns(_rows.time, _rows.failed, _rows.sketch).where(_theirs).order_by(_rows.id.desc())
_SEEN = sa.select(_rows.id, _rows.flags).where(_same, _rows.item == sa.bindparam("item"))
_reviews = tables.reviews.c
_QUEUED = sa.select(_reviews.id, _reviews.item).where(
    _reviews.signer == sa.bindparam("signer"), _reviews.attempt == sa.bindparam("attempt")
)


@dataclass(frozen=True, eq=False)
class Attempt:
    """A verdict that is still to be recorded. It needs no registry to make, and may be sent between processes."""

    signer: str
    verdict: Verdict
    """Without its evidence."""
    file: str
    digest: str
    item: str | None
    """Names the paper item. The same signature under the same name is a second look at it, and no replay."""
    caller: Caller
    fingerprint: str
    picture: bytes = field(repr=False)
    sketch: bytes = field(repr=False)
    passed: bool
    """Whether it is good enough to end a run of failed tries."""
    where: Where = (None, None)
    presumed: int | None = None
    """The revision of the template, if it was judged against one that may have been outdated."""

    @classmethod
    def of(
        cls,
        verdict: Verdict,
        signer: str,
        file: str,
        digest: str,
        item: str | None = None,
        by: Caller | None = None,
        *,
        recognised: bool = False,
    ) -> Self:
        """Does the slow part of recording, so that other writers need not wait for it.

        `recognised` is for a signature that was accepted, and that only a mandate sends to review.
        """
        caller, signature = by or Caller(), verdict.evidence.questioned.found.signature
        passed = recognised or verdict.decision is Decision.ACCEPT
        if passed and caller.role is Role.CLIENT:  # or else a lax policy would buy any number of tries
            passed = _accepted_by_default(verdict.evidence)
        described = digest_of(signature), pack(signature), sketches.sketch(signature)
        return cls(checked_name(signer), replace(verdict), label(file), digest, item, caller, *described, passed)


def _accepted_by_default(evidence: Evidence) -> bool:
    scale = evidence.enrolment.scale
    return scale is not None and scale.thresholds(Policy(), evidence.tries).decide(evidence.score) is Decision.ACCEPT


class Logged(NamedTuple):
    """An attempt that is in the log, and not yet in the queue."""

    attempt: Attempt
    verdict: Verdict
    """After the registry's rules."""
    entry: int
    first: int
    """The entry of the first look at it."""


class _History(NamedTuple):
    keys: dict[str, Any]
    revision: int | None
    """The signer's. None if they are gone."""
    repeated: str | None
    """When this very signature came before."""
    latest: Sequence[sa.Row[Any]]


def record(transaction: Transaction, attempt: Attempt) -> RecordedVerdict:
    """Raises, if at all, before it has written anything."""
    history = _history(transaction, attempt)

    def work() -> RecordedVerdict:
        logged = log(transaction, attempt, history)
        return recorded(logged, queue(transaction, logged))

    request = "verify", attempt.signer, attempt.digest, attempt.verdict.policy, attempt.where
    return transaction.once(attempt.caller, request, RecordedVerdict, work, about=[attempt.signer])


def recorded(logged: Logged, review: int | None) -> RecordedVerdict:
    return extended(logged.verdict, RecordedVerdict, signer=logged.attempt.signer, entry=logged.entry, review=review)


def _history(transaction: Transaction, attempt: Attempt) -> _History:
    """One query tells it all, except at a signer's first try. Raises if the attempt's key or template has lapsed."""
    signing, key_id = transaction.signing, attempt.caller.key_id
    item = attempt.item and signing.hash(attempt.item)
    keys = {"signer": attempt.signer, "fingerprint": signing.hash(attempt.fingerprint), "item": item}
    transaction.catch_up(attempt.signer)
    count, asked = max(transaction.store.settings.max_failures, RECENT), keys | {"key_id": key_id}
    latest = transaction.db.execute(_latest(count), asked).all()
    standing = latest[0] if latest else transaction.db.execute(_STANDING, asked).one()
    if key_id and not standing.key_in_use:
        raise no_key()
    if attempt.presumed not in (None, standing.revision):
        raise outdated(attempt.signer)
    return _History(keys, standing.revision, standing.repeated, latest)


@cache
def _latest(count: int) -> sa.Executable:
    """With the count as a parameter, PostgreSQL would plan the query anew each time."""
    return _LATEST.limit(sa.literal_column(str(count)))


def log(transaction: Transaction, attempt: Attempt, history: _History | None = None) -> Logged:
    """Apply the rules, and add the attempt to the audit log and to its signer's history."""
    history = history or _history(transaction, attempt)
    db, signer, keys = transaction.db, attempt.signer, history.keys
    if history.revision is None:
        raise no_signer(signer)
    seen = db.execute(_SEEN, keys).first() if attempt.item and history.repeated else None
    flags = [Reason(**flag) for flag in seen.flags] if seen else _flags(transaction, attempt, history)
    verdict = _ruled(attempt.verdict, flags, transaction.store.settings.review_rejections)

    entry = transaction.log("verdict", attempt.caller, signer, **audited(verdict, attempt.digest))
    if not seen:
        row = {
            "id": entry,
            "time": transaction.time,
            "failed": bool(flags) or not attempt.passed,
            "flags": [flag.to_dict() for flag in flags],
            "sketch": transaction.seal(_rows.sketch, signer, attempt.sketch),
        }
        transaction.add(tables.attempts, keys | row)
    return Logged(attempt, verdict, entry, seen.id if seen else entry)


def audited(verdict: Verdict, digest: str) -> dict[str, Any]:
    """What the audit log keeps of a verdict."""
    kept = {name: getattr(verdict, name) for name in ("decision", "score", "policy", "method", "model")}
    return kept | {"reasons": [reason.code for reason in verdict.reasons], "digest": digest}


def _flags(transaction: Transaction, attempt: Attempt, history: _History) -> list[Reason]:
    settings, latest = transaction.store.settings, history.latest
    flags = []
    if when := history.repeated or _copied(transaction, attempt, latest):
        message = f"This very signature was submitted before, on {when[:10]}. Nobody signs twice exactly alike."
        flags.append(Reason("replay", message))
    since = timestamp(hours=-settings.failure_hours)
    if 0 < settings.max_failures == sum(row.failed and row.time > since for row in latest[: settings.max_failures]):
        flags.append(TOO_MANY_FAILURES)
    return flags


def _copied(transaction: Transaction, attempt: Attempt, latest: Sequence[Any]) -> str | None:
    """When a signature was submitted of which this is a copy."""
    kept = [row for row in latest if row.sketch]
    earlier = [transaction.store.unseal(_rows.sketch, attempt.signer, row.sketch) for row in kept]
    alike = sketches.likeness(attempt.sketch, earlier) > sketches.SAME
    return kept[alike.argmax()].time if alike.any() else None


def _ruled(verdict: Verdict, flags: list[Reason], review_rejections: bool) -> Verdict:
    rejected = verdict.decision is Decision.REJECT
    if rejected and review_rejections:
        flags = [*flags, REJECTION_REVIEWED]
    # A forgery stays one when it comes again. But someone who is probing must not learn even that much.
    stands = not flags or (rejected and all(flag.code == "replay" for flag in flags))
    decision = verdict.decision if stands else Decision.REVIEW
    return replace(verdict, decision=decision, reasons=(*flags, *verdict.reasons))


def queue(transaction: Transaction, logged: Logged, item: MandateItem | None = None) -> int | None:
    """Its review, if it needs one. A second look keeps the review that it has, if that asks the same question."""
    attempt, verdict, number, first = logged
    signer, time = attempt.signer, transaction.time
    if verdict.decision is not Decision.REVIEW:
        return None
    if number != first:
        for row in transaction.db.execute(_QUEUED, {"signer": signer, "attempt": first}).all():
            if (row.item and adapter(MandateItem).validate_python(row.item).terms()) == (item and item.terms()):
                return row.id
    review = {"id": number, "signer": signer, "attempt": first, "file": attempt.file, "digest": attempt.digest}
    review |= {"submitted": time, "submitted_by": attempt.caller.name, "passed": attempt.passed, "open": True}
    transaction.add(tables.reviews, review | {"verdict": jsonable(verdict), "item": item and jsonable(item)})
    sealed = transaction.seal(tables.pictures.c.signature, signer, attempt.picture)
    transaction.add(tables.pictures, {"review": number, "signer": signer, "time": time, "signature": sealed})
    return number
