"""Names, codes and notes for the items behind a total."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import TypeVar

from cmmc_xl.analyses.program.following.captions import Captions, tidy
from cmmc_xl.analyses.program.following.items import CostItem
from cmmc_xl.analyses.program.schema import TOP_LEVEL, code_key
from cmmc_xl.formulas.sheet import Place
from cmmc_xl.inputs.sums import is_only_total_label
from cmmc_xl.inputs.typed import shown

T = TypeVar("T")

_CODE = re.compile(r"[A-Z]{0,3}\d+(\.\d+)*\.?|[A-Z](\.\d+)+")
_NOTE = re.compile(
    r"^\W*(notes?|comments?|remarks?|basis|source|assumptions?|justification|rationale|boe"
    r"|bemerkung|kommentar|observaci|commentaire|notas?)",
    re.I,
)


def names_of(root: CostItem, captions: Captions) -> dict[CostItem, str]:
    """No two are alike. None has an address, so inserting a row changes no other's name."""
    labels = {item: _label(item, captions) for item in root.descendants()}
    parents = {child: label for item, label in labels.items() for child in item.children}
    names = told_apart(labels, lambda item: _columns(item, captions))
    names = told_apart(names, lambda item: parents.get(item, ""))
    return numbered(told_apart(names, lambda item: item.place[0].name))


def told_apart(names: Mapping[T, str], qualifier: Callable[[T], str]) -> dict[T, str]:
    """Names that are alike gain their qualifiers, where those differ."""
    alike: dict[str, list[T]] = {}
    for thing, name in names.items():
        alike.setdefault(code_key(name), []).append(thing)
    found = dict(names)
    for group in (group for group in alike.values() if len(group) > 1):
        words = {thing: qualifier(thing)[:40] for thing in group}
        if len(set(words.values())) > 1:
            found |= {t: f"{names[t]} ({w})" for t, w in words.items() if w not in names[t]}
    return found


def numbered(names: Mapping[T, str]) -> dict[T, str]:
    taken, copies, found = set(TOP_LEVEL), Counter[str](), {}
    for item, name in names.items():
        found[item] = name
        while code_key(found[item]) in taken:
            copies[name] += 1
            found[item] = f"{name} ({copies[name] + 1})"
        taken.add(code_key(found[item]))
    return found


def _label(item: CostItem, captions: Captions) -> str:
    label = captions.label(item.place)
    if item.children and (not label or is_only_total_label(label)):
        label = _heading(item, captions) or _sheet_of_rows(item) or label or "Subtotal"
    label = label or any_text(item.place, captions) or captions.header(item.place) or "Unnamed row"
    return f"{label} (counted again)" if item.is_repeat else label


def _heading(item: CostItem, captions: Captions) -> str:
    """The one heading over a sum's line items."""
    first, *others = (captions.heading_over(leaf.place) for leaf in item.leaves())
    return "" if item.children[0].children or set(others) - {"", first} else first


def _sheet_of_rows(item: CostItem) -> str:
    sheets = {leaf.place[0] for leaf in item.leaves()}
    return "" if item.place[0] in sheets or len(sheets) > 1 else sheets.pop().name


def any_text(place: Place, captions: Captions) -> str:
    """Such as a part number."""
    left = captions.row(*place[:2])[: place[2]]
    return next((tidy(cell) for cell in left if isinstance(cell, str) and tidy(cell)), "")


def _columns(item: CostItem, captions: Captions) -> str:
    first, last = (captions.header(item.cells[end][0]) for end in (0, -1))
    return first if first == last else f"{first} to {last}"


def codes_of(root: CostItem, captions: Captions) -> dict[CostItem, str]:
    """The owner's codes, where the labels have dotted ones just to their left."""
    found = {}
    for item in root.descendants():
        if (
            (column := captions.label_column(item.place))
            and column <= item.place[2]
            and not item.is_repeat
        ):
            code = shown(captions.cell(*item.place[:2], column - 1))
            if _CODE.fullmatch(code):
                found[item] = code
    counts = Counter(map(code_key, found.values()))
    if all(code.isdigit() for code in found.values()):
        return {}  # They only count the rows, and change when one is inserted.
    return {i: code for i, code in found.items() if counts[code_key(code)] == 1 and code != "0"}


def note_of(place: Place, captions: Captions) -> str:
    cells = (captions.cell(*place[:2], column) for column in captions.beside(place, _NOTE))
    return " ".join(shown(cell) for cell in cells if isinstance(cell, str))[:1_000]
