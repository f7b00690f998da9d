"""Which slides a workbook's deck has, and those that are only words."""

import re

from cmmc_xl.analyses.core.phrases import counted, sentences
from cmmc_xl.analyses.core.settings import MARKING, TITLE
from cmmc_xl.analyses.core.subjects import leading_subject
from cmmc_xl.analyses.core.summary import summary_of
from cmmc_xl.analyses.reports.brief.content import Brief, brief_of
from cmmc_xl.analyses.reports.deck import estimate_slides, further
from cmmc_xl.cells.problems import refusal
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.slide import Deck, Slide

_FEWEST = 5
_MOST = 10


def deck_of(inputs: Inputs) -> Deck:
    subject = leading_subject(inputs)
    if subject is None or not summary_of(inputs, subject).exists:
        raise refusal("Workbook", "There is no estimate to brief.", "Add one, and refresh.")
    changes = further.changes(inputs)  # The baseline's trials are then gone before today's come.
    brief = brief_of(inputs, subject)
    name = inputs.setting(TITLE) or brief.summary.estimate.name
    wanted = [
        _cover(brief, inputs.setting(TITLE)),
        estimate_slides.s_curve(brief.summary),
        estimate_slides.breakdown(inputs, subject),
        further.years(inputs, subject),
        estimate_slides.drivers(brief.summary),
        changes,
        further.options(inputs),
        further.mitigations(inputs),
        further.schedule(inputs, subject),
    ]
    slides = [slide for slide in wanted if slide]
    if len(slides) + 1 < _FEWEST:
        slides.insert(2, estimate_slides.spread(brief.summary))
    return Deck(name, inputs.setting(MARKING) or "", [*slides, *_closing(brief, len(slides))])


def _cover(brief: Brief, title: str | None) -> Slide:
    summary = brief.summary
    further_words = brief.finding.removeprefix(summary.first_sentence)
    said = [title, f"{summary.against_point}{further_words}".strip(), summary.estimate.tie_out()]
    return Slide(summary.claim, points=[*filter(None, said)])


def _closing(brief: Brief, before: int) -> list[Slide]:
    """`before` counts the other slides. Where room is short, cautions come first."""
    evidence = [*brief.evidence] or ["There is no backtest."]
    # The first is the estimate's own. The others speak only for the models behind it.
    held = _how_they_held(evidence[0])
    rest = [*filter(None, (" ".join(each.replace(held, "").split()) for each in evidence))]
    rest = rest or [f"Method: {brief.summary.estimate.method}."]
    if not brief.cautions:
        none = "No caution goes with these figures."
        if before + 1 >= _FEWEST:
            return [Slide(held, points=[*rest, none])]
        checked = "The checks of the inputs and the results raised none."
        return [Slide(held, points=rest), Slide(none, points=[checked])]
    verb = "goes" if len(brief.cautions) == 1 else "go"
    title = f"{counted(len(brief.cautions), 'caution')} {verb} with these figures"
    if before + 2 > _MOST:
        return [Slide(title, points=[*(f"Caution: {each}" for each in brief.cautions), *evidence])]
    return [Slide(held, points=rest), Slide(title, points=brief.cautions)]


def _how_they_held(evidence: str) -> str:
    own = sentences(evidence)
    tested = (each for each in own if re.search(r" (held|holds|fell within) ", each))
    return next(tested, "These ranges have not been tested against outcomes")
