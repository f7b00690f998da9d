"""How far two assumptions move the budget: what Min and Max mean, and the default correlation."""

from contextlib import suppress

import numpy as np

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.money.funded import FUNDED
from cmmc_xl.analyses.core.ranges.bounds import TypedRange, how_read
from cmmc_xl.analyses.core.ranges.draws import bounds_are_absolute, pairs_apply
from cmmc_xl.analyses.core.ranges.schema import DEFAULT_CORRELATION
from cmmc_xl.analyses.core.rerun import Overrides, evaluate, rerun
from cmmc_xl.analyses.core.settings import ABSOLUTE, BOUNDS, CONFIDENCE
from cmmc_xl.analyses.core.subjects import Subject
from cmmc_xl.analyses.program.correlations import typed_pairs
from cmmc_xl.analyses.program.rollup import MODEL
from cmmc_xl.analyses.program.rollup.results import NOTE, TOTAL_NAME, total_of
from cmmc_xl.analyses.program.rollup.running import joined
from cmmc_xl.analyses.program.rollup.years.budget import budget_of
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.cells.problems import InputError
from cmmc_xl.cells.values import Value
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key
from cmmc_xl.pages.page import Field, Table

_FIGURES = [
    Field("CV", "percent1"),
    Field("Point percentile", "chance", help="The chance that the point estimate is enough."),
    Field("Budget", help="The total's percentile at Confidence."),
    Field("Reserve", help="The budget, less the point estimate."),
]
_NO_CV = "There is no CV, as the mean is zero."


def _figures(inputs: Inputs, total: Estimate) -> list[Value]:
    budget = total.percentile(inputs.setting(CONFIDENCE))
    return [total.cv, total.chance(total.point), budget, budget - total.point]


def _total(inputs: Inputs, overrides: Overrides) -> Estimate | None:
    """None where the overrides make set pairs impossible, or a formula an error."""
    with suppress(InputError):
        return evaluate(inputs, Subject(MODEL, key(TOTAL_NAME)), overrides)
    return None


def typed_ranges(inputs: Inputs) -> list[TypedRange]:
    """Those of the rows, and of any uncertain cells that the rows read."""
    rows = [*read_wbs(inputs).rows.values()]
    if joined(inputs):
        from cmmc_xl.analyses.program.uncertain.model import read_simulation

        rows += [cell.row for cell in read_simulation(inputs).cells.values()]
    return [row.typed for row in rows if row.typed]


def how_ranges_were_read(inputs: Inputs) -> str:
    return how_read(typed_ranges(inputs))


def _absolute(inputs: Inputs) -> Overrides:
    settings = {BOUNDS: ABSOLUTE} if inputs.setting(BOUNDS) else {}  # For experts' impacts.
    return Overrides(settings=settings, readings={bounds_are_absolute: True})


def funded_chance(inputs: Inputs, total: Estimate, overrides: Overrides | None = None) -> float:
    """The chance that Funded amount is enough, by the total that is in the same prices."""
    if total.limit is None and inputs.setting(FUNDED):
        total = budget_of(rerun(inputs, overrides) if overrides else inputs)
    return total.chance(total.limit)


@once
def under_absolute_bounds(inputs: Inputs) -> Estimate | None:
    """None if every range is read that way already."""
    if all(typed.bounds.are_absolute or not typed.varies for typed in typed_ranges(inputs)):
        return None
    return _total(inputs, _absolute(inputs))


def what_goes(as_read: Estimate, absolute: Estimate) -> str:
    """Words to follow "absolute limits", where those take systemic risk away too."""
    return ", and so with no systemic risk" if as_read.plain and not absolute.plain else ""


def bounds_table(inputs: Inputs) -> Table:
    """The total with Min and Max as they were read, and as absolute limits."""
    as_read, absolute = total_of(inputs), under_absolute_bounds(inputs)
    how = how_ranges_were_read(inputs) or "No row has a three-point range."
    limits = (
        "Min and Max are seldom true limits, and these have no systemic risk."
        if absolute
        else "The same as above."
    )
    other = _absolute(inputs) if absolute else None
    cases = [
        ("As read", as_read, None, how),
        ("Absolute bounds", absolute or as_read, other, limits),
    ]
    rows = [
        [case, funded_chance(inputs, total, made), *_figures(inputs, total), _noted(total, note)]
        for case, total, made, note in cases
    ]
    enough = Field("Funded percentile", "chance", help="The chance that Funded amount is enough.")
    return Table.by_rows("RollupBounds", [Field("Case", "text"), enough, *_FIGURES, NOTE], rows)


def _noted(total: Estimate, note: str | None) -> str | None:
    return _NO_CV if total.mean == 0 else note


def _with_default(inputs: Inputs, default: float) -> tuple[Estimate, str | None]:
    """The total under another default correlation, and a note. At 1, every row is in step."""
    if default == inputs.setting(DEFAULT_CORRELATION):
        return total_of(inputs), None
    settings = {DEFAULT_CORRELATION: default}
    if default < 1 and (total := _total(inputs, Overrides(settings=settings))):
        return total, None
    if total := _total(inputs, Overrides(settings=settings, readings={pairs_apply: False})):
        return total, "The pairs in Correlations are not applied." if typed_pairs(inputs) else None
    return Estimate(TOTAL_NAME, np.full(1, np.nan)), "A formula gives an error in this case."


@once
def cases_table(inputs: Inputs) -> Table:
    """The total with the default correlation as set, at 0 and at 1."""
    cases = {
        "As set": inputs.setting(DEFAULT_CORRELATION),
        "Default at 0": 0.0,
        "Default at 1": 1.0,
    }
    rows = []
    for case, default in cases.items():
        total, note = _with_default(inputs, default)
        rows.append([case, default, *_figures(inputs, total), _noted(total, note)])
    fields = [Field("Case", "text"), Field("Default", "ratio"), *_FIGURES, NOTE]
    return Table.by_rows("RollupCases", fields, rows)
