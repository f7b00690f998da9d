"""Names for the user's cells, from the labels beside them."""

from collections.abc import Iterable
from dataclasses import replace

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import UNCALCULATED, Cell, Date
from cmmc_xl.formulas.workbook import Workbook
from cmmc_xl.inputs.typed import key, shown
from cmmc_xl.inputs.units import is_unit
from cmmc_xl.inputs.years import is_period

_REACH = 60
_LONGEST = 60


def label_of(book: Workbook, area: Area) -> str:
    """The label of a cell's row, with its column's where the row has several numbers."""
    first = area.cell()
    if area.height > 1:
        return _column_label(book, first) or _row_label(book, first)
    if not (row := _row_label(book, first)):
        return _column_label(book, first)
    in_grid = area.width == 1 and sum(map(_is_number, _beside(book, first))) > 1
    column = _column_label(book, first) if in_grid else ""
    return f"{row}, {column}" if column else row


def labels_along(book: Workbook, line: Area) -> list[str]:
    """The headers of a row or a column of cells, such as its years. Failing those, addresses."""
    down, across = (-1, 0) if line.height == 1 else (0, -1)
    found: list[list[str]] = []
    for step in range(1, min(line.top if down else line.left, _REACH)):
        moved = line.cell(down * step, across * step).sized(line.height, line.width)
        values = _values(book, moved)
        labels = [as_label(value) for value in values]
        if all(labels) and len(set(map(key, labels))) == len(labels):
            if all(map(is_period, labels)) and _in_sequence(values):
                return labels
            if all(isinstance(value, str | Date) for value in values):
                found.append(labels)
    return found[0] if found else [cell.a1 for cell in cells_of(line)]


def cells_of(area: Area) -> list[Area]:
    return [area.cell(down, across) for down in range(area.height) for across in range(area.width)]


def unused_name(name: str, place: str, taken: set[str]) -> str:
    """The name, told apart by its place if its key is `taken`. It is then taken too."""
    if not name or key(name) in taken:
        name = f"{name} ({place})" if name else place
    taken.add(key(name))
    return name


def _values(book: Workbook, area: Area) -> list[Cell]:
    """The values of a row or a column, calculated where the file has none."""
    saved = [value for row in book.saved_cells(area) for value in row]
    if UNCALCULATED in saved:
        return [book.value(cell) for cell in cells_of(area)]
    return saved


def _beside(book: Workbook, cell: Area) -> list[Cell]:
    """A cell's value, between those to its left and right."""
    return _values(book, replace(cell, left=max(cell.left - 1, 1), right=cell.left + 1))


def _row_label(book: Workbook, cell: Area) -> str:
    """The nearest text to the left, passing over a unit such as $K."""
    texts = _texts(reversed(_values(book, replace(cell, left=max(cell.left - _REACH, 1)))))
    return next((text for text in texts if not is_unit(text) or len(text) > 6), "".join(texts[:1]))


def _column_label(book: Workbook, cell: Area) -> str:
    """The nearest text above, or the nearest year."""
    above = _values(book, replace(cell, top=max(cell.top - _REACH, 1)))[:-1]
    for up, value in enumerate(reversed(above), 1):
        if isinstance(value, float) and value // 100 in (19, 20):
            if {value - 1, value + 1} & set(_beside(book, cell.cell(-up))):
                return as_label(value)
        elif isinstance(value, str) and _texts([value]):
            return as_label(value)
    return ""


def _texts(values: Iterable[Cell]) -> list[str]:
    """The texts that have a letter in them, unlike a code or a dash."""
    return [as_label(v) for v in values if isinstance(v, str) and any(map(str.isalpha, v))]


def as_label(value: Cell, longest: int = _LONGEST) -> str:
    return " ".join(shown(value).split()).strip(" :=")[:longest].strip()


def _is_number(value: Cell) -> bool:
    return isinstance(value, int | float)


def _in_sequence(values: list[Cell]) -> bool:
    """Whether any numbers rise by one, as years do. Amounts can look like years too."""
    numbers = [value for value in values if isinstance(value, int | float)]
    if not numbers:
        return True
    return numbers == [numbers[0] + step for step in range(len(values))]
