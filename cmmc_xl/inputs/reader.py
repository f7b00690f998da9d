"""Everything that a run reads, whichever door it came through."""

import hashlib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from cmmc_xl.cells.addresses import Area, stretches
from cmmc_xl.cells.problems import InputError, Problems
from cmmc_xl.cells.values import Cell
from cmmc_xl.host import Host
from cmmc_xl.inputs.added_columns import ADDED_COLUMNS, with_added_columns
from cmmc_xl.inputs.answers import Replies
from cmmc_xl.inputs.declare import Column, TableSpec
from cmmc_xl.inputs.edits import TableEdit, with_edits
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.lookalikes import ask_about_unread_columns
from cmmc_xl.inputs.misspellings import check_renames, check_spelling
from cmmc_xl.inputs.owners import with_owners_columns
from cmmc_xl.inputs.records import Exclusion, Records
from cmmc_xl.inputs.settings import NOT_A_SETTING, SETTINGS, Given, read_settings
from cmmc_xl.inputs.sources import READ_AS, SOURCES, Mapped, read_sources
from cmmc_xl.inputs.typed import key, quote

P = ParamSpec("P")
T = TypeVar("T")

_NO_SHEET = 'Sources (which "cmmc add-sheet" or "Add sheet" provides)'
_NO_FRAME = "Sources (in Python, the DataFrame sources)"


@dataclass(frozen=True)
class TableCells:
    """The cells behind one table, header first, and which of their columns were read."""

    name: str
    area: Area
    rows: Sequence[Sequence[Cell]]
    used: Sequence[int]
    anchor: str
    open_ended: bool = False
    ignored: Sequence[int] = ()
    """The columns that no reader can look at, because Sources says to ignore them."""

    @property
    def columns(self) -> list[Area]:
        """The columns that were read, neighbours joined."""
        runs = stretches(self.used)
        return [self.area.cell(0, a).sized(self.area.height, b - a + 1) for a, b in runs]


