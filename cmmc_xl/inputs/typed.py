"""Names and numbers as people type them."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from cmmc_xl.cells.values import UNCALCULATED, Cell, Date, Error, Percent, fifteen_digits
from cmmc_xl.inputs.units import conversion, is_unit

_UNSEEN = "\u200b\u200c\u200d\u2060\ufeff"
_SPACE = re.compile(rf"[\s_{_UNSEEN}]+")
_EDGES = re.compile(rf"^[\s{_UNSEEN}]+|(?<![\s{_UNSEEN}])[\s{_UNSEEN}]+$")
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?P<before>[$€£¥]?) ?(?P<inner>-?)"
    r"(?P<digits>[0-9]+(?:[,.' ][0-9]+)*\.?|[.,][0-9]+)(?P<power>[eE][-+]?[0-9]+)? ?(?P<after>.*)"
)
_POINT = re.compile(r"([1-9]\d{0,2}(?:([,' ])\d{3})(?:\2\d{3})*|\d*)(?:\.(\d*))?")
_COMMA = re.compile(r"([1-9]\d{0,2}(?:([.' ])\d{3})(?:\2\d{3})*|\d*)(?:,(\d+))?")
_ACCOUNTING_ZERO = re.compile(r"([$€£¥]) ?[-\u2014]|[-\u2014] ?([$€£¥])")
_CLOCK = re.compile(r"(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_SAME_UNIT = {"h": "hour", "hr": "hour", "usd": "$", "dollar": "$", "eur": "€", "gbp": "£"}
_SAME_UNIT |= {"percent": "%", "pct": "%", "in%": "%"}


class BadValue(ValueError):
    """A cell that cannot be read. The caller knows which."""

    def __init__(self, cause: str, remedy: str) -> None:
        self.cause, self.remedy = cause, remedy


@lru_cache(maxsize=16_384)
def key(name: str) -> str:
    """What is left of a name when case and spacing do not count."""
    return _SPACE.sub("", unicodedata.normalize("NFKC", name)).casefold()


def is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, str) and not key(cell))


def shown(cell: Cell) -> str:
    """A cell as text, much as Excel shows it."""
    match cell:
        case None:
            return ""
        case str():
            return _EDGES.sub("", cell)
        case bool():
            return str(cell).upper()
        case Date():
            return f"{cell.day:%Y-%m-%d}"
        case Error():
            return cell.text
    return f"{cell:.15g}"


def quote(cell: Cell) -> str:
    """A cell for a message: on one line, and short."""
    words = " ".join("".join(c if c.isprintable() else " " for c in shown(cell)[:200]).split())
    return f'"{words}"' if len(words) <= 60 else f'"{words[:57]}..."'


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    keys = {key(k): k for k in known}
    close = difflib.get_close_matches(key(name)[:100], keys, 1, cutoff)
    return keys[close[0]] if close else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A remedy's first sentence, or nothing."""
    close = nearest(name, known)
    return f"Did you mean {quote(close)}? " if close else ""


def refuse_error(cell: Cell) -> None:
    if cell == UNCALCULATED:
        raise BadValue(
            "This formula has no saved value, and we cannot calculate it.",
            "Open the workbook in Excel and save it.",
        )
    if isinstance(cell, Error):
        raise BadValue(f"The cell holds the error {cell.text}.", "Correct its formula.")


def refuse_date(cell: Cell) -> None:
    if isinstance(cell, Date):
        raise BadValue(
            f"The cell holds a date ({shown(cell)}): Excel turns entries such as 1-2 into dates.",
            'Format the cell as General and type it again. Write a range as "1 to 2".',
        )


def unit_key(unit: str) -> str:
    plain = key(unit).replace("-", "").removesuffix(".")
    plain = plain.removesuffix("s") if len(plain) > 2 else plain
    return _SAME_UNIT.get(plain, plain)


def split_number(text: str) -> tuple[float, str]:
    """A typed number, and the unit that was typed with it."""
    if re.fullmatch(r" +- {2,}", text):  # Zero, as the Accounting format pads it.
        return 0.0, ""
    plain = " ".join(unicodedata.normalize("NFKC", shown(text)).split()).removeprefix("'")
    plain = plain.replace("\u2212", "-").replace("\u2013", "-").replace("\u2019", "'")
    if zero := _ACCOUNTING_ZERO.fullmatch(plain):
        return 0.0, zero[1] or zero[2]
    if plain.startswith("(") and plain.endswith(")"):
        plain = "-" + plain[1:-1]
    match = _NUMBER.fullmatch(plain)
    digits = match and (_POINT.fullmatch(match["digits"]) or _COMMA.fullmatch(match["digits"]))
    if not match or not digits or re.match(r"[-/:,.]|to\b", match["after"]):
        raise BadValue(f"{quote(text)} is not a number.", "Type one number.")
    sign = "-" if "-" in match["sign"] + match["inner"] else ""
    whole = re.sub(r"\D", "", digits[1])
    value = float(f"{sign}{whole or 0}.{digits[3] or 0}{match['power'] or ''}")
    return value, match["before"] + match["after"]


def number(cell: Cell, unit: str = "") -> float:
    """A finite number. Text may carry the column's `unit`, or a currency where there is none."""
    refuse_date(cell)
    if isinstance(cell, str):
        value = _typed_number(cell, unit)
    elif isinstance(cell, int | float) and not isinstance(cell, bool):
        value = float(cell)
    else:
        raise BadValue(f"{quote(cell)} is not a number.", "Type one number.")
    if not math.isfinite(value) or abs(value) > 1e18 or 0 < abs(value) < 1e-18:
        raise BadValue(
            f"{quote(cell)} is too large or too small to work with.", "Use another unit."
        )
    return value


def has_percent_sign(cell: Cell) -> bool:
    return isinstance(cell, Percent) or (isinstance(cell, str) and "%" in key(cell))


def number_in(cell: Cell) -> float | None:
    """The number that a cell holds, whatever unit is typed with it, or None."""
    if isinstance(cell, str):
        try:
            return split_number(cell)[0]
        except BadValue:
            return None
    return (
        float(cell) if isinstance(cell, float | int) and not isinstance(cell, bool | Date) else None
    )


def _typed_number(text: str, unit: str) -> float:
    if (clock := _CLOCK.fullmatch(shown(text))) and is_unit(unit) and conversion("h", unit) == 1:
        return int(clock[1]) + int(clock[2]) / 60 + float(clock[3] or 0) / 3600
    value, typed = split_number(text)
    if not typed or unit_key(typed) == unit_key(unit) or (not unit and typed in "$€£¥"):
        return value
    # A currency format puts its sign before amounts in thousands too, so "$1,200" under "$K" may be
    # 1,200 or 1.2.
    two_ways = typed in "$€£¥" and value and conversion(typed, unit) != 1
    if is_unit(typed) and is_unit(unit) and not two_ways and (factor := conversion(typed, unit)):
        return fifteen_digits(value * factor)
    expected = f"the column is in {unit}" if unit else "the column states no unit"
    raise BadValue(
        f"{quote(text)} is in {quote(typed)}, but {expected}.",
        "Type the number alone, in the same unit as the rest of the column.",
    )
