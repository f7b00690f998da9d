"""Runs the workbook with changes, on the same trials as it has without them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, cast

from cmmc_xl.analyses import inputs_from
from cmmc_xl.analyses.core.choices import DISCOUNT_RATE, OPTIONS
from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.experts.views import doubts_far_views, pooled
from cmmc_xl.analyses.core.money.schema import BASE_YEAR
from cmmc_xl.analyses.core.ranges.draws import compared_with
from cmmc_xl.analyses.core.rerun import Overrides, rerun
from cmmc_xl.analyses.core.settings import CONFIDENCE, COST_UNIT, SEED, TRIALS, UNIT
from cmmc_xl.analyses.core.subjects import Subject, leading_subject, read_models
from cmmc_xl.analyses.core.summary import summary_of
from cmmc_xl.analyses.program.following.followed import Survey
from cmmc_xl.analyses.program.funding.gap import funds_the_whole_plan
from cmmc_xl.analyses.program.marks.host import applies, workbook
from cmmc_xl.analyses.program.marks.marked import marked, read_outputs
from cmmc_xl.analyses.program.marks.schema import UNCERTAIN
from cmmc_xl.analyses.program.outside.model import read_record
from cmmc_xl.analyses.program.outside.schema import REFERENCE_CLASS
from cmmc_xl.analyses.program.rollup.running import rolled_up
from cmmc_xl.analyses.program.rollup.systemic import is_wanted, shift, systemic_risk
from cmmc_xl.analyses.program.rollup.time.trials import allowance
from cmmc_xl.analyses.program.schema import FUNDING_LINE, WBS
from cmmc_xl.analyses.program.tasks.reading import read_schedule
from cmmc_xl.analyses.program.tasks.schema import has_schedule
from cmmc_xl.analyses.program.wbs.outline import table_before, wbs_outline
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.ties import schedule_priced
from cmmc_xl.analyses.reports.decisions.views import ViewChange, changed_views
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import InputError, refusal
from cmmc_xl.cells.values import Cell
from cmmc_xl.engine.ranges.copula import NormalScores
from cmmc_xl.engine.rollup.results import TreeTrials
from cmmc_xl.formulas.randomness import Randomness
from cmmc_xl.formulas.retyping import Remembered, Retyped
from cmmc_xl.formulas.workbook import Workbook
from cmmc_xl.host import Host
from cmmc_xl.inputs.edits import TableEdit
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.settings import Given

_MOST_KEPT_TWICE = 20_000_000
"""Beyond so many values, a case's trials take the place in memory of the workbook's own."""
_SAME_FOR_ALL = (TRIALS, SEED, CONFIDENCE, UNIT, COST_UNIT, BASE_YEAR, DISCOUNT_RATE)


@dataclass
class Edits:
    """What an analyst would type to try something."""

    cells: dict[Area, Cell] = field(default_factory=dict)
    entries: list[TableEdit] = field(default_factory=list)
    settings: dict[str, Given] = field(default_factory=dict)
    simulation: int = 0
    """Which value each RiskSimtable has, from 0."""
    views: list[ViewChange] = field(default_factory=list)

    def __or__(self, later: "Edits") -> "Edits":
        cells, entries = self.cells | later.cells, self.entries + later.entries
        settings, views = self.settings | later.settings, self.views + later.views
        return Edits(cells, entries, settings, self.simulation, views)

    @property
    def values(self) -> dict[object, Cell]:
        """What is typed, by cell, by place in a table, or by setting."""
        entries = {(edit.table, edit.line, edit.column): edit.cell for edit in self.entries}
        settings = {name: given.value for name, given in self.settings.items()}
        return dict([*self.cells.items(), *entries.items(), *settings.items()])


def decided(inputs: Inputs) -> Subject:
    """The estimate by which choices are compared, which is that of the Brief."""
    if (subject := leading_subject(inputs)) is None:
        raise refusal(OPTIONS.name, "There is no estimate to compare.", "Add one first.")
    return subject


def base_of(inputs: Inputs) -> Estimate:
    return summary_of(inputs, decided(inputs)).estimate


def assuming(inputs: Inputs, readings: Mapping[Callable[..., Any], Any]) -> Inputs:
    """For a change that leaves every cell as it is."""
    other = rerun(inputs, Overrides(readings={**_beside(inputs), **_held(inputs), **readings}))
    other.shared = {**inputs.shared, rolled_up: _room_for_trials(inputs)}
    return other


@contextmanager
def tried(case: Inputs) -> Iterator[Inputs]:
    """A case refers to itself, so its trials would otherwise wait for the garbage collector."""
    try:
        yield case
    finally:
        case.derived.clear()
        case.shared.clear()


def edited(inputs: Inputs, edits: Edits) -> Inputs:
    """The workbook as it would be read after the edits. Raises `InputError` as that would."""
    grids, host, readings = inputs.located, inputs.host, _beside(inputs)
    shared: dict[Any, Any] = {
        name: kept for name, kept in inputs.shared.items() if isinstance(kept, NormalScores)
    }
    shared[rolled_up] = _room_for_trials(inputs)
    if host and (edits.cells or edits.simulation):
        retyped = Retyped(_remembered(inputs), workbook(inputs), edits.cells, edits.simulation)
        if problems := retyped.problems_in(read_areas(inputs)):
            raise InputError(problems)
        host = cast(Host, retyped)
        grids = {name: _retyped_grid(grid, retyped) for name, grid in grids.items()}
        shared[Workbook] = Workbook(host, edits.simulation)
    elif host:
        shared |= {each: inputs.shared[each] for each in inputs.shared.keys() & _OF_THE_CELLS}
    if inputs.has(WBS):
        readings[table_before] = wbs_outline(inputs).sheet
    if inputs.has(WBS) and inputs.has(FUNDING_LINE):
        readings[funds_the_whole_plan] = funds_the_whole_plan(inputs)
    if has_schedule(inputs):
        readings[schedule_priced] = read_schedule(inputs)
    readings[doubts_far_views] = False
    other = inputs_from(grids, host, shared, edits.settings, edits.entries, readings)
    _refuse_other_terms(inputs, other)
    if edits.views:
        other.take({pooled: changed_views(pooled(other), edits.views)})
    if _outside_view(other) == _outside_view(inputs):
        other.take(_held(inputs))
    read_models(other)
    return other


_OF_THE_CELLS = {Workbook, Randomness, Survey}


def _beside(inputs: Inputs) -> dict[Callable[..., Any], Any]:
    base_of(inputs)  # It must have been sampled first.
    return {compared_with: inputs}


def _held(inputs: Inputs) -> dict[Callable[..., Any], Any]:
    """Worked out afresh, the record's shift would swallow what a choice saves."""
    held: dict[Callable[..., Any], Any] = {}
    if inputs.has(WBS) and systemic_risk(inputs):
        held |= {shift: shift(inputs), is_wanted: True}
    if has_schedule(inputs) and allowance(inputs):
        held[allowance] = allowance(inputs)
    return held


