"""Spreads each row of the WBS over appropriations and fiscal years.

Rules: Phasing
- A row is spread by the first that it has of: fiscal-year columns; `Start year`, `Years`, `End
  year` or `Profile`; the lots of its `From`; the row that it is a percentage of, or a risk on; its
  parent's years; its tasks. Once any row has years, all need them.
- Year columns hold shares or amounts, which must add up. With no `Most likely`, their sum is the
  row. A start of 2027.5 is half way through FY2027.
- Over five years, `front-loaded` or 60:40 gives 12, 30, 33, 20 and 4%, and `steep front-loaded` or
  80:20 gives 25, 39, 25, 9 and 1%. The back-loaded ones mirror those. `bell` gives 6, 26, 37, 26
  and 6%, `Rayleigh` 13, 31, 30, 18 and 8%, `Weibull` 28, 33, 22, 12 and 5%, and `trapezoid` 11, 26,
  27, 26 and 11%.
- A row's reserve falls as its cost to go does, but that of lots goes by their shares of the
  variance. `Allocated` and `Then-year` each add up to the budget in their own money.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from cmmc_xl.analyses.core.money import prices, schema
from cmmc_xl.analyses.models.learning.forecast import forecast_of
from cmmc_xl.analyses.models.learning.model import item_names, read_items
from cmmc_xl.analyses.program.rollup.running import joined, read_program
from cmmc_xl.analyses.program.wbs.closed import closed_through
from cmmc_xl.analyses.program.wbs.followers import costs_followed, takes_a_mix
from cmmc_xl.analyses.program.wbs.growing import slipping_rows
from cmmc_xl.analyses.program.wbs.plans import stated_schedule
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.spent import spent_by_tasks
from cmmc_xl.analyses.program.wbs.taken import taken_estimates
from cmmc_xl.analyses.program.wbs.timing import read_timings
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.arrays import Flags, Floats, Ints, ratio
from cmmc_xl.engine.years.phasing import Split, YearShares, split, to_go_shares
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key, quote

if TYPE_CHECKING:
    from cmmc_xl.analyses.program.wbs.ties import Span

_NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False)
class Phasing:
    """A row's shares are a grid of appropriations by years, and add up to 1."""

    appropriations: list[str]
    years: Ints
    is_closed: Flags
    spent_by_row: Mapping[str, Floats]
    """The amounts that are spent, as a grid, for each row that has any."""
    shares: Mapping[str, Floats]
    """Of the cost to go of each row, unless its years are unknown or it costs nothing."""
    reserve_shares: Mapping[str, Floats]
    """For the rows that follow lots: later lots are less certain, so they get more reserve."""
    methods: Mapping[str, str]
    """How each row was spread, in words."""
    unphased: list[str]
    """The rows that cost something, in no known year."""
    overdue: list[str]
    """The open risks whose years are all closed."""

    @cached_property
    def spent(self) -> Floats:
        return sum(
            self.spent_by_row.values(), np.zeros((len(self.appropriations), len(self.years)))
        )

    def place(self, appropriation: str, year: int) -> tuple[int, int]:
        """In a grid, from the key of an appropriation."""
        return [*map(key, self.appropriations)].index(appropriation), year - int(self.years[0])


@once
def phasing_of(inputs: Inputs) -> Phasing:
    """Raises `InputError`, though not for a row that has no years."""
    return _Spreader(inputs).phasing()


