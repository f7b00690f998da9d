"""An option's Value, as the cell that takes it would hold it."""

from cmmc_xl.analyses.core.phrases import figure
from cmmc_xl.analyses.program.marks.schema import VALUE as CELL_VALUE
from cmmc_xl.analyses.program.marks.schema import dated
from cmmc_xl.cells.formats import marked
from cmmc_xl.cells.values import Cell, Date, Percent
from cmmc_xl.inputs.as_shown import as_shown
from cmmc_xl.inputs.declare import YES_NO, Column
from cmmc_xl.inputs.records import Records, parse
from cmmc_xl.inputs.typed import BadValue, has_percent_sign, number_in, split_number, unit_key


def like(cell: Cell, value: float) -> float:
    """A percentage, if the cell is one."""
    return Percent(value) if has_percent_sign(cell) else value


def plain_number(cell: Cell) -> float | None:
    """With "5%" as 0.05."""
    value = number_in(cell)
    return value / 100 if value and isinstance(cell, str) and has_percent_sign(cell) else value


def as_entered(value: Cell) -> Cell:
    """Excel makes a number of text such as "1,200" or "5%" as it is typed."""
    if not isinstance(value, str) or number_in(value) is None:
        return value
    is_bare = split_number(value)[1] in ("", "%")
    return like(value, plain_number(value) or 0.0) if is_bare else value


def for_cell(old: Cell, value: Cell, from_1904: bool) -> Cell:
    """For a cell of the user's that holds `old`. Raises `BadValue` if it is of another kind."""
    if isinstance(old, bool):
        return bool(parse(Column("", YES_NO, "", default=False), value))
    if value is None or not isinstance(old, float):
        return as_entered(value)
    held = dated(Column("", CELL_VALUE, ""), from_1904).kind.parse(value, "")
    if isinstance(old, Percent) and not has_percent_sign(value) and abs(held) > 1:
        cause = f"The cell holds a percentage, so {held:g} would mean {held:.0%}."
        raise BadValue(cause, f"Type {held:g}% or, if you do mean that, {held:.0%}.")
    if has_percent_sign(value) and not isinstance(old, Percent) and abs(old) > _LARGEST_SHARE:
        cause = f"This is a percentage, but the cell holds {figure(old)}."
        raise BadValue(cause, "Type the new value itself.")
    return marked(held, type(old), from_1904)


_LARGEST_SHARE = 2


def for_column(view: Records, column: Column, value: Cell) -> Cell:
    """For the one row of a view, whose format may show another number than its cell holds."""
    value, unit = as_entered(value), view.unit(column)
    if not isinstance(value, float) or isinstance(value, Date):
        return value
    (old,), (code,) = view.as_typed(column), view.number_formats(column)
    shown_for_one = as_shown(1.0, code, column.kind, unit)
    if isinstance(shown_for_one, float) and shown_for_one != 1:
        return value / shown_for_one
    if isinstance(value, Percent) and unit_key(unit) == "%" and type(old) is float:
        return 100 * value
    return value
