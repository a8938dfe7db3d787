"""No part of a request is passed over, since the answer would be to another question than the one that was asked.

FastAPI's models can forbid unknown fields, but not one that comes twice, or in the query string in place of the form.
"""

from collections.abc import Iterator
from typing import Any, get_origin

from fastapi import Request, params
from fastapi.dependencies.models import Dependant
from starlette.datastructures import FormData, ImmutableMultiDict

from paraph.errors import WrongCall


async def refuse_unread(request: Request) -> None:
    """Raises unless the route declares each form field and query parameter that was sent."""
    route = request.scope["route"].dependant
    in_form, in_query = dict(_declared(route, params.Form)), dict(_declared(route, params.Query))
    if misplaced := request.query_params.keys() & in_form.keys():
        raise WrongCall(f"Send {min(misplaced)} as a multipart field, and not in the query string.")
    _check(request.query_params, in_query, "query parameter")
    _check(await request.form() if in_form else FormData(), in_form, "field")


def _declared(dependant: Dependant, kind: type) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it may come several times."""
    for field in (*dependant.body_params, *dependant.query_params):
        if isinstance(field.field_info, kind):
            yield field.alias, get_origin(field.field_info.annotation) is list
    for each in dependant.dependencies:
        yield from _declared(each, kind)


def _check(sent: ImmutableMultiDict[str, Any], declared: dict[str, bool], what: str) -> None:
    for name in sent:
        if name not in declared:
            remedy = f"It takes {', '.join(declared) or 'none'}."
            if name == "amount":
                remedy = "An amount is judged under a mandate, by POST /v1/accounts/{id}/verify."
            raise WrongCall(f"This route has no {what} {name!r:.40}. {remedy}")
        if len(sent.getlist(name)) > 1 and not declared[name]:
            raise WrongCall(f"This route takes one {name}. Send a request for each.")