class _Spreader:
    """Works up the tree, so that a row can follow the sum of others."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self.program, self.wbs = inputs, read_program(inputs), read_wbs(inputs)
        self.timings, self.tree = read_timings(inputs), self.wbs.tree
        leaves = [code for code in self.tree.codes if code in self.wbs.rows]
        self.stated = {code: stated_schedule(inputs, code) for code in leaves}
        self.lots = {code: lots for code in leaves if (lots := self._lots(code))}
        self.names: dict[str, str] = {}
        for code in leaves:
            self._name_appropriation(code)
        inputs.problems.raise_any()
        self.years = self._span()
        self.is_closed = self.years <= (closed_through(inputs) or 0)
        self.inferred = set(spent_by_tasks(inputs))
        self.shares: dict[str, Floats] = {}
        self.reserve_shares: dict[str, Floats] = {}
        self.methods: dict[str, str] = {}
        self.points: dict[str, Floats] = {}
        """Each code's point estimate, as a grid."""
        self.to_go: dict[str, Floats] = {}
        """The same, less what is spent."""

    def phasing(self) -> Phasing:
        spent, left = self.program.spent, self.program.to_go({})
        empty = np.zeros((len(self.names), len(self.years)))
        waiting = []
        for code in self.program.order:
            if code not in self.wbs.rows:
                for grids in self.points, self.to_go:
                    grids[code] = sum((grids[child] for child in self.tree.children[code]), empty)
                continue
            base, point = self.wbs.bases.get(code), spent[code] + left[code]
            if self.wbs.rows[code].probability < 1 or (base and not self.points[base].any()):
                waiting.append(code)  # It is no part of the point estimate, and may follow it.
            elif self._follows(code, point):
                waiting.append(code)  # A tax or a fee falls as the rows beside it do.
            elif base:
                self._spread(code, self.points[base], f"As {self.wbs.shown(base)}")
            else:
                self._spread(code, None, "")
            self.points[code] = self.to_go[code] = empty
            if code in self.shares:
                self.points[code] = self.to_go[code] = point * self.shares[code]
                if spent[code]:
                    self.to_go[code] = self._split(code, self.points[code], spent[code]).to_go
        for code in waiting:
            self._spread_risk(code)
        overdue = [code for code in self.shares if self._is_overdue(code)]
        closing = [code for code in self.shares if spent[code] or self.is_closed.any()]
        past = {code: self._close(code, spent[code], left[code]) for code in closing}
        return Phasing(
            list(self.names.values()),
            self.years,
            self.is_closed,
            {code: grid for code, grid in past.items() if spent[code]},
            self.shares,
            self.reserve_shares,
            self.methods,
            [code for code in self.stated if code not in self.shares and self._costs(code)],
            overdue,
        )

    def _is_overdue(self, code: str) -> bool:
        is_open = 0 < self.wbs.rows[code].probability < 1
        return is_open and not self.shares[code][:, ~self.is_closed].any()

    def _split(self, code: str, plan: Floats, spent: float) -> Split:
        """With its tasks' years, what a row has spent is past, and the rest follows the work."""
        row = self.timings.rows.get(code)
        if (
            row
            and row.start
            and row.duration
            and row.resumes
            and spent
            and code not in self.inferred
        ):
            starts = np.maximum(self.years, row.start)
            ends = np.minimum(self.years + 1, row.start + row.duration)
            to_come = np.nan_to_num(ratio(ends - row.resumes, ends - starts)).clip(0, 1)
            later = plan * to_come * ~self.is_closed
            if later.any() and (plan - later).any():
                rest = plan.sum() - spent
                return Split(spent * as_shares(plan - later), rest * as_shares(later))
        return split(plan, spent, self.is_closed)

    def _close(self, code: str, spent: float, left: float) -> Floats:
        """Leave the row the shares of its cost to go, and return what it has spent."""
        parts = self._split(code, self.shares[code] * ((spent + left) or 1), spent)
        self.shares[code] = to_go_shares(parts, self.is_closed)
        if code in self.reserve_shares:
            reserve = self.reserve_shares[code] * (self.shares[code] != 0)
            self.reserve_shares[code] = as_shares(reserve) if reserve.any() else self.shares[code]
        return parts.spent

    def _grid_to_follow(self, code: str, followed: str) -> Floats:
        """A risk falls in the years of what is left, while there is any."""
        is_a_risk = self.wbs.rows[code].probability < 1
        return (self.to_go if is_a_risk and self.to_go[followed].any() else self.points)[followed]

    def _follows(self, code: str, point: float) -> bool:
        """Whether it is a fee or a formula that is zero for now, and leaves its place to others."""
        is_dormant = self.program.elements[code].is_moved and not point
        if self.stated[code]:
            return takes_a_mix(self.inputs, code)
        return code in self.wbs.derived or is_dormant

    def _spread_risk(self, code: str) -> None:
        """Spread a risk as its base row, or else as the nearest row above it that has any years."""
        if (base := self.wbs.bases.get(code)) and (followed := self._expected(base)).any():
            followed = self._grid_to_follow(code, base) if self.points[base].any() else followed
            self._spread(code, followed, f"As {self.wbs.shown(base)}")
            return
        if self.stated[code] and takes_a_mix(self.inputs, code):
            grids = (self.points[each] for each in costs_followed(self.inputs, code))
            if (followed := sum(grids, 0 * self.points[code])).any():
                self._spread(code, followed, "")
                return
        dated, passed_dated = self.timings.dated(code), False
        for above in self.timings.lineage(self.tree.parents[code]):
            if self.points[above].any():
                method = "" if passed_dated else f"As {self.wbs.shown(above)}"
                self._spread(code, self._grid_to_follow(code, above), method)
                return
            passed_dated |= dated is not None and self.timings.rows.get(above) is dated
        self._spread(code, None, "")

    def _spread(self, code: str, followed: Floats | None, method: str) -> None:
        """Give a row its shares. `followed` supplies the appropriations that it does not state.

        Given a `method`, `followed` also supplies the years, unless the row has its own or lots.
        """
        own = self.timings.has_years(code)
        if code in self.lots and not own:
            point, reserve = self.lots[code]
            self.shares[code] = self._grid(code, self._by_year(point), followed)
            self.reserve_shares[code] = self._grid(code, self._by_year(reserve), followed)
            self.methods[code] = "As its lots"
        elif followed is not None and method and not own:
            self.shares[code] = self._grid(code, as_shares(followed).sum(axis=0), followed)
            self.methods[code] = method
        elif schedule := self.stated[code]:
            self.shares[code] = self._grid(code, self._by_year(schedule), followed)
            self.methods[code] = self.timings.in_words(code)

    def _grid(self, code: str, by_year: Floats, followed: Floats | None) -> Floats:
        appropriation = self.timings.appropriation(code)
        if appropriation or followed is None:
            name = key(prices.appropriation_or_default(self.inputs, appropriation))
            return np.outer([known == name for known in self.names], by_year)
        # Each year takes that year's mix of appropriations or, if it has none, the overall mix.
        shares = as_shares(followed)
        yearly, overall = shares.sum(axis=0), shares.sum(axis=1, keepdims=True)
        spent = np.abs(yearly) > _NEGLIGIBLE
        return np.where(spent, shares / np.where(spent, yearly, 1), overall) * by_year

    def _by_year(self, schedule: YearShares) -> Floats:
        shares = np.zeros(len(self.years))
        np.add.at(shares, schedule.years - self.years[0], schedule.shares)
        return shares

    def _expected(self, code: str) -> Floats:
        """A row's point estimate or, if it holds nothing but risks, their expected cost."""
        if self.points[code].any():
            return self.points[code]
        if code in self.shares:
            element = self.program.elements[code]
            return element.probability * (element.spread.point or 1) * self.shares[code]
        return sum(map(self._expected, self.tree.children[code]), self.points[code])

    def _costs(self, code: str) -> bool:
        element = self.program.elements[code]
        may_cost = element.probability > 0 and (element.spread.varies or element.spread.point != 0)
        return (
            may_cost or element.is_moved or bool(element.spent) or bool(self.wbs.points.get(code))
        )

    def _lots(self, code: str) -> tuple[YearShares, YearShares] | None:
        """The shares of the point estimate and of the reserve, for a row whose From is an item."""
        name = key(self.wbs.rows[code].source or "")
        if not name or name not in item_names(self.inputs):
            return None
        item, forecast = read_items(self.inputs)[name], forecast_of(self.inputs, name)
        first_open = (closed_through(self.inputs) or 0) + 1
        years, points = np.maximum(item.years[item.to_come], first_open), forecast.points
        reserve = YearShares(years, forecast.variance_shares)
        if taken_estimates(self.inputs)[name].spent:
            years = np.append(item.years[item.bought], years)
            points = np.append(item.actuals[item.bought], points)
        if not len(years):
            return None
        point = YearShares(years, points / points.sum())
        return point, reserve if len(item.to_come) else point

    def _name_appropriation(self, code: str) -> None:
        name = prices.appropriation_or_default(self.inputs, self.timings.appropriation(code))
        if key(name) not in self.names and len(self.names) == schema.MAX_APPROPRIATIONS:
            records, row = self.wbs.places[code]
            cause = (
                f"With {quote(name)}, there are over {schema.MAX_APPROPRIATIONS} appropriations."
            )
            raise refusal(records.where(row, schema.APPROPRIATION), cause, "Combine some of them.")
        self.names.setdefault(key(name), name)

    def _span(self) -> Ints:
        lots = {code: point for code, (point, _) in self.lots.items()}
        found = [(c, s.years) for given in (self.stated, lots) for c, s in given.items() if s]
        if whole := joined(self.inputs):
            found += ((code, row.years) for code, row in whole.formulas.years.items() if row)
        if not found:
            return np.arange(0)
        first = min(years.min() for _, years in found)
        code, years = max(found, key=lambda pair: pair[1].max())
        if years.max() - first >= schema.MAX_YEARS:
            records, row = self.wbs.places[code]
            cause = f"This row runs to {years.max()}, and another starts in {first}."
            remedy = f"Keep the budget within {schema.MAX_YEARS} years."
            raise refusal(records.where(row, schema.START_YEAR), cause, remedy)
        first_open = (closed_through(self.inputs) or 0) + 1
        last = min(max(years.max(), self._slipped_to(found)), first + schema.MAX_YEARS - 1)
        return np.arange(first, max(last, first_open) + 1)

    def _slipped_to(self, rows: Iterable[tuple[str, Ints]]) -> int:
        """The last year into which the schedule takes any of these rows' years."""
        spans, latest = slipping_rows(self.inputs), dict["Span", int]()
        for code, years in (row for row in rows if row[0] in spans):
            latest[spans[code]] = max(latest.get(spans[code], 0), int(years.max()))
        if not latest:
            return 0
        from cmmc_xl.analyses.program.rollup.time.following import YearMover

        ways = ((span, in_trials) for span in latest for in_trials in (False, True))
        return max(YearMover(self.inputs, *way).last_year(latest[way[0]]) for way in ways)


def as_shares(amounts: Floats) -> Floats:
    """Each amount's share of the sum.

    Where costs and credits cancel out, their sizes give the shares.
    """
    sizes = np.abs(amounts)
    weights = amounts if abs(amounts.sum()) > _NEGLIGIBLE * sizes.sum() else sizes
    shares: Floats = weights / weights.sum()
    return shares
