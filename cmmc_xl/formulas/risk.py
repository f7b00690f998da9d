"""Finds a workbook's calls of @RISK, XLRisk and RAND, and the outputs of those add-ins.

Rules: @RISK and XLRisk
- These distributions are understood, each after `Risk`: Triang, Pert, Trigen, Vary, Normal,
  Lognorm, Lognorm2, Uniform, IntUniform, Beta, BetaGeneral, BetaSubj, Gamma, Erlang, Weibull,
  Expon, ChiSq, ExtValue, Bernoulli, Binomial, Poisson, Geomet, Negbin, Discrete, Duniform, Cumul,
  CumulD, General and Histogrm. So are the Alt and AltD forms of the normal, uniform, exponential,
  triangular, PERT, lognormal, gamma, Weibull and general beta.
- So are MakeInput, Compound, Output and Simtable, whose further values are options, and the
  properties Corrmat, Shift, Truncate, Truncate2, TruncateP, Static, Lock, Name and Seed. Those that
  only label are passed over. Any other is refused by name, and `RiskCumul` can stand in for it.
- The meanings follow @RISK's published help, and a test finds one public model's 72 saved
  percentiles within sampling error. In an XLRisk workbook, `RiskLogNorm` takes the mean and SD of
  the logarithm.
- These inputs are independent but for `RiskCorrmat`, and neither `Bounds` nor `Default correlation`
  applies. Each `RAND()` or `RANDBETWEEN` is an input too.
- The point estimate has static values, and `RAND()` at 0.5. A saved value that is not the static
  one is a problem, unless the workbook's settings show draws.
- The outputs are the cells with `RiskOutput`, unless `Output cells` has rows. With no such rows, an
  output leaves out the trials in which it is an error, with a caution. One that reads `RiskMean` or
  the like is passed over.
- A range on `Uncertain cells` replaces a line item's own draws, and is on top of those that other
  rows share. A row that draws is a cost, even if it is named as a reserve.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import Problem, refusal
from cmmc_xl.cells.values import Cell
from cmmc_xl.engine.ranges.at_risk_names import COMBINING, EXCEL
from cmmc_xl.formulas import links, risk_syntax
from cmmc_xl.formulas.influence import Influence
from cmmc_xl.formulas.parser import tree_of
from cmmc_xl.formulas.sheet import Place, area_of
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.syntax import Call, Node, calls_in
from cmmc_xl.formulas.workbook import Workbook

_MOST_LISTED = 1_000


@dataclass(frozen=True)
class RiskCall:
    """`index` is its place among its cell's calls, and `function` its name in upper case."""

    cell: Area
    index: int
    function: str
    spelled: str
    name: str | None = None
    """The name that RiskName gives it."""
    matrix: Area | None = None
    position: int | None = None
    instance: str | None = None
    """`matrix`, `position` and `instance` are RiskCorrmat's arguments."""
    seed: str = ""
    """RiskSeed's arguments."""
    is_of_xl_risk: bool = False
    is_inner: bool = False
    """Whether it stands within a call that combines others."""
    has_fractions: bool = False
    """Whether it is a RiskTrigen whose percentiles look like fractions of 1."""
    problem: Problem | None = field(default=None, compare=False)
    """Why it cannot be simulated."""
    occurrence: str = field(default="", compare=False)
    """While RiskCompound draws it afresh, the name of that draw."""

    @property
    def combines(self) -> bool:
        """Whether it makes one input of others, as RiskMakeInput and RiskCompound do."""
        return self.function in COMBINING

    @property
    def is_excels(self) -> bool:
        return self.function in EXCEL


def calls(book: Workbook) -> list[RiskCall]:
    """Every call of an add-in that gives a value, by sheet, row and column."""
    found = (call for place, tree in _trees(book) for call in calls_at(book, place, tree))
    return [call for call in found if not call.is_excels]


def simtables(book: Workbook) -> list[RiskCall]:
    return [call for call in calls(book) if call.function == risk_syntax.SIMTABLE]


def simulations_in(book: Workbook, table: RiskCall) -> int:
    """How many values a RiskSimtable lists."""
    place = book.place(table.cell)
    call = risk_syntax.draws_in(book.step(place).formula.tree)[table.index]
    values = risk_syntax.split(call)[0]
    count = book.value_of(replace(call, name="COUNT", arguments=tuple(values)), place)
    return int(count) if isinstance(count, float) else 1


