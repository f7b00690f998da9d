"""Rows of a WBS or of Risks that are different experts' views of one amount."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from statistics import fmean

from cmmc_xl.analyses.core.experts.schema import ROW_EXPERT
from cmmc_xl.analyses.core.ranges.schema import LIKELY
from cmmc_xl.analyses.program.schema import CODE, FALLS_ON, NAME, PARENT, RISK, RISKS, code_key
from cmmc_xl.analyses.program.wbs.pruning import not_included
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import key, shown


class SameRows:
    def __init__(self, records: Records) -> None:
        groups = [*_groups(records)] if records.has(ROW_EXPERT) else []
        self.by_line = {records.lines[rows[0]]: records.only(rows) for rows in groups}
        """For the first row of each such amount, all its rows."""
        later = {row for rows in groups for row in rows[1:]}
        self.records = records.only(row for row in range(len(records)) if row not in later)
        """The table with one row for each amount."""
        for same in self.by_line.values():
            same.cells(ROW_EXPERT)
            for row in range(1, len(same)):
                first = same.where(0, ROW_EXPERT)
                same.remark(row, f"A view that is mixed with {first}, which has its other columns.")

    def amounts(self) -> dict[int, float]:
        """By row of `records`, the mean Most likely."""
        rows = ((row, self.by_line.get(line)) for row, line in enumerate(self.records.lines))
        likely = {row: [*filter(None, same.numbers(LIKELY))] for row, same in rows if same}
        return {row: fmean(values) for row, values in likely.items() if values}


def _groups(records: Records) -> Iterator[list[int]]:
    """A name alone may come under several parents, so it must be repeated at once or in blocks."""
    is_risks = records.spec is RISKS
    experts = _experts(records)
    names = _names(records)
    skipped = set() if is_risks else {*not_included(records)}
    rows = [row for row, expert in enumerate(experts) if expert and row not in skipped]
    alike = defaultdict[tuple[str, ...], list[int]](list)
    for row in rows:
        alike[names[row]].append(row)
    own = [{names[row] for row in rows if experts[row] == each} for each in {*experts} - {""}]
    in_blocks = any(len(each) == len(alike) for each in own)
    for name, same in alike.items():
        is_coded = is_risks or any(map(str.isdigit, name[0][:3])) or bool(name[0] and name[-1])
        runs = [same] if is_coded or in_blocks or records.grid.settled else _runs(same)
        for run in (run for run in runs if any(name) and len({experts[row] for row in run}) > 1):
            _refuse_repeats(records, run, experts)
            yield run


def refuse_views_apart(records: Records, parents: Mapping[int, str]) -> None:
    """Under one parent, rows of one name from two experts may be two costs, or views of one.

    `parents` is by row, for those that are costs.
    """
    if records.grid.settled or not records.has(ROW_EXPERT):
        return
    experts = _experts(records)
    names, first = _names(records), dict[tuple[str, ...], int]()
    for row in sorted(row for row in parents if experts[row] and any(names[row])):
        earlier = first.setdefault((parents[row], *names[row]), row)
        if experts[earlier] != experts[row]:
            cause = f"Another expert gives a row of this name at {records.where(earlier, CODE)}."
            remedy = "To mix them, put them next to each other. To add them, rename one."
            records.problem(row, CODE, cause, remedy)


def _experts(records: Records) -> list[str]:
    return [key(shown(cell)) for cell in records.peek(ROW_EXPERT)]


def _names(records: Records) -> list[tuple[str, ...]]:
    columns = (RISK, FALLS_ON) if records.spec is RISKS else (CODE, NAME, PARENT)
    texts = zip(*(map(shown, records.peek(column)) for column in columns), strict=True)
    return [tuple(map(code_key, row)) for row in texts]


def _runs(rows: Sequence[int]) -> list[list[int]]:
    neighbours = groupby(enumerate(rows), lambda each: each[1] - each[0])
    return [[row for _, row in run] for _, run in neighbours]


def _refuse_repeats(records: Records, rows: Sequence[int], experts: Sequence[str]) -> None:
    first: dict[str, int] = {}
    for row in rows:
        if (earlier := first.setdefault(experts[row], row)) != row:
            cause = f"This expert also gives this at {records.where(earlier, ROW_EXPERT)}."
            records.problem(row, ROW_EXPERT, cause, "Keep one, or give the rows different names.")
