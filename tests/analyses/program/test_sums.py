"""A sum counts once, in the ways that offices lay breakdowns out."""

import pandas as pd
import pytest
from openpyxl.styles import numbers

import cmmc_xl
from cmmc_xl import Rollup, workflow
from cmmc_xl.analyses.program.rollup import results
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.reports.changes.snapshot import grids, snapshot
from cmmc_xl.cells.addresses import Area
from cmmc_xl.hosts.file import FileHost
from cmmc_xl.workflow import review
from tests.support import simulation
from tests.support.doors import DOORS, WORKBOOKS, account, answering, question, scripted, through
from tests.support.program import on_file


def sheet(text, header=("WBS", "Name", "Most likely")):
    """Rows are separated by semicolons, and cells by commas. The first two cells are text."""
    rows = [[cell.strip() or None for cell in row.split(",")] for row in text.split(";")]
    return {"WBS": [list(header), *([*row[:2], *map(_typed, row[2:])] for row in rows)]}


def _typed(cell):
    return float(cell) if cell and cell.lstrip("-").replace(".", "", 1).isdigit() else cell


def point(inputs):
    """The point estimate, after checking that a baseline would keep it, and its hierarchy."""
    kept = inputs.variant(grids(snapshot(inputs)))
    assert results.points(kept)[-1] == pytest.approx(results.points(inputs)[-1])
    assert read_wbs(kept).rows.keys() == read_wbs(inputs).rows.keys()
    return results.points(inputs)[-1]


