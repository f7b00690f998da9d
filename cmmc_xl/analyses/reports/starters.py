"""Draws a template's or an example's input sheets from the tables' declarations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from cmmc_xl.analyses import ANALYSES, TABLES
from cmmc_xl.analyses.core.family import Starter
from cmmc_xl.analyses.core.settings import GENERAL, MARKING, PERCENTILES, TITLE
from cmmc_xl.cells.values import Date, Formula, Percent, Value
from cmmc_xl.inputs.declare import FRACTION, OPTIONAL, PERCENTILE, YES_NO, Column, TableSpec
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.settings import MEANING, SETTING, SETTINGS, VALUE
from cmmc_xl.inputs.sources import SOURCES
from cmmc_xl.pages.decimals import input_decimals
from cmmc_xl.pages.layout import laid_out
from cmmc_xl.pages.page import FIRST_ROW, TABLE_PREFIX, Cells, Field, Page, Table, text

_BLANK_ROWS = 12
_AT = f"A{FIRST_ROW}"
_HOW_TO_ADD_A_REPORT = (
    "Choose Add report on the CMMC tab, or type its name beside Reports in Settings. "
    "To drop one, delete its sheet."
)
_HOW_TO_ADD_A_SHEET = "Choose Add sheet on the CMMC tab, or run cmmc add-sheet with its name."
_ABOUT_THE_NAME = (
    'CMMC here means "causal model plus Monte Carlo". It is not the cybersecurity certification.'
)
_MARKING = '=IFERROR(INDEX(CMMC_Settings[Value],MATCH("Marking",CMMC_Settings[Setting],0))&"","")'


def input_pages(
    starter: Starter, there: Inputs | None = None, invented: bool = False
) -> list[Page]:
    """Laid-out pages for the tables that are not `there` yet."""
    there = there or Inputs({}, [MARKING])
    start = [] if there.grids else [_start_page(starter, invented)]
    # A guide is for a new model, but an example's own input sheets go wherever its tables do.
    extra = [page for page in starter.pages if page.role == "input" or not there.grids]
    return [
        *(laid_out(page, marking(there, starter)) for page in start),
        *table_pages(starter, there),
        *(laid_out(page, marking(there, starter)) for page in extra),
    ]


def table_pages(starter: Starter, there: Inputs) -> list[Page]:
    """The same for the tables alone, Settings first."""
    pages = [table_page(s, c) for s, c in starter.tables.items() if s.name not in there.grids]
    if SETTINGS.name not in there.grids:
        note, table = f"{SETTINGS.help} {VALUE.help}", settings_table(starter)
        pages.insert(
            0, Page(SETTINGS.name, SETTINGS.name, note, table.widths, [table], role="input")
        )
    return [laid_out(page, marking(there, starter)) for page in pages]


def marking(inputs: Inputs, starter: Starter | None = None) -> Value:
    """For a sheet that no refresh rewrites. It follows CMMC_Settings, where there is one."""
    grid = inputs.grids.get(SETTINGS.name)
    if grid is None and starter:
        return Formula(_MARKING, str(starter.settings.get(MARKING) or ""))
    words: str = inputs.setting(MARKING)
    # A defined name, unlike a table, has no columns for the formula to name.
    ours = grid is not None and grid.is_table and grid.anchor == TABLE_PREFIX + SETTINGS.table
    return Formula(_MARKING, words) if ours else words


def table_page(spec: TableSpec, columns: Mapping[Column, Sequence[Value]]) -> Page:
    rows = list(zip_longest(*columns.values())) or [(None,) * len(columns)] * _BLANK_ROWS
    fields = [_field(column, values) for column, values in columns.items()]
    table = Table(spec.table, fields, rows, _AT, cell_styles=dict(_link_styles(rows)))
    how = "Select a cell for help. To add a row, type under the last one."
    note = f"{spec.help.removeprefix(OPTIONAL).strip()} {how}"
    widths = [column.width for column in columns]
    return Page(spec.name, spec.name, note, widths, [table], role="input", frozen=True)


def _field(column: Column, values: Sequence[Value]) -> Field:
    decimals = input_decimals(values) if column.kind.style == "input number" else None
    if decimals is None:
        return column.field
    return replace(column.field, style="input count", decimals=decimals)


def _link_styles(rows: Sequence[Sequence[Value]]) -> Iterator[tuple[tuple[int, int], str]]:
    """A link shows its value as the linked cell does, as Excel arranges when one is typed."""
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            if isinstance(cell, Formula) and isinstance(value := cell.value, int | float):
                if isinstance(value, Date | Percent):
                    yield (
                        (down, across),
                        "input date" if isinstance(value, Date) else "input percent",
                    )
                elif abs(value) >= 100:
                    yield (down, across), "input count"


def shown_default(setting: Column) -> Value:
    if setting is PERCENTILES:
        return ", ".join(f"{p * 100:g}" for p in setting.default)
    if setting.kind is YES_NO:
        return "yes" if setting.default else "no"
    if setting.default is not None and (
        setting.kind is PERCENTILE or setting.kind.style == FRACTION.style
    ):
        return f"{setting.default:.0%}"
    return setting.default if isinstance(setting.default, str | int | float) else None


def settings_table(starter: Starter) -> Table:
    values = {setting: shown_default(setting) for setting in GENERAL} | dict(starter.settings)
    fields = [
        Field(SETTING.header, "text", SETTING.width),
        Field(VALUE.header, "input wrap", 44),
        Field(MEANING.header, "wrap", MEANING.width),
    ]
    return Table(
        SETTINGS.table,
        fields,
        [(setting.header, value, setting.help) for setting, value in values.items()],
        _AT,
        validations={(row, 1): setting.validation for row, setting in enumerate(values)},
    )


def _start_page(starter: Starter, invented: bool) -> Page:
    steps = [
        *starter.steps,
        "Click Refresh on the CMMC tab. Without the add-in, close this file and run "
        "cmmc refresh with its name. The results appear on sheets with blue tabs.",
    ]
    reports = [
        [analysis.name, analysis.help]
        for analysis in ANALYSES
        if analysis.optional and any(spec in starter.tables for spec in analysis.triggers)
    ]
    sheets = [
        [spec.name, spec.help.removeprefix(OPTIONAL)]
        for spec in (*TABLES, SOURCES)
        if spec.optional and spec not in starter.tables
    ]
    styles = [["text", "wrap"]]
    blocks = [
        text("A5", "What to do", "heading"),
        Cells("", [[f"Step {n}", step] for n, step in enumerate(steps, 1)], _AT, styles),
    ]
    row = FIRST_ROW + len(steps) + 1
    for heading, how, rows in (
        ("Further reports", _HOW_TO_ADD_A_REPORT, reports),
        ("Further input sheets", _HOW_TO_ADD_A_SHEET, sheets),
    ):
        if rows:
            blocks += [
                text(f"A{row}", heading, "heading"),
                text(f"A{row + 1}:B{row + 1}", how, "note"),
                Cells("", rows, f"A{row + 2}", styles),
            ]
            row += len(rows) + 3
    note = "Type in the cream cells, on the sheets with orange tabs. A refresh never changes them."
    if invented:
        note = f"Every project, expert and number in this example is invented. {note}"
    title = str(starter.settings.get(TITLE) or "CMMC estimate")
    page = Page("Start", title, f"{note}\n{_ABOUT_THE_NAME}", [16, 110], blocks, role="guide")
    return replace(page, landscape=False, one_page=True, heights={3: 46, 4: 6})
