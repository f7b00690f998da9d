"""The `cmmc` command. Each subcommand imports what it needs, as start-up is most of the wait."""

import argparse
import atexit
import gc
import glob
import importlib.util
import io
import itertools
import json
import os
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cmmc_xl.cells.problems import InputError
from cmmc_xl.cells.values import Formula
from cmmc_xl.ticker import QUIET_SECONDS, ticking
from cmmc_xl.version import __version__

if TYPE_CHECKING:
    from cmmc_xl.analyses.core.family import Template
    from cmmc_xl.workflow import Refreshed

MOST_PROBLEMS = 200


def _say(*lines: object) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def _expanded(patterns: Sequence[str]) -> list[Path]:
    """Windows leaves wildcards to the program. Excel's lock files match them too."""
    paths: list[Path] = []
    for pattern in patterns:
        # Only * and ? are wildcards: brackets are common in the names of downloaded files.
        wild = pattern.replace("[", "[[]")
        matches = [] if Path(pattern).exists() else sorted(glob.glob(wild))  # noqa: PTH207
        paths += map(Path, matches or [pattern])
    return list(dict.fromkeys(p for p in paths if not p.name.startswith("~$"))) or paths


def _template(args: argparse.Namespace) -> "Template":
    from cmmc_xl.analyses import EXAMPLES, TEMPLATES

    templates, name = (EXAMPLES, args.example) if args.example else (TEMPLATES, args.template)
    if name.lower() not in templates:
        args.parser.error(f"there is no {name!r}; choose from {', '.join(templates)}")
    template: Template = templates[name.lower()]
    return template


def _demo(args: argparse.Namespace) -> None:
    from cmmc_xl.analyses import EXAMPLES
    from cmmc_xl.api import files

    names = (Path(f"cmmc-demo{f'-{n}' if n > 1 else ''}.xlsx") for n in itertools.count(1))
    path = args.file or next(name for name in names if not name.exists())
    files.create(path, EXAMPLES["effort"])
    print(*files.refreshed(path).headline, f"Open {path} and see its Brief sheet.", sep="\n")


def _new(args: argparse.Namespace) -> None:
    from cmmc_xl.api import files

    files.create(args.file, _template(args))
    print(f"Wrote {args.file}. Its Start sheet says what to do.")


def _attach(args: argparse.Namespace) -> None:
    from cmmc_xl import workflow
    from cmmc_xl.api import files

    template = _template(args)
    sheets = files.changed(args.file, lambda host: workflow.attach(host, template), args.out)
    print(f"Added {', '.join(sheets)}." if sheets else "The workbook has these sheets already.")


def _start(args: argparse.Namespace) -> None:
    from cmmc_xl.api import files
    from cmmc_xl.workflow.own_total import start

    result = files.changed(args.file, lambda host: start(host, args.total, args.progress), args.out)
    if args.json:
        _say(*result.notices)
        print(json.dumps(_records(result), default=_shown))
    else:
        print(*result.headline, f"Open {args.out or args.file} and see its Brief sheet.", sep="\n")


def _records(result: "Refreshed") -> dict[str, Any]:
    return {name: table.records() for name, table in result.tables.items()}


def _add_sheet(args: argparse.Namespace) -> None:
    from cmmc_xl import workflow
    from cmmc_xl.api import files

    print(*files.changed(args.file, lambda host: workflow.add_sheet(host, args.table)), sep="\n")


def _import_schedule(args: argparse.Namespace) -> None:
    from cmmc_xl.api import files
    from cmmc_xl.workflow.importing import import_schedule

    print(*files.changed(args.file, lambda host: import_schedule(host, args.schedule)), sep="\n")


def _check(args: argparse.Namespace) -> None:
    from cmmc_xl import workflow
    from cmmc_xl.analyses.reports import record
    from cmmc_xl.hosts.file import FileHost

    with FileHost(args.file) as host:
        inputs, analyses = workflow.check(host)
        print(*record.inputs_read_lines(inputs), *record.inputs_headline(inputs), sep="\n")
    print(f"No problems. A refresh will run: {', '.join(a.name for a in analyses)}.")


