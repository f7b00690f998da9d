"""A model in one new folder reaches every report that serves models."""

import csv
import json
import os
import shutil
import subprocess
import sys

import openpyxl
import pytest

from cmmc_xl.analyses import MODELS, TABLES, TRACKED
from tests.support.needs import ROOT
from tests.support.pages import scripted, workbook

WBS = {"A1": "WBS", "B1": "From", "A2": "1", "B2": "Radar"}
QUOTES = {"A1": "Quote", "B1": "Price", "A2": "Radar", "B2": 100}


@pytest.fixture
def python(tmp_path):
    """Runs Python in a folder that has a copy of the package, with the toy model added."""
    shutil.copytree(ROOT / "cmmc_xl", tmp_path / "cmmc_xl")
    shutil.copytree(ROOT / "tests/support/quotes", tmp_path / "cmmc_xl/analyses/models/quotes")
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    return lambda *words: subprocess.check_output([sys.executable, *words], cwd=tmp_path, env=env)


def test_a_new_model_is_in_the_rollup_export_baseline_changes_and_basis(python, tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"WBS": WBS, "Quotes": QUOTES})
    python("-m", "cmmc_xl", "baseline", path)
    with scripted(path) as book:
        book["Quotes"]["B2"] = 150
    tables = json.loads(python("-m", "cmmc_xl", "refresh", path, "--json", "--add", "basis"))
    assert tables["Rollup"][-1]["P80"] == pytest.approx(150 * 1.8, rel=1e-3)
    moved = {(r["Project"], r["Cause"]): r["P80 change"] for r in tables["Changes"]}
    assert moved["Total", "Quoted prices"] == pytest.approx(50 * 1.8, rel=1e-3)
    assert moved["Radar", "Quoted prices"] == pytest.approx(50 * 1.8, rel=1e-3)
    basis = str(list(openpyxl.load_workbook(path)["Basis of estimate"].values))
    assert "Vendors' quotes" in basis
    assert "A vendor's quote." in basis

    python("-m", "cmmc_xl", "export", path, "trials.csv")
    with (tmp_path / "trials.csv").open(encoding="utf-8-sig") as file:
        totals = [float(row["Total"]) for row in csv.DictReader(file)]
    assert sum(totals) / len(totals) == pytest.approx(150 * 1.5)


def test_a_new_model_is_in_the_python_api(python):
    program = (
        "import cmmc_xl, pandas as pd;"
        "wbs = pd.DataFrame({'WBS': ['1'], 'From': ['Radar']});"
        "quotes = pd.DataFrame({'Quote': ['Radar'], 'Price': [100]});"
        "print(cmmc_xl.Rollup(wbs, quotes=quotes).total['mean'])"
    )
    assert float(python("-c", program)) == pytest.approx(150)


def test_a_baseline_keeps_every_table_that_an_estimate_can_rest_on():
    tracked = {each.spec for each in TRACKED}
    assert {spec for model in MODELS for spec in model.triggers} <= tracked
    move_no_estimate = {
        "Baseline",
        "Ground rules",
        "Added columns",
        "CER study",
        "Funding line",
        "Forms log",
        "Options",
        "Ranking",
        "Pooled models",
        "Pooled backtests",
    }
    assert {spec.name for spec in TABLES if spec not in tracked} == move_no_estimate
