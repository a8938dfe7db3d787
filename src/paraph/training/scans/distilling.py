"""A start for the network: it learns to see as the first stages of an ImageNet ResNet-18 do, at a fifth of their cost.

The few hundred forged writers in public corpora are too few to learn general features from.
"""

from collections import deque

import numpy as np
import timm
import torch
from torch import Tensor, nn

from paraph.training.hardware import FASTEST, as_batch, half_precision
from paraph.training.scans.episodes import CorpusEpisodes
from paraph.training.scans.network import CHANNELS, CellNetwork, inked

TEACHER, TEACHER_CHANNELS = "resnet18.a1_in1k", 128
BATCH, FRESH, POOL = 12, 3, 2000
"""The teacher is slow, so each step adds a few canvases to a pool, and draws on the pool."""


class Imitation:
    def __init__(self, student: CellNetwork, episodes: CorpusEpisodes) -> None:
        self.network = nn.Sequential(student.body, nn.Conv2d(CHANNELS, TEACHER_CHANNELS, 1)).to(FASTEST)
        self.episodes = episodes
        self.teacher = timm.create_model(TEACHER, pretrained=True, in_chans=1, features_only=True, out_indices=[2])
        self.teacher.to(FASTEST, memory_format=torch.channels_last).requires_grad_(False)
        for seed in range(30):  # its normalisation was set on photographs, and is set anew on ink
            self._lesson(16, np.random.default_rng([0, seed]))
        self.teacher.eval()
        self.pool: deque[tuple[Tensor, Tensor]] = deque(maxlen=POOL)

    def loss(self, step: int) -> Tensor:
        random = np.random.default_rng([1, step])
        self.pool.extend(zip(*self._lesson(FRESH if self.pool else 4 * BATCH, random), strict=True))
        drawn = [self.pool[index] for index in random.integers(len(self.pool), size=BATCH)]
        canvases, taught = (torch.stack(each) for each in zip(*drawn, strict=True))
        with half_precision(FASTEST):
            seen = self.network(canvases.to(memory_format=torch.channels_last))
        weight = inked(canvases)
        return ((seen.float() - taught).square().mean(1, keepdim=True) * weight).sum() / weight.sum()

    def _lesson(self, count: int, random: np.random.Generator) -> tuple[Tensor, Tensor]:
        canvases = as_batch(self.episodes.singles(count, random), FASTEST)
        with half_precision(FASTEST):
            return canvases, self.teacher(-canvases)[0].sqrt()  # dark ink on light paper, as in a photograph
