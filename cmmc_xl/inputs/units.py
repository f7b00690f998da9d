"""Units as headers and settings spell them, and conversion between them."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple


class Unit(NamedTuple):
    measures: str
    """What it measures, such as "mass" or a currency. It is blank for a bare "thousands"."""
    size: float


def _spellings(table: dict[str, Unit]) -> dict[str, Unit]:
    return {word: unit for words, unit in table.items() for word in words.split()}


_POUND, _FOOT = 0.45359237, 0.3048
_PHYSICAL = _spellings(
    {
        "kg kilogram": Unit("mass", 1),
        "g gram": Unit("mass", 1e-3),
        "t tonne metricton": Unit("mass", 1e3),
        "lb lbm pound": Unit("mass", _POUND),
        "klb": Unit("mass", 1e3 * _POUND),
        "oz": Unit("mass", _POUND / 16),
        "m meter metre": Unit("length", 1),
        "km": Unit("length", 1e3),
        "cm": Unit("length", 1e-2),
        "mm": Unit("length", 1e-3),
        "ft foot feet": Unit("length", _FOOT),
        "in inch inche": Unit("length", _FOOT / 12),
        "mi mile": Unit("length", 5280 * _FOOT),
        "nmi": Unit("length", 1852),
        "m2 sqm": Unit("area", 1),
        "ft2 sqft": Unit("area", _FOOT**2),
        "m3": Unit("volume", 1),
        "ft3 cuft": Unit("volume", _FOOT**3),
        "w watt": Unit("power", 1),
        "kw": Unit("power", 1e3),
        "mw": Unit("power", 1e6),
        "gw": Unit("power", 1e9),
        "hp": Unit("power", 745.699872),
        "kn": Unit("force", 1e3),
        "lbf": Unit("force", _POUND * 9.80665),
        "loc sloc": Unit("code", 1),
        "kloc ksloc": Unit("code", 1e3),
        "fp functionpoint": Unit("function points", 1),
        # Offices disagree on the hours in a day, a week and a month, so those do not convert.
        "h hr hour": Unit("hours", 1),
        "khr khour": Unit("hours", 1e3),
        "minute": Unit("hours", 1 / 60),
        "day": Unit("days", 1),
        "week wk": Unit("weeks", 1),
        "month mo pm": Unit("months", 1),
        "year yr": Unit("months", 12),
    }
)
_CURRENCIES = {
    "$": r"us\$|\$us|\$|usd|dollars?",
    "€": r"€|euros?|eur",
    "£": r"£|gbp",
    "¥": r"¥|jpy|yen",
    "inr": r"₹|inr",
    "krw": r"₩|krw",
    "cny": r"cny|rmb",
    **{code: rf"{code}\$?" for code in ("cad", "aud", "nzd", "sgd", "hkd", "twd", "brl", "mxn")},
    **{code: code for code in ("chf", "sek", "nok", "dkk", "czk", "huf", "uah", "zar", "thb")},
}
_DOLLARS = {"c": "cad", "ca": "cad", "can": "cad", "a": "aud", "au": "aud", "nz": "nzd"}
_DOLLARS |= {"s": "sgd", "hk": "hkd", "nt": "twd", "r": "brl", "mx": "mxn"}
_WHOSE_DOLLAR = re.compile(rf"(?<![a-z&])({'|'.join(_DOLLARS)})\$")
_US_DOLLAR = re.compile(r"us ?\$|\$ ?us", re.I)
_DOUBTFUL_CURRENCIES = [
    *("pln", "ron", "ils", "aed", "sar", "qar", "myr", "idr", "rub", "tl", "kr", "zł", "rs"),
    *("won", "yuan", "reais"),
    *("pounds?", "sterling", "francs?", "kron(?:or|er)", "rupees?", "pesos?", "rands?"),
]
"""Each may mean something else, as SAR and ILS do in a defense program, or several currencies."""
_CURRENCY_WORDS = re.compile(
    rf"(?<![a-z])[kmb]?(?:{'|'.join([*_CURRENCIES.values(), *_DOUBTFUL_CURRENCIES])}|money)"
    r"(?:[kmb]|mn|bn)?(?![a-z])",
    re.I,
)
_MULTIPLES = {
    1e3: r"k|t|tsd|thousands?|000s?|x?1000s?",
    1e5: r"lakhs?",
    1e6: r"m|mm|mn|mil|mio|millions?|000000s?",
    1e7: r"crores?",
    1e9: r"b|bn|mrd|billions?",
}
_PRICES = re.compile(
    r"(?<![a-z])(?:(?:by|fy|cy|ty|cp) ?(?:\d{4}|\d{2})?(?![a-z\d])|(?<![\d,])(?:19|20)\d\d(?!\d)"
    r"|(?:constant|current|real|nominal|base.year|then.year|prices|in|of)(?![a-z]))"
)
_WHOSE_TIME = re.compile(r"^(?:person|man|staff|labou?r|work)(?=[a-z])")
_PUNCTUATION = re.compile(r"[\s.,'\u2019_^-]")


@lru_cache(maxsize=1024)
def parse_unit(text: str) -> Unit | None:
    """A unit, or None for anything that we do not know: a header's brackets may hold any remark."""
    plain = unicodedata.normalize("NFKC", text[:100]).strip()
    if plain in ("M", "MM"):  # In lower case these are lengths.
        return Unit("", 1e6)
    word = _WHOSE_TIME.sub("", _PUNCTUATION.sub("", plain.casefold()))
    if unit := _PHYSICAL.get(word) or _PHYSICAL.get(word.removesuffix("s")):
        return unit
    bare = _bare(plain)
    if size := _multiple(bare):
        return Unit("", size)
    return _money(bare, _CURRENCIES)


