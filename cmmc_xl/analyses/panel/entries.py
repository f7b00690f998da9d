"""The cells that put a form's answer into the table of answers, and keep its history there."""

from collections.abc import Mapping
from typing import NamedTuple

from cmmc_xl.analyses.core.experts import schema as e
from cmmc_xl.analyses.core.experts.answers import Answer
from cmmc_xl.analyses.core.experts.values import Values, differing
from cmmc_xl.analyses.panel.wording import in_words
from cmmc_xl.cells.problems import Problem
from cmmc_xl.cells.values import Value
from cmmc_xl.inputs.declare import Column


class NewCells(NamedTuple):
    """A row to add, or the cells of one to change."""

    answer: Answer
    """As the form has it."""
    values: Mapping[Column, float | str | None]
    """Of `ENTRIES`."""
    texts: Mapping[Column, Value]
    held: Answer | None = None
    """The row to change."""


def new_row(answer: Answer, values: Values, bounds: str | None, fault: Problem | None) -> NewCells:
    about = answer.about
    texts: dict[Column, Value] = {e.EXPERT: answer.expert, e.RATED: about.factor}
    texts |= {e.ITEM: about.item, e.WHEN: about.when, e.RATED_PROJECT: about.project}
    texts |= {e.ROUND: answer.round, e.RATIONALE: answer.rationale}
    if values:
        texts[e.HISTORY] = _collected(answer, values)
        texts[e.FORM_BOUNDS] = bounds
        texts[e.FORM_UNIT] = answer.unit if about.item else None
    if fault:
        texts[e.QUERY] = f"{fault.cause} {fault.remedy} Then clear this cell."
        texts[e.HISTORY] = f"{e.QUERIED} {texts.get(e.HISTORY, '')}".strip()
    return NewCells(answer, values, {column: text for column, text in texts.items() if text})


def correction(held: Answer, was: Values, answer: Answer, now: Values) -> NewCells:
    """The cells of the row `held` that a form of the same round changes, which may be none."""
    is_a_comment = not now and not answer.is_withdrawal
    changed = [] if is_a_comment else differing(was, now)
    is_cleared = held.query and not (is_a_comment and was)
    texts: dict[Column, Value] = {e.QUERY: None} if is_cleared else {}
    if changed and answer.about.item and answer.unit != held.unit:
        texts[e.FORM_UNIT] = answer.unit or None
    # What is there may be the analyst's own wording, so a new rationale goes after it.
    if answer.rationale not in held.rationale:
        kept = "" if held.rationale in answer.rationale else f"{held.rationale}\n"
        texts[e.RATIONALE] = kept + answer.rationale
    if changed:
        past = held.history.replace(e.QUERIED, "").strip()
        is_edited = was and not was_last_collected(held, was)
        typed = f"Typed {in_words(held, was)}." if is_edited else ""
        last = _collected(answer, now) if now else "Withdrawn."
        texts[e.HISTORY] = " ".join(filter(None, (past, typed, last)))
    return NewCells(answer, {column: now.get(column) for column in changed}, texts, held)


def was_last_collected(row: Answer, values: Values) -> bool:
    """Whether these are the numbers that a form last gave the row, whatever it has now."""
    return row.history.endswith(_collected(row, values))


def _collected(answer: Answer, values: Values) -> str:
    return f"Collected {in_words(answer, values)}."
