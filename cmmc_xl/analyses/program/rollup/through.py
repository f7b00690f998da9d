"""Puts the rows' draws, the uncertain cells and the risks through the workbook's own formulas.

Each trial is what the workbook would show with its draws typed in, and each risk added to the cells
of the element that it falls on. Rows come in and go out as their costs to go.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from cmmc_xl.analyses.core.ranges.bounds import TypedRange
from cmmc_xl.analyses.core.ranges.reader import RangeRow
from cmmc_xl.analyses.program.following.input_values import kept_values
from cmmc_xl.analyses.program.following.links import Role
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.rollup.years.moved import MovedYears
from cmmc_xl.analyses.program.rollup.years.moving import RowYears, row_years
from cmmc_xl.analyses.program.uncertain.calculating import flowed, on_top, saved_amount
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.uncertain.network import CHANCE, OUTPUT, RATE, code_in
from cmmc_xl.analyses.program.uncertain.under_way import spent_in_cell
from cmmc_xl.analyses.program.wbs.growing import slipping_rows
from cmmc_xl.analyses.program.wbs.own_draws import RowDraws
from cmmc_xl.analyses.program.wbs.price_factors import PriceFactors, price_factors
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.spent import spending_of
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.rollup.simulate import Program, amount_in
from cmmc_xl.inputs.reader import Inputs

_NOISE = 1e-9


@dataclass(frozen=True)
class AllDraws:
    rows: Mapping[str, Floats]
    """Each row's own. A risk that is in `luck` has its impact here, whether or not it occurs."""
    cells: Mapping[str, Floats]
    luck: Mapping[str, Floats]
    """Such a risk occurs where this is below its probability."""
    trials: int
    stretches: Mapping[str, Floats]
    """What each row that grows with time is multiplied by."""


@dataclass(frozen=True)
class Reworked:
    rows: dict[str, Floats]
    """Those that formulas move."""
    outputs: dict[str, Floats]
    """Those that rows or risks move."""
    cells: Mapping[str, Floats]
    cautions: list[str]
    years: MovedYears


def rows_with_factors(inputs: Inputs) -> dict[str, TypedRange]:
    """The rows whose draws multiply their formulas, as those give zero for now."""
    network, found = read_simulation(inputs).network, {}
    for code in {*network.drawn} & {*network.moved} - network.scaled.keys():
        typed = read_wbs(inputs).rows[code].typed
        if typed and typed.factors:
            found[code] = typed.around_one
    return found


