"""What the cells of one column mean, going by their formats, their neighbours and Sources.

Where two readings are plausible and the user has not chosen, a cell gets a question.

Rules: How cells are read
- A number means what its cell shows, in the unit of its header. So 1 in the format `0"%"` is 1%,
  1.5 in `[h]:mm` is 36 hours, and 4.5 in `0.0"M"` under "($K)" is 4,500.
- Units are converted, such as $M to $K or lb to kg. Two currencies are a problem, as are hours and
  months. With no unit in a header or in Settings, a title gives it.
- A column has one decimal mark. With nothing to go by, "1,125" is 1125.
- A formula that a script saved with no value, or with 0 in its place, is calculated.
- Hidden and filtered rows count, and so do rows and columns that touch our Excel table.
- Among projects and programs, a total or an average is left out if its formula says so, if its
  label says so and its figures agree, or if they agree more closely than chance would once in
  100,000 tables.
- `Include` takes yes or no. On `Risks`, closed, retired, cancelled, withdrawn, expired and avoided
  mean no, and open, active, new, watch, monitor, accepted and in progress mean yes.
"""

import re
from collections.abc import Mapping, Sequence
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from cmmc_xl.cells.formats import display
from cmmc_xl.cells.values import Cell, Date, Percent
from cmmc_xl.inputs import answers, separators
from cmmc_xl.inputs.as_shown import as_shown, currency_sign
from cmmc_xl.inputs.declare import LARGEST_PLAIN_IMPACT, Column
from cmmc_xl.inputs.grid import Grid, header_key, split_unit
from cmmc_xl.inputs.typed import (
    BadValue,
    has_percent_sign,
    is_blank,
    key,
    number_in,
    quote,
    shown,
    split_number,
    unit_key,
)
from cmmc_xl.inputs.units import conversion, is_money, names_only_prices

if TYPE_CHECKING:
    from cmmc_xl.inputs.records import Records

_MARKS = {answers.DECIMAL_COMMA: ",", answers.DECIMAL_POINT: "."}
HIGHEST_SCORE = 10
SCALE = re.compile(r"\b[01] ?(-|–|to) ?([3-9]|10)\b|score|\brating", re.I)


class Meaning(NamedTuple):
    changed: dict[int, Cell]
    """By line, the cells that mean something else than they hold."""
    questions: dict[int, BadValue]


def stated_unit(grid: Grid, column: Column, title: str) -> str:
    for said in said_about(grid, column, title):
        if said not in _MARKS:
            return {answers.PERCENT: "%", answers.FRACTION: ""}.get(said, said)
    unit = split_unit(title)[1]
    return "" if key(title) == key(column.header) or SCALE.fullmatch(unit) else unit


def is_about(answer: answers.Reply, column: Column, title: str) -> bool:
    """An answer may name a column by the user's header, with or without its unit, or by ours."""
    names = (title, split_unit(title)[0], column.header)
    return header_key(answer.header) in map(header_key, names)


def meaning_of(records: "Records", column: Column, index: int, lines: Sequence[int]) -> Meaning:
    grid, title, kind = records.grid, records.header.titles[index], column.kind
    entries = {key(a.entry): a.read_as for a in grid.answers.entries if is_about(a, column, title)}
    if grid.settled or not (entries or kind.measure):
        return Meaning({}, {})
    cells = {line: grid.rows[line][index] for line in lines}
    words = {line: key(shown(cell)) for line, cell in cells.items()} if entries else {}
    explained = {line: entries[word] for line, word in words.items() if word in entries}
    if not kind.measure:
        return Meaning(explained, {})
    cells = {n: cell for n, cell in cells.items() if n not in explained and not is_blank(cell)}
    unit, said = records.unit(column), said_about(grid, column, title)
    if any(isinstance(cell, float) for cell in cells.values()):
        codes = grid.number_formats
        cells = {n: as_shown(cell, codes[n][index], kind, unit) for n, cell in cells.items()}
    questions = _about_durations(records, column, cells, index)
    if kind.measure == "amount" and not said:
        questions |= _about_currencies(records, column, cells, index)
    if any(isinstance(cell, str) for cell in cells.values()):
        chosen = {_MARKS[word] for word in said if word in _MARKS}
        marks = chosen or separators.decimal_marks(cells.values()) or _marks_of(records, lines)
        questions |= _about_separators(records, column, cells, marks, bool(chosen))
        if marks == {","}:
            cells = {line: separators.with_decimal_point(cell) for line, cell in cells.items()}
    if is_money(unit) and kind.measure == "amount":
        _check_title(records, column, unit)
        cells = _without_currency_signs(cells, unit)
    if kind.measure != "amount":
        # 0.7 in Sources is 70%, whatever the unit of the column's header.
        explained = {line: _as_share(cell) for line, cell in explained.items()}
    if kind.measure != "amount" and unit_key(unit) == "%" and answers.PERCENT not in said:
        questions |= _about_small_percentages(records, column, cells)
    if kind.measure == "chance":
        questions |= _about_scores(records, column, cells, bool(explained))
    return Meaning(cells | explained, questions)


