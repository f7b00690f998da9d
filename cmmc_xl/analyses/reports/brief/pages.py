"""The one layout of a summary: the Brief's, and that of any other estimate that is put in focus.

Its blocks keep their size whatever the workbook has, so that it always prints on one page.
"""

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
_PANEL_ROWS = 11
_EARLIER_PANEL_ROWS = 23
_PANEL_COLUMNS = 7
_LONGEST_BAR = 9
_LONGEST_LABEL = 38
_HEIGHTS = {3: 2, 5: 56, 6: 17, 8: 24, 9: 6, 10: 232, 11: 6, 23: 4, 24: 60, 25: 47, 29: 32}
_LINKS = 7
_CAUTION_CHARACTERS = 720
_EVIDENCE_CHARACTERS = 660
_EARLIER_EVIDENCE_CHARACTERS = 540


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
    blocks: list[Block] = [
        text("A5:U5", brief.finding, "finding", "finding"),
        text("A6:U6", summary.estimate.tie_out() or None, "note", "tieOut"),
        plots.tiles(summary.tiles, "A7", _TILE_SPAN),
        *_panels(brief.panels),
        text("O12:U12", "Do such ranges hold?", "ruled heading"),
        text("O13:U22", _evidence(brief.evidence), "paragraph", "evidence"),
        text("A24:C24", "Cautions", "side heading"),
        text("D24:U24", _cautions(brief.cautions), "paragraph", "cautions"),
        text("A25:C25", "For the decision" if brief.decisions else None, "side heading", "decide"),
        text("D25:U25", brief.decisions or None, "paragraph", "decisions"),
        *_years(brief),
        _links(details),
    ]
    charts = [
        plots.s_curve(summary, "A10:K10", f"{name}Curve", name),
        plots.tornado(summary, "L10:U10", f"{name}Tornado", most=8),
    ]
    title = summary.estimate.name
    page = Page(f"{subject.model.noun} summary", title, "", [8.6] * _COLUMNS, blocks, charts)
    page = replace(page, heights=_HEIGHTS, one_page=True, spare_columns=1)
    if is_brief:
        title = inputs.setting(TITLE) or "The estimate in brief"
        page = replace(page, sheet="Brief", title=title, first=True)
    return replace(page, earlier=_as_in_format_2(page, brief))


def _line_cells(line: PanelLine, longest: float) -> list[Value]:
    """A label, a figure and a bar."""
    block = "█" if line.size > 0 else "░"
    bar = " " + block * round(_LONGEST_BAR * abs(line.size) / longest)
    label = plots.short(line.label, _LONGEST_LABEL)
    return [label, None, None, None, line.figure or None, bar.rstrip() or None]


def _stacked(panels: Sequence[SidePanel], height: int) -> list[list[Value]]:
    """Each row's cells, and last its look."""
    blank: list[Value] = [None] * _PANEL_COLUMNS
    has_gaps = sum(len(panel.lines) + 2 for panel in panels) <= height + 1
    rows: list[list[Value]] = []
    for panel in panels:
        longest = max(abs(line.size) for line in panel.lines) or 1
        rows.append([panel.heading, *blank[2:], "heading"])
        for line in panel.lines:
            rows.append([*_line_cells(line, longest), "total" if line.total else None])
        rows += [blank] * has_gaps
    return (rows + [blank] * height)[:height]


def _panels(panels: Sequence[SidePanel]) -> list[Block]:
    """The first, and beside it the others. Each row's look is kept beside the printed page."""
    first, others = _stacked(panels[:1], _PANEL_ROWS), _stacked(panels[1:], _PANEL_ROWS)
    looks = [[left[-1], right[-1]] for left, right in zip(first, others, strict=True)]
    return [
        _panel("panels", first, "A:G", "V"),
        _panel("morePanels", others, "H:N", "W"),
        Cells("panelLooks", looks, "V12", [["unseen"]]),
    ]


def _panel(name: str, rows: Sequence[Sequence[Value]], columns: str, looks: str) -> Cells:
    rules = [
        Rule(f'=${looks}12="heading"', "heading", columns),
        Rule(f'=${looks}12="total"', "bold", columns),
    ]
    styles = [[*["plain"] * 4, "right", "bar"]]
    return Cells(name, [row[:-1] for row in rows], f"{columns[0]}12", styles, rules)


def _years(brief: Brief) -> list[Block]:
    heading, lines = brief.years or (None, [])
    padding = [None] * (_COLUMNS - len(lines))
    labels = [*(line.label for line in lines), *padding]
    figures = [*(line.figure for line in lines), *padding]
    rules = [Rule('=A$27="Total"', "bold"), Rule('=AND(ROW()=27,A$27<>"")', "chosen")]
    return [
        text("A26", heading, "heading", "yearsHeading"),
        Cells("years", [labels, figures], "A27", [["centred"]], rules),
        text("A29:U29", brief.appropriations, "paragraph", "appropriations"),
    ]


def _as_in_format_2(page: Page, brief: Brief) -> Page:
    """That sheet has one column of panels, and no place of its own for the decisions."""
    stack = _stacked(brief.panels, _EARLIER_PANEL_ROWS)
    rows = [[label, None, *cells, None, look] for label, *cells, look in stack]
    under = " ".join(filter(None, [brief.appropriations, brief.decisions]))
    evidence = _evidence(brief.evidence, _EARLIER_EVIDENCE_CHARACTERS)
    changed: list[Block] = [
        Cells("panels", rows, "A12"),
        text("O13:U22", evidence, "paragraph", "evidence"),
        text("A29:U29", under or None, "paragraph", "appropriations"),
    ]
    gone = {"morePanels", "panelLooks", "decide", "decisions", *(block.name for block in changed)}
    return replace(page, blocks=[*(b for b in page.blocks if b.name not in gone), *changed])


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


def _evidence(evidence: Sequence[str], most: int = _EVIDENCE_CHARACTERS) -> str:
    kept = _fitting(evidence, most)
    if more := len(evidence) - len(kept):
        kept.append(f"The detailed sheets have {counted(more, 'further note')}.")
    return " ".join(kept) or "There is no backtest."


def _links(details: Sequence[str]) -> Cells:
    row: list[Value] = [None] * _COLUMNS
    shown = details if len(details) <= _LINKS else [*details[: _LINKS - 1], details[-1]]
    for place, sheet in enumerate(shown):
        row[3 * place] = link(sheet)
    return Cells("links", [row], "A30", [["bare link"]])
