"""Each expert's form: a small workbook with no macros, which does not say who else said what."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import count

from cmmc_xl.analyses.core.experts import schema as e
from cmmc_xl.analyses.core.experts.answers import About
from cmmc_xl.analyses.core.experts.names import Panelist
from cmmc_xl.analyses.core.plots import short
from cmmc_xl.analyses.core.settings import MARKING
from cmmc_xl.analyses.models.cmmc import schema as t
from cmmc_xl.analyses.panel import form
from cmmc_xl.analyses.panel.anchors import without_figures
from cmmc_xl.analyses.panel.history import history, is_ours, members, without_names
from cmmc_xl.analyses.panel.log import rounds_ranked
from cmmc_xl.analyses.panel.questions import Question, questions
from cmmc_xl.analyses.panel.ranking import header_of
from cmmc_xl.analyses.panel.rounds import by_question, standing
from cmmc_xl.analyses.panel.schema import CHOSEN, RANKING, rank_column
from cmmc_xl.analyses.panel.wording import in_words, written
from cmmc_xl.cells.values import Value
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key, quote, shown, suggestion
from cmmc_xl.pages.drawing import draw
from cmmc_xl.pages.layout import laid_out

MAX_QUESTIONS = 12_000
"""On all the forms together."""
_MOST_TRIANGLES = 1_500
"""Past this, on all the forms together, none is drawn, as they take most of the time."""
_MOST_VIEWS = 5
_LONGEST_REASON = 140
_LONGEST_NAME = 50


def forms(inputs: Inputs) -> dict[str, bytes]:
    """Each expert's form for the next round, by its file's name."""
    panel, marking = members(inputs), inputs.setting(MARKING)
    asked = [_asked_of(inputs, member) for member in panel]
    _check_size(inputs, panel, asked)
    inputs.problems.raise_any()
    rounds = [answer.round for answer in history(inputs) if answer.cells or answer.is_withdrawal]
    rounds += rounds_ranked(inputs).values() if _is_ranking(inputs) else []
    number = max(rounds, default=0) + 1
    has_triangles = sum(not q.about.item for own in asked for q in own) <= _MOST_TRIANGLES
    earlier, files = _Earlier(inputs), {}
    for member, own, name in zip(
        panel, asked, file_names([m.name for m in panel], number), strict=True
    ):
        lines = [earlier.line(member.name, question) for question in own]
        candidates = _candidates(inputs, member)
        if pages := form.pages(member.name, number, lines, candidates, has_triangles):
            files[name] = draw([laid_out(page, marking) for page in pages])
    return files


def _check_size(
    inputs: Inputs, panel: Sequence[Panelist], asked: Sequence[Sequence[Question]]
) -> None:
    if not panel:
        remedy = f'List them on the {e.ROSTER.name} ("cmmc add-sheet" or "Add sheet").'
        inputs.problems.add(e.ELICITATION.name, "No expert is named yet.", remedy)
    elif len(panel) > e.MAX_EXPERTS:
        cause = f"There are {len(panel)} experts, and the limit is {e.MAX_EXPERTS}."
        inputs.problems.add(e.ELICITATION.name, cause, "Use a smaller panel.")
    elif (total := sum(map(len, asked))) > MAX_QUESTIONS:
        cause = f"The forms would have {total:,} questions, and the limit is {MAX_QUESTIONS:,}."
        inputs.problems.add(e.ELICITATION.name, cause, "Ask less, or give each expert Subjects.")
    elif _is_ranking(inputs) and not is_ours(inputs, RANKING):
        remedy = "Type the ranks there, or move the candidates to the template's Ranking."
        inputs.problems.add(RANKING.name, "Ranks cannot be collected into your own sheet.", remedy)
    elif not any(asked) and not _is_ranking(inputs):
        remedy = "Type yes under Ask, in the WBS, Risks or Uncertain cells, or list Factors."
        if inputs.has(RANKING):
            remedy = 'Use "Choose factors" or, for another ranking, clear Chosen on Ranking.'
        inputs.problems.add("Workbook", "There is nothing to ask the experts.", remedy)


def _asked_of(inputs: Inputs, member: Panelist) -> list[Question]:
    """Subjects may have commas between them too, unless a name has one in it."""
    everything = questions(inputs)
    known = {key(name): name for each in everything for name in each.subjects if name}
    known[key(RANKING.name)] = RANKING.name
    names = [n for s in member.subjects for n in ([s] if key(s) in known else s.split(","))]
    for name in (name for name in names if key(name) and key(name) not in known):
        cause = f"Nothing that is asked comes under {quote(name.strip())}."
        remedy = f"{suggestion(name, known.values())}Correct it, or type yes under that row's Ask."
        inputs.table(e.ROSTER).problem(member.row, e.SUBJECTS, cause, remedy)
    own = set(map(key, names))
    return [q for q in everything if not own or not own.isdisjoint(map(key, q.subjects))]


def _is_ranking(inputs: Inputs) -> bool:
    """Candidates are ranked until some are chosen."""
    records = inputs.find(RANKING)
    return bool(records and not any(records.column(CHOSEN)) and not inputs.find(t.FACTORS))


def _candidates(inputs: Inputs, member: Panelist) -> list[form.ToRank]:
    subjects = [key(name) for subject in member.subjects for name in subject.split(",")]
    if not _is_ranking(inputs) or (subjects and key(RANKING.name) not in subjects):
        return []
    records = inputs.table(RANKING)
    affects = map(shown, records.peek(t.AFFECTS))
    descriptions = map(without_names(inputs), map(shown, records.peek(t.DESCRIPTION)))
    own = records.numbers(rank_column(header_of(inputs, records, member.name)))
    rows = zip(records.names(), affects, descriptions, own, strict=True)
    return [form.ToRank(*row) for row in rows]


class _Earlier:
    """What a form shows of the earlier rounds."""

    def __init__(self, inputs: Inputs) -> None:
        self._strike = without_names(inputs)
        asked = (question.about.key for question in questions(inputs))
        self._views = {about: standing(inputs, by_question(inputs)[about]) for about in asked}
        self._ranked = cache(self._in_order)

    def line(self, expert: str, question: Question) -> form.FormLine:
        """An expert who has not yet answered a question sees no view of it."""
        question = replace(question, description=self._strike(question.description))
        about = question.about.key
        if key(expert) not in self._views[about]:
            return form.FormLine(question)
        answer, values = self._views[about][key(expert)]
        cells: dict[Column, Value] = {
            column: written(answer, column, value) if column in answer.cells else value
            for column, value in values.items()
        }
        others = [words for name, words in self._ranked(about) if name != key(expert)]
        # Sent back beside the numbers that are left, it would seem to withdraw those too.
        reason = "" if answer.says_withdraw else self._strike(answer.rationale)
        return form.FormLine(question, cells, reason, _some_of(others))

    def _in_order(self, about: About) -> list[tuple[str, str]]:
        """Each expert's key and their view in words, the lowest first."""
        found = []
        for name, (answer, values) in self._views[about].items():
            size, chance = (values.get(column) for column in (e.LIKELY, e.PROBABILITY))
            order = [each if isinstance(each, float) else 0.0 for each in (size, chance)]
            reason = without_figures(self._strike(answer.rationale), answer.topic)
            reason = short(reason, _LONGEST_REASON)
            found.append((order, ": ".join(filter(None, [in_words(answer, values), reason])), name))
        return [(name, words) for _, words, name in sorted(found)]


def _some_of(views: Sequence[str]) -> str:
    """Of many, the lowest, the highest and some evenly between."""
    if len(views) <= _MOST_VIEWS:
        return "\n".join(f"• {view}" for view in views)
    places = (round(n * (len(views) - 1) / (_MOST_VIEWS - 1)) for n in range(_MOST_VIEWS))
    return f"Of {len(views)}, from lowest to highest:\n" + _some_of([views[n] for n in places])


def file_names(panel: Sequence[str], number: int) -> list[str]:
    """Names that every system allows and tells apart."""
    names: dict[str, str] = {}
    for expert in panel:
        words = re.findall(r"\w[\w-]*", unicodedata.normalize("NFKC", expert))
        stem = " ".join(words)[:_LONGEST_NAME].strip() or "Expert"
        choices = (f"{stem}{f' ({n})' if n > 1 else ''} - round {number}.xlsx" for n in count(1))
        name = next(choice for choice in choices if choice.casefold() not in names)
        names[name.casefold()] = name
    return list(names.values())
