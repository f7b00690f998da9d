"""The list that Check opens: the problems, each linked to its cell, or else what was read."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from cmmc_xl.analyses.core.phrases import counted
from cmmc_xl.cells.addresses import Area, quoted
from cmmc_xl.cells.problems import Problem
from cmmc_xl.cells.values import Formula, Value, literal
from cmmc_xl.hosts.live import native
from cmmc_xl.pages.page import FIRST_ROW, Field, Page, Table, text

SHEET = "CMMC check"

_MOST = 1_000
_LONGEST_FORMULA = 255  # A Mac drops a longer one.
_BOOK = "B4"
_PART_DONE = "The button stopped part of the way, and what it had written to our sheets stays."


def page(book: str, problems: Sequence[Problem], is_changed: bool = False) -> Page:
    fields = [Field("Where", "link", 30), Field("Problem", "wrap", 60)]
    fields.append(Field("What to do", "wrap", 60))
    rows = [(_link(book, p.where), p.cause, p.remedy) for p in problems[:_MOST]]
    title = f"{counted(len(problems), 'problem')} to put right"
    state = _PART_DONE if is_changed else "Your workbook has not been changed."
    note = f"{state} Click an address to go to its cell."
    if len(problems) > _MOST:
        note += f" The first {_MOST:,} are listed."
    table = Table("Problems", fields, rows, f"A{FIRST_ROW}")
    return _about(book, Page(SHEET, title, note, [field.width for field in fields], [table]))


def no_problems(book: str, note: str, what_was_read: Page) -> Page:
    return _about(book, replace(what_was_read, title="No problems", note=note))


def _about(book: str, page: Page) -> Page:
    blocks = [text("A4", "Workbook", "bold"), text(_BOOK, book), *page.blocks]
    return replace(page, sheet=SHEET, blocks=blocks, role="guide", frozen=True)


def _link(book: str, where: Area | str) -> Value:
    if isinstance(where, str):
        return where
    target = f"#{quoted(f'[{book}]{where.sheet}')}!{where.a1}"
    arguments = ",".join(map(literal, (target, str(where))))
    formula = f"=HYPERLINK({arguments})"
    return Formula(formula, str(where)) if len(formula) <= _LONGEST_FORMULA else str(where)


def subject(book: Any) -> str | None:
    """The name of the workbook that this one is about, if it is such a list."""
    if len(book.sheets) == 1 and book.sheets[0].name == SHEET:
        return str(book.sheets[0].range(_BOOK).raw_value)
    return None


def close_earlier(app: Any, name: str) -> None:
    """Close the list for this workbook, unless the user has typed in it."""
    for book in native.books(app).values():
        if subject(book) == name and native.get(book, "Saved"):
            book.close()
