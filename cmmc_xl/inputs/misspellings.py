"""Misspelt headers, which would otherwise leave an optional column unread in silence."""

from collections.abc import Collection, Iterable, Sequence

from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.answers import IGNORE
from cmmc_xl.inputs.declare import INCLUDE, PROSE, TEXT, Column
from cmmc_xl.inputs.grid import header_key, split_unit
from cmmc_xl.inputs.records import Records, parse
from cmmc_xl.inputs.typed import BadValue, is_blank, nearest, quote, suggestion

ALIKE = 0.82


def fits(column: Column, cells: Iterable[Cell]) -> bool:
    """Whether cells could be that column's."""
    try:
        return bool([parse(column, cell) for cell in cells if not is_blank(cell)])
    except BadValue:
        return False


def check_spelling(
    records: Records, columns: Sequence[Column], taken: Collection[str] = ()
) -> None:
    """Name a header that is nearly one of `columns`, over cells that would suit it."""
    if records.grid.settled:
        return
    checked = (c for c in columns if c.kind not in (TEXT, PROSE) and records.applies(c))
    absent = {c.header: c for c in checked if not (c.may_be_own or records.has(c))}
    if not absent:
        return
    spoken_for = {index for name in taken for index in records.header.find(name)}
    for title in records.other_headers():
        index, bare = records.header.titles.index(title), split_unit(title)[0]
        if index in spoken_for:
            continue
        opposite = header_key(bare) in ("exclude", "excluded")
        close = nearest(INCLUDE.header if opposite else bare, absent, ALIKE)
        if not close:
            continue
        # A word more or less, as in "Budget 2", makes another header rather than a typo.
        ours, theirs = (set(words.casefold().split()) for words in (close, bare))
        cells = (records.grid.rows[line][index] for line in records.lines)
        if not (ours < theirs or theirs < ours) and fits(absent[close], cells):
            records.problems.add(
                records.grid.where(records.header.row, index),
                f"{quote(title)} is not read, but looks like our column {quote(close)}.",
                f"If it is, correct the header or map it in Sources. If it is your own, say so. "
                f"{records.grid.answers.how_to(records.spec.name, title, '', [IGNORE])}",
            )


def check_renames(records: Records, settings: Sequence[Column]) -> None:
    """Name a mapping or an answer in Sources that leads nowhere. Settings are mapped by row."""
    spec, declared = records.spec, [column.header for column in records.spec.columns]
    for ours, theirs in records.grid.renames.items():
        close = nearest(ours, declared, ALIKE)
        if any(header_key(ours) == header_key(setting.header) for setting in settings):
            continue
        if not records.header.find(ours):
            cause = f"Sources maps {quote(ours)} to {quote(theirs)}, but there is no such header."
            remedy = suggestion(theirs, filter(None, records.header.titles))
        elif (close or not spec.others) and header_key(ours) != header_key(close or ""):
            cause = f"Sources maps {quote(ours)}, which is no column of {spec.name}."
            remedy = suggestion(ours, declared)
        else:
            continue
        records.problems.add(records.where_header(), cause, f"{remedy}Correct it in Sources.")
    typed = [title for title in records.header.typed if title]
    names = [*typed, *(split_unit(title)[0] for title in typed), *declared]
    for answer in (*records.grid.answers.columns, *records.grid.answers.entries):
        if header_key(answer.header) not in map(header_key, names):
            cause = f"{spec.name} has no column {quote(answer.header)}."
            remedy = f"{suggestion(answer.header, typed)}Correct or delete this answer."
            records.problems.add(answer.where, cause, remedy)
