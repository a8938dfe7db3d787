"""From the files, folders and objects that a user names to references."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path

from paraph.enrolment import Reference
from paraph.errors import NoSignature, TooLarge, WrongCall, naming
from paraph.extraction import Found, best_read, extract, kinship_among
from paraph.ink.drawing import as_scan
from paraph.reading import Source, files_in, name_of
from paraph.template_file import MAX_REFERENCES

type References = Source | Reference | Iterable[Source | Reference]


def gather(references: References) -> list[list[Reference]]:
    """The signatures in each source: one for a crop or a trace, several for a specimen sheet."""
    sources = list(sources_in(references))
    if not sources:
        raise WrongCall("No references were given. Give at least one known signature; five are better.")
    _check_count(len(sources))
    files: list[tuple[str, list[Found]]] = []
    for number, source in enumerate(sources, 1):
        if isinstance(source, Reference):
            files.append((source.name, [Found(source.signature)]))
            continue
        name = name_of(source, f"reference {number}")
        finds: list[Found] = []
        files.append((Path(name).name, finds))  # a template travels: it should not give away where its files lay
        with naming(name):
            for found in _detached(extract(source)):
                finds.append(found)
                _check_count(sum(len(each) for _, each in files))
    for _, finds in reversed(files):  # the first comes last, as the others are held against it
        if lone := next((other[0] for _, other in files if len(other) == 1 and other is not finds), None):
            finds[:] = best_read(finds, lambda found: found, partial(_kinship, lone))
    return [
        [source] if isinstance(source, Reference) else _labelled(label, finds)
        for source, (label, finds) in zip(sources, files, strict=True)
    ]


def _detached(finds: Iterable[Found]) -> Iterator[Found]:
    """Without their pages, which are large; and without stamps, which would make any forgery under one match."""
    for readings, group in groupby(finds, lambda found: found.readings):
        others = [Found(each.signature, unstamped=each.unstamped) for each in readings()] if readings else []
        shared = others.copy if others else None
        unstamped = [each for each in others if each.unstamped]
        yield from unstamped or (Found(found.signature, readings=shared) for found in group)


def _kinship(first: Found, second: Found) -> float:
    return kinship_among([as_scan(first.signature), as_scan(second.signature)])


def _labelled(label: str, finds: list[Found]) -> list[Reference]:
    several = len(finds) > 1
    return [Reference(f"{label} #{n}" if several else label, each.signature) for n, each in enumerate(finds, 1)]


def sources_in(references: References) -> Iterator[Source | Reference]:
    single = isinstance(references, str | bytes | bytearray | memoryview) or hasattr(references, "read")
    # An array of three dimensions is one colour picture, and not a stack of gray ones.
    many = isinstance(references, Iterable) and not single and not hasattr(references, "__array_interface__")
    for source in references if many else [references]:  # type: ignore[union-attr]
        if isinstance(source, str | os.PathLike) and Path(source).is_dir():
            if not (files := files_in(Path(source))):
                raise NoSignature(f"{source}: the folder holds no files. Put the known signatures in it.")
            yield from files
        else:
            yield source  # type: ignore[misc]


def _check_count(count: int) -> None:
    if count > MAX_REFERENCES:
        raise TooLarge(f"there are more than {MAX_REFERENCES} references, which is the limit. Keep the latest.")
