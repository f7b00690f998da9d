"""What each row has spent, in the unit of the total and in the row's own prices.

Rules: Actuals
- Spent amounts also come from a column "Prior years", from "FY27 YTD" beside "FY27 remaining", and
  from quarters or months that are marked as actual.
- `Spent` overrides the years. Beyond what the closed years hold, it fills the open ones in order,
  and what closed years left unspent moves on. A parent's is shared among its rows that have none.
- A fee has spent the same share as its base. A row that takes earned value has spent its AC, and
  one that takes lots has spent those that were bought. What is spent of your own contingency is a
  cost.
- A formula's cells in closed years keep their values. A `From` keeps its spread in percent. A row
  with only closed years and nothing left is finished.
- An uncertain input that would move work into or out of the closed years is a problem.
- A risk whose years are all closed falls in the first open one, with a caution.
"""

import math
from typing import NamedTuple

from cmmc_xl.analyses.core.money.schema import ACTUALS_THROUGH, SPENT, STATUS_DATE
from cmmc_xl.analyses.models.learning.model import item_names
from cmmc_xl.analyses.program.wbs.closed import closed_through, may_have_actuals, spent_beside_total
from cmmc_xl.analyses.program.wbs.fiscal_columns import typed_spent
from cmmc_xl.analyses.program.wbs.followers import costs_followed, rows_followed
from cmmc_xl.analyses.program.wbs.plans import plan_of
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.taken import own_point, taken_estimates, unit_factors
from cmmc_xl.analyses.program.wbs.timing import read_timings
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.answers import IGNORE
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key

_ROUNDING = 1e-3


class Spending(NamedTuple):
    spent: float = 0.0
    whole: float = 0.0
    """Its point estimate at completion."""
    is_over: bool = False
    """All its years are closed, and nothing of it is left."""

    @property
    def share(self) -> float:
        return self.spent / self.whole if self.spent else 0.0


class _Given(NamedTuple):
    amount: float
    where: Area | str


def spent_by_model(inputs: Inputs, code: str) -> float:
    """What the estimate that a row takes has in it as spent, as that of earned value does."""
    row = read_wbs(inputs).rows[code]
    if row.source is None:
        return 0.0
    spent = taken_estimates(inputs)[key(row.source)].spent
    return spent * row.rate * unit_factors(inputs).get(code, 1.0)


@once
def _typed(inputs: Inputs) -> dict[str, float]:
    """By row. What a sum has beyond its rows' own goes to the others."""
    wbs = read_wbs(inputs)
    by_row = typed_spent(inputs, wbs.records, wbs.unit_setting)
    rows = dict(wbs.table_rows)
    if wbs.shown_total.row not in (None, *rows.values()):
        rows[TOTAL] = wbs.shown_total.row or 0
    given = {
        code: _Given(typed * wbs.factor, wbs.records.where(row, SPENT))
        for code, row in rows.items()
        if (typed := by_row[row]) is not None and code not in wbs.reserves
    }
    if beside_total := spent_beside_total(inputs):
        given[TOTAL] = _Given(beside_total[0] * wbs.factor, beside_total[1])
    is_partial = any(by_row[row] for row in wbs.left_out if row < len(by_row))
    found = {code: used for code in wbs.reserves if (used := own_point(inputs, code))}
    for code in filter(given.__contains__, wbs.tree.order({})):
        if code in wbs.rows and code not in wbs.differences:
            found[code] = given[code].amount
            _check(inputs, code, given[code], own_point(inputs, code))
        elif code not in wbs.rows and not (wbs.is_split(code) and _has_own_cost(inputs, code)):
            found |= _shared_out(inputs, code, given[code], found, is_partial)
    inputs.problems.raise_any()
    return found


def _has_own_cost(inputs: Inputs, code: str) -> bool:
    wbs = read_wbs(inputs)
    own = filter(wbs.is_own_estimate, wbs.tree.children[code])
    return any(each not in wbs.differences for each in own)


