"""An option comes to what the workbook does when it is edited by hand."""

import copy

import numpy as np
import pytest

from cmmc_xl.analyses.core.subjects import leading_subject
from cmmc_xl.analyses.program.rollup.systemic import shift
from cmmc_xl.analyses.reports.decisions import option_pages
from cmmc_xl.analyses.reports.decisions.outcomes import option_outcomes
from tests.support.program import example, find, inputs_of, problems, row, settings, three


def option(item, value, column=None, name="A"):
    return {"Option": name, "Item": item, "Column": column, "Value": value}


def results(tables):
    return option_pages.options_table(inputs_of(tables)).records()


def plain(**more):
    wbs = [three("1.1", 80, 100, 150, Name="Hull"), three("1.2", 40, 50, 90, Name="Engine")]
    risks = [{"Risk": "Retest", "Probability": 0.25, "WBS": "1.1", "Most likely": 40}]
    return {"WBS": wbs, "Risks": risks, **more}


@pytest.mark.parametrize(
    ("item", "column", "value", "table", "name", "header", "tolerance"),
    [
        ("Maintenance", "Max", 400, "WBS", "3.1", "Max", 1e-12),
        ("1.2", None, 60, "WBS", "1.2", "Most likely", 1e-12),
        (" flight  TEST", "start year", "2030", "WBS", "1.4", "Start year", 1e-12),
        ("Initial spares", None, "12%", "WBS", "2.3", "Most likely", 1e-12),
        (
            "A supplier leaves",
            "Probability",
            0.5,
            "Risks",
            "A supplier leaves",
            "Probability",
            1e-12,
        ),
        ("Air vehicle", "Slope", 0.88, "Learning curves", "Air vehicle", "Slope", 1e-12),
        ("Default correlation", None, 0.6, "Settings", "Default correlation", "Value", 1e-12),
        ("Tooling", None, "no", "WBS", "2.4", "Include", 3e-3),
        ("3", "Include", "no", "WBS", "3", "Include", 3e-3),
    ],
)
def test_an_option_equals_the_edit_by_hand(item, column, value, table, name, header, tolerance):
    tables = example("lifecycle") | {"Options": [option(item, value, column)]}
    edited = copy.deepcopy(tables) | {"Options": []}
    find(edited[table], name)[header] = value
    base, by_hand = inputs_of(tables), inputs_of(edited)
    by_hand.take({shift: shift(base)})
    expected = leading_subject(by_hand).estimate(by_hand)
    found = option_pages.options_table(base).records()[1]
    assert found["Point estimate"] == pytest.approx(expected.point, 1e-12)
    assert found["P80"] == pytest.approx(expected.percentile(0.8), tolerance)


def test_a_risk_left_out_changes_only_the_trials_in_which_it_occurs():
    tables = plain(Options=[option("Retest", "no")], Settings=settings(Reference_class="none"))
    base, without = results(tables)
    assert [base["Option"], without["Changes"]] == ["Base", "Without Retest"]
    assert (without["Chance cheaper"], without["Chance dearer"]) == (0.25, 0)
    assert [without["Difference P10"], without["Difference P90"]] == pytest.approx([-40, 0])


def test_a_row_brought_in_leaves_the_other_rows_their_trials():
    tables = plain(Options=[option("Armour", "yes")], Settings=settings(Reference_class="none"))
    tables["WBS"].insert(
        0, three("1.0.1", 9, 10, 11, Name="Armour", Bounds="absolute", Include="no")
    )
    base, armoured = (each.estimate.trials for each in option_outcomes(inputs_of(tables)))
    assert ((armoured - base >= 9) & (armoured - base <= 11)).all()


def test_typed_sums_follow_their_rows():
    amounts = {
        "Hull": 103,
        "Engine": 57,
        "Mast": 21,
        "Total ship": 181,
        "Radar": 31,
        "Sonar": 47,
        "Subtotal": 78,
    }
    wbs = [{"Name": name, "Most likely": amount} for name, amount in amounts.items()]
    wbs.append({"Name": "Total", "Most likely": 259})
    found = results({"WBS": wbs, "Options": [option("Engine", 70), option("Sonar", 40, name="B")]})
    assert [each["Point estimate"] for each in found] == [259, 272, 252]


