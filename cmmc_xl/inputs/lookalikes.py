"""Questions about columns that are not read, but look as if they would change the answer."""

import math
import re
from collections.abc import Iterable
from statistics import median

from cmmc_xl.inputs.answers import IGNORE
from cmmc_xl.inputs.declare import CLOSED, FRACTION, INCLUDE, Column
from cmmc_xl.inputs.grid import header_key, split_unit
from cmmc_xl.inputs.misspellings import fits
from cmmc_xl.inputs.owners import may_include_rate
from cmmc_xl.inputs.records import Records, parse
from cmmc_xl.inputs.typed import is_blank, key, quote, shown
from cmmc_xl.inputs.units import is_money, parse_unit
from cmmc_xl.inputs.years import mentions_period

_LOW = re.compile(r"\b(low|min|optimist|best|down|least|p ?(5|10|15|20)\b)", re.I)
_HIGH = re.compile(r"\b(high|max|pessimist|worst|up(per|side)|p ?(80|85|90|95)\b)", re.I)
_ONE_WAY = r"[%( ]*({})[%() ]*"
_MINUS = re.compile(_ONE_WAY.format("[-−–]|minus|below|less|down|under(run)?|decrease"), re.I)
_PLUS = re.compile(_ONE_WAY.format("[+]|plus|above|more|up|over(run)?|increase"), re.I)
_CHANCE = re.compile(
    r"\b(prob(?!lem)|likelih|chance|odds|occur|p ?\(|p[fo]?\b(?!&|\.))|wahrscheinlich|вероятн|概率",
    re.I,
)
_NO_CHANCE = re.compile(
    r"complet|done|progress|spent|share|weight|\bcv\b|rate|ratio|factor|conting|reserve|fee|tax|vat"
    r"|mark.?up|margin|overhead|burden|discount|escalat|inflat|growth|alloc|split|fte|util|slope"
    r"|learning|of total|variance|change|g&a|profit|qty|quantity|index|confidence|percentile",
    re.I,
)
_SPREAD = re.compile(r"±|\+/-|uncertain|spread|tolerance|\bst\w*\W*dev|\bsd\b|sigma|σ", re.I)
_INCLUSION = re.compile(r"(in )?(use|used|scope|active|counted|selected|enabled)\W*", re.I)
_MOST_COLUMNS = 100
_MOST_ROWS_AGREE = 0.8
_TIMES_MOST_LIKELY = 10

Numbers = dict[int, float]
"""A column's numbers, by row."""


def ask_about_unread_columns(records: Records) -> None:
    """For a table with a typed range or a probability, and no further columns of its own."""
    declared = {c.header: c for c in records.spec.columns if not (c.required or c.may_be_own)}
    chances = [column for column in declared.values() if column.kind.measure == "chance"]
    corners = [declared[name] for name in ("Min", "Most likely", "Max") if name in declared]
    if records.grid.settled or not (chances or len(corners) == 3):
        return
    titles = [title for title in records.other_headers() if not mentions_period(title)]
    columns = (Column(title, FRACTION, "") for title in titles[:_MOST_COLUMNS])
    unread = {c: _numbers(records, c) for c in columns if len(records.header.of(c)) == 1}
    likely = _numbers(records, corners[1]) if len(corners) == 3 else {}
    if likely:
        ranged = _ranged_rows(records, corners)
        idle = {c: v for c, v in unread.items() if v.keys() & likely and not v.keys() & ranged}
        if pair := _range_pair(idle, likely):
            _ask_about_range(records, pair, idle, declared, likely)
            unread = {column: values for column, values in unread.items() if column not in pair}
        if "Percent of" in declared:
            _ask_about_ends_in_percent(records, declared, likely)
        _ask_about_spreads(records, idle)
    if INCLUDE in records.spec.columns and not records.has(INCLUDE):
        _ask_about_inclusion(records, unread)
        if any(c.required and c.kind.measure == "chance" for c in records.spec.columns):
            _ask_about_closed_risks(records, unread)
            _ask_about_opportunities(records, unread, likely)
    if likely and "Rate" in declared:
        _ask_about_rate(records, declared["Rate"], corners[1])
        if not records.has(declared["Rate"]):
            _ask_about_units(records, unread, likely, declared["Rate"])
    for chance in chances:
        given = _numbers(records, chance)
        for column, values in unread.items():
            if _are_chances(records, column, values, likely) and not values.keys() & given.keys():
                cause = f"{quote(column.header)} is not read, but looks like a column of chances."
                ask_to_map(records, cause, {chance: column})


