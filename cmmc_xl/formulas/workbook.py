"""A workbook as the evaluator sees it. Sheets are read, and formulas compiled, when needed."""

import gc
import re
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import Problem, refusal
from cmmc_xl.cells.values import Cell
from cmmc_xl.engine.ranges.at_risk_names import EXCEL
from cmmc_xl.formulas import google, risk_compiler
from cmmc_xl.formulas.blocks import Range, Result
from cmmc_xl.formulas.calculation import Calculation, CompiledFormula, Step
from cmmc_xl.formulas.closures import raising, refusing
from cmmc_xl.formulas.compiler import Compiler
from cmmc_xl.formulas.parser import parse, relative, tree_of
from cmmc_xl.formulas.references import shifted
from cmmc_xl.formulas.sheet import Box, Place, Sheet, area_of
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.syntax import Node, calls_in
from cmmc_xl.formulas.tables import Tables
from cmmc_xl.formulas.values import CONTEXT, REF, Array, Context, as_array, decode, uniform
from cmmc_xl.host import Host, Written

_OBJECTS_BETWEEN_COLLECTIONS = 500_000
"""A large model is many small objects that all stay in use, so searching them is wasted time."""
_MOST_LOOKALIKES = 8
_ADDRESS = re.compile(r"[A-Z]++\$?[0-9]++")
_DATA_TABLE = UnsupportedError(
    "This cell is part of a what-if data table, which may depend on any cell.",
    "Point the formulas that read it at the model's own result.",
)


class _AsShown(Calculation):
    """Goes on from a calculation of the saved values, with a copy of them."""

    def __init__(self, book: "Workbook") -> None:
        super().__init__(book)
        self.stored, self.failed = set(book.saved.stored), dict(book.saved.failed)
        self._grids: dict[Sheet, Array] = {}
        for sheet in book.sheets.values():
            self.grid(sheet)

    def grid(self, sheet: Sheet) -> Array:
        if sheet not in self._grids:
            self._grids[sheet] = sheet.saved.copy()
        return self._grids[sheet]


