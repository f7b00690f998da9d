"""Sheets as people type them give the clean result, or a message that names the cell."""

from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

import cmmc_xl
from benchmarks.organisations import organisation
from cmmc_xl import workflow
from cmmc_xl.addin.functions import FUNCTIONS
from cmmc_xl.analyses.models.cmmc.results import percentiles_table
from cmmc_xl.cli import main
from cmmc_xl.hosts.file import FileHost
from cmmc_xl.hosts.live import LiveHost
from tests.support.calc_engine import excel
from tests.support.calls import packed
from tests.support.models import SHEETS, frame, problems, refreshed, rows_of, small, workbook

PAST = "Past projects"


@pytest.fixture(scope="module")
def clean():
    *tables, new = small().values()
    return cmmc_xl.Study(*tables).forecast(new).percentiles([80])["P80"].tolist()


def p80(tables):
    return [row["P80"] for row in tables["Percentiles"] if row["Method"] == "calibrated"]


def put(sheet, **cells):
    def edit(book):
        for address, value in cells.items():
            book[sheet][address] = value

    return edit


def titled(book):
    for sheet in book:
        sheet.insert_rows(3)
        sheet.insert_rows(1, 3)
        sheet.insert_cols(1)
        sheet["A1"] = "Project data, 2026"


def shouted(book):
    for sheet in book:
        for row in sheet.iter_rows():
            for cell in row:
                if cell.value is not None:
                    cell.value = f" {cell.value}\u00a0".upper()
        name, sheet.title = sheet.title, "x"
        sheet.title = name.upper().replace(" ", "_")


def merged_headers(book):
    sheet = book[PAST]
    sheet.insert_rows(2)
    for column in "ABC":
        sheet.merge_cells(f"{column}1:{column}2")
    sheet["D2"], sheet["E2"], sheet["D1"] = "Churn", "Skill", "Levels"
    sheet.merge_cells("D1:E1")
    sheet = book["Elicitation"]
    sheet.insert_rows(1)
    for column in "AB":
        sheet[f"{column}1"] = sheet[f"{column}2"].value
        sheet.merge_cells(f"{column}1:{column}2")
    sheet["C1"] = "Impact"
    sheet.merge_cells("C1:E1")


def units_row(book):
    book[PAST].insert_rows(2)
    put(PAST, B2="(FP)", C2="hours", C3="1,200 hrs")(book)


def in_points(book):
    for header, *cells in book["Elicitation"].iter_cols(min_col=3):
        header.value += " (%)"
        for cell in cells:
            cell.value = round(cell.value * 100)
    book["Elicitation"]["C2"] = 0.1
    book["Elicitation"]["C2"].number_format = "0%"


MESSY = {
    "a title, a margin and blank rows": titled,
    "case, spaces and numbers as text": shouted,
    "merged headers": merged_headers,
    "a row of units": units_row,
    "percentage points under a header that says so": in_points,
    "a totals row": put(PAST, A6="Total", B6="=SUM(B2:B5)", C6=6500),
    "a totals row by another name": put(PAST, A6="All 4 projects", B6=550, C6=6500, D6=1.5),
    "averages under the table": put(PAST, A6="Average", B6=137.5, C6=1625, D6=1.5),
    "columns of the user's own that look like ours": lambda book: (
        put(PAST, F1="Shipped", F2=3, G1="Includes", G2="testing")(book),
        put("New projects", F1="Size min 2", F2=3)(book),
    ),
    "a note under the factors": put("Factors", A5="Source: the spring workshop"),
    "remarks in brackets": lambda book: (
        put(PAST, B1="Size (actual)")(book),
        put("New projects", B1="Size (estimated)")(book),
    ),
    "a note under the table": put("New projects", A6="Source: the plan"),
    "a repeated header": lambda book: book[PAST].append([c.value for c in book[PAST][1]]),
    "text percentages": put("Elicitation", C2="10%", D2="20 %", D1="Most Likely"),
    "a unit in the header": put(PAST, C1="Actual (hrs)", C2="1,200 hrs"),
    "an unfinished project": put(PAST, A6="P5", B6=90, D6=1),
    "an excluded project": put(PAST, F1="Include?", A6="P5", C6="#N/A", F6="No"),
    "an error in a column of the user's own": put(PAST, F1="Ratio", F2="#DIV/0!"),
    "an excluded factor": lambda book: (
        put("Factors", C1="Include", A4="Luck", C4=False)(book),
        book["Elicitation"].append(["A", "Luck", 0.1, 0.2, 0.3]),
    ),
    "an expert who is only listed": put("Elicitation", A6="C"),
    "the user's own Settings and WBS sheets": lambda book: [
        book.create_sheet(name).append(["Item", "Cost"]) for name in ("Settings", "WBS", "Sources")
    ],
}


