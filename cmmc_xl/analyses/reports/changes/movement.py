"""How far each estimate has moved since the baseline: by cause, and by its own parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses import TRACKED
from cmmc_xl.analyses.core.estimate import Estimate, Part
from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.money.schema import ACTUALS
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.core.subjects import Subject, estimates_of, leading_subject, subjects
from cmmc_xl.analyses.core.summary import Summary
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.wbs.closed import closed_through
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.reports.changes.baseline import CURVE, Baseline, chosen, unreadable
from cmmc_xl.analyses.reports.changes.causes import CAUSES, FORMULAS, SCOPE, causes_in
from cmmc_xl.analyses.reports.changes.differences import InputChange, differences
from cmmc_xl.analyses.reports.changes.snapshot import Snapshot, restored, snapshot
from cmmc_xl.analyses.reports.changes.stages import Stages
from cmmc_xl.cells.problems import InputError
from cmmc_xl.cells.values import Cell
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.attribution import scaled_to, steps
from cmmc_xl.inputs.reader import Inputs, once

P50, P80, BUDGET = range(3)
"""The places in a movement's arrays. The budget is the percentile at Confidence."""
_NOISE = 1e-12


class Share(NamedTuple):
    """A part's figures, which are kept without its trials."""

    key: str
    label: str
    level: int
    point: float
    allocated: float
    moments: tuple[float, float]
    """The mean and SD of its own trials, which stay as they were unless it was changed."""
    is_own: bool = False

    @classmethod
    def of(cls, part: Part, allocated: float) -> "Share":
        own = Estimate(part.label, part.trials if part.cause is None else part.cause)
        moments = own.mean, own.sd
        point = float(part.point)
        return cls(part.key, part.label, part.level, point, allocated, moments, part.is_own)

    def times(self, factor: float) -> "Share":
        mean, sd = self.moments
        moments = mean * factor, sd * factor
        return self._replace(
            point=self.point * factor, allocated=self.allocated * factor, moments=moments
        )


@dataclass(frozen=True)
class Side:
    """The estimates at the baseline, or today."""

    names: dict[Subject, str]
    curves: dict[Subject, Floats]
    figures: dict[Subject, Floats]
    parts: dict[Subject, list[Share]]
    measures: dict[Subject, Measure]

    def at(self, subject: Subject | None) -> Floats:
        """Zeros for what this side does not estimate."""
        return self.figures[subject] if subject in self.figures else np.zeros(3)

    def convert(self, subject: Subject, factor: float) -> None:
        """Put an estimate in another unit."""
        self.figures[subject] = self.figures[subject] * factor
        self.curves[subject] = self.curves[subject] * factor
        if subject in self.parts:
            self.parts[subject] = [part.times(factor) for part in self.parts[subject]]


@dataclass(frozen=True)
class Movement:
    baseline: Baseline
    before: Side
    after: Side
    by_cause: dict[Subject, dict[str, Floats]]
    differences: list[InputChange]
    quick: bool
    """Whether the split by cause came from fewer trials than the two ends."""
    by_workbook: dict[Subject, float]
    """How far edits to the workbook's own formulas have moved each budget."""
    workbook_cause: str
    """The cause under which that is counted."""

    @property
    def names(self) -> dict[Subject, str]:
        """Today's estimates, and then those that only the baseline had."""
        gone = {s: name for s, name in self.before.names.items() if s not in self.after.names}
        return self.after.names | gone

    def measure(self, subject: Subject) -> Measure:
        return self.after.measures.get(subject) or self.before.measures[subject]


def never_kept(inputs: Inputs) -> dict[str, list[list[Cell]]]:
    """Today's cells of the tables that the release which kept the baseline did not keep."""
    later = (snapshot(inputs)[t.spec] for t in TRACKED if t.since > chosen(inputs).format)
    return {table.spec.name: table.cells for table in later if table.rows}


@once
def kept_inputs(inputs: Inputs) -> Inputs:
    """The inputs as the chosen baseline kept them. Raises `InputError` if they no longer read."""
    baseline = chosen(inputs)
    kept = restored(inputs, never_kept(inputs) | baseline.tables, snapshot(inputs))
    try:
        snapshot(kept)
    except InputError as error:
        raise unreadable(baseline, error) from None
    return kept


