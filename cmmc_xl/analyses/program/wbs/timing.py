"""What each row of the WBS and of Risks says of its appropriation, its years and its prices."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

import numpy as np

from cmmc_xl.analyses.core.money import schema
from cmmc_xl.analyses.core.money.kinds import PriceYear
from cmmc_xl.analyses.models.learning.model import item_names
from cmmc_xl.analyses.program.schema import amount_column
from cmmc_xl.analyses.program.tasks.schema import has_schedule
from cmmc_xl.analyses.program.wbs.fiscal_columns import (
    column_schedules,
    read_fiscal_columns,
    typed_spent,
)
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.row_prices import row_prices
from cmmc_xl.engine.years.phasing import YearShares, profile_shares
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import key

T = TypeVar("T")

_profile_shares = lru_cache(maxsize=1024)(profile_shares)


@dataclass(frozen=True)
class Timing:
    """One row, as it was typed."""

    records: Records
    row: int
    appropriation: str
    start: float | None
    duration: float | None
    profile: str | None
    price_year: PriceYear | None
    by_column: YearShares | None
    """The schedule that its fiscal-year columns give."""
    in_columns: float
    """What they add up to, unless they are percentages."""
    resumes: float | None = None
    """If its years are those of its tasks, when what is left of those begins."""

    @property
    def in_money_of_each_year(self) -> bool:
        return self.price_year is not None and self.price_year.year is None


@dataclass(frozen=True)
class Timings:
    """The rows' timings by code, and what each inherits."""

    rows: Mapping[str, Timing]
    lineage: Callable[[str], Iterator[str]]
    """That of the WBS."""

    def inherited(self, code: str, field: Callable[[Timing], T]) -> T | None:
        """The row's own entry, or else that of the nearest row above it that has one."""
        return next(filter(None, map(field, self._upwards(code))), None)

    def _upwards(self, code: str) -> Iterator[Timing]:
        return (self.rows[each] for each in self.lineage(code) if each in self.rows)

    def appropriation(self, code: str) -> str:
        return self.inherited(code, lambda row: row.appropriation) or ""

    def has_years(self, code: str) -> bool:
        """Whether the row itself says how it is spread."""
        row = self.rows.get(code)
        return row is not None and bool(row.by_column or row.start or row.duration or row.profile)

    def dated(self, code: str) -> Timing | None:
        """The nearest row, from this one upwards, that says when it starts."""
        return self.inherited(code, lambda row: row if row.by_column or row.start else None)

    def by_profile(self, code: str, dated: Timing) -> YearShares:
        assert dated.start
        year, late = divmod(dated.start, 1)
        duration = self._of_schedule(code, lambda row: row.duration) or 1
        shares = _profile_shares(self._profile(code), duration, late)
        return YearShares(int(year) + np.arange(len(shares)), shares)

    def in_words(self, code: str) -> str:
        """How a row is spread by its own years, or by those of a row above it."""
        dated = self.dated(code)
        if dated and dated.by_column:
            whose = "its" if dated is self.rows.get(code) else "its parent's"
            return f"By {whose} fiscal-year columns"
        return f"By the {self._profile(code)} profile"

    def _profile(self, code: str) -> str:
        return self._of_schedule(code, lambda row: row.profile) or "uniform"

    def _of_schedule(self, code: str, field: Callable[[Timing], T]) -> T | None:
        """As `inherited`, but a row with a start of its own takes nothing from another such row."""
        starts = 0
        for row in self._upwards(code):
            if row.start or row.by_column:
                starts += 1
            if starts < 2 and (value := field(row)):
                return value
        return None


@once
def read_timings(inputs: Inputs) -> Timings:
    """Read the rows' timings, noting any problems. Call it only where years are read."""
    wbs, rows = read_wbs(inputs), {}
    for records, places in by_table(wbs).items():
        likely = amount_column(records.spec)
        fiscal = read_fiscal_columns(inputs, records, likely, wbs.unit_setting)
        fractions = {row for code, row in places.items() if code in wbs.bases}
        spent = typed_spent(inputs, records, wbs.unit_setting)
        amounts = {row: wbs.amounts[code] for code, row in places.items() if code in wbs.amounts}
        schedules = column_schedules(
            records, fiscal, likely, {*places.values()}, fractions, spent, amounts
        )
        typed = list(zip(*map(records.column, schema.PHASING_COLUMNS[:-1]), strict=True))
        prices = row_prices(inputs, records, wbs.records)
        for code, row in places.items():
            appropriation, start, duration, end, profile = typed[row]
            by_column = schedules.get(row) or _while_zero(inputs, code, start)
            if end and not by_column:
                duration = _until(records, row, start, duration, end)
            place = fiscal.rows[records.lines[row]]
            total = 0.0 if fiscal.percentages[place] else float(fiscal.values[place].sum())
            rows[code] = Timing(
                records, row, appropriation, start, duration, profile, prices[row], by_column, total
            )
    timings = Timings(rows, wbs.lineage)
    for code in rows:
        _check_one_way(timings, code)
    if has_schedule(inputs) and inputs.setting(schema.BASE_YEAR):
        rows |= _by_tasks(inputs, timings)
    return timings


