"""Writes what is generated from the code: `python -m docs.build`, with `--pictures` for those."""

import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from cmmc_xl import cli, workflow
from cmmc_xl.addin.functions import FUNCTIONS
from cmmc_xl.analyses import ANALYSES, EXAMPLES, SETTINGS, TABLES, TEMPLATES
from cmmc_xl.analyses.models.cmmc.schema import FACTORS
from cmmc_xl.analyses.reports.starters import shown_default
from cmmc_xl.api import files
from cmmc_xl.engine.cmmc.streams import MAX_FACTORS
from cmmc_xl.formulas.functions import by_subject
from cmmc_xl.host import Host
from cmmc_xl.inputs.sources import SOURCES
from cmmc_xl.pages.page import TABLE_PREFIX
from cmmc_xl.workflow.pool import pool
from cmmc_xl.workflow.review import baseline
from tests.support.office import first_pages

DOCS = Path(__file__).parent
WORKBOOKS = DOCS.parent / "workbooks"

# For each example, the pictures that are made of its sheets' first printed pages.
PICTURES = {
    "effort": {
        "summary": "Brief",
        "hit-rates": "Hit rates",
        **{n: n.title() for n in ("diagnostics", "benchmark", "sensitivity", "alternatives")},
    },
    "workshop": {"workshop-agenda": "Agenda", "workshop-feedback": "Feedback"},
    "cer": {"cer-summary": "CER"},
    "study-power": {"cer-study": "Study"},
    "ranking": {"workshop-ranks": "Factor ranks"},
    "program": {"review-program": "Brief", "review-basis": "Basis of estimate"},
    "lifecycle": {
        "brief": "Brief",
        "review-changes": "Changes",
        "funding": "Funding",
        "learning": "Learning",
        "options": "Option results",
        "outside-view": "Outside view",
    },
    "model": {"simulation": "Brief"},
    "execution": {"funding-line": "Funding"},
    "schedule": {"finish": "Finish", "joint": "Joint confidence"},
    "earned": {"completion": "Completion"},
}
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


def table(headers: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    cells = (["" if c is None else str(c).replace("|", "\\|") for c in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _inputs() -> Iterator[str]:
    yield "## Input tables"
    yield (
        "A table is found where `Sources` maps it, else as the Excel table or defined name "
        "`CMMC_<name>`, else on [a plain sheet of its name](existing-workbooks.md). "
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
    yield "## Worksheet functions"
    yield "They need [the add-in](add-in.md), on Windows. Arguments in brackets may be left out."
    yield table(["Function", "Gives"], ((f"`{f.signature}`", f.help) for f in FUNCTIONS))
    arguments = {a.name: a.help for f in FUNCTIONS for a in f.arguments}
    yield table(["Argument", "Give"], ((f"`{name}`", text) for name, text in arguments.items()))


def _formula_functions() -> Iterator[str]:
    yield "## Excel functions that are simulated"
    yield "These may stand between [uncertain cells and outputs](formulas.md)."
    spellings = ("ANCHORARRAY", "SINGLE")  # How a file stores A1# and @.
    rows = [
        (subject, ", ".join(name for name in names if name not in spellings))
        for subject, names in by_subject().items()
    ]
    yield table(["Subject", "Functions"], rows)


def reference() -> str:
    with tempfile.TemporaryDirectory() as folder:
        parts = [*_inputs(), *_results(Path(folder)), *_doors(), *_formula_functions()]
    head = ["# Reference", "Generated from the code by `python -m docs.build`."]
    return "\n\n".join(head + parts) + "\n"


def workbooks(folder: Path) -> None:
    for role, templates in (("template", TEMPLATES), ("example", EXAMPLES)):
        for name, template in templates.items():
            path = folder / f"{name}-{role}.xlsx"
            path.unlink(missing_ok=True)
            files.create(path, template)
            if role == "example":
                files.refreshed(path)


def pictures() -> None:
    trim = ["-gravity", "South", "-chop", "0x6%", "-trim", "-bordercolor", "white", "-border", "12"]
    for example, wanted in PICTURES.items():
        with tempfile.TemporaryDirectory() as folder:
            with_every_report(Path(folder), example)
            pages = first_pages(Path(folder, f"{example}.xlsx"))
            for name, sheet in wanted.items():
                out = ["-colors", "64", "-strip", DOCS / "images" / f"{name}.png"]
                subprocess.run(["convert", pages[sheet], *trim, *out], check=True)


if __name__ == "__main__":
    (DOCS / "reference.md").write_text(reference(), encoding="utf-8")
    workbooks(WORKBOOKS)
    if "--pictures" in sys.argv:
        pictures()
