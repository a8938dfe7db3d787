"""The mandates of accounts on file, and verdicts under them."""

from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby
from typing import Any, Self

import sqlalchemy as sa

from paraph.amounts import Amount
from paraph.decision.policy import Decision, Policy
from paraph.mandates import SECOND_MISSING, Mandate, MandateVerdict, Signed, verify_mandate
from paraph.reading import Source
from paraph.registry import attempts, tables
from paraph.registry.attempts import Attempt, Where
from paraph.registry.errors import Conflict, NotFound
from paraph.registry.inputs import Input, item_of
from paraph.registry.records import Caller, MandateItem, RecordedVerdict, checked_name, storable
from paraph.registry.signers import Signers, no_signer
from paraph.registry.store import Store, Transaction
from paraph.signature import Box

_mandates, _members = tables.mandates.c, tables.mandate_signers.c
_MANDATES = sa.select(tables.mandates, _members.signer).outerjoin(tables.mandate_signers)
_MANDATES = _MANDATES.order_by(_mandates.account, _members.place)
_MANDATE = _MANDATES.where(_mandates.account == sa.bindparam("account"))
_signed_for = sa.select(_members.account).where(_members.signer == sa.bindparam("signer")).correlate(None)
_THEIRS = _MANDATES.where(_mandates.account.in_(_signed_for))
_ENROLLED = sa.select(tables.signers.c.id).where(tables.signers.c.id.in_(sa.bindparam("signers", expanding=True)))


@dataclass(frozen=True)
class RecordedSigned(Signed):
    verdict: RecordedVerdict


@dataclass(frozen=True, kw_only=True)
class AccountVerdict(MandateVerdict):
    """A verdict under the mandate of an account on file."""

    signatures: tuple[RecordedSigned, ...]
    account: str
    entry: int
    """Its number in the audit log."""
    reviews: tuple[int, ...]
    """The reviews that a person settles: one for each signature that needs it, unless the item is rejected."""


@dataclass(frozen=True)
class AccountAttempt:
    """A verdict under a mandate that is still to be recorded. Like an `Attempt`, it may be sent between processes."""

    account: str
    verdict: MandateVerdict
    """Without its evidence."""
    attempts: tuple[Attempt, ...]
    caller: Caller
    where: Where = (None, None)

    @classmethod
    def of(cls, verdict: MandateVerdict, account: str, given: Input, item: str | None, by: Caller) -> Self:
        keyless = replace(by, idempotency_key=None)  # the key is for the item as a whole
        made = [
            Attempt.of(each.verdict, each.signer, given.name, given.digest, item, keyless, recognised=each.recognised)
            for each in verdict.signatures
        ]
        plain = (replace(signed, verdict=each.verdict) for signed, each in zip(verdict.signatures, made, strict=True))
        return cls(checked_account(account), replace(verdict, signatures=tuple(plain)), tuple(made), by)


class Mandates:
    def __init__(self, store: Store, signers: Signers) -> None:
        self._store, self._signers = store, signers

    def find(self, account: str) -> Mandate | None:
        """A signer who was erased has left every mandate, and is not in it again for being enrolled again."""
        rows = self._store.rows(_MANDATE, account=checked_account(account))
        return _mandate(rows) if rows else None

    def get(self, account: str) -> Mandate:
        if not (mandate := self.find(account)):
            raise _no_mandate(account)
        return mandate

    def accounts(self, after: str = "", limit: int | None = None) -> list[str]:
        """Those that have a mandate, in order."""
        query = sa.select(_mandates.account).where(_mandates.account > storable(after)).order_by(_mandates.account)
        return [row.account for row in self._store.rows(query.limit(limit))]

    def limits(self, signer: str) -> dict[str, Decimal]:
        """The most that a signer can pass alone, for each account whose mandate limits that."""
        accounts = groupby(self._store.rows(_THEIRS, signer=checked_name(signer)), lambda row: row.account)
        return {account: min(limits) for account, rows in accounts if (limits := _mandate(list(rows)).limits)}

    def set(self, account: str, mandate: Mandate, *, by: Caller | None = None) -> Mandate:
        """Give an account its mandate, in place of any that it had. The signers must be on file."""
        account, caller = checked_account(account), by or Caller()
        mandate = Mandate(list(map(checked_name, mandate.signers)), mandate.two_above, mandate.review_above)
        limits = mandate.to_dict()
        signers = limits.pop("signers")

        def save() -> int:
            _require_enrolled(transaction, signers)
            members = [{"account": account, "signer": signer, "place": place} for place, signer in enumerate(signers)]
            transaction.db.execute(tables.mandates.delete().where(_mandates.account == account))
            transaction.db.execute(tables.mandates.insert(), limits | {"account": account})
            transaction.db.execute(tables.mandate_signers.insert(), members)
            return transaction.log("mandate_set", caller, account=account, signers=signers, **limits)

        with self._store.write() as transaction:
            transaction.once(caller, ("set mandate", account, signers, limits), int, save, about=signers)
        return mandate

    def delete(self, account: str, *, by: Caller | None = None) -> None:
        """Remove an account's mandate. Its signers stay."""
        account, caller = checked_account(account), by or Caller()

        def erase() -> int:
            if not transaction.db.execute(tables.mandates.delete().where(_mandates.account == account)).rowcount:
                raise _no_mandate(account)
            return transaction.log("mandate_deleted", caller, account=account)

        with self._store.write() as transaction:
            transaction.once(caller, ("delete mandate", account), int, erase)

    def verify(
        self,
        questioned: Source,
        account: str,
        amount: Amount | None = None,
        policy: Policy | str = "balanced",
        *,
        page: int | None = None,
        region: Box | tuple[int, int, int, int] | None = None,
        by: Caller | None = None,
    ) -> AccountVerdict:
        """Judge as `paraph.verify_mandate` does, apply the rules of the registry, and record the verdict."""
        mandate, given = self.get(account), Input.of(questioned)
        templates = {signer: self._signers.template(signer) for signer in mandate.signers}
        verdict = verify_mandate(given.source, mandate, templates, amount, policy, page=page, region=region)
        attempt = AccountAttempt.of(verdict, account, given, item_of(questioned), by or Caller())
        with self._store.write() as transaction:
            return record(transaction, replace(attempt, where=(page, region)))


