"""Reads typed ranges, for every table that has them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.ranges.bounds import (
    Bounds,
    TypedRange,
    share_of,
    stated_percentile,
    stated_percentiles,
    typed_share,
)
from cmmc_xl.analyses.core.ranges.schema import (
    CHANCE,
    DEFAULT_CORRELATION,
    FROM,
    MOVES_WITH,
    RANGE,
    RATE,
    SHARE,
    RangeColumns,
)
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.cells.addresses import Area
from cmmc_xl.engine.ranges.distributions import Drawn, Mixture, ThreePoint
from cmmc_xl.inputs.declare import FRACTION, Column
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import BadValue, is_blank, key, quote

_FAVOURABLE = ("opt", "best")
"""In the header of an end that is the high one wherever more is better."""


@dataclass(frozen=True)
class RangeRow:
    """A row's estimate: the `source` that its From names, or else a `typed` range."""

    source: str | None
    typed: TypedRange | None
    rate: float
    probability: float
    group: str
    """The key of its Moves with."""
    where: Area | str
    """Its From cell."""

    @property
    def is_uncertain(self) -> bool:
        return self.typed is None or self.typed.varies or self.probability < 1

    def spread(
        self, estimates: Mapping[str, Estimate], absolute: bool = False, correlation: float = 0
    ) -> ThreePoint | Mixture | Drawn:
        """Its distribution if it occurs, after Rate.

        `estimates` are those that From names, and `correlation` is the default between rows.
        """
        if self.typed:
            return self.typed.distribution(absolute).scaled(self.rate)
        estimate = estimates[key(self.source or "")]
        # The usual default would overstate a joint model's correlation. A higher one is deliberate.
        is_joint = estimate.is_joint and correlation <= DEFAULT_CORRELATION.default
        return Drawn(estimate.trials * self.rate, estimate.point * self.rate, is_joint)


