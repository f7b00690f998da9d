"""The life-cycle template, and an invented example."""

from collections.abc import Mapping, Sequence

from cmmc_xl.analyses.core.choices import DISCOUNT_RATE, OPTIONS
from cmmc_xl.analyses.core.family import Starter
from cmmc_xl.analyses.core.money import schema as t
from cmmc_xl.analyses.core.money.funded import FUNDED
from cmmc_xl.analyses.core.ranges.schema import DEFAULT_CORRELATION
from cmmc_xl.analyses.core.settings import BOUNDS, MARKING, REPORTS, TITLE, UNIT
from cmmc_xl.analyses.models.learning import schema as learning
from cmmc_xl.analyses.models.learning import templates as learning_templates
from cmmc_xl.analyses.program.outside.schema import PAST_ESTIMATES, REFERENCE_CLASS
from cmmc_xl.analyses.program.outside.templates import PAST_EXAMPLE
from cmmc_xl.analyses.program.schema import MITIGATION_COLUMNS, RISKS, WBS
from cmmc_xl.cells.values import Value
from cmmc_xl.inputs.declare import Column, TableSpec

Row = Mapping[str, Value]

_STEPS = [
    "In Settings, give the Base year and one rate of Inflation. Or, in place of that rate, add "
    "the Indices sheet (Add sheet on the CMMC tab, or cmmc add-sheet) and paste your office's.",
    "On WBS, list the elements by code, each with a range or a From. Give each an Appropriation, a "
    "Start year and its Years, or give those once to its parent. Columns of your own headed FY27, "
    "FY28 and so on can hold shares or amounts instead.",
    "For a risk register, add Risks. Give each risk its chance, its cost and its WBS element.",
    "For production, add Lots to list the lots, and Learning curves for what you know of each "
    "curve. Name the item in a WBS row's From, and that row is spread as its lots are.",
    "To compare other ways to do it, add Options, and list what differs in each. To rank "
    "mitigations, give risks a Mitigation cost and what would be left of them.",
    "Once the budget is approved, keep a baseline (on the CMMC tab, or with cmmc baseline). Every "
    "later refresh then shows what indices, phasing and quantities have changed.",
]
_RANGE = ["Min", "Most likely", "Max"]
_PHASING = [column.header for column in t.PHASING_COLUMNS if column is not t.END_YEAR]
_MITIGATION = [column.header for column in MITIGATION_COLUMNS]
_HEADERS = {
    WBS: ["WBS", "Name", "From", *_RANGE, "Percent of", *_PHASING, "Ask", "Note"],
    RISKS: ["Risk", "Probability", "WBS", *_RANGE, *_PHASING[:3], *_MITIGATION, "Ask", "Note"],
    learning.LOTS: [column.header for column in learning_templates.LOT_COLUMNS],
    learning.CURVES: [column.header for column in learning_templates.CURVE_COLUMNS],
    t.INDICES: [column.header for column in t.INDICES.columns],
    OPTIONS: ["Option", "Item", "Column", "Value", "Note"],
}
_SETTINGS: dict[Column, Value] = {
    **dict.fromkeys((t.BASE_YEAR, t.INFLATION, t.INDEX_SOURCE, t.DEFAULT_APPROPRIATION)),
    DEFAULT_CORRELATION: DEFAULT_CORRELATION.default,
    **dict.fromkeys((BOUNDS, FUNDED, t.ACTUALS_THROUGH, REFERENCE_CLASS)),
}

_BASE_YEAR = 2026
_RATE = 1.022
_OUTLAY_LAGS = {"RDT&E": 0.7, "Procurement": 1.8, "O&M": 0.4}
"""The years from a budget to its spending, on average."""


def _tables(rows: Mapping[TableSpec, Sequence[Row]]) -> dict[TableSpec, dict[Column, list[Value]]]:
    tables = {}
    for spec, headers in _HEADERS.items():
        columns = {column.header: column for column in spec.columns}
        tables[spec] = {columns[h]: [row.get(h) for row in rows.get(spec, ())] for h in headers}
    return tables


def template() -> Starter:
    return Starter(_STEPS, {WBS: _tables({})[WBS]}, _SETTINGS)


def example() -> Starter:
    rows = {
        WBS: _elements(),
        RISKS: _risks(),
        learning.LOTS: _lots(),
        learning.CURVES: [_air_vehicle()],
        t.INDICES: _indices(),
        OPTIONS: _options(),
    }
    settings: dict[Column, Value] = {
        TITLE: "Survey drone (invented example)",
        MARKING: "EXAMPLE: INVENTED DATA",
        UNIT: "$M",
        REPORTS: "narrowing",
        DISCOUNT_RATE: "2% real",
        t.BASE_YEAR: _BASE_YEAR,
        t.INDEX_SOURCE: "Invented for this example: 2.2% a year.",
        t.DEFAULT_APPROPRIATION: "Procurement",
    }
    tables = {**_tables(rows), PAST_ESTIMATES: PAST_EXAMPLE}
    return Starter(_STEPS, tables, _SETTINGS | settings)