def said_about(grid: Grid, column: Column, title: str) -> list[str]:
    given = (answer for answer in grid.answers.columns if answer.read_as != answers.IGNORE)
    return [shown(answer.read_as) for answer in given if title and is_about(answer, column, title)]


def _as_share(cell: Cell) -> Cell:
    return Percent(cell) if isinstance(cell, float) and abs(cell) <= 1 else cell


def units_in_titles(records: "Records") -> list[str]:
    """The money that the texts over the header name, as in "Summary ($K)"."""
    units = (text if is_money(text) else split_unit(text)[1] for text in records.titles_above())
    return [unit for unit in units if is_money(unit)]


def _check_title(records: "Records", column: Column, unit: str) -> None:
    """A title such as "Dollars in thousands" must not contradict the unit that a setting gives."""
    if not records.stated_unit(column):
        for titled in units_in_titles(records):
            factor = conversion(titled, unit)
            if factor is None or (factor != 1 and not names_only_prices(titled)):
                cause = f"The title says {quote(titled)}, but the settings say {quote(unit)}."
                answer = records.how_to_answer([titled, unit], column=column)
                records.problems.add(
                    records.where_header(column), cause, f"Say which is right. {answer}"
                )


def _without_currency_signs(cells: dict[int, Cell], unit: str) -> dict[int, Cell]:
    """A sign on every amount is their format. On only some, it may be a unit of their own."""
    sign = next((sign for sign in "$€£¥" if conversion(sign, unit)), None)
    amounts = {line: cell for line, cell in cells.items() if number_in(cell)}
    texts = {line: cell for line, cell in amounts.items() if isinstance(cell, str)}
    if sign and texts == amounts and all(split_number(text)[1] == sign for text in texts.values()):
        return cells | {line: text.replace(sign, "") for line, text in texts.items()}
    return cells


def _marks_of(records: "Records", lines: Sequence[int]) -> set[str]:
    """The decimal mark of the table's other numbers, if they agree on one."""
    numeric = (column for column in records.spec.columns if column.kind.measure)
    indexes = [index for column in numeric for index in records.header.of(column)]
    marks = separators.decimal_marks(records.grid.rows[n][i] for n in lines for i in indexes)
    return marks if len(marks) == 1 else set()


def _about_durations(
    records: "Records", column: Column, cells: Mapping[int, Cell], index: int
) -> dict[int, BadValue]:
    """Times that are still times, as the column is not known to be in hours."""
    dates = (line for line, cell in cells.items() if isinstance(cell, Date))
    times = [n for n in dates if display(records.grid.number_formats[n][index]).duration]
    cause = "The cell holds a time, but the column is not in hours."
    remedy = f"If it is, say so. {records.how_to_answer(['hours'], column=column)}" if times else ""
    return dict.fromkeys(times, BadValue(cause, remedy))


def _about_currencies(
    records: "Records", column: Column, cells: Mapping[int, Cell], index: int
) -> dict[int, BadValue]:
    """The first number whose format shows another currency than those before it."""
    first_lines: dict[str, int] = {}
    for line, cell in cells.items():
        if isinstance(cell, float) and cell:
            first_lines.setdefault(currency_sign(records.grid.number_formats[line][index]), line)
    signs = [sign for sign in first_lines if sign]
    if len(signs) < 2:
        return {}
    cause = f"This is shown in {signs[1]}, and another in {signs[0]}."
    answer = records.how_to_answer(signs, column=column)
    remedy = f"Use one currency or, if they are in one already, say which. {answer}"
    return {first_lines[signs[1]]: BadValue(cause, remedy)}


