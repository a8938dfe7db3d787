"""The schema. A change here needs a migration: see `migrations/`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Boolean, Column, Index, Integer, Table, Text

metadata = sa.MetaData()

Name = Text().with_variant(Text(collation="C"), "postgresql")
"""Sorts by code point in both databases."""
Number = sa.BigInteger().with_variant(Integer(), "sqlite")


def required(name: str, kind: Any = Text, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def identity(name: str, kind: Any = Name) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def owner(**options: Any) -> Column[Any]:
    """The signer with whom a row is erased."""
    return Column("signer", Name, sa.ForeignKey("signers.id", ondelete="CASCADE"), nullable=False, **options)


def sealed(name: str, nullable: bool = False) -> Column[Any]:
    """Encrypted, and bound to its column and its row's signer. Rotation finds these columns by themselves."""
    return Column(name, sa.LargeBinary, nullable=nullable, info={"sealed": True})


# One row: the key in use, the secret behind every keyed hash, and the end of the audit chain.
state = Table(
    "state",
    metadata,
    identity("id", Integer),
    required("key_id"),
    Column("prepared_key_id", Text),  # added beforehand for the next rotation, to be handed round
    sealed("secret"),
    required("entries", Number),
    required("link"),
)

signers = Table(
    "signers",
    metadata,
    identity("id"),
    required("revision", Number, index=True),  # the audit entry that last changed the template
    required("method"),
    required("model"),
    required("reference_count", Integer),
    required("reasons", sa.JSON),
    required("created"),
    required("created_by"),
    required("updated"),
)

templates = Table("templates", metadata, owner(primary_key=True), sealed("template"))

# What shortlists a signer in a search among many.
codes = Table("codes", metadata, owner(primary_key=True), required("model"), sealed("code"))

mandates = Table("mandates", metadata, identity("account"), Column("two_above", Text), Column("review_above", Text))

mandate_signers = Table(
    "mandate_signers",
    metadata,
    Column("account", Name, sa.ForeignKey("mandates.account", ondelete="CASCADE"), primary_key=True),
    owner(primary_key=True, index=True),
    required("place", Integer),
)

references = Table(
    "reference_signatures",
    metadata,
    identity("id"),
    owner(index=True),
    required("place", Integer),
    required("name"),
    required("mode"),
    required("counts", Boolean),
    required("digest"),
    required("added"),
    required("added_by"),
    sealed("signature"),
)

attempts = Table(
    "attempts",
    metadata,
    identity("id", Number),  # the audit entry of its first verdict
    owner(),
    required("time", Name),
    required("fingerprint"),
    Column("item", Text),
    required("failed", Boolean),
    required("flags", sa.JSON),
    sealed("sketch", nullable=True),
    Index("ix_attempts_latest", "signer", "id"),
    Index("ix_attempts_fingerprint", "signer", "fingerprint", "item"),
)
_sketched = attempts.c.sketch.is_not(None)
Index("ix_attempts_expiring", attempts.c.time, sqlite_where=_sketched, postgresql_where=_sketched)

reviews = Table(
    "reviews",
    metadata,
    identity("id", Number),  # the audit entry of its verdict
    owner(index=True),
    required("attempt", Number),
    required("file"),
    required("digest"),
    required("submitted"),
    required("submitted_by"),
    required("verdict", sa.JSON),
    Column("item", sa.JSON),
    required("passed", Boolean),  # whether the signature itself was good enough to end a run of failed tries
    required("open", Boolean),
    Column("claimed_by", Text),
    Column("claimed_until", Name),
    Column("decision", Text),
    Column("note", Text),
    Column("settled", Text),
    Column("settled_by", Text),
    Index("ix_reviews_queue", "open", "id"),
)

pictures = Table(
    "pictures",
    metadata,
    identity("review", Number),
    owner(index=True),
    required("time", Name, index=True),
    sealed("signature"),
)

audit = Table(
    "audit",
    metadata,
    identity("number", Number),
    required("time"),
    required("actor"),
    required("action"),
    Column("signer", Name),
    required("details"),
    required("hash"),
    Index("ix_audit_signer", "signer", "number"),
)

api_keys = Table(
    "api_keys",
    metadata,
    identity("id"),
    required("hash", unique=True),
    required("name"),
    required("role"),
    required("created"),
    Column("revoked", Text),
)

receipts = Table(
    "receipts",
    metadata,
    identity("key"),
    required("request"),
    required("answer"),
    required("time", Name, index=True),
)

# Whom a receipt is about, so that it can be erased with any of them.
receipt_signers = Table(
    "receipt_signers",
    metadata,
    Column("receipt", Name, sa.ForeignKey("receipts.key", ondelete="CASCADE"), primary_key=True),
    owner(primary_key=True, index=True),
)


def sealed_columns(table: Table) -> list[Column[Any]]:
    return [column for column in table.columns if column.info.get("sealed")]


def walk(
    db: sa.Connection, table: Table, size: int = 100, columns: Iterable[Column[Any]] | None = None
) -> Iterator[Sequence[sa.RowMapping]]:
    """All of a table's rows in order of their primary key, a few at a time."""
    key = list(table.primary_key)
    query = first = sa.select(*(columns or table.columns)).order_by(*key).limit(size)
    while rows := db.execute(query).mappings().all():
        yield rows
        query = first.where(sa.tuple_(*key) > tuple(rows[-1][column] for column in key))
