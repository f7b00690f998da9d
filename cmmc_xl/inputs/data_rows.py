"""Which rows under a table's header are its data, and why the others are not."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from cmmc_xl.cells.addresses import Area
from cmmc_xl.inputs import answers, summary_rows
from cmmc_xl.inputs.declare import INCLUDE, YES_NO
from cmmc_xl.inputs.grid import Stray, header_key
from cmmc_xl.inputs.headers import words_in
from cmmc_xl.inputs.sums import is_only_total_label, is_total_label
from cmmc_xl.inputs.typed import is_blank, key, number_in, quote, shown, suggestion

if TYPE_CHECKING:
    from cmmc_xl.inputs.records import Records

NOT_INCLUDED = "Include is no."
LEFT_OUT = "Sources says to leave it out."
_NO_AMOUNT_YET = {"tbd", "tbc", "n/a", "incl", "incl.", "included", "-", "?"}


def filled_lines(records: "Records") -> list[int]:
    """The lines that hold anything in a column of ours."""
    spec, rows = records.spec, records.grid.rows
    found = (records.index(c) for c in spec.columns if c is not INCLUDE and records.applies(c))
    indexes = [index for index in found if index is not None]
    if spec.others and len(indexes) == 1:  # With only a name of ours, the other columns tell.
        indexes += map(records.header.titles.index, records.other_headers())
    lines = range(records.header.row + 1, len(rows))
    return [line for line in lines if not all(is_blank(rows[line][index]) for index in indexes)]


def entry_for(records: "Records", line: int) -> str:
    """How Sources can name a line, so that it means no other."""
    number = f"row {records.grid.row_number(line)}"
    for name in records.line_names[line]:
        if records.lines_called[key(name)] == [line]:
            return name
    # The label keeps the answer from passing to another row when one is inserted.
    return f"{label}, {number}" if (label := records.label(line)) else number


def _spellings(names: list[str], number: int) -> set[str]:
    """The keys of the entries in Sources that mean the row with these names and this number."""
    return {*map(key, [*names, f"row {number}", *(f"{name}, row {number}" for name in names)])}


def _spellings_of(stray: Stray) -> set[str]:
    return _spellings([shown(cell) for cell in stray.cells if not is_blank(cell)], stray.where.top)


def line_names(records: "Records") -> dict[int, list[str]]:
    """Each line's label and, as with a code and a name, the text in the second column."""
    grid, (first, *others) = records.grid, records.spec.columns[:2]
    labels = [grid.names(index) for index in records.header.of(first)[:1]]
    second = [grid.names(i) for c in others if not c.kind.measure for i in records.header.of(c)]
    found = {}
    for line in range(records.header.row + 1, len(grid.rows)):
        label = (labels and labels[0][line]) or records.label(line)
        found[line] = [name for name in (label, *(names[line] for names in second)) if name]
    return found


def lines_called(records: "Records") -> dict[str, list[int]]:
    found = defaultdict[str, list[int]](list)
    for line, names in records.line_names.items():
        for spelling in _spellings(names, records.grid.row_number(line)):
            found[spelling].append(line)
    return found


def ask_about_shared_names(records: "Records") -> None:
    """Where a name stands for one row, an answer must not pass to a second that takes the name."""
    for answer in records.grid.answers.rows:
        lines = records.lines_called.get(key(answer.entry), [])
        # An answer for every "Subtotal", or for the title on every page, is meant so.
        is_title = not any(number_in(cell) for n in lines for cell in records.grid.rows[n])
        if len(lines) > 1 and not (is_title or is_total_label(answer.entry)):
            places = " and ".join(str(records.grid.where(line, 0)) for line in lines[:5])
            entries = " or ".join(quote(entry_for(records, line)) for line in lines[:5])
            cause = f"{quote(answer.entry)} names {len(lines):,} rows, at {places}."
            records.problems.add(answer.where, cause, f"Give each its own answer, as {entries}.")


