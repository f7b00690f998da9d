"""The widths, heights and scale with which a laid-out page is drawn."""

import math
from collections.abc import Iterator, Sequence

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Value
from cmmc_xl.pages import paper
from cmmc_xl.pages.layout import LABELS, ROW_HEIGHT, print_areas, wrapped_height
from cmmc_xl.pages.page import Block, Cells, Page
from cmmc_xl.pages.styles import BODY_SIZE, STYLES

_HEADER_HEIGHTS = {1: 20.0, 2: 27.0, 3: 31.0, 5: 18.0}
_DEFAULT_WIDTH = 9
_WIDEST_NAME = 34
_WIDTH_OF_LABELS = 50


class SheetSizes:
    """Columns count from 0, as XlsxWriter's do, and rows from 1."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.areas = print_areas(page)
        self.widths = _column_widths(page)
        for area in () if page.repeated_columns else self.areas:
            columns = dict(enumerate(self.widths_of(area), area.left - 1))
            self.widths |= paper.narrowed(page, columns)
        self.fixed = _HEADER_HEIGHTS | dict(page.heights)
        """The heights that stay as they are drawn."""
        self._make_room_in_merged_cells()
        self.fitted = dict(sorted(self._wrapped_rows()))  # A row's tallest cell comes last.
        """Those that Excel fits again when their text changes."""
        self.heights = self.fitted | self.fixed

    def widths_of(self, span: Area) -> list[float]:
        return [self.widths.get(c, _DEFAULT_WIDTH) for c in range(span.left - 1, span.right)]

    def least_height(self, span: Area) -> float:
        """In points, with each fitted row at one line."""
        return sum(self.fixed.get(row, ROW_HEIGHT) for row in range(span.top, span.bottom + 1))

    @property
    def pages_across(self) -> int:
        if not self.page.repeated_columns:
            return 1
        room = min(across for across, _ in paper.rooms(self.page)) / paper.LEAST_SCALE
        return paper.pages_across(self.page, self.widths_of(self.areas[0]), room)

    def scale_on(self, across: float, down: float) -> float:
        """On paper with this much room. Excel prints all of a sheet's areas at one scale."""
        page, most = self.page, self.pages_across
        widest = max(map(self.widths_of, self.areas), key=paper.points)
        height = sum(self.heights.get(r, ROW_HEIGHT) for r in range(1, self.areas[0].bottom + 1))
        percent = min(100, math.floor(100 * down / height)) if page.one_page else 100
        while percent > 10 and paper.pages_across(page, widest, 100 * across / percent) > most:
            percent -= 1
        return max(percent, 10) / 100

    @property
    def scale(self) -> float:
        """On the paper that shrinks it most."""
        return min(self.scale_on(*room) for room in paper.rooms(self.page))

    @property
    def smallest_type(self) -> float:
        """The size, to half a point, that can still be read in print. It is at most the body's."""
        return min(math.ceil(2 * paper.SMALLEST_PRINT / self.scale) / 2, BODY_SIZE)

    def _make_room_in_merged_cells(self) -> None:
        """No row fits itself to a merged cell, so its last row is made tall enough."""
        for block in filter(self.page.prints, self.page.blocks):
            span, words, style = Area.parse(block.at), block.values[0][0], STYLES[block.style(0, 0)]
            if ":" in block.at and isinstance(words, str) and "text_wrap" in style:
                size = style.get("font_size", BODY_SIZE) / BODY_SIZE
                needed = size * wrapped_height(words, sum(self.widths_of(span)) / size)
                lacking = needed - self.least_height(span)
                if lacking > 0 and span.bottom not in self.page.heights:
                    self.fixed[span.bottom] = self.fixed.get(span.bottom, ROW_HEIGHT) + lacking

    def _wrapped_rows(self) -> Iterator[tuple[int, float]]:
        for block in filter(self.page.prints, self.page.blocks):
            area = self.page.area(block)
            widths = self.widths_of(area)
            for down, values in enumerate(block.values if not _is_merged(block) else ()):
                for across, (value, width) in enumerate(zip(values, widths, strict=False)):
                    if isinstance(value, str) and "text_wrap" in STYLES[block.style(down, across)]:
                        height = wrapped_height(value, width)
                        if height > ROW_HEIGHT:
                            yield area.top + down, height


def _column_widths(page: Page) -> dict[int, float]:
    widths = dict(enumerate(page.widths))
    for table in page.tables:
        for across, field in enumerate(table.fields):
            column = page.area(table).left - 1 + across
            widths.setdefault(column, field.width)
            if page.role == "result" and (field.style == "amount" or not across):
                needed = _needed_width([row[across] for row in table.rows])
                widths[column] = max(widths[column], needed)
    for block in (block for block in page.blocks if block.name.endswith(LABELS)):
        widths[page.area(block).left - 1] = _WIDTH_OF_LABELS
    return widths


def _needed_width(values: Sequence[Value]) -> int:
    """To fit large amounts, and names up to a length beyond which they wrap."""
    texts = (f"{v:,.0f}" if isinstance(v, float) else v for v in values)
    longest = max((len(text) for text in texts if isinstance(text, str)), default=0)
    return min(longest + 1, _WIDEST_NAME)


def _is_merged(block: Block) -> bool:
    return ":" in block.at or (isinstance(block, Cells) and block.span > 1)