def parents(inputs):
    wbs = read_wbs(inputs)
    return {wbs.shown(code): wbs.shown(parent) for code, parent in wbs.tree.parents.items()}


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize(
    ("rows", "total"),
    [
        ("1.0,,300; 1.1,,100; 1.2,,200", 300),
        ("1.0.0,,300; 1.1.0,,100; 1.2.0,,200", 300),
        ("1,,30; 1.1,,10; 1.2,,20", 30),
        ("4,,100; 41,,70; 411,,30; 412,,40; 42,,30", 100),
        ("100,,30; 110,,10; 120,,20", 30),
        ("K,,30; K-1,,10; K-2,,20", 30),
        ("1.1,,10; 1.2,,20; 1 Total,,30; 2.1,,5; 2 Total,,5; Grand Total,,35", 35),
        ("1,,10; 2,,20; 3,Total cost,30", 30),
        ("1,,10; 2,,20; 3,Total LCC,30", 30),
        ("1,,10; 2,,20; ,Summe,30", 30),
        ("1,,10; 2,,20; Итого,,30", 30),
        ("1.1,,10; 1.2,,20; 1.9,Subtotal,30; 2,,5", 35),
        ("1.1,,100; 1.2,,50; 1.3,,50", 200),
    ],
)
def test_a_sum_counts_once(door, rows, total, tmp_path):
    assert point(through(door, sheet(rows), tmp_path)) == total


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        # Codes of many kinds.
        ("1.00,,30; 1.01,,10; 1.02,,20; 2.00,,5", 35),
        ("1.1,,10; 1.2,,20; 1.0,,30", 30),
        ("A,,70; A10,,50; A1010,,20; A1020,,30; A20,,20; B,,9; B10,,4; B20,,5", 79),
        ("03 00 00,,50; 03 10 00,,20; 03 11 00,,20; 03 30 00,,30; 10 00 00,,7; 11 00 00,,3", 60),
        ("30000,,50; 31000,,20; 33000,,30; 100000,,7; 310000,,9; 312000,,4; 313000,,5", 66),
        ("20,,60; 21,,40; 211,,10; 212,,30; 22,,20; 30,,15; 31,,5; 32,,10", 75),
        ("22,,60; 22.1,,40; 22.11,,10; 22.12,,30; 22.2,,20", 60),
        ("1000,,60; 1100,,40; 1100-01,,10; 1100-02,,30; 1200,,20", 60),
        ("1-1,,10; 1-2,,20; 1,,30; 2/1,,5; 2,,5", 35),
        ("1,,30; 1a,,10; 1b,,20; 2,,5", 35),
        ("1,,30; 2,,70; 11,,10; 12,,20; 21,,30; 22,,40", 100),
        ("411,,30; 42,,30; 4,,100; 412,,40; 41,,70", 100),
        ("4,,; 41,,; 411,,30; 412,,40; 42,,30", 100),
        ("1 Air vehicle,,30; 1.1 Airframe,,10; 1.2 Engine,,20; 2 Training,,5", 35),
        ("Phase 1,,30; Phase 1.1,,10; Phase 1.2,,20", 30),
        ("Account 2,,30; Account 21,,10; Account 22,,20", 30),
        ("Division 03,,30; 03 10 00,,10; 03 30 00,,20; Division 04,,5; 04 20 00,,5", 35),
        ("Hull,,30; Hull.Plate,,10; Hull.Paint,,20", 30),
        # Subtotals.
        ("1,Hardware,; 1.1,,10; 1.2,,20; 1,Hardware,30", 30),
        ("1,Hardware,; 1.1,,10; 1.2,,20; 1,Total hardware,30; 2,,5", 35),
        ("1,Hardware,30; 1.1,,10; 1.2,,20; 1.9,Zwischensumme,30; ,Gesamt,30", 30),
        ("1,Hardware,30; 1.1,,10; 1.2,,20; 1.9,Jumla,30", 30),
        ("1.1,,10; 1.2,,20; ,Jumla,30; 2.1,,5; 2.2,,5; ,Jumla,10", 40),
        (",Total,35; 1,,10; 2,,20; 3,,5", 35),
        ("1,,10; 2,,20; 3,Subtotal,30; 4,,5; 5,Subtotal,35; 6,,5; 7,合计,40", 40),
        ("1,,100; 2,,-90; 3,Net total,10", 10),
        ("1.1,,10; 1.2,,20; 2.1,,5; 2.2,,6; ,Total hardware,30; ,Total software,11", 41),
        (",Ship,30; ,Dock,11; ,Total,41; 1,Ship,; 1.1,,10; 1.2,,20; 2,Dock,; 2.1,,5; 2.2,,6", 41),
        (",Hardware,; 1,,10; 2,,20; ,Software,; 3,,5; ,Total,", 35),
        ("1,Hardware,30; ,Frame,10; ,Motor,20; 2,Software,9; ,Build,4; ,Test,5", 39),
        ("1,,148213.6; 2,,731905.1; 3,Programme,880118.7", 880118.7),
        # Rounding, and rows that do not apply.
        ("1,,1235000; 1.1,,617000; 1.2,,617000", 1234000),
        ("1,,31; 1.1,,10; 1.2,,20", 30),
        ("1,,30; 1.1,,10.4; 1.2,,19.9", 30.3),
        ("1,,30; 1.1,,10; 1.2,Not used,; 1.3,,20", 30),
        ("1,,35; 1.1,,30; 1.1.1,Wing,; 1.1.2,Tail,; 1.2,,5; 1.3,,; 1.3.1,Not used,", 35),
        ("4,,30; 41,Wing,; 42,Tail,; 5,,5", 35),
        # Flat lists that only look like hierarchies.
        ("1,,10; 2,,20; 3,Total station,30", 60),
        ("; ".join(f"{n},,{30 if n == 1 else 10}" for n in range(1, 13)), 140),
        ("; ".join(f"1.{n},,{20 if n == 1 else 10}" for n in (1, 10, 11, *range(2, 10))), 120),
        ("90,,10; 100,,30; 110,,10; 120,,20", 70),
        ("I,,30; II,,10; III,,20", 60),
        ("Test,,30; Test rigs,,10; Test staff,,20", 60),
        ("100,,5; 110,,10; 120,,20", 35),
        ("1.0,,5; 1.1,,10; 1.2,,20", 35),
        ("1,,78394202.68; 2,,78394202.68; 3,,0", 156788405.36),
    ],
)
def test_other_layouts(rows, total, tmp_path):
    assert point(through("frames", sheet(rows), tmp_path)) == pytest.approx(total)


@pytest.mark.parametrize("door", DOORS)
def test_a_real_difference_is_a_question_with_its_amount(door, tmp_path):
    sheets = sheet("1,,35; 1.1,,10; 1.2,,20")
    words = question(door, sheets, tmp_path)
    assert "5 is not accounted for" in words
    assert "not a sum" not in words
    for answer, total in {"sum": 30, "sum plus difference": 35}.items():
        answered = answering(sheets, ("WBS", None, "1", answer))
        assert point(through(door, answered, tmp_path)) == total


