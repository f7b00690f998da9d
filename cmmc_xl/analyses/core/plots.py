"""Charts that more than one analysis draws, and their data."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.summary import Mark, Summary, Tile
from cmmc_xl.cells.values import Value
from cmmc_xl.engine.arrays import Floats, chance_within
from cmmc_xl.pages.page import NOT_AVAILABLE, Axis, Cells, Chart, Field, Series, Table

METHOD_COLOURS = {"calibrated": "main", "bootstrap": "second", "classic": "third"}
MARK_COLOURS = {"Budget": "good", "Median": "third", "Point": "second", "Funded": "purple"}
MOST_BARS = 15
PROBABILITY = {"min": 0, "max": 1, "major_unit": 0.2}
CURVE = np.array([1, 2, 3, *range(5, 100, 5), 97, 98, 99]) / 100
_BARS = 24
_LINE_HEIGHT = 0.1
"""Of a label, against the height of an S-curve."""
_NEVER_WRAPPED = 13
_LONGEST_LINE = 20


def short(name: str, length: int = 30) -> str:
    """A name that fits beside a bar. Similar names mostly differ at their start or their end."""
    tail = length // 2
    return name if len(name) <= length else f"{name[: length - tail - 1]}…{name[-tail:]}"


def gaps(values: Floats) -> list[float | None]:
    """Chart data in which NaN is a gap, where "n/a" would be drawn as zero."""
    return [v if math.isfinite(v) else None for v in values.tolist()]


def measure(quantity: str, unit: str) -> str:
    return f"{quantity} ({unit})" if unit else quantity


def s_curves(
    name: str,
    title: str,
    at: str,
    axis: str,
    curves: Mapping[str, Floats | None],
    colours: Sequence[str],
) -> Chart:
    """A curve for each set of percentiles at `CURVE`."""
    columns = {Field("Probability", "percent"): CURVE.tolist()}
    for label, values in curves.items():
        columns[Field(label)] = [None] * len(CURVE) if values is None else gaps(values)
    table = Table.of(name, columns)
    series = [
        Series(table, label, "Probability", "line", colour, label)
        for label, colour in zip(curves, colours, strict=True)
    ]
    chance = Axis("Cumulative probability", "percent", PROBABILITY)
    return Chart(title, "scatter", at, series, Axis(axis), chance)


class _Scale(NamedTuple):
    """How an estimate is plotted.

    An axis keeps the number format that it was drawn with, so dates are plotted in days.
    """

    origin: float
    factor: float
    unit: str
    axis: str

    @classmethod
    def of(cls, estimate: Estimate) -> "_Scale":
        if estimate.measure.is_date:
            return cls(math.floor(estimate.point), 1, "days", "Days after the point estimate")
        is_percent = estimate.measure.kind == "percent"
        unit = "%" if is_percent else estimate.measure.label
        name = short(estimate.caption or estimate.name, 60)
        axis = name if f"({unit})" in name else measure(name, unit)
        return cls(0, 100 if is_percent else 1, unit, axis)


def s_curve(summary: Summary, at: str, name: str, marks: str, header: str = "Estimate") -> Chart:
    """An estimate's marked S-curve. `name` is its table's, and those of the marks start `marks`."""
    estimate = summary.estimate
    scale = _Scale.of(estimate)
    values = (estimate.percentiles(CURVE) - scale.origin) * scale.factor
    title = "The chance that each amount is enough"
    if estimate.measure.is_date:
        title = "The chance of finishing by each day"
    chart = s_curves(name, title, at, scale.axis, {header: values}, ["main"])
    plotted = {
        kind: mark and mark._replace(value=(mark.value - scale.origin) * scale.factor)
        for kind, mark in summary.marks.items()
    }
    return with_marks(chart, marks, plotted)


def named_curves(
    estimates: Mapping[str, Estimate], name: str, title: str, at: str, colours: Sequence[str]
) -> Chart:
    """An S-curve for each, up to one of each colour, with a key in the empty corner under them."""
    scale = _Scale.of(next(iter(estimates.values())))
    fields = [Field("Estimate"), Field("Probability", "percent"), Field("Label", "text")]
    labels, series = [*estimates], []
    beside = max(each.percentile(0.75) for each in estimates.values())
    for number, colour in enumerate(colours):
        curve: list[Sequence[Value]] = [(None, None, None)] * len(CURVE)
        tag = curve[:1]
        if number < len(labels):
            estimate, label = estimates[labels[number]], f"■ {short(labels[number])}"
            height = min(0.12, 0.6 / len(labels)) * (len(labels) - number)  # A name may wrap.
            values = (estimate.percentiles(CURVE) - scale.origin) * scale.factor
            curve = [(x, y, None) for x, y in zip(values, CURVE, strict=True)]
            tag = [((beside - scale.origin) * scale.factor, height, label)]
        line, mark = (
            Table.by_rows(f"{name}{kind}{ascii_uppercase[number]}", fields, rows)
            for kind, rows in (("", curve), ("Label", tag))
        )
        series.append(Series(line, "Estimate", "Probability", "line", colour, ""))
        series.append(Series(mark, "Estimate", "Probability", "line", colour, "", caption="Label"))
    chance = Axis("Cumulative probability", "percent", PROBABILITY)
    return Chart(title, "scatter", at, series, Axis(scale.axis), chance)


def with_marks(chart: Chart, name: str, marks: Mapping[str, Mark | None]) -> Chart:
    """An S-curve with a dashed line up to each mark, by the keys of `MARK_COLOURS`.

    Labels stand above the curve, on its left, and far enough apart not to collide.
    """
    present = {kind: mark for kind, mark in marks.items() if mark}
    rising = sorted(present, key=lambda kind: (present[kind].chance, present[kind].value))
    # A spreadsheet may wrap a label by itself.
    rooms = [_LINE_HEIGHT * (1 + (len(present[kind].label) > _NEVER_WRAPPED)) for kind in rising]
    heights: dict[str, float] = {}
    floor = 0.0
    for place, (kind, room) in enumerate(zip(rising, rooms, strict=True)):
        bottom = max(present[kind].chance - _LINE_HEIGHT / 5, floor)
        bottom = min(bottom, 1 - sum(rooms[place:]))
        heights[kind] = bottom + room / 2
        floor = bottom + room
    x = chart.series[0].x
    fields = [Field(x), Field("Probability", "percent"), Field("Label", "text")]
    series = [*chart.series]
    for kind, mark in marks.items():
        ends = (
            [(mark.value, y, _wrapped(mark.label)) for y in (0, heights[kind])]
            if mark
            else [(None,) * 3] * 2
        )
        table = Table(f"{name}{kind}", fields, ends)
        line = Series(table, x, "Probability", "dash", MARK_COLOURS[kind], "")
        series.append(replace(line, caption="Label", caption_at="left"))
    return replace(chart, series=series)


def _wrapped(label: str) -> str:
    """On one line, a long label near the curve's foot would run into the axis."""
    return label if len(label) <= _LONGEST_LINE else textwrap.fill(label, 15)


