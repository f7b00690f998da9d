"""A native table, in the largest type that its frame allows."""

from collections.abc import Sequence
from typing import Any

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Emu, Pt

from cmmc_xl.slides.frames import SMALLEST, Frame, one_line, text_height, text_width

_LARGEST = 16
_SMALLEST_WIDE = 9
"""For a table with a column for each of many years."""
_WIDE_FONT = 1.15
"""A template's font may be so much wider than ours."""
Rows = Sequence[Sequence[str]]


def table_height(rows: Rows, frame: Frame) -> float:
    return sum(_heights(rows, _size(rows, frame), frame))


def add_table(slide: Any, rows: Rows, frame: Frame, has_total: bool) -> None:
    size = _size(rows, frame)
    table = slide.shapes.add_table(len(rows), len(rows[0]), *frame).table
    table.last_row = has_total
    for column, width in zip(table.columns, _widths(rows, size, frame), strict=True):
        column.width = Emu(round(width))
    for row, texts, height in zip(table.rows, rows, _heights(rows, size, frame), strict=True):
        row.height = Emu(round(height))
        for across, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            cell.margin_left = cell.margin_right = Pt(4)
            [paragraph] = cell.text_frame.paragraphs
            paragraph.alignment = PP_ALIGN.RIGHT if across else PP_ALIGN.LEFT
            run = paragraph.add_run()
            run.text = one_line(text) or " "
            run.font.size = Pt(size)


def _least_widths(rows: Rows, size: int) -> list[float]:
    """A header and a name may wrap, and a figure may not."""
    widths = []
    for across, (header, *body) in enumerate(zip(*rows, strict=True)):
        unbroken = [*header.split(), *(body if across else " ".join(body).split()), ""]
        widths.append(text_width(max(map(len, unbroken)), size * _WIDE_FONT))
    return widths


def _widths(rows: Rows, size: int, frame: Frame) -> list[float]:
    """What is spare goes to the names first."""
    widths = _least_widths(rows, size)
    whole_names = text_width(max(len(row[0]) for row in rows), size)
    widths[0] = max(widths[0], min(whole_names, frame.width - sum(widths[1:])))
    return [width * frame.width / sum(widths) for width in widths]


def _heights(rows: Rows, size: int, frame: Frame) -> list[float]:
    widths = _widths(rows, size, frame)
    return [
        max(text_height([text], size, width) for text, width in zip(row, widths, strict=True))
        for row in rows
    ]


def _size(rows: Rows, frame: Frame) -> int:
    for size in range(_LARGEST, _SMALLEST_WIDE, -1):
        is_narrow_enough = sum(_least_widths(rows, size)) <= frame.width
        if is_narrow_enough and (
            size <= SMALLEST or sum(_heights(rows, size, frame)) <= frame.height
        ):
            return size
    return _SMALLEST_WIDE
