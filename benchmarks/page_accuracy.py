"""How well signatures are found on real letters, cheques and signed sheets, and what the paper does to verdicts.

PARAPH_CORPORA=... python benchmarks/page_accuracy.py [test | validation]
"""

import csv
import io
import os
import sys
from collections import defaultdict
from copy import deepcopy
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import paraph
from paraph.crops import signature_of
from paraph.errors import NoSignature
from paraph.evaluation.corpora import Corpus, Kind
from paraph.evaluation.detection import average_precision, hits
from paraph.evaluation.metrics import equal_error_rate
from paraph.ink.boxes import inked_part, turned_with
from paraph.ink.skew import cut_level
from paraph.ink.views import darkness, zoomed
from paraph.reading import read
from paraph.signature import Box
from paraph.synthesis.documents.capture import photographed, scanned
from paraph.synthesis.documents.fields import CAPTIONS, fill, fill_figure
from paraph.synthesis.documents.sheet import Document, Sheet
from paraph.synthesis.documents.supplies import Supplies, invented_supplies, phrase, pick
from paraph.training.detector.material import gray_of, labelled_pages

CORPORA = Path(os.environ["PARAPH_CORPORA"])
SIGNERS = {
    "test": ["cedar", "sigcomp2011-dutch", "bhsig260-hindi", "utsig"],
    "validation": ["sigcomp2011-dutch", "bhsig260-hindi", "utsig"],
}
DESIGNS = {"validation": slice(0, None, 3), "test": slice(None)}
WRITERS, QUESTIONED, REFERENCES = 20, 5, 5
WIDTH = 1950
"""Pixels across a cheque of 6.5 inches at 300 dpi."""
BLUE = np.array([235, 215, 120]) / 255
"""How much of the red, green and blue the pen takes."""
FORMS = ["colour JPEG, 300 dpi", "gray PNG, 100 dpi", "Group 4 TIFF, 200 dpi", "photo on a desk"]
WAYS = {"upright": [0], "sideways": [1, 3], "upside down": [2]}


def corners(detections: list[paraph.Detection]) -> np.ndarray:
    rows = [(x, y, x + width, y + height, each.confidence) for each in detections for x, y, width, height in [each.box]]
    return np.array(rows).reshape(-1, 5)


def is_right(gray: np.ndarray, boxes: np.ndarray, turns: int = 0) -> bool:
    """Whether each signature is found, and nothing else, once the picture is given these quarter turns."""
    lying = np.rot90(gray, turns)
    found = [replace(each, box=turned_with(each.box, lying.shape, -turns)) for each in paraph.find(lying)]
    return hits(corners(found), boxes) == [True] * len(boxes)


def print_turned(title: str, pictures: list[tuple[np.ndarray, np.ndarray]]) -> None:
    for way, turns in WAYS.items():
        right = [is_right(gray, boxes, turn) for (gray, boxes), turn in zip(pictures, cycle(turns))]
        print(f"  {len(pictures)} {title}, {way}: {np.mean(right):.0%} right")


def print_letters(split: str) -> None:
    pages = labelled_pages(CORPORA / "tobacco800", split)
    found, true = [corners(paraph.find(path)) for path in pages], list(pages.values())
    right = np.mean([bool(len(a)) == bool(len(b)) for a, b in zip(found, true, strict=True)])
    matched = np.array([hit for page in zip(found, true, strict=True) for hit in hits(*page)])
    print(f"Tobacco800, {len(pages)} pages with {sum(map(len, true))} signatures")
    print(f"  AP at IoU 0.5: {100 * average_precision(found, true):.1f}; signed or unsigned: {right:.1%}")
    print(f"  found: {matched.sum() / sum(map(len, true)):.1%}; false boxes a page: {sum(~matched) / len(pages):.2f}")
    print_turned("signed pages", [(gray_of(path), boxes) for path, boxes in pages.items() if len(boxes)])


