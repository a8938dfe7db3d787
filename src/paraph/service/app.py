"""The application: the gate, the routes, the desk and the API's documentation."""

import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import anyio
from fastapi import APIRouter, Depends, FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.formparsers import MultiPartParser

from paraph import __version__
from paraph.decision.policy import Policy
from paraph.errors import ParaphError
from paraph.registry import Registry
from paraph.registry.registry import EXPIRY_SECONDS
from paraph.registry.store import adapter
from paraph.service import problems, routes
from paraph.service.common import Served, Service
from paraph.service.fields import refuse_unread
from paraph.service.gate import MAX_IDEMPOTENCY_KEY, Gate
from paraph.service.judges import Judges, load_network
from paraph.service.metrics import Metrics
from paraph.service.recorder import Recorder
from paraph.service.settings import ServiceSettings

DESK = Path(__file__).parent / "desk"

public = APIRouter(tags=["Operations"])


@public.get("/healthz")
def health(service: Served) -> dict[str, str]:
    """200 while the database answers and the key opens it, or else 503."""
    service.registry.store.check()
    return {"status": "ok", "version": __version__}


@public.get("/metrics", response_class=Response)
def metrics(service: Served) -> Response:
    """For Prometheus."""
    with suppress(ParaphError):  # the other figures matter most when the database is down
        service.metrics.waiting.set(service.registry.reviews.waiting())
    return Response(generate_latest(service.metrics.collectors), media_type=CONTENT_TYPE_LATEST)


@public.get("/", include_in_schema=False)
def desk() -> FileResponse:
    return FileResponse(DESK / "index.html")


@public.get("/docs", include_in_schema=False)
def docs() -> FileResponse:
    return FileResponse(DESK / "docs.html")


def create_app(registry: Registry, settings: ServiceSettings | None = None, judges: Judges | None = None) -> FastAPI:
    """An ASGI application that serves `registry`. Without `judges`, all its work is done in threads."""
    settings = settings or ServiceSettings.load()
    Policy.of(settings.policy)
    load_network()
    # Larger uploads would be spooled to disk, unencrypted.
    MultiPartParser.spool_max_size = max(MultiPartParser.spool_max_size, settings.max_upload_bytes)

    app = _Api(
        title="Paraph",
        summary="Handwritten signature verification: accept, review or reject, how strongly, and why.",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        lifespan=_lifespan,
        exception_handlers=problems.HANDLERS,  # type: ignore[arg-type]
        generate_unique_id_function=lambda route: route.name,
        telemetry={"logs": False, "tracing": False, "metrics": False},  # they would quote ids and uploads
    )
    threads = anyio.CapacityLimiter(settings.threads)
    recorder = Recorder(registry, settings.workers if judges else settings.threads)
    app.state.service = service = Service(registry, settings, Metrics(), recorder, threads, judges)
    app.add_middleware(Gate, registry=registry, settings=settings, metrics=service.metrics)
    for module in pkgutil.iter_modules(routes.__path__):
        router = import_module(f"{routes.__name__}.{module.name}").router
        app.include_router(router, prefix="/v1", dependencies=[Depends(refuse_unread)])
    app.include_router(public)
    app.mount("/desk", StaticFiles(directory=DESK))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    async def keep_expiring() -> None:
        while True:
            await anyio.sleep(EXPIRY_SECONDS)
            try:
                await anyio.to_thread.run_sync(app.state.service.registry.expire)
            except ParaphError as error:
                problems.log.error("%s: %s", error.code, error)

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(keep_expiring)
        yield
        tasks.cancel_scope.cancel()


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds what the gate does, which FastAPI cannot see: keys, idempotency and problems."""
        if self.openapi_schema:
            return self.openapi_schema
        schema = super().openapi()
        components = schema["components"]
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        components["schemas"]["Problem"] = adapter(problems.Problem).json_schema()
        del components["schemas"]["HTTPValidationError"], components["schemas"]["ValidationError"]
        failure = {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
        idempotency = {
            "name": "Idempotency-Key",
            "in": "header",
            "description": "A write that is repeated under the same key happens once.",
            "schema": {"type": "string", "maxLength": MAX_IDEMPOTENCY_KEY},
        }
        for path, operations in schema["paths"].items():
            for method, operation in operations.items():
                operation["responses"].pop("422", None)
                operation["responses"]["default"] = {"description": "A problem, as in RFC 9457", "content": failure}
                if path.startswith("/v1/"):
                    operation["security"] = [{"key": []}]
                if method != "get":
                    operation.setdefault("parameters", []).append(idempotency)
        return schema
