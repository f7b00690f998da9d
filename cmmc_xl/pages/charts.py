"""Native charts in the house style."""

from collections.abc import Sequence
from typing import Any

from cmmc_xl.cells.addresses import Area
from cmmc_xl.pages.layout import labels
from cmmc_xl.pages.page import Axis, Chart, Page, Series, Table
from cmmc_xl.pages.styles import COLOURS, NUMBERS

GRID = "#E8EBEF"
_MOST_ERROR_BARS = 5_000
_NONE = {"none": True}


def build_chart(book: Any, page: Page, chart: Chart) -> Any:
    """An XlsxWriter chart."""
    titles = Area.parse(chart.titles_at, page.sheet)
    subtype = "straight" if chart.kind == "scatter" else "stacked" if chart.stacked else None
    drawn = book.add_chart({"type": chart.kind} | ({"subtype": subtype} if subtype else {}))
    lines = None  # Overlays come last.
    for series in chart.series:
        if series.look == "overlay" and lines is None:
            drawn.combine(lines := book.add_chart({"type": "line"}))
        (lines or drawn).add_series(_series(page, series, chart))
    title, x_title, y_title = (
        {"name": "=" + titles.cell(i).absolute, "data": [label]} if label else {}
        for i, label in enumerate(labels(chart))
    )
    font = _font(chart)
    title_font = font | {"size": chart.font_size + 2, "bold": True}
    drawn.set_title(title | {"name_font": title_font, "overlay": False})
    x_title["num_format"] = _numbers(chart.x, [(s.table, s.x) for s in chart.series])
    y_title["num_format"] = _numbers(chart.y, [(s.table, s.y) for s in chart.series])
    x = _axis(chart.x, x_title, font, chart.kind == "scatter", reverse=chart.kind == "bar")
    y = _axis(chart.y, y_title, font, gridlines=True)
    if chart.x.log or chart.y.log:  # Or the axes would cross at 1, perhaps amid the data.
        x["crossing"] = y["crossing"] = "min"
    if chart.kind == "bar":
        # XlsxWriter's x is always the horizontal axis. The first row goes on top.
        x, y = y, x | {"interval_unit": 1}
        x["label_position"] = "high"
    drawn.set_x_axis(x)
    drawn.set_y_axis(y)
    unlisted = [i for i, s in enumerate(chart.series) if s.label == ""]
    if sum(s.label != "" and s.look != "gap" for s in chart.series) > 1:
        drawn.set_legend({"position": "bottom", "font": font, "delete_series": unlisted})
    else:
        drawn.set_legend(_NONE)
    drawn.set_chartarea({"border": {"color": COLOURS["rule"]}})
    drawn.show_hidden_data()
    return drawn


def _font(chart: Chart) -> dict[str, Any]:
    return {"name": "Calibri", "size": chart.font_size, "color": COLOURS["ink"], "bold": False}


def _numbers(axis: Axis, columns: Sequence[tuple[Table, str]]) -> str:
    """A format that suits the first data, and stays true, if coarse, when the data change."""
    if axis.style != "amount":
        return NUMBERS[axis.style]
    cells = (row[table.headers.index(name)] for table, name in columns for row in table.rows)
    values = [0, *(cell for cell in cells if isinstance(cell, int | float))]
    largest = max(map(abs, values))
    if min(values) < 0 and largest >= 1_000:
        return '#,##0.0,,"M"' if largest >= 2e6 else "#,##0"
    if largest >= 2e6:
        return '[>=1000000000]0.0#,,,"B";[>=1000000]0.0#,,"M";#,##0'
    return "[>=1000]#,##0;[<0]-General;General"


def _axis(
    axis: Axis, title: dict[str, Any], font: dict[str, Any], gridlines: bool, reverse: bool = False
) -> Any:
    if axis.log:
        title = title | {"log_base": 10}
    return title | {
        "name_font": font,
        "line": {"color": COLOURS["third"]},
        "major_gridlines": {"visible": gridlines, "line": {"color": GRID, "width": 0.5}},
        "major_tick_mark": "none",
        "label_position": "low",
        "reverse": reverse,
        **axis.options,
        "num_font": font | axis.options.get("num_font", {}),
    }


def _series(page: Page, series: Series, chart: Chart) -> dict[str, Any]:
    table = next(t for t in page.tables if t.name == series.table.name)
    area = page.area(table)

    def column(header: str) -> tuple[str, list[Any]]:
        index = table.headers.index(header)
        cells = area.cell(1, index).sized(area.height - 1, 1)
        return "=" + cells.absolute, [row[index] for row in table.values[1:]]

    colour = COLOURS[series.colour]
    options: dict[str, Any] = _look(series.look, colour) | {"name": series.label or series.y}
    if series.look == "gap":  # LibreOffice would drop the wrong legend entry, so it stays, unseen.
        options["name"] = " "
    options["categories"], options["categories_data"] = column(series.x)
    options["values"], options["values_data"] = column(series.y)
    if series.look in ("fill", "gap"):
        options["gap"] = 45
    if series.caption:
        index = table.headers.index(series.caption)
        options["name"] = "=" + area.cell(1, index).absolute
        options["name_data"] = [table.values[1][index] or ""]
    if series.caption and series.caption_at:
        options["data_labels"] = {
            "series_name": True,
            "position": series.caption_at,
            "font": _font(chart) | {"color": colour, "bold": True},
            "custom": [{"delete": True}] * (len(table.rows) - 1),
        }
    if series.spread:
        bars: dict[str, Any] = {"type": "custom", "line": {"color": colour, "width": 1.25}}
        for side, header in zip(("minus", "plus"), series.spread, strict=True):
            # Excel lets nobody re-point error bars after a resize, but ignores a surplus of cells.
            cells = area.cell(1, table.headers.index(header)).sized(_MOST_ERROR_BARS, 1)
            bars[f"{side}_values"], bars[f"{side}_data"] = "=" + cells.absolute, column(header)[1]
        options["x_error_bars" if chart.kind == "bar" else "y_error_bars"] = bars
    options |= series.options
    if data_labels := options.get("data_labels"):
        options["data_labels"] = {"font": _font(chart)} | data_labels
    return options


def _look(look: str, colour: str) -> dict[str, Any]:
    paint = {"fill": {"color": colour}, "border": {"color": colour}}
    looks: dict[str, dict[str, Any]] = {
        "line": {"line": {"color": colour, "width": 2.25}},
        "thin": {"line": {"color": colour, "width": 1}},
        "dash": {"line": {"color": colour, "width": 1.25, "dash_type": "dash"}},
        "points": {"line": _NONE, "marker": paint | {"type": "circle", "size": 6}},
        "ticks": {"line": _NONE, "marker": paint | {"type": "long_dash", "size": 7}},
        "overlay": {"line": {"color": colour, "width": 2}, "marker": paint | {"type": "circle"}},
        "fill": {"fill": {"color": colour}, "border": _NONE},
        "gap": {"fill": _NONE, "border": _NONE},
    }
    return looks[look]
