"""A worksheet's saved values as one grid, and its formulas."""

import re
from typing import NamedTuple, TypeAlias

import numpy as np

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.cells.values import Error
from cmmc_xl.formulas.values import BLANK, PENDING, UNKNOWN, Array, encode, kind_of
from cmmc_xl.host import Contents

MOST_CELLS = 20_000_000
_ONLY_A_SUM = re.compile(r"=?SUM\([^()]*\)", re.I)

PLACEHOLDER = Error("a 0 that a script may have saved in place of the formula's value")


def _saves_results_as_text(contents: Contents) -> bool:
    """Some exports save each result as it was shown, such as "£1,200". No SUM gives a text."""
    texts = (w.text for p, w in contents.formulas.items() if type(contents.values.get(p)) is str)
    return any(map(_ONLY_A_SUM.fullmatch, texts))


class Sheet:
    """Grids have a spare row and column 0, so that cells keep Excel's numbers."""

    def __init__(self, name: str, contents: Contents) -> None:
        self.name, self.formulas = name, contents.formulas
        self.hidden_rows, self.filtered = contents.hidden_rows, contents.filtered
        self.concealed = contents.concealed
        self.saved = np.full((1, 1), BLANK)
        """PENDING where a formula has no saved value and has not yet been calculated."""
        self.has_formula = np.zeros((1, 1), bool)
        self.anchors: dict[tuple[int, int], tuple[int, int]] = {}
        """For each cell that an array formula fills, the cell that holds the formula."""
        filled = [written.fills for written in self.formulas.values() if written.fills]
        places = np.array([(0, 0), *contents.values], np.int64)
        formulas = np.array([(0, 0), *self.formulas, *((a.bottom, a.right) for a in filled)])
        self.include(*np.maximum(places.max(axis=0), formulas.max(axis=0)).tolist())
        self.has_formula[tuple(formulas[1:].T)] = True
        for area in filled:
            self.has_formula[area.top : area.bottom + 1, area.left : area.right + 1] = True
            for row in range(area.top, area.bottom + 1):
                columns = range(area.left, area.right + 1)
                self.anchors |= {(row, column): (area.top, area.left) for column in columns}
        self.saved[self.has_formula] = PENDING
        self.saved[tuple(places[1:].T)] = [
            cell if type(cell) is float else encode(cell) for cell in contents.values.values()
        ]
        self.placeholders = {p for p in self.formulas if contents.values.get(p) is PLACEHOLDER}
        for place in self.formulas if _saves_results_as_text(contents) else self.placeholders:
            self.saved[place] = PENDING
        for area in filled:
            if kind_of(self.saved.item(area.top, area.left)) == UNKNOWN:
                # A script leaves zeros in the rest of the range.
                self.saved[area.top : area.bottom + 1, area.left : area.right + 1] = PENDING

    def is_formula(self, row: int, column: int) -> bool:
        height, width = self.has_formula.shape
        return row < height and column < width and bool(self.has_formula.item(row, column))

    def include(self, row: int, column: int) -> None:
        """Make the grids reach a cell."""
        height, width = self.saved.shape
        if row < height and column < width:
            return
        shape = max(row + 1, height), max(column + 1, width)
        if shape[0] * shape[1] > MOST_CELLS:
            raise refusal(
                Area(self.name, 1, 1, shape[0] - 1, shape[1] - 1),
                f"The cells in use on this sheet span more than the limit of {MOST_CELLS:,}.",
                "Delete stray cells far from the rest.",
            )
        saved, has_formula = np.full(shape, BLANK), np.zeros(shape, bool)
        saved[:height, :width], has_formula[:height, :width] = self.saved, self.has_formula
        self.saved, self.has_formula = saved, has_formula


Place: TypeAlias = tuple[Sheet, int, int]
"""A cell: its sheet, row and column."""


def area_of(place: Place) -> Area:
    sheet, row, column = place
    return Area(sheet.name, row, column, row, column)


class Box(NamedTuple):
    """A rectangle of a sheet's cells."""

    sheet: Sheet
    top: int
    left: int
    bottom: int
    right: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom + 1), slice(self.left, self.right + 1)

    @property
    def is_cell(self) -> bool:
        return self.top == self.bottom and self.left == self.right

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top + 1, self.right - self.left + 1

    @property
    def area(self) -> Area:
        return Area(self.sheet.name, *self[1:])

    @property
    def in_use(self) -> "Box | None":
        """What is left of it within its sheet's cells in use."""
        height, width = self.sheet.saved.shape
        box = self._replace(bottom=min(self.bottom, height - 1), right=min(self.right, width - 1))
        return box if box.top <= box.bottom and box.left <= box.right else None

    def places(self, chosen: Array) -> list[Place]:
        """The cells that a mask of this rectangle chooses."""
        if not np.count_nonzero(chosen):  # Most searches find none, and this is far quicker.
            return []
        rows, columns = chosen.nonzero()
        pairs = zip(rows.tolist(), columns.tolist(), strict=True)
        return [(self.sheet, self.top + down, self.left + across) for down, across in pairs]
