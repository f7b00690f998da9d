"""A closed .xlsx or .xlsm file, changed in as few bytes as the job allows.

Rules: Files
- A workbook is an `.xlsx` or an `.xlsm`. The new file is written beside the old one and takes its
  place in one step. After a kill, you may delete a leftover `.cmmc-*.tmp`.
- For one that is open, read-only or signed, use `--out`. An encrypted one needs the add-in, and one
  that is protected in its structure or shared in the old way must be freed first.
- Excel turns off Custom Views in any workbook that has a table, and ours are tables.
- An export is UTF-8 with 12 digits, and the `Marking` heads an empty last column. A header that
  could be taken for a formula gets an apostrophe.
- A deck's template is a `.pptx` or a `.potx` with no macros. Slides use its first layout with a
  title and one large body. Cautions that do not fit are in the slide's notes.
"""

from cmmc_xl.hosts.file.disk import write_new
from cmmc_xl.hosts.file.host import FileHost

__all__ = ["FileHost", "write_new"]
