"""Which cells of our sheets the user's formulas, names and charts read."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from cmmc_xl.cells.addresses import Area
from cmmc_xl.formulas.dependencies import runs_in
from cmmc_xl.formulas.precedents import Precedents
from cmmc_xl.host import Host, Outline
from cmmc_xl.publish.ownership import Owned, is_users_name, owned


class Reading(NamedTuple):
    area: Area
    columns: list[int]
    """The sheet's columns that it singles out, by name or by being one column wide."""
    reader: Area | str


class Readers:
    """An index of the user's references to our sheets.

    Building it reads every formula in the workbook, so that waits until it is first asked.
    """

    def __init__(self, host: Host, outline: Outline) -> None:
        self._host, self._outline = host, outline

    def of(self, area: Area) -> list[Reading]:
        return [reference for reference in self._references if reference.area.overlap(area)]

    @cached_property
    def concealed(self) -> list[str]:
        """The sheets whose protection hides formulas, which may read anything."""
        return [sheet for sheet in self._outline.sheets if self._host.contents(sheet).concealed]

    @cached_property
    def _homes(self) -> list[Owned]:
        return [home for home in owned(self._outline).values() if not home.is_copy]

    @cached_property
    def _references(self) -> list[Reading]:
        precedents = Precedents(self._host)
        ours = {home.sheet for home in self._homes}
        results = {home.sheet for home in self._homes if home.tables}

        def read(reader: Area | str, formula: str, cells: Area, sheets: set[str]) -> list[Reading]:
            areas = ((p.reach(cells.height), p.named) for p in precedents.of(formula, cells))
            return [
                Reading(area, list(named or ([area.left] if area.width == 1 else [])), reader)
                for area, named in areas
                if area.sheet in sheets
            ]

        found = [reading for each in self._formulas() for reading in read(*each, ours)]
        for sheet, formula in self._host.object_references():
            # Our own charts and rules read their own sheet, and our drop-downs an input sheet.
            sheets = results - {sheet} if sheet in ours else ours
            reader = f"A chart or rule on sheet '{sheet}'"
            found += read(reader, formula, Area(sheet, 1, 1, 1, 1), sheets)
        return found

    def _formulas(self) -> Iterator[tuple[Area | str, str, Area]]:
        """Each formula that is no result: who holds it, its text, and the cells that it is in."""
        host, outline = self._host, self._outline
        for name in filter(is_users_name, outline.names):
            corner = Area(name.scope or outline.sheets[0], 1, 1, 1, 1)
            yield f'The name "{name.name}"', name.formula, corner
        for sheet in outline.sheets:
            results = (home for home in self._homes if home.tables and home.sheet == sheet)
            ours = [area for home in results for area in self._filled_by_us(home)]
            for run in runs_in(host, host.extent(sheet)):
                if not any(map(run.area.overlap, ours)):
                    yield run.area.cell(), run.formula, run.area

    def _filled_by_us(self, home: Owned) -> list[Area]:
        areas = [*home.cells.values()]
        for name, table in home.tables.items():
            headers, known = self._host.read(table.sized(1, table.width))[0], home.our_headers(name)
            columns = (across for across, header in enumerate(headers) if header in known)
            areas += [table.cell(0, across).sized(table.height, 1) for across in columns]
        return areas
