"""Training examples: a few signatures of one writer, with forgeries of them."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from paraph.errors import Unsuitable
from paraph.evaluation.kinds import Kind
from paraph.evaluation.trials import Loaded
from paraph.ink.drawing import as_scan
from paraph.signature import Floats, Pixels
from paraph.training.scans.augmentation import Hand, rescan

GENUINE, FORGED = 5, 3
SIZE = GENUINE + FORGED + 1
"""An episode ends with a twin: its first signature again, through another pen and scanner."""
KEPT_AREA = 75_000
UNFORGED_SHARE = 0.2
"""How often a writer without forgeries is drawn, against one with them."""


@dataclass(frozen=True)
class Writer:
    genuine: list[Pixels]
    skilled: list[Pixels]
    simple: list[Pixels]


def load_writers(corpus: Loaded) -> list[Writer]:
    inks: dict[str, dict[Kind, list[Pixels]]] = defaultdict(lambda: defaultdict(list))
    for sample, signature in zip(corpus.samples, corpus.signatures, strict=True):
        inks[sample.writer][sample.kind].append(shrunk(as_scan(signature).ink))
    writers = [Writer(ink[Kind.GENUINE], ink[Kind.SKILLED], ink[Kind.SIMPLE]) for ink in inks.values()]
    writers = [writer for writer in writers if len(writer.genuine) >= GENUINE]
    if not writers:
        raise Unsuitable(f"{corpus.name}: no writer has the {GENUINE} readable genuine signatures that training needs.")
    return writers


def shrunk(ink: Pixels) -> Pixels:
    zoom = np.sqrt(KEPT_AREA / ink.size)
    return cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) if zoom < 1 else ink


class Episodes(ABC):
    @abstractmethod
    def inks(self, count: int, random: np.random.Generator) -> list[list[Pixels]]:
        """For each of `count` writers, their genuine signatures and then forgeries of them."""

    def batch(self, count: int, random: np.random.Generator) -> Floats:
        """Canvases of different writers, shape (count * SIZE, 1, rows, columns)."""
        return np.stack([rescan(ink, random) for inks in self.inks(count, random) for ink in (*inks, inks[0])])[:, None]


class CorpusEpisodes(Episodes):
    """Draws writers so that a corpus counts by the square root of its size, and no script drowns the others."""

    def __init__(self, corpora: Sequence[Sequence[Writer]], largest: float = 1) -> None:
        """`largest` multiplies the chances of the corpus with most writers."""
        self.writers = [writer for corpus in corpora for writer in corpus]
        shares = [np.array([1 if w.skilled else UNFORGED_SHARE for w in corpus]) for corpus in corpora]
        by_corpus = [share / np.sqrt(share.sum()) for share in shares]
        max(by_corpus, key=len)[:] *= largest
        chances = np.concatenate(by_corpus)
        self.chances = chances / chances.sum()

    def inks(self, count: int, random: np.random.Generator) -> list[list[Pixels]]:
        chosen = random.choice(len(self.writers), count, replace=len(self.writers) < count, p=self.chances)
        return [_episode(self.writers[index], random) for index in chosen]

    def singles(self, count: int, random: np.random.Generator) -> Floats:
        """Canvases that have nothing to do with each other, shape (count, 1, rows, columns)."""
        writers = [self.writers[index] for index in random.choice(len(self.writers), count, p=self.chances)]
        inks = [each[random.integers(len(each))] for each in (writer.genuine + writer.skilled for writer in writers)]
        return np.stack([rescan(Hand.random(random).write(ink), random) for ink in inks])[:, None]


def _episode(writer: Writer, random: np.random.Generator) -> list[Pixels]:
    def some(inks: list[Pixels], count: int) -> list[Pixels]:
        return [inks[index] for index in random.choice(len(inks), count, replace=len(inks) < count)]

    def rebent(hand: Hand) -> Hand:
        bend = cv2.resize(hand.bend, (9, 5), interpolation=cv2.INTER_CUBIC)
        return replace(hand, bend=bend + random.normal(0, [0.015, 0.03], bend.shape).astype(np.float32))

    hand = Hand.random(random)
    if writer.skilled:
        pool = writer.skilled + some(writer.simple, len(writer.skilled) // 2 * bool(writer.simple))
        forged = [hand.write(ink) for ink in some(pool, FORGED)]
    else:  # stand-ins: the writer's shapes in other proportions. The genuine are bent as much, so bending is no tell.
        forged = [rebent(hand).write(ink) for ink in some(writer.genuine, FORGED)]
        hand = rebent(hand)
    return [hand.write(ink) for ink in some(writer.genuine, GENUINE)] + forged
