"""The estimates that From cells name."""

from collections.abc import Iterable, Sequence

from cmmc_xl.analyses import MODELS
from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.model import Model
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key, quote, suggestion


def named_estimates(
    inputs: Inputs, requests: Iterable[tuple[str, Area | str]], asker: Model | None = None
) -> dict[str, Estimate]:
    """The estimates, by key. A request is a name and its cell.

    `asker` is the model whose table holds those cells: it cannot feed itself.
    """
    requests = list(requests)
    if not requests:
        return {}
    under_way: set[Model | None] = inputs.derived.setdefault(named_estimates, set())
    if asker in under_way:
        name, where = requests[0]
        cause = f"{quote(name)} comes from a table that, through From, depends on this one."
        raise refusal(where, cause, "Clear one of the From cells.")
    under_way.add(asker)
    try:
        return _named(inputs, requests, asker)
    finally:
        under_way.remove(asker)


def cautions_about(estimates: Iterable[Estimate]) -> list[str]:
    return [caution for estimate in estimates for caution in estimate.cautions()]


def _named(
    inputs: Inputs, requests: Sequence[tuple[str, Area | str]], asker: Model | None
) -> dict[str, Estimate]:
    offered = [
        model for model in MODELS if not (model.is_total or model.is_schedule or model is asker)
    ]
    names = {model: model.code.names(inputs) for model in offered if model.applies(inputs)}
    keys = {model: set(map(key, own)) for model, own in names.items()}
    for name, where in requests:
        homes = [model.table.name for model, own in keys.items() if key(name) in own]
        if len(homes) > 1:
            cause = f"{quote(name)} is in both {homes[0]} and {homes[1]}."
            inputs.problems.add(where, cause, "Rename one of them.")
        elif not homes:
            tables = listing([model.table.name for model in offered], joiner="or")
            hint = suggestion(name, (known for own in names.values() for known in own))
            cause = f"{quote(name)} is not an included row of {tables}."
            inputs.problems.add(where, cause, f"{hint}Use a name from one of them.")
    inputs.problems.raise_any()

    wanted = {key(name) for name, _ in requests}
    found = {}
    for model, own in keys.items():
        if wanted & own:
            for estimate in model.code.estimates(inputs, wanted & own):
                found[key(estimate.name)] = _unless_finished(inputs, model, estimate)
    return found


def _unless_finished(inputs: Inputs, model: Model, estimate: Estimate) -> Estimate:
    """A model may still forecast what is in its history, to be tested on it. A total must not."""
    name = key(estimate.name)
    if estimate.spent or not model.code.is_settled(inputs, name):
        return estimate
    if (done := model.code.finished(inputs).get(name)) is None:
        return estimate
    inputs.cautions[f"{quote(done.name)} is also a past program, so From takes its actual."] = None
    return done.as_an_estimate(inputs)
