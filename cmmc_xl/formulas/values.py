"""How values are held while formulas are calculated.

Every value is a 64-bit float. Text, TRUE and FALSE, blanks and errors are NaNs that carry their
kind and a payload in the spare bits, a technique known as NaN boxing. So trials whose values are
of different kinds share one array, and arithmetic on plain numbers needs one test of its result.

A value is a `float` if it is the same in all trials, and otherwise a vector of the trials.
An array has the shape (rows, columns, trials), where the last is 1 if it does not vary, so
that NumPy broadcasts all three. Comparisons may give NumPy booleans, which `boxed` converts.
"""

import array as arrays
import math
import struct
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cmmc_xl.cells.values import UNCALCULATED, Cell, Error
from cmmc_xl.formulas.signals import MOST_ELEMENTS, DivergenceError, UnsupportedError

Array: TypeAlias = NDArray[Any]
Value: TypeAlias = float | Array

NUMBER, TEXT, LOGICAL, EMPTY, ERROR = range(5)
"""The kinds of value. The first three are in the order in which Excel sorts them."""
VECTOR, MIXED, UNKNOWN = range(5, 8)
"""Stand-ins in a sheet's grid: for trials of numbers, trials of any kinds, and no value yet."""

MOST_TEXTS = 2_000_000
MOST_CHARACTERS = 50_000_000

_KIND_SHIFT, _QUIET_NAN = 40, 0x7FF800
_PAYLOAD = (1 << _KIND_SHIFT) - 1
_CODE_BITS = 4
_MOST_BOUNDS = 16
_SHORT = 8192
"""A dot product is the quickest pass over a vector, until BLAS starts threads for it."""
_FLOAT, _INTEGER = struct.Struct("d"), struct.Struct("q")


def box(kind: int, payload: int = 0) -> float:
    value: float = _FLOAT.unpack(_INTEGER.pack((_QUIET_NAN + kind) << _KIND_SHIFT | payload))[0]
    return value


def bits_of(value: float) -> int:
    bits: int = _INTEGER.unpack(_FLOAT.pack(value))[0]
    return bits


def kind_of(value: float) -> int:
    return NUMBER if value == value else max((bits_of(value) >> _KIND_SHIFT) - _QUIET_NAN, 0)


def bits(value: Value) -> Array:
    return np.asarray(value, float).view(np.int64)


def kinds(value: Value) -> Array:
    return np.asarray(np.maximum((bits(value) >> _KIND_SHIFT) - _QUIET_NAN, 0))


def has_kind(value: Value, kind: int) -> bool:
    """For any kind but numbers."""
    return bool(np.count_nonzero(bits(value) >> _KIND_SHIFT == _QUIET_NAN + kind))


def highest(wholes: Array) -> int:
    """Or 0 if there are none. For a small array, this is several times quicker than `max`."""
    return wholes.item(wholes.argmax()) if wholes.size else 0


def highest_kind(values: Array) -> int:
    return max((highest(values.view(np.int64)) >> _KIND_SHIFT) - _QUIET_NAN, 0)


FALSE, TRUE, BLANK, PENDING = box(LOGICAL, 0), box(LOGICAL, 1), box(EMPTY), box(UNKNOWN)
_FIRST_TEXT = bits_of(box(TEXT))
ERRORS = (
    *("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A", "#GETTING_DATA"),
    *("#SPILL!", "#CONNECT!", "#BLOCKED!", "#UNKNOWN!", "#FIELD!", "#CALC!"),
)
"""Excel's errors, in the order of ERROR.TYPE."""
_ERRORS = {text: box(ERROR, code) for code, text in enumerate(ERRORS, 1)}
NULL, DIV0, VALUE, REF, NAME, NUM, NA = list(_ERRORS.values())[:7]
CALC = _ERRORS["#CALC!"]


def error_codes(value: Value) -> Array:
    return np.asarray(bits(value) & (1 << _CODE_BITS) - 1)


def stamped(value: Value, origin: int) -> Value:
    """Note in each new error which cell it arose in. It keeps that number as it spreads."""
    new = bits(value) >> _CODE_BITS == bits_of(NA) >> _CODE_BITS
    return simplest(np.where(new, bits(value) | origin << _CODE_BITS, bits(value)).view(float))


def origin_of(error: float) -> int:
    return (bits_of(error) & _PAYLOAD) >> _CODE_BITS


