"""The uncertain cells, and the workbook's formulas between them, the WBS and the output cells.

Rules: Your formulas in each trial
- An input's draw replaces it. A line item or a subtotal is calculated, and then scaled by its draw
  over its usual value, so its range is on top of those of the cells that it reads. The same range
  on a row and on the input that it only shows counts once.
- On a formula that is zero for now, `Below` and `Above` scale what it gives in a trial, and `Min`
  and `Max` are added to it.
- `All other line items` passes over rows under a subtotal that has a range, and fees, which follow
  their rows.
- A risk on a subtotal reaches the formulas that read that subtotal, or that add up all its rows
  again. A row that is not included counts as zero. A row with a `Probability` or a `Percent of` is
  read as it is.
- An output that is the total, a subtotal or a row has the roll-up's figures. A row of years is
  their sum, and an output for each. One that reads our results is a problem: use `From`.
- Two amounts that both have a range or a risk cannot each be calculated from the other.
- A list of inputs with its own Low and High columns can be named in `Sources` as `Uncertain cells`.
"""

from cmmc_xl.analyses.core.model import Model
from cmmc_xl.analyses.program import __name__ as _PROGRAM
from cmmc_xl.analyses.program.marks import schema
from cmmc_xl.analyses.program.marks.host import applies

MODEL = Model(
    schema.OUTPUTS,
    f"{_PROGRAM}.simulation.estimates",
    [schema.OUTPUTS, schema.UNCERTAIN],
    focus=schema.FOCUS,
    noun="Output",
    condition=applies,
)