class Formulas:
    def __init__(self, inputs: Inputs, program: Program, rows: Mapping[str, RangeRow]) -> None:
        """`rows` have the rates that bring them to the unit and the prices of the total."""
        self._inputs, self._program, self._rows = inputs, program, rows
        self._wbs, self._simulation = read_wbs(inputs), read_simulation(inputs)
        self._network = network = self._simulation.network
        self._moved = set(network.moved)
        self._changed = self._moved & {*network.drawn, *network.scaled, *network.years}
        """The rows whose amounts are read off their cells once a trial has changed those."""
        self._factors = rows_with_factors(inputs)
        self.moved = sorted(set(map(code_in, self._moved)))
        """The rows that formulas move."""
        self._outputs = [OUTPUT + name for name in network.joint]
        self.behind = network.flow.groups_behind([*network.moved, *self._outputs])
        self.risks = {code: risks for code, risks in network.risks.items() if code in self.behind}

    @cached_property
    def chanced(self) -> list[str]:
        """The risks whose occurrence is drawn apart, as cells give their chance or whole impact."""
        found = []
        for code in self.moved:
            is_given = code in self._moved and (
                not self._usual[code] or code in self._simulation.repeated
            )
            if CHANCE + code in self._moved or (self._rows[code].probability < 1 and is_given):
                found.append(code)
        return found

    def run(self, draws: AllDraws, errors_as_nan: bool = False) -> Reworked:
        """A risk that is a share of a row, or that reads one, takes it before any risk is added."""
        risks = (
            [code for code, row in self._rows.items() if row.probability < 1] if self.risks else []
        )
        risks += [code for each in self.risks.values() for code in each]
        before: dict[str, Floats] = {}
        if not {*self.moved, *self._wbs.bases}.isdisjoint(risks):
            before = self._pass(draws, {}, errors_as_nan).rows
        rows, added = {**draws.rows, **before}, {}
        for code, own in self.risks.items():
            amounts = (share * amount_in(self._program, rows, risk) for risk, share in own.items())
            added[code] = reduce(np.add, amounts) / self._scale(code)
        worked = self._pass(draws, added, errors_as_nan)
        return replace(worked, rows=worked.rows | {c: before[c] for c in risks if c in before})

    def _pass(self, draws: AllDraws, added: Mapping[str, Floats], errors_as_nan: bool) -> Reworked:
        network, years = self._network, MovedYears(draws.trials, slipping_rows(self._inputs))
        by_years: dict[str, Floats] = {}
        on_past = self._rates_on_the_past(draws)

        def for_cells(key: str, to_go: Floats, part: slice) -> Floats:
            amount = to_go + self._spent[key] if key in self._spent else to_go
            return amount + added[key][part] if key in added else amount

        def left(key: str, amount: Floats, part: slice) -> Floats:
            amount = amount - on_past[key][part] if key in on_past else amount
            to_go = self._to_go(key, amount, draws, part)
            return to_go * draws.stretches[key][part] if key in draws.stretches else to_go

        def change(key: str, amount: Floats, part: slice) -> Floats:
            return for_cells(key, left(key, amount, part), part)

        def by_year(code: str, amount: Floats, part: slice, cells: Floats) -> Floats:
            to_go = left(code, amount, part)
            final = to_go * self._scale(code)
            if row := self.years[code]:
                shares, drift = self._shares(code, row, cells)
                final *= drift
                years.add(code, row.appropriation, row.years, shares * final, part)
                to_go = to_go * drift if code in self._wbs.repriced else to_go
            by_years.setdefault(code, np.empty(draws.trials))[part] = final
            return for_cells(code, to_go, part)

        keys = [*network.moved, *self._outputs]
        run, cells = flowed(
            self._simulation, keys, draws.cells, change, draws.trials, errors_as_nan, by_year
        )
        for code in on_past.keys() - {*network.drawn}:
            run.sums[code] = run.sums[code] - on_past[code]
        rows = {c: self._row(c, run.sums, draws, added) for c in self.moved if c not in by_years}
        for code in draws.stretches.keys() - self._changed:
            rows[code] = rows.get(code, draws.rows[code]) * draws.stretches[code]
        outputs = {name: run.sums[OUTPUT + name] for name in network.joint}
        return Reworked(rows | by_years, outputs, cells, run.cautions, years)

    def _rates_on_the_past(self, draws: AllDraws) -> dict[str, Floats]:
        """For each fee, what its uncertain rates would add to the part of it that is spent.

        That is found with every row held at its usual amount.
        """
        fees = [c for c in self.moved if c in self._wbs.derived and self._program.spent[c]]
        if not fees or not self._network.typed:
            return {}
        alone = {code: np.empty(draws.trials) for code in fees}

        def held(key: str, amount: Floats, part: slice) -> Floats:
            if key in alone:
                alone[key][part] = amount
            return np.full_like(amount, self._usual[key]) if key in self._wbs.rows else amount

        run, _ = flowed(self._simulation, fees, draws.cells, held, draws.trials, True)
        found: dict[str, Floats] = {}
        for code in fees:
            amounts = alone[code] if code in self._network.drawn else run.sums[code]
            spent = self._spent.get(code, self._program.spent[code] / self._scale(code))
            closed = self._in_closed_cells(code)
            if usual := self._usual[code] - closed:
                found[code] = np.nan_to_num((spent - closed) * ((amounts - closed) / usual - 1))
        return found

    def _to_go(self, key: str, amount: Floats, draws: AllDraws, part: slice) -> Floats:
        """A group's cost to go in the money of its cells, from what its formulas give."""
        network, name = self._network, self._network.scaled.get(key)
        if key in self._wbs.repriced and not self._usual.get(key):
            amount = amount * self._repricing(key)  # It has no amount of its own to carry that.
        if name in self._simulation.factors:
            return amount * draws.cells[name or ""][part]
        if key in self._factors and name is None:
            return amount * draws.rows[key][part]
        if name:
            spent = spent_in_cell(self._inputs, name)
            own = (draws.cells[name][part] - spent) * self._repricing(key)
        elif key in network.drawn or key in network.years:
            own = draws.rows[key][part] / self._scale(key)
        else:
            return amount - self._spent[key] if key in self._spent else amount
        return self._on_top(key, own, amount)

    def _on_top(self, key: str, own: Floats, amount: Floats) -> Floats:
        """Its own cost to go, moved as far as the part of its formulas that is not past."""
        if key in self._wbs.reserves and key not in self._spent:
            return own
        if key not in self._spent:
            return on_top(own, amount, self._usual[key])
        past = self._past(key)
        usual = self._usual[key] - past
        if abs(usual) <= _NOISE * abs(past):
            if key in self._drawing:
                return own + np.where(amount > past, amount - past, 0.0) * self._repricing(key)
            has_open_years = key in self._network.years or key not in self._wbs.rows
            return own + (amount - self._usual[key]) if has_open_years else own
        return own * np.maximum((amount - past) / usual, 0)

    def _past(self, key: str) -> float:
        """What its formulas give for the past alone. A sum or a fee reads rows that hold theirs.

        A row's own draw is for all of it, as Min and Max are.
        """
        if key in self._wbs.derived or key not in self._wbs.rows or key in self._drawing:
            return self._spent[key]
        return self._in_closed_cells(key)

    @cached_property
    def _drawing(self) -> Collection[str]:
        return RowDraws(self._inputs, self._wbs).private(self._spent).keys()

    def _in_closed_cells(self, key: str) -> float:
        link, closed = self._wbs.links[key], self._network.closed.get(key, ())
        terms = dict([*link.amount, *link.parts]).items()
        return math.fsum(w * workbook(self._inputs).number(c) for c, w in terms if c in closed)

    def _shares(self, code: str, row: RowYears, cells: Floats) -> tuple[Floats, Floats | float]:
        """Those of base-year money, and how far the years have moved the row's price factor."""
        shares = row.shares(cells)
        if row.deflators is None:
            return shares, 1.0
        shares *= row.deflators[:, None]
        factor = shares.sum(axis=0)
        shares /= factor
        usual = price_factors(self._inputs).get(code)
        return shares, factor / usual.to_go if usual else 1.0

    @cached_property
    def years(self) -> dict[str, RowYears | None]:
        years = self._network.years.items()
        return {code: row_years(self._inputs, code, cells) for code, cells in years}

    @cached_property
    def _spent(self) -> dict[str, float]:
        """In the money of its cells, for each row and sum that has spent anything."""
        wbs, spent, found = self._wbs, self._program.spent, {}
        for code in {*self.moved, *self.behind} & wbs.links.keys():
            if not spent[code] or wbs.links[code].role is Role.DIFFERENCE:
                continue
            if code in wbs.rows:
                factors = price_factors(self._inputs).get(code, PriceFactors())
                is_as_typed = code not in wbs.repriced
                amount = spent[code] * (factors.to_go / factors.spent if is_as_typed else 1)
            else:
                rows = (each for each in wbs.descendants(code) if each in wbs.rows)
                amount = math.fsum(map(self._spent_as_read, rows))
            found[code] = amount / self._scale(code)
        return found

    def _spent_as_read(self, code: str) -> float:
        """In the prices that the row's cells are given."""
        if code in self._wbs.repriced or code in self._wbs.follow_prices:
            return self._program.spent[code]
        return spending_of(self._inputs, code).spent if code in self._wbs.links else 0.0

    def _row(
        self, code: str, sums: dict[str, Floats], draws: AllDraws, added: Mapping[str, Floats]
    ) -> Floats:
        amount = draws.rows[code]
        if code in sums:
            amount = self._amount(code, sums.pop(code), amount, added)
        if RATE + code in sums:
            amount = amount * sums[RATE + code] / self._usual[RATE + code]
        if code in draws.luck:
            chance: Floats | float = self._rows[code].probability
            if CHANCE + code in sums:
                usual = self._usual[CHANCE + code]
                chance = sums[CHANCE + code] * (chance / usual if usual else 1)
            amount = np.where(draws.luck[code] < chance, amount, 0.0)
        return amount

    def _amount(self, code: str, cells: Floats, own: Floats, added: Mapping[str, Floats]) -> Floats:
        """A row's amount from that of its cells. The risks added to those are rows of their own."""
        scale, role = self._scale(code), self._wbs.links[code].role
        if role is Role.DIFFERENCE:
            parent = self._wbs.sum_over(code)
            risks = added[parent] * self._wbs.links[parent].weight if parent in added else 0.0
            return own + (cells - risks - self._usual[code]) * scale
        if code in self._network.drawn or code in self._network.scaled:
            return (cells - added.get(code, 0.0) - self._spent.get(code, 0.0)) * scale
        return self._on_top(code, own / scale, cells - added.get(code, 0.0)) * scale

    def _scale(self, code: str) -> float:
        """What turns the amount of its cells into the unit and the prices of the total."""
        rate = self._rows[code].rate if code in self._rows else self._wbs.factor
        return self._per_cell[code] * rate / self._repricing(code)

    def _repricing(self, code: str) -> float:
        """The factor to base-year prices, for a row whose cells are given those."""
        factors = price_factors(self._inputs).get(code)
        return factors.to_go if factors and code in self._wbs.repriced else 1.0

    @cached_property
    def _per_cell(self) -> dict[str, float]:
        """What turns the amount of its cells into the table's, as a format may show thousands."""
        today, found = read_wbs(self._inputs.today).amounts, {}
        for code in {*self.moved, *self.behind} & self._wbs.links.keys():
            link = self._wbs.links[code]
            saved = saved_amount(self._inputs, code) if link.role is Role.ROW else 0.0
            found[code] = today[code] / saved if saved and today.get(code) else link.weight
        return found

    @cached_property
    def _usual(self) -> dict[str, float]:
        """What each formula gives with the workbook's own values, or with those of a baseline."""
        inputs, network = self._inputs, self._network
        saved = {key: saved_amount(inputs, key) for key in {*network.moved, *self.behind}}
        today, amounts = read_wbs(inputs.today).amounts, self._wbs.amounts
        for key in saved.keys() & self._wbs.links.keys() if self._wbs.zeroed else ():
            if self._wbs.links[key].role is Role.DIFFERENCE:
                # The saved sum still has the rows that are left out, which are no difference.
                saved[key] = today.get(key, 0.0)
        typed = {*network.typed.values(), *network.zeros, *network.held}
        kept = {
            cell: np.full(1, value) for cell, value in kept_values(inputs).items() if cell in typed
        }
        kept |= dict.fromkeys(self._wbs.absent, np.zeros(1))
        if amounts == today and not kept:
            return saved
        usual = {}

        def as_kept(key: str, calculated: Floats, _: slice) -> Floats:
            usual[key] = float(calculated[0])
            if key in amounts and (saved[key] or not today.get(key)):
                return np.full(1, amounts[key] / self._per_cell[key])
            return calculated

        run = network.flow.run(network.moved, kept, as_kept, 1)
        return saved | {key: float(values[0]) for key, values in run.sums.items()} | usual
