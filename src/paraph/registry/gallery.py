"""Search among everyone on file: their codes make a shortlist, and the full matcher ranks it."""

import statistics
import threading
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np
import sqlalchemy as sa

from paraph import api
from paraph.errors import Unsuitable
from paraph.evaluation.trials import Progress, silently
from paraph.evidence import Questioned
from paraph.extraction import Found
from paraph.methods.elastic.axes import AS_IT_LIES, WAYS
from paraph.orientation import ways_by_shape
from paraph.registry import tables
from paraph.registry.codes import BITS, code_model, questioned_code, save_code
from paraph.registry.errors import NotFound
from paraph.registry.records import Caller
from paraph.registry.signers import Signers
from paraph.registry.store import Store
from paraph.results import Candidate, Result
from paraph.signature import Scan
from paraph.template import Template

SHORTLIST = 12
MARGIN = 0.06 * BITS
"""A signer whose code differs in this many more bits than the nearest is not worth ranking."""
IF_TURNED = 3
"""Signers who are added for the other ways that a signature may lie. Each costs several comparisons."""
NEIGHBOURS, SAME_HAND = 4, 0.3 * BITS
"""A signer is compared with this many others in the search for duplicates, if no more bits than this differ."""
REFERENCES_COMPARED = 3

_signers, _codes, _audit = tables.signers.c, tables.codes.c, tables.audit.c


@dataclass(frozen=True)
class Duplicate(Result):
    """Two signers whose references look like one person's."""

    signer: str
    other: str
    score: float
    """Log10 likelihood ratio, one writer against two."""


