"""PDF pages as they look on screen, whether a signature is scanned, placed as an image, drawn or an annotation."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

import cv2
import pypdfium2 as pdfium
from pypdfium2 import raw

from paraph.errors import TooLarge, Unreadable
from paraph.reading.images import MAX_PAGES, MAX_PIXELS
from paraph.signature import Page

DPI = 200
"""Boxes and regions on a PDF's page are in pixels at this resolution."""
POINTS_AN_INCH = 72
LEAST_SIDE, MOST_SIDE = 1000, 3000
"""A very small or very large page is rendered with its longer side in this range."""

_PDFIUM = threading.RLock()  # PDFium is not thread-safe, even across documents


def read_pdf(data: bytes, page: int | None = None) -> Iterator[Page]:
    """Every page, or only that one. This build of PDFium has no script engine, and fetches nothing."""
    with _pdfium():
        document = pdfium.PdfDocument(data)
    try:
        with _pdfium():
            document.init_forms()  # without it, a signature field is not drawn
            _check_limits(document)
            numbers = [number for number in range(1, len(document) + 1) if page in (None, number)]
        for number in numbers:
            yield _render(document, number)
    finally:
        with _PDFIUM:
            document.close()


def _check_limits(document: pdfium.PdfDocument) -> None:
    if len(document) > MAX_PAGES:
        raise TooLarge(f"{len(document)} pages are past the limit of {MAX_PAGES}. Split the file.")
    for index in range(len(document)):
        width, height = document.get_page_size(index)
        _check_pixels(width * height, f"page {index + 1}, at a pixel for each point,")


def _check_pixels(count: float, subject: str) -> None:
    if count > MAX_PIXELS:
        raise TooLarge(f"{subject} is past the limit of {MAX_PIXELS // 10**6} million pixels. Scale it down.")


def _render(document: pdfium.PdfDocument, number: int) -> Page:
    with _pdfium(), closing(document[number - 1]) as page:
        for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
            width, height = image.get_px_size()
            _check_pixels(width * height, f"a picture on page {number}")
        points = max(page.get_size())
        nominal = points * DPI / POINTS_AN_INCH
        side = min(max(nominal, LEAST_SIDE), MOST_SIDE)
        with closing(page.render(side / points, force_bitmap_format=raw.FPDFBitmap_BGRx)) as bitmap:
            pixels = bitmap.to_numpy()
            gray, colours = cv2.cvtColor(pixels, cv2.COLOR_BGRA2GRAY), cv2.cvtColor(pixels, cv2.COLOR_BGRA2RGB)
    return Page(gray, number, nominal / side, colours)


@contextmanager
def _pdfium() -> Iterator[None]:
    try:
        with _PDFIUM:
            yield
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("the PDF is encrypted. Open it with its password, and save a copy without one.") from error
        raise Unreadable("the PDF is damaged, cut short or without pages. Save or send it again.") from error
