"""Puts the answers on forms through the checks that Elicitation gets, and says which fail."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cmmc_xl.analyses.core.experts import schema as e
from cmmc_xl.analyses.core.experts.answers import Answer, answers_in, latest
from cmmc_xl.analyses.core.experts.values import values_of
from cmmc_xl.analyses.core.experts.views import views_by_topic
from cmmc_xl.analyses.models.cmmc.levels import ratings_of_projects
from cmmc_xl.analyses.models.cmmc.model import causal_model
from cmmc_xl.analyses.models.cmmc.panel import read_panel, uses_factors
from cmmc_xl.analyses.panel.history import history, values_in
from cmmc_xl.analyses.panel.rounds import cleared_part
from cmmc_xl.analyses.panel.schema import FORM
from cmmc_xl.analyses.panel.wording import form_of, written
from cmmc_xl.cells.problems import InputError, Problem, Problems
from cmmc_xl.cells.values import Cell, Percent
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.reader import Inputs

_COLUMNS = (
    e.EXPERT,
    e.RATED,
    e.WHEN,
    e.ITEM,
    e.RATED_PROJECT,
    e.ROUND,
    *e.ENTRIES,
    e.FORM_UNIT,
    e.RATIONALE,
)
_ON_A_FORM = "Form#"
_MOST_PASSES = 4
"""One answer that fails may take another with it, as a When needs its factor's."""


@dataclass(frozen=True, eq=False)
class _Gathered(Grid):
    """Answers from several forms. A cell's address is its row and its column here."""

    def where(self, row: int, column: int, header: str = "") -> str:
        return f"{_ON_A_FORM} {row - 1} {column % len(_COLUMNS)}"


def vetted(inputs: Inputs, given: Sequence[Answer]) -> dict[Answer, Problem]:
    """The answers that cannot be used as they are, each with its first problem."""
    failed = dict(_on_their_own(inputs, given))
    for _ in range(_MOST_PASSES):
        rest = [answer for answer in given if answer not in failed]
        if not rest or not (more := dict(reversed([*_together(inputs, rest)]))):
            break
        failed |= more
    return failed


def _on_their_own(inputs: Inputs, given: Sequence[Answer]) -> Iterator[tuple[Answer, Problem]]:
    first: dict[object, Answer] = {}
    for answer in (answer for answer in given if answer.cells):
        twin = first.setdefault((answer.round, answer.question), answer)
        blank = [corner for corner in e.CORNERS if corner not in answer.cells]
        if twin is not answer:
            cause = f"This round has another answer at {twin.where(next(iter(twin.cells)))}."
            column, remedy = next(iter(answer.cells)), "Keep the one that counts."
        elif answer.says_withdraw and not cleared_part(inputs, answer):
            cause = "This withdraws an answer, but has numbers too."
            column, remedy = e.RATIONALE, "Clear the numbers, or else the words."
        elif 0 < len(blank) < len(e.CORNERS):
            column, cause, remedy = blank[0], f"{blank[0].header} is blank.", "Give all three."
        else:
            continue
        yield answer, Problem(answer.where(column), cause, remedy)


def _read_factors(trial: Inputs) -> None:
    if uses_factors(trial):
        ratings_of_projects(trial)
        panel = read_panel(trial)
        causal_model(trial, panel, np.array([f.affects == "Detection" for f in panel.factors]))


def _trial(inputs: Inputs, answers: Sequence[Answer], kept: Sequence[Answer]) -> Inputs:
    """Those that are `kept` come last. They have been through the workbook's own questions."""
    rows: list[list[Cell]] = [[*(column.header for column in _COLUMNS), e.HISTORY.header]]
    for answer in (*answers, *kept):
        cells: Mapping[Column, Any] = answer.cells
        is_kept = answer in values_in(inputs)
        if is_kept:
            values = values_in(inputs)[answer].items()
            cells = {c: written(answer, c, value, as_text=True) for c, value in values}
        elif answer.topic and str in map(type, cells.values()):
            # One expert's texts would cast doubt on the others' numbers.
            values = values_of([answer], Problems())[answer].items()
            read = {c: x for c, x in values if form_of(answer, c) == "amount" and type(x) is float}
            cells = {**cells, **read}
        elif answer.about.factor:  # A cell's format in percent does not show that 2 meant 200%.
            cells = {c: float(x) if type(x) is Percent else x for c, x in cells.items()}
        names = (name or None for name in (answer.expert, *answer.about))
        entries = (cells.get(column) for column in e.ENTRIES)
        texts = [None, None, e.QUERIED] if is_kept else [answer.unit, answer.rationale, None]
        rows.append([*names, float(answer.round), *entries, *(text or None for text in texts)])
    grids = {name: grid for name, grid in inputs.grids.items() if name != e.COLLECTED.name}
    grids[e.ELICITATION.name] = _Gathered(rows, "The forms", FORM.name)
    trial = Inputs(grids, inputs.known_settings, inputs.host)
    trial.shared = inputs.shared
    return trial


def _together(inputs: Inputs, answers: Sequence[Answer]) -> Iterator[tuple[Answer, Problem]]:
    """As if they were the answers that count, beside everyone else's."""
    replaced = {answer.question for answer in answers if answer.cells}
    usable = [answer for answer in history(inputs) if not answer.query]
    kept = [a for a in latest(usable).values() if a.question not in replaced]
    trial = _trial(inputs, answers, kept)
    with suppress(InputError):
        answers_in(trial)
    of_names = len(trial.problems.found)
    for check in (views_by_topic, _read_factors):
        with suppress(InputError):
            check(trial)
    for number, problem in enumerate(trial.problems.found):
        mark, *place = str(problem.where).split()
        if mark != _ON_A_FORM or not 0 <= int(place[0]) < len(answers):
            continue  # What the workbook lacks, such as an answer still to come, can wait.
        answer, column = answers[int(place[0])], _COLUMNS[int(place[1])]
        same = [a for a in answers if a.expert == answer.expert] if column is e.EXPERT else [answer]
        if column is e.EXPERT and number >= of_names:  # It is about all of their impacts.
            same = [a for a in same if a.about.factor and e.LIKELY in a.cells]
        remedy = problem.remedy.partition(" If it is meant")[0]
        for each in same:
            at = column if each.records.has(column) else next(iter(each.cells), e.RATIONALE)
            yield each, replace(problem, where=each.where(at), remedy=remedy)
