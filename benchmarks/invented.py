"""Freshly invented inputs of every kind.

Most take how many times the usual number of rows to have, and how many times the factors.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.organisations import organisation
from cmmc_xl import workflow
from cmmc_xl.analyses import SETTINGS, TABLES
from cmmc_xl.analyses.core.family import Starter
from cmmc_xl.analyses.reports.starters import input_pages
from cmmc_xl.cells.addresses import column_letters
from cmmc_xl.cells.values import Formula
from cmmc_xl.host import Host
from cmmc_xl.inputs.declare import RAW, Column
from cmmc_xl.pages.drawing import draw
from cmmc_xl.pages.page import Cells, Page

Frames = dict[str, pd.DataFrame]

# Times as many rows (projects, programs, WBS rows, candidates), and times as many factors.
SIZES = {"usual": (1, 1), "10× rows": (10, 1), "10× factors": (1, 10)}
CMMC_TABLES = ("Factors", "Elicitation", "Past projects", "New projects")
OWN_SHEET = "Model"
"""The frame that stands for a sheet of the user's own formulas."""
BASE_YEAR = 2026

rng = np.random.default_rng()


def settings(**values: object) -> Frames:
    names = [name.replace("_", " ") for name in values]
    return {"Settings": pd.DataFrame({"Setting": names, "Value": [*values.values()]})}


def effort(rows: int, factors: int) -> Frames:
    t = organisation(rng, 16 * rows, 5 * rows, 12 * factors)
    return dict(zip(CMMC_TABLES, (*t[:3], t.new.drop(columns="Actual")), strict=True))


def defects(rows: int, factors: int) -> Frames:
    frames = effort(rows, factors)
    frames["Factors"]["Affects"] = np.resize(["Defects"] * 5 + ["Detection"], 12 * factors)
    past = frames["Past projects"]
    found = (past["Actual"] * rng.uniform(0.6, 0.9, len(past))).round()
    past = past.assign(Found=found, Slipped=(past["Actual"] - found).round())
    return frames | {"Past projects": past.drop(columns="Actual")}


def cer(rows: int, factors: int) -> Frames:
    frames, names = effort(rows, 1), {"Project": "Program", "Actual": "Cost"}
    data = frames["Past projects"][["Project", "Actual", "Size"]].rename(columns=names)
    programs = frames["New projects"][["Project", "Size"]].rename(columns=names)
    return {"CER data": data, "CER inputs": programs}


def study(rows: int, factors: int) -> Frames:
    row = {"Study": "Study", "Form": "power", "Constant": 400, "Slope": 0.8, "Low": 100}
    return {"CER study": pd.DataFrame([row | {"High": 10_000, "Runs": 10_000 * rows}])}


def ranges(count: int) -> dict[str, np.ndarray]:
    likely = rng.lognormal(5, 1, count)
    return {"Min": 0.8 * likely, "Most likely": likely, "Max": 1.7 * likely}


def wbs(rows: int, factors: int) -> Frames:
    codes = [f"{1 + i // 30}.{1 + i % 30:02}" for i in range(30 * rows)]
    return {"WBS": pd.DataFrame({"WBS": codes, **ranges(len(codes))})}


def hierarchy(rows: int, factors: int) -> Frames:
    """A subtotal above every ten rows, a total at the foot, and a risk register."""
    groups, lines = range(1, 3 * rows + 1), []
    for group in groups:
        parts = pd.DataFrame({"WBS": [f"{group}.{i:02}" for i in range(1, 11)], **ranges(10)})
        lines += [{"WBS": str(group), "Most likely": parts["Most likely"].sum()}]
        lines += parts.to_dict("records")
    total = sum(line["Most likely"] for line in lines) / 2
    risks = {"Risk": [f"Risk {group}" for group in groups], "WBS": [*map(str, groups)]}
    return {
        "WBS": pd.DataFrame([*lines, {"Name": "Total", "Most likely": total}]),
        "Risks": pd.DataFrame(risks | {"Probability": 0.3} | ranges(len(groups))),
    }


def phased(frames: Frames) -> Frames:
    """With each WBS row spread over some of 30 years."""
    count = len(frames["WBS"])
    timing = {
        "Appropriation": rng.choice(["RDT&E", "Procurement", "O&M"], count),
        "Start year": rng.integers(BASE_YEAR, BASE_YEAR + 20, count),
        "Years": rng.integers(1, 11, count),
        "Profile": rng.choice(["uniform", "Rayleigh", "bell"], count),
    }
    prices = settings(Base_year=BASE_YEAR, Inflation=0.02)
    return frames | {"WBS": frames["WBS"].assign(**timing)} | prices


def funding(rows: int, factors: int) -> Frames:
    return phased(wbs(rows, factors))


