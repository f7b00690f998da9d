"""Whole numbers, shares and divisors, and which way an input is bad."""

from itertools import permutations

import numpy as np
import pytest

from cmmc_xl import InputError
from tests.support.distributions import trigen
from tests.support.results import Results
from tests.support.simulation import grid, ranged, simulate, workbook


def run(tmp_path, cells, row, formats=(), **options):
    path = workbook(tmp_path / "a.xlsx", {"M": cells}, formats=formats)
    return simulate(path, [{"Name": "X", **row}], [{"Cell": "M!B1", "Name": "Out"}], **options)


@pytest.mark.parametrize("bounds", ["70%", "absolute"])
def test_a_start_year_keeps_its_cost_in_every_trial(tmp_path, bounds):
    years = {f"C{n}": 2026 + n for n in (1, 2, 3)}
    years |= {f"D{n}": (f"=IF(C{n}=A1,1000,0)", 1000 * (n == 2)) for n in (1, 2, 3)}
    cells = {"A1": 2028, "B1": ("=SUM(D1:D3)", 1000), **years}
    trials = run(tmp_path, cells, ranged("M!A1", 2027, 2029), bounds=bounds).trials
    assert (set(trials["X"]), set(trials["Out"])) == ({2027, 2028, 2029}, {1000})


@pytest.mark.parametrize(
    ("formula", "own", "saved", "ends", "drawn"),
    [
        ("=CHOOSE(A1,10,20,40)", 2, 20, (1, 3), {1, 2, 3}),
        ("=VLOOKUP(A1,{1,10;2,20;3,40},2,FALSE)", 2, 20, (1, 3), {1, 2, 3}),
        ("=IF(A1=1,500,0)", 0, 0, (0, 1), {0, 1}),
        ("=IF(A1,500,0)", 1, 500, (0, 1), {0, 1}),
        ("=A1*500", 0, 0, (0, 1), {0, 1}),
        ("=SUMPRODUCT(100*({1,2,3,4,5,6,7}<=A1))", 3, 300, (2.7, 3.3), {2, 3, 4}),
        ("=SUMPRODUCT(100*({1,2,3,4,5,6,7}<=A1))", 3, 300, (2, 5), {1, 2, 3, 4, 5, 6, 7}),
    ],
)
def test_choices_switches_and_counts_are_whole(tmp_path, formula, own, saved, ends, drawn):
    trials = run(tmp_path, {"A1": own, "B1": (formula, saved)}, ranged("M!A1", *ends)).trials
    assert set(trials["X"]) == drawn


@pytest.mark.parametrize(
    ("formula", "saved", "corners"),
    [
        ("=A1*2", 4, (1, 2, 3)),
        ("=A1*2", 2, (0.995, 1, 1.005)),
        ("=IF(A1>2,100,0)", 0, (1, 2, 3)),
        ("=IF(A1=0,0,100+A1)", 0, (0, 0, 6)),
        ("=2000*A1+ROUNDUP(10*A1,0)/2", 2005, (0.9, 1, 1.4)),
        ("=1000*A1+ROUNDUP(A1,0)", 2002, (1.75, 2, 2.4)),
        ("=ROUNDUP(12*A1,0)", 24, (1, 2, 4)),
        ("=CEILING(A1,0.5)", 4, (3, 4, 7)),
        ("=A1*7", 14_140, (2010, 2020, 2040)),
        ("=SQRT(A1)", 0.5, (0, 0.25, 1)),
    ],
)
def test_other_formulas_get_fractions(tmp_path, formula, saved, corners):
    low, own, high = corners
    result = run(tmp_path, {"A1": own, "B1": (formula, saved)}, ranged("M!A1", low, high))
    assert result.trials["X"].nunique() > 10_000


