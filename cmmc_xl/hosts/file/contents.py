"""A whole sheet's values and formulas, read in one pass for calculating them."""

import re

from cmmc_xl.cells.addresses import column_number
from cmmc_xl.cells.values import UNCALCULATED, Cell
from cmmc_xl.formulas.sheet import PLACEHOLDER
from cmmc_xl.host import Contents, Written
from cmmc_xl.hosts.file.book import Book
from cmmc_xl.hosts.file.markup import area_in, attributes, decode, is_true, unescape
from cmmc_xl.hosts.file.sheet import SheetPart
from cmmc_xl.hosts.file.stream import checked, numbered

_FILLED = re.compile(
    r'<c r="([A-Z]{1,3})(\d{1,7})"([^>]*+)(?<!/)>\s*+'
    r"(<f\b([^>]*+)(?:(?<=/)>|>([^<]*+)</f>))?"
    r"(?:<v>([-0-9.]{1,99}+)</v></c>|((?:[^<]++|<(?!/c>))*+)</c>)"
)
"""A cell's column, row and attributes; its formula, with its options and text; and its value."""
_HIDDEN_ROW = re.compile(r"""<row r="(\d{1,7})"[^>]*?\shidden=["'](?:1|true)""")
_SCRIPTS_VERSION = "124519"


def contents(book: Book, sheet: SheetPart) -> Contents:
    values: dict[tuple[int, int], Cell] = {}
    formulas, hidden = _Formulas(sheet.name), set[int]()
    listing = sheet.listing()
    for chunk in map(checked, sheet.chunks() if sheet.edited else numbered(listing)):
        if "\r" in chunk:
            chunk = chunk.replace("\r\n", "\n")  # As an XML parser reads line breaks.
        for letters, row, options, formula, form, text, number, rest in _FILLED.findall(chunk):
            place = int(row), column_number(letters)
            if formula:
                formulas.add(place, form, text, options)
            if number and " t=" not in options:
                try:
                    values[place] = float(number)
                    continue
                except ValueError:
                    pass
            cell = sheet.values.of(options, f"<v>{number}</v>" if number else rest)
            if cell is not None:
                values[place] = cell
            elif formula:
                values[place] = UNCALCULATED
        if "hidden" in chunk:
            hidden.update(map(int, _HIDDEN_ROW.findall(chunk)))
    if _has_placeholders(book):
        values |= {place: PLACEHOLDER for place in formulas.found if values[place] in (0, "")}
    filtered = bool(hidden) and (
        "<filterColumn" in sheet.tail or any(t.filtered for t in book.tables if t.sheet is sheet)
    )
    return Contents(values, formulas.found, hidden, filtered, from_1904=book.from_1904)


def _has_placeholders(book: Book) -> bool:
    """XlsxWriter saves 0 for every formula, and asks Excel to calculate them when it opens."""
    return any(
        settings.get("calcId") == _SCRIPTS_VERSION and is_true(settings.get("fullCalcOnLoad"))
        for settings in book.root.iterfind("{*}calcPr")
    )


class _Formulas:
    def __init__(self, sheet: str) -> None:
        self._sheet = sheet
        self.found: dict[tuple[int, int], Written] = {}
        self._shared: dict[str, Written] = {}
        self._options: dict[str, dict[str, str]] = {}

    def add(self, place: tuple[int, int], form: str, xml: str, cell_options: str) -> None:
        if (options := self._options.get(form)) is None:
            options = self._options[form] = attributes(form)
        kind = options.get("t")
        if kind == "shared" and not xml:
            # A copy without its original cannot be read, and is no constant either.
            self.found[place] = self._shared.get(options.get("si", "")) or Written("=", *place)
            return
        written = Written("=" + decode(unescape(xml)), *place)
        if kind == "shared":
            self._shared[options.get("si", "")] = written
        elif kind in ("array", "dataTable"):
            fills = area_in(options["ref"], self._sheet) if ":" in options.get("ref", "") else None
            if kind == "dataTable":
                written = Written("=TABLE()", *place, "table", fills)
            else:
                spills = " cm=" in cell_options
                written = Written(written.text, *place, "dynamic" if spills else "array", fills)
        if written.text != "=":
            self.found[place] = written
