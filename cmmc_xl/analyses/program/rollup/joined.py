"""The one model: the WBS, its risks and the uncertain cells, joined by the workbook's formulas."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from cmmc_xl.analyses.core.ranges.draws import bounds_are_absolute
from cmmc_xl.analyses.core.ranges.reader import RangeRow
from cmmc_xl.analyses.core.ranges.schema import MOVES_WITH
from cmmc_xl.analyses.program.rollup.stretching import stretches, time_varies
from cmmc_xl.analyses.program.rollup.through import AllDraws, Formulas, Reworked, rows_with_factors
from cmmc_xl.analyses.program.rollup.years.moved import MovedYears
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.uncertain.running import points_of, sample_of, variables
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.ranges.copula import NormalScores
from cmmc_xl.engine.ranges.distributions import Drawn, ThreePoint
from cmmc_xl.engine.rollup.results import TreeTrials
from cmmc_xl.engine.rollup.simulate import Element, Program, roll_up
from cmmc_xl.engine.sampling import generator, midpoints
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key


def join(inputs: Inputs, program: Program, rows: Mapping[str, RangeRow]) -> "Joined | None":
    simulation = read_simulation(inputs)
    return Joined(inputs, program, rows) if simulation.network.moved or simulation.outputs else None


class Joined:
    def __init__(self, inputs: Inputs, program: Program, rows: Mapping[str, RangeRow]) -> None:
        self._inputs, self._simulation, self._rows = inputs, read_simulation(inputs), rows
        elements = dict(program.elements)
        for code in self._simulation.repeated & elements.keys():
            point = elements[code].spread.point
            elements[code] = replace(elements[code], spread=ThreePoint(point, point, point))
        for code, typed in rows_with_factors(inputs).items():
            spread = typed.distribution(bounds_are_absolute(inputs))
            elements[code] = replace(elements[code], spread=spread)
        self.own = replace(program, elements=elements)
        """With each row as it would be alone."""
        self.formulas = Formulas(inputs, self.own, rows)
        self.outputs: dict[str, Floats] = {}
        """From the last roll-up, the trials of the outputs that rows or risks move."""
        self.years = MovedYears(0)
        self.cautions: list[str] = []
        self.program = self._with_formulas()

    def at_points(self, trials: int) -> AllDraws:
        """Every input at its point value, and no risk occurring."""
        cells = {name: np.full(trials, x) for name, x in points_of(self._inputs).items()}
        rows = {code: np.broadcast_to(e.point, trials) for code, e in self.own.elements.items()}
        luck = {}
        for code in self.formulas.chanced:
            element = self.own.elements[code]
            rows[code] = np.broadcast_to(element.spread.point, trials)
            luck[code] = np.full(trials, 0.0 if element.probability == 1 else np.inf)
        by_time = {c: np.full(trials, x[0]) for c, x in stretches(self._inputs, False).items()}
        return AllDraws(rows, cells, luck, trials, by_time)

    @cached_property
    def points(self) -> Reworked:
        return self.formulas.run(self.at_points(1))

    def _with_formulas(self) -> Program:
        """Each moved row gets its point value. One that nothing uncertain moves is then fixed."""
        behind = [self.own.elements[c] for c in self.formulas.behind if c in self.own.elements]
        is_uncertain = bool(self.formulas.risks) or any(
            each.varies for each in (*behind, *variables(self._inputs).values())
        )
        is_uncertain |= time_varies(self._inputs)
        elements = dict(self.own.elements)
        for code, (point,) in self.points.rows.items():
            elements[code] = replace(
                elements[code], worked_point=float(point), is_moved=is_uncertain
            )
            if is_uncertain and code in self.formulas.moved:
                self._check_moved(code, elements[code])
        self._inputs.problems.raise_any()
        return replace(self.own, elements=elements)

    def _check_moved(self, code: str, element: Element) -> None:
        wbs = read_wbs(self._inputs)
        if code not in wbs.places or code in wbs.reserves or code in wbs.differences:
            return
        records, row = wbs.places[code]
        if code in wbs.marks or code in self._simulation.repeated:
            records.remark(row, "Uncertain cells gives its range.")
        elif element.varies:
            records.remark(row, "Its formula reads uncertain amounts. Its own range is on top.")
        else:
            records.remark(row, "Its formula reads uncertain amounts, which give its range.")
        if not element.varies:
            cause = f"{wbs.shown(code)} has no range of its own, as its formula gives it one."
            remedy = "Correlate its uncertain cells instead, or its draws with RiskCorrmat."
            if code in wbs.marks:
                cause = f"{wbs.shown(code)} is an uncertain cell, which pairs only with another."
                remedy = "To pair it with a row or a risk, give its range on Added columns instead."
            places = [pair.where for codes, pair in wbs.pairs.items() if code in codes]
            for where in places + ([records.where(row, MOVES_WITH)] if element.group else []):
                self._inputs.problems.add(where, cause, remedy)

    def roll_up(
        self, program: Program, normal: NormalScores, stretches: Mapping[str, Floats]
    ) -> TreeTrials:
        """Rows share the cells' common factor, and so have the default correlation with them."""
        cells, chanced = sample_of(self._inputs), self.formulas.chanced
        luck = {
            code: generator(normal.seed, "occurs", code).permutation(midpoints(normal.trials))
            for code in chanced
        }

        shared = "cells" if cells and self.formulas.moved else ""
        in_step = self._in_step_with_cells() if shared else {}

        def rework(rows: Mapping[str, Floats]) -> Mapping[str, Floats]:
            for code, trials in in_step.items():
                rows[code][:] = trials
            worked = self.formulas.run(AllDraws(rows, cells, luck, normal.trials, stretches))
            self.outputs, self.years, self.cautions = worked.outputs, worked.years, worked.cautions
            return worked.rows

        impacts = {c: replace(program.elements[c], probability=1.0, is_moved=True) for c in chanced}
        nothing = ThreePoint(0, 0, 0)
        undrawn = {c: Element(nothing, is_moved=True, spent=program.spent[c]) for c in in_step}
        program = replace(program, elements={**program.elements, **impacts, **undrawn})
        return roll_up(program, replace(normal, factor_stream=shared), rework)

    def _in_step_with_cells(self) -> dict[str, Floats]:
        """A row that takes an output cell through From keeps the trials' order, as formulas do."""
        paired = {code for pair in self.own.pairs for code in pair}
        return {
            code: element.spread.trials
            for code, element in self.own.elements.items()
            if isinstance(element.spread, Drawn) and element.probability == 1
            if key(self._rows[code].source or "") in self._simulation.outputs
            if code not in paired and not element.group
        }
