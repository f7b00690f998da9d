"""Pivot tables keep a copy of their source, which our changes may leave out of date."""

import re
from collections.abc import Sequence

from cmmc_xl.cells.addresses import Area, quoted
from cmmc_xl.formulas.precedents import Precedents
from cmmc_xl.hosts.file.book import Book
from cmmc_xl.hosts.file.markup import attributes, decode, unescape
from cmmc_xl.hosts.file.package import Package

_HEAD = 16_384
"""The source comes first in a cache's part, and what follows may be very long."""
_SOURCE = re.compile(r"<(?:\w+:)?worksheetSource\b([^>]*)>")


def source_of(package: Package, cache: str) -> str:
    """The range or the name that a cache copies, as a formula. Any other source gives ""."""
    with package.open(cache) as stream:
        match = _SOURCE.search(stream.read(_HEAD).decode(errors="replace"))
    found = {key: decode(unescape(v)) for key, v in attributes(match[1] if match else "").items()}
    if any(key.endswith(":id") for key in found):  # It is in another workbook.
        return ""
    sheet = f"{quoted(found['sheet'])}!" if "sheet" in found else ""
    cells = found.get("name") or found.get("ref")
    return sheet + cells if cells else ""


def refresh_on_opening(book: Book, precedents: Precedents, stale: Sequence[Area]) -> None:
    """Have Excel copy each source again that holds a changed cell, or one of `stale`."""

    def is_outdated(area: Area) -> bool:
        sheet = book.sheets.get(area.sheet.casefold())
        return bool(sheet and sheet.has_changed(area)) or any(map(area.overlap, stale))

    for cache in book.package.links(book.part, "pivotCacheDefinition"):
        corner = Area(book.tabs[0], 1, 1, 1, 1)
        sources = precedents.of(source_of(book.package, cache.part), corner)
        if any(is_outdated(source.area) for source in sources):
            book.package.tree(cache.part).set("refreshOnLoad", "1")
