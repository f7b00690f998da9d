"""The sheets of an expert's form."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from cmmc_xl.analyses.core.experts import schema as e
from cmmc_xl.analyses.panel import schema
from cmmc_xl.analyses.panel.questions import Question
from cmmc_xl.analyses.panel.triangles import LAST_COLUMN, triangle_chart, triangle_data
from cmmc_xl.analyses.panel.wording import odds
from cmmc_xl.cells.addresses import column_letters
from cmmc_xl.cells.values import Formula, Value
from cmmc_xl.inputs.declare import LARGEST_PLAIN_IMPACT, Column, TableSpec
from cmmc_xl.inputs.typed import number_in
from cmmc_xl.pages.layout import wrapped_height
from cmmc_xl.pages.page import FIRST_ROW, Block, Cells, Field, Page, Rule, Table, text

_FIRST = FIRST_ROW + 1
_AT = f"A{FIRST_ROW}"
_IN_TURN = {
    e.MIN: "First the low end: think how it could go well.",
    e.MAX: "Then the high end: think what could go wrong.",
    e.LIKELY: "Last, the most likely value between them.",
}
"""The extremes come before the middle, which would otherwise anchor them."""
_STYLES = {"amount": "input number", "percent": "input percent", "date": "input date"}
_REASONS = replace(e.RATIONALE, help="Why do you think so?", width=30).field
_OTHERS = Field("Other views", "wrap", 40)
_HOW = (
    "Answer in the cream cells, from left to right: Min, then Max, and only then Most likely. "
    "Leave blank what you cannot judge. {}Then save this file and send it back."
)
_TO_WITHDRAW = (
    'Your earlier answers are filled in. To take one back, clear it and write "withdraw" under '
    "Rationale. "
)
_EXAMPLES = {
    "percent": "Example: a change could add as little as 10% or as much as 60%, and 25% is "
    "likeliest. Type Min 10%, Max 60%, Most likely 25%. 25% means a quarter more: 1.25 times.",
    "amount": "Example: how long is your trip to work? With clear roads, 22 minutes: Min 22. With "
    "roadworks, 45: Max 45. Most days it is 28: Most likely 28.",
}
_HEIGHT_OF_CHART = 78


class FormLine(NamedTuple):
    question: Question
    own: Mapping[Column, Value] = {}
    rationale: str = ""
    others: str = ""


class ToRank(NamedTuple):
    name: str
    affects: str
    description: str
    rank: float | None


def pages(
    expert: str,
    number: int,
    lines: Sequence[FormLine],
    candidates: Sequence[ToRank],
    has_triangles: bool,
) -> list[Page]:
    """The first says whose form it is."""
    ranges = [line for line in lines if not line.question.about.project]
    ratings = [line for line in lines if line.question.about.project]
    found = [_ranges_page(ranges, has_triangles)] if ranges else []
    found += [_ratings_page(ratings)] if ratings else []
    found += [_ranks_page(candidates)] if candidates else []
    whose: list[list[Value]] = [[e.EXPERT.header, expert], [e.ROUND.header, str(number)]]
    for index, page in enumerate(found):
        more = " There is more on the next sheet." if index + 1 < len(found) else ""
        facts = [] if index else [Cells("", whose, "A4", [["plain", "bold"]])]
        found[index] = replace(page, note=page.note + more, blocks=[*facts, *page.blocks])
    return found


def _page(spec: TableSpec, title: str, note: str, table: Table, least: float = 0) -> Page:
    widths = [field.width for field in table.fields]
    heights = {
        row: max(least, *map(wrapped_height, map(_words, values), widths))
        for row, values in enumerate(table.rows, _FIRST)
    }
    return Page(spec.name, title, note, widths, [table], frozen=True, heights=heights)


def _words(value: Value) -> str:
    return value if isinstance(value, str) else ""


def _about(asked: Sequence[Question]) -> dict[Field, Sequence[Value]]:
    has_items = any(q.about.item for q in asked)
    columns: dict[Field, Sequence[Value]] = {
        Field(e.RATED.header, "wrap", 16): [q.about.factor or None for q in asked],
        Field(e.WHEN.header, "wrap", 13): [q.about.when or None for q in asked],
        Field(e.ITEM.header, "wrap", 22): [q.item or None for q in asked],
        Field(schema.FORM_QUESTION.header, "wrap", 44): [q.words for q in asked],
        Field(schema.FORM_LEVELS.header if has_items else "Levels", "wrap", 30): [
            q.description or None for q in asked
        ],
        Field(e.FORM_UNIT.header, "wrap", 11): [q.unit or None for q in asked],
        Field(schema.FORM_ODDS.header, "wrap", 14): [
            odds(q.bounds) if q.has_size else None for q in asked
        ],
    }
    return {field: values for field, values in columns.items() if any(values)}


def _ranges_page(lines: Sequence[FormLine], has_triangles: bool) -> Page:
    asked = [line.question for line in lines]
    columns, rows = _about(asked), range(_FIRST, _FIRST + len(lines))
    hints = (
        {e.PROBABILITY: "The chance that it occurs, such as 30%."}
        if any(q.has_chance for q in asked)
        else {}
    )
    places = {column: len(columns) + n for n, column in enumerate(hints | _IN_TURN)}
    for column, hint in (hints | _IN_TURN).items():
        rule = {"validate": "any", "input_title": column.header, "input_message": hint}
        field = Field(column.header, "input percent", 11 if column in hints else 10, hint, rule)
        columns[field] = [line.own.get(column) for line in lines]
    corners = [column_letters(places[corner] + 1) for corner in e.CORNERS]
    check, picture = (column_letters(len(columns) + n) for n in (1, 2))
    checks = (
        _check(q, *(f"{c}{row}" for c in corners)) for q, row in zip(asked, rows, strict=True)
    )
    columns[Field("Check", "wrap", 11)] = [*checks]
    drawn = [line for line in lines if line.question.about.factor and has_triangles]
    if drawn:
        columns[Field("Your triangle", "wrap", 30)] = [None] * len(lines)
    columns |= _reasons(lines)
    first = column_letters(min(places.values()) + 1)
    wrong = Rule(f'=${check}{_FIRST}<>""', "bad", f"{first}:{check}")
    styles = {(n, at): _style(q, c) for n, q in enumerate(asked) for c, at in places.items()}
    table = Table.of(schema.FORM.table, columns, at=_AT, rules=[wrong], cell_styles=styles)
    note = _HOW.format(_TO_WITHDRAW if any(line.own for line in lines) else "")
    page = _page(schema.FORM, "Your judgement", f"{note} {_odds_in_words(asked)}", table)
    kinds = dict.fromkeys("amount" if q.about.item else "percent" for q in asked)
    example = " ".join(_EXAMPLES[kind] for kind in kinds)
    blocks: list[Block] = [text(f"C4:{column_letters(len(columns))}5", example, "note"), table]
    if not drawn:
        return replace(page, blocks=blocks)
    impacts = [[_share(line.own[c]) for c in e.CORNERS if c in line.own] for line in drawn]
    data = triangle_data([own if len(own) == 3 else () for own in impacts], corners, check)
    charts = [triangle_chart(table, data, row, picture) for row in rows[: len(drawn)]]
    tall = {row: max(page.heights[row], _HEIGHT_OF_CHART) for row in rows[: len(drawn)]}
    # In the default role, the page gets a print area that leaves out the charts' data.
    page = replace(page, blocks=[*blocks, data], charts=charts, heights={**page.heights, **tall})
    return replace(page, spare_columns=LAST_COLUMN - len(columns))


def _share(value: Value) -> float:
    """A large one is text."""
    return value if isinstance(value, float) else (number_in(str(value)) or 0.0) / 100


def _style(question: Question, column: Column) -> str:
    if column is e.PROBABILITY:
        return _STYLES["percent"] if question.has_chance else "text"
    return _STYLES[question.form] if question.has_size else "text"


def _reasons(lines: Sequence[FormLine]) -> dict[Field, Sequence[Value]]:
    columns: dict[Field, Sequence[Value]] = {_REASONS: [line.rationale or None for line in lines]}
    if any(line.others for line in lines):
        columns[_OTHERS] = [line.others or None for line in lines]
    return columns


def _odds_in_words(asked: Sequence[Question]) -> str:
    said = []
    for bounds in dict.fromkeys(question.bounds for question in asked):
        if bounds.percentiles is None:
            said.append(
                f'With "{odds(bounds)}", they are the least and the most that could happen.'
            )
        else:
            low, high = bounds.percentiles
            said.append(
                f'With "{odds(bounds)}", expect {low * 100:.3g} outcomes in 100 to fall below your '
                f"Min, and {(1 - high) * 100:.3g} above your Max."
            )
    return " ".join(["Each question says how often the outcome is between Min and Max.", *said])


def _check(question: Question, low: str, mode: str, high: str) -> Formula:
    given = f"COUNTA({low},{mode},{high})"
    rising = f"AND({low}+0<={mode}+0,{mode}+0<={high}+0)"
    large = f'IF(MAX({high})>={LARGEST_PLAIN_IMPACT:g},"Is a % sign missing?","")'
    fine = large if question.form == "percent" else '""'
    order = "Most likely must be between Min and Max."
    checked = f'IFERROR(IF({rising},{fine},"{order}"),"Type numbers.")'
    return Formula(f'=IF({given}=0,"",IF({given}<3,"Give all three.",{checked}))')


def _ratings_page(lines: Sequence[FormLine]) -> Page:
    asked = [line.question for line in lines]
    columns: dict[Field, Sequence[Value]] = {
        Field(e.RATED.header, "wrap", 20): [q.about.factor for q in asked],
        Field("Levels", "wrap", 44): [q.description or None for q in asked],
        Field(e.RATED_PROJECT.header, "wrap", 24): [q.about.project for q in asked],
        Field(e.RATING.header, "input text", 10): [line.own.get(e.RATING) for line in lines],
    }
    lists: dict[tuple[int, int], dict[str, Any]] = {
        (row, 3): {"validate": "list", "source": [*q.choices], "show_error": False}
        for row, q in enumerate(asked)
    }
    table = Table.of(
        schema.FORM_RATINGS.table, columns | _reasons(lines), at=_AT, validations=lists
    )
    note = (
        "Give each project its level on each factor, in the cream cells. If you are unsure, give a "
        'range such as "1 to 2". Leave blank the projects that you do not know.'
    )
    return _page(schema.FORM_RATINGS, "Your ratings", note, table)


def _ranks_page(candidates: Sequence[ToRank]) -> Page:
    columns: dict[Field, Sequence[Value]] = {
        Field(schema.CANDIDATE.header, "wrap", 26): [each.name for each in candidates],
        Field("Affects", "wrap", 16): [each.affects or "Effort" for each in candidates],
        Field(schema.FORM_LEVELS.header, "wrap", 56): [c.description or None for c in candidates],
        schema.RANK.field: [each.rank for each in candidates],
    }
    note = (
        "Rank the candidates that matter, in the cream cells: 1 matters most. Rank those with "
        "different Affects apart. You may give ties, and leave blank those that matter little."
    )
    table = Table.of(schema.FORM_RANKS.table, columns, at=_AT)
    return _page(schema.FORM_RANKS, "Your ranking", note, table)
