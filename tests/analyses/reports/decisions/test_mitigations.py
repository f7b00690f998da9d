"""Mitigations against reruns by hand, and the value of knowing a range against closed forms."""

import copy

import numpy as np
import pytest

from cmmc_xl.analyses.core.subjects import leading_subject
from cmmc_xl.analyses.program.rollup.systemic import shift
from cmmc_xl.analyses.reports.decisions import mitigations
from cmmc_xl.analyses.reports.decisions.mitigation_pages import best_mitigations, mitigations_table
from cmmc_xl.analyses.reports.decisions.narrowing import narrowed
from cmmc_xl.analyses.reports.selection import all_cautions
from tests.support.program import example, inputs_of, row, settings, three


def risk(name, chance, impact, cost=None, left=None, size=None, **more):
    cells = {"Risk": name, "Probability": chance, "Most likely": impact, "Mitigation cost": cost}
    return cells | {"Residual probability": left, "Residual impact": size} | more


def ranked(tables):
    return mitigations_table(inputs_of(tables)).records()


def budget_by_hand(tables, names):
    edited = copy.deepcopy(tables)
    for each in (each for each in edited["Risks"] if each["Risk"] in names):
        if each["Residual probability"] is not None:
            each["Probability"] = each["Residual probability"]
        share = (each["Residual impact"] or each["Most likely"]) / each["Most likely"]
        each |= {header: each[header] * share for header in ("Min", "Most likely", "Max")}
    inputs = inputs_of(edited)
    inputs.take({shift: shift(inputs_of(tables))})
    return leading_subject(inputs).estimate(inputs).percentile(0.8)


@pytest.mark.parametrize(("count", "tolerance"), [(0, 1e-9), (8, 0.3)])
def test_savings_and_running_budgets_equal_reruns_by_hand(count, tolerance):
    tables, random = example("lifecycle"), np.random.default_rng(1)
    for n in range(count):
        size, element = float(random.uniform(10, 60)), str(random.choice(["1.1", "2.1", "3"]))
        ends = {"Min": size / 2, "Max": 2 * size, "WBS": element}
        tables["Risks"].append(
            risk(f"Risk {n}", 0.3, size, 5, 0.1, size / 2 if n % 2 else None, **ends)
        )
    found, base = ranked(tables), budget_by_hand(tables, [])
    ratios = [each["Saving"] / each["Mitigation cost"] for each in found]
    assert ratios == sorted(ratios, reverse=True)
    for place, each in enumerate(found, 1):
        alone = budget_by_hand(tables, [each["Risk"]])
        in_turn = budget_by_hand(tables, [above["Risk"] for above in found[:place]])
        assert [each["Saving"], each["Budget"]] == pytest.approx(
            [base - alone, in_turn], abs=tolerance
        )


def fixed(*risks):
    return {
        "WBS": [row("1", Most_likely=100)],
        "Risks": [*risks],
        "Settings": settings(Reference_class="none"),
    }


def test_buying_stops_where_it_no_longer_pays():
    tables = fixed(risk("Big", 0.5, 40, 10, 0), risk("Dear", 0.9, 10, 8, size=5))
    big, dear = ranked(tables)
    assert [big["Saving"], big["Budget with costs"], big["Buy"]] == [40, 120, "yes"]
    assert [dear["Saving"], dear["Budget with costs"], dear["Buy"]] == [5, 123, "no"]
    assert (
        best_mitigations(inputs_of(tables))
        == 'Mitigating "Big" costs 10, and lowers the P80 by 40.'
    )


def test_a_mitigations_columns_may_have_their_own_units():
    given = {"Risk": "Big", "Probability": 0.5, "Most likely ($K)": 4000}
    tables = fixed(given | {"Mitigation cost": 500, "Residual impact ($)": 1e6})
    tables["Settings"] += settings(Unit="$M")
    (found,) = ranked(tables)
    assert [found["Mitigation cost"], found["Saving"]] == pytest.approx([0.5, 3])


@pytest.mark.parametrize(("cost", "left"), [("TBD", 0.1), (5, "Low"), (5, None), (None, 0.1)])
def test_an_entry_that_cannot_be_used_is_named_and_stops_nothing(cost, left):
    inputs = inputs_of(fixed(risk("Big", 0.5, 40, 10, 0), risk("Odd", 0.5, 10, cost, left)))
    assert [each["Risk"] for each in mitigations_table(inputs).records()] == ["Big"]
    (caution,) = inputs.cautions
    assert caution.startswith("A mitigation is left out. Risks!")


def test_knowing_a_row_takes_away_its_spread_and_that_of_its_fee():
    normal = {"Distribution": "normal", "Bounds": "68.2689%"}
    wbs = [three("1", 96, 100, 104, **normal), three("2", 44, 50, 56, **normal)]
    wbs.append(row("3", Most_likely="100%", Percent_of="1"))
    given = settings(Reference_class="none", Default_correlation=0)
    found = narrowed(inputs_of({"WBS": wbs, "Settings": given}))
    assert [each.name for each in found] == ["1", "2"]
    assert [each.fall for each in found] == pytest.approx([0.8416 * 4, 0.8416 * 2], abs=0.15)


def test_a_residual_impact_is_set_against_what_the_experts_gave():
    tables = fixed(risk("Big", 0.5, 40, 1, size=45))
    tables["Elicitation"] = [
        {"Expert": "Ann", "Item": "Big", "Min": 60, "Most likely": 60, "Max": 60}
    ]
    assert ranked(tables)[0]["Saving"] == pytest.approx(15)


def test_too_many_that_each_need_their_own_runs_are_not_ranked(monkeypatch):
    tables = example("schedule")
    priced = {"Mitigation cost": 0.1, "Residual probability": 0.1}
    tables["Risks"] = [each | priced for each in tables["Risks"]]
    assert len(mitigations_table(inputs_of(tables)).rows) == 2
    monkeypatch.setattr(mitigations, "MAX_MITIGATIONS_RERUN", 1)
    inputs = inputs_of(tables)
    assert not mitigations_table(inputs).rows
    assert "No mitigation is ranked" in " ".join(all_cautions(inputs))
