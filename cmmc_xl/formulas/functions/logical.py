"""Logic."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from cmmc_xl.formulas.blocks import (
    Block,
    Computed,
    Merged,
    Picked,
    Range,
    Result,
    Union,
    block_of,
    value_of,
)
from cmmc_xl.formulas.calculation import Calculation
from cmmc_xl.formulas.coercion import conditions, numbers
from cmmc_xl.formulas.functions.registry import Branch, Cells, Item, function
from cmmc_xl.formulas.operators import OPERATORS
from cmmc_xl.formulas.signals import DivergenceError
from cmmc_xl.formulas.values import (
    ERROR,
    FALSE,
    LOGICAL,
    NA,
    NUMBER,
    TRUE,
    VALUE,
    Array,
    Value,
    aligned,
    all_numbers,
    bits,
    blended,
    box_text,
    boxed,
    error_codes,
    has_kind,
    is_array,
    kinds,
    settled,
    simplest,
)

_Code = Callable[[Calculation], Result]
_ON_BOOLEANS: dict[np.ufunc, Callable[[Any, Any], Any]] = {
    np.logical_and: lambda a, b: b if a is True else False if a is False or b is False else a & b,
    np.logical_or: lambda a, b: b if a is False else True if a is True or b is True else a | b,
    np.logical_xor: operator.xor,
}


def _either(here: Calculation, truth: Any, then: _Code, otherwise: _Code) -> Result:
    """Each trial's own branch. A branch that no trial takes is not calculated."""
    if not is_array(truth):
        taken = np.count_nonzero(truth)
        if taken == 0 or taken == np.size(truth):
            return then(here) if taken else otherwise(here)
    first, second = here.branch(then, truth), here.branch(otherwise, ~truth)
    if not is_array(truth):
        if not (_is_single(first) and _is_single(second)):
            raise DivergenceError(truth)
        return blended(truth, boxed(value_of(first)), boxed(value_of(second)))
    if truth.shape[2] == 1 and Range in (type(first), type(second)):
        blocks = [block_of(r) for r in (first, second) if _is_single(r) or isinstance(r, Block)]
        if len(blocks) == 2 and all(b.literal or b.shape == truth.shape[:2] for b in blocks):
            return Merged(truth[:, :, 0], *blocks)
    truth, first, second = aligned([truth, boxed(value_of(first)), boxed(value_of(second))])
    if truth.dtype != bool:  # It was padded.
        return np.where(
            bits(truth) == bits(NA), NA, np.where(bits(truth) == bits(TRUE), first, second)
        )
    return np.where(truth, first, second)


def _is_single(result: Result) -> bool:
    """References and arrays may differ in shape, so they cannot be mixed trial by trial."""
    return not isinstance(result, (Block, Union, Picked)) and not is_array(result)


def _false(_: Calculation) -> Result:
    return FALSE


@function("IF")
def if_(here: Calculation, test: Item, then: Branch, otherwise: Branch = _false) -> Result:
    if test is TRUE or test is FALSE:
        return then(here) if test is TRUE else otherwise(here)
    if isinstance(test, np.ndarray) and test.dtype == bool:
        return _either(here, test, then, otherwise)
    truth = conditions(test)
    if isinstance(truth, float):
        return truth if truth != truth else then(here) if truth else otherwise(here)
    if all_numbers(truth):
        return _either(here, truth != 0, then, otherwise)
    return _either(
        here, np.isnan(truth), lambda _: truth, lambda _: _either(here, truth != 0, then, otherwise)
    )


def _first_case(
    here: Calculation, cases: Sequence[Any], test: Callable[[Value], Value], default: _Code
) -> Result:
    """The branch after the first case that passes. It loops while all trials fail a case."""
    for index in range(0, len(cases) - 1, 2):
        truth = test(value_of(cases[index](here)))
        if truth is not FALSE:
            rest = partial(_first_case, cases=cases[index + 2 :], test=test, default=default)
            return if_(here, truth, cases[index + 1], rest)
    return default(here)


