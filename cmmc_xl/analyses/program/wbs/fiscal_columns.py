"""An office's own column per fiscal year, holding each row's shares or amounts."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from cmmc_xl.analyses.core.money.kinds import AMOUNT_OR_DASH, is_dash
from cmmc_xl.analyses.core.money.periods import Period, periods, without_old_plans
from cmmc_xl.analyses.core.money.schema import ACTUALS_THROUGH, BASE_YEAR, SPENT
from cmmc_xl.analyses.core.ranges.schema import CHANCE, LIKELY, RATE
from cmmc_xl.analyses.program.schema import POINT
from cmmc_xl.cells.values import Cell, Percent
from cmmc_xl.engine.arrays import Flags, Floats
from cmmc_xl.engine.years.phasing import YearShares
from cmmc_xl.inputs.declare import FRACTION, NUMBER, Column
from cmmc_xl.inputs.grid import header_key, split_unit
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import has_percent_sign, is_blank, key, number, number_in, quote, shown
from cmmc_xl.inputs.units import conversion, has_prices

_LARGEST_ROUNDING = 0.02
"""The share of a row's sum that rounding may explain.

Shares of 0.4 and 0.5 may be rounded ones, but a year is likelier missing.
"""
_MATTERS = 1e-3
_WHOLE = re.compile(r"total(cost|program)?|eac|(estimate|cost)?atcompletion")


@dataclass(frozen=True)
class FiscalColumns:
    columns: dict[int, Column]
    """By year, from left to right."""
    rows: dict[int, int]
    """The row of the arrays for each of the table's lines."""
    values: Floats
    """A column per year, with zero for a blank. Amounts are in the unit of Most likely."""
    typed: Flags
    """The rows that have a number in any of the columns."""
    percentages: Flags
    """The rows whose numbers are typed as percentages."""


def _share_or_amount(cell: Cell, unit: str) -> float | None:
    if is_dash(cell):
        return None
    if has_percent_sign(cell) or "%" in unit:
        return Percent(FRACTION.parse(cell, unit))
    return number(cell, unit)


_SHARE_OR_AMOUNT = replace(NUMBER, described="a share or an amount", parse=_share_or_amount)


def headed_periods(inputs: Inputs, records: Records) -> dict[str, Period]:
    """By title, the columns headed "FY27", 2029, "FY25 actual", "Prior years" or "To complete"."""
    header, grid = records.header, records.grid
    ours = header.ours(records.spec)
    titles = ["" if index in ours else title for index, title in enumerate(header.titles)]
    above = [*grid.rows_above, *grid.rows[: header.row]][-1:]
    found = periods(titles, [*map(shown, *above or [[]])], inputs.setting(BASE_YEAR) or 2020)
    body = grid.rows[header.row + 1 :]
    # A column that waits for a year's actuals has not closed that year.
    empty = [i for i in found if found[i].is_actual and all(is_blank(row[i]) for row in body)]
    found = {i: period for i, period in found.items() if i not in empty or not period.is_dated}
    _refuse_split_years(records, found, inputs.setting(ACTUALS_THROUGH) or 0)
    return {titles[index]: period for index, period in without_old_plans(found).items()}


def _refuse_split_years(records: Records, found: Mapping[int, Period], through: int) -> None:
    """Only a formula that adds two columns of one year could show that they are its parts."""
    last = max((p.year or 0 for p in found.values() if p.is_actual and p.is_dated), default=None)
    is_typed = not records.grid.settled
    for index, period in found.items():
        is_beside = period.word and not period.is_actual and period.year == last
        is_open = period.is_actual and period.is_dated and 0 < through < (period.year or 0)
        if period.is_part or (is_beside and (last or 0) > through) or (is_open and is_typed):
            records.problems.add(
                records.grid.where(records.header.row, index),
                f"FY{period.year} is split between what is spent and what is planned.",
                "If it is closed, say so in Actuals through. If not, give the whole year in one "
                "column, and all that is spent so far under Spent.",
            )
            return


def _column(title: str, period: Period, unit: Column | None) -> Column:
    """A year keeps its name once it is marked as actual, so that a baseline knows it."""
    return Column(period.name, _SHARE_OR_AMOUNT, "", aliases=[title], unit=unit)


def _year_columns(inputs: Inputs, records: Records, unit: Column | None) -> dict[int, Column]:
    """By year. There are none where all are actuals, as those then say only what is spent."""
    headed = headed_periods(inputs, records)
    found: dict[int, Column] = {}
    for title, period in headed.items() if _has_a_plan(records, headed) else ():
        column = _column(title, period, unit)
        if period.year and (first := found.setdefault(period.year, column)) is not column:
            cause = f"{quote(title)} and {quote(first.aliases[0])} are the same fiscal year."
            inputs.problems.add(records.where_header(column), cause, "Rename or remove one.")
    return found


def _has_a_plan(records: Records, headed: Mapping[str, Period]) -> bool:
    """Whether the columns can hold all of a row's amount."""
    has_years = any(period.year for period in headed.values())
    is_open = any(not period.is_actual for period in headed.values())
    return has_years and (is_open or records.grid.settled)


