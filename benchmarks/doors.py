"""Times every feature through every door that offers it: `python -m benchmarks.doors [WORD...]`.

Words choose features or doors, and "start-up" the NASA workbook and the examples. To compare that
with another release, name a folder that holds its source in the variable CMMC_RELEASE.

Each run is a process of its own, on fresh inputs. Times are processor time. A command's includes
start-up, and the other doors' leave out imports, which Python pays for once. A button runs against
LibreOffice, whose own time is not counted. It needs Linux.
"""

import os
import pickle
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, chdir
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.features import FEATURES, Feature
from benchmarks.invented import CMMC_TABLES, SIZES, write
from benchmarks.organisations import public
from benchmarks.timing import cmmc, run
from cmmc_xl.analyses import EXAMPLES
from tests.support.needs import ROOT, SHARED

INSIDE = "import sys; from benchmarks.doors import inside; inside(*sys.argv[1:])"
# The button refuses to pool the open workbook, as LibreOffice marks it unsaved.
PICKED = {"pool": ["other.xlsx", "third.xlsx"], "import": ["plan.xml"]}
# For the worksheet functions that take no table.
VALUES = {"amount": 100.0, "from_year": 2020.0, "to_year": 2030.0, "inflation": 0.02}
VALUES |= {"start_year": 2027.0, "years": 10.0, "units": 500.0, "first_unit": 100.0, "slope": 0.8}


def inside(name: str, door: str) -> None:
    from cmmc_xl import udfs, workflow
    from cmmc_xl.addin.functions import FUNCTIONS
    from cmmc_xl.hosts.file import FileHost
    from tests.support import calls, ribbon

    feature = FEATURES[name]
    with ExitStack() as stack:
        if door == "Python":
            steps = [(feature.python, [pickle.loads(Path("frames").read_bytes())])]
        elif door == "function":
            grids, steps = workflow.read(FileHost("model.xlsx")).grids, []
            tables = {name: calls.packed(grid) for name, grid in grids.items()}
            for function in (f for f in FUNCTIONS if f.name in feature.functions):
                given = [
                    tables.get(getattr(a.holds, "name", ""), VALUES.get(a.name))
                    for a in function.arguments
                ]
                steps.append((getattr(udfs, function.name), given))
        else:
            app = stack.enter_context(ribbon.excel())
            app.books.open(Path("model.xlsx").resolve()).sheets[0].range("A1").select()
            app.impl.picked = [Path(path).resolve() for path in PICKED.get(name, ["forms"])]
            app.impl.named = Path("new").resolve()
            steps = [(press, [app, feature.button])]
        start = time.process_time()
        for call, arguments in steps:
            call(*arguments)
        print("seconds", time.process_time() - start)


def press(app, button: str) -> None:
    from cmmc_xl.addin import listing
    from tests.support import ribbon

    message, host = ribbon.press(app, button)
    assert "did not finish" not in message, message
    if listing.subject(host.book):  # Outlining the whole workbook would add to the button's time.
        assert "CMMC_Problems" not in ribbon.outline(host).tables, ribbon.table(host, "Problems")


def prepare(name: str, feature: Feature, size: tuple[int, int]) -> None:
    frames = feature.inputs(*size)
    Path("frames").write_bytes(pickle.dumps(frames))
    write(Path("model.xlsx"), frames)
    if name == "pool":
        for path in PICKED[name]:
            write(Path(path), feature.inputs(*size))
    if feature.before:
        cmmc(feature.before)
    if feature.then:
        feature.then(Path("model.xlsx"), frames)


def measure(name: str, door: str, size: tuple[int, int]) -> str:
    feature = FEATURES[name]
    if not feature.comes_in(size):
        return ""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        prepare(name, feature, size)
        cost = cmmc(feature.command) if door == "command" else run(INSIDE, name, door)
        return f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB"


def start_up(repeats: int = 9) -> None:
    """Whole refreshes of the NASA workbook, against importing the usual libraries."""
    packages = [ROOT, *map(Path, filter(None, [os.environ.get("CMMC_RELEASE")]))]
    times = {(package, turn): [] for package in packages for turn in ("first", "again")}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        # Plain sheets, which every release can read.
        with pd.ExcelWriter("nasa.xlsx") as book:
            for name, frame in zip(CMMC_TABLES, public("nasa93"), strict=True):
                frame.to_excel(book, sheet_name=name, index=False)
        imports = []
        for _ in range(repeats):  # In turns, so that a busy machine slows all alike.
            imports.append(run("import pandas, scipy.stats, openpyxl").seconds)
            for (package, turn), seconds in times.items():
                if turn == "first":
                    shutil.copy("nasa.xlsx", "model.xlsx")
                seconds.append(cmmc("refresh model.xlsx", package).seconds)
    print(f"Importing pandas, scipy.stats and openpyxl: {median(imports):.2f} s")
    for (package, turn), seconds in times.items():
        print(f"NASA refresh, {turn}, by {package}: {median(seconds):.2f} s")


def examples() -> None:
    for name in EXAMPLES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            cmmc(f"new model.xlsx --example {name}")
            first, again = (cmmc("refresh model.xlsx").seconds for _ in range(2))
        print(f"The {name} example: {first:.2f} s, and {again:.2f} s again")


def main(words: list[str]) -> None:
    if not words or "start-up" in words:
        if SHARED.is_dir():
            start_up()
        examples()
    print("| Feature | Door |", " | ".join(SIZES), "|")
    for name, feature in FEATURES.items():
        offered = {"command": True, "Python": feature.python, "function": feature.functions}
        offered["button"] = shutil.which("soffice")
        doors = [door for door, there in offered.items() if there]
        features, chosen = set(words) - offered.keys(), set(words) & offered.keys()
        for door in doors if not features or name in features else ():
            if not chosen or door in chosen:
                cells = (measure(name, door, size) for size in SIZES.values())
                print(f"| {name} | {door} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
