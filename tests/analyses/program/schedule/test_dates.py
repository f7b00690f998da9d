"""The plan's dates, against a calendar on the wall and a scheduler of whole days."""

import numpy as np
import pandas as pd
import pytest

from cmmc_xl import InputError
from tests.support.schedule import (
    MONDAY,
    dates_of,
    schedule,
    task,
    working_days,
)


@pytest.mark.parametrize(
    ("after", "dates"),
    [
        ("A", ("01-18", "01-20")),
        ("a fs + 2 days", ("01-20", "01-22")),
        ("AFS-2d", ("01-14", "01-18")),
        ("ASS+1w", ("01-11", "01-13")),
        ("AFF", ("01-13", "01-15")),
        ("ASF+5d", ("01-06", "01-08")),
        ("ASS+50%", ("01-11", "01-13")),
        ("AFS+3ed", ("01-19", "01-21")),
        ("AFS+4h", ("01-18", "01-21")),
    ],
)
def test_each_kind_of_link_and_lag(after, dates):
    assert dates_of(schedule(task("A", 10), task("B", 3, after)))["B"] == dates


@pytest.mark.parametrize(
    ("duration", "finish"),
    [
        ("5 days?", "01-08"),
        ("2 wks", "01-15"),
        ("12h", "01-05"),
        ("1 mon", "01-29"),
        ("7 edays", "01-10"),
        ("12 months", "12-31"),
        ("3", "01-06"),
    ],
)
def test_a_duration_may_have_a_unit(duration, finish):
    assert dates_of(schedule(task("A", duration)))["A"][1] == finish


def test_a_headers_unit_holds_for_the_range_too():
    row = {
        "Task": "A",
        "Duration (weeks)": 15,
        "Min": 10,
        "Max": "100 days",
        "Distribution": "uniform",
    }
    assert working_days(schedule(row).table["P80"]) == pytest.approx([90.5], abs=1)


@pytest.mark.parametrize("seed", range(10))
def test_random_networks_agree_with_a_scheduler_of_whole_days(seed):
    random, rows, days = np.random.default_rng(seed), [], []
    for number in range(25):
        duration, start, links = int(random.integers(1, 15)), 0, []
        for before in random.choice(number, min(number, 2), replace=False):
            kind, lag = random.choice(["FS", "SS", "FF", "SF"]), int(random.integers(-3, 6))
            links.append(f"T-{before}{kind}{lag:+}d")
            start = max(start, days[before][kind[0] == "F"] + lag - duration * (kind[1] == "F"))
        days.append((start, start + duration))
        rows.append(task(f"T-{number}", duration, ", ".join(links)))
    holidays = np.busday_offset(MONDAY, random.integers(1, 60, 6))
    found = schedule(*random.permutation(rows), calendars=[{"Days": str(day)} for day in holidays])
    finishes = np.busday_offset(MONDAY, [finish - 1 for _, finish in days], holidays=holidays)
    assert [dates_of(found)[row["Task"]][1] for row in rows] == [str(day)[5:] for day in finishes]


def test_a_link_between_calendars_goes_through_a_milestone_unchanged():
    tasks = task("A", 6, Calendar="7 days"), task("M", 0, "A"), task("B", 1, "M", Calendar="7 days")
    found = dates_of(schedule(*tasks, task("C", 1, "M")))
    assert [found[name][1] for name in "AMBC"] == ["01-09", "01-09", "01-10", "01-11"]


@pytest.mark.parametrize(("whose", "start"), [("successor", "01-13"), ("predecessor", "01-11")])
def test_a_lag_is_in_the_calendar_that_settings_names(whose, start):
    tasks = task("A", 5, Calendar="7 days"), task("B", 1, "AFS+2d")
    assert dates_of(schedule(*tasks, lag_calendar=whose))["B"][0] == start


@pytest.mark.parametrize(
    ("constraint", "day", "dates"),
    [
        ("Start No Earlier Than", "2027-01-20", ("01-20", "01-21")),
        ("SNET", "2027-01-05", ("01-11", "01-12")),
        ("Finish no earlier than", "2027-01-20", ("01-19", "01-20")),
        ("Must start on", "2027-01-06", ("01-06", "01-07")),
        ("Must finish on", "2027-01-22", ("01-21", "01-22")),
        ("Finish no later than", "2027-01-08", ("01-07", "01-08")),
        ("As late as possible", None, ("01-27", "01-28")),
        ("Zero free float", None, ("01-11", "01-12")),
    ],
)
def test_each_constraint(constraint, day, dates):
    own = task("B", 2, "A", Constraint=constraint, Constraint_date=day)
    assert dates_of(schedule(task("A", 5), own, task("C", 1, "B"), task("Long", 20)))["B"] == dates