class _Fault(BadValue):
    """A row that cannot be read, and the column to name."""

    def __init__(self, column: Column, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.column = column


def read_rows(
    inputs: Inputs,
    records: Records,
    columns: RangeColumns = RANGE,
    *,
    unit: Column | None = None,
    convert_to: str = "",
    shares: Collection[int] = (),
    own_values: Sequence[float | None] = (),
    probabilities: Sequence[float | None] | None = None,
) -> list[RangeRow | None]:
    """Each row's From or range, or None where a problem has been noted. See `read_ranges`."""
    sources, rates, groups = (records.column(column) for column in (FROM, RATE, MOVES_WITH))
    chances = records.column(CHANCE) if probabilities is None else probabilities
    filled, trials = _filled(records, [FROM, *columns.figures]), inputs.setting(TRIALS)
    typed = [row for row, given in enumerate(filled) if FROM not in given]
    found = read_ranges(
        inputs,
        records.only(typed),
        columns,
        unit=unit,
        convert_to=convert_to,
        shares={place for place, row in enumerate(typed) if row in shares},
        own_values=[own_values[row] for row in typed] if own_values else (),
    )
    ranges = dict(zip(typed, found, strict=True))
    rows: list[RangeRow | None] = []
    for row, (given, chance) in enumerate(zip(filled, chances, strict=True)):
        if FROM in given and len(given) > 1:
            cause = f"The row has both From and {given[1].header}."
            records.problem(row, given[1], cause, "Clear one.")
        elif not given and not own_values:
            remedy = "Fill in From or Most likely. For no cost, type 0."
            records.problem(row, columns.likely, "This row has no estimate.", remedy)
        if chance and chance * trials < 1:
            cause = f"A risk this rare would not occur once in {trials:,} trials."
            records.problem(row, CHANCE, cause, "Raise Trials in Settings, or leave the risk out.")
        if chance is None or not (sources[row] or ranges.get(row)):
            rows.append(None)
        else:
            group, where = key(groups[row] or ""), records.where(row, FROM)
            rows.append(
                RangeRow(sources[row], ranges.get(row), rates[row] or 1.0, chance, group, where)
            )
    return rows


def read_ranges(
    inputs: Inputs,
    records: Records,
    columns: RangeColumns = RANGE,
    *,
    unit: Column | None = None,
    convert_to: str = "",
    shares: Collection[int] = (),
    own_values: Sequence[float | None] = (),
) -> list[TypedRange | None]:
    """Each row's range, or None where it is blank or a problem has been noted.

    `unit` is the setting that names the amounts' unit, where their headers do not. They are
    converted to `convert_to`, or else to the unit of Most likely. The rows in `shares` hold
    percentages instead. `own_values` has each row's stand-in for a blank Most likely.
    """
    figures = _figures(records, columns, unit, convert_to, shares)
    filled = _filled(records, columns.figures)
    shapes, bounds = records.column(columns.distribution), row_bounds(inputs, records, columns)
    may_fall = any(word in key(records.title(columns.low)) for word in _FAVOURABLE)
    ranges: list[TypedRange | None] = [None] * len(records)
    for row, given in enumerate(filled):
        values = {column: figures[column][row] for column in given}
        own = own_values[row] if own_values else None
        if own is not None:
            values.setdefault(columns.likely, own)
        typed = {column: value for column, value in values.items() if value is not None}
        if not typed or len(typed) < len(values) or shapes[row] is None:
            continue
        is_share = row in shares or columns.likely.kind.measure == "share"
        try:
            low, mode, high = _corners(typed, columns, shapes[row], may_fall)
            factors = None if mode else _factors(typed, columns)
            is_relative = columns.below in typed, columns.above in typed
            found = TypedRange(
                low,
                mode,
                high,
                shapes[row],
                bounds[row],
                is_share,
                factors,
                is_relative=is_relative,
            )
            ranges[row] = _checked(found, columns)
        except _Fault as fault:
            records.problem(row, fault.column, fault.cause, fault.remedy)
    return ranges


def _filled(records: Records, columns: Sequence[Column]) -> list[list[Column]]:
    """For each row, the columns in which it has anything."""
    return [
        [column for column, cell in zip(columns, cells, strict=True) if not is_blank(cell)]
        for cells in zip(*map(records.cells, columns), strict=True)
    ]


def _figures(
    records: Records,
    columns: RangeColumns,
    unit: Column | None,
    convert_to: str,
    shares: Collection[int],
) -> dict[Column, list[float | None]]:
    figures = {column: records.column(column) for column in (columns.below, columns.above)}
    corners = columns.likely, columns.low, columns.high
    convert_to = convert_to or next(filter(None, map(records.stated_unit, corners)), "")
    amounts, percentages = [r for r in range(len(records)) if r not in shares], sorted(shares)
    share = FRACTION if records.grid.settled else SHARE
    for column in corners:
        read = records.only(amounts).column(replace(column, unit=unit), unit=convert_to)
        read += records.only(percentages).column(replace(column, kind=share))
        by_row = dict(zip(amounts + percentages, read, strict=True))
        figures[column] = [by_row[row] for row in range(len(records))]
    return figures


def row_bounds(inputs: Inputs, records: Records, columns: RangeColumns) -> list[Bounds]:
    """A row's own Bounds comes first, then what the headers say, and then the setting."""
    default = _header_bounds(records, columns) or Bounds.holding(typed_share(inputs))
    shares = (own and share_of(own) for own in records.column(columns.bounds))
    return [
        default if share in (None, default.share) else Bounds.holding(share) for share in shares
    ]


def _header_bounds(records: Records, columns: RangeColumns) -> Bounds | None:
    low, high = stated_percentiles(records.title(columns.low), records.title(columns.high))
    if low is None and high is None:
        return None
    if (low, high) == (0, 1):
        return Bounds()
    if low is not None and high is not None and 0 < low < 0.5 < high < 1:
        median = stated_percentile(records.title(columns.likely)) == 0.5
        return Bounds((low, high), median)
    stated = columns.high if low is None else columns.low
    records.problems.add(
        records.where_header(stated),
        f"{quote(records.title(stated))} names a percentile, but the other end of the range does "
        "not name one on the other side of P50.",
        'Head the two columns alike, such as "Low (P10)" and "High (P90)", or "Min" and "Max".',
    )
    return None


def _corners(
    typed: Mapping[Column, float], columns: RangeColumns, shape: str, may_fall: bool
) -> tuple[float, float, float]:
    """Min, Most likely and Max. With `may_fall`, the first and last can be either way round."""
    low, mode, high, below, above = map(typed.get, columns.figures)
    least, likely, most = (column.header for column in (columns.low, columns.likely, columns.high))
    remedy = f"Give {least}, {likely} and {most}, or {likely} alone for a fixed value."
    for end, relative in ((columns.low, columns.below), (columns.high, columns.above)):
        if end in typed and relative in typed:
            cause = f"The row has both {end.header} and {relative.header}."
            raise _Fault(relative, cause, "Clear one.")
    if mode is None and low is not None and high is not None and shape in ("uniform", "normal"):
        mode = (low + high) / 2
    if mode is None:
        raise _Fault(columns.likely, f"{likely} is blank.", remedy)
    if len(typed) == 1:
        return mode, mode, mode
    if above is not None and above < 0:
        raise _Fault(columns.above, "This is below zero.", "For 1.3 times the value, type 30%.")
    if below is not None:
        low = mode * (1 - abs(below))  # It is often typed with its sign, as -10%.
    if above is not None:
        high = mode * (1 + above)
    if low is None or high is None:
        if below is None and above is None:
            blank = columns.low if low is None else columns.high
        else:
            blank, remedy = columns.below if low is None else columns.above, "For none, type 0%."
        raise _Fault(blank, f"{blank.header} is blank.", remedy)
    # 0.9 and 1.1 times a negative amount come out the other way round.
    if low > high and (may_fall or low < 0 or (below is not None and above is not None)):
        low, high = high, low
    if not low <= mode <= high:
        given = ", ".join(f"{value:.12g}" for value in (low, mode, high))
        cause = f"{least}, {likely} and {most} are out of order: {given}."
        wrong = columns.low if low > mode else columns.high
        raise _Fault(wrong, cause, "Put them from least to greatest.")
    return low, mode, high


def _factors(typed: Mapping[Column, float], columns: RangeColumns) -> tuple[float, float] | None:
    if columns.below not in typed or columns.above not in typed:
        return None
    return 1 - abs(typed[columns.below]), 1 + typed[columns.above]


def _checked(typed: TypedRange, columns: RangeColumns) -> TypedRange:
    if typed.shape == "lognormal" and typed.varies and typed.low < 0:
        raise _Fault(columns.low, "A lognormal cannot go below zero.", "Use triangular or PERT.")
    return typed