@pytest.mark.parametrize(
    ("rows", "words", "entry", "totals"),
    [
        ("1,,25; 1.1,,10; 1.2,,20", "they are 5 more", "1", {"sum": 30}),
        ("1.0,,350; 1.1,,100; 1.2,,200", "50 is not", "1.0", {"sum plus difference": 350}),
        ("4,,110; 41,,70; 42,,30", "10 is not", "4", {"sum": 100}),
        ("100,,35; 110,,10; 120,,20", "5 is not", "100", {"sum": 30, "not a sum": 65}),
        ("1,,5; 1.1,,10; 1.2,,20", "25 more", "1", {"sum": 30, "not a sum": 35}),
        ("1,,10; 2,,20; ,Total,35", "5 is not", "Total", {"sum": 30, "sum plus difference": 35}),
        ("1,,10; 2,,20; 3,Total LCC,35", "5 is not", "3", {"sum": 30}),
        ("1,,30.9; 1.1,,10; 1.2,,20", "0.9 is not", "1", {"sum": 30}),
        ("1,,1010000; 1.1,,500000; 1.2,,500000", "10,000 is not", "1", {"sum": 1e6}),
        ("0,Falcon,100; 1,,50; 2,,50", "may be chance", "0", {"sum": 100, "not a sum": 200}),
        ("1.1,,50; 1.2,,50; 1.99,Jumla,100; 2,,5", "may be chance", "1.99", {"sum": 105}),
        ("1.1,,50; 1.2,,50; 2,,50; 3,Falcon,150", "may be chance", "3", {"sum": 150}),
        ("1,,357; 2,,123; 3,,234", "may be chance", "1", {"sum": 357, "not a sum": 714}),
        ("1,,10; 2,,20; ,Fee,3", "WBS is blank", "Fee", {"not a sum": 33, "leave out": 30}),
    ],
)
def test_a_question_is_answered_in_sources(rows, words, entry, totals, tmp_path):
    (asked,) = question("frames", sheet(rows), tmp_path).splitlines()
    assert words in asked
    assert f'Your entry "{entry}"' in asked
    for answer, total in totals.items():
        answered = answering(sheet(rows), ("WBS", None, entry, answer))
        assert point(through("frames", answered, tmp_path)) == total


def mapped(shared, name, with_parents):
    table = pd.read_csv(shared / "data" / "breakdowns" / f"{name}.csv", dtype=object)
    table["total_cost"] = table["total_cost"].astype(float)
    headers = {"WBS": "code_of_account", "Name": table.columns[2], "Most likely": "total_cost"}
    if with_parents:
        headers["Parent"] = "supaccount"
    else:
        table = table.drop(columns=["supaccount", "level"])
    sources = [["Table", "Location", "Column", "Your header", "Your entry", "Read as"]]
    return {"WBS": table, "Sources": sources + [["WBS", "WBS", *pair] for pair in headers.items()]}


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("with_parents", [True, False])
def test_a_published_code_of_accounts(door, with_parents, shared, tmp_path):
    inputs = through(door, mapped(shared, "accert_fusion", with_parents), tmp_path)
    assert round(point(inputs)) == 5_523_932_823
    table = pd.read_csv(shared / "data" / "breakdowns" / "accert_fusion.csv", dtype=str)
    published = zip(table["code_of_account"], table["supaccount"].fillna("Total"), strict=True)
    assert parents(inputs) == dict(published)


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize("with_parents", [True, False])
def test_a_published_total_that_its_rows_do_not_reach(door, with_parents, shared, tmp_path):
    sheets = mapped(shared, "accert_abr1000", with_parents)
    (asked,) = question(door, sheets, tmp_path).splitlines()
    assert "2 is 1,419,783,854, but its rows add up to 1,225,489,991: 194,293,863 is not" in asked
    assert "not a sum" not in asked
    for answer, total in {"sum": 1_225_489_991, "sum plus difference": 1_419_783_854}.items():
        sources = [*sheets["Sources"], ["WBS", None, None, None, "2", answer]]
        assert round(point(through(door, sheets | {"Sources": sources}, tmp_path))) == total


@pytest.mark.parametrize("without", [["total_cost"], slice(None)])
def test_clearing_or_deleting_that_total_gives_its_rows(without, shared, tmp_path):
    sheets = mapped(shared, "accert_abr1000", with_parents=False)
    sheets["WBS"].loc[0, without] = None
    assert round(point(through("frames", sheets, tmp_path))) == 1_225_489_991


