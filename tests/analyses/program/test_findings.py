"""What the findings say is what the figures are, and what would make them wrong is refused."""

import pandas as pd
import pytest

import cmmc_xl
from cmmc_xl.analyses.core.subjects import leading_subject
from cmmc_xl.analyses.core.summary import summary_of
from cmmc_xl.analyses.program.funding import gap
from cmmc_xl.analyses.program.rollup import findings
from cmmc_xl.analyses.program.rollup.results import total_of
from cmmc_xl.analyses.program.simulation.results import outcome_of
from cmmc_xl.analyses.reports.decisions import option_pages
from tests.support.program import inputs_of, problems, row, settings, three
from tests.support.results import assert_says
from tests.support.schedule import task
from tests.support.simulation import grid, workbook
from tests.support.started import checked, set_settings, started

PRICES = {"Base_year": 2026, "Inflation": "10%"}
ROWS = [three("1", 80, 100, 180), three("2", 180, 200, 260)]


def line(*rows):
    return [dict(zip(("Appropriation", "Year", "Amount"), each, strict=True)) for each in rows]


def test_all_that_fall_short_in_the_first_year_are_named_and_the_largest_first():
    wbs = [row(name, Appropriation=name, FY26=100, FY27=100) for name in "ABC"]
    funds = line(("A", 2026, 99), ("B", 2026, 60), ("C", 2026, 100), ("C", 2027, 1))
    inputs = inputs_of({"WBS": wbs, "Funding line": funds, "Settings": settings(**PRICES)})
    assert gap.sentence(inputs) == "The first to fall short are B by 40 and A by 1, in FY2026."


@pytest.mark.parametrize(("share", "bounds"), [(1, None), (0, None), (1, "absolute")])
def test_without_systemic_risk_is_without_the_schedules_too(share, bounds):
    tied = {"Start year": 2029, "Years": 2, "Time-dependent": share, "Bounds": bounds}
    tables = {"WBS": [ROWS[0] | tied], "Schedule": [task("All", "730 edays")]}
    given = {"Start_date": "2028-10-01", "Trials": 2048, **PRICES}
    full = inputs_of(tables | {"Settings": settings(**given)})
    none = inputs_of(tables | {"Settings": settings(**given, Reference_class="none")})
    ours, expected = (summary_of(each, leading_subject(each)) for each in (full, none))
    assert_says("Without systemic risk, the P80 is", ours.finding, expected.budget)
    assert total_of(full).without_systemic_risk.percentile(0.8) == total_of(none).percentile(0.8)
    listed = [each["Budget without"] for each in findings.systemic_table(full).records()]
    assert listed == ([] if bounds else [total_of(none).percentile(0.8)])


@pytest.mark.parametrize(
    ("named", "is_untested", "loses_it"),
    [("all", False, True), ("software", True, True), ("none", False, False)],
)
def test_the_evidence_is_true_of_the_class(named, is_untested, loses_it):
    inputs = inputs_of({"WBS": ROWS, "Settings": settings(Reference_class=named)})
    (said,) = findings.evidence(inputs)
    assert ("no test of its own" in said) is is_untested
    assert ("absolute limits, and so with no systemic risk," in said) is loses_it


def test_options_say_what_is_counted_and_what_is_discounted():
    wbs = [row("1", Most_likely=100, Spent=40, Start_year=2026, Years=1)]
    values = {"A": 90, "B": 80, "C": "solve"}
    options = [{"Option": name, "Item": "1", "Value": value} for name, value in values.items()]
    given = settings(**PRICES, Discount_rate="2% real", Funded_amount=95)
    inputs = inputs_of({"WBS": wbs, "Options": options, "Settings": given})
    lowest, _, present_value = option_pages.headline(inputs)
    assert lowest.startswith('Of 2 options that are not solved for, the lowest is "B"')
    assert_says("the P80 of the cost to go is", present_value, 40)


def test_an_element_is_not_added_to_the_whole_that_has_it():
    history = [
        {"WBS": name, "Date": day, "EV": earned, "AC": 1.25 * earned, "BAC": 120}
        for name in ("Hull", "Mast")
        for day, earned in (("2026-06-30", 24), ("2026-12-31", 48))
    ]
    whole = row("1", From="Earned value")
    tables = {"WBS": [whole, row("2", From="Hull")], "Earned value": history}
    assert '"Hull" would count twice' in str(problems(total_of, tables))
    with_fee = total_of(inputs_of(tables | {"WBS": [whole, row("2", From="Hull", Rate=0.1)]}))
    assert with_fee.spent == pytest.approx(120 + 6)


def test_money_that_bought_lots_is_not_taken_to_be_spare():
    lots = {"Item": "Radio", "Year": range(2024, 2028), "Quantity": 10}
    lots = pd.DataFrame(lots | {"Actual": [90, 70, None, None]})

    def outlook(first, **more):
        funds = pd.DataFrame(line(*((None, year, 70) for year in range(first, 2028))))
        wbs = pd.DataFrame([row("1", From="Radio")])
        return cmmc_xl.Funding(
            wbs, 2026, inflation=0, lots=lots, funding_line=funds, **more
        ).outlook

    with pytest.raises(cmmc_xl.InputError, match=r"bought in FY2025.*Actuals through"):
        outlook(2025)
    assert outlook(2026)["Chance"][0] == outlook(2025, actuals_through=2025)["Chance"][0]


def with_budget(path, header, budget, unit):
    sheets = {
        "Plan": [[100], [("=2*A1", 200)]],
        "Uncertain cells": [["Cell", "Min", "Max"], ["Plan!A1", 80, 150]],
        "Output cells": [["Cell", "Name", "Unit", header], ["Plan!A2", "Cost", unit, budget]],
        "Settings": [["Setting", "Value"], ["Base year", 2026], ["Inflation", "10%"]],
    }
    workbook(path, {name: grid(*rows) for name, rows in sheets.items()})
    return outcome_of(checked(path), "cost").limit


def test_an_outputs_budget_is_in_the_unit_and_the_prices_of_its_header(tmp_path):
    path = tmp_path / "a.xlsx"
    assert with_budget(path, "Budget ($M)", 0.25, "$K") == 250
    assert with_budget(path, "Budget (TY$M)", 0.25, "TY$K") == 250
    with pytest.raises(cmmc_xl.InputError, match=r"D1.*other prices"):
        with_budget(path, "Budget (TY$M)", 0.25, "$K")


@pytest.mark.parametrize("total", [("=SUM(B3:B5)", 1000), 1000])
def test_a_titles_prices_are_no_part_of_its_unit(tmp_path, total):
    path = tmp_path / "a.xlsx"
    rows = [["Estimate ($K, constant FY2027)"], ["Item", "Cost"], ["Hull", 610], ["Mast", 270]]
    started(path, "Cost!B6", Cost=[*rows, ["Paint", 120], ["Total", total]])
    inputs = checked(path)
    assert "$1,000K in FY2027 prices" in summary_of(inputs, leading_subject(inputs)).finding
    set_settings(path, Base_year=2025, Inflation="10%")
    with pytest.raises(cmmc_xl.InputError, match="other prices than the base year's"):
        checked(path)
