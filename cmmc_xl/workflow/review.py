"""Keeps a baseline in a workbook, and exports its trials."""

from contextlib import suppress
from pathlib import Path

from cmmc_xl import workflow
from cmmc_xl.analyses.core.settings import MARKING, TRIALS
from cmmc_xl.analyses.core.subjects import read_models
from cmmc_xl.analyses.reports.changes.baseline import baseline_page
from cmmc_xl.analyses.reports.changes.schema import BASELINE
from cmmc_xl.analyses.reports.export import as_csv, trial_columns
from cmmc_xl.analyses.reports.starters import marking
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import InputError, refusal
from cmmc_xl.host import Host
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.layout import laid_out
from cmmc_xl.pages.page import TABLE_PREFIX
from cmmc_xl.publish.input_tables import replace_table
from cmmc_xl.publish.ownership import owned
from cmmc_xl.publish.update import add_pages
from cmmc_xl.workflow.outputs import write_from


def baseline(host: Host, name: str = "") -> str:
    """Keep today's inputs beside any kept before. Gives the new baseline's name."""
    if any(
        home.is_outdated and "Changes" in home.tables for home in owned(host.outline()).values()
    ):
        with suppress(InputError):  # The upgrade notes which baseline each typed reason is for.
            workflow.refresh(host)
    inputs, outline = _sound_inputs(host), host.outline()
    page, name = baseline_page(inputs, name)
    if old := outline.table(BASELINE.excel_name):
        replace_table(host, page, old)
    else:
        add_pages(host, [laid_out(page, marking(inputs))])
    if outline.table(f"{TABLE_PREFIX}Changes"):  # It may still explain an earlier baseline.
        workflow.refresh(host)
    return name


def export_trials(host: Host, path: Path) -> int:
    """Write a new CSV file. Gives the number of trials."""
    if path.suffix.lower().startswith(".xl"):
        cause = "The trials are written as CSV, which Excel would not open under this name."
        raise refusal(str(path), cause, "End the name in .csv.")
    inputs = _sound_inputs(host)
    read_models(inputs)
    write_from(host, path, as_csv(trial_columns(inputs), inputs.setting(MARKING)))
    return int(inputs.setting(TRIALS))


def _sound_inputs(host: Host) -> Inputs:
    """Read the inputs, raising every problem that a refresh would except the old baseline's."""
    try:
        return workflow.check(host)[0]
    except InputError as error:
        inputs = workflow.read(host)
        old = inputs.grids.get(BASELINE.name)
        if others := [p for p in error.problems if not (old and _within(p.where, old.origin))]:
            raise InputError(others) from None
        return inputs


def _within(place: Area | str, table: Area | str) -> bool:
    return isinstance(place, Area) and isinstance(table, Area) and bool(place.overlap(table))
