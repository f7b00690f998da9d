"""Two offices' tables are read in place and taken to a budget. Their cells are never edited."""

import json
import math
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest
from scipy import stats

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cli import main
from cmmc_xl.workflow.marking import mark_uncertain
from tests.support import offices
from tests.support.distributions import trigen
from tests.support.offices import LOTS, SHARES, index
from tests.support.package import BOOKKEEPING, changed_parts, parts, structural_faults
from tests.support.program import on_file

SOURCES = ("Table", "Location", "Column", "Your header", "Your entry", "Read as")


class Analyst:
    """Runs commands on one workbook, and types only on our sheets."""

    def __init__(self, path, capsys):
        self.path, self.capsys = path, capsys

    def run(self, command, *arguments, fails=False):
        status = main([command, str(self.path), *arguments])
        said = "".join(self.capsys.readouterr())
        assert status == int(fails), said
        return said

    def refresh(self):
        assert main(["refresh", str(self.path), "--json"]) == 0, self.capsys.readouterr().err
        return json.loads(self.capsys.readouterr().out)

    def type(self, table, *rows, at=None):
        """From the table's row `at`, counted from 1, or else its first empty one."""

        def fill(host):
            area = host.outline().tables[f"CMMC_{table}"]
            headers, *body = host.read(area)
            first = at or 1 + sum(row[0] is not None for row in body)
            for down, row in enumerate(rows, first):
                for header, value in row.items():
                    host.write(area.cell(down, headers.index(header)), [[value]])

        on_file(fill, self.path)

    def map(self, *rows):
        self.type("Sources", *(dict(zip(SOURCES, row, strict=False)) for row in rows))

    def set(self, name, value):
        rows = on_file(lambda host: host.read(host.outline().tables["CMMC_Settings"]), self.path)
        names = [row[0] for row in rows]
        self.type("Settings", {"Value": value}, at=names.index(name))


def by(rows, *headers):
    return {next(filter(None, (row[header] for header in headers))): row for row in rows}


def triangle(low, mode, high):
    return stats.triang((mode - low) / (high - low), low, high - low)


def correlated(count, rank_correlation=0.3, trials=200_000):
    """Uniform draws from a Gaussian copula, made with none of our code."""
    rho = 2 * math.sin(math.pi * rank_correlation / 6)
    normal = np.random.default_rng(0).standard_normal((count + 1, trials))
    return stats.norm.cdf(rho**0.5 * normal[0] + (1 - rho) ** 0.5 * normal[1:])


def then_year(appropriation, year):
    return index(appropriation, year, weighted=True) / index(appropriation, 2026)


def lot_costs(first_unit, lots=LOTS):
    totals = first_unit * np.cumsum([0, *lots.values()]) ** (1 + math.log2(0.9))
    return dict(zip(lots, np.diff(totals), strict=True))


def heron_by_year(duration=36, per_productivity=1 / 160, first_unit=2400, risks=(0, 0, 0)):
    """By appropriation and year. The risks fall on the pods, the tests and the software."""
    totals = {
        "1.1": duration * 420,
        "1.2": 120_000 * 24 * per_productivity + risks[2],
        "1.3": 12 * 650 + risks[1],
    }
    costs = {
        ("RDT&E", 2027 + n): sum(total * SHARES[code][n] for code, total in totals.items())
        for n in range(3)
    }
    lots = lot_costs(1)
    for year, cost in lots.items():
        costs["Procurement", year] = 1.08 * cost * (first_unit + risks[0] / sum(lots.values()))
    return costs | {("O&M", year): 24 * 55 + 300 for year in range(2033, 2037)}


DURATION, PRODUCTIVITY, FIRST_UNIT = (30, 36, 48), (110, 160, 190), (2000, 2400, 3300)
RISKS = [(0.4, 4000), (0.7, 1500), (0.1, 3000)]


def heron_trials():
    draws = correlated(6)
    return heron_by_year(
        triangle(*DURATION).ppf(draws[0]),
        1 / triangle(*PRODUCTIVITY).ppf(1 - draws[1]),  # Bad goes with bad.
        triangle(*FIRST_UNIT).ppf(draws[2]),
        [cost * (draw > 1 - chance) for (chance, cost), draw in zip(RISKS, draws[3:], strict=True)],
    )


