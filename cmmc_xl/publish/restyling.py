"""Plans the few formats that a refresh changes: those of a new column, and decimals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell
from cmmc_xl.host import Host
from cmmc_xl.pages.decimals import decimals
from cmmc_xl.pages.page import Cells, Field, Table
from cmmc_xl.pages.styles import STYLES, look
from cmmc_xl.publish.moves import Move, Restyling

_PLAIN = {"num_format": "General", "text_wrap": False}


def number_format(style: str, places: int | None = None) -> str:
    """A style's format code, or General for an earlier release's style that this one lacks."""
    found = look(style, places) if style in STYLES else {}
    return str(found.get("num_format", "General"))


def plain_look(field: Field) -> dict[str, Any]:
    """For a new column, which would otherwise keep the format of the one before it."""
    return _PLAIN | look(field.style, field.decimals)


def for_table(
    host: Host,
    table: Table,
    move: Move,
    shown: Sequence[Sequence[Cell]],
    styles: Mapping[str, str],
    widths: Sequence[float] | None,
) -> Iterator[Restyling]:
    """The formats to change in a table.

    `styles` and `widths` are those that the sheet was drawn with, in an earlier layout.
    """
    old, body = move.old, replace(move.new, top=move.new.top + 1)
    headers = dict(enumerate(map(str, shown[0]), old.left))
    offsets = [min(column, old.right) - old.left for column in move.columns]
    before = decimals(table, [[row[n] for n in offsets] for row in shown])
    for across, (field, column) in enumerate(zip(table.fields, move.columns, strict=False)):
        cells, was = replace(body, left=column, right=column), headers[min(column, old.right)]
        if widths is None and column > old.right:  # It may have been a hidden, spare column.
            yield Restyling(cells.cell(-1), {}, field.width)
        if was == field.header or (table.varies(was) and table.varies(field.header)):
            now = number_format(styles.get(was, field.style), before[across])
            if not _has_numbers(table.rows, across):
                continue
            wanted = number_format(field.style, field.decimals)
            if field.decimals is not None and not _has_numbers(shown, offsets[across]):
                yield Restyling(cells, {"num_format": wanted})
            else:
                yield from _unless_users(host, cells, now, wanted)
        else:
            is_narrow = widths is not None and (
                column > len(widths) or field.width > widths[column - 1]
            )
            yield from _new_column(table, across, field, cells, is_narrow)


def for_cells(
    host: Host, block: Cells, move: Move, shown: Sequence[Sequence[Cell]]
) -> Iterator[Restyling]:
    before, down = decimals(block, shown), len(block.rows) - 1
    for across, places in enumerate(block.decimals if move.old == move.new and move.writes else ()):
        style, cell = block.style(down, across), move.new.cell(move.new.height - 1, across)
        now, wanted = number_format(style, before[across]), number_format(style, places)
        yield from _unless_users(host, cell, now, wanted)


def _new_column(
    table: Table, across: int, field: Field, cells: Area, is_narrow: bool
) -> Iterator[Restyling]:
    yield Restyling(cells, plain_look(field))
    align = "right" if table.style(0, across) == "header right" else "left"
    width = field.width if is_narrow else None
    yield Restyling(cells.cell(-1), {"align": align, "text_wrap": True}, width)


def _unless_users(host: Host, cells: Area, ours: str, wanted: str) -> Iterator[Restyling]:
    """Change a number format, unless the user has changed it from the one that we gave."""
    if ours != wanted and host.number_formats(cells.cell()) == [[ours]]:
        yield Restyling(cells, {"num_format": wanted})


def _has_numbers(rows: Sequence[Sequence[object]], across: int) -> bool:
    return any(isinstance(row[across], int | float) for row in rows)


def for_tile(host: Host, cell: Area, old_style: str, style: str) -> Iterator[Restyling]:
    """For a tile of an earlier layout, whose style the page has since changed."""
    return _unless_users(host, cell, number_format(old_style), number_format(style))
