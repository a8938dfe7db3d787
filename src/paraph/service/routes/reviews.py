"""The review queue."""

from dataclasses import dataclass
from typing import Annotated, Literal

import cv2
import numpy as np
from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field

from paraph.registry import Role
from paraph.registry.errors import Forbidden
from paraph.registry.records import Outcome, Review, Signer
from paraph.registry.reviews import MAX_NOTE
from paraph.results import Verdict
from paraph.service.common import After, Anyone, Limit, Number, Page, Picture, Reviewer, Served, paged

router = APIRouter(tags=["Reviews"], prefix="/reviews")

HALO = np.array([1, 0.89, 0.74])


class Settlement(BaseModel, extra="forbid"):
    decision: Outcome
    note: Annotated[str, Field(max_length=MAX_NOTE)] = ""


@dataclass(frozen=True)
class ReviewOutcome:
    id: int
    decision: Outcome | None
    """Null until a person has settled it."""
    settled: str | None


@router.get("")
def list_reviews(
    service: Served,
    _: Reviewer,
    state: Literal["open", "settled"] = "open",
    signer: str | None = None,
    after: After = 0,
    limit: Limit = 100,
) -> Page[Review]:
    """Open reviews with the oldest first, or settled ones with the newest first. Roles: reviewer, admin."""
    return paged(service.registry.reviews.page(after, limit + 1, state == "settled", signer), limit)


@router.post("/next")
def claim_review(service: Served, caller: Reviewer, after: After = 0) -> Review | None:
    """The oldest open review that nobody else is looking at, or null. Roles: reviewer, admin."""
    return service.registry.reviews.claim(after, by=caller)


@router.get("/{id}")
def get_review(id: Number, service: Served, _: Reviewer) -> Review:
    """Roles: reviewer, admin."""
    return service.registry.reviews.get(id)


@router.post("/{id}")
def settle_review(id: Number, settlement: Settlement, service: Served, caller: Reviewer) -> Review:
    """Accept or reject: its `item`, if it has one. Whoever comes second gets 409. Roles: reviewer, admin."""
    return service.registry.reviews.settle(id, settlement.decision, settlement.note, by=caller)


@router.get("/{id}/outcome")
def review_outcome(id: Number, service: Served, caller: Anyone) -> ReviewOutcome:
    """What a person decided. A client may ask about the signatures that it submitted."""
    review = service.registry.reviews.get(id)
    if caller.role is Role.CLIENT and review.submitted_by != caller.name:
        raise Forbidden(f"Review {id} was submitted by someone else.")
    return ReviewOutcome(review.id, review.decision, review.settled)


@router.post("/{id}/promote")
async def promote_signature(id: Number, service: Served, caller: Reviewer) -> Signer:
    """Make an accepted signature one of the signer's references. Roles: reviewer, admin."""
    return await service.work(service.registry.reviews.promote, id, by=caller)


@router.get("/{id}/image", response_class=Picture)
def review_image(id: Number, service: Served, _: Reviewer) -> Picture:
    """The questioned signature. Roles: reviewer, admin."""
    return Picture(service.registry.reviews.signature(id))


@router.get("/{id}/evidence", response_class=Picture)
async def review_evidence(id: Number, service: Served, _: Reviewer) -> Picture:
    """Its ink, marked where it departs from the signer's present references. Roles: reviewer, admin."""
    return await service.work(lambda: Picture(_marked(service.registry.reviews.explained(id))))


@router.get("/{id}/report", response_class=HTMLResponse)
async def review_report(id: Number, service: Served, _: Reviewer) -> HTMLResponse:
    """The full evidence, as one page to save. Roles: reviewer, admin."""
    page = await service.work(lambda: _report(service.registry.reviews.explained(id)))
    return HTMLResponse(page, headers={"Content-Disposition": f'attachment; filename="review-{id}.html"'})


def _report(verdict: Verdict) -> str:
    from paraph import reports  # brings in Matplotlib, so only on use and off the event loop

    return reports.html(verdict)


def _marked(verdict: Verdict) -> np.ndarray:
    """The coloured ink, with a band behind the strokes that are orange, so that they stand out without colour too."""
    from paraph import reports

    ink = reports.coloured_ink(verdict)
    departing = ink[..., 0].astype(int) - ink[..., 2] > 60
    distance = cv2.distanceTransform((~departing).astype(np.uint8), cv2.DIST_L2, 3)
    return np.where(distance[..., None] < max(ink.shape) / 70, ink * HALO, ink).astype(np.uint8)