@pytest.fixture
def heron(tmp_path, capsys):
    analyst = Analyst(offices.heron(tmp_path / "heron.xlsx"), capsys)
    before = parts(analyst.path)
    analyst.run("attach", "--template", "lifecycle")
    analyst.set("Base year", 2026)
    analyst.set("Reference class", "none")
    analyst.map(
        ("WBS", "LCCE", "Most likely", "Total"),
        ("Risks", "Risk Register"),
        ("Indices", "Inflation"),
        ("Past estimates", "Past Programs", "Estimate", "MS B Estimate (TY$M)"),
        ("Past estimates", None, "Actual", "Final Cost (TY$M)"),
    )
    questions = analyst.run("check", fails=True)
    analyst.map(
        ("Risks", None, "Include", "Status"),
        ("Risks", None, None, "Likelihood", "High", "70%"),
        ("Risks", None, None, "Likelihood", "Medium", "40%"),
        ("Risks", None, None, "Likelihood", "Low", "10%"),
    )
    analyst.run("add-sheet", "Uncertain cells")
    on_file(mark_uncertain, analyst.path, [Area.parse(f"C{n}", "Inputs") for n in (5, 8, 11)])
    ranges = (DURATION, PRODUCTIVITY, FIRST_UNIT)
    rows = ({"Min": low, "Max": high, "Bounds": "absolute"} for low, _, high in ranges)
    analyst.type("UncertainCells", *rows, at=1)
    return SimpleNamespace(analyst=analyst, before=before, questions=questions)


def owners_edit(analyst, sheet, cell, value):
    on_file(lambda host: host.write(Area.parse(cell, sheet), [[value]]), analyst.path)


def moved_by(results, estimate="Total"):
    rows = (row for row in results["Changes"] if row["Project"] == estimate)
    return {row["Cause"]: row["Budget change"] for row in rows if abs(row["Budget change"]) > 1e-6}


def test_a_model_in_formulas_becomes_a_budget_by_year(heron):
    assert 'map Include to "Status"' in heron.questions
    assert heron.questions.count('Your entry "Medium"') == 1
    analyst = heron.analyst
    results = analyst.refresh()

    point = heron_by_year()
    mean = heron_by_year(
        np.mean(DURATION),
        triangle(*PRODUCTIVITY).expect(lambda x: 1 / x),
        np.mean(FIRST_UNIT),
        [chance * cost for chance, cost in RISKS],
    )
    *years, total = results["Funding"]
    assert [(row["Appropriation"], row["Year"]) for row in years] == list(point)
    trials = heron_trials()
    totals = sum(trials.values())
    budget = np.quantile(totals, 0.8)
    near = np.abs(totals - budget) < 300
    for row, place in zip(years, point, strict=True):
        assert row["Point estimate"] == pytest.approx(point[place])
        assert row["Mean"] == pytest.approx(mean[place], rel=1e-4)
        allocated = np.broadcast_to(trials[place], near.shape)[near].mean()
        assert row["Allocated"] == pytest.approx(allocated, rel=0.01)
        assert row["Then-year"] == pytest.approx(row["Allocated"] * then_year(*place), rel=0.003)
    assert total["Allocated"] == pytest.approx(budget, rel=0.002)
    assert total["Then-year"] == pytest.approx(sum(row["Then-year"] for row in years))
    inflated = sum(amounts * then_year(*place) for place, amounts in trials.items())
    assert total["Then-year"] == pytest.approx(np.quantile(inflated, 0.8), rel=0.002)

    rows = by(results["Rollup"], "WBS", "Name")
    assert "Export licence is late" not in rows
    assert rows["Total"]["CV"] == pytest.approx(totals.std() / totals.mean(), rel=0.02)
    assert rows["2.2"]["Allocated"] == pytest.approx(0.08 * rows["2.1"]["Allocated"])
    absolute, independent = results["RollupBounds"][1], results["RollupCases"][1]
    assert absolute["Budget"] == pytest.approx(total["Allocated"])
    assert independent["CV"] < 0.85 * rows["Total"]["CV"]
    ratios = [actual / estimate for _, _, estimate, _, actual in offices.HISTORY]
    assert (
        1.045 < results["OutsideView"][0]["P50"] < stats.gmean(ratios)
    )  # Beside the public 1.045.

    brief = openpyxl.load_workbook(analyst.path)["Brief"]
    assert any(f"${total['Allocated']:,.0f}K" in str(c) for row in brief.values for c in row)
    analyst.run("baseline", "--name", "PDR")
    assert moved_by(analyst.refresh()) == {}
    assert changed_parts(heron.before, parts(analyst.path)) <= BOOKKEEPING
    assert structural_faults(analyst.path) == []


