from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from scipy import stats

import cmmc_xl
from benchmarks import earned_value
from cmmc_xl.analyses.models.earned.forecast import finish_of
from tests.support import models, program
from tests.support.results import Results, run
from tests.support.simulation import write

DATES = pd.date_range("2026-12-31", periods=7, freq="30D")
HISTORY = pd.DataFrame(
    {
        "Date": DATES,
        "PV": [0, 100, 300, 500, 700, 900, 1000],
        "EV": [0, 90, 240, 400, None, None, None],
        "AC": [0, 110, 250, 460, None, None, None],
        "BAC": 1000,
    }
)
LEVELS = np.array([0.1, 0.5, 0.8, 0.9])


def table(history=HISTORY, **options):
    return cmmc_xl.EarnedValue(history, **options).table.set_index("Quantity")


def changed(column, row, value):
    history = HISTORY.astype({column: object})
    history.loc[row, column] = value
    return history


def test_the_cost_follows_the_manuals_formula():
    volatility = (20 + 10 + 50) / 460
    spread = (0.05 + 0.45 * volatility) * np.sqrt(1000 / 600)
    factor = np.exp(-0.01) * (400 / 460) ** -0.25 * (1 + spread * stats.t.ppf(LEVELS, 4))
    assert table().loc["Cost"].tolist() == pytest.approx(460 + 600 * factor, rel=1e-4)


def test_the_finish_follows_from_earned_schedule():
    # The plan had 400 on day 75, and so 105 days of it are left on day 90.
    days = np.floor(90 + 105 * np.exp(0.25 * stats.t.ppf(LEVELS, 4)))
    assert table().loc["Finish"].tolist() == [DATES[0] + pd.Timedelta(days=day) for day in days]
    last = cmmc_xl.EarnedValue(HISTORY).performance.iloc[-1]
    assert last[["CPI", "SPI", "SPI(t)"]].tolist() == pytest.approx([400 / 460, 0.8, 75 / 90])


def test_a_need_date_takes_the_place_of_the_planned_finish():
    day = table().loc["Finish", "P50"]
    finish = finish_of(cmmc_xl.EarnedValue(HISTORY, need_date=day.date())._inputs)
    assert finish.chance(finish.limit) == pytest.approx(0.5, abs=0.02)


def test_the_usual_formulas_come_with_their_chances():
    result = cmmc_xl.EarnedValue(HISTORY.assign(LRE=[1000, 1000, 1020, 1050, None, None, None]))
    costs = result.formulas[:6]
    cpi = 400 / 460
    rests = [600 / index for index in (1, cpi, 0.8 * cpi + 0.16, 0.8 * cpi)]
    assert costs.Figure.tolist() == pytest.approx([1000, 1050, *np.add(460, rests)])
    chances = [(result.trials.Cost <= figure).mean() for figure in costs.Figure]
    assert costs.Chance.tolist() == pytest.approx(chances)
    assert result.formulas.Figure[6:].tolist() == [DATES[6], DATES[0] + pd.Timedelta(days=216)]
    assert result.trials.corr("spearman").iloc[0, 1] == pytest.approx(0.26, abs=0.03)


BY_PERIOD = HISTORY.assign(
    **{each: HISTORY[each].diff().where(HISTORY.index > 0, 0) for each in ("PV", "EV", "AC")}
)


@pytest.mark.parametrize(
    ("history", "options"),
    [
        (HISTORY.rename(columns={"PV": "BCWS", "EV": "Cum BCWP", "AC": "ACWP (cum)"}), {}),
        (HISTORY[::-1], {}),
        (HISTORY.assign(Date=DATES.strftime("%d %b %Y"), BAC=[900, None, 1000, *[None] * 4]), {}),
        (HISTORY.astype(object).where(HISTORY.notna(), "-"), {}),
        (BY_PERIOD, {"earned_value_figures": "by period"}),
        (
            BY_PERIOD.rename(
                columns={"PV": "Monthly PV", "EV": "EV (period)", "AC": "Current ACWP"}
            ),
            {},
        ),
        (HISTORY.assign(**{"Period EV": BY_PERIOD.EV}), {}),
        (
            HISTORY.assign(AC=HISTORY.AC * 1000).rename(
                columns={"AC": "AC ($)", "BAC": "BAC ($K)"}
            ),
            {},
        ),
    ],
)
def test_other_ways_to_type_it_give_the_same(history, options):
    assert table(history, **options).equals(table())


