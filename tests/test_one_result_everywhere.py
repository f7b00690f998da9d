"""On random workbooks of every kind, each figure and caution is the same wherever it appears."""

import random
from typing import NamedTuple

import pandas as pd
import pytest

import cmmc_xl
from cmmc_xl import udfs, workflow
from cmmc_xl.hosts.file import FileHost
from tests.support import deck, simulation
from tests.support.calls import packed
from tests.support.models import rows_of, small, workbook
from tests.support.results import Results, assert_says, figure_after, run, shown, shown_chance


class Case(NamedTuple):
    """A workbook, the same inputs in Python, and the table that has its leading estimate."""

    path: object
    python: object
    row: object
    """From the tables of --json: its P50, its budget, its mean, and the chance of its limit."""
    name: str


def settings_sheet(options):
    rows = [[name.replace("_", " "), value] for name, value in options.items()]
    return [["Setting", "Value"], *rows, ["Reports", "basis"]]


def common(rng):
    confidence = rng.choice([0.6, 0.8, 0.9])
    return {"confidence": confidence, "trials": rng.choice([1000, 2048]), "seed": rng.randrange(99)}


def lumpy_range(rng, scale):
    """Min, Most likely, Max and Probability: fixed, ranged, or a risk that is often even money."""
    likely = rng.randrange(1, 40) * scale
    ends = rng.choice([(None, None), (0.8 * likely, 1.7 * likely)])
    return [ends[0], likely, ends[1], rng.choice([None, None, 0.5, 0.25, 0.2, 0.004])]


def wbs_case(rng, path):
    scale = rng.choice([0.05, 1, 250])
    rows = [[str(n), *lumpy_range(rng, scale)] for n in range(2, rng.randrange(4, 7))]
    rows.append(["1", None, 10 * scale, None, None])
    wbs = pd.DataFrame(rows, columns=["WBS", "Min", "Most likely", "Max", "Probability"])
    options = common(rng) | {"cost_unit": "$K", "funded_amount": rng.randrange(10, 90) * scale}
    workbook(path, {"WBS": wbs, "Settings": settings_sheet(options)})

    def row(tables, level):
        total = tables["Rollup"][-1]
        assert total["Allocated"] == total[level] == tables["RollupCases"][0]["Budget"]
        return (
            total["P50"],
            total[level],
            total["Mean"],
            tables["RollupBounds"][0]["Funded percentile"],
        )

    return options, Case(path, cmmc_xl.Rollup(wbs, **options), row, "Total")


def output_case(rng, path):
    scale = rng.choice([0.05, 1, 250])
    cells = [[f"M!A{n}", f"Input {n}", *lumpy_range(rng, scale)] for n in (1, 2, 3)]
    options = common(rng)
    sheets = {
        "M": {"A1": 1, "A2": 1, "A3": 1, "A4": ("=A1+2*MAX(A2,A3)", 3)},
        "Uncertain cells": simulation.grid(
            ["Cell", "Name", "Min", "Most likely", "Max", "Probability"], *cells
        ),
        "Output cells": simulation.grid(
            ["Cell", "Name", "Budget"], ["M!A4", "Cost", rng.randrange(10, 90) * scale]
        ),
        "Settings": simulation.grid(*settings_sheet(options)),
    }
    simulation.workbook(path, sheets)

    def row(tables, level):
        [output] = tables["Outcomes"]
        return output["P50"], output[level], output["Mean"], output["Chance"]

    return options, Case(path, cmmc_xl.Simulation(path), row, "Cost")


def project_case(rng, path):
    sheets = small()
    sheets["New projects"].loc[0, ["Size", "Budget"]] = (
        rng.choice([20, 100, 900]),
        rng.randrange(500, 4000),
    )
    options = common(rng) | {"method": rng.choice(["calibrated", "bootstrap", "classic"])}
    workbook(path, sheets | {"Settings": settings_sheet(options)})
    *tables, projects = sheets.values()

    def row(tables, level):
        summary = tables["Summary"][0]
        [own] = (r for r in tables["Percentiles"][:3] if r["Method"] == options["method"])
        assert (own["P50"], own[level]) == (summary["Median"], summary["At confidence"])
        grids = workflow.read(FileHost(path)).grids
        arguments = [packed(grids[name]) for name in sheets]
        settings = packed(grids["Settings"])
        assert udfs.CmmcPercentile(*arguments, "N1", level, settings) == [[own[level]]]
        assert udfs.CmmcProbability(*arguments, "N1", summary["Budget"], settings) == [
            [summary["Within budget"]]
        ]
        return own["P50"], own[level], own["Mean"], summary["Within budget"]

    return options, Case(path, cmmc_xl.Study(*tables, **options).forecast(projects), row, "N1")


