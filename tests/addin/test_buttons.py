"""The buttons beyond New, Check and Refresh, on a workbook that is open in LibreOffice."""

from datetime import date
from pathlib import PurePath

import pptx
import pytest

from cmmc_xl import workflow
from cmmc_xl.addin import callers, listing
from cmmc_xl.addin.buttons import BUTTONS
from cmmc_xl.addin.functions import FUNCTIONS
from cmmc_xl.addin.selftest import cells, example, report
from cmmc_xl.analyses import ANALYSES, EXAMPLES
from cmmc_xl.analyses.panel.schema import FORM
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Error, Formula
from cmmc_xl.hosts.live import LiveHost, native
from tests.support import calc_basic, calls
from tests.support.deck import office_template
from tests.support.ribbon import CHOICES, cell, outline, press, quietly, ready, scratch, table
from tests.support.schedule import project_file, project_task

MODEL = "CMMC_Factors[#All],CMMC_Elicitation[#All],CMMC_PastProjects[#All]"


@pytest.fixture
def app():
    with ready() as app:
        yield app


def test_function_buttons_say_that_a_mac_lacks_them(app, monkeypatch):
    monkeypatch.setattr(native, "MAC", True)
    assert "Excel for Windows" in press(app, "freeze")[0]


def test_freezing_keeps_values_spills_and_other_formulas(app):
    host = quietly(app, "new:example effort")
    others = {"H2": '="CmmcBases(x)"', "H3": f'=CmmcBacktest({MODEL},,"no such")'}
    at = scratch(host, {"J1": f"=CmmcBases({MODEL})", **others})
    app.impl.answer = "no"
    press(app, "freeze")
    assert at("J1") in host.formulas(at("J1"))
    app.impl.answer, before = "yes", host.read(at("H1:P40"))
    message, _ = press(app, "freeze")
    assert f"for their errors: {at('H3')}." in message
    assert host.read(at("H1:P40")) == before
    assert before[1][2:4] == [table(host, "PastProjects")[1][0], "Effort"]
    assert list(host.formulas(at("H1:P40"))) == [at("H2"), at("H3")]
    assert host.read(at("H3")) == [[Error("#VALUE!")]]


def test_a_formula_that_reads_a_frozen_spill_is_given_its_range(app, monkeypatch):
    host = quietly(app, "new:example effort")
    at = scratch(host, {"J1": f"=CmmcBases({MODEL})"})
    spill = host.written(at("J1"))[at("J1")]
    found = {at("J1"): spill, at("H1"): spill._replace(text="=ROWS(J1#)", fills=None)}
    monkeypatch.setattr(callers, "_formulas", lambda host, sheets: found)  # LibreOffice has no J1#.
    callers.freeze(host)
    assert host.read(at("H1")) == [[spill.fills.height]]


def test_refresh_starts_the_what_if_sheet_of_a_file(app, tmp_path):
    path = tmp_path / "example.xlsx"
    path.write_bytes(workflow.new(EXAMPLES["effort"]))
    host, answers = LiveHost(app.books.open(path)), Area.parse("B10:B11", "What-if")
    assert host.read(answers) == [[Error("#NAME?")]] * 2
    assert "click Refresh" in host.read(Area.parse("A12", "What-if"))[0][0]
    quietly(app, "refresh")
    assert all(value > 0 for (value,) in host.read(answers))


def test_fix_links_enters_again_a_function_that_was_unknown(app):
    calc_basic.load(lambda text: text.replace("CmmcPercentile", "Hidden"))
    host, answer = quietly(app, "new:example effort"), Area.parse("B10", "What-if")
    calc_basic.load()
    assert host.read(answer) == [[Error("#NAME?")]]
    press(app, "relink")
    assert host.read(answer)[0][0] > 0


def test_fix_links_points_only_our_links_at_this_addin(app):
    host = quietly(app, "new:example effort")
    ours = r"C:\Users\Me\XLSTART\cmmc.xlam"
    host.book.impl.links[:] = [r"C:\Users\Author\XLSTART\CMMC.xlam", r"C:\rates.xlsx"]
    assert "call this add-in: 4" in press(app, "relink", ours)[0]
    assert host.book.impl.links == [ours, r"C:\rates.xlsx"]


@pytest.mark.parametrize("name", CHOICES["report"])
def test_each_report_is_added_and_shown(app, name):
    analysis = next(a for a in ANALYSES if a.name == name)
    tables = {template: EXAMPLES[template].build().tables for template in EXAMPLES}
    template = next(
        template
        for template in tables
        if any(spec in tables[template] for spec in analysis.triggers)
    )
    quietly(app, f"new:example {template}")
    host = quietly(app, f"report:{name}")
    assert host.book.sheets.active.name == host.outline().tables[f"CMMC_{analysis.table}"].sheet
    assert host.book.api.LinkSources(1) is None


