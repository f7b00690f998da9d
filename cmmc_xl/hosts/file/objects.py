"""What sheets hold besides cells, and the cells that those things read."""

import re
from collections.abc import Iterator

from cmmc_xl.cells.addresses import quoted
from cmmc_xl.hosts.file.book import Book
from cmmc_xl.hosts.file.markup import RELATIONSHIP_ID, unescape
from cmmc_xl.hosts.file.package import Package
from cmmc_xl.hosts.file.sheet import SheetPart

_NOT_OBJECTS = ("table", "drawing", "printerSettings")
# Validation, conditional formats and sparklines; and links to other cells.
_FORMULA = re.compile(r"<(?:\w+:)?(?:f|formula[12]?)>([^<]+)|\slocation=\"([^\"]+)")


def count(sheet: SheetPart) -> int:
    package = sheet.package
    drawn = sum(len(package.tree(link.part)) for link in package.links(sheet.part, "drawing"))
    return drawn + sum(link.kind not in _NOT_OBJECTS for link in package.links(sheet.part))


def references(book: Book) -> Iterator[tuple[str, str]]:
    package = book.package
    parts = {link.id: link.part for link in package.links(book.part)}
    for name, entry in zip(book.tabs, book.section("sheets"), strict=True):
        if part := parts.get(entry.get(RELATIONSHIP_ID, "")):
            yield from ((name, formula) for formula in _attached(package, part))
    for sheet in book.sheets.values():
        for formula, location in _FORMULA.findall(sheet.tail):
            yield sheet.name, unescape(formula or location)


def _attached(package: Package, sheet: str) -> Iterator[str]:
    """What a sheet's charts, linked shapes and pivot tables read."""
    for drawing in package.links(sheet, "drawing"):
        shapes = package.tree(drawing.part).iterfind(".//*[@textlink]")
        yield from (shape.attrib["textlink"] for shape in shapes)
        for link in package.links(drawing.part):
            if link.kind in ("chart", "chartEx"):
                yield from (formula.text or "" for formula in package.tree(link.part).iter("{*}f"))
    for pivot in package.links(sheet, "pivotTable"):
        for cache in package.links(pivot.part, "pivotCacheDefinition"):
            for source in package.tree(cache.part).iter("{*}worksheetSource"):
                yield source.get("name") or f"{quoted(source.get('sheet', ''))}!{source.get('ref')}"
