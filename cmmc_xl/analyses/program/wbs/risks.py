"""The risk register: each risk becomes a row under the element that it falls on.

Rules: Risks
- A risk falls on the element that its `WBS` names, and so bears any fee on that. With a blank, it
  is added to the total. A negative amount is an opportunity. A risk is in the point estimate only
  at a probability of 100%.
- A row with a name and nothing else is a heading. Likelihoods and impacts in words or scores need
  their meanings in `Sources`.
"""

import math

from cmmc_xl.analyses.core.experts.topics import TopicKey, is_named_in_answers, topic_key
from cmmc_xl.analyses.core.experts.views import pooled
from cmmc_xl.analyses.core.ranges.schema import FROM
from cmmc_xl.analyses.program.schema import (
    FALLS_ON,
    IMPACT,
    IMPACT_HEADERS,
    PERCENT_OF,
    RISK,
    RISK_CHANCE,
    RISK_RANGE,
    RISKS,
    TOTAL_CELL,
    code_key,
)
from cmmc_xl.analyses.program.tasks.schema import DELAY, has_schedule
from cmmc_xl.analyses.program.wbs import fiscal_columns
from cmmc_xl.analyses.program.wbs.added import ask_about_added_prices
from cmmc_xl.analyses.program.wbs.elements import Elements, Entry, RowPlace
from cmmc_xl.analyses.program.wbs.rows import RowReader, take_unit_from_title
from cmmc_xl.analyses.program.wbs.same_rows import SameRows
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.grid import header_key, split_unit
from cmmc_xl.inputs.meaning import HIGHEST_SCORE, SCALE, is_about
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import is_blank, number_in, quote, shown
from cmmc_xl.inputs.units import is_unit

ELEMENT_LEFT_OUT = "The element that it falls on is not included."
_REGISTER = "risk register"
_ONE_NAME_EACH = (
    "If these are experts' views of one risk, say whose in a column Expert, and they are mixed. "
    "If not, give each a name of its own."
)
_HIGHEST_PLAIN_SCORE = 5
_VAGUE_HEADERS = {header_key(header) for header in IMPACT_HEADERS if "Cost" not in header}


@once
def risk_rows(inputs: Inputs) -> SameRows:
    """The register without its headings. It must be there."""
    records = inputs.find(RISKS)
    assert records is not None
    is_named, names = is_named_in_answers(inputs), records.peek(RISK)
    headings = (row for row in _headings(records) if not is_named(shown(names[row])))
    reason = "A heading or a note: it has a name and nothing else."
    records = records.without(dict.fromkeys(headings, reason))
    take_unit_from_title(inputs, records, IMPACT)
    return SameRows(records)


def add_risks(inputs: Inputs, elements: Elements, estimates: RowReader) -> None:
    if inputs.find(RISKS) is None:
        return
    same_rows = risk_rows(inputs)
    _refuse_covered(same_rows.records, elements)
    records = same_rows.records.without(
        {
            row: ELEMENT_LEFT_OUT
            for row, cell in enumerate(same_rows.records.cells(FALLS_ON))
            if elements.is_left_out(shown(cell))
        }
    )
    if inputs.setting(TOTAL_CELL) is not None:
        # Imported here, so that a plain WBS does not load the evaluator of formulas.
        from cmmc_xl.analyses.program.wbs.own_draws import DRAWN_ALREADY, risks_drawn_already

        drawn = risks_drawn_already(inputs, records)
        records = records.without(dict.fromkeys(drawn, DRAWN_ALREADY))
    elements.left_out |= {code_key(row.name) for row in records.exclusions.values()} - {""}
    _ask_about_scores(records)
    ask_about_added_prices(records)
    ends, parents = _last_positions(elements), {entry.parent for entry in elements.entries.values()}
    rows = {}
    named = zip(records.names(_ONE_NAME_EACH), elements.references(records, FALLS_ON), strict=True)
    for row, (name, element) in enumerate(named):
        if element in (None, TOTAL):
            parent, end = _REGISTER, math.inf
            elements.entries[parent] = Entry("", "Program-level risks", TOTAL, (end,))
        else:
            parent = element if element in parents else elements.make_room_under(element)
            end = ends[element]
        rows[key := f"risk {code_key(name)}"] = row
        depth = sum(1 for _ in elements.ancestors(parent))
        elements.add(key, Entry("", name, parent, (end, 1, -depth, row), RowPlace(records, row)))
    totals = fiscal_columns.totals(inputs, records, IMPACT, estimates.setting)
    if has_schedule(inputs):  # A risk may cost nothing but time.
        costs = zip(*map(records.peek, (DELAY.likely, *RISK_RANGE.figures)), strict=True)
        for row, (delay, *figures) in enumerate(costs):
            is_free = not is_blank(delay) and all(map(is_blank, figures))
            if is_free and topic_key(records, row, RISK_RANGE) not in _with_sizes(inputs):
                totals[row] = totals[row] or 0.0
    typed = zip(*map(records.cells, (FROM, IMPACT, PERCENT_OF)), strict=True)
    own_values = {
        row: total
        for row, (total, cells) in enumerate(zip(totals, typed, strict=True))
        if total is not None and all(map(is_blank, cells))
    }
    estimates.read(records, rows, own_values, same_rows.by_line, RISK_RANGE, RISK_CHANCE)


