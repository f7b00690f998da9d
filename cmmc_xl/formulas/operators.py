"""Arithmetic, comparison and joining. Each tries plain numbers first."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from cmmc_xl.formulas.coercion import each_distinct, numbers, to_text
from cmmc_xl.formulas.digits import NEAR, alike, as_compared
from cmmc_xl.formulas.values import (
    DIV0,
    EMPTY,
    ERROR,
    FALSE,
    LOGICAL,
    NUM,
    NUMBER,
    TEXT,
    TRUE,
    VALUE,
    Array,
    Value,
    aligned,
    all_numbers,
    bits,
    bits_of,
    bounds,
    box_text,
    boxed,
    collapsed,
    decode,
    folded,
    highest_kind,
    is_array,
    is_text,
    kind_of,
    kinds,
    settled,
)

Operator: TypeAlias = Callable[[Value, Value], Value]

LONGEST_TEXT = 32_767
_MANY_TRIALS = 500
_CANCELLED = 8
"""A sum that is under this many units in its term's last binary place is 0."""


def _arithmetic(
    quick: Callable[[Any, Any], Any], identity: float, careful: Operator | None = None
) -> Operator:
    """An arithmetic operator, which leaves a number as it is with `identity` on its right.

    `careful` knows the error to give where `quick` is not finite.
    """

    def apply(left: Value, right: Value) -> Value:
        if type(left) is float and type(right) is float:
            try:
                if math.isfinite(result := quick(left, right)):
                    return result  # type: ignore[no-any-return]
            except (ArithmeticError, ValueError):
                pass
        else:
            if not (_is_plain(left) and _is_plain(right)):
                left, right = map(_as_float, aligned((left, right)))
            if type(right) is float and right == identity and all_numbers(left):
                return left
            if all_numbers(result := quick(left, right)):
                return result  # type: ignore[no-any-return]
            if is_array(result) and result.shape[2] >= _MANY_TRIALS:
                return _repaired(result, apply, left, right)
        left, right = numbers(left), numbers(right)
        if (error := _error_in_all_trials(left, right)) is not None:
            return error
        left, right = np.asarray(left), np.asarray(right)
        return settled((careful or quick)(left, right), left, right)

    return apply


def _error_in_all_trials(left: Value, right: Value) -> float | None:
    """Of two numbers or errors, the first error, if it is a constant and neither is an array."""
    if is_array(left) or is_array(right):
        return None
    if type(left) is float and left != left:
        return left
    return right if type(right) is float and right != right and all_numbers(left) else None


def _repaired(result: Array, apply: Operator, left: Value, right: Value) -> Array:
    """Calculate again, one by one, only the cells of an array that are not all numbers."""
    operands = [np.broadcast_to(operand, result.shape) for operand in (left, right)]
    for place in map(tuple, np.argwhere(~np.isfinite(result.sum(axis=2)))):
        result[place] = apply(*(collapsed(operand[place]) for operand in operands))
    return result


def _is_plain(value: Value) -> bool:
    """Whether it is a number or a vector of floats, which need no preparing."""
    if isinstance(value, float):
        return value == value
    return value.ndim == 1 and value.dtype.kind == "f"


def _as_float(value: Value) -> Value:
    return numbers(value) if isinstance(value, float) or value.dtype == bool else value


def _quotient(left: Value, right: Value) -> Value:
    return np.where(right == 0, DIV0, left / right)


def _quick_power(base: Value, exponent: Value) -> Value:
    """A power, or NaN where care is needed.

    NumPy takes x^0 and 1^x for 1 even where x is no number.
    """
    if isinstance(base, float) and isinstance(exponent, float):
        return math.pow(base, exponent) if abs(base * exponent) > 0 and base != 1 else math.nan
    if isinstance(exponent, float) and exponent in (1, 2):
        return base**exponent
    return base**exponent if all_numbers(exponent) and np.min(base) > 0 else math.nan


def _power(base: Value, exponent: Value) -> Value:
    inverse = 1 / exponent
    odd_root = (base < 0) & (np.abs(inverse % 2 - 1) < 1e-12)
    result = np.where(odd_root, -(np.abs(base) ** exponent), base**exponent)
    return np.where((base == 0) & (exponent <= 0), np.where(exponent == 0, NUM, DIV0), result)


def snapped(total: Value, term: Value) -> Value:
    """Excel sets the last addition of a formula, or of SUM, to 0 if it all but cancels."""
    if isinstance(total, float) and isinstance(term, float):
        return 0.0 if abs(total) < _CANCELLED * math.ulp(term) else total
    if isinstance(term, float):
        if not term:
            return total
    elif term is total or term.shape != np.shape(total) or term.dtype == bool:
        return total
    is_near = np.abs(total) < np.abs(term) * (_CANCELLED * math.ulp(1))
    if not np.count_nonzero(is_near) or not np.count_nonzero(is_near & (total != 0)):
        return total
    return np.where(np.abs(total) < _CANCELLED * np.spacing(np.abs(term)), 0.0, total)


def snapping(add: Operator) -> Operator:
    return lambda left, right: snapped(add(left, right), left)


def _to_fifteen_digits(test: Callable[[Any, Any], Any]) -> Callable[[Value, Value], Any]:
    return lambda left, right: test(*as_compared(left, right))


_EXACT_TESTS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
NUMBER_TESTS = {symbol: _to_fifteen_digits(test) for symbol, test in _EXACT_TESTS.items()}
_equal, _unequal = NUMBER_TESTS["="], NUMBER_TESTS["<>"]


