"""Enroll, verify and identify: the one path that the library, the command line, batches and the service share."""

import math
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from paraph.decision.calibration import Calibration
from paraph.decision.policy import Policy
from paraph.errors import Unreadable, Unsuitable, WrongCall, naming
from paraph.evidence import Evidence, Questioned
from paraph.extraction import Found, best_read, extract
from paraph.files import PathLike
from paraph.judging import judge
from paraph.methods.catalogue import choose
from paraph.methods.protocol import Method
from paraph.orientation import PICTURE_WAYS
from paraph.reading import Source, files_in, name_of
from paraph.references import References, gather, sources_in
from paraph.results import Candidate, Verdict
from paraph.screening import screen
from paraph.signature import Box
from paraph.template import Template, model_name
from paraph.template_file import is_template

type Options = Mapping[str, Any]

MATCH_MARGIN = 1.0
"""A candidate matches when the odds for it are ten to one even after they are divided among the whole gallery."""
CONVINCING = 1.5
"""Under this score, a signature's other readings are tried too."""


def enroll(
    references: Template | References,
    method: Method | str | None = None,
    options: Options | None = None,
    *,
    calibration: Calibration | PathLike | None = None,
) -> Template:
    """Make a template from 1 to 50 known signatures of one person: files, folders, specimen sheets or objects.

    Duplicates count once and a stranger's signature is left out; the template's `reasons` name them.
    `calibration` is one made by `calibrate`, to use in place of the one that ships.
    Given a template or its path, it changes the method, options or calibration that are named, and keeps the rest.
    """
    calibration = None if calibration is None else Calibration.of(calibration)
    if isinstance(given := _opened(references), Template):
        template = given.changed(method, options, calibration)
    else:
        chosen = choose(method or "default", options)
        kept, reasons = screen(gather(given))
        described = {model_name(kept.matcher, kept.mode): kept.descriptions}
        template = Template(kept.references, chosen, reasons, calibration, described)
    matcher = template.enrolment(template.mode_for()).matcher
    if calibration:
        calibration.must_fit(matcher.key, matcher.version)
    return template


def verify(
    questioned: Source,
    references: Template | References,
    policy: Policy | str = "balanced",
    *,
    method: Method | str | None = None,
    options: Options | None = None,
    page: int | None = None,
    region: Box | tuple[int, int, int, int] | None = None,
) -> Verdict:
    """Judge whether `questioned` was signed by the person whose `references` or template are given.

    In a document, the signature most like the signer's is judged. `page` and `region` narrow the search.
    """
    policy = Policy.of(policy)
    template = as_template(references, method, options)
    with naming(name_of(questioned, "the questioned signature")):
        candidates = (evidence for [evidence] in weighed(questioned, [template], page, region))
        best, tries = next(candidates), 1
        for evidence in candidates:
            best, tries = max(best, evidence, key=lambda each: each.score), tries + 1
        return judge(replace(best, tries=tries), policy)


def weighed(
    source: Source, templates: Collection[Template], page: int | None, region: Box | tuple[int, int, int, int] | None
) -> Iterator[list[Evidence]]:
    """Each signature in `source`, set against each template."""

    def row(found: Found) -> list[Evidence]:
        questioned = Questioned(found)
        return [Evidence.upright(questioned, template) for template in templates]

    finds = extract(source, page, None if region is None else Box(*region))
    return best_read(finds, row, lambda each: max(evidence.score for evidence in each), CONVINCING)


def identify(
    questioned: Source,
    gallery: Mapping[str, Template | References] | PathLike,
    top: int = 5,
    *,
    method: Method | str | None = None,
    options: Options | None = None,
) -> list[Candidate]:
    """The `top` signers most likely to have written `questioned`, best first.

    A gallery maps names to templates or references, or is a folder with a template file or a folder for each signer.
    """
    if top < 1:
        raise WrongCall(f"top is {top}, and must be at least 1.")
    entries = gallery.items() if isinstance(gallery, Mapping) else _signers_in(Path(gallery))
    templates = {signer: as_template(entry, method, options) for signer, entry in entries}
    if not templates:
        raise WrongCall("The gallery is empty. Give a template or references for each signer.")
    with naming(name_of(questioned, "the questioned signature")):
        return ranked(questioned, lambda found: rank(found, templates))[:top]


