"""Comparison and rounding, against pyopenvba's model of Excel, whose rules were measured."""

import math
from decimal import ROUND_HALF_UP, Context
from operator import eq, ge, gt, le, lt, ne

import numpy as np
import pytest
from pyopenvba.apps.excel import ExcelApplication

from tests.formulas.books import trials, value
from tests.support.formula_checks import recalculate
from tests.support.simulation import grid, workbook

FORMULAS = [
    *(f"=IF(A1{symbol}B1,1,0)" for symbol in ("=", "<>", "<", "<=", ">", ">=")),
    *(
        f"={name}(A1,{digits})"
        for name in ("ROUND", "ROUNDUP", "ROUNDDOWN")
        for digits in (-1, 0, 2)
    ),
    *(f"={name}(A1)" for name in ("INT", "TRUNC", "EVEN", "ODD")),
    *(f"={name}(ABS(A1),0.05)" for name in ("CEILING", "FLOOR", "MROUND")),
    "=A1-B1",
]


def edge_cases():
    """Pairs of numbers within some units in the last place of one at which a rule turns."""
    random = np.random.default_rng(15)
    edges = [1, 0.08, 2.675, 0.5, -2.5, 11, 9.995, 1000, 0.15, -3, 1234565, 1e14]
    edges += (random.integers(-(10**6), 10**6, 8) / 200).tolist()
    for edge in edges:
        for steps in [*random.integers(-30, 30, (5, 2)).tolist(), [-1, 0], [5, 0], [0, 0]]:
            yield [edge + step * math.ulp(edge) for step in steps]


@pytest.fixture(scope="module")
def modelled(tmp_path_factory):
    """The pairs, and what the model gives for each formula with each of them."""
    pairs = list(edge_cases())
    rows = []
    for row, pair in enumerate(pairs, 1):
        # A file keeps 16 digits of a number, so each is built from its binary parts.
        exact = [
            f"=({top >> 26}*2^26+{top % 2**26})/2^{bottom.bit_length() - 1}"
            for top, bottom in (float(number).as_integer_ratio() for number in pair)
        ]
        texts = [f.replace("A1", f"A{row}").replace("B1", f"B{row}") for f in FORMULAS]
        rows.append([(text, 0) for text in (*(f"=({e[1:]})" for e in exact), *texts)])
    path = workbook(tmp_path_factory.mktemp("digits") / "edges.xlsx", {"M": grid(*rows)})
    app = ExcelApplication.open(path, with_vba=False)
    recalculate(app)
    columns = [
        [app.sheet("M").value(f"{chr(65 + across)}{row + 1}") for row in range(len(pairs))]
        for across in range(2 + len(FORMULAS))
    ]
    assert [*map(list, zip(*columns[:2], strict=True))] == pairs
    return pairs, dict(zip(FORMULAS, columns[2:], strict=True))


@pytest.mark.parametrize("formula", FORMULAS)
def test_edge_cases_agree_with_the_model(modelled, formula):
    pairs, results = modelled
    expected = pytest.approx(results[formula], rel=1e-14, abs=0)
    assert [value(formula, {"A1": a, "B1": b}) for a, b in pairs] == expected
    firsts, seconds = zip(*pairs, strict=True)
    assert trials({"Z1": formula}, {"A1": firsts, "B1": seconds}) == expected


@pytest.mark.parametrize(
    ("symbol", "test"), [("=", eq), ("<>", ne), ("<", lt), ("<=", le), (">", gt), (">=", ge)]
)
@pytest.mark.parametrize("edge", [1, -1, 0.08, 9.995, -2.5, 1000, 1234565, 1e14, 0])
def test_trials_compare_with_a_constant_as_each_would_alone(symbol, test, edge):
    step = math.ulp(edge or 1) / 2
    near = [edge + count * step for count in range(-60, 60)]
    read = np.vectorize(lambda number: float(Context(15, ROUND_HALF_UP).create_decimal(number)))
    left = trials({"B1": edge, "Z1": f"=IF(A1{symbol}B1,1,0)"}, {"A1": near})
    right = trials({"B1": edge, "Z1": f"=IF(B1{symbol}A1,1,0)"}, {"A1": near})
    assert left == test(read(near), edge).tolist()
    assert right == test(edge, read(near)).tolist()


@pytest.mark.parametrize(
    ("formula", "expected"),
    [("=1.08-1>0.08", True), ("=ROUNDUP((1.11-1)*100,0)", 11), ("=0.1+0.2=0.3", True)],
)
def test_measured_cases(formula, expected):
    assert value(formula) == expected


def test_a_criterion_tells_apart_trials_that_read_differently():
    near = [1 + steps * math.ulp(1) for steps in (0, 20, 24, 40)]
    assert trials({"B1": 1, "Z1": "=COUNTIF(B1:B2,A1)"}, {"A1": near}) == [1, 1, 0, 0]
