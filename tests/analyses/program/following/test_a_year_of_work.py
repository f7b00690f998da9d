"""An owner's workbook by fiscal year, with risks, experts, a funding line and a baseline."""

import pytest

import cmmc_xl
from cmmc_xl.analyses.core.experts.topics import topics
from cmmc_xl.analyses.program.rollup.results import total_of
from cmmc_xl.analyses.program.rollup.years.budget import budget_of
from cmmc_xl.analyses.reports.decisions.outcomes import option_outcomes
from cmmc_xl.api.files import changed
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Formula
from cmmc_xl.workflow.review import baseline
from tests.support.program import inputs_of, settings, three
from tests.support.started import add_risks, checked, fill, give_ranges, set_settings, started


def rows(title="$K, constant FY2027", rate=10, first=400):
    """The total adds the years' totals, and so no row's own."""
    amounts = {"Design": [first, 200], "Software": [20 * rate, 30 * rate], "Build": [0, 900]}
    design, software, build = amounts.values()
    development = [a + b for a, b in zip(design, software, strict=True)]
    whole = [a + b for a, b in zip(development, build, strict=True)]

    def line(row, name, values, formula=None):
        pairs = zip("BC", values, strict=True)
        cells = [(formula.format(c), value) if formula else value for c, value in pairs]
        return [name, *cells, (f"=SUM(B{row}:C{row})", sum(values))]

    return [
        [f"Estimate ({title})"],
        ["Element", "FY27", "FY28", "Total"],
        line(3, "Design", design),
        line(4, "Software", software, "={0}10*$B$9"),
        line(5, "Development", development, "=SUM({0}3:{0}4)"),
        line(6, "Build", build),
        line(7, "Total", whole, "={0}5+{0}6"),
        [],
        ["Labor rate", rate],
        ["Staff", 20, 30],
    ]


def begun(tmp_path, **options):
    started(path := tmp_path / "a.xlsx", "E!D7", E=rows(**options))
    set_settings(path, Base_year=2027, Inflation="3%")
    return path


def retype(path, **options):
    """As Excel would save it, with the formulas' new values."""

    def edit(host):
        host.prepare({"E"}, False)
        for down, line in enumerate(rows(**options)):
            cells = [Formula(*cell) if isinstance(cell, tuple) else cell for cell in line]
            if cells:
                host.write(Area.parse("E!A1").cell(down).sized(1, len(cells)), [cells])

    changed(path, edit)


def causes(path):
    table = cmmc_xl.refresh(path)["Changes"]
    total = table[(table["Project"] == "Total") & (table["Budget change"].abs() > 1e-6)]
    return dict(zip(total["Cause"], total["Budget change"], strict=True))


@pytest.mark.parametrize("element", ["Build", "Development", None])
@pytest.mark.parametrize("closed", [None, 2027])
def test_a_risk_in_a_then_year_workbook_adds_its_own_amount(tmp_path, element, closed):
    path = begun(tmp_path, title="then-year $K")
    set_settings(path, Actuals_through=closed)
    add_risks(path, ("Tariff", 0.3, element, 300))
    trials = budget_of(checked(path)).sample
    assert (trials.min(), trials.max()) == pytest.approx((2000, 2300))


def test_an_overrun_under_a_ranged_subtotal_is_all_actuals(tmp_path):
    path = begun(tmp_path)
    give_ranges(path, {"Development": {"Cell": "E!D5", "Below": "10%", "Above": "40%"}})
    changed(path, baseline)
    set_settings(path, Actuals_through=2027)
    on_plan = causes(path)
    retype(path, first=600)
    assert causes(path) == pytest.approx({"Actuals": on_plan["Actuals"] + 200})


