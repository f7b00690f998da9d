"""Turns a syntax tree into nested functions, with its names and tables resolved."""

from __future__ import annotations

from functools import partial, reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from cmmc_xl.formulas import risk_compiler, risk_syntax
from cmmc_xl.formulas.blocks import (
    Union,
)
from cmmc_xl.formulas.calculation import Calculation, CompiledFormula, Edges
from cmmc_xl.formulas.closures import (
    Code,
    Mode,
    applying,
    binding,
    finished,
    lazily,
    raising,
    remembered,
    remembered_by_line,
)
from cmmc_xl.formulas.functions import FUNCTIONS, others
from cmmc_xl.formulas.functions.registry import SINGLE_VALUES, ArgumentKind, Parameter
from cmmc_xl.formulas.functions.totals import sum_of_products, sum_without_errors
from cmmc_xl.formulas.operators import OPERATORS, joined, snapping
from cmmc_xl.formulas.parser import DEEPEST, too_deep
from cmmc_xl.formulas.range_operators import RANGE_OPERATORS
from cmmc_xl.formulas.scope import Scope
from cmmc_xl.formulas.sheet import Place, Sheet
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.syntax import (
    ArrayConstant,
    Call,
    Chain,
    Constant,
    Identifier,
    Node,
    Reference,
    Structured,
    Unary,
    children,
)
from cmmc_xl.formulas.values import REF, encode

if TYPE_CHECKING:
    from cmmc_xl.formulas.workbook import Workbook


MOST_NODES = 20_000
"""Names that use each other can multiply a formula's size."""

_RESIZING = ("SUMIF", "AVERAGEIF")
_EXTERNAL = UnsupportedError(
    "The formula reads another workbook.",
    "Put that link in a cell of its own, and refer to that cell here.",
)