class Inputs:
    """Readers note problems in `problems`, read on, and end with `problems.raise_any()`."""

    def __init__(
        self, grids: Mapping[str, Grid], settings: Sequence[Column], host: Host | None = None
    ) -> None:
        self.grids = grids
        """The grids, by the name of their table."""
        self.located = grids
        """The same, without those that were put together from the workbook's own cells."""
        self.edits: Sequence[TableEdit] = ()
        self.known_settings = settings
        self.host = host
        """The workbook that they came from, if any, for reading its formulas."""
        self.today = self
        """The workbook's own inputs, of which these may be a `variant`."""
        self.shared: dict[Any, Any] = {}
        """What these inputs and their `variant`s can all use, such as random numbers."""
        self.problems = Problems()
        self.remarks: list[Exclusion] = []
        """Gaps that have no row of their own, to be listed with the rows left out."""
        self.cautions: dict[str, None] = {}
        """Sentences about the inputs that join the headline, in order."""
        self.further_reports: set[str] = set()
        """The optional analyses that this run includes, by name."""
        self.watched: list[tuple[str, Area]] = []
        """Further cells that the results depend on, each with a label, for the banner to watch."""
        self.derived: dict[Any, Any] = {}
        """What `once` functions have given, by their call."""
        self.needs: dict[Any, set[Any]] = {}
        """For each of those calls, the settings and the other calls that it rests on."""
        self.being_derived: list[set[Any]] = []
        """The same so far, for the calls that are under way."""
        self.is_assumed = False
        """Whether these are other inputs under an assumption, of which only results are wanted."""
        self.read_so_far: dict[str, Records] = {}
        """The tables that readers have asked for, by name."""

    def variant(self, grids: Mapping[str, Grid]) -> "Inputs":
        """Other tables for the same workbook, such as those of a baseline."""
        other = Inputs(grids, self.known_settings, self.host)
        other.shared, other.today = self.shared, self.today
        return other

    def plus(self, grids: Mapping[str, Grid]) -> "Inputs":
        """These inputs and further tables. What has been read is not read again."""
        more = self.variant({**self.grids, **grids})
        more.read_so_far = {name: r for name, r in self.read_so_far.items() if name not in grids}
        more.settings, more.edits = self.settings, self.edits
        more.cautions = dict(self.cautions)
        more.further_reports = self.further_reports
        return more

    def assuming(
        self, settings: Mapping[Column, Any], readings: Mapping[Callable[..., Any], Any]
    ) -> "Inputs":
        """These inputs, with other values for some settings and for some `once` functions."""
        other = self.plus({})
        other.is_assumed = True
        assumed = {s.header: Given(value, self.where(s)) for s, value in settings.items()}
        other.settings = self.settings | assumed
        changed = assumed.keys() | {(inspect.unwrap(reader), ()) for reader in readings}
        for call, needs in self.needs.items():
            if call in self.derived and needs.isdisjoint(changed):
                other.derived[call] = self.derived[call]
                other.needs[call] = needs
        other.take(readings)
        return other

    def take(self, readings: Mapping[Callable[..., Any], Any]) -> None:
        """Have some `once` functions give these values. Nothing may rest on them yet."""
        for reader, value in readings.items():
            call = inspect.unwrap(reader), ()
            self.derived[call], self.needs[call] = value, {call}

    def find(self, spec: TableSpec) -> Records | None:
        """The table, if it is there and has its required columns."""
        if spec.name in self.grids and spec.name not in self.read_so_far:
            records = Records(spec, self._as_mapped(spec), self.problems, self._known_setting)
            self.read_so_far[spec.name] = records
            if records.complete:
                check_renames(records, self.known_settings if spec is SETTINGS else ())
                # With further columns, only its reader knows which headers are spoken for.
                if not spec.others:
                    check_spelling(records, spec.columns)
                    ask_about_unread_columns(records)
        found = self.read_so_far.get(spec.name)
        return found if found is not None and found.complete else None

    def has(self, spec: TableSpec) -> bool:
        """Whether the table is there and has anything in it, readable or not."""
        records = self.find(spec)
        return spec.name in self.grids if records is None else bool(records or records.exclusions)

    def table(self, spec: TableSpec) -> Records:
        """A table that must have rows. Without them, raises all problems found so far."""
        records = self.find(spec)
        if records:
            return records
        if records is not None:
            self.problems.add(records.where_header(), f"{spec.name} has no rows to use.", spec.help)
        elif spec.name not in self.grids:
            headers = ", ".join(c.header for c in spec.columns if c.required)
            self.problems.add(
                spec.name,
                f"There is no {spec.name} table (with the headers {headers}).",
                'Add it with "cmmc add-sheet" or "Add sheet", or map your own in Sources.',
            )
        raise InputError(self.problems.found)

    def names(self, spec: TableSpec) -> list[str]:
        """The names of the table's included rows, if it is there."""
        records = self.find(spec)
        return records.names() if records else []

    def setting(self, setting: Column) -> Any:
        """A setting's value, or its default. A bad one is noted in `problems`."""
        if self.being_derived:
            self.being_derived[-1].add(setting.header)
        return self.settings[setting.header].value

    def where(self, setting: Column) -> Area | str:
        return self.settings[setting.header].where

    @cached_property
    def settings(self) -> dict[str, Given]:
        """Each known setting's value, and where it was set."""
        return read_settings(self.find(SETTINGS), self.known_settings)

    def refuse_unknown_settings(self) -> None:
        """A sheet may hold rows of its own among the settings, but a call may not."""
        known = ", ".join(self.settings)
        for row in (e for e in self.exclusions if e.reason == NOT_A_SETTING):
            self.problems.add(row.where, f"{quote(row.name)} is not a setting.", f"Use: {known}.")
        self.problems.raise_any()

    def _known_setting(self, setting: Column) -> Any:
        return self.setting(setting) if setting.header in self.settings else None

    def _as_mapped(self, spec: TableSpec) -> Grid:
        """The table's cells, with what Sources says about them."""
        grid = self.grids[spec.name]
        if spec is SOURCES or (grid.settled and not grid.is_found):
            return grid
        sources, mapped = self.find(SOURCES), self._mapped.get(key(spec.name))
        answers = mapped.answers if mapped else Replies()
        if sources is None or not sources.has(READ_AS):
            answers = replace(answers, home=_NO_SHEET if self.host else _NO_FRAME)
        grid = replace(grid, renames=mapped.renames if mapped else grid.renames, answers=answers)
        additions = None if spec in (ADDED_COLUMNS, SETTINGS) else self.find(ADDED_COLUMNS)
        grid = with_owners_columns(spec, grid, additions)
        if additions:
            grid = with_added_columns(spec, grid, additions, self.grids)
        return with_edits(spec, grid, self.edits)

    def is_mapped(self, spec: TableSpec) -> bool:
        return key(spec.name) in self._mapped

    @property
    def ignored_locations(self) -> list[str]:
        return [location for mapped in self._mapped.values() for location in mapped.ignored]

    @cached_property
    def _mapped(self) -> dict[str, Mapped]:
        records = self.find(SOURCES)
        return read_sources(records) if records else {}

    @property
    def exclusions(self) -> list[Exclusion]:
        tables = (self.read_so_far[name] for name in self.grids if name in self.read_so_far)
        rows = [row for records in tables for _, row in sorted(records.exclusions.items())]
        return rows + self.remarks

    @property
    def sources(self) -> list[TableCells]:
        """The tables read so far that are in a workbook."""
        found = []
        for name, grid in self.grids.items():
            records = self.read_so_far.get(name)
            if records is not None and isinstance(grid.origin, Area):
                top, used = _cells_used(records)
                rows = grid.as_typed[top:]
                area = grid.origin.cell(top).sized(len(rows), grid.origin.width)
                cells = TableCells(name, area, rows, used, grid.anchor, grid.open_ended)
                found.append(replace(cells, ignored=_ignored(records)))
        return found

    @property
    def digest(self) -> str:
        """A hash of the values read so far, whatever their order and however they were typed."""
        # Defaults are left out, so that a release's new setting changes no hash.
        changed = (s for s in self.known_settings if self.setting(s) != s.default)
        parts = [repr(sorted((s.header, self.setting(s)) for s in changed))]
        for name, records in sorted(self.read_so_far.items()):
            if records.spec not in (SETTINGS, SOURCES) and not records.spec.kept and records.lines:
                columns = sorted(records.parsed.items())
                rows = (repr([values.get(line) for _, values in columns]) for line in records.lines)
                parts += [name, *(header for header, _ in columns), *sorted(rows)]
        # The prefix keeps Excel from comparing a hash such as 12e4... as a number.
        return "sha256:" + hashlib.sha256("\n".join(map(ascii, parts)).encode()).hexdigest()[:16]