ROUND = "1,Frame,50; 2,Motor,50; 3,Machine,100; 4,Fee,20"


@pytest.mark.parametrize("door", WORKBOOKS)
@pytest.mark.parametrize(
    ("formula", "total"),
    [("=SUM(C2:C3)", 120), ("=SUBTOTAL(9,C2:C3)", 120), ("=C2+C3", 120)],
)
def test_a_formula_tells_a_sum(door, formula, total, tmp_path):
    def edit(book):
        book["WBS"]["C4"] = formula

    assert point(through(door, sheet(ROUND), tmp_path, edit)) == total


def test_a_sum_that_misses_a_row_is_a_question(tmp_path):
    rows = [
        ["WBS", "Most likely"],
        ["1", ("=SUM(B3:B4)", 30)],
        ["1.1", 10],
        ["1.2", 20],
        ["1.3", 7],
    ]
    with pytest.raises(cmmc_xl.InputError, match="they are 7 more"):
        workflow.check(FileHost(scripted(tmp_path / "book.xlsx", {"WBS": rows})))


@pytest.mark.parametrize("door", WORKBOOKS)
def test_grouped_rows_tell_a_sum(door, tmp_path):
    inputs = through(door, sheet(ROUND), tmp_path, lambda b: b["WBS"].row_dimensions.group(2, 3))
    assert parents(inputs) == {"1": "3", "2": "3", "3": "Total", "4": "Total"}
    assert "The sum of 2 rows" in account(inputs)["WBS", "3"]


@pytest.mark.parametrize("door", WORKBOOKS)
def test_a_sum_agrees_within_the_rounding_that_its_format_shows(door, tmp_path):
    def edit(book):
        for cell in book["WBS"]["C"]:
            cell.number_format = numbers.FORMAT_NUMBER_00

    sheets = sheet("1,,31; 1.1,,10; 1.2,,20")
    assert "1 is not accounted for" in question(door, sheets, tmp_path, edit)


@pytest.mark.parametrize("door", WORKBOOKS)
def test_a_code_that_is_a_number_is_read_as_its_format_shows_it(door, tmp_path):
    def edit(book):
        book["WBS"]["A3"].number_format = numbers.FORMAT_NUMBER_00

    inputs = through(door, {"WBS": [["WBS", "Most likely"], [1.1, 5], [1.1, 7]]}, tmp_path, edit)
    assert [*parents(inputs)] == ["1", "1.1", "1.10"]


@pytest.mark.parametrize("door", DOORS)
def test_a_breakdown_with_no_codes(door, tmp_path):
    names = ["Air vehicle", "  Frame", "  Training", "Ground", "  Training", "  Misc. items"]
    rows = [
        ["Cost element", "Most likely"],
        *map(list, zip(names, [30, 10, 20, 9, 4, 5], strict=True)),
    ]
    inputs = through(door, {"WBS": rows}, tmp_path)
    assert point(inputs) == 39
    assert parents(inputs)["Training (Ground)"] == "Ground"


def test_codes_under_a_header_of_their_own_are_not_passed_over(tmp_path):
    sheets = sheet("1,Plant,35; 1.1,Pump,10; 1.2,Pipe,20", ("Ref", "Name", "Most likely"))
    assert '"Ref" looks like its codes' in question("frames", sheets, tmp_path)


def test_a_parent_column_overrides_the_codes(tmp_path):
    rows = [["WBS", "Parent", "Most likely"], ["7", None, 100], ["1.1", "7", 50], ["9", "7", 50]]
    assert parents(through("frames", {"WBS": rows}, tmp_path)) == {
        "7": "Total",
        "1.1": "7",
        "9": "7",
    }
    rows[1][1] = "9"
    assert "circular" in question("frames", {"WBS": rows}, tmp_path)


WITH_INCLUDE = ("WBS", "Name", "Most likely", "Include")


@pytest.mark.parametrize("top", [100, 30])
def test_a_sum_may_or_may_not_include_what_is_left_out(top, tmp_path):
    rows = f"4,,{top}; 4.1,,70,no; 4.1.1,,30; 4.1.2,,40; 4.2,,30"
    assert point(through("frames", sheet(rows, WITH_INCLUDE), tmp_path)) == 30