def _refresh(args: argparse.Namespace) -> int:
    paths = _expanded(args.files)
    many = len(paths) > 1
    if many and args.out:
        args.parser.error("--out takes one workbook")

    def one(path: Path) -> None:
        from cmmc_xl.api import files

        result = files.refreshed(path, args.out, args.add, args.redraw, args.progress)
        if args.json or many:
            _say(*result.notices)
        if args.json:
            tables = _records(result)
            print(json.dumps({"File": str(path)} | tables if many else tables, default=_shown))
        elif not many:
            print(*result.headline, f"Refreshed {args.out or path}.", sep="\n")

    failed = []
    for number, path in enumerate(paths, 1):
        if many:
            _say(f"[{number}/{len(paths)}] {path}")
        if _guarded(one, path):
            failed.append(str(path))
    if many:
        _say(f"Refreshed {len(paths) - len(failed)} of {len(paths)} workbooks.")
        _say(*(f"Failed, and left unchanged: {path}" for path in failed))
    return 1 if failed else 0


def _shown(formula: Formula) -> object:
    return formula.value


def _forms(args: argparse.Namespace) -> None:
    from cmmc_xl.hosts.file import FileHost
    from cmmc_xl.workflow.workshop import forms

    with FileHost(args.file) as host:
        print(*(f"Wrote {path}." for path in forms(host, args.folder)), sep="\n")


def _collect(args: argparse.Namespace) -> None:
    from cmmc_xl.api import files
    from cmmc_xl.workflow.collecting import collect

    print(*files.changed(args.file, lambda host: collect(host, _expanded(args.forms))), sep="\n")


def _choose(args: argparse.Namespace) -> None:
    from cmmc_xl.api import files
    from cmmc_xl.workflow.workshop import choose

    print(*files.changed(args.file, choose), sep="\n")


def _baseline(args: argparse.Namespace) -> None:
    from cmmc_xl.api import files
    from cmmc_xl.workflow.review import baseline

    name = files.changed(args.file, lambda host: baseline(host, args.name))
    print(f"Kept today's inputs as {name}. Each refresh now explains what has moved.")


def _export(args: argparse.Namespace) -> None:
    from cmmc_xl.hosts.file import FileHost
    from cmmc_xl.workflow.review import export_trials

    with FileHost(args.file) as host:
        print(f"Wrote {export_trials(host, args.csv):,} trials to {args.csv}.")


def _deck(args: argparse.Namespace) -> None:
    from cmmc_xl.api import files

    titles = files.deck(args.file, args.pptx, args.template)
    lines = (f"{number}. {title}" for number, title in enumerate(titles, 1))
    print(*lines, f"Wrote {args.pptx}.", sep="\n")


def _pool(args: argparse.Namespace) -> None:
    from cmmc_xl.workflow.pool import pool

    print(
        *pool(_expanded(args.files), args.out, args.progress).headline,
        f"Wrote {args.out}.",
        sep="\n",
    )


def _install(args: argparse.Namespace) -> None:
    from cmmc_xl import addin

    print(addin.install(args.to))


def _uninstall(args: argparse.Namespace) -> None:
    from cmmc_xl import addin

    print(addin.uninstall())


def _doctor(args: argparse.Namespace) -> int:
    from cmmc_xl import addin

    findings = addin.doctor()
    print(*findings, sep="\n")
    return 0 if all(finding.ok for finding in findings) else 1


