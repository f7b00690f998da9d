"""The `Host` protocol on a closed file."""

import struct
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from lxml import etree

from cmmc_xl.cells.addresses import Area, joined_absolute
from cmmc_xl.cells.problems import refusal
from cmmc_xl.cells.values import Cell, Formula, Value
from cmmc_xl.formulas.precedents import Precedents
from cmmc_xl.host import PRINT_AREA, Contents, Outline, RowState
from cmmc_xl.hosts.file import charts, disk, editing, footers, objects, restyling, row_heights, tabs
from cmmc_xl.hosts.file.book import Book
from cmmc_xl.hosts.file.contents import contents
from cmmc_xl.hosts.file.graft import graft, spill_mark
from cmmc_xl.hosts.file.markup import DamagedError, TooLargeError, is_true
from cmmc_xl.hosts.file.package import Package
from cmmc_xl.hosts.file.repairs import repair
from cmmc_xl.hosts.file.sheet import SheetPart
from cmmc_xl.hosts.file.stale import Clearing, outdated
from cmmc_xl.hosts.file.stream import checked
from cmmc_xl.hosts.file.styles import format_indents
from cmmc_xl.pages.drawing import draw
from cmmc_xl.pages.layout import print_areas
from cmmc_xl.pages.page import TABLE_PREFIX, Page, Table

_P = ParamSpec("_P")
_T = TypeVar("_T")

_MOST_CELLS_READ = 25_000_000
_MOST_ROWS_DRAWN = 100
_DAMAGE = (
    *(DamagedError, BadZipFile, zlib.error, struct.error, EOFError),
    *(etree.XMLSyntaxError, ExpatError, UnicodeDecodeError),
)


