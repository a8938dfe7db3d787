"""What a corpus turned out to hold, and what of it cannot be used."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

from paraph.evaluation.corpora import Corpus, Kind
from paraph.evaluation.trials import Loaded, Progress, silently
from paraph.signature import Mode

RISING = list(Mode)
FEW = 0.1
"""Up to this share of traces are left out for lacking a channel, so that the others need not go without it."""
LACK = {
    Mode.SCAN: "it is a picture among pen traces",
    Mode.SHAPE: "it has no time, unlike most of the traces",
    Mode.TIME: "it has no pressure, unlike most of the traces",
}


@dataclass(frozen=True)
class Census:
    loaded: Loaded
    """Its `failures` name every file that was left out."""

    @classmethod
    def of(cls, corpus: Corpus, mode: Mode = Mode.PRESSURE, progress: Progress = silently) -> Self:
        """Read the corpus, less the odd files that would force the rest into a mode poorer than `mode`."""
        read = Loaded.of(corpus, progress)
        least = min(RISING.index(mode), _usual_mode([RISING.index(each.mode) for each in read.signatures]))
        unlabelled = [f"{path}: its name and folder give no writer and kind." for path in corpus.unlabelled]
        kept = replace(read, samples=[], signatures=[], failures=[*read.failures, *unlabelled])
        for sample, signature in zip(read.samples, read.signatures, strict=True):
            if RISING.index(signature.mode) < least:
                kept.failures.append(f"{sample.path}: {LACK[signature.mode]}.")
            else:
                kept.samples.append(sample)
                kept.signatures.append(signature)
        return cls(kept)

    def found(self) -> dict[str, int]:
        """The number of writers, and of usable files of each kind."""
        samples = self.loaded.samples
        kinds = Counter(sample.kind for sample in samples)
        files = {kind.value: kinds[kind] for kind in (Kind.GENUINE, Kind.SKILLED, Kind.SIMPLE)}
        return {"writers": len({sample.writer for sample in samples}), **files}

    def left_out(self, references: int) -> list[str]:
        """A message for each writer who cannot be tried with so many references, and for each unusable file."""
        samples = self.loaded.samples
        genuine = Counter(sample.writer for sample in samples if sample.kind is Kind.GENUINE)
        writers = [
            f"writer {writer}: {references + 1} genuine signatures are needed, and there are {genuine[writer]}."
            for writer in dict.fromkeys(sample.writer for sample in samples)
            if genuine[writer] <= references
        ]
        return [*writers, *self.loaded.failures]


def _usual_mode(ranks: list[int]) -> int:
    traces = sorted(rank for rank in ranks if RISING[rank] is not Mode.SCAN)
    return traces[int(FEW * len(traces))] if 2 * len(traces) >= len(ranks) else 0