def _ranged(*figures: Value) -> dict[str, Value]:
    return dict(zip(_RANGE if len(figures) == 3 else ["Most likely"], figures, strict=True))


def _during(start: int, years: int, profile: str | None = None) -> dict[str, Value]:
    return {"Start year": start, "Years": years, "Profile": profile}


def _joined(*cells: Row) -> Row:
    return {header: value for some in cells for header, value in some.items()}


def _element(code: str, name: str, note: str | None, *cells: Row) -> Row:
    return _joined({"WBS": code, "Name": name, "Note": note}, *cells)


def _elements() -> list[Row]:
    rdte, procurement, support = ({"Appropriation": name} for name in _OUTLAY_LAGS)
    level: Row = {"Profile": "uniform"}
    return [
        _element("1", "Development", None, rdte, _during(2026, 4, "Rayleigh")),
        _element("1.1", "Air vehicle design", "From two analogies.", _ranged(78, 90, 125)),
        _element("1.2", "Flight software", "From its size.", _ranged(38, 48, 75)),
        _element("1.3", "Ground station", "A firm quote.", _ranged(22), {"Price year": 2023}),
        _element("1.4", "Flight test", "200 to 350 hours.", _ranged(24, 30, 44), _during(2028, 2)),
        _element("2", "Production", None, procurement),
        _element("2.1", "Air vehicles", "Six lots.", {"From": "Air vehicle"}),
        _element("2.2", "Cameras", "Six more lots of a camera in service.", {"From": "Camera"}),
        _element("2.3", "Initial spares", "By policy.", _ranged("8%"), {"Percent of": "2.1"}),
        _element("2.4", "Tooling", "Before the first lot.", _ranged(14, 18, 26), _during(2029, 2)),
        _element("3", "Support", None, support, _during(2033, 10, "trapezoid")),
        _element("3.1", "Maintenance", "From the cost per flying hour.", _ranged(150, 190, 280)),
        _element("3.2", "Software upkeep", "Twenty people.", _ranged(40, 50, 70), level),
    ]  # fmt: skip


def _risk(name: str, chance: float, element: str, *cells: Row) -> Row:
    return _joined({"Risk": name, "Probability": chance, "WBS": element}, *cells)


def _mitigated(*figures: Value) -> dict[str, Value]:
    return dict(zip(_MITIGATION, figures, strict=True))


def _risks() -> list[Row]:
    engine = _ranged(15, 25, 50), _during(2028, 2), _mitigated(2.5, 0.05, None)
    supplier = _ranged(10, 20, 45), _mitigated(9, 0.05, 12)
    parts = _ranged(10, 18, 35), _during(2038, 3), _mitigated(3, None, 6)
    return [
        _risk("The engine needs redesign", 0.25, "1", *engine),
        _risk("A supplier leaves", 0.15, "2.1", *supplier),
        _risk("Parts go out of production", 0.4, "3", *parts),
    ]


def _options() -> list[Row]:
    fixed, fewer = "Contract out the upkeep", "Drop the last lot"
    rows: list[list[Value]] = [
        [fixed, "Maintenance", "Min", 185, "A fixed price, with a narrow range."],
        [fixed, "Maintenance", None, 200, None],
        [fixed, "Maintenance", "Max", 225, None],
        [fixed, "Parts go out of production", None, "no", "The contractor bears this risk."],
        [fewer, "Air vehicle 2035", None, "no", "66 aircraft in place of 80."],
        [fewer, "Camera 2035", None, "no", None],
    ]
    return [dict(zip(_HEADERS[OPTIONS], row, strict=True)) for row in rows]


def _lots() -> list[Row]:
    bought = zip(range(2021, 2026), (4, 8, 12, 16, 16), (12.1, 18.6, 24.9, 30.2, 29.6), strict=True)
    lots: list[Row] = [
        {
            "Item": "Camera",
            "Year": year,
            "Quantity": count,
            "Actual": cost,
            "Price year": f"TY{year}",
        }
        for year, count, cost in bought
    ]
    return lots + [
        {"Item": item, "Year": year, "Quantity": count}
        for item in ("Camera", "Air vehicle")
        for year, count in enumerate((6, 10, 14, 18, 18, 14), 2030)
    ]


def _air_vehicle() -> Row:
    first_unit = {"First unit min": 8, "First unit": 9, "First unit max": 11}
    slope = {"Slope min": 0.87, "Slope": 0.9, "Slope max": 0.94}
    return {
        "Item": "Air vehicle",
        "Prior units": 2,
        "Note": "Two prototypes come first.",
        **first_unit,
        **slope,
    }


def _indices() -> list[Row]:
    return [
        {
            "Year": year,
            "Raw": round(_RATE ** (year - _BASE_YEAR), 4),
            "Weighted": round(_RATE ** (year - _BASE_YEAR + lag), 4),
            "Appropriation": appropriation,
        }
        for appropriation, lag in _OUTLAY_LAGS.items()
        for year in range(2021, 2046)
    ]