def test_a_new_rate_is_one_cause_beside_a_row_with_its_own_limits(tmp_path):
    path = begun(tmp_path)
    rate = {"Cell": "E!B9", "Below": "10%", "Above": "10%"}
    give_ranges(path, {"Labor rate": rate, "Software": {"Min": 400, "Max": 900}})
    changed(path, baseline)
    retype(path, rate=11)
    assert [*causes(path)] == ["WBS rows"]


def test_experts_are_told_the_money_of_a_row_that_is_listed_by_its_total(tmp_path):
    asked = {t.wording() for t in topics(checked(begun(tmp_path))).all if t.title == "Software"}
    assert asked == {"the cost of Software, in $K at FY2027 prices"}


def under_a_range(**more):
    whole = {"WBS": "1", "Min": 900, "Most likely": 1000, "Max": 1400}
    return [whole, {"WBS": "1.1", "Most likely": 400}, {"WBS": "1.2", "Most likely": 600} | more]


@pytest.mark.parametrize(
    "detail",
    [{"Spent": 100}, {"Price year": 2016}, {"Appropriation": "O&M"}, {"FY2030": 600}],
)
def test_nothing_is_lost_with_the_rows_under_a_sums_range(detail):
    tables = {"WBS": under_a_range(**detail), "Settings": settings(Base_year=2026, Inflation=0.05)}
    with pytest.raises(cmmc_xl.InputError, match="This would be lost"):
        total_of(inputs_of(tables))


def test_a_risk_on_such_a_row_must_name_the_sum():
    plain = settings(Bounds="absolute", Reference_class="none")

    def total(element):
        risk = {"Risk": "Rework", "Probability": 0.5, "WBS": element, "Most likely": 1000}
        tables = {"WBS": under_a_range(), "Risks": [risk], "Settings": plain}
        return total_of(inputs_of(tables))

    assert total("1").mean == pytest.approx(1100 + 500, rel=1e-4)
    with pytest.raises(cmmc_xl.InputError, match="Name that row instead"):
        total("1.2")


def test_a_slip_costs_its_full_time_after_closed_years_with_no_progress():
    years = {f"FY{year}": 100 for year in range(2026, 2030)}
    tables = {
        "WBS": [{"WBS": "Office", "Time-dependent": 1, **years}],
        "Schedule": [{"Task": "T", "Duration": 1043}],
        "Risks": [{"Risk": "Late", "Probability": 0.5, "Task": "T", "Delay": 261}],
        "Settings": settings(
            Base_year=2026, Actuals_through=2028, Start_date="2025-10-01", Reference_class="none"
        ),
    }
    assert total_of(inputs_of(tables)).percentiles([0.1, 0.9]) == pytest.approx([400, 500], abs=1)


def test_a_risk_with_its_own_year_is_refused_under_the_owners_escalation(tmp_path):
    escalation = [("=B2*0", 0), ("=C2*0.05", 5), ("=SUM(B3:C3)", 5)]
    sheet = [["Element", "FY2026", "FY2027", "Total"], ["Build", 0, 100, ("=SUM(B2:C2)", 100)]]
    sheet += [["Escalation", *escalation], ["Total", None, None, ("=D2+D3", 105)]]
    started(path := tmp_path / "a.xlsx", "E!D4", E=sheet)
    set_settings(path, Base_year=2026, Inflation="5%")
    add_risks(path, ("Late", 0.5, "Build", 1000))
    assert budget_of(checked(path)).sample.max() == pytest.approx(105 + 1050)
    fill(path, "Risks", "Risk", {"Late": {"Start year": 2026}})
    with pytest.raises(cmmc_xl.InputError, match="Clear its years"):
        checked(path)


def test_an_option_that_takes_away_what_is_spent_says_so():
    rows = [three(name, 500, 600, 700, Spent=400) for name in "AB"]
    tables = {"WBS": rows, "Options": [{"Option": "Drop", "Item": "B", "Value": "no"}]}
    [said] = option_outcomes(inputs_of(tables))[1].cautions
    assert "spent goes from 800 to 400" in said
