"""Options in workbooks whose own formulas give the total."""

import openpyxl
import pandas as pd
import pytest

import cmmc_xl
from cmmc_xl import workflow
from cmmc_xl.api.files import changed
from cmmc_xl.cells.problems import InputError
from cmmc_xl.cells.values import Formula
from cmmc_xl.publish.input_tables import append_rows
from tests.support.simulation import calculated, grid, ranged, simulate, workbook
from tests.support.started import fill, give_ranges, set_settings, started


def sheets(quantity=10, support=300, fee=0.1):
    return calculated(
        Inputs=[["Quantity", quantity], ["Unit price", 50], ["Fee rate", fee], ["Spare", 1]],
        Cost=[
            ["Element", "Cost"],
            ["Aircraft", "=Inputs!B1*Inputs!B2"],
            ["Support", support],
            ["Training", 120],
            ["Fee", "=SUM(B2:B4)*Inputs!B3"],
            ["Total", "=SUM(B2:B5)"],
        ],
    )


def made(path, *changes, **values):
    started(path, "Cost!B6", systemic=True, **sheets(**values))
    give_ranges(path, {name: {"Below": 0.1, "Above": 0.4} for name in ("Unit price", "Support")})
    return with_options(path, *changes) if changes else path


def table(path, name):
    return changed(path, workflow.refresh).tables[name].records()


@pytest.mark.parametrize(
    ("item", "value", "by_hand"),
    [
        ("Quantity", 14, {"quantity": 14}),
        ("inputs!b1", "14", {"quantity": 14}),
        (Formula("=Inputs!$B$3", 0.1), "15%", {"fee": 0.15}),
        ("Support", 200, {"support": 200}),
    ],
)
def test_an_option_goes_through_the_owners_formulas(tmp_path, item, value, by_hand):
    found = table(made(tmp_path / "a.xlsx", ("A", item, None, value)), "OptionResults")[1]
    expected = table(made(tmp_path / "b.xlsx", **by_hand), "Rollup")[-1]
    for header in ("Point estimate", "P50", "P80"):
        assert found[header] == pytest.approx(expected[header], 1e-9)


def test_a_line_item_left_out_takes_its_fee_along(tmp_path):
    path = made(tmp_path / "a.xlsx", ("A", "Training", None, "no"))
    assert table(path, "OptionResults")[1]["Point estimate"] == pytest.approx(880)


def test_a_range_is_changed_where_it_was_given(tmp_path):
    found = table(made(tmp_path / "a.xlsx", ("A", "Support", "Above", 0.9)), "OptionResults")[1]
    give_ranges(by_hand := made(tmp_path / "b.xlsx"), {"Support": {"Above": 0.9}})
    assert found["P80"] == pytest.approx(table(by_hand, "Rollup")[-1]["P80"], 1e-9)


def test_a_cell_that_nothing_reads_is_a_problem(tmp_path):
    path = made(tmp_path / "a.xlsx", ("A", "Quantity", None, 9), ("A", "Inputs!B4", None, 2))
    with pytest.raises(InputError, match="Nothing in the estimate reads Inputs!B4"):
        table(path, "OptionResults")


def test_design_to_cost_on_a_quantity(tmp_path):
    path = made(tmp_path / "a.xlsx", ("A", "Quantity", None, "solve whole"))
    set_settings(path, Funded_amount=1200)
    (found,) = table(path, "DesignToCost")
    fitting, over = (
        table(made(tmp_path / f"{n}.xlsx", quantity=found["Solved"] + n), "Rollup")[-1]["P80"]
        for n in (0, 1)
    )
    assert found["Budget"] == pytest.approx(fitting)
    assert fitting <= 1200 < over


