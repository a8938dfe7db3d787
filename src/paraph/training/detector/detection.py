"""The detector's examples and loss."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from paraph.ink.locating import BLOCK, SIDE, STRIDE
from paraph.ink.views import marks, resized, zoomed
from paraph.signature import Floats
from paraph.synthesis.documents import pages
from paraph.synthesis.documents.capture import captured, moved, shaded, worn
from paraph.synthesis.documents.cheques import cheque
from paraph.synthesis.documents.sheet import Document
from paraph.synthesis.documents.supplies import Supplies, pick
from paraph.training.detector.networks import Detector, cell_centres
from paraph.training.hardware import as_batch

ROWS, COLUMNS = 320, 640
"""The window that is cut from a page: most of a cheque, or half of a letter."""
REAL, COMPOSED = 3, 5
"""Windows in a batch."""
LAYOUTS = [cheque] * 11 + [pages.form] * 5 + [pages.countersigned] * 2 + [pages.specimen_sheet, *[pages.slip] * 2]


def compose(supplies: Supplies, rng: Generator) -> Document:
    return captured(pick(rng, LAYOUTS)(supplies, rng, signed=rng.random() < 0.8), rng)


class DetectionTask:
    """Composing costs as much as learning, so each step adds two documents to a pool, and draws on the pool."""

    def __init__(self, supplies: Supplies, real: Sequence[Document]) -> None:
        self.network, self.supplies = Detector(), supplies
        self.real = [*real, *(page for page in real if len(page.boxes))]
        self.signatures = [255 - page.gray[area] for page in real for area in page.areas()]
        self.pool: deque[Document] = deque(maxlen=1000)
        self.whole = False
        """Windows are cheaper, but only whole pages show how much of one is unsigned."""

    def loss(self, step: int) -> Tensor:
        rng = np.random.default_rng([step, self.whole])
        for _ in range(2 if self.pool else 60):
            document = compose(self.supplies, rng)
            zoom = min(1, 1.1 * SIDE / max(document.gray.shape))
            self.pool.append(Document(zoomed(document.gray, zoom), document.boxes * zoom))
        windows = [window(self._real_page(rng), rng, self.whole, real=True) for _ in range(REAL)]
        windows += [window(pick(rng, self.pool), rng, self.whole) for _ in range(COMPOSED)]
        # Whole pages differ in size and go one by one, so batch normalisation keeps what the windows taught it.
        self.network.train(not self.whole)
        batches = [view[None] for view, _ in windows] if self.whole else [np.stack([view for view, _ in windows])]
        cells = [each for batch in batches for each in self.network(as_batch(batch[:, None]))]
        losses = [_loss(each, torch.from_numpy(boxes).float()) for each, (_, boxes) in zip(cells, windows, strict=True)]
        return torch.stack(losses).mean()

    def _real_page(self, rng: Generator) -> Document:
        """Half are signed anew, or the few hundred real signatures are learned by heart, each with its page."""
        page = pick(rng, self.real)
        return pages.resigned(page, self.signatures, self.supplies, rng) if rng.random() < 0.5 else page


def window(document: Document, rng: Generator, whole: bool, real: bool = False) -> tuple[Floats, Floats]:
    """The page or a part of it, stretched and tilted a little, and the boxes of the signatures mostly in view."""
    shape = np.array(document.gray.shape[::-1])
    zoom = SIDE / shape.max() * rng.uniform(0.7, 1.1 if real and not whole else 1.05)
    zoom = zoom * np.exp(rng.normal(0, 0.07 if real else 0.04, 2))
    gray, size = resized(document.gray, *(shape * zoom)), shape * zoom
    if real:
        gray = _restyled(gray, rng)
    boxes = document.boxes * np.tile(zoom, 2)
    frame = np.ceil(size / BLOCK).astype(int) * BLOCK if whole else np.array([COLUMNS, ROWS])
    slack = size - frame
    corner = np.where(slack > 0, slack, 0) * rng.random(2)
    if len(boxes) and rng.random() < 0.8:
        box = pick(rng, boxes)
        corner = np.clip(corner, box[2:] + 10 - frame, box[:2] - 10).clip(0, np.maximum(slack, 0))
    corner = corner - rng.uniform(0, 16, 2) + np.minimum(slack, 0) * rng.random(2) ** 3
    matrix = np.vstack([cv2.getRotationMatrix2D((size / 2).tolist(), rng.normal(0, 1.5 * real), 1), [0, 0, 1]])
    matrix[:2, 2] = np.rint(matrix[:2, 2] - corner)
    view = cv2.warpAffine(marks(gray) ** np.float32(rng.uniform(0.85, 1.2)), matrix[:2], frame.tolist())
    boxes = moved(boxes, matrix)
    inside = boxes.clip(0, np.tile(frame, 2))
    shown = (inside[:, 2:] - inside[:, :2]).prod(axis=1) / (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    return view, inside[shown > 0.4]


def _restyled(gray: np.ndarray, rng: Generator) -> np.ndarray:
    """The real pages are all black and white: make some look like gray scans and photos."""
    gray = cv2.LUT(gray, (255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.35))).astype(np.uint8))
    if rng.random() < 0.25:
        contrast = rng.uniform(0.4, 1)
        gray = worn(shaded(cv2.convertScaleAbs(gray, alpha=contrast, beta=255 * (1 - contrast)), rng), rng)
    return gray


def _loss(cells: Tensor, boxes: Tensor) -> Tensor:
    """Cells near a box's middle learn its sides. Every cell learns how well its box overlaps a signature."""
    confidence, proposed = cells[4].flatten(), cells[:4].flatten(1).T
    target, placing = torch.zeros_like(confidence), torch.zeros(())
    if len(boxes):
        middles, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
        offsets = cell_centres(cells[None]).flatten(1).T[:, None] - middles
        distance, owner = (offsets.abs() / (0.35 * sizes).clamp(min=0.65 * STRIDE)).amax(dim=2).min(dim=1)
        near = distance < 1
        overlap, cost = _fit(proposed[near], boxes[owner[near]])
        target[near] = overlap.detach().sqrt()
        placing = cost.sum() / near.sum().clamp(min=1).sqrt() * len(boxes) ** 0.5
    focus = (confidence.detach() - target).abs() ** 1.5
    return (focus * functional.binary_cross_entropy(confidence, target, reduction="none")).sum() / 3 + placing


def _fit(proposed: Tensor, true: Tensor) -> tuple[Tensor, Tensor]:
    """Intersection over union, and a cost that also pulls on boxes that miss."""
    size = true[:, 2:] - true[:, :2]
    common = (proposed[:, 2:].minimum(true[:, 2:]) - proposed[:, :2].maximum(true[:, :2])).clamp(min=0).prod(dim=1)
    overlap = common / (size.prod(dim=1) + (proposed[:, 2:] - proposed[:, :2]).clamp(min=0).prod(dim=1) - common)
    return overlap.clamp(min=1e-6), 1 - overlap + 0.5 * ((proposed - true).abs() / (size.repeat(1, 2) + 8)).mean(dim=1)
