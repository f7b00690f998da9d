"""A schedule's speed against other libraries: `python -m benchmarks.schedule [TASKS...]`.

It needs the `bench` extra. Each network is invented, with two predecessors and a range for each
task. Times are processor time for 16,384 trials, without imports. Ours includes reading a
DataFrame, correlation, systemic risk and criticality.
"""

import sys
import time
from datetime import date, timedelta

import numpy as np

from benchmarks import invented
from benchmarks.timing import run

TRIALS = 16_384


def ours(tasks):
    from cmmc_xl import Schedule

    frame = invented.task_table(tasks)
    return lambda: Schedule(frame, start_date="2027-01-04").table


def pmcontrols(tasks):
    from pmcontrols import pert

    rows = [dict(zip(("id", "a", "m", "b", "predecessors"), task, strict=True)) for task in tasks]
    return lambda: pert(rows, n_sim=TRIALS)


def trueppm(tasks):
    from trueppm_scheduler import Dependency, Project, Task, monte_carlo

    own = []
    for name, *days, _ in tasks:
        low, likely, high = map(timedelta, days)
        three = {"optimistic_duration": low, "most_likely_duration": likely}
        own.append(Task(name, name, likely, pessimistic_duration=high, **three))
    links = [Dependency(before, task[0]) for task in tasks for before in task[4]]
    project = Project("p", "p", date(2027, 1, 4), own, links)
    return lambda: monte_carlo(project, runs=TRIALS, seed=1)


def cost_core(tasks):
    from cost_core.schedule.jcl import Activity, Project, simulate

    own = []
    for name, low, likely, high, after in tasks:
        spread = {"type": "triangular", "left": low / likely, "mode": 1, "right": high / likely}
        own.append(Activity(name, likely, spread, after))
    return lambda: simulate(Project(own), TRIALS)


def measure(tool, count, seed):
    """The least of a few runs, each on a network of its own."""
    invented.rng = np.random.default_rng(seed)  # Every tool gets the same networks.
    tool(invented.network(20))()
    times = []
    for _ in range(5 if count < 1_000 else 1):
        work, start = tool(invented.network(count)), time.process_time()
        work()
        times.append(time.process_time() - start)
    print("seconds", min(times))


def main(counts):
    tools, seed = ("ours", "pmcontrols", "trueppm", "cost_core"), int(time.time())
    print(f"| Tasks | {' | '.join(tools)} |\n|---|---|---|---|---|")
    for count in counts:
        call = "import benchmarks.schedule as b; b.measure(b.{}, {}, {})"
        own, *others = (run(call.format(tool, count, seed)) for tool in tools)
        ratios = (f"{each.seconds / own.seconds:.1f}×" for each in others)
        print(
            f"| {count:,} | {own.seconds:.2f} s, {own.megabytes:.0f} MB |",
            " | ".join(ratios),
            "|",
            flush=True,
        )


if __name__ == "__main__":
    main([*map(int, sys.argv[1:])] or [100, 1_000, 5_000])
