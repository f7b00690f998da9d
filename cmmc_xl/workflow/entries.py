"""What our actions type in Settings and Sources, which may be tables or plain sheets."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from cmmc_xl.analyses.core.family import Starter
from cmmc_xl.analyses.reports.starters import settings_table
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import InputError, refusal
from cmmc_xl.cells.values import Value
from cmmc_xl.host import Host
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.settings import SETTING, SETTINGS, VALUE
from cmmc_xl.inputs.sources import SOURCES, TABLE
from cmmc_xl.publish.input_tables import add_columns, append_rows
from cmmc_xl.publish.moves import occupied


def add_blank_settings(host: Host, inputs: Inputs, starter: Starter) -> list[str]:
    """Rows for the new sheets' settings, blank so that no result changes. Gives their names."""
    records = inputs.find(SETTINGS)
    if records is None or not records.grid.is_our_table(SETTINGS):
        return []
    there = {name for name, given in inputs.settings.items() if given.has_row}
    rows = [row | {VALUE.header: None} for row in settings_table(starter).records()]
    if rows := [row for row in rows if row[SETTING.header] not in there]:
        with suppress(InputError):  # With no room for them, they can still be typed.
            append_rows(host, SETTINGS.excel_name, rows)
            return [str(row[SETTING.header]) for row in rows]
    return []


def set_settings(
    host: Host, inputs: Inputs, values: Mapping[Column, Value], adding: bool = False
) -> None:
    """A setting that has no row is refused, unless `adding` lets it go under the others."""
    cells = {s: where for s in values if isinstance(where := inputs.where(s), Area)}
    lacking = [setting for setting in values if setting not in cells]
    if lacking and not adding:
        cause = f"It has no row {lacking[0].header}."
        raise refusal(SETTINGS.name, cause, "Add one, and try again.")
    host.prepare({cell.sheet for cell in cells.values()}, False)
    if lacking:
        names, given = [s.header for s in lacking], [values[s] for s in lacking]
        _write_under(host, inputs.table(SETTINGS), {SETTING: names, VALUE: given})
    for setting, cell in cells.items():
        host.write(cell, [[values[setting]]])


def list_in_sources(host: Host, inputs: Inputs, tables: list[str]) -> None:
    """A row with a table's name and no location stands for the plain sheet of that name."""
    records = inputs.table(SOURCES)
    if records.grid.is_table:
        append_rows(host, records.grid.anchor, [{records.title(TABLE): name} for name in tables])
    else:
        _write_under(host, records, {TABLE: tables})


def complete_sources(host: Host, inputs: Inputs) -> list[str]:
    """Release 1.0.0's Sources has no columns for answers."""
    records = inputs.find(SOURCES)
    if records is None or not records.grid.is_table:
        return []
    if lacking := [column.header for column in SOURCES.columns if not records.has(column)]:
        add_columns(host, records.grid.anchor, lacking)
    return lacking


def _write_under(host: Host, records: Records, columns: Mapping[Column, Sequence[Value]]) -> None:
    origin = records.grid.origin
    assert isinstance(origin, Area)
    height = max(map(len, columns.values()))
    if cells := occupied(host, origin.cell(origin.height).sized(height, origin.width)):
        cause = f"{records.spec.name} must gain rows, which would overwrite this."
        raise refusal(cells[0], cause, "Move it further down, and try again.")
    host.prepare({origin.sheet}, False)
    for column, values in columns.items():
        below = origin.cell(origin.height, records.index(column) or 0).sized(height, 1)
        host.write(below, [[value] for value in values])
