"""Refuses what would be lost with the rows that give way to the range of their sum."""

from collections.abc import Iterator, Mapping, Sequence

from cmmc_xl.analyses.core.money import schema as money
from cmmc_xl.analyses.program.hierarchy.outline import Node
from cmmc_xl.analyses.program.tasks.schema import TIME_COLUMNS, has_schedule
from cmmc_xl.analyses.program.wbs.closed import reads_years
from cmmc_xl.analyses.program.wbs.fiscal_columns import headed_periods
from cmmc_xl.analyses.program.wbs.questions import called
from cmmc_xl.inputs.declare import RAW, Column
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import is_blank, key, shown

_ONE_FOR_ALL = (money.PRICE_YEAR, money.APPROPRIATION)


def check_covered_rows(inputs: Inputs, records: Records, covered: Mapping[Node, Node]) -> None:
    """`covered` has each such row, with the sum that stands for it."""
    if not covered or records.grid.settled:
        return
    for columns in _details(inputs, records):
        cells = [*zip(*map(records.peek, columns), strict=True)]
        named = set()
        for part, whole in covered.items():
            if part.row is None or whole.row is None or whole in named:
                continue
            own, sums = cells[part.row], cells[whole.row]
            filled = [n for n, cell in enumerate(own) if not is_blank(cell) and cell != 0]
            differs = columns[0] in _ONE_FOR_ALL and key(shown(own[0])) != key(shown(sums[0]))
            if filled and (differs or all(map(is_blank, sums))):
                named.add(whole)
                records.problem(
                    part.row,
                    columns[filled[0]],
                    f"This would be lost, as only {called(whole)} has a range, and so counts in "
                    "place of its rows.",
                    "Give the range to those rows, with the same Moves with. Or give this on the "
                    "row that has the range.",
                )


def _details(inputs: Inputs, records: Records) -> Iterator[Sequence[Column]]:
    """Each is a set of columns, of which the sum needs at least one if any of its rows has."""
    yield [money.SPENT]
    if reads_years(inputs):
        by_year = [Column(title, RAW, "") for title in headed_periods(inputs, records)]
        yield [money.START_YEAR, money.YEARS, money.END_YEAR, money.PROFILE, *by_year]
        yield [money.APPROPRIATION]
        yield [money.PRICE_YEAR]
    if has_schedule(inputs):
        yield TIME_COLUMNS
