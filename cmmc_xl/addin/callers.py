"""Freezes and relinks the formulas that call our functions. They run on Windows only."""

from collections.abc import Iterable, Mapping
from pathlib import PureWindowsPath

from cmmc_xl.addin.functions import FUNCTIONS
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Error
from cmmc_xl.formulas.rewriting import calls, with_bare_calls, with_spills_fixed
from cmmc_xl.host import Written
from cmmc_xl.hosts.live import LiveHost, blocks, native
from cmmc_xl.publish.ownership import owned

_NAMES = {function.name.casefold() for function in FUNCTIONS}
_EXCEL_LINKS = 1


def find(host: LiveHost) -> dict[Area, Written]:
    """The workbook's formulas that call one of our functions."""
    return _calling(_formulas(host, host.outline().sheets))


def _formulas(host: LiveHost, sheets: Iterable[str]) -> dict[Area, Written]:
    return {at: f for sheet in sheets for at, f in host.written(host.extent(sheet)).items()}


def _calling(formulas: Mapping[Area, Written]) -> dict[Area, Written]:
    likely = (at for at, formula in formulas.items() if "cmmc" in formula.text.casefold())
    return {at: formulas[at] for at in likely if calls(formulas[at].text, _NAMES)}


def _failing(host: LiveHost, cells: Iterable[Area]) -> list[Area]:
    return [
        area.cell(down, across)
        for area in blocks.rectangles(cells)
        for down, row in enumerate(host.values(area))
        for across, value in enumerate(row)
        if isinstance(value, Error)
    ]


def freeze(host: LiveHost) -> tuple[int, list[Area]]:
    """Turn the formulas into their values. Gives their number, and those left for their errors."""
    formulas = _formulas(host, host.outline().sheets)
    calling = _calling(formulas)
    # An array formula is changed whole or not at all, so its first cell stands for it.
    firsts = {at: f.fills or at for at, f in calling.items() if (f.fills or at).cell() == at}
    failing = _failing(host, firsts)
    frozen = {at: firsts[at] for at in firsts.keys() - failing}
    areas = blocks.rectangles(at for at, area in frozen.items() if area == at)
    areas += [area for at, area in frozen.items() if area != at]
    readers = {  # B7# has no meaning once B7 is a value.
        at: fixed
        for at, (text, *_) in formulas.items()
        if "#" in text
        and at not in frozen
        and (fixed := with_spills_fixed(text, at.sheet, frozen)) != text
    }
    host.prepare({area.sheet for area in (*areas, *readers)}, adding=False)
    values = [host.values(area) for area in areas]
    host.set_formulas(readers)
    for area, rows in zip(areas, values, strict=True):
        # An array formula that is larger than its table is padded with errors.
        host.write(area, [[None if isinstance(v, Error) else v for v in row] for row in rows])
    return len(frozen), failing


def relink(host: LiveHost, addin: str) -> int:
    """Point the formulas at this add-in, in place of their author's. Gives how many there are."""
    book = host.book.api
    calling = find(host)
    host.prepare({at.sheet for at in calling}, adding=False)
    for link in book.LinkSources(_EXCEL_LINKS) or ():
        if PureWindowsPath(link).name.casefold() == native.ADDIN and link != addin:
            book.ChangeLink(link, addin, _EXCEL_LINKS)
    _enter_again(host, calling)
    return len(calling)


def start_what_if(host: LiveHost) -> None:
    """Enter the What-if sheet's calls again, so that Excel ties them to this add-in.

    A file of ours names a function without its add-in, which Excel may open as #NAME?.
    """
    outline = host.outline()
    ours = {home.sheet for home in owned(outline).values()}
    with_tables = {area.sheet for area in outline.tables.values()}
    guides = [sheet for sheet in outline.sheets if sheet in ours and sheet not in with_tables]
    unprotected = [s for s in guides if not native.get(host.sheet(s), "ProtectContents")]
    _enter_again(host, _calling(_formulas(host, unprotected)))


def _enter_again(host: LiveHost, calling: Mapping[Area, Written]) -> None:
    """Enter formulas again.

    A function that was unknown when its file was opened stays so until then.
    """
    single = {at: formula for at, formula in calling.items() if formula.kind != "array"}
    host.set_formulas({at: with_bare_calls(f.text, _NAMES) for at, f in single.items()})
