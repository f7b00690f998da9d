"""Does what a page of the manual says, in the current folder, for its test and its pictures.

| On the page | What is done |
|---|---|
| A `console` block | Each `$ cmmc` line is run. Its other lines must be in what it prints. |
| `<!-- type: FILE, TABLE -->` and a table | Its rows are typed, by their first column. |
| `<!-- type: FILE -->` and a table | Each value is typed in the cell that its row names. |
| `<!-- shows: FILE, TABLE -->` and a table | Its rows must be in that result, as rounded. |
| `<!-- picture: FILE, SHEET -->` and an image | It is that sheet's page, or that slide. |
"""

import re
import shlex
import shutil
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path

from cmmc_xl.api.files import changed
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Formula
from cmmc_xl.hosts.file import FileHost
from cmmc_xl.publish.input_tables import append_rows
from tests.support.needs import ROOT
from tests.support.results import run

_STEP = re.compile(
    r"^```console\n(.*?)^```|^<!-- (\w+): (.*?) -->\n+((?:[|!][^\n]*\n)+)", re.M | re.S
)


def follow(page: Path, picture: Callable[[Path, str, Path], object] | None = None) -> list[str]:
    """Gives what the page says that is not so."""
    shutil.copytree(ROOT / "workbooks", "workbooks")
    untrue = []
    for console, kind, target, body in _STEP.findall(page.read_text("utf-8")):
        file, _, name = target.partition(", ")
        if console:
            untrue += _run(console)
        elif kind == "type":
            changed(Path(file), partial(_type, name, _rows(body)))
        elif kind == "shows":
            untrue += _compare(file, name, _rows(body))
        elif picture:
            picture(Path(file), name, page.parent / re.findall(r"\]\((.*)\)", body)[0])
    return untrue


def _run(block: str) -> list[str]:
    untrue = []
    for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, *lines = step.splitlines()
        printed = run(*shlex.split(command, comments=True)[1:]).replace("\\", "/")
        untrue += [f"{line}\n  is not in\n{printed}" for line in lines if line not in printed]
    return untrue


def _rows(table: str) -> list[dict[str, str]]:
    header, _, *rows = (
        [c.strip(" `") for c in line.split("|")[1:-1]] for line in table.splitlines()
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def _value(text: str) -> object:
    if re.fullmatch(r"-?[\d,]+(\.\d+)?", text):
        return float(text.replace(",", ""))
    return Formula(text) if text.startswith("=") else text


def _type(table: str, rows: list[dict[str, str]], host: FileHost) -> None:
    for row in rows:
        name, *_ = row.values()
        cells = {header: _value(text) for header, text in row.items() if text}
        if not table:
            cell = Area.parse(name.replace("'", ""))
            host.prepare({cell.sheet}, False)
            host.write(cell, [[cells["Value"]]])
            continue
        area = host.outline().tables[f"CMMC_{table}"]
        header, *body = host.read(area)
        names = [each[header.index(next(iter(row)))] for each in body]
        if name not in names:
            append_rows(host, f"CMMC_{table}", [cells])
            continue
        host.prepare({area.sheet}, False)
        for column, value in [*cells.items()][1:]:
            host.write(area.cell(1 + names.index(name), header.index(column)), [[value]])


def _compare(file: str, table: str, rows: list[dict[str, str]]) -> list[str]:
    with FileHost(Path(file)) as host:
        header, *body = host.read(host.outline().tables[f"CMMC_{table}"])
    found = [dict(zip(header, each, strict=True)) for each in body]
    return [
        f"{row}\n  is not in\n{[{h: each[h] for h in row} for each in found]}"
        for row in rows
        if not any(all(_reads(each[h], text) for h, text in row.items()) for each in found)
    ]


def _reads(cell: object, text: str) -> bool:
    if re.fullmatch(r"\d+ \w{3} \d{4}", text):
        return cell == (datetime.strptime(text, "%d %b %Y") - datetime(1899, 12, 30)).days
    if not isinstance(cell, float):
        return text == (cell or "")
    decimals = len(text.rstrip("%").partition(".")[2])
    kinds = (f",.{decimals}f", f".{decimals}f", f".{decimals}%")
    return text in (format(cell, kind) for kind in kinds)
