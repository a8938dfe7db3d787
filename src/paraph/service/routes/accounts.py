"""Accounts, their mandates, and verdicts under them."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel, ConfigDict

from paraph.mandates import Mandate
from paraph.registry import Role
from paraph.registry.attempts import TOO_MANY_FAILURES
from paraph.registry.mandates import AccountVerdict
from paraph.service.common import Admin, Anyone, Client, Judging, Limit, Page, Reviewer, Served, uploaded

router = APIRouter(tags=["Accounts"])


class Terms(BaseModel):
    """Any one of `signers` may sign. Above `two_above` two of them must, and above `review_above` a person decides."""

    model_config = ConfigDict(extra="forbid", strict=True)  # a misspelt limit would be no limit, and `true` be 1

    signers: list[str]
    two_above: str | int | float | None = None
    review_above: str | int | float | None = None


@dataclass(frozen=True, kw_only=True)
class ItemVerdict(AccountVerdict):
    """A verdict under a mandate. After too many failed tries a client is told no score, lest it be climbed."""

    score: float | None  # type: ignore[assignment]


@router.get("/accounts")
def list_accounts(
    service: Served, _: Reviewer, after: Annotated[str, Query(max_length=1000)] = "", limit: Limit = 100
) -> Page[str]:
    """The ids of the accounts that have a mandate, in order. Roles: reviewer, admin."""
    accounts = service.registry.mandates.accounts(after, limit + 1)
    return Page(accounts[:limit], accounts[limit - 1] if len(accounts) > limit else None)


@router.put("/accounts/{id:path}/mandate")
def set_mandate(id: str, terms: Terms, service: Served, caller: Admin) -> Mandate:
    """Give an account its mandate, in place of any that it had. Role: admin."""
    return service.registry.mandates.set(id, Mandate(**terms.model_dump()), by=caller)


@router.get("/accounts/{id:path}/mandate")
def get_mandate(id: str, service: Served, _: Anyone) -> Mandate:
    """Who may sign for an account, and how many of them must."""
    return service.registry.mandates.get(id)


@router.delete("/accounts/{id:path}/mandate", status_code=204, response_class=Response)
def delete_mandate(id: str, service: Served, caller: Admin) -> None:
    """Remove an account's mandate. Its signers stay. Role: admin."""
    service.registry.mandates.delete(id, by=caller)


@router.post("/accounts/{id:path}/verify")
async def verify_account(
    id: str,
    file: UploadFile,
    how: Judging,
    service: Served,
    caller: Client,
    amount: Annotated[str | None, Form(description="Such as 1234.50. Needed if the mandate has limits.")] = None,
) -> ItemVerdict:
    """Judge an item under an account's mandate. Doubtful signatures join the review queue. Roles: client, admin."""
    verdict = await service.work(service.registry.mandates.verify, await uploaded(file), id, amount, **how, by=caller)
    service.metrics.verdicts.labels(verdict.decision).inc()
    fields = vars(verdict)
    if caller.role is Role.CLIENT and TOO_MANY_FAILURES in verdict.reasons:
        fields = fields | {"score": None, "reasons": (TOO_MANY_FAILURES,), "signed_by": (), "signatures": ()}
    return ItemVerdict(**fields)
