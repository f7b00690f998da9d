"""Spreads an amount over years by a profile, and splits it into what is spent and what is to go.

A profile is the share spent, F(t), by the fraction t of the duration. A year's share is the rise
of F over that year.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, SupportsIndex

import numpy as np

from cmmc_xl.engine.arrays import Flags, Floats, Ints, ratio

_UNSPENT = 0.03
_NOISE = 1e-12


class YearShares(NamedTuple):
    """The share of an amount that falls in each of these years."""

    years: Ints
    shares: Floats


def _beta_curve(a: float, b: float, t: Floats) -> Floats:
    """The fifth-degree polynomial that cost analysts know as the beta curve."""
    return 10 * t**2 * (1 - t) ** 2 * (a + b * t) + t**4 * (5 - 4 * t)


def _weibull(shape: float, t: Floats) -> Floats:
    """The Weibull distribution, cut off where 97% is spent and scaled up to the whole."""
    spent: Floats = (1 - _UNSPENT ** (t**shape)) / (1 - _UNSPENT)
    return spent


def _trapezoid(t: Floats) -> Floats:
    """Spending rises for a quarter of the time, holds for half, and falls for the last quarter."""
    rising, falling = np.minimum(t, 0.25), np.maximum(t - 0.75, 0)
    spent: Floats = (2 * rising**2 + (t - rising) - 2 * falling**2) / 0.75
    return spent


PROFILES: dict[str, Callable[[Floats], Floats]] = {
    "uniform": lambda t: t,
    "front-loaded": partial(_beta_curve, 0.32, 0.68),  # 60% is spent at half time.
    "bell": partial(_beta_curve, 0, 1),
    "back-loaded": partial(_beta_curve, 0, 0.68),
    "steep front-loaded": partial(_beta_curve, 0.96, 0.04),  # 80% is spent at half time.
    "steep back-loaded": partial(_beta_curve, 0, 0.04),
    "Rayleigh": partial(_weibull, 2),
    "Weibull": partial(_weibull, 1.5),
    "trapezoid": _trapezoid,
}


def profile_shares(profile: str, years: float, late: float = 0) -> Floats:
    """Each year's share, for a start that is `late` by a part of the first. They add up to 1."""
    ends = np.arange(math.ceil(late + years - 1e-9) + 1)
    return np.diff(PROFILES[profile](((ends - late) / years).clip(0, 1)))


class Split(NamedTuple):
    """An amount by year, in its two parts."""

    spent: Floats
    to_go: Floats


def split(plan: Floats, spent: float, is_closed: Flags) -> Split:
    """Split amounts that have years along their last axis, of which the last is not closed.

    What is spent fills the years in order. What closed years planned and did not spend moves on to
    the open ones, in proportion, or to the first of them if they planned nothing.
    """
    closed = plan * is_closed
    still_open = plan - closed
    unspent = float(closed.sum()) - spent
    if abs(unspent) <= _NOISE * np.abs(plan).sum():
        return Split(closed, still_open)
    if unspent * plan.sum() < 0:
        early = still_open * _taken_in_order(still_open, -unspent)
        return Split(closed + early, still_open - early)
    later = still_open if still_open.sum() else _in_year(closed, np.argmin(is_closed))
    return Split(closed * (spent / closed.sum()), still_open + later * (unspent / later.sum()))


def _taken_in_order(plan: Floats, amount: float) -> Floats:
    """The part of each year that an amount takes up, from the first year on."""
    yearly = plan.reshape(-1, plan.shape[-1]).sum(axis=0)
    taken = np.minimum(np.cumsum(yearly / amount), 1)
    taken[np.maximum.accumulate(taken) >= 1] = 1
    return np.nan_to_num(ratio(np.diff(taken, prepend=0) * amount, yearly))


def to_go_shares(parts: Split, is_closed: Flags) -> Floats:
    """Where any cost to go falls. With none planned, that is the plan's last year or the next."""
    plan, amounts = parts.spent + parts.to_go, parts.to_go
    if abs(amounts.sum()) <= _NOISE * np.abs(plan).sum():
        amounts = _in_year(plan, max(np.nonzero(plan)[-1].max(), np.argmin(is_closed)))
    return amounts / float(amounts.sum())


def _in_year(amounts: Floats, place: SupportsIndex) -> Floats:
    moved = np.zeros_like(amounts)
    moved[..., int(place)] = amounts.sum(axis=-1)
    return moved