def test_a_sum_that_was_left_out_so_as_not_to_count_twice_loses_no_row(tmp_path):
    subtotal = sheet("1,,10; 2,,20; 3,Subtotal,30,no; 4,,5", WITH_INCLUDE)
    assert point(through("frames", subtotal, tmp_path)) == 35
    parent = sheet("41,,70,no; 411,,30; 412,,40; 42,,30", WITH_INCLUDE)
    assert "may or may not cover" in question("frames", parent, tmp_path)
    for answer, total in {"sum": 100, "leave out": 30}.items():
        answered = answering(parent, ("WBS", None, "41", answer))
        assert point(through("frames", answered, tmp_path)) == total


@pytest.mark.parametrize("top", [110, 160, 120])
def test_a_sum_may_count_a_risk_as_nothing_in_full_or_as_expected(top, tmp_path):
    rows = f"1,,{top}; 1.1,,100; 1.2,,10%,,1.1; 1.3,,50,0.2"
    header = ("WBS", "Name", "Most likely", "Probability", "Percent of")
    sheets = sheet(rows, header)
    sheets["WBS"][3][4] = "1.1"
    assert point(through("frames", sheets, tmp_path)) == 110


def test_a_fee_can_be_a_percentage_of_a_subtotal(tmp_path):
    rows = "A,,10; B,,20; C,Subtotal,30; D,Fee,10%,C; E,Total,33"
    sheets = sheet(rows, ("WBS", "Name", "Most likely", "Percent of"))
    assert point(through("frames", sheets, tmp_path)) == 33


@pytest.mark.parametrize("code", ["1", "Total"])
def test_a_range_that_only_the_sum_has_is_kept(code, tmp_path):
    header = ("WBS", "Name", "Most likely", "Min", "Max")
    sheets = sheet(f"1.1,,40; 1.2,,60; {code},,100,80,180", header)
    inputs = through(
        "frames", sheets | {"Settings": [["Setting", "Value"], ["Bounds", "absolute"]]}, tmp_path
    )
    assert point(inputs) == 100
    assert results.total_of(inputs).percentile(0.8) == pytest.approx(140, abs=0.01)


def test_changes_are_measured_against_the_hierarchy_that_formulas_gave(tmp_path):
    rows = [["WBS", "Most likely"], ["A", 50], ["B", 50], ["C", ("=SUM(B2:B3)", 100)], ["D", 20]]
    path = scripted(tmp_path / "book.xlsx", {"WBS": rows})
    on_file(review.baseline, path)
    on_file(lambda host: host.write(Area.parse("B5", "WBS"), [[27.0]]), path)
    tables = on_file(workflow.refresh, path).tables
    assert [
        (r["Cause"], r["P80 change"]) for r in tables["Changes"].records() if r["P80 change"]
    ] == [("WBS rows", 7)]
    assert [r["Row"] for r in tables["ChangedInputs"].records()] == ["D"]


def test_a_total_that_counts_the_subtotals_too_is_a_question(tmp_path):
    header = ("WBS", "Name", "Most likely", "Min", "Max")
    sheets = sheet("1,,30; 1.1,,10,8,14; 1.2,,20,15,30; Total,,60,23,44", header)
    assert "is 60, but its rows add up to 30" in question("frames", sheets, tmp_path)


def test_fixed_costs_leave_a_reserve_of_exactly_zero():
    costs = [122.9, 586.7, 944.3, 442.7, 294.7]
    rollup = cmmc_xl.Rollup(pd.DataFrame({"WBS": list("12345"), "Most likely": costs}))
    assert {rollup.total["reserve"], *rollup.table["Reserve"], *rollup.cases["Reserve"]} == {0}


@pytest.mark.parametrize(
    ("rows", "total"),
    [
        (
            ",Wing,100; ,Tail,200; ,Total Air Vehicle,300; ,Kit,50; ,Data,50; ,Total Support,100",
            400,
        ),
        (",Design,120; ,Build,260; ,Total Force training,75", 455),
        (",Hardware,300; ,- Servers,100; ,- Network,200; ,Training,50", 350),
        (",Design,100; ,Build,200; Kokku,,300", 300),
        ("A,Staff,30; 1,Pay,10; 2,Fringe,20; B,Travel,9; 1,Air,4; 2,Rail,5", 39),
        ("I,,30; A,,10; B,,20; II,,9; A,,4; B,,5; III,,1", 40),
        ("WP1,,30; T1.1,,10; T1.2,,20; WP2,,; T2.1,,4; T2.2,,5", 39),
    ],
)
def test_sums_in_other_styles_count_once(rows, total, tmp_path):
    assert point(through("frames", sheet(rows), tmp_path)) == total


