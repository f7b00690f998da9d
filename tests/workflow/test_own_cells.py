"""An action that adds rows or removes a sheet loses nothing of the user's."""

import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Protection

import cmmc_xl
from cmmc_xl import workflow
from cmmc_xl.analyses import TEMPLATES
from cmmc_xl.api.files import changed
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Formula
from cmmc_xl.hosts.file import FileHost
from cmmc_xl.pages.layout import laid_out
from cmmc_xl.pages.page import Field, Page, Table
from cmmc_xl.publish.input_tables import append_rows
from cmmc_xl.publish.update import add_pages, publish
from cmmc_xl.workflow.importing import import_schedule
from tests.support.doors import host_of
from tests.support.pages import published, results, scripted, workbook
from tests.support.schedule import project_file, project_task


def with_links(folder, *rows):
    host = FileHost(workbook(folder / "book.xlsx"))
    table = Table("Links", [Field("Cell"), Field("Mine")], rows, "A6")
    add_pages(host, [laid_out(Page("Links", "Links", "", [9, 9], [table], role="input"))])
    return host


def test_a_last_row_that_holds_only_a_link_is_kept(tmp_path):
    host = with_links(tmp_path, [Formula("=Mine!$A$1"), None])
    assert append_rows(host, "CMMC_Links", [{"Cell": "new"}]).top == 8
    assert host.formulas(Area.parse("Links!A7:A8")) == {Area.parse("Links!A7"): "=Mine!$A$1"}


def test_a_row_that_holds_only_a_calculated_column_is_filled(tmp_path):
    host = with_links(tmp_path, [None, Formula("=LEN(A7)")])
    assert append_rows(host, "CMMC_Links", [{"Cell": "new"}]).top == 7


def test_an_import_does_not_write_its_settings_over_a_note(tmp_path):
    (path := tmp_path / "book.xlsx").write_bytes(workflow.new(TEMPLATES["program"]))
    table = FileHost(path).outline().tables["CMMC_Settings"]
    note = table.cell(table.height)
    changed(path, lambda host: host.write(note, [["Agreed with Kim"]]))
    plan = project_file(tmp_path / "plan.xml", project_task(1, 5))
    with pytest.raises(cmmc_xl.InputError, match=f"{note}: Settings must gain rows"):
        changed(path, lambda host: import_schedule(host, plan))


@pytest.mark.parametrize(("formula", "stays"), [("=1+1", False), ("=SUM(CMMC_Links[Mine])", True)])
def test_an_empty_input_sheet_stays_while_a_formula_reads_it(tmp_path, formula, stays):
    host = with_links(tmp_path, [None, None])
    host.write(Area.parse("Mine!B1"), [[Formula(formula)]])
    publish(host, [results()], unused=[host.outline().tables["CMMC_Links"]])
    assert ("Links" in host.outline().sheets) == stays


def test_a_redraw_spares_what_a_chart_on_another_result_sheet_reads(tmp_path):
    table = Table("Other", [Field("A")], [[1.0]], "A6")
    pages = [results(), laid_out(Page("Other", "Other", "", [9], [table]), "", "OK")]
    published(path := workbook(tmp_path / "book.xlsx"), *pages)
    with scripted(path) as book:
        chart = BarChart()
        chart.add_data(Reference(book["Results"], range_string="Results!C7:C8"))
        book["Other"].add_chart(chart, "D6")
    said = publish(FileHost(path), pages, redraw=True).notices
    assert "Results was not redrawn, as a chart or rule on sheet 'Other' reads it." in said


def test_a_redraw_in_excel_spares_what_hidden_formulas_may_read(tmp_path):
    published(path := workbook(tmp_path / "book.xlsx"), results())
    with scripted(path) as book:
        book["Mine"]["B1"] = "=Results!C7"
        book["Mine"]["B1"].protection = Protection(hidden=True)
        book["Mine"].protection.sheet = True
    [said] = publish(host_of("live", path), [results()], redraw=True).notices
    assert said.startswith("Results was not redrawn, as the protection of 'Mine' hides formulas")
