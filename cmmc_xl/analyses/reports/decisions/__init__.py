"""Decisions: options side by side, which risks to spend on, and which range to narrow."""

from pkgutil import resolve_name

from cmmc_xl.analyses.core.choices import DISCOUNT_RATE, OPTIONS
from cmmc_xl.analyses.core.family import Analysis, Family
from cmmc_xl.analyses.program.marks.host import applies
from cmmc_xl.analyses.program.marks.schema import UNCERTAIN
from cmmc_xl.analyses.program.schema import (
    MITIGATION_COST,
    RESIDUAL_CHANCE,
    RESIDUAL_IMPACT,
    RISKS,
    WBS,
)
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import is_blank


def has_options(inputs: Inputs) -> bool:
    is_asked = inputs.has(OPTIONS) or inputs.setting(DISCOUNT_RATE) is not None
    return is_asked or bool(
        inputs.host and resolve_name(f"{__name__}.simtables:simtables_read")(inputs)
    )


def has_mitigations(inputs: Inputs) -> bool:
    records = inputs.find(RISKS) if inputs.has(WBS) else None
    if not records or not (records.has(RESIDUAL_CHANCE) or records.has(RESIDUAL_IMPACT)):
        return False
    return not all(map(is_blank, records.peek(MITIGATION_COST)))


FAMILY = Family(
    position=45,
    tables=[OPTIONS],
    settings=[DISCOUNT_RATE],
    analyses=[
        Analysis(
            "options",
            "Options",
            "Each option beside the base on the same trials, with present values.",
            f"{__name__}.option_pages",
            [OPTIONS],
            "OptionResults",
            condition=has_options,
        ),
        Analysis(
            "mitigations",
            "Mitigations",
            "The mitigations that Risks prices, by the budget that each saves for its cost.",
            f"{__name__}.mitigation_pages",
            [RISKS],
            "Mitigations",
            condition=has_mitigations,
        ),
        Analysis(
            "narrowing",
            "Which range to narrow",
            "How far the budget would fall if each quantity were known.",
            f"{__name__}.narrowing_pages",
            [WBS, UNCERTAIN],
            "Narrowing",
            optional=True,
            condition=lambda inputs: inputs.has(WBS) or applies(inputs),
        ),
    ],
)
