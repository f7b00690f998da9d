"""Small questions about a formula: which cells it points at, and which it adds up."""

from collections.abc import Iterator
from contextlib import suppress

from cmmc_xl.cells.addresses import Area
from cmmc_xl.formulas import risk_syntax
from cmmc_xl.formulas.parser import tree_of
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.syntax import Call, Chain, Constant, Node, Reference, Unary
from cmmc_xl.formulas.workbook import Workbook

_OF_A_RANGE = ("COUNT", "SUM", "SINGLE")
_ROUNDING = ("ROUND", "ROUNDUP", "ROUNDDOWN")


_LONGEST_CHAIN = 10


def target(book: Workbook, cell: Area) -> Area | None:
    """What a cell's formula points at: =Inputs!C7, =Slope, or =COUNT(Model!C5:L5) for a row."""
    place = book.place(cell)
    if (written := place[0].formulas.get(place[1:])) is None:
        return None
    with suppress(UnsupportedError):
        tree = tree_of(written.text, written.row, written.column)
        if isinstance(tree, Call) and tree.name in _OF_A_RANGE and len(tree.arguments) == 1:
            tree = tree.arguments[0]
        return book.area_of(tree, place)
    return None


def chain(book: Workbook, cell: Area | None) -> Iterator[Area]:
    """One cell, and then each single cell that the one before is a bare link to."""
    for _ in range(_LONGEST_CHAIN + 1):
        if cell is None or cell != cell.cell():
            return
        yield cell
        cell = target(book, cell)


def resolve(book: Workbook, text: str, sheet: str = "") -> Area | None:
    """The range that text names. An address without a sheet is on `sheet`, if that is given."""
    with suppress(ValueError):
        area = Area.parse(text, sheet)  # People leave out the quotes in Cost summary!H40.
        title = book.titles.get(area.sheet.casefold())
        return (title and Area(title, area.top, area.left, area.bottom, area.right)) or None
    with suppress(UnsupportedError):
        home = book.sheet(sheet or next(iter(book.titles)))
        return book.area_of(tree_of(text.strip()), (home, 1, 1))
    return None


def summed(formula: str, at: Area) -> list[Area] | None:
    """The ranges that a formula adds, if it is nothing but a sum, perhaps rounded."""
    with suppress(UnsupportedError):
        tree = tree_of(formula, at.top, at.left)
        if isinstance(tree, Call) and tree.name in _ROUNDING and tree.arguments:
            tree = tree.arguments[0]
        while isinstance(tree, Unary) and tree.operator in "(+":
            tree = tree.operand
        if not isinstance(tree, Reference):
            terms = _terms(tree)
            return [Area(term.sheet or at.sheet, *term.at(at.top, at.left)) for term in terms]
    return None


def _terms(node: Node) -> list[Reference]:
    match node:
        case Reference():
            return [node]
        case Unary(operator="(" | "+"):
            return _terms(node.operand)
        case Chain(operands=parts) if set(node.operators) <= {"+", ","}:
            pass
        case Call() if node.name in risk_syntax.MARKERS:
            return []
        case Call(name="SUM", arguments=parts):
            pass
        case Call(name="SUBTOTAL", arguments=(Constant(9 | 109), _, *_)):
            parts = node.arguments[1:]
        case Call(name="AGGREGATE", arguments=(Constant(9), _, _, *_)):
            parts = node.arguments[2:]
        case _:
            raise UnsupportedError("It is not a sum.")
    return [term for part in parts for term in _terms(part)]