def test_selected_cells_are_marked_and_simulated(app):
    host = LiveHost(app.books.add())
    rows = [["Hours", 10], ["Total", Formula("=B1*3")]]
    host.write(Area.parse("Sheet1!A1:B2"), rows)
    assert table(press(app, "mark_output")[1], "Problems")[1][1] == "No cells are selected."
    for button, address in ("mark_uncertain", "B1"), ("mark_output", "B2"):
        host.range(Area.parse(address, "Sheet1")).select()
        message, front = press(app, button)
        assert "did not finish" not in message
        assert (front.book.name, front.book.sheets.active.name) == (host.book.name, "Sheet1")
    for header, value in ("Min", 8), ("Max", 12):
        host.write(cell(host, "UncertainCells", 1, header), [[value]])
    outcome = dict(zip(*table(quietly(app, "refresh"), "Outcomes"), strict=True))
    assert (outcome["Name"], outcome["Mean"]) == ("Total", pytest.approx(30, rel=0.01))


def test_chosen_factors_are_copied(app):
    host = quietly(app, "new:example ranking")
    added = press(app, "choose")[0].splitlines()[0].removeprefix("Added to Factors: ")
    assert ", ".join(row[0] for row in table(host, "Factors")[1:] if row[0]) + "." == added


def test_forms_go_out_and_an_answer_comes_back(app, tmp_path):
    host = quietly(app, "new:example effort")
    assert press(app, "forms")[0] == ""  # Cancelled.
    app.impl.picked = [tmp_path]
    message = press(app, "forms")[0]
    paths = sorted(tmp_path.iterdir())
    assert message.splitlines()[1:] == [path.name for path in paths]
    form = LiveHost(app.books.open(paths[0]))
    form.write(cell(form, FORM.table, 1, "Max"), [[0.987]])
    form.book.impl.save(tmp_path / "returned.xlsx")
    form.book.close()
    app.impl.picked = [tmp_path / "returned.xlsx"]
    press(app, "collect")
    after = table(host, "Elicitation")
    assert [row[after[0].index("Max")] for row in after].count(0.987) == 1
    press(app, "collect")
    assert table(host, "Elicitation") == after


def test_baselines_are_named_and_a_second_keeps_the_first(app):
    host = quietly(app, "new:example effort")
    app.impl.typed = None  # Cancelled.
    assert press(app, "baseline")[0] == ""
    assert "CMMC_Baseline" not in outline(host).tables
    app.impl.typed = "Milestone B"
    assert 'kept as "Milestone B"' in press(app, "baseline")[0]
    host.write(cell(host, "PastProjects", 1, "Actual"), [[99_999]])
    header, *rows = table(quietly(app, "refresh"), "Changes")
    moved = {row[header.index("Cause")] for row in rows if row[header.index("P80 change")]}
    assert moved - {"Total"} == {"History"}
    app.impl.typed = ""
    assert 'kept as "Baseline 2"' in press(app, "baseline")[0]
    assert "Milestone B" in str(table(host, "Baseline"))


def test_a_report_is_found_in_any_letter_case(app):
    host = quietly(app, "new:example effort")
    quietly(app, "report:benchmark")
    renamed = next(t for t in host.sheet("Benchmark").tables if t.name == "CMMC_PastBases")
    renamed = renamed.impl._table
    renamed.Name = "Passing"  # LibreOffice ignores a change of case alone.
    renamed.Name = "cmmc_pastbases"
    assert "cmmc_pastbases" in outline(host).tables
    assert quietly(app, "report:benchmark").book.sheets.active.name == "Benchmark"


def test_trials_are_exported_to_a_new_file_only(app, tmp_path):
    quietly(app, "new:example effort")
    app.impl.named = tmp_path / "trials"
    assert "16,384 trials" in press(app, "export")[0]
    assert (tmp_path / "trials.csv").stat().st_mode & 0o777 == 0o600
    assert len((tmp_path / "trials.csv").read_text().splitlines()) > 16_384
    assert table(press(app, "export")[1], "Problems")[1][0] == str(tmp_path / "trials.csv")


def test_a_schedule_is_imported_and_then_refreshes(app, tmp_path):
    quietly(app, "new:template schedule")
    app.impl.picked = [project_file(tmp_path / "a.xml", project_task(1, 5), project_task(2, 3, 1))]
    message, host = press(app, "import_schedule")
    assert "2 tasks" in message
    assert host.book.sheets.active.name == "Schedule"
    finish = table(press(app, "refresh")[1], "Finish")[-1]
    assert finish[1] == (date(2027, 1, 13) - date(1899, 12, 30)).days


