"""The contract of a model of estimates.

The roll-up, export, baseline, Changes, Brief and basis know a model only through this.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.inputs.declare import Column, TableSpec
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key

if TYPE_CHECKING:
    from cmmc_xl.analyses.core.document import Document
    from cmmc_xl.analyses.core.finished import Finished

# The causes of change that several families share. A family may name others.
SIZE, LEVELS, EXPERTS, HISTORY = "Size", "Levels", "Experts' answers", "History"
ROWS = "WBS rows"


@dataclass(frozen=True)
class Tracked:
    """An input table that a baseline keeps, and the cause under which Changes lists it."""

    spec: TableSpec
    cause: str
    keys: Sequence[Column] = ()
    """The columns that tell its rows apart, if that is not the first alone."""
    order_by: Column | None = None
    """Rows that share their keys are matched in the order of this column."""
    needs: Column | None = None
    """A setting without which the table is not read."""
    symmetric: bool = False
    """Its keys name the same row in either order."""
    column_causes: Mapping[Column, str] = field(default_factory=dict)
    """For columns that have a cause of their own."""
    other_columns_cause: str = ""
    """The same, for the columns that the table does not declare."""
    estimated: bool = False
    """Each row is one of a model's estimates, so adding one moves no other."""
    essential: bool = False
    """Its model cannot run without it, so where one side lacks it, the other's is used."""
    part_of: TableSpec | None = None
    """It is optional in that table's model, so only a side with no such model uses the other's."""
    follows_model: bool = False
    """Its undeclared columns come and go with a factor or a driver that another table names."""
    from_column: Column | None = None
    """Its column that names other estimates."""
    address_column: Column | None = None
    """Its column of cell addresses. A kept row takes today's, as its cell may have moved."""
    since: int = 1
    """The first format whose baselines keep it. An earlier baseline takes today's."""
    finder: str = ""
    """For a table that nobody types, the "module:function" that gives its `Grid`, or None."""
    closed: str = ""
    """The "module:function" that gives the headers of its columns of closed years."""


@dataclass(frozen=True)
class ModelCode:
    """What a model can do."""

    read: Callable[[Inputs], object]
    """Raises `InputError` with every problem in what it reads."""
    names: Callable[[Inputs], list[str]]
    estimates: Callable[[Inputs, Collection[str]], Iterator[Estimate]]
    """Those whose names have these keys, one at a time, as thousands would fill the memory."""
    write_basis: "Callable[[Document, Inputs], None]"
    """Adds its sections to the basis of estimate."""
    assumptions: Sequence[Column] = ()
    """The settings that the basis lists for it."""
    read_basis: Callable[[Inputs], object] | None = None
    """Reads the columns that only the basis shows."""
    export: Callable[[Inputs], list[tuple[str, Floats]]] | None = None
    """Named trials, for a model that has more to export than one column per estimate."""
    reads_formulas: Callable[[Inputs], bool] = lambda inputs: False
    """Whether it rests on formulas, which no baseline keeps. Its percentiles are kept instead."""
    is_settled: Callable[[Inputs, str], bool] = lambda inputs, name: False
    """Says that nothing of the estimate with this key is still to come, so others lead."""
    finished: Callable[[Inputs], Mapping[str, "Finished"]] = lambda inputs: {}
    """By the key that each one's estimate would have."""


@dataclass(frozen=True, eq=False)
class Model:
    """A family's estimates. `module` holds its `CODE`, and loads only when it is used."""

    table: TableSpec
    """Where its estimates are listed."""
    module: str
    triggers: Sequence[TableSpec]
    """It applies when any of these has rows."""
    focus: Column | None = None
    """The setting that picks the estimate to summarise."""
    noun: str = ""
    """What one such estimate is of, which names the sheet of that summary."""
    is_total: bool = False
    """It adds other estimates up, and so From cannot name it."""
    then_year: bool = False
    """Its estimates are in then-year money, and not in the base year's prices."""
    is_schedule: bool = False
    """Its estimates are dates, which From cannot name, and which any cost leads."""
    condition: Callable[[Inputs], bool] | None = None
    """Says whether it applies, where its triggers cannot. It must be quick."""

    def applies(self, inputs: Inputs) -> bool:
        return self.condition(inputs) if self.condition else any(map(inputs.has, self.triggers))

    @property
    def code(self) -> ModelCode:
        code: ModelCode = resolve_name(f"{self.module}:CODE")
        return code

    def estimates(self, inputs: Inputs, most: int | None = None) -> Iterator[Estimate]:
        """All of them, or the first few."""
        return self.code.estimates(inputs, set(map(key, self.code.names(inputs)[:most])))
