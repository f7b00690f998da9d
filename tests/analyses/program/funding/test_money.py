"""Then-year money leads, and nothing is compared with an amount in other prices."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cmmc_xl
from cmmc_xl.analyses.core.money.prices import conversions
from cmmc_xl.analyses.core.money.stated import prices_in_title
from cmmc_xl.analyses.models.cmmc.model import read_history
from tests.support import program
from tests.support.program import row, three
from tests.support.results import Results, assert_says, shown_chance
from tests.support.simulation import grid, workbook
from tests.support.started import give_ranges, set_settings, started

GROWTH = 1.03**10


def book(tmp_path, wbs, names=(), **sheets):
    chosen = {"Base year": 2025, "Inflation": "3%", "Cost unit": "$M", "Bounds": "absolute"}
    chosen |= sheets.pop("Settings", {})
    sheets |= {"Settings": [["Setting", "Value"], *chosen.items()]} | ({"WBS": wbs} if wbs else {})
    return workbook(tmp_path / "a.xlsx", {n: grid(*rows) for n, rows in sheets.items()}, names)


def late(tmp_path, funded):
    wbs = [["WBS", "Min", "Most likely", "Max", "Start year"], ["1", 90, 100, 130, 2035]]
    return Results(book(tmp_path, wbs, Settings={"Funded amount": funded}))


def within(amount):
    return 1 - (130 - amount) ** 2 / (40 * 30)


@pytest.mark.parametrize("typed", ["$150M then-year", "TY$150M", "150 (TY)", "$0.15B then year"])
def test_a_then_year_funded_amount_is_held_against_the_then_year_total(tmp_path, typed):
    results = late(tmp_path, typed)
    finding = results.text("finding")
    assert_says("no more than", finding, (130 - np.sqrt(240)) * GROWTH)
    assert f"is {shown_chance(within(150 / GROWTH))}" in finding
    assert "short of the P80" in finding
    enough = results.json["RollupBounds"][0]["Funded percentile"]
    assert enough == pytest.approx(within(150 / GROWTH), abs=1e-3)
    assert not results.cautions


def test_a_bare_funded_amount_gets_both_readings(tmp_path):
    finding = late(tmp_path, 125).text("finding")
    assert f"is {shown_chance((125 / GROWTH - 90) ** 2 / 400)}" in finding
    assert f"in FY2025 prices, the chance is {shown_chance(within(125))}" in finding


@pytest.mark.parametrize(("typed", "value"), [("$125M BY2025", 125), ("120 FY24 prices", 123.6)])
def test_a_funded_amount_in_constant_prices_is_held_against_those(tmp_path, typed, value):
    results = late(tmp_path, typed)
    enough = results.json["RollupBounds"][0]["Funded percentile"]
    assert enough == pytest.approx(within(value), abs=1e-3)
    assert f"is {shown_chance(within(value))}" in results.text("finding")


def test_then_year_funds_are_refused_where_no_total_is_in_that_money():
    wbs = pd.DataFrame([three("1", 90, 100, 130)])
    with pytest.raises(cmmc_xl.InputError, match="then-year money, but the total is in FY2025"):
        cmmc_xl.Rollup(wbs, base_year=2025, funded_amount="150 then-year")


TITLED = [["Estimate, TY$K"], ["WBS", "Most likely", "Start year", "Price year"]]


@pytest.mark.parametrize("location", ["Cost", "Cost!A2:D4", "Lines"])
@pytest.mark.parametrize("typed", [None, "TY2034"])
def test_a_title_in_then_year_money_is_not_inflated_again(tmp_path, location, typed):
    cost = [*TITLED, ["1", 100, 2034, typed], ["2", 200, 2035]]
    sources = [["Table", "Location"], ["WBS", location]]
    names, unit = {"Lines": "=Cost!$A$2:$D$4"}, {"Cost unit": "$K"}
    results = Results(book(tmp_path, None, names, Cost=cost, Sources=sources, Settings=unit))
    assert results.json["Funding"][-1]["Then-year"] == pytest.approx(300)


@pytest.mark.parametrize(
    ("title", "prices"),
    [
        *((words, "TY") for words in ("Current dollars", "Nominal", "Escalated", "Outturn")),
        *((words, "TY") for words in ("Real-year $M", "RY$M", "Cost (nominal USD)")),
        ("Constant 2020 USD", "BY2020"),
        ("Real 2020 dollars", "BY2020"),
        ("Escalated to FY24 prices", "BY2024"),
        *((words, "") for words in ("Unescalated", "Not escalated", "Nominal design", "FY27 plan")),
    ],
)
def test_titles_that_name_prices(title, prices):
    assert prices_in_title(title) == prices


def test_a_title_of_other_constant_prices_is_a_question(tmp_path):
    wbs = [["Constant 2020 USD"], ["WBS", "Most likely", "Price year"], ["1", 9, 2021], ["2", 9]]
    with pytest.raises(AssertionError, match="other prices than the base year's"):
        Results(book(tmp_path, wbs))


def lasting(tmp_path, name, growth):
    """A cost of 100 a year in FY2025 prices, for an uncertain time, and a fee on its total."""
    letters = "BCDEFGHIJK"
    values = [100 * growth**n * (n < 3) for n in range(10)]
    years = [
        (f"=IF({c}$2-2025<In!$B$1,100*{growth}^({c}$2-2025),0)", value)
        for c, value in zip(letters, values, strict=True)
    ]
    whole = sum(values)
    rows = [["Then-year" if growth > 1 else "Estimate"], ["Item", *range(2025, 2035), "Total"]]
    rows += [["Staff", *years, ("=SUM(B3:K3)", whole)]]
    rows += [["Tools", 50, *[0] * 9, ("=SUM(B4:K4)", 50)]]
    rows += [["Fee", *[None] * 10, ("=0.1*(L3+L4)", 0.1 * (whole + 50))]]
    rows += [["Total", *[None] * 10, ("=SUM(L3:L5)", 1.1 * (whole + 50))]]
    path = tmp_path / f"{name}.xlsx"
    started(path, "Cost!L6", Cost=rows, In=[["Years of work", 3]])
    set_settings(path, Base_year=2025, Inflation="8%")
    give_ranges(path, {"Years of work": {"Min": 2, "Max": 10, "Bounds": "absolute"}})
    return Results(path)


def test_a_then_year_formula_row_with_an_uncertain_duration_equals_its_twin(tmp_path):
    base, then = lasting(tmp_path, "base", 1), lasting(tmp_path, "then", 1.08)
    for header in "Point estimate", "Mean", "P80":
        assert then.json["Rollup"][-1][header] == pytest.approx(base.json["Rollup"][-1][header])
    for ours, theirs in zip(base.json["Funding"], then.json["Funding"], strict=True):
        assert ours["Then-year"] == pytest.approx(theirs["Then-year"])
    assert base.json["Funding"][-2]["Year"] == 2034
    assert then.json["TieOut"][0]["Adjustments"] == 0


def test_an_uncertain_start_year_is_priced_in_the_year_of_each_trial(tmp_path):
    years = [(f"=IF({c}$1=In!$B$1,1000,0)", 1000 * (c == "B")) for c in "BCD"]
    rows = [["Item", 2027, 2028, 2029, "Total"], ["Build", *years, ("=SUM(B2:D2)", 1000)]]
    rows += [["Plan", 10, 0, 0, ("=SUM(B3:D3)", 10)], ["Total", *[None] * 3, ("=E2+E3", 1010)]]
    path = tmp_path / "a.xlsx"
    started(path, "Cost!E4", Cost=rows, In=[["Start", 2027]])
    set_settings(path, Base_year=2027, Inflation="10%")
    uniform = {"Min": 2027, "Max": 2029, "Bounds": "absolute", "Distribution": "uniform"}
    give_ranges(path, {"Start": uniform})
    results = Results(path)
    means = [r["Mean"] for r in results.json["Funding"]]
    assert means == pytest.approx([10 + 1000 / 3, 1000 / 3, 1000 / 3, 1010], rel=1e-3)
    assert results.json["Funding"][-1]["Then-year"] == pytest.approx(1220)
    panel = {line[0]: line[4] for name in ("panels", "morePanels") for line in results.cells(name)}
    assert (panel["Build"], panel["Plan"], panel["Start"]) == ("1,210", "10", "100%")


@settings(max_examples=20)
@given(
    st.lists(st.lists(st.integers(1, 500), min_size=4, max_size=4), min_size=1, max_size=3),
    st.floats(0, 0.12),
    st.sampled_from([None, 2026, 2027]),
)
def test_an_estimate_and_its_twins_in_other_prices_agree(amounts, rate, through):
    def table(price_year, factor):
        rows = [
            row(str(code), Below="10%", Above="40%", Price_year=price_year)
            | {f"FY{year}": amount * factor(year) for year, amount in enumerate(own, 2026)}
            for code, own in enumerate(amounts, 1)
        ]
        rows.append(row("9", Most_likely="12%", Percent_of="1"))
        options = {"inflation": f"{rate * 100:.12f}%", "actuals_through": through, "trials": 256}
        return cmmc_xl.Funding(pd.DataFrame(rows), 2025, **options).table.iloc[:, 2:10]

    base = table(None, lambda year: 1)
    then_year = table("TY", lambda year: (1 + rate) ** (year - 2025))
    earlier = table(2020, lambda year: (1 + rate) ** -5)
    assert np.allclose(then_year, base, rtol=1e-7, atol=1e-6)
    assert np.allclose(earlier, base, rtol=1e-7, atol=1e-6)


@pytest.mark.parametrize("header", ["CPI", "GDP deflator"])
@pytest.mark.parametrize("rates", [(3.1, 2.0, 2.4, 2.9), (2.0, 2.1, 2.2, 2.3)])
def test_yearly_rates_are_not_taken_for_an_index(header, rates):
    indices = pd.DataFrame({"Year": range(2024, 2028), header: rates})
    with pytest.raises(cmmc_xl.InputError, match="yearly rates"):
        cmmc_xl.convert_prices(100, 2025, 2027, indices)


RAW = [["Raw indices"], ["Year", "RDT&E"], [2025, 1], [2026, 1.1]]
WEIGHTED = [["Navy weighted inflation indices"], ["Year", "RDT&E"], [2025, 1.05], [2026, 1.155]]


def across(table):
    return [table[0], *map(list, zip(*table[1:], strict=True))]


@pytest.mark.parametrize(
    "indices",
    [
        [*RAW, [], *WEIGHTED],
        [*across(WEIGHTED), [], *across(RAW)],
        [[*left, None, None][:3] + right for left, right in zip(RAW, WEIGHTED, strict=True)],
    ],
)
def test_raw_and_weighted_indices_as_two_tables(tmp_path, indices):
    wbs = [["WBS", "Most likely", "Start year"], ["1", 100, 2026]]
    results = Results(book(tmp_path, wbs, Indices=indices, Settings={"Inflation": None}))
    assert results.json["Funding"][-1]["Then-year"] == pytest.approx(115.5)


@pytest.mark.parametrize(
    ("timing", "expected"),
    [
        ({"Start year": 2027, "End FY": "FY29"}, [40, 40, 40]),
        ({"Start year": 2027.5, "Years": 2}, [30, 60, 30]),
        ({"Start year": 2027.5, "End FY": 2028}, [40, 80]),
    ],
)
def test_an_end_year_and_a_start_within_a_year(timing, expected):
    table = cmmc_xl.Funding(pd.DataFrame([row("1", Most_likely=120) | timing]), 2025).table
    assert table["Year"][0] == 2027
    assert table["Allocated"].tolist() == pytest.approx([*expected, 120])


@pytest.mark.parametrize(("kind", "index"), [(None, 0.84), ("expenditures", 0.8)])
def test_past_costs_take_the_index_of_their_kind_and_the_basis_says_which(kind, index):
    tables = {
        "Past projects": [{"Project": "A", "Size": 1, "Actual": 8, "Price year": "TY2020"}],
        "Indices": [{"Year": 2020, "Raw": 0.8, "Weighted": 0.84}, {"Year": 2025, "Raw": 1}],
        "Settings": program.settings(Base_year=2025, Past_costs=kind),
    }
    inputs = program.inputs_of(tables)
    assert read_history(inputs).actual == pytest.approx([8 / index])
    [made] = conversions(inputs).values()
    assert made.prices.endswith("by the raw index" if kind else "by the weighted index")