class Compiler:
    """Compiles one formula for the sheet and table of a cell."""

    def __init__(self, book: Workbook, place: Place, arrays: bool) -> None:
        self.scope, self._book, self._arrays = Scope(book, place), book, arrays
        self._formula = CompiledFormula(lambda _: 0.0, [])
        self._reads: dict[tuple[Sheet, Reference], Edges] = {}
        self._variables: dict[str, object] = {}
        self._depth = self._nodes = self._within_names = 0
        self._applying = False

    def formula(self, tree: Node) -> CompiledFormula:
        self._formula.tree = tree
        # An array formula that only copies cells leaves them as they are, most of them constants.
        copies = isinstance(tree, Reference) or (
            isinstance(tree, Call) and tree.name == "TRANSPOSE"
        )
        self._formula.run = self._compile(tree, Mode(self._arrays, not (self._arrays and copies)))
        self._formula.reads = [(sheet, at) for (sheet, _), at in self._reads.items()]
        if self._formula.statistic and not risk_syntax.draws_in(tree):
            self._formula.draws = False  # RiskOutput must not make it be calculated again.
        return self._formula

    def expression(self, tree: Node) -> Code:
        return self._compile(tree, Mode(self._arrays))

    def reference_only(self, tree: Node) -> Code:
        """For INDIRECT, which does not follow a name that is a formula."""
        meaning = self.scope.meaning(tree) if isinstance(tree, Identifier | Structured) else tree
        if meaning is None:
            return raising(_EXTERNAL)
        if isinstance(meaning, Chain) and set(meaning.operators) == {":"}:
            raise UnsupportedError("INDIRECT is calculated only for a single address or name.")
        return self.expression(meaning) if isinstance(meaning, Reference) else lambda _: REF

    def _compile(self, node: Node, mode: Mode) -> Code:
        self._depth, self._nodes = self._depth + 1, self._nodes + 1
        if self._depth > DEEPEST:
            raise too_deep()
        if self._nodes > MOST_NODES:
            cause = f"The formula, with its names, has more than the limit of {MOST_NODES:,} terms."
            raise UnsupportedError(cause, "Split it over several cells.")
        code = self._dispatch(node, mode)
        self._depth -= 1
        return code

    def _dispatch(self, node: Node, mode: Mode) -> Code:
        match node:
            case Reference():
                return self._reference(node, mode)
            case Constant():
                value = encode(node.value)
                return lambda _: value
            case Chain() if node.operators[0] == "^":
                return self._power(node, mode)
            case Chain() if node.operators[0] in OPERATORS:
                return self._chain(node, mode)
            case Chain():
                self._formula.reaches |= node.operators[0] == ":"
                join = RANGE_OPERATORS[node.operators[0]]
                parts = [self._compile(operand, Mode(mode.arrays)) for operand in node.operands]
                return finished(lambda here: reduce(join, [part(here) for part in parts]), mode)
            case Call():
                return self._call(node, mode)
            case Unary(operator="(" | "+"):
                return self._compile(node.operand, mode)
            case Unary():
                operand = self._compile(node.operand, Mode(mode.arrays, as_value=True))
                apply, by = (
                    (OPERATORS["*"], -1.0) if node.operator == "-" else (OPERATORS["/"], 100.0)
                )
                return lambda here: apply(operand(here), by)
            case ArrayConstant():
                array = np.array([list(map(encode, row)) for row in node.rows])[:, :, None]
                return lambda _: array
            case Identifier(sheet=None) if node.name in self._variables:
                slot = self._variables[node.name]
                return finished(lambda here: here.variables[slot], mode)
            case Identifier() | Structured():
                return self._named(node, mode)

    def _chain(self, node: Chain, mode: Mode) -> Code:
        first, *rest = [self._compile(part, Mode(mode.arrays, True)) for part in node.operands]
        if node.operators[0] == "&":
            return lambda here: joined([part(here) for part in (first, *rest)])
        operators = [OPERATORS[symbol] for symbol in node.operators]
        if node is self._formula.tree and node.operators[-1] in "+-":
            operators[-1] = snapping(operators[-1])
        if len(rest) == 1:
            [apply], [second] = operators, rest
            return lambda here: apply(first(here), second(here))
        steps = list(zip(operators, rest, strict=True))

        def run(here: Calculation) -> Any:
            value = first(here)
            for apply, operand in steps:
                value = apply(value, operand(here))
            return value

        return run

    def _power(self, node: Chain, mode: Mode) -> Code:
        code, cells = self._chain(node, mode), self._cells_in(node)
        if cells is None:
            return code
        by_row = any(cell.top_moves for cell in cells)
        by_column = any(cell.left_moves for cell in cells)
        return code if by_row and by_column else remembered_by_line(code, by_row, by_column)

    def _cells_in(self, node: Node | None) -> list[Reference] | None:
        """Those that some arithmetic reads. None if it has anything but cells and constants."""
        if isinstance(node, Identifier) and node.name not in self._variables:
            node = self.scope.meaning(node)
            node = node if isinstance(node, Reference) else None
        if isinstance(node, Reference):
            return [node] if node.is_cell else None
        is_arithmetic = isinstance(node, Chain) and node.operators[0] in OPERATORS
        if not (node and (is_arithmetic or isinstance(node, Constant | Unary))):
            return None
        found = []
        for cells in map(self._cells_in, children(node)):
            if cells is None:
                return None
            found += cells
        return found

    def _reference(self, node: Reference, mode: Mode, read: bool = True) -> Code:
        if (sheets := self.scope.sheets(node.sheet or None)) is None:
            return raising(_EXTERNAL)
        at = node.at
        if read:
            self._reads.update(((sheet, node), at) for sheet in sheets)
        if not sheets:
            return lambda _: REF
        if len(sheets) > 1:
            return finished(
                lambda here: Union([here.range(s, *at(here.row, here.column)) for s in sheets]),
                mode,
            )
        [sheet] = sheets
        if not node.moves and not mode.as_value:
            edges = at(1, 1)
            return lambda here: here.range(sheet, *edges)
        if mode.as_value and node.is_cell and not self._within_names:
            row, column, down, across = node.top, node.left, node.top_moves, node.left_moves
            return lambda here: here.cell(
                sheet, row + here.row if down else row, column + here.column if across else column
            )
        return finished(lambda here: here.range(sheet, *at(here.row, here.column)), mode)

    def _named(self, node: Identifier | Structured, mode: Mode) -> Code:
        if (meaning := self.scope.meaning(node)) is None:
            return raising(_EXTERNAL)
        if isinstance(meaning, Reference) and not meaning.moves:
            return self._reference(meaning, mode)
        return finished(self._within_name(meaning, {}), mode)

    def _within_name(self, node: Node, variables: dict[str, object]) -> Code:
        """A name's own formula is always calculated as an array formula."""
        outer, self._variables = self._variables, variables
        self._within_names += 1
        code = self._compile(node, Mode(arrays=True))
        self._variables, self._within_names = outer, self._within_names - 1
        return code

    def _call(self, node: Call, mode: Mode) -> Code:
        if node.name == "LET" and len(node.arguments) % 2:
            return self._let(node.arguments, mode)
        if risk_syntax.is_about_risk(node):
            as_array = partial(self._compile, mode=Mode(arrays=True))
            drawing = risk_compiler.compiled(node, self._formula, self._book, as_array)
            # In MAP or its like, each item would need a draw of its own.
            return raising(risk_compiler.misplaced(node)) if self._applying else drawing
        if code := self._product(node, mode) or self._lambda(node, mode):
            return code
        if (function := FUNCTIONS.get(node.name)) is None:
            for argument in node.arguments:
                self._compile(argument, Mode(mode.arrays))
            self._formula.opaque |= others.is_opaque(node)
            return raising(others.refusal(node))
        self._formula.reaches |= function.reaches or _resizes(node)
        parameters = function.parameters(len(node.arguments))
        lazy = any(parameter.kind is ArgumentKind.BRANCH for parameter in parameters)
        parts = [
            self._argument(argument, parameter, mode, function.arrays, lazy)
            for argument, parameter in zip(node.arguments, parameters, strict=True)
        ]
        if lazy:
            return finished(lazily(function.code, parts, parameters[0]), mode)
        call = function.caller(parameters)

        def run(here: Calculation) -> Any:
            return call(here, [part(here) for part in parts])

        # A range where one value is expected is intersected, which depends on the cell.
        on_ranges = all(parameter.kind is ArgumentKind.CELLS for parameter in parameters)
        same_everywhere = (
            on_ranges and "here" not in function.declared and all(map(_is_fixed, node.arguments))
        )
        return finished(remembered(run) if same_everywhere else run, mode)

    def _product(self, node: Call, mode: Mode) -> Code | None:
        """SUMPRODUCT((years=2030)*costs), for which the array of products is never made."""
        match node:
            case Call(name="SUMPRODUCT" | "SUM", arguments=(Chain() as chain,)):
                if (mode.arrays or node.name == "SUMPRODUCT") and (factors := self._factors(chain)):
                    return lambda here: sum_of_products([factor(here) for factor in factors])
            case Call(
                name="SUMPRODUCT" | "SUM",
                arguments=(Call(name="IFERROR", arguments=(Chain() as chain, Constant(0.0))),),
            ):
                if self._arrays and (factors := self._factors(chain)):
                    return lambda here: sum_without_errors(here, [f(here) for f in factors])
        return None

    def _factors(self, chain: Chain) -> list[Code]:
        """A product's factors, with its ranges left as references. Other chains have none."""
        if set(chain.operators) != {"*"}:
            return []
        nodes = map(_without_parentheses, chain.operands)
        ranges = Reference | Identifier | Structured
        return [self._compile(node, Mode(True, not isinstance(node, ranges))) for node in nodes]

    def _argument(
        self, node: Node, parameter: Parameter, mode: Mode, arrays: bool, lazy: bool
    ) -> Code:
        if parameter.optional and node == Constant(None):
            return lambda _: None
        if parameter.kind is ArgumentKind.BRANCH:
            return self._compile(node, mode)
        if parameter.kind is ArgumentKind.LAMBDA:
            return self._applied(node)
        if parameter.kind in SINGLE_VALUES:
            # IF tests one value in a plain formula, even inside SUMPRODUCT.
            plain = lazy and not self._arrays and not self._within_names
            return self._compile(node, Mode(mode.arrays and not plain, as_value=True))
        if parameter.kind is ArgumentKind.ADDRESS and isinstance(node, Reference):
            return self._reference(node, Mode(mode.arrays), read=False)
        return self._compile(node, Mode(mode.arrays or arrays))

    def _let(self, arguments: tuple[Node, ...], mode: Mode) -> Code:
        outer, bindings = self._variables, []
        for name, expression in zip(arguments[:-1:2], arguments[1::2], strict=True):
            bindings.append(code := self._compile(expression, Mode(arrays=True)))
            self._variables = self._variables | {_variable(name): code}
        body, self._variables = self._compile(arguments[-1], mode), outer
        return binding(bindings, body)

    def _applied(self, node: Node) -> Code:
        """The LAMBDA that is given to a function such as MAP."""
        if not (isinstance(node, Call) and node.name == "LAMBDA" and node.arguments):
            raise UnsupportedError(
                "The last argument is calculated only if it is written LAMBDA(...)."
            )
        if self._applying:  # The number of calls would multiply.
            raise UnsupportedError("A LAMBDA cannot be applied to each item within another.")
        *names, body = node.arguments
        slots = {_variable(name): object() for name in names}
        self._applying = True
        code, self._applying = self._within_name(body, self._variables | slots), False
        return applying(list(slots.values()), code)

    def _lambda(self, node: Call, mode: Mode) -> Code | None:
        """A call of a name that is a LAMBDA. Its body is compiled in place."""
        meaning = (
            None if node.name in FUNCTIONS else self.scope.meaning(Identifier(node.name.casefold()))
        )
        if not (isinstance(meaning, Call) and meaning.name == "LAMBDA"):
            return None
        if len(meaning.arguments) != len(node.arguments) + 1:
            raise UnsupportedError(f"{node.spelled} is calculated only with all its arguments.")
        bindings = [self._compile(argument, Mode(arrays=True)) for argument in node.arguments]
        variables = dict[str, object](
            zip(map(_variable, meaning.arguments[:-1]), bindings, strict=True)
        )
        return finished(
            binding(bindings, self._within_name(meaning.arguments[-1], variables)), mode
        )


def _variable(node: Node) -> str:
    if not isinstance(node, Identifier):
        raise UnsupportedError("A variable has a name that cannot be read here.")
    return node.name


def _without_parentheses(node: Node) -> Node:
    while isinstance(node, Unary) and node.operator == "(":
        node = node.operand
    return node


def _is_fixed(node: Node) -> bool:
    """Whether it is a constant, or a range that is the same from every cell."""
    return isinstance(node, Constant) or (isinstance(node, Reference) and not node.moves)


def _resizes(node: Call) -> bool:
    """SUMIF adds a range of its first argument's shape, whatever its third one's is."""
    if node.name not in _RESIZING or len(node.arguments) < 3:
        return False
    shapes = {
        (
            n.bottom - n.top,
            n.right - n.left,
            n.bottom_moves - n.top_moves,
            n.right_moves - n.left_moves,
        )
        if isinstance(n, Reference)
        else n
        for n in node.arguments[::2]
    }
    return len(shapes) > 1
