"""Indices as they are published: years down or across, and a column or a row per appropriation."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from cmmc_xl.analyses.core.money.kinds import is_transition_quarter
from cmmc_xl.cells.values import Cell, Percent
from cmmc_xl.inputs.declare import TableSpec, Unpivoted
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.headers import find_header
from cmmc_xl.inputs.typed import is_blank, key, number_in, shown
from cmmc_xl.inputs.years import year_named

_RAW, _WEIGHTED = "raw", "weighted"
_LABEL_ROWS = 3
_NOT_AN_INDEX = re.compile(r"\b(rates?|outlays?|percent|change)\b|%", re.I)
_MEASURES = {_WEIGHTED: r"\b(weighted|wtd|wgt)\b", _RAW: r"\braw\b"}
_NO_PART_OF_A_NAME = re.compile(
    "|".join(_MEASURES.values())
    + r"|\b(inflation|ind(ex|exes|ices)|values?|factors?|prices?|deflator|gdp|cpi)\b"
    + r"|\b(base year|base|by|fy)? ?(fy)?(19|20)\d\d( ?= ?1(00)?(\.0+)?)?\b|\b(by|fy)\d\d\b",
    re.I,
)


class Placed(NamedTuple):
    """A cell, and where it is in the grid."""

    cell: Cell
    down: int
    across: int


def placed_rows(grid: Grid) -> list[list[Placed]]:
    return [[Placed(cell, r, c) for c, cell in enumerate(row)] for r, row in enumerate(grid.rows)]


class _Figure(NamedTuple):
    appropriation: str
    year: Placed
    measure: str
    placed: Placed


_Column = Sequence[Placed]


def as_long_table(spec: TableSpec, grid: Grid) -> Unpivoted | None:
    """The rows of Year, Raw, Weighted and Appropriation, or None if the grid needs no change."""
    if _is_long_already(spec, grid):
        return None
    rows = placed_rows(grid)
    found: dict[tuple[str, str, int], list[Placed]] = {}
    seen = Counter[tuple[str, str, str]]()
    figures = (figure for block in _stacked(rows) for figure in _figures_in(block))
    for name, year, measure, placed in figures:
        # A figure that comes twice gets a row of its own, for the reader to report.
        seen[key(name), shown(year.cell), measure] += 1
        identity = key(name), shown(year.cell), seen[key(name), shown(year.cell), measure]
        blank = placed._replace(cell=None)
        row = found.setdefault(identity, [year, blank, blank, placed._replace(cell=name)])
        row[1 if measure == _RAW else 2] = placed
    if not (body := [*found.values()]):
        return None
    above = [(max(down - 1, 0), across) for _, down, across in body[0]]
    header = [(c.header, *place) for c, place in zip(spec.columns, above, strict=True)]
    return [header, *body]


def _stacked(rows: Sequence[_Column]) -> Iterator[Sequence[_Column]]:
    """Tables may stand one under another. A row of words that names raw or weighted starts one."""
    start, has_figures = 0, False
    for line, row in enumerate(rows):
        if any(number_in(placed.cell) is not None for placed in row):
            has_figures = True
        elif has_figures and _measures_in(row):
            yield rows[start:line]
            start, has_figures = line, False
    yield rows[start:]


def _measures_in(cells: Iterable[Placed]) -> list[str]:
    texts = " ".join(shown(placed.cell) for placed in cells if _is_text(placed.cell))
    return [measure for measure, words in _MEASURES.items() if re.search(words, texts, re.I)]


def _figures_in(rows: Sequence[_Column]) -> Iterator[_Figure]:
    # With the years across, the grid's rows do what its columns do with the years down.
    grid_columns = [list(column) for column in zip(*rows, strict=True)]
    columns = max(grid_columns, rows, key=_most_years)
    if (most := _most_years(columns)) < 2:
        return
    starts = [i for i, column in enumerate(columns) if 2 * len(_year_places(column)) > most]
    # Tables may stand side by side, each with its own years.
    for start, end in pairwise([*starts, len(columns)]):
        yield from _figures(columns[start], columns[0 if start == starts[0] else start : end])


def _is_long_already(spec: TableSpec, grid: Grid) -> bool:
    header = find_header(spec, grid)
    year, raw, weighted, appropriation = map(header.of, spec.columns)
    measured = {index for index, title in enumerate(header.titles) if _measure(title)}
    if len(year) != 1 or len(raw) != 1 or (measured - {*raw, *weighted} and not appropriation):
        return False
    years = [shown(row[year[0]]) for row in grid.rows[header.row + 1 :] if _is_year(row[year[0]])]
    return bool(appropriation) or len(set(years)) == len(years)


def _is_year(cell: Cell) -> bool:
    return year_named(shown(cell)) is not None or is_transition_quarter(cell)


def _year_places(column: _Column) -> list[int]:
    return [place for place, placed in enumerate(column) if _is_year(placed.cell)]


def _most_years(columns: Sequence[_Column]) -> int:
    return max((len(_year_places(column)) for column in columns), default=0)


def _is_text(cell: Cell) -> bool:
    return isinstance(cell, str) and not is_blank(cell) and number_in(cell) is None


def _figures(years: _Column, columns: Sequence[_Column]) -> Iterator[_Figure]:
    """Those of one table, which has these years and these columns."""
    dated = set(_year_places(years))
    lines, others = range(min(dated), max(dated) + 1), [c for c in columns if c is not years]
    figures = [c for c in others if any(number_in(c[line].cell) is not None for line in dated)]
    labels = _column_labels(figures, lines.start)
    explicit = any(_measure(*words) == _RAW for words in labels)
    row_labels = _row_labels(years, [c for c in others if c not in figures], lines)
    usual = _RAW
    if not any(_measure(*words) for words in labels):
        titled = _measures_in(placed for column in columns for placed in column[: lines.start])
        usual = _WEIGHTED if titled == [_WEIGHTED] else _RAW
    for column, words in zip(figures, labels, strict=True):
        is_rate = any(isinstance(column[line].cell, Percent) for line in dated)
        if (
            is_rate
            or _NOT_AN_INDEX.search("".join(words[:1]))
            or (explicit and not _measure(*words))
        ):
            continue
        for line in lines:
            placed = column[line]
            if not is_blank(placed.cell) and (line in dated or not _is_text(placed.cell)):
                measure = _measure(*words, *row_labels[line]) or usual
                yield _Figure(_name(*row_labels[line], *words), years[line], measure, placed)


def _column_labels(columns: Sequence[_Column], first: int) -> list[list[str]]:
    """The texts above each column, nearest first. A merged one also serves the blanks after it."""
    labels: list[list[str]] = [[] for _ in columns]
    for line in reversed(range(first)[-_LABEL_ROWS:]):
        texts = [
            shown(c[line].cell).replace("_", " ") if _is_text(c[line].cell) else "" for c in columns
        ]
        if any(labels) and len(set(filter(None, texts))) == 1 and _name(*texts):
            break  # A title.
        merged = ""
        for own, words in zip(labels, texts, strict=True):
            merged = words or merged
            if merged:
                own.append(merged)
    return labels


def _row_labels(years: _Column, columns: Sequence[_Column], lines: range) -> dict[int, list[str]]:
    """Where a year comes more than once, the texts beside it tell its rows apart."""
    typed = [shown(years[line].cell) for line in lines if _is_year(years[line].cell)]
    labels: dict[int, list[str]] = {line: [] for line in lines}
    if len(set(typed)) < len(typed):
        for column in columns:
            merged = ""
            for line in lines:
                merged = shown(column[line].cell) or merged
                labels[line].append(merged)
    return labels


@lru_cache(maxsize=1024)
def _measure(*labels: str) -> str:
    found = (
        m for words in labels for m, usual in _MEASURES.items() if re.search(usual, words, re.I)
    )
    return next(found, "")


@lru_cache(maxsize=1024)
def _name(*labels: str) -> str:
    """The first label that says more than which sort of index this is."""
    for words in labels:
        rest = re.sub(r"\(\W*\)", "", _NO_PART_OF_A_NAME.sub("", words))
        if name := " ".join(rest.split()).strip(" -–,:/."):
            return name[1:-1] if re.fullmatch(r"\(.*\)", name) else name
    return ""
