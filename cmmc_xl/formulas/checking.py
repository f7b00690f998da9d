"""Checks that we calculate each formula as Excel did.

A formula is calculated from the saved values of the cells that it reads, and compared with its
own. So a difference names the cell that has it, and does not spread to the cells after it.
"""

import numpy as np

from cmmc_xl.cells.problems import Problem
from cmmc_xl.cells.values import Cell, Error
from cmmc_xl.formulas import risk_static
from cmmc_xl.formulas.blocks import Range
from cmmc_xl.formulas.calculation import Calculation, PendingError, Step
from cmmc_xl.formulas.risk_syntax import draws_in
from cmmc_xl.formulas.sheet import Box, Sheet, area_of
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.syntax import calls_in
from cmmc_xl.formulas.values import (
    CALC,
    ERROR,
    FALSE,
    NAME,
    TRUE,
    VALUE,
    Array,
    Value,
    as_array,
    bits,
    bits_of,
    decode,
    kind_of,
    kinds,
)
from cmmc_xl.formulas.workbook import Workbook

TOLERANCE = 1e-9
"""Some programs save only ten digits."""
_NOISE = 1e-13
_ITERATIVE, _ITERATIVE_TOLERANCE = ("IRR", "XIRR", "RATE"), 2e-7
"""Excel stops searching for a rate when it is about this close."""
_CONVERGED = 0.01
"""Excel stops going round a circular reference when nothing moves by a tenth of this."""
_PERTURBATIONS = 8


class Checker:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self.checked = 0
        self.mismatches: dict[Step, Problem] = {}

    def recalculate(self, step: Step) -> Value:
        """A step's value from the saved values."""
        saved = self._book.shown
        value = saved.recalculated(step)
        step.catches = int(saved.catches)
        return value

    def check(self, step: Step) -> None:
        """Compare a formula on the path, and count it if it agrees."""
        saved, (sheet, row, column) = self._book.shown, step.place
        theirs = saved.grid(sheet).item(row, column)
        if theirs != theirs and saved.is_pending(step.place):
            saved.settle([step.place])
        if step in saved.stored or step in saved.failed:
            # A 0 that might have been a script's placeholder has proved to be the value.
            if (row, column) in sheet.placeholders and saved.grid(sheet).item(row, column) == 0:
                self.checked += 1
            return
        if (ours := self._value(step)) is None:
            return  # The run will meet this too, if it matters.
        if _is_plainly_alike(ours, theirs):
            self.checked += 1
            return
        held = saved.grid(sheet)[step.box.slices]
        if step.formula.draws and draws_in(step.formula.tree):
            self._compare_static(step, as_array(ours)[:, :, 0], held)
        elif not (step.formula.draws and (_lacks_add_in(ours) | _lacks_add_in(theirs)).any()):
            self._compare(step, as_array(ours)[:, :, 0], held)

    def is_stale(self, step: Step, iterated: bool = False) -> bool:
        """Whether a fixed formula's saved value is not what the cells that it reads give.

        One that cannot be calculated keeps its value. `iterated` is for one in or after a cycle.
        """
        saved, (sheet, row, column) = self._book.shown, step.place
        theirs = saved.grid(sheet).item(row, column)
        if step.formula.is_exported:  # Google's functions may differ from their namesakes.
            return False
        if step in saved.stored or (theirs != theirs and saved.is_pending(step.place)):
            return False
        ours = self._value(step)
        if ours is None or _is_plainly_alike(ours, theirs):
            return False
        given, held = as_array(ours)[:, :, 0], saved.grid(sheet)[step.box.slices]
        if iterated and np.allclose(given, held, _CONVERGED, _CONVERGED):
            return False
        return bool(self._differences(step, given, held).any())

    def _value(self, step: Step) -> Value | None:
        try:
            return self.recalculate(step)
        except UnsupportedError:
            return None

    def _compare(self, step: Step, ours: Array, theirs: Array) -> None:
        differs = self._differences(step, ours, theirs)
        if not differs.any():
            self.checked += int((~_lacks_add_in(theirs)).sum())
            return
        saved, calculated = decode(theirs[differs].item(0)), decode(ours[differs].item(0))
        self.mismatches[step] = Problem(
            area_of(step.box.places(differs)[0]),
            f"The workbook holds {_shown(saved)} here, but the formula gives {_shown(calculated)} "
            "when it is calculated for the simulation.",
            "Recalculate in Excel with Ctrl+Alt+F9, and save. If the difference stays, rewrite the "
            "formula, or make this cell an uncertain cell with a range of its own.",
        )

    def _compare_static(self, step: Step, ours: Array, theirs: Array) -> None:
        """An error here shows that the add-in was missing, or is one that the run will report."""
        if (kinds(ours) == ERROR).any() or (kinds(theirs) == ERROR).any():
            return
        differs = ~agree(ours, theirs)
        if differs.any() and not risk_static.must_agree(self._book, step):
            return
        if differs.any():
            differs &= ~risk_static.may_show(self._book, step, theirs)
        if not differs.any():
            self.checked += theirs.size
            return
        saved, calculated = decode(theirs[differs].item(0)), decode(ours[differs].item(0))
        self.mismatches[step] = Problem(
            area_of(step.box.places(differs)[0]),
            f"The workbook holds {_shown(saved)} here, but the formula's static value is "
            f"{_shown(calculated)}. Its add-in may mean something else by "
            f"{draws_in(step.formula.tree)[0].spelled}.",
            "Set the add-in to show expected values and not random ones, recalculate with "
            "Ctrl+Alt+F9, and save. If the difference stays, give this cell a range in Uncertain "
            "cells.",
        )

    def _differences(self, step: Step, ours: Array, theirs: Array) -> Array:
        differs = ~agree(ours, theirs)
        for logical, number in (TRUE, 1), (FALSE, 0):  # LibreOffice may save it as a number.
            differs &= ~((bits(ours) == bits(logical)) & (theirs == number))
        if differs.any() and any(call.name in _ITERATIVE for call in calls_in(step.formula.tree)):
            differs &= ~np.isclose(ours, theirs, _ITERATIVE_TOLERANCE, _ITERATIVE_TOLERANCE)
        if differs.any():
            differs &= ~self._within_rounding(step, ours, theirs)
        return differs

    def _within_rounding(self, step: Step, ours: Array, theirs: Array) -> Array:
        """Where a change in the operands' last digits explains the difference.

        That allows for cancellation, as in the last balance of a loan, in proportion to the
        formula's own sensitivity.
        """
        largest = _largest_operand(self._book.shown, step.reads)
        explained = np.abs(theirs - ours) <= _NOISE * min(largest, 1.0)
        for seed in range(_PERTURBATIONS):
            try:
                perturbed = as_array(_Perturbed(self._book, seed).evaluate(step))[:, :, 0]
            except (UnsupportedError, PendingError):
                continue
            change = np.abs(perturbed - ours)
            # A jump, as when a test comes out the other way, is no measure of rounding.
            smooth = change <= 1e3 * TOLERANCE * largest
            explained |= agree(perturbed, theirs) | smooth & (np.abs(theirs - ours) <= 2 * change)
        return np.asarray(explained)


