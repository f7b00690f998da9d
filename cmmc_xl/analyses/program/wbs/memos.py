"""Rows that may be there only for information: "of which travel", or a budget under the total."""

import re
from collections.abc import Iterator

from cmmc_xl.analyses.program.hierarchy.codes import Hierarchy
from cmmc_xl.analyses.program.hierarchy.outline import Ambiguity, Doubt, Label, Node, in_order
from cmmc_xl.inputs.records import Records

_MEMO = re.compile(
    r"\W*(of which|o/w|thereof|memo( item|randum)?\s*[:)]|davon|darunter|dont|di cui|waarvan|varav"
    r"|w tym|в том числе|в т\. ?ч|其中|うち)(?![a-z])",
    re.I,
)


def memo_questions(records: Records, outline: Hierarchy) -> Iterator[Doubt]:
    """Questions about memo rows. None is asked about a row that a sum needs in order to add up."""
    trailing = _after_the_total(outline) | _after_the_accounts(outline)
    asked = {question.node for question in outline.questions}
    for node in (node for node in outline.total.costs() if node not in asked):
        if node.row is None or not (node in trailing or _MEMO.match(node.line.name)):
            continue
        is_needed = node.confirmed or any(above.reconciles() for above in node.ancestors())
        is_answered = records.lines[node.row] in records.row_answers
        if not (is_needed or node.in_formula or is_answered):
            yield Doubt(node, Ambiguity.PERHAPS_A_MEMO)


def _after_the_total(outline: Hierarchy) -> set[Node]:
    """The rows with no code that follow a total of everything else."""
    rows = in_order(node for node in outline.total.children if node.children or node.is_cost)
    if not (rows and rows[0].is_subtotal and rows[0].line.label is Label.ONLY_TOTAL):
        return set()
    first, *others = rows
    if first.line.names_a_part or any(node.children for node in others):
        return set()
    return {node for node in others if not node.code and node.line.may_be_sum}


def _after_the_accounts(outline: Hierarchy) -> set[Node]:
    """The rows with words for a code at the foot of a coded breakdown that shows its sums."""
    coded = [node for node in outline.nodes if node.code and node.row is not None]
    if 2 * len(coded) <= len(outline.nodes) or not any(map(Node.reconciles, coded)):
        return set()
    rows = (node for node in outline.total.children if node.position > coded[-1].position)
    return {node for node in rows if node.line.may_be_sum and not node.line.lacks_code}
