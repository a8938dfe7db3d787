"""Every failure as an RFC 9457 problem, with Paraph's error code."""

import json
import logging
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from paraph.errors import ParaphError

MEDIA_TYPE = "application/problem+json"
STATUSES = {
    "wrong_call": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "timeout": 408,
    "conflict": 409,
    "too_large": 413,
    "rate_limited": 429,
    "internal": 500,
    "overloaded": 503,
    "unavailable": 503,
    "wrong_key": 503,
    "tampered": 503,
}
"""Any other code is that of input which cannot be judged: 422."""
HEADERS: dict[int, Mapping[str, str]] = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}

log = logging.getLogger("paraph")


@dataclass(frozen=True)
class Problem:
    code: str
    """Stable, and the same as the library's and the command line's."""
    detail: str
    status: int
    title: str
    type: str = "about:blank"


def problem(code: str, detail: str, headers: Mapping[str, str] | None = None, status: int | None = None) -> Response:
    status = status or STATUSES.get(code, 422)
    body = json.dumps(asdict(Problem(code, detail, status, HTTPStatus(status).phrase)))
    return Response(body, status, HEADERS.get(status, headers), MEDIA_TYPE)


def problem_for(error: Exception) -> Response:
    match error:
        case ParaphError() if STATUSES.get(error.code) == 503:
            log.error("%s: %s", error.code, error)  # it names paths and hosts, which are not for callers
            return problem(error.code, "The registry cannot be used just now. Try again; the service's log says why.")
        case ParaphError():
            return problem(error.code, error.message)
        case RequestValidationError():
            faults = [f"{' '.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:5]]
            return problem("wrong_call", " ".join([*faults, "See /docs."]))
        case HTTPException():
            code = next((code for code, status in STATUSES.items() if status == error.status_code), "wrong_call")
            return problem(code, error.detail, error.headers, error.status_code)
        case _:
            return problem("internal", "Paraph failed, through a fault of its own. The service's log has the details.")


async def handle(_: Request, error: Exception) -> Response:
    return problem_for(error)


HANDLERS = dict.fromkeys([ParaphError, RequestValidationError, HTTPException, Exception], handle)
