"""What a registry is asked by, and answers with. These fields are also those of `--json` and of the HTTP replies."""

import getpass
import re
import unicodedata
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal

from paraph.errors import WrongCall
from paraph.mandates import Rule
from paraph.results import Reason, Result, Verdict

MAX_NAME = 200
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffd]")

type Outcome = Literal["accept", "reject"]


class Role(StrEnum):
    ADMIN = "admin"
    REVIEWER = "reviewer"
    CLIENT = "client"


def _local_user() -> str:
    try:
        return storable(f"user:{getpass.getuser()}")
    except OSError:  # a container's user may have no name
        return "user:unknown"


@dataclass(frozen=True)
class Caller:
    """Who asks. By default the user of this machine, who can read the key file and so may do anything."""

    name: str = field(default_factory=_local_user)
    role: Role = Role.ADMIN
    idempotency_key: str | None = None
    """A write that this caller repeats under the same key happens once, and gives its first answer again."""
    key_id: str | None = None
    """The service's key with which they call. Once it is revoked, no verdict of theirs on a signer is recorded."""


@dataclass(frozen=True, kw_only=True)
class RecordedVerdict(Verdict):
    """A verdict on a registered signer."""

    signer: str
    entry: int
    """Its number in the audit log."""
    review: int | None
    """The id of the review that a person settles, if it needs one."""


@dataclass(frozen=True)
class StoredReference(Result):
    id: str
    name: str
    mode: str
    counts: bool
    """False while it is left out as a copy, as someone else's, or for having no time."""
    added: str
    added_by: str


@dataclass(frozen=True)
class SignerSummary(Result):
    id: str
    method: str
    reference_count: int
    """How many references count."""
    created: str
    created_by: str
    updated: str


@dataclass(frozen=True)
class Signer(SignerSummary):
    references: tuple[StoredReference, ...]
    reasons: tuple[Reason, ...]
    """What enrolment found that the user should know."""


@dataclass(frozen=True)
class MandateItem(Result):
    """What a person is asked to pass under a mandate."""

    account: str
    amount: str | None
    rule: Rule
    needed: int
    """How many different signers must sign at this amount."""
    found: tuple[str, ...]
    """The signers as whose its signatures were judged."""
    signed_by: tuple[str, ...]
    """Those of them who were recognised."""

    def terms(self) -> tuple[str, Decimal | None, Rule]:
        """A decision holds for these and no others."""
        return self.account, None if self.amount is None else Decimal(self.amount), self.rule


@dataclass(frozen=True)
class Review(Result):
    id: int
    signer: str
    file: str
    submitted: str
    submitted_by: str
    verdict: Verdict
    item: MandateItem | None
    """Under a mandate. The person then decides whether the item may pass, and not whose the signature is."""
    decision: Outcome | None
    """The person's, once the review is settled."""
    note: str | None
    settled: str | None
    settled_by: str | None


@dataclass(frozen=True)
class Entry(Result):
    """One line of the audit log."""

    number: int
    time: str
    actor: str
    action: str
    signer: str | None
    details: dict[str, Any]
    hash: str


@dataclass(frozen=True)
class ApiKey(Result):
    id: str
    name: str
    role: Role
    created: str
    revoked: str | None


def extended[T](verdict: Verdict, kind: type[T], **more: Any) -> T:
    """A verdict as one of a subclass, with more fields or other values."""
    return kind(**{each.name: getattr(verdict, each.name) for each in fields(verdict)} | more)


def timestamp(**shift: float) -> str:
    """Now, or shifted as by a `timedelta`, as ISO 8601 text: it sorts and hashes alike in every database."""
    return (datetime.now(UTC) + timedelta(**shift)).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def storable(text: str) -> str:
    """Without what a database cannot hold: NUL, and the undecodable bytes of a file's name."""
    return _UNSTORABLE.sub("\ufffd", text)


def checked_name(name: str, what: str = "A signer's id") -> str:
    """One spelling of a name in any script, whichever way a keyboard or file system composed it."""
    clean = unicodedata.normalize("NFC", name).strip() if isinstance(name, str) else ""
    if clean in ("", ".", "..") or len(clean) > MAX_NAME or _CONTROL.search(clean):
        raise WrongCall(f"{what} is text of 1 to {MAX_NAME} characters on one line, not {name!r:.60}.")
    return clean
