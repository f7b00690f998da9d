"""The money that a total is in, by the words and the format around it."""

import re

from cmmc_xl.analyses.core.money.stated import THEN_YEAR, is_escalation, prices_in, prices_in_title
from cmmc_xl.analyses.program.following.captions import Captions
from cmmc_xl.analyses.program.following.items import CostItem
from cmmc_xl.analyses.program.following.years import by_period
from cmmc_xl.formulas.sheet import area_of
from cmmc_xl.inputs.as_shown import currency_sign
from cmmc_xl.inputs.grid import split_unit
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.units import has_prices, is_money, without_prices

_SCALED_MONEY = re.compile(r"[,:;(] *([$€£¥][KMB]) *(?=[,:;()]|$)", re.I)


def unit_of(inputs: Inputs, captions: Captions, total: CostItem, by_format: bool) -> str:
    """A format's sign says nothing of thousands, so it counts only `by_format`."""
    for text in _words_around(captions, total):
        phrases = _SCALED_MONEY.findall(text)
        if unit := next(
            filter(_is_currency, (text.strip("() "), split_unit(text)[1], *phrases)), None
        ):
            return " ".join(_bare(unit, prices_of(captions, total)).split())
    assert inputs.host
    [[code]] = inputs.host.number_formats(area_of(total.place))
    return currency_sign(code) if by_format else ""


def _bare(unit: str, prices: str) -> str:
    """`prices` go with the table, so the unit keeps only a mark of then-year money."""
    own = prices_in(unit)
    if not (own and prices):
        return unit
    bare = without_prices(unit)
    if own == prices == THEN_YEAR:
        return f"{THEN_YEAR}{bare}" if "," in unit and bare != unit else unit
    return bare


def _is_currency(text: str) -> bool:
    return is_money(text) or (len(text) == 3 and text.isalpha() and has_prices(text))


def prices_of(captions: Captions, total: CostItem) -> str:
    """By the nearest words that name any, unless it adds its own escalation year by year."""
    for item in total.leaves():
        if is_escalation(captions.label(item.place)) and len(by_period(captions, item)) > 1:
            return THEN_YEAR
    return next(filter(None, map(prices_in_title, _words_around(captions, total))), "")


def _words_around(captions: Captions, total: CostItem) -> list[str]:
    """Its label, its header, its first row's header, and the sheet's titles."""
    places = [total.place, *(item.place for item in total.children[:1] if item.cells[0][1] == 1)]
    texts = [captions.of_total(total.place), *map(captions.header, places)]
    return texts + captions.titles(total.place[0], total.place[1])
