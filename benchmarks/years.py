"""What phasing adds to the refresh of 3,000 rows over 60 years: `python -m benchmarks.years`.

Each workbook is refreshed with no Base year, and then with one, ten closed years and a funding line
for its ten appropriations. Each refresh is a whole command.
"""

import random
import tempfile
from pathlib import Path

import xlsxwriter

from benchmarks.big_workbook import CMMC, run

ROWS, FIRST_YEAR, YEARS = 3_000, 2026, 60
APPROPRIATIONS = [f"Account {letter}" for letter in "ABCDEFGHIJ"]
HEADER = ["WBS", "Min", "Most likely", "Max", "Appropriation"]


def by_profile(rng, amount):
    years = rng.randint(1, 30)
    start = FIRST_YEAR + rng.randint(0, YEARS - years)
    return [start, years, rng.choice(["uniform", "Rayleigh", "bell"]), rng.randint(2015, 2026)]


def by_column(rng, amount):
    """Every one of the 180,000 cells has an amount of its own."""
    weights = [rng.random() for _ in range(YEARS)]
    return [amount * weight / sum(weights) for weight in weights]


LAYOUTS = {
    "Profiles and price years": (["Start year", "Years", "Profile", "Price year"], by_profile),
    "A column per year": ([f"FY{FIRST_YEAR + n}" for n in range(YEARS)], by_column),
}


def write(path, headers, phasing, base_year):
    rng, wbs = random.Random(1), [HEADER + headers]
    for n in range(ROWS):
        amount = rng.uniform(10, 1_000)
        figures = [0.8 * amount, amount, 1.5 * amount, rng.choice(APPROPRIATIONS)]
        wbs.append([f"{n // 100 + 1}.{n % 100 + 1}", *figures, *phasing(rng, amount)])
    if not base_year and "Price year" in headers:  # A price year needs a Base year.
        wbs = [row[:-1] for row in wbs]
    indices = [["Year", "Raw", "Weighted", "Appropriation"]]
    for name in APPROPRIATIONS if base_year else ():
        indices += [[2015 + n, 1.02**n, 1.02 ** (n + 1), name] for n in range(YEARS + 20)]
    sheets = {"WBS": wbs, "Indices": indices, "Settings": [["Setting", "Value"]]}
    sheets["Settings"].append(["Base year", base_year])
    if base_year:
        sheets["Settings"].append(["Actuals through", FIRST_YEAR + 9])
        years = range(FIRST_YEAR, FIRST_YEAR + YEARS)
        budgets = ([name, *[5_000] * YEARS] for name in APPROPRIATIONS)
        sheets["Funding line"] = [["Appropriation", *(f"FY{year}" for year in years)], *budgets]
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for down, row in enumerate(rows):
                sheet.write_row(down, 0, row)


def main():
    for name, layout in LAYOUTS.items():
        found = []
        for base_year in (None, FIRST_YEAR):
            with tempfile.TemporaryDirectory() as folder:
                write(path := Path(folder, "program.xlsx"), *layout, base_year)
                found.append(run(CMMC, "refresh", path))
        (plain, _, plain_memory), (phased, _, phased_memory) = found
        print(
            f"{name}: {plain:.1f} s to {phased:.1f} s of CPU ({phased / plain - 1:+.0%}), and "
            f"{plain_memory:.0f} MB to {phased_memory:.0f} MB "
            f"({phased_memory / plain_memory - 1:+.0%})"
        )


if __name__ == "__main__":
    main()
