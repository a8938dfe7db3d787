"""The stripper's examples and loss."""

import cv2
import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from paraph.ink.views import darkness, marks, resized, zoomed
from paraph.signature import Floats
from paraph.synthesis.documents.capture import scanned
from paraph.synthesis.documents.close_ups import CloseUp, close_up
from paraph.synthesis.documents.decoys import neat_hand, on_a_desk, print_alone
from paraph.synthesis.documents.supplies import Supplies, pick
from paraph.training.detector.networks import Stripper
from paraph.training.hardware import as_batch, half_precision

SHAPES = [(320, 160), (320, 160), (400, 128), (464, 112), (256, 192)]
BATCH, DECOYS = 6, 2
FINER = 1.5
"""Close-ups are composed this much finer than the network sees them."""


class StrippingTask:
    def __init__(self, supplies: Supplies) -> None:
        self.network, self.supplies = Stripper(), supplies
        self.decoys = False

    def loss(self, step: int) -> Tensor:
        rng = np.random.default_rng(step)
        shape = pick(rng, SHAPES)
        makers = [_decoy if self.decoys and index < DECOYS else _usual for index in rng.permutation(BATCH)]
        size = np.rint(FINER * np.array(shape)).astype(int).tolist()
        examples = np.array([example(make(self.supplies, rng, *size), rng, *shape) for make in makers])
        examples[::3] = examples[::3, ..., ::-1]
        view, pen = as_batch(examples[:, :1].copy()), as_batch(examples[:, 1:].copy())
        with half_precision():
            odds = self.network(view).float()
        # Bare paper lifts as paper whatever is said of it, and a lost stroke is worse than a crumb of print.
        weight = (0.02 + view**2) * (1 + pen) + 0.3 * pen
        return 10 * functional.binary_cross_entropy_with_logits(odds, pen, weight)


def _usual(supplies: Supplies, rng: Generator, width: int, height: int) -> CloseUp:
    printed, underlined = rng.random() < 0.88, rng.random() < 0.35
    picture = close_up(supplies, rng, width, height, rng.uniform(0.65, 1.05), printed, underlined)
    if rng.random() < 0.04:
        picture.pen[:] = 255
    return picture


def _decoy(supplies: Supplies, rng: Generator, width: int, height: int) -> CloseUp:
    share = rng.uniform(0.25, 1)
    match rng.integers(10):
        case 0 | 1 | 2 | 3:
            return print_alone(supplies, rng, width, height, share)
        case 4 | 5:
            picture = _usual(supplies, rng, width, height)
            return picture._replace(pen=np.full_like(picture.pen, 255))
        case 6:
            return neat_hand(supplies, rng, width, height, share)
        case 7:
            return close_up(supplies, rng, width, height, share, printed=False)
    return on_a_desk(close_up(supplies, rng, width, height, 0.8 * share, rng.random() < 0.4), rng)


def example(picture: CloseUp, rng: Generator, width: int, height: int) -> tuple[Floats, Floats]:
    """A view, and where the pen was in it."""
    gray = zoomed(picture.gray, pick(rng, [1, 1, 1, rng.uniform(0.4, 1)]))
    gray = scanned(gray, rng)
    view = marks(resized(gray, width, height))
    pen = resized(255 - picture.pen, width, height) / max(1, 255 - int(picture.pen.min()))
    # Over print only the stroke's core counts. Over paper so does its soft edge, however blurred.
    under = darkness(resized(picture.unsigned, width, height)) / 255
    halo = cv2.blur(pen, (3, 3))
    return view, ((pen > 0.05 + 0.4 * under) | ((halo > 0.04) & (under < 0.1))).astype(np.float32)