def _answered(records: "Records") -> dict[int, str]:
    grid = records.grid
    strays = {s for stray in grid.strays if grid.answers.rows for s in _spellings_of(stray)}
    for answer in grid.answers.rows:
        meant = records.lines_called.get(key(answer.entry), [])
        records.row_answers |= dict.fromkeys(meant, shown(answer.read_as))
        if not meant and key(answer.entry) not in strays:
            names = (name for own in records.line_names.values() for name in own)
            cause = f"{records.spec.name} has no row {quote(answer.entry)}."
            remedy = f"{suggestion(answer.entry, names)}Correct or delete this answer."
            records.problems.add(answer.where, cause, remedy)
    if records.spec.own_sums:
        ask_about_shared_names(records)
        return {}
    reasons = {answers.LEAVE_OUT: LEFT_OUT, answers.SUM: "Sources says that it is a sum."}
    said = map(records.row_answers.get, records.lines)
    return {row: reasons[word] for row, word in enumerate(said) if word in reasons}


def _lower_tables(records: "Records") -> dict[int, str]:
    """A header that comes again is skipped. Another header, or a title, starts another table."""
    grid, header = records.grid, records.header
    ours = [index for column in records.spec.columns for index in header.of(column)]
    titles = {index: header_key(shown(grid.rows[header.row][index])) for index in ours[::-1]}
    wanted = {index: title for index, title in titles.items() if title}  # Some are merged upwards.
    repeats = [
        line
        for line in records.lines
        if wanted
        and all(
            isinstance(cell := grid.rows[line][index], str) and header_key(cell) == title
            for index, title in wanted.items()
        )
    ]
    reasons = dict.fromkeys(repeats, "The header again.")
    others = [line for line in _other_headers(records) if line not in reasons]
    reasons |= dict.fromkeys(others, "The header of a lower table.")
    top_titles = {key(records.label(line)) for line in range(header.row)}
    for start, end in pairwise([*sorted(reasons), len(grid.rows)]):
        if (title := _title_over(records, start)) is not None:
            reasons[title] = "The title of a lower table."
        elif start in others:
            title = start
        else:
            continue
        name, said = records.label(title), records.row_answers.get(title)
        if said == answers.INCLUDE_ROW or (key(name) in top_titles and start in repeats):
            continue
        reasons |= dict.fromkeys(range(start + 1, end), f"It is in the table {quote(name)}.")
        if said != answers.LEAVE_OUT:
            choices = [answers.INCLUDE_ROW, answers.LEAVE_OUT]
            likeness = "is under" if start in others else "has the same header as"
            records.problems.add(
                grid.where(title, [*map(is_blank, grid.rows[title])].index(False)),
                f"A second table, {quote(name)}, {likeness} {records.spec.name}.",
                "Name the range that counts in Sources, or say whether these rows do. "
                + grid.answers.how_to(records.spec.name, "", name, choices),
            )
    return {row: reasons[line] for row, line in enumerate(records.lines) if line in reasons}


def _other_headers(records: "Records") -> list[int]:
    """In a breakdown, the lines of words after a gap that have one over a column of amounts."""
    rows, spec = records.grid.rows, records.spec
    if not spec.own_sums or records.grid.anchor or records.grid.settled:
        return []
    amounts = {i for c in spec.columns if c.kind.measure == "amount" for i in records.header.of(c)}
    entries = {key(answer.entry) for answer in records.grid.answers.entries} | _NO_AMOUNT_YET

    def is_header(line: int) -> bool:
        words = words_in(rows[line])
        titled = (
            i for i in amounts.intersection(words) if key(shown(rows[line][i])) not in entries
        )
        if len(words) < 2 or not any(number_in(rows[line + 1][index]) for index in titled):
            return False
        return sum(not is_blank(cell) for cell in rows[line - 1]) < 2

    return [line for line in records.lines if line + 1 < len(rows) and is_header(line)]