def test_the_column_overrides_the_formulas(tmp_path):
    cells = {"A1": 2, "B1": ("=1000/A1", 500)}
    whole = run(tmp_path, cells, ranged("M!A1", 1, 4, Whole_number="Yes"))
    shares = whole.trials["X"].value_counts(normalize=True)
    assert shares[3] == pytest.approx(np.diff(trigen(1, 2, 4).cdf([2.5, 3.5]))[0], abs=1e-3)
    assert (shares.index.min(), whole.drivers["Drawn as"][0]) == (1, "whole numbers")
    cells["B1"] = "=INT(A1)", 2
    assert run(tmp_path, cells, ranged("M!A1", 1, 4, Whole_number="no")).trials["X"].nunique() > 99


def test_an_owners_column_of_that_name_changes_nothing(tmp_path):
    cells = {"A1": 2.5, "B1": ("=A1*2", 5)}
    own = run(tmp_path, cells, ranged("M!A1", 1, 4, Whole_number=3))
    assert own.trials.equals(run(tmp_path, cells, ranged("M!A1", 1, 4)).trials)


def test_absolute_limits_give_each_whole_number_its_share(tmp_path):
    row = ranged("M!A1", 1, 3, Distribution="uniform", Bounds="absolute")
    trials = run(tmp_path, {"A1": 2, "B1": ("=CHOOSE(A1,10,20,60)", 20)}, row).trials
    assert trials["Out"].mean() == pytest.approx(30, rel=1e-3)


@pytest.mark.parametrize("shape", ["triangular", "PERT", "lognormal", "uniform", "normal"])
def test_a_divisor_gives_figures_that_settle(tmp_path, shape):
    cells, row = {"A1": 10, "B1": ("=1000/A1", 100)}, ranged("M!A1", 5, 12.5, Distribution=shape)
    few, many = (run(tmp_path, cells, row, trials=n).trials["Out"] for n in (4096, 65_536))
    assert many.max() <= 1000 / 1.25
    assert (few.mean(), few.std()) == pytest.approx((many.mean(), many.std()), rel=0.01)


def test_a_number_format_changes_no_distribution(tmp_path):
    cells, row = {"A1": 0.9, "B1": ("=900/A1", 1000)}, ranged("M!A1", 0.8, 0.98)
    plain = run(tmp_path, cells, row).trials
    assert plain.equals(run(tmp_path, cells, row, formats={"M!A1": "%"}).trials)
    assert plain.equals(run(tmp_path, cells, ranged("M!A1", "80%", "98%")).trials)
    assert 0.98 < plain["X"].max() < 1


@pytest.mark.parametrize(
    ("name", "formula", "saved"),
    [("X", "=A1+5", 5.9), ("Unit cost", "=A1*10", 9), ("Hours per unit", "=A1*10", 9)],
)
def test_a_small_cost_is_no_share(tmp_path, name, formula, saved):
    result = run(tmp_path, {"A1": 0.9, "B1": (formula, saved)}, ranged("M!A1", 0.8, 1, Name=name))
    assert result.trials[name].max() == pytest.approx(trigen(0.8, 0.9, 1).support()[1], abs=0.01)


STAFFED = {"A1": 10, "A2": 100, "A3": 120, "B1": ("=A1*A2", 1000), "B2": ("=A3/A1", 12)}
STAFF = [ranged("M!A1", 8, 15, Name="Staff"), ranged("M!A2", 90, 130, Name="Rate")]


def test_the_outputs_order_changes_no_figure(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"M": STAFFED})
    outputs = [{"Cell": "M!B1", "Name": "Labour"}, {"Cell": "M!B2", "Name": "Months"}]
    alone = simulate(path, STAFF, outputs[:1]).trials["Labour"]
    for order in permutations(outputs):
        assert simulate(path, STAFF, order).trials["Labour"].equals(alone)


