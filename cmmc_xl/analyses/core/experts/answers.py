"""The rows of Elicitation: who said what, of what, and which of their answers count."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

from cmmc_xl.analyses.core.experts import schema as t
from cmmc_xl.analyses.core.experts.names import may_be_one_person, roster_names
from cmmc_xl.analyses.core.phrases import counted
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.answers import INCLUDE_ROW
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import is_blank, key, quote, shown, suggestion

if TYPE_CHECKING:
    from cmmc_xl.analyses.core.experts.topics import Topic

_PART = "(range|size|cost|impact|chance|probability)"
_WITHDRAWS = re.compile(
    r"(^|[.,;:!?\n]|\b(so|and|but)\b)\W*"
    r"((please|i|we|my|answer|is|am|have|now|hereby|must|will|want|wish|would|like|to|d)\W+)*"
    r"((withdraw(n|ing|al)?|retract(ed)?|abstain)(\s*($|[^\w\s])|\s+(it|this|that|my|our)\b|"
    r"\s+((the|earlier|previous)\s+)*(answer|estimate|view|numbers)|"
    rf"\s+((only|just)\s+)?(the\s+{_PART}\b|{_PART}(\s+only)?\s*($|[^\w\s])))|"
    r"take (it|this|that) back)",
    re.I,
)
"""As said of one's own answer, and not as in "the customer may withdraw the requirement"."""


class About(NamedTuple):
    """A question. Those of its parts that do not apply are empty."""

    factor: str = ""
    when: str = ""
    item: str = ""
    project: str = ""

    @property
    def key(self) -> "About":
        return About(*map(key, self))

    def __str__(self) -> str:
        if self.project:
            return f"{self.factor} in {self.project}"
        return f"{self.factor}, with {self.when}" if self.when else self.factor or self.item


@dataclass(frozen=True, eq=False)
class Answer:
    """A row of Elicitation or of a form."""

    expert: str
    about: About
    round: int
    cells: Mapping[Column, Cell]
    """Those of `ENTRIES` that it fills in, as typed."""
    rationale: str
    records: Records
    row: int
    query: str = ""
    unit: str = ""
    """That in which an Item was asked for, with its prices."""
    topic: "Topic | None" = None
    """What its Item names, once that has been looked up."""

    @property
    def question(self) -> tuple[str, About]:
        return key(self.expert), self.about.key

    @property
    def says_withdraw(self) -> bool:
        return bool(_WITHDRAWS.search(self.rationale))

    @property
    def is_withdrawal(self) -> bool:
        return not self.cells and self.says_withdraw

    @property
    def history(self) -> str:
        """Blank unless it came from a form."""
        return shown(self.records.only([self.row]).peek(t.HISTORY)[0])

    @property
    def is_vouched_for(self) -> bool:
        """Whether the analyst has said that its numbers are meant, however odd."""
        if self.records.grid.settled:
            return True
        said = self.records.row_answers.get(self.records.lines[self.row])
        return said == INCLUDE_ROW or t.QUERIED in self.history

    @property
    def how_to_vouch(self) -> str:
        how = self.records.grid.answers.how_to(
            self.records.spec.name, "", self.expert, [INCLUDE_ROW]
        )
        return f"If it is meant, say so. {how}"

    def where(self, column: Column) -> Area | str:
        return self.records.where(self.row, column)

    def problem(self, column: Column, cause: str, remedy: str) -> None:
        self.records.problem(self.row, column, cause, remedy)

    def leave_out(self, reason: str) -> None:
        self.records.without({self.row: reason})


def read_answers(records: Records, expert: str = "", number: int = 1) -> list[Answer]:
    """Every row. A form gives its `expert` and its round's `number` once, for all its rows."""
    experts = [expert] * len(records) if expert else map(shown, records.cells(t.EXPERT))
    rounds = [number] * len(records) if expert else records.column(t.ROUND)
    naming = (map(shown, records.cells(c)) for c in (t.RATED, t.WHEN, t.ITEM, t.RATED_PROJECT))
    entries = zip(*map(records.as_typed, t.ENTRIES), strict=True)
    texts = (map(shown, records.cells(column)) for column in (t.RATIONALE, t.QUERY, t.FORM_UNIT))
    rows = zip(experts, zip(*naming, strict=True), rounds, entries, *texts, strict=True)
    found = []
    for row, (who, (factor, when, item, project), n, typed, why, query, unit) in enumerate(rows):
        # Beside a factor, a column Item or Probability is the user's own.
        about = About(factor, when, "", project) if factor else About(item=item)
        wanted = [t.RATING] if about.project else t.CORNERS if factor else t.ENTRIES[:-1]
        cells = dict(zip(t.ENTRIES, typed, strict=True))
        filled = {column: cells[column] for column in wanted if not is_blank(cells[column])}
        found.append(Answer(who, about, n or 0, filled, why, records, row, query, unit))
    return found


@once
def every_row(inputs: Inputs) -> list[Answer]:
    """With those that are queried, or have no numbers. Experts have their names from the roster."""
    tables = filter(None, map(inputs.find, t.ANSWERS))
    rows = [answer for records in tables for answer in read_answers(records)]
    names = roster_names(inputs) if rows else {}
    return [replace(a, expert=names[key(a.expert)]) if key(a.expert) in names else a for a in rows]