def program(rows: int, factors: int) -> Frames:
    frames = effort(rows, factors) | wbs(rows, factors)
    names = frames["New projects"]["Project"].tolist()
    modelled = {"WBS": [f"999.{i + 1:02}" for i in range(len(names))], "From": names, "Rate": 0.1}
    return frames | {"WBS": pd.concat([frames["WBS"], pd.DataFrame(modelled)])}


def past_estimates(count: int) -> Frames:
    estimates = rng.lognormal(6, 1, count)
    record = {"Estimate": estimates, "Actual": estimates * rng.lognormal(0.2, 0.3, count)}
    return {"Past estimates": pd.DataFrame({"Project": [f"E{i}" for i in range(count)], **record})}


def outside_view(rows: int, factors: int) -> Frames:
    return wbs(1, 1) | past_estimates(20 * rows)


def lots(items: int, bought: int, to_come: int) -> Frames:
    count = bought + to_come
    quantities = rng.integers(10, 50, (items, count))
    totals = 100 * quantities.cumsum(axis=1) ** 0.85
    actuals = np.diff(totals, prepend=0) * rng.lognormal(0, 0.05, totals.shape)
    actuals[:, bought:] = np.nan
    table = {
        "Item": np.repeat([f"Item {i}" for i in range(items)], count),
        "Year": np.tile(BASE_YEAR + np.arange(count) - bought, items),
    }
    return {"Lots": pd.DataFrame(table | {"Quantity": quantities.flat, "Actual": actuals.flat})}


def learning(rows: int, factors: int) -> Frames:
    return lots(3 * rows, 4, 6)


def formulas(cells: int, years: int) -> Frames:
    """A row of formulas spreads each uncertain amount over the years. Their totals are outputs."""
    amounts, growth = rng.lognormal(5, 1, cells), 1.02 ** np.arange(years)
    letters = [column_letters(2 + year) for year in range(years)]
    totals = [
        Formula(f"=SUM({letter}3:{letter}{cells + 2})", amounts.sum() * factor)
        for letter, factor in zip(letters, growth, strict=True)
    ]
    whole = Formula(f"=SUM(B2:{letters[-1]}2)", amounts.sum() * growth.sum())
    sheet = [[None, *(f"FY{BASE_YEAR + year}" for year in range(years))], [whole, *totals]]
    for row, amount in enumerate(amounts.tolist(), 3):
        spread = (Formula(f"=A{row}*1.02^{n}", amount * growth[n]) for n in range(years))
        sheet.append([amount, *spread])
    uncertain = {"Cell": [f"{OWN_SHEET}!A{3 + i}" for i in range(cells)], "Below": 0.1}
    uncertain |= {"Above": 0.4, "Name": [f"Amount {i}" for i in range(cells)]}
    outputs = {"Cell": [f"{OWN_SHEET}!A2", f"{OWN_SHEET}!B2:{letters[-1]}2"]}
    return {
        OWN_SHEET: pd.DataFrame(sheet, dtype=object),
        "Uncertain cells": pd.DataFrame(uncertain),
        "Output cells": pd.DataFrame(outputs | {"Name": ["Total", "By year"]}),
    }


def simulation(rows: int, factors: int) -> Frames:
    return formulas(20 * rows, 20)


def ranking(rows: int, factors: int) -> Frames:
    count = 20 * rows
    ranks = {f"Expert {i}": 1 + rng.permutation(count) for i in range(4)}
    return {"Ranking": pd.DataFrame({"Candidate": [f"C{i}" for i in range(count)], **ranks})}


def with_risks(frames: Frames, count: int) -> Frames:
    codes = frames["WBS"]["WBS"].to_numpy()
    names = [f"Risk {n}" for n in range(count)]
    falling = {"Risk": names, "WBS": rng.choice(codes, count), "Probability": 0.3}
    return frames | {"Risks": pd.DataFrame(falling | ranges(count))}


def with_mitigations(frames: Frames) -> Frames:
    risks = frames["Risks"]
    priced = {"Mitigation cost": risks["Most likely"] / 6, "Residual probability": 0.1}
    return frames | {"Risks": risks.assign(**priced)}


def mitigations(rows: int, factors: int) -> Frames:
    return with_mitigations(with_risks(funding(rows, 1), 10 * rows))


def with_options(frames: Frames, changes: Iterable[tuple[str, str | None, object]]) -> Frames:
    rows = [(f"Option {n}", *change) for n, change in enumerate(changes)]
    return frames | {"Options": pd.DataFrame(rows, columns=["Option", "Item", "Column", "Value"])}


