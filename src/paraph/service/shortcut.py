"""A way past FastAPI's solving of parameters, which takes a fifth of the event loop's time for a verdict."""

from collections.abc import Callable, Coroutine
from typing import Any, override

from fastapi import Request, Response
from fastapi.routing import APIRoute
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from paraph.registry.store import adapter
from paraph.service.common import CLIENTS, caller_among, judging, served


class Shortcut(APIRoute):
    """For `verify_signer`. One file with at most one policy needs no validation; all else takes FastAPI's way."""

    @override
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        general = super().get_route_handler()

        async def handle(request: Request) -> Response:
            try:
                form = await request.form()
            except HTTPException:
                raise
            except Exception as error:  # as FastAPI does
                raise HTTPException(400, "There was an error parsing the body") from error
            file, policy = form.get("file"), form.get("policy", "")
            plain = len(form.multi_items()) == 1 + ("policy" in form) and not request.scope["query_string"]
            if not (plain and isinstance(file, UploadFile) and isinstance(policy, str)):
                return await general(request)
            try:
                how, caller = await judging(request, policy), caller_among(CLIENTS, request)
                verdict = await self.endpoint(request.path_params["id"], file, how, await served(request), caller)
            finally:
                await form.close()
            return Response(adapter(type(verdict)).dump_json(verdict), media_type="application/json")

        return handle
