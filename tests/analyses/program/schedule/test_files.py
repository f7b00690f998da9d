"""Importing the files of Microsoft Project and Primavera."""

import gzip
import re

import numpy as np
import pandas as pd
import pytest

import cmmc_xl
from cmmc_xl import InputError, workflow
from cmmc_xl.analyses import TEMPLATES
from cmmc_xl.analyses.program.schedule.files.rows import read_file
from cmmc_xl.analyses.program.schedule.results import project_finish
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.health import agreement
from cmmc_xl.api.files import changed
from cmmc_xl.hosts.file import FileHost
from cmmc_xl.workflow.importing import import_schedule
from tests.support.program import plain_sheet
from tests.support.results import run
from tests.support.schedule import (
    MONDAY,
    activity,
    project_file,
    project_task,
    xer_file,
)
from tests.support.simulation import write
from tests.support.started import fill

FINISHES = {
    "apartments.xml": "17 Dec 2015",
    "bid.xml": "22 Jan 2009",
    "home_move.xml": "1 Mar 2004",
    "hotel.xer": "23 Jul 2014",
    "house.xml": "27 Mar 2014",
    "link_types.xml": "3 Nov 2014",
    "relations.xml": "25 Sep 2006",
    "sample_a.xer": "21 Feb 2022",
    "sample_b.xer": "7 Oct 2021",
    "software.xml": "6 May 2013",
    "terminal.xer": "27 Feb 2013",
}


def blank(folder):
    (path := folder / "book.xlsx").write_bytes(workflow.new(TEMPLATES["schedule"]))
    return path


def planned(inputs):
    finish = project_finish(inputs)
    return finish.measure.words(finish.point)


def imported(book, file):
    return " ".join(changed(book, lambda host: import_schedule(host, file)))


@pytest.mark.parametrize("name", FINISHES)
def test_a_real_file_has_its_saved_dates_once_it_is_in_a_workbook(tmp_path, shared, name):
    (file := tmp_path / name).write_bytes(
        gzip.decompress((shared / "schedules" / f"{name}.gz").read_bytes())
    )
    imported(book := blank(tmp_path), file)
    with FileHost(book) as host:
        inputs, _ = workflow.check(host)
        assert planned(inputs) == FINISHES[name]
        assert len(agreement(inputs).differing) <= 0.02 * agreement(inputs).compared


def period(first, last):
    return {"TimePeriod": {"FromDate": f"{first}T00:00:00", "ToDate": f"{last}T23:59:00"}}


@pytest.mark.parametrize(
    ("recurrence", "days"),
    [
        ({"Type": 2, "Month": 6, "MonthDay": 5}, ["2027-07-05", "2028-07-05"]),
        (
            {"Type": 3, "Month": 10, "MonthItem": 7, "MonthPosition": 3},
            ["2027-11-25", "2028-11-23"],
        ),
        ({"Type": 3, "Month": 4, "MonthItem": 4, "MonthPosition": 4}, ["2027-05-31", "2028-05-29"]),
        ({"Type": 4, "Period": 9, "MonthDay": 31}, ["2028-07-31"]),
        ({"Type": 5, "Period": 12, "MonthItem": 1, "MonthPosition": 0}, ["2028-01-03"]),
        ({"Type": 6, "Period": 50, "DaysOfWeek": 32}, ["2027-01-08", "2027-12-24", "2028-12-08"]),
    ],
)
def test_a_recurring_holiday_is_only_the_days_on_which_it_recurs(tmp_path, recurrence, days):
    exception = period(MONDAY, "2028-12-31") | recurrence | {"DayWorking": 0}
    file = project_file(tmp_path / "a.xml", project_task(1, 5), exceptions=[exception])
    assert [row[t.WHICH_DAYS] for row in read_file(file).calendars[2:]] == days


