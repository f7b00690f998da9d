"""Strikes the owner's figures and any money from what experts read, as those would anchor them."""

import re
from collections import Counter
from collections.abc import Sequence

from cmmc_xl.analyses.core.experts.topics import Topic, topics
from cmmc_xl.analyses.core.money.schema import SPENT
from cmmc_xl.analyses.core.ranges.schema import CHANCE, RATE
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key, number_in

_STRUCK = "[figure]"
_POWERS = (-6, -3, 0, 2, 3, 6)
"""A figure may be quoted in thousands, in millions or in percent."""
_ROUNDED = 0.05
_DIGITS = r"\d(?:[\d,]*\d)?(?:\.\d+)?"
_CURRENCY = r"(?:usd|eur|gbp|dollars?|euros?)\b"
_MONEY_BEFORE = re.compile(rf"(?:[$£€¥]|\b{_CURRENCY})\s*$", re.I)
_MONEY_AFTER = re.compile(
    rf" ?(?:[kmb]|mn|bn|thousand|million|billion)? ?(?:[$£€¥](?!\d)|{_CURRENCY})", re.I
)
_PERCENT_AFTER = re.compile(r" ?(?:%|per ?cent\b)", re.I)
_WITH_A_SIGN = re.compile(rf"(?:(?<=[$£€¥])|(?<=[$£€¥] )){_DIGITS}|{_DIGITS}(?= ?[%$£€¥])")

_UNITS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_UNITS += " sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: n for n, word in enumerate(_UNITS.split(), 1)}
_VALUES |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SMALL = "|".join(_VALUES)
_SCALE = "hundred|thousand|million|billion"
_IN_A_NUMBER = f"{_SMALL}|{_SCALE}|half|quarters?|point|and|of|a"
_LARGE_IN_WORDS = re.compile(
    rf"\b(?:{_SMALL}|half|quarter|a)(?:[ -](?:{_IN_A_NUMBER})){{0,9}}"
    rf"[ -](?:{_SCALE})(?:(?: and)?[ -](?:{_SMALL}))*\b",
    re.I,
)
_NUMBER = re.compile(rf"{_DIGITS}|\b(?:{_SMALL})(?:[ -](?:{_SMALL}))?\b", re.I)


def without_figures(text: str, topic: Topic | None) -> str:
    """A note or a reason. It has no `topic` if it is about a factor."""
    text = _LARGE_IN_WORDS.sub(_STRUCK, text)
    if not _NUMBER.search(text):
        return text
    figures = _figures_of(topic) if topic else []

    def hidden(match: re.Match[str]) -> str:
        before = text[max(match.start() - 9, 0) : match.start()]
        is_money = _MONEY_BEFORE.search(before) or _MONEY_AFTER.match(text, match.end())
        return _STRUCK if is_money or _is_among(match, figures) else match[0]

    return _NUMBER.sub(hidden, text)


def _figures_of(topic: Topic) -> list[float]:
    row = topic.records
    figures = [topic.own, *(row.numbers(c)[0] for c in (*topic.columns.figures, CHANCE))]
    [rate], [spent] = row.numbers(RATE), row.numbers(SPENT)
    figures += [topic.own * (rate or 1), topic.own - (spent or 0)] if topic.own else []
    return [abs(figure) for figure in figures if figure]


def _is_among(number: re.Match[str], figures: Sequence[float]) -> bool:
    """A small number in words, as in "two of them", is not in thousands or millions."""
    powers: Sequence[int] = _POWERS
    if (value := number_in(number[0])) is None:
        value = sum(_VALUES.get(word, 0) for word in re.split("[ -]", number[0].casefold()))
        powers = [2] if _PERCENT_AFTER.match(number.string, number.end()) else [0]
    scaled = (figure * 10.0**power for figure in figures for power in powers)
    return any(abs(value - figure) <= _ROUNDED * figure for figure in scaled)


def _pattern(name: str) -> str:
    """What a name and its struck form have in common."""
    return key(_WITH_A_SIGN.sub(_STRUCK, name))


@once
def titles_on_forms(inputs: Inputs) -> dict[str, str]:
    """For each title that gives its row's figure away, as "Fee (8%)" does, what a form shows.

    One stays whole if only its figure tells it from another.
    """
    known = topics(inputs)
    counts = Counter(_pattern(known.name_of(topic)) for topic in known.all)
    found = {}
    for topic in (topic for topic in known.all if _WITH_A_SIGN.search(topic.title)):
        figures = _figures_of(topic)
        is_telling = any(_is_among(n, figures) for n in _WITH_A_SIGN.finditer(topic.title))
        if is_telling and counts[_pattern(known.name_of(topic))] == 1:
            found[topic.title] = _WITH_A_SIGN.sub(_STRUCK, topic.title)
    return found


def with_titles_on_forms(inputs: Inputs, text: str) -> str:
    for title, struck in titles_on_forms(inputs).items():
        text = text.replace(title, struck)
    return text


def item_in_full(inputs: Inputs, item: str) -> str:
    """What an Item on a form stands for, even if its figure has changed since."""
    if _STRUCK not in item:
        return item
    known = topics(inputs)
    names = [name for name in map(known.name_of, known.all) if _pattern(name) == _pattern(item)]
    return names[0] if len(names) == 1 else item