@pytest.mark.parametrize(
    ("rows", "answers", "total"),
    [
        (
            "1,,140; 2,,200; ,Subtotal,300; 3,,50; ,Total,350",
            {"Subtotal": "sum", "Total": "sum"},
            390,
        ),
        ("1,Wing,100; 2,Tail,200; 3,Total Air Vehicle,300", {"3": "sum"}, 300),
        (",Design,100; ,Build,200; ,Test,50; ,Program cost,350", {"Program cost": "sum"}, 350),
        (",Kit,300; ,a,100; ,b,200; ,Code,500; ,c,200; ,d,300", {"Kit": "sum", "Code": "sum"}, 800),
        (",a,120; ,b,260; ,of which travel,55", {"of which travel": "leave out"}, 380),
        (",a,120; ,b,260; ,Total,380; ,Budget,500", {"Budget": "leave out"}, 380),
        ("1,,30; 1.1,,10; 1.2,,20; 2,,7; Non-recurring,,12", {"Non-recurring": "leave out"}, 37),
        (",a,120; ,b,260; ,Total,380; ,Fee,30", {"Fee": "include"}, 410),
    ],
)
def test_a_row_that_may_be_no_further_cost_is_asked_about(rows, answers, total, tmp_path):
    assert f'Your entry "{next(iter(answers))}"' in question("frames", sheet(rows), tmp_path)
    answered = answering(sheet(rows), *(("WBS", None, row, word) for row, word in answers.items()))
    assert point(through("frames", answered, tmp_path)) == total


def test_min_and_max_that_add_up_too_show_a_sum_unless_they_are_in_proportion(tmp_path):
    header = ("WBS", "Name", "Min", "Most likely", "Max")
    adding = sheet("1,,80,100,180; 2,,150,200,330; 3,,230,300,510", header)
    assert "the same as the total of" in question("frames", adding, tmp_path)
    in_proportion = sheet("1,,80,100,150; 2,,160,200,300; 3,,240,300,450", header)
    assert point(through("frames", in_proportion, tmp_path)) == 600


def test_levels_whose_parents_have_no_row_leave_one_question_with_safe_answers(shared):
    accounts = pd.read_csv(shared / "data/breakdowns/accert_abr1000.csv")
    wbs = accounts.rename(columns={"code_of_account": "WBS", "total_cost": "Most likely"})
    with pytest.raises(cmmc_xl.InputError) as raised:
        cmmc_xl.Rollup(wbs)
    (problem,) = raised.value.problems
    assert "add up to 1,225,489,991" in problem.cause
    assert "not a sum" not in problem.remedy


@pytest.mark.parametrize(("element", "parent"), [("1.0", "1"), ("1.2 - Motor", "1.2")])
def test_a_risk_may_name_its_element_in_full(element, parent, tmp_path):
    risks = {"Risks": [["Risk", "Probability", "Impact", "WBS"], ["Strike", 0.5, 40, element]]}
    inputs = through("frames", sheet("1.1,Frame,10; 1.2,Motor,20") | risks, tmp_path)
    assert parents(inputs)["Strike"] == parent


def test_a_total_of_two_sums_does_not_part_the_first_from_its_rows():
    names = "Hull", "Engine", "Mast", "Total ship", "Radar", "Sonar", "Subtotal", "Total"
    amounts = 103, 57, 21, 181, 31, 47, 78, 259
    assert Rollup(pd.DataFrame({"Name": names, "Most likely": amounts})).total["point"] == 259


def test_the_first_branch_is_no_grand_total_that_passes_other_rows_over(tmp_path):
    rows = [["WBS", "Most likely", "Percent of"], ["1", "=SUM(B3:B5)"], ["1.1", 100], ["1.2", 250]]
    rows += [["1.3", 20], ["2", 0.1, "1"], ["3", 20]]
    cells = simulation.grid(*simulation.calculated(WBS=rows)["WBS"])
    path = simulation.workbook(tmp_path / "a.xlsx", {"WBS": cells}, formats={"WBS!B6": "%"})
    assert cmmc_xl.refresh(path)["Rollup"]["Point estimate"].iloc[-1] == 427
