"""Inputs on which the sheets, or the doors, once disagreed."""

import pandas as pd
import pytest
from scipy import stats

import cmmc_xl
from cmmc_xl.api.files import changed
from cmmc_xl.pages.styles import NUMBERS
from cmmc_xl.workflow.review import baseline
from tests.support import simulation
from tests.support.models import frame, small, workbook
from tests.support.results import Results, assert_says, run, shown_chance


def settings(**values):
    return [["Setting", "Value"], *([name.replace("_", " "), v] for name, v in values.items())]


def model(path, base, risk, budget=None):
    """An output that adds two cells, each given as Min, Most likely, Max and Probability."""
    cells = [["Cell", "Name", "Min", "Most likely", "Max", "Probability"]]
    cells += [["M!A1", "Base", *base], ["M!A2", "Risk", *risk]]
    sheets = {
        "M": {"A1": 1000, "A2": 0, "A3": ("=A1+A2", 1000)},
        "Uncertain cells": simulation.grid(*cells),
        "Output cells": simulation.grid(["Cell", "Name", "Budget"], ["M!A3", "Cost", budget]),
        "Settings": simulation.grid(*settings(Bounds="absolute")),
    }
    return simulation.workbook(path, sheets)


@pytest.mark.parametrize(("low", "high"), [(None, None), (950, 1050)])
def test_a_p50_at_a_jump_is_one_figure_that_can_occur(low, high, tmp_path):
    path = model(tmp_path / "a.xlsx", [low, 1000, high, None], [None, 400, None, 0.5])
    results = Results(path)
    p50 = results.json["Outcomes"][0]["P50"]
    assert p50 == results.tiles()["P50"] == cmmc_xl.Simulation(path).percentiles([50]).iloc[0, 0]
    assert (low or 1000) <= p50 <= (high or 1000)
    assert_says("P50", results.label("Median"), p50)


def test_a_rare_risk_that_breaks_the_budget_never_leaves_a_chance_of_100(tmp_path):
    path = model(tmp_path / "a.xlsx", [990, 1000, 1010, None], [None, 4000, None, 0.004], 2000)
    results = Results(path)
    assert results.json["Outcomes"][0]["Chance"] == pytest.approx(0.996, abs=1e-4)
    assert results.format_of("Outcomes", "Chance") == NUMBERS["chance"]
    assert "the budget of 2,000 is over 99%." in results.text("finding")
    assert "100%" not in run("refresh", path)


@pytest.mark.parametrize("funded", [143.9, 144.3, 100.0, 126.0])
def test_a_funded_amount_has_one_chance(funded, tmp_path):
    wbs = [["WBS", "Min", "Most likely", "Max"], ["1", 80, 100, 180]]
    sheets = {"WBS": wbs, "Settings": settings(Bounds="absolute", Funded_amount=funded)}
    results = Results(workbook(tmp_path / "a.xlsx", sheets))
    chance = results.json["RollupBounds"][0]["Funded percentile"]
    assert chance == pytest.approx(1 - (180 - funded) ** 2 / 8000, abs=1e-4)
    assert f" is {shown_chance(chance)}." in results.text("finding")


def test_a_cer_beyond_its_data_has_the_same_cautions_at_every_door(tmp_path):
    data = frame("Program|Cost|Weight\nA|100|10\nB|190|22\nC|260|31\nD|410|45\nE|330|40")
    programs = frame("Program|Weight\nHuge|1000")
    path = workbook(tmp_path / "a.xlsx", {"CER data": data, "CER inputs": programs})
    results = Results(path)
    [caution] = [each for each in results.cautions if each.startswith("Extrapolation for Huge")]
    assert cmmc_xl.Cer(data, programs).cautions == results.cautions
    assert caution in results.text("cautions")
    assert f"Caution: {caution}" in run("refresh", path)
    wbs = pd.DataFrame({"WBS": ["1"], "From": ["Huge"]})
    assert caution in cmmc_xl.Rollup(wbs, cer_data=data, cer_inputs=programs).cautions