def test_each_further_value_of_a_simtable_is_an_option(tmp_path):
    cells = grid(
        [("=RiskSimtable({1,2,4})", 1)], [("=RiskUniform(0,100*A1)", 50)], [("=A2+A1", 51)]
    )
    found = cmmc_xl.Simulation(
        workbook(tmp_path / "a.xlsx", {"M": cells}), outputs=pd.DataFrame({"Cell": ["M!A3"]})
    ).option_results
    assert [*found["Option"]] == ["Base", "Simulation 2", "Simulation 3"]
    assert [*found["P80"]] == pytest.approx([81, 162, 324], 1e-3)


def test_a_formula_that_is_out_of_date_is_not_recalculated_in_silence(tmp_path):
    cells = grid([2], [("=A1*3", 7)], [10], [("=A2*A3", 70)])
    changes = pd.DataFrame([{"Option": "A", "Item": "M!A1", "Value": 3}])
    path = workbook(tmp_path / "a.xlsx", {"M": cells})
    with pytest.raises(InputError, match="M!A2"):
        simulate(path, [ranged("M!A3", 5, 20)], ["M!A4"], options=changes).option_results  # noqa: B018


def test_knowing_a_cell_takes_away_its_part_of_the_reserve(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"M": grid([100], [50], [("=A1+2*A2", 200)])})
    normal = {"Distribution": "normal", "Bounds": "68.2689%"}
    cells = [
        ranged("M!A1", 92, 108, Name="a", **normal),
        ranged("M!A2", 47, 53, Name="b", **normal),
    ]
    found = simulate(path, cells, ["M!A3"], default_correlation=0).narrowing
    assert [*found["Quantity"]] == ["a", "b"]
    assert [*found["Fall"]] == pytest.approx([0.8416 * (10 - 6), 0.8416 * (10 - 8)], abs=0.15)


def with_options(path, *changes):
    changed(path, lambda host: workflow.add_sheet(host, "Options"))
    rows = [dict(zip(("Option", "Item", "Column", "Value"), c, strict=True)) for c in changes]
    changed(path, lambda host: append_rows(host, "CMMC_Options", rows))
    return path


def branches(path, markup, ranged):
    rows = [["Item", "Cost"], ["Design", 1000], ["Build", 2000], ["Hardware", "=SUM(B2:B3)"]]
    rows += [
        ["Code", 700],
        ["Test", 300],
        ["Software", f"=SUM(B5:B6){markup}"],
        ["Total", "=B4+B7"],
    ]
    started(path, "E!B8", **calculated(E=rows))
    ends = {"Below": 0, "Above": 0.5, "Bounds": "absolute", "Distribution": "uniform"}
    fill(path, "UncertainCells", "Name", {ranged[0]: {"Cell": ranged[1], **ends}})
    return path


@pytest.mark.parametrize(
    ("markup", "ranged", "item", "point", "budget"),
    [
        ("", ("Build", "E!B3"), "Build", 2000, 2000),
        ("", ("Build", "E!B3"), "E!B3", 2000, 2000),
        ("", ("Build", "E!B3"), "Software", 3000, 3800),
        ("", ("Software", "E!B7"), "Code", 3300, 3420),
        ("", ("Software", "E!B7"), "Software", 3000, 3000),
        ("*1.1", ("Test", "E!B6"), "Code", 3330, 3462),
        ("*1.1", ("Software", "E!B7"), "Code", 3330, 3462),
    ],
)
def test_what_is_left_out_takes_its_range_along(tmp_path, markup, ranged, item, point, budget):
    path = with_options(branches(tmp_path / "a.xlsx", markup, ranged), ("A", item, None, "no"))
    found = table(path, "OptionResults")[1]
    assert [found["Point estimate"], found["P80"]] == pytest.approx([point, budget], 1e-4)


@pytest.mark.parametrize(
    ("ranged", "fall"), [(("Build", "E!B3"), 300), (("Software", "E!B7"), 150)]
)
def test_knowing_a_line_item_with_its_own_range(tmp_path, ranged, fall):
    set_settings(path := branches(tmp_path / "a.xlsx", "", ranged), Reports="narrowing")
    (found,) = table(path, "Narrowing")
    assert found["Fall"] == pytest.approx(fall, 1e-3)