def _outside_view(inputs: Inputs) -> object:
    """What the shift rests on, apart from the estimate itself."""
    return inputs.setting(REFERENCE_CLASS), inputs.has(WBS) and [*read_record(inputs).ratios]


def _room_for_trials(inputs: Inputs) -> dict[Inputs, TreeTrials]:
    rows = len(read_wbs(inputs).tree.codes) if inputs.has(WBS) else 0
    is_large = rows * inputs.setting(TRIALS) > _MOST_KEPT_TWICE
    return inputs.shared.setdefault(rolled_up, {}) if is_large else {}


def _refuse_other_terms(inputs: Inputs, other: Inputs) -> None:
    for setting in _SAME_FOR_ALL:
        if other.setting(setting) != inputs.setting(setting):
            cause = f"{setting.header} must be the same for all options, or they do not compare."
            raise refusal(other.where(setting), cause, "Change it in Settings instead.")


@once
def _remembered(inputs: Inputs) -> Host:
    assert inputs.host
    return cast(Host, Remembered(inputs.host))


def _retyped_grid(grid: Grid, retyped: Retyped) -> Grid:
    if not isinstance(grid.origin, Area):
        return grid
    rows = retyped.updated(grid.origin, grid.rows)
    return grid if rows == grid.rows else replace(grid, rows=rows, host=cast(Host, retyped))


@once
def read_areas(inputs: Inputs) -> list[Area]:
    """The cells whose values the estimate takes, without those that their formulas read."""
    sources = (source for source in inputs.sources if source.name != OPTIONS.name)
    areas = [area for source in sources for area in source.columns]
    if inputs.has(WBS):
        areas += [cell for link in read_wbs(inputs).links.values() for cell in link.cells]
    if applies(inputs):
        areas += [output.area for output in read_outputs(inputs)]
    return areas + [mark.area for mark in marked(inputs)[UNCERTAIN]]
