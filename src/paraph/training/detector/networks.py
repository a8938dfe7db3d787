"""The document networks. Plain 3 x 3 convolutions in multiples of eight channels are what a CPU runs fastest."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from paraph.ink.locating import STRIDE


def layer(before: int, after: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, kernel, stride, (kernel - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, channels: int, kernel: tuple[int, int] = (3, 3)) -> None:
        super().__init__()
        self.convolution = nn.Conv2d(channels, channels, kernel, padding=(kernel[0] // 2, kernel[1] // 2), bias=False)
        self.norm = nn.BatchNorm2d(channels)
        nn.init.constant_(self.norm.weight, 0.4)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.norm(self.convolution(features)))


class Level(nn.Module):
    """One level of a U-shaped network: halve the picture, let `inner` work on it, and add the result back."""

    def __init__(self, outer: int, channels: int, *inner: nn.Module) -> None:
        super().__init__()
        self.layers = nn.Sequential(layer(outer, channels, 2), *inner, nn.Conv2d(channels, outer, 1))

    def forward(self, features: Tensor) -> Tensor:
        return features + functional.interpolate(self.layers(features), scale_factor=2)


class Detector(nn.Module):
    """Each cell of 16 pixels proposes a box, with the overlap that it expects the box to have with a signature."""

    def __init__(self) -> None:
        super().__init__()
        # The coarsest level sees the whole layout: on a cheque, little else tells the signature from the payee.
        layout = Level(64, 64, Residual(64, (3, 7)), Residual(64, (5, 5)))
        self.layers = nn.Sequential(
            layer(1, 16, 4, kernel=6),
            layer(16, 32, 2),
            Residual(32),
            layer(32, 48, 2),
            Residual(48),
            Level(48, 64, Residual(64), Residual(64, (3, 5)), layout, Residual(64)),
            Residual(48),
            Residual(48),
            head := nn.Conv2d(48, 5, 1),
        )
        nn.init.normal_(head.weight, std=0.01)
        head.bias = nn.Parameter(torch.tensor([0.8, 0, 0.8, 0, -4]))

    def forward(self, marks: Tensor) -> Tensor:
        """Shape (batch, 5, rows, columns): left, top, right and bottom in pixels, and the confidence."""
        raw = self.layers(marks)
        centres, reach = cell_centres(raw), 1.5 * STRIDE * raw[:, :4].clamp(max=4).exp()
        # A cell may lie just outside a small box, so each side's distance can be negative by half a cell.
        reach = reach - STRIDE / 2
        return torch.cat([centres - reach[:, :2], centres + reach[:, 2:], raw[:, 4:].sigmoid()], dim=1)


def cell_centres(cells: Tensor) -> Tensor:
    """Shape (2, rows, columns): x and y in pixels."""
    rows, columns = (torch.arange(side, dtype=cells.dtype) for side in cells.shape[2:])
    return (torch.stack(torch.meshgrid(columns, rows, indexing="xy")) + 0.5) * STRIDE


class Stripper(nn.Module):
    """For each pixel of a close-up, the log odds that the pen touched it."""

    def __init__(self) -> None:
        super().__init__()
        # Long kernels at the bottom tell a printed line, which runs on, from a signer's underline.
        whole = Level(40, 48, Residual(48, (3, 7)), Residual(48, (5, 5)))
        strokes = Level(24, 40, Residual(40), whole, Residual(40))
        self.layers = nn.Sequential(
            layer(1, 16, 2, kernel=6),
            Level(16, 24, Residual(24), strokes, Residual(24)),
            Residual(16),
            nn.Conv2d(16, 4, 3, padding=1),
            nn.PixelShuffle(2),
        )

    def forward(self, marks: Tensor) -> Tensor:
        return self.layers(marks)


class Triage(nn.Module):
    """The log odds, less a constant, of each kind of picture."""

    def __init__(self, kinds: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            layer(1, 16, 4, kernel=6), layer(16, 32, 2), layer(32, 48, 2), Residual(48), layer(48, 64, 2), Residual(64)
        )
        self.head = nn.Sequential(nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, kinds))

    def forward(self, thumbnail: Tensor) -> Tensor:
        features = self.layers(thumbnail)
        return self.head(torch.cat([features.mean((2, 3)), features.amax((2, 3))], dim=1))


class Compass(nn.Module):
    """The log odds, less a constant, of each way that a page can lie. Each place votes, so a bare page is in doubt."""

    def __init__(self, ways: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            layer(1, 16, 4, kernel=6),
            layer(16, 24, 2),
            layer(24, 32, 2),
            Residual(32),
            layer(32, 48, 2),
            Level(48, 64, Residual(64), Residual(64)),
            Residual(48),
            nn.Conv2d(48, ways, 1),
        )

    def forward(self, marks: Tensor) -> Tensor:
        return 4 * self.layers(marks).mean((2, 3))
