"""Which of some groups of cells a formula depends on, directly or through other formulas."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from operator import or_

import numpy as np

from cmmc_xl.cells.addresses import Area
from cmmc_xl.formulas.calculation import Step
from cmmc_xl.formulas.sheet import Box, Place, Sheet, area_of
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.values import Array
from cmmc_xl.formulas.workbook import Workbook


class Influence:
    """The search stops at each group's cells. A set of groups is an integer, with a bit for each.

    The first group also stands for whatever is random or unknown: a call that draws and, if
    `distrusts_opaque`, a formula that might depend on anything. The search stops at
    `constants` too, whatever their formulas read.
    """

    def __init__(
        self,
        book: Workbook,
        groups: Sequence[Iterable[Place]],
        distrusts_opaque: bool = False,
        constants: Iterable[Place] = (),
    ) -> None:
        self._book, self._distrusts_opaque = book, distrusts_opaque
        self._group_of = {place: n for n, places in enumerate(groups) for place in places}
        self._constants = set(constants)
        self._grids: dict[Sheet, Array] = {}
        self._steps: dict[Step, int] = {}
        self._boxes: dict[Box, int] = {}
        self._noted: set[tuple[Box, int | None]] = set()
        self.read: set[Place] = set()
        """The groups' cells that something outside their own group reads."""

    def on_cells(self, places: Iterable[Place]) -> int:
        """The groups that these cells are in, or else depend on."""
        boxes = [Box(*place, *place[1:]) for place in places]
        self._search([step for box in boxes for step in self._formulas_in(box)])
        for box in boxes:
            self._note(box, None)
        return reduce(or_, map(self._on_box, boxes), 0)

    def on_formulas(self, places: Iterable[Place]) -> int:
        """The groups that these cells' own formulas depend on."""
        steps = [self._book.step(p) for p in places if p[0].has_formula.item(p[1:])]
        self._search(steps)
        return reduce(or_, (self._steps[step] for step in steps), 0)

    def moved(self, formulas: Sequence[Place], group: int) -> list[Place]:
        """Those of these cells whose formulas depend on a group."""
        steps = [*map(self._book.step, formulas)]
        self._search(steps)
        pairs = zip(formulas, steps, strict=True)
        return [place for place, step in pairs if self._steps[step] >> group & 1]

    @property
    def opaque(self) -> list[Place]:
        """The formulas met so far that cannot be calculated, and depend on no group."""
        return [s.place for s, groups in self._steps.items() if s.formula.opaque and not groups]

    @property
    def statistics(self) -> dict[Area, str]:
        """The cells met so far that call a function such as RiskMean, each with its name."""
        return {area_of(s.place): s.formula.statistic for s in self._steps if s.formula.statistic}

    @property
    def constants(self) -> list[Place]:
        """Those with formulas that have been met so far."""
        return [step.place for step in self._steps if step.place in self._constants]

    @property
    def readers(self) -> Counter[Box]:
        """All that the formulas met so far read, and how many read each."""
        return Counter(box for step in self._steps for box in step.reads)

    def _search(self, steps: Sequence[Step]) -> None:
        """Depth first, and without recursion. A formula in a cycle sees the others as unmoved."""
        waiting = [(step, False) for step in steps]
        while waiting:
            step, is_ready = waiting.pop()
            if is_ready:
                is_unknown = step.formula.draws or (step.formula.opaque and self._distrusts_opaque)
                self._steps[step] = reduce(or_, map(self._on_box, step.reads), int(is_unknown))
                for box in step.reads:
                    self._note(box, self._group_of.get(step.place))
            elif step not in self._steps:
                self._steps[step] = 0
                if step.place in self._constants:
                    continue
                waiting.append((step, True))
                if step.formula.reaches:
                    self._add_reached(step)
                for box in step.reads:
                    if box not in self._boxes:
                        waiting += (
                            (s, False) for s in self._formulas_in(box) if s not in self._steps
                        )

    def _add_reached(self, step: Step) -> None:
        """What OFFSET or INDIRECT reads, as the workbook stands."""
        saved = self._book.saved
        with self._book.calculating(), suppress(UnsupportedError):
            saved.patiently(step.place, lambda _: saved.evaluate(step))
            step.reads += [box for box in saved.reached if box not in step.reads]

    def _grid(self, sheet: Sheet) -> Array:
        """Each cell's group, or -1."""
        if (grid := self._grids.get(sheet)) is None or grid.shape != sheet.saved.shape:
            grid = self._grids[sheet] = np.full(sheet.saved.shape, -1, np.int32)
            for place, group in self._group_of.items():
                if place[0] is sheet:
                    grid[place[1:]] = group
        return grid

    def _formulas_in(self, box: Box) -> Iterator[Step]:
        """Those outside the groups."""
        sheet, top, left, bottom, right = box
        if top != bottom or left != right:
            outside = sheet.has_formula[box.slices] & (self._grid(sheet)[box.slices] < 0)
            yield from map(self._book.step, box.places(outside))
        elif box[:3] not in self._group_of and sheet.is_formula(top, left):
            yield self._book.step(box[:3])

    def _members(self, box: Box) -> list[Place]:
        if box.top == box.bottom and box.left == box.right:
            return [box[:3]] if box[:3] in self._group_of else []
        return box.places(self._grid(box.sheet)[box.slices] >= 0)

    def _on_box(self, box: Box) -> int:
        if (found := self._boxes.get(box)) is None:
            found = reduce(or_, (1 << self._group_of[place] for place in self._members(box)), 0)
            for step in self._formulas_in(box):
                found |= self._steps.get(step, 0)
            self._boxes[box] = found
        return found

    def _note(self, box: Box, reader: int | None) -> None:
        """Note the cells that a formula in this group, or in none, reads."""
        if reader is not None and not self._on_box(box) >> reader & 1:
            reader = None
        if self._on_box(box) and (box, reader) not in self._noted:
            self._noted.add((box, reader))
            self.read.update(p for p in self._members(box) if self._group_of[p] != reader)


def members(groups: int) -> Iterator[int]:
    """The numbers of the groups in a set."""
    while groups:
        lowest = groups & -groups
        yield lowest.bit_length() - 1
        groups ^= lowest
