"""The columns of a typed range, declared once for every table that has them."""

from dataclasses import dataclass, replace

from cmmc_xl.analyses.core.settings import BOUNDS
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import (
    FRACTION,
    NUMBER,
    POSITIVE,
    PROBABILITY,
    TEXT,
    Column,
    Kind,
    between,
    choice,
)
from cmmc_xl.inputs.typed import BadValue, has_percent_sign, shown


def _amount(cell: Cell, unit: str) -> float:
    if has_percent_sign(cell):
        raise BadValue(
            "This is a percentage, but the row's Percent of is blank.",
            "Fill that in, put it under Below or Above, or give an amount not formatted as %.",
        )
    return float(NUMBER.parse(cell, unit))


def _share(cell: Cell, unit: str) -> float:
    value: float = FRACTION.parse(cell, unit)
    if abs(value) >= 1 and not has_percent_sign(cell) and "%" not in unit:
        cause = f"{value:g} would mean {value:.0%}."
        raise BadValue(cause, f"Type {value:g}% or, if you do mean that, {value:.0%}.")
    return value


def correlation_kind(low: float) -> Kind:
    plain = between(low, 1)

    def parse(cell: Cell, unit: str) -> float:
        in_percent = "%" in shown(cell) + unit
        return float(plain.parse(FRACTION.parse(cell, unit) if in_percent else cell, ""))

    return replace(plain, parse=parse)


AMOUNT = replace(NUMBER, parse=_amount)
SHARE = replace(FRACTION, parse=_share)
_SHAPE = choice(
    "triangular",
    "PERT",
    "lognormal",
    "uniform",
    "normal",
    also={
        **dict.fromkeys(("triangle", "triang", "tri"), "triangular"),
        **dict.fromkeys(("beta-PERT", "betaPERT"), "PERT"),
        **dict.fromkeys(("log-normal", "lognorm"), "lognormal"),
        "gaussian": "normal",
    },
)

# Patterns match a header in lower case, without its spaces and hyphens.
_NOUN = r"(cost|estimate|est\.?|value|impact|price|amount|effort|duration|case|bound|limit|end)"
_PERCENTILE = r"(p\d\d?|\d\d?(th)?(percentile|pctl?|%ile))"


def _usual(words: str, percentiles: str) -> str:
    """A word such as "min", with a noun on either side, or a percentile such as "P10"."""
    word = rf"({words}|p({percentiles})|({percentiles})thpercentile)\.?"
    return rf"{_NOUN}{{0,2}}[,:/]?({word}|\({word}\)){_NOUN}{{0,2}}[,:/]?{_PERCENTILE}?"


_LOW = _usual("min|minimum|low|lower|lowest|optimistic|opt|bestcase", "0?5|10|15|20")
_LIKELY = _usual("mostlikely|likely|mode|ml|mostprobable|realistic|best(estimate|guess)", "50")
_HIGH = _usual("max|maximum|high|higher|highest|upper|pessimistic|pess|worst", "80|85|90|95")
_OCCURS = "occur|occurs|occurring|occurrence|occurence|happening|event|risk|failure"
_CHANCE = (
    rf"(risk|event|occurrence|%)?(probability|prob\.?|likelihood|chance)((of)?({_OCCURS}))?"
    rf"|pr?\((f|{_OCCURS})\)|p(of)?({_OCCURS})|pf|poo"
)


@dataclass(frozen=True)
class RangeColumns:
    low: Column
    likely: Column
    high: Column
    below: Column
    above: Column
    distribution: Column
    bounds: Column

    @property
    def figures(self) -> list[Column]:
        return [self.low, self.likely, self.high, self.below, self.above]

    @property
    def all(self) -> list[Column]:
        return [*self.figures, self.distribution, self.bounds]


def range_columns(prefix: str = "", kind: Kind = AMOUNT, hint: str = "") -> RangeColumns:
    """A range's columns. With the prefix "Slope", they are "Slope min", "Slope", "Slope max"...

    `hint` is a further sentence for the help of Min, Most likely and Max.
    """

    def named(header: str) -> str:
        return f"{prefix} {header.lower()}" if prefix else header

    def figure(header: str, words: str, pattern: str, *aliases: str) -> Column:
        start = prefix.lower().replace(" ", "")
        either_order = f"{start}[,:/]?({pattern})|({pattern}){start}" if prefix else pattern
        return Column(
            header,
            kind,
            f"{words} {hint}".strip(),
            width=10,
            aliases=[*map(named, aliases)],
            pattern=either_order,
        )

    low, likely, high = named("Min"), prefix or "Most likely", named("Max")
    return RangeColumns(
        figure(low, "The low end of its range.", _LOW, "Minimum", "Low"),
        figure(likely, "Alone, it is a fixed value.", _LIKELY, "Likely", "Mode"),
        figure(high, "The high end of its range.", _HIGH, "Maximum", "High"),
        Column(named("Below"), SHARE, f"In place of {low}: 10% means 0.9 times {likely}.", width=8),
        Column(
            named("Above"), SHARE, f"In place of {high}: 30% means 1.3 times {likely}.", width=8
        ),
        Column(
            named("Distribution"),
            _SHAPE,
            "A blank means triangular.",
            default="triangular",
            aliases=[*map(named, ("Dist", "Dist.", "Distribution type"))],
            width=13,
        ),
        Column(
            named("Bounds"),
            BOUNDS.kind,
            f"The share of outcomes between {low} and {high}, or absolute: 80% makes them P10 and "
            "P90. A blank takes the setting Bounds, and 70% if that is blank too.",
            width=10,
        ),
    )


RANGE = range_columns(hint="With Percent of, type a percentage, such as 8%.")
MIN, LIKELY, MAX, BELOW, ABOVE, DISTRIBUTION, ROW_BOUNDS = RANGE.all

FROM = Column(
    "From",
    TEXT,
    "In place of a range, the name of a project, a CER program, a learning curve's item, an "
    "output cell or Earned value, to use its estimate.",
    width=20,
)
RATE = Column(
    "Rate", POSITIVE, "Turns the row's unit into money, such as the cost of an hour.", width=8
)
CHANCE = Column(
    "Probability",
    PROBABILITY,
    "For a risk, the chance that it occurs. A blank means 100%.",
    default=1.0,
    aliases=["Prob", "Prob.", "Likelihood", "Chance", "Probability of occurrence"],
    pattern=_CHANCE,
)
MOVES_WITH = Column(
    "Moves with",
    TEXT,
    "A label of your choice. Rows with the same label rise and fall in step.",
    default="",
)

DEFAULT_CORRELATION = Column(
    "Default correlation",
    correlation_kind(0),
    "The least rank correlation between two WBS rows or uncertain cells, or two tasks, unless "
    "Correlations sets their pair. Between programs of one CER it applies only above 0.3.",
    default=0.3,
)