def _explaining_damage(
    method: "Callable[Concatenate[FileHost, _P], _T]",
) -> "Callable[Concatenate[FileHost, _P], _T]":
    """Parts are read as they are needed, so any method may be the one to meet damage."""

    @wraps(method)
    def guarded(host: "FileHost", /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        try:
            return method(host, *args, **kwargs)
        except TooLargeError as error:
            cause = "A part of the workbook is far larger than Excel would make it."
            raise disk.too_large(host.path, cause) from error
        except _DAMAGE as error:
            remedy = "Open it in Excel, let Excel repair it, and save it; or go back to a copy."
            raise refusal(str(host.path), "The workbook is damaged.", remedy) from error

    return guarded


class FileHost:
    """An .xlsx or .xlsm file. Nothing is written to the disk until `save`."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._open(disk.load(self.path))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        del self._book

    @_explaining_damage
    def _open(self, data: bytes) -> None:
        self._book = Book(Package(self.path, data))
        settings = self._book.root.iterfind("{*}calcPr")
        self._rounds = not all(is_true(each.get("fullPrecision", "1")) for each in settings)
        self._read: list[Area] = []
        self._editing: dict[str, SheetPart] = {}

    @_explaining_damage
    def outline(self) -> Outline:
        return self._book.outline()

    @_explaining_damage
    def extent(self, sheet: str) -> Area:
        return self._book.sheet(sheet).extent

    @_explaining_damage
    def read(self, area: Area) -> list[list[Cell]]:
        _check_size(area)
        sheet = self._book.sheet(area.sheet)
        self._read.append(replace(area, sheet=sheet.name))
        return sheet.read(area)

    @_explaining_damage
    def formulas(self, area: Area) -> dict[Area, str]:
        found = {}
        for row, column, text, filled in self._book.sheet(area.sheet).formulas(area.bottom):
            if filled and filled.overlap(area):
                found[filled] = text
            elif area.top <= row <= area.bottom and area.left <= column <= area.right:
                found[Area(area.sheet, row, column, row, column)] = text
        return found

    @_explaining_damage
    def contents(self, sheet: str) -> Contents:
        return contents(self._book, self._book.sheet(sheet))

    def rounds_as_displayed(self) -> bool:
        return self._rounds

    @_explaining_damage
    def row_states(self, area: Area) -> list[RowState]:
        return self._book.sheet(area.sheet).row_states(area)

    @_explaining_damage
    def number_formats(self, area: Area) -> list[list[str]]:
        _check_size(area)
        return self._book.sheet(area.sheet).number_formats(area)

    @_explaining_damage
    def indents(self, area: Area) -> list[int]:
        book = self._book
        part = book.package.linked(book.part, "styles")
        by_style = format_indents(book.package.tree(part)) if part else {}
        return [by_style.get(style, 0) for style in book.sheet(area.sheet).styles_down(area)]

    @_explaining_damage
    def object_count(self, sheet: str) -> int:
        return objects.count(self._book.sheet(sheet))

    @_explaining_damage
    def object_references(self) -> list[tuple[str, str]]:
        return list(objects.references(self._book))

    @_explaining_damage
    def footer(self, sheet: str) -> str:
        return footers.middle(self._book.sheet(sheet))

    def prepare(self, sheets: Collection[str], adding: bool) -> None:
        """Nothing in a closed file can stop a change half-way."""

    def add(self, pages: Sequence[Page], before: Mapping[str, str] = {}) -> None:
        if not pages:
            return
        # Writing long tables ourselves is many times quicker, and keeps every digit.
        sketches = [replace(page, blocks=list(map(_sketch, page.blocks))) for page in pages]
        self._graft(Book(Package(self.path, draw(sketches))), before)
        for page, sketch in zip(pages, sketches, strict=True):
            for block, drawn in zip(page.blocks, sketch.blocks, strict=True):
                if drawn is not block:
                    self.resize(TABLE_PREFIX + block.name, page.area(drawn), page.area(block))
                self.write(page.area(block), block.values)
            if page.role == "result":
                self.set_print_area(print_areas(page))

    @_explaining_damage
    def _graft(self, drawn: Book, before: Mapping[str, str]) -> None:
        graft(drawn, self._book)
        tabs.move(self._book, before)

    @_explaining_damage
    def remove(self, sheets: Collection[str]) -> None:
        for sheet in map(self._book.sheet, sheets):
            self._editing.pop(sheet.name, None)
            tabs.delete(self._book, sheet)

    @_explaining_damage
    def show(self, sheet: str) -> None:
        tabs.select(self._book, self._book.sheet(sheet))

    @_explaining_damage
    def define(self, sheet: str, name: str, formula: str) -> None:
        self._book.define(self._book.sheet(sheet), name, formula)

    @_explaining_damage
    def set_footer(self, sheet: str, text: str) -> None:
        footers.set_middle(self._book.sheet(sheet), text)

    @_explaining_damage
    def restyle(self, area: Area, style: Mapping[str, Any], width: float | None = None) -> None:
        sheet = self._edit(area.sheet)
        restyling.restyle(self._book, sheet, area, style)
        if width is not None:
            restyling.set_width(sheet, area, width)

    @_explaining_damage
    def unlist(self, table: str) -> None:
        part = next(t for t in self._book.tables if t.name.casefold() == table.casefold())
        self._book.tables.remove(part)
        part.unlist()

    @_explaining_damage
    def write(self, area: Area, rows: Sequence[Sequence[Value]]) -> None:
        sheet = self._edit(area.sheet)
        spills = any(isinstance(value, Formula) and value.spills for row in rows for value in row)
        editing.write(sheet, area, rows, spill_mark(self._book) if spills else "")

    @_explaining_damage
    def resize(self, name: str, old: Area, new: Area) -> None:
        if old == new:
            return
        sheet, key = self._edit(old.sheet), name.casefold()
        table = next((t for t in self._book.tables if t.name.casefold() == key), None)
        editing.resize(sheet, old, new, table)
        if table:
            table.resize(new)
            charts.follow(sheet, old, new)
        for entry, found in self._book.names_on(sheet).items():
            if found.name.casefold() == key:
                self._book.redefine(entry, new.absolute)

    @_explaining_damage
    def set_print_area(self, areas: Sequence[Area]) -> None:
        for entry, found in self._book.names_on(self._book.sheet(areas[0].sheet)).items():
            if found.name == PRINT_AREA:
                self._book.redefine(entry, joined_absolute(areas))

    def _edit(self, name: str) -> SheetPart:
        sheet = self._book.sheet(name)
        if sheet.name not in self._editing:
            self._editing[sheet.name] = sheet
            repair(self._book, sheet)
        return sheet

    @_explaining_damage
    def save(self, out: str | PathLike[str] | None = None) -> None:
        """Replace the file, or leave it alone and create `out`."""
        if out is not None and Path(out).suffix.lower() != self.path.suffix.lower():
            cause = f"The copy must be of the same type as {self.path.name}."
            raise refusal(str(out), cause, f"Give it a name that ends in {self.path.suffix}.")
        old, new = self._book.package.data, self._finished()
        if out is not None:
            disk.write_new(Path(out), new or old, like=self.path)
        elif new and self._book.package.linked("", "origin"):
            cause = "The workbook is digitally signed, and any change would void its signature."
            raise refusal(str(self.path), cause, "Use --out to write a copy, and sign that.")
        elif new:
            disk.replace(self.path, old, new)
            self._open(new)

    def _finished(self) -> bytes | None:
        book = self._book
        for table in book.tables:
            header = table.area.sized(1, table.area.width)
            if table.has_header and table.sheet.has_changed(header):
                table.name_columns(table.sheet.read(header)[0])
        wrapped = row_heights.wrapping(book) if self._editing else set()
        for sheet in self._editing.values():
            row_heights.fit_rows(book, sheet, wrapped)
            charts.update_caches(book, sheet)
        stale = outdated(book, Precedents(self), list(self._read))
        for sheet in book.sheets.values():
            pieces, changed = sheet.xml(), sheet.edited
            if areas := [area for area in stale if area.sheet == sheet.name]:
                clear = Clearing(areas)
                chunks = map(checked, sheet.chunks(clear.top, clear.bottom))
                changed = changed or any(clear(chunk) != chunk for chunk in chunks)
                pieces = map(clear, pieces)
            if changed:
                book.package.rewrite(sheet.part, map(str.encode, pieces))
                book.section("calcPr").set("fullCalcOnLoad", "1")
            if sheet.lost_formula:
                book.package.drop(book.part, "calcChain")
        return book.package.zipped()


def _check_size(area: Area) -> None:
    if area.height * area.width > _MOST_CELLS_READ:
        cause = f"This range is larger than the limit of {_MOST_CELLS_READ:,} cells."
        raise refusal(area, cause, "Delete stray cells far from the table, or name its range.")


def _sketch(block: _T) -> _T:
    if isinstance(block, Table) and len(block.rows) > _MOST_ROWS_DRAWN:
        widest = max(block.rows, key=lambda row: len(str(row[0])))  # It sets the column's width.
        return replace(block, rows=[*block.rows[: _MOST_ROWS_DRAWN - 1], widest])
    return block
