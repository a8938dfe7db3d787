"""Signers, their references, and the template that is kept ready for each."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from paraph import api
from paraph.decision.calibration import Calibration
from paraph.enrolment import Reference
from paraph.errors import TooLarge, naming
from paraph.files import PathLike
from paraph.methods.catalogue import amended
from paraph.methods.default import Default
from paraph.methods.protocol import Method
from paraph.references import References, gather, sources_in
from paraph.registry import tables
from paraph.registry.codes import save_code
from paraph.registry.errors import Conflict, Forbidden, NotFound, Outdated
from paraph.registry.inputs import Input, digest_of, label, pack, unpack
from paraph.registry.records import Caller, Role, Signer, SignerSummary, checked_name, storable
from paraph.registry.store import Store, Transaction, adapter
from paraph.results import Reason
from paraph.screening import screen
from paraph.signature import Scan
from paraph.template import Template, model_name
from paraph.template_file import MAX_REFERENCES
from paraph.trace import Trace

CACHED_TEMPLATES = 128
REMEMBERED_REVISIONS = 10_000

_signers, _references, _templates = tables.signers.c, tables.references.c, tables.templates.c
_REVISION = sa.select(_signers.revision).where(_signers.id == sa.bindparam("signer"))
_TEMPLATE = sa.select(tables.signers, _templates.template).join(tables.templates)
_TEMPLATE = _TEMPLATE.where(_signers.id == sa.bindparam("signer"))


@dataclass(frozen=True)
class Held:
    """A reference that is stored, or about to be."""

    reference: Reference
    digest: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    place: int | None = None
    """Its place among the signer's references, once it is stored."""


@dataclass
class Draft:
    """A signer as they will be. It is worked out before the write begins, so that other writers need not wait."""

    signer: str
    revision: int | None = None
    """What it was made from. None for a new signer."""
    created_by: str | None = None
    held: list[Held] = field(default_factory=list)
    method: Method = field(default_factory=Default)
    calibration: Calibration | PathLike | None = None
    notes: list[Reason] = field(default_factory=list)
    """Said once, and not kept."""

    def add(self, new: Sequence[Held]) -> None:
        known = {digest_of(held.reference.signature): held.reference.name for held in self.held}
        for held in new:
            digest, name = digest_of(held.reference.signature), held.reference.name
            if digest in known:
                self.notes.append(Reason("duplicate_reference", f"{name} is on file already, as {known[digest]}."))
            else:
                known[digest] = name
                self.held.append(held)
        if len(self.held) > MAX_REFERENCES:
            raise TooLarge(f"{self.signer} would have more than {MAX_REFERENCES} references. Retire the oldest first.")
        if len(_by_file(new)) < len(new):
            screen(_by_file(self.held))  # refuses a document that several people signed