class Design:
    """A real blank cheque. None of them is trained on."""

    def __init__(self, row: dict[str, str]) -> None:
        colour = np.asarray(Image.open(CORPORA / "blank-cheques" / row["path"]).convert("RGB"))
        zoom = WIDTH / colour.shape[1]
        self.colour = zoomed(colour, zoom)
        self.place = [zoom * int(row[key]) for key in ("x", "y", "width", "height")]
        printed = cv2.threshold(darkness(cv2.cvtColor(self.colour, cv2.COLOR_RGB2GRAY)), 60, 1, cv2.THRESH_BINARY)[1]
        joined = cv2.morphologyEx(printed, cv2.MORPH_CLOSE, np.ones((1, 7), np.uint8))
        lines = cv2.connectedComponentsWithStats(cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((1, 201))))[2][1:]
        self.fields = [
            (x, y, width)
            for x, y, width, _, _ in lines
            if 90 < y < len(printed) - 70
            and width < 0.88 * WIDTH
            and printed[y - 45 : y - 8, x : x + width].mean() < 0.06
            if x + width < self.place[0] + 20 or y < self.place[1] - 40
        ]

    def filled(self, supplies: Supplies, rng: np.random.Generator) -> Sheet:
        """The handwriting alone, on every line but the signature's."""
        sheet = Sheet(np.full(self.colour.shape[:2], 255, np.uint8), supplies, rng, unit=1.5)
        sheet.pen = rng.uniform(0.7, 1)
        for x, y, width in self.fields:
            fill(sheet, x, y, width, 70, like_signatures=0.5) if width > 520 else fill_figure(sheet, x, y, width, 65)
        return sheet

    def unsigned(self, supplies: Supplies, form: str, rng: np.random.Generator) -> bytes:
        sheet = self.filled(supplies, rng)
        return saved(inked(self.colour, sheet.gray), sheet.document().boxes, form, rng)[0]

    def signed(self, supplies: Supplies, signature: np.ndarray, form: str, rng: np.random.Generator):
        """The cheque's file, its signature's box, and the same signature by the same pen and capture on blank paper."""
        sheet = self.filled(supplies, rng)
        writing, sheet.gray = sheet.gray, np.full_like(sheet.gray, 255)
        sheet.sign(self.place, signature, tilt=2)
        boxes, blank = sheet.document().boxes, inked(np.full_like(self.colour, 255), sheet.gray)
        control = level_crop(blank, boxes[0], form, deepcopy(rng))
        return *saved(inked(self.colour, cv2.multiply(writing, sheet.gray, scale=1 / 255)), boxes, form, rng), control


def inked(colour: np.ndarray, writing: np.ndarray) -> np.ndarray:
    taken = cv2.merge([cv2.convertScaleAbs(255 - writing, alpha=share) for share in BLUE])
    return cv2.multiply(colour, 255 - taken, scale=1 / 255)


def level_crop(colour: np.ndarray, box: np.ndarray, form: str, rng: np.random.Generator) -> np.ndarray:
    """The signature in `box` after the capture, cut out by its true place and turned back by the camera's true tilt."""
    left, top, right, bottom = box
    ends = [[x, (top + bottom) / 2] * 2 for x in (left, right)]
    data, (box, start, end) = saved(colour, np.array([box, *ends], np.float32), form, rng)
    margin = 3 + (box[2:] - box[:2]).sum() / 40
    around = Box(*np.rint([*box[:2] - margin, *box[2:] - box[:2] + 2 * margin]).astype(int).tolist())
    gray = np.asarray(Image.open(io.BytesIO(data)).convert("L"))
    return cut_level(gray, around, float(np.degrees(np.arctan2(end[1] - start[1], end[0] - start[0]))))


