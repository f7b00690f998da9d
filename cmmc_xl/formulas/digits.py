"""Excel compares and rounds a number as it reads to 15 significant digits.

That is slow to work out, and so is done only for the numbers where it could matter.
"""

import math
import sys
from decimal import ROUND_HALF_UP, Context
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from cmmc_xl.formulas.values import Array

NEAR = 1.1e-14
"""Numbers that differ by more than this share cannot read alike."""

_FIFTEEN = Context(prec=15, rounding=ROUND_HALF_UP)


def as_read(number: float, shift: int = 0) -> float:
    """A number to 15 digits, with its decimal point then moved `shift` places to the right."""
    return float(_FIFTEEN.create_decimal_from_float(number).scaleb(shift, _FIFTEEN))


def read_where(chosen: Any, others: Any, numbers: Any, shifts: Any = 0) -> Array:
    """`as_read` where chosen, and `others` elsewhere."""
    chosen, others, numbers, shifts = np.broadcast_arrays(chosen, others, numbers, shifts)
    # A complex number holds a pair, which is far quicker to sort than a row.
    pairs, places = np.unique(numbers[chosen] + 1j * shifts[chosen], return_inverse=True)
    read = np.array([as_read(pair.real, int(pair.imag)) for pair in pairs.tolist()])
    result: Array = others.astype(float)
    result[chosen] = read[places]
    return result


@lru_cache(maxsize=4096)
def alike(number: float) -> tuple[float, float]:
    """The least and the greatest number that read as this one does."""
    if number < 0:
        low, high = alike(-number)
        return -high, -low
    if number == 0:
        return 0.0, 0.0
    read = _FIFTEEN.create_decimal_from_float(number)
    neighbours = _FIFTEEN.next_minus(read), _FIFTEEN.next_plus(read)
    below, above = ((Fraction(read) + Fraction(other)) / 2 for other in neighbours)
    return _at_least(below), math.nextafter(_at_least(above), 0)


def _at_least(exact: Fraction) -> float:
    if exact > sys.float_info.max:
        return math.inf
    nearest = float(exact)
    return nearest if nearest >= exact else math.nextafter(nearest, math.inf)


def as_compared(left: Any, right: Any) -> tuple[Any, Any]:
    """Two numbers or arrays, ready for an exact comparison."""
    if isinstance(left, float) and isinstance(right, float):
        is_near = 0 < abs(left - right) <= NEAR * abs(right)
        return (as_read(left), as_read(right)) if is_near else (left, right)
    near = np.abs(left - right) <= NEAR * abs(left if isinstance(left, float) else right)
    if not near.any() or not (near := near & (left != right)).any():
        return left, right
    return read_where(near, left, left), read_where(near, right, right)
