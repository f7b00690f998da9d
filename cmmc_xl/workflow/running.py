"""Read, run, write: the one sequence behind every door."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cmmc_xl.analyses import ANALYSES, TABLES, inputs_from
from cmmc_xl.analyses.core.family import Analysis
from cmmc_xl.analyses.core.settings import MARKING
from cmmc_xl.analyses.reports.record import (
    cautions_page,
    inputs_headline,
    inputs_read_page,
    record_page,
)
from cmmc_xl.analyses.reports.selection import all_cautions, analyses_in, choose_reports
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import InputError, refusal
from cmmc_xl.formulas.dependencies import circular_inputs
from cmmc_xl.host import Host, Outline
from cmmc_xl.inputs.locate import locate
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.layout import laid_out
from cmmc_xl.pages.page import Page, Table
from cmmc_xl.publish.freshness import status
from cmmc_xl.publish.ownership import owned, page_table, result_areas
from cmmc_xl.publish.update import publish

_CAUTION = "Caution: "


@dataclass(frozen=True)
class Refreshed:
    tables: dict[str, Table]
    """The printed result tables, by name."""
    sheets: list[str]
    """The result sheets, the first being the one to show."""
    headline: list[str]
    notices: list[str]
    """The lines of the headline that need attention: cautions, an upgrade or a redraw."""


def read(host: Host, shared: Mapping[Any, Any] = {}) -> Inputs:
    return inputs_from(locate(host, TABLES), host, shared)


def check(
    host: Host, add: Sequence[str] = (), shared: Mapping[Any, Any] = {}
) -> tuple[Inputs, list[Analysis]]:
    """The inputs and the analyses that apply. Raises `InputError` with every problem."""
    inputs, outline = read(host, shared), host.outline()
    choose_reports(inputs, add, _result_tables(outline))
    analyses = analyses_in(inputs)
    for analysis in analyses:
        try:
            analysis.report.read(inputs)
        except InputError as error:
            inputs.problems.extend(error.problems)
    areas = [area for source in inputs.sources for area in source.columns]
    inputs.problems.extend(circular_inputs(host, areas, result_areas(outline)))
    if not analyses and not inputs.problems.found:
        _nothing_to_do(inputs)
    inputs.problems.raise_any()
    return inputs, analyses


def refresh(
    host: Host,
    add: Sequence[str] = (),
    progress: Callable[[str], object] = lambda step: None,
    redraw: bool = False,
    shared: Mapping[Any, Any] = {},
) -> Refreshed:
    """Run what applies, and the optional reports named in `add`, and write the result sheets.

    With `redraw`, each that has nothing of the user's on it or reading it is drawn afresh.
    `shared` is as for `inputs_from`.
    """
    progress("Reading the inputs")
    inputs, analyses = check(host, add, shared)
    pages, headline = results(inputs, analyses, progress)
    progress("Writing the results")
    published = publish(host, pages, redraw, _unused_tables(inputs, host.outline()))
    tables = {t.name: t for page in pages for t in page.tables if page.prints(t)}
    notices = [line for line in headline if line.startswith(_CAUTION)] + published.notices
    sheets = list(dict.fromkeys(published.sheets.values()))
    return Refreshed(tables, sheets, headline + published.notices, notices)


def results(
    inputs: Inputs,
    analyses: Sequence[Analysis],
    progress: Callable[[str], object] = lambda step: None,
) -> tuple[list[Page], list[str]]:
    """The laid-out result pages, and the headline."""
    # Checking the inputs does without it.
    from cmmc_xl.analyses.reports.brief.pages import summary_pages

    made = {}
    for analysis in sorted(analyses, key=lambda analysis: not analysis.runs_first):
        progress(analysis.title)
        made[analysis.name] = analysis.report.pages(inputs)
    pages = [page for analysis in analyses for page in made[analysis.name]]
    cautions = all_cautions(inputs)
    headline = [line for analysis in analyses for line in analysis.report.headline(inputs)]
    headline += [_CAUTION + caution for caution in cautions]
    headline += inputs_headline(inputs)
    pages += [record_page(inputs, analyses), cautions_page(cautions), inputs_read_page(inputs)]
    firsts = {page.joins or page.sheet: page.sheet for page in reversed(pages)}
    details = [page.sheet for page in pages if page.sheet in firsts.values()]
    pages = summary_pages(inputs, details) + pages
    if inputs.host and any(h.has_earlier_layout for h in owned(inputs.host.outline()).values()):
        from cmmc_xl.analyses.reports.earlier import with_earlier

        pages = [with_earlier(inputs, page) for page in pages]
    banner = status(inputs.digest)
    return [laid_out(page, inputs.setting(MARKING), banner) for page in pages], headline


def _unused_tables(inputs: Inputs, outline: Outline) -> list[Area]:
    """Our input tables in whose place Sources names one on another sheet."""
    unused = []
    for spec in filter(inputs.is_mapped, TABLES):
        ours = outline.table(spec.excel_name)
        read = inputs.grids[spec.name].origin if spec.name in inputs.grids else None
        if ours and isinstance(read, Area) and read.sheet != ours.sheet:
            unused.append(ours)
    return unused


def _result_tables(outline: Outline) -> list[str]:
    return [page_table(table) for sheet in owned(outline).values() for table in sheet.tables]


def _nothing_to_do(inputs: Inputs) -> None:
    for analysis in (a for a in ANALYSES if not a.optional):
        if (spec := analysis.triggers[0]).name in inputs.grids:
            inputs.table(spec)  # It has no rows, and so raises.
    raise refusal(
        "Workbook",
        "There are no past projects, CER data or WBS to work on.",
        'If it holds an estimate already, run "cmmc start" or click "Start from my total". If not, '
        'add input sheets with "cmmc attach" or "Add to this workbook", and fill them in.',
    )
