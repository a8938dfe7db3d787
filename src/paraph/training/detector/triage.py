"""The triage network's examples and loss."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from paraph.ink.triage import Kind, thumbnail
from paraph.ink.views import marked, zoomed
from paraph.signature import Floats, Pixels
from paraph.synthesis.documents.capture import captured, scanned
from paraph.synthesis.documents.cheques import cheque
from paraph.synthesis.documents.close_ups import close_up, patch, spoil
from paraph.synthesis.documents.decoys import neat_hand, on_a_desk, print_alone
from paraph.synthesis.documents.pages import form, slip, specimen_sheet
from paraph.synthesis.documents.sheet import Document, Sheet
from paraph.synthesis.documents.supplies import Supplies, pick
from paraph.training.detector.networks import Triage
from paraph.training.hardware import as_batch

EACH = 8
"""Examples of each kind in a batch."""
FRESH = {Kind.PLAIN: 5, Kind.CLOSE_UP: 3, Kind.DOCUMENT: 2}


class TriageTask:
    def __init__(self, supplies: Supplies, pages: Sequence[Document], crops: Sequence[Pixels]) -> None:
        """`crops` are corpus files, as they were scanned."""
        self.network, self.supplies = Triage(len(Kind)), supplies
        self.pages = sorted((page.gray for page in pages), key=lambda gray: np.mean(thumbnail(gray) > 0.15))
        self.crops = sorted(crops, key=_ruledness, reverse=True)
        self.pools: dict[Kind, deque[Floats]] = {kind: deque(maxlen=1500) for kind in Kind}

    def loss(self, step: int) -> Tensor:
        rng = np.random.default_rng(step)
        for kind, pool in self.pools.items():
            pool.extend(thumbnail(self.example(kind, rng)) for _ in range(FRESH[kind] if pool else 30))
        views = np.array([_varied(pick(rng, self.pools[kind]), rng) for kind in Kind for _ in range(EACH)])
        odds = self.network(as_batch(views[:, None]))
        return functional.cross_entropy(odds, torch.arange(len(Kind)).repeat_interleave(EACH))

    def example(self, kind: Kind, rng: Generator) -> Pixels:
        if kind is Kind.DOCUMENT:
            return self._document(rng)
        if kind is Kind.PLAIN and rng.random() < 0.6:
            return _with_margins(self._crop(rng), rng)
        if kind is Kind.CLOSE_UP and rng.random() < 0.2:
            return self._decoy(rng)
        if kind is Kind.CLOSE_UP and rng.random() < 0.4:
            return self._spoilt_crop(rng)
        if kind is Kind.CLOSE_UP and rng.random() < 0.15:
            return self._in_a_roomy_box(rng)
        width = int(rng.integers(300, 640))
        height = round(width * np.exp(rng.uniform(-1.5, 0.5 if kind is Kind.PLAIN else 0.15)))
        if kind is Kind.CLOSE_UP and rng.random() < 0.12:
            return self._real_close_up(rng, width, height)
        share = rng.uniform(0.1 if kind is Kind.PLAIN and rng.random() < 0.5 else 0.5, 1.1)
        if kind is Kind.PLAIN and rng.random() < 0.15:
            return scanned(neat_hand(self.supplies, rng, width, height, share).gray, rng)
        picture = close_up(self.supplies, rng, width, height, share, printed=kind is Kind.CLOSE_UP)
        gray = picture.unsigned if rng.random() < (0.12 if kind is Kind.CLOSE_UP else 0.02) else picture.gray
        if kind is Kind.PLAIN and rng.random() < 0.15:  # a scanner's lid, or the edge of the paper
            np.rot90(gray, rng.integers(4))[: rng.integers(1, 4)] = rng.integers(220)
        return scanned(gray, rng)

    def _crop(self, rng: Generator) -> Pixels:
        """Often one with long level strokes, which are rare and look most like a printed line."""
        return _often_early(self.crops, 6, 0.4, rng)

    def _spoilt_crop(self, rng: Generator) -> Pixels:
        """Without these, the network would take whatever looks like a corpus's file for plain."""
        crop = self._crop(rng)
        crop = zoomed(crop, min(1, 560 / max(crop.shape)))
        margins = _narrow_margins(crop, rng).astype(int).tolist()
        gray = cv2.copyMakeBorder(crop, *margins, cv2.BORDER_CONSTANT, value=int(np.median(crop)))
        sheet = Sheet(np.full_like(gray, 255), self.supplies, rng, np.sqrt(gray.size) / 400)
        spoil(sheet, cv2.boundingRect(marked(gray)))
        return cv2.multiply(gray, sheet.gray, scale=1 / 255)

    def _decoy(self, rng: Generator) -> Pixels:
        width = int(rng.integers(300, 640))
        height, share = round(width * np.exp(rng.uniform(-1.7, 0))), rng.uniform(0.3, 1)
        if rng.random() < 0.85:
            return scanned(print_alone(self.supplies, rng, width, height, share).gray, rng)
        return scanned(on_a_desk(close_up(self.supplies, rng, width, height, 0.6 * share, False), rng).gray, rng)

    def _in_a_roomy_box(self, rng: Generator) -> Pixels:
        """With so much paper in it, the box looks like a form's."""
        width = int(rng.integers(400, 700))
        height = round(width * rng.uniform(0.3, 0.8))
        gray = close_up(self.supplies, rng, width, height, rng.uniform(0.25, 0.7), printed=False).gray
        corners = rng.uniform(0, 0.08, (2, 2)) * height * [[1], [-1]] + [[0, 0], [width, height]]
        cv2.rectangle(gray, *corners.astype(int).tolist(), int(rng.integers(120)), int(rng.integers(1, 4)))
        return scanned(gray, rng)

    def _document(self, rng: Generator) -> Pixels:
        if rng.random() < 0.6:
            gray = self._page(rng)
        else:
            layout = pick(
                rng, [cheque, cheque, cheque, form, form, specimen_sheet, specimen_sheet, specimen_sheet, slip]
            )
            document = layout(self.supplies, rng, signed=layout is specimen_sheet or rng.random() < 0.8)
            if layout is slip and np.ptp(document.gray[: document.gray.shape[0] // 5]) == 0:
                return self._document(rng)  # with no text above, a slip may well be a plain crop
            gray = captured(Document(zoomed(document.gray, 0.7), document.boxes * 0.7), rng).gray
        return np.ascontiguousarray(np.rot90(gray)) if rng.random() < 0.1 else gray

    def _page(self, rng: Generator) -> Pixels:
        """Often a nearly empty one, or one with its black edges, which look most like a close-up."""
        gray = _often_early(self.pages, 8, 0.3, rng)
        top, bottom, left, right = rng.integers(1, pick(rng, [3, 70]), 4)
        return gray[top:-bottom, left:-right]

    def _real_close_up(self, rng: Generator, width: int, height: int) -> Pixels:
        while (gray := patch(pick(rng, self.supplies.backgrounds), rng, width, height)).mean() > 253:
            pass
        return gray


def _often_early(ranked: Sequence[Pixels], parts: int, chance: float, rng: Generator) -> Pixels:
    """Any of them, or by this chance one from the first of so many parts."""
    return pick(rng, ranked[: len(ranked) // parts + 1] if rng.random() < chance else ranked)


def _narrow_margins(gray: Pixels, rng: Generator) -> Floats:
    """Plain and spoilt crops share these, so that margins do not tell them apart."""
    return rng.uniform(0.02, 0.2, 4) * max(gray.shape)


def _ruledness(gray: Pixels) -> float:
    """The share of its ink that lies in long, level strokes."""
    ink = (thumbnail(gray) > 0.15).astype(np.uint8)
    level = cv2.morphologyEx(cv2.dilate(ink, np.ones((2, 1))), cv2.MORPH_OPEN, np.ones((1, ink.shape[1] // 4)))
    return float(np.sum(level & ink) / max(1, np.sum(ink)))


def _with_margins(gray: Pixels, rng: Generator) -> Pixels:
    if rng.random() < 0.45:
        return gray
    wide, narrow = rng.uniform(0, 1.3, 4) ** 2 * np.repeat(gray.shape, 2), _narrow_margins(gray, rng)
    margins = pick(rng, [wide, narrow]).astype(int).tolist()
    return cv2.copyMakeBorder(gray, *margins, cv2.BORDER_CONSTANT, value=int(pick(rng, [np.median(gray), 255])))


def _varied(view: Floats, rng: Generator) -> Floats:
    """Mirrored, and sometimes as light ink on dark paper."""
    return view[:: pick(rng, [1, 1, 1, -1]), :: pick(rng, [1, -1])] * np.float32(pick(rng, [1] * 7 + [-1]))
