"""Declarations of input tables: the one source of their reader, template, help and reference."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from cmmc_xl.cells.values import Cell, Percent, fifteen_digits
from cmmc_xl.inputs.typed import BadValue, key, number, quote, shown, suggestion, unit_key
from cmmc_xl.pages.page import TABLE_PREFIX, Field

if TYPE_CHECKING:
    from cmmc_xl.inputs.grid import Grid

LARGEST_PLAIN_IMPACT = 5.0
OPTIONAL = "Optional. "

Unpivoted: TypeAlias = Sequence[Sequence[tuple[Cell, int, int]]]
"""A table in our layout, header first. Each value comes with its row and column in the grid."""


@dataclass(frozen=True, eq=False)
class Kind:
    """A type of value. `parse` takes a cell that is neither blank nor an error, and its unit."""

    described: str
    parse: Callable[[Cell, str], Any]
    style: str = "input number"
    validation: Mapping[str, Any] | None = None
    measure: Literal["", "amount", "share", "chance"] = ""
    """What sort of number it is, if any. Numbers are read as their cells show them."""


@dataclass(frozen=True, eq=False)
class Column:
    """A table's column, or a row of Settings."""

    header: str
    kind: Kind
    help: str
    required: bool = False
    """The column must be there, and none of its cells blank."""
    default: Any = None
    width: float = 12
    aliases: Sequence[str] = ()
    unit: "Column | None" = None
    """The setting that names its unit, where the header does not."""
    pattern: str = ""
    """A regular expression for the `header_key` of further headers, tried after the aliases."""
    needs: "Column | None" = None
    """The setting without which it is not read, and may well be a column of the user's own."""
    may_be_own: bool = False
    """Offices have such columns for themselves, so a near miss of its header raises no question."""

    @property
    def validation(self) -> dict[str, Any]:
        return {
            "input_title": self.header[:32],
            "input_message": self.help[:255],
            "error_title": self.header[:32],
            "error_message": f"Enter {self.kind.described}."[:255],
            **(self.kind.validation or {"validate": "any"}),
        }

    @property
    def field(self) -> Field:
        """The column in a template."""
        return Field(self.header, self.kind.style, self.width, self.help, self.validation)


@dataclass(frozen=True, eq=False)
class TableSpec:
    """An input table. Its first column names the row."""

    name: str
    help: str
    columns: Sequence[Column]
    limit: int = 5_000
    others: str = ""
    """What its further columns are, such as "one column per factor"."""
    kept: bool = False
    """We write it, as a record. It is no input of the estimate, and hides no plain sheet."""
    is_history: bool = False
    """Its rows are finished work, so "closed" is no reason to leave one out."""
    own_sums: bool = False
    """Its reader tells which rows are sums, and leaves out rows itself, as they count in those."""
    is_usual_name: bool = False
    """Offices have sheets of this name, so a plain one is ours only with all required headers."""
    unpivot: "Callable[[Grid], Unpivoted | None] | None" = None
    """Rearranges another usual layout, such as a matrix. It gives None for any other grid."""

    @property
    def optional(self) -> bool:
        """Whether its help calls it optional.

        Templates leave it out, and the Start sheet offers it.
        """
        return self.help.startswith(OPTIONAL)

    @property
    def table(self) -> str:
        """The Excel table's name, less its prefix."""
        return "".join(word[0].upper() + word[1:] for word in self.name.split())

    @property
    def excel_name(self) -> str:
        return TABLE_PREFIX + self.table


def _between(low: float, high: float, validate: str = "decimal") -> dict[str, Any]:
    return {"validate": validate, "criteria": "between", "minimum": low, "maximum": high}


def _bounded(described: str, allowed: Callable[[float], bool], rule: Mapping[str, Any]) -> Kind:
    def parse(cell: Cell, unit: str) -> float:
        value = number(cell, unit)
        if not allowed(value):
            raise BadValue(f"{quote(cell)} is not {described}.", "Correct it.")
        return value

    return Kind(described, parse, validation=rule, measure="amount")


def between(low: float, high: float) -> Kind:
    return _bounded(
        f"a number from {low:g} to {high:g}", lambda v: low <= v <= high, _between(low, high)
    )


def whole(low: int, high: int) -> Kind:
    kind = _bounded(
        f"a whole number from {low:,} to {high:,}",
        lambda v: low <= v <= high and v.is_integer(),
        _between(low, high, "integer"),
    )
    return replace(kind, parse=lambda cell, unit: int(kind.parse(cell, unit)))


