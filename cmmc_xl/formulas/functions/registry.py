"""How a worksheet function is declared, and how its arguments are prepared.

The annotation of each parameter says what the function receives:

- `Number`: numbers, for all trials at once. Text and logicals are converted, and the first error
  among them becomes the result.
- `Item`: values of any kind, errors included, for all trials at once.
- `str`, `float`, `int` or `bool`: one converted value. The function is called once for each
  distinct combination.
- `Cells`: a range or an array. `Address` is a range of which only the position is used.
- `Branch`: an expression that is calculated only if the function calls it.
- `Lambda`: a LAMBDA, to be called with the calculation and its arguments.

A first parameter named `here` gets the calculation. An argument that is left empty is a blank,
or None where that is the default. An array given for a single value gives an array of results.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import product
from typing import Annotated, Any, TypeAlias, TypeVar, get_args

import numpy as np

from cmmc_xl.formulas.blocks import Block, Picked, Range, Result, block_of, blocks_of, value_of
from cmmc_xl.formulas.calculation import Calculation
from cmmc_xl.formulas.coercion import (
    each_distinct,
    numbers,
    to_integer,
    to_logical,
    to_number,
    to_text,
)
from cmmc_xl.formulas.signals import ExcelError, UnsupportedError
from cmmc_xl.formulas.values import (
    LOGICAL,
    NUM,
    VALUE,
    Value,
    aligned,
    all_numbers,
    as_array,
    boxed,
    encode,
    is_array,
    kind_of,
    kinds,
    reserve,
    settled,
    simplest,
    uniform,
)


class ArgumentKind(Enum):
    NUMBER = auto()
    ITEM = auto()
    SCALAR = auto()
    CELLS = auto()
    ADDRESS = auto()
    BRANCH = auto()
    LAMBDA = auto()


SINGLE_VALUES = (ArgumentKind.NUMBER, ArgumentKind.ITEM, ArgumentKind.SCALAR)

Number: TypeAlias = Annotated[Any, ArgumentKind.NUMBER]
Item: TypeAlias = Annotated[Value, ArgumentKind.ITEM]
Cells: TypeAlias = Annotated[Block, ArgumentKind.CELLS]
Address: TypeAlias = Annotated[Range, ArgumentKind.ADDRESS]
Branch: TypeAlias = Annotated[Callable[[Calculation], Result], ArgumentKind.BRANCH]
Lambda: TypeAlias = Annotated[Callable[..., Result], ArgumentKind.LAMBDA]
Criteria: TypeAlias = Annotated[Any, ArgumentKind.CELLS, ArgumentKind.ITEM]
"""A range and its criterion, any number of times."""

Caller: TypeAlias = Callable[[Calculation, list[Any]], Result]

_CONVERTERS: dict[object, Callable[[float], Any]] = {
    str: to_text,
    float: to_number,
    int: to_integer,
    bool: to_logical,
}


@dataclass(frozen=True)
class Parameter:
    kind: ArgumentKind
    convert: Callable[[float], Any] = float
    optional: bool = False
    """Whether an empty argument is None."""
    listed: bool = False
    """Whether it is one of a list of ranges, so that a union counts as several."""


@dataclass
class Function:
    name: str
    code: Callable[..., Any]
    arrays: bool
    reaches: bool
    strict: bool

    @property
    def subject(self) -> str:
        """The first line of the file that defines it."""
        return str(inspect.getdoc(inspect.getmodule(self.code))).splitlines()[0].rstrip(".")

    @cached_property
    def declared(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.code).parameters)

    def parameters(self, count: int) -> list[Parameter]:
        """For a call with this many arguments."""
        found: list[Parameter] = []
        for declared in (p for name, p in self.declared.items() if name != "here"):
            repeating = _parameters(declared)
            if declared.kind is declared.VAR_POSITIONAL:
                repeats = max((count - len(found)) // len(repeating), 1)
                found += repeating * repeats
            elif len(found) < count or declared.default is declared.empty:
                found += repeating
        if len(found) != count:
            raise UnsupportedError(f"{self.name} cannot be calculated with {count} arguments.")
        return found

    def caller(self, parameters: Sequence[Parameter]) -> Caller:
        """What turns the values of a call's arguments into its result."""
        call = self._caller(parameters)
        if self.strict:
            return lambda here, arguments: call(here, list(map(_no_logical, arguments)))
        return call

    def _caller(self, parameters: Sequence[Parameter]) -> Caller:
        call = _Call(self, parameters)
        given = {parameter.kind for parameter in parameters}
        if given == {ArgumentKind.SCALAR} and not self.arrays and not self.reaches:
            return call.for_each_value
        if given <= {ArgumentKind.NUMBER, ArgumentKind.ITEM}:
            return call.elementwise
        return call.on_ranges


def _parameters(declared: inspect.Parameter) -> list[Parameter]:
    optional = declared.default is None
    annotation = get_args(declared.annotation)[0] if optional else declared.annotation
    if not hasattr(annotation, "__metadata__"):
        return [Parameter(ArgumentKind.SCALAR, _CONVERTERS[annotation], optional)]
    listed = declared.kind is declared.VAR_POSITIONAL and len(annotation.__metadata__) == 1
    return [Parameter(kind, optional=optional, listed=listed) for kind in annotation.__metadata__]