@dataclass
class Context:
    """What gives a workbook's values their meaning: its list of texts and its date system."""

    texts: list[str] = field(default_factory=list)
    boxes: dict[str, float] = field(default_factory=dict)
    from_1904: bool = False
    room: float = MOST_CHARACTERS
    """How many more characters the formulas may make."""
    spellings: dict[str, float] = field(default_factory=dict)
    """For text in lower case, the first text that has those letters."""
    folded: "arrays.array[float]" = field(default_factory=lambda: arrays.array("d"))
    """That first text, for each of `texts`."""
    bounds: dict[int, tuple[Array, tuple[float, float]]] = field(default_factory=dict)
    """Recent vectors' bounds, by id. Each vector is kept too, so that the id stays its own."""


CONTEXT: ContextVar[Context] = ContextVar("context")


def box_text(text: str) -> float:
    context = CONTEXT.get()
    if (found := context.boxes.get(text)) is None:
        if len(context.texts) >= MOST_TEXTS:
            cause = f"The formulas make more than the limit of {MOST_TEXTS:,} different texts."
            raise UnsupportedError(cause, "Round an uncertain number before joining it to text.")
        if len(text) > context.room:
            cause = f"The formulas make more than the limit of {MOST_CHARACTERS:,} characters."
            raise UnsupportedError(cause, "Shorten the text, or round the numbers in it.")
        context.room -= len(text)
        found = context.boxes[text] = box(TEXT, len(context.texts))
        context.texts.append(text)
        context.folded.append(context.spellings.setdefault(text.lower(), found))
    return found


def folded(value: Value) -> Array:
    """The values in a form whose bits are equal where they match: text has one letter case."""
    result, kind = np.array(value), kinds(value)
    if (texts := kind == TEXT).any():
        result[texts] = np.frombuffer(CONTEXT.get().folded)[bits(result[texts]) & _PAYLOAD]
    if (errors := kind == ERROR).any():
        result[errors] = (bits(box(ERROR)) | error_codes(result[errors])).view(float)
    return result


def is_text(values: Array, text: float) -> Array:
    """Where the values are this text, in any letter case."""
    spellings = np.frombuffer(CONTEXT.get().folded, np.int64)
    places = values.view(np.int64) - _FIRST_TEXT
    same = spellings.take(places, mode="clip") == spellings[bits_of(text) & _PAYLOAD]
    return np.asarray(same & (places >> _KIND_SHIFT == 0))


def encode(cell: Cell) -> float:
    if isinstance(cell, bool):
        return TRUE if cell else FALSE
    if isinstance(cell, float | int):
        return float(cell) if math.isfinite(cell) else NUM
    if isinstance(cell, str):
        return box_text(cell)
    if cell is None:
        return BLANK
    return PENDING if cell == UNCALCULATED else _ERRORS.get(cell.text, _ERRORS["#UNKNOWN!"])


def decode(value: float) -> Cell:
    kind = kind_of(value)
    if kind == NUMBER:
        return value
    payload = bits_of(value) & _PAYLOAD
    if kind == TEXT:
        return CONTEXT.get().texts[payload]
    if kind == ERROR:
        return Error(ERRORS[payload % (1 << _CODE_BITS) - 1])
    if kind == LOGICAL:
        return bool(payload)
    return None if kind == EMPTY else UNCALCULATED


def boxed(value: Value) -> Value:
    if isinstance(value, float) or value.dtype != bool:
        return value
    return simplest(blended(value, TRUE, FALSE))


def simplest(value: Any) -> Value:
    """A NumPy result as a value: a lone element is a `float`, and a 1 × 1 array its content."""
    if type(value) is float:
        return value
    if type(value) in (int, np.float64):
        return float(value)
    array = np.asarray(value)
    if array.size == 1:
        return encode(array.item()) if array.dtype == bool else float(array.item())
    if array.ndim == 3 and array.shape[:2] == (1, 1):
        array = array[0, 0]
    return array if array.dtype.kind in "fb" else array.astype(float)


def all_numbers(value: Value) -> bool:
    """A quick test, which may also fail for numbers so large that it overflows."""
    if isinstance(value, float):
        return math.isfinite(value)
    if value.dtype == bool:
        return False
    if value.ndim != 1 or len(value) > 2 * _SHORT:
        return math.isfinite(np.add.reduce(value, None))
    if len(value) > _SHORT:
        return math.isfinite(value[:_SHORT].dot(value[-_SHORT:]))  # The two ends cover it all.
    return math.isfinite(value.dot(value))


