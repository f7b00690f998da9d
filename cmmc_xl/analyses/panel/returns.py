"""Reads a returned form."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from cmmc_xl.analyses.core.experts import schema as e
from cmmc_xl.analyses.core.experts.answers import Answer, read_answers
from cmmc_xl.analyses.core.experts.names import roster_name
from cmmc_xl.analyses.panel import schema
from cmmc_xl.analyses.panel.anchors import item_in_full
from cmmc_xl.analyses.panel.history import with_topic
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import Problems, refusal
from cmmc_xl.cells.values import Cell
from cmmc_xl.host import Host
from cmmc_xl.inputs.declare import TableSpec
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.locate import Finder, Place
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records, parse
from cmmc_xl.inputs.typed import BadValue, is_blank, key, shown

_FILE_NAME = re.compile(r"(?P<Expert>.+) - round (?P<Round>\d{1,3})\b")
_SHEETS = (schema.FORM, schema.FORM_RATINGS, schema.FORM_RANKS)


class AsAsked(NamedTuple):
    """What the form said beside an answer. A form of an earlier release lacks some of it."""

    words: str
    description: str
    odds: str


class GivenRank(NamedTuple):
    candidate: str
    cell: Cell
    where: Area | str


@dataclass(frozen=True)
class Returned:
    file: Path
    expert: str
    round: int
    rows: Mapping[Answer, AsAsked]
    ranks: Sequence[GivenRank]


@dataclass(frozen=True, eq=False)
class _InFile(Grid):
    file: str = ""

    def where(self, row: int, column: int, header: str = "") -> str:
        return f"{self.file}, {super().where(row, column)}"


def read_form(inputs: Inputs, host: Host, file: Path) -> Returned:
    """Raises `InputError` if it is no form, or has lost a table's headers."""
    problems, finder = Problems(), Finder(host)
    found = {spec: _records(finder, host, spec, str(file), problems) for spec in _SHEETS}
    tables = {spec: records for spec, records in found.items() if records is not None}
    if not tables:
        cause = "This is not an expert's form."
        raise refusal(str(file), cause, "Collect files that cmmc forms wrote.")
    if not all(records.complete for records in tables.values()):
        problems.raise_any()
    expert, number = _whose(next(iter(tables.values())), file)
    expert = roster_name(inputs, expert)
    rows, ranks = {}, []
    for spec, records in tables.items():
        if spec is schema.FORM_RANKS:
            given = enumerate(
                zip(*map(records.as_typed, (schema.CANDIDATE, schema.RANK)), strict=True)
            )
            ranks = [
                GivenRank(shown(name), cell, records.where(row, schema.RANK))
                for row, (name, cell) in given
                if not is_blank(cell)
            ]
            continue
        shown_as = (schema.FORM_QUESTION, schema.FORM_LEVELS, schema.FORM_ODDS)
        texts = zip(*(map(shown, records.as_typed(column)) for column in shown_as), strict=True)
        for answer, words in zip(read_answers(records, expert, number), texts, strict=True):
            about = answer.about._replace(item=item_in_full(inputs, answer.about.item))
            rows[with_topic(inputs, replace(answer, about=about))] = AsAsked(*words)
    return Returned(file, expert, number, rows, ranks)


def _records(
    finder: Finder, host: Host, spec: TableSpec, file: str, problems: Problems
) -> Records | None:
    """A program that an expert saved it with may have turned its table into plain cells."""
    if (table := finder.ours(spec) or finder.sheet(spec.name)) is None:
        return None
    whole = finder.grid(Place(host.extent(finder.sheets[key(table.area.sheet)])))
    return Records(spec, _InFile(whole.rows, whole.origin, file=file), problems)


def _whose(records: Records, file: Path) -> tuple[str, int]:
    """By the cells at the top or, where those are lost, by the name that the file was given."""
    above = records.grid.rows[: records.header.row]
    beside = {key(shown(a)): b for cells in above for a, b in reversed([*pairwise(cells)])}
    named = _FILE_NAME.match(file.stem)
    facts = []
    for label in e.EXPERT, e.ROUND:
        cell = beside.get(key(label.header))
        if label is e.ROUND and isinstance(cell, str):
            cell = cell.lower().replace("round", "")
        with suppress(BadValue):
            facts.append(parse(replace(label, required=True), cell))
            continue
        if not named:
            cause = f"The form has lost its {label.header}, at the top."
            remedy = 'Name its file as it was sent, as in "Ann Lee - round 1.xlsx".'
            raise refusal(records.grid.where(3, 0), cause, remedy)
        facts.append(parse(label, named[label.header]))
    return facts[0], facts[1]
