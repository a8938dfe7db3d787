"""From whatever the user gives to the signatures in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from paraph.enrolment import Enrolment, Reference
from paraph.errors import NoSignature, Unsuitable, WrongCall, naming
from paraph.ink.boxes import Spot, beyond, cut, reaches_an_edge, turned_with
from paraph.ink.finding import UNSIGNED, spots
from paraph.ink.readings import Marks, ink_at
from paraph.ink.stamps import ink_under_stamp, is_stamped
from paraph.ink.survey import Survey
from paraph.methods.scan_matcher import ScanMatcher
from paraph.reading import Source, name_of, read
from paraph.results import Detection
from paraph.signature import Box, Mode, Page, Scan
from paraph.trace import Trace


@dataclass(frozen=True, eq=False)
class Found:
    """A signature, and where it was."""

    signature: Scan | Trace
    page: int | None = None
    box: Box | None = None
    context: Page | None = None
    """The page around it, where that was a document and not a crop."""
    readings: tuple[Found, ...] = ()
    """What may stand in its place: with more or less of the writing nearby or, if it is one of two, both together."""


def find(document: Source) -> list[Detection]:
    """Where a picture, a TIFF or a PDF is signed, page by page in reading order. An unsigned one gives no boxes."""
    detections = []
    with naming(name_of(document, "the document")):
        for page in read(document):
            if not isinstance(page, Page):
                raise Unsuitable("it is a signature already, with no page to search. Give a picture or a PDF.")
            survey = Survey.of(page.gray)
            with suppress(NoSignature):
                detections += [
                    Detection(page.number, survey.as_given(spot.box).scaled(page.scale), round(spot.confidence, 3))
                    for spot in spots(survey, kinship_among)
                ]
    return detections


def extract(source: Source, page: int | None = None, region: Box | None = None) -> Iterator[Found]:
    """Every signature in `source`, one page at a time. Raises `NoSignature` and never yields nothing."""
    if region and min(region.width, region.height) < 1:
        raise WrongCall(f"the region {tuple(region)} is empty. Give x, y, width and height, in pixels.")
    pages, searched, signed, absence = 0, 0, False, None
    for item in read(source, page):
        if not isinstance(item, Page):
            yield Found(item)
            return
        pages += 1
        window = region.scaled(1 / item.scale) if region else Box(0, 0, *item.gray.shape[::-1])
        if cut(item.gray, window).size:
            searched += 1
            try:
                yield from _signatures(item, window)
                signed = True
            except NoSignature as error:
                absence = error
    if not pages:
        raise WrongCall(f"there is no page {page}. Pages count from 1.")
    if not searched:
        raise WrongCall("the region lies outside the page. Give it in pixels, as `paraph find` does.")
    if absence and not signed:
        many = f"no signature was found on its {pages} pages. If it is signed, give the page and the region."
        raise absence if pages == 1 else NoSignature(many)


def best_read[T](finds: Iterable[Found], weigh: Callable[[Found], T], likeness: Callable[[T], float]) -> Iterator[T]:
    """Each find weighed, or the reading in its place that is more like a known signature."""
    for readings, group in groupby(finds, lambda found: found.readings):
        if readings:
            choices = [list(map(weigh, group)), *([weigh(reading)] for reading in readings)]
            yield from max(choices, key=lambda choice: max(map(likeness, choice)))
        else:
            yield from map(weigh, group)


def _signatures(page: Page, window: Box) -> list[Found]:
    """At least one, or `NoSignature`."""
    survey = Survey.of(cut(page.gray, window))
    places = spots(survey, kinship_among)
    alone = len(places) == 1 and survey.gray.size == page.gray.size and page.number == 1

    def found(spot: Spot, readings: tuple[Found, ...] = ()) -> Found:
        box = beyond(survey.as_given(spot.box), window)
        cut_off = survey.gray.size < page.gray.size and reaches_an_edge(spot.box, survey.gray.shape)
        scan = _from_the_page(page, box, survey.turns, cut_off) or spot.scan
        if scan is None:
            marks = Marks.at(survey.gray, spot.box)
            scan = marks.ink()
            readings = tuple(found(Spot(other, spot.confidence, ink)) for other, ink in marks.other_readings())
        context = None if spot.plain and alone else page
        return Found(scan, page.number, box.scaled(page.scale), context, readings)

    whole = (found(places[0].whole),) if places[0].whole else ()  # only a pair has one, and both parts share it
    signatures = []
    for spot in places:
        with suppress(NoSignature):  # the detector took print for handwriting
            signatures.append(found(spot, whole))
    if not signatures:
        raise NoSignature(UNSIGNED)
    return signatures


def _from_the_page(page: Page, box: Box, turns: int, cut_off: bool) -> Scan | None:
    """The ink in `box`, where it takes more than the search saw: the page's colours, or what a region has cut off."""
    gray, box = np.rot90(page.gray, turns), turned_with(box, page.gray.shape, turns)
    with suppress(NoSignature):
        if page.red is not None and is_stamped(gray, red := np.rot90(page.red, turns), box):
            return ink_under_stamp(gray, red, box)
        if cut_off:
            return ink_at(gray, box)
    return None


def kinship_among(scans: Sequence[Scan]) -> float:
    enrolment = Enrolment(ScanMatcher(), Mode.SCAN, [Reference("", scan) for scan in scans])
    return float(np.nanquantile(enrolment.kinship(range(len(scans))), 0.25))
