"""Work on the registry as a whole: expiry, key rotation, export and restore."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from paraph.errors import Unreadable, Unwritable
from paraph.registry import tables
from paraph.registry.audit import check_chain
from paraph.registry.database import Database
from paraph.registry.errors import Conflict, Unavailable, WrongKey
from paraph.registry.keyring import Keyring, key_id_of
from paraph.registry.records import Caller, timestamp
from paraph.registry.store import Store, Transaction, context


def expire(store: Store) -> None:
    """Erase what is left of questioned signatures, and forget idempotency keys, after the retention period."""
    before = timestamp(days=-store.settings.retention_days)
    pictures, receipts = tables.pictures.c.time < before, tables.receipts.c.time < before
    sketches = (tables.attempts.c.time < before) & tables.attempts.c.sketch.is_not(None)
    if not any(store.rows(sa.select(*(sa.exists().where(due) for due in (pictures, receipts, sketches))))[0]):
        return
    with store.write() as transaction:
        transaction.db.execute(tables.receipts.delete().where(receipts))
        transaction.db.execute(tables.attempts.update().where(sketches).values(sketch=None))
        if count := transaction.db.execute(tables.pictures.delete().where(pictures)).rowcount:
            transaction.log("expired", Caller("paraph"), pictures=count, before=before)
    store.database.scrub()


def prepare_key(store: Store, caller: Caller) -> None:
    with store.write() as transaction:
        key_id = _new_key(store)
        transaction.db.execute(tables.state.update().values(prepared_key_id=key_id))
        transaction.log("key_prepared", caller, key=key_id)


def _new_key(store: Store) -> str:
    store.keyring.add()
    return store.keyring.newest()


def rotate(store: Store, caller: Caller) -> str:
    """Encrypt everything with a new key, in small steps between which others go on working. Returns its id."""
    with store.write() as transaction:
        key_id = transaction.db.scalar(sa.select(tables.state.c.prepared_key_id)) or _new_key(store)
        if key_id not in store.keyring.read():
            remedy = "Copy the key file that has it, or run `paraph keys rotate --prepare` again."
            raise WrongKey(f"{store.keyring.path}: the prepared key {key_id} is not in it. {remedy}")
        transaction.db.execute(tables.state.update().values(key_id=key_id, prepared_key_id=None))
        transaction.log("key_rotated", caller, key=key_id)
    for table in filter(tables.sealed_columns, tables.metadata.sorted_tables):
        key = sa.tuple_(*table.primary_key)
        with store.database.connect() as db:
            for rows in tables.walk(db, table, 200, list(table.primary_key)):
                with store.write() as transaction:
                    _reseal(transaction, table, key.between(tuple(rows[0].values()), tuple(rows[-1].values())))
    store.database.scrub()
    return key_id


def _reseal(transaction: Transaction, table: sa.Table, chosen: sa.ColumnElement[bool]) -> None:
    for row in transaction.db.execute(sa.select(table).where(chosen)).mappings().all():
        fresh = {
            column.name: transaction.seal(column, row.get("signer"), data)
            for column, data in _unsealed(transaction.store, table, row)
            if key_id_of(row[column]) != transaction.key_id
        }
        if fresh:
            transaction.db.execute(table.update().where(*(key == row[key] for key in table.primary_key)), fresh)


def _unsealed(store: Store, table: sa.Table, row: sa.RowMapping) -> Iterator[tuple[sa.Column[Any], bytes]]:
    for column in tables.sealed_columns(table):
        if row[column] is not None:
            yield column, store.unseal(column, row.get("signer"), row[column])


def export(store: Store, path: Path, caller: Caller) -> None:
    """Copy one moment of the registry into an SQLite file, encrypted as it is."""
    if path.exists():
        raise Unwritable(f"{path}: it exists already. Choose a new name for the export.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".paraph-") as folder:
            draft = Path(folder, "export")
            with store.write() as transaction:
                transaction.log("exported", caller)
            with closing(Database(draft)) as copy:
                copy.migrate()
                with store.database.snapshot() as source, copy.write() as target:
                    for table, rows in _contents(source):
                        target.execute(table.insert(), rows)
            draft.replace(path)
    except OSError as error:
        raise Unwritable(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error


def restore(store: Store, path: Path, key_file: Path | None, caller: Caller) -> None:
    """Fill an unused registry from an export: all of it, checked, or nothing."""
    if not path.is_file():
        raise Unreadable(f"{path}: no such file. Make one with `paraph signers export`.")
    with closing(Database(path)) as export:
        _check_export(export, Keyring(key_file) if key_file else store.keyring)
        with export.snapshot() as source, store.database.write() as target:
            if target.scalar(sa.select(tables.state.c.entries)):
                raise Conflict(f"{store.database}: it is in use. Restore into a new PARAPH_HOME or an empty database.")
            if key_file:
                store.keyring.add(*Keyring(key_file).read().values())
            target.execute(tables.state.delete())
            for table, rows in _contents(source):
                for row in rows:
                    list(_unsealed(store, table, row))  # raises if it was damaged
                target.execute(table.insert(), rows)
            check_chain(store, target)
            target.execute(tables.state.update().values(prepared_key_id=None))  # it may have been used since
            transaction = Transaction(store, target)
            transaction.log("restored", caller)
            transaction.flush()


def _check_export(export: Database, keyring: Keyring) -> None:
    try:
        if not export.is_current():
            raise Unavailable("it holds no registry of this version")
        with export.connect() as db:
            secret = db.scalars(sa.select(tables.state.c.secret)).one()
    except (Unavailable, sa.exc.NoResultFound) as error:
        raise Unreadable(f"{export}: not an export of this version of Paraph, or a damaged one.") from error
    try:
        keyring.unseal(secret, context(tables.state.c.secret))
    except WrongKey as error:
        remedy = "Give the key file of the registry that it came from, with --key."
        raise WrongKey(f"{export}: the keys in {keyring.path} do not open it. {remedy}") from error


def _contents(db: sa.Connection) -> Iterator[tuple[sa.Table, Any]]:
    for table in tables.metadata.sorted_tables:
        for rows in tables.walk(db, table):
            yield table, rows
