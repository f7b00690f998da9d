"""Small schedules, and the files of scheduling programs. All are invented."""

import numpy as np
import pandas as pd

import cmmc_xl

MONDAY = "2027-01-04"
EXACT = {"reference_class": "none", "bounds": "absolute", "default_correlation": 0}


def task(name, duration, after=None, **more):
    cells = {"Task": name, "Duration": duration, "Predecessors": after}
    return cells | {header.replace("_", " "): value for header, value in more.items()}


def even(name, low, high, after=None, **more):
    return task(name, (low + high) / 2, after, Min=low, Max=high, Distribution="uniform", **more)


def schedule(*tasks, **options):
    frames = {n: pd.DataFrame(v) if isinstance(v, list) else v for n, v in options.items()}
    return cmmc_xl.Schedule(pd.DataFrame(tasks), **{"start_date": MONDAY, **EXACT, **frames})


def working_days(dates):
    """From `MONDAY` to the end of each."""
    return np.busday_count(MONDAY, np.array(dates, "datetime64[D]") + 1)


def dates_of(result):
    """Each open task's planned start and finish, as month and day."""
    rows = result.tasks.itertuples()
    return {row.Task: (f"{row.Start:%m-%d}", f"{row.Finish:%m-%d}") for row in rows}


def element(tag, children):
    if isinstance(children, list):
        return "".join(element(tag, each) for each in children)
    if isinstance(children, dict):
        children = "".join(element(*each) for each in children.items())
    return f"<{tag}>{children}</{tag}>\n"


def project_task(uid, days, *after, **more):
    links = [{"PredecessorUID": each, "Type": 1} for each in after]
    fields = {"UID": uid, "ID": uid, "Name": f"Work {uid}", "OutlineLevel": 1}
    return fields | {"Duration": f"PT{8 * days}H0M0S", "PredecessorLink": links} | more


def project_file(path, *tasks, exceptions=(), **about):
    calendar = {"UID": 1, "Name": "Standard", "Exceptions": {"Exception": [*exceptions]}}
    parts = {"StartDate": f"{MONDAY}T08:00:00", "CalendarUID": 1, **about}
    parts |= {"Calendars": {"Calendar": calendar}, "Tasks": {"Task": [*tasks]}}
    space = '<Project xmlns="http://schemas.microsoft.com/project">'
    path.write_text(element("Project", parts).replace("<Project>", space), "utf-8")
    return path


def activity(number, days, **more):
    names = {"task_id": number, "task_code": f"A-{number}", "task_name": f"Work {number}"}
    hours = {"target_drtn_hr_cnt": 8 * days, "remain_drtn_hr_cnt": 8 * days}
    return names | {"proj_id": 1, "clndr_id": 1} | hours | more


def xer_file(path, activities, links, data_date=f"{MONDAY} 08:00", **options):
    """Each link is a predecessor, a successor, a type and a lag in days."""
    week = "".join(
        f"(0||{day}()({'(0||0(f|16:00|s|08:00)())' if 1 < day < 7 else ''}))\x7f"
        for day in range(1, 8)
    )
    project = {"proj_id": 1, "clndr_id": 1, "plan_start_date": f"{MONDAY} 08:00"}
    headers = "pred_task_id", "task_id", "pred_type", "lag_hr_cnt"
    tables = {
        "PROJECT": [project | {"last_recalc_date": data_date}],
        "CALENDAR": [
            {"clndr_id": 1, "clndr_name": "Site", "clndr_data": f"(0||DaysOfWeek()({week}))"}
        ],
        "SCHEDOPTIONS": [{"proj_id": 1, **options}],
        "TASK": activities,
        "TASKPRED": [
            dict(zip(headers, (a, b, f"PR_{kind}", 8 * lag), strict=True), pred_proj_id=1)
            for a, b, kind, lag in links
        ],
    }
    lines = ["ERMHDR\t19.12"]
    for name, rows in tables.items():
        fields = [*{header: None for row in rows for header in row}]
        lines += [f"%T\t{name}", "\t".join(["%F", *fields])]
        lines += ["\t".join(["%R", *(str(row.get(field, "")) for field in fields)]) for row in rows]
    path.write_text("\r\n".join([*lines, "%E", ""]), "cp1252", newline="")
    return path
