"""What the analyst is told of each form that is collected."""

from collections import defaultdict

from cmmc_xl.analyses.core.experts.answers import Answer
from cmmc_xl.analyses.panel.returns import Returned
from cmmc_xl.cells.problems import Problem

_MOST_NAMED = 5


class Receipt:
    def __init__(self) -> None:
        self.counts = dict.fromkeys(("added", "corrected", "held back"), 0)
        self.notes: list[str] = []
        self.faults: dict[tuple[str, str], Problem] = {}
        self.listed = defaultdict[str, list[Answer]](list)
        """The answers that each remark is about."""

    def lines(self, form: Returned) -> list[str]:
        done = ", ".join(f"{count} {what}" for what, count in self.counts.items() if count)
        notes = [*self.notes, *map(str, [*self.faults.values()][:_MOST_NAMED])]
        for words, rows in self.listed.items():
            more = f"; and {len(rows) - _MOST_NAMED} more" if len(rows) > _MOST_NAMED else ""
            notes.append(f"{words}: {'; '.join(str(a.about) for a in rows[:_MOST_NAMED])}{more}.")
        first = f"{form.expert}, round {form.round}: {done or 'nothing new'}."
        return [first, *(f"  {note}" for note in notes)]