def _bare(text: str) -> str:
    """Money without its prices and its punctuation, such as "cadk" for "BY24 C$ K"."""
    named = _WHOSE_DOLLAR.sub(lambda match: _DOLLARS[match[1]], text.casefold())
    return _PUNCTUATION.sub("", _PRICES.sub("", named))


def _multiple(bare: str) -> float | None:
    return next((size for size, words in _MULTIPLES.items() if re.fullmatch(words, bare)), None)


def _money(bare: str, currencies: Mapping[str, str]) -> Unit | None:
    for currency, spelling in currencies.items():
        rest, found = re.subn(spelling, "", bare)
        if found and (size := _multiple(rest) if rest else 1):
            return Unit(currency, size)
    return None


def is_unit(text: str) -> bool:
    return parse_unit(text) is not None


def is_money(text: str) -> bool:
    """Whether it is a currency, or a multiple of one, that we can convert."""
    unit = parse_unit(text)
    return unit is not None and unit.measures in _CURRENCIES


def has_prices(text: str) -> bool:
    """Whether amounts in this unit are inflated: it names a currency, or no measure at all."""
    unit = parse_unit(text.upper() if text.strip() in ("m", "mm") else text)  # Millions.
    measures_nothing = not _PRICES.sub("", text.casefold()).strip(" ,") or (
        unit and not unit.measures
    )
    has_currency_sign = any(unicodedata.category(letter) == "Sc" for letter in text)
    return bool(
        measures_nothing or is_money(text) or has_currency_sign or _CURRENCY_WORDS.search(text)
    )


def without_prices(unit: str) -> str:
    """The unit without its prices, such as "$K" for "BY2026 $K". Results state their own."""
    names_prices = is_money(unit) and re.search(
        r"\d\d(?<!00)|20[0-9]0|(?<![a-z])ty|then", unit, re.I
    )
    return re.sub(_PRICES.pattern, "", unit, flags=re.I).strip(" ,") if names_prices else unit


def names_only_prices(unit: str) -> bool:
    """Whether it is like "Then-year dollars", which says nothing of thousands or millions."""
    parsed = parse_unit(unit)
    return parsed is not None and parsed.size == 1 and bool(_PRICES.search(unit.casefold()))


def conversion(source: str, target: str) -> float | None:
    """What turns an amount in `source` into one in `target`.

    It is 1 where either is blank or unknown, and None where they measure different things, as
    hours and dollars or dollars and euros do.
    """
    old, new = _beside(source, target), _beside(target, source)
    if old is None or new is None:
        return 1.0
    # Beside money, "m" is millions and no length.
    if is_money(target) and source.strip() == "m":
        old = Unit("", 1e6)
    if old.measures and new.measures and old.measures != new.measures:
        return None
    return old.size / new.size


@lru_cache(maxsize=1024)
def _beside(text: str, other: str) -> Unit | None:
    """A unit, as far as the one that it is compared with settles what it means."""
    unit, others = parse_unit(text), parse_unit(other)
    if unit is None:
        unit, others = _doubtful_money(text), _doubtful_money(other)
        is_shared = unit and others and unit.measures == others.measures
        return unit if unit and (unit.size > 1 or is_shared) else None
    # Beside "C$", a plain "$" is that dollar too.
    is_any_dollar = unit.measures == "$" and "$" in text and not _US_DOLLAR.search(text)
    if is_any_dollar and others and "$" in other:
        return unit._replace(measures=others.measures)
    return unit


def _doubtful_money(text: str) -> Unit | None:
    return _money(_bare(text[:100]), {word: word for word in _DOUBTFUL_CURRENCIES})