@pytest.mark.parametrize("edit", MESSY.values(), ids=MESSY)
def test_a_messy_sheet_gives_the_clean_result(tmp_path, capsys, clean, edit):
    assert p80(refreshed(workbook(tmp_path / "m.xlsx", small(), edit), capsys)) == clean


@pytest.mark.parametrize("edit", [titled, shouted, merged_headers, units_row])
def test_so_does_the_same_sheet_as_a_dataframe(tmp_path, clean, edit):
    *tables, new = pd.read_excel(workbook(tmp_path / "m.xlsx", small(), edit), None).values()
    assert cmmc_xl.Study(*tables).forecast(new).percentiles([80])["P80"].tolist() == clean


@pytest.mark.parametrize("edit", MESSY.values(), ids=MESSY)
def test_so_does_the_live_workbook(tmp_path, clean, edit):
    with excel() as app:
        host = LiveHost(app.books.open(workbook(tmp_path / "m.xlsx", small(), edit)))
        table = percentiles_table(workflow.check(host)[0])
    assert p80({"Percentiles": table.records()}) == pytest.approx(clean, rel=1e-12)


@pytest.mark.parametrize("edit", MESSY.values(), ids=MESSY)
def test_so_does_a_worksheet_function(tmp_path, clean, edit):
    grids = workflow.read(FileHost(workbook(tmp_path / "m.xlsx", small(), edit))).grids
    forecast = next(function for function in FUNCTIONS if function.name == "CmmcForecast")
    header, *rows = forecast(*(packed(grids[name]) for name in SHEETS))
    assert [row[header.index("P80")] for row in rows] == clean


