"""A program's total: the WBS and its risks, summed trial by trial."""

from dataclasses import replace

from cmmc_xl.analyses import program
from cmmc_xl.analyses.core.family import Analysis, Family, Template
from cmmc_xl.analyses.core.model import ROWS, Model, Tracked
from cmmc_xl.analyses.core.money.funded import FUNDED
from cmmc_xl.analyses.core.money.schema import (
    ACTUALS,
    ACTUALS_THROUGH,
    CLOSED_YEARS,
    PHASING,
    PHASING_CAUSES,
    SPENT,
    STATUS_DATE,
)
from cmmc_xl.analyses.core.ranges.schema import DEFAULT_CORRELATION, FROM
from cmmc_xl.analyses.core.settings import COST_UNIT
from cmmc_xl.analyses.program import schema
from cmmc_xl.analyses.program.following.schema import INPUT_CELL, INPUT_VALUES
from cmmc_xl.analyses.program.marks.schema import OUTPUTS, OWN_RANGES, UNCERTAIN
from cmmc_xl.analyses.program.tasks import schema as tasks
from cmmc_xl.inputs.declare import TableSpec
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.settings import SETTINGS

_OFFERS = [OWN_RANGES, schema.OWN_RISKS, schema.OWN_INDICES]
_OF_TIME = (*tasks.TIME_COLUMNS, *tasks.DELAY_COLUMNS)
_TEMPLATES = f"{__name__}.templates"


def _tracked(spec: TableSpec, cause: str) -> Tracked:
    """Its only undeclared columns that are read are fiscal years."""
    return Tracked(
        spec,
        cause,
        column_causes=PHASING_CAUSES | {SPENT: ACTUALS} | dict.fromkeys(_OF_TIME, tasks.CAUSE),
        other_columns_cause=PHASING,
        from_column=FROM,
    )


def _found_tables(inputs: Inputs) -> dict[str, Grid]:
    """The imports are here, so that other workbooks do not load the evaluator of formulas."""
    found, has_total = {}, inputs.setting(schema.TOTAL_CELL) is not None
    for spec in (schema.WBS, schema.RISKS, UNCERTAIN, OUTPUTS, *([SETTINGS] if has_total else [])):
        if (grid := inputs.grids.get(spec.name)) and grid.formulas:
            from cmmc_xl.analyses.program.marks.points import grid_at_points

            if (at_points := grid_at_points(inputs, grid)) is not grid:
                found[spec.name] = at_points
    if any(map(inputs.setting, _OFFERS)):
        from cmmc_xl.analyses.program.following import offers

        found |= offers.accepted_tables(inputs)
        found |= offers.with_own_ranges(inputs)
    if has_total and not inputs.has(schema.WBS):
        from cmmc_xl.analyses.program.following.followed import total_cell, wbs_behind

        if cell := total_cell(inputs):
            found[schema.WBS.name] = wbs_behind(inputs, cell)
    return found


MODEL = Model(schema.WBS, f"{program.__name__}.total", [schema.WBS], is_total=True)

FAMILY = Family(
    position=10,
    tables=[schema.WBS, schema.RISKS, schema.CORRELATIONS],
    settings=[
        DEFAULT_CORRELATION,
        COST_UNIT,
        FUNDED,
        ACTUALS_THROUGH,
        STATUS_DATE,
        schema.TOTAL_CELL,
        schema.CONTINGENCY,
        *_OFFERS,
    ],
    setting_causes=dict.fromkeys((ACTUALS_THROUGH, STATUS_DATE), ACTUALS),
    finds=_found_tables,
    topics={
        schema.WBS: f"{program.__name__}.wbs.asking:wbs_topics",
        schema.RISKS: f"{program.__name__}.wbs.asking:risk_topics",
        UNCERTAIN: f"{program.__name__}.uncertain.asking:cell_topics",
    },
    analyses=[
        Analysis(
            "rollup",
            "Roll-up",
            "The WBS summed trial by trial, with the budget and its allocation.",
            f"{__name__}.pages",
            [schema.WBS],
            "Rollup",
        )
    ],
    models=[MODEL],
    tracked=[
        replace(_tracked(schema.WBS, ROWS), closed=f"{program.__name__}.wbs.closed:closed_headers"),
        _tracked(schema.RISKS, "Risks"),
        Tracked(schema.CORRELATIONS, ROWS, [schema.FIRST, schema.SECOND], symmetric=True),
        Tracked(
            INPUT_VALUES,
            ROWS,
            address_column=INPUT_CELL,
            finder=f"{program.__name__}.wbs.own_inputs:values_grid",
        ),
        Tracked(CLOSED_YEARS, ACTUALS, finder=f"{program.__name__}.wbs.closed:closed_grid"),
    ],
    templates=[Template("program", "A program's total, from its WBS", f"{_TEMPLATES}:template")],
    examples=[
        Template("program", "A ground station's WBS, with two risks", f"{_TEMPLATES}:example")
    ],
)