def test_a_plan_pasted_from_project_has_its_summaries_and_its_start():
    rows = [(1, "Design", "1 wk", "Mon 1/4/27", None), (2, "Build", "8 days", "Mon 1/11/27", "1")]
    rows += [
        (3, "   Hull", "3 days", "Mon 1/11/27", None),
        (4, "   Mast", "8 days", "Mon 1/11/27", None),
    ]
    rows += [(5, "Done", "0 days", "Wed 1/20/27", "2")]
    headers = "ID", "Task Name", "Duration", "Start", "Predecessors"
    found = schedule(*(dict(zip(headers, row, strict=True)) for row in rows), start_date=None)
    assert [*found.table["Name"]] == ["Done", "Project finish"]
    assert {*found.table["P80"]} == {pd.Timestamp("2027-01-20")}


@pytest.mark.parametrize(
    ("progress", "finish"),
    [
        ({"% complete": 0.4}, "01-25"),
        ({"Actual start": MONDAY, "Remaining": 2}, "01-19"),
        ({"Actual start": "2027-01-11"}, "01-22"),
        ({}, "01-29"),
    ],
)
def test_what_is_left_starts_after_the_status_date(progress, finish):
    assert dates_of(schedule(task("A", 10) | progress, status_date="2027-01-15"))["A"][1] == finish


@pytest.mark.parametrize(
    ("way", "finish"), [("retained logic", "01-27"), ("progress override", "01-20")]
)
def test_work_that_started_out_of_sequence(way, finish):
    tasks = task("A", 5), task("B", 5, "A", Actual_start="2027-01-12", Remaining=3)
    assert (
        dates_of(schedule(*tasks, status_date="2027-01-15", out_of_sequence=way))["B"][1] == finish
    )


def test_a_lag_that_is_served_is_not_served_again():
    tasks = task("A", 30, Actual_start=MONDAY, Remaining=25), task("B", 1, "ASS+12d")
    assert dates_of(schedule(*tasks, status_date="2027-01-15"))["B"][0] == "01-20"


def test_a_task_that_is_left_out_passes_its_links_on():
    tasks = task("A", 5), task("B", 20, "A", Include="no"), task("C", 1, "B")
    assert dates_of(schedule(*tasks)) == {"A": ("01-04", "01-08"), "C": ("01-11", "01-11")}


def test_a_schedule_that_cannot_slip_says_so():
    fixed = {"Constraint": "Must start on", "Constraint date": "2027-02-01"}
    tasks = [task("A", 5), task("B", 5, "A") | fixed, task("C", 1), task("D", 1, "A")]
    tasks.append(task("E", 1, "D", Task_mode="Manually Scheduled", Start="2027-01-20"))
    (caution,) = schedule(*tasks).cautions
    assert "2 open ends (C, E), 1 hard constraint (B) and 1 manual task (E)" in caution


@pytest.mark.parametrize(
    ("tasks", "words"),
    [
        ([task("A", 1, "C"), task("B", 1, "A"), task("C", 1, "B")], r'loop: ("[ABC]"[, and]*){3}'),
        ([task("A", 1, "A")], '"A" waits for itself'),
        ([task("S", None), task("A", 1, "S", Parent="S")], "loop"),
        ([task("A", 1, "Z")], 'row 1, column Predecessors: There is no task "Z"'),
        ([task("A", 1), task("B", 1, "AFS+2 fortnights")], "not a length of time"),
        ([task("A", 1), task("a", 1)], "an ID of its own"),
        ([task("A", "6m")], "minutes or months"),
        ([task("1", 1), task("3", 1), task("4", 1, "1-3")], "run of tasks, or a lead"),
        ([task("A", -1)], "not from 0 to"),
        ([task("A", None)], "Duration is blank"),
        ([task("A", 1, Calendar="Nights")], 'no calendar "Nights"'),
        ([task("A", 1, Constraint="SNET")], "has no date"),
        ([task("A", 1, Actual_start="3/4/27")], "only one way"),
        (
            [task("A", 36_000), *(task(b, 36_000, a) for a, b in zip("ABC", "BCD", strict=True))],
            "over 300 years",
        ),
    ],
)
def test_a_faulty_schedule_is_a_problem_that_says_where(tasks, words):
    with pytest.raises(InputError, match=words):
        schedule(*tasks)


@pytest.mark.parametrize(
    "tasks", [[task("A", "2 years")], [task("A", 0), task("B", 0, "AFS+24 months")]]
)
def test_months_and_years_run_through_holidays(tasks):
    august = [{"Days": f"{year}-08-01", "Through": f"{year}-08-31"} for year in (2027, 2028)]
    finish = schedule(*tasks, calendars=august).table["Point estimate"].iloc[-1]
    assert abs(finish - pd.Timestamp("2029-01-03")).days <= 2


def test_three_years_do_not_reach_a_fourth():
    found = schedule(task("A", "3 years"), start_date="2026-10-01")
    assert found.table["Point estimate"].iloc[-1] == pd.Timestamp("2029-09-28")


def test_nothing_finishes_before_the_start():
    found = schedule(task("A", 0, Min=0, Max=40))
    assert found.table["Point estimate"].iloc[-1] == pd.Timestamp(MONDAY)


def test_a_typed_date_that_is_not_ours_gets_a_caution():
    [caution] = schedule(task("A", 5, Start="2027-06-01")).cautions
    assert 'Those that differ: "A"' in caution