BAD = [
    (put(PAST, C3="#N/A"), "'Past projects'!C3", "#N/A"),
    (put(PAST, C3="=MYMACRO(B3)"), "'Past projects'!C3", "Open the workbook"),
    (put(PAST, C2="1,200 hrs"), "'Past projects'!C2", "hrs"),
    (put(PAST, C2="1,200", C3="1100,5"), "'Past projects'!C2", "two ways"),
    (put(PAST, C2="1.200"), "'Past projects'!C2", "as 1.2 or as 1200"),
    (put(PAST, C2="$1,200", C3="€1,100"), "'Past projects'!C3", "one currency"),
    (put("New projects", F1="Size mx", F2=150), "'New projects'!F1", '"Size max"'),
    (put(PAST, F1="Exclude", F2="yes"), "'Past projects'!F1", '"Include"'),
    (put("New projects", A1="Name", B1="KLOC"), "'New projects'!A1", 'no column "Project"'),
    (put(PAST, B2=0), "'Past projects'!B2", "above zero"),
    (put(PAST, D2=None), "'Past projects'!D2", "blank"),
    (put(PAST, D2=4), "'Past projects'!D2", "scale"),
    (put(PAST, D2="1 to 9"), "'Past projects'!D2", "scale"),
    (put(PAST, A3="p1 "), "'Past projects'!A3", "'Past projects'!A2"),
    (put(PAST, A3=None), "'Past projects'!A3", "blank"),
    (put(PAST, D1="Churm"), "'Past projects'!D1", 'no column "Churn"'),
    (put(PAST, B1="Siez"), "'Past projects'!B1", 'no column "Size"'),
    (put(PAST, F1="size"), "'Past projects'!F1", "two columns"),
    (put(PAST, F1="Include", F2="maybe"), "'Past projects'!F2", "yes or no"),
    (put("New projects", C2=datetime(2027, 1, 2)), "'New projects'!C2", "1-2"),
    (put("New projects", F1="Size min", F2=150), "'New projects'!F2", "above Size"),
    (put("Elicitation", C2=0.8, D2=1.8, E2=1), "Elicitation!C2", "rising order"),
    (put("Elicitation", D2=20), "Elicitation!D2", "percentage points"),
    (
        put("Elicitation", C2=1, D2=2, E2=4, C4=0.01, D4=0.02, E4=0.05),
        "Elicitation!E2",
        "other experts",
    ),
    (put("Elicitation", E1="Max (%)"), "Elicitation!E2", "fraction or a percentage"),
    (put("Elicitation", B2="Churm"), "Elicitation!B2", 'Did you mean "Churn"'),
    (put("Elicitation", A4="a"), "Elicitation!B4", "Round"),
    (put("Elicitation", C2=-0.6, C3=-0.5), "Elicitation!C2", "-110%"),
    (put("Elicitation", F1="When", F2="Skill"), "Elicitation!F2", "by itself"),
    (put("Factors", A4="Luck"), "Factors!A4", "No expert"),
    (put("Factors", A4="Size"), "Factors!A4", "already a column"),
    (put("Factors", B2="0, 2, 1"), "Factors!B2", "neither rise nor fall"),
    (
        lambda b: (put(PAST, B1="Size (KLOC)")(b), put("New projects", B1="Size (FP)")(b)),
        "'New projects'!B1",
        "KLOC",
    ),
    (lambda b: b.remove(b["Elicitation"]), "Elicitation", "no Elicitation table"),
]


@pytest.mark.parametrize(("edit", "where", "words"), BAD, ids=[f"{b[1]} {b[2]}" for b in BAD])
def test_bad_input_names_its_cell(tmp_path, capsys, edit, where, words):
    said = problems(workbook(tmp_path / "m.xlsx", small(), edit), capsys)
    assert any(line.startswith(f"{where}:") and words in line for line in said.splitlines()), said


def test_all_problems_come_at_once(tmp_path, capsys):
    sheets = small() | {"Settings": frame("Setting|Value\nTrials|many\nConfidance|0.9")}

    def edit(book):
        put(PAST, B2="big", E3="Z")(book)
        put("Elicitation", C2=0.9, B3="Skil", D3="x")(book)
        put("New projects", C2=None)(book)

    said = problems(workbook(tmp_path / "m.xlsx", sheets, edit), capsys)
    assert sorted(line.split(": ")[0] for line in said.splitlines()) == [
        *("'New projects'!C2", "'Past projects'!B2", "'Past projects'!E3"),
        *("Elicitation!B3", "Elicitation!C2", "Elicitation!D3", "Settings!A3", "Settings!B2"),
    ]


def test_what_is_left_out_is_listed_with_its_reason(tmp_path, capsys):
    def edit(book):
        put(PAST, F1="Include", F2="no", A6="P5", B6=90, A7="Total", B7=640)(book)
        book["Elicitation"].delete_rows(5)

    rows = refreshed(workbook(tmp_path / "m.xlsx", small(), edit), capsys)["Excluded"]
    assert [(row["Row"], row["Reason"][:16]) for row in rows] == [
        ("P1", "Include is no."),
        ("P5", "Unfinished: it h"),
        ("Total", "A totals row."),
        ("Skill", "No answer from B"),
    ]