def test_primaveras_progress_resumes_at_the_data_date(tmp_path):
    done = {
        "act_start_date": f"{MONDAY} 08:00",
        "act_end_date": "2027-01-08 16:00",
        "remain_drtn_hr_cnt": 0,
    }
    under_way = {"act_start_date": "2027-01-11 08:00", "remain_drtn_hr_cnt": 24}
    activities = [
        activity(1, 5, **done),
        activity(2, 5, **under_way),
        activity(3, 2),
        activity(4, 90, task_type="TT_LOE"),
    ]
    links = [(1, 2, "FS", 0), (2, 3, "FS", 1), (1, 4, "SS", 0)]
    file = xer_file(tmp_path / "a.xer", activities, links, "2027-01-20 12:00")
    assert planned(read_file(file).inputs()) == "28 Jan 2027"


def test_a_new_import_keeps_what_was_given_to_its_tasks(tmp_path):
    book, file = blank(tmp_path), tmp_path / "a.xml"
    imported(book, project_file(file, *(project_task(n, 10, *range(1, n)) for n in (1, 2, 3, 4))))
    fill(
        book, "Schedule", "Name", {f"Work {n}": {"Below": 0.1, "Above": n / 10} for n in (1, 2, 3)}
    )
    tasks = project_task(9, 5), project_task(1, 20, 9), project_task(7, 10, 1, Name="Work 3")
    said = imported(book, project_file(file, *tasks))
    assert 'inactive: "Work 2"' in said
    assert "changed: 3 to 7" in said
    with FileHost(book) as host:
        header, *rows = host.read(host.outline().tables["CMMC_Schedule"])
        assert planned(workflow.check(host)[0]) == "19 Feb 2027"
    kept = pd.DataFrame(rows, columns=header).dropna(subset="Task").fillna({"Above": 0})
    assert kept[["Task", "Above"]].values.tolist() == [["1", 0.1], ["2", 0.2], ["7", 0.3], ["9", 0]]


def test_an_import_never_points_a_row_at_another_task(tmp_path):
    wbs = [{"WBS": "A", "Most likely": 100, "From task": "2"}]
    book, file = plain_sheet(tmp_path, wbs), tmp_path / "a.xml"
    imported(book, project_file(file, project_task(1, 10), project_task(2, 10, 1)))
    renumbered = project_task(2, 10, Name="Work 1"), project_task(3, 10, 2, Name="Work 2")
    with pytest.raises(InputError, match=r'WBS!C2.*"Work 2" by an ID that .* to "Work 1"'):
        imported(book, project_file(file, *renumbered))
    write(book, {"WBS!C2": "Work 2"})
    assert "changed: 1 to 2 and 2 to 3" in imported(book, file)


def test_progress_comes_in_with_a_later_import(tmp_path):
    book, file = plain_sheet(tmp_path, [{"WBS": "1", "Most likely": 100}]), tmp_path / "a.xml"
    imported(book, project_file(file, project_task(1, 10)))
    progress = {"ActualStart": f"{MONDAY}T08:00:00", "RemainingDuration": "PT64H0M0S"}
    imported(
        book, project_file(file, project_task(1, 10, **progress), StatusDate="2027-01-08T17:00:00")
    )
    with FileHost(book) as host:
        assert planned(workflow.check(host)[0]) == "20 Jan 2027"


def test_an_import_names_a_range_that_its_task_has_outgrown(tmp_path):
    book, file = blank(tmp_path), tmp_path / "a.xml"
    imported(book, project_file(file, project_task(1, 10)))
    fill(book, "Schedule", "Name", {"Work 1": {"Min": 8, "Max": 15}})
    assert "correct these: Schedule!" in imported(book, project_file(file, project_task(1, 20)))


