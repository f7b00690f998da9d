"""Finds what would be lost if a sheet were deleted and drawn again."""

from collections.abc import Iterator, Sequence

from cmmc_xl.cells.addresses import LAST_COLUMN, LAST_ROW, Area
from cmmc_xl.host import Host, Outline
from cmmc_xl.pages.hidden_names import WRITTEN
from cmmc_xl.pages.page import Page, Table
from cmmc_xl.publish import layouts
from cmmc_xl.publish.joining import SIGNPOST
from cmmc_xl.publish.moves import is_empty
from cmmc_xl.publish.ownership import Owned, is_users_name
from cmmc_xl.publish.readers import Readers
from cmmc_xl.publish.shown import Shown
from cmmc_xl.publish.typed_entries import typed_cells
from cmmc_xl.publish.upgrade import MOVED, RETIRED
from cmmc_xl.publish.user_edits import is_ours


def reason_to_spare(
    host: Host, outline: Outline, readers: Readers, pages: Sequence[tuple[Owned, Page | None]]
) -> str | None:
    """Something of the user's that a sheet holds, or that reads it. `pages` are all those on it."""
    sheet = pages[0][0].sheet
    if cells := _users_cells(host, pages):
        return f"{cells[0].a1} holds something of yours"
    charts = sum(len(layouts.drawn_with(home, page)["charts"]) for home, page in pages)
    return _tie_to_user(host, outline, readers, sheet, charts)


def is_untouched(host: Host, outline: Outline, readers: Readers, home: Owned, table: Area) -> bool:
    """Whether an input sheet holds nothing but our headings, and nothing reads it."""
    entries = Shown(host, home).outside([*home.cells.values(), table.sized(1, table.width)])
    return all(map(is_empty, entries.values())) and not _tie_to_user(
        host, outline, readers, home.sheet, 0
    )


def _tie_to_user(
    host: Host, outline: Outline, readers: Readers, sheet: str, charts: int
) -> str | None:
    """What reads a sheet, or is on it outside its cells, apart from so many charts of ours."""
    if references := readers.of(Area(sheet, 1, 1, LAST_ROW, LAST_COLUMN)):
        reader = references[0].reader
        words = reader[0].lower() + reader[1:] if isinstance(reader, str) else reader
        return f"{words} reads it"
    for name in outline.names:
        if name.scope == sheet and is_users_name(name):
            return f'it holds the name "{name.name}"'
    if host.object_count(sheet) > charts:
        return "it holds a chart, picture, shape, link or comment of yours"
    if readers.concealed:
        return f"the protection of '{readers.concealed[0]}' hides formulas that may read it"
    return None


def _users_cells(host: Host, pages: Sequence[tuple[Owned, Page | None]]) -> list[Area]:
    ours: list[Area] = []
    found: list[Area] = []
    for home, page in pages:
        shown = Shown(host, home)
        ours += [*home.cells.values(), *layouts.fixed_texts(shown, page)]
        ours += _our_columns(shown, page.tables if page else [])
        if written := home.listed(WRITTEN):
            found += typed_cells(shown, set(written))
    for cell, value in shown.outside(ours).items():
        if not (is_empty(value) or str(value).startswith((MOVED, RETIRED, SIGNPOST))):
            found.append(cell)
    return sorted(found)


def _our_columns(shown: Shown, tables: Sequence[Table]) -> Iterator[Area]:
    typed_headers = {field.header for table in tables for field in table.fields if field.typed}
    percentiles = [header for table in tables for header in table.headers if table.varies(header)]
    for name, area in shown.home.tables.items():
        # A header that merely looks like ours, such as P85, may be the user's.
        known = [*shown.home.our_headers(name), *percentiles]
        for across, header in enumerate(shown.rows(area)[0]):
            if is_ours(header, known, varying=""):
                yield area.cell(0, across).sized(area.height, 1)
            elif header in typed_headers:
                yield area.cell(0, across)
