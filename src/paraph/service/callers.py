"""Whose key a request bears."""

import time

import anyio

from paraph.registry import Caller, Registry
from paraph.registry.access import no_key

MEMORY = 1
"""Seconds for which a key that was found in use may be presumed to be so."""


class Callers:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._found: dict[str, tuple[Caller, float]] = {}

    async def holder(self, key: str) -> Caller:
        """As the database has it now. Raises `Unauthorized` unless the key is in use."""
        asked = time.monotonic()
        if not key or not (caller := await anyio.to_thread.run_sync(self._registry.keys.holder, key)):
            self._found.pop(key, None)
            raise no_key()
        self._found[key] = caller, asked + MEMORY
        return caller

    def presumed(self, key: str) -> Caller | None:
        """Its holder a moment ago. The key may have been revoked since, so it must be checked before any answer."""
        caller, until = self._found.get(key, (None, 0))
        return caller if time.monotonic() < until else None