def _title_over(records: "Records", line: int) -> int | None:
    """The first of the lines just above this one that hold a lone text."""
    title = None
    for above in range(line - 1, records.header.row, -1):
        filled = [cell for cell in records.grid.rows[above] if not is_blank(cell)]
        if len(filled) == 1 and isinstance(filled[0], str) and number_in(filled[0]) is None:
            title = above
        elif filled or title is not None:
            break
    return title


def _notes(records: "Records") -> dict[int, str]:
    """The last rows, if they stand apart and each hold one text."""
    if records.grid.anchor or records.grid.settled:
        return {}
    # Where a row needs nothing but a name, a note must also read like one.
    names_alone = sum(column.required for column in records.spec.columns) == 1
    lines, first = records.lines, len(records)
    for row in reversed(range(1, len(records))):
        text, *more = (cell for cell in records.grid.rows[lines[row]] if not is_blank(cell))
        if more or not isinstance(text, str):
            break
        if names_alone and ":" not in text and len(text.split()) < 8:
            break
        if lines[row] > lines[row - 1] + 1:
            first = row
    return dict.fromkeys(range(first, len(records)), "A note under the table.")


def ask_about_stray(records: "Records", stray: Stray) -> None:
    """Ask whether a row under the table is part of it, unless Sources says."""
    grid, first = records.grid, records.index(records.spec.columns[0]) or 0
    left_out = {key(a.entry) for a in grid.answers.rows if a.read_as == answers.LEAVE_OUT}
    if left_out & _spellings_of(stray):
        return
    name, fix = _name_of(stray, first), "Move it up into the table"
    cause = f"{quote(name)} is typed under {records.spec.name}, but is not in the table."
    if not grid.is_table and isinstance(grid.origin, Area):
        cause += f" Its Location, {grid.origin}, does not grow when a row is inserted."
        fix = "Extend that range in Sources, or give the sheet or a defined name in its place"
    answer = grid.answers.how_to(records.spec.name, "", name, [answers.LEAVE_OUT])
    remedy = f"{fix}, or say that it does not count. {answer}"
    records.problems.add(stray.where.cell(0, first), cause, remedy)


def _name_of(stray: Stray, first: int) -> str:
    return next(filter(None, map(shown, (stray.cells[first], *stray.cells))))


def _ask_about_strays(records: "Records") -> dict[int, str]:
    """A row under a table may be misplaced, pushed out of a typed range, or a scratch sum."""
    grid, first = records.grid, records.index(records.spec.columns[0]) or 0
    if grid.original:
        return {}
    rows = [stray for stray in grid.strays if sum(not is_blank(c) for c in stray.cells) > 1]
    rows = [stray for stray in rows if not is_only_total_label(_name_of(stray, first))]
    if grid.is_table:
        rows = [stray for stray in rows if not is_blank(stray.cells[first])]
    else:
        # An insertion pushes out the nearest row first. Settings knows its own rows by name.
        has_figures = any(column.kind.measure for column in records.spec.columns)
        figures = (stray for stray in rows[:1] if any(map(number_in, stray.cells)))
        rows = [*figures] if has_figures or records.spec.others else []
    for stray in rows:
        ask_about_stray(records, stray)
    return {}


def _within_limit(records: "Records") -> dict[int, str]:
    spec = records.spec
    if len(records) > spec.limit:
        cause = f"{spec.name} has {len(records):,} rows, and the limit is {spec.limit:,}."
        records.problems.add(records.where_header(), cause, "Remove rows, or split the workbook.")
        records.complete = False
    return {}


def _not_included(records: "Records") -> dict[int, str]:
    ours_to_apply = INCLUDE in records.spec.columns and not records.spec.own_sums
    column = replace(INCLUDE, kind=YES_NO) if records.spec.is_history else INCLUDE
    included = records.column(column) if ours_to_apply else []
    return {row: NOT_INCLUDED for row, value in enumerate(included) if value is False}


STEPS = (
    _answered,
    _lower_tables,
    _notes,
    _ask_about_strays,
    summary_rows.find,
    _within_limit,
    _not_included,
)
"""Each gives the rows to leave out, with their reasons, among those that the earlier ones kept."""