@once
def answers_in(inputs: Inputs) -> list[Answer]:
    """The rows that say anything. Problems with the experts' names are noted."""
    found, queried = [], []
    for answer in every_row(inputs):
        if answer.query:
            queried.append(answer)
            answer.leave_out(f"It has a query: {answer.query}")
        elif answer.cells or (answer.rationale and str(answer.about) and answer.expert):
            found.append(answer)
        elif is_blank(answer.records.only([answer.row]).peek(t.WEIGHT)[0]):
            about = str(answer.about)
            answer.leave_out(f"No answer on {about}." if about else "No answers yet.")
    last = {a.question: a.round for a in sorted(found, key=lambda a: a.round) if a.cells}
    if queried := [a for a in queried if a.round >= last.get(a.question, 0)]:
        inputs.cautions[
            f"{counted(len(queried), 'answer')} from forms cannot be used until corrected. See "
            f"{t.QUERY.header}, first at {queried[0].where(t.QUERY)}."
        ] = None
    column_of(found, t.EXPERT)
    for answer in (answer for answer in found if not str(answer.about)):
        answer.problem(t.RATED, "Factor is blank.", "Fill in Factor or Item.")
    _check_names(inputs, found)
    return [answer for answer in found if answer.expert and str(answer.about)]


def by_table(answers: Iterable[Answer]) -> Iterator[tuple[Records, list[Answer]]]:
    """Each with a view of just their rows, which the table's other rows do not bear on."""
    tables = defaultdict[Records, list[Answer]](list)
    for answer in answers:
        tables[answer.records].append(answer)
    return ((records.apart(a.row for a in own), own) for records, own in tables.items())


def column_of(answers: Sequence[Answer], column: Column) -> list[Any]:
    values: dict[Answer, Any] = {}
    for records, own in by_table(answers):
        values |= zip(own, records.column(column), strict=True)
    return [values[answer] for answer in answers]


def _check_names(inputs: Inputs, answers: Sequence[Answer]) -> None:
    firsts = {key(a.expert): a for a in reversed(answers) if a.expert}
    if len(firsts) > t.MAX_EXPERTS:
        cause = f"There are {len(firsts)} experts, and the limit is {t.MAX_EXPERTS}."
        inputs.problems.add(answers[0].records.where_header(), cause, "Use a smaller panel.")
        inputs.problems.raise_any()
    if not answers or all(answer.records.grid.settled for answer in firsts.values()):
        return
    if names := roster_names(inputs):
        for answer in (answer for name, answer in firsts.items() if name not in names):
            answer.problem(
                t.EXPERT,
                f"{quote(answer.expert)} is not on the {t.ROSTER.name}.",
                f"{suggestion(answer.expert, names.values())}Add them there, or add this spelling "
                f"to a member's {t.OTHER_NAMES.header}.",
            )
        return
    rounds = defaultdict[str, set[int]](set)
    for answer in answers:
        rounds[key(answer.expert)].add(answer.round)
    for a, b in combinations(sorted(firsts.values(), key=lambda a: (a.round, a.row)), 2):
        never_meet = rounds[key(a.expert)].isdisjoint(rounds[key(b.expert)])
        if never_meet and may_be_one_person(a.expert, b.expert):
            b.problem(
                t.EXPERT,
                f"{quote(b.expert)} may be {quote(a.expert)}, who would then count twice.",
                f'Use one spelling, or say who is who on the {t.ROSTER.name} ("cmmc add-sheet" or '
                '"Add sheet").',
            )


def latest(
    answers: Iterable[Answer],
    columns: Collection[Column] = t.ENTRIES,
    on_repeat: Callable[[Answer, Answer], object] = lambda earlier, later: None,
) -> dict[tuple[str, About], Answer]:
    """By expert and question, the last answer with any of these columns, unless it is withdrawn."""
    found: dict[tuple[str, About], Answer] = {}
    for answer in sorted(answers, key=lambda answer: (answer.round, answer.is_withdrawal)):
        question = answer.question
        if answer.is_withdrawal:
            found.pop(question, None)
        elif not answer.cells.keys().isdisjoint(columns):
            if (earlier := found.get(question)) and earlier.round == answer.round:
                on_repeat(earlier, answer)
            else:
                found[question] = answer
        elif answer.says_withdraw and question in found and found[question].round < answer.round:
            del found[question]  # It keeps a risk's chance and withdraws its size, or the reverse.
    return found


def counting(answers: Sequence[Answer], *parts: Collection[Column]) -> list[list[Answer]]:
    """The latest answers for each part of a question. The other rows get remarks or problems."""

    def repeated(earlier: Answer, later: Answer) -> None:
        column = t.RATED if later.about.factor else t.ITEM
        cause = f"This expert also answers this at {earlier.where(column)}."
        later.problem(column, cause, "Delete one row, or give the newer a later Round.")

    chosen = [{*latest(answers, columns, repeated).values()} for columns in parts]
    standing = {answer.question for each in chosen for answer in each}
    for answer in set(answers).difference(*chosen):
        if not answer.cells:
            words = "It withdraws an answer." if answer.is_withdrawal else "A comment."
        elif answer.question in standing:
            words = "Not used: a later round replaces it."
        else:
            words = "Not used: the expert has withdrawn it."
        answer.records.remark(answer.row, words)
    return [[answer for answer in answers if answer in each] for each in chosen]


@once
def weights(inputs: Inputs) -> defaultdict[str, float]:
    """By the key of each expert, from the latest round in which it is given."""
    rows = [answer for answer in every_row(inputs) if answer.records.has(t.WEIGHT)]
    given = defaultdict[str, dict[int, float]](dict)
    for answer, weight in zip(rows, column_of(rows, t.WEIGHT), strict=True):
        if weight is None:
            continue
        if (first := given[key(answer.expert)].setdefault(answer.round, weight)) != weight:
            cause = f"{quote(answer.expert)} has the weight {first:g} on another row of this round."
            answer.problem(t.WEIGHT, cause, "Give each expert one weight.")
    found = {expert: rounds[max(rounds)] for expert, rounds in given.items()}
    return defaultdict(lambda: 1.0, found)
