import json
import subprocess
import sys
from textwrap import dedent

import openpyxl
import pytest

import cmmc_xl
from cmmc_xl.analyses import EXAMPLES, TEMPLATES
from cmmc_xl.cli import main
from tests.support.models import problems, refreshed, small, workbook
from tests.support.package import assert_sound, changed_parts, parts
from tests.support.pages import named_cells


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_demo_can_be_run_twice(tmp_path, capsys):
    assert main(["demo"]) == main(["demo"]) == 0
    assert "80% range" in capsys.readouterr().out
    assert sorted(p.name for p in tmp_path.iterdir()) == ["cmmc-demo-2.xlsx", "cmmc-demo.xlsx"]


@pytest.mark.parametrize("name", sorted(TEMPLATES.keys() - {"ranking"}))
def test_a_template_is_sound_and_says_what_it_lacks(tmp_path, capsys, name):
    assert main(["new", "t.xlsx", "--template", name]) == 0
    capsys.readouterr()
    assert_sound(tmp_path / "t.xlsx")
    assert "!" in problems(tmp_path / "t.xlsx", capsys)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_is_sound_and_a_second_refresh_changes_only_the_record(tmp_path, capsys, name):
    main(["new", "e.xlsx", "--example", name])
    capsys.readouterr()
    first, second = refreshed("e.xlsx", capsys), refreshed("e.xlsx", capsys, "--out", "f.xlsx")
    assert_sound(tmp_path / "f.xlsx")
    assert first | {"Run": None} == second | {"Run": None}
    assert len(changed_parts(parts("e.xlsx"), parts("f.xlsx"))) <= 1
    assert "invented" in str(list(openpyxl.load_workbook("e.xlsx")["Start"].values))


def test_the_ranking_template_is_sound(tmp_path):
    main(["new", "t.xlsx", "--template", "ranking"])
    assert_sound(tmp_path / "t.xlsx")


def test_check_writes_nothing(tmp_path, capsys):
    before = workbook(tmp_path / "m.xlsx", small()).read_bytes()
    assert main(["check", "m.xlsx"]) == 0
    assert "No problems" in capsys.readouterr().out
    assert (tmp_path / "m.xlsx").read_bytes() == before


@pytest.mark.parametrize(
    "call", [["new", "x.xlsx"], ["demo", "x.xlsx"], ["refresh", "m.xlsx", "--out", "x.xlsx"]]
)
def test_no_command_overwrites_a_file(tmp_path, capsys, call):
    workbook(tmp_path / "m.xlsx", small())
    (tmp_path / "x.xlsx").write_text("mine")
    assert main(call) == 1
    assert "x.xlsx" in capsys.readouterr().err
    assert (tmp_path / "x.xlsx").read_text() == "mine"


@pytest.mark.parametrize(
    "call", [[], ["fly"], ["new", "x.xlsx", "--example", "no"], ["refresh", "a", "b", "--out", "c"]]
)
def test_a_wrong_call_exits_with_2(call):
    with pytest.raises(SystemExit, match="2"):
        main(call)


def test_many_workbooks_go_on_past_a_bad_one(tmp_path, capsys):
    for name in ("a", "c"):
        workbook(tmp_path / f"{name}.xlsx", small())
    for name in ("b", "~$z"):
        (tmp_path / f"{name}.xlsx").write_text("not a workbook")
    assert main(["refresh", "*.xlsx", "--json"]) == 1  # Unexpanded, as on Windows.
    out, err = capsys.readouterr()
    assert [json.loads(line)["File"] for line in out.splitlines()] == ["a.xlsx", "c.xlsx"]
    assert all(words in err for words in ("[3/3] c.xlsx", "2 of 3", "unchanged: b.xlsx"))


def test_brackets_in_a_name_are_no_wildcard(tmp_path, capsys):
    before = workbook(tmp_path / "est1.xlsx", small()).read_bytes()
    assert main(["refresh", "est[1].xlsx"]) == 1
    assert "est[1].xlsx" in capsys.readouterr().err
    assert (tmp_path / "est1.xlsx").read_bytes() == before


