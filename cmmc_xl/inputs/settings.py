"""The Settings table: a row for each choice."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.answers import LEAVE_OUT
from cmmc_xl.inputs.as_shown import as_shown
from cmmc_xl.inputs.data_rows import ask_about_stray
from cmmc_xl.inputs.declare import RAW, TEXT, Column, TableSpec
from cmmc_xl.inputs.grid import header_key, split_unit
from cmmc_xl.inputs.misspellings import ALIKE, fits
from cmmc_xl.inputs.records import Records, parse
from cmmc_xl.inputs.typed import BadValue, is_blank, nearest, quote, shown

SETTING = Column("Setting", TEXT, "The setting's name.", True, width=24, aliases=["Parameter"])
VALUE = Column("Value", RAW, "Leave a value blank to use its default.", width=30)
MEANING = Column("Meaning", TEXT, "What the setting does.", width=70)
SETTINGS = TableSpec("Settings", "Choices that apply to the whole workbook.", [SETTING, VALUE], 500)
NOT_A_SETTING = "Not a setting."

# Other tools' words for ours.
_SYNONYMS = {
    **dict.fromkeys(("iteration", "simulation", "sample", "run", "draw"), "trial"),
    **dict.fromkeys(("cl", "jcl", "conf", "certainty", "percentile"), "confidence"),
    **{"escalation": "inflation", "funding": "funded", "fy": "year"},
}
_SAYS_LITTLE = {"default", "amount", "by"}


class Given(NamedTuple):
    value: Any
    where: Area | str
    has_row: bool = False
    """Whether the table lists it, under any of its names and even with a blank."""


def read_settings(records: Records | None, settings: Sequence[Column]) -> dict[str, Given]:
    """Each setting's value, or its default, by its header."""
    found = {s.header: Given(s.default, f"Setting {s.header}") for s in settings}
    if records is None or not records.require(VALUE):
        return found
    records.pass_over(MEANING, "It explains the settings.")
    known = {header_key(name): s for s in reversed(settings) for name in (*s.aliases, s.header)}
    renames = records.grid.renames.items()
    known |= {header_key(b): known[header_key(a)] for a, b in renames if header_key(a) in known}
    for stray in () if records.grid.is_table else records.grid.strays:
        if _named(shown(stray.cells[records.index(SETTING) or 0]), known).setting:
            ask_about_stray(records, stray)
    records = _without_blank_copies(records, known)
    names, cells, unknown = records.column(SETTING), records.cells(VALUE), []
    for row, (name, code) in enumerate(zip(names, records.number_formats(VALUE), strict=True)):
        named = _named(name or "", known)
        if named.setting is None:
            unknown.append(row)
        elif (earlier := found[named.setting.header]).has_row:
            cause = f"{named.setting.header} is also set at {earlier.where}."
            records.problem(row, SETTING, cause, "Keep one.")
        else:
            found[named.setting.header] = _given(records, row, named, cells[row], code)
    for row in unknown:
        name = names[row] or ""
        if not records.grid.settled and (close := _meant(name, cells[row], settings, found)):
            remedy = (
                f"Did you mean {quote(close)}? If so, correct it or map it in Sources. "
                f"If the row is your own, say so. {records.how_to_answer([LEAVE_OUT], row)}"
            )
            records.problem(row, SETTING, f"{quote(name)} is not a setting.", remedy)
        else:
            records.without({row: NOT_A_SETTING})
    return found


class _Named(NamedTuple):
    """What a row's name, such as "Inflation rate (%)", says."""

    setting: Column | None
    spelling: str
    unit: str


def _named(name: str, known: Mapping[str, Column]) -> _Named:
    bare, unit = (name, "") if header_key(name) in known else split_unit(name)
    return _Named(known.get(header_key(bare)), bare, unit)


def _given(records: Records, row: int, named: _Named, held: Cell, code: str) -> Given:
    setting, spelling, unit = named
    assert setting
    cell = as_shown(held, code, setting.kind, unit) if setting.kind.measure else held
    if cell is not held or header_key(spelling) != header_key(setting.header):
        name = f"{setting.header} ({unit})" if unit else setting.header
        records.substitute(SETTING, {row: name})
        records.substitute(VALUE, {row: cell})
    value = setting.default
    try:
        value = parse(setting, cell, unit)
    except BadValue as bad:
        records.problem(row, VALUE, bad.cause, bad.remedy)
    return Given(value, records.where(row, VALUE), has_row=True)


def _without_blank_copies(records: Records, known: Mapping[str, Column]) -> Records:
    """A setting may be typed, under any of its names, in a table that has an empty row for it."""
    settings = [_named(shown(cell), known).setting for cell in records.cells(SETTING)]
    blank = [*map(is_blank, records.cells(VALUE))]
    seen = {setting for setting, is_empty in zip(settings, blank, strict=True) if not is_empty}
    copies = []
    for row, setting in enumerate(settings):
        if setting and blank[row] and setting in seen:
            copies.append(row)
        seen.add(setting)
    return records.without(dict.fromkeys(copies, "It is blank, and is set in another row."))


def _words(name: str) -> set[str]:
    words = (word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", name.casefold()))
    return {_SYNONYMS.get(word, word) for word in words}


def _meant(name: str, cell: Cell, settings: Iterable[Column], found: dict[str, Given]) -> str:
    """The setting that a row resembles, if its value would suit that one and would change it."""
    changed = [s for s in settings if fits(s, [cell]) and parse(s, cell) != found[s.header].value]
    # Any cell suits a setting that takes text, so only a misspelling counts for those.
    texts = [s for s in changed if s.kind.style == TEXT.style and not s.kind.validation]
    unset = (s.header for s in changed if s not in texts or found[s.header].value == s.default)
    alike = (
        setting.header
        for setting in changed
        if setting not in texts and _words(setting.header) - _SAYS_LITTLE <= _words(name)
    )
    return nearest(name, unset, ALIKE) or next(alike, "")
