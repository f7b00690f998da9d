"""What a reader sees on the sheets of every example."""

import re
from dataclasses import replace

import numpy as np
import pytest

from cmmc_xl.analyses import EXAMPLES, TEMPLATES
from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.document import Document
from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.summary import Summary
from cmmc_xl.analyses.program.funding.pages import pages as funding_pages
from cmmc_xl.analyses.reports.brief.pages import summary_pages
from cmmc_xl.cells.values import Formula
from cmmc_xl.pages.decimals import input_decimals, with_decimals
from cmmc_xl.pages.sizes import SheetSizes
from cmmc_xl.pages.styles import look
from cmmc_xl.workflow.starting import new_pages
from tests.support.layouts import every_page
from tests.support.program import example, inputs_of, row, settings

UNROUNDED = re.compile(r"\d\.\d{6}|\b\d(\.\d+)?e[-+]\d")


def unrounded(page):
    """Text is shown as it is, and so is a number in the General format."""
    for block in page.blocks:
        cell_styles = getattr(block, "cell_styles", {})
        for down, cells in enumerate(block.values):
            for across, cell in enumerate(cells):
                value = cell.value if isinstance(cell, Formula) else cell
                style = cell_styles.get((down - 1, across)) or block.style(down, across)
                code = look(style, block.decimals_of(across)).get("num_format", "General")
                as_it_is = isinstance(value, str) or code == "General"
                if as_it_is and UNROUNDED.search(str(value)):
                    yield f"{page.sheet}!{page.area(block).cell(down, across).a1}: {value}"


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    results = every_page(tmp_path_factory.mktemp("examples"))
    starters = [*EXAMPLES.values(), *TEMPLATES.values()]
    return [*results, *(page for each in starters for page in new_pages(each))]


def test_no_example_shows_an_unrounded_number(pages):
    assert [cell for page in pages for cell in unrounded(page)] == []


def test_no_example_prints_under_7_points(pages):
    """`tests/pages` holds this scale to LibreOffice's. Pages that share a sheet lie flat."""
    shared = {page.joins for page in pages}
    lying = (replace(p, landscape=True) if p.joins or p.sheet in shared else p for p in pages)
    sizes = ((page.sheet, SheetSizes(page)) for page in lying)
    printed = {(sheet, each.scale * each.smallest_type) for sheet, each in sizes}
    assert {(sheet, size) for sheet, size in printed if size < 7} == set()


@pytest.mark.parametrize(
    ("budget", "point", "words", "reserve"),
    [
        (12_037.4, 9_768.6, "$9,769K plus a reserve of $2,268K", 2_268),
        (120.49, 95.51, "$96K plus a reserve of $24K", 24),
        (1.234, 1.456, "$1.46K less $0.23K", -0.23),
    ],
)
def test_a_sentence_and_its_tiles_add_up_as_rounded(budget, point, words, reserve):
    trials = np.append(np.full(10, budget), 1.01 * budget)
    summary = Summary(Estimate("Total", trials, point, Measure("$K")), 0.8)
    tiles = with_decimals(plots.tiles(summary.tiles[:3]))
    assert set(tiles.decimals) == {summary.decimals}
    assert tiles.rows[1] == [budget, point, reserve]
    assert summary.finding.endswith(f": the point estimate of {words}.")


def test_the_basis_rounds_a_column_alike_under_each_heading():
    page = Document()
    for amounts in [35.07, 99.02, 228.4], [0.312, 1.5]:
        page.header("Year", "")
        for amount in amounts:
            page.add("", "", [amount])
    formats = [first for kind, first, *_ in page.blocks()[1].rows if kind == "text"]
    assert formats == ["1 decimals"] * 3 + ["2 decimals"] * 2


def test_an_input_column_that_we_fill_has_one_number_of_decimals():
    assert input_decimals([0.8969, 1.0, 1.022]) == 4
    assert input_decimals([3672.1224899, 4203.2755523]) == 0
    assert input_decimals([0.16, 0.15]) is input_decimals([18, 26, None]) is None


@pytest.mark.parametrize(
    ("count", "names", "totals"),
    [
        (2, ["A1", "A2"], [10, 20]),
        (8, ["A8", "A7", "A6", "A5", "A4", "3 others"], [80, 70, 60, 50, 40, 60]),
    ],
)
def test_the_stack_of_appropriations_follows_the_data_in_six_series(count, names, totals):
    rows = [
        row(str(n), Most_likely=10 * n, Appropriation=f"A{n}", Start_year=2026, Years=2)
        for n in range(1, count + 1)
    ]
    tables = {"WBS": rows, "Settings": settings(Base_year=2026, Inflation="0%", Unit="$M")}
    page = funding_pages(inputs_of(tables))[0]
    series = [each for each in page.charts[0].series if each.look == "fill"]
    years = series[0].table.records()
    assert len(series) == 6
    assert [name for each in series if (name := years[0][each.caption])] == names
    assert [sum(y[each.y] for y in years) for each in series[: len(names)]] == pytest.approx(totals)
    [key] = next(block for block in page.blocks if block.name == "key").rows
    assert [*filter(None, key)] == [f"■ {name}" for name in names]


def test_the_briefs_appropriations_add_up_to_its_years():
    [page] = summary_pages(inputs_of(example("lifecycle")), [])
    shown = {block.name: block.values for block in page.blocks}
    parts = re.findall(r"(?:RDT&E|Procurement|O&M) (\d+)", shown["appropriations"][0][0])
    assert f"{sum(map(int, parts)):,}" == [*filter(None, shown["years"][1])][-1]


def test_a_template_has_no_optional_sheet_beside_its_main_table():
    sheets = [page.sheet for page in new_pages(TEMPLATES["lifecycle"])]
    assert sheets == ["Start", "Settings", "WBS"]


def test_the_start_sheet_says_what_cmmc_is_not():
    start = new_pages(TEMPLATES["program"])[0]
    assert "not the cybersecurity certification" in start.note
