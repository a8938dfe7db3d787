"""Episodes of invented writers, none of whom comes twice."""

import cv2
import numpy as np

from paraph.signature import Pixels
from paraph.synthesis.scanning import coverage
from paraph.synthesis.writer import HardWriter
from paraph.trace import Trace
from paraph.training.scans.episodes import FORGED, GENUINE, Episodes, shrunk

SEEDS = 10**6, 10**9
"""Well beyond those of the writers in `paraph synth`'s corpora, which may be measured on."""
SPARE_MARGIN = 30
"""Pixels of the 35 that `coverage` leaves bare. Real signatures come cropped to their ink."""


class InventedEpisodes(Episodes):
    def inks(self, count: int, random: np.random.Generator) -> list[list[Pixels]]:
        def inked(trace: Trace) -> Pixels:
            ink = coverage(trace, int(random.integers(*SEEDS)))[SPARE_MARGIN:-SPARE_MARGIN, SPARE_MARGIN:-SPARE_MARGIN]
            return shrunk(cv2.convertScaleAbs(ink, alpha=255 / max(float(ink.max()), 0.1)))

        writers = map(HardWriter, random.integers(*SEEDS, count).tolist())
        signed = ([*map(writer.sign, range(GENUINE)), *map(writer.forge, range(FORGED))] for writer in writers)
        return [[inked(trace) for trace in traces] for traces in signed]
