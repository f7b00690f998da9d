"""Simulation through a workbook's own formulas: from uncertain cells to outputs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import InputError, Problem, refusal
from cmmc_xl.cells.values import Cell
from cmmc_xl.formulas.calculation import Step
from cmmc_xl.formulas.risk import RiskCall
from cmmc_xl.formulas.sheet import Box, Place, Sheet, area_of
from cmmc_xl.formulas.spills import trace_spills
from cmmc_xl.formulas.tally import MOST_PROBLEMS, Tally
from cmmc_xl.formulas.tracing import VARYING, Trace
from cmmc_xl.formulas.trials import Draw, Trials
from cmmc_xl.formulas.values import (
    NUM,
    Array,
    Value,
    encode,
    simplest,
)
from cmmc_xl.formulas.workbook import Workbook

_SPARE_ROWS, _SPARE_COLUMNS = 200, 20


@dataclass(frozen=True)
class Run:
    outputs: dict[Area, Array]
    """Each output's trials. A blank or an empty text counts as 0."""
    cautions: list[str]


def calculate(book: Workbook, cells: Iterable[Area]) -> dict[Area, Cell | Problem]:
    """The values of cells, calculated where the file has none or only a script's placeholder."""
    return {cell: book.calculated(cell) for cell in cells}


class FormulaModel:
    """The formulas between some uncertain cells and some outputs, each of them a single cell.

    Making it finds those formulas and checks them against their saved values. What is wrong with
    one of them is raised by `run`, and only if an output needs it in some trial. A `filtered`
    output has NaN for the trials in which it is an error.
    """

    def __init__(
        self,
        book: Workbook,
        cells: Sequence[Area],
        outputs: Sequence[Area],
        filtered: Collection[Area] = (),
    ) -> None:
        self._book, self._filtered = book, filtered
        self._rounds = book.rounds_as_displayed
        self._cells = {cell: book.place(cell) for cell in cells}
        self._outputs = {cell: book.place(cell) for cell in outputs}
        self._trace = Trace(book, set(self._cells.values()))
        self._plan: tuple[int, list[list[Step]]] = (-1, [])
        with book.calculating():
            for place in self._outputs.values():
                self._trace.search(Box(*place, *place[1:]))
            self._needed = [*self._outputs.values(), *trace_spills(book, self._trace)]

    @property
    def checked(self) -> int:
        """How many cells gave their saved values."""
        return self._trace.checker.checked

    @property
    def calculated(self) -> int:
        """How many cells are on the path. Some may have no saved value to be checked against."""
        return sum(step.box.shape[0] * step.box.shape[1] for step in self._trace.path)

    @property
    def calls(self) -> list[RiskCall]:
        """The calls of @RISK, XLRisk and RAND that feed the outputs."""
        steps = (step for step in self._trace.path if step.formula.draws)
        return [call for step in steps for call in self._trace.calls(step)]

    @property
    def reached(self) -> list[Area]:
        """The outputs that an uncertain cell or a call that draws may move."""
        boxes = {cell: Box(*place, *place[1:]) for cell, place in self._outputs.items()}
        return [cell for cell, box in boxes.items() if self._trace.mark(box) == VARYING]

    @property
    def unused(self) -> list[Area]:
        """The uncertain cells that reach no output. A run may find that OFFSET reaches more."""
        read = self._trace.masks()
        return [cell for cell, (s, *at) in self._cells.items() if s not in read or not read[s][*at]]

    @property
    def path(self) -> list[Area]:
        """A rectangle on each sheet, around the cells that the outputs depend on.

        Of a range that runs far past the cells in use, it holds the part where more may be typed.
        """
        edges = defaultdict[Sheet, list[tuple[int, int, int, int]]](list)
        for sheet, top, left, bottom, right in self._trace.boxes():
            edges[sheet].append((top, left, bottom, right))
        found = []
        for sheet, boxes in edges.items():
            tops, lefts, bottoms, rights = zip(*boxes, strict=True)
            read = Area(sheet.name, min(tops), min(lefts), max(bottoms), max(rights))
            height, width = sheet.saved.shape
            near = Area(sheet.name, 1, 1, height + _SPARE_ROWS, width + _SPARE_COLUMNS)
            found.append(read.overlap(near))
        return sorted(filter(None, found))

    def run(
        self,
        values: Mapping[Area, Value],
        trials: int = 1,
        draw: Draw | None = None,
        errors_as_nan: bool = False,
    ) -> Run:
        """Calculate the outputs. An uncertain cell that is not in `values` keeps its own.

        Raises `InputError` for the cells that cannot be calculated, and unless `errors_as_nan`,
        for an output that is not a number in some trial.
        """
        self._refuse_rounding()
        done, size, tally = 0, trials, Tally(self._outputs, trials, self._filtered)
        with self._book.calculating():
            inputs = {place: self._input(cell, values) for cell, place in self._cells.items()}
            while done < trials:
                size = self._batch(inputs, np.arange(done, min(done + size, trials)), draw, tally)
                done += size
        if not errors_as_nan and (problems := tally.problems()):
            raise InputError(problems[:MOST_PROBLEMS])
        return Run(tally.outputs, tally.cautions())

    def _refuse_rounding(self) -> None:
        """The saved values may all be round already, so that the check cannot tell."""
        if self._rounds and self._trace.path:
            raise refusal(
                area_of(self._trace.path[0].place),
                'This workbook has "Set precision as displayed" on, so Excel rounds each formula '
                "as its cell shows it. The simulation would not.",
                "Turn that off in File > Options > Advanced (on a Mac, in Preferences > "
                "Calculation), and use ROUND where a result must be rounded.",
            )

    def _input(self, cell: Area, values: Mapping[Area, Value]) -> Value:
        if cell in values:
            given = np.asarray(values[cell], float)
            is_finite = np.isfinite(given)
            return simplest(given if is_finite.all() else np.where(is_finite, given, NUM))
        if isinstance(own := self._book.calculated(cell), Problem):
            raise InputError([own])
        return encode(own)

    def _batch(
        self, inputs: Mapping[Place, Value], batch: Array, draw: Draw | None, tally: Tally
    ) -> int:
        """Run a batch. Return the number of trials that it could hold at once, and so has run."""
        trace, outputs = self._trace, self._needed
        if self._plan[0] != len(trace.roots):
            self._plan = len(trace.roots), trace.releases(kept=outputs)
        part = slice(batch[0], batch[-1] + 1)
        given = {p: v if isinstance(v, float) else simplest(v[part]) for p, v in inputs.items()}
        run = Trials(self._book, trace, given, batch, draw)
        try:
            run.run(list(trace.path), self._plan[1])
            run.settle(list(filter(run.is_pending, outputs)))
            if missing := list(filter(run.is_pending, outputs)):
                raise InputError(self._causes(run, missing)[:MOST_PROBLEMS])
            tally.add(run, slice(part.start, part.start + run.trials))
            return run.trials
        finally:
            run.close()

    def _causes(self, run: Trials, missing: Sequence[Place]) -> list[Problem]:
        """What stopped some outputs, and what else has failed among the cells that they read."""
        steps = list(dict.fromkeys(map(self._book.step, missing)))
        failed: dict[Sheet, Array] = {}
        for step in run.failed.keys() - steps:
            sheet = step.box.sheet
            failed.setdefault(sheet, np.zeros(sheet.saved.shape, bool))[step.place[1:]] = True
        for step in steps:
            for box in (box for box in step.reads if box.sheet in failed):
                steps += map(self._book.step, box.places(failed[box.sheet][box.slices]))
                failed[box.sheet][box.slices] = False
        return list(dict.fromkeys(run.failed[step] for step in steps))
