"""Finds a workbook's own total, and follows its formulas to the line items.

Rules: Starting from a total
- A formula adds if it is made of `+`, `-`, `SUM`, `SUBTOTAL`, `AGGREGATE`, `SUMIF`, `SUMIFS` or
  `SUMPRODUCT`. A multiple of a sum is followed too, unless the total has that sum's rows already.
  Cells of one row are one line item.
- A sum is likelier to be the total if it is part of no larger one, is labelled as a total, and has
  many rows. With no sums, it is a labelled number that its column adds up to.
- Columns headed by years, `Appropriation`, `Price year`, `Spent`, `From task`, `To task` and
  `Time-dependent` are read. For a range on a row of years, type `=SUM(Plan!C5:L5)` under `Cell`.
- A row, a rate or a column named contingency, management reserve or the like is your own reserve,
  as is what the total takes from a risk register in use. A bare factor, as in `=B4*1.1`, stays a
  cost. To count one as a cost, give it a range, and for all of them set `Own contingency` to
  `cost`.
- In `TieOut`, `Adjustments` are what you asked to change, such as a `From` or other prices. A
  `Difference` is only listed, and stops nothing, where a row has a `From` or `Sources` accepts a
  sum that does not add up.
- If a sort leaves a link on another row than its `Name`, the refresh stops and says where that name
  is.
"""