def outputs(book: Workbook) -> list[tuple[Area, str | None]]:
    """The cells that RiskOutput marks or XLRisk lists, each with the name given there."""
    found = []
    for place, tree in _trees(book):
        if call := next((c for c in calls_in(tree) if c.name == risk_syntax.OUTPUT), None):
            given, properties = risk_syntax.split(call)
            name = _text(book, place, given[:1]) or _name(book, place, properties)
            found.append((area_of(place), name))
    return [*found, *_listed_by_xl_risk(book)]


def after_simulation(book: Workbook, cells: Iterable[Area]) -> list[Area]:
    """Those of some cells that read a statistic of a finished simulation, such as RiskMean."""
    statistics = [
        place
        for place, tree in _trees(book)
        if any(map(risk_syntax.is_of_a_simulation, calls_in(tree)))
    ]
    if not statistics:
        return []
    influence = Influence(book, [[], statistics])
    return [cell for cell in cells if influence.on_cells([book.place(cell)]) >> 1]


def calls_at(book: Workbook, place: Place, tree: Node) -> list[RiskCall]:
    found, inner = [], set[int]()
    for index, call in enumerate(risk_syntax.draws_in(tree)):
        properties = risk_syntax.split(call)[1]
        correlation, seed = (_arguments(properties, name) for name in ("RISKCORRMAT", "RISKSEED"))
        position = _saved(book, place, correlation[1:2])
        found.append(
            RiskCall(
                area_of(place),
                index,
                call.name,
                call.spelled,
                _name(book, place, properties),
                _area(book, place, correlation[:1]),
                int(position) if isinstance(position, float) else None,
                _text(book, place, correlation[2:3]),
                " ".join(_text(book, place, [node]) or "" for node in seed),
                risk_syntax.is_of_xl_risk(call, book),
                id(call) in inner,
                _has_fractions(book, place, call),
                _problem(book, place, call),
            )
        )
        if call.name in COMBINING:
            inner.update(map(id, calls_in(call)))
    return found


def _has_fractions(book: Workbook, place: Place, call: Call) -> bool:
    if call.name != "RISKTRIGEN":
        return False
    upper = _saved(book, place, risk_syntax.split(call)[0][4:5])
    return isinstance(upper, float) and upper <= 1


def _problem(book: Workbook, place: Place, call: Call) -> Problem | None:
    try:
        risk_syntax.meaning(call, book)
    except UnsupportedError as error:
        return Problem(area_of(place), error.cause, error.remedy)
    return None


def _listed_by_xl_risk(book: Workbook) -> Iterator[tuple[Area, str | None]]:
    """Its sheet has a header, named RiskOutputs, over addresses and their names."""
    if risk_syntax.XL_RISK_SHEET not in book.titles:
        return
    if not (header := links.resolve(book, "RiskOutputs", risk_syntax.XL_RISK_SHEET)):
        return
    for row in count(1):
        address, name = (book.value(header.cell(row, across)) for across in (0, 1))
        if not address:
            return
        area = links.resolve(book, address) if isinstance(address, str) else None
        if area is None or area.height * area.width > _MOST_LISTED:
            cause = f"This output of XLRisk is not an address of up to {_MOST_LISTED:,} cells."
            raise refusal(header.cell(row), cause, "Correct it, as in Model!$B$9.")
        for down in range(area.height):
            for across in range(area.width):
                yield area.cell(down, across), name if isinstance(name, str) else None


def _trees(book: Workbook) -> Iterator[tuple[Place, Node]]:
    for sheet in map(book.sheet, book.titles):
        for (row, column), written in sorted(sheet.formulas.items()):
            if "risk" in written.text.lower():
                with suppress(UnsupportedError):  # It is refused later, if an output needs it.
                    yield (sheet, row, column), tree_of(written.text, written.row, written.column)


def _arguments(properties: dict[str, Call], name: str) -> Sequence[Node]:
    return properties[name].arguments if name in properties else ()


def _name(book: Workbook, place: Place, properties: dict[str, Call]) -> str | None:
    return _text(book, place, _arguments(properties, "RISKNAME"))


def _text(book: Workbook, place: Place, nodes: Sequence[Node]) -> str | None:
    cell = _saved(book, place, nodes)
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return cell if isinstance(cell, str) else None


def _saved(book: Workbook, place: Place, nodes: Sequence[Node]) -> Cell:
    """The value of the first argument, if there is one."""
    return book.value_of(nodes[0], place) if nodes else None


def _area(book: Workbook, place: Place, nodes: Sequence[Node]) -> Area | None:
    return book.area_of(nodes[0], place) if nodes else None
