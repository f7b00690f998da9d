"""Compares choices trial by trial."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cmmc_xl.engine.arrays import Floats


class Contest(NamedTuple):
    """Each array has a figure for each choice."""

    cheapest: Floats
    """The chance that it is the least of all. Choices that tie share the trial."""
    below: Floats
    """The chance that it is less than the reference."""
    above: Floats
    extra: Floats
    """The mean difference from the reference."""


_NOISE = 1e-9


def contest(
    trials_of: Callable[[Sequence[int]], Iterable[Floats]], count: int, reference: int
) -> Contest:
    """`trials_of` gives those of some of the choices, so that one at a time need be in memory."""
    cheapest, below, above, extra = np.zeros((4, count))
    if not count:
        return Contest(cheapest, below, above, extra)
    (rival,) = trials_of([reference])
    noise = _NOISE * np.abs(rival)
    least, ties, contenders = np.full(len(rival), np.inf), np.zeros(len(rival)), []
    for row, trials in enumerate(trials_of(range(count))):
        difference = trials - rival
        below[row], above[row] = (difference < -noise).mean(), (difference > noise).mean()
        extra[row] = difference.mean()
        if (trials <= least + noise).any():
            ties = np.where(trials < least - noise, 1, ties + (trials <= least + noise))
            least = np.minimum(least, trials)
            contenders.append(row)
    shares = (((trials <= least + noise) / ties).mean() for trials in trials_of(contenders))
    cheapest[contenders] = [*shares]
    return Contest(cheapest, below, above, extra)
