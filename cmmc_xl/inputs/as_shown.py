"""A number means what its cell shows, in the unit of its header."""

import math
import re
from decimal import Decimal

from cmmc_xl.cells.formats import display
from cmmc_xl.cells.values import Cell, Percent, fifteen_digits
from cmmc_xl.inputs.declare import Kind
from cmmc_xl.inputs.typed import number_in
from cmmc_xl.inputs.units import conversion, is_money, is_unit, parse_unit

_HOURS_IN_A_DAY = 24
_MULTIPLE = re.compile(r'[0#,] ?(?:\\ )?(?:" ?(K|k|M|MM|B|bn)"|\\([KkMB]))')
_CURRENCY = re.compile(r"(?<!\[)\$|[€£¥]")


def as_shown(cell: Cell, code: str, kind: Kind, unit: str) -> Cell:
    """The number that a cell shows, where its format `code` makes that another than it holds."""
    if code == "General" or not isinstance(cell, float):
        return cell
    form = display(code)
    if form.literal_percent and kind.measure != "amount":
        return Percent(f"{cell / 100:.15g}")
    if form.duration and is_unit(unit) and (factor := conversion("hours", unit)):
        return fifteen_digits(cell * _HOURS_IN_A_DAY * factor)
    # The format 0.0"M" shows millions, whatever the header says.
    if is_money(unit) and (multiple := _MULTIPLE.search(code)):
        factor = conversion(multiple[1] or multiple[2], unit) or 1
        return cell if factor == form.divisor else fifteen_digits(cell / form.divisor * factor)
    # Whole dollars that a format shows as thousands, under a header that says "$K".
    if form.divisor > 1 and (stated := parse_unit(unit)) and stated.size == form.divisor:
        return cell / form.divisor
    return cell


def currency_sign(code: str) -> str:
    """The one that a format shows, if any."""
    return sign[0] if (sign := _CURRENCY.search(code)) else ""


def rounding(cell: Cell, code: str, value: float | None) -> float:
    """Half a unit of the last digit that a cell shows. It was read as `value`."""
    if (held := number_in(cell)) is None or not math.isfinite(held):
        return 0.0
    form = display(code)
    if form.decimals is None or isinstance(cell, str):
        step = 10.0 ** min(int(Decimal(f"{held:.15g}").as_tuple().exponent), 0)
    else:
        step = 10.0**-form.decimals * form.divisor
    rescaled = abs(value / held) if held and value and not isinstance(cell, str) else 1
    return step / 2 * rescaled
