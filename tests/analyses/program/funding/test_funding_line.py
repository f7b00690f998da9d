"""The funding line against the need."""

import pandas as pd
import pytest

import cmmc_xl
from tests.support.program import row
from tests.support.results import Results
from tests.support.simulation import grid, workbook

PLAIN = {"bounds": "absolute", "default_correlation": 0, "inflation": "10%"}
UNIFORM = {"Below": "0%", "Above": "100%", "Distribution": "uniform"}
WBS = [
    row("1", Appropriation="RDT&E", FY25=100, FY26=100, **UNIFORM),
    row("2", Appropriation="O&M", FY26=50, **UNIFORM),
]
LINE = [["RDT&E", 2025, 190], ["RDT&E", 2026, 125], ["O&M", 2026, 88]]


def funding(line, rows=WBS, **options):
    table = pd.DataFrame(line, columns=["Appropriation", "Year", "Amount"])
    return cmmc_xl.Funding(pd.DataFrame(rows), 2025, funding_line=table, **PLAIN | options)


def test_running_totals_are_tested_by_appropriation_and_all_together():
    """RDT&E needs 100 to 200 by FY25, and 210 to 420 by FY26. O&M needs 55 to 110."""
    result = funding(LINE)
    gap = result.gap
    assert gap["Cumulative chance"].tolist() == pytest.approx([0.9, 0.5, 0.6], abs=1e-3)
    assert gap["Running shortfall"].tolist() == pytest.approx([-10, 63, 11], abs=0.05)
    assert gap["Needed"].sum() == pytest.approx(result.table["Then-year"].iloc[-1])
    assert (gap["Shortfall"] == gap["Needed"] - gap["Funded"]).all()
    outlook = result.outlook
    assert outlook["First year short"].tolist() == [2026, 2026, 2026]
    assert outlook["Chance"].tolist() == pytest.approx([0.5, 0.6, 0.3], abs=0.015)


def test_a_line_with_no_appropriations_is_pooled():
    gap = funding([[None, 2025, 150], [None, 2026, 1000]]).gap
    assert gap["Appropriation"].tolist() == ["All", "All"]
    assert gap["Cumulative chance"].tolist() == pytest.approx([0.5, 1], abs=1e-3)


def test_closed_years_before_the_line_were_funded_as_they_were_spent():
    gap = funding([["RDT&E", 2026, 165]], WBS[:1], actuals_through=2025).gap
    assert gap["Funded"].tolist() == [100, 165]
    assert gap["Cumulative chance"].tolist() == pytest.approx([1, 0.5], abs=1e-3)


def test_an_appropriation_that_the_line_lacks_is_unfunded_and_said_to_be():
    result = funding(LINE[:2])
    assert result.outlook["Chance"].iloc[-1] == 0
    assert "nothing for O&M" in result.cautions[0]


@pytest.mark.parametrize(
    ("line", "options", "words"),
    [
        ([*LINE, ["RDTE", 2027, 1]], {}, 'appropriation "RDTE"'),
        ([*LINE, LINE[0]], {}, "FY2025 also has an amount"),
        (LINE, {"inflation": None}, "then-year money, but the total is in FY2025 prices"),
    ],
)
def test_a_line_that_cannot_be_held_against_the_need_is_refused(line, options, words):
    with pytest.raises(cmmc_xl.InputError, match=words):
        funding(line, **options)


LAYOUTS = {
    "across": [
        ["President's Budget, TY$K"],
        [],
        ["Appropriation", "FY25 Enacted", "FY26 Request", "Total"],
        ["RDT&E", 190_000, 125_000, 315_000],
        ["o&m ", "-", 88_000, 88_000],
        ["Total", 190_000, 213_000, 403_000],
    ],
    "down": [["Year", "RDT&E", "O&M", "Total"], [2025, 190, None, 190], [2026, "125", 88, 213]],
    "lines": [
        ["Appropriation", "PE", "FY25", "FY26"],
        ["RDT&E", "0604001F", 100, 100],
        ["RDT&E", "0604002F", 90, 25],
        ["RDT&E", "Subtotal", 190, 125],
        ["O&M", None, None, 88],
    ],
    "long": [["Appn", "FY", "Budget ($M)"], *LINE],
}