def histogram(estimate: Estimate, at: str, name: str) -> Chart:
    """Round bins over the outcomes, but for the far tails."""
    scale = _Scale.of(estimate)
    low, high = ((estimate.percentiles([0.005, 0.985]) - scale.origin) * scale.factor).tolist()
    rough = max(high - low, 1e-6 * abs(high), 1e-300) / _BARS
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(m * power for m in (1, 2, 2.5, 5, 10) if m * power >= rough)
    centres = np.arange(round(low / step), round(high / step) + 1) * step
    edges = np.append(centres, centres[-1] + step) - step / 2
    shares = np.diff(
        [chance_within(estimate.sample, edge) for edge in edges / scale.factor + scale.origin]
    )
    table = Table.of(name, {Field("Around"): centres, Field("Share", "percent1"): shares})
    bars = Series(table, "Around", "Share", "fill", options={"gap": 12})
    x = Axis(scale.axis, options={"interval_unit": 2, "num_font": {"rotation": -45}})
    title = f"{short(estimate.name, 36)}: how the outcomes fall"
    return Chart(title, "column", at, [bars], x, Axis("Share of trials", "percent"))


def tornado(summary: Summary, at: str, name: str, most: int = 10) -> Chart:
    """How far each moves the estimate by itself, for those with the most of its variance."""
    scale = _Scale.of(summary.estimate)
    moving = [driver for driver, _ in summary.drivers if driver.low != driver.high]
    top = sorted(moving[:most], key=lambda driver: (-abs(driver.high - driver.low), driver.name))
    rows = []
    for driver in top:
        label = (
            f"{short(driver.name, 22)} (rare: its extreme)"
            if driver.is_rare
            else short(driver.name)
        )
        rows.append((label, driver.low * scale.factor, driver.high * scale.factor))
    table = Table.by_rows(name, [Field("Driver", "text", 28), Field("Low"), Field("High")], rows)
    series = [
        Series(table, "Driver", "Low", "fill", "light", "At its P10", {"overlap": 100}),
        Series(table, "Driver", "High", "fill", "main", "At its P90", {"overlap": 100}),
    ]
    title = "How far each driver moves it alone" if top else "No one driver moves it"
    axis = Axis(measure("Change from the point estimate", scale.unit))
    return Chart(title, "bar", at, series, Axis(), axis)


def ranges(
    name: str, title: str, at: str, axis: str, names: Sequence[str], points: Floats
) -> Chart:
    """Floating bars, from a row of P10, P50 and P90 for each name."""
    low, middle, high = points.T
    table = Table.of(
        name,
        {
            Field("Name", "text", 28): map(short, names),
            Field("P10"): low,
            Field("P10 to P50"): middle - low,
            Field("P50 to P90"): high - middle,
        },
    )
    series = [
        Series(table, "Name", "P10", "gap"),
        Series(table, "Name", "P10 to P50", "fill", "light"),
        Series(table, "Name", "P50 to P90", "fill"),
    ]
    return Chart(title, "bar", at, series, Axis(), Axis(axis), stacked=True)


def bars(
    name: str, title: str, at: str, axis: Axis, rows: Iterable[tuple[str, Value]], label: str = ""
) -> Chart:
    """A bar for each name and value, labelled in any number format `label`."""
    fields = [Field("Name", "text", 28), Field("Value", axis.style)]
    table = Table.by_rows(name, fields, ((short(words), value) for words, value in rows))
    labelled = {"data_labels": {"value": bool(label), "num_format": label}}
    return Chart(
        title, "bar", at, [Series(table, "Name", "Value", "fill", options=labelled)], y=axis
    )


def tiles(figures: Sequence[Tile], at: str = "A6", span: int = 1) -> Cells:
    """A row of headline figures, each `span` columns wide."""
    labels: list[Value] = []
    values: list[Value] = []
    styles = []
    for label, value, style in figures:
        labels += [label, *[None] * (span - 1)]
        values += [NOT_AVAILABLE if value != value else value, *[None] * (span - 1)]
        styles += [f"tile {style}"] * span
    return Cells("tiles", [labels, values], at, [["tile"], styles], span=span)
