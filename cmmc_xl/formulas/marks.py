"""What every search through a formula's precedents needs: a mark on each cell, and no recursion."""

from collections.abc import Callable, Iterable, Iterator

from cmmc_xl.formulas.calculation import Step
from cmmc_xl.formulas.sheet import Box, Sheet
from cmmc_xl.formulas.values import Array
from cmmc_xl.formulas.workbook import Workbook


class CellMarks(dict[Sheet, Array]):
    """A grid of whole numbers for each sheet, which `first` makes when the sheet is first met."""

    def __init__(self, book: Workbook, first: Callable[[Sheet], Array]) -> None:
        self._book, self._first = book, first

    def __missing__(self, sheet: Sheet) -> Array:
        grid = self[sheet] = self._first(sheet)
        return grid

    def at(self, sheet: Sheet, row: int, column: int) -> int:
        """It is 0 beyond the cells in use."""
        try:
            return self[sheet].item(row, column)  # type: ignore[no-any-return]
        except IndexError:
            return 0

    def steps(self, boxes: Iterable[Box], mark: int) -> Iterator[Step]:
        """The formulas that still have this mark, which is not 0, when their turn comes."""
        for box in boxes:
            sheet, top, left, bottom, right = box
            if top == bottom and left == right:
                if self.at(sheet, top, left) == mark:
                    yield self._book.step((sheet, top, left))
                continue
            grid = self[sheet]
            for place in box.places(grid[top : bottom + 1, left : right + 1] == mark):
                if grid.item(place[1:]) == mark:
                    yield self._book.step(place)

    def put(self, step: Step, mark: int) -> None:
        sheet, row, column = step.place
        if step.single:
            self[sheet][row, column] = mark
        else:
            self[sheet][step.box.slices] = mark


def depth_first(steps: Iterable[Step], visit: Callable[[Step], Iterator[Step]]) -> None:
    """`visit` yields the precedents that must be visited before it goes on."""
    stack = [iter(steps)]
    while stack:
        if (step := next(stack[-1], None)) is None:
            stack.pop()
        else:
            stack.append(visit(step))
