"""Reads past and new projects, and puts the whole model together."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from cmmc_xl.analyses.core.experts.schema import MIN, WHEN
from cmmc_xl.analyses.core.experts.topics import item_answers
from cmmc_xl.analyses.core.money.prices import (
    check_budget_prices,
    priced_unit,
    to_base_year,
    unit_of_results,
)
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.core.plots import measure
from cmmc_xl.analyses.core.settings import SEED, TRIALS
from cmmc_xl.analyses.models.cmmc import schema as t
from cmmc_xl.analyses.models.cmmc.groups import read_groups, read_past_groups
from cmmc_xl.analyses.models.cmmc.levels import past_levels, spans
from cmmc_xl.analyses.models.cmmc.panel import (
    Factor,
    Panel,
    empty_panel,
    read_factors,
    read_panel,
    uses_factors,
)
from cmmc_xl.cells.problems import InputError
from cmmc_xl.engine.arrays import Flags, Floats
from cmmc_xl.engine.cmmc.causal import DIRECT, CausalModel
from cmmc_xl.engine.cmmc.estimator import Estimator
from cmmc_xl.engine.cmmc.projects import History, Projects
from cmmc_xl.engine.cmmc.streams import Streams
from cmmc_xl.engine.triangles import Triangle
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import is_blank, key, quote, suggestion

T = TypeVar("T")
_UNFINISHED = {"tbd", "tbc", "ongoing", "inprogress", "pending", "unfinished"}


@dataclass(frozen=True)
class CmmcModel:
    panel: Panel
    estimator: Estimator
    projects: Projects
    """The new projects, of which there may be none."""
    budgets: Floats
    """Each new project's budget, or NaN where it has none."""
    method: str
    focus: int
    """The new project that charts show."""


@once
def read_model(inputs: Inputs) -> CmmcModel:
    """Raises `InputError` with every problem in the four tables and the settings."""
    factors = _factors(inputs)
    panel = _attempt(read_panel, inputs) if uses_factors(inputs) else empty_panel()
    history = _attempt(read_history, inputs)
    projects, budgets = read_projects(inputs, factors, history)
    focus = find_project(projects, inputs.setting(t.FOCUS))
    if focus is None and key(inputs.setting(t.FOCUS)) not in map(key, inputs.names(t.NEW)):
        name = inputs.setting(t.FOCUS)
        remedy = f"{suggestion(name, projects.names)}Use a name from New projects, or a blank."
        inputs.problems.add(inputs.where(t.FOCUS), f"{quote(name)} is not a new project.", remedy)
    detection = _detection(inputs, factors, history) if history else np.zeros(len(factors), bool)
    if inputs.host:
        item_answers(inputs)  # With no WBS, nothing else would say that an Item names no row.
    causal = causal_model(inputs, panel, detection) if panel else None
    inputs.problems.raise_any()
    assert panel and history and causal  # noqa: PT018 - each has noted why it is missing
    estimator = Estimator(causal, history, detection)
    return CmmcModel(panel, estimator, projects, budgets, inputs.setting(t.METHOD), focus or 0)


def unit_of(inputs: Inputs) -> str:
    """The estimates' unit: the setting Unit, or else what the past projects' header states."""
    defects = read_history(inputs).found is not None
    return _unit(inputs, t.ACTUAL) or ("defects" if defects else "")


def _unit(inputs: Inputs, column: Column) -> str:
    """What all amounts like this column of the past projects are converted to."""
    assert column.unit
    records = inputs.find(t.PAST)
    stated = records.stated_unit(column) if records else ""
    return inputs.setting(column.unit) or unit_of_results(inputs, stated)


def axis_title(inputs: Inputs, quantity: str) -> str:
    """A quantity with its unit, such as "Effort ($K, FY2025 prices)"."""
    return measure(quantity, priced_unit(inputs, unit_of(inputs)))


def find_project(projects: Projects, name: str | None) -> int | None:
    """A project's row, or the first for no name."""
    if not name:
        return 0
    return next((row for row, own in enumerate(projects.names) if key(own) == key(name)), None)


def _attempt(read: Callable[[Inputs], T], inputs: Inputs) -> T | None:
    """Read a table, or give None for one with problems, so that the others are checked too."""
    with suppress(InputError):
        return read(inputs)
    return None


def _factors(inputs: Inputs) -> list[Factor]:
    return (_attempt(read_factors, inputs) if uses_factors(inputs) else None) or []


def finished(records: Records, outcomes: Sequence[Column]) -> Records:
    """The projects that have these outcomes. With none, raises all problems found so far."""
    unfinished = {
        row: f"Unfinished: it has no {column.header} yet."
        for column in reversed(outcomes)
        if records.require(column)
        for row, cell in enumerate(records.cells(column))
        if is_blank(cell) or (isinstance(cell, str) and key(cell) in _UNFINISHED)
    }
    if len(unfinished) == len(records):
        where = records.where_header(outcomes[0])
        records.problems.add(
            where, "No past project is finished.", "Give at least one its outcome."
        )
        records.problems.raise_any()
    return records.without(unfinished)


