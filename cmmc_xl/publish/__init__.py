"""The only code that changes a result sheet.

Rules: Result sheets
- Pages that belong together share a sheet, side by side. One that first appears later gets its own
  sheet, until a redraw. The Brief leads with the WBS's total, or else an output, earned value, an
  item, a project or a program. A focus setting for another kind adds a summary of its own.
- A refresh keeps your notes, formats, charts, print area and added columns, whose entries move with
  their rows. It puts sorted rows back in order, draws a deleted sheet again, and leaves a copied
  one alone.
- It stops and changes nothing if a table would grow over something of yours, if you typed in one of
  our cells or renamed our column, or if your entry or formula needs a row or a column that has
  gone.
- Your formulas that read a changed result lose their saved value until Excel opens the file, so a
  preview never shows an old number. Pivot tables need Excel's own Refresh. An input that depends on
  a result is a problem.
- The banner watches a checksum of each column that was read, its titles, and where each link
  points. It does not see formats, hidden rows, or a formula that is rewritten to give the same
  value.
- Tables hold every digit, so their rounded rows can differ from their total by one. Charts and the
  Brief show only the largest rows, and the basis the first 500 of a list.
"""
