"""A sheet's chart on a slide: the same drawing, with its data in a small workbook of its own."""

import io
from dataclasses import dataclass, replace
from typing import Any
from zipfile import ZipFile

from cmmc_xl.hosts.file.chart_defaults import spell_out
from cmmc_xl.hosts.file.markup import Element, append, parse, remove, serialise
from cmmc_xl.pages.charts import GRID
from cmmc_xl.pages.drawing import draw
from cmmc_xl.pages.layout import laid_out
from cmmc_xl.pages.page import Chart, Page, Series, Table
from cmmc_xl.pages.styles import COLOURS
from cmmc_xl.slides.frames import Frame, one_line
from cmmc_xl.slides.house import THEME

_FONT_SIZE = 12
_SCHEME: dict[str, tuple[str, dict[str, int]]] = {
    **{COLOURS[colour]: (name, {}) for colour, name in THEME.items()},
    COLOURS["ink"]: ("tx1", {}),
    COLOURS["light"]: ("accent1", {"lumMod": 40_000, "lumOff": 60_000}),
    COLOURS["third"]: ("tx1", {"alpha": 55_000}),
    GRID: ("tx1", {"alpha": 12_000}),
}


@dataclass(frozen=True)
class _Drawn:
    """All that python-pptx asks of a chart's data."""

    xml: bytes
    xlsx_blob: bytes

    def xml_bytes(self, chart_type: object) -> bytes:
        return self.xml


def add_chart(slide: Any, chart: Chart, frame: Frame, marking: str) -> None:
    chart = replace(chart, at="A6:A30", series=_shown(chart), font_size=_FONT_SIZE)
    workbook = draw([laid_out(Page("Chart", "", "", [2], [], [chart]), marking)])
    with ZipFile(io.BytesIO(workbook)) as archive:
        root = parse(archive.read("xl/charts/chart1.xml"))
    spell_out(root)
    _follow_theme(root)
    shape = slide.shapes.add_chart(None, *frame, _Drawn(serialise(root), workbook))
    shape.element.find(".//{*}cNvPr").set("descr", one_line(chart.title))


def _shown(chart: Chart) -> list[Series]:
    """A slide is never refreshed, so it needs no spare series. Nor may it carry unseen data."""
    used: dict[str, set[str]] = {}
    drawn = [each for each in chart.series if _has_values(each)] or chart.series[:1]
    for each in drawn:
        used.setdefault(each.table.name, set()).update(
            (each.x, each.y, each.caption, *(each.spread or ()))
        )
    return [replace(each, table=_as_data(each.table, used[each.table.name])) for each in drawn]


def _has_values(series: Series) -> bool:
    return any(row[series.y] is not None for row in series.table.records())


def _as_data(table: Table, headers: set[str]) -> Table:
    return replace(table.only(headers), at="", rules=())


def _follow_theme(root: Element) -> None:
    """Colours and fonts become the theme's, and the slide shows through."""
    remove(*root.iter("{*}latin"), *root.findall("{*}printSettings"))
    for colour in [*root.iter("{*}srgbClr")]:
        if scheme := _SCHEME.get(f"#{colour.get('val')}"):
            name, changes = scheme
            colour.tag = str(colour.tag).replace("srgbClr", "schemeClr")
            colour.set("val", name)
            for change, amount in changes.items():
                append(colour, change, val=amount)
    [outline] = root.findall("{*}spPr/{*}ln")
    unfilled = str(outline.tag).removesuffix("ln") + "noFill"
    outline[:] = [outline.makeelement(unfilled)]
    outline.addprevious(outline.makeelement(unfilled))