class Signers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cached = lru_cache(CACHED_TEMPLATES)(lambda signer, revision: self.load(signer))
        self._revisions: dict[str, int] = {}

    def get(self, signer: str) -> Signer:
        with self._store.database.snapshot() as db:
            return _described(db, checked_name(signer))

    def page(self, after: str = "", limit: int = 100, prefix: str = "") -> list[SignerSummary]:
        """In order of their ids. `after` is the last id of the page before."""
        after, prefix = storable(after), storable(prefix)
        query = sa.select(tables.signers).where(_signers.id > after if after >= prefix else _signers.id >= prefix)
        if prefix:
            query = query.where(_signers.id < prefix + "\U0010ffff")
        rows = self._store.rows(query.order_by(_signers.id).limit(limit))
        return [adapter(SignerSummary).validate_python(row._asdict()) for row in rows]

    def __iter__(self) -> Iterator[SignerSummary]:
        after = ""
        while page := self.page(after, 1000):
            yield from page
            after = page[-1].id

    def count(self) -> int:
        return self._store.rows(sa.select(sa.func.count()).select_from(tables.signers))[0][0]

    def template(self, signer: str, revision: int | None = None) -> Template:
        """Ready to verify against, and no older than `revision`: by default the present one.

        Those used lately are kept in memory.
        """
        return self._cached(checked_name(signer), revision or self.revision(signer))

    def revision(self, signer: str, *, remembered: bool = False) -> int:
        """Changes whenever the template does. With `remembered`, the last that this process saw will do."""
        signer = checked_name(signer)
        if remembered and (revision := self._revisions.get(signer)):
            return revision
        if not (rows := self._store.rows(_REVISION, signer=signer)):
            self._revisions.pop(signer, None)
            raise no_signer(signer)
        if len(self._revisions) >= REMEMBERED_REVISIONS:
            self._revisions.clear()
        self._revisions[signer] = rows[0].revision
        return rows[0].revision

    def template_bytes(self, signer: str) -> bytes:
        """Decrypted, for `Template.load` in another process."""
        return self._stored(checked_name(signer))[1]

    def load(self, signer: str) -> Template:
        """The template, past the cache. One that an earlier model made is enrolled again, and stored."""
        row, data = self._stored(signer)
        with naming(f"the signer {signer}"):
            template = Template.load(data)
            model = _model_of(template)
        if row.model != model:
            data = template.to_bytes()
            with self._store.write() as transaction:
                if transaction.db.scalar(_REVISION, {"signer": signer}) == row.revision:
                    entry = transaction.log("reenrolled", Caller("paraph"), signer, model=model)
                    _save_template(transaction, signer, entry, template, data)
        return template

    def signature(self, reference: str) -> Scan | Trace:
        """A reference's cleaned ink, by its id."""
        return self._held(self._reference(reference)).reference.signature

    def enroll(
        self,
        signer: str,
        references: References,
        method: Method | str | None = None,
        options: api.Options | None = None,
        calibration: Calibration | PathLike | None = None,
        *,
        by: Caller | None = None,
    ) -> Signer:
        """Add references, and the signer if they are new. What is not given stays as it was."""
        signer, caller, new = checked_name(signer), by or Caller(), _gathered(references)

        def change(draft: Draft) -> None:
            if caller.role is Role.CLIENT and draft.created_by not in (None, caller.name):
                raise Forbidden(f"{signer} was enrolled by someone else. Only an admin's key may add references.")
            draft.add(new)
            chosen = amended(draft.method, method, options)
            draft.calibration = calibration or (draft.calibration if chosen == draft.method else None)
            draft.method = chosen

        digests = list(dict.fromkeys(held.digest for held in new))
        request = "enroll", signer, digests, method, options, calibration
        return self.revise(signer, change, caller, request, "enrolled", digests=digests)

    def retire(self, reference: str, *, by: Caller | None = None) -> Signer:
        """Erase one reference, by its id."""
        caller, request = by or Caller(), ("retire", reference)
        if answer := self._store.recall(caller, request, Signer):
            return answer
        row = self._reference(reference)

        def change(draft: Draft) -> None:
            if all(held.id != reference for held in draft.held):
                raise _no_reference(reference)
            draft.held = [held for held in draft.held if held.id != reference]
            if not draft.held:
                raise Conflict(f"That is the last reference of {row.signer}. Add another first, or delete the signer.")

        signer = self.revise(row.signer, change, caller, request, "retired", reference=reference, digest=row.digest)
        self._forget()
        return signer

    def delete(self, signer: str, *, by: Caller | None = None) -> None:
        """Erase a signer's references, template, reviews, receipts and history. Their audit entries stay."""
        signer, caller = checked_name(signer), by or Caller()

        def erase() -> int:
            transaction.erase_receipts(signer)
            if not transaction.db.execute(tables.signers.delete().where(_signers.id == signer)).rowcount:
                raise no_signer(signer)
            return transaction.log("deleted", caller, signer)

        with self._store.write() as transaction:
            transaction.once(caller, ("delete", signer), int, erase)
        self._forget()

    def revise(
        self, signer: str, change: Callable[[Draft], None], caller: Caller, request: object, action: str, **details: Any
    ) -> Signer:
        """Apply `change` and enroll the result. If another writer changed the signer meanwhile, start again."""
        while not (answer := self._store.recall(caller, request, Signer)):
            draft = self._draft(signer)
            change(draft)
            references = [held.reference for held in draft.held]
            template = api.enroll(references, draft.method, calibration=draft.calibration)
            data = template.to_bytes()
            packed = {held.id: pack(held.reference.signature) for held in draft.held if held.place is None}
            with self._store.write() as transaction:
                if transaction.db.scalar(_REVISION, {"signer": signer}) != draft.revision:
                    continue

                def save() -> Signer:
                    entry = transaction.log(action, caller, signer, **details, model=_model_of(template))  # noqa: B023
                    return _save(transaction, caller, entry, draft, template, data, packed)  # noqa: B023

                return transaction.once(caller, request, Signer, save, about=[signer])
        return answer

    def _draft(self, signer: str) -> Draft:
        with self._store.database.snapshot() as db:
            if not (row := db.execute(_TEMPLATE, {"signer": signer}).first()):
                return Draft(signer)
            query = sa.select(tables.references).where(_references.signer == signer).order_by(_references.place)
            rows = db.execute(query).all()
        template = Template.load(self._store.unseal(_templates.template, signer, row.template))
        matcher, calibration = template.method.for_mode(template.mode_for()), template.calibration
        if calibration and not calibration.fits(matcher.key, matcher.version):
            calibration = None  # it was made for an earlier model
        return Draft(signer, row.revision, row.created_by, list(map(self._held, rows)), template.method, calibration)

    def _stored(self, signer: str) -> tuple[sa.Row[Any], bytes]:
        if not (rows := self._store.rows(_TEMPLATE, signer=signer)):
            raise no_signer(signer)
        return rows[0], self._store.unseal(_templates.template, signer, rows[0].template)

    def _reference(self, reference: str) -> sa.Row[Any]:
        if not (rows := self._store.rows(sa.select(tables.references).where(_references.id == storable(reference)))):
            raise _no_reference(reference)
        return rows[0]

    def _held(self, row: sa.Row[Any]) -> Held:
        signature = unpack(self._store.unseal(_references.signature, row.signer, row.signature))
        return Held(Reference(row.name, signature), row.digest, row.id, row.place)

    def _forget(self) -> None:
        self._cached.cache_clear()
        self._revisions.clear()
        self._store.database.scrub()


