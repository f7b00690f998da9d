"""Inputs that would move work across the end of the closed years, and spending in percent."""

import pytest

import cmmc_xl
from cmmc_xl.analyses.program.rollup.running import read_program, rolled_up
from cmmc_xl.engine.rollup.tree import TOTAL
from tests.support.simulation import grid, workbook
from tests.support.started import checked, give_ranges, set_settings, started


def under_way(path, start, shown=2027, actual=None):
    """A build of 1,200 over B7 years from B6, with FY2026 closed."""
    formula = "=IF(AND({0}$1>=$B$6,{0}$1<$B$6+$B$7),$B$8/$B$7,0)"
    years = dict(zip("BCDEF", range(2026, 2031), strict=True))
    build = [(formula.format(c), 600 * (0 <= year - shown < 2)) for c, year in years.items()]
    build[0] = build[0] if actual is None else actual
    rows = [["Item", *years.values(), "Total"], ["Build", *build, ("=SUM(B2:F2)", 1200)]]
    rows += [["Staff", *[1] * 5, ("=SUM(B3:F3)", 5)], ["Total", *[None] * 5, ("=G2+G3", 1205)], []]
    started(path, "E!G4", E=[*rows, ["Start", start], ["Length", 2], ["Price", 1200]])
    set_settings(path, Actuals_through=2026, Bounds="absolute")
    return path


def ranged(name, cell, low, high):
    return {name: {"Cell": cell, "Min": low, "Max": high}}


@pytest.mark.parametrize(
    ("start", "shown", "actual", "ranges", "cell"),
    [
        (2027, 2027, None, ranged("Start", "E!B6", 2026, 2028), "B6"),
        (2027, 2027, 0, ranged("Start", "E!B6", 2026, 2028), "B6"),
        (2026, 2026, 600, ranged("Start", "E!B6", 2026, 2028), "B6"),
        (2026, 2026, None, ranged("Length", "E!B7", 2, 4), "B7"),
        (("=2026+RiskBinomial(2,0.2)", 2026), 2026, None, {}, "B6"),
    ],
)
def test_work_is_neither_lost_nor_counted_twice(tmp_path, start, shown, actual, ranges, cell):
    path = under_way(tmp_path / "a.xlsx", start, shown, actual)
    give_ranges(path, ranges)
    with pytest.raises(cmmc_xl.InputError, match=rf"E!{cell}.*Build into or out of .* FY2026"):
        checked(path)


@pytest.mark.parametrize(
    ("start", "ranges", "ends"),
    [
        (2027, ranged("Start", "E!B6", 2027, 2029), (1205, 1205)),
        (2026, ranged("Price", "E!B8", 1000, 1400), (1105, 1305)),
    ],
)
def test_an_input_that_moves_only_what_is_left_is_drawn(tmp_path, start, ranges, ends):
    path = under_way(tmp_path / "a.xlsx", start, start)
    give_ranges(path, ranges)
    total = rolled_up(checked(path)).rows[TOTAL]
    assert (total.min(), total.max()) == pytest.approx(ends, abs=2)


@pytest.mark.parametrize(("header", "spent"), [("Spent", 0.4 * 100 + 0.25 * 200), ("Spent (%)", 0)])
def test_a_percentage_beside_a_line_item_is_no_amount(tmp_path, header, spent):
    rows = [["Item", "Cost", header], ["Civil", 100, 0.4], ["Mech", 200, 0.25]]
    cells = grid(*rows, ["Total", ("=B2+B3", 300)])
    path = workbook(tmp_path / "a.xlsx", {"E": cells}, formats={"E!C2": "%", "E!C3": "%"})
    started(path, "E!B4")
    assert read_program(checked(path)).spent[TOTAL] == pytest.approx(spent)
