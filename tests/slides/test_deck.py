"""The deck: what it holds, how it is laid out, and an office's template."""

import itertools
import random
import zipfile

import pandas as pd
import pptx
import pytest
from pptx.util import Inches

import cmmc_xl
from cmmc_xl import InputError
from cmmc_xl.analyses import EXAMPLES
from cmmc_xl.api.files import changed
from cmmc_xl.pages.slide import Deck, Slide
from cmmc_xl.slides.drawing import draw_deck
from cmmc_xl.workflow.review import baseline
from tests.support.deck import (
    charts,
    data_behind,
    deck_of,
    office_template,
    table,
    titles,
    words,
)
from tests.support.office import convert, page_texts
from tests.support.package import validator_errors
from tests.support.program import plain_sheet, put, workbook
from tests.support.results import Results, run
from tests.support.started import set_settings

BRIEFED = [name for name in EXAMPLES if not name.startswith(("study", "ranking"))]


def number(text):
    return float(text.strip("$KM").replace(",", ""))


@pytest.mark.parametrize("name", BRIEFED)
def test_each_example_has_five_to_ten_marked_slides_on_which_nothing_overlaps(tmp_path, name):
    path = workbook(tmp_path, name)
    set_settings(path, Marking="FOR THE BOARD")
    before = path.read_bytes()
    deck = deck_of(path)
    assert path.read_bytes() == before
    assert 5 <= len(deck.slides) <= 10
    for slide in deck.slides:
        assert "FOR THE BOARD" in words(slide)
        shapes = [shape for shape in slide.shapes if shape.name != "Marking"]
        for a in shapes:
            assert 0 <= a.left < a.left + a.width <= deck.slide_width
            assert 0 <= a.top < a.top + a.height <= deck.slide_height
        for a, b in itertools.combinations(shapes, 2):
            across = min(a.left + a.width, b.left + b.width) - max(a.left, b.left)
            down = min(a.top + a.height, b.top + b.height) - max(a.top, b.top)
            assert min(across, down) < 100, (a.name, b.name)


def test_the_years_options_and_changes_are_those_of_the_sheets(tmp_path):
    path = workbook(tmp_path, "lifecycle")
    changed(path, baseline)
    put(path, "CMMC_Lots", 7, 2, 24)
    results, deck = Results(path), deck_of(path)
    _, _, parts, years, _, changes, options, mitigations, *_ = deck.slides
    labels, figures = ([cell for cell in row if cell is not None] for row in results.cells("years"))
    assert table(years) == [
        ["Year", *(x.replace("FY20", "FY") for x in labels)],
        ["Budget", *figures],
    ]
    stacks = zip(*(series.values for series in charts(years)[0].plots[0].series), strict=True)
    assert [*map(sum, stacks)] == pytest.approx([*map(number, figures[:-1])], abs=1)
    *elements, total = (number(figure) for _, figure in table(parts)[1:])
    assert sum(elements) == total == round(results.tiles()["Budget at P80"])
    budgets = {row["Option"]: round(row["Budget"]) for row in results.json["OptionResults"]}
    assert {name: number(budget) for name, budget, _ in table(options)[1:]} == budgets
    assert [row[0] for row in table(mitigations)[1:]] == [
        row["Risk"] for row in results.json["Mitigations"]
    ]
    assert f"+${results.tiles('Changes')['P80 change']:.0f}M" in changes.shapes.title.text
    assert validator_errors(path.with_suffix(".pptx")) == []
    pages = page_texts(convert(path.with_suffix(".pptx"), tmp_path / "out", "pdf"))
    assert "Cumulative probability" in pages[1]


def test_the_highest_year_may_be_beyond_those_that_are_listed(tmp_path):
    rows = [{"WBS": "Operate", "Most likely": 250, "Start year": 2027, "Years": 25}]
    rows += [{"WBS": "Disposal", "Most likely": 300, "Start year": 2052, "Years": 1}]
    path = plain_sheet(tmp_path, rows)
    run("attach", path, "--template", "lifecycle")
    set_settings(path, Base_year=2027)
    assert "The P80 budget is highest in FY2052" in titles(deck_of(path))


def test_earned_value_gives_its_finish_and_the_usual_figures_a_slide(tmp_path):
    deck = deck_of(path := workbook(tmp_path, "earned"))
    [slide] = [each for each in deck.slides if "no later than 7 Oct 2028" in words(each)]
    rows = Results(path).json["CompletionFormulas"]
    costs = {row["Method"]: row["Figure"] for row in rows if row["Quantity"] != "Finish"}
    assert {m: number(figure) for m, figure, _ in table(slide)[1:]} == pytest.approx(costs, 0.005)


def test_a_typed_reason_reaches_the_slide_until_there_is_a_new_baseline(tmp_path):
    changed(path := workbook(tmp_path, "cer"), baseline)
    run("refresh", path)
    put(path, "CMMC_Changes", 1, 5, "The vendor requoted")
    assert any("The vendor requoted." in words(slide) for slide in deck_of(path).slides)
    run("baseline", path, "--name", "March")
    path.with_suffix(".pptx").unlink()
    assert not any("requoted" in words(slide) for slide in deck_of(path).slides)


