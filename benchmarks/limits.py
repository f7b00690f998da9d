"""The largest input of each kind: `python -m benchmarks.limits [WORD...]`.

None may take over 15 s or 1 GB. Each is a whole command, and its time is processor time. Words
choose the cases whose names hold them. It needs Linux.
"""

import itertools
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks import invented
from benchmarks.invented import Frames, rng
from benchmarks.organisations import organisation
from benchmarks.timing import cmmc
from cmmc_xl.analyses.core.choices import MAX_MITIGATIONS, MAX_MITIGATIONS_RERUN, MAX_OPTIONS
from cmmc_xl.analyses.models.cer.schema import MAX_DRIVERS, MAX_PROGRAMS
from cmmc_xl.analyses.models.cmmc.schema import MAX_PROJECTS
from cmmc_xl.analyses.panel.sending import MAX_QUESTIONS
from cmmc_xl.analyses.program.schema import MAX_LINKED
from cmmc_xl.analyses.program.tasks.schema import MAX_TASKS
from cmmc_xl.api import files
from cmmc_xl.engine.cmmc.streams import MAX_FACTORS
from cmmc_xl.engine.sampling import MAX_TRIALS

MOST_SECONDS, MOST_MEGABYTES = 15, 1_024
REFRESH = "refresh model.xlsx"


class Case(NamedTuple):
    inputs: Callable[[], Frames]
    command: str = REFRESH
    revised: bool = False
    """A baseline is kept first, and then an input is changed for each cause."""


def largest_wbs() -> Frames:
    codes = [f"{1 + i // 100}.{1 + i % 100:03}" for i in range(3_000)]
    return {"WBS": pd.DataFrame({"WBS": codes, **invented.ranges(len(codes))})}


def full_matrix() -> Frames:
    frames = largest_wbs()
    pairs = itertools.combinations(frames["WBS"]["WBS"][:MAX_LINKED], 2)
    return frames | {
        "Correlations": pd.DataFrame(pairs, columns=["A", "B"]).assign(Correlation=0.4)
    }


def cmmc_model(past: int, new: int, factors: int, experts: int = 4) -> Frames:
    t = organisation(rng, past, new, factors, experts)
    return dict(zip(invented.CMMC_TABLES, (*t[:3], t.new.drop(columns="Actual")), strict=True))


def small_whole_numbers() -> Frames:
    """Many such rows are by chance the sum of their neighbours, as a summary row would be."""
    frames = cmmc_model(MAX_PROJECTS, 5, 20)
    frames["Past projects"][["Size", "Actual"]] = rng.integers(1, 10, (MAX_PROJECTS, 2))
    return frames


def largest_cer() -> Frames:
    drivers = pd.DataFrame(rng.lognormal(4, 1, (2 * MAX_PROGRAMS, MAX_DRIVERS))).add_prefix(
        "Driver "
    )
    cost = (drivers**0.1).prod(axis=1) * rng.lognormal(0, 0.3, len(drivers))
    programs = drivers.assign(Program=[f"P{i}" for i in drivers.index])
    return {
        "CER data": programs.assign(Cost=cost)[:MAX_PROGRAMS],
        "CER inputs": programs[MAX_PROGRAMS:],
    }


def largest_study() -> Frames:
    return {"CER study": invented.study(10, 1)["CER study"].assign(Revealed=30)}


def most_options() -> Frames:
    frames = invented.funding(1, 1)
    return invented.with_options(frames, invented.changes_of_rows(frames["WBS"], MAX_OPTIONS))


def mitigated(frames: Frames, count: int) -> Frames:
    return invented.with_mitigations(invented.with_risks(frames, count))


def trials(count: int) -> Frames:
    return invented.settings(Trials=count)


CASES = {
    "WBS of 3,000 rows": Case(largest_wbs),
    "WBS, phased": Case(lambda: invented.phased(largest_wbs())),
    "WBS, with the basis": Case(largest_wbs, f"{REFRESH} --add basis"),
    "WBS, with Changes": Case(largest_wbs, revised=True),
    "WBS, with subtotals, risks and Changes": Case(lambda: invented.hierarchy(83, 1), revised=True),
    "WBS, with 300 rows all paired": Case(full_matrix),
    "Export of 1,500 rows": Case(lambda: invented.wbs(49, 1), "export model.xlsx trials.csv"),
    "WBS at the most trials": Case(lambda: invented.wbs(6, 1) | trials(MAX_TRIALS)),
    "2,000 past and 2,000 new projects": Case(lambda: cmmc_model(MAX_PROJECTS, MAX_PROJECTS, 20)),
    "2,000 past projects of small whole numbers": Case(small_whole_numbers),
    "CER of 2,000 programs and 20 drivers": Case(largest_cer),
    "CER study of 100,000 runs": Case(largest_study),
    "Outside view of 5,000 estimates": Case(lambda: invented.outside_view(250, 1)),
    "Learning curves, 20 items of 100 lots": Case(lambda: invented.lots(20, 50, 50)),
    "Learning curves, 500 items": Case(lambda: invented.lots(500, 3, 1)),
    "Learning curves at the most trials": Case(
        lambda: invented.lots(6, 5, 30) | trials(MAX_TRIALS)
    ),
    "Uncertain cells, 1,000 over 60 years": Case(lambda: invented.formulas(1_000, 60)),
    "Uncertain cells, with Changes": Case(lambda: invented.formulas(1_000, 60), revised=True),
    "WBS, with narrowing": Case(largest_wbs, f"{REFRESH} --add narrowing"),
    "WBS, as a deck": Case(largest_wbs, "deck model.xlsx new.pptx"),
    "50 options": Case(most_options),
    "500 mitigations": Case(lambda: mitigated(invented.funding(1, 1), MAX_MITIGATIONS)),
    "50 mitigations of delays": Case(
        lambda: invented.with_delays(mitigated(invented.schedule(1, 1), MAX_MITIGATIONS_RERUN))
    ),
    "Schedule of 10,000 tasks": Case(lambda: invented.schedule(MAX_TASKS // 100, 1)),
    "Earned value of 200 elements": Case(lambda: invented.earned(40, 1)),
    "Ranking of 1,000 candidates": Case(lambda: invented.ranking(50, 1)),
    "Forms with 12,000 questions": Case(
        lambda: cmmc_model(16, 5, MAX_FACTORS, MAX_QUESTIONS // MAX_FACTORS),
        "forms model.xlsx forms",
    ),
}


def prepare(case: Case) -> None:
    invented.write(path := Path("model.xlsx"), case.inputs())
    if case.revised:
        cmmc("baseline model.xlsx")
        files.changed(path, invented.revise)


def main(words: list[str]) -> int:
    print("| Input | Seconds | MB | |\n|---|---|---|---|")
    verdicts = []
    for name, case in CASES.items():
        if words and not any(word.casefold() in name.casefold() for word in words):
            continue
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            prepare(case)
            seconds, megabytes = cmmc(case.command)
        verdicts.append("too much" if seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES else "")
        print(f"| {name} | {seconds:.1f} | {megabytes:,.0f} | {verdicts[-1]} |", flush=True)
    return int(any(verdicts))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
