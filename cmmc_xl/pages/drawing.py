"""The one routine that draws pages: for new files, for grafting and for a live workbook."""

import io
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from cmmc_xl.cells.addresses import LAST_ROW, Area, joined_absolute
from cmmc_xl.cells.values import Formula, Value
from cmmc_xl.pages.breaks import page_breaks
from cmmc_xl.pages.charts import build_chart
from cmmc_xl.pages.hidden_names import COLUMNS, FOOTER, STAMP, list_names, our_columns
from cmmc_xl.pages.layout import footer_text, marking_of, printed
from cmmc_xl.pages.page import FIRST_ROW, NAME_PREFIX, TABLE_PREFIX, Block, Cells, Page, Table
from cmmc_xl.pages.paper import MARGINS
from cmmc_xl.pages.sizes import SheetSizes
from cmmc_xl.pages.styles import BODY_SIZE, COLOURS, HIGHLIGHTS, TABS, look
from cmmc_xl.version import FORMAT

_FOOTER_SIZE = 8
_VALIDATED_ROWS = 5_000


def draw(pages: Sequence[Page], formulas: bool = True) -> bytes:
    """An .xlsx of laid-out pages. Without `formulas`, their cells are left empty."""
    stream = io.BytesIO()
    book = xlsxwriter.Workbook(stream, {"in_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # The same pages give the same bytes.
    for page in pages:
        _Sheet(book, page, formulas).draw()
    for name in book.defined_names:
        name[3] = True  # Hidden, which XlsxWriter has no option for.
    book.close()
    return stream.getvalue()


class _Formats(dict[tuple[str, int | None], Any]):
    """XlsxWriter's formats, by style and decimals."""

    def __init__(self, book: Any, smallest_type: float) -> None:
        self.book, self.smallest_type = book, smallest_type

    def __missing__(self, key: tuple[str, int | None]) -> Any:
        house = {"font_color": COLOURS["ink"], "valign": "vcenter"}
        own = look(*key)
        size = {"font_size": max(own.get("font_size", BODY_SIZE), self.smallest_type)}
        return self.setdefault(key, self.book.add_format(house | own | size))


class _Worksheet(Worksheet):  # type: ignore[misc]
    fitted: Collection[int] = ()

    def _xml_start_tag_unencoded(self, tag: str, attributes: Any = ()) -> None:
        # A fitted row must not count as set by hand, or Excel would never fit it again.
        if tag == "row" and attributes[0][1] in self.fitted:
            attributes = [pair for pair in attributes if pair[0] != "customHeight"]
        super()._xml_start_tag_unencoded(tag, attributes)


class _Sheet:
    def __init__(self, book: Any, page: Page, formulas: bool) -> None:
        self.book, self.page, self.formulas = book, page, formulas
        self.sheet = book.add_worksheet(page.sheet, _Worksheet)
        self.sizes = SheetSizes(page)
        self.formats = _Formats(book, self.sizes.smallest_type)

    def draw(self) -> None:
        for block in self.page.blocks:
            if isinstance(block, Table):
                self.table(block)
            else:
                self.cells(block)
            self.rules(block)
        sizes = self.sizes
        for column, width in sizes.widths.items():
            self.sheet.set_column(column, column, width)  # A width of zero hides it.
        self.sheet.fitted = sizes.fitted.keys() - sizes.fixed.keys()
        for row, height in sizes.heights.items():
            self.sheet.set_row(row - 1, height)
        self.charts()
        self.sheet.set_h_pagebreaks([row - 1 for row in page_breaks(sizes)])
        self.name(STAMP, str(FORMAT))
        for key, items in self.page.hidden_lists.items():
            self.hidden_list(key, items)
        self.set_up()

    def name(self, name: str, formula: str) -> None:
        self.book.define_name(f"{NAME_PREFIX}{name}", f"={formula}")
        self.book.defined_names[-1][1] = self.sheet.index

    def hidden_list(self, key: str, items: Sequence[str]) -> None:
        for name, formula in list_names(key, items).items():
            self.name(name, formula)

    def write(self, row: int, column: int, value: Value, style: Any) -> None:
        sheet = self.sheet
        if isinstance(value, str) and value.startswith("<r>"):
            # XlsxWriter would take this for its own rich-text XML.
            sheet.write_rich_string(row, column, value[0], value[1], value[2:], style)
        elif isinstance(value, str) and value:
            sheet.write_string(row, column, value, style)
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value, style)
        elif isinstance(value, int | float):
            sheet.write_number(row, column, value, style)
        elif not (isinstance(value, Formula) and self.formulas):
            sheet.write_blank(row, column, None, style)
        elif value.spills:
            corners = row, column, row, column
            sheet.write_dynamic_array_formula(*corners, value.text, style, value.value)
        else:
            sheet.write_formula(row, column, value.text, style, value.value)

    def cells(self, block: Cells) -> None:
        span, area = Area.parse(block.at), self.page.area(block)
        if span.height * span.width > 1:
            self.sheet.merge_range(span.a1, "", self.formats[block.styles[0][0], None])
        for down, row in enumerate(block.rows):
            for across, value in enumerate(row):
                style = self.formats[block.style(down, across), block.decimals_of(across)]
                if block.span > 1 and not across % block.span:
                    self.sheet.merge_range(
                        area.cell(down, across).sized(1, block.span).a1, "", style
                    )
                self.write(area.top - 1 + down, area.left - 1 + across, value, style)
        if block.name:
            self.name(block.name, area.absolute)

    def table(self, table: Table) -> None:
        area = self.page.area(table)
        styles = [self.formats[field.style, field.decimals] for field in table.fields]
        columns = []
        for across, field in enumerate(table.fields):
            header = self.formats[table.style(0, across), None]
            columns.append({"header": field.header, "header_format": header})
            if self.page.role == "input":
                columns[-1]["format"] = styles[across]  # Rows that users add take it.
            if field.help:
                prompt = {"input_title": field.header[:32], "input_message": field.help[:255]}
                self.sheet.data_validation(area.cell(0, across).a1, {"validate": "any", **prompt})
            if field.validation:
                body = area.cell(1, across).sized(max(area.height, _VALIDATED_ROWS), 1)
                self.sheet.data_validation(body.a1, dict(field.validation))
        options = {"name": TABLE_PREFIX + table.name, "style": None, "autofilter": False}
        self.sheet.add_table(area.a1, options | {"columns": columns})
        for row, values in enumerate(table.values[1:], area.top):
            for across, value in enumerate(values):
                self.write(row, area.left - 1 + across, value, styles[across])
        for (down, across), style in table.cell_styles.items():
            value = table.rows[down][across]
            self.write(area.top + down, area.left - 1 + across, value, self.formats[style, None])
        if self.page.role == "result":  # To tell our columns from those that users add.
            self.hidden_list(table.prefix + COLUMNS + table.name, our_columns(table))
        for cell, validation in table.validations.items():
            self.sheet.data_validation(area.cell(cell[0] + 1, cell[1]).a1, dict(validation))

    def rules(self, block: Block) -> None:
        area = self.page.area(block)
        top = area.top + isinstance(block, Table)
        for rule in block.rules:
            span = Area.parse(rule.columns or block.at)
            right = span.right if rule.columns else max(span.right, area.right)
            # A rule reaches down to the next block, so that rows gained later are covered.
            others = map(self.page.area, self.page.blocks)
            below = [
                o.top for o in others if o.top > top and o.left <= right and o.right >= span.left
            ]
            bottom = area.bottom if ":" in block.at else min(below, default=LAST_ROW + 1) - 1
            self.sheet.conditional_format(
                Area("", top, span.left, bottom, right).a1,
                {
                    "type": "formula",
                    "criteria": rule.formula,
                    "format": self.book.add_format(HIGHLIGHTS[rule.style]),
                },
            )

    def charts(self) -> None:
        for chart in self.page.charts:
            font_size = max(chart.font_size, self.sizes.smallest_type)
            drawn = build_chart(self.book, self.page, replace(chart, font_size=font_size))
            span = Area.parse(chart.at)
            width = sum(round(each * 7) + 5 for each in self.sizes.widths_of(span))  # In pixels.
            # A fitted row may shrink, and a chart must not then cover a table.
            height = round(self.sizes.least_height(span) * 4 / 3)
            drawn.set_size({"width": width - 6, "height": height - 6})
            place = {"x_offset": 2, "y_offset": 2, "object_position": 2}
            self.sheet.insert_chart(span.cell().a1, drawn, place)

    def set_up(self) -> None:
        page, sheet = self.page, self.sheet
        sheet.hide_gridlines(2)
        sheet.set_tab_color(TABS[page.role])
        sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{LAST_ROW}"})
        if page.landscape:
            sheet.set_landscape()
        sheet.set_margins(**MARGINS)
        sheet.center_horizontally()
        sheet.fit_to_pages(self.sizes.pages_across, 1 if page.one_page else 0)
        if page.repeated_columns:
            sheet.repeat_columns(0, page.repeated_columns - 1)
        marking = footer_text(marking_of(page))
        size = max(math.ceil(self.sizes.smallest_type), _FOOTER_SIZE)
        sheet.set_footer(f"&L&{size}&A&C{marking}&R&{size}Page &P of &N")
        self.hidden_list(FOOTER, [marking] if marking else [])
        sheet.repeat_rows(0, FIRST_ROW - 1 if page.frozen else 0)
        if page.frozen:
            sheet.freeze_panes(FIRST_ROW, 0)
        if page.role == "result":  # Users' own rows must print too, so inputs have no print area.
            area = printed(page)
            sheet.print_area(0, 0, area.bottom - 1, area.right - 1)
            sheet.print_area_range = joined_absolute(self.sizes.areas)  # No call takes several.
