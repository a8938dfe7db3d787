"""Judging signers' signatures in worker processes, since threads spend much of a verdict waiting for the GIL."""

import asyncio
import gc
from dataclasses import asdict
from functools import cache, partial
from typing import Any

import cv2
import numpy as np

from paraph.methods.default import Default
from paraph.registry import Attempt, Registry, Settings
from paraph.service.workers import Workers
from paraph.signature import Scan


class Judges:
    """Each worker reads templates from the registry for itself. The service records what they find."""

    def __init__(self, settings: Settings, count: int) -> None:
        """Returns once the workers are ready."""
        self._workers = Workers(count, settings, preload=[__name__])

        async def prepare() -> None:
            await asyncio.gather(*(self._workers.run(_prepare) for _ in range(count)))

        asyncio.run(prepare())

    async def attempt(self, *args: Any, **kwargs: Any) -> Attempt:
        """As `Registry.attempt`."""
        return await self._workers.run(partial(_attempt, args, kwargs))

    def close(self) -> None:
        self._workers.close()


def load_network() -> None:
    """Before a caller has to wait for it."""
    cv2.setNumThreads(1)  # cores are better spent on several requests
    Default().describe(Scan(255 * np.eye(64, dtype=np.uint8)))


@cache
def _registry(settings: Settings) -> Registry:
    load_network()
    gc.freeze()  # what the imports made lives for good, and need not be searched for garbage
    return Registry(**asdict(settings))


def _prepare(settings: Settings) -> None:
    _registry(settings)


def _attempt(args: tuple[Any, ...], kwargs: dict[str, Any], settings: Settings) -> Attempt:
    return _registry(settings).attempt(*args, **kwargs)[0]
