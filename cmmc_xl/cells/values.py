"""What a cell can hold."""

from dataclasses import dataclass
from datetime import date
from typing import Self, TypeAlias


class Percent(float):
    """A number in a percentage format: the cell shows 20% and this is 0.2."""


class Date(float):
    """A number in a date format: its serial number, and the day that it shows."""

    day: date

    def __new__(cls, serial: float, day: date) -> Self:
        self = super().__new__(cls, serial)
        self.day = day
        return self


@dataclass(frozen=True)
class Error:
    """An Excel error such as #N/A. It is never a blank."""

    text: str


UNCALCULATED = Error("a formula with no saved value")

Cell: TypeAlias = bool | float | str | Error | None


@dataclass(frozen=True)
class Formula:
    """A formula of ours, with the value to show until Excel calculates it.

    Only this class makes a formula: a `str` is always written as text. `text` starts with "="
    and is as the file stores it (`_xlfn.UNICODE`). It names other sheets' cells absolutely.
    """

    text: str
    value: bool | float | str = ""
    spills: bool = False


Value: TypeAlias = bool | float | str | Formula | None


def literal(text: str) -> str:
    """Text as a formula or VBA spells it."""
    return '"' + text.replace('"', '""') + '"'


def fifteen_digits(number: float) -> float:
    """The number as it would be typed, without the noise that scaling it has left."""
    return float(f"{number:.15g}")
