"""From whatever the user gives to the signatures in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby

import numpy as np

from paraph.enrolment import Enrolment, Reference
from paraph.errors import NoSignature, Unsuitable, WrongCall, naming
from paraph.ink.boxes import Spot, beyond, cut, grown, reaches_an_edge, turned_with
from paraph.ink.finding import UNSIGNED, spots
from paraph.ink.readings import Marks, ink_at
from paraph.ink.stamps import by_colour, by_darkness
from paraph.ink.survey import Survey
from paraph.methods.scan_matcher import ScanMatcher
from paraph.reading import Source, name_of, read
from paraph.results import Detection
from paraph.signature import Box, Mode, Page, Pixels, Scan
from paraph.trace import Trace

type Readings = Callable[[], Iterable[Found]]

BORDER = 12
"""A stroke that ends this near a region's edge, in pixels, may go on past a printed box."""


@dataclass(frozen=True, eq=False)
class Found:
    """A signature, and where it was."""

    signature: Scan | Trace
    page: int | None = None
    box: Box | None = None
    context: Page | None = None
    """The page around it, where that was a document and not a crop."""
    readings: Readings | None = None
    """What may stand in its place: without a stamp, with more or less of the writing nearby, or with its twin."""
    unstamped: bool = False
    """Whether it is a reading from which a stamp was plainly taken off."""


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
                yield from _Search(item, window).signatures()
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


def best_read[T](
    finds: Iterable[Found], weigh: Callable[[Found], T], likeness: Callable[[T], float], enough: float | None = None
) -> Iterator[T]:
    """Each find weighed or, if its likeness is not `enough`, the reading that is more like a known signature."""

    def merit(choice: list[T]) -> float:
        return max(map(likeness, choice))

    for readings, group in groupby(finds, lambda found: found.readings):
        choices = [[weigh(replace(found, readings=None)) for found in group]]  # the readings hold on to the page
        if readings and (enough is None or merit(choices[0]) < enough):
            choices += ([weigh(replace(reading, readings=None))] for reading in readings())
        yield from max(choices, key=merit) if len(choices) > 1 else choices[0]


class _Search:
    """Of one part of a page."""

    def __init__(self, page: Page, window: Box) -> None:
        self.page, self.window, self.survey = page, window, Survey.of(cut(page.gray, window))
        self.spots = spots(self.survey, kinship_among)
        self.is_region = self.survey.gray.size < page.gray.size

    def signatures(self) -> list[Found]:
        """At least one, or `NoSignature`."""
        signatures = []
        for spot in self.spots:
            with suppress(NoSignature):  # the detector took print for handwriting
                signatures.append(self._lifted(spot))
        if not signatures:
            raise NoSignature(UNSIGNED)
        if not (whole := self.spots[0].whole):  # only a pair has one, and both parts share it
            return signatures

        def together() -> Iterator[Found]:
            yield self._lifted(whole)
            yield from chain.from_iterable(part.readings() for part in signatures if part.readings)

        return [replace(part, readings=together) for part in signatures]

    def _lifted(self, spot: Spot) -> Found:
        scan, marks = spot.scan, None
        if self.is_region and reaches_an_edge(spot.box, self.survey.gray.shape, BORDER):
            with suppress(NoSignature):  # what the region has cut off
                scan = ink_at(*self._on_the_page(self.page.gray, grown(spot.box, 0, spot.box.height // 3)))
        if scan is None:
            marks = Marks.at(self.survey.gray, spot.box)
            scan = marks.ink()
        return self._found(spot, scan, partial(self._readings, spot, scan, marks))

    def _readings(self, spot: Spot, scan: Scan, marks: Marks | None) -> Iterator[Found]:
        for box, ink in marks.other_readings() if marks else ():
            yield self._found(replace(spot, box=box), ink)
        if darker := by_darkness(scan):
            yield self._found(spot, darker)
        if self.page.colours is not None and (pen := by_colour(*self._on_the_page(self.page.colours, spot.box))):
            yield replace(self._found(spot, pen.scan), unstamped=pen.stamped)

    def _found(self, spot: Spot, scan: Scan, readings: Readings | None = None) -> Found:
        is_crop = spot.plain and len(self.spots) == 1 and not self.is_region and self.page.number == 1
        box = self._as_given(spot.box).scaled(self.page.scale)
        return Found(scan, self.page.number, box, None if is_crop else replace(self.page, colours=None), readings)

    def _as_given(self, box: Box) -> Box:
        return beyond(self.survey.as_given(box), self.window)

    def _on_the_page(self, pixels: Pixels, box: Box) -> tuple[Pixels, Box]:
        """The whole page's `pixels`, upright, and where the box lies in them."""
        turns = self.survey.turns
        return np.rot90(pixels, turns), turned_with(self._as_given(box), self.page.gray.shape, turns)


def kinship_among(scans: Sequence[Scan]) -> float:
    enrolment = Enrolment(ScanMatcher(), Mode.SCAN, [Reference("", scan) for scan in scans])
    return float(np.nanquantile(enrolment.kinship(range(len(scans))), 0.25))