def test_the_hash_follows_values_and_not_how_they_were_typed(tmp_path, capsys):
    def digest(name, edit):
        run = refreshed(workbook(tmp_path / f"{name}.xlsx", small(), edit), capsys)["Run"]
        return next(row["Value"] for row in run if row["Item"] == "Input hash")

    assert (
        digest("a", titled) == digest("b", put(PAST, C2="1,200")) != digest("c", put(PAST, C2=1201))
    )


def test_every_digit_of_an_accounting_cell_is_used(tmp_path, capsys):
    def edit(book):
        book[PAST]["C2"] = 0.7145271196730558
        book[PAST]["C2"].number_format = '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)'

    tables = refreshed(workbook(tmp_path / "m.xlsx", small(), edit), capsys)
    assert tables["Backtest"][0]["Actual"] == 0.7145271196730558


@pytest.mark.parametrize("location", ["Done", "Actuals", "'Actuals'!A1:E5", "actuals!$A:$E", "Old"])
def test_sources_reads_the_users_own_cells_in_place(tmp_path, capsys, clean, location):
    sheets = small()
    sheets["Actuals"] = sheets.pop(PAST).rename(columns={"Actual": "Hours", "Churn": "Change"})
    sheets["Actuals"]["Actual"] = 1
    mapping = f"Table|Location|Column|Your header\npast projects|{location}|Actual|hours"
    sheets["Map"] = frame(mapping + "\nPast projects||Churn|Change")

    def edit(book):
        book["Actuals"].add_table(Table(displayName="Done", ref="A1:F5"))
        names = {"Old": "Actuals!$A$1:$E$5", "CMMC_Sources": "Map!$A$1:$D$3"}
        names |= {f"cmmc_{s.replace(' ', '_')}": f"'{s}'!$A:$F" for s in SHEETS if s != PAST}
        for name, cells in names.items():
            book.defined_names[name] = DefinedName(name, attr_text=cells)

    assert p80(refreshed(workbook(tmp_path / "m.xlsx", sheets, edit), capsys)) == clean


def test_sources_names_what_it_cannot_find(tmp_path, capsys):
    sources = frame("Table|Location\nPast project|Factors\nFactors|Factorz")
    said = problems(workbook(tmp_path / "m.xlsx", small() | {"Sources": sources}), capsys)
    assert 'Sources!A2: "Past project" is not one of our tables. Did you mean' in said
    assert "Sources!B3: The workbook has no sheet" in said


def test_a_plain_sheet_is_ignored_beside_our_tables(tmp_path, capsys):
    path = tmp_path / "m.xlsx"
    main(["new", str(path), "--example", "effort"])
    book = openpyxl.load_workbook(path)
    for row in rows_of(frame("WBS|Most likely\n1|oops")):
        (book["WBS"] if "WBS" in book else book.create_sheet("WBS")).append(row)
    book.save(path)
    capsys.readouterr()
    assert "Rollup" not in refreshed(path, capsys)


def test_attaching_keeps_plain_sheets_in_use(tmp_path, capsys, clean):
    path = workbook(tmp_path / "m.xlsx", small())
    assert main(["attach", str(path), "--template", "cer"]) == 0
    capsys.readouterr()
    assert p80(refreshed(path, capsys)) == clean


@pytest.mark.parametrize(
    ("size", "words"),
    [
        ({"factors": 201}, "limit is 200"),
        ({"experts": 101}, "limit is 100"),
        ({"past": 2001}, "limit is 2,000"),
    ],
)
def test_input_past_a_limit_is_refused(size, words):
    with pytest.raises(cmmc_xl.InputError, match=words):
        cmmc_xl.Study(*organisation(0, **size)[:3])


def test_a_project_with_total_in_its_name_is_data(tmp_path, capsys, clean):
    assert p80(
        refreshed(workbook(tmp_path / "m.xlsx", small(), put(PAST, A5="Total Force")), capsys)
    ) == pytest.approx(clean)