def test_what_the_benchmark_finds_is_on_the_brief(tmp_path):
    sheets = small() | {"New projects": frame("Project|Size|Churn|Skill\nBig|240|2|M")}
    results = Results(workbook(tmp_path / "a.xlsx", sheets), "--add", "benchmark")
    assert results.json["Benchmark"][0]["Finding"] == "Larger than any past project."
    assert "outside past experience: Big." in results.text("cautions")
    *tables, projects = sheets.values()
    forecast = cmmc_xl.Study(*tables, reports="benchmark").forecast(projects)
    assert forecast.cautions == results.cautions


def in_2026_prices(unit):
    wbs = pd.DataFrame({"WBS": ["1"], "Most likely": [100], "Price year": [2025]})
    return cmmc_xl.Rollup(wbs, cost_unit=unit, base_year=2026, inflation="10%")


@pytest.mark.parametrize("unit", ["wk", "minutes", "kg", "hours", "story points", "tons", "SLOC"])
def test_only_money_is_inflated(unit):
    assert in_2026_prices(unit).total["point"] == 100


@pytest.mark.parametrize("unit", ["", "$K", "thousands", "M€", "kSEK", "BRL", "₹ lakh", "pounds"])
def test_any_money_is_inflated(unit):
    assert in_2026_prices(unit).total["point"] == pytest.approx(110)


def test_a_unit_that_may_be_a_currency_is_not_passed_over_in_silence():
    with pytest.raises(cmmc_xl.InputError, match='"ngultrum" is not known to be money'):
        in_2026_prices("ngultrum").total  # noqa: B018
    assert in_2026_prices("ngultrum (money)").total["point"] == pytest.approx(110)


@pytest.mark.parametrize("header", ["CY2027", "FY-27", "FY 2027", "fy'27"])
def test_every_spelling_of_a_year_heads_a_column(header):
    wbs = pd.DataFrame({"WBS": ["1"], header: [30], "FY2028": [70]})
    table = cmmc_xl.Funding(wbs, base_year=2027).table
    assert table[["Year", "Point estimate"]].values.tolist() == [
        [2027, 30],
        [2028, 70],
        ["Total", 100],
    ]


@pytest.mark.parametrize("year", ["CY2027", "FY-27", "FY 2027"])
def test_every_spelling_of_a_year_names_prices(year):
    assert cmmc_xl.convert_prices(100, 2026, year, inflation="3%") == pytest.approx(103)


@pytest.fixture
def program(tmp_path):
    """Two rows and a risk, with a baseline."""
    wbs = [["WBS", "Name", "Min", "Most likely", "Max", "Probability"]]
    wbs += [["1", "Design", 80, 100, 180], ["2", "Build", 150, 200, 300]]
    wbs += [["3", "Retest", None, 400, None, 0.15]]
    path = workbook(tmp_path / "a.xlsx", {"WBS": wbs})
    changed(path, baseline)
    return path


def type_reason(path, table, words, row=0):
    results = Results(path)
    area = results.host.outline().tables[f"CMMC_{table}"]
    across = results.host.read(area)[0].index("Reason")
    simulation.write(path, {str(area.cell(1 + row, across)): words})
    return results.table(table)[row]


def reasons(path, table):
    return {row["Reason"]: row for row in Results(path).table(table) if row["Reason"]}


def test_reallocation_has_a_line_of_its_own(program):
    simulation.write(program, {"WBS!F4": 0.25})
    results = Results(program)
    rows = {row["Element"]: row for row in results.json["ElementChanges"]}
    untouched = [rows["1 Design"], rows["2 Build"]]
    assert [row["Change"] for row in untouched] == [0, 0]
    moved = sum(row["Now"] - row["At baseline"] for row in untouched)
    assert moved < 0
    assert rows["Reallocation"]["Change"] == pytest.approx(moved)
    whole = rows.pop("Whole estimate")
    for column in ("At baseline", "Now", "Change"):
        assert sum(row[column] for row in rows.values()) == pytest.approx(whole[column])
    assert rows["1 Design"]["Now"] == pytest.approx(results.json["Rollup"][0]["Allocated"])


