"""Which of some groups of cells a formula depends on, directly or through other formulas."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial, reduce
from operator import or_

import numpy as np

from cmmc_xl.cells.addresses import Area
from cmmc_xl.formulas.calculation import Step
from cmmc_xl.formulas.marks import CellMarks, depth_first
from cmmc_xl.formulas.sheet import Box, Place, Sheet, area_of
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.values import Array
from cmmc_xl.formulas.workbook import Workbook

_UNSEEN = -1


class _Sets(list[int]):
    """A set may have too many bits for a grid, which holds its place in this list."""

    def __init__(self) -> None:
        super().__init__([0])
        self._numbers = {0: 0}

    def number(self, groups: int) -> int:
        if groups not in self._numbers:
            self._numbers[groups] = len(self)
            self.append(groups)
        return self._numbers[groups]


def _first_marks(group_of: Mapping[Place, int], sets: _Sets, sheet: Sheet) -> Array:
    marks: Array = sheet.has_formula * np.int32(_UNSEEN)
    for place, group in group_of.items():
        if place[0] is sheet:
            marks[place[1:]] = sets.number(1 << group)
    return marks


def _mask_of(places: Iterable[Place], sheet: Sheet) -> Array:
    mask = np.zeros(sheet.saved.shape, bool)
    for place in (place for place in places if place[0] is sheet):
        mask[place[1:]] = True
    return mask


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
        self._steps: dict[Step, int] = {}
        self._boxes: dict[Box, int] = {}
        self._sets = sets = _Sets()
        self._marks = CellMarks(book, partial(_first_marks, self._group_of, sets))
        """For each cell, the number of the set that it is in or depends on, or `_UNSEEN`."""
        self._is_member = CellMarks(book, partial(_mask_of, self._group_of))
        self._asked: set[Box] = set()

    def on_cells(self, places: Iterable[Place]) -> int:
        """The groups that these cells are in, or else depend on."""
        boxes = [Box(*place, *place[1:]) for place in places]
        self._search(self._marks.steps(boxes, _UNSEEN))
        self._asked.update(boxes)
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

    @property
    def boxes(self) -> list[Box]:
        """All that has been asked about, or that the formulas met so far read."""
        return [*self._boxes]

    @property
    def read(self) -> set[Place]:
        """The cells of the later groups that something outside their own group reads."""
        if max(self._group_of.values(), default=0) == 0:
            return set()
        readings: set[tuple[Box, int | None]] = {(box, None) for box in self._asked}
        for step in (step for step in self._steps if step.place not in self._constants):
            reader = self._group_of.get(step.place)
            readings.update((box, reader) for box in step.reads if self._on_box(box) > 1)
        found: set[Place] = set()
        for box, reader in readings:
            found.update(each for each in self._members(box) if self._group_of[each] != reader)
        return found

    def _search(self, steps: Iterable[Step]) -> None:
        with self._book.calculating():
            depth_first(steps, self._visit)

    def _visit(self, step: Step) -> Iterator[Step]:
        """Gives the precedents to visit first. A formula in a cycle sees the others as unmoved."""
        if step in self._steps:
            return
        self._set(step, 0)
        if step.place in self._constants:
            return
        if step.formula.reaches:
            with suppress(UnsupportedError):
                self._book.saved.recalculated(step)
        groups = int(step.formula.draws or (step.formula.opaque and self._distrusts_opaque))
        for box in step.reads:
            if (own := self._boxes.get(box)) is None:
                yield from self._marks.steps([box], _UNSEEN)
                own = self._on_box(box)
            groups |= own
        self._set(step, groups)

    def _set(self, step: Step, groups: int) -> None:
        self._steps[step] = groups
        grid, number = self._marks[step.box.sheet], self._sets.number(groups)
        places = [step.place] if step.single else step.box.places(np.ones(step.box.shape, bool))
        for place in places:
            if place not in self._group_of:
                grid[place[1:]] = number

    def _members(self, box: Box) -> list[Place]:
        if box.is_cell:
            return [box[:3]] if box[:3] in self._group_of else []
        return box.places(self._is_member[box.sheet][box.slices])

    def _on_box(self, box: Box) -> int:
        """For one whose formulas have all been met."""
        if (found := self._boxes.get(box)) is None:
            if box.is_cell:
                found = self._sets[self._marks.at(box.sheet, box.top, box.left)]
            else:
                numbers = self._marks[box.sheet][box.slices]
                own = np.bincount(numbers.ravel()).nonzero()[0].tolist()
                found = reduce(or_, map(self._sets.__getitem__, own), 0)
            self._boxes[box] = found
        return found


def members(groups: int) -> Iterator[int]:
    """The numbers of the groups in a set."""
    while groups:
        lowest = groups & -groups
        yield lowest.bit_length() - 1
        groups ^= lowest