def _by_tasks(inputs: Inputs, timings: Timings) -> dict[str, Timing]:
    """A cost that states no years, and has none from above, takes those of its tasks."""
    # Imported here, so that a WBS with no schedule does not load its engine.
    from cmmc_xl.analyses.program.wbs.followers import rows_followed
    from cmmc_xl.analyses.program.wbs.ties import in_fiscal_years, priced, ties_of, whole_as_priced

    wbs, found = read_wbs(inputs), {}
    for code, tie in ties_of(inputs).items():
        has_lots = key(wbs.rows[code].source or "") in item_names(inputs)
        is_a_cost = wbs.is_a_cost(code) and code not in rows_followed(inputs)
        if code in timings.rows and is_a_cost and not (has_lots or timings.dated(code)):
            start, finish = in_fiscal_years(inputs, whole_as_priced(inputs, tie.span)).tolist()
            resumes = float(in_fiscal_years(inputs, priced(inputs, tie.span).start))
            row = timings.rows[code]
            found[code] = replace(
                row,
                start=start,
                duration=row.duration or max(finish - start, 1e-6),
                resumes=resumes,
            )
    return found


def _until(
    records: Records, row: int, start: float | None, duration: float | None, end: int
) -> float | None:
    """The years from a start to the end of the last year."""
    if start is None:
        records.problem(row, schema.START_YEAR, "The row has an end but no start.", "Fill it in.")
    elif not 0 < end + 1 - start <= schema.MAX_YEARS:
        cause = f"FY{end} is not within {schema.MAX_YEARS} years after the start, FY{start:g}."
        records.problem(row, schema.END_YEAR, cause, "Correct one of the two.")
    elif duration and math.ceil(start + duration) != end + 1:
        cause = f"{duration:g} years from FY{start:g} do not end in FY{end}."
        records.problem(row, schema.END_YEAR, cause, "Give either Years or the end.")
    else:
        return duration or end + 1 - start
    return duration


def _while_zero(inputs: Inputs, code: str, start: float | None) -> YearShares | None:
    """A row of years that are all zero has no shares, but may cost something in some trials."""
    wbs = read_wbs(inputs)
    if start or code not in wbs.links or wbs.amounts.get(code) != 0:
        return None
    from cmmc_xl.analyses.program.wbs.year_cells import open_years

    years = open_years(inputs, wbs.links[code])
    return YearShares(np.array(years), np.full(len(years), 1 / len(years))) if years else None


def by_table(wbs: Wbs) -> dict[Records, dict[str, int]]:
    """WBS and Risks, each with the row of each of its codes."""
    tables: dict[Records, dict[str, int]] = {}
    for code, (records, row) in wbs.places.items():
        tables.setdefault(records, {})[code] = row
    return tables


def _check_one_way(timings: Timings, code: str) -> None:
    """Start year and Years may describe a row's fiscal-year columns, but not contradict them."""
    row = timings.rows[code]
    if row.by_column:
        first, last = row.by_column.years.min(), row.by_column.years.max()
        start = row.start or first
        if row.profile or int(start) > first or (row.duration and start + row.duration <= last):
            cause = "This row is spread both by its fiscal-year columns and by a profile."
            remedy = "Clear those columns, or clear Start year, Years and Profile."
            column = schema.PROFILE if row.profile else schema.START_YEAR
            row.records.problem(row.row, column, cause, remedy)
    elif (row.duration or row.profile) and (dated := timings.dated(code)) and dated.by_column:
        cause = "Start year is blank, and the row above is spread by fiscal-year columns."
        remedy = "Fill it in, or clear Years and Profile to follow that row."
        row.records.problem(row.row, schema.START_YEAR, cause, remedy)
