"""Completes a page: the header that every sheet has, and a place for the charts' data."""

import textwrap
from dataclasses import replace
from itertools import accumulate

from cmmc_xl.cells.addresses import Area, column_letters
from cmmc_xl.cells.values import Formula, Value
from cmmc_xl.pages import paper
from cmmc_xl.pages.decimals import with_decimals
from cmmc_xl.pages.page import FIRST_ROW, Block, Cells, Chart, Page, Rule, text

LABELS = "labels"
ROW_HEIGHT = 15
_TALLEST_ROW = 405
_LONGEST_FOOTER = 200
_WIDEST_NOTE = 140
_REPEATED_WIDTH = 36
"""Enough for a row's name, and for the page's title above it."""


def labels(chart: Chart) -> list[str]:
    """A chart's titles. They are kept in cells, so that a refresh can change them."""
    return [chart.title, chart.x.title, chart.y.title]


def laid_out(page: Page, marking: Value = None, status: Value = None) -> Page:
    page = _across_pages(page)
    last = column_letters(max(_columns_under_note(page), 2))
    on_every_page = column_letters(page.repeated_columns) if page.repeated_columns else last
    # A note that began in the repeated columns would be cut off on each later page across.
    note_from = f"{column_letters(page.repeated_columns + 1)}2" if page.repeated_columns else "A3"
    blocks: list[Block] = [
        text(f"A1:{on_every_page}1", marking or None, "marking", "marking"),
        text("A2", page.title, "title", "title"),
        text(f"{note_from}:{last}3", page.note or None, "note", "note"),
    ]
    if status is not None:
        stale = Rule('=LEFT($A$4,7)<>"Current"', "bad")
        blocks.append(Cells("status", [[status]], f"A4:{last}4", [["status"]], [stale]))
    blocks += [block for block in page.blocks if block.at]
    charts = page.charts
    if charts:
        column = len(page.widths) + page.spare_columns + 2
        rows = [[label or None] for chart in page.charts for label in labels(chart)]
        blocks.append(text(f"{column_letters(column)}{FIRST_ROW - 1}", "Chart data", "heading"))
        blocks.append(Cells(LABELS, rows, f"{column_letters(column)}{FIRST_ROW}", [["text"]]))
        first = Area("", FIRST_ROW, column, FIRST_ROW, column)
        charts = [replace(chart, titles_at=first.cell(3 * n).a1) for n, chart in enumerate(charts)]
        column += 2
        tables = [*page.tables, *(s.table for chart in page.charts for s in chart.series)]
        for table in {t.name: t for t in tables if not t.at}.values():
            blocks.append(replace(table, at=f"{column_letters(column)}{FIRST_ROW}"))
            column += len(table.fields) + 1
    if page.role == "result":
        blocks = [with_decimals(block) for block in blocks]
    earlier = page.earlier and laid_out(page.earlier, marking, status)
    return replace(page, blocks=blocks, charts=charts, earlier=earlier)


def _across_pages(page: Page) -> Page:
    """A lone table that is too wide to read on one page takes several, and a sheet of its own."""
    widths = paper.narrowed(page, dict(enumerate(page.widths))).values()
    is_lone_table = len(page.blocks) == len(page.tables) == 1 and not page.charts
    if not (is_lone_table and paper.is_too_wide(page, [*widths])):
        return page
    short = sum(edge < _REPEATED_WIDTH for edge in accumulate(page.widths))
    has_header_on_top = page.area(page.tables[0]).top == FIRST_ROW
    return replace(page, repeated_columns=short + 1, frozen=has_header_on_top, joins="")


def _columns_under_note(page: Page) -> int:
    """Those that are on the first page across, however the rest are shared out."""
    if not page.repeated_columns:
        return len(page.widths)
    half = min(sum(page.widths) / 2, _WIDEST_NOTE)
    within = sum(edge <= half for edge in accumulate(page.widths))
    return max(within, page.repeated_columns + 1)


def marking_of(page: Page) -> str:
    """The words at the top of a laid-out page."""
    value = next((block.values[0][0] for block in page.blocks if block.name == "marking"), None)
    return str((value.value if isinstance(value, Formula) else value) or "")


def footer_text(marking: str) -> str:
    """The marking as the middle of a footer, where "&" starts a code and the room is limited."""
    words = " ".join(marking.split())
    if len(words) + words.count("&") > _LONGEST_FOOTER:
        words = words[: _LONGEST_FOOTER - words.count("&")] + "…"
    return words.replace("&", "&&")


def printed(page: Page) -> Area:
    """The part of a laid-out page that prints: all but the chart data."""
    blocks = [block for block in page.blocks if page.prints(block)]
    shown = [*map(page.area, blocks), *(Area.parse(b.at) for b in blocks)]
    shown += [Area.parse(chart.at) for chart in page.charts]
    return Area(page.sheet, 1, 1, max(a.bottom for a in shown), max(a.right for a in shown))


def print_areas(page: Page) -> list[Area]:
    """What prints of each of the pages that share a sheet."""
    whole = printed(page)
    shown = [page.area(block) for block in page.blocks if page.prints(block)]
    shown += [Area.parse(chart.at) for chart in page.charts]
    areas = []
    for columns in page.sections:
        bottom = max(area.bottom for area in shown if columns.left <= area.left <= columns.right)
        areas.append(replace(whole, left=columns.left, right=columns.right, bottom=bottom))
    return areas or [whole]


def wrapped_height(text: str, width: float) -> float:
    """The points that wrapped text needs in a column. LibreOffice does not work this out."""
    letters = max(int((width - 1) * 1.1), 1)
    if len(text) <= letters and "\n" not in text:
        return ROW_HEIGHT
    lines = sum(len(textwrap.wrap(line, letters)) or 1 for line in text[:4_000].split("\n"))
    return min(lines * ROW_HEIGHT, _TALLEST_ROW)
