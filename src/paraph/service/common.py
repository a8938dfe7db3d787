"""What routes share. Each dependency is a coroutine, since FastAPI gives any other a thread of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import anyio
import cv2
import numpy as np
from fastapi import Depends, Form, Path, Query, Request, Response, UploadFile

from paraph.decision.policy import Policy
from paraph.ink.drawing import as_scan
from paraph.registry import Attempt, Caller, RecordedVerdict, Registry, Role
from paraph.registry.errors import Forbidden, Outdated
from paraph.registry.inputs import NamedBytes, label
from paraph.service.judges import Judges
from paraph.service.metrics import Metrics
from paraph.service.recorder import Recorder
from paraph.service.settings import ServiceSettings
from paraph.signature import Scan
from paraph.trace import Trace

LARGEST_ID = 2**63 - 1
CLIENTS = Role.CLIENT, Role.ADMIN


@dataclass(frozen=True)
class Service:
    registry: Registry
    settings: ServiceSettings
    metrics: Metrics
    recorder: Recorder
    threads: anyio.CapacityLimiter
    judges: Judges | None

    async def work[**P, T](self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run what keeps a core busy off the event loop, first come first served."""
        return await anyio.to_thread.run_sync(partial(function, *args, **kwargs), limiter=self.threads)

    async def verify(self, *args: Any, **kwargs: Any) -> RecordedVerdict:
        """As `Registry.verify`. Templates seldom change, so the commit is left to notice when one has."""
        try:
            return await self.recorder.record(self._attempt(*args, **kwargs, presuming=True))
        except Outdated:
            return await self.recorder.record(self._attempt(*args, **kwargs))

    async def _attempt(self, *args: Any, **kwargs: Any) -> Attempt:
        """As `Registry.attempt`, in a worker process if there are any."""
        if self.judges:
            return await self.judges.attempt(*args, **kwargs)
        return (await self.work(self.registry.attempt, *args, **kwargs))[0]


@dataclass(frozen=True)
class Page[T]:
    items: list[T]
    next: str | int | None
    """Give it as `after` for the next page. Null on the last."""


def paged[T](items: Sequence[T], limit: int, cursor: str = "id") -> Page[T]:
    """`items` were fetched with room for one more than `limit`, which tells whether more follow."""
    return Page(list(items[:limit]), getattr(items[limit - 1], cursor) if len(items) > limit else None)


def caller_among(roles: Sequence[Role], request: Request) -> Caller:
    found: Caller = request.scope["caller"]
    if found.role not in roles:
        raise Forbidden(f"This needs a key with the role {' or '.join(roles)}, and yours has {found.role}.")
    return found


def allowed(*roles: Role) -> Any:
    async def caller(request: Request) -> Caller:
        return caller_among(roles, request)

    return Depends(caller)


async def served(request: Request) -> Service:
    return request.app.state.service


async def judging(
    request: Request,
    policy: Annotated[str | None, Form(description="strict, balanced, lenient, or far=0.5%,frr=2%.")] = None,
    page: Annotated[int | None, Form(ge=1, le=10**6, description="Look only at this page.")] = None,
    region: Annotated[
        str | None, Form(pattern=r"^[0-9]{1,6}(,[0-9]{1,6}){3}$", description="Look only at X,Y,WIDTH,HEIGHT.")
    ] = None,
) -> dict[str, Any]:
    chosen = policy or request.app.state.service.settings.policy
    return {"policy": Policy.of(chosen), "page": page, "region": region and tuple(map(int, region.split(",")))}


Served = Annotated[Service, Depends(served)]
Judging = Annotated[dict[str, Any], Depends(judging)]
Anyone = Annotated[Caller, allowed(*Role)]
Client = Annotated[Caller, allowed(*CLIENTS)]
Reviewer = Annotated[Caller, allowed(Role.REVIEWER, Role.ADMIN)]
Admin = Annotated[Caller, allowed(Role.ADMIN)]
Limit = Annotated[int, Query(ge=1, le=1000)]
After = Annotated[int, Query(ge=0, le=LARGEST_ID, description="`next` of the page before.")]
Number = Annotated[int, Path(ge=0, le=LARGEST_ID)]


async def uploaded(file: UploadFile) -> NamedBytes:
    return NamedBytes(await file.read(), label(file.filename or "the upload"))


class Picture(Response):
    media_type = "image/png"

    def render(self, content: Scan | Trace | np.ndarray) -> bytes:
        """A signature's ink on white paper, or RGB pixels."""
        pixels = content[..., ::-1] if isinstance(content, np.ndarray) else 255 - as_scan(content).ink
        return cv2.imencode(".png", pixels)[1].tobytes()
