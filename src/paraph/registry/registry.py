"""The one door to a registry, for the library, the command line, batches and the service."""

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from paraph import api
from paraph.decision.calibration import Calibration
from paraph.decision.policy import Policy
from paraph.errors import ParaphError, WrongCall, naming
from paraph.evidence import Evidence
from paraph.files import PathLike
from paraph.methods.protocol import Method
from paraph.reading import Source
from paraph.references import References
from paraph.registry import attempts, upkeep
from paraph.registry.access import ApiKeys
from paraph.registry.attempts import Attempt
from paraph.registry.audit import Audit
from paraph.registry.errors import Conflict, NotFound, Outdated, Unauthorized
from paraph.registry.gallery import Gallery
from paraph.registry.inputs import Input, item_of
from paraph.registry.mandates import Mandates
from paraph.registry.records import Caller, RecordedVerdict
from paraph.registry.reviews import Reviews
from paraph.registry.settings import Settings
from paraph.registry.signers import Signers, outdated
from paraph.registry.store import Store
from paraph.results import Candidate, Verdict
from paraph.signature import Box
from paraph.template import Template

EXPIRY_SECONDS = 600
"""How often a registry that stays open looks for what has outlived the retention period."""


class Registry:
    """Signers on file, with a review queue and an audit log. Many threads and processes may share one.

    Settings come from the `PARAPH_` variables; keywords named as the fields of `Settings` override them.
    A registry that does not exist yet is made, unless `create` is false.
    """

    def __init__(self, home: PathLike | None = None, *, create: bool = True, **settings: Any) -> None:
        self.settings = Settings.load(home=home, **settings)
        self.store = Store(self.settings, create)
        self.signers = Signers(self.store)
        self.reviews = Reviews(self.store, self.signers)
        self.gallery = Gallery(self.store, self.signers)
        self.mandates = Mandates(self.store, self.signers)
        self.audit = Audit(self.store)
        self.keys = ApiKeys(self.store)
        self.expire()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.database.close()

    def enroll(
        self,
        signer: str,
        references: References,
        method: Method | str | None = None,
        options: api.Options | None = None,
        calibration: Calibration | PathLike | None = None,
        *,
        by: Caller | None = None,
    ) -> Template:
        """Add references to a signer, who may be new, and return their template with what enrolment noted."""
        enrolled = self.signers.enroll(signer, references, method, options, calibration, by=by)
        template = self.signers.load(enrolled.id)
        template.reasons = enrolled.reasons
        return template

    def verify(
        self,
        questioned: Source,
        signer: str,
        policy: Policy | str = "balanced",
        *,
        page: int | None = None,
        region: Box | tuple[int, int, int, int] | None = None,
        by: Caller | None = None,
    ) -> RecordedVerdict:
        """Judge a signature as `paraph.verify` does, apply the rules of the registry, and record the verdict."""
        attempt, evidence = self.attempt(questioned, signer, policy=policy, page=page, region=region, by=by)
        (recorded,) = self.record([attempt])
        if isinstance(recorded, Exception):
            raise recorded
        recorded.with_evidence(evidence)
        return recorded

    def attempt(
        self, questioned: Source, signer: str, *, by: Caller | None = None, presuming: bool = False, **how: Any
    ) -> tuple[Attempt, Evidence]:
        """The first half of `verify`, for those who `record` several at once.

        `presuming` that the template in memory is the present one saves a query. If it is not, either half fails
        with `Outdated`.
        """
        revision = self.signers.revision(signer, remembered=presuming)
        template = self.signers.template(signer, revision)
        try:
            given = Input.of(questioned)
            verdict = api.verify(given.source, template, **how)
        except ParaphError:
            if presuming and self.signers.revision(signer) != revision:
                raise outdated(signer) from None
            raise
        attempt = Attempt.of(verdict, signer, given.name, given.digest, item_of(questioned), by)
        where = how.get("page"), how.get("region")
        return replace(attempt, where=where, presumed=revision if presuming else None), verdict.evidence

    def record(self, judged: Iterable[Attempt]) -> list[RecordedVerdict | ParaphError]:
        """Record verdicts that were made elsewhere, in order and in one transaction.

        An attempt gets an error instead if its signer is gone, its template outdated, its caller's key revoked, or its
        idempotency key was used for something else.
        """
        if time.monotonic() > self._next_expiry:
            self.expire()
        judged, recorded = list(judged), list[RecordedVerdict | ParaphError]()
        with self.store.write() as transaction:
            for attempt in judged:
                try:
                    recorded.append(attempts.record(transaction, attempt))
                except (NotFound, Conflict, Outdated, Unauthorized) as error:
                    recorded.append(error)
        return recorded

    def compare(
        self,
        questioned: Source,
        references: Iterable[Source],
        policy: Policy | str = "balanced",
        *,
        by: Caller | None = None,
        **how: Any,
    ) -> Verdict:
        """`paraph.verify` against references that are not on file. Only an audit entry is kept."""
        caller, given, known = by or Caller(), Input.of(questioned), [Input.of(each) for each in references]
        verdict = api.verify(given.source, [each.source for each in known], policy, **how)
        details = attempts.audited(verdict, given.digest) | {"references": [each.digest for each in known]}
        with self.store.write() as transaction:
            request = "compare", given.digest, details["references"], verdict.policy, how
            transaction.once(caller, request, int, lambda: transaction.log("verdict", caller, None, **details))
        return verdict

    def identify(self, questioned: Source, top: int = 5, *, by: Caller | None = None) -> list[Candidate]:
        """The `top` signers on file who are most likely to have written `questioned`, best first."""
        if top < 1:
            raise WrongCall(f"top is {top}, and must be at least 1.")
        given = Input.of(questioned)
        with naming(given.name):
            best = api.ranked(given.source, lambda found: self.gallery.ranked(list(found), top))
        with self.store.write() as transaction:
            matches = [candidate.signer for candidate in best if candidate.match]
            transaction.log("identified", by or Caller(), digest=given.digest, matches=matches)
        return best

    def expire(self) -> None:
        """Erase questioned signatures that have outlived the retention period. A registry in use does so by itself."""
        self._next_expiry = time.monotonic() + EXPIRY_SECONDS
        upkeep.expire(self.store)

    def prepare_key(self, *, by: Caller | None = None) -> None:
        """Add the next rotation's key to the key file, so that the file can first be copied to other machines."""
        upkeep.prepare_key(self.store, by or Caller())

    def rotate_key(self, *, by: Caller | None = None) -> str:
        """Encrypt everything again with a new key, and return its id. It is safe to interrupt and to repeat."""
        return upkeep.rotate(self.store, by or Caller())

    def export(self, path: PathLike, *, by: Caller | None = None) -> None:
        """Write everything to one file. Its signatures stay encrypted, so restoring it needs the key file too."""
        upkeep.export(self.store, Path(path), by or Caller())

    def restore(self, path: PathLike, key_file: PathLike | None = None, *, by: Caller | None = None) -> None:
        """Fill this unused registry from an export. `key_file` is that of the registry that it came from."""
        upkeep.restore(self.store, Path(path), Path(key_file) if key_file else None, by or Caller())
