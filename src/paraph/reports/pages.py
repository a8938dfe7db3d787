"""The report's panel for a document: the page, the box that was judged, and the ink as it was lifted."""

from matplotlib.figure import SubFigure
from matplotlib.patches import Rectangle

from paraph.extraction import Found
from paraph.ink.boxes import cut, surroundings
from paraph.ink.drawing import as_scan
from paraph.ink.views import zoomed

MARK = "#c2410c"
SHOWN_SIDE = 1200


def draw(figure: SubFigure, found: Found) -> None:
    page, box = found.context, found.box
    assert page, "a crop has no page to show"
    assert box
    axes = figure.subplot_mosaic([["page", "place"], ["page", "ink"]], width_ratios=[3, 2])
    rows, columns = (side * page.scale for side in page.gray.shape)
    shown = zoomed(page.gray, min(1, SHOWN_SIDE / max(page.gray.shape)))
    panels = {
        "page": (f"Page {page.number}", shown, (0, columns, rows, 0)),
        "place": (f"Box {','.join(map(str, box))}", cut(page.gray, surroundings(box.scaled(1 / page.scale))), None),
        "ink": ("The ink that was judged", 255 - as_scan(found.signature).ink, None),
    }
    for name, (title, gray, extent) in panels.items():
        axes[name].imshow(gray, cmap="gray", vmin=0, vmax=255, extent=extent)
        axes[name].set_title(title, fontsize="medium")
        axes[name].set(xticks=[], yticks=[])
        axes[name].spines[:].set_color("0.8")
    axes["ink"].spines[:].set_visible(False)
    axes["page"].add_patch(Rectangle(box[:2], box.width, box.height, fill=False, edgecolor=MARK, linewidth=1.5))
