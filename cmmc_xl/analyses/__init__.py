"""The registry: every input table, setting, analysis, model, template and example.

The folders here are rooms, each of which imports only from those before it: core, models, program,
panel and reports. A family is a folder that declares itself as `FAMILY` in its `__init__.py`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from cmmc_xl.analyses.core import settings
from cmmc_xl.analyses.core.family import Analysis, Family
from cmmc_xl.analyses.core.model import Tracked
from cmmc_xl.host import Host
from cmmc_xl.inputs.added_columns import ADDED_COLUMNS
from cmmc_xl.inputs.edits import TableEdit
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.settings import SETTINGS as SETTINGS_TABLE
from cmmc_xl.inputs.settings import Given


def _folders(package: ModuleType) -> list[ModuleType]:
    names = (entry.name for entry in iter_modules(package.__path__) if entry.ispkg)
    return [import_module(f"{package.__name__}.{name}") for name in names]


def _families() -> list[Family]:
    """A room, and each folder in it, may declare one."""
    rooms = _folders(import_module(__name__))
    folders = [*rooms, *(folder for room in rooms for folder in _folders(room))]
    found = [folder.FAMILY for folder in folders if hasattr(folder, "FAMILY")]
    return sorted(found, key=lambda family: family.position)


FAMILIES = _families()

TABLES = [SETTINGS_TABLE, *(t for family in FAMILIES for t in family.tables), ADDED_COLUMNS]
SETTINGS = [*settings.GENERAL, settings.BOUNDS, *(s for f in FAMILIES for s in f.settings)]
MODELS = [model for family in FAMILIES for model in family.models]
TRACKED = [Tracked(SETTINGS_TABLE, "Settings"), *(t for f in FAMILIES for t in f.tracked)]
SETTING_CAUSES = {s: cause for f in FAMILIES for s, cause in f.setting_causes.items()}


def _completed(analysis: Analysis) -> Analysis:
    """An analysis with no triggers of its own applies wherever a model does."""
    if analysis.triggers:
        return analysis
    return replace(
        analysis,
        triggers=list(dict.fromkeys(model.triggers[0] for model in MODELS)),
        condition=analysis.condition or (lambda inputs: any(m.applies(inputs) for m in MODELS)),
    )


ANALYSES = [_completed(analysis) for family in FAMILIES for analysis in family.analyses]
TEMPLATES = {template.name: template for family in FAMILIES for template in family.templates}
EXAMPLES = {template.name: template for family in FAMILIES for template in family.examples}


def inputs_from(
    grids: Mapping[str, Grid],
    host: Host | None = None,
    shared: Mapping[Any, Any] = {},
    settings: Mapping[str, Given] = {},
    edits: Sequence[TableEdit] = (),
    readings: Mapping[Callable[..., Any], Any] = {},
) -> Inputs:
    """With the tables that families find in the workbook.

    `shared` is what is known of that already, and `settings` override its own.
    `edits` and `readings` are for trying a change, as `Inputs.edits` and `Inputs.take` are.
    """

    def made(tables: Mapping[str, Grid], shared: Mapping[Any, Any]) -> Inputs:
        inputs = Inputs(tables, SETTINGS, host)
        inputs.located, inputs.edits = grids, edits
        inputs.take(readings)
        inputs.shared |= shared
        if settings:
            inputs.settings |= settings
        return inputs

    typed = made(grids, shared)
    finders = [family.finds for family in FAMILIES if family.finds and host]
    found = {name: grid for find in finders for name, grid in find(typed).items()}
    return made({**grids, **found}, typed.shared) if found else typed