def test_a_factor_never_borrows_the_column_of_one_with_a_longer_name():
    *tables, new = (
        f.replace("Churn", "Skill (tools)").rename(columns={"Churn": "Skill (tools)"})
        for f in small().values()
    )
    with pytest.raises(cmmc_xl.InputError, match='no column "Skill"'):
        cmmc_xl.Study(*tables).forecast(new.drop(columns="Skill"))


def test_a_unit_that_the_settings_contradict_is_named():
    *tables, new = small().values()
    with pytest.raises(cmmc_xl.InputError, match='setting Unit is "hours"'):
        cmmc_xl.Study(*tables, unit="hours").forecast(new.rename(columns={"Budget": "Budget ($)"}))


def test_a_mapping_that_leads_nowhere_is_named(tmp_path, capsys):
    rows = [f"{name}|{name}||" for name in SHEETS] + ["Past projects||Include|Use"]
    sources = frame("\n".join(["Table|Location|Column|Your header", *rows]))
    said = problems(workbook(tmp_path / "m.xlsx", small() | {"Sources": sources}), capsys)
    assert 'maps "Include" to "Use", but there is no such header' in said


def test_a_row_that_a_script_put_under_our_table_is_read(tmp_path, capsys):
    main(["new", str(path := tmp_path / "m.xlsx"), "--example", "effort"])
    book = openpyxl.load_workbook(path)
    book["New projects"].append(["Appended", 100, None, None, None, *[1] * 7])
    book.save(path)
    capsys.readouterr()
    assert refreshed(path, capsys)["Summary"][-1]["Project"] == "Appended"


def test_a_model_too_large_for_memory_is_refused():
    t = organisation(0, factors=200, experts=1)
    with pytest.raises(cmmc_xl.InputError, match="Use 150,000 or fewer"):
        cmmc_xl.Study(*t[:3], trials=200_000)
    indirect = [t.elicitation[3:].assign(When=f"F{i}") for i in range(3)]
    with pytest.raises(cmmc_xl.InputError, match="591 pairs"):
        cmmc_xl.Study(t.factors, pd.concat([t.elicitation, *indirect]), t.past)


@pytest.mark.parametrize(
    ("names", "sizes"),
    [
        (["None", "Half", "Most", "All"], [100] * 4),
        (["Min", "Low", "Mid", "Max"], [10, 20, 30, 30]),
        (["Small", "Large", "Huge", "Average"], [10, 20, 30, 20]),
        (["Mean", "Overall", "Sum", "Total Force"], [10, 20, 30, 60]),
    ],
)
def test_a_project_with_a_statistics_name_is_estimated(names, sizes):
    new = pd.DataFrame({"Project": names, "Size": sizes, "Churn": 1, "Skill": "M"})
    forecast = cmmc_xl.Study(*list(small().values())[:3]).forecast(new)
    assert forecast.percentiles().index.tolist() == names
    assert forecast.excluded().empty


@pytest.mark.parametrize("corners", [(2, 2, 2), (0, 1, 2), (0.9, 3, 4.5), ("100%", "200%", "800%")])
def test_experts_may_really_disagree(corners):
    factors, answers, past, _ = small().values()
    answers.loc[0, ["Min", "Most likely", "Max"]] = corners
    assert cmmc_xl.Study(factors, answers, past).bases()["Overhead"][1] > 0.6


def test_a_factor_may_look_like_one_of_our_columns_but_not_be_one():
    def study(name):
        frames = (
            f.replace("Churn", name).rename(columns={"Churn": name}) for f in small().values()
        )
        *tables, new = frames
        return cmmc_xl.Study(*tables).forecast(new).percentiles()

    assert len(study("Size mix")) == 2
    with pytest.raises(cmmc_xl.InputError, match="already a column"):
        study("Low size")
