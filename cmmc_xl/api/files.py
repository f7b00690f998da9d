"""Closed workbooks, for Python and for the command line."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from cmmc_xl import workflow
from cmmc_xl.analyses.core.family import Template
from cmmc_xl.cells.problems import refusal
from cmmc_xl.host import Host
from cmmc_xl.hosts.file import FileHost, write_new

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


def create(path: Path, template: Template) -> None:
    if path.suffix.lower() != ".xlsx":
        cause = "Excel would not open a workbook of this name."
        raise refusal(str(path), cause, "End it in .xlsx.")
    write_new(path, workflow.new(template))


def changed(path: Path, action: Callable[[Host], T], out: Path | None = None) -> T:
    """Run an action on a workbook, and save it only if the action succeeds."""
    with FileHost(path) as host:
        result = action(host)
        host.save(out)
    return result


def refreshed(
    path: Path,
    out: Path | None = None,
    add: Sequence[str] = (),
    redraw: bool = False,
    progress: Callable[[str], object] = lambda step: None,
) -> workflow.Refreshed:
    return changed(path, lambda host: workflow.refresh(host, add, progress, redraw), out)


def refresh(
    path: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    add: Sequence[str] = (),
    redraw: bool = False,
) -> dict[str, "pd.DataFrame"]:
    """Refresh a closed workbook, as `cmmc refresh` does.

    Parameters
    ----------
    path : str or path
        An .xlsx or .xlsm file that is not open in Excel.
    out : str or path, optional
        A new file for the result. The original is then left as it is.
    add : str or sequence of str, optional
        Further reports to make, such as "basis".
    redraw : bool, default False
        Draw the result sheets afresh, but for those that hold or are read by something of yours.

    Returns
    -------
    dict of str to DataFrame
        The result tables, by name.

    Raises
    ------
    InputError
        With every problem in the workbook. Nothing has been written.

    Examples
    --------
    >>> import cmmc_xl, cmmc_xl.cli
    >>> cmmc_xl.cli.main(["new", "demo.xlsx", "--example", "effort"])
    Wrote demo.xlsx. Its Start sheet says what to do.
    0
    >>> cmmc_xl.refresh("demo.xlsx")["Summary"]["Project"].tolist()
    ['Mission planner', 'Depot tracker', 'Training portal']
    """
    reports = [add] if isinstance(add, str) else add
    result = refreshed(Path(path), None if out is None else Path(out), reports, redraw)
    return _frames(result)


def start(
    path: str | PathLike[str], total: str | None = None, out: str | PathLike[str] | None = None
) -> dict[str, "pd.DataFrame"]:
    """Find a closed workbook's own total, add our sheets and refresh, as `cmmc start` does.

    Parameters
    ----------
    path : str or path
        An .xlsx or .xlsm file that is not open in Excel.
    total : str, optional
        The total's address, such as "Summary!F40", or its defined name.
    out : str or path, optional
        A new file for the result. The original is then left as it is.

    Returns
    -------
    dict of str to DataFrame
        The result tables, by name. `TieOut` says which cell is the total.

    Raises
    ------
    InputError
        If no total is found, or it does not tie. Nothing has been written.

    Examples
    --------
    >>> import cmmc_xl, xlsxwriter
    >>> with xlsxwriter.Workbook("bill.xlsx") as book:
    ...     sheet = book.add_worksheet("Bill")
    ...     _ = sheet.write_column("A1", ["Frame", "Motor", "Total"])
    ...     _ = sheet.write_column("B1", [100, 300, "=B1+B2"])
    >>> cmmc_xl.start("bill.xlsx")["TieOut"][["Cell", "Point estimate"]].values.tolist()
    [['Bill!B3', 400.0]]
    """
    from cmmc_xl.workflow import own_total

    copy = None if out is None else Path(out)
    return _frames(changed(Path(path), lambda host: own_total.start(host, total), copy))


def deck(
    path: str | PathLike[str], out: str | PathLike[str], template: str | PathLike[str] | None = None
) -> list[str]:
    """Write slides for a board, as `cmmc deck` does. The workbook is not changed.

    Parameters
    ----------
    path : str or path
        An .xlsx or .xlsm file.
    out : str or path
        A new .pptx file.
    template : str or path, optional
        An office's .pptx or .potx, whose look is taken and whose slides are not.

    Returns
    -------
    list of str
        The slides' titles.

    Raises
    ------
    InputError
        With every problem in the workbook. Nothing has been written.

    Examples
    --------
    >>> import cmmc_xl, cmmc_xl.cli
    >>> cmmc_xl.cli.main(["new", "brief.xlsx", "--example", "program"])
    Wrote brief.xlsx. Its Start sheet says what to do.
    0
    >>> cmmc_xl.deck("brief.xlsx", "brief.pptx")[0]
    'With 80% confidence, the total is no more than $13,122K'
    """
    from cmmc_xl.workflow.briefing import write_deck

    office = None if template is None else Path(template)
    with FileHost(Path(path)) as host:
        return write_deck(host, Path(out), office)


def _frames(result: workflow.Refreshed) -> dict[str, "pd.DataFrame"]:
    from cmmc_xl.inputs.frames import to_frame

    return {name: to_frame(table) for name, table in result.tables.items()}
