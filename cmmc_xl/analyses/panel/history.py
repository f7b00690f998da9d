"""Elicitation as the workshop sees it: every round, whether or not it can be used."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from cmmc_xl.analyses.core.experts import schema as e
from cmmc_xl.analyses.core.experts.answers import Answer, every_row
from cmmc_xl.analyses.core.experts.names import Panelist, roster
from cmmc_xl.analyses.core.experts.topics import looked_up
from cmmc_xl.analyses.core.experts.values import Values, values_of
from cmmc_xl.analyses.panel.anonymity import name_striker
from cmmc_xl.analyses.panel.ranking import rankers
from cmmc_xl.analyses.panel.schema import RANKING
from cmmc_xl.analyses.program.schema import RISKS, WBS
from cmmc_xl.cells.problems import Problems
from cmmc_xl.inputs.declare import TableSpec
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import BadValue, key, shown
from cmmc_xl.pages.page import TABLE_PREFIX


def with_topic(inputs: Inputs, answer: Answer) -> Answer:
    """One whose Item names no included row stays as it is."""
    with suppress(BadValue):
        return (answer.about.item and looked_up(inputs, answer)) or answer
    return answer


@once
def history(inputs: Inputs) -> list[Answer]:
    return [with_topic(inputs, answer) for answer in every_row(inputs) if answer.expert]


@once
def values_in(inputs: Inputs) -> dict[Answer, Values]:
    """Problems are left for a refresh to name."""
    return values_of(history(inputs), Problems())


def members(inputs: Inputs) -> list[Panelist]:
    """The roster or, with none, everyone who is named in Elicitation or who ranked."""
    if listed := roster(inputs):
        return [member for member in listed if not member.has_left]
    ranking = inputs.find(RANKING)
    names = [answer.expert for answer in history(inputs) if not answer.query]
    names += rankers(ranking) if ranking else []
    return [Panelist(name, (), (), False, 0) for name in _distinct(names)]


@once
def without_names(inputs: Inputs) -> Callable[[str], str]:
    """Strikes every name that a handout must not hold."""
    names = [answer.expert for answer in history(inputs)]
    names += [name for member in roster(inputs) for name in (member.name, *member.other_names)]
    for records in filter(None, map(inputs.find, (WBS, RISKS))):
        names += map(shown, records.as_typed(e.ROW_EXPERT))
    ranking = inputs.find(RANKING)
    names += ranking.other_headers() if ranking else []
    return cache(name_striker(_distinct(names)))


def _distinct(names: Iterable[str]) -> list[str]:
    """Each one's first spelling, in the order of their keys."""
    firsts: dict[str, str] = {}
    for name in names:
        firsts.setdefault(key(name), name)
    return [firsts[name] for name in sorted(firsts) if name]


def is_ours(inputs: Inputs, spec: TableSpec) -> bool:
    """Whether the table is our own Excel table, in our layout."""
    grid, records = inputs.grids.get(spec.name), inputs.find(spec)
    if grid is None or (records is not None and records.grid.original is not None):
        return False
    return grid.is_table and key(grid.anchor) == key(TABLE_PREFIX + spec.table)
