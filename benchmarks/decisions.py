"""What decisions add to a refresh: `python -m benchmarks.decisions [WORD...]`.

A workbook is refreshed as it is, and then with ten options or with 100 priced mitigations. The
second may take 3 times as long. Times are as in `benchmarks.changes`.
"""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import pandas as pd

from benchmarks import invented
from benchmarks.changes import seconds


def with_risks(frames, count=100):
    codes = frames["WBS"]["WBS"].to_numpy()
    names = [f"Risk {n}" for n in range(count)]
    falling = {"Risk": names, "WBS": invented.rng.choice(codes, count), "Probability": 0.3}
    return frames | {"Risks": pd.DataFrame(falling | invented.ranges(count))}


def mitigations(rows):
    plain = with_risks(invented.funding(rows, 1))
    risks = plain["Risks"]
    priced = {"Mitigation cost": risks["Most likely"] / 6, "Residual probability": 0.1}
    return plain, plain | {"Risks": risks.assign(**priced)}


def options(changes):
    rows = [(f"Option {n}", *change) for n, change in enumerate(changes)]
    return {"Options": pd.DataFrame(rows, columns=["Option", "Item", "Column", "Value"])}


def options_on_rows(rows):
    plain = invented.funding(rows, 1)
    wbs = plain["WBS"]
    ways = [
        ("Max", wbs["Max"] * 2),
        ("Include", ["no"] * 10),
        ("Start year", wbs["Start year"] + 1.0),
    ]
    changes = [(wbs["WBS"][n], ways[n % 3][0], ways[n % 3][1][n]) for n in range(10)]
    return plain, plain | options(changes)


def options_on_formulas(rows):
    plain = invented.simulation(rows, 1)
    return plain, plain | options((f"Amount {n}", None, 1.0 + n) for n in range(10))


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
