"""The funding line against the need. Money carries forward, so running totals are tested."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.phrases import chance, listing
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.core.summary import Summary
from cmmc_xl.analyses.program.funding.line import POOLED, read_line
from cmmc_xl.analyses.program.funding.results import ALL, APPROPRIATION, funded_appropriations
from cmmc_xl.analyses.program.rollup.results import total_of
from cmmc_xl.analyses.program.rollup.years.budget import base_year_grids, budget_grids, budget_of
from cmmc_xl.analyses.program.rollup.years.factors import has_then_year, read_funding
from cmmc_xl.analyses.program.rollup.years.phasing import phasing_of
from cmmc_xl.analyses.program.rollup.years.spreading import trials_of
from cmmc_xl.analyses.program.wbs.closed import closed_through
from cmmc_xl.cells.values import Value
from cmmc_xl.engine.arrays import Flags, Floats, Ints, percentiles
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key
from cmmc_xl.pages.page import Field, Table

_NOISE = 1e-9


@dataclass(frozen=True, eq=False)
class Gap:
    """One appropriation's. Each array is by year."""

    name: str
    funded: Floats
    needed: Floats
    """Its part of the budget."""
    running_need: Floats
    """The percentile at Confidence of all that is needed up to then."""
    chances: Floats
    holds: Flags
    """By trial, whether the money suffices in every year that is tested."""

    @property
    def running_shortfall(self) -> Floats:
        return self.running_need - np.cumsum(self.funded)


@dataclass(frozen=True, eq=False)
class Gaps:
    years: Ints
    is_tested: Flags
    """The open years that the funding line reaches, or all of them if it is for the whole plan."""
    gaps: list[Gap]

    @property
    def joint_chance(self) -> float:
        return float(np.all([gap.holds for gap in self.gaps], axis=0).mean())


def _is_then_year(inputs: Inputs) -> bool:
    return has_then_year(inputs) and read_line(inputs).measure.then_year


@once
def funds_the_whole_plan(inputs: Inputs) -> bool:
    """Then what slips past its last year must come out of it too. An option keeps the base's."""
    is_later = phasing_of(inputs).years > read_line(inputs).years[-1]
    return not base_year_grids(inputs).point[:, is_later].any()


@once
def gaps_of(inputs: Inputs) -> Gaps:
    line, phasing = read_line(inputs), phasing_of(inputs)
    first, last = min(line.years[0], *phasing.years), max(line.years[-1], *phasing.years)
    years = np.arange(first, last + 1)
    reach = last if funds_the_whole_plan(inputs) else line.years[-1]
    is_tested = (years > (closed_through(inputs) or 0)) & (years <= reach)
    names = dict(funded_appropriations(inputs))
    names |= {n: name for n, name in enumerate(phasing.appropriations) if key(name) in line.amounts}
    groups = [(key(phasing.appropriations[n]), names[n], [n]) for n in sorted(names)]
    if POOLED in line.amounts:
        groups = [(POOLED, ALL, sorted(names))]
    gaps = [_gap(inputs, years, is_tested, *group) for group in groups]
    return Gaps(years, is_tested, gaps)


def _gap(
    inputs: Inputs, years: Ints, is_tested: Flags, series: str, name: str, kinds: list[int]
) -> Gap:
    line, phasing = read_line(inputs), phasing_of(inputs)
    grids = budget_grids(inputs) if _is_then_year(inputs) else base_year_grids(inputs)
    factors = read_funding(inputs) if _is_then_year(inputs) else np.ones_like(grids.spent)
    places = phasing.years - years[0]
    running = np.zeros((len(years), len(total_of(inputs).trials)))
    for kind in kinds:
        running[places] += trials_of(inputs, kind) * factors[kind, :, None]
    np.cumsum(running, axis=0, out=running)
    needed, spent = np.zeros((2, len(years)))
    needed[places], spent[places] = (g[kinds].sum(axis=0) for g in (grids.allocated, grids.spent))
    given = [line.amounts.get(series, {}).get(year, 0.0) for year in years.tolist()]
    earlier = np.where(years < line.years[0], spent, 0.0)  # What was spent then was funded.
    funded = earlier + given
    if line.has_the_past:
        funded[years == line.years[0]] -= earlier.sum()
    limits = np.cumsum(funded)[:, None]
    suffices = running <= limits + _NOISE * np.abs(limits)
    confidence = [inputs.setting(CONFIDENCE)]
    running_need = np.array([percentiles(np.sort(row), confidence)[0] for row in running])
    holds = np.asarray(suffices[is_tested].all(axis=0))
    return Gap(name, funded, needed, running_need, suffices.mean(axis=1), holds)


