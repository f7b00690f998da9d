"""Finds the value of an input at which a cost just fits, in few tries, since each is a run."""

import math
from collections.abc import Callable
from functools import cache

_MOST_TRIES = 40
_FIRST_STEP = 0.1
_LONGEST_STRIDE = 10
"""How many times the last step the next may be, while the answer is not yet bracketed."""
_NARROWEST = 1e-5


def goal_seek(
    excess: Callable[[float], float], start: float, tolerance: float, whole: bool = False
) -> float | None:
    """The value at which `excess` is at most zero, and as near to that as can be, if there is one.

    `excess` gives NaN for a value that is not possible. The value keeps the sign of `start`.
    """
    tried = cache(excess)
    if (ends := _bracket(tried, start, whole)) is None:
        return None
    fits, over = sorted(ends, key=tried)
    for turn in range(_MOST_TRIES):
        least = 1 if whole else _NARROWEST * max(abs(fits), abs(over))
        if abs(over - fits) <= least or (tried(fits) >= -tolerance and not whole):
            break
        # False position aims just inside. Every third try halves, which a step function needs.
        share = (-tolerance / 2 - tried(fits)) / (tried(over) - tried(fits))
        value = fits + (0.5 if turn % 3 == 2 or math.isnan(share) else share) * (over - fits)
        if whole:
            value = min(max(round(value), min(fits, over) + 1), max(fits, over) - 1)
        if tried(value) <= 0:
            fits = value
        else:
            over = value
    return float(fits)


def _bracket(
    excess: Callable[[float], float], start: float, whole: bool
) -> tuple[float, float] | None:
    """Two values on either side of the answer, by secants that overshoot a little."""
    least = 1 if whole else _NARROWEST * (abs(start) or 1)
    last, step, has_turned = start, max(_FIRST_STEP * abs(start), least) if start else 1.0, False
    for _ in range(_MOST_TRIES):
        value = round(last + step) if whole else last + step
        if value * (start or 1) < 0:
            value = 0.0
        if abs(value - last) < least:
            return None
        before, now = excess(last), excess(value)
        if math.isnan(now) and last == start and not has_turned:
            step, has_turned = -step, True
        elif math.isnan(now):
            step = (value - last) / 2
        elif (before <= 0) != (now <= 0):
            return last, value
        elif now == before:
            step = -step if has_turned else -3 * step
            has_turned = not has_turned
        else:
            moved = value - last
            strides = 1.05 * now / (before - now)
            step = moved * min(max(strides, -_LONGEST_STRIDE), _LONGEST_STRIDE)
            last, step = value, math.copysign(max(abs(step), 1.5 * least), step)
    return None