@pytest.mark.parametrize(
    ("history", "message"),
    [
        (changed("EV", 3, 200), "row 4, column EV: EV runs backwards here, from 240 to 200"),
        (changed("AC", 3, 0), "row 4, column AC: AC runs backwards"),
        (
            changed("EV", 3, 1100),
            "row 4, column EV: EV comes to 1,100 .* more than the BAC of 1,000",
        ),
        (changed("PV", 6, 1200), "row 7, column PV: PV comes to 1,200"),
        (changed("AC", 2, None), "row 3, column AC: AC is blank"),
        (changed("Date", 2, DATES[1]), "row 3, column Date: This date is also at"),
        (changed("Date", 2, "03/04/2027"), "row 3, column Date: .* read only one way"),
        (BY_PERIOD, 'set Earned value figures to "by period"'),
        (HISTORY.drop(columns="BAC"), 'no column "BAC"'),
    ],
)
def test_a_history_that_cannot_be_is_named_by_its_cell(history, message):
    with pytest.raises(cmmc_xl.InputError, match=message):
        cmmc_xl.EarnedValue(history)


def test_with_no_plan_there_is_no_finish_and_finished_work_has_no_range():
    assert table(HISTORY.drop(columns="PV")).loc["Finish"].isna().all()
    assert "no finish date" in cmmc_xl.EarnedValue(HISTORY[:4]).cautions[0]
    done = table(changed("EV", 3, 1000))
    assert (set(done.loc["Cost"]), set(done.loc["Finish"])) == ({460}, {DATES[3]})


@settings(max_examples=20)
@given(st.floats(0.05, 0.95), st.integers(0, 10).map(lambda tenths: tenths / 10))
def test_elements_add_up_to_the_program_that_their_sum_would_be(share, cost_share):
    first = HISTORY.assign(WBS="1.1", AC=HISTORY.AC * cost_share)
    second = HISTORY.assign(WBS="1.2", AC=HISTORY.AC * (1 - cost_share))
    for each, part in (first, share), (second, 1 - share):
        each[["PV", "EV", "BAC"]] *= part
    history = pd.concat([HISTORY.assign(WBS="Total"), first, second, HISTORY.assign(WBS="1")])
    trials = cmmc_xl.EarnedValue(history, trials=512).trials
    assert trials.Cost.to_numpy() == pytest.approx(
        cmmc_xl.EarnedValue(HISTORY, trials=512).trials.Cost
    )
    assert (trials["1.1"] + trials["1.2"]).to_numpy() == pytest.approx(trials.Cost)
    assert (trials["1.1"] >= 460 * cost_share).all()


def test_a_total_that_is_more_than_its_elements_is_a_problem():
    history = pd.concat([HISTORY.assign(BAC=1100), HISTORY.assign(WBS="Hull")])
    with pytest.raises(cmmc_xl.InputError, match="The BAC of the whole is 1,100"):
        cmmc_xl.EarnedValue(history)


def test_a_wbs_row_takes_it_with_no_systemic_risk_and_in_known_prices():
    wbs = pd.DataFrame({"WBS": ["1"], "From": ["Earned value"], "Start year": [2027]})
    rollup = cmmc_xl.Rollup(wbs, earned_value=HISTORY)
    assert rollup.total["budget"] == pytest.approx(table().loc["Cost", "P80"])
    prices = {"earned_value": HISTORY, "base_year": 2026, "inflation": "10%"}
    with pytest.raises(cmmc_xl.InputError, match="is in then-year money"):
        cmmc_xl.Rollup(wbs, **prices)
    total = cmmc_xl.Funding(wbs.assign(**{"Price year": "TY"}), **prices).table.iloc[-1]
    assert [total["Then-year"], 1.1 * total["Allocated"]] == pytest.approx(
        [rollup.total["budget"]] * 2
    )


