"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("id", NAME, autoincrement=False, nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("created", sa.Text(), nullable=False),
        sa.Column("revoked", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("hash"),
    )
    op.create_table(
        "audit",
        sa.Column("number", NUMBER, autoincrement=False, nullable=False),
        sa.Column("time", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("signer", NAME, nullable=True),
        sa.Column("details", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("ix_audit_signer", "audit", ["signer", "number"])
    op.create_table(
        "mandates",
        sa.Column("account", NAME, autoincrement=False, nullable=False),
        sa.Column("two_above", sa.Text(), nullable=True),
        sa.Column("review_above", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("account"),
    )
    op.create_table(
        "receipts",
        sa.Column("key", NAME, autoincrement=False, nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("time", NAME, nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("ix_receipts_time", "receipts", ["time"])
    op.create_table(
        "signers",
        sa.Column("id", NAME, autoincrement=False, nullable=False),
        sa.Column("revision", NUMBER, nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("reference_count", sa.Integer(), nullable=False),
        sa.Column("reasons", sa.JSON(), nullable=False),
        sa.Column("created", sa.Text(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("updated", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_signers_revision", "signers", ["revision"])
    op.create_table(
        "state",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("key_id", sa.Text(), nullable=False),
        sa.Column("prepared_key_id", sa.Text(), nullable=True),
        sa.Column("secret", sa.LargeBinary(), nullable=False),
        sa.Column("entries", NUMBER, nullable=False),
        sa.Column("link", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "attempts",
        sa.Column("id", NUMBER, autoincrement=False, nullable=False),
        sa.Column("signer", NAME, nullable=False),
        sa.Column("time", NAME, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("item", sa.Text(), nullable=True),
        sa.Column("failed", sa.Boolean(), nullable=False),
        sa.Column("flags", sa.JSON(), nullable=False),
        sa.Column("sketch", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["signer"], ["signers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "ix_attempts_expiring",
        "attempts",
        ["time"],
        sqlite_where=sa.text("sketch IS NOT NULL"),
        postgresql_where=sa.text("sketch IS NOT NULL"),
    )
    op.create_index("ix_attempts_fingerprint", "attempts", ["signer", "fingerprint", "item"])
    op.create_index("ix_attempts_latest", "attempts", ["signer", "id"])
    op.create_table(
        "codes",
        sa.Column("signer", NAME, nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("code", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["signer"], ["signers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("signer"),
    )
    op.create_table(
        "mandate_signers",
        sa.Column("account", NAME, nullable=False),
        sa.Column("signer", NAME, nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["account"], ["mandates.account"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["signer"], ["signers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("account", "signer"),
    )
    op.create_index("ix_mandate_signers_signer", "mandate_signers", ["signer"])
    op.create_table(
        "pictures",
        sa.Column("review", NUMBER, autoincrement=False, nullable=False),
        sa.Column("signer", NAME, nullable=False),
        sa.Column("time", NAME, nullable=False),
        sa.Column("signature", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["signer"], ["signers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("review"),
    )
    op.create_index("ix_pictures_signer", "pictures", ["signer"])
    op.create_index("ix_pictures_time", "pictures", ["time"])
    op.create_table(
        "receipt_signers",
        sa.Column("receipt", NAME, nullable=False),
        sa.Column("signer", NAME, nullable=False),
        sa.ForeignKeyConstraint(["receipt"], ["receipts.key"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["signer"], ["signers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("receipt", "signer"),
    )
    op.create_index("ix_receipt_signers_signer", "receipt_signers", ["signer"])
    op.create_table(
        "reference_signatures",
        sa.Column("id", NAME, autoincrement=False, nullable=False),
        sa.Column("signer", NAME, nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mode", sa.Text(), nullable=False),
        sa.Column("counts", sa.Boolean(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("added", sa.Text(), nullable=False),
        sa.Column("added_by", sa.Text(), nullable=False),
        sa.Column("signature", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["signer"], ["signers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_reference_signatures_signer", "reference_signatures", ["signer"])
    op.create_table(
        "reviews",
        sa.Column("id", NUMBER, autoincrement=False, nullable=False),
        sa.Column("signer", NAME, nullable=False),
        sa.Column("attempt", NUMBER, nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("submitted", sa.Text(), nullable=False),
        sa.Column("submitted_by", sa.Text(), nullable=False),
        sa.Column("verdict", sa.JSON(), nullable=False),
        sa.Column("item", sa.JSON(), nullable=True),
        sa.Column("passed", sa.Boolean(), nullable=False),
        sa.Column("open", sa.Boolean(), nullable=False),
        sa.Column("claimed_by", sa.Text(), nullable=True),
        sa.Column("claimed_until", NAME, nullable=True),
        sa.Column("decision", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("settled", sa.Text(), nullable=True),
        sa.Column("settled_by", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["signer"], ["signers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_reviews_queue", "reviews", ["open", "id"])
    op.create_index("ix_reviews_signer", "reviews", ["signer"])
    op.create_table(
        "templates",
        sa.Column("signer", NAME, nullable=False),
        sa.Column("template", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["signer"], ["signers.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("signer"),
    )
