"""Adds selected cells to Uncertain cells or Output cells. The cells themselves never change."""

from collections.abc import Sequence

from cmmc_xl.analyses import TEMPLATES
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.program.marks import schema
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.marks.labels import cells_of, label_of, unused_name
from cmmc_xl.analyses.program.marks.linking import link_to
from cmmc_xl.analyses.program.marks.marked import marked
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.cells.values import Value
from cmmc_xl.host import Host
from cmmc_xl.inputs.declare import TableSpec
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key
from cmmc_xl.publish.input_tables import append_rows
from cmmc_xl.publish.ownership import result_areas
from cmmc_xl.workflow.running import read
from cmmc_xl.workflow.starting import attach

_MOST_SELECTED = 100_000


def mark_uncertain(host: Host, selection: Sequence[Area]) -> list[str]:
    """Add a row for each selected cell that holds a number. Returns what to tell the user."""
    inputs = read(host)
    cells = [cell for area in _in_use(host, selection) for cell in _numbers(inputs, area)]
    return _add(host, inputs, schema.UNCERTAIN, cells, "Give each one a range, or a From.")


def mark_outputs(host: Host, selection: Sequence[Area]) -> list[str]:
    """Add a row for each selected cell, or row of cells. Returns what to tell the user.

    Cells one above another are outputs of their own, as a total and its parts would have no sum.
    """
    inputs, found = read(host), list[Area]()
    for area in _in_use(host, selection):
        for down in range(area.height):
            if cells := _numbers(inputs, area.cell(down).sized(1, area.width)):
                found.append(cells[0].sized(1, cells[-1].left - cells[0].left + 1))
    return _add(host, inputs, schema.OUTPUTS, found, "Give a Budget to any that has one.")


def _in_use(host: Host, selection: Sequence[Area]) -> list[Area]:
    """The selection within its sheet's used cells, since it may be whole rows or columns."""
    outline = host.outline()
    ours = (outline.table(spec.excel_name) for spec in (schema.UNCERTAIN, schema.OUTPUTS))
    for area in selection:
        if any(area.overlap(own) for own in (*result_areas(outline), *filter(None, ours))):
            cause = "These cells are in one of CMMC's own tables."
            raise refusal(area, cause, "Select cells of your own estimate.")
    used = [inside for area in selection if (inside := area.overlap(host.extent(area.sheet)))]
    if sum(area.height * area.width for area in used) > _MOST_SELECTED:
        raise refusal(used[0], "Too many cells are selected.", "Select only those to mark.")
    return used


def _numbers(inputs: Inputs, area: Area) -> list[Area]:
    return [cell for cell in cells_of(area) if isinstance(workbook(inputs).value(cell), float)]


def _add(
    host: Host, inputs: Inputs, spec: TableSpec, areas: Sequence[Area], next_step: str
) -> list[str]:
    if not areas:
        raise refusal("Selection", "No selected cell holds a number.", "Select the cells first.")
    grid = inputs.grids.get(spec.name)
    if grid and not grid.is_our_table(spec):
        cause = f"{spec.name} is read from these cells of yours, which are never written."
        raise refusal(grid.origin, cause, "Type a link to each cell there.")
    known = marked(inputs)
    listed = {mark.area for mark in known[spec]}
    if not (new := [area for area in dict.fromkeys(areas) if area not in listed]):
        return [f"{spec.name} lists these cells already."]
    if len(listed) + len(new) > spec.limit:
        cause = f"{spec.name} would have {len(listed) + len(new):,} rows, past {spec.limit:,}."
        raise refusal("Selection", cause, "Select fewer cells.")
    book, taken = workbook(inputs), {key(m.name) for marks in known.values() for m in marks}
    names = [unused_name(label_of(book, area), str(area), taken) for area in new]
    rows: list[dict[str, Value]] = [
        {schema.CELL.header: link_to(inputs, area), schema.NAME.header: name}
        for area, name in zip(new, names, strict=True)
    ]
    if grid is None:
        attach(host, TEMPLATES["model"])
    append_rows(host, spec.excel_name, rows)
    return [f"Added to {spec.name}: {listing(names, most=8)}.", next_step]
