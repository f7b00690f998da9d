"""What experts get to read holds none of the owner's figures, and follows no person."""

import pytest

from cmmc_xl.analyses.core.experts.topics import topics
from cmmc_xl.analyses.panel.anchors import without_figures
from cmmc_xl.api import files
from tests.analyses.panel.test_rounds import asked_of_two, everything_in, mean_of
from tests.support.program import inputs_of, row
from tests.support.started import fill as fill_table
from tests.support.workshop import HEADERS, collect, fill, send, table, workbook


@pytest.mark.parametrize(
    ("text", "struck"),
    [
        ("The plan has 2,600, or 2.6M.", "The plan has [figure], or [figure]M."),
        (
            "USD 900, 15M€ and 40 million dollars",
            "USD [figure], [figure]M€ and [figure] million dollars",
        ),
        ("About two point six million.", "About [figure]."),
        ("Two and a half million, or half a billion", "[figure], or [figure]"),
        ("Twenty-six hundred and ten", "[figure]"),
        ("A thirty-five percent chance", "A [figure] percent chance"),
        ("Fit two arrays and 14 cables, one at a time, in three bays.", None),
    ],
)
def test_figures_are_struck_in_digits_and_in_words(text, struck):
    [topic] = topics(inputs_of({"WBS": [row("1", Most_likely=2600, Probability=0.35)]})).all
    assert without_figures(text, topic) == (struck or text)


def test_a_reason_passes_on_no_figure_of_the_owners_and_stays_whole_for_its_author(tmp_path):
    path, ann, raj = asked_of_two(tmp_path, ["Hull", "yes", 1234])
    said = "The plan's 1,234 is low, with 40 welders and a $9.87M budget"
    fill(ann, **{"1 Hull": (1100, 1500, 1900, said)})
    collect(path, ann, fill(raj, **{"1 Hull": (900, 1000, 1400)}))
    passed_on = "The plan's [figure] is low, with 40 welders and a $[figure]M budget"
    ann, raj = send(path)
    assert table(raj, "Form")[0]["Other views"].endswith(passed_on)
    assert table(ann, "Form")[0]["Rationale"] == said
    views = files.refreshed(path, add=["feedback"]).tables["Views"].records()
    assert views[1]["Rationale"] == passed_on


def test_a_name_that_holds_its_rows_figure_is_struck_and_still_collected(tmp_path):
    rows = ["Hull ($1.23M quote)", "yes", 1234], ["Spares over $10K", "yes", 700]
    path, ann, _ = asked_of_two(tmp_path, *rows)
    hull, spares = (each["Item"] for each in table(ann, "Form"))
    assert (hull, spares) == ("1 Hull ($[figure]M quote)", "2 Spares over $10K")
    assert "1.23" not in everything_in(ann)
    fill_table(path, "WBS", "WBS", {"1": {"Name": "Hull ($1.5M quote)"}})
    collect(path, fill(ann, **{hull: (1100, 1400, 1700)}))
    assert mean_of(path, "Hull ($1.5M quote)") == pytest.approx(1400, rel=1e-4)


@pytest.mark.parametrize(("named", "rounds"), [("no", [2, 2]), ("yes", [2, 1])])
def test_one_who_missed_a_round_cannot_be_followed_by_it(tmp_path, named, rounds):
    answers = [[*HEADERS, "Round"], ["Ann", "Churn", 0.1, 0.2, 0.3, 2]]
    answers += [["Bo", factor, 0.2, 0.3, 0.4, 1] for factor in ("Churn", "Novelty")]
    settings = [["Setting", "Value"], ["Feedback names", named]]
    path = workbook(tmp_path / "w.xlsx", Elicitation=answers, Settings=settings)
    views = files.refreshed(path, add=["feedback"]).tables["Views"].records()
    assert [view["Round"] for view in views if view["Factor"] == "Churn"] == rounds


def test_a_ranking_form_has_its_experts_ranks_by_any_spelling_and_no_names(tmp_path):
    ranking = [
        ["Candidate", "Description", "A. Lee"],
        ["Churn", "Quill's idea", 2],
        ["Size", "", 1],
    ]
    roster = [["Expert", "Also known as"], ["Ann Lee", "A. Lee"], ["Cy Quill"]]
    empty = {"Factors": [["Factor"]], "Elicitation": [HEADERS]}
    form = send(workbook(tmp_path / "w.xlsx", Ranking=ranking, ExpertRoster=roster, **empty))[0]
    found = [(each["Description"], each["Rank"]) for each in table(form, "FormRanks")]
    assert found == [("[name] idea", 2), (None, 1)]
