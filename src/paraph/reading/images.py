"""Picture files, PIL images and arrays, as upright gray pages."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from paraph.errors import ParaphError, TooLarge, Unreadable
from paraph.signature import Page, Pixels

FORMATS = ("JPEG", "PNG", "BMP", "GIF", "TIFF", "WEBP")
HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
MAX_PIXELS = 80_000_000  # an A4 page at 900 dpi; under the count at which Pillow starts to warn
MAX_PAGES = 500
ENOUGH_SIDE = 1800
"""A larger JPEG is decoded at a half, a quarter or an eighth of its size, down to this many pixels. It is then decoded
in gray, since its colours would add a seventh to the time of a verdict."""
OBLONG = 1.2, 4.5
"""Pixels with sides in a ratio between these are made square. A fax has 204 by 98 of them to the inch."""


def open_image(data: bytes) -> Image.Image | None:
    """The picture with only its header read, or None if `data` is in no picture format."""
    formats: tuple[str, ...] = FORMATS
    if data[4:8] == b"ftyp" and data[8:12] in HEIF_BRANDS:
        import pi_heif

        pi_heif.register_heif_opener()
        formats = ("HEIF",)
    with _decoding():
        try:
            return Image.open(io.BytesIO(data), formats=formats)
        except UnidentifiedImageError:
            return None


def pages_of(image: Image.Image, page: int | None = None) -> Iterator[Page]:
    """Every page of a TIFF, or only `page`. In other formats further frames are previews or animation."""
    with _decoding():
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    if count > MAX_PAGES:
        raise TooLarge(f"{count} pages are past the limit of {MAX_PAGES}. Split the file.")
    for index in (each for each in range(count) if page in (None, each + 1)):
        with _decoding():
            if index:
                image.seek(index)
            _check_size(image)
            side = max(image.size)
            if side >= 2 * ENOUGH_SIDE:
                image.draft(
                    "L", (max(1, image.width * ENOUGH_SIDE // side), max(1, image.height * ENOUGH_SIDE // side))
                )
            scale, aspect = side / max(image.size), _pixel_aspect(image)
        yield _squared(page_of(image, index + 1, scale), aspect)


def page_of(image: Image.Image, number: int = 1, scale: float = 1.0) -> Page:
    _check_size(image)
    with _decoding():
        image.load()  # loading a TIFF turns it
        turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        image = ImageOps.exif_transpose(image) if turned else image
        return Page(_gray(image), number, scale, _colours(image))


def _pixel_aspect(image: Image.Image) -> float:
    """An upright pixel's height over its width. Only a TIFF is believed, as that is how faxes are kept."""
    tags = getattr(image, "tag_v2", {})
    try:
        across, down = float(tags[ExifTags.Base.XResolution]), float(tags[ExifTags.Base.YResolution])
        return down / across if tags.get(ExifTags.Base.Orientation) in (5, 6, 7, 8) else across / down
    except KeyError, TypeError, ValueError, ZeroDivisionError:
        return 1


def _squared(page: Page, aspect: float) -> Page:
    if not (OBLONG[0] < aspect < OBLONG[1] or 1 / OBLONG[1] < aspect < 1 / OBLONG[0]):
        return page
    size = round(page.gray.shape[1] / min(aspect, 1)), round(page.gray.shape[0] * max(aspect, 1))
    _check_pixels(*size)
    return Page(cv2.resize(page.gray, size), page.number, page.scale)


def from_array(array: np.ndarray) -> Image.Image:
    """An image from an array of shape (rows, columns) or (rows, columns, 1 to 4), of any type of number."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] <= 4)
    if not shaped or not array.size or array.dtype.kind not in "buif":
        raise Unreadable(
            f"an array of {array.dtype} with shape {array.shape} is no picture. "
            "Give numbers in the shape (rows, columns) or (rows, columns, channels)."
        )
    _check_pixels(array.shape[1], array.shape[0])
    return Image.fromarray(_eight_bits(array))


def _check_size(image: Image.Image) -> None:
    _check_pixels(*image.size)


def _check_pixels(width: int, height: int) -> None:
    if not width * height:
        raise Unreadable("the picture has no pixels. Check how it was cropped.")
    if width * height > MAX_PIXELS:
        raise TooLarge(
            f"{width} x {height} pixels are past the limit of {MAX_PIXELS // 10**6} million. Crop it or scale it down."
        )


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except ParaphError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        limit = MAX_PIXELS // 10**6
        raise TooLarge(f"the picture is past the limit of {limit} million pixels. Crop it or scale it down.") from error
    except Exception as error:  # on damaged files Pillow's decoders raise errors of nearly every class
        raise Unreadable(f"the picture is damaged or cut short ({error}). Scan or send it again.") from error


def _gray(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):
        return _eight_bits(np.asarray(image))
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if image.has_transparency_data:
        return _on_paper(*image.convert("RGBA").convert("LA").split())
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _colours(image: Image.Image) -> Pixels | None:
    if image.mode not in ("RGB", "RGBA", "P", "CMYK"):
        return None
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _eight_bits(values: np.ndarray) -> Pixels:
    if values.dtype == np.uint8:
        return values
    values = values.astype(np.float32)
    if not np.isfinite(values).all():
        raise Unreadable("the picture holds values that are not finite. Replace NaN with the paper's value.")
    # Neither 12 bits in 16, nor floats to 1 or to 255, state their range.
    low, high = min(values.min(), 0), values.max()
    return np.rint((values - low) * (255 / ((high - low) or 1))).astype(np.uint8)


def _on_paper(gray: Image.Image, alpha: Image.Image) -> Pixels:
    """Fill what is transparent: with the paper's tone if paper is showing, or else with the opposite of the ink's."""
    cover = np.asarray(alpha)
    if cover.min() == 255:
        return np.asarray(gray)
    tone = int(np.median(np.asarray(gray)[cover >= cover.max() / 2]))
    tiles = np.asarray(alpha.resize((24, 24), Image.Resampling.BOX))
    has_paper = (tiles >= 0.98 * cover.max()).sum() > 0.3 * np.count_nonzero(tiles)
    paper = Image.new("L", gray.size, tone if has_paper else 255 * (tone < 160))
    return np.asarray(Image.composite(gray, paper, alpha))
