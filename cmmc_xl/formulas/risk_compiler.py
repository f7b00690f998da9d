"""Compiles the calls that draw a value. The calculation decides what is drawn for each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from cmmc_xl.engine.ranges.at_risk import FitError, RiskFunction
from cmmc_xl.formulas import risk_syntax
from cmmc_xl.formulas.blocks import Block, Computed, Range, Result, value_of
from cmmc_xl.formulas.calculation import Calculation, CompiledFormula
from cmmc_xl.formulas.closures import Code, raising
from cmmc_xl.formulas.coercion import numbers
from cmmc_xl.formulas.operators import OPERATORS
from cmmc_xl.formulas.risk_arguments import CallArguments, Given
from cmmc_xl.formulas.sheet import area_of
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.syntax import Call, Constant, Node
from cmmc_xl.formulas.values import EMPTY, NUM, Array, Value, is_array, kinds, settled, simplest

if TYPE_CHECKING:
    from cmmc_xl.formulas.workbook import Workbook

MOST_OCCURRENCES = 2_000

_Parts = Sequence[Code | None]


def compiled(
    call: Call, formula: CompiledFormula, book: Workbook, compile_argument: Callable[[Node], Code]
) -> Code:
    """Any call of @RISK, XLRisk or RAND. It notes in the formula what kind it is."""
    if risk_syntax.is_statistic(call):
        formula.statistic = call.spelled
        cause = f"{call.spelled} has only its saved value, so its formula cannot follow a trial."
        remedy = f"Put {call.spelled} in a cell of its own, and refer to that cell here."
        return raising(UnsupportedError(cause, remedy))
    formula.draws = True
    if call.name in risk_syntax.MARKERS:
        return lambda _: 0.0
    draws = risk_syntax.draws_in(formula.tree)
    if (index := next((i for i, draw in enumerate(draws) if draw is call), None)) is None:
        return raising(misplaced(call))
    try:
        function = risk_syntax.meaning(call, book)
    except UnsupportedError as error:
        return raising(error)
    return _drawing(call, index, function, compile_argument)


def misplaced(call: Call) -> UnsupportedError:
    return UnsupportedError(
        f"{call.spelled} cannot be simulated where it stands.",
        "Give each draw a cell of its own, and refer to that cell.",
    )


def _drawing(
    call: Call, index: int, function: RiskFunction, compile_argument: Callable[[Node], Code]
) -> Code:
    """`index` is its place among the draws of its formula."""

    def parts(nodes: Iterable[Node]) -> _Parts:
        return [None if node == Constant(None) else compile_argument(node) for node in nodes]

    given, properties = risk_syntax.split(call)
    arguments = parts(given)
    if call.name == risk_syntax.COMPOUND:
        arguments = [partial(_compound, index, arguments)]
    options = {n: parts(p.arguments) for n, p in properties.items() if n not in risk_syntax.LABELS}

    def run(here: Calculation) -> Value:
        rows = _rows(here, arguments)
        if call.name == risk_syntax.SIMTABLE:
            rows = [None if each is None else _from(each, here.simulation) for each in rows]
        read = CallArguments(function, rows, {n: _rows(here, p) for n, p in options.items()})
        try:
            drawn = here.draw(index, read.distribution)
        except FitError as error:
            remedy = "Use the function without Alt, with the parameters that @RISK shows for it."
            raise UnsupportedError(f"{function.name} cannot be fitted. {error}", remedy) from None
        if not read.errors_are_given and read.distribution.is_impossible:
            here.invalid[here.sheet, here.row, here.column] = function
        return settled(np.where(np.isfinite(drawn), drawn, NUM).ravel(), *read.errors)

    return run


def _rows(here: Calculation, parts: _Parts) -> Given:
    results = (part and part(here) for part in parts)
    return [
        None if r is None else (r if isinstance(r, Block) else Computed(value_of(r))).rows()
        for r in results
    ]


def _from(rows: Array, start: int) -> Array:
    """A list's values from this one on. Blank cells are none."""
    filled: Array = rows[(kinds(rows) != EMPTY).any(axis=1)]
    return filled[start:] if start else rows


def _compound(index: int, parts: _Parts, here: Calculation) -> Value:
    """RiskCompound's sum of a number of severities, each of them drawn afresh."""
    frequency, severity, deductible, limit = (
        parts[n] if n < len(parts) else None for n in range(4)
    )
    if frequency is None or severity is None or any(parts[4:]):
        cause = "RiskCompound takes a frequency, a severity, and perhaps a deductible and a limit."
        raise UnsupportedError(cause, "Correct the formula.")
    if here.occurrence:
        raise UnsupportedError(
            "RiskCompound cannot be simulated within the severity of another.",
            "Give the outer one a distribution as its severity.",
        )
    counts = _number(frequency(here))
    most = int(np.fmax.reduce(counts, None, initial=0))
    if most > MOST_OCCURRENCES:
        raise UnsupportedError(
            f"RiskCompound's frequency passes the limit of {MOST_OCCURRENCES:,}.",
            "So long a sum is close to normal. Use RiskNormal, with its mean and its SD.",
        )
    less, cap = (part and _number(part(here)) for part in (deductible, limit))
    cell = area_of((here.sheet, here.row, here.column))
    total: Value = 0.0
    for turn in range(1, most + 1):
        here.occurrence = f"{cell} {index} {turn}"
        try:
            amount = _number(_afresh(here, severity(here)))
        finally:
            here.occurrence = ""
        occurs = np.asarray(counts) >= turn
        if less is not None:
            amount = _less_deductible(amount, less, occurs)
        if cap is not None:
            amount = settled(np.minimum(amount, cap), amount, cap)
        total = OPERATORS["+"](total, simplest(np.where(occurs, amount, 0.0)))
    return settled(np.where(np.asarray(counts) < 0, NUM, total), counts)


def _less_deductible(amount: Value, deductible: Value, occurs: Array) -> Value:
    if np.any((amount < deductible) & (deductible != 0) & occurs):
        raise UnsupportedError(
            "A severity is below RiskCompound's deductible, where @RISK's result is not known.",
            "Leave the deductible out, and write the severity as MAX(severity-deductible,0).",
        )
    return OPERATORS["-"](amount, deductible)


def _afresh(here: Calculation, severity: Result) -> Result:
    """A cell that has a distribution is calculated again. The cells that it reads are not."""
    if not (isinstance(severity, Range) and severity.height == severity.width == 1):
        return severity
    place = severity.box[:3]
    if not severity.sheet.is_formula(*place[1:]) or here.is_given(place):
        return severity
    step = here.book.step(place)
    if not (step.single and step.formula.draws):
        return severity
    severity.cell(0, 0)  # Any problem with that cell must come to light.
    own = here.sheet, here.row, here.column
    here.sheet, here.row, here.column = place
    try:
        return value_of(step.formula.run(here))
    finally:
        here.sheet, here.row, here.column = own


def _number(result: Result) -> Value:
    if is_array(value := simplest(value_of(result))):
        raise UnsupportedError("RiskCompound takes one number each.", "Correct the formula.")
    return numbers(value)
