import csv

import pytest

from cmmc_xl.analyses.core.money import prices, schema
from cmmc_xl.analyses.core.money.indices import read_inflation
from cmmc_xl.analyses.core.settings import UNIT
from cmmc_xl.analyses.models.cmmc.model import read_history
from cmmc_xl.analyses.models.cmmc.schema import ACTUAL, PAST
from cmmc_xl.engine.years.inflation import Prices
from cmmc_xl.inputs.records import argument
from tests.support.program import inputs_of, problems, settings

INDICES = [
    {"Year": year, "Raw": raw, "Weighted": weighted}
    for year, raw, weighted in [(2015, 80, 84), (2016, 90, 93), (2020, 100, 102)]
]


def tables(*price_years, indices=INDICES, **values):
    past = [
        {"Project": f"P{n}", "Size": 1, "Actual": 100, "Price year": typed}
        for n, typed in enumerate(price_years)
    ]
    chosen = settings(**{"Base_year": 2020, "Unit": "$K"} | values)
    return {"Past projects": past, "Indices": indices, "Settings": chosen}


def history(inputs):
    records = inputs.table(PAST)
    amounts = prices.to_base_year(inputs, records, records.column(ACTUAL), inputs.setting(UNIT))
    inputs.problems.raise_any()
    return amounts


def shared_rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_constant_and_then_year_amounts_come_to_the_base_year():
    inputs = inputs_of(tables(2015, "TY2015", None, "fy16", 2020, "TY 2020"))
    expected = [125, 1e4 / 84, 100, 1e4 / 90, 100, 1e4 / 102]
    assert history(inputs) == pytest.approx(expected)
    assert [c.row for c in prices.conversions(inputs).values()] == ["P0", "P1", "P3", "P5"]


def test_the_model_is_fitted_to_converted_actuals():
    given = tables(2015, None)
    given["Factors"] = [{"Factor": "Haste"}]
    given["Past projects"] = [row | {"Haste": 1} for row in given["Past projects"]]
    assert read_history(inputs_of(given)).actual == pytest.approx([125, 100])


def test_one_rate_serves_in_place_of_indices():
    inputs = inputs_of(tables(2018, "TY2022", indices=[], Inflation="10%"))
    assert history(inputs) == pytest.approx([121, 100 / 1.21])


@pytest.mark.parametrize("unit", ["hours", "person-months", "Staff hrs", "PM", "FTE", "defects"])
def test_hours_are_never_inflated(unit):
    inputs = inputs_of(tables(2015, Unit=unit))
    assert history(inputs) == [100]
    assert prices.priced_unit(inputs, unit) == unit


@pytest.mark.parametrize("unit", ["", "$K", "kEUR", "SEK", "CHF", "millions", "$ a year"])
def test_any_other_unit_is_money(unit):
    assert history(inputs_of(tables(2015, Unit=unit))) == [125]


def test_amounts_of_one_price_year_need_no_base_year():
    inputs = inputs_of(tables(2015, "FY15", indices=[], Base_year=None))
    assert history(inputs) == [100, 100]
    assert "Base year is blank" in next(iter(inputs.cautions))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (tables(2015, Base_year=None), "!D2: This row's prices cannot be converted"),
        (tables(2015, 2016, indices=[], Base_year=None), "!D3: This row's prices cannot be"),
        (tables(2020, 2015, Unit="ngultrum"), "!D3: This row has a Price year, but"),
        (tables(2017), "!D2: Indices has no index for 2017."),
        (tables(2015, Base_year=2021), "!D2: Indices has no index for 2021."),
        (tables(2015, indices=[]), "!D2: There is no index"),
        (tables(None, Unit="BY15 $K"), "names other prices than the base year's"),
        (tables(None, Unit="TY$M"), "names other prices than the base year's"),
        (tables("TY"), "!D2: This does not say which year's"),
        (tables("last year"), '!D2: "last year" is not a price year.'),
        (tables(2015, Inflation="2%"), "Inflation is given, and so is the Indices table."),
        (tables(2015, indices=[], Inflation=2), '"2" would mean 200% a year.'),
        (tables(2015, indices=INDICES + INDICES[:1]), "!A5: 2015 is also at"),
        (tables(2015, indices=[*INDICES, {"Year": 2021, "Raw": 1.02}]), "from 100 to 1.02"),
        (tables("TY2021", indices=[*INDICES, {"Year": 2021, "Raw": 102}]), "no weighted index"),
        (tables(2015, indices=[{"Year": y, "Raw": 0.02} for y in (2015, 2020)]), "yearly rates"),
    ],
)
def test_what_cannot_be_converted_is_a_problem(given, message):
    assert message in problems(history, given)[0]


def test_an_amount_with_no_appropriation_needs_one_only_if_the_indices_differ():
    indices = [row | {"Appropriation": "RDT&E"} for row in INDICES]
    indices += [row | {"Appropriation": "O&M", "Weighted": row["Raw"]} for row in INDICES]
    assert history(inputs_of(tables(2015, indices=indices))) == [125]
    assert "differ" in problems(history, tables("TY2015", indices=indices))[0]
    chosen = tables("TY2015", indices=indices, Default_appropriation="o&m")
    assert history(inputs_of(chosen)) == [125]
    unknown = tables(2015, indices=indices, Default_appropriation="RDTE")
    assert 'Did you mean "RDT&E"?' in problems(history, unknown)[0]


@pytest.mark.parametrize(
    ("typed", "year", "then_year"),
    [
        (2015.0, 2015, False),
        ("BY15", 2015, False),
        ("FY 2015$", 2015, False),
        ("CY98", 1998, False),
        ("ty15", 2015, True),
        ("Then-year FY2015", 2015, True),
        ("TY$", None, True),
    ],
)
def test_price_years_as_people_type_them(typed, year, then_year):
    assert argument(schema.PRICE_YEAR, typed) == (year, then_year)


def test_the_calculators_worked_example(shared):
    rows = shared_rows(shared / "data/inflation/jic_worked_example.csv")
    indices = [
        {"Year": row["fy"], "Raw": row["raw_by2014"], "Weighted": row["weighted_by2014"]}
        for row in rows
    ]
    inflation = read_inflation(inputs_of({"Indices": indices}))
    for row in rows:
        factor = inflation.factor(Prices(2012), Prices(int(row["fy"]), then_year=True))
        assert float(row["constant_2012"]) * factor == pytest.approx(float(row["then_year"]), 1e-8)