def test_trials_are_not_exported_under_a_workbooks_name(tmp_path, capsys):
    workbook(tmp_path / "m.xlsx", small())
    assert main(["export", "m.xlsx", "trials.XLSX"]) == 1
    assert ".csv" in capsys.readouterr().err
    assert not (tmp_path / "trials.XLSX").exists()


def test_an_unknown_report_is_named(tmp_path, capsys):
    workbook(tmp_path / "m.xlsx", small())
    assert main(["refresh", "m.xlsx", "--add", "basys"]) == 1
    assert 'Did you mean "basis"' in capsys.readouterr().err


def test_a_report_stays_until_its_sheet_is_deleted(tmp_path):
    path = workbook(tmp_path / "m.xlsx", small())
    usual = cmmc_xl.refresh(path).keys()
    added = cmmc_xl.refresh(path, add="alternatives").keys()
    assert usual < added == cmmc_xl.refresh(path).keys()
    book = openpyxl.load_workbook(path)
    book.remove(book["Alternatives"])
    book.save(path)
    assert cmmc_xl.refresh(path).keys() == usual


def test_an_example_is_not_mixed_into_real_inputs(tmp_path, capsys):
    workbook(tmp_path / "m.xlsx", small())
    assert main(["attach", "m.xlsx", "--example", "effort"]) == 1
    assert "already has Factors" in capsys.readouterr().err


def test_attach_leaves_an_offices_own_sheets_out_of_it(tmp_path):
    theirs = {
        "WBS": [["WBS", "Name", "Owner"], ["1.1", "Radar", "Systems"]],
        "Settings": [["Setting", "Value"], ["Unit", "Wing 4"]],
        "Factors": [["Factor", "Rate"], ["Fringe", 0.3]],
    }
    path = workbook(tmp_path / "m.xlsx", theirs)
    assert main(["attach", "m.xlsx", "--example", "effort"]) == 0
    tables = cmmc_xl.refresh(path)
    assert "Rollup" not in tables
    assert "hours" in named_cells(path, "BriefCurve", "finding")[0][0]


def test_attached_sheets_bring_their_settings_and_take_the_marking():
    main(["new", "m.xlsx", "--example", "program"])
    assert main(["attach", "m.xlsx", "--template", "ranking"]) == 0
    book = openpyxl.load_workbook("m.xlsx", data_only=True)
    assert {sheet["A1"].value for sheet in book.worksheets[-2:]} == {"EXAMPLE: INVENTED DATA"}
    assert "Feedback names" in [cell.value for cell in book["Settings"]["A"]]


def test_chosen_factors_get_their_columns():
    main(["new", "m.xlsx", "--example", "ranking"])
    assert main(["choose", "m.xlsx"]) == 0
    book = openpyxl.load_workbook("m.xlsx")
    factors = {cell.value for cell in book["Factors"]["A"][6:]} - {None}
    assert len(factors) > 4
    for name in ("Past projects", "New projects"):
        assert factors <= {cell.value for cell in book[name][6]}
    assert_sound("m.xlsx")


def test_a_new_baseline_leaves_no_old_explanation(tmp_path):
    path = workbook(tmp_path / "m.xlsx", small())
    main(["baseline", "m.xlsx"])
    book = openpyxl.load_workbook(path)
    book["New projects"]["B2"] = 200
    book.save(path)
    assert cmmc_xl.refresh(path)["Changes"]["P80 change"].any()
    main(["baseline", "m.xlsx"])
    assert "not moved" in openpyxl.load_workbook(path)["Changes"]["A3"].value


@pytest.mark.parametrize(
    ("example", "spared"),
    [("cer", "cmmc_xl.analyses.program.wbs.reading"), ("program", "cmmc_xl.formulas.workbook")],
)
def test_a_refresh_does_not_load_what_the_workbook_does_not_need(tmp_path, example, spared):
    code = f"""
        import sys
        from cmmc_xl.cli import main
        main(["new", "a.xlsx", "--example", "{example}"])
        sys.exit(main(["refresh", "a.xlsx"]) or "{spared}" in sys.modules)
    """
    assert subprocess.run([sys.executable, "-c", dedent(code)], cwd=tmp_path).returncode == 0
