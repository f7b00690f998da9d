"""Feedback for the next round. Experts receive these sheets, so they hold no result."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from cmmc_xl.analyses.core.experts.views import pooled
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.plots import short
from cmmc_xl.analyses.core.settings import CONFIDENCE, percentile_header
from cmmc_xl.analyses.core.subjects import read_models
from cmmc_xl.analyses.models.cmmc.model import causal_model
from cmmc_xl.analyses.models.cmmc.panel import read_panel, uses_factors
from cmmc_xl.analyses.panel.rounds import Discussion, View, discussions
from cmmc_xl.analyses.panel.schema import NAMES
from cmmc_xl.analyses.panel.stakes import stakes
from cmmc_xl.cells.addresses import column_letters
from cmmc_xl.cells.values import Value
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key
from cmmc_xl.pages.page import Axis, Block, Cells, Chart, Field, Page, Rule, Series, Table, text

_CHARTS = {"AgendaViewsA": "A6:B19", "AgendaViewsB": "C6:G19", "AgendaViewsC": "H6:K19"}
_STRIP = 50
"""The narrow columns in which conditional formats draw each range."""
_QUESTION = Field("Factor", "wrap", help="The factor, row, risk or cell that was asked about.")
_UNIT = Field("Unit", "text")


def read(inputs: Inputs) -> None:
    inputs.setting(NAMES)
    read_models(inputs)
    pooled(inputs)
    if uses_factors(inputs):
        panel = read_panel(inputs)
        inputs.problems.raise_any()
        causal_model(inputs, panel, np.zeros(len(panel.factors), bool))
    inputs.problems.raise_any()


def _in_order(inputs: Inputs) -> list[Discussion]:
    """As on the agenda, where a When follows its factor."""
    places = {about.key: place for place, about in enumerate(stakes(inputs))}

    def place(each: Discussion) -> tuple[int, str]:
        own = each.about._replace(when="").key
        return places.get(own, len(places)), key(str(each.about))

    return sorted(discussions(inputs).values(), key=place)


def _middles(views: Sequence[View]) -> list[float]:
    """Their Most likely values or, where none has any, their chances."""
    modes = [view.corners[1] for view in views if view.corners]
    return modes or [view.chance for view in views if view.chance is not None]


def _unit(each: Discussion, views: Sequence[View]) -> str | None:
    return (each.unit or None) if any(view.corners for view in views) else "%"


def _by_unit(unit: str, row: int, columns: str) -> list[Rule]:
    """Each row's figures take the format of its unit, which is in that column."""
    looks = {"%": "percent1", "date": "date"}
    return [Rule(f'=${unit}{row}="{name}"', look, columns) for name, look in looks.items()]


def _changed(each: Discussion, number: int) -> int | None:
    """How many experts gave other numbers in this round than before it."""
    earlier = [n for n in each.by_round if n < number]
    if not earlier:
        return None
    before = {key(view.expert): view[:2] for view in each.by_round[earlier[-1]]}
    return sum(before.get(key(v.expert), v[:2]) != v[:2] for v in each.by_round[number])


def agenda_table(inputs: Inputs) -> Table:
    fields = [
        _QUESTION,
        Field("Rank", "count"),
        Field("Answers", "count"),
        Field("Lowest view", "general", help="The lowest Most likely."),
        Field("Highest view", "general", help="The highest Most likely."),
        Field("Swing share", "percent1", help="How far the budget could move, as a share of it."),
        _UNIT,
        Field("Lowest before", "general", help="The lowest Most likely a round earlier."),
        Field("Highest before", "general", help="The highest Most likely a round earlier."),
        Field("Changed", "count", help="The experts who changed their answer in its last round."),
        Field("Budget of", "wrap", help="The estimate whose budget the swing is a share of."),
    ]
    rows = []
    for rank, (about, stake) in enumerate(stakes(inputs).items(), 1):
        each = discussions(inputs)[about.key]
        *earlier, now = (
            [min(m), max(m)] if (m := _middles(v)) else [None] * 2 for v in each.by_round.values()
        )
        before = earlier[-1] if earlier else [None] * 2
        figures = [len(each.views), *now, stake.swing, _unit(each, each.views), *before]
        rows.append([str(about), rank, *figures, _changed(each, max(each.by_round)), stake.of])
    rules = [*_by_unit("G", 22, "D:E"), *_by_unit("G", 22, "H:I")]
    return Table.by_rows("Agenda", fields, rows, at="A21", rules=rules)


def _chart(name: str, title: str, each: Discussion | None) -> Chart:
    scale, unit = (100, "Percent") if each and each.unit == "%" else (1, each.unit if each else "")
    headers = ("Min", "Most likely", "Max", "Below", "Above")
    fields = [Field("View", "text"), *(Field(header, "general") for header in headers)]
    rows = []
    for view in (view for view in (each.views if each else ()) if view.corners):
        low, mode, high = (round(scale * corner, 9) for corner in view.corners)
        rows.append(
            (short(view.label, 16), low, mode, high, round(mode - low, 9), round(high - mode, 9))
        )
    data = Table(name, fields, rows)
    # An axis makes no room for error bars, so their ends are series too.
    series = [Series(data, "View", end, "ticks", label="") for end in ("Min", "Max")]
    series.append(Series(data, "View", "Most likely", "points", spread=("Below", "Above")))
    words = f"Min, most likely, max ({unit})" if unit else "Min, most likely, max"
    return Chart(title, "line", _CHARTS[name], series, y=Axis(words, "general"))