@function("IFS")
def ifs(here: Calculation, *cases: Branch) -> Result:
    return _first_case(here, cases, lambda value: value, lambda _: NA)


@function("SWITCH")
def switch(here: Calculation, value: Item, *cases: Branch) -> Result:
    default = cases[-1] if len(cases) % 2 else lambda _: NA
    return _first_case(here, cases, lambda case: OPERATORS["="](value, case), default)


@function("CHOOSE")
def choose(here: Calculation, index: Item, *choices: Branch) -> Result:
    number = numbers(index)
    valid = (np.asarray(number) >= 1) & (np.asarray(number) < len(choices) + 1)
    chosen = np.where(valid, np.trunc(number), 0).astype(int)
    branches = [lambda _: settled(VALUE, number), *choices]

    options = np.union1d(chosen, [0]) if is_array(chosen) else np.unique(chosen)
    return _among(branches, chosen, options, here)


def _among(branches: Sequence[_Code], chosen: Array, options: Array, here: Calculation) -> Result:
    if len(options) == 1:
        return branches[int(options[0])](here)
    low, high = np.array_split(options, 2)
    halves = [partial(_among, branches, chosen, half) for half in (low, high)]
    return _either(here, chosen <= low[-1], *halves)


def _replacing(here: Calculation, value: Value, caught: Array, otherwise: _Code) -> Result:
    here.catch(caught)
    return _either(here, caught, otherwise, lambda _: value)


@function("IFERROR")
def iferror(here: Calculation, value: Item, otherwise: Branch) -> Result:
    if all_numbers(value := boxed(value)) or not has_kind(value, ERROR):
        return value
    return _replacing(here, value, kinds(value) == ERROR, otherwise)


@function("IFNA")
def ifna(here: Calculation, value: Item, otherwise: Branch) -> Result:
    return _replacing(here, value, is_na(boxed(value)), otherwise)


def is_na(value: Value) -> Array:
    return np.asarray((kinds(value) == ERROR) & (error_codes(value) == error_codes(NA)))


def _combined(blocks: Sequence[Block], combine: np.ufunc) -> Value:
    """AND, OR and XOR skip text and blanks, and want at least one value."""
    given: list[Any] = [block.truth if isinstance(block, Computed) else None for block in blocks]
    if all(truth is not None for truth in given):
        result = reduce(_ON_BOOLEANS[combine], given)
        return TRUE if result is True else FALSE if result is False else result
    truths, errors = [], []
    some: Any = np.False_
    for block, truth in zip(blocks, given, strict=True):
        if truth is not None:
            truths.append(truth)
            some = np.True_
            continue
        rows = block.rows()
        if block.literal:
            converted = np.reshape(conditions(block.cell(0, 0)), rows.shape)
            rows = np.where(bits(rows) == bits(box_text("")), rows, converted)
        kind = kinds(rows)
        counted = (kind == NUMBER) | (kind == LOGICAL)
        true = np.where(kind == NUMBER, rows != 0, bits(rows) == bits(TRUE))
        truths.append(combine.reduce(np.where(counted, true, bool(combine.identity))))
        some = some | counted.any(axis=0)
        errors += [simplest(row) for row in rows[(kind == ERROR).any(axis=1)]]
    result = reduce(combine, truths)
    return settled(
        result if some.all() else np.where(some, boxed(simplest(result)), VALUE), *errors
    )


@function("AND")
def and_(*blocks: Cells) -> Value:
    return _combined(blocks, np.logical_and)


@function("OR")
def or_(*blocks: Cells) -> Value:
    return _combined(blocks, np.logical_or)


@function("XOR")
def xor(*blocks: Cells) -> Value:
    return _combined(blocks, np.logical_xor)


@function("NOT")
def not_(value: Item) -> Value:
    truth = conditions(value)
    return settled(np.equal(truth, 0), truth)


@function("TRUE")
def true() -> float:
    return TRUE


@function("FALSE")
def false() -> float:
    return FALSE


@function("LET")
def let(here: Calculation, *_: Branch) -> Result:
    """The compiler binds the variables, so only a call without a final expression gets here."""
    return VALUE
