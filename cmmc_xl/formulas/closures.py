"""The pieces that a compiled formula is made of."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cmmc_xl.formulas.blocks import (
    Result,
    intersected,
    value_of,
)
from cmmc_xl.formulas.calculation import Calculation, CompiledFormula
from cmmc_xl.formulas.functions.registry import ArgumentKind, Parameter
from cmmc_xl.formulas.signals import ExcelError, UnsupportedError
from cmmc_xl.formulas.values import VALUE

Code: TypeAlias = Callable[[Calculation], Any]

_MOST_POWERS = 128


class Mode(NamedTuple):
    arrays: bool
    """Whether a range where one value is expected is an array, or is intersected."""
    as_value: bool = False
    """Whether the result must be a value, and not a reference."""


def refusing(error: UnsupportedError) -> CompiledFormula:
    """A formula that cannot be read, and so might depend on anything."""
    return CompiledFormula(raising(error), [], opaque=True)


def raising(error: UnsupportedError) -> Code:
    cause, remedy = error.cause, error.remedy

    def run(_: Calculation) -> Any:
        raise UnsupportedError(cause, remedy)

    return run


def lazily(code: Callable[..., Result], parts: list[Code], first: Parameter) -> Code:
    """Branches are passed as they are. Only the first argument can be anything else."""
    if first.kind is ArgumentKind.BRANCH:
        return lambda here: code(here, *parts)
    test, *branches = parts
    return lambda here: code(here, test(here), *branches)


def binding(bindings: list[Code], body: Code) -> Code:
    """A variable's value is kept under the code that gives it."""

    def run(here: Calculation) -> Any:
        for code in bindings:
            here.variables[code] = code(here)
        return body(here)

    return run


def applying(slots: Sequence[object], body: Code) -> Code:
    """Gives a LAMBDA as a function, which keeps its arguments under `slots` for the body."""

    def apply(here: Calculation, *arguments: Result) -> Any:
        if len(arguments) != len(slots):
            raise ExcelError(VALUE)
        here.variables.update(zip(slots, arguments, strict=True))
        return body(here)

    return lambda _: apply


def remembered(code: Code) -> Code:
    """For a call such as SUM($A$1:$A$99), whose result serves every copy of its formula."""

    def run(here: Calculation) -> Any:
        if (result := here.remembered.get(code)) is None:
            result = code(here)
            if type(result) is float and here.subset is None:
                here.remembered[code] = result
        return result

    return run


def remembered_by_line(code: Code, by_row: bool, by_column: bool) -> Code:
    """For a power such as (1+$B$1)^C$2, which is slow, and the same all down its column."""

    def run(here: Calculation) -> Any:
        if here.subset is not None:
            return code(here)
        key = code, by_row and here.row, by_column and here.column
        if (result := here.powers.get(key)) is None:
            if len(here.powers) >= _MOST_POWERS:
                here.powers.clear()
            result = here.powers[key] = code(here)
        return result

    return run


def finished(code: Code, mode: Mode) -> Code:
    """With any reference that it gives turned into a value, if one is wanted."""
    if not mode.as_value:
        return code
    if mode.arrays:
        return lambda here: value_of(code(here))

    def run(here: Calculation) -> Any:
        result = code(here)
        if type(result) is float or type(result) is np.ndarray:
            return result
        return value_of(intersected(result, here.row, here.column))

    return run
