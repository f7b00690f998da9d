"""How a formula's calls of @RISK, XLRisk and RAND divide into distributions and properties."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from cmmc_xl.engine.ranges.at_risk import RiskFunction
from cmmc_xl.engine.ranges.at_risk_names import AT_RISK, COMBINING, EXCEL, XL_RISK
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.syntax import Call, Chain, Node, Unary, children

if TYPE_CHECKING:
    from cmmc_xl.formulas.workbook import Workbook


def _names(words: str) -> frozenset[str]:
    return frozenset(f"RISK{word.upper()}" for word in words.split())


OUTPUT, COMPOUND = "RISKOUTPUT", "RISKCOMPOUND"
MARKERS = _names("Output Collect")

"""Added to a formula, these are worth 0."""
SIMTABLE = "RISKSIMTABLE"
LABELS = _names(
    "Name Category Units Corrmat Seed Collect Fit Library IsDate IsDiscrete Convergence SixSigma"
)
"""The properties that describe a call, and play no part in its distribution."""
_SHAPING = _names("Shift Truncate Truncate2 TruncateP Lock")
_CORRELATING = _names("DepC IndepC Copula")
_PROPERTIES = LABELS | _SHAPING | _CORRELATING | _names("Static")
_STATISTICS = _names(
    """Mean StdDev Variance Min Max Mode Range Skewness Kurtosis Percentile PercentileD PtoX QtoX
    XtoP XtoQ Target TargetD Data Correl Sensitivity SensitivityStatChange StdErrOfMean CIMean
    CIPercentile CoeffOfVariation MeanAbsDev SemiStdDev SemiVariance ConvergenceLevel
    SimulationInfo ResultsGraph Cp Cpk Cpm"""
)
XL_RISK_SHEET = "xlrisk"
_AT_RISK_NAMES = ("_atrisk_", "riskhassettings", "risknumiterations")


def is_of_a_simulation(call: Call) -> bool:
    """Whether it describes a simulation that has finished, as RiskMean does."""
    return call.name in _STATISTICS


def is_statistic(call: Call) -> bool:
    """Whether it describes that or, as RiskTheoMean does, another cell's distribution."""
    return is_of_a_simulation(call) or call.name.startswith("RISKTHEO")


def is_about_risk(call: Call) -> bool:
    return call.name.startswith("RISK") or call.name in EXCEL


def draws_in(node: Node) -> list[Call]:
    """The calls that give a value of their own, in the order of the text."""
    return [*_draws(node)]


def _draws(node: Node) -> Iterator[Call]:
    if isinstance(node, Call) and is_about_risk(node):
        if is_statistic(node) or node.name in MARKERS or node.name in LABELS:
            return
        if node.name not in _PROPERTIES:
            yield node
    for child in children(node):
        yield from _draws(child)


def is_one_input(node: Node) -> bool:
    """Whether the whole of a formula is a call that combines others, such as RiskMakeInput."""
    match node:
        case Unary(operator="(" | "+"):
            return is_one_input(node.operand)
        case Chain(operands=(Call() as first, second), operators=("+",)) if first.name in MARKERS:
            return is_one_input(second)
    return isinstance(node, Call) and node.name in COMBINING


def split(call: Call) -> tuple[list[Node], dict[str, Call]]:
    """A call's own arguments, and its properties by name."""
    given: list[Node] = []
    properties = {}
    for argument in call.arguments:
        if isinstance(argument, Call) and argument.name in _PROPERTIES:
            properties[argument.name] = argument
        else:
            given.append(argument)
    return given, properties


def is_of_xl_risk(call: Call, book: Workbook) -> bool:
    """A file has [1]! before such a call. An open workbook has the add-in's path, or nothing."""
    origin = call.origin.casefold()
    if origin.startswith("[") and not any(n.startswith(_AT_RISK_NAMES) for _, n in book.names):
        return True
    return XL_RISK_SHEET in origin or (XL_RISK_SHEET in book.titles and origin != "_xll")


def meaning(call: Call, book: Workbook) -> RiskFunction:
    """Raises `UnsupportedError` unless both it and all its properties are known."""
    function = EXCEL.get(call.name) or AT_RISK.get(call.name)
    if function is None:
        raise UnsupportedError(
            f"{call.spelled} is an @RISK function that is not supported.",
            "Put RiskCumul, with that distribution's percentiles, in its place. Or move the call "
            "to a cell of its own, and give that cell a range in Uncertain cells.",
        )
    for name, given in split(call)[1].items():
        if name in _CORRELATING:
            raise UnsupportedError(
                f"{given.spelled} is an @RISK property that is not supported.",
                "Put the inputs' rank correlations in a matrix, and use RiskCorrmat.",
            )
        if call.name in COMBINING and (name in _SHAPING or name == "RISKCORRMAT"):
            raise UnsupportedError(
                f"{given.spelled} is not supported as a property of {function.name}.",
                "Give it to a distribution within that call, or write its effect as a formula.",
            )
    is_different = call.name in XL_RISK and is_of_xl_risk(call, book)
    return XL_RISK[call.name] if is_different else function
