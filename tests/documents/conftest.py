import io

import numpy as np
import pytest
from PIL import Image

import paraph
from paraph.crops import signature_of
from paraph.ink.views import zoomed
from paraph.synthesis.documents.sheet import Sheet
from paraph.synthesis.documents.supplies import bundled_typefaces, invented_supplies, words


@pytest.fixture(scope="session")
def supplies():
    return invented_supplies(range(300, 312))


@pytest.fixture(scope="session")
def template(examples):
    return paraph.enroll(examples / "references")


@pytest.fixture(scope="session")
def genuine(examples):
    """The ink of a signature that `template` accepts."""
    return signature_of(examples / "genuine.png").ink


@pytest.fixture(scope="session")
def letter(supplies):
    """Make a letter at 150 dpi, signed side by side with these inks. Gives the page and each signature's corners."""

    def make(*inks):
        rng = np.random.default_rng(0)
        sheet = Sheet(np.full((1650, 1275), 255, np.uint8), supplies, rng)
        sheet.typeface = next(path for path in bundled_typefaces() if path.name == "DejaVuSerif.ttf")
        sheet.toner, sheet.dash, sheet.rule_width = 1, 0, 2
        for baseline in range(200, 1000, 36):
            sheet.print(words(rng, 15), 120, baseline, 22)
        for left in 120, 720:
            sheet.rule(left, 1250, 420)
            sheet.print("Authorised signatory", left, 1278, 22)
        boxes = []
        for left, ink in zip((150, 750), inks, strict=False):
            ink = zoomed(ink, min(340 / ink.shape[1], 150 / ink.shape[0]))
            sheet.press(ink, left, 1265 - len(ink), 0.85)
            boxes.append([left, 1265 - len(ink), left + ink.shape[1], 1265])
        return sheet.gray, np.array(boxes, float)

    return make


@pytest.fixture(scope="session")
def bound():
    """Bind gray pages into one TIFF or PDF at 150 dpi."""

    def bind(pages, form):
        first, *others = map(Image.fromarray, pages)
        first.save(file := io.BytesIO(), form, save_all=True, append_images=others, dpi=(150, 150))
        return file.getvalue()

    return bind