def changes_of_rows(wbs: pd.DataFrame, count: int) -> Iterator[tuple[str, str, object]]:
    for number in range(count):
        row = wbs.iloc[number % len(wbs)]
        ways = {"Max": row["Max"] * 2, "Include": "no", "Start year": row["Start year"] + 1.0}
        column = [*ways][(number + number // len(wbs)) % len(ways)]
        yield row["WBS"], column, ways[column]


def options(rows: int, factors: int) -> Frames:
    frames = funding(rows, 1)
    return with_options(frames, changes_of_rows(frames["WBS"], 3))


def under_way(rows: int, factors: int) -> Frames:
    """With three years closed, and a funding line."""
    frames = funding(rows, 1)
    years = range(BASE_YEAR, BASE_YEAR + 30)
    line = {"Year": years, "Amount": frames["WBS"]["Max"].sum() / 20}
    prices = settings(Base_year=BASE_YEAR, Inflation=0.02, Actuals_through=BASE_YEAR + 2)
    return frames | {"Funding line": pd.DataFrame(line)} | prices


def earned(rows: int, factors: int) -> Frames:
    """Two years' history of a three-year plan, for five elements."""
    months, elements = np.arange(1, 37), []
    dates = pd.date_range(f"{BASE_YEAR}-01-01", periods=len(months), freq="ME").strftime("%F")
    for number in range(5 * rows):
        planned = months * rng.lognormal(3, 1)
        done = np.where(months <= 24, planned * rng.uniform(0.8, 1), np.nan)
        history = {"PV": planned, "EV": done, "AC": done * rng.uniform(1, 1.3), "BAC": planned[-1]}
        elements.append(pd.DataFrame({"Date": dates, "WBS": f"Part {number}", **history}))
    return {"Earned value": pd.concat(elements)}


def network(count: int) -> list[tuple[str, int, int, int, list[str]]]:
    """Each task's ID, its three durations and its predecessors."""
    tasks = []
    for number in range(count):
        likely = int(rng.integers(5, 40))
        earlier = rng.integers(max(number - count // 10, 0), number, 2) if number else []
        ends = round(likely * rng.uniform(0.7, 0.95)), round(likely * rng.uniform(1.2, 2))
        tasks.append((f"T{number}", ends[0], likely, ends[1], sorted({f"T{n}" for n in earlier})))
    return tasks


def task_table(tasks: Iterable[tuple[str, int, int, int, list[str]]]) -> pd.DataFrame:
    rows = [(*task[:4], ", ".join(task[4])) for task in tasks]
    return pd.DataFrame(rows, columns=["Task", "Min", "Duration", "Max", "Predecessors"])


def schedule(rows: int, factors: int) -> Frames:
    """100 tasks, and a WBS whose rows each last as long as one of them."""
    tasks, costs = task_table(network(100 * rows)), wbs(min(rows, 10), 1)["WBS"]
    own = rng.choice(tasks["Task"], len(costs))
    timed = costs.assign(**{"From task": own, "To task": own, "Time-dependent": 0.6})
    dated = settings(Start_date=f"{BASE_YEAR}-01-05", Base_year=BASE_YEAR, Inflation=0.02)
    return {"Schedule": tasks, "WBS": timed} | dated


def with_delays(frames: Frames) -> Frames:
    risks = frames["Risks"]
    tasks = rng.choice(frames["Schedule"]["Task"], len(risks))
    return frames | {"Risks": risks.assign(Task=tasks, Delay=20)}


def write(path: Path, frames: Frames) -> None:
    specs = {spec.name: spec for spec in TABLES}
    tables = {
        specs[name]: {
            Column(header, RAW, ""): column.astype(object).where(column.notna(), None).tolist()
            for header, column in frame.items()
        }
        for name, frame in frames.items()
        if name not in (OWN_SHEET, "Settings")
    }
    own = []
    if OWN_SHEET in frames:
        cells = Cells("", frames[OWN_SHEET].to_numpy().tolist(), "A1", [["plain"]])
        own.append(Page(OWN_SHEET, "", "", [12], [cells], role="input"))
    known = {setting.header: setting for setting in SETTINGS}
    given = frames["Settings"].to_numpy().tolist() if "Settings" in frames else []
    starter = Starter([], tables, {known[name]: value for name, value in given}, own)
    path.write_bytes(draw(input_pages(starter)))


_REVISIONS = {
    "New projects": ["Size", "F0"],
    "Elicitation": ["Min"],
    "Past projects": ["Actual"],
    "CER data": ["Cost"],
    "CER inputs": ["Size", "Weight"],
    "WBS": ["Min"],
    "Risks": ["Probability"],
    "Correlations": ["Correlation"],
    "Uncertain cells": ["Below"],
    "Lots": ["Actual"],
    "Learning curves": ["First unit"],
    "Indices": ["Raw"],
}


def revise(host: Host) -> None:
    """Change the last number of a column for each cause that the workbook has."""
    for name, grid in workflow.read(host).grids.items():
        for column, header in enumerate(grid.rows[0]):
            if str(header).partition(" (")[0] not in _REVISIONS.get(name, ()):
                continue
            cells = [(row, line[column]) for row, line in enumerate(grid.rows)]
            for row, value in [cell for cell in cells if isinstance(cell[1], float)][-1:]:
                revised = (value + 1) % 4 if header == "F0" else value * 0.9
                host.write(grid.origin.cell(row, column), [[revised]])