def no_signer(signer: str) -> NotFound:
    return NotFound(f"There is no signer {signer!r}. Check the id, or enroll them first.")


def outdated(signer: str) -> Outdated:
    return Outdated(f"The references of {signer!r} changed while the signature was judged. Judge it again.")


def _no_reference(reference: str) -> NotFound:
    return NotFound(f"There is no reference {reference!r:.40}. The signer's record lists their ids.")


def _gathered(references: References) -> list[Held]:
    inputs = [
        Input(each, each.name, digest_of(each.signature))  # type: ignore[arg-type]
        if isinstance(each, Reference)
        else Input.of(each, f"reference {number}")
        for number, each in enumerate(sources_in(references), 1)
    ]
    groups = gather([each.source for each in inputs])
    return [
        Held(replace(reference, name=label(reference.name)), each.digest)
        for each, group in zip(inputs, groups, strict=True)
        for reference in group
    ]


def _by_file(references: Sequence[Held]) -> list[list[Reference]]:
    files: dict[str, list[Reference]] = {}
    for held in references:
        files.setdefault(held.digest, []).append(held.reference)
    return list(files.values())


def _model_of(template: Template) -> str:
    """Names everything that a template's stored descriptions depend on."""
    mode = template.mode_for()
    return " ".join(dict.fromkeys(model_name(method.for_mode(mode), mode) for method in (template.method, Default())))


def _save(
    transaction: Transaction,
    caller: Caller,
    entry: int,
    draft: Draft,
    template: Template,
    data: bytes,
    packed: dict[str, bytes],
) -> Signer:
    db, signer, time = transaction.db, draft.signer, transaction.time
    created = {"id": signer, "created": time, "created_by": caller.name} if draft.revision is None else None
    _save_template(transaction, signer, entry, template, data, created)
    retired = (_references.signer == signer) & _references.id.not_in([held.id for held in draft.held])
    for reference in db.scalars(tables.references.delete().where(retired).returning(_references.id)).all():
        transaction.erase_receipts(signer, naming=reference)
    counting = {id(reference.as_given or reference) for reference in template.references}
    for place, held in enumerate(draft.held):
        row: dict[str, Any] = {"place": place, "counts": id(held.reference) in counting}
        if held.id in packed:
            row |= {"id": held.id, "signer": signer, "name": held.reference.name, "digest": held.digest}
            row |= {"mode": held.reference.signature.mode, "added": time, "added_by": caller.name}
            row["signature"] = transaction.seal(_references.signature, signer, packed[held.id])
            db.execute(tables.references.insert(), row)
        else:
            db.execute(tables.references.update().where(_references.id == held.id), row)
    described = _described(db, signer)
    return replace(described, reasons=(*draft.notes, *described.reasons))


def _save_template(
    transaction: Transaction,
    signer: str,
    revision: int,
    template: Template,
    data: bytes,
    created: dict[str, str] | None = None,
) -> None:
    """Every change to a template passes through here."""
    row = {
        "revision": revision,
        "method": template.method.name,
        "model": _model_of(template),
        "reference_count": len(template.references),
        "reasons": [reason.to_dict() for reason in template.reasons],
        "updated": transaction.time,
    }
    sealed = {"signer": signer, "template": transaction.seal(_templates.template, signer, data)}
    if created:
        transaction.db.execute(tables.signers.insert(), row | created)
        transaction.db.execute(tables.templates.insert(), sealed)
    else:
        transaction.db.execute(tables.signers.update().where(_signers.id == signer), row)
        transaction.db.execute(tables.templates.update().where(_templates.signer == signer), sealed)
    save_code(transaction, signer, template)


def _described(db: sa.Connection, signer: str) -> Signer:
    if not (row := db.execute(sa.select(tables.signers).where(_signers.id == signer)).first()):
        raise no_signer(signer)
    columns = [column for column in tables.references.columns if column is not _references.signature]
    references = db.execute(sa.select(*columns).where(_references.signer == signer).order_by(_references.place))
    return adapter(Signer).validate_python(row._asdict() | {"references": [each._asdict() for each in references]})
