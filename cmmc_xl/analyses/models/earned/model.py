"""Reads a history of earned value, for the program or by element.

Rules: Earned value
- The status date is the setting, or else the last date on which EV or AC moved. A month alone is
  its last day. Figures are by period if their header or the setting says so.
- The start is the plan's last date at zero, or else when its average pace would have begun. A plan
  that reaches 90% of the BAC is extended to the whole.
- Elements are added up. A parent's or a total's rows must equal theirs within 0.5%, and management
  reserve is left out.
- Amounts are in the money of the day, so beside inflation a row that takes them needs its years and
  a `Price year` of TY.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

import numpy as np

from cmmc_xl.analyses.core.money.prices import cost_unit_setting
from cmmc_xl.analyses.core.money.schema import STATUS_DATE
from cmmc_xl.analyses.core.settings import COST_UNIT, UNIT
from cmmc_xl.analyses.models.earned import schema as t
from cmmc_xl.analyses.models.earned.sums import parts_by_name
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.years.earned_value import NEARLY_PLANNED, Progress, combined
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.grid import split_unit
from cmmc_xl.inputs.meaning import units_in_titles
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.sums import is_only_total_label
from cmmc_xl.inputs.typed import key, quote
from cmmc_xl.inputs.units import is_unit, names_only_prices

_RESERVE = re.compile(r"(management|mgmt\.?) reserve( \(mr\))?|mr", re.I)
_ROUNDING = 0.005
"""The share by which figures that were rounded apart may differ."""
_PERIOD_IN_BRACKETS = re.compile(r"period|month|week|incremental|^cur(rent)?\.?$", re.I)
_IF_BY_PERIOD = f'If each figure is for its own period, set {t.FIGURES.header} to "{t.BY_PERIOD}".'


@dataclass(frozen=True)
class Account:
    """An element's history, or the whole program's."""

    name: str
    progress: Progress
    own_figure: float | None
    """The contractor's latest estimate at completion."""


@dataclass(frozen=True)
class Contract:
    whole: Account
    elements: Mapping[str, Account]
    """By the key of each name. There are none for a history of the whole alone."""
    unit: str


@dataclass(frozen=True)
class _Series:
    """One measure's figures, by row of the table. A blank is NaN."""

    column: Column
    values: Floats
    is_by_period: bool


@once
def read_contract(inputs: Inputs) -> Contract:
    """Raises `InputError` with every problem."""
    records = inputs.table(t.HISTORY)
    reader = _Reader(inputs, records)
    inputs.problems.raise_any()
    status = reader.end_at_status_date()
    rows = defaultdict[str, list[int]](list)
    for row in sorted(range(len(records)), key=reader.days.__getitem__):
        name = reader.names[row]
        if _RESERVE.fullmatch(name):
            records.without({row: "Management reserve is no part of the work that is measured."})
        else:
            rows["" if is_only_total_label(name) else key(name)].append(row)
    if len(rows) > t.MAX_ELEMENTS:
        cause = f"There are {len(rows):,} elements, and the limit is {t.MAX_ELEMENTS}."
        inputs.problems.add(records.where_header(t.ELEMENT), cause, "Report at a higher level.")
        inputs.problems.raise_any()
    accounts = {name: reader.account(own, status) for name, own in rows.items()}
    inputs.problems.raise_any()
    read = {name: account for name, account in accounts.items() if account}
    parts = parts_by_name({name: (each.name, each.progress) for name, each in read.items()})
    elements = {name: read[name] for name in read if name not in parts}
    if not any(account.progress.actual.any() for account in read.values()):
        cause = "No row has any actual cost yet, so there is nothing to forecast from."
        inputs.problems.add(records.where_header(reader.actual.column), cause, "Fill in EV and AC.")
    for name, own in parts.items():
        reader.check_sum(rows[name], read[name], [elements[part] for part in own])
    inputs.problems.raise_any()
    if "" in elements:
        return Contract(elements[""], {}, reader.unit)
    whole = next((read[name] for name, own in parts.items() if len(own) == len(elements)), None)
    return Contract(_sum_of([*elements.values()], whole), elements, reader.unit)