TABLES = ("Changes", "ElementChanges", "ChangedInputs")


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("row", [0, 1])
def test_reasons_outlive_the_clearing_of_the_only_baseline(program, table, row):
    simulation.write(program, {"WBS!D2": 150, "WBS!D3": 210})
    typed = type_reason(program, table, "A new quote", row)
    labels = {header: cell for header, cell in typed.items() if isinstance(cell, str)}

    def clear(host):
        area = host.outline().tables["CMMC_Baseline"]
        host.write(
            area.cell(1).sized(area.height - 1, area.width),
            [[None] * area.width] * (area.height - 1),
        )

    changed(program, clear)
    assert reasons(program, table)["A new quote"].items() >= labels.items()
    changed(program, lambda host: baseline(host, "Second"))
    simulation.write(program, {"WBS!D2": 120})
    assert reasons(program, table)["A new quote"].items() >= labels.items()


@pytest.mark.parametrize("table", TABLES)
def test_a_reason_stays_with_its_baseline(program, table):
    simulation.write(program, {"WBS!D2": 150})
    first = type_reason(program, table, "A new quote")["Baseline"]
    changed(program, lambda host: baseline(host, "Second"))
    simulation.write(program, {"WBS!C2": 50, "WBS!D2": 60})
    rows = Results(program).table(table)
    assert [row["Baseline"] for row in rows if row["Reason"]] == [first]
    assert rows[0]["Baseline"].startswith("Second")


def tornado(tmp_path, *rows):
    wbs = [["WBS", "Min", "Most likely", "Max", "Probability", "Percent of"], *rows]
    path = workbook(tmp_path / "a.xlsx", {"WBS": wbs, "Settings": settings(Bounds="absolute")})
    return {row["Driver"]: [row["Low"], row["High"]] for row in Results(path).table("BriefTornado")}


def test_a_driver_moves_the_total_with_the_percentages_of_it(tmp_path):
    rows = [["1", 800, 1000, 1600], ["2", None, "60%", None, None, "1"]]
    bars = tornado(tmp_path, *rows, ["3", "5%", "10%", "20%", None, "2"])
    labour = stats.triang(0.25, 800, 800).ppf([0.1, 0.9]) - 1000
    fee = stats.triang(1 / 3, 0.05, 0.15).ppf([0.1, 0.9]) - 0.1
    assert bars == {
        "1": pytest.approx(1.66 * labour, rel=1e-3),
        "3": pytest.approx(600 * fee, rel=1e-3),
    }


def test_a_risk_with_no_p90_is_marked_on_the_tornado(tmp_path):
    bars = tornado(tmp_path, ["1", None, 200, None, 0.11], ["2", None, 200, None, 0.02])
    assert bars == {"1": [0, 200], "2 (rare: its extreme)": [0, 200]}


def test_a_budget_in_then_year_money_is_a_percentile_of_then_year_trials(tmp_path):
    """The late risk is the smaller in base-year prices, and the larger in then-year money."""
    wbs = [["WBS", "Most likely", "Probability", "Start year"], ["1", 1000, None, 2027]]
    wbs += [["2", 500, 0.15, 2027], ["3", 400, 0.15, 2045]]
    chosen = settings(Base_year=2026, Inflation="3%", Reference_class="none")
    results = Results(workbook(tmp_path / "a.xlsx", {"WBS": wbs, "Settings": chosen}))
    assert results.json["Rollup"][-1]["P80"] == pytest.approx(1400)
    assert results.json["Funding"][-1]["Then-year"] == pytest.approx(1500 * 1.03)
    assert_says("no more than", results.text("finding"), 1500 * 1.03)


FIVE_PROGRAMS = "Program|Cost|Weight\nA|100|10\nB|190|22\nC|260|31\nD|410|45\nE|330|40"