def test_a_new_amount_moves_only_the_open_years():
    wbs = [row("1", FY2026=10, FY2027=20, FY2028=20)]
    given = settings(Base_year=2026, Inflation=0.1, Actuals_through=2026)
    found = results({"WBS": wbs, "Settings": given, "Options": [option("1", 90)]})
    assert found[1]["Point estimate"] == pytest.approx(10 + 40 * 1.1 + 40 * 1.21)


@pytest.mark.parametrize(
    "changes",
    [
        [option("1", 2028, "Start year")],
        [option("1", 0, "FY2027"), option("1", 20, "FY28"), option("1", 30, "FY2029")],
    ],
)
@pytest.mark.parametrize("total", [None, 60])
def test_amounts_by_year_can_move_past_the_last_column(changes, total):
    wbs = [row("1", Most_likely=total, FY2026=10, FY2027=20, FY2028=30)]
    given = settings(Base_year=2026, Inflation=0.1, Actuals_through=2026)
    found = results({"WBS": wbs, "Settings": given, "Options": changes})
    assert found[1]["Point estimate"] == pytest.approx(10 + 20 * 1.1**2 + 30 * 1.1**3)


def test_a_new_end_replaces_a_relative_one_and_a_blank_name_continues():
    wbs = [
        row("1", Most_likely=100, Below=0.1, Above=0.2, Bounds="absolute", Distribution="uniform")
    ]
    changes = [option("1", 200, "Max"), option("1", 100, "Min", name=None)]
    assert results({"WBS": wbs, "Options": changes})[1]["P80"] == pytest.approx(180, 1e-3)


def test_an_option_that_is_not_included_takes_its_later_rows_along():
    changes = [option("Hull", 90), option("Hull", 95, name="B") | {"Include": "no"}]
    changes.append(option("Engine", 60, name=None))
    assert [each["Point estimate"] for each in results(plain(Options=changes))] == [150, 140]


@pytest.mark.parametrize(
    ("rate", "factor"), [("3% real", 1 / 1.03), (0.03, 1 / 1.03), ("5% (nominal)", 1.02 / 1.05)]
)
def test_present_values_match_the_prices_to_the_rate(rate, factor):
    wbs = [
        row("1", Most_likely=100, Start_year=2027, Years=2),
        row("2", Most_likely=7, Start_year=2026),
    ]
    given = settings(Base_year=2026, Inflation=0.02, Discount_rate=rate, Actuals_through=2026)
    inputs = inputs_of(
        {"WBS": wbs, "Settings": given, "Options": [option("1", 2030, "Start year")]}
    )
    found = [each["P80"] for each in option_pages.present_values_table(inputs).records()]
    assert found == pytest.approx([50 * (factor + factor**2), 50 * (factor**4 + factor**5)])


def test_the_fit_to_the_funding_line():
    wbs = [row("1", Min=80, Max=120, Distribution="uniform", Bounds="absolute", Start_year=2027)]
    line = [{"Year": 2027, "Amount": 90}, {"Year": 2028, "Amount": 26}]
    tables = {"WBS": wbs, "Settings": settings(Base_year=2027, Inflation=0), "Funding line": line}
    base, later = results(tables | {"Options": [option("1", 2028, "Start year")]})
    assert (base["First year short"], later["First year short"]) == (2027, None)
    assert [each["Chance within line"] for each in (base, later)] == pytest.approx(
        [0.25, 0.9], 1e-3
    )


def test_design_to_cost_moves_the_range_with_the_value():
    wbs = [three("1", 80, 100, 120, Distribution="uniform", Bounds="absolute")]
    tables = {"WBS": wbs, "Settings": settings(Funded_amount=84), "Options": [option("1", "solve")]}
    (found,) = option_pages.solutions_table(inputs_of(tables)).records()
    assert found["Solved"] == pytest.approx(100 * 84 / 112, 1e-4)
    assert found["Chance"] == pytest.approx(0.8, 1e-3)


def test_design_to_cost_finds_the_most_units_that_fit():
    tables = example("lifecycle", Funded_amount=1690)
    tables["Options"] = [option("Air vehicle 2035", "solve")]
    (found,) = option_pages.solutions_table(inputs_of(tables)).records()
    tried = [option("Air vehicle 2035", found["Solved"] + n, name=f"{n} more") for n in (0, 1)]
    _, fitting, over = results(tables | {"Options": tried})
    assert found["Solved"].is_integer()
    assert fitting["P80"] <= 1690 < over["P80"]


