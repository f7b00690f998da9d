"""A workbook that is open in Excel, reached through xlwings."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import Problems
from cmmc_xl.cells.values import Cell, Formula, Value
from cmmc_xl.formulas.rewriting import as_typed, with_series_data
from cmmc_xl.hosts.live import blocks, native, queries
from cmmc_xl.hosts.live.reading import LiveReader
from cmmc_xl.pages.drawing import draw
from cmmc_xl.pages.page import Page

_VISIBLE = -1  # On Windows, where "very hidden" is 2.
_ALIGNMENTS = {"left": -4131, "center": -4108, "right": -4152}


class LiveHost(LiveReader):
    """The `Host` for an `xlwings.Book`: all that `LiveReader` reads, and the changes."""

    def __init__(self, book: Any) -> None:
        super().__init__(book)
        self._ready: set[str] = set()
        self._uncalculated: set[Area] = set()
        self.has_written = False

    def values(self, area: Area) -> list[list[Cell]]:
        """A button works in manual mode, so formulas that it entered are calculated first."""
        for entered in [cells for cells in self._uncalculated if cells.overlap(area)]:
            self._do("CmmcCalculate", entered.sheet, entered.a1)
            self._uncalculated.remove(entered)
        return super().values(area)

    @cached_property
    def spills(self) -> bool:
        """Excel 2019 and older have no dynamic arrays."""
        return bool(queries.answer(self.book, "CmmcHasDynamicArrays"))

    def prepare(self, sheets: Collection[str], adding: bool) -> None:
        problems = Problems()
        if adding and native.get(self.book, "ProtectStructure"):
            remedy = "Turn off Review > Protect Workbook, and try again."
            problems.add(self.book.name, "Its structure is locked against new sheets.", remedy)
        if adding and self.book.name.lower().endswith(".xls"):
            remedy = "Save it as .xlsx or .xlsm, close it, and open that file."
            problems.add(self.book.name, "The Excel 97 format cannot hold our sheets.", remedy)
        for name in sheets:
            if native.get(self.sheet(name), "ProtectContents"):
                remedy = "Choose Review > Unprotect Sheet, and try again."
                problems.add(Area(name, 1, 1, 1, 1), "This sheet is protected.", remedy)
        problems.raise_any()

    def add(self, pages: Sequence[Page], before: Mapping[str, str] = {}) -> None:
        self.prepare((), adding=True)
        self._outline = None
        with self.book.app.properties(display_alerts=False), ExitStack() as on_failure:
            for sheet in self._copies(pages, before):
                on_failure.callback(sheet.delete)
            for area, rows in ((p.area(b), b.values) for p in pages for b in p.blocks):
                # The drawing has no formulas, which would link to its file, and only 16 digits.
                if any(isinstance(v, Formula | float) for row in rows for v in row):
                    self.write(area, rows)
            on_failure.pop_all()
        self.has_written = True

    def _copies(self, pages: Sequence[Page], before: Mapping[str, str]) -> Iterator[Any]:
        # Opening a file may close an untouched Book1, so this workbook is marked as changed.
        native.put(self.book, "Saved", False)
        with native.scratch_folder() as folder:
            path = Path(folder, Path(folder).name + ".xlsx")
            path.write_bytes(draw(pages, formulas=False))
            source = native.open_book(self.book.app, path)
            try:
                # Excel copies neither after a very hidden sheet nor several with tables at once.
                sheets = list(self.book.sheets)
                shown = [sheet for sheet in sheets if sheet.visible in (True, _VISIBLE)]
                last = self.sheet((shown or sheets)[-1].name)
                for page in pages:
                    drawn = source.sheets[page.sheet]
                    if page.sheet in before:
                        yield drawn.copy(before=self.sheet(before[page.sheet]))
                    else:
                        yield (last := drawn.copy(after=last))
            finally:
                source.close()

    def remove(self, sheets: Collection[str]) -> None:
        self._outline = None
        for name in sheets:
            self.sheet(name).delete()
            del self._sheets[name]
            self._ready.discard(name)

    def show(self, sheet: str) -> None:
        if self.sheet(sheet).visible in (True, _VISIBLE):  # A hidden one cannot be activated.
            native.activate(self.sheet(sheet))

    def define(self, sheet: str, name: str, formula: str) -> None:
        self._outline = None
        self._do("CmmcDefine", sheet, name, formula)

    def set_footer(self, sheet: str, text: str) -> None:
        self._do("CmmcSetFooter", sheet, text)

    def restyle(self, area: Area, style: Mapping[str, Any], width: float | None = None) -> None:
        self._open(area.sheet)
        settings = {key: style[key] for key in ("num_format", "text_wrap") if key in style}
        if style.get("align") in _ALIGNMENTS:
            settings["align"] = _ALIGNMENTS[style["align"]]
        if "bg_color" in style:  # Excel counts red as the lowest byte.
            settings["bg_color"] = int.from_bytes(bytes.fromhex(style["bg_color"][1:]), "little")
        if width is not None:
            settings["width"] = width
        for setting, value in settings.items():
            self._do("CmmcRestyle", area.sheet, area.a1, setting, value)

    def set_print_area(self, areas: Sequence[Area]) -> None:
        # From VBA a comma always parts ranges, whatever the user's list separator.
        self._outline = None
        self._do("CmmcSetPrintArea", areas[0].sheet, ",".join(area.a1 for area in areas))

    def unlist(self, table: str) -> None:
        self._do("CmmcUnlist", self.outline().folded_tables[table.casefold()].sheet, table)
        self._outline = None

    def _do(self, action: str, sheet: str, *arguments: object) -> None:
        """Run one of the procedures in Actions.bas."""
        native.run(self.book.app, action, self.book.name, sheet, *arguments)

    def write(self, area: Area, rows: Sequence[Sequence[Value]]) -> None:
        self._open(area.sheet)
        if area != area.cell() and all(value is None for row in rows for value in row):
            self.range(area).clear_contents()  # Writing beside a table would make it grow.
        else:
            self.range(area).raw_value = [[_typed(value) for value in row] for row in rows]
            if area.height > 1 and area.width > 1 and all(type(v) is str for v in rows[0]):
                # While a table's headers shift, Excel renames one that is there twice.
                self.range(area.sized(1, area.width)).raw_value = [[*map(_typed, rows[0])]]
            self._enter(area, rows)

    def set_formulas(self, texts: Mapping[Area, str], spills: bool = True) -> None:
        """Enter formulas as Excel shows them, a rectangle at a time."""
        for area in blocks.rectangles(texts):
            self._open(area.sheet)
            block = self.range(area)
            rows = [[texts[area.cell(d, a)] for a in range(area.width)] for d in range(area.height)]
            entry = rows[0][0] if area == area.cell() else rows
            with native.no_calculated_columns(self.book.app):
                setattr(block, "formula2" if spills and self.spills else "formula", entry)
            self._uncalculated.add(area)

    def resize(self, name: str, old: Area, new: Area) -> None:
        self._open(old.sheet)
        self._outline = None
        sheet = self.sheet(old.sheet)
        table = next((t for t in sheet.tables if t.name.casefold() == name.casefold()), None)
        if table is not None:
            with self._series_following(old, new), _without_totals(table):
                table.resize(self.range(new))
                self._reformat(old, new)
        else:
            self.define(old.sheet, name, new.absolute)
            self._reformat(old, new)

    @contextmanager
    def _series_following(self, old: Area, new: Area) -> Iterator[None]:
        """Excel may or may not stretch a series with its table, so each is set afterwards."""

        def resized(data: Area) -> Area:
            whole_column = data.top <= old.top + 1 and data.bottom == old.bottom
            return replace(data, bottom=new.bottom) if whole_column and old.overlap(data) else data

        plotted = queries.series(self.book, old.sheet) if new.bottom != old.bottom else {}
        yield
        for (chart, series), formula in plotted.items():
            if (wanted := with_series_data(formula, resized)) != formula:
                self._do("CmmcSetSeries", old.sheet, chart, series, wanted)

    def _open(self, sheet: str) -> None:
        if sheet not in self._ready:
            self.prepare([sheet], adding=False)
            native.clear_filters(self.sheet(sheet))
            self._ready.add(sheet)
            self.has_written = True

    def _enter(self, area: Area, rows: Sequence[Sequence[Value]]) -> None:
        found = {
            area.cell(down, across): value
            for down, row in enumerate(rows)
            for across, value in enumerate(row)
            if isinstance(value, Formula)
        }
        for spills in (False, True):
            texts = {at: as_typed(f.text) for at, f in found.items() if f.spills == spills}
            self.set_formulas(texts, spills)

    def _reformat(self, old: Area, new: Area) -> None:
        if new.bottom < old.bottom:
            self.range(replace(old, top=new.bottom + 1)).clear_formats()
        if new.right < old.right:
            self.range(replace(old, left=new.right + 1)).clear_formats()
        kept = replace(old, bottom=min(old.bottom, new.bottom), right=min(old.right, new.right))
        if new.right > old.right:
            column = replace(kept, left=old.right)
            self._fill(column, replace(column, right=new.right))
        if new.bottom > old.bottom:
            row = replace(new, top=old.bottom, bottom=old.bottom)
            self._fill(row, replace(row, bottom=new.bottom))

    def _fill(self, edge: Area, whole: Area) -> None:
        self.range(edge).autofill(self.range(whole), "fill_formats")  # It spares the clipboard.


@contextmanager
def _without_totals(table: Any) -> Iterator[None]:
    """Turn a totals row off for a while.

    Excel remembers it, and puts it back below the new rows.
    """
    shown = table.show_totals
    if shown:
        table.show_totals = False
    try:
        yield
    finally:
        if shown:
            table.show_totals = True


def _typed(value: Value) -> bool | float | str | None:
    """A value for Excel, which parses it as if it were typed. An apostrophe keeps text as it is."""
    if value is None or value == "" or isinstance(value, Formula):
        return "" if native.MAC else None  # A cell in the text format would keep an empty text.
    if isinstance(value, str):
        return "'" + value
    return value if isinstance(value, bool) else float(value)