def cer_case(rng, path):
    weights = [rng.uniform(10, 90) for _ in range(rng.randrange(1, 8))]
    rows = [[f"P{n}", 30 * w**0.8 * rng.lognormvariate(0, 0.25), w] for n, w in enumerate(weights)]
    data = pd.DataFrame(rows, columns=["Program", "Cost", "Weight"])
    programs = pd.DataFrame({"Program": ["New"], "Weight": [rng.choice([50, 2000])]})
    options = {"confidence": common(rng)["confidence"]}
    workbook(path, {"CER data": data, "CER inputs": programs, "Settings": settings_sheet(options)})

    def row(tables, level):
        [own] = (each for each in tables["CERs"] if each["Recommended"])
        grids = workflow.read(FileHost(path)).grids
        header, *rows = udfs.CmmcCer(
            *(packed(grids[n]) for n in ("CER data", "CER inputs", "Settings"))
        )
        assert own["At confidence"] in [cells[header.index("At confidence")] for cells in rows]
        return own["P50"], own["At confidence"], own["Mean"], None

    return options, Case(path, cmmc_xl.Cer(data, programs, **options), row, "New")


def lot_case(rng, path):
    bought = rng.randrange(1, 5)
    rows = [["Radio", 2020 + n, 10, 900 * 0.85**n * rng.uniform(0.9, 1.1)] for n in range(bought)]
    rows += [["Radio", 2030 + n, rng.randrange(5, 40), None] for n in range(3)]
    lots = pd.DataFrame(rows, columns=["Item", "Year", "Quantity", "Actual"])
    options = common(rng)
    workbook(path, {"Lots": rows_of(lots), "Settings": settings_sheet(options)})
    curves = cmmc_xl.LearningCurves(lots, **options)

    def row(tables, level):
        [fit] = tables["LearningFits"]
        return fit["P50"], fit["At confidence"], curves.trials["Radio"].mean(), None

    return options, Case(path, curves, row, "Radio")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("make", [wbs_case, output_case, project_case, cer_case, lot_case])
def test_each_figure_and_caution_is_the_same_wherever_it_appears(make, seed, tmp_path):
    options, case = make(random.Random(seed), tmp_path / "a.xlsx")
    level = f"P{options['confidence'] * 100:.0f}"
    results = Results(case.path)
    median, budget, mean, chance = case.row(results.json, level)
    for name, rows in results.json.items():
        assert (
            name == "Run" or not rows or results.table(name) == [pytest.approx(row) for row in rows]
        )

    tiles = results.tiles()
    assert [tiles["P50"], tiles[f"Budget at {level}"], tiles["Mean"]] == pytest.approx(
        [median, budget, mean], rel=1e-12
    )
    in_python = case.python.percentiles([50, 100 * options["confidence"]]).loc[case.name]
    assert in_python.tolist() == pytest.approx([median, budget], rel=1e-12)

    finding = results.text("finding")
    assert_says("no more than", finding, budget)
    assert_says("point estimate of", finding, tiles["Point estimate"])
    said, decimals = figure_after("no more than", finding)
    reserve = tiles[f"Reserve to {level}"]
    assert said == pytest.approx(shown(tiles["Point estimate"], decimals) + reserve)
    assert_says("(?:reserve of|less)", finding, abs(reserve))
    tile_format = results.host.number_formats(results.area("tiles"))[1][0]
    assert len(tile_format.partition(".")[2]) == decimals or not budget
    assert chance is None or f" is {shown_chance(chance)}." in finding
    assert_says(level, results.label("Budget"), budget)
    assert_says("P50", results.label("Median"), median)
    curve = {row["Probability"]: row["Estimate"] for row in results.table("BriefCurve")}
    assert [curve[0.5], curve[options["confidence"]]] == pytest.approx([median, budget], rel=1e-12)

    basis = results.cells("document", beside="BasisLayout")
    assert [words for label, words, *_ in basis if label == "Finding"] == [finding]
    own = next(row for row in basis if row[0] == case.name)
    assert own[3:5] == pytest.approx([median, budget], rel=1e-12)
    headline = run("refresh", case.path).splitlines()
    assert headline[0].startswith(finding)

    cautions = results.cautions
    assert case.python.cautions == cautions
    assert [words for label, words, *_ in basis if label == "Caution"] == cautions
    assert [line[9:] for line in headline if line.startswith("Caution: ")] == cautions
    assert results.text("cautions").startswith(cautions[0] if cautions else "None.")
    assert all(caution in repr(case.python) for caution in cautions)
    assert "<table" in case.python._repr_html_()

    cover, curve_slide, *others = deck.deck_of(case.path).slides
    assert finding.startswith(cover.shapes.title.text)
    assert_says("(?:reserve of|less)", deck.words(cover), abs(reserve))
    shown_tiles = dict(deck.table(curve_slide))
    for label in ("P50", f"Budget at {level}", "Mean", "Point estimate"):
        assert_says("is", f"is {shown_tiles[label]}", tiles[label])
    plotted = deck.charts(curve_slide)[0]._chartSpace.xpath("(//c:xVal)[1]//c:v")
    assert [float(each.text) for each in plotted] == pytest.approx([*curve.values()], rel=1e-12)
    assert all(caution in deck.words(others[-1]) for caution in cautions)
