"""Finds a value in a row or column, as the lookup functions do. Places count from 0."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Any

import numpy as np

from cmmc_xl.formulas.blocks import Block
from cmmc_xl.formulas.coercion import to_text
from cmmc_xl.formulas.functions.matching import has_wildcards, like
from cmmc_xl.formulas.operators import collation, sort_keys
from cmmc_xl.formulas.signals import ExcelError, UnsupportedError
from cmmc_xl.formulas.values import (
    EMPTY,
    ERROR,
    LOGICAL,
    MIXED,
    NA,
    NUMBER,
    TEXT,
    VECTOR,
    Array,
    Value,
    all_numbers,
    bits,
    blended,
    bounds,
    decode,
    folded,
    kind_of,
    kinds,
    reserve,
    simplest,
    uniform,
    uniform_rows,
)


def prepared(key: Value) -> tuple[Value, int]:
    """A key and its kind. Only a number may differ between trials."""
    if not isinstance(key, float):
        if all_numbers(key) or (kind := uniform(kinds(key).astype(float))) == NUMBER:
            return key, NUMBER
        if kind == ERROR:
            raise ExcelError(key)
        key = uniform(key)
    if kind_of(key) == ERROR:
        raise ExcelError(key)
    return key, kind_of(key)


def _first(hits: Array, backwards: bool = False) -> Value:
    place = len(hits) - 1 - hits[::-1].argmax(axis=0) if backwards else hits.argmax(axis=0)
    return simplest(np.where(hits.any(axis=0), place, NA))


def exact(line: Block, key: Value, wildcards: bool = True, backwards: bool = False) -> Value:
    key, kind = prepared(key)
    if kind == TEXT and wildcards and has_wildcards(pattern := to_text(float(key))):
        return _first(like(line.rows(), pattern), backwards)
    if line.varies or backwards:
        rows = line.rows()
        reserve(len(rows), np.size(key))
        hits = rows == key if kind == NUMBER else bits(folded(rows)) == bits(folded(key))
        return _first(hits, backwards)
    if "index" not in line.memo:
        flat = folded(line.grid.ravel())
        line.memo["index"] = np.unique(bits(np.where(flat == 0, 0.0, flat)), return_index=True)
    known, places = line.memo["index"]
    wanted = bits(key + 0.0 if kind == NUMBER else folded(key))
    found = np.minimum(known.searchsorted(wanted), len(known) - 1)
    return simplest(np.where(known[found] == wanted, places[found], NA))


def nearest(line: Block, key: Value, larger: bool, backwards: bool) -> Value:
    """XLOOKUP's exact match or else the next smaller or larger value, in any order."""
    key, kind = prepared(key)
    rows = line.rows()
    reserve(len(rows), np.size(key))
    entries, wanted = sort_keys(rows, key)
    distance = entries - wanted if larger else wanted - entries
    distance = np.where((kinds(rows) == kind) & (distance >= 0), distance, np.inf)
    best = distance.min(axis=0)
    others = (kinds(rows) > kind) if larger else (kinds(rows) < kind)
    if (np.isinf(best) & (others & (kinds(rows) <= LOGICAL)).any(axis=0)).any() or kind == EMPTY:
        raise UnsupportedError("The nearest match is sought among values of different kinds.")
    return _first((distance == best) & np.isfinite(distance), backwards)


def approximate(line: Block, key: Value, descending: bool = False) -> Value:
    """The last value that is at most the key, if the line is sorted. Other kinds are skipped."""
    key, kind = prepared(key)
    if kind == EMPTY:
        return NA
    memo = {} if line.varies else line.memo
    if kind not in memo:
        memo[kind] = _places(line, kind)
    places = memo[kind]
    if kind == NUMBER and places and not (line.varies or descending or isinstance(key, float)):
        entries = line.grid.ravel()[places]
        if (entries[1:] >= entries[:-1]).all():
            return simplest(np.array([NA, *places])[entries.searchsorted(key, "right")])
    length = line.height * line.width
    if kind == NUMBER:
        return _bisect(line.at, key, places, length, descending)
    order = _order(float(key))
    return _bisect(lambda place: _order(uniform(line.at(place))), order, places, length, descending)


def _order(value: float) -> Any:
    return collation(cell) if isinstance(cell := decode(value), str) else cell


def _places(line: Block, wanted: int) -> list[int]:
    if wanted == NUMBER == line.highest_kind:
        return list(range(line.grid.size))
    kind = kinds(line.grid).ravel()
    if line.highest_kind == MIXED:
        mixed = np.flatnonzero(kind == MIXED)
        kind[mixed] = uniform_rows(kinds(line.rows(mixed)))
    kind[kind == VECTOR] = NUMBER
    places: list[int] = (kind == wanted).nonzero()[0].tolist()
    return places


def _both(trials: Any, test: Any) -> Any:
    """The trials that also pass a test: True for all, False for none, or else a mask."""
    if not isinstance(test, np.ndarray):
        return trials if test else False
    mask = test if trials is True else trials & test
    count = np.count_nonzero(mask)
    return mask if 0 < count < len(mask) else bool(count)


def _noted(place: int, trials: Any, others: Value) -> Value:
    return float(place) if trials is True else blended(trials, float(place), others)


def _bisect(
    entry: Callable[[int], Any], key: Any, places: list[int], length: int, descending: bool
) -> Value:
    """Excel's binary search, step for step, so that unsorted data give the same answer too.

    Trials go down the search together, and part where their comparisons differ.
    """
    result: Value = NA
    searches: list[tuple[int, int, Any]] = [(0, length - 1, True)]
    while searches:
        low, high, trials = searches.pop()
        if low > high:
            continue
        middle = (low + high) // 2
        index = bisect_left(places, middle)
        if index == len(places) or places[index] > high:
            searches.append((low, middle - 1, trials))
            continue
        value = entry(places[index])
        if type(key) is float and isinstance(value, np.ndarray):
            lowest, highest = bounds(value)
            value = value if lowest <= key <= highest else lowest
        if (after := _both(trials, value < key if descending else value > key)) is not False:
            searches.append((low, middle - 1, after))
            if after is True:
                continue
        if (before := _both(trials, value > key if descending else value < key)) is not False:
            result = _noted(places[index], before, result)
            searches.append((places[index] + 1, high, before))
            if before is True:
                continue
        while (trials := _both(trials, value == key)) is not False:
            result, index = _noted(places[index], trials, result), index + 1
            if index == len(places):
                break
            value = entry(places[index])
    return result
