import io
import re
import subprocess
import zipfile

import openpyxl
import pytest

from cmmc_xl.cells.values import Formula
from cmmc_xl.pages.drawing import draw
from cmmc_xl.pages.layout import laid_out, printed
from cmmc_xl.pages.page import Axis, Chart, Field, Page, Series, Table, text
from cmmc_xl.pages.sizes import SheetSizes
from tests.support.needs import program
from tests.support.office import convert

NAMES = ["1.10", "001", "1E3", "May 2020", "=1+1", "@x", "R&D <phase 2>", "<r>a</r>", "{=1}"]


def page(*blocks, charts=()):
    return laid_out(Page("One", "Title", "", [20] * 4, blocks, charts), "Proprietary")


def sheet_of(data):
    return openpyxl.load_workbook(io.BytesIO(data))["One"]


def part(data, name):
    return zipfile.ZipFile(io.BytesIO(data)).read(name).decode()


def test_text_stays_text():
    sheet = sheet_of(draw([page(Table.of("T", {Field("Name", "text"): NAMES}, at="A6"))]))
    cells = [sheet.cell(7 + i, 1) for i in range(len(NAMES))]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in NAMES]


def test_undefined_numbers_are_not_available():
    table = Table.of("T", {Field("V"): [float("nan"), float("inf"), None, 2.5]})
    assert [row[0] for row in table.rows] == ["n/a", "n/a", None, 2.5]


def test_the_marking_prints_on_every_page():
    sheet = sheet_of(draw([page()]))
    assert (sheet["A1"].value, sheet.print_title_rows) == ("Proprietary", "$1:$1")


def test_formulas_can_be_left_out():
    pages = [page(text("A6", Formula("=1+1", 2)))]
    assert sheet_of(draw(pages))["A6"].value == "=1+1"
    assert sheet_of(draw(pages, formulas=False))["A6"].value is None


def test_a_wrapped_row_is_tall_but_not_fixed():
    data = draw([page(Table.of("T", {Field("Note", "wrap"): ["word " * 18]}, at="A6"))])
    assert sheet_of(data).row_dimensions[7].height == 45
    assert 'ht="45">' in part(data, "xl/worksheets/sheet1.xml")


def test_charts_hold_their_values_and_titles_and_their_data_does_not_print():
    data = Table.of("D", {Field("X"): [1, 2], Field("Y"): [7.5, 9.25]})
    chart = Chart("=R&D", "scatter", "A6:D20", [Series(data, "X", "Y")], Axis("Hours"))
    laid = page(charts=[chart])
    xml = part(draw([laid]), "xl/charts/chart1.xml")
    for value in ("7.5", "9.25", "=R&amp;D", "Hours"):
        assert f"<c:v>{value}</c:v>" in xml
    assert printed(laid).a1 == "A1:D20"


def test_a_column_shows_one_number_of_decimals_and_its_signs(tmp_path):
    columns = {
        Field("Large"): [-12345.6, 57.2534110457392, 12345.6],
        Field("Small"): [-6.85, 0.45, 2],
        Field("Precise", "precise"): [3.77025e-06, 0.25, 1.5],
        Field("Year", "general"): [2027, 2028, 2029],
        Field("Typed", "general"): [57.2534110457392, 1, 0.5],
    }
    (tmp_path / "t.xlsx").write_bytes(draw([page(Table.of("T", columns, at="A6"))]))
    pdf = convert(tmp_path / "t.xlsx", tmp_path, "pdf")
    lines = subprocess.check_output([program("pdftotext"), "-layout", pdf, "-"], text=True)
    rows = [line.split() for line in lines.splitlines() if " 202" in line]
    assert rows == [
        ["-12,346", "-6.85", "0.0000038", "2027", "57.253"],
        ["57", "0.45", "0.2500000", "2028", "1.000"],
        ["12,346", "2.00", "1.5000000", "2029", "0.500"],
    ]