def _numbers(records: Records, column: Column) -> Numbers:
    return {row: value for row, value in enumerate(records.numbers(column)) if value is not None}


def _ranged_rows(records: Records, corners: list[Column]) -> set[int]:
    ends = [corners[2], *(column for column in records.spec.columns if column.header == "Above")]
    return {row for column in ends for row in _numbers(records, column)}


def _ask_about_spreads(records: Records, unread: Iterable[Column]) -> None:
    for column in (column for column in unread if _SPREAD.search(column.header)):
        records.problems.add(
            records.where_header(column),
            f"{quote(column.header)} is not read, so these rows would be fixed costs.",
            "If it is a percentage either way, map both Below and Above to it in Sources. "
            "If not, give Min and Max, or do without it. "
            + records.how_to_answer([IGNORE], column=column),
        )


def _ask_about_inclusion(records: Records, unread: Iterable[Column]) -> None:
    for column in (column for column in unread if _INCLUSION.fullmatch(column.header)):
        cells = records.peek(column)
        if fits(INCLUDE, cells) and not all(parse(INCLUDE, cell) for cell in cells):
            cause = f"{quote(column.header)} is not read, but seems to say which rows count."
            ask_to_map(records, cause, {INCLUDE: column})


def _ask_about_closed_risks(records: Records, unread: Iterable[Column]) -> None:
    for column in unread:
        if closed := [cell for cell in records.peek(column) if key(shown(cell)) in CLOSED]:
            cause = (
                f"{quote(column.header)} is not read, so a risk that is {quote(closed[0])} would "
                "count. It seems to say which risks do."
            )
            ask_to_map(records, cause, {INCLUDE: column})


def _ask_about_opportunities(records: Records, unread: Iterable[Column], likely: Numbers) -> None:
    for column in unread:
        kinds = [key(shown(cell)) for cell in records.peek(column)]
        if any(kinds[row] == "opportunity" and amount > 0 for row, amount in likely.items()):
            records.problems.add(
                records.where_header(column),
                f"{quote(column.header)} is not read, so an opportunity would add to the cost.",
                "Type a saving as a negative amount. If these are costs, say so. "
                + records.how_to_answer([IGNORE], column=column),
            )


def _ask_about_units(
    records: Records, unread: Iterable[Column], likely: Numbers, rate: Column
) -> None:
    """A column that gives each row's amount its own currency or multiple."""
    for column in unread:
        cells = records.peek(column)
        texts = (shown(cells[row]) for row in likely if isinstance(cells[row], str))
        units = {parse_unit(text): text for text in texts if is_money(text)}
        if len(units) > 1:
            one, other, *_ = map(quote, units.values())
            records.problems.add(
                records.where_header(column),
                f"{quote(column.header)} is not read, so {one} would be added to {other}.",
                f"Give each row the {rate.header} that converts it, on your sheet or on Added "
                "columns. If the amounts are in one unit already, say so. "
                + records.how_to_answer([IGNORE], column=column),
            )


def _ask_about_rate(records: Records, rate: Column, likely: Column) -> None:
    """In a table of quantities, rates and amounts, the amount has been multiplied already."""
    rates, amounts = _numbers(records, rate), _numbers(records, likely)
    is_rated = any(value not in (0, 1) and amounts.get(row) for row, value in rates.items())
    if not is_rated or header_key(rate.header) in records.header.renames:
        return
    indexes = (records.header.of(column)[0] for column in (rate, likely))
    are_money = all(is_money(records.stated_unit(column)) for column in (rate, likely))
    if are_money or may_include_rate(records.spec, records.grid, records.header, *indexes):
        title = quote(records.title(rate))
        records.problems.add(
            records.where_header(rate),
            f"{title} would multiply {quote(records.title(likely))}, which seems to include it.",
            f"If it does, say so. {records.how_to_answer([IGNORE], column=rate)} If it should "
            f"multiply it, map Rate to {title} in Sources.",
        )


def _range_pair(unread: dict[Column, Numbers], likely: Numbers) -> tuple[Column, Column] | None:
    """Two columns that look like the low and the high end of a range."""
    signed = ([c for c in unread if sign.fullmatch(c.header)] for sign in (_MINUS, _PLUS))
    if pair := next(zip(*signed, strict=False), None):
        return pair[0], pair[1]
    lows = [c for c, values in unread.items() if _LOW.search(c.header) or _side(values, likely) < 0]
    highs = [c for c, v in unread.items() if _HIGH.search(c.header) or _side(v, likely) > 0]
    # So is a pair such as -10% and +30%.
    if downs := [c for c, v in unread.items() if -1 < min(v.values()) < 0 >= max(v.values())]:
        lows += downs
        highs += [c for c, v in unread.items() if min(v.values()) >= 0 < max(v.values()) <= 3]
    return next(((low, high) for low in lows for high in highs if low is not high), None)


