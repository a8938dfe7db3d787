"""What every request passes before its body is read: room, a key, a rate and a size."""

import math
import re
import time
from dataclasses import replace

import anyio
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from paraph.errors import ParaphError
from paraph.registry import Caller, Registry
from paraph.service.callers import Callers
from paraph.service.metrics import Metrics
from paraph.service.problems import problem, problem_for
from paraph.service.settings import ServiceSettings

UPLOAD_SECONDS = 120
MAX_IDEMPOTENCY_KEY = 255
SAFETY = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"no-store"),  # no signature may stay in a browser's or a proxy's cache
]


class Allowance:
    """A token bucket for each caller, which holds a minute's requests."""

    def __init__(self, per_minute: int) -> None:
        self._interval = 60 / per_minute if per_minute else 0
        self._full_at: dict[str, float] = {}

    def take(self, name: str) -> float:
        """0 if `name` may call now, or else the seconds until they may."""
        now = time.monotonic()
        owed = max(self._full_at.get(name, now) - now, 0) + self._interval
        if owed <= 60:
            self._full_at[name] = now + owed
        return max(owed - 60, 0)


class Gate:
    def __init__(self, app: ASGIApp, registry: Registry, settings: ServiceSettings, metrics: Metrics) -> None:
        self._app, self._settings, self._metrics = app, settings, metrics
        self._callers, self._allowance = Callers(registry), Allowance(settings.rate_limit)
        self._pending = 0
        self._too_large = f"The request is larger than the limit of {settings.max_upload_mb:g} MB. Crop or split it."
        metrics.pending.set_function(lambda: self._pending)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def reply(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message.get("headers", ()), *SAFETY]
            await send(message)

        # Where the app is mounted in another, the path may still begin with the place that it is mounted at.
        guarded = f"{scope['path']}/".startswith(("/v1/", f"{scope.get('root_path', '')}/v1/"))
        try:
            await (self._guarded if guarded else self._app)(scope, receive, reply)
        finally:
            route = getattr(scope.get("route"), "name", None) or "none"
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(time.perf_counter() - started)

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._pending >= self._settings.max_pending:
            return await problem("overloaded", "The service is busy. Try again in a moment.")(scope, receive, send)
        self._pending += 1
        try:
            await self._admit(scope, self._bounded(receive), send)
        finally:
            self._pending -= 1

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        scheme, _, key = headers.get("authorization", "").partition(" ")
        key = key.strip() if scheme.lower() == "bearer" else ""
        if _asks_for_verdict(scope) and (caller := self._callers.presumed(key)):
            send = self._confirming(key, scope, receive, send)
        else:
            try:
                caller = await self._callers.holder(key)
            except ParaphError as error:
                await problem_for(error)(scope, receive, send)
                return
        answer = self._refusal(scope, headers, caller) or self._app
        await answer(scope, receive, send)

    def _confirming(self, key: str, scope: Scope, receive: Receive, send: Send) -> Send:
        """For a presumed key. The transaction that records a verdict checks it; any other answer waits for a lookup."""
        refused = False

        async def confirming(message: Message) -> None:
            nonlocal refused
            if message["type"] == "http.response.start" and message["status"] != 200:
                try:
                    await self._callers.holder(key)
                except ParaphError as error:
                    refused = True
                    await problem_for(error)(scope, receive, send)
            if not refused:
                await send(message)

        return confirming

    def _refusal(self, scope: Scope, headers: Headers, caller: Caller) -> Response | None:
        """Why the request may not pass. If it may, the scope now names its caller."""
        if wait := math.ceil(self._allowance.take(caller.name)):
            detail = f"This key may make {self._settings.rate_limit} requests a minute. Try again in {wait} s."
            return problem("rate_limited", detail, {"Retry-After": str(wait)})
        if int(headers.get("content-length", 0)) > self._settings.max_upload_bytes:
            return problem("too_large", self._too_large)
        idempotency_key = headers.get("idempotency-key") or None
        if len(idempotency_key or "") > MAX_IDEMPOTENCY_KEY:
            return problem("wrong_call", f"An Idempotency-Key has at most {MAX_IDEMPOTENCY_KEY} characters.")
        scope["caller"] = replace(caller, idempotency_key=idempotency_key)
        return None

    def _bounded(self, receive: Receive) -> Receive:
        """A body in chunks states no length, and a stalled one would hold its place for ever."""
        size, deadline = 0, time.monotonic() + UPLOAD_SECONDS

        async def bounded() -> Message:
            nonlocal size
            with anyio.move_on_after(deadline - time.monotonic()):
                message = await receive()
                size += len(message.get("body", b""))
                if size > self._settings.max_upload_bytes:
                    raise HTTPException(413, self._too_large)
                return message
            raise HTTPException(408, f"The upload took more than {UPLOAD_SECONDS} s. Send it again.")

        return bounded


def _asks_for_verdict(scope: Scope) -> bool:
    """Whether it is for `verify_signer`, the one route whose every success passes through `Registry.record`."""
    path = scope["path"].removeprefix(scope.get("root_path", ""))
    return scope["method"] == "POST" and bool(re.fullmatch("/v1/signers/.+/verify", path))