def _ignored(records: Records) -> list[int]:
    if records.grid.original or records.grid.added:  # Added columns picks rows by any text.
        return []
    header = records.header
    return [index for index, title in enumerate(header.titles) if title != header.typed[index]]


def _cells_used(records: Records) -> tuple[int, list[int]]:
    """The header's row and the columns that were read, in the cells as the user has them."""
    if places := [place for row in records.grid.places for place in row]:
        return min(row for row, _ in places), sorted({column for _, column in places})
    used, own = {*records.used, records.index(records.spec.columns[0]) or 0}, records.grid.own_width
    return records.header.row, sorted(index for index in used if own is None or index < own)


def once(
    derive: Callable[Concatenate[Inputs, P], T],
) -> Callable[Concatenate[Inputs, P], T]:
    """Keep the result with the inputs, so that every analysis can ask for it and one pays."""

    count = derive.__code__.co_argcount - 1

    @wraps(derive)
    def kept(inputs: Inputs, /, *args: P.args, **kwargs: P.kwargs) -> T:
        call: tuple[Any, tuple[Any, ...]] = (derive, args)
        if len(args) < count:
            given = inspect.signature(derive).bind(inputs, *args, **kwargs)
            given.apply_defaults()  # Or naming a default would have the work done twice.
            call = (derive, given.args[1:])
        if call not in inputs.derived:
            inputs.being_derived.append({call})
            try:
                inputs.derived[call] = derive(inputs, *args, **kwargs)
            finally:
                inputs.needs[call] = inputs.being_derived.pop()
        if inputs.being_derived:
            inputs.being_derived[-1] |= inputs.needs[call]
        result: T = inputs.derived[call]
        return result

    return kept
