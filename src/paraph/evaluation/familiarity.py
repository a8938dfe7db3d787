"""Which writers of a corpus trained or calibrated the model that is tried on them, and so flatter it."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress

from paraph.decision.calibration import Calibration
from paraph.errors import ParaphError
from paraph.evaluation.corpora import Kind, Sample
from paraph.evaluation.trials import Described
from paraph.methods.protocol import shipped_calibration
from paraph.reading import read_bytes


def fingerprints(samples: Iterable[Sample]) -> list[str]:
    """Of the genuine files, by their contents, so that a writer is known under any name and in any corpus."""
    found = []
    for sample in samples:
        if sample.kind is Kind.GENUINE:
            with suppress(ParaphError):  # a file that cannot be read taught nothing
                found.append(hashlib.sha256(read_bytes(sample.path)).hexdigest()[:12])
    return found


def seen_writers(corpus: Described, calibration: Calibration | None = None) -> set[str]:
    """Those behind the matcher's weights, its calibration, or the user's `calibration`."""
    matcher = corpus.matcher
    known = {fingerprint for each in (calibration, matcher.calibration) if each for fingerprint in each.seen}
    writers = {sample.writer for sample in corpus.samples if known and known.intersection(fingerprints([sample]))}
    # Copies of a public corpus differ in their bytes, so those behind what ships are known by name.
    if (shipped := shipped_calibration(matcher.name)) and f" {corpus.name}:" in f" {shipped.data}":
        writers |= {sample.writer for sample in corpus.samples if sample.split != "test"}
    return writers
