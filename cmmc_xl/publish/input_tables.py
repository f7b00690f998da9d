"""Changes to tables on sheets that no refresh writes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

from cmmc_xl.cells.addresses import Area, stretches
from cmmc_xl.cells.problems import Problems, refusal
from cmmc_xl.cells.values import Cell, Value
from cmmc_xl.host import Host, Outline
from cmmc_xl.inputs.typed import key, shown
from cmmc_xl.pages.page import Field, Page
from cmmc_xl.publish.moves import Move, is_empty, obstacles
from cmmc_xl.publish.readers import Readers
from cmmc_xl.publish.restyling import plain_look
from cmmc_xl.publish.user_edits import Rewriter


def append_rows(
    host: Host, table: str, rows: Sequence[Mapping[str, Value]], fields: Iterable[Field] = ()
) -> Area:
    """Add rows, given by header, after a table's last entry, and give their cells.

    Columns that it lacks are added. Those among `fields` take their own format and width.
    """
    return _extend(host, table, [*chain.from_iterable(rows)], rows, fields)


def add_columns(
    host: Host, table: str, headers: Sequence[str], fields: Iterable[Field] = ()
) -> None:
    """Add those that the table lacks, as `append_rows` does."""
    _extend(host, table, headers, [], fields)


def write_lines(host: Host, table: str, lines: Mapping[int, Mapping[str, Value]]) -> None:
    """Set cells by their line, of which the header's is 0, and by a header that the table has."""
    area = _area(host.outline(), table)
    places = column_places(host, table)
    for header in dict.fromkeys(chain.from_iterable(lines.values())):
        for first, last in stretches(line for line, row in lines.items() if header in row):
            cells = area.cell(first, places[key(header)]).sized(last - first + 1, 1)
            host.write(cells, [[lines[line][header]] for line in range(first, last + 1)])


def column_places(host: Host, table: str) -> dict[str, int]:
    """Each column of a table, from 0, by its header's `key`."""
    area = _area(host.outline(), table)
    [headers] = host.read(area.sized(1, area.width))
    return {key(shown(header)): across for across, header in enumerate(headers)}


def _area(outline: Outline, table: str) -> Area:
    if (area := outline.table(table)) is None:
        raise refusal(table, "The workbook has no such table.", "Run cmmc attach to add it.")
    return area


def _extend(
    host: Host,
    table: str,
    headers: Sequence[str],
    rows: Sequence[Mapping[str, Value]],
    fields: Iterable[Field],
) -> Area:
    outline = host.outline()
    old = _area(outline, table)
    places = column_places(host, table)
    added: list[str] = []
    for header in dict.fromkeys(headers):
        if key(header) not in places:
            places[key(header)] = old.width + len(added)
            added.append(header)
    given = {places[key(header)]: header for header in dict.fromkeys(headers)}
    first = _last_entry(host, old, given) + 1
    new = old.sized(max(old.height, first + len(rows)), old.width + len(added))
    move = Move(table, old, new)
    if added:
        move.writes.append((old.cell(0, old.width).sized(1, len(added)), [added]))
    for left, right in stretches(given if rows else ()):
        values = [[row.get(given[across]) for across in range(left, right + 1)] for row in rows]
        move.writes.append((old.cell(first, left).sized(len(rows), right - left + 1), values))
    _make(host, outline, move, Problems())
    for field in (field for field in fields if field.header in added):
        body = new.cell(1, places[key(field.header)]).sized(new.height - 1, 1)
        host.restyle(body, plain_look(field), field.width)
    return new.cell(first).sized(len(rows), new.width)


def _last_entry(host: Host, table: Area, written: Collection[int]) -> int:
    """The last line in use. A formula that new rows leave alone may be a calculated column's."""
    formulas = host.formulas(table)

    def is_entry(down: int, across: int, cell: Cell) -> bool:
        return across in written if table.cell(down, across) in formulas else not is_empty(cell)

    lines = reversed([*enumerate(host.read(table))])
    used = (down for down, row in lines if any(is_entry(down, *pair) for pair in enumerate(row)))
    return next(used, 0)


def replace_table(host: Host, page: Page, old: Area) -> None:
    """Put a page's one table in place of its earlier self, on a sheet that no refresh writes."""
    outline, problems, table = host.outline(), Problems(), page.tables[0]
    rewriter = Rewriter(host, Readers(host, outline), problems, host.read)
    move = rewriter.table(table, old, page.area(table))
    _make(host, outline, move, problems)


def _make(host: Host, outline: Outline, move: Move, problems: Problems) -> None:
    problems.extend(obstacles(host, outline, [move]))
    problems.raise_any()
    host.prepare({move.old.sheet}, False)
    move.make(host)