def saved(colour: np.ndarray, boxes: np.ndarray, form: str, rng: np.random.Generator) -> tuple[bytes, np.ndarray]:
    gray, file = cv2.cvtColor(colour, cv2.COLOR_RGB2GRAY), io.BytesIO()
    match FORMS.index(form):
        case 0:
            Image.fromarray(colour).save(file, "JPEG", quality=85)
        case 1:
            Image.fromarray(zoomed(gray, 1 / 3)).save(file, "PNG", compress_level=1)
            boxes = boxes / 3
        case 2:
            white = cv2.adaptiveThreshold(zoomed(gray, 2 / 3), 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, 41, 28)
            Image.fromarray(white.astype(bool)).save(file, "TIFF", compression="group4")
            boxes = boxes * 2 / 3
        case 3:
            photo = photographed(Document(zoomed(gray, 2 / 3), boxes * 2 / 3), rng)
            Image.fromarray(photo.gray).save(file, "JPEG", quality=85)
            boxes = photo.boxes
    return file.getvalue(), boxes


def score(questioned, template: paraph.Template, cropped: bool = False) -> float:
    """What is `cropped` holds nothing but a signature, and is neither searched nor stripped."""
    try:
        return paraph.verify(signature_of(questioned) if cropped else questioned, template).score
    except NoSignature:
        return -99  # a signature that is not found counts as rejected


def trials(corpus: Corpus, rng: np.random.Generator):
    """For each questioned file, the template and whether it is genuine."""
    for samples in list(corpus.writers().values())[:WRITERS]:
        genuine, forged = ([s.path for s in samples if s.kind is kind] for kind in (Kind.GENUINE, Kind.SKILLED))
        genuine, forged = list(rng.permutation(genuine)), list(rng.permutation(forged))
        template = paraph.enroll(genuine[:REFERENCES])
        yield from ((path, template, True) for path in genuine[REFERENCES:][:QUESTIONED])
        yield from ((path, template, False) for path in forged[:QUESTIONED])


def print_cheques(split: str) -> None:
    seeds = np.random.default_rng(0)
    with (CORPORA / "blank-cheques" / "signature-areas.csv").open() as file:
        designs = cycle([Design(row) for row in csv.DictReader(file)][DESIGNS[split]])
    invented = invented_supplies(range(5000, 5040))
    alone, unsigned, by_signers, by_form = (defaultdict(list) for _ in range(4))
    files = []
    for name in SIGNERS[split]:
        questioned = list(trials(Corpus.open(CORPORA / name).split(split), seeds))
        inks = [signature_of(path).ink for path, _, _ in questioned]
        supplies = Supplies(inks, invented.phrases, invented.figures)
        for (path, template, genuine), ink in zip(questioned, inks, strict=True):
            [rng] = seeds.spawn(1)  # or one signature lifted a pixel wider would change all later cheques
            design, form = next(designs), rng.choice(FORMS)
            data, boxes, control = design.signed(supplies, ink, form, rng)
            alone[form].append(hits(corners(paraph.find(data)), boxes) == [True])
            files.append((data, boxes))
            row = genuine, score(path, template), score(control, template, cropped=True), score(data, template)
            by_signers[name].append(row)
            by_form[form].append(row)
            if rng.random() < 0.25:
                unsigned[form].append(not paraph.find(design.unsigned(supplies, form, rng)))
    print(
        "\n| Cheques | Signed | Signature found, and nothing else | Unsigned | Nothing found |\n|---|---|---|---|---|"
    )
    for title, forms in [*((form, [form]) for form in FORMS), ("all", FORMS)]:
        cells = (np.concatenate([results[form] for form in forms]) for results in (alone, unsigned))
        print(f"| {title} |", " | ".join(f"{len(each)} | {each.mean():.1%}" for each in cells), "|")
    print_errors(by_signers | {form: by_form[form] for form in FORMS} | {"all": np.vstack([*by_signers.values()])})
    print_turned("cheques", [(next(read(data)).gray, boxes) for data, boxes in files[::5]])


def print_errors(groups: dict) -> None:
    """Blank paper has the cheque's size, pen and capture, so the gap to it is what finding and stripping cost."""
    print("\n| EER, one threshold | Questioned | Original crops | Blank paper | Cheques | Above blank paper |", end=" ")
    print("Above the crops |\n|---|---|---|---|---|---|---|")
    for name, rows in groups.items():
        genuine, *columns = np.array(rows).T
        crops, blank, cheques = (100 * equal_error_rate(each[genuine > 0], each[genuine == 0]) for each in columns)
        errors = f"{crops:.1f}% | {blank:.1f}% | {cheques:.1f}%"
        print(f"| {name} | {len(rows)} | {errors} | {cheques - blank:+.1f} | {cheques - crops:+.1f} |")


