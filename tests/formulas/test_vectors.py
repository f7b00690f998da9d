"""A vector of trials equals the trials one by one."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cmmc_xl.cells.problems import InputError
from cmmc_xl.formulas import trials as trials_module
from cmmc_xl.formulas import values
from cmmc_xl.formulas.model import FormulaModel
from tests.formulas.books import at, run, workbook

CELLS = {
    **{"A1": 1, "A2": 2, "A3": 3, "A4": 5, "A5": "text"},
    **{"B1": "=A1*2", "B2": '=IF(A2>1,A1,"")', "B3": 7, "B4": "=IF(A3>0,A3,A1>1)", "B5": 2},
    **{"C1": 3, "C2": 1, "C3": 4, "C4": 1, "C5": 5, "D1": "=1/A1", "D2": '=IF(A2>1,"x","y")'},
    **{"E1": -9, "E2": "=ABS(A1)+1", "E3": 4, "E4": "=ABS(A2)", "E5": 6},
}
LEAVES = ["A1", "A2", "A3", "B2", "B4", "D1", "D2", "F9", "0", "1", "2", "-1.5", '"x"', "TRUE"]
RANGES = ["A1:A5", "B1:B5", "C1:C5", "D1:D5", "E1:E5"]
FORMS = """
(v+v) (v-v) (v*v) (v/v) (v^v) (v&v) (v=v) (v<v) (v>=v) (v<>v) -v v% IF(v,v,v) IF(v>v,v) IFERROR(v,v)
IFNA(v,v) IFS(v,v,v>1,v,TRUE,v) CHOOSE(v,v,v,v) SWITCH(v,1,v,2,v,v) AND(v,v) OR(v>1,v<0) XOR(v,r)
NOT(v) ISNUMBER(v) ISERROR(v) N(v) LET(x,v,x*x+v) SUM(r,v) MIN(r) MAX(v,v) AVERAGE(r) COUNT(r,v)
COUNTA(r) PRODUCT(r) MEDIAN(r) STDEV(r) SUMPRODUCT(r,r) SUMPRODUCT((r>v)*r) SUMPRODUCT(r*r)
SUM(IF(v>1,r,r)) MAX(IF(r>v,r)) SUBTOTAL(9,r) SUMIF(r,v,r) SUMIF(r,">"&v) COUNTIF(r,v)
SUMIFS(r,r,"<>"&v,r,">0") MAXIFS(r,r,"<="&v) AGGREGATE(9,6,r) MATCH(v,r) MATCH(v,r,0) MATCH(v,r,-1)
INDEX(r,v) INDEX(A1:E5,v,v) SUM(A1:INDEX(r,v)) LOOKUP(v,r,r) VLOOKUP(v,A1:E5,v)
VLOOKUP(v,C1:E5,3,FALSE) XLOOKUP(v,r,r,v) XLOOKUP(v,E1:E5,r,0,1) SUM(OFFSET(A1,0,v,3))
OFFSET(C3,v,-1) INDIRECT("B"&ROUND(ABS(v),0)) SUM(SEQUENCE(v)) SUM(FILTER(r,r>v)) ROUND(v,v)
MOD(v,v) INT(v) CEILING(v,v) SQRT(v) LN(v) LARGE(r,v) PERCENTILE(r,v) SLOPE(r,r) RANK(v,r) NPV(v,r)
IRR(E1:E5) PMT(v,v,v) NORM.DIST(v,v,v,v) YEAR(EDATE(40000,v)) LEN(v) LEFT(v,v) INDEX(SORT(r),v)
SUM(MMULT(TRANSPOSE(r),r)) SUM(TAKE(r,v)) COUNTA(UNIQUE(r)) CONCAT(r,v)
SUM(TREND(E1:E5,r,v)) SUM(OFFSET(C1,0,0,v)) SUM(IF(C1:C5>2,r,v))
"""
"""Each v is a value, and each r a range."""


def expression(random, depth):
    if depth == 0:
        return random.choice(LEAVES)
    return "".join(
        expression(random, random.randrange(depth))
        if letter == "v"
        else random.choice(RANGES)
        if letter == "r"
        else letter
        for letter in random.choice(FORMS.split())
    )


@settings(max_examples=30)
@given(st.randoms(use_true_random=True))
def test_a_vector_equals_its_trials_one_by_one(random):
    cells = dict(CELLS)
    for row in range(1, 21):
        formula = expression(random, 3) if random.random() < 0.5 else expression(random, 1)
        cells[f"Y{row}"] = random.choice(["={}", "{{={}}}"]).format(formula)
        cells[f"Z{row}"] = f"=IF(ISERROR(Y{row}),-1000-ERROR.TYPE(Y{row}),N(Y{row})+LEN(T(Y{row})))"
    inputs = {at(c): np.array(random.choices([-1, 0, 1, 2, 2.5, 3, 4], k=6)) for c in LEAVES[:3]}
    book = workbook(cells)
    for row in range(1, 21):
        model = FormulaModel(book, list(inputs), [output := at(f"Z{row}")])
        try:
            alone = [
                model.run({c: v[n] for c, v in inputs.items()}).outputs[output][0] for n in range(6)
            ]
        except InputError:
            continue  # Such as text that is a date in some regions.
        together = model.run(inputs, 6).outputs[output]
        assert together == pytest.approx(alone, rel=1e-9, abs=1e-12), (cells[f"Y{row}"], inputs)


def test_large_arrays_are_made_for_a_few_trials_at_a_time(monkeypatch):
    monkeypatch.setattr(values, "MOST_ELEMENTS", 40)
    x = np.arange(50.0)
    _, found = run({"A1": 1, "Z1": "{=MAX(A1*ROW(1:10)-COLUMN(A:B))}"}, {"A1": x})
    assert found.outputs[at("Z1")].tolist() == (10 * x - 1).tolist()


def test_an_array_with_blanks_and_errors_over_many_trials():
    cells = {"A1": 1, "A2": 4, "A4": "text", "B1": 2, "B2": "=A1", "B3": 5, "B4": 1}
    x = np.arange(600.0)
    _, found = run(cells | {"Z1": "{=SUM(IFERROR(A1:A4/B1:B4+1,1000))}"}, {"A1": x})
    expected = [2002, *(x[1:] / 2 + 4 / x[1:] + 1003)]
    assert found.outputs[at("Z1")] == pytest.approx(expected)


def test_trials_are_run_in_batches_when_too_many_values_are_held(monkeypatch):
    monkeypatch.setattr(trials_module, "MOST_BYTES", 2_000)
    cells = {f"B{n}": f"=IFERROR({n}*A1*A1/A1,0)" for n in range(1, 21)}
    x = np.arange(101.0) % 50
    _, found = run(cells | {"A1": 1, "Z1": "=SUM(B1:B20)"}, {"A1": x})
    assert found.outputs[at("Z1")] == pytest.approx(210 * x)
    assert found.cautions[0].startswith("In 3 of 101 trials")


@pytest.mark.parametrize("most_bytes", [280_000_000, 200])
def test_a_power_is_shared_only_by_the_cells_for_which_it_is_the_same(monkeypatch, most_bytes):
    monkeypatch.setattr(trials_module, "MOST_BYTES", most_bytes)
    cells = {"A1": 0.1, "B1": 1, "C1": 2, "A2": 3, "A3": 4, "Z1": "=SUM(B2:C3)"}
    for column, row in [("B", 2), ("C", 2), ("B", 3), ("C", 3)]:
        cells[f"{column}{row}"] = f"=(1+$A$1)^{column}$1*(2+$A$1)^$A{row}+$A$1^2"
    rates = np.linspace(0.01, 0.2, 9)
    terms = [(1 + rates) ** a * (2 + rates) ** b + rates**2 for a in (1, 2) for b in (3, 4)]
    _, found = run(cells, {"A1": rates})
    assert found.outputs[at("Z1")] == pytest.approx(sum(terms))
