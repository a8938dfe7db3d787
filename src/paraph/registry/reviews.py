"""The queue in which a person settles what the machine could not."""

from typing import Any

import sqlalchemy as sa

from paraph import api
from paraph.enrolment import Reference
from paraph.errors import WrongCall
from paraph.registry import tables
from paraph.registry.errors import Conflict, NotFound
from paraph.registry.inputs import unpack
from paraph.registry.records import Caller, Outcome, Review, Signer, checked_name, storable, timestamp
from paraph.registry.signers import Draft, Held, Signers, no_signer
from paraph.registry.store import Store, adapter
from paraph.results import Verdict
from paraph.signature import Scan
from paraph.trace import Trace

MAX_NOTE = 2000
CLAIM_MINUTES = 5

_reviews, _pictures, _attempts = tables.reviews.c, tables.pictures.c, tables.attempts.c


class Reviews:
    def __init__(self, store: Store, signers: Signers) -> None:
        self._store, self._signers = store, signers

    def get(self, review: int) -> Review:
        with self._store.database.connect() as db:
            return _review(_row(db, review))

    def page(self, after: int = 0, limit: int = 100, settled: bool = False, signer: str | None = None) -> list[Review]:
        """Open reviews with the oldest first, or settled ones with the newest first."""
        query = sa.select(tables.reviews).where(_reviews.open == (not settled))
        if after:
            query = query.where(_reviews.id < after if settled else _reviews.id > after)
        if signer is not None:
            query = query.where(_reviews.signer == checked_name(signer))
        query = query.order_by(_reviews.id.desc() if settled else _reviews.id).limit(limit)
        return list(map(_review, self._store.rows(query)))

    def waiting(self) -> int:
        return self._store.rows(sa.select(sa.func.count()).where(_reviews.open == sa.true()))[0][0]

    def claim(self, after: int = 0, *, by: Caller | None = None) -> Review | None:
        """The oldest open review that nobody else is looking at. Others are given other ones for some minutes."""
        name = (by or Caller()).name
        free = _reviews.claimed_by.is_(None) | (_reviews.claimed_by == name) | (_reviews.claimed_until < timestamp())
        query = sa.select(tables.reviews).where(_reviews.open == sa.true(), _reviews.id > after, free)
        with self._store.database.write() as db:
            if row := db.execute(query.order_by(_reviews.id).limit(1)).first():
                claim = {"claimed_by": name, "claimed_until": timestamp(minutes=CLAIM_MINUTES)}
                db.execute(tables.reviews.update().where(_reviews.id == row.id), claim)
        return _review(row) if row else None

    def signature(self, review: int) -> Scan | Trace:
        """The questioned signature's cleaned ink."""
        since = timestamp(days=-self._store.settings.retention_days)
        rows = self._store.rows(sa.select(tables.pictures).where(_pictures.review == review, _pictures.time >= since))
        if not rows:
            self.get(review)
            raise NotFound(f"The picture of review {review} was erased when its retention period ended.")
        return unpack(self._store.unseal(_pictures.signature, rows[0].signer, rows[0].signature))

    def explained(self, review: int) -> Verdict:
        """The verdict as it was given, with evidence drawn afresh from the signer's present references."""
        found = self.get(review)
        again = api.verify(self.signature(review), self._signers.template(found.signer), found.verdict.policy)
        return found.verdict.with_evidence(again.evidence)

    def settle(self, review: int, decision: Outcome, note: str = "", *, by: Caller | None = None) -> Review:
        """Record a person's decision. Only the first to do so succeeds."""
        if decision not in ("accept", "reject") or len(note) > MAX_NOTE:
            raise WrongCall(f"A review is settled with accept or reject, and a note of at most {MAX_NOTE} characters.")
        caller, outcome = by or Caller(), {"decision": str(decision), "note": storable(note)}

        def settle() -> Review:
            if not row.open:
                raise Conflict(f"Review {review} is settled already: {row.settled_by} chose to {row.decision} it.")
            settled = {"open": False, "settled": transaction.time, "settled_by": caller.name}
            db.execute(tables.reviews.update().where(_reviews.id == review), outcome | settled)
            # Accepting ends the signer's run of failed tries. But an item may be passed whoever signed it.
            if decision == "accept" and (row.passed or not row.item):
                latest = sa.select(sa.func.max(_attempts.id)).where(_attempts.signer == row.signer).scalar_subquery()
                db.execute(tables.attempts.update().where(_attempts.id == latest), {"failed": False})
            judged = {"digest": row.digest, "model": row.verdict["model"], "policy": row.verdict["policy"]}
            judged |= {name: row.item[name] for name in ("account", "amount", "rule") if row.item}
            transaction.log("reviewed", caller, row.signer, review=review, **outcome, **judged)
            return _review(_row(db, review))

        with self._store.write() as transaction:
            db, row = transaction.db, _row(transaction.db, review)
            return transaction.once(caller, ("settle", review, outcome), Review, settle, about=[row.signer])

    def promote(self, review: int, *, by: Caller | None = None) -> Signer:
        """Make a signature that a person has accepted one of the signer's references."""
        with self._store.database.connect() as db:
            row = _row(db, review)
        if row.item:
            raise Conflict(f"Review {review} decides on an item, not on who signed it. Enroll a known signature.")
        if row.decision != "accept":
            raise Conflict(f"Review {review} has not been accepted, so its signature cannot be a reference.")
        held = Held(Reference(row.file, self.signature(review)), row.digest)

        def change(draft: Draft) -> None:
            if draft.revision is None:
                raise no_signer(row.signer)
            draft.add([held])

        details = {"review": review, "digest": row.digest}
        return self._signers.revise(row.signer, change, by or Caller(), ("promote", review), "promoted", **details)


def _row(db: sa.Connection, review: int) -> sa.Row[Any]:
    if not (row := db.execute(sa.select(tables.reviews).where(_reviews.id == review)).first()):
        raise NotFound(f"There is no review {review}. Check the id; its signer may have been deleted.")
    return row


def _review(row: sa.Row[Any]) -> Review:
    return adapter(Review).validate_python(row._asdict())