def test_marking_an_output_changes_no_total_and_the_bad_side_is_shown(tmp_path):
    wbs = grid(["WBS", "Most likely"], ["1", ("=M!A1*M!A2*120/M!A3", 1000)], ["2", 50])
    ranges = [["M!A1", "Staff", 8, 15], ["M!A2", "Rate", 90, 130], ["M!A3", "Output", 100, 130]]
    sheets = {
        "M": STAFFED,
        "WBS": wbs,
        "Uncertain cells": grid(["Cell", "Name", "Min", "Max"], *ranges),
    }
    before = Results(workbook(tmp_path / "a.xlsx", sheets)).json
    marked = sheets | {"Output cells": grid(["Cell", "Name"], ["M!B2", "Months"])}
    assert Results(workbook(tmp_path / "b.xlsx", marked)).json["Rollup"] == before["Rollup"]
    sides = {row["Input"]: row["Worse when"] for row in before["OutcomeDrivers"] if row["Cell"]}
    assert sides == {"Staff": "higher", "Rate": "higher", "Output": "lower"}


@pytest.mark.parametrize("name", ["Partner cost share", "Price discount", "Cost recovery rate"])
def test_a_share_of_a_cost_is_a_share(tmp_path, name):
    row = ranged("M!A1", 0.6, 0.95, Name=name)
    assert run(tmp_path, {"A1": 0.8, "B1": ("=1000*(1-A1)", 200)}, row).trials["Out"].min() > 0


def test_costs_that_slip_off_the_grid_get_a_caution(tmp_path):
    cells = {"A1": 2028, "B1": ("=SUMPRODUCT(100*({2028,2029,2030}>=A1))", 300)}
    (late,) = run(tmp_path, cells, ranged("M!A1", 2028, 2030)).cautions
    assert late.startswith("The total falls as X gets later.")


def test_a_percentage_of_a_year_is_refused(tmp_path):
    cells, row = {"A1": 2000, "B1": ("=2*A1", 4000)}, {"Cell": "M!A1", "Below": "5%", "Above": "5%"}
    with pytest.raises(InputError, match=r"M!A1.*Start year is a year, but runs from 1900 to 2100"):
        run(tmp_path, cells, row | {"Name": "Start year"})
    cost = run(tmp_path, cells, row | {"Name": "First year cost"})
    assert cost.trials["Out"].mean() == pytest.approx(4000, rel=1e-3)


@pytest.mark.parametrize(
    ("test", "own", "ends"),
    [("A2=3", 1, (1, 3)), ("A2=2", 1, (1, 3)), ("A2>1100", 1000, (800, 1100))],
)
def test_a_year_that_matters_only_in_another_cells_tail_is_whole(tmp_path, test, own, ends):
    cells = {"A1": 4, "A2": own, "B1": (f"=SUMPRODUCT(500*({{3,4,5,6}}=A1))*({test})", 0)}
    rows = [ranged("M!A1", 3, 6, Name="Year"), ranged("M!A2", *ends, Name="Other")]
    trials = simulate(workbook(tmp_path / "a.xlsx", {"M": cells}), rows, ["M!B1"]).trials
    assert set(trials["Year"]) == {3, 4, 5, 6}


@pytest.mark.parametrize(
    ("formula", "own", "ends", "drawn"),
    [
        ("=VLOOKUP(A1,{150,7;200,7;250,7;300,7},2,FALSE)", 200, (150, 300), {150, 200, 250, 300}),
        ("=SUMPRODUCT(7*({0,1,2}=A1/12))", 0, (0, 24), {0, 12, 24}),
    ],
)
def test_only_the_values_that_the_formulas_look_for_are_drawn(tmp_path, formula, own, ends, drawn):
    trials = run(tmp_path, {"A1": own, "B1": (formula, 7)}, ranged("M!A1", *ends)).trials
    assert (set(trials["X"]), set(trials["Out"])) == (drawn, {7})


def test_a_year_is_whole_whatever_is_marked_and_a_share_is_no_switch(tmp_path):
    cells = {"A1": 2027, "B1": ("=1000*1.03^(A1-2027)", 1000)}
    row = ranged("M!A1", 2027, 2029, Name="Start")
    assert set(run(tmp_path, cells, row).trials["Start"]) == {2027, 2028, 2029}
    cells, row = {"A1": 1, "B1": ("=500*A1", 500)}, ranged("M!A1", 0, 1, Name="Share bought")
    assert run(tmp_path, cells, row).trials["Share bought"].nunique() > 10_000