def _is_plainly_alike(ours: Value, theirs: float) -> bool:
    """Whether one cell's number, text or logical value agrees, as nearly all do."""
    if type(ours) is not float:
        return False
    if ours == ours:
        return abs(ours - theirs) <= TOLERANCE * abs(theirs)
    return bits_of(ours) == bits_of(theirs) and kind_of(ours) != ERROR


def agree(ours: Array, theirs: Array) -> Array:
    close = np.abs(ours - theirs) <= TOLERANCE * np.abs(theirs)
    renamed = (bits(ours) == bits(CALC)) & (bits(theirs) == bits(VALUE))  # As files save it.
    return np.asarray(close | renamed | (bits(ours) == bits(theirs)))


def _lacks_add_in(value: Value) -> Array:
    """Without @RISK, its calls and the cells after them hold #NAME?, which proves nothing."""
    return np.asarray(bits(value) == bits(NAME))


def _largest_operand(shown: Calculation, reads: list[Box]) -> float:
    grids = (np.abs(shown.grid(box.sheet)[box.slices]) for box in reads)
    return float(max((np.fmax.reduce(grid, None, initial=0.0) for grid in grids), default=0.0))


class _Perturbed(Calculation):
    """The saved values, with each fraction changed at random in about its tenth digit."""

    def __init__(self, book: Workbook, seed: int) -> None:
        super().__init__(book)
        self._random = np.random.default_rng(seed)

    def grid(self, sheet: Sheet) -> Array:
        return self.book.shown.grid(sheet)

    def _perturb(self, value: Value) -> Array:
        factor = 1 + TOLERANCE * self._random.uniform(-1, 1, np.shape(value))
        return np.where(np.asarray(value) % 1 > 0, value * factor, value)

    def cell(self, sheet: Sheet, row: int, column: int) -> Value:
        return float(self._perturb(super().cell(sheet, row, column)))

    def read(self, found: Range) -> tuple[Array, int]:
        grid, highest = super().read(found)
        return self._perturb(grid), highest


def _shown(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:,.10g}"
    if isinstance(cell, str):
        return f'"{cell[:40]}"'
    if isinstance(cell, Error):
        return cell.text
    return "nothing" if cell is None else str(cell).upper()
