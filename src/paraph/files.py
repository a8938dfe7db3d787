"""Saving a file safely: not over what it should not replace, and so that a crash leaves the old one whole."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from paraph.errors import Unwritable, WrongCall

type PathLike = str | os.PathLike[str]

MARK_WITHIN = 2**20


def guard_output(
    path: PathLike,
    mark: str | Callable[[Path], bool] | None,
    inputs: Iterable[PathLike] = (),
    remedy: str = "delete it first",
) -> None:
    """Refuse a `path` that would replace one of the `inputs`, join a folder of them, or replace a foreign file.

    `mark` is a pattern or a test by which an earlier output of the same kind is known, which may be replaced.
    """
    path = Path(path)
    try:
        for source in filter(Path.exists, map(Path, inputs)):
            if path.exists() and path.samefile(source):
                raise WrongCall(f"{path}: this is also an input, so it was kept. Choose another name.")
            if path.parent.exists() and path.parent.samefile(source):
                raise WrongCall(f"{path}: every file in {source} is read as a signature. Choose another folder.")
        if not path.exists():
            return
        if not path.is_file():
            raise WrongCall(f"{path}: this is a folder or a device. Name a file.")
        with path.open("rb") as file:
            opening = file.read(MARK_WITHIN)
    except OSError as error:
        raise _unwritable(path, error) from error
    if opening and not (re.search(mark.encode(), opening) if isinstance(mark, str) else mark and mark(path)):
        raise WrongCall(f"{path}: this file exists, and was kept. Choose another name, or {remedy}.")


def write_atomically(path: PathLike, data: bytes) -> None:
    """Write `data` to `path`, readable by its owner only: most of what Paraph saves shows a signature."""
    path = Path(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".paraph-", delete_on_close=False) as draft:
            draft.write(data)
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()
            Path(draft.name).replace(path)
    except OSError as error:
        raise _unwritable(path, error) from error


def _unwritable(path: Path, error: OSError) -> Unwritable:
    return Unwritable(f"{path}: cannot be written ({error.strerror}). Choose another place.")
