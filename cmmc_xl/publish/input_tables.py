"""Changes to tables on sheets that no refresh writes."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count

from cmmc_xl.cells.addresses import Area, stretches
from cmmc_xl.cells.problems import Problems, refusal
from cmmc_xl.cells.values import Value
from cmmc_xl.host import Host, Outline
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
    outline, problems = host.outline(), Problems()
    old = outline.table(table)
    if old is None:
        raise refusal(table, "The workbook has no such table.", "Run cmmc attach to add it.")
    cells, formulas = host.read(old), host.formulas(old)
    used = max(
        down
        for down, row in enumerate(cells)
        for across, cell in enumerate(row)
        if not down or not (is_empty(cell) or old.cell(down, across) in formulas)
    )
    places = {_squeezed(header): column for column, header in enumerate(cells[0], old.left)}
    free, given, added = count(old.right + 1), {}, {}
    for header in dict.fromkeys(chain.from_iterable(rows)):
        if _squeezed(header) not in places:
            places[_squeezed(header)] = column = next(free)
            added[column] = header
        given[places[_squeezed(header)]] = header
    new = old.sized(max(old.height, used + 1 + len(rows)), old.width + len(added))
    move = Move(table, old, new)
    if added:
        move.writes.append((old.cell(0, old.width).sized(1, len(added)), [list(added.values())]))
    for left, right in stretches(given):
        area = Area(old.sheet, old.top + used + 1, left, old.top + used + len(rows), right)
        values = [[row.get(given[column]) for column in range(left, right + 1)] for row in rows]
        move.writes.append((area, values))
    _make(host, outline, move, problems)
    for field in (field for field in fields if field.header in added.values()):
        body = new.cell(1, places[_squeezed(field.header)] - new.left).sized(new.height - 1, 1)
        host.restyle(body, plain_look(field), field.width)
    return new.cell(used + 1).sized(len(rows), new.width)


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


def _squeezed(header: object) -> str:
    return "".join(str(header).casefold().split())
