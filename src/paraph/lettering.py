"""Text with people's file names in it, set in a Matplotlib figure."""

import logging
import textwrap

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

FAMILIES = [
    "DejaVu Sans",
    *("Noto Sans CJK JP", "Droid Sans Fallback", "Noto Sans Devanagari", "Noto Sans Bengali", "Noto Sans Thai"),
    *("Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),  # Windows
    "Arial Unicode MS",  # macOS
    "Last Resort High-Efficiency",  # Matplotlib's own stand-ins, which it draws without a warning if they are named
]
"""Each character is drawn in the first that is installed and has it."""
LEFT_TO_RIGHT = "\N{LEFT-TO-RIGHT MARK}"
"""Without it, a line that starts with a Persian name is laid out from the right."""

# No machine has them all, and Matplotlib would say so for each line.
_ABOUT_A_FAMILY = [(family,) for family in FAMILIES]
logging.getLogger("matplotlib.font_manager").addFilter(lambda record: record.args not in _ABOUT_A_FAMILY)


def lettering(points: float) -> FontProperties:
    return FontProperties(family=FAMILIES, size=points)


def wrapped(text: str, font: FontProperties, inches: float) -> list[str]:
    """In lines of at most that width. Some scripts take twice the room of others, so they are measured."""

    def fits(line: str) -> bool:
        return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] <= 72 * inches

    text = text.encode(errors="replace").decode()  # a file's name need not be valid Unicode
    usual = round(72 * inches / (0.55 * font.get_size_in_points()))
    attempts = (textwrap.wrap(text, columns) for columns in range(usual, 0, -3))
    return [LEFT_TO_RIGHT + line for line in next(lines for lines in attempts if all(map(fits, lines)))]