def _ask_about_range(
    records: Records,
    pair: tuple[Column, Column],
    unread: dict[Column, Numbers],
    declared: dict[str, Column],
    likely: Numbers,
) -> None:
    low, high = pair
    cause = f"{quote(low.header)} and {quote(high.header)} are not read, but look like a range "
    highs = unread[high]
    are_ends = all(highs[row] >= likely[row] for row in highs.keys() & likely)
    are_shares = "%" in high.header or not (are_ends or _side(highs, likely) > 0)
    if are_shares and "Below" in declared:
        cause += "in percent below and above Most likely."
        ask_to_map(records, cause, {declared["Below"]: low, declared["Above"]: high})
    else:
        cause += "around Most likely."
        ask_to_map(records, cause, {declared["Min"]: low, declared["Max"]: high})


def _ask_about_ends_in_percent(
    records: Records, declared: dict[str, Column], likely: Numbers
) -> None:
    """Beside an amount, "Low %" may be the percentage below it or the percentage of it."""
    low, high = declared["Min"], declared["Max"]
    if not all("%" in split_unit(records.title(end))[1] for end in (low, high)):
        return
    bases = records.peek(declared["Percent of"])
    if any(is_blank(bases[row]) for row in likely.keys() & _numbers(records, high)):
        lower, upper = quote(records.title(low)), quote(records.title(high))
        records.problems.add(
            records.where_header(low),
            f"{lower} and {upper} are percentages, but Most likely is an amount.",
            f"If 10% means 10% less or more, map Below to {lower} and Above to {upper} in Sources. "
            "If not, give Min and Max as amounts, or fill in Percent of.",
        )


def _side(values: Numbers, likely: Numbers) -> int:
    """-1 for a column that keeps somewhat below the most likely values, 1 above, and else 0."""
    ratios = [1 + (v - likely[r]) / abs(likely[r]) for r, v in values.items() if likely.get(r)]
    if not ratios or not 1 / _TIMES_MOST_LIKELY <= median(ratios) <= _TIMES_MOST_LIKELY:
        return 0
    below, above = sum(ratio < 1 for ratio in ratios), sum(ratio > 1 for ratio in ratios)
    if max(below, above) < _MOST_ROWS_AGREE * (below + above) or below == above:
        return 0
    return -1 if below > above else 1


def _are_chances(records: Records, column: Column, values: Numbers, likely: Numbers) -> bool:
    if _CHANCE.search(column.header):
        cells = [shown(cell) for cell in records.peek(column) if not is_blank(cell)]
        rated = bool(cells) and all(len(cell.split()) <= 3 for cell in cells)
        return rated and all(0 <= value <= 100 for value in values.values())
    signed = ["%" in shown(cell) + column.header for cell in records.peek(column)]
    shares = [v / 100 if signed[row] and v > 1 else v for row, v in values.items()]
    is_other = _NO_CHANCE.search(column.header) or _SPREAD.search(column.header)
    if is_other or not any(0 < share < 1 for share in shares):
        return False
    of_amounts = {round(v / likely[row], 12) for row, v in values.items() if likely.get(row)}
    is_split = len(shares) > 2 and math.isclose(sum(shares), 1, abs_tol=0.005)
    in_proportion = len(shares) > 2 and len(of_amounts) == 1
    # Chances are typed judgments, where a ratio that was calculated has many digits.
    is_typed = 2 * sum(round(share, 3) == round(share, 9) for share in shares) > len(shares)
    return is_typed and all(0 <= share <= 1 for share in shares) and not (is_split or in_proportion)


def ask_to_map(records: Records, cause: str, mapping: dict[Column, Column]) -> None:
    """Ask whether unread columns are ours. `mapping` leads from each of ours to the user's."""
    first, *others = (theirs.header for theirs in mapping.values())
    maps = " and ".join(f"{ours.header} to {quote(c.header)}" for ours, c in mapping.items())
    remedy = f"If so, map {maps} in Sources. If not, say that it is your own. "
    remedy += records.grid.answers.how_to(records.spec.name, first, "", [IGNORE])
    remedy += "".join(f" Do the same for {quote(header)}." for header in others)
    records.problems.add(records.where_header(next(iter(mapping.values()))), cause, remedy)
