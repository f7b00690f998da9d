"""The only code that reads the text of formulas.

Rules: Formulas that are calculated
- Names, tables, 3-D ranges, array formulas, spills, `OFFSET`, `INDIRECT`, `LET` and `LAMBDA` are
  understood. A cell that nothing uncertain reaches keeps its saved value, whatever it uses.
- Numbers are compared and rounded at 15 digits. Each formula must give its saved value to nine
  digits, or to 2 × 10⁻⁷ with `IRR`, `XIRR` or `RATE`. "Set precision as displayed" is refused.
- Also refused, if an output needs them: VBA, data tables, `RANDARRAY`, hidden formulas, a link to
  another workbook beside an uncertain cell, a circular reference that one feeds, a spill whose size
  varies, and a date in text whose meaning depends on the region.
- An output that is an error in some trials is a problem. Errors that `IFERROR` hides only in trials
  are a caution.
- Formulas that Google Sheets exports as text are calculated where something uncertain reaches them,
  but for its own functions such as `QUERY`.
"""