class Index:
    """Codes by signer, searched exhaustively: no approximate index is needed for a few million."""

    def __init__(self) -> None:
        self.signers: list[str] = []
        self._places: dict[str, int] = {}
        self._codes = bytearray()

    def code(self, signer: str) -> bytes:
        return bytes(self._codes[self._span(self._places[signer])])

    def put(self, signer: str, code: bytes) -> None:
        if self._places.setdefault(signer, len(self.signers)) == len(self.signers):
            self.signers.append(signer)
        self._codes[self._span(self._places[signer])] = code

    def remove(self, signer: str) -> None:
        """The last takes the place that falls free."""
        if signer in self._places:
            last = self.signers[-1]
            code, place = self.code(last), self._places[signer]
            self._codes[self._span(place)], self.signers[place], self._places[last] = code, last, place
            del self._places[signer], self.signers[-1], self._codes[-len(code) :]

    def nearest(self, code: bytes, count: int) -> list[tuple[int, str]]:
        """How many bits differ, and whose they are; the fewest first."""
        if not self.signers:
            return []
        one, all_ = (np.frombuffer(each, np.uint8).reshape(-1, BITS // 8) for each in (code, self._codes))
        differing, places = cv2.batchDistance(one, all_, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=count)
        return sorted(zip(differing[0].tolist(), (self.signers[place] for place in places[0]), strict=True))

    @staticmethod
    def _span(place: int) -> slice:
        return slice(place * BITS // 8, (place + 1) * BITS // 8)


class Gallery:
    """The codes are decrypted at the first search. Each later one reads only what any process has changed since."""

    def __init__(self, store: Store, signers: Signers) -> None:
        self._store, self._signers = store, signers
        self._index, self._lock = Index(), threading.Lock()
        self._seen = 0
        """The last audit entry that the index reflects."""

    def refresh(self, progress: Progress = silently) -> int:
        """Catch up with the registry, and return how many signers it has. Codes of an earlier model are made anew."""
        with self._lock:
            seen, stale = self._read_changes()
            for signer in progress(stale, "Indexing") if stale else ():
                with suppress(NotFound):
                    self._index.put(signer, self._remade(signer))
            self._seen = seen
            return len(self._index.signers)

    def _read_changes(self) -> tuple[int, list[str]]:
        erased = sa.select(_audit.signer).where(_audit.number > self._seen, _audit.action == "deleted")
        changed = sa.select(_signers.id, _codes.model, _codes.code).outerjoin(tables.codes)
        model, stale = code_model(), []
        with self._store.database.snapshot() as db:
            seen = db.scalars(sa.select(tables.state.c.entries)).one()
            for signer in db.scalars(erased) if self._index.signers else ():
                self._index.remove(signer)
            for signer, made_by, code in db.execute(changed.where(_signers.revision > self._seen)):
                if made_by == model:
                    self._index.put(signer, self._store.unseal(_codes.code, signer, code))
                else:
                    stale.append(signer)
        return seen, stale

    def _remade(self, signer: str) -> bytes:
        template = self._signers.load(signer)  # enrolls again, and stores a new code, if the matcher has changed
        with self._store.write() as transaction:
            row = transaction.db.execute(sa.select(tables.codes).where(_codes.signer == signer)).first()
            if row and row.model == code_model():
                return self._store.unseal(_codes.code, signer, row.code)
            if not transaction.db.scalar(sa.select(_signers.id).where(_signers.id == signer)):
                raise NotFound(signer)
            return save_code(transaction, signer, template)

    def ranked(self, found: list[Questioned], top: int) -> list[Candidate]:
        """The best `top` for any of the signatures that were `found` in one document."""
        among = self.refresh()
        templates: dict[str, Template] = {}
        for questioned in found:
            templates |= self._shortlist([questioned], top, max(top, SHORTLIST), templates)

        def further() -> dict[str, Template]:
            return self._shortlist([way for each in found for way in _other_ways(each)], 1, IF_TURNED, templates)

        return api.rank(found, templates, among, further if len(templates) < among else None)[:top] if templates else []

    def _shortlist(
        self, ways: list[Questioned], top: int, most: int, loaded: dict[str, Template]
    ) -> dict[str, Template]:
        """The signers nearest to a signature, in any of these `ways` that it may lie."""
        signature, shortlist = ways[0].found.signature, dict[str, Template]()
        near = (self.nearest(questioned_code(way), 4 * most) for way in ways)  # some may prove unsuitable
        nearest = sorted(chain.from_iterable(near))
        by_margin = len({signer for _, signer in nearest}) > most  # a gallery that fits is ranked whole
        for differing, signer in nearest:
            if len(shortlist) == most or (by_margin and len(shortlist) >= top and differing > nearest[0][0] + MARGIN):
                break
            with suppress(NotFound, Unsuitable):  # erased meanwhile, or their method cannot use this input
                template = loaded.get(signer) or shortlist.get(signer) or self._signers.load(signer)
                template.mode_for(signature)
                shortlist[signer] = template
        return shortlist

    def nearest(self, code: bytes, count: int) -> list[tuple[int, str]]:
        """As of the last `refresh`: how many bits differ, and whose they are; the fewest first."""
        with self._lock:
            return self._index.nearest(code, count)

    def duplicates(self, progress: Progress = silently, *, by: Caller | None = None) -> list[Duplicate]:
        """Signers who may be one person under two names, the likeliest first."""
        among, pairs = self.refresh(progress), set[tuple[str, str]]()
        with self._lock:
            codes = {signer: self._index.code(signer) for signer in self._index.signers}
        found = []
        for signer in progress(sorted(codes), "Comparing"):
            for differing, other in self.nearest(codes[signer], 1 + NEIGHBOURS):
                pair = min(signer, other), max(signer, other)
                if other != signer and differing <= SAME_HAND and pair not in pairs:
                    pairs.add(pair)
                    with suppress(NotFound):
                        found += self._compared(*pair, among)
        with self._store.write() as transaction:
            transaction.log("searched_duplicates", by or Caller(), signers=among, found=len(found))
        return sorted(found, key=lambda duplicate: -duplicate.score)

    def _compared(self, signer: str, other: str, among: int) -> list[Duplicate]:
        """One signer's references are questioned as the other's, by the default matcher. Most of them must match."""
        references = self._signers.template(signer).references[:REFERENCES_COMPARED]
        gallery = {other: api.as_template(self._signers.template(other), "default")}
        ranks = (api.rank(iter([Questioned(Found(each.signature))]), gallery, among) for each in references)
        candidates = list(chain.from_iterable(ranks))
        if 2 * sum(candidate.match for candidate in candidates) < len(candidates):
            return []
        return [Duplicate(signer, other, statistics.median(candidate.score for candidate in candidates))]


def _other_ways(questioned: Questioned) -> list[Questioned]:
    if not isinstance(questioned.found.signature, Scan):
        return [questioned.laid(way) for way in WAYS if way != AS_IT_LIES]
    return [questioned.laid(way) for way in ways_by_shape(questioned.found.signature.ink)]
