"""Under load, verdicts share commits, so that neither the disk nor a transaction's fixed cost sets the pace."""

from collections.abc import Awaitable
from dataclasses import dataclass

import anyio

from paraph.registry import Attempt, RecordedVerdict, Registry

GROUP = 5
"""This many verdicts make a commit worth its fixed cost."""
LINGER = 0.05
"""The most seconds that a commit waits for more verdicts."""


@dataclass
class _Waiting:
    attempt: Attempt
    outcome: RecordedVerdict | Exception | None = None


class Recorder:
    def __init__(self, registry: Registry, judges: int) -> None:
        """`judges` is how many signatures can be judged at once."""
        self._registry, self._judges, self._judging = registry, judges, 0
        self._judged = anyio.Event()
        self._turn = anyio.Lock(fast_acquire=True)
        self._waiting: list[_Waiting] = []

    async def record(self, judging: Awaitable[Attempt]) -> RecordedVerdict:
        """Returns once the verdict is safely stored. Whoever's turn it is records for all who wait."""
        self._judging += 1
        try:
            own = _Waiting(await judging)
        finally:
            self._judging -= 1
            self._judged.set()
        self._waiting.append(own)
        async with self._turn:
            if own.outcome is None:
                await self._linger()
                await self._commit()
        if isinstance(own.outcome, Exception):
            raise own.outcome
        assert own.outcome
        return own.outcome

    async def _linger(self) -> None:
        """Until a judge would be idle, or the group is large enough and holds half of those in hand."""
        with anyio.move_on_after(LINGER):
            while self._judging >= self._judges and len(self._waiting) < max(GROUP, self._judging):
                self._judged = anyio.Event()
                await self._judged.wait()

    async def _commit(self) -> None:
        group, self._waiting = self._waiting, []
        outcomes: list[RecordedVerdict | Exception]
        try:
            outcomes = [*await anyio.to_thread.run_sync(self._registry.record, [each.attempt for each in group])]
        except Exception as error:
            outcomes = [error] * len(group)
        for each, outcome in zip(group, outcomes, strict=True):
            each.outcome = outcome
