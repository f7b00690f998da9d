"""DataFrames and keyword arguments as a run's inputs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from cmmc_xl.analyses import TABLES, inputs_from
from cmmc_xl.analyses.models.cmmc.schema import NEW, PAST
from cmmc_xl.analyses.reports.selection import choose_reports
from cmmc_xl.cells.formats import epoch
from cmmc_xl.cells.problems import refusal
from cmmc_xl.inputs.declare import TableSpec
from cmmc_xl.inputs.frames import columns_of, settings_grid, to_grid
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.settings import SETTINGS
from cmmc_xl.inputs.sources import SOURCES, check_table_names
from cmmc_xl.pages.page import Table

_KEYWORDS = {spec.name.lower().replace(" ", "_"): spec for spec in TABLES if spec is not SETTINGS}
_KEYWORDS |= {"history": PAST, "projects": NEW, "sources": SOURCES}


def inputs_of(
    tables: Mapping[TableSpec, pd.DataFrame | None], options: Mapping[str, Any]
) -> Inputs:
    """`options` are further tables, and settings."""
    further = [(_KEYWORDS[name], value) for name, value in options.items() if name in _KEYWORDS]
    settings = {name: value for name, value in options.items() if name not in _KEYWORDS}
    grids = {}
    for spec, frame in (*tables.items(), *further):
        if frame is None:
            continue
        if spec.name in grids:
            raise refusal(spec.name, "Two arguments give this table.", "Keep one.")
        grids[spec.name] = to_grid(frame, spec.name)
    inputs = inputs_from({SETTINGS.name: settings_grid(settings), **grids})
    if sources := inputs.find(SOURCES):
        check_table_names(sources, TABLES)
    choose_reports(inputs)
    inputs.refuse_unknown_settings()
    return inputs


def as_dates(serials: "pd.Series[Any]") -> "pd.Series[Any]":
    return pd.Series(_days(serials), serials.index)


def _days(serials: ArrayLike) -> NDArray[np.datetime64]:
    days = np.floor(np.asarray(serials, float)).astype("timedelta64[D]")
    moments: NDArray[np.datetime64] = np.datetime64(epoch(from_1904=False), "s") + days
    return moments


def with_dates(table: Table) -> pd.DataFrame:
    """A result table, with dates in the columns that show them."""
    columns: dict[str, Any] = {}
    for field, values in zip(table.fields, columns_of(table), strict=True):
        columns[field.header] = _days(values) if field.style == "date" else values
    return pd.DataFrame(columns)
