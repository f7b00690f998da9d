"""Input sheets, for a new workbook or an existing one."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from cmmc_xl.analyses import EXAMPLES, FAMILIES, TABLES, TEMPLATES, inputs_from
from cmmc_xl.analyses import SETTINGS as ALL_SETTINGS
from cmmc_xl.analyses.core.experts.schema import ANSWERS, ELICITATION, for_any_question
from cmmc_xl.analyses.core.family import Starter, Template
from cmmc_xl.analyses.core.money.schema import PHASING_COLUMNS
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.core.ranges.schema import ABOVE, BELOW, LIKELY
from cmmc_xl.analyses.models.cer import schema as cer
from cmmc_xl.analyses.models.cmmc.schema import FACTORS, PAST
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.reports.starters import (
    input_pages,
    marking,
    table_page,
    table_pages,
)
from cmmc_xl.cells.problems import refusal
from cmmc_xl.cells.values import Value
from cmmc_xl.host import Host
from cmmc_xl.inputs.added_columns import ADDED_COLUMNS
from cmmc_xl.inputs.added_columns import NOTE as ADDED_NOTE
from cmmc_xl.inputs.declare import Column, TableSpec
from cmmc_xl.inputs.locate import Finder, locate
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.settings import SETTINGS
from cmmc_xl.inputs.sources import LOCATION, SOURCES, TABLE
from cmmc_xl.inputs.typed import key, quote, suggestion
from cmmc_xl.pages.drawing import draw
from cmmc_xl.pages.layout import laid_out
from cmmc_xl.pages.page import Page
from cmmc_xl.publish.ownership import result_areas
from cmmc_xl.publish.update import add_pages
from cmmc_xl.workflow.entries import add_blank_settings, complete_sources, list_in_sources

_MAP_YOUR_OWN = (
    "For a table that this workbook has already, leave our sheet empty. On Sources, give its "
    "location, and add a row for each of its headers that differs from ours."
)

_USUALLY_ADDED = [*ADDED_COLUMNS.columns[:2], BELOW, ABOVE, *PHASING_COLUMNS, ADDED_NOTE]

SHEETS = [*(spec for spec in TABLES if not spec.kept), SOURCES]
"""The input tables whose sheets can be added."""


def new_pages(template: Template) -> list[Page]:
    """The sheets of a new workbook."""
    return input_pages(template.build(), invented=template in EXAMPLES.values())


def new(template: Template) -> bytes:
    return draw(new_pages(template))


def attach(host: Host, template: Template) -> list[str]:
    """Add the input sheets that the workbook lacks, and return their names."""
    starter, invented = template.build(), template in EXAMPLES.values()
    # Colleagues without the add-in would see the what-if sheet's functions as errors.
    starter = replace(starter, pages=[page for page in starter.pages if page.role == "input"])
    inputs, sheets = inputs_in_use(host, invented), Finder(host).sheets
    clashes = [spec.name for spec in starter.tables if spec.name in inputs.grids]
    clashes += [page.sheet for page in starter.pages if key(page.sheet) in sheets]
    if invented and clashes:
        cause = f"The workbook already has {', '.join(clashes)}."
        raise refusal("Workbook", cause, "Open the example as a new workbook instead.")
    if not invented:
        starter = replace(starter, steps=[_MAP_YOUR_OWN, *starter.steps])
    added = _add(host, inputs, starter, input_pages(starter, inputs, invented), with_sources=True)
    if added:
        add_blank_settings(host, inputs, starter)
    return added


def attach_starter(
    host: Host, starter: Starter, with_sources: bool = False, ignoring: Collection[str] = ()
) -> None:
    """Add the sheets of these tables and the rows of these settings, where they are lacking.

    `ignoring` names tables that are lacking even if a plain sheet looks like them.
    """
    inputs = inputs_in_use(host, invented=False, refreshable=bool(ignoring))
    inputs = inputs.variant({n: grid for n, grid in inputs.grids.items() if n not in ignoring})
    _add(host, inputs, starter, table_pages(starter, inputs), with_sources)
    add_blank_settings(host, inputs, starter)


def add_sheet(host: Host, name: str) -> list[str]:
    """Add the sheet of one input table, with rows for its settings. Returns what to tell the user.

    For Settings or Sources, one that is there already gains the rows or columns that it lacks.
    """
    known = {key(spec.name): spec for spec in SHEETS}
    if (spec := known.get(key(name))) is None:
        names = [spec.name for spec in SHEETS]
        remedy = f"{suggestion(name, names)}Choose from: {', '.join(names)}."
        raise refusal("Add sheet", f"{quote(name)} is not an input table.", remedy)
    inputs = inputs_in_use(host, invented=False, refreshable=True)
    starter, grid = _starter_for(spec), inputs.grids.get(spec.name)
    if spec is SOURCES and grid is not None:
        gained = complete_sources(host, inputs)
        return [f"Added {listing(gained)} to Sources." if gained else "Sources is there already."]
    if grid is not None:
        lines = [f"{spec.name} is read from {grid.origin} already."]
    else:
        pages = table_pages(starter, inputs) if spec is not SOURCES else []
        sheets = _add(host, inputs, starter, pages, with_sources=spec is SOURCES)
        lines = [f"Added the sheet {sheet}." for sheet in sheets]
    if settings := add_blank_settings(host, inputs, starter):
        lines.append(f"Added to Settings, left blank: {', '.join(settings)}.")
    return lines


def _starter_for(spec: TableSpec) -> Starter:
    """The table with no rows, and the columns that a template or an example gives it, if any."""
    if spec is SETTINGS:
        return Starter([], {}, dict.fromkeys(ALL_SETTINGS))
    if spec is ADDED_COLUMNS:
        return Starter([], {spec: {column: [] for column in _USUALLY_ADDED}})
    if spec in ANSWERS:
        return Starter([], {spec: {column: [] for column in for_any_question()}})
    starters = (template.build() for template in (*TEMPLATES.values(), *EXAMPLES.values()))
    columns = next((s.tables[spec] for s in starters if spec in s.tables), spec.columns)
    settings = [s for family in FAMILIES if spec in family.tables for s in family.settings]
    return Starter([], {spec: {column: [] for column in columns}}, dict.fromkeys(settings))


def inputs_in_use(host: Host, invented: bool, refreshable: bool = False) -> Inputs:
    """With `refreshable`, any plain sheets that a refresh would read count as inputs."""
    inputs = inputs_from(locate(host, TABLES))
    ours = any(map(Finder(host).ours, [SOURCES, *TABLES]))
    # Otherwise they are sheets of the user's own, which happen to have our names.
    return inputs if ours or refreshable or _in_use(host, inputs, invented) else inputs_from({})


def _add(
    host: Host, inputs: Inputs, starter: Starter, pages: list[Page], with_sources: bool
) -> list[str]:
    """Our tables would hide inputs that are on plain sheets, so Sources is made to name those."""
    finder = Finder(host)
    plain = {
        spec.name: finder.sheets[key(spec.name)]
        for spec in TABLES
        if spec.name in inputs.grids and not finder.ours(spec) and not inputs.is_mapped(spec)
    }
    if SOURCES.name not in inputs.grids and (plain or with_sources):
        columns: dict[Column, Sequence[Value]] = {column: [] for column in SOURCES.columns}
        columns |= {TABLE: list(plain), LOCATION: list(plain.values())}
        pages = [*pages, laid_out(table_page(SOURCES, columns), marking(inputs, starter))]
    elif pages and plain:
        list_in_sources(host, inputs, list(plain))
    return list(add_pages(host, pages).values()) if pages else []


def _in_use(host: Host, plain: Inputs, invented: bool) -> bool:
    """Whether plain sheets were made for us, going by what no office's own sheets would be."""
    factors, wbs = plain.find(FACTORS), plain.find(WBS)
    return (
        any(spec.name in plain.grids for spec in (ELICITATION, cer.DATA, SOURCES))
        or (factors is not None and (PAST.name in plain.grids or not factors.other_headers()))
        or (wbs is not None and wbs.has(LIKELY) and not invented)
        or bool(result_areas(host.outline()))
    )
