"""Finds the input tables in a workbook: through Sources, by name, or on plain sheets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile, takewhile
from typing import TYPE_CHECKING, cast

from cmmc_xl.cells.addresses import LAST_ROW, Area
from cmmc_xl.cells.formats import kind_of, marked
from cmmc_xl.cells.problems import Problem, Problems, refusal
from cmmc_xl.cells.values import UNCALCULATED, Cell
from cmmc_xl.host import Host
from cmmc_xl.inputs.declare import INCLUDE, TableSpec
from cmmc_xl.inputs.grid import Grid, Stray
from cmmc_xl.inputs.headers import find_header
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.settings import SETTINGS
from cmmc_xl.inputs.sources import (
    LOCATION,
    READ_AS,
    SOURCES,
    THEIRS,
    Mapped,
    check_table_names,
    read_sources,
)
from cmmc_xl.inputs.typed import is_blank, key, quote, suggestion
from cmmc_xl.pages.page import NAME_PREFIX, TABLE_PREFIX

if TYPE_CHECKING:
    from cmmc_xl.formulas.workbook import Workbook

MAX_CELLS = 5_000_000


@dataclass
class Place:
    area: Area
    anchor: str = ""
    is_typed: bool = False
    """It is an address in text, which Excel does not adjust when rows are inserted."""


def _is_row(stray: Stray) -> bool:
    first, *others = stray.cells
    return not is_blank(first) and not all(map(is_blank, others))


def _is_empty(cells: Sequence[Cell]) -> bool:
    return all(map(is_blank, cells))


class Finder:
    def __init__(self, host: Host) -> None:
        self.host, self.outline = host, host.outline()
        self.sheets = {key(sheet): sheet for sheet in self.outline.sheets}
        # Later entries win: a table, then a workbook's name, then a sheet's.
        theirs = (name for name in self.outline.names if not name.name.startswith(NAME_PREFIX))
        names = sorted(theirs, key=lambda name: name.scope is None)
        self.named = {key(n.name): (n.area, "" if n.scope else n.name) for n in names}
        self.named |= {key(name): (area, name) for name, area in self.outline.tables.items()}

    @cached_property
    def our_sheets(self) -> set[str]:
        """Those that hold a table of ours."""
        tables = self.outline.tables.items()
        return {area.sheet for name, area in tables if key(name).startswith(key(TABLE_PREFIX))}

    def ours(self, spec: TableSpec) -> Place | None:
        name = spec.excel_name
        if key(name) not in self.named:
            return None
        area, anchor = self.named[key(name)]
        if area is None or key(area.sheet) not in self.sheets:
            cause = "This name does not refer to one range of cells in this workbook."
            raise refusal(name, cause, "Correct or delete it in Formulas > Name Manager.")
        return Place(area, anchor)

    def sources(self) -> Grid | None:
        if place := self.ours(SOURCES):
            return self.table(SOURCES, place)
        if grid := self.plain(SOURCES, 0):
            header = find_header(SOURCES, grid)
            # With none of these, it is a list of references that happens to be called Sources.
            if any(map(header.of, (LOCATION, THEIRS, READ_AS))):
                return grid
        return None

    def table(self, spec: TableSpec, place: Place) -> Grid:
        """An input table's cells, with what is typed under it if it is a table or a typed range."""
        if place.is_typed:
            grid = self.grid(place)
            return replace(grid, strays=self._pushed_out(place, grid))
        if place.anchor not in self.outline.tables:
            return self.grid(place)
        if key(place.anchor) == key(spec.excel_name):
            place = self._with_columns_beside(place)
        below = self._rows_below(place)
        # A script, or Excel with AutoCorrect off, adds rows under a table without growing it.
        attached = [] if place.anchor in self.outline.totals else list(takewhile(_is_row, below))
        area = replace(place.area, bottom=place.area.bottom + len(attached))
        strays = [row for row in below[len(attached) :] if not _is_empty(row.cells)]
        grid = replace(self.grid(Place(area, place.anchor)), strays=strays)
        if spec.unpivot and all(is_blank(cell) for row in grid.rows[1:] for cell in row):
            # Another layout does not fit our table, so it is pasted elsewhere on the sheet.
            sheet = self.grid(Place(self.host.extent(area.sheet)))
            return sheet if spec.unpivot(sheet) else grid
        return grid

    def _pushed_out(self, place: Place, grid: Grid) -> list[Stray]:
        """The rows that carry on under a range. A gap ends them, unless the range has gaps too."""
        below = self._rows_below(place)
        if any(map(_is_empty, dropwhile(_is_empty, grid.rows))):
            below = [*dropwhile(lambda row: _is_empty(row.cells), below)]
        return [*takewhile(lambda row: not _is_empty(row.cells), below)]

    def column_pushed_out(self, spec: TableSpec, place: Place, about: Mapped) -> Area | None:
        """The cell just right of a typed range's header, if it heads one more column of ours."""
        area = place.area
        if not place.is_typed or area.right >= self.host.extent(area.sheet).right:
            return None
        start = self.start(Place(replace(area, right=area.right + 1)))
        header = find_header(spec, replace(start, renames=about.renames))
        read = (header.of(c) for c in spec.columns if c.kind.measure or c is INCLUDE)
        return area.cell(header.row, area.width) if [area.width] in read else None

    def _with_columns_beside(self, place: Place) -> Place:
        """Excel would have grown the table to take in a header typed next to its last."""
        area = place.area
        beside = replace(area, bottom=area.top, left=area.right + 1, right=area.right + 2_000)
        rest = beside.overlap(self.host.extent(area.sheet))
        if rest is None or any(table.overlap(rest) for table in self.outline.tables.values()):
            return place
        headers = takewhile(lambda cell: not is_blank(cell), self.host.read(rest)[0])
        return Place(replace(area, right=area.right + len(list(headers))), place.anchor)

    def _rows_below(self, place: Place) -> list[Stray]:
        """The stray rows under a table, down to the next table."""
        area = place.area
        under = replace(area, top=area.bottom + 1, bottom=LAST_ROW)
        if place.anchor in self.outline.totals:
            under = replace(under, top=under.top + 1)
        others = [t.top - 1 for t in self.outline.tables.values() if t.overlap(under)]
        rest = under.overlap(self.host.extent(area.sheet))
        if rest is None or min(others, default=rest.top) < rest.top:
            return []
        rest = replace(rest, bottom=min(rest.bottom, rest.top + MAX_CELLS // rest.width, *others))
        return [Stray(rest.cell(down), row) for down, row in enumerate(self.host.read(rest))]

    def sheet(self, name: str) -> Place | None:
        sheet = self.sheets.get(key(name))
        return Place(self.host.extent(sheet)) if sheet else None

    def users(self, location: str) -> Place | None:
        """A table, name, sheet or range, as typed in Sources."""
        location = location.removeprefix("=").removesuffix("[#All]")
        area, anchor = self.named.get(key(location), (None, ""))
        sheet, bang, cells = location.rpartition("!")
        if is_typed := bool(area is None and bang and cells):
            try:  # Excel swallows a leading apostrophe, so quotes are optional.
                area = Area.parse(cells, sheet.strip("'").replace("''", "'"))
            except ValueError:
                return None
        if area and key(area.sheet) in self.sheets:
            return Place(area, anchor, is_typed)
        return self.sheet(location) or self.sheet(location.strip("'!"))

    def grid(self, place: Place) -> Grid:
        area, open_ended, is_table = place.area, False, place.anchor in self.outline.tables
        if not is_table:  # A range may be whole columns.
            used = self.host.extent(self.sheets[key(area.sheet)])
            open_ended = area == used or (area.bottom > used.bottom and area.right >= used.right)
            bottom, right = min(area.bottom, used.bottom), min(area.right, used.right)
            area = Area(
                used.sheet, area.top, area.left, max(bottom, area.top), max(right, area.left)
            )
        if area.height * area.width > MAX_CELLS:
            raise refusal(
                area,
                f"An input table may span {MAX_CELLS:,} cells, and this one spans more.",
                "Clear stray cells, or name the exact range in Sources.",
            )
        rows = self.host.read(area)
        return Grid(rows, area, place.anchor, {}, open_ended, is_table, self.host)

    def calculated(self, grid: Grid) -> Grid:
        """A script saves a formula with no value, or with 0 in its place. Those are calculated."""
        if not any(0 in row or UNCALCULATED in row for row in grid.rows):
            return grid
        rows = [list(row) for row in grid.rows]
        suspects = [(r, c) for r, c in grid.formulas if rows[r][c] in (0, UNCALCULATED)]
        for row, column in suspects:
            value = self._workbook.calculated(cast(Area, grid.origin).cell(row, column))
            if isinstance(value, Problem):
                rows[row][column] = UNCALCULATED
            elif isinstance(value, float):
                kind = kind_of(grid.number_formats[row][column])
                rows[row][column] = marked(value, kind, self._workbook.from_1904)
            else:
                rows[row][column] = value
        return replace(grid, rows=rows) if suspects else grid

    @cached_property
    def _workbook(self) -> "Workbook":
        from cmmc_xl.formulas.workbook import Workbook  # Most workbooks do without the evaluator.

        return Workbook(self.host)

    def start(self, place: Place) -> Grid:
        """Enough of the cells to find a header in."""
        top = place.area.sized(min(place.area.height, 200), min(place.area.width, 2_000))
        return Grid(self.host.read(top), top)

    def plain(self, spec: TableSpec, lacking: int) -> Grid | None:
        """The sheet of that name, unless it lacks more than so many of the required headers."""
        if (place := self.sheet(spec.name)) is None:
            return None
        start, lacking = self.start(place), 0 if spec.is_usual_name else lacking
        header = find_header(spec, start)
        meant = any(header.titles) and len(header.missing(spec)) <= lacking
        if not lacking:  # A loose alias alone, such as "Description", does not make a sheet ours.
            found = ((c, header.titles[i]) for c in spec.columns for i in header.of(c))
            meant &= any(
                column.kind.measure or (column.required and key(column.header) in key(title))
                for column, title in found
            )
        return self.grid(place) if meant or (spec.unpivot and spec.unpivot(start)) else None


def locate(host: Host, specs: Sequence[TableSpec]) -> dict[str, Grid]:
    """The cells of each input table that the workbook has."""
    finder = Finder(host)
    kept = {s.name: finder.grid(place) for s in specs if s.kept and (place := finder.ours(s))}
    return _inputs(finder, [spec for spec in specs if not spec.kept]) | kept


def _inputs(finder: Finder, specs: Sequence[TableSpec]) -> dict[str, Grid]:
    places = {spec.name: place for spec in specs if (place := finder.ours(spec))}
    sources, problems = finder.sources(), Problems()
    records = Records(SOURCES, sources, problems) if sources else None
    mapped = read_sources(records) if records and records.complete else {}
    if records and records.complete:
        check_table_names(records, specs)
    described = {spec: mapped[key(spec.name)] for spec in specs if key(spec.name) in mapped}
    for spec, about in described.items():
        if place := _located(finder, spec, about, problems):
            places[spec.name] = place
    disowned = {spec for spec, about in described.items() if about.ignored}
    others = [spec for spec in specs if spec.name not in places and spec not in disowned]
    grids = _sheets_beside(finder, others, places) if places else _plain_sheets(finder, others)
    for spec, about in described.items():
        if spec.name in places or spec.name in grids or about.locations or about.ignored:
            continue
        if place := finder.sheet(spec.name):
            places[spec.name] = place
        else:
            problems.add(about.where, f"{spec.name} has no location.", LOCATION.help)
    problems.raise_any()
    grids |= {s.name: finder.table(s, places[s.name]) for s in specs if s.name in places}
    in_order = {s.name: finder.calculated(grids[s.name]) for s in specs if s.name in grids}
    return in_order | ({SOURCES.name: sources} if sources else {})


def _plain_sheets(finder: Finder, specs: Sequence[TableSpec]) -> dict[str, Grid]:
    """The tables that are typed on plain sheets.

    A sheet with one of a table's headers is meant as that table, so missing ones are a problem.
    """

    def sheets(lacking: Mapping[TableSpec, int]) -> dict[str, Grid]:
        return {s.name: grid for s, most in lacking.items() if (grid := finder.plain(s, most))}

    others = {spec: max(sum(c.required for c in spec.columns) - 1, 0) for spec in specs}
    # An office may well have its own "Lots" or "Risks", so those need most of their headers.
    found = sheets({spec: count // 2 if spec.optional else count for spec, count in others.items()})
    is_bare = not found
    found = found or sheets(others)
    if all(spec.optional or spec is SETTINGS for spec in specs if spec.name in found):
        # With nothing else to estimate from, a breakdown may have only headers of its own.
        found |= sheets({spec: len(spec.columns) for spec in specs if spec.own_sums})
    if is_bare:
        return found
    # Beside such sheets, one with a name like "New projects" is meant for us with no header at all.
    unread = (s for s in specs if " " in s.name and s.name not in found and not s.optional)
    return found | sheets({spec: len(spec.columns) for spec in unread})


def _sheets_beside(
    finder: Finder, specs: Sequence[TableSpec], places: Mapping[str, Place]
) -> dict[str, Grid]:
    """Beside tables that are in use, a plain sheet needs our name and all the required headers."""
    ours = finder.our_sheets
    taken = ours | {place.area.sheet for place in places.values()}
    if any(place.area.sheet in ours for place in places.values()):
        # It may add to our tables, but an office's own "WBS" must not start another analysis.
        specs = [spec for spec in specs if spec.optional or spec is SETTINGS]
    if finder.ours(SOURCES) and ours:
        # Attaching puts our sheets last, so those before them were not made for us.
        taken.update(takewhile(lambda sheet: sheet not in ours, finder.outline.sheets))
    free = (spec for spec in specs if finder.sheets.get(key(spec.name)) not in taken)
    found = {spec: grid for spec in free if (grid := finder.plain(spec, 0))}
    return {spec.name: grid for spec, grid in found.items() if not _only_a_list(spec, grid)}


def _only_a_list(spec: TableSpec, grid: Grid) -> bool:
    """An office's own "WBS" or "Risks" often has no amounts, and so nothing to estimate with."""
    amounts = [column for column in spec.columns if column.kind.measure == "amount"]
    if not amounts or " " in spec.name or spec.unpivot:
        return False
    return not any(map(find_header(spec, grid).of, amounts))


def _located(finder: Finder, spec: TableSpec, about: Mapped, problems: Problems) -> Place | None:
    found = None
    for location, where in about.locations:
        if (place := finder.users(location)) is None:
            known = [*finder.outline.sheets, *finder.outline.tables]
            cause = f"The workbook has no sheet, table, name or range {quote(location)}."
            sheet = location.rpartition("!")[0].strip("='")
            if sheet and key(sheet) not in finder.sheets:
                cause = f"The workbook has no sheet {quote(sheet)}."
            remedy = (
                "Correct it. If the sheet was renamed, type its new name: only an Excel table or "
                "a defined name follows that."
            )
            problems.add(where, cause, suggestion(sheet or location, known) + remedy)
        elif cell := finder.column_pushed_out(spec, place, about):
            cause = f"The column at {cell} is just outside this range, as if one had been inserted."
            remedy = "Extend the range. If it is right, give it a defined name and type that here."
            problems.add(where, cause, remedy)
        elif found and found.area != place.area:
            problems.add(where, f"{spec.name} has two locations.", "Keep one.")
        found = found or place
    return found
