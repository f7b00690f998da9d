"""DataFrames to grids of cells, and result tables back to DataFrames."""

from collections.abc import Mapping
from datetime import date, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from cmmc_xl.cells.formats import epoch
from cmmc_xl.cells.problems import refusal
from cmmc_xl.cells.values import Cell, Date, Error
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.pages.page import NOT_AVAILABLE, Table

_ERRORS = {"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!"}


def to_grid(frame: pd.DataFrame, name: str) -> Grid:
    """A DataFrame as a grid. Messages count its rows from 1, and a named index is a column."""
    if not isinstance(frame, pd.DataFrame):
        raise refusal(name, f"This is a {type(frame).__name__}.", "Pass a pandas DataFrame.")
    if frame.index.name is not None and frame.index.name not in frame.columns:
        frame = frame.reset_index()
    levels = (frame.columns.get_level_values(i).tolist() for i in range(frame.columns.nlevels))
    # pandas calls an empty header cell "Unnamed: 3".
    rows = [[None if str(h).startswith("Unnamed: ") else h for h in level] for level in levels]
    rows += frame.to_numpy(dtype=object).tolist()
    return Grid([[to_cell(value) for value in row] for row in rows], name)


def settings_grid(settings: Mapping[str, Any]) -> Grid:
    """Keyword arguments as a Settings table."""
    rows: list[list[Cell]] = [["Setting", "Value"]]
    for name, value in settings.items():
        listed = isinstance(value, list | tuple)
        rows.append([name, ", ".join(map(str, value)) if listed else to_cell(value)])
    return Grid(rows, "Settings")


def to_cell(value: Any) -> Cell:
    kind = type(value)
    if kind is float or kind is int:
        return None if value != value else float(value)
    if isinstance(value, str):
        return Error(value) if value in _ERRORS else str(value)
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, date):
        return Date(value.toordinal() - epoch(from_1904=False).toordinal(), value)
    if isinstance(value, timedelta):  # As a sheet shows it, which is how pandas came by it.
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return to_cell(float(value)) if isinstance(value, Real | Decimal) else str(value)


def columns_of(table: Table) -> list[list[Any]]:
    """Undefined numbers are NaN, so that numeric columns stay numeric."""
    columns = []
    for across, field in enumerate(table.fields):
        is_numeric = field.style not in ("text", "wrap")
        values = (row[across] for row in table.rows)
        columns.append([np.nan if is_numeric and v == NOT_AVAILABLE else v for v in values])
    return columns


def to_frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame([*zip(*columns_of(table), strict=True)], columns=table.headers)