@pytest.mark.parametrize(("choice", "inches"), [("plain", 13), ("template", 10)])
def test_a_deck_is_made_from_the_open_workbook(app, tmp_path, choice, inches):
    quietly(app, "new:example cer")
    app.impl.picked = [office_template(tmp_path / "office.potx")]
    app.impl.named = tmp_path / "board"
    assert "6 slides" in press(app, f"deck:{choice}")[0]
    assert round(pptx.Presentation(tmp_path / "board.pptx").slide_width.inches) == inches


def test_a_pooled_study_is_written_and_opened(app, tmp_path):
    app.impl.picked = [tmp_path / "effort.xlsx", tmp_path / "defects.xlsx"]
    for path in app.impl.picked:
        path.write_bytes(workflow.new(EXAMPLES[path.stem]))
    app.impl.named = tmp_path / "study.xlsx"
    host = quietly(app, "pool")
    assert host.book.name == "study.xlsx"
    assert host.book.sheets.active.range("A4").raw_value.startswith("Current")


def test_a_workbook_with_unsaved_changes_is_not_pooled(app, tmp_path):
    (path := tmp_path / "effort.xlsx").write_bytes(workflow.new(EXAMPLES["effort"]))
    host = LiveHost(app.books.open(path))
    host.write(cell(host, "PastProjects", 1, "Actual"), [[99_999]])
    app.impl.picked, app.impl.named = [path], tmp_path / "study.xlsx"
    assert "changes that are not saved" in table(press(app, "pool")[1], "Problems")[1][1]
    assert not app.impl.named.exists()


def test_the_problems_say_whether_the_button_had_written_anything(app, tmp_path):
    host = quietly(app, "new:template program")
    assert "has not been changed" in str(
        press(app, "refresh")[1].read(Area.parse("A3", listing.SHEET))
    )
    settings = outline(host).tables["CMMC_Settings"]
    host.write(settings.cell(settings.height), [["In the way"]])
    app.impl.picked = [project_file(tmp_path / "a.xml", project_task(1, 5))]
    assert "stopped part of the way" in str(
        press(app, "import_schedule")[1].read(Area.parse("A3", listing.SHEET))
    )


def test_a_button_gives_the_tables_that_only_functions_have(app):
    quietly(app, "new:example effort")
    host = quietly(app, "workings")
    for function in FUNCTIONS:
        if (name := function.name.removeprefix("Cmmc")) in ("Overhead", "Bases", "BootstrapMedian"):
            assert table(host, name) == function(*calls.arguments(function))


def test_help_lists_every_button_and_function(app):
    host = quietly(app, "show_help")
    assert [row[0] for row in table(host, "Buttons")[1:]] == [b.label for b in BUTTONS]
    assert [row[0] for row in table(host, "Functions")[1:]] == [f.signature for f in FUNCTIONS]


def failures(app):
    before = len(app.books)
    rows = table(quietly(app, "self_test"), "Selftest")[1:]
    assert len(app.books) == before + 1
    return {check: details for check, outcome, details in rows if outcome == report.FAILS}


def test_self_test_passes_but_for_what_libreoffice_cannot_do(app):
    found = failures(app)
    assert found.pop(example.explain.__doc__)  # It cannot evaluate from VBA.
    assert found == {}


def test_self_test_reports_a_seeded_defect(app, monkeypatch):
    monkeypatch.setattr("cmmc_xl.hosts.live.host._typed", lambda value: value)
    monkeypatch.setattr(report, "CHECKS", [cells.text])
    assert "but found [[1.1, 1.0" in failures(app)[cells.text.__doc__]


def test_self_test_reports_no_path_user_or_workbook(app, monkeypatch):
    def check(bench):
        """Seeded"""
        paths = r"'C:\Users\Ann O'Hara\x.xlsx' 'https://corp.example/a b' '/Users/ann/x'"
        raise OSError(f"{paths} '[Secret bid.xlsx]Sheet1' for ann: #N/A")

    app.books.add().impl._name = "Secret bid.xlsx"
    monkeypatch.setattr("pathlib.Path.home", lambda: PurePath("/Users/Ann"))
    monkeypatch.setattr(report, "CHECKS", [check])
    hidden = "OSError: '<path>' '<path>' '<path>' '[<name>]Sheet1' for <name>: #N/A"
    assert failures(app) == {"Seeded": hidden}