def bounds(vector: Array) -> tuple[float, float]:
    """Its least and greatest trial, or NaN. One cell is often compared with many in a row."""
    recent = CONTEXT.get().bounds
    if (found := recent.get(id(vector))) is None:
        if len(recent) >= _MOST_BOUNDS:
            del recent[next(iter(recent))]
        ends = vector.item(vector.argmin()), vector.item(vector.argmax())
        found = recent[id(vector)] = vector, ends
    return found[1]


def blended(truth: Array, first: Value, second: Value) -> Array:
    """As `np.where`. It never branches, so it is five times quicker where trials differ."""
    otherwise = bits(second)
    chosen = np.asarray((bits(first) ^ otherwise) * truth)
    chosen ^= otherwise
    return chosen.view(float)


def without_blanks(value: Value) -> Value:
    """The value with 0 for blanks, as a formula that refers to an empty cell gives."""
    if all_numbers(value) or not has_kind(value, EMPTY):
        return value
    return simplest(np.where(kinds(value) == EMPTY, 0.0, value))


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.ndim == 3


def as_array(value: Value) -> Array:
    array = np.asarray(boxed(value))
    return array if array.ndim == 3 else array.reshape(1, 1, -1)


def collapsed(value: Value) -> Value:
    """A vector whose trials are all the same, as a constant."""
    if isinstance(value, float):
        return value
    first, last = value.item(0), value.item(-1)
    if first == last:
        return value if np.count_nonzero(value != first) else simplest(value[:1])
    if first != first and last != last and (bits(value) == bits_of(first)).all():
        return simplest(value[:1])
    return value


def uniform(value: Value) -> float:
    """The one value that all trials have. If they differ, they are calculated in groups."""
    value = collapsed(boxed(value))
    if isinstance(value, float):
        return value
    raise DivergenceError(bits(value))


def in_all_trials(truth: Any) -> bool:
    """The one truth value that all trials have. If they differ, they are calculated in groups."""
    return bool(uniform(simplest(np.asarray(truth, float))))


def uniform_rows(rows: Array) -> Array:
    """The one column that all trials of a matrix have, or else they are calculated in groups."""
    if (differs := (rows != rows[:, :1]).any(axis=1)).any():
        raise DivergenceError(labelled(list(rows[differs])))
    return rows[:, 0]


def labelled(keys: Sequence[Array]) -> Array:
    """Number the distinct combinations of several flat arrays from 0."""
    labels = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        distinct, places = np.unique(key, return_inverse=True)
        labels = np.unique(labels * len(distinct) + places, return_inverse=True)[1]
        if labels.max(initial=0) == len(labels) - 1:  # All differ already.
            break
    return labels


def reserve(cells: int, trials: int) -> None:
    """Check an array's size before making it. One too large is made a few trials at a time."""
    if cells > MOST_ELEMENTS:
        cause = f"The formula works on an array larger than the limit of {MOST_ELEMENTS:,} cells."
        raise UnsupportedError(cause, "Narrow its ranges to the cells in use.")
    if cells * trials > MOST_ELEMENTS:
        raise DivergenceError(np.arange(trials) // (MOST_ELEMENTS // cells))


def aligned(values: Sequence[Value]) -> Sequence[Value]:
    """The values, ready to broadcast as in Excel, which pads a short array with #N/A."""
    shapes = [np.shape(value) for value in values if is_array(value)]
    constants = [value for value in values if isinstance(value, float)]
    if not shapes or (len(set(shapes)) == 1 and len(shapes) + len(constants) == len(values)):
        return values
    height, width = max(shape[0] for shape in shapes), max(shape[1] for shape in shapes)
    reserve(height * width, max((np.shape(value) or (1,))[-1] for value in values))
    return [padded(as_array(v), height, width) if is_array(v) else v for v in values]


def padded(array: Array, height: int, width: int) -> Array:
    """An array cut or padded to a size. A single row or column is left to be repeated."""
    rows, columns, trials = array.shape
    shape = (1 if rows == 1 else height, 1 if columns == 1 else width, trials)
    if shape == array.shape:
        return array
    result = np.full(shape, NA)
    result[:rows, :columns] = array[:height, :width]
    return result


def settled(result: Any, *operands: Value) -> Value:
    """A result with #NUM! for an overflow or a NaN, and with the first error of its operands."""
    value = simplest(result)
    if not all_numbers(value) and np.asarray(value).dtype != bool:
        value = np.where(np.isfinite(value) | (kinds(value) > NUMBER), value, NUM)
    for operand in reversed(operands):
        if not all_numbers(operand) and has_kind(operand, ERROR):
            value = blended(kinds(operand) == ERROR, operand, boxed(simplest(value)))
    return simplest(value)