def test_the_example_is_briefed_and_a_new_month_is_explained(tmp_path):
    path = program.workbook(tmp_path, "earned")
    run("baseline", path)
    before = Results(path)
    assert before.text("finding").startswith("With 80% confidence, the cost at completion is")
    assert before.tiles()["Budget at P80"] == before.json["Completion"][0]["P80"]
    write(path, {"'Earned value'!C22": 23_000, "'Earned value'!D22": 27_000})
    after = Results(path).json
    moved = {
        r["Cause"]: r["P80 change"] for r in after["Changes"] if r["Project"] == "Earned value"
    }
    rise = after["Completion"][0]["P80"] - before.json["Completion"][0]["P80"]
    assert moved == {"Earned value": pytest.approx(rise), "Settings": 0}


def test_dates_as_text_are_counted_as_the_workbook_counts(tmp_path):
    history = HISTORY.assign(Date=DATES.strftime("%Y-%m-%d"))
    path = models.workbook(tmp_path / "a.xlsx", {"Earned value": history})
    book = openpyxl.load_workbook(path)
    book.epoch = CALENDAR_MAC_1904
    book.save(path)
    finish = Results(path).json["Completion"][1]["P50"]
    assert finish == (table().loc["Finish", "P50"].date() - date(1904, 1, 1)).days


def test_its_ranges_hold_on_real_projects(shared):
    found = earned_value.table(shared)
    refitted = found[found.Method == "Refitted without the project"]
    assert refitted.groupby("Quantity").Held.mean().tolist() == pytest.approx([0.8, 0.8], abs=0.07)
    scores = found[found.Quantity == "Cost"].groupby("Method").Score.mean()
    assert scores["Refitted without the project"] <= scores["From CPI to CPI × SPI"] / 2


@pytest.mark.parametrize("filler", [(0, 0), (400, 460)])
def test_months_to_come_that_formulas_have_filled_are_not_actuals(filler):
    filled = HISTORY.fillna(dict(zip(("EV", "AC"), filler, strict=True)))
    pd.testing.assert_frame_equal(table(filled), table())


def test_the_status_date_ends_the_history_and_says_what_it_leaves_out():
    result = cmmc_xl.EarnedValue(HISTORY, status_date=str(DATES[2].date()))
    earlier = HISTORY.assign(EV=[0, 90, 240, *[None] * 4], AC=[0, 110, 250, *[None] * 4])
    pd.testing.assert_frame_equal(result.table.set_index("Quantity"), table(earlier))
    assert "after Status date" in result.cautions[0]


def test_the_bac_is_that_of_the_status_date():
    later = HISTORY.assign(BAC=[1000] * 5 + [1500] * 2)
    assert table(later).loc["Cost"].tolist() == table().loc["Cost"].tolist()


@pytest.mark.parametrize(
    "names", [("PMB", "Hull", "Mast"), ("1.0 Ship", "1.1 Hull", "1.2 Mast"), (1000, 1100, 1200)]
)
def test_a_row_of_sums_and_management_reserve_are_not_counted_as_work(names):
    def part(name, share):
        return HISTORY.assign(WBS=name, **{c: HISTORY[c] * share for c in HISTORY.columns[1:]})

    reserve = pd.DataFrame({"Date": DATES[3:4], "WBS": "Management reserve", "BAC": 80})
    history = pd.concat([*map(part, names, (1, 0.7, 0.3)), reserve])
    assert table(history).loc["Cost"].tolist() == pytest.approx(table().loc["Cost"].tolist())


def test_dates_across_and_a_unit_in_the_title(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Earned value"
    book.active.append(["Contract performance ($K)"])
    for header, values in HISTORY.items():
        book.active.append([header, *(None if pd.isna(value) else value for value in values)])
    settings = book.create_sheet("Settings")
    for line in ["Setting", "Value"], ["Cost unit", "$M"], ["Funded amount", "$1.2M"]:
        settings.append(line)
    book.save(tmp_path / "a.xlsx")
    results = Results(tmp_path / "a.xlsx")
    assert results.json["Completion"][0]["P80"] == pytest.approx(table().loc["Cost", "P80"] / 1000)
    assert "within the funded amount of $1.20M" in results.text("finding")


def test_a_wbs_row_takes_its_actual_cost_as_spent():
    wbs = pd.DataFrame([{"WBS": "1", "From": "Earned value"}, {"WBS": "2", "Most likely": 50}])
    result = cmmc_xl.Rollup(wbs, earned_value=HISTORY, reference_class="none")
    assert result.total["spent"] == pytest.approx(460)
    assert result.total["budget"] == pytest.approx(table().loc["Cost", "P80"] + 50)
