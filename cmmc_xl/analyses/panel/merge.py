"""Works out what returned forms add to the table of answers, and what they correct in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cmmc_xl.analyses.core.experts import schema as e
from cmmc_xl.analyses.core.experts.answers import Answer, latest
from cmmc_xl.analyses.core.experts.values import differing, values_of
from cmmc_xl.analyses.panel.entries import NewCells, correction, new_row, was_last_collected
from cmmc_xl.analyses.panel.history import history, values_in, without_names
from cmmc_xl.analyses.panel.log import Fingerprint, fingerprint_of, log_rows, logged
from cmmc_xl.analyses.panel.questions import questions
from cmmc_xl.analyses.panel.receipts import Receipt
from cmmc_xl.analyses.panel.returns import AsAsked, Returned
from cmmc_xl.analyses.panel.rounds import cleared_part
from cmmc_xl.analyses.panel.vetting import vetted
from cmmc_xl.analyses.panel.wording import bounds_with, in_words, odds
from cmmc_xl.cells.problems import Problem, Problems
from cmmc_xl.cells.values import Value
from cmmc_xl.inputs.declare import TableSpec
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key

_STAYS_OUT = "Collected before and since deleted or renamed, so it stays out"


class Merge:
    def __init__(self, inputs: Inputs, forms: Sequence[Returned], target: TableSpec) -> None:
        """Only the rows of `target` may be changed."""
        self._inputs, self._target = inputs, target
        self.entries: list[NewCells] = []
        self.log: list[dict[str, Value]] = []
        self.report: list[str] = []
        self._strike = without_names(inputs)
        self._asked = {question.about.key: question for question in questions(inputs)}
        known, rows = history(inputs), [answer for form in forms for answer in form.rows]
        self._values = values_in(inputs) | values_of(rows, Problems())
        self._rows = defaultdict[object, list[Answer]](list)
        for answer in (a for a in known if a.cells or a.rationale):
            self._rows[answer.question].append(answer)
        self._added: set[Answer] = set()
        self._said = Receipt()
        self._seen = set(logged(inputs))
        self._failed = vetted(inputs, self._to_vet(forms))
        for form in sorted(forms, key=lambda form: -form.round):  # An older is then known to be so.
            self._add(form)

    def _mark(self, answer: Answer, number: int | None = None) -> Fingerprint:
        return fingerprint_of(answer, self._values[answer], number)

    def _to_vet(self, forms: Sequence[Returned]) -> list[Answer]:
        """Each answer once. One that was collected before is vetted only if it is held back."""
        given = {self._mark(a): a for form in reversed(forms) for a in reversed([*form.rows])}
        first = set(given.values())
        rows = (answer for form in forms for answer in form.rows if answer in first)
        return [a for a in rows if (a.cells or a.rationale) and not self._is_settled(a)]

    def _is_settled(self, answer: Answer) -> bool:
        held = self._held(answer)
        return self._mark(answer) in logged(self._inputs) and not (held and held.query)

    def _held(self, answer: Answer) -> Answer | None:
        """Its round's row. One in use comes before one that is queried."""
        rows = (row for row in self._rows[answer.question] if row.round == answer.round)
        return min(rows, key=lambda row: (bool(row.query), not row.cells), default=None)

    def _sent(self, answer: Answer) -> Answer | None:
        """The earlier answer that the form was filled in with."""
        rows = (r for r in self._rows[answer.question] if r.round < answer.round and not r.query)
        return latest(rows).get(answer.question)

    def _add(self, form: Returned) -> None:
        self._said = Receipt()
        rows = [answer for answer in form.rows if str(answer.about) or answer.cells]
        is_as_sent = all(self._same(self._sent(a), a) for a in rows if a.cells)
        marks = []
        for answer in rows:
            mark, sent = self._mark(answer), self._sent(answer)
            if sent and answer.rationale == self._strike(sent.rationale):
                own = replace(answer, rationale=sent.rationale if answer.cells else "")
                self._values[own] = self._values[answer]
            else:
                own = answer
            if not (own.cells or own.rationale):
                stands = "Left blank, so the earlier answer stands" if sent else "Not answered"
                self._said.listed[stands].append(own)
                continue
            self._take(own, form.rows[answer], self._failed.get(answer), is_as_sent)
            if mark not in self._seen:
                self._seen.add(mark)
                marks.append(mark)
        self.log += log_rows(form, marks)
        self.report += self._said.lines(form) if rows else []

    def _take(
        self, answer: Answer, asked: AsAsked, fault: Problem | None, is_as_sent: bool
    ) -> None:
        held, is_old = self._held(answer), self._mark(answer) in self._seen
        if held is None and (is_old or self._was_deleted(answer)):
            self._said.listed[_STAYS_OUT].append(answer)
        elif held is None and self._was_corrected(answer):
            words = "These are the numbers that you have since corrected, so yours stay for"
            self._said.listed[words].append(answer)
        elif fault and not is_old:
            self._append(answer, asked, fault)
        elif held is None:
            self._append(answer, asked)
        elif held.query:
            is_the_same = not self._differ(held, answer)
            is_unchecked = self._has_later(answer)  # Only the answers that count are vetted.
            if fault or is_unchecked or held in self._added or (is_old and not is_the_same):
                self._said.listed["Still held back"].append(answer)
            else:
                self._correct(held, answer)
        elif not self._same(held, answer):
            self._reconcile(held, answer, is_old, is_as_sent and bool(answer.cells))

    def _has_later(self, answer: Answer) -> bool:
        return any(row.round > answer.round for row in self._rows[answer.question])

    def _was_deleted(self, answer: Answer) -> bool:
        """Whether the form was filled in with an answer that the analyst has since taken out."""
        earlier = (self._mark(answer, number) for number in range(answer.round))
        return not self._rows[answer.question] and not self._seen.isdisjoint(earlier)

    def _was_corrected(self, answer: Answer) -> bool:
        """Whether the form was filled in with an answer that the analyst has since edited."""
        sent = self._sent(answer)
        if sent is None or self._mark(answer, sent.round) not in self._seen:
            return False
        is_edited = not was_last_collected(sent, self._values[sent])
        return is_edited and bool(answer.cells) and self._differ(sent, answer)

    def _reconcile(self, held: Answer, answer: Answer, is_old: bool, is_as_sent: bool) -> None:
        """With the row that its round has already."""
        said, where = in_words(answer, self._values[answer]), held.where(e.MIN)
        is_reworded = bool(answer.cells) and not self._differ(held, answer)
        if is_as_sent:
            words = "This form is as it was sent out, so the answers already collected stay for"
            self._said.listed[words].append(answer)
        elif self._has_later(answer):
            self._said.listed["A later round still counts for"].append(answer)
        elif is_reworded and held.rationale:
            where = held.where(e.RATIONALE)
            self._said.notes.append(
                f"The rationale at {where} was kept. The form says: {answer.rationale}"
            )
        elif not is_reworded and (is_old or was_last_collected(held, self._values[answer])):
            says = f"{said}. {answer.rationale}".strip(" .") + "."
            self._said.notes.append(f"The numbers at {where} were kept. The form says: {says}")
        elif held.records.spec is not self._target:
            self._said.notes.append(
                f"Your own sheet has this round's answer, at {where}. The form says: {said}."
            )
        else:
            self._correct(held, answer)

    def _append(self, answer: Answer, asked: AsAsked, fault: Problem | None = None) -> None:
        values = self._values[answer]
        bounds = self._compared(answer, asked) if values else None
        self.entries.append(new_row(answer, values, bounds, fault))
        self._said.counts["held back" if fault else "added"] += 1
        if fault:
            self._said.faults.setdefault((fault.cause, fault.remedy), fault)
        elif self._has_later(answer):
            self._said.listed["A later round still counts for"].append(answer)
        elif not values:
            words = "Withdrawn" if answer.is_withdrawal else "Only a comment on"
            self._said.listed[words].append(answer)
        elif part := cleared_part(self._inputs, answer):
            fate = "is withdrawn" if answer.says_withdraw else "stands"
            self._said.listed[f"Partly blank, so the earlier {part} {fate}"].append(answer)
        added = replace(answer, query=fault.cause if fault else "")
        self._values[added] = values
        self._added.add(added)
        self._rows[answer.question].append(added)

    def _compared(self, answer: Answer, asked: AsAsked) -> str | None:
        """Say where the question has changed. Gives the form's Bounds, if they are to be kept.

        A factor's are kept only then, as the setting Bounds is also the way to widen them.
        """
        if (question := self._asked.get(answer.about.key)) is None:
            return None
        texts = (
            (asked.words, question.words),
            (asked.description, self._strike(question.description)),
        )
        if any(key(then) != key(now) for then, now in texts):
            words = "The wording has changed since this form was sent, so check its answers on"
            self._said.listed[words].append(answer)
        if not asked.odds or answer.cells.keys().isdisjoint(e.CORNERS):
            return None
        if has_changed := asked.odds != odds(question.bounds):
            words = "Bounds has changed since this form was sent, and the form's own is kept for"
            self._said.listed[words].append(answer)
        return bounds_with(asked.odds) if has_changed or answer.about.item else None

    def _correct(self, held: Answer, answer: Answer) -> None:
        was = self._values[held]
        entry = correction(held, was, answer, self._values[answer])
        if entry.values and was:
            before = in_words(held, was)
            self._said.notes.append(f"{answer.about} was {before} at {held.where(e.MIN)}.")
        if entry.values or entry.texts:
            self._said.counts["corrected"] += 1
            self.entries.append(entry)

    def _differ(self, one: Answer, other: Answer) -> bool:
        return bool(differing(self._values[one], self._values[other]))

    def _same(self, held: Answer | None, answer: Answer) -> bool:
        if held is None or (answer.cells and self._differ(held, answer)):
            return False
        reasons = "", held.rationale, self._strike(held.rationale)
        is_said = key(answer.rationale) in map(key, reasons)
        return is_said and (bool(answer.cells) or not (held.cells and answer.is_withdrawal))
