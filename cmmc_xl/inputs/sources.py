"""The Sources table: where a user's own tables are, and how their cells are to be read.

Rules: Sources and questions
- A table is read where `Sources` maps it, else from its `CMMC_` table, else from a plain sheet of
  its name. Beside tables in use, such a sheet needs all the required headers. Sheets that were
  there before `cmmc attach` are read only if `Sources` lists them.
- Excel does not adjust a range that is typed as text, so figures right under or beside one are a
  question. A table or a defined name is never asked about.
- A WBS with none of our headers takes a column such as "ID" as its codes, its words as its names,
  and the one column headed Cost, Amount, Total or the like as `Most likely`.
- `Read as` takes `ignore` for a column or a sheet, a unit, `percent`, `fraction`, `decimal comma`
  or `decimal point`. For a row it takes `sum`, `sum plus difference`, `not a sum`, `include` or
  `leave out`. Any other entry can be given a value, and `blank` empties it.
- Name a row by its code or its name, or as `Subtotal, row 12`. An answer whose row has gone is a
  problem.
- A refresh removes an empty sheet of ours in whose place `Sources` names your own table, unless
  a formula reads it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs import answers as a
from cmmc_xl.inputs.declare import RAW, TEXT, Column, TableSpec
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import key, quote, shown, suggestion
from cmmc_xl.inputs.units import is_unit

TABLE = Column("Table", TEXT, "Which of our tables this is, such as Past projects.", True, width=18)
LOCATION = Column(
    "Location",
    TEXT,
    "Your sheet, Excel table, defined name or range ('Actuals'!B4:K40), with its header row. "
    "Give it once per table. A blank means our own sheet.",
    width=30,
)
OURS = Column("Column", TEXT, "Our column, or a factor, that has another header there.", width=22)
THEIRS = Column("Your header", TEXT, "The header that it has there.", width=26)
ENTRY = Column(
    "Your entry",
    TEXT,
    "With a header, a word or score in that column, such as High. Without one, a row: its code, "
    "its name, or row 12.",
    width=22,
)
READ_AS = Column(
    "Read as",
    RAW,
    "For a column: ignore, percent, fraction, decimal comma, decimal point, or a unit such as $K. "
    "For an entry: what it means, such as 70%, or blank. For a row: sum, not a sum, sum plus "
    "difference, leave out or include.",
    width=16,
)
SOURCES = TableSpec(
    "Sources",
    "Optional. Read a table from a sheet that you already keep: give its location once, and add a "
    "row for each column whose header differs from ours. Answer questions under Read as.",
    [TABLE, LOCATION, OURS, THEIRS, ENTRY, READ_AS],
)

_FOR_COLUMNS = {key(w): w for w in (a.IGNORE, a.FRACTION, a.DECIMAL_COMMA, a.DECIMAL_POINT)}
_FOR_COLUMNS |= {"percent": a.PERCENT, "%": a.PERCENT, "percentage": a.PERCENT, "mine": a.IGNORE}
_FOR_ROWS = {
    key(word): word for word in (a.SUM, a.NOT_A_SUM, a.SUM_AND_REST, a.LEAVE_OUT, a.INCLUDE_ROW)
}
_FOR_ROWS |= {"total": a.SUM, "subtotal": a.SUM, "ignore": a.LEAVE_OUT, "exclude": a.LEAVE_OUT}


@dataclass
class Mapped:
    """What Sources says about one table."""

    where: Area | str
    """The Location cell of its first row."""
    locations: list[tuple[str, Area | str]] = field(default_factory=list)
    """Each location as it was typed, with its cell."""
    ignored: list[str] = field(default_factory=list)
    """Locations that look like the table, but are the user's own."""
    renames: dict[str, str] = field(default_factory=dict)
    answers: a.Replies = field(default_factory=a.Replies)


def check_table_names(records: Records, specs: Iterable[TableSpec]) -> None:
    known = {key(spec.name): spec.name for spec in specs}
    for row, name in enumerate(records.column(TABLE)):
        if name and key(name) not in known:
            remedy = f"{suggestion(name, known.values())}Use one of: {', '.join(known.values())}."
            records.problem(row, TABLE, f"{quote(name)} is not one of our tables.", remedy)


def read_sources(records: Records) -> dict[str, Mapped]:
    """What the Sources table says of each table, by the key of the table's name."""
    found: dict[str, Mapped] = {}
    rows = zip(*map(records.column, SOURCES.columns), strict=True)
    for row, (name, location, ours, theirs, entry, read_as) in enumerate(rows):
        one = records.only([row])
        mapped = found.setdefault(key(name or ""), Mapped(one.where(0, LOCATION)))
        if location and key(shown(read_as)) == a.IGNORE and not (ours or theirs or entry):
            mapped.ignored.append(location)
            continue
        if location:
            mapped.locations.append((location, one.where(0, LOCATION)))
        if read_as is None and key(ours or "") == a.IGNORE:
            ours, read_as = None, a.IGNORE
        if ours and theirs:
            _rename(one, mapped, ours, theirs)
        if read_as is not None:
            _answer(one, mapped.answers, theirs or ours or "", entry or "", read_as)
        elif entry:
            one.problem(0, READ_AS, "Read as is blank.", f"Say what {quote(entry)} means.")
        elif bool(ours) != bool(theirs):
            cause = "A column is mapped by both our header and yours."
            one.problem(0, THEIRS if ours else OURS, cause, "Fill in both, or fill in Read as.")
    return found


def _rename(one: Records, mapped: Mapped, ours: str, theirs: str) -> None:
    if any(key(ours) == key(old) and theirs != other for old, other in mapped.renames.items()):
        one.problem(0, OURS, f"{quote(ours)} is mapped twice.", "Keep one.")
    mapped.renames[ours] = theirs


def _answer(one: Records, answers: a.Replies, header: str, entry: str, read_as: Cell) -> None:
    word, where = shown(read_as), one.where(0, ENTRY if entry else THEIRS)
    if header and entry:
        given, read_as = answers.entries, None if key(word) == "blank" else read_as
    elif header and (key(word) in _FOR_COLUMNS or is_unit(word)):
        given, read_as = answers.columns, _FOR_COLUMNS.get(key(word), word)
    elif entry and key(word) in _FOR_ROWS:
        given, read_as = answers.rows, _FOR_ROWS[key(word)]
    else:
        subject = "this column" if header else "this row" if entry else "a row that names nothing"
        one.problem(
            0, READ_AS, f"{quote(word)} is not a valid Read as for {subject}.", READ_AS.help
        )
        return
    for earlier in given:
        same = (key(earlier.header), key(earlier.entry)) == (key(header), key(entry))
        # A column may have both a unit and a decimal mark.
        marks = [
            answer in (a.DECIMAL_COMMA, a.DECIMAL_POINT) for answer in (earlier.read_as, read_as)
        ]
        if same and earlier.read_as != read_as and marks[0] == marks[1]:
            one.problem(0, READ_AS, f"A different answer is at {earlier.where}.", "Keep one.")
    given.append(a.Reply(header, entry, read_as, where))
