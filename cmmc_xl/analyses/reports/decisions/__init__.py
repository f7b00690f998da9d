"""Decisions: options side by side, which risks to spend on, and which range to narrow.

Rules: Options and mitigations
- They compare the estimate that the Brief leads with. `Value` is the new value: `no` and `yes`
  leave a row out and bring it back, and `blank` clears the cell. If a name fits two things, put its
  table first, as in `Risks: Testing`.
- Typed subtotals follow their rows. A new `Max` clears `Above`, and so on. `Min` and `Max` stay
  where they are when only `Most likely` changes. A value takes the place of a formula, with a
  caution if that was uncertain.
- A row with fiscal-year columns keeps its closed years. A new value moves its open ones in
  proportion, and a `Start year` moves them along. For one year, put its header under `Column`.
- A new value moves experts' ranges in proportion, and a new end or chance sets their views of that
  aside.
- Rows keep their random numbers when another comes or goes, so a copy edited by hand agrees within
  sampling error. Time-dependent rows stay priced for the base's plan.
- No option may change `Trials`, `Seed`, `Confidence`, a unit, `Base year` or `Discount rate`. A
  present value divides each fiscal year by (1 + rate) to the power of its years after the base
  year.
- `solve` moves the item's `Min` and `Max` in proportion, and keeps its sign. With no WBS, the
  output's `Budget` is the target.
- `Mitigation cost` is not inflated. `Residual impact` is the new `Most likely`, and the ends move
  in proportion. An entry that cannot be used is left out, with a caution.
- In `Narrowing`, quantities with one `Moves with` are known together, and others keep their whole
  ranges.
"""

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
