"""The words around the owner's numbers: labels, codes, headers and notes."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache

from cmmc_xl.analyses.core.money.periods import Period, is_status, parts_of_years, periods
from cmmc_xl.analyses.program.marks.labels import as_label
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell
from cmmc_xl.formulas.sheet import Place, Sheet
from cmmc_xl.formulas.workbook import Workbook
from cmmc_xl.inputs.sums import has_total_word
from cmmc_xl.inputs.typed import number_in
from cmmc_xl.inputs.units import is_unit
from cmmc_xl.inputs.years import is_period

_LONGEST = 80
_REACH = 40
_WORDS = re.compile(r"[^\W\d_]{3}|[^\W\x00-\u052f]{2}|[A-Z]&?[A-Z]")
_ADDRESS = re.compile(r"https?:|www\.")


def tidy(cell: Cell) -> str:
    return as_label(cell, _LONGEST)


def is_label(cell: Cell) -> bool:
    """Whether it has words, unlike a code, a unit, a link or an amount that is typed as text."""
    if not isinstance(cell, str) or not _WORDS.search(cell) or _ADDRESS.match(cell):
        return False
    is_short = len(cell) < 16
    return not (
        is_short and (is_unit(cell) or (number_in(cell) is not None and cell[-4:].isupper()))
    )


class Captions:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self.row = cache(self._row)
        self._header_rows = cache(self._find_header_rows)
        self.periods = cache(self._find_periods)
        self._label_columns: dict[tuple[Sheet, int], int] = {}

    def _row(self, sheet: Sheet, row: int) -> list[Cell]:
        """Its cells by the number of their column."""
        if not 0 < row < len(sheet.saved):
            return [None] * sheet.saved.shape[1]
        area = Area(sheet.name, row, 1, row, sheet.saved.shape[1] - 1)
        return [None, *self._book.saved_cells(area)[0]]

    def cell(self, sheet: Sheet, row: int, column: int) -> Cell:
        cells = self.row(sheet, row)
        return cells[column] if 0 < column < len(cells) else None

    def learn(self, places: Iterable[Place]) -> None:
        """Find the column that names these rows: the first with about the most different labels."""
        rows: dict[tuple[Sheet, int], list[int]] = {}
        for sheet, row, column in places:
            rows.setdefault((sheet, column), []).append(row)
        for (sheet, column), own in rows.items():
            counts = {
                near: len({cell for row in own if is_label(cell := self.cell(sheet, row, near))})
                for near in self._columns_around(sheet, own[0], column)
            }
            most = max(counts.values(), default=0)
            if most > 1:
                enough = (near for near, count in counts.items() if count >= 0.6 * most)
                self._label_columns[sheet, column] = next(enough)

    def _columns_around(self, sheet: Sheet, row: int, column: int) -> Iterator[int]:
        """From the left edge of its table to itself, and then onwards."""
        first = max(column - _REACH, 1)
        for near in range(column - 1, first, -1):
            is_gap = all(self.cell(sheet, row + down, near) is None for down in range(-2, 3))
            if is_gap and any(is_label(cell) for cell in self.row(sheet, row)[near:column]):
                first = near
                break
        yield from range(first, column)
        yield from range(column + 1, min(column + _REACH, sheet.saved.shape[1]))

    def label_column(self, place: Place) -> int | None:
        sheet, row, column = place
        usual = self._label_columns.get((sheet, column))
        if usual and is_label(self.cell(sheet, row, usual)):
            return usual
        around = self._columns_around(sheet, row, column)
        return next((near for near in around if is_label(self.cell(sheet, row, near))), None)

    def label(self, place: Place) -> str:
        """That of a row in a table."""
        column = self.label_column(place)
        return tidy(self.cell(*place[:2], column)) if column else ""

    def nearest(self, place: Place) -> str:
        """That of a figure that stands alone: the nearest to its left, or else just above it."""
        sheet, row, column = place
        left = self.row(sheet, row)[max(column - _REACH, 1) : column]
        above = [self.cell(sheet, row - 1, column)]
        right = self.row(sheet, row)[column + 1 : column + 2]
        beside = [*left[::-1][:2], *above, *left[::-1][2:], *right]
        return next((tidy(cell) for cell in beside if is_label(cell)), "")

    def is_in_grid(self, place: Place) -> bool:
        """Whether it has other numbers beside it, from which only its header tells it."""
        sheet, row, column = place
        return any(isinstance(self.cell(sheet, row, column + step), float) for step in (-1, 1))

    def of_total(self, place: Place) -> str:
        """A label may be anywhere around a total, and has a word for one if there is a choice."""
        sheet, row, column = place
        left = [tidy(cell) for cell in self.row(sheet, row)[:column][::-1] if is_label(cell)]
        above = self.cell(sheet, row - 1, column)
        choices = [*left, *([tidy(above)] if is_label(above) else []), self.nearest(place)]
        return next(filter(has_total_word, choices), self.label(place) if left else choices[-1])

    def _find_header_rows(self, sheet: Sheet, column: int) -> list[int]:
        area = Area(sheet.name, 1, column, len(sheet.saved) - 1, column)
        cells = enumerate(self._book.saved_cells(area), 1)
        return [row for row, (cell,) in cells if self._is_header(sheet, row, column, cell)]

    def _is_header(self, sheet: Sheet, row: int, column: int, cell: Cell) -> bool:
        if isinstance(cell, float) and cell // 100 in (19, 20):
            beside = {self.cell(sheet, row, column + step) for step in (-1, 1)}
            return bool(beside & {cell - 1, cell + 1})
        if not isinstance(cell, str) or not (is_label(cell) or is_period(cell) or is_unit(cell)):
            return False
        if is_status(cell) and is_period(tidy(self.cell(sheet, row - 1, column))):
            return False
        return (
            is_period(cell)
            or sum(isinstance(each, float) for each in self.row(sheet, row)) < 1
            or self._has_years(sheet, row)
        )

    def _has_years(self, sheet: Sheet, row: int) -> bool:
        numbers = [cell for cell in self.row(sheet, row) if isinstance(cell, float)]
        return len(numbers) > 1 and all(number // 100 in (19, 20) for number in numbers)

    def header_row(self, place: Place) -> int:
        """The nearest above it, or 0."""
        sheet, row, column = place
        rows = self._header_rows(sheet, column)
        index = bisect_left(rows, row)
        return rows[index - 1] if index else 0

    def header(self, place: Place) -> str:
        return tidy(self.cell(place[0], self.header_row(place), place[2]))

    def _find_periods(self, sheet: Sheet, row: int) -> dict[int, Period]:
        """A word such as "Actual" may be over a year, or under it."""
        titles, above, below = ([*map(tidy, self.row(sheet, row + n))] for n in (0, -1, 1))
        marks = (
            below if any(map(is_status, below[2:])) and not any(map(is_status, above)) else above
        )
        return dict(sorted((periods(titles, marks) | parts_of_years(titles, marks)).items()))

    def period(self, place: Place) -> Period | None:
        """That which its header names."""
        return self.periods(place[0], self.header_row(place)).get(place[2])

    def beside(self, place: Place, header: re.Pattern[str]) -> list[int]:
        """The columns of its table whose headers match, the nearest first."""
        sheet, _, column = place
        headers = enumerate(self.row(sheet, self.header_row(place)))
        found = [near for near, cell in headers if isinstance(cell, str) and header.search(cell)]
        return sorted(found, key=lambda near: abs(near - column))

    def heading_over(self, place: Place) -> str:
        """The one label of a row just above, which has no amounts."""
        sheet, row, _ = place
        for above in (row - 1, row - 2):
            cells = self.row(sheet, above)
            labels = [cell for cell in cells if is_label(cell)]
            if len(labels) == 1 and not isinstance(self.cell(sheet, above, place[2]), float):
                return tidy(labels[0])
            if labels and above != self.header_row(place):
                break
        return ""

    def titles(self, sheet: Sheet, before: int) -> list[str]:
        """The texts at the top of a sheet, the lowest first. A row of headers has no title."""
        found = []
        for row in range(min(before, 12), 0, -1):
            filled = [cell for cell in self.row(sheet, row) if cell not in (None, "")]
            if len(filled) <= 2:
                found += [cell for cell in filled if isinstance(cell, str)]
        return found