def _about_separators(
    records: "Records", column: Column, cells: Mapping[int, Cell], marks: set[str], chosen: bool
) -> dict[int, BadValue]:
    retype = "Enter it as a number, with no thousands separator."
    either = (
        f"{retype} Or say which the column has. {records.how_to_answer([*_MARKS], None, column)}"
    )
    causes = {} if chosen else separators.doubtful_texts(cells, marks)
    found = {line: BadValue(cause, either) for line, cause in causes.items()}
    for line, (cause, other) in separators.misread_numbers(cells, marks).items():
        choices = [shown(other), shown(cells[line])]
        answer = records.grid.answers.how_to(
            records.spec.name, records.title(column), choices[1], choices
        )
        found[line] = BadValue(cause, f"Say which it is. {answer}")
    currencies = separators.mixed_currencies(cells)
    return found | {n: BadValue(cause, "Use one currency.") for n, cause in currencies.items()}


def _plain_numbers(cells: Mapping[int, Cell]) -> dict[int, float]:
    """The numbers in the cells that show no % sign, by line."""
    unsigned = (line for line, cell in cells.items() if not has_percent_sign(cell))
    return {n: value for n in unsigned if (value := number_in(cells[n])) is not None}


def _about_small_percentages(
    records: "Records", column: Column, cells: Mapping[int, Cell]
) -> dict[int, BadValue]:
    """Under a header in %, numbers that never pass 1 are as likely to be fractions."""
    plain = {line: value for line, value in _plain_numbers(cells).items() if value}
    # A Min of 0 and 1 beside a Max of 20 is in percentage points too.
    beside = [
        abs(value)
        for other in records.spec.columns
        if other.kind is column.kind and unit_key(records.stated_unit(other)) == "%"
        for index in records.header.of(other)
        for value in _plain_numbers({n: records.grid.rows[n][index] for n in cells}).values()
    ]
    sizes = [size for size in (*map(abs, plain.values()), *beside) if size] or [0]
    # An impact may pass 100% now and then, but a chance cannot.
    impacts = column.kind.measure == "share" and max(sizes) < LARGEST_PLAIN_IMPACT
    if max(sizes) > 1 and not (impacts and median(sizes) < 1):
        return {}
    remedy = records.how_to_answer([answers.PERCENT, answers.FRACTION], column=column)
    return {
        line: BadValue(
            f"Under a header in %, {quote(cells[line])} may be a fraction or a percentage: "
            f"{value * 100:g}% or {value:g}%.",
            f"Type it with its % sign, or say which. {remedy}",
        )
        for line, value in plain.items()
    }


def _is_wording(cell: Cell) -> bool:
    """Whether it is text that is no one chance, such as "High" or "50% to 75%"."""
    if not isinstance(cell, str):
        return False
    return number_in(cell) is None or unit_key(split_number(cell)[1]) not in ("", "%")


def _about_scores(
    records: "Records", column: Column, cells: Mapping[int, Cell], some_explained: bool
) -> dict[int, BadValue]:
    """A chance given as a word or a score means what the user says it does."""
    in_percent = unit_key(records.unit(column)) == "%"
    plain = {} if in_percent else {n: v for n, v in _plain_numbers(cells).items() if v >= 1}
    title, found = records.title(column), {}
    if max(plain.values(), default=0) > HIGHEST_SCORE:
        remedy = records.how_to_answer([answers.PERCENT], column=column)
        remedy = f"Type it as 30% or 0.3, or say that the column is in percent. {remedy}"
        causes = {n: f"{quote(cells[n])} is not from 0% to 100%." for n in plain if plain[n] > 1}
        found, plain = {line: BadValue(cause, remedy) for line, cause in causes.items()}, {}
    scored = some_explained or max(plain.values(), default=0) > 1 or SCALE.search(title)
    for line, cell in cells.items():
        if (scored and line in plain) or _is_wording(cell):
            remedy = records.grid.answers.how_to(records.spec.name, title, shown(cell)[:60], [])
            cause = (
                f"{quote(cell)} is not from 0% to 100%, or is a rating whose chance is not given."
            )
            found[line] = BadValue(cause, f"Type a chance, or say what the rating means. {remedy}")
    return found
