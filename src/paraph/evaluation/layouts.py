"""Who wrote a file, and whether it is genuine, from the names under which corpora are distributed."""

import re
from collections import Counter
from pathlib import PurePath

from paraph.errors import Unreadable
from paraph.evaluation.folders import REMEDY, Labels, by_folders, is_forged, names_in
from paraph.evaluation.kinds import Kind

# Each pattern matches the end of a path in lower case, less its extension. The first that matches decides.
_LAYOUTS = {
    "CEDAR": {r"original_(\d+)_\d+": Kind.GENUINE, r"forgeries_(\d+)_\d+": Kind.SKILLED},
    "BHSig260": {r"([bh]-s-\d+)-g-\d+": Kind.GENUINE, r"([bh]-s-\d+)-f-\d+": Kind.SKILLED},
    "UTSig": {
        r"genuine/(\d+)/\d+": Kind.GENUINE,
        r"forgery/skilled/(\d+)/\d+": Kind.SKILLED,
        r"forgery/simple/(\d+)/\d+": Kind.SIMPLE,
    },
    "SigComp2009": {r"nfi-(?P<same>\d{3})\d\d(?P=same)": Kind.GENUINE, r"nfi-\d{5}(\d{3})": Kind.SKILLED},
    "SigComp2011": {
        r"\d{4}(\d{3})_\d\d?|\d\d_\d{4}(\d{3})": Kind.SKILLED,
        r"(\d{3})_\d\d?|\d\d_(\d{3})": Kind.GENUINE,
    },
    "GPDS": {r"c-(\d+)-\d+": Kind.GENUINE, r"cf-(\d+)-\d+": Kind.SKILLED},
    "MCYT": {r"(\d{4})v\d+": Kind.GENUINE, r"[^/]*(\d{4})f\d+": Kind.SKILLED},
    "SVC2004": {r"u(\d+)s(?:1?\d|20)": Kind.GENUINE, r"u(\d+)s\d\d": Kind.SKILLED},
}
_MOST = 0.9
"""The share of a folder's files that a layout must explain. The rest are notes and lists."""
_PLAIN = "SigComp2011"
"""Its genuine signatures have names such as any scanner gives."""


def label(paths: list[PurePath]) -> Labels:
    """The writer and kind of each of these relative paths that is a signature."""
    for layout, patterns in _LAYOUTS.items():
        labels = {path: found for path in paths if (found := _by_name(path, patterns))}
        if len(labels) >= _MOST * len(paths) and _kinds_agree(labels, paths) and _writers_agree(labels, layout):
            return labels
    return by_folders(paths)


def _by_name(path: PurePath, patterns: dict[str, Kind]) -> tuple[str, Kind] | None:
    for pattern, kind in patterns.items():
        if match := re.search(f"(?:^|/)(?:{pattern})$", path.with_suffix("").as_posix().lower()):
            return re.sub(r"(?<!\d)0+(?=\d)", "", next(filter(None, match.groups()))), kind
    return None


def _kinds_agree(labels: Labels, paths: list[PurePath]) -> bool:
    """Names that only happen to fit a corpus call forgeries genuine, overlook them all, or leave nothing genuine."""
    genuine = {path for path, (_, kind) in labels.items() if kind is Kind.GENUINE}
    return bool(genuine) and not any(map(is_forged, paths if len(genuine) == len(labels) else genuine))


def _writers_agree(labels: Labels, layout: str) -> bool:
    """Whether the files' names say who wrote them, and not their folders. Raises if it could be either."""
    folders = {path: names[-1].casefold() for path in labels if (names := names_in(path))}
    pairs = {(folder, labels[path][0]) for path, folder in folders.items()}
    places = len(set(folders.values()))
    if places < 2 or len(pairs) == places == len({writer for _, writer in pairs}):
        return True
    # In a corpus, one name is one signature.
    repeated = len({(path.name, folder) for path, folder in folders.items()}) > len({path.name for path in folders})
    if layout == _PLAIN and all(kind is Kind.GENUINE for _, kind in labels.values()):
        files = Counter(writer for writer, _ in labels.values())
        if repeated or len(files) in (1, len(labels)):
            return False
    elif not repeated:
        return True
    raise Unreadable(
        f"its files are named as in {layout}, but its folders divide them among other writers than those names do. "
        f"{REMEDY}"
    )