def _agenda_page(inputs: Inputs) -> Page:
    first, charts = [discussions(inputs)[about.key] for about in stakes(inputs)], []
    for place, name in enumerate(_CHARTS):
        each = first[place] if place < len(first) else None
        title = short(str(each.about)) if each else "no further question"
        charts.append(_chart(name, f"Rank {place + 1}: {title}", each))
    note = (
        f"A question's swing is how far the {percentile_header(inputs.setting(CONFIDENCE))} could "
        "move if the panel settled on one expert's view of it. Discuss the widest first."
    )
    widths = [40, 7, 9, 11, 11, 10, 9, 11, 11, 10, 22]
    return Page("Agenda", "Agenda for the next round", note, widths, [agenda_table(inputs)], charts)


def _rounds_page(inputs: Inputs) -> Page:
    fields = [_QUESTION, Field("Round", "count"), Field("Answers", "count")]
    fields += [Field(f"{word} view", "general") for word in ("Lowest", "Middle", "Highest")]
    fields += [_UNIT, Field("Changed", "count", help="The experts who changed their answer.")]
    rows = []
    for each in _in_order(inputs):
        for number, views in each.by_round.items():
            middles = _middles(views)
            figures = [pick(middles) if middles else None for pick in (min, median, max)]
            more = [_unit(each, views), _changed(each, number)]
            rows.append([str(each.about), number, len(views), *figures, *more])
    rules = [*_by_unit("G", 7, "D:F"), Rule("=$A7=$A6", "muted", "A:A")]
    table = Table.by_rows("Rounds", fields, rows, at="A6", rules=rules, key=2)
    note = "Each question's Most likely values, as they stood after each round."
    widths = [40, 8, 9, 12, 12, 12, 9, 10]
    return Page("Rounds", "How views moved", note, widths, [table], landscape=False, joins="Agenda")


def _views_page(inputs: Inputs) -> Page:
    rows: list[list[Value]] = []
    scales: list[list[Value]] = []
    for each in _in_order(inputs):
        ends = [corner for view in each.views for corner in view.corners] or [0]
        for view in (*each.views, *each.comments):
            corners = view.corners or [None] * 3
            about = [str(each.about), view.label, view.rationale or None]
            # One who has missed a round could be followed by it from one question to the next.
            number = view.round if inputs.setting(NAMES) else max(each.by_round)
            rows.append([*about, *corners, each.unit or None, view.chance, number])
            scales.append([min(ends), round(max(ends) - min(ends), 9) or 1])
    fields = [_QUESTION, Field("View", "text"), Field("Rationale", "wrap")]
    fields += [Field(header, "general") for header in ("Min", "Most likely", "Max")]
    fields += [_UNIT, Field("Probability", "percent")]
    fields.append(Field("Round", "count", help="With no names, the question's latest round."))
    first, last, start, width = (
        column_letters(len(fields) + n) for n in (2, 1 + _STRIP, 3 + _STRIP, 4 + _STRIP)
    )

    def step(column: str) -> str:
        return f"ROUND((${column}7-${start}7)/${width}7*{_STRIP - 1},0)"

    here, strip = f"COLUMNS(${first}7:{first}7)-1", f"{first}:{last}"
    within = f"AND({here}>={step('D')},{here}<={step('F')})"
    rules = [
        Rule(f"=IF(ISNUMBER($E7),{here}={step('E')},FALSE)", "header", strip),
        Rule(f"=IF(ISNUMBER($E7),{within},FALSE)", "span", strip),
        Rule("=$A7=$A6", "muted", "A:A"),
        Rule("=$A7<>$A6", "bold", "A:A"),
        *_by_unit("G", 7, "D:F"),
    ]
    blocks: list[Block] = [
        Table("Views", fields, rows, "A6", rules),
        Cells("scales", scales or [[0, 1]], f"{start}7", [["small"]]),
        text(f"{first}6:{last}6", "Each range, on its question's own scale", "header", "axis"),
    ]
    note = "Each expert's latest answer, in the order of the agenda. "
    if not inputs.setting(NAMES):
        note += (
            "Views are numbered afresh for each question, lowest first: a number is not a person."
        )
    widths = [34, 12, 40, 10, 11, 10, 8, 11, 7, 1, *[0.7] * _STRIP]
    return Page("Feedback", "The experts' ranges", note, widths, blocks, frozen=True)


def pages(inputs: Inputs) -> list[Page]:
    return [_agenda_page(inputs), _rounds_page(inputs), _views_page(inputs)]


def headline(inputs: Inputs) -> list[str]:
    first = [str(about) for about, stake in stakes(inputs).items() if stake.swing > 0][:3]
    return [f"Discuss first: {', '.join(first)}." if first else "The experts do not disagree."]


REPORT = Report(read, pages, headline)
