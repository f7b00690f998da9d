"""Answers that are withdrawn in part, and answers whose row has changed its unit."""

import pandas as pd
import pytest

import cmmc_xl
from tests.analyses.panel.test_mixtures import A, B, rollup
from tests.analyses.panel.test_rounds import asked_of_two, mean_of
from tests.analyses.reports.decisions.test_options import answered, option, results
from tests.support.program import row
from tests.support.workshop import collect, fill, send


def after_a_round_on_a_risk(tmp_path):
    """The workbook, and Ann's next form."""
    risks = [["Risk", "Probability", "Most likely ($K)", "Ask"], ["Late", 0.3, 200, "yes"]]
    path, ann, raj = asked_of_two(tmp_path, ["Hull", None, 1000], Risks=risks)
    fill(ann, Late=(400, 400, 400, None, 0.6))
    collect(path, ann, fill(raj, Late=(100, 100, 100, None, 0.2)))
    return path, send(path)[0]


@pytest.mark.parametrize(
    ("typed", "said", "mean"),
    [
        ((None, None, None, "I withdraw the size but not the chance"), "range is withdrawn", 40),
        ((400, 400, 400, "withdraw", None), "chance is withdrawn", 0.2 * 250),
        ((None, None, None, "Withdrawal costs are high"), "range stands", (240 + 20) / 2),
    ],
)
def test_a_risks_size_and_chance_are_withdrawn_apart(tmp_path, typed, said, mean):
    path, ann = after_a_round_on_a_risk(tmp_path)
    assert f"the earlier {said}: Late." in str(collect(path, fill(ann, Late=typed)))
    assert "held back" not in str(collect(path, send(path)[0]))
    assert mean_of(path, "Late") == pytest.approx(mean, rel=2e-3)


def test_a_withdrawal_on_a_corrected_form_outlives_the_earlier_reason(tmp_path):
    path, ann = after_a_round_on_a_risk(tmp_path)
    collect(path, fill(ann, Late=(500, 500, 500, "The dock is full")))
    collect(path, fill(ann, Late=(None, None, None, "withdraw", None)))
    assert mean_of(path, "Late") == pytest.approx(20, rel=2e-3)


def test_views_in_hours_do_not_pass_to_a_row_that_is_restated_in_days():
    views = [("Ann", "1", *A), ("Bo", "1", *B)]
    assert rollup([row("1", Most_likely=1000, Rate=0.2)], views).total["point"] == 200
    with pytest.raises(cmmc_xl.InputError, match="the unit that the row's Rate is for"):
        rollup([row("1", Most_likely=125, Rate=1.6)], views)


def test_an_option_may_move_a_quantity_far_from_its_views():
    tables = answered(option("Retest", 0, "Probability"), option("Code", 50))
    tables["WBS"][0] |= {"Rate": 2, "Min": None, "Max": None}
    assert results(tables)[1]["P80"] == pytest.approx(2 * 260 / 4, 1e-3)


def test_views_of_a_first_unit_are_in_the_unit_of_its_own_figure():
    lots = pd.DataFrame({"Item": ["Radio"], "Year": 2027, "Quantity": 1})
    curves = pd.DataFrame({"Item": ["Radio"], "First unit ($M)": 2, "Slope": "90%", "Rate": 1.1})
    tables = {"lots": lots, "learning_curves": curves, "cost_unit": "$K"}
    rows = [row("1", From="Radio")]
    total = rollup(rows, [("Ann", "Radio: first unit", None, 2500)], **tables).total
    assert (total["point"], total["mean"]) == pytest.approx((2200, 2750))


def test_any_yes_under_ask_is_waited_for():
    rows = [row("1", Most_likely=1000), row("2", Most_likely=5, Ask=True)]
    assert "No expert's view of 2 counts yet" in str(rollup(rows, [("Ann", "1", *A)]).cautions)
