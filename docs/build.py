"""Writes what is generated from the code: `python -m docs.build`, with `--pictures` for those."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

from cmmc_xl import cli, workflow
from cmmc_xl.addin.buttons import BUTTONS
from cmmc_xl.addin.functions import FUNCTIONS
from cmmc_xl.analyses import ANALYSES, EXAMPLES, SETTINGS, TABLES, TEMPLATES
from cmmc_xl.analyses.models.cmmc.schema import FACTORS
from cmmc_xl.analyses.reports.changes.causes import CAUSES, FORMULAS, SCOPE
from cmmc_xl.analyses.reports.starters import shown_default
from cmmc_xl.api import files
from cmmc_xl.engine.cmmc.streams import MAX_FACTORS
from cmmc_xl.formulas.functions import by_subject
from cmmc_xl.host import Host
from cmmc_xl.inputs.sources import SOURCES
from cmmc_xl.pages.page import TABLE_PREFIX
from cmmc_xl.workflow.pool import pool
from cmmc_xl.workflow.review import baseline
from docs import clinic, lookup
from docs.following import follow
from docs.lookup import table
from tests.support.office import first_pages, render

DOCS = Path(__file__).resolve().parent
WORKBOOKS = DOCS.parent / "workbooks"

GUIDES = sorted((DOCS / "guides").glob("*.md"))

# What is edited in an example after its baseline is kept, as (table, row, column, value).
EDITS = {
    "program": [
        ("NewProjects", 2, "Size", 450),
        ("PastProjects", 1, "Actual", 6_200),
        ("WBS", 10, "Max", 2_800),
    ],
    "lifecycle": [
        ("Lots", 7, "Quantity", 24),
        ("WBS", 2, "Years", 5),
        ("Risks", 1, "Probability", 0.5),
    ],
}


def _inputs() -> Iterator[str]:
    yield "## Input tables"
    yield (
        "The [rules](#rules) say where a table is found, and how it is read. "
        "Bold columns are required, with no blanks. Settings also needs `Value`, and Past "
        "projects needs `Actual`, or `Found` and `Slipped`."
    )
    for spec in (s for s in (*TABLES, SOURCES) if not s.kept):
        yield f"### {spec.name}"
        more = f", of which {MAX_FACTORS} included" if spec is FACTORS else ""
        yield f"{spec.help} `CMMC_{spec.table}`, up to {spec.limit:,} rows{more}."
        rows = [
            (f"**{c.header}**" if c.required else c.header, c.kind.described, c.help)
            for c in spec.columns
        ]
        if spec.others:
            rows.append(("…", spec.others, ""))
        yield table(["Column", "Holds", "Meaning"], rows)
    yield "## Settings"
    rows = [(s.header, s.kind.described, shown_default(s), s.help) for s in SETTINGS]
    yield table(["Setting", "Holds", "Default", "Meaning"], rows)


def _edit(table: str, row: int, header: str, value: float, host: Host) -> None:
    area = host.outline().tables[TABLE_PREFIX + table]
    [headers] = host.read(area.sized(1, area.width))
    host.write(area.cell(row, headers.index(header)), [[value]])


def with_every_report(folder: Path, example: str) -> workflow.Refreshed:
    files.create(path := folder / f"{example}.xlsx", template := EXAMPLES[example])
    if example in EDITS:
        files.changed(path, baseline)
        for edit in EDITS[example]:
            files.changed(path, partial(_edit, *edit))
    filled = [spec for spec, columns in template.build().tables.items() if any(columns.values())]
    add = [a.name for a in ANALYSES if a.optional and any(t in filled for t in a.triggers)]
    return files.refreshed(path, add=add)


def _results(folder: Path) -> Iterator[str]:
    yield "## Analyses"
    yield "A refresh runs each one whose inputs are there. Further reports run once asked for."
    rows = [
        (
            f"`{a.name}`",
            "Further report" if a.optional else "",
            " or ".join(t.name for t in a.triggers),
            a.help,
        )
        for a in ANALYSES
    ]
    yield table(["Name", "Kind", "Needs", "Gives"], rows)
    yield "## Result tables"
    yield "Each is the Excel table `CMMC_<name>`, and a key of `cmmc refresh --json`."
    found = {}
    for name in EXAMPLES:
        found |= with_every_report(folder, name).tables
    paths = [folder / "effort.xlsx", folder / "defects.xlsx"]
    found |= pool(paths, folder / "pool.xlsx").tables
    yield table(["Table", "Columns"], ((f"`{n}`", ", ".join(t.headers)) for n, t in found.items()))
    yield "### Causes"
    yield f"Changes applies these in order: {', '.join([FORMULAS, *CAUSES, SCOPE])}."


def _doors() -> Iterator[str]:
    yield "## Commands"
    yield (
        "The exit status is 0, 1 for problems in the input, or 2 for a wrong call. "
        "`python -m cmmc_xl` is the same as `cmmc`."
    )
    usages = ((" ".join(p.format_usage().split()[1:]), p.description) for p in cli.parsers()[1:])
    yield table(["Command", "Does"], ((f"`{u.replace(' [-h]', '')}`", text) for u, text in usages))
    templates = [(f"`--template {k.name}`", k.title) for k in TEMPLATES.values()]
    templates += [(f"`--example {k.name}`", k.title) for k in EXAMPLES.values()]
    yield table(["For `new` and `attach`", "Holds"], templates)
    yield "## Buttons"
    yield table(["Button", "Does"], ((button.label, button.help) for button in BUTTONS))
    yield "## Worksheet functions"
    yield "They need [the add-in](add-in.md), on Windows. Arguments in brackets may be left out."
    yield table(["Function", "Gives"], ((f"`{f.signature}`", f.help) for f in FUNCTIONS))
    arguments = {a.name: a.help for f in FUNCTIONS for a in f.arguments}
    yield table(["Argument", "Give"], ((f"`{name}`", text) for name, text in arguments.items()))


def _formula_functions() -> Iterator[str]:
    yield "## Excel functions that are simulated"
    yield "These may stand between [uncertain cells and outputs](#formulas-that-are-calculated)."
    spellings = ("ANCHORARRAY", "SINGLE")  # How a file stores A1# and @.
    rows = [
        (subject, ", ".join(name for name in names if name not in spellings))
        for subject, names in by_subject().items()
    ]
    yield table(["Subject", "Functions"], rows)


def reference() -> str:
    with tempfile.TemporaryDirectory() as folder:
        parts = [*_inputs(), *_results(Path(folder)), *lookup.rules(), *lookup.limits()]
    parts += [*_doors(), *lookup.python(), *_formula_functions()]
    head = ["# Reference", "Generated from the code by `python -m docs.build`."]
    return "\n\n".join(head + parts) + "\n"


def workbooks(folder: Path) -> None:
    clinic.write(folder / "clinic.xlsx")
    for role, templates in (("template", TEMPLATES), ("example", EXAMPLES)):
        for name, template in templates.items():
            path = folder / f"{name}-{role}.xlsx"
            path.unlink(missing_ok=True)
            files.create(path, template)
            if role == "example":
                files.refreshed(path)


def _picture(file: Path, name: str, image: Path) -> None:
    """Of a sheet's first printed page, without its footer, or of a slide."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(file, folder))
        if name.isdigit():
            source = [render(copy, Path(folder), 90)[int(name) - 1]]
        else:
            source = [first_pages(copy)[name], "-gravity", "South", "-chop", "0x6%", "-trim"]
        border = ["-bordercolor", "white", "-border", "12"]
        subprocess.run(["convert", *source, *border, "-colors", "64", "-strip", image], check=True)


def pictures() -> None:
    for page in GUIDES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            follow(page, _picture)


if __name__ == "__main__":
    (DOCS / "reference.md").write_text(reference(), encoding="utf-8")
    workbooks(WORKBOOKS)
    if "--pictures" in sys.argv:
        pictures()
