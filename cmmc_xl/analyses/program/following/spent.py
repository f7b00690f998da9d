"""What the owner's columns say that each line item, and each sum, has spent."""

import math
from typing import NamedTuple

from cmmc_xl.analyses.core.money.kinds import is_dash
from cmmc_xl.analyses.core.money.periods import is_prior
from cmmc_xl.analyses.core.money.stated import prices_in
from cmmc_xl.analyses.program.following.captions import Captions
from cmmc_xl.analyses.program.following.items import CostItem
from cmmc_xl.analyses.program.following.years import by_period
from cmmc_xl.cells.values import Cell
from cmmc_xl.formulas.sheet import Place
from cmmc_xl.inputs.grid import split_unit
from cmmc_xl.inputs.typed import is_blank, key, number_in, shown
from cmmc_xl.inputs.units import conversion, is_money, names_only_prices

_NOTHING = ("n/a", "na", "none", "nil", "tbd")


class SpentCell(NamedTuple):
    place: Place
    amount: Cell
    """In the unit of the total. Text with words in it is kept, for the WBS's reader to judge."""
    prices: str = ""
    """Those that its header names."""


def spent_beside(captions: Captions, item: CostItem, unit: str, through: int) -> SpentCell | None:
    """The amounts in its row that are headed as actuals, unless its closed years have them.

    `unit` is the total's, and `through` is the last closed year or 0.
    """
    sheet, row, own = item.place
    weight, parts = item.cells[0][1], dict(item.parts)
    headers = captions.periods(sheet, captions.header_row(item.place)).items()
    actuals = {(sheet, row, column): period for column, period in headers if period.is_actual}
    actuals = {place: p for place, p in actuals.items() if "%" not in captions.header(place)}
    if own in (place[2] for place in actuals) and len(item.cells) == 1:
        return None  # The total is one of actuals, and so no estimate of work under way.
    years = by_period(captions, item)
    if item.children:
        actuals = {place: p for place, p in actuals.items() if not (p.is_dated or p in years)}
    elif any(p.is_actual and (p.year or 0) > through and amount for p, amount in years.items()):
        closed = (amount for period, amount in years.items() if period.is_closed(through))
        return SpentCell(next(iter(actuals), item.place), math.fsum(closed))
    elif years:
        actuals = {place: period for place, period in actuals.items() if place not in parts}
    to_date = [place for place, period in actuals.items() if not period.is_dated]
    to_date.sort(key=lambda place: is_prior(actuals[place].name))
    places = [place for place in actuals if place in parts] or to_date[:1] or [*actuals]
    filled = [place for place in places if _has_anything(captions.cell(*place))]
    if not filled:
        return None
    if worded := [place for place in filled if _has_words(captions.cell(*place))]:
        return SpentCell(worded[0], captions.cell(*worded[0]))
    stated = split_unit(captions.header(filled[0]))[1]
    if weight == 1 and is_money(stated) and not names_only_prices(stated):
        weight = conversion(stated, unit) or 1.0
    amounts = (parts.get(p, weight) * (number_in(captions.cell(*p)) or 0.0) for p in filled)
    # A column for one year's actuals leaves out the closed years before it.
    covered = {actuals[place].year if actuals[place].is_dated else None for place in filled}
    earlier = (x for p, x in years.items() if p.is_closed(through) and p.year not in covered)
    past = 0.0 if None in covered else math.fsum(earlier)
    return SpentCell(filled[0], past + math.fsum(amounts), prices_in(stated))


def _has_anything(cell: Cell) -> bool:
    return not (is_blank(cell) or is_dash(cell) or key(shown(cell)) in _NOTHING)


def _has_words(cell: Cell) -> bool:
    return number_in(cell) is None or (isinstance(cell, str) and any(map(str.isalpha, cell)))
