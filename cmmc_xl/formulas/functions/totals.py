"""Sums and counts."""

import math
import operator
import re
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from cmmc_xl.formulas.blocks import Block, Computed, Range, Result, block_of, value_of
from cmmc_xl.formulas.calculation import Calculation
from cmmc_xl.formulas.functions.gathering import Terms, series, terms_of
from cmmc_xl.formulas.functions.logical import iferror
from cmmc_xl.formulas.functions.registry import FUNCTIONS, Cells, function
from cmmc_xl.formulas.operators import OPERATORS, snapped
from cmmc_xl.formulas.sheet import Box
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.values import (
    BLANK,
    EMPTY,
    ERROR,
    LOGICAL,
    NUMBER,
    TEXT,
    VALUE,
    VECTOR,
    Array,
    Value,
    all_numbers,
    as_array,
    bits,
    box_text,
    has_kind,
    in_all_trials,
    kinds,
    reserve,
    settled,
    simplest,
)

_SUBTOTALS = (
    *("AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR"),
    *("VARP", "MEDIAN"),
)
_NESTED = re.compile(r"\b(?:SUBTOTAL|AGGREGATE)\(", re.I)


def total(terms: Terms) -> Value:
    result = terms.reduce(np.add, 0.0)
    constants = [*terms.constants, *(np.abs(array).max(initial=0.0) for array in terms.arrays)]
    for term in max(map(abs, constants), default=0.0), *terms.vectors[-1:]:
        result = snapped(result, term)
    return terms.checked(result)


def mean(terms: Terms) -> Value:
    return terms.checked(OPERATORS["/"](terms.reduce(np.add, 0.0), terms.count))


def _or_zero(terms: Terms, combine: np.ufunc, identity: float) -> Value:
    result, count = terms.reduce(combine, identity), terms.count
    sure = isinstance(count, float) and count
    return terms.checked(result if sure else np.where(count == 0, 0.0, result))


def largest(terms: Terms) -> Value:
    return _or_zero(terms, np.maximum, -math.inf)


def smallest(terms: Terms) -> Value:
    return _or_zero(terms, np.minimum, math.inf)


@function("SUM")
def sum_(*blocks: Cells) -> Value:
    return total(terms_of(blocks))


@function("AVERAGE")
def average(*blocks: Cells) -> Value:
    return mean(terms_of(blocks))


@function("MAX")
def max_(*blocks: Cells) -> Value:
    return largest(terms_of(blocks))


@function("MIN")
def min_(*blocks: Cells) -> Value:
    return smallest(terms_of(blocks))


@function("PRODUCT")
def product(*blocks: Cells) -> Value:
    return _or_zero(terms_of(blocks), np.multiply, 1.0)


@function("SUMSQ")
def sumsq(*blocks: Cells) -> Array:
    return np.asarray(np.square(series(*blocks)).sum(axis=0))


@function("COUNT")
def count(*blocks: Cells) -> Value:
    return terms_of(blocks).count


@function("COUNTA")
def counta(*blocks: Cells) -> Value:
    return sum(1 if b.literal else (kinds(b.rows()) != EMPTY).sum(axis=0) for b in blocks)


@function("COUNTBLANK")
def countblank(block: Cells) -> Value:
    rows = block.rows()
    filled = (kinds(rows) != EMPTY) & (bits(rows) != bits(box_text("")))
    return simplest(block.height * block.width - filled.sum(axis=0))


@function("SUMPRODUCT", arrays=True)
def sumproduct(*blocks: Cells) -> Value:
    if len({block.shape for block in blocks}) > 1:
        return VALUE
    highest = max([block.highest_kind for block in blocks])
    if highest == NUMBER:
        return float(np.add.reduce(reduce(np.multiply, [block.grid for block in blocks]), None))
    if highest == VECTOR and blocks[0].grid.size > 1 and not any(map(_has_errors, blocks)):
        return _sparse_product(blocks)
    rows = [block.rows() for block in blocks]
    if blocks[0].height == blocks[0].width == 1:
        # Lone values must be numbers, though a range's text counts as 0.
        kind = kinds(np.concatenate(np.broadcast_arrays(*rows)))
        if in_all_trials(((kind == TEXT) | (kind == LOGICAL)).any(axis=0)):
            return VALUE
    factors = (one if all_numbers(one) else np.where(np.isnan(one), 0.0, one) for one in rows)
    return settled(np.sum(math.prod(factors), axis=0), *map(_first_error, rows))


def sum_of_products(factors: Sequence[Result]) -> Value:
    """The sum of factors joined by `*`. Ranges of uncertain numbers are not spread into arrays."""
    sparse = [f for f in factors if isinstance(f, Range) and f.highest_kind == VECTOR]
    if sparse and all(_is_numeric(block, sparse[0].grid.shape) for block in sparse):
        others = (value_of(f) for f in factors if all(f is not block for block in sparse))
        weights = as_array(reduce(OPERATORS["*"], [1.0, *others]))
        shape = (*sparse[0].grid.shape, 1)
        if all_numbers(weights) and weights.shape[2] == 1 and _fits(weights, sparse[0].shape):
            return settled(_sparse_product([Computed(np.broadcast_to(weights, shape)), *sparse]))
    return settled(sum_(Computed(reduce(OPERATORS["*"], map(value_of, factors)))))


