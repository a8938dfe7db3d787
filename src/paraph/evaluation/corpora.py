"""A corpus: signature files, each with its writer and its kind."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from paraph.errors import Unreadable, WrongCall, naming
from paraph.evaluation import layouts
from paraph.evaluation.kinds import Kind as Kind
from paraph.files import PathLike
from paraph.reading import files_in, natural_order
from paraph.reading.tables import read_table

MANIFEST = "manifest.csv"
SPLITS = ("all", "train", "test", "fit", "validation")
VALIDATION_EVERY = 4


@dataclass(frozen=True)
class Sample:
    path: Path
    writer: str
    """For a forgery, the person imitated."""
    kind: Kind
    split: str = ""


@dataclass(frozen=True)
class Corpus:
    name: str
    samples: tuple[Sample, ...]
    unlabelled: tuple[Path, ...] = field(default=(), repr=False)
    """The files to which a folder's layout gives no writer."""

    @classmethod
    def open(cls, source: PathLike | Self) -> Self:
        """Read a manifest, or the folder that holds one, or a folder in a known layout."""
        if isinstance(source, Corpus):
            return source
        path = Path(source)
        path = min(path.glob(MANIFEST, case_sensitive=False), default=path)
        folder = path if path.is_dir() else path.parent
        samples, unlabelled = _from_names(path) if path.is_dir() else (tuple(_from_manifest(path)), ())
        if not samples:
            advice = f"Give each writer a folder, or add a {MANIFEST}" if path.is_dir() else "Add a row for each file"
            raise Unreadable(f"{path}: no writers were found. {advice}.")
        return cls(folder.resolve().name, samples, unlabelled)

    def writers(self) -> dict[str, list[Sample]]:
        """Each writer's samples, both in natural order."""
        groups = defaultdict(list)
        for sample in sorted(self.samples, key=lambda s: (natural_order(s.writer), natural_order(str(s.path)))):
            groups[sample.writer].append(sample)
        return dict(groups)

    def split(self, name: str) -> Self:
        """The writers of one split. `train` is divided again: every fourth writer is `validation`, the rest `fit`."""
        if name not in SPLITS:
            raise WrongCall(f"There is no split {name!r}. Choose one of {', '.join(SPLITS)}.")
        if name == "all":
            return self
        part = replace(self, samples=tuple(s for s in self.samples if (s.split == "test") == (name == "test")))
        if name in ("train", "test"):
            return part
        # Writers who were forged come first, so that validation gets its share of them.
        writers = part.writers()
        order = sorted(writers, key=lambda writer: all(sample.kind is Kind.GENUINE for sample in writers[writer]))
        held = set(order[1::VALIDATION_EVERY])
        return replace(self, samples=tuple(s for s in part.samples if (s.writer in held) == (name == "validation")))


def _from_names(folder: Path) -> tuple[tuple[Sample, ...], tuple[Path, ...]]:
    folders = [parent for parent, _, _ in folder.walk(follow_symlinks=True)]
    paths = [path.relative_to(folder) for parent in folders for path in files_in(parent)]
    shown = [path for path in paths if not any(part.startswith((".", "__MACOSX")) for part in path.parts)]
    with naming(str(folder)):
        labels = layouts.label(list(shown))
    samples = tuple(Sample(folder / path, writer, kind) for path, (writer, kind) in labels.items())
    return samples, tuple(folder / path for path in shown if path not in labels)


def _from_manifest(manifest: Path) -> Iterator[Sample]:
    kinds = [Kind.GENUINE, Kind.SKILLED, Kind.SIMPLE]
    first: dict[str, tuple[int, str, str]] = {}
    for number, row in read_table(manifest, ["path", "writer", "kind"], ["split"]):
        kind, split = row["kind"].lower(), row.get("split", "").lower()
        if kind not in kinds or split not in ("", "train", "test") or not row["writer"]:
            raise Unreadable(
                f"{manifest}: row {number} has writer {row['writer']!r}, kind {kind!r} and split {split!r}. Give a "
                f"writer, one of {', '.join(kinds)}, and train, test or no split."
            )
        if not row["path"]:
            raise Unreadable(f"{manifest}: row {number} has no path. Fill it in, or remove the row.")
        writer = unicodedata.normalize("NFC", row["writer"])
        # Either slip would put one person on both sides of a comparison, and spoil the figures without a sign.
        earlier, spelling, side = first.setdefault(writer.casefold(), (number, writer, split))
        if writer != spelling:
            raise Unreadable(
                f"{manifest}: row {number} has writer {writer!r}, and row {earlier} has {spelling!r}. Spell one "
                "person alike, and let two differ by more than case."
            )
        if (split == "test") != (side == "test"):
            raise Unreadable(
                f"{manifest}: writer {writer!r} has split {split!r} in row {number}, and {side!r} in row {earlier}. "
                "Give all of a writer's rows the same split."
            )
        yield Sample(manifest.parent / row["path"].replace("\\", "/"), writer, Kind(kind), split)
