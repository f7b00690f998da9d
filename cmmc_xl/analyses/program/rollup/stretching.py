"""What the schedule does to the rows' amounts. Its code loads only where it does anything."""

from collections.abc import Mapping

from cmmc_xl.analyses.program.wbs.growing import growing_rows
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.inputs.reader import Inputs


def stretches(inputs: Inputs, in_trials: bool) -> Mapping[str, Floats]:
    """What each row that grows with time is multiplied by: in each trial, or in the plan."""
    if not growing_rows(inputs):
        return {}
    from cmmc_xl.analyses.program.rollup.time.following import stretches_of

    return stretches_of(inputs, in_trials)


def time_varies(inputs: Inputs) -> bool:
    """Whether it moves any row's amount from trial to trial."""
    if not growing_rows(inputs):
        return False
    from cmmc_xl.analyses.program.rollup.time.trials import schedule_varies

    return schedule_varies(inputs)