class Workbook:
    """It remembers what it has read, so it serves one job, during which nobody edits."""

    def __init__(self, host: Host, simulation: int = 0) -> None:
        self._host, outline = host, host.outline()
        self.simulation = simulation
        """Which value each RiskSimtable has, from 0."""
        self.titles = {name.casefold(): name for name in outline.sheets}
        self.names = {
            ((name.scope or "").casefold(), name.name.casefold()): name.formula
            for name in outline.names
        }
        this = weakref.proxy(self)  # A cycle would keep a live Excel open.
        self.tables = Tables(outline, lambda area: this.saved_cells(area))
        self.rounds_as_displayed = host.rounds_as_displayed()
        self.saved = self.shown = Calculation(self)
        """They differ once a cell is overwritten. Formulas are checked against `shown`."""
        self.sheets: dict[str, Sheet] = {}
        """Those that have been read, by their case-folded names."""
        self._context = Context()
        self._steps: dict[Place, Step] = {}
        self._written: dict[tuple[Sheet, Written], CompiledFormula] = {}
        self._originals: dict[object, list[tuple[Written, CompiledFormula]]] = {}
        self._compiled: dict[object, CompiledFormula] = {}

    def notice_new_sheets(self) -> None:
        """For a job that has added sheets, and has changed none of those that were there."""
        self.titles |= {name.casefold(): name for name in self._host.outline().sheets}

    @contextmanager
    def calculating(self) -> Iterator[None]:
        """Values have a meaning only inside this block."""
        if CONTEXT.get(None) is self._context:
            yield
            return
        token, thresholds = CONTEXT.set(self._context), gc.get_threshold()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            CONTEXT.reset(token)
            gc.set_threshold(*thresholds)

    def sheet(self, name: str) -> Sheet:
        key = name.casefold()
        if key not in self.sheets:
            if key not in self.titles:
                raise refusal(name, "There is no such worksheet.", "Correct the sheet's name.")
            with self.calculating():
                title = self.titles[key]
                contents = self._host.contents(title)
                self._context.from_1904 = contents.from_1904
                # The sheet's own texts do not count towards the limit on those that are made.
                room, self._context.room = self._context.room, np.inf
                self.sheets[key] = Sheet(title, google.with_spills(title, contents))
                self._context.room = room
                self.shown.grid(self.sheets[key])  # Any copy is made before a cell is changed.
        return self.sheets[key]

    @property
    def from_1904(self) -> bool:
        """Whether it counts its dates from 1904."""
        if not self.sheets:
            self.sheet(next(iter(self.titles)))
        return self._context.from_1904

    @property
    def extent(self) -> tuple[int, int]:
        """More rows and columns than any sheet that has been read uses."""
        shapes = [sheet.saved.shape for sheet in self.sheets.values()]
        return max(rows for rows, _ in shapes), max(columns for _, columns in shapes)

    def place(self, cell: Area) -> Place:
        sheet = self.sheet(cell.sheet)
        sheet.include(cell.top, cell.left)
        return sheet, cell.top, cell.left

    def saved_cells(self, area: Area) -> list[list[Cell]]:
        sheet, *_ = self.place(area.cell(area.height - 1, area.width - 1))
        grid = sheet.saved[area.top : area.bottom + 1, area.left : area.right + 1]
        with self.calculating():
            return [list(map(decode, row)) for row in grid.tolist()]

    def value(self, cell: Area) -> Cell:
        """A cell's saved value. If it has none, it is calculated, or else `UNCALCULATED`."""
        self.calculated(cell)
        return self.saved_cells(cell.cell())[0][0]

    def calculated(self, cell: Area) -> Cell | Problem:
        """The same, with the reason where it cannot be calculated."""
        place = self.place(cell)
        with self.calculating():
            if self.saved.is_pending(place):
                self.saved.settle([place])
            if self.saved.is_pending(place):
                return self.saved.failed[self.step(place)]
            return decode(uniform(self.saved.cell(*place)))

    def overwrite(self, box: Box, values: Array) -> None:
        """Take these values in place of the saved ones, for all but the check."""
        if self.shown is self.saved:
            self.shown = _AsShown(self)
        box.sheet.saved[box.slices] = values
        self.saved.forget()

    def shown_value(self, cell: Area) -> Cell:
        """What the workbook itself shows, even where that has been overwritten."""
        place = self.place(cell)
        with self.calculating(), suppress(UnsupportedError):
            return decode(uniform(self.shown.patiently(place, lambda own: own.cell(*place))))
        return None

    def can_calculate(self, place: Place) -> bool:
        """Whether a cell's own formula is one that a simulation could follow."""
        step = self.step(place)
        with self.calculating(), suppress(UnsupportedError):
            self.saved.patiently(place, lambda saved: saved.evaluate(step))
            return True
        return False

    def number(self, cell: Area) -> float:
        """What a cell adds to a sum."""
        return self.number_at(self.place(cell))

    def number_at(self, place: Place) -> float:
        value: float = place[0].saved.item(place[1:])
        if value != value and self.saved.is_pending(place):
            self.calculated(area_of(place))
            value = place[0].saved.item(place[1:])
        return value if value == value else 0.0

    def area_of(self, tree: Node, place: Place) -> Area | None:
        """The range that an expression in a cell refers to, if it is a reference."""
        with self.calculating(), suppress(UnsupportedError):
            found = self.saved.patiently(place, Compiler(self, place, True).expression(tree))
            return found.box.area if isinstance(found, Range) else None
        return None

    def value_of(self, tree: Node, place: Place) -> Cell:
        """What an expression in a cell gives with the saved values, if it can be calculated."""
        with self.calculating(), suppress(UnsupportedError):
            run = Compiler(self, place, False).formula(tree).run
            return decode(as_array(self.saved.patiently(place, run)).item(0))
        return None

    def indirect(self, text: str, here: Calculation) -> Result:
        """What INDIRECT's text refers to: an address, a name or a part of a table."""
        try:
            tree = tree_of(text.strip(), here.row, here.column)
        except UnsupportedError:
            return REF
        place = here.sheet, here.row, here.column
        found: Result = Compiler(self, place, True).reference_only(tree)(here)
        return found

    def step(self, place: Place) -> Step:
        """The formula that fills a cell."""
        if (step := self._steps.get(place)) is None:
            sheet, row, column = place
            anchor = sheet.anchors.get((row, column), (row, column))
            if anchor != (row, column):
                return self.step((sheet, *anchor))
            written = sheet.formulas[anchor]
            if (formula := self._written.get((sheet, written))) is None:
                with self.calculating():
                    formula = self._written[sheet, written] = self._compile(place, written)
            fills = written.fills
            corner = (fills.bottom, fills.right) if fills else anchor
            reads = [Box(other, *at(row, column)) for other, at in formula.reads]
            step = self._steps[place] = Step(
                place, Box(*place, *corner), formula, reads, anchor == corner
            )
        return step

    def _compile(self, place: Place, written: Written) -> CompiledFormula:
        if written.kind == "table":
            return refusing(_DATA_TABLE)
        table = self.tables.around(area_of(place)) if "[" in written.text else ""
        setting = place[0], table, written.kind, bool(written.fills)
        # It is likely a copy of a recent one that looked like it, which is quick to confirm.
        look = setting, _ADDRESS.sub("", written.text)
        originals = self._originals.get(look, [])
        for original, copied in originals:
            down, across = written.row - original.row, written.column - original.column
            if shifted(original.text, down, across) == written.text:
                return copied
        try:
            tokens = relative(written.text, written.row, written.column)
            key = setting, tokens
            if (formula := self._compiled.get(key)) is None:
                formula = self._compiled[key] = self._from_tree(place, written, parse(tokens))
                formula.spills = written.kind == "dynamic"
        except UnsupportedError as error:
            return refusing(error)
        self._originals[look] = [(written, formula), *originals][:_MOST_LOOKALIKES]
        return formula

    def _from_tree(self, place: Place, written: Written, tree: Node) -> CompiledFormula:
        if exported := google.exported(tree):
            formula = self._from_google(place, exported)
        else:
            formula = Compiler(self, place, arrays=written.kind != "plain").formula(tree)
        if formula.draws and written.fills:
            for call in calls_in(formula.tree):
                if call.name in EXCEL:  # Each of the array's cells may get a draw of its own.
                    formula.run = raising(risk_compiler.misplaced(call))
        return formula

    def _from_google(self, place: Place, exported: google.Exported) -> CompiledFormula:
        try:
            formula = Compiler(self, place, arrays=True).formula(exported.tree())
        except UnsupportedError as error:
            formula = Compiler(self, place, arrays=True).formula(exported.reading())
            formula.run = raising(error)
        formula.is_exported = True
        return formula
