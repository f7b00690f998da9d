"""The parts of the reference that come from docstrings and constants."""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from pkgutil import resolve_name

import cmmc_xl

# In braces, a constant of a module under cmmc_xl. One under analyses starts with a dot.
_LIMITS = """
Trials | {engine.sampling:MAX_TRIALS}
Percentiles | {.core.settings:MAX_PERCENTILES}
Cells that an input table spans | {inputs.locate:MAX_CELLS}
Rows, risks and sums × trials | {.program.schema:MAX_DRAWS}
Levels in a code | {.program.schema:MAX_DEPTH}
Rows, cells or tasks with a `From` or a set pair | {.program.schema:MAX_LINKED}
Uncertain cells, outputs and the rows that they reach × trials | {.program.marks.schema:MAX_DRAWS}
Typed inputs that a baseline keeps behind a total | {.program.following.schema:MOST_INPUTS}
Formulas behind the outputs | {formulas.tracing:MOST_FORMULAS}
Terms in a formula, with its names | {formulas.compiler:MOST_NODES}
Cells of a sheet that formulas read | {formulas.sheet:MOST_CELLS}
Cells of an array | {formulas.signals:MOST_ELEMENTS}
Texts that formulas make | {formulas.values:MOST_TEXTS}
Separate calculations, for trials whose ranges differ | {formulas.calculation:MOST_GROUPS}
A `RiskCompound`'s frequency | {formulas.risk_compiler:MOST_OCCURRENCES}
Fiscal years | {.core.money.schema:MAX_YEARS}
Appropriations | {.core.money.schema:MAX_APPROPRIATIONS}
Links between tasks | {.program.tasks.schema:MAX_LINKS}
Tasks × trials | {.program.tasks.schema:MAX_TASK_DRAWS}
Milestones, and tasks that the WBS names, × trials | {.program.tasks.schema:MAX_KEPT}
Calendars | {.program.tasks.schema:MAX_CALENDARS}
Years that a trial of a schedule runs | {engine.schedule.calendars:MOST_YEARS}
Bytes in a schedule's file | {.program.schedule.files.saved:MAX_BYTES}
Options | {.core.choices:MAX_OPTIONS}
Mitigations | {.core.choices:MAX_MITIGATIONS}
Mitigations, where delays or formulas join their savings | {.core.choices:MAX_MITIGATIONS_RERUN}
Estimates × trials, in an export | {.reports.export:MAX_EXPORTED}
Experts | {.core.experts.schema:MAX_EXPERTS}
Questions on all the forms | {.panel.sending:MAX_QUESTIONS}
Ratings of a factor | {.models.cmmc.scales:MAX_RATINGS}
Pairs of `Factor` and `When` | {.models.cmmc.schema:MAX_INDIRECT}
Factors and those pairs × trials | {.models.cmmc.schema:MAX_DRAWS}
New projects × trials | {.models.cmmc.schema:MAX_FORECAST_TRIALS}
Groups of projects | {.models.cmmc.schema:MAX_GROUPS}
Experts × impacts, for Sensitivity | {.reports.diagnostics.sensitivity:MOST_ANSWERS}
CER drivers, with each value of a category but the first | {.models.cer.schema:MAX_DRIVERS}
Lots of one item | {.models.learning.schema:MAX_LOTS_OF_ITEM}
Lots × trials | {.models.learning.schema:MAX_DRAWS}
Elements with earned value | {.models.earned.schema:MAX_ELEMENTS}
Cells that `CmmcTrials` gives | {addin.functions:MOST_TRIAL_CELLS}
Bytes in a workbook or a template | {hosts.file.disk:LARGEST_FILE}
"""


def table(headers: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    cells = (["" if c is None else str(c).replace("|", "\\|") for c in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def rules() -> Iterator[str]:
    found = {}
    for path in Path(cmmc_xl.__file__).parent.rglob("*.py"):
        docstring = ast.get_docstring(ast.parse(path.read_text("utf-8"))) or ""
        if section := re.search(r"^Rules: (.*)\n((?s:.*))", docstring, re.M):
            found[section[1]] = section[2].replace("\n  ", " ")
    yield "## Rules"
    for title in sorted(found, key=lambda title: title.lstrip("@").casefold()):
        yield from (f"### {title}", found[title])


def limits() -> Iterator[str]:
    def value(name: re.Match[str]) -> str:
        package = "cmmc_xl.analyses" if name[1].startswith(".") else "cmmc_xl."
        return f"{resolve_name(package + name[1]):,}"

    yield "## Limits"
    yield (
        "Input past a limit is refused at once, and nothing is written. Each input table gives its "
        "own limit on rows. A number is zero, or from 10⁻¹⁸ to 10¹⁸ in size. A workbook may unzip "
        "to 64 MB plus 100 times its size, and a schedule's dates are from 1950 to 2199."
    )
    rows = re.sub(r"{(.*)}", value, _LIMITS).strip().splitlines()
    yield table(["What", "At most"], (row.split(" | ") for row in rows))


def python() -> Iterator[str]:
    yield "## Python"
    rows = []
    for name in (name for name in cmmc_xl.__all__ if not name.startswith("_")):
        thing = getattr(cmmc_xl, name)
        members = dir(thing) if inspect.isclass(thing) and name != "InputError" else []
        listed = ", ".join(f"`{member}`" for member in members if not member.startswith("_"))
        rows.append((f"`{name}`", inspect.getdoc(thing).splitlines()[0], listed))
    yield table(["Name", "Does", "Members"], rows)