def _sums_of(records: Records, columns: Iterable[Column], unit: str) -> list[float | None]:
    values = [records.column(replace(column, kind=AMOUNT_OR_DASH), unit) for column in columns]
    rows = ([value for value in row if value is not None] for row in zip(*values, strict=True))
    return [math.fsum(row) if row else None for row in rows] or [None] * len(records)


def typed_spent(inputs: Inputs, records: Records, setting: Column | None) -> list[float | None]:
    """Each row's Spent or, with no such column, the sum of any columns of actuals alone.

    It is in the unit of Most likely.
    """
    if SPENT not in records.spec.columns:
        return [None] * len(records)
    unit, headed = _money(records, setting), headed_periods(inputs, records)
    if records.has(SPENT) and not _holds_amounts(records):
        records.pass_over(SPENT, "It holds no amounts, so it is taken to be your own.")
        if key(records.title(SPENT)) == key(SPENT.header):
            inputs.cautions["The column Spent was not used, as it holds no amounts."] = None
    elif records.has(SPENT):
        return _sums_of(records, [replace(SPENT, unit=setting)], unit)
    if _has_a_plan(records, headed) or records.grid.settled:
        return [None] * len(records)
    actuals = [_column(t, period, setting) for t, period in headed.items() if period.is_actual]
    if not actuals:
        return [None] * len(records)
    sums = _sums_of(records, actuals, unit)
    records.substitute(SPENT, dict(enumerate(sums)))
    for column in actuals:
        records.pass_over(column, "It counts as Spent.")
    return sums


def _holds_amounts(records: Records) -> bool:
    """Not if it is all words, or percentages."""
    cells = records.peek(SPENT)
    numbers = [cell for cell in cells if number_in(cell) is not None]
    is_share = "%" in records.title(SPENT) or (numbers and all(map(has_percent_sign, numbers)))
    return not is_share and (bool(numbers) or all(map(is_blank, cells)))


def _money(records: Records, setting: Column | None) -> str:
    """The unit of Most likely, or nothing where a Rate has yet to make money of that."""
    unit = records.unit(replace(LIKELY, unit=setting))
    return unit if has_prices(unit) or not any(records.numbers(RATE)) else ""


@once
def _already_read(inputs: Inputs) -> dict[str, FiscalColumns]:
    """A cache by table.

    A table's amounts are needed before its hierarchy is known, and its shares after.
    """
    return {}


def read_fiscal_columns(
    inputs: Inputs, records: Records, likely: Column, unit: Column | None
) -> FiscalColumns:
    """Read the year columns.

    `likely` is the table's column of amounts, and `unit` the setting that names their unit.
    """
    known = _already_read(inputs).get(records.spec.name)
    if known and known.rows.keys() >= set(records.lines):
        return known
    columns, wanted = _year_columns(inputs, records, unit), records.unit(replace(likely, unit=unit))
    values = np.zeros((len(records), len(columns)))
    typed, percentages = np.zeros((2, len(records)), bool)
    for place, (year, column) in enumerate(columns.items()):
        cells = records.column(column)
        records.read_as(column, f"Fiscal year {year}")
        numbers = np.array(cells, float)
        shares = np.array([type(c) is Percent for c in cells], bool)
        wanted = wanted or records.unit(column)
        if (factor := conversion(records.unit(column), wanted)) is None:
            cause = f"This column is in {quote(records.unit(column))}, and others in {wanted}."
            inputs.problems.add(records.where_header(column), cause, "Use one unit.")
        values[:, place] = np.nan_to_num(numbers) * np.where(shares, 1, factor or 1)
        typed |= ~np.isnan(numbers)
        percentages |= shares
    rows = {line: row for row, line in enumerate(records.lines)}
    found = FiscalColumns(columns, rows, values, typed, percentages)
    _already_read(inputs)[records.spec.name] = found
    return found


def totals(
    inputs: Inputs, records: Records, likely: Column, unit: Column | None = None
) -> list[float | None]:
    """Each row's sum of its fiscal-year amounts, to stand in for a blank in the column `likely`.

    With no Base year, such columns count only in a table that has no other amounts.
    """
    has_amounts = not all(map(is_blank, records.cells(likely)))
    # A baseline has kept such amounts under `likely`, and its blanks there are sums.
    if records.grid.settled or (has_amounts and inputs.setting(BASE_YEAR) is None):
        return [None] * len(records)
    found = read_fiscal_columns(inputs, records, likely, unit)
    if not found.columns:
        sums = _spent_and_to_go(inputs, records, unit)
    else:
        sums = []
        for row in map(found.rows.__getitem__, records.lines):
            total = math.fsum(found.values[row].tolist())
            are_shares = found.percentages[row] or (has_amounts and math.isclose(total, 1))
            sums.append(total if found.typed[row] and not are_shares else None)
    if has_amounts:
        return sums
    if found.columns and min(found.columns) > (inputs.setting(ACTUALS_THROUGH) or math.inf):
        # No column holds a closed year, so what is spent comes before them all.
        both = zip(sums, typed_spent(inputs, records, unit), strict=True)
        return _tied(inputs, records, [*map(_added, both)], [*found.columns.values()], unit)
    return _tied(inputs, records, sums, [*found.columns.values()], unit)


