"""The trials, for use in other models."""

import re
from collections.abc import Iterator

import numpy as np

from cmmc_xl.analyses import MODELS, TRACKED
from cmmc_xl.analyses.core.model import Model
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.core.subjects import models_in
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key, shown

MAX_EXPORTED = 25_000_000
_LINES = 256


def trial_columns(inputs: Inputs) -> list[tuple[str, Floats]]:
    """Every model's trials, but for a model that feeds another.

    A From puts trials in a new order, so the two would not be one future on one line.
    """
    named = _named_in_from(inputs)
    models = [
        model
        for model in models_in(inputs)
        if model.is_total or named.isdisjoint(map(key, model.code.names(inputs)))
    ]
    counts = {model: len(model.code.names(inputs)) for model in models}
    count, trials = sum(counts.values()), inputs.setting(TRIALS)
    if not count:
        tables = listing([model.table.name for model in MODELS if not model.then_year], joiner="or")
        raise refusal("Workbook", "There are no trials to export.", f"Fill in {tables}.")
    if count * trials > MAX_EXPORTED:
        cause = f"{count:,} estimates are too many to export at {trials:,} trials."
        raise refusal(
            inputs.where(TRIALS), cause, f"Set Trials to {MAX_EXPORTED // count:,} or fewer."
        )
    return [column for model in models if counts[model] for column in _columns(inputs, model)]


def _columns(inputs: Inputs, model: Model) -> list[tuple[str, Floats]]:
    if model.code.export:
        return model.code.export(inputs)
    return [(estimate.name, estimate.trials) for estimate in model.estimates(inputs)]


def _named_in_from(inputs: Inputs) -> set[str]:
    return {
        key(shown(cell))
        for tracked in TRACKED
        if tracked.from_column and (records := inputs.find(tracked.spec))
        for cell in records.cells(tracked.from_column)
    }


def as_csv(columns: list[tuple[str, Floats]], marking: str) -> Iterator[bytes]:
    """A header and a line per trial. A marking heads a last column, which is empty."""
    headers = ["Trial", *(name for name, _ in columns), *filter(None, [marking])]
    # Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
    yield (",".join(map(_inert, headers)) + "\r\n").encode("utf-8-sig", "replace")
    line = b"%d" + b",%.12g" * len(columns) + (b",\r\n" if marking else b"\r\n")
    for start in range(0, len(columns[0][1]), _LINES):
        block = np.transpose([values[start : start + _LINES] for _, values in columns]).tolist()
        yield b"".join(line % (number, *row) for number, row in enumerate(block, start + 1))


def _inert(text: str) -> str:
    """Quoted, and such that no spreadsheet takes it for a formula, a number or a date."""
    # A spreadsheet that splits on semicolons would start a cell after each.
    words = " ".join(text.replace(";", ",").split())
    guard = "" if words[:1].isalpha() or re.match(r"[\d.]+ \w", words) else "'"
    return '"' + guard + words.replace('"', '""') + '"'