def parsers() -> list[argparse.ArgumentParser]:
    """The whole command's, and then each subcommand's."""
    main = argparse.ArgumentParser(
        prog="cmmc", description="Cost estimates in Excel workbooks. Start with: cmmc demo"
    )
    main.add_argument("--version", action="version", version=f"cmmc {__version__}")
    commands = main.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: Callable[[Any], int | None], text: str, file: bool = True) -> Any:
        sub = commands.add_parser(name, help=text, description=text)
        sub.set_defaults(run=run, parser=sub)
        if file:
            sub.add_argument("file", metavar="FILE", type=Path)
        return sub

    def out(
        sub: Any, text: str = "write a new file, and leave the original alone", **more: Any
    ) -> None:
        sub.add_argument("--out", metavar="FILE", type=Path, help=text, **more)

    def templates(sub: Any) -> Any:
        group = sub.add_mutually_exclusive_group()
        group.add_argument("--example", metavar="NAME", help="effort, defects, cer, program, ...")
        group.add_argument(
            "--template", metavar="NAME", default="effort", help="a blank one (default: effort)"
        )
        return sub

    demo = command("demo", _demo, "Write the worked example and refresh it.", file=False)
    demo.add_argument("file", metavar="FILE", type=Path, nargs="?")
    start = command("start", _start, "Find a workbook's own total, add our sheets and refresh.")
    start.add_argument("--total", metavar="CELL", help="such as Summary!F40, or a defined name")
    out(start)
    start.add_argument("--json", action="store_true", help="print the result tables")
    templates(command("new", _new, "Write a blank template or an example."))
    out(templates(command("attach", _attach, "Add the input sheets to an existing workbook.")))
    sheet = command("add-sheet", _add_sheet, "Add the sheet of one input table.")
    sheet.add_argument("table", metavar="TABLE", help="such as Risks, Indices or Sources")
    plan = command("import-schedule", _import_schedule, "Read a Project XML or a Primavera XER.")
    plan.add_argument("schedule", metavar="SCHEDULE", type=Path)
    command("check", _check, "List every problem in a workbook, and write nothing.")
    refresh = command("refresh", _refresh, "Read workbooks and write their results.", file=False)
    refresh.add_argument("files", metavar="FILE", nargs="+")
    out(refresh)
    refresh.add_argument("--json", action="store_true", help="print the result tables")
    refresh.add_argument(
        "--add", metavar="REPORT", action="append", default=[], help="add a further report"
    )
    refresh.add_argument(
        "--redraw",
        action="store_true",
        help="redraw the result sheets, except those that hold your own work",
    )
    command("choose", _choose, "Copy the chosen rows of Ranking into Factors.")
    forms = command("forms", _forms, "Write a form for each expert to fill in.")
    forms.add_argument("folder", metavar="DIR", type=Path)
    collect = command("collect", _collect, "Merge returned forms into Elicitation.")
    collect.add_argument("forms", metavar="FORM", nargs="+", help="a form, or a folder of them")
    keep = command("baseline", _baseline, "Keep today's inputs, to explain later changes against.")
    keep.add_argument("--name", default="", help="such as PDR (default: a number)")
    export = command("export", _export, "Write the trials to a CSV file, for other models.")
    export.add_argument("csv", metavar="CSV", type=Path)
    deck = command("deck", _deck, "Write slides for a board, and leave the workbook alone.")
    deck.add_argument("pptx", metavar="OUT.pptx", type=Path)
    deck.add_argument("--template", metavar="OFFICE.pptx", type=Path, help="your office's look")
    pool = command("pool", _pool, "Study the backtests of several models together.", file=False)
    pool.add_argument("files", metavar="FILE", nargs="+")
    out(pool, "the new workbook", required=True)
    install = command("install", _install, "Add the CMMC tab to Excel.", file=False)
    install.add_argument("--to", metavar="FILE", type=Path, help="only write the .xlam here")
    command("uninstall", _uninstall, "Remove the CMMC tab from Excel.", file=False)
    command("doctor", _doctor, "Check the add-in's setup, and say what to fix.", file=False)
    return [main, *commands.choices.values()]


def _guarded(run: Callable[[Any], int | None], argument: object) -> int:
    """The exit status, with any failure put in words."""
    try:
        return run(argument) or 0
    except InputError as error:
        _say(*error.problems[:MOST_PROBLEMS])
        if (more := len(error.problems) - MOST_PROBLEMS) > 0:
            _say(f"... and {more:,} more problems.")
    except OSError as error:
        _say(f"{error.filename or 'cmmc'}: {error.strerror or error}.")
    except Exception as error:
        if os.environ.get("CMMC_DEBUG"):
            raise
        _say(f"cmmc failed, through no fault of yours, and changed nothing: {error!r}")
        _say("Set CMMC_DEBUG=1 and run it again for details to report.")
    return 1


def _start_quickly() -> None:
    """Settings for the whole process, which the Python API therefore leaves alone."""
    # Our matrices are small: BLAS threads only add start-up, and stall when a core is busy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most of a command's objects last until it ends, so searching them for garbage is a waste.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # SciPy imports these two and uses neither. They are a tenth of a refresh, unless lazy.
    for name in ("f2py", "testing"):
        spec = importlib.util.find_spec(f"numpy.{name}")
        if spec and spec.loader and spec.name not in sys.modules:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(sys.modules["numpy"], name, module)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name must not break a Windows pipe.
    args = parsers()[0].parse_args(argv)
    _start_quickly()
    try:
        # A caller in Python has its own streams, and expects only results on them.
        with ticking(QUIET_SECONDS if argv is None else threading.TIMEOUT_MAX) as args.progress:
            return _guarded(args.run, args)
    except KeyboardInterrupt:
        _say("Stopped.")
        return 130