def _shared_out(
    inputs: Inputs, code: str, given: _Given, known: dict[str, float], is_partial: bool
) -> dict[str, float]:
    """It fills the rows' closed years first, and then goes by what they have left.

    A sum that `is_partial` may have in it the spending of rows that are not included.
    """
    wbs, typed = read_wbs(inputs), given.amount
    below = [each for each in wbs.descendants(code) if each in wbs.rows and not wbs.is_a_risk(each)]
    rest = typed - math.fsum(known.get(each, 0.0) for each in below)
    if is_partial and not known.keys().isdisjoint(below):
        return {}
    if abs(rest) <= _ROUNDING * abs(typed):
        fees = (each for each in below if each in rows_followed(inputs) and each not in known)
        return {
            each: 0.0 for each in fees if each in wbs.places and not _closed_share(inputs, each)
        }
    sizes = {each: own_point(inputs, each) for each in below if each not in known}
    if rest * (whole := math.fsum(sizes.values())) <= 0:
        cause = f"This is {typed:,.10g}, but the rows under it have spent {typed - rest:,.10g}."
        inputs.problems.add(given.where, cause, "Correct one of them, or clear this.")
        return {}
    _check(inputs, code, given._replace(amount=rest), whole)
    closed = {each: size * (_closed_share(inputs, each) or 0) for each, size in sizes.items()}
    past = math.fsum(closed.values())
    if past and (rest / past <= 1 or math.isclose(past, whole)):
        return {each: amount * rest / past for each, amount in closed.items()}
    share = (rest - past) / (whole - past)
    return {each: closed[each] + share * (size - closed[each]) for each, size in sizes.items()}


def _check(inputs: Inputs, code: str, given: _Given, whole: float) -> None:
    wbs, spent = read_wbs(inputs), given.amount
    if not spent:
        return
    if code in wbs.rows and wbs.rows[code].probability < 1:
        cause = "This row is a risk, yet something is spent on it."
        remedy = "If it has occurred, clear its Probability."
    elif code in wbs.rows and 0 < spent < (1 - _ROUNDING) * (known := spent_by_model(inputs, code)):
        cause = f"{spent:,.10g} is spent, but {wbs.rows[code].source} has {known:,.6g} already."
        remedy = "Clear this, or bring it up to date in the row's own prices."
    elif spent * whole < 0:
        cause = f"{spent:,.10g} is spent, but the estimate at completion is {whole:,.10g}."
        remedy = "Give the two the same sign."
    elif not whole or spent / whole > 1 + 1e-9:
        cause = f"{spent:,.10g} is spent, but the estimate at completion is only {whole:,.10g}."
        remedy = "Raise the estimate, so that it includes what is spent."
        if title := wbs.records.title(SPENT):
            remedy += " If this column is something else, say so. "
            remedy += wbs.records.grid.answers.how_to(wbs.records.spec.name, title, "", [IGNORE])
    else:
        return
    inputs.problems.add(given.where, cause, remedy)


def _closed_share(inputs: Inputs, code: str) -> float | None:
    """The share of its own years that is closed. Lots that have no actual are still to come."""
    through, wbs = closed_through(inputs), read_wbs(inputs)
    if through is None or (plan := plan_of(inputs, code)) is None:
        return None
    if key(wbs.rows[code].source or "") in item_names(inputs) and not plan.is_its_own:
        return 0.0
    is_closed = plan.years <= through
    return 1.0 if is_closed.all() else float(plan.shares[is_closed].sum())


