"""A first look at a picture: what kind it is, where its paper lies, and which way is up."""

from typing import NamedTuple, Self

import numpy as np

from paraph.ink.boxes import turned_with
from paraph.ink.compass import turns_to_upright
from paraph.ink.desk import Sheet, sheet_in
from paraph.ink.surround import without_surround
from paraph.ink.triage import chances
from paraph.signature import Box, Pixels

SURELY_A_DOCUMENT = 0.6


class Survey(NamedTuple):
    gray: Pixels
    """The picture, upright if it is a document."""
    sheet: Sheet | None
    plain: float
    document: float
    """With `plain`, the triage's chances."""
    turns: int
    """The quarter turns, anticlockwise, that it was given."""

    @classmethod
    def of(cls, gray: Pixels) -> Self:
        lying = cls._turned(gray, 0)
        turns = lying.document >= SURELY_A_DOCUMENT and turns_to_upright(gray, lying.sheet and lying.sheet.outline)
        return cls._turned(gray, turns) if turns else lying

    @classmethod
    def _turned(cls, gray: Pixels, turns: int) -> Self:
        gray = np.ascontiguousarray(np.rot90(gray, turns)) if turns else gray
        sheet = sheet_in(gray)
        if not (sheet and sheet.edge is not None):
            gray = without_surround(gray)
        plain, _, document = chances(gray, sheet and sheet.outline).tolist()
        return cls(gray, sheet, plain, document, turns)

    def as_given(self, box: Box) -> Box:
        """A box in `gray`, as it lay in the picture before that was turned."""
        return turned_with(box, self.gray.shape, -self.turns)
