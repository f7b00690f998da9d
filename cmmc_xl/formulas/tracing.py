"""Finds the formulas between the uncertain cells and the outputs, in an order to calculate them.

It is a depth-first search backwards from the outputs. A range is searched as one piece.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from operator import itemgetter

import numpy as np

from cmmc_xl.cells.problems import refusal
from cmmc_xl.formulas.calculation import Step
from cmmc_xl.formulas.checking import Checker
from cmmc_xl.formulas.marks import CellMarks, depth_first
from cmmc_xl.formulas.risk import RiskCall, calls_at
from cmmc_xl.formulas.sheet import Box, Place, Sheet, area_of
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.values import Array, highest
from cmmc_xl.formulas.workbook import Workbook

MOST_FORMULAS = 250_000

FIXED, VARYING, OPEN, UNSEEN = range(4)
"""What is known of a cell. An open one is a formula whose precedents are being searched."""


def _first_marks(uncertain: Collection[Place], sheet: Sheet) -> Array:
    if sheet.concealed:
        raise refusal(
            area_of((sheet, 1, 1)),
            "This sheet is protected, and may hide formulas that the outputs depend on.",
            "Choose Review > Unprotect Sheet, and try again.",
        )
    marks: Array = sheet.has_formula * np.int8(UNSEEN)
    for place in (place for place in uncertain if place[0] is sheet):
        marks[place[1:]] = VARYING
    return marks


class Trace:
    def __init__(self, book: Workbook, uncertain: Collection[Place]) -> None:
        self._book, self._uncertain = book, uncertain
        self.checker = Checker(book)
        self.steps: list[Step] = []
        """Every formula that the outputs read, directly or not."""
        self.path: list[Step] = []
        """The formulas that may vary, each after those that it reads, except in a cycle.

        A fixed one whose saved value is out of date is among them, so that a run which needs it
        meets its problem.
        """
        self.varying: set[Step] = set()
        self._calls: dict[Step, list[RiskCall]] = {}
        self.roots: list[Box] = []
        self.marks = CellMarks(book, partial(_first_marks, uncertain))
        self._settled: dict[Box, int] = {}
        self._undecided: list[Step] = []

    def mark(self, box: Box) -> int:
        """The highest mark among some cells."""
        sheet, top, left, bottom, right = box
        if top == bottom and left == right:
            return self.marks.at(sheet, top, left)
        if (mark := self._settled.get(box)) is None:
            mark = highest(self.marks[sheet][top : bottom + 1, left : right + 1])
            if mark == VARYING:
                self._settled[box] = mark
        return mark

    def search(self, box: Box) -> None:
        """Add all that these cells depend on."""
        self.roots.append(box)
        start = len(self.path)
        depth_first(self.marks.steps([box], UNSEEN), self._visit)
        self._close_cycles()
        for step in self.path[start:]:
            self.checker.check(step)

    def extend(self, step: Step, reached: Iterable[Box]) -> None:
        """Add the ranges that a step has read in some trial, but not with the saved values."""
        known = set(step.reads)
        for box in dict.fromkeys(reached):
            if box not in known:
                step.reads.append(box)
                self.search(box)

    def calls(self, step: Step) -> list[RiskCall]:
        if step not in self._calls:
            self._calls[step] = calls_at(self._book, step.place, step.formula.tree)
        return self._calls[step]

    def _visit(self, step: Step) -> Iterator[Step]:
        """Gives the precedents that must be visited first."""
        if len(self.steps) >= MOST_FORMULAS:
            cause = f"The outputs depend on more than the limit of {MOST_FORMULAS:,} formulas."
            raise refusal(area_of(step.place), cause, "Choose outputs with fewer behind them.")
        self.steps.append(step)
        self._set(step, OPEN)
        formula = step.formula
        varies = formula.opaque or formula.draws
        if formula.reaches:
            try:
                self._book.shown.recalculated(step)
            except UnsupportedError:
                varies = True  # What it reads is not known.
        cyclic = False
        for box in step.reads:
            if (mark := self.mark(box)) == UNSEEN:
                yield from self.marks.steps([box], UNSEEN)
                mark = self.mark(box)
            varies, cyclic = varies or mark == VARYING, cyclic or mark == OPEN
        if varies:
            self._add(step)
        elif cyclic:
            self._undecided.append(step)
        elif self.checker.is_stale(step):
            self._add(step)
        else:
            self._set(step, FIXED)

    def _add(self, step: Step) -> None:
        self._set(step, VARYING)
        self.path.append(step)
        self.varying.add(step)

    def _set(self, step: Step, mark: int) -> None:
        self.marks.put(step, mark)
        if not step.single:
            for place in (place for place in self._uncertain if place[0] is step.box.sheet):
                self.marks[place[0]][place[1:]] = VARYING

    def _close_cycles(self) -> None:
        """Formulas in or after a cycle stay open until it is known whether any of it varies."""
        steps, self._undecided = self._undecided, []
        for step in steps:
            self._set(step, FIXED)
        stale = {step for step in steps if self.checker.is_stale(step, iterated=True)}
        count = None
        while count != len(steps):
            count, remaining = len(steps), []
            for step in steps:
                if step in stale or any(self.mark(box) == VARYING for box in step.reads):
                    self._add(step)
                else:
                    remaining.append(step)
            steps = remaining[::-1]  # Going both ways takes far fewer rounds.

    def boxes(self) -> set[Box]:
        """All that the outputs read, with themselves."""
        return {*self.roots, *(box for step in self.steps for box in step.reads)}

    def masks(self) -> dict[Sheet, Array]:
        """The cells of `boxes`, as a mask of each sheet."""
        masks: dict[Sheet, Array] = {}
        for box in self.boxes():
            if box.sheet not in masks:
                masks[box.sheet] = np.zeros(box.sheet.saved.shape, bool)
            masks[box.sheet][box.slices] = True
        return masks

    def releases(self, kept: Collection[Place]) -> list[list[Step]]:
        """For each step of the path, those whose values are not needed after it."""
        last = {sheet: np.zeros(marks.shape, np.int32) for sheet, marks in self.marks.items()}
        readers = {box: n for n, step in enumerate(self.path) for box in (step.box, *step.reads)}
        for box, position in sorted(readers.items(), key=itemgetter(1)):
            last[box.sheet][box.slices] = position
        for sheet, row, column in kept:
            last[sheet][row, column] = len(self.path)
        found: list[list[Step]] = [[] for _ in range(len(self.path) + 1)]
        for step in self.path:
            grid = last[step.box.sheet]
            latest = grid.item(step.place[1:]) if step.single else highest(grid[step.box.slices])
            found[latest].append(step)
        return found[:-1]