def _refuse_covered(records: Records, elements: Elements) -> None:
    """Such a row is not left out of the cost, and so neither may its risk be."""
    for row, text in enumerate(map(shown, records.cells(FALLS_ON))):
        if elements.is_left_out(text) and (whole := elements.covered.get(code_key(text))):
            cause = f"{quote(text)} is part of {whole}, whose range counts in place of its rows."
            records.problem(row, FALLS_ON, cause, "Name that row instead.")


def _with_sizes(inputs: Inputs) -> set[TopicKey]:
    return {topic for topic, panel in pooled(inputs).items() if panel.middle is not None}


def _headings(records: Records) -> list[int]:
    """The rows with one text. Anything more, even in an unread column, makes a risk to price."""
    rows = (records.grid.rows[line] for line in records.lines)
    return [
        row
        for row, (name, cells) in enumerate(zip(records.peek(RISK), rows, strict=True))
        if not is_blank(name) and sum(not is_blank(cell) for cell in cells) == 1
    ]


def _last_positions(elements: Elements) -> dict[str, float]:
    """Where each element's rows end, which is where its risks are listed."""
    ends: dict[str, float] = {}
    for key, entry in elements.entries.items():
        for holder in (key, *elements.ancestors(key)):
            ends[holder] = max(ends.get(holder, -math.inf), entry.position[0])
    return ends | {own: ends[whole] for own, whole in elements.sums.items()}


def _ask_about_scores(records: Records) -> None:
    """A column headed Impact holds a rating from 1 to 5 as often as it holds money."""
    grid, title, index = records.grid, records.title(IMPACT), records.index(IMPACT)
    if index is None or grid.settled:
        return
    priced = {number_in(a.entry) for a in grid.answers.entries if is_about(a, IMPACT, title)}
    unit, has_scale = records.stated_unit(IMPACT), SCALE.search(title)
    is_vague = header_key(split_unit(title)[0]) in _VAGUE_HEADERS and not unit
    is_mapped = header_key(IMPACT.header) in records.header.renames
    if has_scale and not (records.is_explained(IMPACT) or is_unit(split_unit(title)[1])):
        scores, otherwise = range(HIGHEST_SCORE + 1), "give the column its unit"
    elif priced or (is_vague and not is_mapped):
        scores, otherwise = range(1, _HIGHEST_PLAIN_SCORE + 1), "map Most likely to it"
    else:
        return
    typed = (number_in(grid.rows[line][index]) for line in records.lines)
    rows = {value: row for row, value in enumerate(typed) if value}
    if not rows.keys() <= set(scores):
        return
    for score in sorted(rows.keys() - priced):
        rating = grid.answers.how_to(RISKS.name, title, shown(score), ["its cost"])
        records.problems.add(
            records.where(rows[score], IMPACT),
            f"The numbers under {quote(title)} may be ratings, and {shown(score)} has no price.",
            f"{rating} If they are amounts, {otherwise} in Sources.",
        )
