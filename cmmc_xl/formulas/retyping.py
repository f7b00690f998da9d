"""A workbook as it would be with some cells typed over. The workbook itself is not changed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.formats import marked
from cmmc_xl.cells.problems import Problem, refusal
from cmmc_xl.cells.values import UNCALCULATED, Cell, Date, Percent
from cmmc_xl.formulas import risk
from cmmc_xl.formulas.calculation import Calculation, Step
from cmmc_xl.formulas.checking import Checker
from cmmc_xl.formulas.influence import Influence
from cmmc_xl.formulas.sheet import Place, Sheet, area_of
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.values import BLANK, PENDING, Array, decode, encode
from cmmc_xl.formulas.workbook import Workbook
from cmmc_xl.host import Contents, Host

_PART_OF_AN_ARRAY = "This cell is part of an array formula, so Excel would not let it be changed."
Changes: TypeAlias = dict[tuple[int, int], Cell]


class _Recalculation(Calculation):
    """Has its own copy of the values, in which what the typed cells reach is to be calculated."""

    def __init__(self, book: Workbook, typed: Mapping[Area, Cell], simulation: int) -> None:
        super().__init__(book)
        self.simulation = simulation
        self.typed = {book.place(cell): value for cell, value in typed.items()}
        tables = [call.cell for call in risk.simtables(book)] if simulation else []
        self._tables = {*map(book.place, tables)} - self.typed.keys()
        self._influence = Influence(book, [[], [*self.typed, *self._tables]])
        self._checker = Checker(book)
        self._grids: dict[Sheet, Array] = {}
        self.reached_in: dict[Sheet, list[Place]] = {}

    def grid(self, sheet: Sheet) -> Array:
        if sheet not in self._grids:
            grid = self._grids[sheet] = np.full(sheet.saved.shape, BLANK)
            height, width = (shown := self.book.shown.grid(sheet)).shape
            grid[:height, :width] = shown
            self.reached_in[sheet] = self._reached(sheet)
            for _, row, column in self.reached_in[sheet]:
                grid[row, column] = PENDING
            for place, value in self.typed.items():
                if place[0] is sheet:
                    grid[place[1:]] = encode(value)
        return self._grids[sheet]

    def _reached(self, sheet: Sheet) -> list[Place]:
        cells = {*sheet.formulas, *sheet.anchors}
        places = [(sheet, *cell) for cell in cells if (sheet, *cell) not in self.typed]
        moved = {*self._influence.moved(places, 1), *(p for p in self._tables if p[0] is sheet)}
        # Readers take a formula's saved value to mean that those behind it have theirs too.
        shown = self.book.shown
        moved.update(p for p in places if shown.is_pending(p) or self.book.step(p) in shown.stored)
        return sorted(moved, key=lambda place: place[1:])

    def calculate(self, step: Step) -> None:
        """A formula that does not give its saved value cannot be trusted with new ones."""
        if not step.formula.draws and self._checker.is_stale(step):
            raise UnsupportedError(
                "This formula does not give the value that the workbook holds.",
                "Recalculate in Excel with Ctrl+Alt+F9, and save.",
            )
        super().calculate(step)


class Remembered:
    """A `Host` to read from, which asks the real one each question only once."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, method := cache(getattr(self._host, name)))
        return method


class Retyped:
    """A `Host` to read from. It answers as the real one does, but for the cells that change."""

    def __init__(
        self, host: Host, book: Workbook, typed: Mapping[Area, Cell], simulation: int = 0
    ) -> None:
        """`simulation` picks the value of each RiskSimtable."""
        self._host, self._book, self._typed = host, book, typed
        for cell in typed:
            if (cell.top, cell.left) in book.sheet(cell.sheet).anchors:
                raise refusal(cell, _PART_OF_AN_ARRAY, "Change a cell that it reads.")
        self._calculation = _Recalculation(book, typed, simulation)
        self._changes: dict[Sheet, Changes] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._host, name)

    def read(self, area: Area) -> list[list[Cell]]:
        return self.updated(area, self._host.read(area))

    def updated(self, area: Area, rows: Sequence[Sequence[Cell]]) -> list[list[Cell]]:
        """The cells that were read from an area of the real workbook, as they would be now."""
        updated = [list(row) for row in rows]
        for (row, column), value in self._changes_in(area).items():
            down, across = row - area.top, column - area.left
            if isinstance(was := updated[down][across], Percent | Date) and type(value) is float:
                value = marked(value, type(was), self._book.from_1904)
            updated[down][across] = value
        return updated

    def formulas(self, area: Area) -> dict[Area, str]:
        return {at: text for at, text in self._host.formulas(area).items() if at not in self._typed}

    def contents(self, sheet: str) -> Contents:
        own = self._book.sheet(sheet)
        contents, changes = self._host.contents(sheet), self._changes_on(own)
        values = contents.values | changes
        for cell, value in changes.items():
            if value is None or value == UNCALCULATED:
                del values[cell]
        typed = {(cell.top, cell.left) for cell in self._typed if cell.sheet == own.name}
        formulas = {cell: each for cell, each in contents.formulas.items() if cell not in typed}
        return replace(contents, values=values, formulas=formulas)

    def problems_in(self, areas: Collection[Area]) -> list[Problem]:
        """Why cells in these areas, which the change reaches, cannot be calculated."""
        found = []
        for sheet in map(self._book.sheet, dict.fromkeys(area.sheet for area in areas)):
            for cell, value in self._changes_on(sheet).items():
                if value == UNCALCULATED and any(map(area_of((sheet, *cell)).overlap, areas)):
                    found.append(self._calculation.failed[self._book.step((sheet, *cell))])
        return list(dict.fromkeys(found))

    def _changes_in(self, area: Area) -> Changes:
        return {
            (row, column): value
            for (row, column), value in self._changes_on(self._book.sheet(area.sheet)).items()
            if area.top <= row <= area.bottom and area.left <= column <= area.right
        }

    def _changes_on(self, sheet: Sheet) -> Changes:
        if sheet not in self._changes:
            calculation = self._calculation
            with self._book.calculating():
                grid = calculation.grid(sheet)
                calculation.settle(reached := calculation.reached_in[sheet])
                changes = {place[1:]: decode(grid.item(place[1:])) for place in reached}
            typed = calculation.typed.items()
            self._changes[sheet] = changes | {at[1:]: each for at, each in typed if at[0] is sheet}
        return self._changes[sheet]