def test_the_command_imports_beside_plain_sheets_and_names_what_differs(tmp_path):
    book = plain_sheet(tmp_path, [{"WBS": "1", "Most likely": 100}])
    wrong = {"Start": "2027-02-01T08:00:00", "Name": "=1+1"}
    tasks = project_task(1, 5, Start=f"{MONDAY}T08:00:00"), project_task(2, 5, 1, **wrong)
    said = str(run("import-schedule", book, project_file(tmp_path / "a.xml", *tasks)))
    assert 'of 1 of 2 open tasks. Those that differ: "2 =1+1"' in said
    assert {"Finish", "Joint", "Rollup"} <= cmmc_xl.refresh(book).keys()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda f: project_file(f, project_task(1, 1, 2), project_task(2, 1, 1)), "loop: .*Work 1"),
        (lambda f: project_file(f, project_task(1, 1, 5)), r'line \d+: A predecessor of "Work 1"'),
        (
            lambda f: project_file(f, project_task(1, 1, Start="soon")),
            r'line \d+: "soon" is not a date',
        ),
        (lambda f: f.write_bytes(xer_file(f, [activity(1, 1)], []).read_bytes()[:-9]), "cut short"),
        (lambda f: f.write_text("<APIBusinessObjects/>"), "not the XML that Microsoft Project"),
        (lambda f: f.write_bytes(b"\xd0\xcf\x11\xe0"), "Save As > XML"),
        (lambda f: None, "cannot be read"),
    ],
)
def test_a_faulty_file_is_named_and_changes_nothing(tmp_path, make, words):
    before = (book := blank(tmp_path)).read_bytes()
    make(file := tmp_path / "plan")
    with pytest.raises(InputError, match=words):
        imported(book, file)
    assert book.read_bytes() == before


def test_no_entity_is_resolved(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hidden")
    file = project_file(tmp_path / "a.xml", project_task(1, 1, Name="&name;"))
    file.write_text(
        f'<!DOCTYPE Project [<!ENTITY name SYSTEM "{secret.as_uri()}">]>{file.read_text()}'
    )
    with pytest.raises(InputError, match="not the XML") as refused:
        read_file(file)
    assert "hidden" not in str(refused.value)


ODD = [
    "",
    "0",
    "-1",
    "7",
    "1e308",
    "nan",
    "9" * 12,
    "x",
    "0001-01-01T00:00:00",
    "9999-12-31 23:59",
    "PT99999999999H",
    "25:61",
]


@pytest.mark.parametrize("kind", ["xml", "xer"])
@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_is_read_or_refused(tmp_path, kind, seed):
    file, random, day = tmp_path / "plan", np.random.default_rng(seed), "2027-01-06T08:00:00"
    if kind == "xml":
        link = {"PredecessorUID": 1, "Type": 3, "LinkLag": 4800, "LagFormat": 7}
        more = {
            "PredecessorLink": link,
            "ConstraintType": 1,
            "ConstraintDate": day,
            "Start": day,
            "OutlineLevel": 2,
        }
        started = {
            "ActualStart": day,
            "Resume": day,
            "PercentComplete": 10,
            "RemainingDuration": "PT4H",
        }
        holiday = period(MONDAY, "2027-06-01") | {
            "Type": 5,
            "Period": 1,
            "MonthItem": 4,
            "MonthPosition": 1,
        }
        tasks = project_task(1, 5, **started), project_task(2, 1), project_task(3, 2, **more)
        project_file(file, *tasks, exceptions=[holiday], StatusDate=day)
    else:
        activities = [
            activity(1, 5, act_start_date=day),
            activity(2, 3, cstr_type="CS_MSOA", cstr_date=day),
        ]
        xer_file(file, activities, [(1, 2, "SS", 1)], "2027-01-07 08:00")
    parts = re.split(r"(\t|\||\n|<[^>]*>)", file.read_text("cp1252"))
    outcomes = set()
    for _ in range(120):
        damaged = [*parts]
        for place in random.integers(len(parts) // 2, size=random.integers(1, 3)):
            damaged[2 * place] = random.choice(ODD)
        file.write_text("".join(damaged), "cp1252")
        try:
            outcomes.add(bool(read_file(file).tasks))
        except InputError:
            outcomes.add(False)
    assert outcomes == {True, False}
