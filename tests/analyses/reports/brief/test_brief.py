import re
from itertools import pairwise

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmmc_xl import workflow
from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.phrases import rounded_to_add_up
from cmmc_xl.analyses.core.summary import Mark
from cmmc_xl.analyses.reports.brief.pages import summary_pages
from cmmc_xl.analyses.reports.changes.baseline import baseline_page
from tests.support.pages import scripted
from tests.support.program import example, inputs_of, on_file, row, settings, three, workbook
from tests.support.results import Results


def blocks(tables, cautions=()):
    inputs = inputs_of(tables)
    inputs.cautions.update(dict.fromkeys(cautions))
    (page,) = summary_pages(inputs, ["Rollup"])
    return {b.name: [[c for c in r if c] for r in b.values if any(r)] for b in page.blocks}, page


def test_the_finding_and_the_marks_are_the_triangles_own_figures():
    # Triangle (80, 100, 180) has a P50 of 116.754 and a P80 of 140, and 55% of it is below 120.
    chosen = settings(Bounds="absolute", Unit="$K", Funded_amount=120)
    shown, page = blocks({"WBS": [three("1", 80, 100, 180)], "Settings": chosen})
    assert shown["finding"][0][0] == (
        "With 80% confidence, the total is no more than $140K: the point estimate of $100K plus "
        "a reserve of $40K. The chance of staying within the funded amount of $120K is 55%. "
        "That amount is $20K short of the P80."
    )
    labels = [series.table.rows[0][2] for series in page.charts[0].series[1:]]
    assert labels == ["P80 $140K", "P50 $117K", "Point estimate $100K", "Funded $120K"]


def test_the_elements_under_a_single_root_add_up_as_they_are_rounded():
    wbs = [row(f"1.{n}", Name=f"Part {n}", Most_likely=100.4) for n in range(1, 11)]
    _, *elements, total = blocks({"WBS": wbs})[0]["panels"]
    assert elements[-1][0] == "4 other elements"
    assert total[:2] == ["Total", "1,004"]
    assert sum(float(line[1]) for line in elements) == 1004


def test_it_says_what_moved_since_the_baseline():
    kept = baseline_page(inputs_of({"WBS": [row("1", Most_likely=100)]}), "PDR")[0]
    tables = {"WBS": [row("1", Most_likely=350)], "Baseline": kept.tables[0].records()}
    lines = [line[:2] for line in blocks(tables)[0]["panels"]]
    assert lines == [["Moved since PDR"], ["WBS rows", "+250"], ["Net change", "+250"]]


def test_cautions_that_do_not_fit_are_counted():
    cautions = [f"Caution {n} " + "is long " * 30 for n in range(5)]
    [[said]] = blocks({"WBS": [three("1", 50, 100, 300)]}, cautions)[0]["cautions"]
    assert "Caution 1" in said
    assert said.endswith("Run record lists 3 further cautions.")


@pytest.mark.parametrize("name", ["effort", "defects", "cer", "program", "lifecycle", "model"])
def test_a_new_workbook_of_any_kind_opens_on_its_brief(tmp_path, name):
    on_file(workflow.refresh, path := workbook(tmp_path, name))
    book = openpyxl.load_workbook(path, data_only=True)
    assert book.sheetnames[0] == book.active.title == "Brief"
    assert book.active["A5"].value.startswith("With 80% confidence")


def test_a_date_is_briefed_as_a_date(tmp_path):
    with scripted(path := workbook(tmp_path, "model")) as book:
        [value] = (r[1] for r in book["Settings"].iter_rows() if r[0].value == "Focus output")
        value.value = "End of development"
    on_file(workflow.refresh, path)
    finding = openpyxl.load_workbook(path)["Brief"]["A5"].value
    assert re.search(r"End of development is no later than \d+ [A-Z][a-z]+ 20\d\d", finding)


def test_a_backtest_alone_has_no_brief():
    tables = example("effort") | {"New projects": []}
    assert summary_pages(inputs_of(tables), []) == []


@given(st.lists(st.floats(-1e6, 1e6), max_size=12), st.integers(0, 2))
def test_rounded_parts_add_up_and_stay_near(parts, decimals):
    rounded, step = rounded_to_add_up(parts, decimals), 10**-decimals
    assert sum(rounded) == pytest.approx(sum(parts), abs=step / 2 + 1e-6)
    assert rounded == pytest.approx(parts, abs=step + 1e-6)


@given(st.lists(st.floats(0, 1), min_size=4, max_size=4))
def test_the_labels_on_an_s_curve_never_collide(chances):
    chart = plots.s_curves("Curve", "", "A1:B2", "", {"Total": plots.CURVE}, ["main"])
    marks = {k: Mark(k, c, c) for k, c in zip(plots.MARK_COLOURS, chances, strict=True)}
    lines = plots.with_marks(chart, "Test", marks).series[1:]
    heights = sorted(line.table.rows[1][1] for line in lines)
    assert 0 < heights[0] < heights[-1] < 1
    assert all(b - a > 0.079 for a, b in pairwise(heights))


def test_the_decisions_have_a_heading_only_if_there_are_any(tmp_path):
    results = Results(workbook(tmp_path, "lifecycle"))
    assert results.text("decide") == "For the decision"
    assert 'the lowest is "Drop the last lot": its P80 is' in results.text("decisions")
    assert blocks({"WBS": [three("1", 50, 100, 300)]})[0]["decide"] == []


def test_the_longest_panels_lose_no_line_here_or_on_an_earlier_sheet():
    def wbs(most):
        return [three(str(n), 50, 100, most + n) for n in range(1, 11)]

    kept = baseline_page(inputs_of({"WBS": wbs(200)}), "PDR")[0]
    shown, page = blocks({"WBS": wbs(300), "Baseline": kept.tables[0].records()})
    labels = [line[0] for line in shown["panels"] + shown["morePanels"]]
    assert (labels[8], labels[-1]) == ("Total", "Net change")
    [earlier] = (block for block in page.earlier.blocks if block.name == "panels")
    assert [line[0] for line in earlier.rows if line[0]] == labels