class _Call:
    def __init__(self, function: Function, parameters: Sequence[Parameter]) -> None:
        self._code, self._reaches, self._parameters = function.code, function.reaches, parameters
        self._takes_here = "here" in function.declared
        self._singles = [i for i, p in enumerate(parameters) if p.kind in SINGLE_VALUES]
        self._preparers = list(map(_preparer, parameters))

    def for_each_value(self, _: Calculation, arguments: list[Any]) -> Result:
        given = {}
        for index, (parameter, value) in enumerate(zip(self._parameters, arguments, strict=True)):
            if value is not None:
                given[index] = _coarse(value, parameter)

        def apply(*values: float) -> float:
            converted = [None] * len(arguments)
            for index, value in zip(given, values, strict=True):
                converted[index] = self._parameters[index].convert(value)
            return encode(self._code(*converted))

        return each_distinct(apply, list(given.values()))

    def elementwise(self, here: Calculation, arguments: list[Any]) -> Result:
        if any(map(is_array, arguments)):
            arguments = list(aligned(arguments))
        return self._once(here, arguments)

    def on_ranges(self, here: Calculation, arguments: list[Any]) -> Result:
        for index in self._singles:
            if type(arguments[index]) is not float and is_array(arguments[index]):
                return self._for_each_item(here, arguments)
        return self._once(here, arguments)

    def _for_each_item(self, here: Calculation, arguments: list[Any]) -> Result:
        """An array stands where one value is expected."""
        lifted = [index for index in self._singles if is_array(arguments[index])]
        arrays = np.broadcast_arrays(*aligned([arguments[index] for index in lifted]))
        height, width, _ = arrays[0].shape
        results = []
        for place in product(range(height), range(width)):
            for index, array in zip(lifted, arrays, strict=True):
                arguments[index] = simplest(array[place])
            result = self._once(here, arguments)
            if self._reaches:
                raise UnsupportedError("An array of references cannot be calculated.")
            results.append(as_array(value_of(result))[0, 0])
            reserve(height * width, len(results[-1]))
        return np.reshape(np.broadcast_arrays(*results), (height, width, -1))

    def _once(self, here: Calculation, arguments: list[Any]) -> Result:
        prepared: list[Any] = []
        operands = []
        try:
            for index, argument in enumerate(arguments):
                prepare = self._preparers[index]
                if argument is None:
                    prepared.append(None)
                elif prepare is blocks_of:
                    prepared += blocks_of(argument)
                else:
                    prepared.append(prepare(argument))
                    if prepare is _number:
                        operands.append(prepared[-1])
            result = self._code(here, *prepared) if self._takes_here else self._code(*prepared)
        except ExcelError as error:
            result = error.value
        if type(result) is float and not operands:
            return result if math.isfinite(result) or kind_of(result) else NUM
        if isinstance(result, (Block, Picked)):
            return result
        return settled(result, *operands)


def _preparer(parameter: Parameter) -> Callable[[Any], Any]:
    if parameter.kind is ArgumentKind.SCALAR:
        return lambda value: parameter.convert(
            value if type(value) is float else uniform(_coarse(value, parameter))
        )
    if parameter.kind is ArgumentKind.LAMBDA:
        return lambda apply: apply
    if parameter.kind is ArgumentKind.CELLS:
        return blocks_of if parameter.listed else block_of
    if parameter.kind is ArgumentKind.NUMBER:
        return _number
    return boxed if parameter.kind is ArgumentKind.ITEM else _address


def _coarse(value: Value, parameter: Parameter) -> Value:
    """Without the fraction that `int` drops, a vector has far fewer distinct values."""
    if parameter.convert is not to_integer or isinstance(value, float):
        return value
    value = numbers(value)
    return np.where(np.isnan(value), value, np.trunc(value))


def _no_logical(argument: Any) -> Any:
    if not isinstance(argument, float | np.ndarray) or all_numbers(argument):
        return argument
    return simplest(np.where(kinds(boxed(argument)) == LOGICAL, VALUE, argument))


def _number(value: Value) -> Value:
    """As NumPy's own float, which gives infinity for a division by zero and does not raise."""
    value = numbers(value)
    return np.float64(value) if type(value) is float else value


def _address(argument: Result) -> Range:
    if isinstance(block := block_of(argument), Range):
        return block
    raise ExcelError(settled(VALUE, block.cell(0, 0)) if block.literal else VALUE)


FUNCTIONS: dict[str, Function] = {}

_Code = TypeVar("_Code", bound=Callable[..., Any])


def function(
    *names: str, arrays: bool = False, reaches: bool = False, strict: bool = False
) -> Callable[[_Code], _Code]:
    """Declare a function under its names.

    With `arrays`, it calculates its `Cells` arguments as arrays even in a plain formula, as
    SUMPRODUCT does, or gives an array. With `reaches`, it gives a range that its text does not
    name, as OFFSET does, and must pass that range through `here.reach`. With `strict`, it takes
    no TRUE or FALSE for a number, like all that came from the Analysis ToolPak.
    """

    def declare(code: _Code) -> _Code:
        for name in names:
            FUNCTIONS[name] = Function(name, code, arrays, reaches, strict)
        return code

    return declare
