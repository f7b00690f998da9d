"""Starting from the total of a workbook whose own formulas draw."""

import re
import zipfile

import numpy as np
import pytest
from scipy import stats

import cmmc_xl
from cmmc_xl import workflow
from cmmc_xl.analyses.program.rollup.running import rolled_up
from cmmc_xl.analyses.program.rollup.tie_out import sentence, tie_out
from cmmc_xl.analyses.program.uncertain.running import sample_of
from cmmc_xl.api.files import changed
from cmmc_xl.engine.rollup.tree import TOTAL
from tests.support.results import Results, run
from tests.support.simulation import grid, workbook, write
from tests.support.started import add_risks, checked, give_ranges, set_settings, started

HEADER = ["Item", "Cost $k"]
CIVIL = ["Civil", ("=RiskPert(900,1000,1500,RiskStatic(1000))", 1000)]
MECH = ["Mech", ("=RiskTriang(1800,2000,3000,RiskStatic(2000))", 2000)]
WORKS = [HEADER, CIVIL, MECH]
WORKS_MEAN = 6400 / 6 + 6800 / 3
FACTOR = "RiskTriang(0.9,1,1.4,RiskStatic(1))"
REGISTER = [
    ["Risk", "Probability", "Impact", "Simulated"],
    ["Flood", 0.3, 1000, ("=RiskBernoulli(B2)*C2", 0)],
    ["Strike", 0.6, 500, ("=RiskBernoulli(B3)*C3", 500)],
    ["Total", None, None, ("=SUM(D2:D3)", 500)],
]
THREE_POINTS = [
    ["Item", "Low", "Most likely", "High", "Cost $k"],
    ["Civil", 900, 1000, 1500, ("=RiskTriang(B2,C2,D2,RiskStatic(C2))", 1000)],
    ["Mech", 1800, 2000, 3000, ("=RiskTriang(B3,C3,D3,RiskStatic(C3))", 2000)],
    ["Total cost", None, None, None, ("=SUM(E2:E3)", 3000)],
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.xlsx"


def rows_of(path):
    return rolled_up(checked(path)).rows


def mean_of(path):
    return rows_of(path)[TOTAL].mean()


def near(value):
    return pytest.approx(value, rel=1e-3)


def by_hand(mech=2100, flood=0):
    """With RAND, as it was saved after one calculation."""
    works = 1000 + mech + flood
    return [
        HEADER,
        ["Civil", 1000],
        ["Mech", ("=NORM.INV(RAND(),2000,200)", mech)],
        ["Risk allowance", ("=IF(RAND()<0.4,400,0)", flood)],
        ["Fee", ("=0.1*SUM(B2:B4)", 0.1 * works)],
        ["Total cost", ("=SUM(B2:B5)", 1.1 * works)],
    ]


@pytest.mark.parametrize(
    ("beside", "total", "mean"),
    [
        ((f"={FACTOR}", 1), "B4*B5", 1.1 * WORKS_MEAN),
        (("=RiskTriang(-0.1,0,0.4,RiskStatic(0))", 0), "B4*(1+B5)", 1.1 * WORKS_MEAN),
        (None, "B4+RiskBernoulli(0.3)*1000", WORKS_MEAN + 300),
        (None, "B4+IF(RAND()<0.3,1000,0)", WORKS_MEAN + 300),
        (None, f"SUM(B2:B3)*{FACTOR}", 1.1 * WORKS_MEAN),
    ],
)
def test_a_draw_in_a_sum_counts_although_it_adds_nothing_for_now(path, beside, total, mean):
    more = [["Subtotal", ("=SUM(B2:B3)", 3000)], ["Market", beside]]
    started(path, E=[*WORKS, *more, ["Total cost", (f"=RiskOutput()+{total}", 3000)]])
    assert mean_of(path) == near(mean)


def test_a_draw_in_a_subtotal_counts(path):
    more = [["Works", (f"=SUM(B2:B3)*{FACTOR}", 3000)], ["Design", 500]]
    started(path, E=[*WORKS, *more, ["Total cost", ("=B4+B5", 3500)]])
    assert mean_of(path) == near(1.1 * WORKS_MEAN + 500)


def with_register(path, register=REGISTER, name="Risk events"):
    saved = register[-1][-1][1]
    risks = [name, (f"=Reg!D{len(register)}", saved)]
    rows = [*WORKS, risks, ["Total cost", ("=SUM(B2:B4)", 3000 + saved)]]
    return " ".join(started(path, E=rows, Reg=register).headline)


def test_a_register_that_draws_is_not_offered_and_counts_once(path):
    assert "Use own risks" not in with_register(path)
    set_settings(path, Use_own_risks="yes")
    assert mean_of(path) == near(WORKS_MEAN + 600)
    assert "own formulas draw: Flood and Strike." in run("refresh", path)


def test_a_register_adds_only_the_risks_that_are_not_drawn_yet(path):
    expected = ["Strike", 0.6, 500, ("=B3*C3", 300)]
    total = ["Total", None, None, ("=SUM(D2:D3)", 300)]
    assert "Use own risks" in with_register(path, [*REGISTER[:2], expected, total])
    set_settings(path, Use_own_risks="yes")
    rows = rows_of(path)
    assert set(rows["risk strike"]) == {0, 500}
    assert rows[TOTAL].mean() == near(WORKS_MEAN + 600)


def test_a_total_of_risks_that_are_off_for_now_is_found(path):
    rows = [[name, (f"=IF(RAND()<0.2,{size},0)", 0)] for name, size in (("Flood", 5), ("Fire", 9))]
    started(path, E=[HEADER, *rows, ["Total cost", ("=SUM(B2:B3)", 0)]])
    assert mean_of(path) == near(0.2 * 14)


def test_drawn_risks_stay_costs_under_the_name_of_a_reserve(path):
    with_register(path, name="Risk allowance")
    assert mean_of(path) == near(WORKS_MEAN + 600)


@pytest.mark.parametrize(
    ("formula", "saved", "mean", "reserve"),
    [
        ("=RiskTriang(100,300,800,RiskStatic(300))", 300, 400, 0),
        ("=RiskBernoulli(0.3)*1000", 0, 300, 0),
        ("=0.1*SUM(B2:B3)", 300, 0, 300),
        ("=MAX(0,B2+B3-3000)", 0, 0, 0),
    ],
)
def test_a_contingency_is_a_cost_only_if_it_draws(path, formula, saved, mean, reserve):
    total = ["Total cost", ("=SUM(B2:B4)", 3000 + saved)]
    started(path, E=[*WORKS, ["Contingency", (formula, saved)], total])
    assert mean_of(path) == near(WORKS_MEAN + mean)
    assert tie_out(checked(path)).reserve == pytest.approx(reserve)


def test_the_limits_of_a_drawn_rate_of_contingency_are_kept(path):
    total = ("=B4*(1+RiskUniform(B5,C5))", 3600)
    more = [["Subtotal", ("=SUM(B2:B3)", 3000)], ["Contingency", 0.1, 0.3], ["Total cost", total]]
    started(path, E=[*WORKS, *more])
    assert mean_of(path) == near(1.2 * WORKS_MEAN)


@pytest.mark.parametrize("saved", [(1700, 0), (2300, 400)])
def test_a_range_replaces_a_line_items_draw(path, saved):
    started(path, E=by_hand(*saved))
    give_ranges(path, {"Mech": {"Min": 1800, "Max": 2600, "Bounds": "absolute"}})
    rows = rows_of(path)
    assert stats.kstest(rows["mech"], stats.triang(0.25, 1800, 800).cdf).statistic < 1e-3
    assert rows[TOTAL].mean() == near(1.1 * (1000 + 6400 / 3 + 160))


def test_a_range_leaves_a_draw_that_other_rows_share(path):
    rows = [[name, (f"={base}*Rates!B1", base)] for name, base in (("Civil", 100), ("Mech", 200))]
    total = ["Total cost", ("=SUM(B2:B3)", 300)]
    started(path, E=[HEADER, *rows, total], Rates=[["Rate", (f"={FACTOR}", 1)]])
    give_ranges(path, {"Mech": {"Min": 180, "Max": 260}})
    rows, cells = rows_of(path), sample_of(checked(path))
    assert rows["mech"] == pytest.approx(cells["mech"] * rows["civil"] / 100)
    assert rows["civil"].mean() == near(110)


def test_all_other_line_items_are_those_with_no_draw(path):
    started(path, E=by_hand())
    rest = {"Below": "10%", "Above": "40%", "Bounds": "absolute"}
    give_ranges(path, {"All other line items": rest})
    rows = rows_of(path)
    assert [rows["civil"].mean(), rows["mech"].mean(), rows["mech"].std()] == near(
        [1100, 2000, 200]
    )
    assert "rows that draw already: Mech and Risk allowance" in run("refresh", path)


@pytest.mark.parametrize("formula", ["=RiskLoglogistic(0,500,5)", "=MyMacro(B2)", "=GCD(B2,500)"])
def test_a_range_replaces_a_formula_that_cannot_be_calculated(path, formula):
    rows = [*WORKS, ["Elec", (formula, 500)], ["Total cost", ("=SUM(B2:B4)", 3500)]]
    workbook(path, {"E": grid(*rows)})
    run("attach", path, "--template", "model")
    give_ranges(path, {"Elec": {"Cell": "E!B4", "Min": 300, "Max": 1000, "Bounds": "absolute"}})
    started(path)
    assert mean_of(path) == near(WORKS_MEAN + 600)


def test_years_actuals_a_risk_and_a_fee_go_with_draws(path):
    rows = [
        ["Item", "FY27 actual", "FY28", "Cost $k"],
        ["Civil", 400, ("=RANDBETWEEN(500,700)", 690), ("=SUM(B2:C2)", 1090)],
        ["Mech", 100, ("=IF(RAND()<0.3,2000,1000)", 2000), ("=SUM(B3:C3)", 2100)],
        ["Fee", ("=0.1*SUM(B2:B3)", 50), ("=0.1*SUM(C2:C3)", 269), ("=SUM(B4:C4)", 319)],
        ["Total cost", None, None, ("=SUM(D2:D4)", 3509)],
    ]
    started(path, E=rows)
    add_risks(path, ("Strike", 0.25, "Civil", 400))
    assert mean_of(path) == near(1.1 * (1000 + 1400 + 100))
    give_ranges(path, {"Mech": {"Min": 900, "Max": 1600, "Bounds": "absolute"}})
    assert mean_of(path) == near(1.1 * (1000 + 1200 + 100))


def uniform_by_hand():
    header = ["Item", "Low", "High", "Random", "Cost $k"]
    civil = ["Civil", 900, 1500, ("=RAND()", 0.9), ("=B2+D2*(C2-B2)", 1440)]
    mech = ["Mech", 1800, 3000, None, ("=B3+RAND()*(C3-B3)", 1850)]
    return [header, civil, mech, ["Total cost", None, None, None, ("=SUM(E2:E3)", 3290)]]


@pytest.mark.parametrize(
    ("rows", "variance"),
    [(THREE_POINTS, (310_000 + 1_240_000) / 18), (uniform_by_hand(), (600**2 + 1200**2) / 12)],
)
def test_a_low_and_a_high_that_feed_a_draw_are_not_applied_again(path, rows, variance):
    assert "Use own ranges" not in " ".join(started(path, E=rows).headline)
    set_settings(path, Use_own_ranges="yes")
    give_ranges(path, {"Mech, Most likely": {"Cell": "E!C3"}} if rows is THREE_POINTS else {})
    assert rows_of(path)[TOTAL].var() == pytest.approx(variance, rel=0.02)
    assert "feed the workbook's own draws" in run("refresh", path)


def test_an_edit_to_a_parameter_is_a_change_in_its_row(path):
    started(path, E=THREE_POINTS)
    before = np.percentile(rows_of(path)[TOTAL], 80)
    run("baseline", path)
    write(path, {"E!D3": 4000})
    results = Results(path)
    moved = {row["Cause"]: row["P80 change"] for row in results.table("Changes")}
    change = np.percentile(rows_of(path)[TOTAL], 80) - before
    assert change > 500
    assert {cause: x for cause, x in moved.items() if x} == {"WBS rows": near(change)}
    elements = {row["Element"]: row for row in results.table("ElementChanges")}
    assert elements.keys() == {"Civil", "Mech", "Whole estimate"} | ({"Reallocation"} & {*elements})
    assert elements["Civil"]["At baseline"] + elements["Mech"]["At baseline"] == near(before)


def test_a_recalculation_is_no_change(path):
    started(path, E=by_hand(1700, 0))
    run("baseline", path)
    resave(path, by_hand(1700, 0), by_hand(2300, 400))
    results = Results(path)
    assert not any(row["P80 change"] for row in results.table("Changes"))
    assert not any(row["Change"] for row in results.table("ElementChanges"))
    assert not results.json["ChangedInputs"]


def resave(path, old, new):
    """As Excel would after a calculation: the same formulas, with other saved values."""
    with zipfile.ZipFile(path) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"].decode()
    for at, cell in grid(*new).items():
        if cell != grid(*old)[at]:
            sheet, count = re.subn(f'(<c r="{at}".*?<v>)[^<]*', rf"\g<1>{cell[1]}", sheet)
            assert count == 1
    with zipfile.ZipFile(path, "w") as package:
        for name, data in (parts | {"xl/worksheets/sheet1.xml": sheet}).items():
            package.writestr(name, data)


def test_no_default_correlation_touches_the_workbooks_own(path):
    rows = [
        [f"Part {n}", (f"=RiskNormal(1000,200,RiskCorrmat(K!A1:B2,{n}))", 1000)] for n in (1, 2)
    ]
    started(path, E=[HEADER, *rows, ["Total cost", ("=SUM(B2:B3)", 2000)]], K=[[1], [0.8, 1]])
    results = Results(path)
    pearson = 2 * np.sin(np.pi * 0.8 / 6)
    cv = 200 * np.sqrt(2 + 2 * pearson) / 2000
    assert [row["CV"] for row in results.table("RollupCases")] == pytest.approx([cv] * 3, rel=0.01)
    [pairs] = results.json["RollupCorrelations"]
    assert (pairs["Requested"], pairs["Achieved"]) == (None, pytest.approx(0.8, abs=0.01))


@pytest.mark.parametrize("has_a_risk", [False, True])
def test_a_side_output_leaves_out_its_errors(path, has_a_risk):
    overrun = ["Overrun", ("=RiskOutput()+IF(B4>3500,B4-3500,NA())", "#N/A")]
    started(path, E=[*WORKS, ["Total cost", ("=RiskOutput()+SUM(B2:B3)", 3000)], overrun])
    if has_a_risk:
        add_risks(path, ("Strike", 0.3, "Mech", 400))
    total = rows_of(path)[TOTAL]
    assert Results(path).json["Outcomes"][1]["Mean"] == near(total[total > 3500].mean() - 3500)


def test_a_workbook_that_was_saved_without_its_add_in_starts(path):
    rows = [[name, (formula, "#NAME?")] for name, (formula, _) in (CIVIL, MECH)]
    started(path, E=[HEADER, *rows, ["Total cost", ("=RiskOutput()+SUM(B2:B3)", "#NAME?")]])
    assert mean_of(path) == near(WORKS_MEAN)


@pytest.mark.parametrize(
    ("cell", "saved", "cause"),
    [
        (("=RiskNormal(500,50)", 512), 3512, "E!B4: The workbook holds 512"),
        (("=B3/4", 400), 3400, "E!B4: The workbook holds 400"),
        (("=RiskTriang(500,400,900)", 600), 3600, "E!B4: The arguments of RiskTriang"),
    ],
)
def test_point_values_hide_no_fault(path, cell, saved, cause):
    with pytest.raises(cmmc_xl.InputError, match=cause):
        started(path, E=[*WORKS, ["Elec", cell], ["Total cost", ("=SUM(B2:B4)", saved)]])


def test_the_tie_out_is_at_the_point_values(path):
    started(path, E=by_hand(2300, 400))
    assert sentence(checked(path)) == (
        "With its draws at their point values, the workbook's total at E!B6 is $3,300k, as is the "
        "point estimate."
    )


def test_a_wbs_table_takes_no_saved_draw(tmp_path):
    totals = []
    for saved in 90, 115:
        drawn = ["A", ("=RANDBETWEEN(80,120)", saved), "0%", "30%", "absolute"]
        rows = grid(["WBS", "Most likely", "Below", "Above", "Bounds"], drawn, ["B", 50])
        totals.append(rows_of(workbook(tmp_path / f"{saved}.xlsx", {"WBS": rows}))[TOTAL])
    assert totals[0] == pytest.approx(totals[1])
    assert totals[0].mean() == near(160)


def test_an_untouched_workbook_is_pointed_to_start(path):
    with pytest.raises(cmmc_xl.InputError, match='run "cmmc start"'):
        changed(workbook(path, {"E": grid(*by_hand())}), workflow.refresh)


@pytest.mark.parametrize("has_draws", [True, False])
def test_the_sum_of_a_high_column_is_not_the_total(path, has_draws):
    sums = zip("BCD", (2700, 3000, 4500), strict=True)
    last = ["Total cost", *((f"=SUM({c}2:{c}3)", x) for c, x in sums), THREE_POINTS[-1][-1]]
    started(path, E=[row[: 4 + has_draws] for row in (*THREE_POINTS[:-1], last)])
    assert str(tie_out(checked(path)).where) == ("E!E4" if has_draws else "E!C4")


@pytest.mark.parametrize("spent", [90, 100])
def test_what_is_spent_comes_off_a_rows_draw_and_shrinks_no_risk(path, spent):
    civil = ["Civil", ("=100+RiskBernoulli(0.3)*500", 100), spent]
    started(path, E=[[*HEADER, "Spent"], civil, ["Mech", 200], ["Total", ("=B2+B3", 300)]])
    set_settings(path, Reference_class="none")
    assert Results(path).json["Rollup"][-1]["Mean"] == near(450)


def test_a_shared_draw_leaves_the_systemic_risk_of_typed_ranges(path):
    rows = [
        ["Item", "Base", "Cost"],
        ["A", 1000, ("=B2*$B$6", 1000)],
        ["B", 500, ("=B3*$B$6", 500)],
    ]
    rows += [["Total", None, ("=C2+C3", 1500)], [], ["FX", ("=RiskTriang(0.99,1,1.01)", 1)]]
    started(path, E=rows)
    set_settings(path, Reference_class="all")
    ends = {"Below": "5%", "Above": "10%"}
    give_ranges(path, {"Base A": {"Cell": "E!B2", **ends}, "Base B": {"Cell": "E!B3", **ends}})
    assert Results(path).json["Rollup"][-1]["P80"] > 1.15 * 1500


def test_a_price_year_beside_a_line_item_is_read(path):
    rows = [
        [*HEADER, "Price year"],
        ["Civil", 120, 2020],
        ["Mech", 200],
        ["Total", ("=B2+B3", 320)],
    ]
    started(path, E=rows)
    set_settings(path, Base_year=2025, Inflation="10%")
    assert Results(path).json["Rollup"][0]["Point estimate"] == near(120 * 1.1**5)


def test_an_event_that_is_zero_for_now_is_brought_to_the_base_year_under_a_fee(path):
    rows = [[*HEADER, "Price year"], ["Event", ("=IF(RAND()<0.3,200,0)", 0), 2020], ["Base", 100]]
    rows += [["Subtotal", ("=B2+B3", 100)], ["Fee", ("=B4*0.1", 10)], ["Total", ("=B4+B5", 110)]]
    started(path, E=rows)
    set_settings(path, Base_year=2025, Inflation="10%")
    assert mean_of(path) == near(1.1 * (100 + 0.3 * 200 * 1.1**5))


def test_risks_that_no_total_takes_are_refused(path):
    workbook(path, {"E": grid(*WORKS, ["Total", ("=RiskOutput()+B2+B3", 3000)])})
    add_risks(path, ("Flood", 0.5, None, 1000))
    with pytest.raises(cmmc_xl.InputError, match=r"Risks!.*no cell is named as that"):
        checked(path)
    started(path, "E!B4")
    assert mean_of(path) == near(WORKS_MEAN + 500)
