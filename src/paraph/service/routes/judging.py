"""Verify, identify and find."""

import base64
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Form, UploadFile

import paraph
from paraph.registry import RecordedVerdict, Role
from paraph.registry.attempts import TOO_MANY_FAILURES
from paraph.registry.records import extended
from paraph.results import Candidate, Detection, Verdict
from paraph.service.common import Anyone, Client, Judging, Reviewer, Served, uploaded
from paraph.service.shortcut import Shortcut

router = APIRouter(tags=["Judging"])


@dataclass(frozen=True, kw_only=True)
class SignerVerdict(RecordedVerdict):
    """A verdict on a registered signer. After too many failed tries a client is told no score, lest it be climbed."""

    score: float | None  # type: ignore[assignment]


@dataclass(frozen=True, kw_only=True)
class IllustratedVerdict(Verdict):
    picture: str
    """The evidence, as the data URL of a PNG."""


async def verify_signer(id: str, file: UploadFile, how: Judging, service: Served, caller: Client) -> SignerVerdict:
    """Judge a signature against a signer on file. A doubtful one joins the review queue. Roles: client, admin."""
    verdict = await service.verify(await uploaded(file), id, **how, by=caller)
    service.metrics.verdicts.labels(verdict.decision).inc()
    if caller.role is Role.CLIENT and TOO_MANY_FAILURES in verdict.reasons:
        return extended(verdict, SignerVerdict, score=None, reasons=(TOO_MANY_FAILURES,), page=None, box=None)
    return extended(verdict, SignerVerdict)


router.add_api_route("/signers/{id:path}/verify", verify_signer, methods=["POST"], route_class_override=Shortcut)


@router.post("/verify")
async def verify(
    file: UploadFile,
    ref: list[UploadFile],
    how: Judging,
    service: Served,
    caller: Anyone,
    method: Annotated[str | None, Form()] = None,
    picture: Annotated[bool, Form(description="Also draw the evidence, which takes far longer.")] = False,
) -> IllustratedVerdict | Verdict:
    """Judge a signature against the references sent with it. Only an audit entry is kept."""
    questioned, references = await uploaded(file), [await uploaded(each) for each in ref]
    verdict = await service.work(service.registry.compare, questioned, references, **how, method=method, by=caller)
    service.metrics.verdicts.labels(verdict.decision).inc()
    return await service.work(_illustrated, verdict) if picture else verdict


@router.post("/identify")
async def identify(
    file: UploadFile, service: Served, caller: Reviewer, top: Annotated[int, Form(ge=1, le=100)] = 5
) -> list[Candidate]:
    """The signers on file who most likely wrote it. Roles: reviewer, admin, since it names people and shows scores."""
    return await service.work(service.registry.identify, await uploaded(file), top, by=caller)


@router.post("/find")
async def find(file: UploadFile, service: Served, _: Anyone) -> list[Detection]:
    """Where a document is signed."""
    document = await uploaded(file)
    return await service.work(lambda: paraph.find(document))


def _illustrated(verdict: Verdict) -> IllustratedVerdict:
    from paraph import reports

    picture = f"data:image/png;base64,{base64.b64encode(reports.png(verdict)).decode()}"
    return extended(verdict, IllustratedVerdict, picture=picture)
