"""The causes under which changes are listed, from the families' declarations."""

from cmmc_xl.analyses import MODELS, SETTING_CAUSES, TRACKED
from cmmc_xl.analyses.core import settings
from cmmc_xl.analyses.core.model import EXPERTS, HISTORY, LEVELS, SIZE
from cmmc_xl.analyses.core.money.schema import ACTUALS, NEED_DATE
from cmmc_xl.analyses.program.schema import TOTAL_CELL, code_key
from cmmc_xl.analyses.reports.changes.schema import COMPARE_WITH
from cmmc_xl.analyses.reports.changes.snapshot import TRACKING, Kept, Snapshot
from cmmc_xl.inputs.grid import header_key
from cmmc_xl.inputs.settings import SETTINGS

SCOPE = "Added or removed"
"""The cause for what is estimated on one side only."""
FORMULAS = "Formulas and other cells"
"""The cause for what has moved in the workbook's own formulas."""

_SETTINGS = TRACKING[SETTINGS].cause
_BY_SETTING = {code_key(setting.header): cause for setting, cause in SETTING_CAUSES.items()}
_DECLARED = [
    cause
    for tracked in TRACKED
    for cause in (tracked.cause, tracked.other_columns_cause, *tracked.column_causes.values())
    if cause not in ("", _SETTINGS)
]
CAUSES = list(
    dict.fromkeys([SIZE, LEVELS, EXPERTS, HISTORY, *_DECLARED, *_BY_SETTING.values(), _SETTINGS])
)
"""Every cause, in the order in which their changes are made."""

_ONLY_SHOWN = {
    code_key(setting.header)
    for setting in (
        settings.TITLE,
        settings.MARKING,
        settings.REPORTS,
        settings.PERCENTILES,
        settings.CONFIDENCE,
        COMPARE_WITH,
        TOTAL_CELL,
        NEED_DATE,
        *(model.focus for model in MODELS if model.focus),
    )
}


def only_shows(setting: str) -> bool:
    """Whether a setting chooses what is shown, and so moves no estimate."""
    return code_key(setting) in _ONLY_SHOWN


def setting_cause(setting: str) -> str:
    return _BY_SETTING.get(code_key(setting), _SETTINGS)


def column_cause(table: Kept, column: str) -> str:
    tracked = TRACKING[table.spec]
    if column in table.closed:
        return ACTUALS
    if column not in table.declared:
        return tracked.other_columns_cause or tracked.cause
    causes = {header_key(c.header): cause for c, cause in tracked.column_causes.items()}
    return causes.get(column, tracked.cause)


def causes_in(*sides: Snapshot) -> list[str]:
    """The causes that these inputs could give rise to."""
    found = {_SETTINGS}
    for side in sides:
        found |= {setting_cause(identity[0]) for identity in side[SETTINGS].rows}
        for table in (table for table in side.values() if table.rows):
            filled = {c for row in table.rows.values() for c in row if row[c] is not None}
            found |= {column_cause(table, column) for column in filled}
    return [cause for cause in CAUSES if cause in found]
