"""The compass's examples and loss."""

from collections import deque
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from paraph.ink.compass import SIDE, Way, squared
from paraph.ink.desk import sheet_in
from paraph.ink.views import marks, resized
from paraph.signature import Floats, Pixels
from paraph.synthesis.documents.capture import captured, scanned
from paraph.synthesis.documents.cheques import cheque
from paraph.synthesis.documents.pages import form, notepaper, slip, specimen_sheet
from paraph.synthesis.documents.sheet import Document
from paraph.synthesis.documents.supplies import Supplies, pick
from paraph.training.detector.networks import Compass
from paraph.training.hardware import as_batch

REAL, COMPOSED, FRESH, SIDEWAYS = 1, 5, 1, 2
DOUBT = 0.2
"""Which way is up, where there is little but signatures. Some people's look upside down, however often they sign."""
LAYOUTS = [cheque, notepaper] * 3 + [form] * 2 + [specimen_sheet, slip]


class CompassTask:
    def __init__(self, supplies: Supplies, pages: Sequence[Document]) -> None:
        self.network, self.supplies = Compass(len(Way)), supplies
        self.pages = [page for page in pages if len(page.boxes)]  # many unsigned ones are tables that lie sideways
        self.pool: deque[tuple[Pixels, float]] = deque(maxlen=1500)

    def loss(self, step: int) -> Tensor:
        rng = np.random.default_rng(step)
        self.pool.extend(self._composed(rng) for _ in range(FRESH if self.pool else 60))
        pages = [(self._real(rng), 0.0) for _ in range(REAL)] + [pick(rng, self.pool) for _ in range(COMPOSED)]
        examples = []
        for place, index in enumerate(rng.permutation(len(pages))):
            page, doubt = pages[index]
            # Unless each page is met both ways up, what tells pages apart drowns what tells the ways apart.
            upright = _varied(page, rng)
            examples += [(upright, [1 - doubt, doubt, 0]), (np.rot90(upright, 2), [doubt, 1 - doubt, 0])]
            if place < SIDEWAYS:
                examples.append((np.rot90(upright, step | 1), [0, 0, 1]))
        views, ways = (np.array(each, np.float32) for each in zip(*examples, strict=True))
        return functional.cross_entropy(self.network(as_batch(views[:, None])), torch.from_numpy(ways))

    def _composed(self, rng: Generator) -> tuple[Pixels, float]:
        layout = pick(rng, LAYOUTS)
        handwritten = layout in (specimen_sheet, notepaper)
        gray = captured(layout(self.supplies, rng, handwritten or rng.random() < 0.8), rng, photos=0.35).gray
        sheet = sheet_in(gray)
        return squared(gray, sheet and sheet.outline), DOUBT * handwritten

    def _real(self, rng: Generator) -> Pixels:
        """Often a part of a page, so that its lines of print must tell."""
        gray = pick(rng, self.pages).gray
        if rng.random() < 0.4:
            gray = gray[rng.integers(len(gray) // 2) :][: int(len(gray) * rng.uniform(0.35, 0.7))]
        return scanned(squared(gray, None), rng) if rng.random() < 0.3 else squared(gray, None)


def _varied(page: Pixels, rng: Generator) -> Floats:
    """Trimmed, and half of the time mirrored: print that starts at the right is not upside down for that."""
    top, bottom, left, right = rng.integers(1, SIDE // pick(rng, [8, 50]), 4)
    view = marks(resized(page[top:-bottom, left:-right], SIDE, SIDE))
    return view[:, :: pick(rng, [1, -1])]