@once
def spending_of(inputs: Inputs, code: str) -> Spending:
    """By its Spent, or else its model's, or its closed years, or the rows that it follows."""
    wbs = read_wbs(inputs)
    if not may_have_actuals(inputs) and not wbs.rows[code].source:
        return Spending()
    whole, closed = own_point(inputs, code), _closed_share(inputs, code)
    has_years = closed is not None and read_timings(inputs).has_years(code)
    if wbs.rows[code].probability < 1 or (wbs.is_a_risk(code) and not has_years):
        return Spending(0.0, whole)
    if code in _typed(inputs):
        spent = _typed(inputs)[code]
        return Spending(spent, whole, closed == 1 and math.isclose(spent, whole))
    if spent := spent_by_model(inputs, code):
        return Spending(spent, whole)
    if closed is not None:
        share = closed + (1 - closed) * _share_of_open_years(inputs, code)
        return Spending(share * whole, whole, closed == 1 and whole != 0)
    if code not in rows_followed(inputs):
        return Spending(0.0, whole)
    followed = [spending_of(inputs, each) for each in costs_followed(inputs, code)]
    base = math.fsum(each.whole for each in followed)
    share = math.fsum(each.spent for each in followed) / base if base else 0.0
    return Spending(share * whole, whole, bool(followed) and all(e.is_over for e in followed))


def _share_of_open_years(inputs: Inputs, code: str) -> float:
    """For a fee, how much of their open years the costs that it follows have spent."""
    costs = costs_followed(inputs, code) if _typed(inputs) else []
    followed = [spending_of(inputs, each) for each in costs]
    shares = (_closed_share(inputs, each) or 0.0 for each in costs)
    past = math.fsum(each.whole * share for each, share in zip(followed, shares, strict=True))
    left = math.fsum(each.whole for each in followed) - past
    early = math.fsum(each.spent for each in followed) - past
    return min(max(early / left, 0.0), 1.0) if left else 0.0


def spending_within(inputs: Inputs, code: str) -> Spending:
    """That of a row, or of the rows under a sum whose amounts are in its cells."""
    wbs = read_wbs(inputs)
    rows = (each for each in (code, *wbs.descendants(code)) if each in wbs.rows)
    parts = [spending_of(inputs, c) for c in rows if wbs.rows[c].typed and not wbs.is_a_risk(c)]
    is_over = any(part.whole for part in parts) and all(p.is_over for p in parts if p.whole)
    spent = math.fsum(part.spent for part in parts)
    return Spending(spent, math.fsum(part.whole for part in parts), is_over)


def spent_by_tasks(inputs: Inputs) -> list[str]:
    """The rows whose spending is known only from their tasks' dates."""
    timed = (code for code, row in read_timings(inputs).rows.items() if row.resumes)
    return [c for c in timed if c not in _typed(inputs) and spending_of(inputs, c).spent]


def check_spending(inputs: Inputs) -> None:
    """Raises `InputError` for a Spent that cannot be, or closed years that tell nothing."""
    wbs = read_wbs(inputs)
    _refuse_past_years_left_open(inputs)
    if _typed(inputs) or inputs.setting(ACTUALS_THROUGH) is None:
        return
    if not any(row.source or plan_of(inputs, code) for code, row in wbs.rows.items()):
        raise refusal(
            inputs.where(ACTUALS_THROUGH),
            "No row of the WBS has any years, so it is not known what is spent.",
            "Give the rows their years, or a column Spent.",
        )


def _refuse_past_years_left_open(inputs: Inputs) -> None:
    """However fiscal years are named, each has ended by July of the calendar year after it."""
    if (day := inputs.setting(STATUS_DATE)) is None or inputs.today is not inputs:
        return
    ended, through = day.year - (1 if day.month > 6 else 2), closed_through(inputs) or 0
    for plan in filter(None, (plan_of(inputs, code) for code in read_wbs(inputs).rows)):
        if len(past := plan.years[(through < plan.years) & (plan.years <= ended)]):
            raise refusal(
                inputs.where(STATUS_DATE),
                f"FY{past[0]} had ended by this day, yet it is open, and would get a reserve.",
                f"Give the last closed year under {ACTUALS_THROUGH.header}.",
            )