def ranked(source: Source, ranking: Callable[[Iterable[Questioned]], list[Candidate]]) -> list[Candidate]:
    """The `ranking` of signers for the signatures in `source`."""

    def likeness(questioned: Questioned) -> float:
        return max((candidate.score for candidate in ranking([questioned])), default=-math.inf)

    # Without their pages, which are large.
    return ranking(best_read(extract(source), lambda found: Questioned(Found(found.signature)), likeness))


def rank(
    questioned: Iterable[Questioned],
    templates: Mapping[str, Template],
    among: int = 0,
    further: Callable[[], Mapping[str, Template]] | None = None,
) -> list[Candidate]:
    """Every signer, best first. Where nobody matches a signature as it lies, it is turned and levelled.

    If `templates` is only a shortlist, `among` is the size of the gallery and `further` gives whose it may be, turned.
    """
    signatures = list(questioned)
    tries = max(among, len(templates)) * len(signatures)
    table = [{signer: Evidence.of(each, template) for signer, template in templates.items()} for each in signatures]
    candidates = _candidates(table, tries)
    if any(candidate.match for candidate in candidates):
        return candidates
    turned = {**further(), candidates[0].signer: templates[candidates[0].signer]} if further else templates
    for signature, row in zip(signatures, table, strict=True):
        row |= {signer: Evidence.of(signature, template) for signer, template in turned.items() if signer not in row}
        for signer, template in turned.items():
            upright = Evidence.upright(signature, template)
            if upright.recognised and upright.identity > row[signer].identity:
                row[signer] = upright
    return _candidates(table, tries * (1 + len(PICTURE_WAYS)))


def _candidates(table: list[dict[str, Evidence]], tries: int) -> list[Candidate]:
    """Each signer by the signature that is most like theirs."""
    best: dict[str, tuple[float, Evidence]] = {}
    for row in table:
        for signer, points, each in zip(row, _points(list(row.values())), row.values(), strict=False):
            if signer not in best or points > best[signer][0]:
                best[signer] = points, each
    bar = math.log10(tries) + MATCH_MARGIN
    candidates = [
        Candidate(signer, points, match=evidence.enrolment.scale is not None and evidence.identity > bar)
        for signer, (points, evidence) in best.items()
    ]
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _points(evidence: list[Evidence]) -> list[float]:
    """By the method's own rule, where it has one and the whole gallery shares it; empty if that names nobody."""
    first = evidence[0].enrolment
    if all((each.enrolment.matcher, each.enrolment.mode) == (first.matcher, first.mode) for each in evidence):
        gallery = [each.enrolment.enrolled for each in evidence]
        likeliest = max(evidence, key=lambda each: each.identity)  # it says which way up the signature is
        points = first.matcher.rank(gallery, likeliest.questioned.description(first))
        if points is not None:
            return points.tolist()
    return [each.identity for each in evidence]


def as_template(
    references: Template | References, method: Method | str | None = None, options: Options | None = None
) -> Template:
    """A template from a template, the path of one, or references; by another method if one is named."""
    given = _opened(references)
    return given.changed(method, options) if isinstance(given, Template) else enroll(given, method, options)


def _opened(references: Template | References) -> Template | References:
    """The template, if `references` are nothing but one or its path."""
    if isinstance(references, Template):
        return references
    match sources := list(sources_in(references)):
        case [str() | os.PathLike() as path] if is_template(path):
            return Template.load(path)
    return sources


def _signers_in(folder: Path) -> list[tuple[str, Path]]:
    if not folder.is_dir():
        raise Unreadable(f"{folder}: no such folder. A gallery holds a folder or a template file for each signer.")
    folders = [(path.name, path) for path in sorted(folder.iterdir()) if path.is_dir() and path.name[0] != "."]
    files = files_in(folder)
    # Where signers are folders or templates, a loose file is a note and no signer.
    templates = [path for path in files if is_template(path)]
    signers = folders + [(path.stem, path) for path in (templates if folders or templates else files)]
    names = [name for name, _ in signers]
    if twice := next((name for name in set(names) if names.count(name) > 1), None):
        raise Unsuitable(f"{folder}: two entries are called {twice}. Keep one for each signer.")
    return signers
