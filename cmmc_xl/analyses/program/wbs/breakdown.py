"""Turns the WBS table into elements: infers its hierarchy, and lists the rows to be read."""

from collections.abc import Mapping

from cmmc_xl.analyses.core.phrases import counted
from cmmc_xl.analyses.core.ranges.schema import CHANCE, FROM, MOVES_WITH, RATE
from cmmc_xl.analyses.program.hierarchy import inference
from cmmc_xl.analyses.program.hierarchy.codes import TOP, Hierarchy, heading_key
from cmmc_xl.analyses.program.hierarchy.outline import Ambiguity, Node, amount_of
from cmmc_xl.analyses.program.hierarchy.repricing import are_same_rows, reprice
from cmmc_xl.analyses.program.schema import NAME, PERCENT_OF, code_key
from cmmc_xl.analyses.program.wbs.elements import Elements, Entry, RowPlace
from cmmc_xl.analyses.program.wbs.lines import WbsTable
from cmmc_xl.analyses.program.wbs.memos import memo_questions
from cmmc_xl.analyses.program.wbs.naming import keys_and_titles, restate
from cmmc_xl.analyses.program.wbs.pruning import Pruning
from cmmc_xl.analyses.program.wbs.questions import called, figure
from cmmc_xl.analyses.program.wbs.shown_total import shown_total
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs import answers
from cmmc_xl.inputs.typed import is_blank