def test_a_heading_starts_the_next_printed_page_with_its_table(tmp_path):
    def sheet(rows):
        first = Table.of(f"First{'X' * rows}", {Field("A"): range(rows)}, at="A6")
        second = Table.of(f"Second{'X' * rows}", {Field("Under"): range(30)}, at=f"A{rows + 9}")
        blocks = [first, text(f"A{rows + 8}", "Heading", "heading"), second]
        return laid_out(Page(f"Rows {rows}", "Title", "", [30] * 4, blocks))

    (tmp_path / "t.xlsx").write_bytes(draw([sheet(rows) for rows in range(20, 29)]))
    pdf = convert(tmp_path / "t.xlsx", tmp_path, "pdf")
    pages = subprocess.check_output([program("pdftotext"), pdf, "-"], text=True).split("\f")
    assert sum("Heading" in words and "Under" in words for words in pages) == 9


def test_a_wide_table_prints_across_pages_that_each_have_its_names_and_the_marking(tmp_path):
    table = Table.of("T", {Field(f"C{n}x"): [n] for n in range(22)}, at="A6")
    wide = Page("Wide", "Title", "", [12] * 22, [table])
    (tmp_path / "t.xlsx").write_bytes(draw([laid_out(wide, "Proprietary")]))
    pdf = convert(tmp_path / "t.xlsx", tmp_path, "pdf")
    pages = subprocess.check_output([program("pdftotext"), pdf, "-"], text=True).split("\f")[:-1]
    found = [(words.count("Proprietary"), "C1x" in words, "C21x" in words) for words in pages]
    assert found == [(2, True, False), (2, True, True)]


def wide_page(name, figures, note=60, **options):
    """Of so many columns of figures, between a name and a note."""
    fields = [Field("Name", "text", 20), *(Field(f"C{n}") for n in range(figures))]
    fields.append(Field("Note", "wrap", note))
    table = Table(name, fields, [["Row", *range(figures), "Word"]], "A6")
    return laid_out(Page(name, "Title", "", table.widths, [table], **options), status="Current")


def test_the_smallest_words_print_at_the_size_that_is_worked_out(tmp_path):
    """From a page at full size, through one whose note is narrowed, to one of three pages."""
    pages = [wide_page(name, n) for name, n in (("Few", 1), ("Some", 8), ("More", 13), ("All", 35))]
    (tmp_path / "t.xlsx").write_bytes(draw(pages))
    pdf = convert(tmp_path / "t.xlsx", tmp_path, "pdf")
    boxes = subprocess.check_output([program("pdftotext"), "-bbox", pdf, "-"], text=True)
    found = re.findall(r'yMin="([\d.]+)" xMax="[\d.]+" yMax="([\d.]+)">Current<', boxes)
    full, *heights = (float(bottom) - float(top) for top, bottom in found)
    sizes = [*map(SheetSizes, pages)]
    assert [each.pages_across for each in sizes] == [1, 1, 1, 3]
    expected = [each.scale * each.smallest_type for each in sizes[1:]]
    assert [9 * height / full for height in heights[:3]] == pytest.approx(expected, rel=0.04)
    assert min(expected) >= 7


def test_a_charts_words_grow_as_its_sheet_shrinks():
    data = Table.of("D", {Field("X"): [1, 2], Field("Y"): [7.5, 9.25]})
    labelled = Series(data, "X", "Y", "fill", options={"data_labels": {"value": True}})
    chart = Chart("Title", "bar", "A6:D20", [labelled], Axis("Hours"))
    for width, size in (20, 900), (50, 1100):
        drawn = draw([laid_out(Page("One", "Title", "", [width] * 4, [], [chart]))])
        sizes = re.findall(r' sz="(\d+)"', part(drawn, "xl/charts/chart1.xml"))
        assert min(map(int, sizes)) == size


def test_a_table_of_several_pages_across_shares_no_sheet():
    assert [wide_page("T", n, joins="Other").joins for n in (13, 20)] == ["Other", ""]


def test_a_long_note_is_not_cut_off():
    sheet = sheet_of(draw([laid_out(Page("One", "Title", "word " * 70, [20] * 4, []))]))
    assert sheet.row_dimensions[3].height == 5 * 15
