"""What a date or a stamp in a crop does to its verdict.

PARAPH_CORPORA=... python benchmarks/clutter_accuracy.py [test | validation]
"""

import io
import sys
from collections import Counter, defaultdict
from itertools import islice

import cv2
import numpy as np
from page_accuracy import CORPORA, SIGNERS, trials
from PIL import Image

import paraph
from paraph.crops import signature_of
from paraph.errors import NoSignature
from paraph.evaluation.corpora import Corpus
from paraph.ink.boxes import inked_part
from paraph.ink.views import zoomed
from paraph.synthesis.documents.ornaments import stamp
from paraph.synthesis.documents.sheet import Sheet
from paraph.synthesis.documents.supplies import invented_supplies, pick

BLUE, VIOLET, BLACK = (35, 55, 150), (115, 65, 175), (35, 35, 40)
LEFT, BASELINE = 150, 330
SUPPLIES = invented_supplies(range(5000, 5020))


def pictures(ink: np.ndarray, rng: np.random.Generator) -> dict[str, bytes]:
    """A blue signature at 150 dpi, in a JPEG with each kind of clutter."""
    ink = zoomed(ink, min(360 / ink.shape[1], 160 / len(ink)))
    rows, columns = ink.shape
    pen, beside, under, stamped = (Sheet(np.full((550, 950), 255, np.uint8), SUPPLIES, rng) for _ in range(4))
    pen.press(ink, LEFT, BASELINE - rows, 1)
    date = inked_part(pick(rng, SUPPLIES.figures))
    date = zoomed(date, min(rng.uniform(35, 55) / len(date), 260 / date.shape[1]))
    beside.press(date, LEFT + columns + rng.uniform(15, 90), BASELINE - len(date), 1)
    under.press(date, LEFT + columns / 3, BASELINE + 8, 1)
    stamp(stamped, LEFT + columns * rng.uniform(0.3, 0.9), BASELINE - rows / 2, rng.uniform(170, 260))

    def saved(*layers: tuple[Sheet, tuple[int, int, int]], mode: str = "RGB") -> bytes:
        light = np.prod([1 - (1 - sheet.gray[..., None] / 255) * (1 - np.divide(hue, 255)) for sheet, hue in layers], 0)
        x, y, width, height = cv2.boundingRect(np.uint8(light.min(axis=2) < 0.9))
        crop = np.uint8(245 * np.pad(light[y : y + height, x : x + width], [(30, 30), (30, 30), (0, 0)], "maximum"))
        Image.fromarray(crop).convert(mode).save(file := io.BytesIO(), "JPEG", quality=85)
        return file.getvalue()

    return {
        "Nothing": saved((pen, BLUE)),
        "Figures beside it": saved((pen, BLUE), (beside, BLUE)),
        "Figures under it": saved((pen, BLUE), (under, BLUE)),
        "A violet stamp": saved((pen, BLUE), (stamped, VIOLET)),
        "A black stamp": saved((pen, BLUE), (stamped, BLACK)),
        "The violet stamp, in gray": saved((pen, BLUE), (stamped, VIOLET), mode="L"),
    }


def main(split: str) -> None:
    rng, counts = np.random.default_rng(0), defaultdict(lambda: {True: Counter(), False: Counter()})
    for name in SIGNERS[split]:
        for path, template, genuine in islice(trials(Corpus.open(CORPORA / name).split(split), rng), 0, None, 3):
            for clutter, picture in pictures(signature_of(path).ink, rng).items():
                try:
                    counts[clutter][genuine][paraph.verify(picture, template).decision] += 1
                except NoSignature:
                    counts[clutter][genuine]["none"] += 1
    print("| In the crop | Genuine | Skilled forgeries | No signature found |\n|---|---|---|---|")
    for clutter, by_kind in counts.items():
        rates = (
            f"{each['accept'] / each.total():.1%} / {each['reject'] / each.total():.1%}" for each in by_kind.values()
        )
        both = by_kind[True] + by_kind[False]
        print(f"| {clutter} | {' | '.join(rates)} | {both['none'] / both.total():.1%} |")
    print(f"{by_kind[True].total()} genuine and {by_kind[False].total()} forged")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main(sys.argv[1] if sys.argv[1:] else "test")
