"""The keys with which people and programs call the service."""

import hashlib
import secrets

import sqlalchemy as sa

from paraph.errors import WrongCall
from paraph.registry import tables
from paraph.registry.errors import Conflict, NotFound, Unauthorized
from paraph.registry.records import ApiKey, Caller, Role, checked_name, storable
from paraph.registry.store import Store, adapter

_keys = tables.api_keys.c
_live = _keys.revoked.is_(None)
IN_USE: sa.ColumnElement[bool] = sa.exists().where(_keys.id == sa.bindparam("key_id"), _live)
_HOLDER = sa.select(_keys.id, _keys.name, _keys.role).where(_keys.hash == sa.bindparam("hash"), _live)


class ApiKeys:
    def __init__(self, store: Store) -> None:
        self._store = store

    def create(self, role: Role | str, name: str | None = None, *, by: Caller | None = None) -> str:
        """A new key, which cannot be shown again. The audit log calls its holder by `name`."""
        if role not in Role:
            raise WrongCall(f"There is no role {role!r}. Choose one of {', '.join(Role)}.")
        key_id = secrets.token_hex(4)
        key = f"paraph_{key_id}_{secrets.token_hex(24)}"
        name = f"{role}-{key_id}" if name is None else checked_name(name, "A key's name")
        if name == "paraph" or name.startswith("user:"):
            raise WrongCall(f"The audit log keeps the name {name!r} for Paraph and local users. Choose another.")
        described = {"id": key_id, "name": name, "role": str(role)}
        with self._store.write() as transaction:
            if transaction.db.scalar(sa.select(_keys.id).where(_keys.name == name, _keys.role != str(role), _live)):
                raise Conflict(f"{name} has a key with another role. Revoke it, or choose another name.")
            transaction.db.execute(
                tables.api_keys.insert(), described | {"hash": _hash(key), "created": transaction.time}
            )
            transaction.log("key_created", by or Caller(), **described)
        return key

    def all(self) -> list[ApiKey]:
        rows = self._store.rows(sa.select(tables.api_keys).order_by(_keys.created))
        return [adapter(ApiKey).validate_python(row._asdict()) for row in rows]

    def revoke(self, id_or_name: str, *, by: Caller | None = None) -> list[str]:
        """Revoke one key by its id, or all that bear a name. Returns their ids."""
        text = storable(id_or_name)
        with self._store.write() as transaction:
            change = tables.api_keys.update().where((_keys.id == text) | (_keys.name == text), _live)
            rows = transaction.db.execute(change.values(revoked=transaction.time).returning(_keys.id, _keys.name)).all()
            for row in rows:
                transaction.log("key_revoked", by or Caller(), id=row.id, name=row.name)
        if not rows:
            raise NotFound("No key in use has that id or name. See `paraph keys list`.")
        return [row.id for row in rows]

    def holder(self, key: str) -> Caller | None:
        """Who calls with `key`, unless it is unknown or revoked."""
        rows = self._store.rows(_HOLDER, hash=_hash(key))
        return Caller(rows[0].name, Role(rows[0].role), key_id=rows[0].id) if rows else None


def no_key() -> Unauthorized:
    return Unauthorized("Send a key in use as `Authorization: Bearer KEY`. `paraph keys create` makes one.")


def _hash(key: str) -> str:
    """A key is 192 random bits, so a fast hash protects it as well as a slow one would."""
    return hashlib.sha256(storable(key).encode()).hexdigest()
