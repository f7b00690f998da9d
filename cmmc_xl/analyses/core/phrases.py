"""Numbers and lists, for a sentence."""

import math
import re
from collections.abc import Sequence

import numpy as np


def rounded(value: float, decimals: int) -> float:
    """As a cell shows it. Python would round a half to the even digit, and Excel rounds it up."""
    return round(value * (1 + 1e-15), decimals) + 0.0


def percent(share: float, decimals: int = 0) -> str:
    return f"{rounded(100 * share, decimals):.{decimals}f}%"


def amount(value: object, unit: str = "", sign: str = "", decimals: int | None = None) -> str:
    """Rounded much as the sheets show it, or to `decimals`. A `sign` of "+" marks a rise."""
    if not isinstance(value, int | float):
        return str(value)
    places = decimals_for(value) if decimals is None else decimals
    digits = f"{rounded(value, places):{sign},.{places}f}"
    if decimals is None and "." in digits:
        digits = digits.rstrip("0").removesuffix(".")
    return with_unit(digits, unit)


def with_unit(digits: str, unit: str) -> str:
    if money := re.fullmatch(r"([$€£¥]) ?([KMB]?)|([KMB])([$€£¥])", unit, re.I):
        currency, scale = money[1] or money[4], money[2] or money[3] or ""
        return re.sub(r"(?=\d)", currency, digits, count=1) + scale
    return f"{digits} {unit}".strip()


def figure(value: float, digits: int = 4) -> str:
    """So many significant digits, or all the whole ones, where "g" would give an exponent."""
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    if 1e-12 < abs(value) < 1:
        return np.format_float_positional(value, digits, fractional=False, trim="-")
    return f"{value:,.{digits}g}"


def rounded_difference(whole: float, part: float, decimals: int) -> float:
    """The difference that a reader gets from the two rounded figures."""
    return round(rounded(whole, decimals) - rounded(part, decimals), decimals)


def rounded_to_add_up(parts: Sequence[float], decimals: int = 0) -> list[float]:
    """Rounded so that they add up to their rounded sum, by the largest remainder method."""
    scaled = [part * 10**decimals for part in parts]
    units = [math.floor(value) for value in scaled]
    by_remainder = sorted(range(len(units)), key=lambda i: units[i] - scaled[i])
    for index in by_remainder[: int(rounded(math.fsum(scaled), 0)) - sum(units)]:
        units[index] += 1
    return [count / 10**decimals for count in units]


def decimals_for(*values: float) -> int:
    """Enough to show three digits of the largest."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0)
    return max(0, 2 - math.floor(math.log10(largest))) if largest else 0


def chance(probability: float) -> str:
    """As the style "chance" shows it. A sample of trials cannot show that anything is certain."""
    if probability < 0.005:
        return "under 1%"
    return "over 99%" if probability >= 0.995 else percent(probability)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def sentences(paragraph: str) -> list[str]:
    """Of our own prose, which has no abbreviations."""
    return re.split(r"(?<=\.) (?=[A-Z])", paragraph) if paragraph else []


def listing(names: Sequence[str], most: int = 5, joiner: str = "and") -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    return f" {joiner} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
