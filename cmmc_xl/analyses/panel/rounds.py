"""Each question's views as they stood after each round, without their experts' names."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cmmc_xl.analyses.core.experts import schema as e
from cmmc_xl.analyses.core.experts.answers import About, Answer, latest
from cmmc_xl.analyses.core.experts.values import Values, corners_of
from cmmc_xl.analyses.models.cmmc.panel import read_factors, uses_factors
from cmmc_xl.analyses.panel.anchors import without_figures
from cmmc_xl.analyses.panel.history import history, values_in, without_names
from cmmc_xl.analyses.panel.schema import NAMES
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key


class View(NamedTuple):
    corners: tuple[float, ...]
    """Min, Most likely and Max, or nothing."""
    chance: float | None
    rationale: str
    round: int
    expert: str
    label: str = ""

    @property
    def order(self) -> tuple[object, ...]:
        return self.corners[1:2], self.corners, self.chance or 0, self.rationale, self.round


class Discussion(NamedTuple):
    about: About
    unit: str
    by_round: dict[int, list[View]]
    """The lowest first."""
    comments: list[View]

    @property
    def views(self) -> list[View]:
        return self.by_round[max(self.by_round)]


def standing(inputs: Inputs, answers: Sequence[Answer]) -> dict[str, tuple[Answer, Values]]:
    """By expert, their last row on one question, and its parts from the rows that count."""
    found: dict[str, tuple[Answer, Values]] = {}
    for part in e.PARTS.values():
        for (expert, _), answer in latest(answers, part).items():
            last, values = found.get(expert, (answer, {}))
            own = {c: value for c, value in values_in(inputs)[answer].items() if c in part}
            found[expert] = max(last, answer, key=lambda each: each.round), values | own
    return found


@once
def by_question(inputs: Inputs) -> dict[About, list[Answer]]:
    """The rows that are not queried, by the key of what they are about."""
    found = defaultdict[About, list[Answer]](list)
    for answer in history(inputs):
        if not answer.query and (answer.cells or answer.rationale):
            found[answer.about.key].append(answer)
    return found


def cleared_part(inputs: Inputs, answer: Answer) -> str:
    """The part of the expert's earlier answer that this leaves blank, though it has numbers."""
    rows = by_question(inputs).get(answer.about.key, []) if answer.cells else []
    earlier = [row for row in rows if row.question == answer.question and row.round < answer.round]
    for name, part in e.PARTS.items():
        if answer.cells.keys().isdisjoint(part) and latest(earlier, part):
            return name
    return ""


@once
def discussions(inputs: Inputs) -> dict[About, Discussion]:
    """By key, for the impacts and the Items that are included."""
    named = inputs.setting(NAMES)
    strike = str if named else without_names(inputs)
    factors = {key(f.name): f.name for f in read_factors(inputs)} if uses_factors(inputs) else {}
    factors[""] = ""

    def views(rows: Iterable[tuple[Answer, Values]], word: str) -> list[View]:
        found = []
        for answer, values in rows:
            chance = values.get(e.PROBABILITY)
            figures = corners_of(values) or (), chance if isinstance(chance, float) else None
            reason = without_figures(strike(answer.rationale), answer.topic)
            found.append(View(*figures, reason, answer.round, answer.expert))
        ordered = enumerate(sorted(found, key=lambda view: view.order), 1)
        return [v._replace(label=v.expert if named else f"{word} {n}") for n, v in ordered]

    found = {}
    for about, answers in by_question(inputs).items():
        topic = answers[0].topic
        if about.project or not (topic or (about.factor and {*about[:2]} <= factors.keys())):
            continue
        by_round = {
            number: views(
                standing(inputs, [a for a in answers if a.round <= number]).values(), "View"
            )
            for number in sorted({answer.round for answer in answers})
        }
        comments = views(((a, {}) for a in answers if not a.cells), "Comment")
        unit = topic.shown_unit if topic else "%"
        shown = answers[0].about if topic else About(factors[about.factor], factors[about.when])
        found[about] = Discussion(shown, unit, by_round, comments)
    return found
