"""Ranges of dates, and the costs that follow them, against closed forms."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cmmc_xl
from cmmc_xl import workflow
from cmmc_xl.analyses.core.subjects import leading_subject
from cmmc_xl.analyses.core.summary import summary_of
from cmmc_xl.api.files import changed
from cmmc_xl.hosts.file import FileHost
from cmmc_xl.publish.input_tables import append_rows
from cmmc_xl.workflow.review import baseline, export_trials
from tests.support.program import plain_sheet, put, workbook
from tests.support.results import run
from tests.support.schedule import (
    EXACT,
    MONDAY,
    even,
    schedule,
    task,
    working_days,
)
from tests.support.simulation import calculated
from tests.support.started import fill, give_ranges, set_settings, started


def p80(result):
    """In working days, less the half that a date adds by rounding up."""
    return working_days(result.table["P80"])[-1] - 0.5


@pytest.mark.parametrize(
    ("after", "correlation", "expected"),
    [
        ("A", 0, 400 - 100 * 0.4**0.5),
        (None, 0, 100 + 100 * 0.8**0.5),
        ("A", 1, 360),
        (None, 1, 180),
    ],
)
def test_two_tasks_in_series_and_side_by_side(after, correlation, expected):
    tasks = even("A", 100, 200), even("B", 100, 200, after)
    assert p80(schedule(*tasks, default_correlation=correlation)) == pytest.approx(
        expected, abs=1.5
    )


def test_tasks_move_together_by_label_and_by_pair():
    in_step = [
        even(name, 100, 200, after, Moves_with="crew") for name, after in (("A", None), ("B", "A"))
    ]
    assert p80(schedule(*in_step)) == pytest.approx(360, abs=1.5)
    tasks = even("A", 100, 200), even("B", 100, 200), task("a done", 0, "A"), task("b done", 0, "B")
    trials = schedule(*tasks, correlations=[{"A": "A", "B": "B", "Correlation": -0.6}]).trials
    assert trials.iloc[:, :2].rank().corr().iloc[0, 1] == pytest.approx(-0.6, abs=0.02)


@pytest.mark.parametrize("pair", [0.3, 0.8])
def test_a_set_pair_keeps_the_default_with_the_other_tasks(pair):
    tasks = [even(name, 100, 1100) for name in "ABC"] + [task(f"{n} ends", 0, n) for n in "ABC"]
    pairs = [{"A": "A", "B": "B", "Correlation": pair}]
    trials = schedule(*tasks, correlations=pairs, default_correlation=0.3).trials
    found = stats.spearmanr(
        [working_days(trials[f"Milestone {n} ends"]) for n in "ABC"], axis=1
    ).statistic
    assert found[np.triu_indices(3, 1)] == pytest.approx([pair, 0.3, 0.3], abs=0.02)


def test_what_would_join_a_task_to_a_cost_is_not_passed_over():
    tasks = even("1", 10, 20, Moves_with="x"), even("2", 10, 20), even("C", 10, 20)
    wbs = [
        {"WBS": code, "Min": 1, "Most likely": 2, "Max": 4, "Moves with": code} for code in "12x"
    ]
    cautions = schedule(
        *tasks, wbs=wbs, correlations=[{"A": 1, "B": 2, "Correlation": 0.5}]
    ).cautions
    assert "taken as rows of the WBS" in str(cautions)
    assert "x does not join the two" in str(cautions)
    with pytest.raises(cmmc_xl.InputError, match="paired with a cost"):
        schedule(*tasks, wbs=wbs, correlations=[{"A": "C", "B": "x", "Correlation": 0.5}])


def test_a_lag_in_percent_follows_its_task():
    found = schedule(even("A", 100, 300), task("B", 200, "ASS+50%"))
    assert p80(found) == pytest.approx(260 / 2 + 200, abs=1)


def test_a_risk_that_loses_its_cost_occurs_in_the_same_trials():
    risk = {"Probability": 0.3, "Most likely": 1, "Delay": 100}
    given = {
        "wbs": [{"WBS": "1", "Min": 90, "Most likely": 100, "Max": 150, "Time-dependent": 1}],
        "risks": [risk | {"Risk": name} for name in "AB"],
        "options": [{"Option": "Free", "Item": "A", "Value": 0}],
    }
    option = schedule(task("T", 100), default_correlation=0.3, **given).option_results.iloc[-1]
    assert [option["Chance cheaper"], option["Chance dearer"]] == pytest.approx([0.3, 0], abs=1e-4)


def test_a_remaining_duration_is_what_counts():
    started = task("A", 100, Remaining=40, **{"%_complete": 0.2})
    assert "% complete says otherwise" in str(schedule(started).cautions)
    with pytest.raises(cmmc_xl.InputError, match="Type Remaining under Column"):
        schedule(started, options=[{"Option": "Longer", "Item": "A", "Value": 135}]).option_results  # noqa: B018


def test_a_slip_since_the_baseline_is_said(tmp_path):
    path = workbook(tmp_path, "schedule")
    changed(path, baseline)
    put(path, "CMMC_Schedule", 11, 2, 40)
    said = run("refresh", path)
    assert re.search(r"P80 of Project finish has moved by \+\d+ days", said)
    assert "The plan finishes 14 days later than at Baseline 1" in said


def test_criticality_and_effect():
    found = schedule(even("A", 0, 100), task("B", 75), task("C", 5, "A, B")).tasks.set_index("Task")
    assert [*found.loc[[*"ABC"], "Criticality"]] == pytest.approx([0.25, 0.75, 1], abs=0.01)
    assert found.loc["A", "Effect"] == pytest.approx(0.25 * 100 / 12**0.5, 0.05)


def test_a_started_tasks_range_shrinks_with_what_is_left():
    found = schedule(
        even("A", 100, 300) | {"Remaining": 50, "Actual start": MONDAY}, status_date="2027-01-15"
    )
    assert p80(found) == pytest.approx(10 + 65, abs=1)


def test_experts_views_of_a_duration_are_mixed():
    views = [("Ann", 100, 150, 200), ("Bo", "40 wks", "50 wks", "60 wks")]
    answers = [
        dict(zip(("Expert", "Min", "Most likely", "Max"), v, strict=True), Item="Hull")
        for v in views
    ]
    own = task("A", 200, Name="Hull", Distribution="uniform")
    assert p80(schedule(own, elicitation=answers)) == pytest.approx(260, abs=1.5)


@pytest.mark.parametrize("delayed", ["A", "M"])
def test_a_risk_delays_its_task_in_the_trials_in_which_it_costs_money(delayed):
    risks = [{"Risk": "Retest", "Probability": 0.3, "Most likely": 7, "Task": delayed, "Delay": 20}]
    wbs = [{"WBS": "1", "Most likely": 100}]
    trials = schedule(task("A", 10), task("M", 0, "A"), wbs=wbs, risks=risks).trials
    pairs = zip(working_days(trials["Project finish"]), trials["Total"], strict=True)
    assert {*pairs} == {(10, 100), (30, 107)}


def test_a_risk_may_cost_only_time():
    risks = [{"Risk": "Late", "Probability": 0.25, "Delay": "2 wks"}]
    for more in ({}, {"wbs": [{"WBS": "1", "Most likely": 100, "Time-dependent": 0.5}]}):
        trials = schedule(task("A", 10), risks=risks, **more).trials
        assert (working_days(trials["Project finish"]) == 20).mean() == 0.25
    assert trials["Total"].mean() == 100 + 0.25 * 50


def test_a_row_grows_with_its_span_and_its_fee_follows():
    tasks = even("A", 100, 300), even("B", 50, 150, "A"), task("C", 100, "B")
    wbs = [{"WBS": "1", "From task": "B", "To task": "C", "Time-dependent": "40%"}]
    wbs += [
        {"WBS": "1.1", "Most likely": 1000},
        {"WBS": "1.2", "Most likely": "10%", "Percent of": "1.1"},
    ]
    found = schedule(*tasks, wbs=wbs).trials["Total"].quantile([0.1, 0.8])
    assert [*found] == pytest.approx([1100 * (1 + 0.4 * d / 200) for d in (-40, 30)], 2e-3)


def test_the_years_of_a_one_task_program_stretch_and_are_inflated():
    tasks = pd.DataFrame([{"Task": "All", "Duration": "730 edays"}])
    risks = pd.DataFrame([{"Risk": "Slip", "Probability": 0.5, "Delay": 365}])
    wbs = pd.DataFrame(
        [{"WBS": "1", "Most likely": 300, "Start year": 2029, "Years": 2, "Time-dependent": 1}]
    )
    given = {"start_date": "2028-10-01", "base_year": 2029, "inflation": 0.1, **EXACT}
    found = cmmc_xl.Schedule(tasks, wbs=wbs, risks=risks, **given).trials["Then-year total"]
    assert sorted({*found.round(6)}) == pytest.approx([150 * 2.1, 150 * 3.31])


def test_a_row_with_no_years_takes_those_of_its_tasks():
    tasks = pd.DataFrame([task("A", "365 edays"), task("B", "365 edays", "A")])
    wbs = pd.DataFrame([{"WBS": "1", "Most likely": 100, "From task": "B"}])
    given = {"start_date": "2029-01-01", "inflation": 0.1, "fiscal_year_starts": "Jan", **EXACT}
    found = cmmc_xl.Funding(wbs, 2029, schedule=tasks, **given).table
    assert found[["Year", "Then-year"]].values[0].tolist() == pytest.approx([2030, 110])


def test_an_option_that_slips_costs_more_and_later():
    wbs = [{"WBS": "1", "Most likely": 300, "Start year": 2029, "Years": 2, "Time-dependent": 1}]
    given = {"start_date": "2028-10-01", "base_year": 2029, "inflation": 0.1, "wbs": wbs}
    slip = [{"Option": "Slip", "Item": "All", "Value": "1095 edays"}]
    found = schedule(task("All", "730 edays"), options=slip, **given).option_results
    assert [*found["Point estimate"]] == [*found["P80"]] == pytest.approx([315, 496.5])


def test_a_line_for_the_whole_plan_must_pay_for_what_slips_past_it():
    wbs = pd.DataFrame([{"WBS": "1", "Most likely": 100, "Time-dependent": 1}])
    given = {
        "schedule": pd.DataFrame([task("All", "365 edays")]),
        "risks": pd.DataFrame([{"Risk": "Slip", "Probability": 0.25, "Delay": 365}]),
        "funding_line": pd.DataFrame([{"Year": 2029, "Amount": 101}]),
        "options": pd.DataFrame([{"Option": "Late", "Item": "Start date", "Value": "2029-10-01"}]),
    }
    found = cmmc_xl.Funding(wbs, 2029, start_date="2028-10-01", inflation=0.1, **given, **EXACT)
    assert [*found.option_results["Chance within line"]] == [0.75, 0]


def test_what_is_left_of_a_rows_cost_falls_with_what_is_left_of_its_task():
    tasks = pd.DataFrame([task("All", "730 edays", Actual_start="2028-10-01")])
    given = {"start_date": "2028-10-01", "status_date": "2029-09-30", "schedule": tasks, **EXACT}
    wbs = pd.DataFrame([{"WBS": "1", "Most likely": 200, "Spent": 20}])
    found = cmmc_xl.Funding(wbs, 2029, inflation=0.1, **given).table
    assert [*found["Then-year"]] == pytest.approx([20, 198, 218])


def test_inflation_from_a_slip_is_a_driver(tmp_path):
    path = workbook(tmp_path, "schedule")
    set_settings(path, Inflation="8%")
    inputs, _ = workflow.check(FileHost(path))
    shares = {d.name: share for d, share in summary_of(inputs, leading_subject(inputs)).drivers}
    assert shares["Inflation from the slip"] > 0.02
    assert sum(shares.values()) == pytest.approx(1, abs=0.01)


def test_a_month_that_goes_to_plan_moves_nothing(tmp_path):
    path = plain_sheet(tmp_path, [{"WBS": "1", "Most likely": 100}])
    run("add-sheet", path, "Schedule")
    started = task("A", 100, Actual_start=MONDAY, Remaining=80)
    changed(path, lambda host: append_rows(host, "CMMC_Schedule", [started]))
    set_settings(path, Start_date=MONDAY, Status_date="2027-01-29", Reference_class="none")
    changed(path, baseline)
    fill(path, "Schedule", "Task", {"A": {"Remaining": 60}})
    set_settings(path, Status_date="2027-02-26")
    assert "P80 of Project finish has not moved" in run("refresh", path)


def test_spending_that_only_the_schedule_gives_gets_a_caution():
    tasks = pd.DataFrame([task("All", "730 edays")])
    given = {"start_date": "2028-10-01", "schedule": tasks, "actuals_through": 2029}
    for spent, is_cautioned in ((None, True), (40, False)):
        wbs = pd.DataFrame([{"WBS": "1", "Most likely": 100, "Spent": spent}])
        cautions = cmmc_xl.Funding(wbs, 2029, inflation=0, **given).cautions
        assert any("inferred from the schedule" in each for each in cautions) == is_cautioned


def test_experts_give_the_chance_of_a_delay_with_no_wbs():
    risks = [{"Risk": "Late", "Probability": 0.25, "Delay": 10}]
    blank = {"Item": "Late", "Min": None, "Most likely": None, "Max": None}
    answers = [blank | {"Expert": n, "Probability": p} for n, p in (("A", 0.4), ("B", 0.6))]
    trials = schedule(task("A", 10), risks=risks, elicitation=answers).trials
    assert (working_days(trials["Project finish"]) == 20).mean() == 0.5


@pytest.mark.parametrize("on_own_sheet", [False, True])
@pytest.mark.parametrize("ranged", [False, True])
def test_time_goes_through_the_owners_formulas(tmp_path, ranged, on_own_sheet):
    rows = [
        ["Item", "Cost", "Time-dependent" if on_own_sheet else None],
        ["Staff", 1000, 0.5 if on_own_sheet else None],
        ["Parts", 500],
        ["Fee", "=0.1*(B2+B3)"],
        ["Total", "=SUM(B2:B4)"],
    ]
    started(path := tmp_path / "a.xlsx", "E!B5", **calculated(E=rows))
    give_ranges(path, {"Staff": {"Below": 1e-6, "Above": 1e-6}} if ranged else {})
    added = {"Table": "WBS", "Row": "Staff", "Time-dependent": 0.5}
    sheets = {"Schedule": even("All", 100, 300)} | (
        {} if on_own_sheet else {"Added columns": added}
    )
    for sheet, row in sheets.items():
        changed(path, lambda host, sheet=sheet: workflow.add_sheet(host, sheet))
        changed(
            path,
            lambda host, s=sheet, r=row: append_rows(
                host, f"CMMC_{s.title().replace(' ', '')}", [r]
            ),
        )
    set_settings(path, Start_date=MONDAY, Bounds="absolute")
    total = cmmc_xl.refresh(path)["Rollup"].iloc[-1]
    assert [total["Point estimate"], total["P80"]] == pytest.approx([1650, 1650 + 550 * 0.3], 2e-3)


def test_the_joint_chance_is_a_count_over_the_exported_trials(tmp_path):
    path = workbook(tmp_path, "schedule")
    joint = cmmc_xl.refresh(path)["Joint"]
    changed(path, lambda host: export_trials(host, tmp_path / "trials.csv"))
    trials = pd.read_csv(tmp_path / "trials.csv")
    for amount, day, chance in joint[["Funded amount", "Need date", "Chance"]].values:
        both = (trials["Then-year total"] <= amount) & (trials["Project finish"] <= day)
        assert chance == pytest.approx(both.mean(), abs=1e-4)
    assert joint["Chance"].iloc[-1] == pytest.approx(0.8, abs=1e-4)


def test_a_baseline_puts_a_longer_task_down_to_the_schedule(tmp_path):
    path = workbook(tmp_path, "schedule")
    changed(path, baseline)
    before = cmmc_xl.refresh(path)["Finish"]["P80"].iloc[-1]
    put(path, "CMMC_Schedule", 4, 4, 330)
    tables = cmmc_xl.refresh(path)
    moved = tables["Changes"].query("`P80 change` != 0").set_index("Project")
    assert {*moved["Cause"]} == {"Schedule"}
    assert moved.loc["Project finish", "P80 change"] == tables["Finish"]["P80"].iloc[-1] - before


@pytest.mark.parametrize("duration", ["9 months", "270 edays"])
def test_a_baseline_keeps_a_duration_in_its_own_kind_of_time(tmp_path, duration):
    path = workbook(tmp_path, "schedule")
    for column, value in ((2, duration), (3, None), (4, None)):
        put(path, "CMMC_Schedule", 3, column, value)
    changed(path, baseline)
    assert not cmmc_xl.refresh(path)["Changes"]["P80 change"].any()


def test_a_plan_alone_has_the_public_projects_slips():
    wbs = [{"WBS": "1", "Most likely": 100}]
    trials = schedule(task("A", 1000), wbs=wbs, reference_class="all", bounds=None).trials
    days = working_days(trials["Project finish"])
    assert np.quantile(days, [0.1, 0.5, 0.8, 0.9]) == pytest.approx([940, 1060, 1260, 1420], abs=2)
    assert stats.spearmanr(days, trials["Total"])[0] == pytest.approx(0.27, abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_a_wider_range_never_brings_the_date_forward(seed):
    highs = np.sort(np.random.default_rng(seed).uniform(1010, 1500, 2)) + np.array([0, 20])
    tasks = (task("A", 1000, Min=990, Max=high) for high in highs)
    narrow, wide = (p80(schedule(each, reference_class=None, bounds=None)) for each in tasks)
    assert narrow <= wide


def test_the_range_from_a_planned_duration_holds_four_in_five_real_finishes(shared):
    projects = pd.read_csv(shared / "data" / "earned_value" / "projects.csv").dropna()
    held = []
    for start, planned, finish in projects[["start", "planned_finish", "finish"]].values:
        days = np.busday_count(start, np.datetime64(planned) + 1)
        found = cmmc_xl.Schedule(pd.DataFrame([task("All", days)]), start_date=start).table.iloc[-1]
        held.append(found["P10"] <= pd.Timestamp(finish) <= found["P90"])
    assert 0.72 <= np.mean(held) <= 0.88
