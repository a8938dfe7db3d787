"""A database and its keys. Every change is a `Transaction`, which writes its own audit entries."""

import hmac
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from paraph.registry import tables
from paraph.registry.database import Database
from paraph.registry.errors import Conflict, NoRegistry
from paraph.registry.keyring import Keyring
from paraph.registry.records import Caller, timestamp
from paraph.registry.settings import Settings

_STATE = sa.select(tables.state)
_RECEIPT = sa.select(tables.receipts).where(tables.receipts.c.key == sa.bindparam("key"))
_ADVANCE = tables.state.update()
_insert = cache(sa.insert)

adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Store:
    def __init__(self, settings: Settings, create: bool = True) -> None:
        self.settings = settings
        home = settings.home.expanduser()
        self.keyring = Keyring((settings.key_file or home / "encryption.key").expanduser())
        self.database = Database(settings.database)
        try:
            if not (create or self.database.exists()):
                variable = "PARAPH_DATABASE_URL" if settings.database_url else "PARAPH_HOME"
                remedy = f"Check {variable}, or start one with `paraph enroll FILES --signer ID`."
                raise NoRegistry(f"{self.database}: there is no registry there. {remedy}")
            self.database.prepare()
            with self.database.connect() as db:
                state = db.execute(_STATE).first()
            self.signing(state or self._found())  # a missing or wrong key stops everything here
        except BaseException:
            self.database.close()
            raise

    def _found(self) -> sa.Row[Any]:
        """The only place where a key is made unasked: for a database that has never held anything."""
        with self.database.write() as db:
            if not db.execute(_STATE).first():
                if not self.keyring.path.exists():
                    self.keyring.add()
                key_id, secret = self.keyring.newest(), os.urandom(32)
                sealed = self.keyring.seal(key_id, secret, context(tables.state.c.secret))
                link = Signing(secret).link("")
                db.execute(tables.state.insert().values(id=1, key_id=key_id, secret=sealed, entries=0, link=link))
            return db.execute(_STATE).one()

    def check(self) -> None:
        """Raises unless the database answers and the key opens it."""
        self.signing(self.rows(_STATE)[0])

    def signing(self, state: sa.Row[Any]) -> Signing:
        return Signing(self.unseal(tables.state.c.secret, None, state.secret))

    def unseal(self, column: sa.Column[Any], signer: str | None, sealed: bytes) -> bytes:
        return self.keyring.unseal(sealed, context(column, signer))

    def rows(self, query: sa.Executable, **parameters: Any) -> list[sa.Row[Any]]:
        return self.database.rows(query, parameters)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self.database.write() as db:
            transaction = Transaction(self, db)
            yield transaction
            transaction.flush()

    def recall[T](self, caller: Caller, request: object, kind: type[T]) -> T | None:
        """The answer that `Transaction.once` gave before, for writes whose preparation cannot be repeated."""
        if caller.idempotency_key is None:
            return None
        with self.database.connect() as db:
            return Transaction(self, db).recall(caller, request, kind)


class Signing:
    """Hashes that only a holder of the key file can make."""

    def __init__(self, secret: bytes) -> None:
        self._secret = secret

    def hash(self, *values: object) -> str:
        return hmac.digest(self._secret, json.dumps(values, default=str).encode(), "sha256").hex()

    def entry(self, link: str, row: Any) -> str:
        return self.hash(link, *(row[name] for name in ("number", "time", "actor", "action", "signer", "details")))

    def link(self, entry_hash: str) -> str:
        """What the next entry is chained to. Only the last is stored, so the log cannot be cut short unnoticed."""
        return self.hash("link", entry_hash)


class Transaction:
    def __init__(self, store: Store, db: sa.Connection) -> None:
        self.store, self.db, self.time = store, db, timestamp()
        state = db.execute(_STATE).one()
        self.signing, self.key_id = store.signing(state), state.key_id
        self.entries, self._link = state.entries, state.link
        self._logged: list[dict[str, Any]] = []
        self._added: dict[sa.Table, list[dict[str, Any]]] = {}

    def seal(self, column: sa.Column[Any], signer: str | None, data: bytes) -> bytes:
        return self.store.keyring.seal(self.key_id, data, context(column, signer))

    def log(self, action: str, caller: Caller, signer: str | None = None, **details: Any) -> int:
        """Append to the audit log, and return the entry's number."""
        self.entries += 1
        row = {"number": self.entries, "time": self.time, "actor": caller.name, "action": action, "signer": signer}
        row["details"] = json.dumps(details)
        row["hash"] = self.signing.entry(self._link, row)
        self._link = self.signing.link(row["hash"])
        self._logged.append(row)
        return self.entries

    def add(self, table: sa.Table, row: dict[str, Any]) -> None:
        """Insert a signer's row later, with the table's others. Queries see it after `catch_up`."""
        self._added.setdefault(table, []).append(row)

    def catch_up(self, signer: str) -> None:
        if any(row["signer"] == signer for rows in self._added.values() for row in rows):
            self._insert_added()

    def _insert_added(self) -> None:
        for table, rows in self._added.items():
            self.db.execute(_insert(table), rows)
        self._added.clear()

    def flush(self) -> None:
        self._insert_added()
        if self._logged:
            self.db.execute(_insert(tables.audit), self._logged)
            self.db.execute(_ADVANCE, {"entries": self.entries, "link": self._link})

    def once[T](
        self, caller: Caller, request: object, kind: type[T], work: Callable[[], T], about: Iterable[str] = ()
    ) -> T:
        """Do `work`, unless it was done under the caller's idempotency key: then give that answer again.

        The answer is kept only while each signer that it is `about` is on file.
        """
        if caller.idempotency_key is None:
            return work()
        if (answer := self.recall(caller, request, kind)) is None:
            answer = work()
            receipt = {"key": self._receipt_key(caller), "request": self.signing.hash(request), "time": self.time}
            self.db.execute(tables.receipts.insert(), receipt | {"answer": json.dumps(jsonable(answer))})
            for signer in about:
                self.add(tables.receipt_signers, {"receipt": receipt["key"], "signer": signer})
        return answer

    def erase_receipts(self, signer: str, naming: str = "") -> None:
        """All that are about a signer, or only those whose answer holds the text `naming`."""
        links, receipts = tables.receipt_signers.c, tables.receipts.c
        theirs = receipts.key.in_(sa.select(links.receipt).where(links.signer == signer))
        self.db.execute(tables.receipts.delete().where(theirs, receipts.answer.contains(naming)))

    def recall[T](self, caller: Caller, request: object, kind: type[T]) -> T | None:
        receipt = self.db.execute(_RECEIPT, {"key": self._receipt_key(caller)}).first()
        if receipt and receipt.request != self.signing.hash(request):
            raise Conflict("That idempotency key was used for a different request. Use a new key for each.")
        return adapter(kind).validate_python(json.loads(receipt.answer)) if receipt else None

    def _receipt_key(self, caller: Caller) -> str:
        return self.signing.hash(caller.name, caller.idempotency_key)


def context(column: sa.Column[Any], signer: str | None = None) -> str:
    """What a sealed value is bound to, so that one signer's cannot be moved to another's row."""
    return f"{column.table.name}.{column.name}" + (f" of {signer}" if signer else "")


def jsonable(value: object) -> Any:
    return adapter(type(value)).dump_python(value)