def record(transaction: Transaction, attempt: AccountAttempt) -> AccountVerdict:
    """Raises, if at all, before it has written anything."""
    first, amount = attempt.attempts[0], attempt.verdict.amount
    request = "verify account", attempt.account, first.digest, first.verdict.policy, amount, attempt.where
    signers = [each.signer for each in attempt.attempts]
    _require_enrolled(transaction, signers)
    return transaction.once(attempt.caller, request, AccountVerdict, lambda: _record(transaction, attempt), signers)


def _record(transaction: Transaction, attempt: AccountAttempt) -> AccountVerdict:
    logged = [attempts.log(transaction, each) for each in attempt.attempts]
    ruled = [
        # With a reason of the registry's, such as a replay, a signature shows nobody's consent.
        Signed(signed.signer, each.verdict, signed.recognised and each.verdict.reasons == signed.verdict.reasons)
        for signed, each in zip(attempt.verdict.signatures, logged, strict=True)
    ]
    verdict = MandateVerdict.of(ruled, attempt.verdict.rule, attempt.verdict.amount)
    found = tuple(each.signer for each in ruled)
    needed = len(found) + (SECOND_MISSING in verdict.reasons)
    item = MandateItem(attempt.account, verdict.amount, verdict.rule, needed, found, verdict.signed_by)
    signatures = []
    for signed, each in zip(ruled, logged, strict=True):
        review = attempts.queue(transaction, each, item) if verdict.decision is Decision.REVIEW else None
        signatures.append(RecordedSigned(signed.signer, attempts.recorded(each, review), signed.recognised))
    details = {name: getattr(verdict, name) for name in ("decision", "amount", "rule", "signed_by")}
    entries = [each.entry for each in logged]
    entry = transaction.log("mandate_verdict", attempt.caller, account=attempt.account, **details, entries=entries)
    reviews = tuple(each.verdict.review for each in signatures if each.verdict.review)
    verdict = replace(verdict, signatures=tuple(signatures))
    return AccountVerdict(**vars(verdict), account=attempt.account, entry=entry, reviews=reviews)


def checked_account(account: str) -> str:
    return checked_name(account, "An account's id")


def _mandate(rows: list[sa.Row[Any]]) -> Mandate:
    """From a row for each of its signers."""
    terms, signers = rows[0], [row.signer for row in rows if row.signer]
    if len(signers) < (1 if terms.two_above is None else 2):
        raise Conflict(
            f"Too few signers are left in the mandate of {terms.account}, since one was erased. Set it again."
        )
    return Mandate(signers, *(limit and Decimal(limit) for limit in (terms.two_above, terms.review_above)))


def _require_enrolled(transaction: Transaction, signers: list[str]) -> None:
    if missing := {*signers} - {*transaction.db.scalars(_ENROLLED, {"signers": list(signers)})}:
        raise no_signer(min(missing))


def _no_mandate(account: str) -> NotFound:
    return NotFound(f"The account {account!r} has no mandate. Check the id, or set one first.")
