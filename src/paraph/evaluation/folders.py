"""Who wrote a file, and whether it is genuine, in a corpus with a folder for each writer."""

import re
import unicodedata
from collections import defaultdict
from pathlib import PurePath

from paraph.errors import Unreadable
from paraph.evaluation.kinds import Kind

type Labels = dict[PurePath, tuple[str, Kind]]

REMEDY = "Give each writer one folder, or list the files in a manifest.csv."


def _word(pattern: str) -> re.Pattern[str]:
    """Matches whole words in any case, also within `camelCase`."""
    edge = r"(?:(?<![^\W\d_])|(?![^\W\d_])|(?<=[a-z])(?=[A-Z]))"
    return re.compile(f"{edge}(?i:{pattern}){edge}")


_GENUINE = _word(r"(?:un|no[nt])[-_ ]?forged|genuines?|originals?|org|references?|real|authentic")
_FORGED = re.compile("(?i:forg(?:ed|ery|eries))|" + _word(r"forge?|skilled|fakes?|impost[eo]rs?").pattern)
_SIMPLE = _word("simple")
_NEUTRAL = _word(
    r"signatures?|full|(?:train(?:ing)?|test(?:ing)?|validation)(?![-_ ]?\d)"
    r"|(?:day|session|sitting|visit)[-_ ]?\d+|(?:19|20)\d\d-\d\d-\d\d"
)
_G, _F = _word("g"), _word("f")


def names_in(path: PurePath) -> list[str]:
    """The folders above a file, less the words for kinds, sittings and splits."""
    names = list(path.parent.parts)
    for words in (_GENUINE, _FORGED, _SIMPLE, _NEUTRAL):
        names = [words.sub("", name) for name in names]
    return [unicodedata.normalize("NFC", bare) for name in names if (bare := name.strip("-_. "))]


def is_forged(path: PurePath) -> bool:
    """Whether a word in its name, or in that of a folder above it, says so."""
    return bool(_FORGED.search(_GENUINE.sub("/", path.as_posix())))


def by_folders(paths: list[PurePath]) -> Labels:
    """Raises where a guess could put one person on both sides of a comparison, or lose forgeries."""
    names = {path: found for path in paths if (found := names_in(path))}
    # A folder that all files have above them, such as that of an unpacked archive, is nobody's.
    shared = set.intersection(*map(set, names.values())) if names else set()
    lettered, spellings = _lettered_forgeries(paths), dict[str, str]()
    labels: Labels = {}
    for path in sorted(names, key=is_forged):
        writer, *others = dict.fromkeys([name for name in names[path] if name not in shared] or names[path][-1:])
        if others:
            raise Unreadable(f"the writer of {path} could be {writer!r} or {others[-1]!r}. {REMEDY}")
        kind = Kind.SKILLED if is_forged(path) or path in lettered else Kind.GENUINE
        kind = Kind.SIMPLE if _SIMPLE.search(path.parent.as_posix()) else kind
        labels[path] = spellings.setdefault(writer.casefold(), writer), kind
    known = {writer for writer, kind in labels.values() if kind is Kind.GENUINE}
    if lost := next((path for path, (writer, _) in labels.items() if writer not in known), None):
        raise Unreadable(
            f"{lost} is a forgery of {labels[lost][0]!r}, who has no genuine signatures. Spell each writer's folders "
            "alike, or list the files in a manifest.csv."
        )
    return labels


def _lettered_forgeries(paths: list[PurePath]) -> set[PurePath]:
    """`F1.png`, but only beside a `G1.png`: a letter alone could be an initial."""
    marked = defaultdict(set)
    for path in paths:
        marked[path.parent, bool(_G.search(path.stem)), bool(_F.search(path.stem))].add(path)
    return {path for path in paths if marked[path.parent, True, False] and path in marked[path.parent, False, True]}
