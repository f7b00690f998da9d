"""Pools several workbooks' backtests into a new workbook."""

import os
import tempfile
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import chain, count
from operator import and_
from pathlib import Path

from cmmc_xl import workflow
from cmmc_xl.analyses.reports.diagnostics.pooled import gathering
from cmmc_xl.analyses.reports.diagnostics.pooled.schema import BACKTESTS
from cmmc_xl.analyses.reports.starters import input_pages
from cmmc_xl.cells.problems import InputError, Problems, in_file
from cmmc_xl.hosts.file import FileHost
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key
from cmmc_xl.pages.drawing import draw


def pool(
    paths: Sequence[Path], out: Path, progress: Callable[[str], object] = lambda step: None
) -> workflow.Refreshed:
    """Write the study of closed workbooks to the new file `out`. They are only read."""
    problems = Problems()
    if os.path.lexists(out):
        problems.add(str(out), "This file already exists.", "Choose another name.")
    if out.suffix.lower() != ".xlsx":
        problems.add(str(out), "The study is an .xlsx workbook.", "End its name in .xlsx.")
    if not paths:
        problems.add(str(out), "There are no workbooks to pool.", "Choose at least one.")
    models = _read(paths, problems, progress)
    problems.raise_any()
    progress("Backtesting the models")
    data = draw(input_pages(gathering.starter(models)))
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "study.xlsx")
        draft.write_bytes(data)
        # The study shows the models' actuals, so it is open to no more people than any of them.
        draft.chmod(reduce(and_, (path.stat().st_mode for path in paths), 0o666) | 0o600)
        with FileHost(draft) as host:
            result = workflow.refresh(host, progress=progress)
            host.save(out)
    return result


def _read(
    paths: Sequence[Path], problems: Problems, progress: Callable[[str], object]
) -> dict[str, Inputs]:
    """The models by name, with every file's problems noted."""
    models: dict[str, Inputs] = {}
    seen: dict[bytes, Path] = {}
    rows = 0
    for path in paths:
        progress(f"Reading {path.name}")
        try:
            with FileHost(path) as host:
                inputs = workflow.read(host)
                # Reading a table asks the host for its formats, so the file must still be open.
                rows += gathering.backtest_row_count(inputs)
        except InputError as error:
            problems.extend(in_file(path, error.problems))
            continue
        if (identity := gathering.identity(inputs)) in seen:
            cause = f"This is the same model as {seen[identity]}, so it would count twice."
            problems.add(str(path), cause, "Leave one out.")
        seen[identity] = path
        names = chain([path.name], (f"{path.name} ({n})" for n in count(2)))
        models[next(name for name in names if key(name) not in map(key, models))] = inputs
    if rows > BACKTESTS.limit:
        cause = f"The models have {rows:,} forecasts to pool, and the limit is {BACKTESTS.limit:,}."
        problems.add(BACKTESTS.name, cause, "Pool fewer workbooks.")
    return models
