"""The network that describes each cell of the canvas, and the matching that it is trained through."""

from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.files import write_atomically
from paraph.ink.canvas import CELL, CELL_CENTRES
from paraph.methods.cells import SOFTENING, Cells

FEATURES = 64
CHANNELS = 64
LATE_BLOCKS, LATE_STRENGTH = 2, 0.05
"""The body's last blocks join it late in training, so they start faint enough to undo nothing."""
SAVED_MARK = '"log_stiffness":{"dtype"'
"""In the header of a file that `CellNetwork.save` wrote."""


def _convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs))


def _surroundings(outer: int, inner: int) -> nn.Sequential:
    """A wider look at half the resolution, where it is cheap."""
    return nn.Sequential(
        _convolution(outer, inner, stride=2),
        nn.ReLU(inplace=True),
        Residual(_convolution(inner, inner)),
        Residual(_convolution(inner, inner)),
        *_convolution(inner, outer, size=1),
        nn.Upsample(scale_factor=2),
    )


class Residual(nn.Module):
    def __init__(self, branch: nn.Sequential, strength: float = 0.3) -> None:
        super().__init__()
        self.branch = branch
        [norm] = (layer for layer in branch if isinstance(layer, nn.BatchNorm2d))
        nn.init.constant_(norm.weight, strength)

    def forward(self, image: Tensor) -> Tensor:
        return functional.relu(image + self.branch(image), inplace=True)


class CellNetwork(nn.Module):
    """Canvases, shape (batch, 1, rows, columns), to cells, shape (batch, cells, FEATURES + 3).

    A cell is a unit vector, its place (two numbers, scaled so that squared distance is the cost of moving), and its
    weight. The weights of a canvas sum to 1, and a cell without ink has none.
    """

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            _convolution(1, 16, size=5, stride=2),
            nn.ReLU(inplace=True),
            _convolution(16, 32, stride=2),
            nn.ReLU(inplace=True),
            Residual(_convolution(32, 32)),
            _convolution(32, CHANNELS, stride=2),
            nn.ReLU(inplace=True),
            Residual(_convolution(CHANNELS, CHANNELS)),
            Residual(_surroundings(CHANNELS, 96)),
            Residual(_convolution(CHANNELS, CHANNELS)),
            Residual(_surroundings(CHANNELS, 128), LATE_STRENGTH),
            Residual(_convolution(CHANNELS, CHANNELS), LATE_STRENGTH),
        )
        self.features = _convolution(CHANNELS, FEATURES, size=1)
        self.attention = nn.Conv2d(CHANNELS, 1, 1)
        nn.init.zeros_(self.attention.weight)
        self.log_stiffness = nn.Parameter(torch.tensor([-2.7, -2.7]))
        places = torch.from_numpy(CELL_CENTRES / CELL)
        self.places = nn.Buffer(places - places.mean(0), persistent=False)

    def forward(self, canvas: Tensor) -> Tensor:
        hidden = self.body(canvas)
        features = functional.normalize(self.features(hidden).float().flatten(2).transpose(1, 2), dim=2)
        weight = (inked(canvas) * self.attention(hidden).float().sigmoid()).flatten(1)
        weight = weight / (weight.sum(1, keepdim=True) + 1e-6)
        places = (self.places * self.log_stiffness.exp()).expand(canvas.shape[0], -1, -1)
        return torch.cat([features, places, weight[..., None]], dim=2)

    def save(self, path: Path) -> None:
        write_atomically(path, safetensors.torch.save({k: v.contiguous() for k, v in self.state_dict().items()}))

    def load(self, path: Path) -> None:
        self.load_state_dict(safetensors.torch.load_file(path))


def inked(canvas: Tensor) -> Tensor:
    """For each cell, from 0 to 1, whether it holds ink."""
    # Strided convolutions centre a cell on its first pixel, so its ink is counted around that.
    mean = canvas.new_full((1, 1, CELL, CELL), CELL**-2)  # ONNX Runtime convolves much faster than it pools
    ink = functional.conv2d(canvas, mean, stride=CELL, padding=CELL // 2)[:, :, :-1, :-1].float()
    return (ink * 10 - 0.1).clamp(0, 1)


def distances(cells: Tensor, pairs: list[tuple[int, int]]) -> Tensor:
    """The distance between each pair of canvases, as `methods.cells` measures it, but with a gradient."""
    # Choosing partners needs no gradient, so the matcher's own code does it.
    plain = cells.detach().cpu().numpy()
    rows_of = [np.flatnonzero(canvas[:, -1] > 0) if canvas[:, -1].any() else np.arange(1) for canvas in plain]
    parts = [Cells(canvas[rows]) for canvas, rows in zip(plain, rows_of, strict=True)]
    own, other, pair = [], [], []
    for index, (first, second) in enumerate(pairs):
        fits = parts[first].fits(parts[second])
        for a, b, partners in ((first, second, fits.argmax(1)), (second, first, fits.argmax(0))):
            own.append(rows_of[a] + a * cells.shape[1])
            other.append(rows_of[b][partners] + b * cells.shape[1])
            pair.append(np.full(len(partners), index))
    own_rows, other_rows, pair_of = (torch.from_numpy(np.concatenate(x)).to(cells.device) for x in (own, other, pair))
    features, places, weight = (x.contiguous() for x in cells.flatten(0, 1).split([FEATURES, 2, 1], dim=1))
    fit = (features.index_select(0, own_rows) * features.index_select(0, other_rows)).sum(1)
    fit = fit - (places.index_select(0, own_rows) - places.index_select(0, other_rows)).square().sum(1)
    gap = (1 + SOFTENING - fit).sqrt()
    return cells.new_zeros(len(pairs)).index_add(0, pair_of, gap * weight[:, 0].index_select(0, own_rows) / 2)
