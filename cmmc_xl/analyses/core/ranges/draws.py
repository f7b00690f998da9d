"""What every table of ranges needs in order to be sampled."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Protocol
from weakref import WeakKeyDictionary

from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.core.settings import SEED, TRIALS
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import InputError, refusal
from cmmc_xl.engine.ranges.copula import Impossible, NormalScores
from cmmc_xl.engine.ranges.variables import Company
from cmmc_xl.inputs.reader import Inputs, once

_NAMED_PAIRS = 6


class SetPair(Protocol):
    @property
    def correlation(self) -> float: ...

    @property
    def where(self) -> Area | str: ...


def normal_scores_for(inputs: Inputs, stream: str = "wbs") -> NormalScores:
    """A source of scores. Simulations that are compared share those last drawn for their stream."""
    trials, seed = inputs.setting(TRIALS), inputs.setting(SEED)
    first: NormalScores = inputs.shared.setdefault(
        (NormalScores, stream), NormalScores(trials, seed, stream)
    )
    base = compared_with(inputs)
    beside = _company(base, stream) if base else Company()
    return replace(first, trials=trials, seed=seed, company=_company(inputs, stream), beside=beside)


def _company(inputs: Inputs, stream: str) -> Company:
    companies = inputs.shared.setdefault((Company, stream), WeakKeyDictionary())
    company: Company = companies.setdefault(inputs, Company())
    return company


@once
def compared_with(inputs: Inputs) -> Inputs | None:
    """A rerun overrides this with inputs that have been sampled, to match them trial by trial."""
    return None


def impossible_refusal(
    impossible: Impossible,
    pairs: Mapping[tuple[str, str], SetPair],
    shown: Callable[[str], str],
    default: float,
) -> InputError:
    """The problem to report. `shown` turns a row's key into its name or code."""
    named = [
        f"{shown(a)} with {shown(b)} at {pairs[a, b].correlation:g}" for a, b in impossible.pairs
    ]
    listed = listing(named, _NAMED_PAIRS)
    if impossible.within_group:
        cause = f"Rows with the same Moves with are in step, so it is impossible to have {listed}."
        remedy = "Remove a pair, or clear Moves with."
    elif impossible.by_themselves:
        cause = f"These correlations are impossible together, as no such matrix exists: {listed}."
        remedy = "Move them nearer to zero, or remove some."
    else:
        cause = f"It is impossible to have {listed}, and {default:g} or more for all other pairs."
        remedy = (
            "Move it nearer to that, lower Default correlation, or set these rows' other pairs too."
        )
    return refusal(pairs[impossible.pairs[0]].where, cause, remedy)


@once
def bounds_are_absolute(inputs: Inputs) -> bool:
    """A rerun overrides this to take every Min and Max as a limit, whatever their Bounds."""
    return False


@once
def pairs_apply(inputs: Inputs) -> bool:
    """A rerun overrides this to leave out the correlations that are set for pairs."""
    return True
