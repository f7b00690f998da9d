"""The manual's examples run, and what is generated is current."""

import os
import re
import subprocess
import sys

import openpyxl
import pytest

from docs import build
from docs.following import follow
from tests.support.needs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def programs(page):
    return [block for block in blocks(page, "python") if "import cmmc_xl" in block]


@pytest.mark.parametrize("page", [PAGES[0], *build.GUIDES], ids=lambda page: page.name)
def test_the_commands_run_and_the_figures_are_true(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert follow(page) == []


def test_a_figure_that_is_wrong_is_caught(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs/guides/schedule.md").read_text("utf-8")
    (page := tmp_path / "a.md").write_text(text.replace("18 Sep 2028", "19 Sep 2028"), "utf-8")
    assert len(follow(page)) == 2


def test_the_manual_stays_short():
    pages = [page for page in PAGES if page.name != "reference.md"]
    assert sum(len(page.read_text("utf-8").split()) for page in pages) <= 24_000


@pytest.mark.parametrize("page", [*filter(programs, PAGES)], ids=lambda page: page.name)
def test_the_programs_print_what_their_comments_say(page, capsys):
    for program in programs(page):
        capsys.readouterr()
        exec(program, {})
        said = re.findall(r"^print\(.*\)  # (.*)", program, re.M)
        assert said, "A program shows what it prints, in a comment after a print."
        assert set(said) <= set(capsys.readouterr().out.splitlines())


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text("utf-8") == build.reference()


def cells(path):
    sheets = (s for s in openpyxl.load_workbook(path, data_only=True) if s.title != "Run record")
    found = ((s.title, c) for s in sheets for row in s.iter_rows() for c in row)
    return {(title, c.coordinate): c.value for title, c in found if c.value is not None}


def close(value):
    """Another processor may round the last digits otherwise."""
    return pytest.approx(value, rel=1e-4, abs=1e-6) if type(value) in (int, float) else value


def test_the_workbooks_are_current(tmp_path):
    build.workbooks(tmp_path)
    kept = sorted(build.WORKBOOKS.glob("[!~]*.xlsx"))
    assert [path.name for path in kept] == sorted(path.name for path in tmp_path.iterdir())
    for path in kept:
        fresh = {at: close(value) for at, value in cells(tmp_path / path.name).items()}
        assert cells(path) == fresh, path.name


def test_a_wheel_runs_outside_the_checkout(tmp_path):
    run = [sys.executable, "-m"]
    subprocess.run(
        [*run, "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    [wheel] = tmp_path.glob("*.whl")
    subprocess.run([*run, "zipfile", "-e", wheel, tmp_path / "site"], check=True)
    code = (
        "import cmmc_xl.cli as c; c.main(['demo']); c.main(['install', '--to', 'a.xlam']); print(c)"
    )
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=env, text=True)
    assert "80% range" in said
    assert "site" in said.splitlines()[-1]
    assert (tmp_path / "a.xlam").exists()