def choice(*options: str, also: Mapping[str, str] | None = None) -> Kind:
    """One of the options, in any case. `also` maps other spellings to them."""
    known = {key(o): o for o in options} | {key(k): v for k, v in (also or {}).items()}
    described = " or ".join(filter(None, [", ".join(options[:-1]), options[-1]]))

    def parse(cell: Cell, unit: str) -> str:
        if (found := known.get(key(shown(cell)))) is None:
            raise BadValue(
                f"{quote(cell)} is not one of the choices.",
                f"{suggestion(shown(cell), options)}Use {described}.",
            )
        return found

    return Kind(described, parse, "input left", {"validate": "list", "source": list(options)})


def listed(table: str, column: str) -> Kind:
    """Text, with a drop-down of a column of another table, whose name is one word."""
    # Named in text, so that a sheet copied into another workbook keeps no link to its source.
    source = f'=INDIRECT("CMMC_{table}[{column}]")'
    rule = {"validate": "list", "source": source, "error_type": "warning"}
    return Kind(f"a name from {table}", TEXT.parse, TEXT.style, rule)


def _fraction(cell: Cell, unit: str) -> float:
    if isinstance(cell, str) and "%" in key(cell):
        return _hundredths(number(cell, "%"))
    value = number(cell, "%")
    if unit_key(unit) == "%" and not isinstance(cell, Percent):
        return _hundredths(value)
    if abs(value) >= LARGEST_PLAIN_IMPACT:
        raise BadValue(
            f"{value:g} would mean {value:,.0%}, which looks like percentage points.",
            f"Type {value:g}% or {value / 100:g}. If you do mean {value:.0%}, "
            f"type it as text: '{value:.0%}.",
        )
    return value


def _hundredths(value: float) -> float:
    return fifteen_digits(value / 100)  # "43.33%" must equal 0.4333 to the last bit.


def _probability(cell: Cell, unit: str) -> float:
    try:
        if 0 <= (value := _fraction(cell, unit)) <= 1:
            return value
    except BadValue:
        number(cell, "%")  # What is no number at all says so.
    raise BadValue(f"{quote(cell)} is not from 0% to 100%.", "Type it as 30% or 0.3.")


def _percentile(cell: Cell, unit: str) -> float:
    says_so = isinstance(cell, str) and (key(cell).startswith("p") or "%" in key(cell))
    value = number(key(cell).removeprefix("p") if isinstance(cell, str) else cell, "%")
    value = _hundredths(value) if says_so or (value >= 1 and type(cell) is not Percent) else value
    if not 0.001 <= value <= 0.999 or (cell == 1 and not says_so):
        raise BadValue(f"{quote(cell)} is not from 0.1% to 99.9%.", "Type it as 80% or P80.")
    return value


_ANSWER = choice(
    "yes",
    "no",
    also=dict.fromkeys(("y", "true", "1", "include"), "yes")
    | dict.fromkeys(("n", "false", "0", "exclude"), "no"),
)

TEXT = Kind("text", lambda cell, unit: shown(cell), "input text")
PROSE = Kind("text", TEXT.parse, "input wrap")
RAW = Kind("a value", lambda cell, unit: cell, "input left")
NUMBER = _bounded("a number", lambda v: True, _between(-1e18, 1e18))
POSITIVE = _bounded(
    "a number above zero", lambda v: v > 0, {"validate": "decimal", "criteria": ">", "value": 0}
)
NOT_NEGATIVE = _bounded(
    "zero or more", lambda v: v >= 0, {"validate": "decimal", "criteria": ">=", "value": 0}
)
FRACTION = Kind(
    "a percentage, such as 20%",
    _fraction,
    "input percent",
    _between(-1, LARGEST_PLAIN_IMPACT) | {"error_type": "warning"},
    "share",
)
PROBABILITY = Kind(
    "a percentage from 0% to 100%", _probability, "input percent", _between(0, 1), "chance"
)
PERCENTILE = Kind("a percentile, such as 80%", _percentile, "input left")
YES_NO = Kind(
    "yes or no", lambda c, u: _ANSWER.parse(c, u) == "yes", "input left", _ANSWER.validation
)

OPEN = ("open", "active", "new", "watch", "monitor", "accepted", "in progress")
CLOSED = ("closed", "retired", "cancelled", "canceled", "withdrawn", "expired", "avoided")
_STATUSES = dict.fromkeys(map(key, OPEN), "yes") | dict.fromkeys(CLOSED, "no")


def _included(cell: Cell, unit: str) -> bool:
    """Read Include, for which a risk register's status, such as open or closed, will do too."""
    return bool(YES_NO.parse(_STATUSES.get(key(shown(cell)), cell), unit))


INCLUDE = Column(
    "Include",
    replace(YES_NO, parse=_included),
    "Type no to leave this row out. A blank means yes.",
    default=True,
    width=9,
    aliases=["Included"],
)
