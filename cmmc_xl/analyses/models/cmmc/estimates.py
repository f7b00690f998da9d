"""The new projects' estimates: their effort, or their remaining defects."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from cmmc_xl.analyses.core import settings
from cmmc_xl.analyses.core.estimate import Driver, Estimate
from cmmc_xl.analyses.core.finished import Finished, not_included
from cmmc_xl.analyses.core.model import ModelCode
from cmmc_xl.analyses.core.money.prices import measure_of
from cmmc_xl.analyses.core.plots import short
from cmmc_xl.analyses.models.cmmc import basis, schema
from cmmc_xl.analyses.models.cmmc.cautions import cautions
from cmmc_xl.analyses.models.cmmc.evaluation import evidence
from cmmc_xl.analyses.models.cmmc.model import CmmcModel, read_history, read_model, unit_of
from cmmc_xl.analyses.models.cmmc.results import estimates_by
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.cmmc.swings import swings
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key


def _estimates(inputs: Inputs, wanted: Collection[str]) -> Iterator[Estimate]:
    model = read_model(inputs)
    quantity = model.estimator.quantities[-1]
    verb = "leaves" if quantity == "Remaining" else "needs"
    measure = measure_of(inputs, unit_of(inputs))
    rows = [row for row, name in enumerate(model.projects.names) if key(name) in wanted]
    for row, (*_, estimate) in zip(rows, estimates_by(model, rows, model.method), strict=True):
        yield replace(
            estimate,
            point=estimate.median,
            measure=measure,
            opening=f"{short(estimate.name, 60)} {verb}",
            method=f"{quantity} by the {model.method} method",
            joint=partial(_joint_trials, model, row),
            drivers=partial(_drivers, model, row, estimate.median),
            evidence=lambda: [evidence(inputs)],
            cautions=partial(_cautions, model, row),
        )
    for name, done in _outcomes(inputs).items():
        if name in wanted and name in map(key, inputs.names(schema.NEW)):
            yield done.as_an_estimate(inputs)


@once
def _outcomes(inputs: Inputs) -> dict[str, Finished]:
    """In a defect model, the defects that remained."""
    history, measure = read_history(inputs), measure_of(inputs, unit_of(inputs))
    actuals = history.actual - (0 if history.found is None else history.found)
    named = zip(history.names, actuals.tolist(), strict=True)
    return {key(name): Finished(name, actual, measure) for name, actual in named}


def _finished(inputs: Inputs) -> dict[str, Finished]:
    past = inputs.table(schema.PAST)
    return not_included(inputs, past, schema.ACTUAL, unit_of(inputs)) | _outcomes(inputs)


def _joint_trials(model: CmmcModel, row: int) -> Floats:
    trials: Floats = next(model.estimator.joint_trials(model.projects.only([row]), model.method))[
        -1
    ]
    return trials


def _drivers(model: CmmcModel, row: int, median: float) -> list[Driver]:
    ratios = swings(model.estimator, model.projects.only([row]), model.method)[:, -1]
    rest = "Unexplained scatter" if model.method == "calibrated" else "Base value"
    names = [*(factor.name for factor in model.panel.factors), "Size", rest]
    changes = ((ratios - 1) * median).tolist()
    return [Driver(name, low, high) for name, (low, high) in zip(names, changes, strict=True)]


def _cautions(model: CmmcModel, row: int) -> list[str]:
    return cautions(model, model.projects.only([row]))


def _export(inputs: Inputs) -> list[tuple[str, Floats]]:
    """Every quantity of a defect model, and not only the last."""
    model = read_model(inputs)
    quantities = model.estimator.quantities
    joint = model.estimator.joint_trials(model.projects, model.method)
    return [
        (name if len(quantities) == 1 else f"{name}: {quantity}", row)
        for name, trials in zip(model.projects.names, joint, strict=True)
        for quantity, row in zip(quantities, trials, strict=True)
    ]


CODE = ModelCode(
    read=read_model,
    names=lambda inputs: inputs.names(schema.NEW),
    estimates=_estimates,
    write_basis=basis.write,
    assumptions=[schema.METHOD, schema.GROUP_BY, settings.BOUNDS, settings.UNIT, schema.SIZE_UNIT],
    read_basis=basis.read,
    export=_export,
    is_settled=lambda inputs, name: name in _outcomes(inputs),
    finished=_finished,
)
