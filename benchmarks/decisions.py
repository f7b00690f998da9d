"""What decisions add to a refresh: `python -m benchmarks.decisions [WORD...]`.

A workbook is refreshed as it is, and then with ten options or with 100 priced mitigations. The
second may take 3 times as long. Times are as in `benchmarks.changes`.
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks import invented
from benchmarks.changes import seconds


def mitigations(rows):
    plain = invented.with_risks(invented.funding(rows, 1), 100)
    return plain, invented.with_mitigations(plain)


def options_on_rows(rows):
    plain = invented.funding(rows, 1)
    return plain, invented.with_options(plain, invented.changes_of_rows(plain["WBS"], 10))


def options_on_formulas(rows):
    plain = invented.simulation(rows, 1)
    return plain, invented.with_options(plain, ((f"Amount {n}", None, 1.0 + n) for n in range(10)))


def main(words: list[str]) -> None:
    print("| Workbook | By command | From Python |\n|---|---|---|")
    for build in (options_on_rows, options_on_formulas, mitigations):
        for size, rows in (("usual", 1), ("10× rows", 10)):
            name = f"{build.__name__.replace('_', ' ')}, {size}"
            if not all(word in name for word in words):
                continue
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                for path, frames in zip(("plain.xlsx", "full.xlsx"), build(rows), strict=True):
                    invented.write(Path(path), frames)
                pairs = [
                    (seconds(door, "plain.xlsx"), seconds(door, "full.xlsx"))
                    for door in ("command", "Python")
                ]
            cells = (f"{plain:.2f} s to {full:.2f} s: {full / plain:.1f}×" for plain, full in pairs)
            print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
