"""The workshop's actions on a workbook: choose factors, and write forms."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from cmmc_xl.analyses.models.cmmc import schema as t
from cmmc_xl.analyses.panel import sending
from cmmc_xl.analyses.panel.history import is_ours
from cmmc_xl.analyses.panel.schema import CHOSEN, DEFINITION, RANKING
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import InputError, Problems, refusal
from cmmc_xl.host import Host
from cmmc_xl.inputs.declare import TableSpec
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import is_blank, key, shown
from cmmc_xl.publish.input_tables import add_columns, append_rows
from cmmc_xl.workflow.outputs import write_from
from cmmc_xl.workflow.running import read


def choose(host: Host) -> list[str]:
    """Copy the chosen candidates that Factors lacks into it. Returns what to tell the user."""
    inputs = read(host)
    ranking, factors = inputs.table(RANKING), _own(inputs, t.FACTORS)
    names, marks = ranking.names(), ranking.column(CHOSEN)
    if not any(marks):
        cause = "No candidate is chosen."
        inputs.problems.add(ranking.where_header(CHOSEN), cause, "Type yes under Chosen.")
    inputs.problems.raise_any()
    there = [*map(shown, factors.cells(t.FACTOR)), *(e.name for e in factors.exclusions.values())]
    wanted = [
        row for row, mark in enumerate(marks) if mark and key(names[row]) not in map(key, there)
    ]
    if not wanted:
        return ["Factors has every chosen candidate already."]
    columns = {t.FACTOR: names} | {c: [*map(shown, ranking.cells(c))] for c in DEFINITION}
    rows = [
        {
            factors.title(column) or column.header: texts[row]
            for column, texts in columns.items()
            if texts[row]
        }
        for row in wanted
    ]
    append_rows(host, factors.grid.anchor, rows)
    added = [names[row] for row in wanted]
    unheaded = [
        spec.name for spec in (t.PAST, t.NEW) if not _head_columns(host, inputs, spec, added)
    ]
    lines = [f"Added to Factors: {', '.join(added)}."]
    if unheaded:
        lines.append(f"Each will need a column in {' and '.join(unheaded)}.")
    return lines


def _head_columns(host: Host, inputs: Inputs, spec: TableSpec, factors: Sequence[str]) -> bool:
    """Give factors their columns in our own project table, using its spare ones first."""
    records = inputs.find(spec)
    if records is None or not records.grid.is_our_table(spec):
        return False
    grid, titles = records.grid, records.header.typed
    lacking = [name for name in factors if not records.header.find(name)]
    spare = [
        column
        for column, title in enumerate(titles)
        if re.fullmatch(r"Factor \d+", title) and all(is_blank(r[column]) for r in grid.rows[1:])
    ]
    try:
        if more := lacking[len(spare) :]:
            add_columns(host, grid.anchor, more)
        assert isinstance(grid.origin, Area)
        host.prepare({grid.origin.sheet}, False)
    except InputError:
        return False
    for column, name in zip(spare, lacking, strict=False):
        host.write(grid.origin.cell(0, column), [[name]])
    return True


def forms(host: Host, folder: Path) -> list[Path]:
    """Write each expert's form for the next round. The workbook is not changed."""
    files = {folder / name: data for name, data in sending.forms(read(host)).items()}
    problems = Problems()
    for path in filter(os.path.lexists, files):
        problems.add(str(path), "This file exists, and may hold answers.", "Use another folder.")
    problems.raise_any()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"This folder cannot be made ({error.strerror})."
        raise refusal(str(folder), cause, "Use another folder.") from error
    for path, data in files.items():
        write_from(host, path, data)
    return list(files)


def _own(inputs: Inputs, spec: TableSpec) -> Records:
    """An input table that we may add to. Sheets of the user's own are only ever read."""
    name, grid = spec.excel_name, inputs.grids.get(spec.name)
    records = inputs.find(spec)
    if grid and not is_ours(inputs, spec):
        assert isinstance(grid.origin, Area)
        raise refusal(
            grid.origin,
            f"{spec.name} is read from these cells of yours, and only the table {name} is written.",
            "Take them out of Sources or Name Manager or, if they are in neither, rename the "
            "sheet. "
            f'Then add our {spec.name} sheet with "cmmc add-sheet" or "Add sheet", and '
            "copy the rows into it.",
        )
    return inputs.table(spec) if records is None else records