def _sum_of(elements: Sequence[Account], stated: Account | None) -> Account:
    """An element that has no EAC counts at its BAC before it begins, and at its AC once done."""
    figures = [_own_or_plain(element) for element in elements]
    is_given = any(element.own_figure for element in elements) and None not in figures
    own = math.fsum(filter(None, figures)) if is_given else None
    progress = combined([element.progress for element in elements])
    if stated and len(stated.progress.plan) and not len(progress.plan):
        progress = replace(progress, plan_days=stated.progress.plan_days, plan=stated.progress.plan)
    return Account("", progress, stated.own_figure or own if stated else own)


def _own_or_plain(element: Account) -> float | None:
    progress = element.progress
    if element.own_figure is not None:
        return element.own_figure
    if not progress.left:
        return progress.spent
    return None if progress.actual.any() else progress.budget


class _Reader:
    def __init__(self, inputs: Inputs, records: Records) -> None:
        self._inputs, self._records = inputs, records
        amounts = (t.BUDGET, *t.ACTUAL, *t.EARNED)
        stated = next(filter(is_unit, map(records.stated_unit, amounts)), "")
        titled = [unit for unit in units_in_titles(records) if not names_only_prices(unit)]
        if not stated and titled:
            stated = titled[0]
            records.assumed_units |= {column.header: stated for column in t.AMOUNTS}
        self.unit: str = inputs.setting(COST_UNIT) or stated or inputs.setting(UNIT)
        self._setting = cost_unit_setting(inputs)
        self._by_period = inputs.setting(t.FIGURES) == t.BY_PERIOD
        days: list[date | None] = records.column(t.DATE)
        self.days = np.array([day.toordinal() if day else np.nan for day in days], float)
        self.names = [name or "" for name in records.column(t.ELEMENT)]
        self.planned, self.earned, self.actual = map(self._series, (t.PLANNED, t.EARNED, t.ACTUAL))
        self._budgets, self._own = map(self._amounts, (t.BUDGET, t.OWN_FIGURE))
        for column in self.earned.column, self.actual.column, t.BUDGET:
            records.require(column)
        self._status: date | None = inputs.setting(STATUS_DATE)

    def end_at_status_date(self) -> float:
        """Blank what is after it, and return it.

        Formulas often fill the months to come with zeros or with the last figure, so it is the last
        date on which any EV or AC moved, unless the setting gives a later one or an earlier.
        """
        moved, before = [], dict[tuple[str, Column], float]()
        for row in np.argsort(self.days, kind="stable").tolist():
            for series in self.earned, self.actual:
                value, own = series.values[row], (key(self.names[row]), series.column)
                if value and not np.isnan(value):
                    if series.is_by_period or value != before.get(own):
                        moved.append(self.days[row])
                    before[own] = value
        status = float(self._status.toordinal() if self._status else max(moved, default=np.inf))
        if status < max(moved, default=status):
            caution = "Earned value has figures after Status date in Settings, which are not used."
            self._inputs.cautions[caution] = None
        later = (self.days > status) & ~(
            np.isnan(self.earned.values) & np.isnan(self.actual.values)
        )
        for row in np.flatnonzero(later).tolist():
            self._records.remark(row, "It is after the status date, so only its PV is read.")
        for values in self.earned.values, self.actual.values, self._own:
            values[self.days > status] = np.nan
        return status

    def _amounts(self, column: Column) -> Floats:
        return np.array(self._records.column(replace(column, unit=self._setting), self.unit), float)

    def _series(self, pair: tuple[Column, Column]) -> _Series:
        running, periodic = pair
        records = self._records
        if records.has(periodic) and not records.has(running):
            return _Series(periodic, self._amounts(periodic), True)
        records.pass_over(periodic, f"{running.header} has the same figures, to date.")
        is_marked = _PERIOD_IN_BRACKETS.search(split_unit(records.title(running))[1])
        return _Series(running, self._amounts(running), self._by_period or bool(is_marked))

    def account(self, rows: list[int], status: float) -> Account | None:
        """`rows` are in the order of their dates. None once a problem has been noted."""
        records, count = self._records, len(self._records.problems.found)
        self._check_rows(rows)
        budgets = [row for row in rows if not np.isnan(self._budgets[row])]
        if not budgets:
            records.problem(rows[-1], t.BUDGET, "No row gives its BAC.", "Fill it in.")
        if len(records.problems.found) > count:
            return None
        dated, planned = (
            [r for r in rows if not np.isnan(s.values[r])] for s in (self.earned, self.planned)
        )
        earned, actual = (self._to_date(series, dated) for series in (self.earned, self.actual))
        plan = self._to_date(self.planned, planned)
        in_force = [row for row in budgets if self.days[row] <= status] or budgets[:1]
        budget = float(self._budgets[in_force[-1]])
        self._check_within(budget, dated[-1:], earned[-1:], self.earned)
        self._check_within(
            max(budget, self._budgets[budgets[-1]]), planned[-1:], plan[-1:], self.planned
        )
        stops_short = (
            plan.max(initial=0) < NEARLY_PLANNED * budget and not self.planned.is_by_period
        )
        if stops_short and math.isclose(plan.sum(), budget, rel_tol=1e-4):
            cause = "The plan's figures add up to the BAC, as figures by period would."
            records.problem(planned[-1], self.planned.column, cause, _IF_BY_PERIOD)
        days = self.days[dated]
        if not dated:  # An element that has not begun stands at zero from the first date.
            days, earned, actual = self.days.min(keepdims=True), np.zeros(1), np.zeros(1)
        progress = Progress(days, earned.clip(max=budget), actual, budget, self.days[planned], plan)
        own = self._own[rows][~np.isnan(self._own[rows])]
        return Account(self.names[rows[0]], progress, float(own[-1]) if len(own) else None)

    def _check_rows(self, rows: Sequence[int]) -> None:
        records = self._records
        for earlier, row in pairwise(rows):
            if self.days[row] == self.days[earlier]:
                cause = f"This date is also at {records.where(earlier, t.DATE)}."
                records.problem(row, t.DATE, cause, "Keep one row, or give each its WBS element.")
        for row in rows:
            blank = [s.column for s in (self.earned, self.actual) if np.isnan(s.values[row])]
            if len(blank) == 1:
                cause = f"{blank[0].header} is blank, though the row has the other of EV and AC."
                records.problem(
                    row, blank[0], cause, "Fill it in, or clear both for a date to come."
                )

    def _to_date(self, series: _Series, rows: Sequence[int]) -> Floats:
        values = series.values[[*rows]]
        values = np.cumsum(values) if series.is_by_period else values
        before = np.append(0, values[:-1])
        for place in np.flatnonzero(values < before - 1e-9 * np.abs(before))[:1].tolist():
            cause = (
                f"{series.column.header} runs backwards here, from {before[place]:,.10g} to "
                f"{values[place]:,.10g} to date."
            )
            remedy = (
                "Put a correction in the period that it corrects, and leave dates to come blank."
            )
            remedy += "" if series.is_by_period else f" {_IF_BY_PERIOD}"
            self._records.problem(rows[place], series.column, cause, remedy)
        return values

    def _check_within(
        self, budget: float, rows: Sequence[int], values: Floats, series: _Series
    ) -> None:
        for row, value in zip(rows, values.tolist(), strict=True):
            if value > (1 + _ROUNDING) * budget:
                cause = (
                    f"{series.column.header} comes to {value:,.10g} by this date, which is more "
                    f"than the BAC of {budget:,.10g}."
                )
                self._records.problem(row, series.column, cause, "Correct one of the two.")

    def check_sum(self, rows: Sequence[int], account: Account, parts: Sequence[Account]) -> None:
        """The rows of a parent or of the whole count once, as their elements."""
        own, added = account.progress, combined([part.progress for part in parts])
        pairs = {"BAC": (own.budget, added.budget), "AC": (own.spent, added.spent)}
        pairs["EV"] = float(own.earned[-1]), float(added.earned[-1])
        for header, (stated, total) in pairs.items():
            if not math.isclose(stated, total, rel_tol=_ROUNDING):
                name = quote(account.name) if account.name else "the whole"
                cause = (
                    f"The {header} of {name} is {stated:,.10g}, but its elements' is {total:,.10g}."
                )
                remedy = "Give what is missing as an element of its own, or keep only one level."
                self._records.problem(rows[-1], t.ELEMENT, cause, remedy)
                return
        for row in rows:
            self._records.remark(row, "A sum of other elements, which count in its place.")