def gap_table(inputs: Inputs) -> Table:
    found = gaps_of(inputs)
    fields = [
        APPROPRIATION,
        Field("Year", "general", 8),
        Field("Funded"),
        Field("Needed", help="That year's part of the budget. It is no percentile of the year."),
        Field("Shortfall", help="Needed, less Funded. Below zero, the year has money to spare."),
        Field("Running funds", help="All that is funded up to this year."),
        Field("Running need", help="The percentile at Confidence of all that is needed by then."),
        Field("Running shortfall", help="Running need, less Running funds."),
        Field("Cumulative chance", "chance", help="The chance that the running funds are enough."),
    ]
    rows: list[list[Value]] = []
    for gap in found.gaps:
        yearly = gap.funded, gap.needed, gap.needed - gap.funded
        running = np.cumsum(gap.funded), gap.running_need, gap.running_shortfall, gap.chances
        figures = np.transpose([*yearly, *running]).tolist()
        used = np.flatnonzero((gap.funded != 0) | (gap.needed != 0))
        for place in range(used[0], used[-1] + 1) if len(used) else ():
            rows.append([gap.name, int(found.years[place]), *figures[place]])
    return Table.by_rows("FundingGap", fields, rows, key=2)


def _first_break(inputs: Inputs, gap: Gap) -> int | None:
    """The place of the first tested year whose running funds fall short at Confidence."""
    is_short = gaps_of(inputs).is_tested & (gap.chances < inputs.setting(CONFIDENCE))
    return int(is_short.argmax()) if is_short.any() else None


def first_year_short(inputs: Inputs) -> int | None:
    """In any appropriation."""
    found = gaps_of(inputs)
    places = (_first_break(inputs, gap) for gap in found.gaps)
    return min((int(found.years[place]) for place in places if place is not None), default=None)


def outlook_table(inputs: Inputs) -> Table:
    found = gaps_of(inputs)
    fields = [
        APPROPRIATION,
        Field("First year short", "general", help="Its chance is then below Confidence."),
        Field("Largest shortfall", help="The most that the running funds lack at Confidence."),
        Field("Chance", "chance", help="That the money suffices in each open year of the line."),
    ]
    rows: list[list[Value]] = []
    for gap in found.gaps:
        place = _first_break(inputs, gap)
        year = None if place is None else int(found.years[place])
        largest = float(gap.running_shortfall[found.is_tested].max(initial=0))
        tested: list[Value] = [year, largest, float(gap.holds.mean())]
        rows.append([gap.name, *(tested if found.is_tested.any() else [None] * 3)])
    if len(rows) > 1 and found.is_tested.any():
        rows.append([ALL, first_year_short(inputs), None, found.joint_chance])
    return Table.by_rows("FundingOutlook", fields, rows)


def sentence(inputs: Inputs) -> str:
    found, line = gaps_of(inputs), read_line(inputs)
    total = budget_of(inputs) if _is_then_year(inputs) else total_of(inputs)
    summary = Summary(total, inputs.setting(CONFIDENCE))
    later = sum(float(gap.needed[found.years > line.years[-1]].sum()) for gap in found.gaps)
    after = ""
    if later > _NOISE * abs(summary.budget) and not found.is_tested[-1]:
        after = f" Another {summary.words(later)} is needed after FY{line.years[-1]}."
    if not found.is_tested.any():
        return f"The funding line ends in FY{line.years[-1]}, and so has no open year.{after}"
    every = "every appropriation in every year" if len(found.gaps) > 1 else "every year"
    last = found.years[found.is_tested][-1]
    said = ""
    if not total.is_certain:
        said = (
            f"The chance that the funding line suffices for {every} to FY{last} is "
            f"{chance(found.joint_chance)}. "
        )
    at = "" if total.is_certain else f"At {summary.level}, "
    breaks = [(p, gap) for gap in found.gaps if (p := _first_break(inputs, gap)) is not None]
    if not breaks:
        said += f"{at}no year is short." if at else "No year of the funding line is short."
    else:
        first = min(place for place, _ in breaks)
        lacks = {gap.name: float(gap.running_shortfall[first]) for p, gap in breaks if p == first}
        opening = f"{at}the first" if at else "The first"
        said += f"{opening} to fall short {_short(lacks, found.years[first], total.measure)}."
    return said + after


def _short(lacks: Mapping[str, float], year: int, measure: Measure) -> str:
    """The largest shortfall is named first."""
    names = sorted(lacks, key=lambda name: -lacks[name])
    if len(names) == 1:
        whose = "" if names == [ALL] else f"{names[0]} in "
        return f"is {whose}FY{year}, by {measure.words(lacks[names[0]])}"
    each = [f"{name} by {measure.words(lacks[name])}" for name in names]
    return f"are {listing(each, len(each))}, in FY{year}"


def cautions(inputs: Inputs) -> list[str]:
    found = gaps_of(inputs)
    given = read_line(inputs).amounts
    lacking = [
        gap.name
        for gap in found.gaps
        if POOLED not in given and key(gap.name) not in given and gap.needed[found.is_tested].any()
    ]
    said = f"The funding line has nothing for {listing(lacking)}, which counts as unfunded."
    return [said] if lacking else []
