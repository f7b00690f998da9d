"""Takes out of the hierarchy the rows that do not count, each with its reason."""

from collections import Counter

from cmmc_xl.analyses.core.ranges.schema import FROM, LIKELY
from cmmc_xl.analyses.program.hierarchy.codes import Hierarchy
from cmmc_xl.analyses.program.hierarchy.outline import Node, amount_of
from cmmc_xl.analyses.program.schema import CODE, code_key
from cmmc_xl.analyses.program.wbs.lines import WbsTable
from cmmc_xl.analyses.program.wbs.questions import called
from cmmc_xl.inputs import answers
from cmmc_xl.inputs.data_rows import LEFT_OUT
from cmmc_xl.inputs.declare import INCLUDE
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import shown


def not_included(records: Records) -> dict[int, str]:
    included = enumerate(records.column(INCLUDE))
    reasons = {row: "Include is no." for row, value in included if value is False}
    rows = range(len(records))
    return reasons | {row: LEFT_OUT for row in rows if records.answer(row) == answers.LEAVE_OUT}


def without_spare_copies(records: Records) -> Records:
    """A row that is left out may have the code of another, as its alternative."""
    reasons, codes = not_included(records), [code_key(shown(c)) for c in records.cells(CODE)]
    counts = Counter(filter(None, codes))
    return records.without({row: why for row, why in reasons.items() if counts[codes[row]] > 1})


class Pruning:
    def __init__(self, sheet: WbsTable, outline: Hierarchy) -> None:
        self.sheet, self.outline = sheet, outline
        self.reasons: dict[int, str] = {}
        """By row, why it was taken out."""
        self.dropped: set[Node] = set()
        """What was taken out, other than sums whose rows still count."""
        self.amounts: dict[int, float] = {}
        """By row, what stands in for the blank Most likely of a sum that is now an estimate."""
        self.covered: dict[Node, Node] = {}
        """Each row that gave way to such a sum, with that sum."""
        self._list_repeated_sums()
        self._drop_what_is_not_included()
        self.not_included = sorted(node.row for node in self.dropped if node.row is not None)
        self._drop_empty_rows()
        self._keep_ranges_of_sums()

    def _list_repeated_sums(self) -> None:
        for node in self.outline.nodes:
            if node.parent or node.row is None:
                continue
            if node.repeats is None:
                self.reasons[node.row] = "A sum of other rows, which count instead."
            elif node.repeats is self.outline.total:
                self.reasons[node.row] = "A totals row."
            else:
                self.reasons[node.row] = f"A subtotal, the same as {called(node.repeats)}."

    def _drop_what_is_not_included(self) -> None:
        """Include on a parent covers its rows, and a parent goes with the last of them."""
        reasons = not_included(self.sheet.records)
        for node in [*self.outline.total.descendants()]:
            if node.row is None or node.row not in reasons or node in self.dropped:
                continue
            if node.children and not self._takes_its_rows(node, node.row):
                continue
            parent = node.parent
            self._drop_rows_under(node, "A row above it in the WBS is not included.")
            self._drop(node, reasons[node.row])
            while parent and parent.parent and not (parent.children or parent.own_cost):
                emptied, parent = parent, parent.parent
                self._drop(emptied, "No row under it is included.")

    def _takes_its_rows(self, node: Node, row: int) -> bool:
        """Whether leaving a parent out leaves out its rows.

        A subtotal may have been left out only so that it would not count twice.
        """
        records = self.sheet.records
        if node.is_subtotal or node.line.declared_sum:
            return False
        if not (node.has_stated_rows or node.amount is None or records.answer(row)):
            cause = f"{called(node)} is not included, which may or may not cover the rows under it."
            choices = records.how_to_answer([answers.SUM, answers.LEAVE_OUT], row=row)
            records.problem(row, INCLUDE, cause, f'{choices} With "sum", its rows still count.')
        return True

    def _drop_empty_rows(self) -> None:
        for node in reversed([*self.outline.total.descendants()]):
            if not node.children and (reason := self._why_empty(node)):
                self._drop(node, reason)

    def _why_empty(self, node: Node) -> str | None:
        """Why a row is empty, or None for one that has an estimate or should have had one."""
        if node.row is None:
            return "No row under it has an amount."
        has_amount = self.sheet.own_values[node.row] is not None
        if node.line.label and not (has_amount or {FROM, LIKELY} & {*self.sheet.filled[node.row]}):
            return "A totals row."
        if self.sheet.has_estimate(node.row) or node.row in self.sheet.asked:
            return None
        if not node.code and (node.line.lacks_code or not self.outline.by_code):
            return "A heading or a note: it has no code and no amount."
        for above in node.ancestors():
            if above.reconciles() or (above.own_cost and not above.costs()):
                return f"It has no amount, and {called(above)} needs none from it."
        return None

    def _keep_ranges_of_sums(self) -> None:
        """Where only a sum has a range, it is the estimate, and its rows are just its detail."""
        for node in self.outline.nodes:
            whole = node if node.parent else node.repeats
            if node.row is None or not whole or not self.sheet.varies[node.row]:
                continue
            if not whole.sums_its_rows or not all(map(self._is_fixed, whole.descendants())):
                continue
            if LIKELY not in self.sheet.filled[node.row] or node.amount is None:
                self.amounts[node.row] = amount_of(whole.costs())
            self.covered |= dict.fromkeys(whole.descendants(), node)
            self._drop_rows_under(whole, f"It is part of {called(node)}, whose range covers it.")
            if whole is not node:
                del self.reasons[node.row]
                node.move_under(whole.parent or self.outline.total)
                if whole.parent:
                    self._drop(whole, f"It is the same as {called(node)}, which has the range.")
            node.is_sum, node.difference = False, None

    def _is_fixed(self, node: Node) -> bool:
        return node.row is None or (node.line.may_be_sum and not self.sheet.varies[node.row])

    def _drop(self, node: Node, reason: str) -> None:
        node.move_under(None)
        self.dropped.add(node)
        if node.row is not None:
            self.reasons[node.row] = reason

    def _drop_rows_under(self, node: Node, reason: str) -> None:
        for part in [*node.descendants()]:
            self._drop(part, reason)
