"""The estimates that a workbook has, whatever their model."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from cmmc_xl.analyses import MODELS
from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.model import Model
from cmmc_xl.cells.problems import InputError
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key


class Subject(NamedTuple):
    """What is estimated: a model, and the key of one of its estimates."""

    model: Model
    key: str

    @property
    def label(self) -> tuple[str, str]:
        """The same, as text that a baseline can keep."""
        return self.model.table.name, self.key

    def estimate(self, inputs: Inputs) -> Estimate:
        return next(self.model.code.estimates(inputs, {self.key}))


def models_in(inputs: Inputs) -> list[Model]:
    return [model for model in MODELS if model.applies(inputs)]


def read_models(inputs: Inputs) -> None:
    """Read everything that an estimate rests on. Raises `InputError` with every problem."""
    for model in models_in(inputs):
        try:
            model.code.read(inputs)
        except InputError as error:
            inputs.problems.extend(error.problems)
    inputs.problems.raise_any()


def subjects(inputs: Inputs) -> dict[Subject, str]:
    """Each with its name."""
    found = {}
    for model in models_in(inputs):
        for name in model.code.names(inputs):
            found[Subject(model, key(name))] = name
    return found


def focus_of(inputs: Inputs, model: Model) -> Subject | None:
    """The estimate that the model's focus setting names, or else its first that is not settled."""
    keys = [key(name) for name in model.code.names(inputs)]
    if not keys:
        return None
    wanted = key(inputs.setting(model.focus) or "") if model.focus else ""
    if wanted in keys:
        return Subject(model, wanted)
    open_keys = (name for name in keys if not model.code.is_settled(inputs, name))
    return Subject(model, next(open_keys, keys[0]))


def leading_subject(inputs: Inputs) -> Subject | None:
    """The one to brief: the then-year total, or the first model's focus that is not settled."""
    models = sorted(models_in(inputs), key=lambda model: (not model.then_year, model.is_schedule))
    focuses = [*filter(None, (focus_of(inputs, model) for model in models))]
    return min(focuses, key=lambda each: each.model.code.is_settled(inputs, each.key), default=None)


def estimates_of(inputs: Inputs, wanted: Collection[Subject]) -> Iterator[tuple[Subject, Estimate]]:
    """One at a time, model by model."""
    for model in dict.fromkeys(subject.model for subject in wanted):
        keys = {subject.key for subject in wanted if subject.model is model}
        for estimate in model.code.estimates(inputs, keys):
            yield Subject(model, key(estimate.name)), estimate