def test_design_to_cost_says_when_no_value_fits():
    tables = plain(Settings=settings(Funded_amount=60), Options=[option("Engine", "solve")])
    assert "No value of 1.2 Engine" in option_pages.headline(inputs_of(tables))[-1]


@pytest.mark.parametrize(
    ("changes", "cell", "words"),
    [
        ([option("Hul", 90)], "B2", 'names nothing in this workbook. Did you mean "Hull"'),
        ([option("Hull", 100)], "A2", "changes nothing"),
        ([option("Hull", "New", "Note")], "A2", "changes nothing"),
        ([option("Hull", 90, "Maks")], "C2", 'no column "Maks"'),
        ([option("Hull", None)], "D2", "Value is blank"),
        ([option("Hull", "lots")], "D2", "not a number"),
        ([option("Hull", 200)], "A2", "out of order"),
        ([option("Hull", 90), option("1.1", 95)], "D3", "also sets that"),
        ([option("Hull", 90, name="base")], "A2", "Base is the workbook"),
        ([option("Hull", 90, name=None)], "A2", "Option is blank"),
        ([option("1", 90)], "C2", "can only be left out"),
        ([option("Seed", 2)], "D2", "must be the same for all"),
        ([option("Hull", "solve")], "D2", "no funded amount"),
        ([option("Hull", 81 + n / 10, name=f"O{n}") for n in range(51)], "A52", "limit is 50"),
    ],
)
def test_a_faulty_option_is_a_problem_that_names_its_cell(changes, cell, words):
    (problem,) = problems(option_outcomes, plain(Options=changes))
    assert problem.startswith(f"Options!{cell}: ")
    assert words in problem


@pytest.mark.parametrize("seed", range(5))
def test_an_option_changes_neither_the_base_nor_another_option(seed):
    random = np.random.default_rng(seed)
    changes = [option("Hull", float(random.uniform(81, 149))), option("Engine", "no", name="B")]
    both, alone = (results(plain(Options=some)) for some in (changes, changes[1:]))
    assert [both[0], both[2]] == alone


def answered(*changes):
    ends = {"Distribution": "uniform", "Bounds": "absolute"}
    answers = [
        {"Expert": "Ann", "Item": "Code", "Min": 100, "Most likely": 150, "Max": 200},
        {"Expert": "Bo", "Item": "Code", "Min": 200, "Most likely": 250, "Max": 300},
        {"Expert": "Ann", "Item": "Retest", "Probability": 0.9},
    ]
    wbs = [three("1", 150, 200, 300, Name="Code", **ends)]
    risks = [{"Risk": "Retest", "Probability": 0.9, "Most likely": 1000}]
    tables = {"WBS": wbs, "Risks": risks, "Elicitation": answers, "Options": [*changes]}
    return tables | {"Settings": settings(Reference_class="none")}


@pytest.mark.parametrize(
    ("changes", "budget"),
    [([], 260), ([option("Code", 160)], 208), ([option("Code", 200, "Max")], 190)],
)
def test_an_option_reaches_what_the_experts_gave(changes, budget):
    found = results(answered(option("Retest", 0, "Probability"), *changes))[1]
    assert found["P80"] == pytest.approx(budget, 1e-3)


def test_a_risk_with_a_row_for_each_expert_is_left_out_whole():
    tables = plain(Options=[option("Retest", "no")], Settings=settings(Reference_class="none"))
    tables["Risks"] = [tables["Risks"][0] | {"Expert": name} for name in ("Ann", "Bo")]
    assert results(tables)[1]["Chance cheaper"] == 0.25


def test_a_row_by_year_takes_a_value_and_a_start_together():
    wbs = [row("1", Most_likely=200, FY2027=120, FY2028=80)]
    changes = [option("1", 2029, "Start year"), option("1", 100)]
    tables = {"WBS": wbs, "Settings": settings(Base_year=2027, Inflation=0.1), "Options": changes}
    assert results(tables)[1]["Point estimate"] == pytest.approx(60 * 1.1**2 + 40 * 1.1**3)


def test_a_change_to_a_sum_that_its_rows_override_is_a_problem():
    wbs = [row("1"), *(row(code, Most_likely=10, Start_year=2027) for code in ("1.1", "1.2"))]
    changes = [option("1", 2030, "Start year"), option("1.1", 12)]
    tables = {"WBS": wbs, "Settings": settings(Base_year=2027, Inflation=0.1), "Options": changes}
    (problem,) = problems(option_outcomes, tables)
    assert problem.startswith("Options!D2: This is on a sum")