def test_options_show_their_finishes_beside_a_schedule(tmp_path):
    path = workbook(tmp_path, "schedule")
    run("add-sheet", path, "Options")
    for across, value in enumerate(["Simple camera", "Build the camera", "Max", 200]):
        put(path, "CMMC_Options", 1, across, value)
    [slide] = [s for s in deck_of(path).slides if "Simple camera" in s.shapes.title.text]
    days = [row["Commit to"] for row in Results(path).json["OptionFinishes"]]
    shown = pd.to_datetime([row[-1] for row in table(slide)[1:]])
    assert (shown - pd.Timestamp("1899-12-30")).days.tolist() == days


def test_a_chart_opens_on_its_own_data_and_no_more(tmp_path):
    [chart] = charts(deck_of(workbook(tmp_path, "program")).slides[1])
    [sheet] = data_behind(chart)
    for reference in chart._chartSpace.iter("{*}numRef"):
        cells = sheet[reference[0].text.partition("!")[2].replace("$", "")]
        shown = [float(value.text) for value in reference.iter("{*}v")]
        assert [cell.value for [cell] in cells] == pytest.approx(shown)


@pytest.mark.parametrize("suffix", [".pptx", ".potx"])
def test_an_offices_template_gives_its_look_and_none_of_its_slides(tmp_path, suffix):
    path = workbook(tmp_path, "schedule")
    template = office_template(tmp_path / f"office{suffix}")
    run("deck", path, out := tmp_path / "a.pptx", "--template", template)
    deck = pptx.Presentation(out)
    assert deck.slide_width == Inches(10)
    with zipfile.ZipFile(out) as archive:
        assert not any(b"secret" in archive.read(name) for name in archive.namelist())
    for slide in [*deck.slides][1:]:
        assert "Office of Estimates" in words(slide)
        for shape in (shape for shape in slide.shapes if not shape.has_text_frame):
            assert shape.left >= Inches(1.5)
            assert shape.top >= Inches(2)
        for chart in charts(slide):
            assert not chart._chartSpace.xpath("//a:srgbClr | //a:latin")
    assert validator_errors(out) == []


def test_names_stay_text(tmp_path):
    names = ['=HYPERLINK("x")', "<b>&\x07</b>", "<r>a</r>"]
    rows = [{"WBS": n, "Name": name, "Most likely": 10 * n} for n, name in enumerate(names[::2], 1)]
    deck = deck_of(plain_sheet(tmp_path, [row | {"Below": "0%", "Above": "30%"} for row in rows]))
    [slide] = (slide for slide in deck.slides if "largest part" in slide.shapes.title.text)
    assert [row[0] for row in table(slide)[1:3]] == [f"1 {names[0]}", f"2 {names[2]}"]
    assert all(c.data_type != "f" for row in data_behind(charts(slide)[0]).active for c in row)
    assert draw_deck(Deck(names[1], names[1], [Slide(names[1], points=names)]))


def test_a_certain_estimate_claims_no_confidence(tmp_path):
    deck = deck_of(plain_sheet(tmp_path, [{"WBS": "1", "Most likely": 100}]))
    assert titles(deck)[0] == "The total is 100"
    assert len(deck.slides) >= 5
    assert not any("confidence" in words(slide) for slide in deck.slides)


def test_cautions_that_do_not_fit_are_counted_and_kept_in_the_notes(tmp_path):
    points = [f"Caution {n} is about as long as most of them are. " * 3 for n in range(60)]
    (path := tmp_path / "a.pptx").write_bytes(
        draw_deck(Deck("", "", [Slide("A", points=["B"]), Slide("C", points=points)]))
    )
    slide = pptx.Presentation(path).slides[1]
    notes = slide.notes_slide.notes_text_frame.text.splitlines()
    assert f"notes have {len(notes)} more" in words(slide)
    assert words(slide).count("Caution") == 3 * (60 - len(notes))


def test_nothing_is_written_over_or_under_another_name(tmp_path):
    path = workbook(tmp_path, "cer")
    (tmp_path / "a.pptx").write_text("mine")
    for name, cause in (("a.pptx", "already exists"), ("a.ppt", "End it in .pptx")):
        with pytest.raises(InputError, match=cause):
            cmmc_xl.deck(path, tmp_path / name)
    assert (tmp_path / "a.pptx").read_text() == "mine"
    with pytest.raises(InputError, match="no presentation"):
        cmmc_xl.deck(path, tmp_path / "b.pptx", template=path)
    with pytest.raises(InputError, match="no estimate to brief"):
        deck_of(workbook(tmp_path, "ranking"))


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_template_is_used_or_refused(tmp_path, seed):
    rng = random.Random(seed)
    with zipfile.ZipFile(office_template(tmp_path / "a.pptx")) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    needed = [name for name in parts if not name.startswith("ppt/slideLayouts") or "t2." in name]
    name = rng.choice(needed)
    parts[name] = rng.choice([None, parts[name][:300], b"<a/>", parts[rng.choice(needed)]])
    with zipfile.ZipFile(path := tmp_path / "b.pptx", "w") as new:
        for name in filter(parts.get, parts):
            new.writestr(name, parts[name])
    try:
        outcome = draw_deck(Deck("A", "", [Slide("B", points=["C"])] * 2), path)[:2].decode()
    except InputError as error:
        outcome = str(error.problems[0].where)
    assert outcome in ("PK", str(path))
