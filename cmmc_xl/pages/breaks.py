"""Page breaks that keep a heading with what it heads, and a chart or a short table in one piece."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cmmc_xl.cells.addresses import Area
from cmmc_xl.pages.layout import ROW_HEIGHT, printed
from cmmc_xl.pages.page import FIRST_ROW, Page, Table
from cmmc_xl.pages.paper import rooms
from cmmc_xl.pages.sizes import SheetSizes

_SLACK = (0.96, 1.0, 1.04)
_SHORT_BLOCK = 12
_ROWS_KEPT = 3
_TOP_OF_PAGE = FIRST_ROW + _SHORT_BLOCK
"""A break above this row would leave the first page nearly empty."""


def page_breaks(sizes: SheetSizes) -> list[int]:
    """The rows that start a page, on any paper."""
    page = sizes.page
    if page.one_page or page.role != "result":
        return []
    if page.sections:  # A break runs through the whole sheet, so only its first page has a say.
        right = page.sections[0].right
        charts = [chart for chart in page.charts if Area.parse(chart.at).left <= right]
        page = replace(page, widths=page.widths[:right], charts=charts)
    rows = [sizes.heights.get(row, ROW_HEIGHT) for row in range(printed(page).bottom + 1)]
    repeated = sum(rows[1 : FIRST_ROW + 1 if page.frozen else 2])
    capacities = [
        slack * down / sizes.scale_on(across, down)
        for across, down in rooms(page)
        for slack in _SLACK
    ]
    breaks = [1]

    def would_split(top: int, bottom: int) -> bool:
        return top > breaks[-1] and any(
            top < row <= bottom
            for capacity in capacities
            for row in _natural_breaks(rows[: bottom + 1], breaks[-1], capacity, repeated)
        )

    for top, bottom in _unbroken(page, rows, min(capacities) - repeated):
        if would_split(top, bottom):
            # The smallest paper would break just before, and leave a page of a few rows.
            breaks += _natural_breaks(rows[: top + 1], breaks[-1], min(capacities), repeated)
        if would_split(top, bottom):
            breaks.append(top)
    return breaks[1:]


def _natural_breaks(
    rows: Sequence[float], start: int, capacity: float, repeated: float
) -> Iterator[int]:
    used = repeated if start > 1 else 0.0
    for row in range(start, len(rows)):
        used += rows[row]
        if used > capacity:
            yield row
            used = repeated + rows[row]


def _unbroken(page: Page, rows: Sequence[float], room: float) -> list[tuple[int, int]]:
    """The first and last row of each stretch that belongs on one page, in order.

    A table whose header is not repeated on each page is kept whole, if the `room` of one holds it.
    """
    spans = [(area.top, area.bottom) for area in (Area.parse(c.at) for c in page.charts)]
    spans += [(row, row + _ROWS_KEPT) for row in page.headings]
    for block in filter(page.prints, page.blocks):
        area = page.area(block)
        with_heading = sum(rows[max(area.top - _ROWS_KEPT, 0) : area.bottom + 1])
        fits = isinstance(block, Table) and area.top > _TOP_OF_PAGE and with_heading <= room
        if block.style(0, 0) == "heading" or (area.height > _SHORT_BLOCK and not fits):
            spans.append((area.top, area.top + _ROWS_KEPT))
        else:
            spans.append((area.top, max(area.bottom, Area.parse(block.at).bottom)))
    joined: list[tuple[int, int]] = []
    for top, bottom in sorted(spans):
        if joined and top <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(bottom, joined[-1][1])
        else:
            joined.append((top, bottom))
    return joined
