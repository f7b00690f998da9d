"""The typed quantities that experts can be asked about, and how an Item names one."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Literal, TypeAlias

from cmmc_xl.analyses import FAMILIES
from cmmc_xl.analyses.core.experts import schema as t
from cmmc_xl.analyses.core.experts.answers import About, Answer, answers_in
from cmmc_xl.analyses.core.ranges.schema import RangeColumns
from cmmc_xl.cells.addresses import Area
from cmmc_xl.inputs.declare import Kind
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import BadValue, key, quote, shown, suggestion

QUANTITY = "quantity"
"""Stands for the unit of a figure that its row's Rate turns into money."""
TopicKey: TypeAlias = tuple[str, int, str]


def topic_key(records: Records, row: int, columns: RangeColumns) -> TopicKey:
    return records.spec.name, records.lines[row], columns.likely.header


def in_unit(words: str, unit: str) -> str:
    return f"{words}, in {unit}" if unit else words


@dataclass(frozen=True, eq=False)
class Topic:
    title: str
    """As results call it."""
    records: Records
    """A view of its one row."""
    columns: RangeColumns
    kind: Kind
    """What an answer must be."""
    wording: Callable[[], str]
    """What is asked for, such as "the cost of Airframe, in $K at FY2026 prices"."""
    own: float | None = None
    """The owner's figure."""
    unit: str = ""
    form: Literal["amount", "percent", "date"] = "amount"
    is_risk: bool = False
    source: str = ""
    """Its From, which leaves only its chance to ask about."""
    spellings: Sequence[str] = ()
    """Further names for it, the most exact first."""
    groups: Sequence[str] = ()
    """The names of the sums that it is in."""
    obstacle: str = ""
    """Why it takes no answers, and what to do instead."""
    yields: bool = False
    """Another table's row of the same name is this very amount."""
    priced: Callable[[], str] = str
    """Its unit with its prices, where those are known."""
    cells: Sequence[Area] = ()
    """Those of the workbook whose formulas give its figure."""
    spent: float = 0.0
    is_finished: bool = False

    @property
    def shown_unit(self) -> str:
        return {"percent": "%", "date": "date"}.get(self.form, self.unit)

    @property
    def terms(self) -> str:
        """What an answer is in. One that was given in anything else cannot be used."""
        return self.priced() or self.shown_unit

    @property
    def key(self) -> TopicKey:
        return topic_key(self.records, 0, self.columns)

    @property
    def qualified(self) -> str:
        return f"{self.records.spec.name}: {self.title}"


class Topics:
    def __init__(self, inputs: Inputs) -> None:
        finders = [(spec, name) for family in FAMILIES for spec, name in family.topics.items()]
        found = (resolve_name(name)(inputs) for spec, name in finders if inputs.find(spec))
        self.all: list[Topic] = [topic for each in found for topic in each]
        self._named = defaultdict[str, list[tuple[tuple[bool, int], Topic]]](list)
        for topic in self.all:
            for rank, name in enumerate([topic.qualified, topic.title, *topic.spellings]):
                self._named[key(name)].append(((topic.yields, rank), topic))
        tables = [records for spec, _ in finders if (records := inputs.find(spec)) is not None]
        self._left_out = {name for records in tables for name in _left_out(records)}

    def has(self, name: str) -> bool:
        return key(name) in self._named

    def find(self, text: str) -> Topic | None:
        """None for a row that is not included. Raises `BadValue` unless it names one row."""
        if key(text) in self._left_out and not self.has(text):
            return None
        # Inserting a row renumbers the codes, and leaves the names.
        uncoded = re.sub(r"^\S*\d\S*\s+", "", text)
        if not (named := self._named.get(key(text)) or self._named.get(key(uncoded))):
            hint = suggestion(text, (topic.title for topic in self.all))
            cause = f"{quote(text)} is no WBS row, risk, uncertain cell, learning curve or task."
            raise BadValue(cause, f"{hint}Use the code or the name that its own table gives it.")
        best = min(rank for rank, _ in named)
        first, *others = dict.fromkeys(topic for rank, topic in named if rank == best)
        if others:
            choices = " or ".join(quote(self.name_of(topic)) for topic in (first, others[0]))
            raise BadValue(f"{quote(text)} names more than one row.", f"Type {choices}.")
        return first

    def name_of(self, topic: Topic) -> str:
        """Its title, with its table if another has that too."""
        ranks = sorted(rank for rank, each in self._named[key(topic.title)] if each is not topic)
        is_first = not ranks or (topic.yields, 1) < ranks[0]
        return topic.title if is_first else topic.qualified


def _left_out(records: Records) -> Iterator[str]:
    for line in records.exclusions:
        names = records.line_names[line]
        yield from map(key, [*names, " ".join(names)])


@once
def topics(inputs: Inputs) -> Topics:
    return Topics(inputs)


def looked_up(inputs: Inputs, answer: Answer) -> Answer | None:
    """With its topic, or None if that is not included. Raises `BadValue`."""
    known, text = topics(inputs), answer.about.item
    if (topic := known.find(text)) is None:
        return None
    typed = answer.records.only([answer.row]).as_typed(t.ITEM)[0]
    if isinstance(typed, float) and "." in text and known.has(f"{text}0"):
        cause = f"This is a number, so it could mean {text} or {text}0."
        raise BadValue(cause, "Format the cell as Text and type it again.")
    return replace(answer, about=About(item=known.name_of(topic)), topic=topic)


@once
def item_answers(inputs: Inputs) -> list[Answer]:
    """Those on Items that can take them. A baseline may be run beside a WBS that lacks some."""
    found = []
    for answer in (answer for answer in answers_in(inputs) if answer.about.item):
        try:
            known = looked_up(inputs, answer)
            if known and known.topic and known.topic.obstacle and answer.cells:
                raise BadValue(f"{known.topic.title} takes no views.", known.topic.obstacle)
        except BadValue as bad:
            if not answer.records.grid.settled:
                answer.problem(t.ITEM, bad.cause, bad.remedy)
            continue
        if known and known.topic and known.topic.is_finished:
            answer.leave_out(f"{answer.about} is finished.")
        elif known:
            found.append(known)
            answer.records.substitute(t.ITEM, {answer.row: known.about.item})
        else:
            answer.leave_out(f"{answer.about} is not included.")
    return found


def is_named_in_answers(inputs: Inputs) -> Callable[..., bool]:
    """A test of whether any Item is one of some names, for a reader that topics rest on."""
    tables = filter(None, map(inputs.find, t.ANSWERS))
    items = {key(shown(cell)) for records in tables for cell in records.as_typed(t.ITEM)} - {""}
    return lambda *names: not items.isdisjoint(map(key, names))