def book(tmp_path, line, title=None, **chosen):
    headers = ["WBS", "Appropriation", "FY25", "FY26", *UNIFORM]
    wbs = [[title], headers, *([each.get(header) for header in headers] for each in WBS)]
    chosen = {"Cost unit": "$M", "Bounds": "absolute", "Default correlation": 0} | chosen
    sheets = {"WBS": wbs, "Funding line": line, "Settings": [["Setting", "Value"], *chosen.items()]}
    return workbook(tmp_path / "a.xlsx", {name: grid(*rows) for name, rows in sheets.items()})


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_budget_is_read_as_it_is_laid_out(tmp_path, layout):
    results = Results(book(tmp_path, LAYOUTS[layout], **{"Base year": 2025, "Inflation": "10%"}))
    assert [r["Funded"] for r in results.json["FundingGap"]] == pytest.approx([190, 125, 88])
    assert [r["Funding line"] for r in results.table("FundingStack")] == pytest.approx([190, 213])
    assert "are RDT&E by $63M and O&M by $11M, in FY2026" in results.text("appropriations")
    assert not results.cautions


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (
            [["Appropriation", "FY25", "Next year", "Total"], ["RDT&E", 190, 125, 315]],
            "D2.*315, but its years add up to 190",
        ),
        ([["Year", "RDT&E"], [2025, 190], [2026, 12], ["Total", 315]], "B4.*add up to 202"),
        (
            [["Appropriation", "FY25"], ["RDT&E", 1.2], ["O&M", 0.3], ["Total", 2.1]],
            "B4.*rows add up to 1.5",
        ),
    ],
)
def test_a_total_that_shows_money_to_be_missing_is_refused(tmp_path, line, words):
    with pytest.raises(AssertionError, match=words):
        Results(book(tmp_path, line, "Then-year dollars"))


def test_a_total_may_be_rounded_and_without_the_prior_years(tmp_path):
    line = [["Appropriation", "Prior years", "FY25", "FY26", "Total"], ["RDT&E", 50, 19, 12, 32]]
    gap = Results(book(tmp_path, line, "Then-year dollars")).json["FundingGap"]
    assert [r["Funded"] for r in gap[:3]] == [50, 19, 12]


def test_then_year_amounts_need_no_inflation_to_be_held_against_a_line(tmp_path):
    results = Results(book(tmp_path, LAYOUTS["long"], "Then-year dollars"))
    chances = [r["Cumulative chance"] for r in results.json["FundingGap"]]
    assert chances == pytest.approx([0.9, 0.575, 0.76], abs=1e-3)
    with pytest.raises(AssertionError, match="the total is in FY2025 prices"):
        Results(book(tmp_path, LAYOUTS["long"], "BY2025 $M"))


@pytest.mark.parametrize(
    "line",
    [
        [["Year", "Prior years", "FY26", "Cost to complete"], ["RDT&E", 110, 165, "Continuing"]],
        [["Year", "Amount"], ["Prior years", 110], [2026, 165]],
        [["Year", "Cumulative funding"], [2025, 110], [2026, 275]],
        [["Year", "RDT&E ($K)", "Quantity"], ["Prior", 110_000, 1], [2026, 165_000, 4]],
    ],
)
def test_a_first_amount_for_all_earlier_years_funds_them_once(tmp_path, line):
    """It has spent 40 and 60, and needs 100 to 200 more."""
    wbs = [["WBS", "Appropriation", "FY24", "FY25", "FY26", *UNIFORM]]
    wbs += [["1", "RDT&E", 40, 60, 100, *UNIFORM.values()]]
    chosen = [["Setting", "Value"], ["Cost unit", "TY$M"], ["Bounds", "absolute"]]
    sheets = {"WBS": wbs, "Funding line": line, "Settings": [*chosen, ["Actuals through", 2025]]}
    path = workbook(tmp_path / "a.xlsx", {name: grid(*rows) for name, rows in sheets.items()})
    gap = Results(path).json["FundingGap"]
    assert [r["Running funds"] for r in gap] == pytest.approx([40, 110, 275])
    assert [r["Cumulative chance"] for r in gap] == pytest.approx([1, 1, 0.75], abs=1e-3)


def test_prices_in_the_corner_of_a_budget_are_read(tmp_path):
    line = [["BY2025 $M", "FY25", "FY26"], ["RDT&E", 190, 110], ["O&M", None, 75]]
    results = Results(book(tmp_path, line, **{"Base year": 2025, "Inflation": "10%"}))
    chances = [r["Cumulative chance"] for r in results.json["FundingGap"]]
    assert chances == pytest.approx([0.9, 0.5, 0.5], abs=1e-3)