def _added(amounts: Sequence[float | None]) -> float | None:
    return None if all(each is None for each in amounts) else math.fsum(filter(None, amounts))


def _spent_and_to_go(inputs: Inputs, records: Records, unit: Column | None) -> list[float | None]:
    """For a table that has no years, but a column for the cost to complete."""
    headed = headed_periods(inputs, records).items()
    later = [_column(title, period, unit) for title, period in headed if not period.is_actual]
    if len(later) != 1:
        return [None] * len(records)
    to_go = _sums_of(records, later, _money(records, unit))
    records.pass_over(later[0], "With what is spent, it makes up a blank Most likely.")
    return [*map(_added, zip(typed_spent(inputs, records, unit), to_go, strict=True))]


def _tied(
    inputs: Inputs,
    records: Records,
    sums: list[float | None],
    years: Sequence[Column],
    unit: Column | None,
) -> list[float | None]:
    """The sums, held against any column of totals. That shows whether Spent is one more part."""
    titles = [t for t in records.other_headers() if _WHOLE.fullmatch(header_key(split_unit(t)[0]))]
    if len(titles) != 1 or not years:
        return sums
    column = Column(titles[0], NUMBER, "")
    if conversion(records.stated_unit(column), records.stated_unit(years[0])) != 1:
        return sums
    roundings = map(sum, zip(*map(records.rounding, (column, *years)), strict=True))
    spent, tied = typed_spent(inputs, records, unit), [*sums]
    for row, (total, rounding) in enumerate(zip(records.numbers(column), roundings, strict=True)):
        if total is None or (own := sums[row]) is None:
            continue
        choices = (own + sign * (spent[row] or 0) for sign in (0, 1, -1))
        tied[row] = best = min(choices, key=lambda each: abs(each - total))
        if abs(best - total) > max(rounding, _MATTERS * abs(total)):
            cause = f"This row's years add up to {own:,.10g}, but its total is {total:,.10g}."
            remedy = (
                'Correct one, or head the column that is missing "Prior years" or "To complete".'
            )
            records.problem(row, column, cause, remedy)
    records.pass_over(column, "The years were held against it.")
    return tied


def column_schedules(
    records: Records,
    fiscal: FiscalColumns,
    likely: Column,
    rows: Collection[int],
    fractions: Collection[int],
    spent: Sequence[float | None],
    amounts: Mapping[int, float],
) -> dict[int, YearShares]:
    """The schedules of the `rows` that have figures. `fractions` are those with a Percent of.

    A row's figures must add up to 100% or to its amount, within the rounding that they show. If it
    takes what is `spent` to make up the amount, that falls in the year before them. `amounts` are
    the rows' amounts as they were read, which serve where `likely` is blank.
    """
    if not fiscal.typed.any():
        return {}

    @cache
    def roundings() -> list[float]:
        by_column = map(records.rounding, (*fiscal.columns.values(), likely))
        return [sum(row) for row in zip(*by_column, strict=True)]

    years, schedules = np.array(list(fiscal.columns)), {}
    stated = list(zip(*map(records.numbers, (likely, RATE, CHANCE, POINT)), strict=True))
    for row in sorted(rows):
        place = fiscal.rows[records.lines[row]]
        if not (used := fiscal.values[place] != 0).any():
            continue
        values, (amount, rate, chance, point) = fiscal.values[place, used], stated[row]
        total, dated = math.fsum(values.tolist()), years[used]
        earlier = spent[row] or 0.0
        whole = amounts.get(row) if amount is None else amount
        if whole and abs(total + earlier - whole) < min(
            abs(total - whole), _LARGEST_ROUNDING * abs(total)
        ):
            values, dated = np.append(earlier, values), np.append(years.min() - 1, dated)
            total += earlier
        if fiscal.percentages[place]:
            targets, cause = [1.0], f"The shares of this row's years add up to {total:.1%}."
        elif amount is not None and row not in fractions:
            priced = amount * (rate or 1)
            targets = [amount, priced, priced * (chance or 1), point or amount, 1, 100]
            cause = f"This row's years add up to {total:,.10g}, but its amount is {amount:,.10g}."
        else:
            targets, cause = [total], "This row's years add up to zero, so they give no shares."
        gap = min(abs(total - target) for target in targets)
        adds_up = (
            gap <= 1e-9 * abs(total)
            or records.grid.settled  # Changes mixes a baseline's years with today's amounts.
            or (gap <= _LARGEST_ROUNDING * abs(total) and gap <= roundings()[row] + 1e-9)
        )
        if adds_up and abs(total) > 1e-9 * np.abs(values).sum():
            schedules[row] = YearShares(dated, values / total)
        else:
            remedy = "Give shares that add up to 100%, or amounts that add up to the row's."
            records.problem(row, fiscal.columns[int(years[used][0])], cause, remedy)
    return schedules
