"""The hierarchy of a cost breakdown, from its codes, formulas, labels and arithmetic.

Rules: Sums and subtotals
- `Parent`, dotted codes, numbering that starts again, and a formula that only adds other rows
  always make a sum. What a formula adds beyond its rows, such as `*1.1`, is a row of its own.
- A code that starts or pads others, such as 4 over 41, makes one if the pattern holds across the
  table. Levels, indents and labels such as "Subtotal" make one if the amounts bear them out.
  Arithmetic alone makes one if chance cannot explain it.
- A sum must equal its rows within 0.1% or the rounding shown, or it is a question. It may count
  each risk as nothing, in full or at its expected cost.
- A sum's own range is not used, unless all its rows are fixed. It then counts in their place, so
  their risks, years, prices and `Spent` must be given on the sum. A parent whose rows have no
  amounts is a cost itself.
- `Include` no on a parent leaves out its rows, their risks and their pairs. On a subtotal it drops
  no row.
- Format codes as text, so that 1.1 and 1.10 differ. Our template's own indent of 1 is no level.
"""
