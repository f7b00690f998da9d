"""Which formulas read a subtotal's rows, and so miss what is added to its own cell."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from cmmc_xl.analyses.program.following.links import Role
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.cells.addresses import Area
from cmmc_xl.formulas.influence import Influence, members
from cmmc_xl.inputs.reader import Inputs


class SubtotalReaders(NamedTuple):
    terms: set[str]
    """What the subtotal is made of, through any plain subtotals."""
    adding_again: list[str]
    """The rows, sums and outputs outside it that read all of those."""
    read_within: set[str]
    """The terms that others of its rows are worked out from."""
    read_singly: set[str]
    """The terms that something outside it reads without the rest."""


class Subtotals:
    def __init__(self, inputs: Inputs, wbs: Wbs, outputs: Collection[Area]) -> None:
        self._inputs, self._wbs, self._outputs = inputs, wbs, outputs
        own = (Role.ROW, Role.SUM)
        self._links = {
            code: link
            for code, link in wbs.links.items()
            if link.role in own and link.amount and not wbs.is_a_risk(code)
        }

    def readers(self, code: str) -> SubtotalReaders:
        """There are none, unless it is a plain subtotal."""
        if not self._is_plain_subtotal(code):
            return SubtotalReaders({code}, [], set(), set())
        found = SubtotalReaders(self._terms(code), [], set(), set())
        below = {*self._wbs.descendants(code)}
        for reader, read in self._reads.items():
            own = set[str]().union(*map(self._terms, read & below))
            if reader == code or not own:
                continue
            if reader in below:
                found.read_within.update(() if self._is_plain_subtotal(reader) else own)
            elif own >= found.terms:
                found.adding_again.append(reader)
            else:
                found.read_singly.update(own)
        return found

    def _is_plain_subtotal(self, code: str) -> bool:
        """Whether its cells are formulas that only add its rows."""
        link = self._links.get(code)
        if link is None or link.role is not Role.SUM or not link.is_exact:
            return False
        places = map(workbook(self._inputs).place, link.cells)
        has_formula = any(sheet.is_formula(row, column) for sheet, row, column in places)
        return has_formula and self._wbs.total_cell not in link.areas

    def _terms(self, code: str) -> set[str]:
        """What it is made of, through any plain subtotals."""
        if code in self._links and not self._is_plain_subtotal(code):
            return {code}
        return set().union(*map(self._terms, self._wbs.tree.children[code]))

    @cached_property
    def _reads(self) -> Mapping[str, set[str]]:
        """For each row, sum and output, the nearest rows and sums that its formulas read."""
        book, codes = workbook(self._inputs), [*self._links]
        groups = (map(book.place, link.cells) for link in self._links.values())
        influence = Influence(book, [[], *groups])

        def read_by(cells: Iterable[Area]) -> set[str]:
            return {codes[n] for n in members(influence.on_formulas(map(book.place, cells)) >> 1)}

        apart = set(self._outputs).difference(*(link.cells for link in self._links.values()))
        found = {str(cell): read_by([cell]) for cell in apart}
        return found | {code: read_by(link.cells) - {code} for code, link in self._links.items()}