def test_changes_to_the_model_are_explained(heron):
    analyst = heron.analyst
    analyst.run("baseline", "--name", "PDR")

    analyst.type("UncertainCells", {"Most likely": 42}, at=1)
    results = analyst.refresh()
    assert list(moved_by(results)) == ["Uncertain cells"]
    assert by(results["ElementChanges"], "Element")["1.1 SE/PM"]["Point change"] == 6 * 420

    analyst.type("UncertainCells", {"Most likely": None}, at=1)
    owners_edit(analyst, "Inputs", "C10", 14)
    assert moved_by(analyst.refresh()) == {"WBS rows": pytest.approx(2 * 650)}

    owners_edit(analyst, "Inputs", "C10", 12)
    owners_edit(analyst, "Production", "D4", 18)
    results = analyst.refresh()
    assert list(moved_by(results)) == ["WBS rows"]
    more = lot_costs(2400, LOTS | {2032: 18})[2032] - lot_costs(2400)[2032]
    elements = by(results["ElementChanges"][::-1], "Element")
    assert elements["2.0 Production"]["Point change"] == pytest.approx(1.08 * more)
    assert elements["3.1 Pod support"]["Change"] == pytest.approx(6 * 55 * 4)


DEPOT = {"Surveys": 0.85, "Detailed design": 3.1, "Hangar": 17.98, "Apron": 5.58}
DEPOT |= {"Utilities": 2.45, "Supervision at 6%": 0.06 * 26.01}


def test_point_estimates_get_their_ranges_and_years_from_our_tables(tmp_path, capsys):
    analyst = Analyst(offices.depot(tmp_path / "depot.xlsx"), capsys)
    before = parts(analyst.path)
    analyst.run("attach", "--template", "lifecycle")
    analyst.set("Base year", 2026)
    analyst.set("Inflation", "3%")
    analyst.set("Reference class", "none")
    analyst.map(("WBS", "Estimate"))
    question = analyst.run("check", fails=True)
    assert '"All figures at 2024 prices" names other prices' in question
    assert "Added columns" in question

    analyst.run("add-sheet", "Added columns")
    building = {"Table": "WBS", "Appropriation": "Construction", "Start year": 2028, "Years": 2}
    analyst.type(
        "AddedColumns",
        {"Table": "WBS", "Below": "10%", "Above": "30%", "Price year": 2024},
        {"Table": "WBS", "Row": "Hangar", "Above": "50%"},
        {"Table": "WBS", "Row": "Design", "Appropriation": "Planning", "Start year": 2027},
        building | {"Row": "Subtotal construction"},
        building | {"Row": "Supervision at 6%"},
    )
    assert '"Design" is left out' in analyst.run("check", fails=True)
    analyst.type("AddedColumns", {"Row": "Subtotal design"}, at=3)
    results = analyst.refresh()

    points = np.array([*DEPOT.values()]) * 1.03**2
    shapes = [trigen(0.9, 1, 1.5 if name == "Hangar" else 1.3) for name in DEPOT]
    means = points * [shape.mean() for shape in shapes]
    draws = np.array([shape.ppf(draw) for shape, draw in zip(shapes, correlated(6), strict=True)])
    draws[5] *= points[2:5] @ draws[2:5] / points[2:5].sum()  # Supervision is 6% of construction.
    means[5] = points[5] * draws[5].mean()
    *years, total = results["Funding"]
    assert total["Allocated"] == pytest.approx(np.quantile(points @ draws, 0.8), rel=0.004)
    shares = {
        ("Planning", 2027): [1, 1, 0, 0, 0, 0],
        ("Construction", 2028): [0, 0, 0.5, 0.5, 0.5, 0.5],
        ("Construction", 2029): [0, 0, 0.5, 0.5, 0.5, 0.5],
    }
    for row, (place, share) in zip(years, shares.items(), strict=True):
        assert (row["Appropriation"], row["Year"]) == place
        assert row["Point estimate"] == pytest.approx(points @ share)
        assert row["Mean"] == pytest.approx(means @ share, rel=3e-4)
        inflated = row["Allocated"] * 1.03 ** (place[1] - 2026)
        assert row["Then-year"] == pytest.approx(inflated, rel=0.003)

    analyst.run("baseline")
    analyst.type("AddedColumns", {"Start year": 2029}, {"Start year": 2029}, at=4)
    results = analyst.refresh()
    assert moved_by(results) == {}
    slip = 0.03 * sum(row["Then-year"] for row in years[1:])
    assert moved_by(results, "Then-year total") == {"Phasing": pytest.approx(slip, rel=0.003)}
    assert changed_parts(before, parts(analyst.path)) <= BOOKKEEPING