@pytest.mark.parametrize(
    ("change", "years"),
    [
        (("Build", "FY28", 990), (550, 1089, 0)),
        (("E!F3", None, 750), (275, 550, 0)),
        (("Build", "Start year", 2028), (0, 550, 1100)),
    ],
)
def test_a_fee_follows_by_year_where_a_script_saved_no_values(tmp_path, change, years):
    book = openpyxl.Workbook()
    book.active.title = "E"
    for cells in (
        ["Item", "FY26", "FY27", "FY28", "FY29", "Total"],
        ["Design", 1000, 0, 0, 0, "=SUM(B2:E2)"],
        ["Build", 0, 500, 1000, 0, "=SUM(B3:E3)"],
        ["Fee", *(f"=0.1*({c}2+{c}3)" for c in "BCDE"), "=SUM(B4:E4)"],
        ["Total", *(f"=SUM({c}2:{c}4)" for c in "BCDEF")],
    ):
        book.active.append(cells)
    book.save(path := tmp_path / "a.xlsx")
    started(path, "E!F5")
    set_settings(path, Base_year=2026, Inflation=0.1, Actuals_through=2026)
    found = table(with_options(path, ("A", *change)), "OptionResults")[1]
    expected = 1100 + sum(amount * 1.1**n for n, amount in enumerate(years, 1))
    assert found["Point estimate"] == pytest.approx(expected)


def test_solving_may_not_type_away_a_formulas_uncertainty(tmp_path):
    set_settings(
        path := made(tmp_path / "a.xlsx", ("A", "Aircraft", None, "solve")), Funded_amount=900
    )
    with pytest.raises(InputError, match="Solve for a cell that this formula reads"):
        table(path, "DesignToCost")


@pytest.mark.parametrize("total", ["=SUM(B4:C4)", "=SUM(D2:D3)"])
@pytest.mark.parametrize(
    ("change", "point"),
    [(("Hull", None, 150), 180), (("E!D2", None, 150), 180), (("Engine", "FY2027", 11), 121)],
)
def test_a_row_takes_its_value_whichever_way_the_total_adds(tmp_path, total, change, point):
    rows = [["Item", "FY2027", "FY2028", "Total"], ["Hull", 60, 40, "=SUM(B2:C2)"]]
    rows += [["Engine", 20, 10, "=SUM(B3:C3)"], ["Total", "=SUM(B2:B3)", "=SUM(C2:C3)", total]]
    started(path := tmp_path / "a.xlsx", "E!D4", **calculated(E=rows))
    give_ranges(path, {"Engine": {"Below": 0.1, "Above": 0.4}})
    found = table(with_options(path, ("A", *change)), "OptionResults")[1]
    assert found["Point estimate"] == pytest.approx(point)


def test_knowing_a_risk_whose_impact_is_a_formula(tmp_path):
    own = calculated(
        Inputs=[["Rate", 2]],
        WBS=[["WBS", "Most likely"], ["Hull", 1000]],
        Risks=[["Risk", "Probability", "Most likely"], ["Retest", 0.5, "=Inputs!B1*100"]],
        Settings=[
            ["Setting", "Value"],
            ["Bounds", "absolute"],
            ["Reports", "narrowing"],
            ["Default correlation", 0],
        ],
    )
    own["Uncertain cells"] = [
        ["Cell", "Name", "Min", "Max", "Distribution"],
        ["Inputs!B1", "Rate", 1, 5, "uniform"],
    ]
    path = workbook(tmp_path / "a.xlsx", {name: grid(*rows) for name, rows in own.items()})
    falls = {row["Quantity"]: row["Fall"] for row in table(path, "Narrowing")}
    assert falls == pytest.approx({"Retest": 340 - 150, "Rate": 340 - 300}, abs=4)