class Breakdown:
    def __init__(self, sheet: WbsTable, before: WbsTable | None = None) -> None:
        """`before` is the same table with other amounts, which are then what shows the sums."""
        self._sheet, self._records = sheet, sheet.records
        is_settled = sheet.records.grid.settled
        if is_settled:
            outline = inference.stated(sheet.lines)
        elif before and are_same_rows(before.lines, sheet.lines):
            outline = _best_outline(before)
            reprice(outline, before.lines, sheet.lines)
            is_settled = True
        else:
            outline = _best_outline(sheet)
        # Sums are described before any of their rows is left out.
        self._sums = {n: _agreement(n) for n in outline.total.descendants() if n.sums_its_rows}
        asked = [*outline.questions]
        if not is_settled:
            asked += memo_questions(sheet.records, outline)
        self.shown_total = shown_total(outline)
        pruning = Pruning(sheet, outline)
        self.questions = [q for q in asked if q.node not in pruning.dropped]
        self.left_out, self.covered = pruning.not_included, pruning.covered
        self.elements = Elements()
        self.estimates: dict[str, int] = {}
        """The table's row for each element that has an estimate to read."""
        self.own_values = pruning.amounts
        """By row, what stands in for a blank Most likely."""
        self.differences: dict[str, float] = {}
        """The fixed costs that sums have beyond their rows."""

        nodes = [*outline.total.descendants()]
        keys, titles = keys_and_titles(nodes)
        keys[outline.total] = TOTAL
        self._names = self._records.column(NAME)
        self._in_step = [not is_blank(cell) for cell in self._records.cells(MOVES_WITH)]
        stale_totals = {q.node for q in self.questions if q.ambiguity is Ambiguity.DIFFERENCE}
        for node in nodes:
            self._add(node, keys[node], titles[node], keys[node.parent or outline.total])
            if node.row is not None and (node.children or node not in stale_totals):
                self._take(node, node.row, keys[node])
        self._add_other_spellings(outline, keys, pruning.dropped)
        for part, whole in pruning.covered.items():
            names = filter(None, map(code_key, (part.code, part.line.name)))
            self.elements.covered |= dict.fromkeys(names, called(whole))
        restate(self._records, titles, set(self.estimates.values()))
        self._records.without(pruning.reasons)

    def _add(self, node: Node, key: str, title: str, above: str) -> None:
        code, name = (node.code, node.line.name) if node.code else ("", title)
        typed_name = "" if node.row is None else self._names[node.row]
        if not code and typed_name and typed_name != node.line.name:
            code, name = title, typed_name  # The WBS column holds a word, beside a name.
        elif self._records.grid.is_found and node.row is not None and not typed_name:
            code, name = "", title  # A short label, such as VAT, is no code.
        place = None if node.row is None else RowPlace(self._records, node.row)
        parent = self.elements.sums.get(above, above)
        self.elements.add(key, Entry(code, name, parent, (node.position,), place))

    def _take(self, node: Node, row: int, key: str) -> None:
        if node.difference is not None:
            self.differences[key] = node.difference
            self._records.remark(row, f"A sum, with {figure(node.difference)} beyond its rows.")
            if node.children:
                self.elements.make_room_under(key, "not in its rows")
        elif node.sums_its_rows:
            self._check_sum(node, row)
            unused = " Its own range is not used." if self._sheet.varies[row] else ""
            self._records.remark(row, self._sums[node] + unused)
        else:
            self.estimates[key] = row
            if (value := self._sheet.own_values[row]) is not None:
                self.own_values[row] = value
            if node.children:
                self.elements.make_room_under(key)
                self._check_own_cost(node, row)

    def _check_sum(self, node: Node, row: int) -> None:
        """Refuse entries that would have no effect on a sum."""
        sheet, costs = self._sheet, [cost.row for cost in node.costs() if cost.row is not None]
        unused = {
            FROM: FROM in sheet.filled[row],
            PERCENT_OF: PERCENT_OF in sheet.filled[row],
            CHANCE: sheet.is_risk(row),
            RATE: sheet.rates[row] not in (None, 1) and not all(sheet.rates[r] for r in costs),
            MOVES_WITH: self._in_step[row] and not any(self._in_step[r] for r in costs),
        }
        if (column := next(filter(unused.get, unused), None)) and not node.line.declared_sum:
            cause = f"{called(node)} is the sum of the rows under it."
            self._records.problem(row, column, cause, "Give this to those rows instead.")

    def _check_own_cost(self, node: Node, row: int) -> None:
        records, filled = self._records, self._sheet.filled[row]
        records.remark(row, "A cost of its own, beside those of the rows under it.")
        ends_in_zero = heading_key(node.code) != code_key(node.code)
        if node.costs() and not (records.grid.settled or records.answer(row) or ends_in_zero):
            column = next((c for c in (FROM, PERCENT_OF) if c in filled), CHANCE)
            cause = f"{called(node)} is the sum of the rows under it, yet has a {column.header}."
            choices = records.how_to_answer([answers.NOT_A_SUM], row=row)
            remedy = f"Give this to those rows instead, or count it beside them. {choices}"
            records.problem(row, column, cause, remedy)

    def _add_other_spellings(
        self, outline: Hierarchy, keys: Mapping[Node, str], dropped: set[Node]
    ) -> None:
        """2 can stand for 2.0, and a subtotal that was taken out for the parent that it repeats."""
        elements = self.elements
        for code, node in outline.by_code.items():
            if (target := node if node in keys else node.repeats) and target in keys:
                elements.known.setdefault(code, keys[target])
        for node in outline.nodes:
            if node.repeats and node.repeats in keys and node not in keys and node.line.name:
                elements.named[code_key(node.line.name)].append(keys[node.repeats])
        elements.known.setdefault(code_key(TOP), TOTAL)
        elements.left_out |= {code for code, node in outline.by_code.items() if node in dropped}
        elements.left_out |= {code_key(node.line.name) for node in dropped} - {""}


def _best_outline(sheet: WbsTable) -> Hierarchy:
    """The tree under the convention that explains most rows as sums, with the fewest questions."""

    def rank(outline: Hierarchy) -> tuple[int, int]:
        asked = [q for q in outline.questions if q.node.row not in sheet.left_out]
        return len(outline.total.costs()), len(asked)

    return min(map(inference.infer, sheet.conventions()), key=rank)


def _agreement(node: Node) -> str:
    """What a sum's row is said to be, in the account of what was read."""
    words = f"The sum of {counted(len(node.children), 'row')}, which count instead."
    if node.amount is None or any(cost.line.modelled for cost in node.costs()):
        return words
    gap = node.amount - amount_of(node.terms())
    if abs(gap) <= 1e-9 * abs(node.amount):
        return f"{words} Its amount agrees."
    why = "as Sources accepts" if node.line.declared_sum else "which is too small to matter"
    why = "which is within the rounding shown" if node.reconciles() else why
    return f"{words} Its amount differs by {figure(abs(gap))}, {why}."