def sum_without_errors(here: Calculation, factors: Sequence[Result]) -> Value:
    """SUM(IFERROR(tests*range,0)). Where a test fails the term is 0, so that cell is not read."""
    ranges = [f for f in factors if isinstance(f, Range) and f.shape != (1, 1)]
    others = (value_of(f) for f in factors if all(f is not block for block in ranges))
    weights = as_array(reduce(OPERATORS["*"], [1.0, *others]))
    shapes = {block.shape for block in ranges}
    if len(shapes) == 1 and _fits(weights, shape := shapes.pop()):
        live = np.broadcast_to((weights != 0).any(axis=2), shape)
        if not live.any():
            return 0.0
        reserve(int(live.sum()), weights.shape[2])
        columns = [np.broadcast_to(weights, (*shape, weights.shape[2]))[live]]
        columns += [block.rows(np.flatnonzero(live)) for block in ranges]
        terms = reduce(OPERATORS["*"], [simplest(column[:, None]) for column in columns])
    else:
        terms = reduce(OPERATORS["*"], map(value_of, factors))
    return settled(sum_(block_of(iferror(here, terms, lambda _: 0.0))))


def _fits(array: Array, shape: tuple[int, int]) -> bool:
    """Whether it has these rows and columns, or a single one that is repeated."""
    return all(n in (1, m) for n, m in zip(array.shape, shape, strict=False))


def _is_numeric(block: Block, shape: tuple[int, ...]) -> bool:
    return block.grid.shape == shape and bool(
        np.isin(kinds(block.grid), (NUMBER, EMPTY, VECTOR)).all()
    )


def _first_error(rows: Array) -> Value:
    if all_numbers(rows):
        return 0.0
    return simplest(rows[(kinds(rows) == ERROR).argmax(axis=0), np.arange(rows.shape[1])])


def _has_errors(block: Block) -> bool:
    return block.highest_kind >= ERROR and has_kind(block.grid, ERROR)


def _sparse_product(blocks: Sequence[Block]) -> Value:
    """A term with a constant zero costs nothing, and most terms of a phasing matrix have one."""
    flat = [block.grid.ravel() for block in blocks]
    live = np.flatnonzero(reduce(np.logical_and, flat))
    if not len(live):
        return 0.0
    flat = [cells[live] for cells in flat]
    varying = [kinds(cells) == VECTOR for cells in flat]
    constants = (np.where(np.isnan(c), v, c) for c, v in zip(flat, varying, strict=True))
    weights, some = reduce(np.multiply, constants), reduce(np.logical_or, varying)
    result: Value = float(weights[~some].sum())
    for term in (some & (weights != 0)).nonzero()[0].tolist():
        index, weight = live.item(term), weights.item(term)
        factors = [b.at(index) for b, varies in zip(blocks, varying, strict=True) if varies[term]]
        result += reduce(operator.mul, factors if weight == 1 else [*factors, weight])
    return result


@function("SUBTOTAL")
def subtotal(here: Calculation, code: int, *blocks: Cells) -> Value:
    if code not in (*range(1, 12), *range(101, 112)):
        return VALUE
    kept = [_without(here, block, nested=True, hidden=code > 100) for block in blocks]
    return _named(code % 100)(*kept)


@function("AGGREGATE")
def aggregate(here: Calculation, code: int, options: int, *blocks: Cells) -> Value:
    if code > len(_SUBTOTALS):
        raise UnsupportedError(f"AGGREGATE is calculated for its functions 1 to {len(_SUBTOTALS)}.")
    if code < 1 or options not in range(8) or not all(isinstance(b, Range) for b in blocks):
        return VALUE
    kept = [_without(here, b, options < 4, options % 2 == 1, options % 4 > 1) for b in blocks]
    return _named(code)(*kept)


def _named(code: int) -> Callable[..., Value]:
    return FUNCTIONS[_SUBTOTALS[code - 1]].code


def counted_by_subtotal(box: Box, nested: bool, hidden: bool) -> Array:
    """A mask of the cells that are left without other subtotals, or without hidden rows."""
    sheet, kept = box.sheet, np.ones(box.shape, bool)
    if nested:
        for _, row, column in box.places(sheet.has_formula[box.slices]):
            written = sheet.formulas[sheet.anchors.get((row, column), (row, column))]
            kept[row - box.top, column - box.left] = not _NESTED.search(written.text)
    if hidden or sheet.filtered:
        kept[[box.top + down in sheet.hidden_rows for down in range(len(kept))]] = False
    return kept


def _without(
    here: Calculation, block: Block, nested: bool, hidden: bool, errors: bool = False
) -> Block:
    """A range with blanks in place of other subtotals, of hidden rows, or of errors."""
    if not isinstance(block, Range):
        return block
    height, width = block.grid.shape
    box = block.box._replace(bottom=block.top + height - 1, right=block.left + width - 1)
    kept = counted_by_subtotal(box, nested, hidden)
    if kept.all() and not errors:
        return block
    rows = block.rows(np.flatnonzero(kept)) if kept.any() else np.array([[BLANK]])
    if errors:
        here.catch((kinds(rows) == ERROR)[None])
        rows = np.where(kinds(rows) == ERROR, BLANK, rows)
    return Computed(rows[None])