def signed_sheet(inks: list[np.ndarray], several: bool, rng: np.random.Generator) -> Document:
    """One of the inks, or up to fifteen in loose rows and at uneven sizes. Half of the sheets are whole pages."""
    rows = rng.integers(1, 6) if several else 1
    columns = rng.integers(1 + (rows == 1), 4) if several else 1
    inks = [inks[index % len(inks)] for index in rng.permutation(rows * columns) + rng.integers(len(inks))]
    inks = [zoomed(ink, np.sqrt(22_000 / ink.size) * rng.lognormal(0, 0.13)) for ink in inks]
    pitch = np.max([ink.shape[::-1] for ink in inks], axis=0) * rng.uniform((1.15, 1.2), (1.9, 2.6))
    margin = rng.uniform(20, 120)
    size = np.maximum(pitch * (columns, rows), rng.integers(2) * np.array([1170, 1650])) + 2 * margin
    gray, boxes = np.full(size[::-1].astype(int), 245, np.uint8), []
    for place, ink in zip(np.ndindex(columns, rows), inks, strict=True):
        x, y = (margin + pitch * place + (pitch - ink.shape[::-1]) * rng.uniform(0.3, 0.7, 2)).astype(int)
        gray[y : y + len(ink), x : x + ink.shape[1]] = 245 - 0.8 * ink
        boxes.append([x, y, x + ink.shape[1], y + len(ink)])
    return Document(gray, np.array(boxes, np.float32))


def print_sheets(split: str) -> None:
    rng, right, some = np.random.default_rng(0), defaultdict(list), []
    for name in SIGNERS[split]:
        for samples in list(Corpus.open(CORPORA / name).split(split).writers().values())[:WRITERS]:
            inks = [signature_of(sample.path).ink for sample in samples if sample.kind is Kind.GENUINE]
            for several in (False, True) * 2:
                bare = signed_sheet(inks, several, rng)
                lined, pitch = deepcopy(bare), rng.integers(35, 70)
                lined.gray[20::pitch] = np.minimum(bare.gray[20::pitch], rng.integers(110, 200))
                for paper, sheet in {"bare": bare, "lined": lined}.items():
                    for seen in sheet, photographed(sheet, rng):
                        title = f"{'Several' if several else 'One'}, on {paper} paper"
                        right[title].append(is_right(seen.gray, seen.boxes))
                        if several and len(right[title]) % 7 == 0:
                            some.append((seen.gray, seen.boxes))
    print("\n| Signatures | Sheets | Each found, and nothing else: scanned | Photographed |\n|---|---|---|---|")
    for paper, results in right.items():
        print(f"| {paper} | {len(results) // 2} | {np.mean(results[::2]):.0%} | {np.mean(results[1::2]):.0%} |")
    print_turned("sheets of several", some)


def print_unsigned() -> None:
    """In OpenCV's typefaces, on which no network was trained."""
    rng, taken = np.random.default_rng(0), []
    for face in [cv2.FontFace("sans"), cv2.FontFace("italic")] * 150:
        text = pick(rng, [phrase(rng), pick(rng, CAPTIONS[:-2])])
        ink, size, weight = np.zeros((200, 1400), np.uint8), rng.integers(24, 70), rng.integers(300, 700)
        cv2.putText(ink, text, (20, 120), 220, face, size, weight)
        taken.append(bool(paraph.find(scanned(250 - np.pad(inked_part(ink), rng.integers(10, 150, (2, 2))), rng))))
    print(f"\nA typed name or caption alone, {len(taken)}: {np.mean(taken):.0%} taken for a signature")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    chosen = sys.argv[1] if sys.argv[1:] else "test"
    print_letters(chosen)
    print_cheques(chosen)
    print_sheets(chosen)
    print_unsigned()
