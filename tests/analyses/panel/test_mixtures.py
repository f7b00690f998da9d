"""Experts' views of rows, risks, cells and curves are mixed, and never added or averaged."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import cmmc_xl
from tests.support.program import row, three

PLAIN = {"bounds": "absolute", "reference_class": "none"}
A, B = (800, 1000, 1400), (900, 1100, 1500)
HEADERS = ["Expert", "Item", "Min", "Most likely", "Max", "Probability", "Round", "Weight"]


def triangle(low, mode, high):
    return stats.triang((mode - low) / (high - low), low, high - low)


def mixed_quantile(p, views, weights=None):
    def below(x):
        return np.average([triangle(*view).cdf(x) for view in views], weights=weights) - p

    return optimize.brentq(below, np.min(views), np.max(views))


def answers(*rows):
    return pd.DataFrame([dict(zip(HEADERS, each, strict=False)) for each in rows], columns=HEADERS)


def rollup(rows, views=(), **options):
    tables = {"elicitation": answers(*views)} if views else {}
    return cmmc_xl.Rollup(pd.DataFrame(rows), **PLAIN | tables | options)


@pytest.mark.parametrize("code", ["1.1", "Software"])
def test_a_row_given_by_two_experts_is_mixed(code):
    result = rollup([three(code, *A, Expert="Ann"), three(code, *B, Expert="Bo")])
    assert result.total["point"] == 1050
    assert result.total["budget"] == pytest.approx(mixed_quantile(0.8, [A, B]), rel=1e-4)


def test_a_column_expert_changes_nothing_where_no_row_is_repeated():
    rows = [row("Hull", Level=1), three("Labour", *A, Level=2), row("Mast", Level=1)]
    rows += [three("Labour", *B, Level=2)]
    named = rollup([each | {"Expert": who} for each, who in zip(rows, "AABB", strict=True)])
    assert named.total == rollup(rows).total
    assert named.cautions == rollup(rows).cautions


def test_two_experts_rows_of_one_name_that_are_apart_under_one_parent_are_a_question():
    rows = [three("Labour", *A, Expert="Ann"), three("Parts", 1, 2, 3, Expert="Ann")]
    rows += [three("Labour", *B, Expert="Bo"), three("Travel", 4, 5, 7, Expert="Bo")]
    with pytest.raises(cmmc_xl.InputError, match=r"row 3.*Another expert gives a row of this name"):
        rollup(rows)


def test_four_views_of_a_risk_are_one_risk_with_each_chance_beside_its_own_size():
    views = [("A", 0.1, 100), ("B", 0.2, 200), ("C", 0.3, 300), ("D", 0.8, 1000)]
    risks = pd.DataFrame(views, columns=["Expert", "Probability", "Most likely"]).assign(Risk="R")
    trials = rollup([row("1", Most_likely=5)], risks=risks).trials["R"]
    shares = {size: chance / 4 for _, chance, size in views} | {0: 0.65}
    assert trials.value_counts(normalize=True).to_dict() == pytest.approx(shares, abs=1e-4)
    with pytest.raises(cmmc_xl.InputError, match="say whose in a column Expert"):
        rollup([row("1", Most_likely=5)], risks=risks.drop(columns="Expert"))


@pytest.mark.parametrize("item", ["1", "motor ", "1 Motor", "WBS: 1 Motor"])
def test_the_owners_figure_stays_the_point_and_weights_count(item):
    views = [("Ann", item, *A, None, 1, 3), ("Bo", "1", *B), ("Cy", "1", 90, 900, 9000, None, 1, 0)]
    result = rollup([three("1", 1, 950, 5000, Name="Motor", Rate=2)], views)
    assert result.total["point"] == 1900
    assert result.total["budget"] == pytest.approx(2 * mixed_quantile(0.8, [A, B], [3, 1]), 1e-4)


def test_a_row_with_no_figure_takes_the_mean_of_the_views_as_its_point():
    rows = [row("Hull", Most_likely=10), row("Software")]
    assert rollup(rows, [("Ann", "Software", *A), ("Bo", "Software", *B)]).total["point"] == 1060


def test_a_chance_and_a_size_may_come_apart_and_from_different_rounds():
    risks = pd.DataFrame([{"Risk": "R", "Probability": 0.9, "Most likely": 60}])
    views = [("Ann", "R", None, 100, None, 0.2, 1), ("Ann", "R", None, 50, None, None, 2)]
    views += [("Bo", "R", None, None, None, 0.4, 1)]
    trials = rollup([row("1", Most_likely=5)], views, risks=risks).trials["R"]
    assert trials.mean() == pytest.approx(0.3 * 50, rel=1e-3)


def test_a_mixture_is_correlated_like_any_range():
    rows = [row("1", Most_likely=1000), three("2", *A)]
    trials = rollup(rows, [("Ann", "1", *A), ("Bo", "1", *B)], default_correlation=0.6).trials
    assert stats.spearmanr(trials["1"], trials["2"])[0] == pytest.approx(0.6, abs=0.01)


def test_views_take_their_rows_bounds_prices_and_spending():
    rows = [row("1", Most_likely=1000, Spent=500, Price_year=2025)]
    options = {"bounds": "80%", "base_year": 2026, "inflation": "10%"}
    trials = rollup(rows, [("Ann", "1", *A)], **options).trials["Total"]
    assert np.quantile(trials, [0.1, 0.9]) == pytest.approx([880, 1540], rel=1e-3)


def test_views_of_a_percentage_and_of_a_slope():
    rows = [row("1", From="Radio"), row("2", Most_likely="10%", Percent_of="1")]
    lots = pd.DataFrame({"Item": "Radio", "Year": [2027], "Quantity": [2]})
    curves = pd.DataFrame({"Item": ["Radio"], "First unit": [100], "Slope": ["90%"]})
    views = [("Ann", "2", None, "5%"), ("Bo", "2", None, "25%")]
    views += [("Ann", "Radio: slope", None, "80%"), ("Bo", "Radio: slope", None, "96%")]
    trials = rollup(rows, views, lots=lots, learning_curves=curves).trials
    assert np.unique(trials["1"].round()).tolist() == [180, 196]
    assert (trials["2"] / trials["1"]).mean() == pytest.approx(0.15)


@pytest.mark.parametrize(
    ("view", "words"),
    [
        (("Ann", "Moter", *A), 'Did you mean "1.1 Motor"'),
        (("Ann", "1", *A), "It is a sum"),
        (("Ann", "1.1", 0.8, 1, 1.4), "where the workbook has 950"),
        (("Ann", "1.1", "80%", "100%", "140%"), "the item is an amount"),
        (("Ann", "1.1", 1400, 1000, 800), "rising order"),
        (("Ann", "1.1", None, 1000, 1400), "Min is blank"),
        (("Ann", "1.1", *A, 0.5), "is no risk"),
    ],
)
def test_a_view_that_cannot_be_meant_is_named(view, words):
    with pytest.raises(cmmc_xl.InputError, match=words.replace("1.1 Motor", ".*Motor")):
        rollup([row("1", Name="Car"), row("1.1", Name="Motor", Most_likely=950)], [view])


def test_a_retyped_name_is_a_question_that_the_roster_answers():
    rows, views = (
        [row("1", Most_likely=950)],
        [("Tom Young", "1", *A), ("Thomas Young", "1", *B, None, 2)],
    )
    with pytest.raises(cmmc_xl.InputError, match='"Thomas Young" may be "Tom Young"'):
        rollup(rows, views)
    one = pd.DataFrame({"Expert": ["Tom Young"], "Also known as": ["T. Young; Thomas Young"]})
    assert rollup(rows, views, expert_roster=one).total["mean"] == pytest.approx(np.mean(B), 1e-5)
    two = pd.DataFrame({"Expert": ["Tom Young", "Thomas Young"]})
    assert rollup(rows, views, expert_roster=two).total["mean"] == pytest.approx(np.mean([A, B]))


def test_an_estimate_that_has_left_the_experts_behind_gets_a_caution():
    result = rollup([row("1", Most_likely=2000)], [("Ann", "1", *A), ("Bo", "1", *B)])
    assert "outside every expert's range" in result.cautions[0]


VIEWS = st.lists(st.integers(50, 500), min_size=3, max_size=3, unique=True).map(sorted)


@settings(max_examples=15)
@given(st.lists(VIEWS, min_size=1, max_size=6), st.randoms())
def test_any_panel_gives_its_mixture_whoever_said_what(views, random):
    def budget(order):
        named = [(f"Expert {n}", "1", *view) for n, view in enumerate(order)]
        return rollup([row("1", Most_likely=200)], named).total["budget"]

    found = budget(views)
    assert np.mean([triangle(*view).cdf(found) for view in views]) == pytest.approx(0.8, abs=1e-3)
    assert budget(random.sample(views, len(views))) == found


def test_views_in_the_wbs_are_not_replaced_by_those_in_elicitation():
    wbs = pd.DataFrame({"WBS": "1", "Expert": ["A", "B"], "Most likely": [100, 200]})
    views = pd.DataFrame({"Expert": ["A"], "Item": "1", "Min": 90, "Most likely": 100, "Max": 110})
    with pytest.raises(cmmc_xl.InputError, match="a row for each expert already"):
        cmmc_xl.Rollup(wbs, elicitation=views).total  # noqa: B018


def test_views_are_converted_from_the_unit_in_their_headers():
    wbs = pd.DataFrame({"WBS": ["1"], "Most likely ($K)": 1000})
    views = {"Expert": ["A"], "Item": "1", "Min ($M)": 1, "Most likely ($M)": 2, "Max ($M)": 3}
    total = cmmc_xl.Rollup(wbs, elicitation=pd.DataFrame(views), bounds="absolute").total
    assert total["mean"] == pytest.approx(2000)
