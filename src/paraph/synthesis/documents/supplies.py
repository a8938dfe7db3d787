"""What documents are composed from: signatures, ordinary handwriting, typefaces and words."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from paraph.ink.boxes import inked_part
from paraph.ink.drawing import draw
from paraph.ink.views import zoomed
from paraph.signature import Pixels
from paraph.synthesis.writer import Writer

TYPE_SIZE = 40
NAMES = "Alder Birch Cedar Hazel Juniper Larch Linden Maple Rowan Sorrel Willow Yarrow"
PROSE = (
    "the parties agree that all goods named in this order shall be paid for within thirty days of delivery and any "
    "notice must be given in writing to the address above we thank you for your letter and enclose a copy of the "
    "report which was approved by the board at its last meeting please return one signed copy for our files"
)
NUMBERS = "one two three four five six seven eight nine ten twelve twenty forty sixty hundred thousand lakh only"


def pick[T](rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def name(rng: Generator) -> str:
    return words(rng, 2, NAMES).title()


def words(rng: Generator, count: int, vocabulary: str = PROSE) -> str:
    choices = vocabulary.split()
    return " ".join(pick(rng, choices) for _ in range(count)).capitalize()


def digits(rng: Generator, pattern: str) -> str:
    """The pattern with a digit for each #."""
    return "".join(pick(rng, string.digits) if letter == "#" else letter for letter in pattern)


@cache
def bundled_typefaces() -> tuple[Path, ...]:
    """The text faces that come with Matplotlib, and so are on every machine."""
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    paths = (path for pattern in ("DejaVu*", "STIXGeneral*", "cm[bst][sti1]*") for path in folder.glob(pattern))
    return tuple(sorted(path for path in paths if "Display" not in path.name))


@lru_cache(20_000)
def _word(text: str, typeface: Path) -> Pixels:
    font = _font(typeface)
    picture = Image.new("L", (round(font.getlength(text + " ")) + 1, round(1.3 * TYPE_SIZE)))
    ImageDraw.Draw(picture).text((1, TYPE_SIZE), text, 255, font, anchor="ls")
    return np.asarray(picture)


@cache
def _font(typeface: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(typeface, TYPE_SIZE, layout_engine=ImageFont.Layout.BASIC)


def typeset(text: str, typeface: Path) -> Pixels:
    """A line of type as ink. Words are drawn once and kept, since drawing is most of the cost of a page."""
    return np.hstack([_word(word, typeface) for word in text.split(" ")])


def lettered(text: str, typeface: Path, rng: Generator) -> Pixels:
    """A script typeface, slanted and shaken until it passes for handwriting."""
    ink = np.pad(typeset(text, typeface), 12)
    rows, columns = ink.shape
    x, y = np.meshgrid(np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32))
    shake = rng.normal(0, rng.uniform(1, 2.6), (4, columns // 16 + 2, 2)).astype(np.float32)
    shake = cv2.resize(shake, (columns, rows), interpolation=cv2.INTER_CUBIC)
    slant = rng.uniform(-0.15, 0.4) * (y - rows / 2)
    return inked_part(cv2.remap(ink, x + slant + shake[..., 0], y + shake[..., 1], cv2.INTER_LINEAR))


@dataclass(frozen=True)
class Supplies:
    """All ink is cut to its box, with 0 for paper and 255 for full ink."""

    signatures: Sequence[Pixels]
    phrases: Sequence[Pixels]
    """Handwritten names and words."""
    figures: Sequence[Pixels]
    """Handwritten dates and amounts."""
    typefaces: Sequence[Path] = bundled_typefaces()
    backgrounds: Sequence[Pixels] = ()
    """Real unsigned pages, in gray, to sign on."""


def invented_supplies(seeds: Sequence[int]) -> Supplies:
    """A signature, a phrase and a figure by each of these invented writers."""
    rng, writers = np.random.default_rng(seeds[0]), [Writer(seed) for seed in seeds]
    return Supplies(
        [zoomed(draw(writer.sign()).ink, 0.8) for writer in writers],
        [zoomed(draw(writer.write(phrase(rng))).ink, 0.6) for writer in writers],
        [zoomed(draw(writer.write(figure(rng))).ink, 0.6) for writer in writers],
    )


def phrase(rng: Generator) -> str:
    """What people write on a cheque or a form."""
    text = pick(rng, [name(rng), words(rng, int(rng.integers(1, 4))), words(rng, int(rng.integers(2, 5)), NUMBERS)])
    return text.upper() if rng.random() < 0.15 else text


def figure(rng: Generator) -> str:
    return digits(rng, pick(rng, ["##/##/20##", "#-##-##", "#,###.##", "##,###/-", "###.00", "## May 20##", "######"]))
