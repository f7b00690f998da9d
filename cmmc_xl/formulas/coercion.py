"""Excel's conversions between numbers, text and logical values."""

import re
from collections.abc import Callable, Sequence
from datetime import date

import numpy as np

from cmmc_xl.formulas.signals import ExcelError, UnsupportedError
from cmmc_xl.formulas.values import (
    BLANK,
    CONTEXT,
    ERROR,
    VALUE,
    Value,
    aligned,
    all_numbers,
    bits,
    bits_of,
    blended,
    boxed,
    decode,
    encode,
    kind_of,
    labelled,
    simplest,
)

_NUMBER = re.compile(
    r"(?P<sign>[-+]? *+[$€£]?|[$€£] *+-) *+"
    r"(?P<digits>(?:(?:[0-9]{1,3}(?:,[0-9]{3})++|[0-9]++)\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?)"
    r" *+(?:[€£]|(?P<percent>%?))"
)
_ISO_DATE = re.compile(r"([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+"
_REGIONAL = re.compile(
    rf"[0-9]++ ?[-/:,] ?[0-9][-/:,.0-9 apmt]*+|[0-9]++ ?[ap]m?"
    rf"|(?:[0-9]++[-/ ]*+{_MONTH}|{_MONTH}[-/ .]*+[0-9])[-/:,.0-9 apm]*+",
    re.I,
)
_DAY_ZERO, _FIRST_OF_MARCH_1900 = date(1899, 12, 30), 61
DAYS_BEFORE_1904 = 1462
_LARGEST_INTEGER = 2.0**53
MOST_PIECES = 5_000_000


def number_in(text: str) -> float | None:
    """The number that text stands for, where that is the same in any English-speaking region."""
    iso_date, text = _ISO_DATE.fullmatch(text), text.strip(" ")
    negative = text.startswith("(") and text.endswith(")")
    if match := _NUMBER.fullmatch(text[1:-1] if negative else text):
        number = float(match["digits"].replace(",", "")) / (100 if match["percent"] else 1)
        negative = negative or "-" in match["sign"]
        if np.isinf(number):
            return None
        return -number if negative else number
    if iso_date:
        try:
            serial = (date(*map(int, iso_date.groups())) - _DAY_ZERO).days
        except ValueError:
            return None
        if serial >= _FIRST_OF_MARCH_1900:
            return float(serial - (DAYS_BEFORE_1904 if CONTEXT.get().from_1904 else 0))
    return None


def refuse_if_regional(text: str) -> None:
    if _REGIONAL.fullmatch(text.strip()):
        cause = f'What the text "{text[:40]}" means as a number depends on the regional settings.'
        raise UnsupportedError(cause, "Enter it as a number or a date, not as text.")


def to_number(value: float) -> float:
    """A single value as a number.

    Like the three after it, it raises Excel's error as `ExcelError`.
    """
    if value == value:
        return value
    cell = decode(value)
    if isinstance(cell, str):
        if (number := number_in(cell)) is None:
            refuse_if_regional(cell)
            raise ExcelError(VALUE)
        return number
    if kind_of(value) == ERROR:
        raise ExcelError(value)
    return 1.0 if cell else 0.0


def to_integer(value: float) -> int:
    if -_LARGEST_INTEGER < value < _LARGEST_INTEGER:
        return int(value)
    return int(min(max(to_number(value), -_LARGEST_INTEGER), _LARGEST_INTEGER))


def to_logical(value: float) -> bool:
    if isinstance(cell := decode(value), str):
        if cell.upper() not in ("TRUE", "FALSE"):
            raise ExcelError(VALUE)
        return cell.upper() == "TRUE"
    return to_number(value) != 0


def to_text(value: float) -> str:
    cell = decode(value)
    if isinstance(cell, float):
        return _general(cell)
    if kind_of(value) == ERROR:
        raise ExcelError(value)
    return str(cell).upper() if isinstance(cell, bool) else str(cell or "")


def _general(number: float) -> str:
    """Fifteen digits, written out in full where that takes at most twenty characters."""
    text = f"{number + 0.0:.15G}"
    if "E" in text:
        full = np.format_float_positional(float(text), trim="-")
        return full if len(full.lstrip("-")) <= 20 else text
    return text


def each_distinct(function: Callable[..., float], values: Sequence[Value]) -> Value:
    """Apply a function of single values, once to each distinct combination of them."""

    def apply(*arguments: float) -> float:
        try:
            return function(*arguments)
        except ExcelError as error:
            return float(error.value)

    if all(isinstance(value, float) for value in values):
        return apply(*map(float, values))
    arrays = np.broadcast_arrays(*aligned([boxed(value) for value in values]))
    # One cell may be given many times.
    varying = {
        id(value): array
        for value, array in zip(values, arrays, strict=True)
        if not isinstance(value, float)
    }
    keys = [bits(array.ravel()) for array in varying.values()]
    _, first, places = np.unique(
        labelled(keys) if len(keys) > 1 else keys[0], return_index=True, return_inverse=True
    )
    if len(first) * len(values) > MOST_PIECES:
        raise UnsupportedError(
            f"Over all trials, the formula works on more than the limit of {MOST_PIECES:,} pieces "
            "of text.",
            "Join fewer pieces, or round the uncertain numbers among them.",
        )
    results = np.array(list(map(apply, *(array.flat[first].tolist() for array in arrays))))
    return simplest(results[places].reshape(arrays[0].shape))


def numbers(value: Value) -> Value:
    """The values as numbers, with errors for those that are none."""
    return _converted(value, to_number)


def conditions(value: Value) -> Value:
    """The values as numbers that are zero for FALSE, or as errors."""
    return _converted(value, lambda one: encode(float(to_logical(one))))


def _converted(value: Value, convert: Callable[[float], float]) -> Value:
    if isinstance(value, float):
        return value if value == value else each_distinct(convert, [value])
    if value.dtype == bool:
        return value.astype(float)
    if all_numbers(value):
        return value
    others = np.isnan(value)
    first = value.item(others.argmax())
    if np.array_equal(others, bits(value) == bits_of(first)):  # Such as "" in some trials.
        return blended(others, each_distinct(convert, [first]), value)
    result = np.where(bits(value) == bits(BLANK), 0.0, value)
    if (others := np.isnan(result)).any():
        result[others] = each_distinct(convert, [value[others]])
    return result