def test_rows_that_sum_the_programs_above_them_are_not_fitted():
    rows = "A|121|40\nB|314|95\nLight|435|135\nC|562|171\nD|708|260\nE|933|302\nHeavy|2203|733"
    with pytest.raises(cmmc_xl.InputError, match=r"Light|Heavy"):
        cmmc_xl.Cer(frame(f"Program|Cost|Mass\n{rows}"))


def test_a_chosen_cer_method_is_named_and_carries_its_own_cautions(tmp_path):
    sheets = {"CER data": frame(FIVE_PROGRAMS), "CER inputs": frame("Program|Weight\nTiny|1")}
    sheets["Settings"] = settings(CER_method="linear")
    results = Results(workbook(tmp_path / "a.xlsx", sheets))
    assert "Tiny, by the linear method, needs" in results.text("finding")
    assert "The linear method, for Tiny: Its range reaches below zero." in results.cautions
    cer = cmmc_xl.Cer(sheets["CER data"], sheets["CER inputs"], cer_method="linear")
    assert cer.cautions == results.cautions


def test_an_item_with_no_lots_to_come_does_not_lead(tmp_path):
    lots = "Old|2020|10|600\nOld|2021|10|400\nNew|2025|10|630\nNew|2026|20|770\nNew|2027|30|"
    sheets = {"Lots": frame(f"Item|Year|Quantity|Actual\n{lots}")}
    assert "30 units of New" in Results(workbook(tmp_path / "a.xlsx", sheets)).text("finding")


def test_python_prints_the_percentile_at_confidence():
    cer = cmmc_xl.Cer(frame(FIVE_PROGRAMS), confidence=0.65)
    assert "P65" in repr(cer)
    assert list(cer.percentiles(65)) == ["P65"]


def test_moving_a_risk_changes_no_own_estimate(tmp_path):
    wbs = frame("WBS|Name|Min|Most likely|Max\n1|Design|80|100|180\n2|Build|150|200|300")
    risks = frame("Risk|Probability|WBS|Most likely\nLate|0.3|1|50")
    path = workbook(tmp_path / "a.xlsx", {"WBS": wbs, "Risks": risks})
    changed(path, baseline)
    simulation.write(path, {"Risks!C2": 2})
    rows = Results(path).json["ElementChanges"]
    own = [row for row in rows if row["Element"].endswith("own estimate")]
    assert [(row["Change"], row["Point change"]) for row in own] == [(0, 0), (0, 0)]
    gone, come = (row for row in rows if row["Element"] == "Late")
    assert gone["Change"] == pytest.approx(-come["Change"])
    assert come["Change"] > 0


def test_a_year_that_is_gained_and_lost_leaves_no_column(tmp_path):
    rows = "1|100|2027|3|RDTE\n2|45|2027|2|OM"
    wbs = frame(f"WBS|Most likely|Start year|Years|Appropriation\n{rows}")
    path = workbook(tmp_path / "a.xlsx", {"WBS": wbs, "Settings": settings(Base_year=2026)})
    for years, last in ((3, "FY2029"), (4, "FY2030"), (4, "FY2030"), (3, "FY2029")):
        simulation.write(path, {"WBS!D2": years})
        assert list(Results(path).table("FundingGrid")[0])[-1] == last


def test_a_change_of_unit_moves_nothing(tmp_path):
    wbs = frame("WBS|Min ($K)|Most likely ($K)|Max ($K)\n1|800|1000|1800\n2|300|450|900")
    path = workbook(tmp_path / "a.xlsx", {"WBS": wbs, "Settings": settings(Cost_unit="$K")})
    changed(path, baseline)
    simulation.write(path, {"Settings!B2": "$M"})
    tables = Results(path).json
    assert [row["P80 change"] for row in tables["Changes"]] == pytest.approx([0, 0], abs=1e-9)
    for row in tables["ElementChanges"]:
        assert row["At baseline"] == pytest.approx(row["Now"])
