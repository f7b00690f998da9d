"""The one layout of a summary: the Brief's, and that of any other estimate that is put in focus.

Its blocks keep their size whatever the workbook has, so that it always prints on one page.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.phrases import counted
from cmmc_xl.analyses.core.settings import TITLE
from cmmc_xl.analyses.core.subjects import Subject, focus_of, leading_subject, models_in
from cmmc_xl.analyses.core.summary import summary_of
from cmmc_xl.analyses.reports.brief.content import MOST_YEARS, Brief, PanelLine, SidePanel, brief_of
from cmmc_xl.analyses.reports.record import RECORD
from cmmc_xl.cells.values import Value
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Block, Cells, Page, Rule, link, text

_COLUMNS = MOST_YEARS + 1
_TILE_SPAN = 3
_PANEL_ROWS = 23
_LONGEST_BAR = 9
_LONGEST_LABEL = 38
_LONGEST_LINE = 78
_LINKS = 7
_CAUTION_CHARACTERS = 720
_EVIDENCE_CHARACTERS = 540


def summary_pages(inputs: Inputs, details: Sequence[str]) -> list[Page]:
    """The Brief, and a page for each further estimate that a focus setting names.

    `details` are the sheets that they link to.
    """
    leading = leading_subject(inputs)
    pages = []
    for model in models_in(inputs):
        subject = focus_of(inputs, model)
        is_asked_for = model.focus is not None and bool(inputs.setting(model.focus))
        if subject and (subject == leading or is_asked_for) and summary_of(inputs, subject).exists:
            pages.append(_page(inputs, subject, details))
    return pages


def _page(inputs: Inputs, subject: Subject, details: Sequence[str]) -> Page:
    brief = brief_of(inputs, subject)
    summary = brief.summary
    is_brief = subject == leading_subject(inputs)
    name = "Brief" if is_brief else f"{subject.model.noun}Focus"
    panels, decisions = _with_decisions(brief)
    blocks: list[Block] = [
        text("A5:U5", brief.finding, "finding", "finding"),
        text("A6:U6", summary.estimate.tie_out() or None, "note", "tieOut"),
        plots.tiles(summary.tiles, "A7", _TILE_SPAN),
        _panels(panels),
        *_years(brief, decisions),
        *_paragraph("cautions", 38, "Cautions", _cautions(brief.cautions)),
        *_paragraph("evidence", 40, "Do such ranges hold?", _evidence(brief.evidence)),
        _links(details),
    ]
    charts = [
        plots.s_curve(summary, "A10:M22", f"{name}Curve", name),
        plots.tornado(summary, "A23:M32", f"{name}Tornado", most=8),
    ]
    heights = {3: 6, 5: 60, 6: 18, 8: 24, 9: 8, 33: 8, 37: 62, 38: 54, 39: 4, 40: 47, 41: 4}
    heights |= dict.fromkeys(range(10, 10 + _PANEL_ROWS), 19)
    page = Page(
        f"{subject.model.noun} summary", summary.estimate.name, "", [8.6] * _COLUMNS, blocks, charts
    )
    page = replace(page, heights=heights, one_page=True)
    if is_brief:
        title = inputs.setting(TITLE) or "The estimate in brief"
        return replace(page, sheet="Brief", title=title, first=True)
    return page


def _with_decisions(brief: Brief) -> tuple[list[SidePanel], str]:
    """They go beside the charts if there is room. If not, they come second, for under the years."""
    lines = [PanelLine(line) for line in textwrap.wrap(brief.decisions, _LONGEST_LINE)]
    panels = [*brief.panels, SidePanel("For the decision", lines)]
    if lines and sum(len(panel.lines) + 2 for panel in panels) <= _PANEL_ROWS + 1:
        return panels, ""
    return [*brief.panels], brief.decisions


def _panels(panels: Sequence[SidePanel]) -> Cells:
    """Columns N to V: a label, a figure, a bar, and beside the printed page the row's look."""
    rows: list[list[Value]] = []
    for panel in panels:
        longest = max(abs(line.size) for line in panel.lines) or 1
        rows.append([panel.heading, *[None] * 7, "heading"])
        for line in panel.lines:
            label = plots.short(line.label, _LONGEST_LABEL if line.figure else _LONGEST_LINE)
            look = "total" if line.total else None
            block = "█" if line.size > 0 else "░"
            bar = " " + block * round(_LONGEST_BAR * abs(line.size) / longest)
            rows.append([label, *[None] * 4, line.figure or None, bar.rstrip() or None, None, look])
        rows.append([None] * 9)
    rows = (rows + [[None] * 9] * _PANEL_ROWS)[:_PANEL_ROWS]
    styles = [[*["plain"] * 5, "right", "bar", "plain", "unseen"]]
    rules = [Rule('=$V10="heading"', "heading", "N:U"), Rule('=$V10="total"', "bold", "N:S")]
    return Cells("panels", rows, "N10", styles, rules)


def _years(brief: Brief, decisions: str) -> list[Block]:
    heading, lines = brief.years or (None, [])
    padding = [None] * (_COLUMNS - len(lines))
    labels = [*(line.label for line in lines), *padding]
    figures = [*(line.figure for line in lines), *padding]
    under = "\n".join(filter(None, [brief.appropriations, decisions]))
    rules = [Rule('=A$35="Total"', "bold"), Rule('=AND(ROW()=35,A$35<>"")', "chosen")]
    return [
        text("A34", heading, "heading", "yearsHeading"),
        Cells("years", [labels, figures], "A35", [["centred"]], rules),
        text("A37:U37", under or None, "paragraph", "appropriations"),
    ]


def _fitting(sentences: Sequence[str], most: int) -> list[str]:
    """As many whole sentences as a fixed height holds."""
    kept = [*sentences[:1]]
    for sentence in sentences[1:]:
        if len(" ".join([*kept, sentence])) > most - 50:
            break
        kept.append(sentence)
    return kept


def _cautions(cautions: Sequence[str]) -> str:
    kept = _fitting(cautions, _CAUTION_CHARACTERS)
    if more := len(cautions) - len(kept):
        kept.append(f"{RECORD} lists {counted(more, 'further caution')}.")
    return " ".join(kept) or "None."


def _evidence(evidence: Sequence[str]) -> str:
    kept = _fitting(evidence, _EVIDENCE_CHARACTERS)
    if more := len(evidence) - len(kept):
        kept.append(f"The detailed sheets have {counted(more, 'further note')}.")
    return " ".join(kept) or "There is no backtest."


def _paragraph(name: str, row: int, heading: str, words: str) -> list[Block]:
    return [
        text(f"A{row}:C{row}", heading, "side heading"),
        text(f"D{row}:U{row}", words, "paragraph", name),
    ]


def _links(details: Sequence[str]) -> Cells:
    row: list[Value] = [None] * _COLUMNS
    shown = details if len(details) <= _LINKS else [*details[: _LINKS - 1], details[-1]]
    for place, sheet in enumerate(shown):
        row[3 * place] = link(sheet)
    return Cells("links", [row], "A42", [["bare link"]])
