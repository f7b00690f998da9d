"""Whether the numbers that a column holds as text have a decimal point or a decimal comma."""

import math
import re
from collections.abc import Iterable, Mapping

from cmmc_xl.cells.values import Cell, fifteen_digits
from cmmc_xl.inputs.typed import number_in, quote, shown

_TWO_WAYS = re.compile(r"\D*[1-9]\d{0,2}([.,])\d{3}\D*")
_DECIMAL_COMMA = re.compile(
    r"\D*(\d[\d. ]*,(\d{1,2}|\d{4,})|0,\d+|\d{4,},\d+|\d+\.\d{3},\d+|\d+(\.\d{3}){2,})\D*"
)
_SWAP = str.maketrans(".,", ",.")
_TIMES_THE_OTHERS = 10


def decimal_marks(cells: Iterable[Cell]) -> set[str]:
    """The marks that texts leave in no doubt: "," for "0,8" and for "1.234.567"."""
    texts = {shown(cell)[:40] for cell in cells if isinstance(cell, str)}
    marks = {"," for text in texts if _DECIMAL_COMMA.fullmatch(text)}
    return marks | {"." for text in texts if _DECIMAL_COMMA.fullmatch(text.translate(_SWAP))}


def with_decimal_point(cell: Cell) -> Cell:
    """A text from a column with decimal commas, such as "1,125", spelt as we read it."""
    return shown(cell).translate(_SWAP) if _two_ways(cell) else cell


def doubtful_texts(cells: Mapping[int, Cell], marks: set[str]) -> dict[int, str]:
    """The texts that may be a thousand times more or less than we read, each with the cause."""
    sizes = _sizes(cells)
    two_ways = {line: separator for line in sizes if (separator := _two_ways(cells[line]))}
    sure = [size for line, size in sizes.items() if line not in two_ways]
    has_numbers = any(not isinstance(cells[line], str) for line in sizes)
    extent = (min(sure), max(sure)) if sure else (0, math.inf)
    found = {}
    for line, separator in two_ways.items():
        is_decimal = separator == ("," if marks == {","} else ".")
        small = sizes[line] if separator == "." else sizes[line] / 1000
        read, other = (small, small * 1000) if is_decimal else (small * 1000, small)
        # With nothing to go by, "1,200" is 1200, but "1.200" is as likely to be 1200 as 1.2.
        unsupported = is_decimal and not marks and not (has_numbers and _fits(read, *extent))
        outlier = len(sure) > 2 and not _fits(read, *extent) and _fits(other, *extent)
        if len(marks) > 1 or unsupported or outlier:
            found[line] = f"{quote(cells[line])} can be read two ways: as {read:g} or as {other:g}."
    return found


def misread_numbers(cells: Mapping[int, Cell], marks: set[str]) -> dict[int, tuple[str, float]]:
    """The numbers that Excel may have got wrong, each with the cause and what it may have been.

    Given "1,125" among "0,8" and "0,9", an English Excel takes only the first for a number: 1125.
    """
    sizes = _sizes(cells)
    texts = [size for line, size in sizes.items() if isinstance(cells[line], str)]
    if not marks or 2 * len(texts) < len(sizes) or not texts:
        return {}
    extent, found = (min(texts), max(texts)), {}
    for line, size in sizes.items():
        if isinstance(cell := cells[line], float) and not _fits(size, *extent):
            other = fifteen_digits(cell / 1000 if size >= 1000 else cell * 1000)
            larger = max(size, abs(other))
            if larger.is_integer() and 1000 <= larger < 1e6 and _fits(abs(other), *extent):
                cause = (
                    f"This is the number {cell:g} among texts, so Excel may have misread {other:g}."
                )
                found[line] = cause, other
    return found


def mixed_currencies(cells: Mapping[int, Cell]) -> dict[int, str]:
    """The texts whose currency sign is not that of the first, each with the cause."""
    texts = ((line, cell) for line, cell in cells.items() if isinstance(cell, str))
    signs = {line: sign[0] for line, text in texts if (sign := re.search("[$€£¥]", text))}
    first = next(iter(signs.values()), "")
    return {
        line: f"This is in {sign}, and another in {first}."
        for line, sign in signs.items()
        if sign != first
    }


def _two_ways(cell: Cell) -> str:
    """The separator of a text such as "1,125", which may mark thousands or decimals."""
    match = _TWO_WAYS.fullmatch(shown(cell)[:40]) if isinstance(cell, str) else None
    return match[1] if match else ""


def _sizes(cells: Mapping[int, Cell]) -> dict[int, float]:
    return {line: abs(value) for line, cell in cells.items() if (value := number_in(cell))}


def _fits(size: float, least: float, most: float) -> bool:
    return least / _TIMES_THE_OTHERS <= size <= most * _TIMES_THE_OTHERS
