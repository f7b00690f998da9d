"""The rows that a schedule moves. Without one, nothing of its engine is loaded."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.tasks.schema import has_schedule
from cmmc_xl.inputs.reader import Inputs, once

if TYPE_CHECKING:
    from cmmc_xl.analyses.program.wbs.ties import Span, Tie


def _ties(inputs: Inputs) -> "Mapping[str, Tie]":
    if not (has_schedule(inputs) and inputs.has(WBS)):
        return {}
    from cmmc_xl.analyses.program.wbs.ties import ties_of

    return ties_of(inputs)


@once
def growing_rows(inputs: Inputs) -> "dict[str, Tie]":
    """Those whose amounts grow with time."""
    return {code: tie for code, tie in _ties(inputs).items() if tie.share}


@once
def slipping_rows(inputs: Inputs) -> "dict[str, Span]":
    """Those whose years move."""
    return {code: tie.span for code, tie in _ties(inputs).items()}