def sort_keys(*values: Value) -> list[Array]:
    """Numbers that order values of one kind as Excel does. Text ignores case."""
    arrays = [np.asarray(value) for value in values]
    texts = np.unique(np.concatenate([bits(array[kinds(array) == TEXT]) for array in arrays]))
    spelled = [collation(str(decode(text))) for text in texts.view(float).tolist()]
    order = {key: rank for rank, key in enumerate(sorted({collation(""), *spelled}))}
    ranks = np.array([*(order[key] for key in spelled), 0], float)
    keys = []
    for array in arrays:
        kind = kinds(array)
        other = np.where(kind == LOGICAL, bits(array) == bits_of(TRUE), 0.0)
        if len(texts):
            other = np.where(kind == TEXT, ranks[np.searchsorted(texts, bits(array))], other)
        keys.append(np.where(kind == NUMBER, array, other))
    return keys


def _identities(*values: Value) -> list[Array]:
    """Like `sort_keys` but quicker, as these only tell whether values are equal."""
    empty_text, keys = bits(box_text("")), []
    for value in values:
        text = bits(folded(value)) - empty_text
        other = np.where(kinds(value) == TEXT, text, bits(value) == bits(TRUE))
        keys.append(np.where(np.isnan(value), other, value))
    return keys


@lru_cache(maxsize=65_536)
def collation(text: str) -> tuple[str, str]:
    """Excel's sort key for text.

    Punctuation sorts before digits, and those before letters. Hyphens only break ties.
    """
    text = text.lower()
    return "".join(f"{c.isalnum() + c.isalpha()}{c}" for c in text if c not in "-'"), text


_WITH_CONSTANT: dict[str, Callable[[Any, float, float], Any]] = {
    "=": lambda vector, low, high: (vector >= low) & (vector <= high),
    "<>": lambda vector, low, high: (vector < low) | (vector > high),
    "<": lambda vector, low, _: vector < low,
    "<=": lambda vector, _, high: vector <= high,
    ">": lambda vector, _, high: vector > high,
    ">=": lambda vector, low, _: vector >= low,
}
"""From the least and the greatest number that read as the constant does."""
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def _with_constant(symbol: str, left: Value, right: Value) -> Value | None:
    """Compare a vector of numbers with a number, by its bounds alone if it is beyond them."""
    vector, constant = (right, left) if type(left) is float else (left, right)
    if type(constant) is not float or isinstance(vector, float) or vector.ndim != 1:
        return None
    least, greatest = bounds(vector)
    if not math.isfinite(least + constant):
        return None
    test = _WITH_CONSTANT[_REVERSED.get(symbol, symbol) if vector is right else symbol]
    low, high = alike(constant)
    if high < least or greatest < low:
        return TRUE if test(least, low, high) else FALSE
    return test(vector, low, high)  # type: ignore[no-any-return]


def _holds_text(left: Value, right: Value) -> Array | None:
    """Where many values equal one text, as in (names="Labor"). None if it is not that simple."""
    values, text = (right, left) if isinstance(left, float) else (left, right)
    if isinstance(values, float) or not isinstance(text, float) or kind_of(text) != TEXT:
        return None
    return None if highest_kind(values) == ERROR or not to_text(text) else is_text(values, text)


def _comparison(symbol: str) -> Operator:
    test, exactly = NUMBER_TESTS[symbol], _EXACT_TESTS[symbol]

    def apply(left: Value, right: Value) -> Value:
        if type(left) is float and type(right) is float:
            if abs(left - right) > NEAR * abs(right):
                return TRUE if exactly(left, right) else FALSE
            if left == left and right == right:
                return TRUE if test(left, right) else FALSE
            if ERROR in (first_kind := kind_of(left), second_kind := kind_of(right)):
                return left if first_kind == ERROR else right
            if first_kind == second_kind == TEXT:
                one, other = collation(to_text(left)), collation(to_text(right))
                return TRUE if test(float(one > other), float(other > one)) else FALSE
            if first_kind != second_kind and EMPTY not in (first_kind, second_kind):
                return TRUE if test(float(first_kind), float(second_kind)) else FALSE
        else:
            left, right = boxed(left), boxed(right)
            if (known := _with_constant(symbol, left, right)) is not None:
                return known
            if test in (_equal, _unequal) and (same := _holds_text(left, right)) is not None:
                return same if test is _equal else ~same
            if is_array(left) or is_array(right):
                left, right = aligned((left, right))
            if all_numbers(left) and all_numbers(right):
                return test(left, right)  # type: ignore[no-any-return]
        # A blank is the 0, the empty text or the FALSE of whatever it is compared with.
        first, second = kinds(left), kinds(right)
        same_kind = (first == second) | (first == EMPTY) | (second == EMPTY)
        keys = _identities if test in (_equal, _unequal) else sort_keys
        result = np.where(same_kind, test(*keys(left, right)), test(first, second))
        return settled(result, left, right)

    return apply


def _joined(*values: float) -> float:
    texts = [to_text(value) for value in values]
    return box_text("".join(texts)) if sum(map(len, texts)) <= LONGEST_TEXT else VALUE


def joined(values: Sequence[Value]) -> Value:
    """A chain of &, in one pass, so that no text is made for the steps along it."""
    return each_distinct(_joined, values)


OPERATORS: dict[str, Operator] = {
    "+": _arithmetic(operator.add, 0),
    "-": _arithmetic(operator.sub, 0),
    "*": _arithmetic(operator.mul, 1),
    "/": _arithmetic(operator.truediv, 1, _quotient),
    "^": _arithmetic(_quick_power, 1, _power),
    "&": lambda left, right: joined((left, right)),
    **{symbol: _comparison(symbol) for symbol in NUMBER_TESTS},
}