@once
def read_history(inputs: Inputs) -> History:
    records = inputs.table(t.PAST)
    factors = _factors(inputs)
    defects = any(f.affects for f in factors) and not records.has(t.ACTUAL)
    defects |= any(f.affects == "Detection" for f in factors)
    defects |= not records.has(t.ACTUAL) and (records.has(t.FOUND) or records.has(t.SLIPPED))
    defects |= any(f.affects for f in factors) and records.has(t.FOUND)
    columns = [t.FOUND, t.SLIPPED] if defects else [t.ACTUAL]
    records = finished(records, columns)
    unit = "defects" if defects else _unit(inputs, t.ACTUAL)
    size = np.array(records.column(t.SIZE, _unit(inputs, t.SIZE)), float)
    outcomes = [np.array(records.column(c, unit), float) for c in columns]
    actual = np.array(to_base_year(inputs, records, np.sum(outcomes, axis=0).tolist(), unit))
    for row in np.flatnonzero(actual == 0).tolist():
        cause = "With no defects at all, this project has no effectiveness."
        records.problem(row, t.FOUND, cause, "Check the counts, or set Include to no.")
    levels = past_levels(inputs, records, factors)
    groups = read_past_groups(inputs, records, [factor.name for factor in factors])
    return History(records.names(), size, levels, actual, outcomes[0] if defects else None, groups)


def read_projects(
    inputs: Inputs, factors: Sequence[Factor], history: History | None
) -> tuple[Projects, Floats]:
    """The new projects and their budgets."""
    records = inputs.find(t.NEW)
    if records and history:
        records = _still_open(inputs, records, history)
    if not records:
        none, unrated = np.empty(0), np.empty((0, len(factors)))
        return Projects([], Triangle(none, none, none), unrated, unrated), none
    if inputs.setting(TRIALS) > (most := t.MAX_FORECAST_TRIALS // len(records)):
        cause = f"That is too many trials for {len(records):,} new projects."
        inputs.problems.add(inputs.where(TRIALS), cause, f"Use {most:,} or fewer.")
    size, low, high = (
        np.array(records.column(column, _unit(inputs, t.SIZE)), float)
        for column in (t.SIZE, t.SIZE_MIN, t.SIZE_MAX)
    )
    budgets = np.array(records.column(t.BUDGET, _unit(inputs, t.ACTUAL)), float)
    check_budget_prices(inputs, records, t.BUDGET)
    for column, wrong, side in (
        (t.SIZE_MIN, low > size, "above"),
        (t.SIZE_MAX, high < size, "below"),
    ):
        for row in np.flatnonzero(wrong).tolist():
            cause = f"{column.header} is {side} Size ({size[row]:.12g})."
            records.problem(row, column, cause, "Size is the most likely, between the two.")
    levels = spans(inputs, records, factors)
    sizes = Triangle(np.fmin(low, size), size, np.fmax(high, size))
    past_groups = history.groups if history else None
    groups = read_groups(inputs, records, [factor.name for factor in factors], past_groups or ())
    return Projects(records.names(), sizes, levels[..., 0], levels[..., 1], groups), budgets


def _still_open(inputs: Inputs, records: Records, history: History) -> Records:
    done = {*map(key, history.names)}
    is_done = [key(name) in done for name in records.names()]
    if both := [name for name in records.names() if key(name) in done]:
        inputs.cautions[
            f"Past projects has the actual of {listing(both, 3)}, which is then not forecast. If "
            "the new project is another one, rename it."
        ] = None
    return records.only(row for row in range(len(records)) if not is_done[row])


def _detection(inputs: Inputs, factors: Sequence[Factor], history: History) -> Flags:
    if history.found is not None and factors:
        records = inputs.table(t.FACTORS)
        records.column(replace(t.AFFECTS, required=True))
    return np.array([f.affects == "Detection" for f in factors], bool)


def causal_model(inputs: Inputs, panel: Panel, detection: Flags) -> CausalModel:
    streams, a = Streams(inputs.setting(TRIALS), inputs.setting(SEED)), panel.answers
    indirect = a.when != DIRECT
    pairs = len({*zip(a.factor[indirect].tolist(), a.when[indirect].tolist(), strict=True)})
    if pairs > t.MAX_INDIRECT:
        cause = f"There are {pairs:,} pairs of Factor and When, and the limit is {t.MAX_INDIRECT}."
        inputs.problems.add(panel.given[0].records.where_header(WHEN), cause, "Keep the strongest.")
        inputs.problems.raise_any()
    if streams.trials > (most := t.MAX_DRAWS // max(len(panel.factors) + pairs, 1)):
        cause = "That is too many trials for so many factors."
        inputs.problems.add(inputs.where(TRIALS), cause, f"Use {most:,} or fewer.")
    model = CausalModel(panel.answers, len(panel.factors), streams)
    least = model.least()
    for part in (detection, ~detection):
        if (total := least[part].sum()) <= -1 + 1e-9:
            worst = np.flatnonzero(part)[least[part].argmin()]
            lows = np.where(panel.answers.factor == worst, panel.answers.impact.low, np.inf)
            panel.given[int(lows.argmin())].problem(
                MIN,
                f"Together, the impacts could reach {total:.0%}, which would leave nothing.",
                "Rate factors from their best case upwards, so that impacts are not negative.",
            )
    return model
