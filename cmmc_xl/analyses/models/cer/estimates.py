"""The estimates of the programs in CER inputs, by the setting CER method."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from cmmc_xl.analyses.core.estimate import LOW_AND_HIGH, Driver, Estimate
from cmmc_xl.analyses.core.finished import Finished, not_included
from cmmc_xl.analyses.core.model import ModelCode
from cmmc_xl.analyses.core.money.prices import measure_of
from cmmc_xl.analyses.core.plots import short
from cmmc_xl.analyses.core.settings import SEED, TRIALS, UNIT
from cmmc_xl.analyses.models.cer import basis, schema
from cmmc_xl.analyses.models.cer.cautions import cautions
from cmmc_xl.analyses.models.cer.comparison import compare, program_rows
from cmmc_xl.analyses.models.cer.model import read_model
from cmmc_xl.analyses.models.cer.objections import unavailable
from cmmc_xl.analyses.models.cer.results import STRATA
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.arrays import Floats, arranged_like
from cmmc_xl.engine.cer.forecast import Prediction
from cmmc_xl.engine.cer.joint import SharedDraws
from cmmc_xl.engine.sampling import generator, midpoints
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key, quote


def estimate_of(inputs: Inputs, row: int) -> Estimate:
    comparison = compare(inputs)
    name = comparison.programs[row]
    wanted = inputs.setting(schema.METHOD)
    method = comparison.method(wanted, row)
    measure = measure_of(inputs, comparison.unit)
    if method is None or not comparison.estimates[method].estimate[0, row] > 0:
        reason = method and unavailable(comparison, method).removesuffix(".")
        why = f"The {wanted} method gives no cost above zero"
        if reason:
            why = f"The {wanted} method is unavailable. {reason}"
        joint = partial(_refuse_to_add, inputs, row)
        return Estimate(name, np.full(1, math.nan), measure=measure, method=why, joint=joint)
    prediction = comparison.estimates[method][0, row]
    return Estimate(
        name,
        prediction.truncated(midpoints(STRATA)),
        float(prediction.estimate),
        measure,
        opening=f"{short(name, 60)}, by the {method} method, needs",
        method=f"By the {method} method",
        joint=partial(_joint_trials, inputs, row, method, prediction),
        is_joint=True,
        exact=prediction,
        drivers=partial(_drivers, inputs, row, method, prediction),
        evidence=partial(_evidence, inputs),
        cautions=partial(cautions, comparison, wanted, [row]),
    )


def _estimates(inputs: Inputs, wanted: Collection[str]) -> Iterator[Estimate]:
    return (
        estimate_of(inputs, row) for name, row in program_rows(inputs).items() if name in wanted
    )


def _refuse_to_add(inputs: Inputs, row: int) -> Floats:
    name = quote(compare(inputs).programs[row])
    raise refusal(
        inputs.table(schema.INPUTS).where(row, schema.PROGRAM),
        f"The {inputs.setting(schema.METHOD)} method gives {name} no cost above zero to add up.",
        f"Check its drivers, or change the setting {schema.METHOD.header}.",
    )


@once
def _shared_draws(inputs: Inputs) -> SharedDraws:
    """Every program uses the same draws of the coefficients, so that their errors add up."""
    random = generator(inputs.setting(SEED), "cer")
    return SharedDraws.of(len(compare(inputs).data.drivers), inputs.setting(TRIALS), random)


def _loadings(inputs: Inputs, row: int, method: str) -> Floats:
    comparison = compare(inputs)
    loadings: Floats = comparison.fits[method].error_loadings(comparison.at[None, [row]])[0, 0]
    return np.nan_to_num(loadings)


def _joint_trials(inputs: Inputs, row: int, method: str, prediction: Prediction) -> Floats:
    count = inputs.setting(TRIALS)
    random = generator(inputs.setting(SEED), "cer program", key(compare(inputs).programs[row]))
    own = random.standard_normal(count)
    errors = _shared_draws(inputs).errors(_loadings(inputs, row, method), prediction.df, own)
    return arranged_like(prediction.truncated(midpoints(count)), errors)


def _drivers(inputs: Inputs, row: int, method: str, prediction: Prediction) -> list[Driver]:
    """A prediction's error is that of the fit, and one program's own scatter about it."""
    of_fit = float(np.sum(_loadings(inputs, row, method) ** 2))
    drivers = []
    for name, variance in (("Uncertainty of the fit", of_fit), ("Scatter about the fit", 1.0)):
        alone = replace(prediction, scale=prediction.scale * math.sqrt(variance / (1 + of_fit)))
        low, high = (alone.quantiles(LOW_AND_HIGH) - prediction.estimate).tolist()
        drivers.append(Driver(name, low, high))
    return drivers


def _evidence(inputs: Inputs) -> list[str]:
    comparison = compare(inputs)
    hits = comparison.backtest[inputs.setting(schema.METHOD)].hits(0.8)
    if len(hits) < len(comparison.data.drivers) + 3:
        return ["The CER has too few past programs to test its ranges."]
    return [
        f"The CER's 80% range held {hits.sum():,} of {len(hits):,} past programs, each estimated "
        "from the others."
    ]


@once
def _outcomes(inputs: Inputs) -> dict[str, Finished]:
    """Rows with no names are numbered, and their numbers match nothing."""
    model = read_model(inputs)
    if not inputs.table(schema.DATA).has(schema.PAST_PROGRAM):
        return {}
    costs = zip(model.data.names, model.data.y.tolist(), strict=True)
    return {key(name): Finished(name, cost, measure_of(inputs, model.unit)) for name, cost in costs}


def _finished(inputs: Inputs) -> dict[str, Finished]:
    past, unit = inputs.table(schema.DATA), read_model(inputs).unit
    return not_included(inputs, past, schema.COST, unit) | _outcomes(inputs)


CODE = ModelCode(
    read=read_model,
    names=lambda inputs: inputs.names(schema.INPUTS),
    estimates=_estimates,
    write_basis=basis.write,
    is_settled=lambda inputs, name: name in _outcomes(inputs),
    finished=_finished,
    assumptions=[schema.METHOD, schema.SCATTER, UNIT],
)