@once
def movement(inputs: Inputs) -> Movement:
    """Today's estimates come last, so that their trials are not held while the others run."""
    baseline, kept = chosen(inputs), kept_inputs(inputs)
    old, new = snapshot(kept), snapshot(inputs)
    points, leading = [0.5, 0.8, inputs.setting(CONFIDENCE)], leading_subject(inputs)
    try:
        before = _side(kept, points, leading)
    except InputError as error:
        raise unreadable(baseline, error) from None
    closed_before = closed_through(kept)
    kept.derived.clear()
    found, both = differences(old, new), [s for s in subjects(inputs) if s in before.names]
    causes = _changed(found, old, new) if both else []
    stages = Stages(inputs, old, new, both, points, before.measures)
    rough = stages.rough_split(causes)
    between = [] if rough else [stages.after(causes[:n]) for n in range(1, len(causes))]
    after = _side(inputs, points, leading)
    start, end = (np.array([side.at(subject) for subject in both]) for side in (before, after))
    factors = {s: before.measures[s].factor_to(after.measures[s]) for s in both}
    end = end / np.array([*factors.values()])[:, None] if both else end
    if rough:
        moved = scaled_to(rough, end - start)
    else:
        moved = steps(causes, start, end, lambda made: between[len(made) - 1])

    applying = {*causes, *causes_in(old, new)}
    listed = [cause for cause in CAUSES if cause in applying]
    nothing: Floats = np.zeros(3)
    by_cause = {s: dict.fromkeys(listed, nothing) for s in after.names | before.names}
    for row, subject in enumerate(both):
        by_cause[subject] |= {cause: values[row] for cause, values in moved.items()}
    by_workbook = _moved_by_workbook(baseline, before, points)
    edits = ACTUALS if by_workbook and _is_typed_over(inputs, closed_before) else FORMULAS
    for subject, gap in by_workbook.items():
        others = by_cause[subject]
        by_cause[subject] = {FORMULAS: nothing} | others | {edits: others.get(edits, 0) + gap}
    for subject, factor in factors.items():
        before.convert(subject, factor)
        noise = _NOISE * np.abs(after.at(subject)).max()
        by_cause[subject] = {
            cause: np.where(np.abs(values * factor) > noise, values * factor, 0.0)
            for cause, values in by_cause[subject].items()
        }
        is_same = np.abs(before.at(subject) - after.at(subject)) <= noise
        before.figures[subject] = np.where(is_same, after.at(subject), before.at(subject))
    for subject in by_cause.keys() - both:
        by_cause[subject] = dict.fromkeys(by_cause[subject], nothing)
        by_cause[subject][SCOPE] = after.at(subject) - before.at(subject)
    gaps = {s: float(gap[BUDGET]) * factors.get(s, 1) for s, gap in by_workbook.items()}
    return Movement(baseline, before, after, by_cause, found, bool(rough), gaps, edits)


def _side(inputs: Inputs, points: Sequence[float], leading: Subject | None) -> Side:
    side = Side(subjects(inputs), {}, {}, {}, {})
    # Each model's first estimate is split into its parts, unless the one that is shown is its.
    split = {subject.model: subject for subject in reversed(side.names)}
    if leading and leading in side.names:
        split[leading.model] = leading
    for subject, estimate in estimates_of(inputs, side.names):
        values = estimate.percentiles([*points, *CURVE])
        side.figures[subject] = values[: len(points)]
        side.curves[subject] = values[len(points) :]
        side.measures[subject] = estimate.measure
        if subject == split[subject.model] and (parts := estimate.parts()):
            allocated = Summary(estimate, points[BUDGET]).allocated(parts)
            side.parts[subject] = [Share.of(*pair) for pair in allocated]
    return side


def _changed(found: Sequence[InputChange], old: Snapshot, new: Snapshot) -> list[str]:
    changed = {difference.cause for difference in found if difference.matters}
    if SCOPE in changed:  # Which estimate a From means can change with the estimates.
        used = (t for t in TRACKED if t.from_column and (old[t.spec].rows or new[t.spec].rows))
        changed |= {tracked.cause for tracked in used}
    return [cause for cause in CAUSES if cause in changed]


def _moved_by_workbook(
    baseline: Baseline, before: Side, points: Sequence[float]
) -> dict[Subject, Floats]:
    """What the workbook's own formulas have moved, which puts `before` back as it was kept.

    The kept inputs were run through today's formulas, so it is their gap to the kept result.
    """
    kept, found = baseline.curves(), dict[Subject, Floats]()
    for subject, rerun in before.curves.items():
        if subject.label in kept:
            gap = rerun - kept[subject.label]
            gap[np.abs(gap) <= 1e-9 * np.abs(rerun).max()] = 0
            found[subject] = np.interp(points, CURVE, gap)
            before.curves[subject] = rerun - gap
            before.figures[subject] = before.figures[subject] - found[subject]
    return found


def _is_typed_over(inputs: Inputs, closed_before: int | None) -> bool:
    """Whether the actuals of a year that has closed since were typed over its formulas."""
    closed = range((closed_before or 0) + 1, (closed_through(inputs) or 0) + 1)
    if not (closed and inputs.has(WBS)) or not read_wbs(inputs).links:
        return False
    from cmmc_xl.analyses.program.wbs.year_cells import has_typed_years

    return has_typed_years(inputs, read_wbs(inputs).links.values(), closed)
