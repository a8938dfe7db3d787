"""One gray picture of a signature, saved in the many ways that users save them."""

import io

import cv2
import numpy as np
from PIL import ExifTags, Image


def saved(picture, kind="PNG", mode=None, **options):
    image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
    buffer = io.BytesIO()
    (image.convert(mode) if mode else image).save(buffer, kind, **options)
    return buffer.getvalue()


def whitened(gray):
    return np.clip(gray / np.median(gray), 0, 1)


def inked(gray, ink, paper=(255, 255, 255)):
    light = whitened(gray)[..., None]
    return (light * paper + (1 - light) * ink).astype(np.uint8)


def transparent(gray, ink):
    alpha = np.clip(1.05 * (1 - whitened(gray)) - 0.05, 0, 1) * 255
    return saved(np.dstack([np.full((*gray.shape, 3), ink), alpha]).astype(np.uint8))


def bitonal(gray):
    return Image.fromarray(cv2.threshold(gray, 0, 255, cv2.THRESH_OTSU)[1]).convert("1")


def with_exif(gray):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return saved(np.rot90(gray), "JPEG", quality=92, exif=exif)


def zoomed(gray, factor):
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    return cv2.resize(gray, None, fx=factor, fy=factor, interpolation=method)


def padded(gray, margin):
    return np.pad(gray, margin, constant_values=int(np.median(gray)))


def tilted(gray, degrees):
    return Image.fromarray(gray).rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=int(np.median(gray)))


def dusty(gray):
    gray, random = padded(gray, 120), np.random.default_rng(0)
    for _ in range(40):
        cv2.circle(gray, random.integers(gray.shape[::-1]).tolist(), int(random.integers(0, 3)), 40, -1)
    return gray


def photographed(gray, softness):
    """On cream paper, in falling light, with a shadow across it and the sensor's noise."""
    colour = inked(padded(gray, 80), (20, 30, 90), (235, 225, 200))
    rows, columns = np.indices(colour.shape[:2])
    edge = (columns + 0.6 * rows - 0.6 * colour.shape[1]) / softness
    light = (0.72 - 0.25 * np.tanh(edge)) * (1 - 0.2 * rows / rows.max())
    noise = np.random.default_rng(0).normal(0, 3, colour.shape)
    return saved(np.clip(colour * light[..., None] + noise, 0, 255).astype(np.uint8), "JPEG", quality=85)


def on_clear_ground(gray):
    """Opaque paper, tilted, with transparent corners."""
    return saved(Image.fromarray(padded(gray, 30)).convert("RGBA").rotate(3, Image.Resampling.BICUBIC, True))


def marked(gray, *corners, tone=40, width=2):
    """With margins, and a line through corners that are given as shares of the picture."""
    gray = padded(gray, max(gray.shape) // 8)
    points = np.rint(np.multiply(corners, gray.shape[::-1]) - 0.5).astype(np.int32)
    return saved(cv2.polylines(gray, [points], False, tone, width, cv2.LINE_AA))


def punched(gray):
    margin = max(gray.shape) // 6
    return saved(cv2.circle(padded(gray, margin), (margin // 2, margin), margin // 4, 20, -1, cv2.LINE_AA))


def on_black_lid(gray):
    return saved(np.pad(padded(gray, max(gray.shape) // 10), [(25, 6), (12, 40)], constant_values=15))


WAYS = {
    "jpeg": lambda gray: saved(gray, "JPEG", "RGB", quality=60),
    "cmyk": lambda gray: saved(gray, "JPEG", "CMYK", quality=90),
    "cmyk tiff": lambda gray: saved(gray, "TIFF", "CMYK"),
    "bmp": lambda gray: saved(gray, "BMP"),
    "gif": lambda gray: saved(gray, "GIF"),
    "webp": lambda gray: saved(gray, "WEBP"),
    "palette": lambda gray: saved(Image.fromarray(inked(gray, (0, 0, 120))).quantize(16)),
    "group 4": lambda gray: saved(bitonal(gray), "TIFF", compression="group4"),
    "1-bit png": lambda gray: saved(bitonal(gray)),
    "16-bit": lambda gray: saved(gray.astype(np.uint16) * 257),
    "12 bits in 16": lambda gray: saved(gray.astype(np.uint16) * 16, "TIFF"),
    "gray with alpha": lambda gray: saved(gray, mode="LA"),
    "exif": with_exif,
    "dark on transparent": lambda gray: transparent(gray, 0),
    "white on transparent": lambda gray: transparent(gray, 255),
    "transparent corners": on_clear_ground,
    "light on dark": lambda gray: saved(255 - gray),
    "chalk on green": lambda gray: saved(inked(gray, (240, 240, 240), (30, 80, 50))),
    "blue": lambda gray: saved(inked(gray, (30, 60, 200))),
    "red": lambda gray: saved(inked(gray, (220, 30, 30))),
    "pencil": lambda gray: saved(inked(gray, (170, 170, 170))),
    "tinted": lambda gray: saved(inked(gray, (0, 0, 0), (225, 190, 140))),
    "soft shadow": lambda gray: photographed(gray, 40),
    "hard shadow": lambda gray: photographed(gray, 2),
    "margins": lambda gray: saved(padded(gray, 900)),
    "dust": lambda gray: saved(dusty(gray)),
    "corner of a box": lambda gray: marked(gray, (0, 0.03), (0.99, 0.02), (0.993, 1)),
    "fold": lambda gray: marked(gray, (0.45, 0), (0.46, 1), tone=150, width=1),
    "punched hole": punched,
    "black lid": on_black_lid,
    "tilt left": lambda gray: saved(tilted(gray, 5)),
    "tilt right": lambda gray: saved(tilted(gray, -4)),
    "100 dpi": lambda gray: saved(zoomed(gray, 1 / 3)),
    "1200 dpi": lambda gray: saved(zoomed(gray, 4), "JPEG", quality=90),
}
