"""A schedule as it is typed: its tasks, links and calendars, and the dates of its plan.

Rules: Tasks and calendars
- A duration or a lag takes min, h, d or w. As in Project, "mo" is 20 working days, and "ed" is a
  day of 24 hours. "Months" and "years" have the calendar's average lengths, in whole days, and run
  through holidays. A lag in percent follows its predecessor in each trial.
- `Parent`, `Outline level` or indenting makes a summary, whose links apply to the tasks under it. A
  manual task keeps its `Start`. Otherwise `Start` and `Finish` are only checked. With `Include` no,
  a task's successors wait for its predecessors.
- A task that is as late as possible starts no earlier than planned in any trial. `Remaining`
  overrides `% complete`.
- On `Calendars`, weekdays such as "Mon-Sat" give the week, and dates give holidays. "7 days" and
  "24 hours" need no rows.
- A `Delay` is in its task's working days, and its size is independent of the risk's cost. Experts
  and mitigations change a risk's chance and cost, and not its delay. Its cost falls in the years of
  its WBS element.
- A row that names one task runs for that task. One with only a `Time-dependent` share runs for the
  whole schedule. `Indices` must reach the year of the P99 finish.
- An import knows a task by Project's Unique ID or P6's Activity ID, and takes an XER's largest
  project. It sets `Start date`, `Status date`, `Lag calendar` and `Out of sequence`, replaces the
  calendars that it wrote, and makes a task that has gone inactive. P6's "no later than" constraints
  are soft, and are left out. It stops if a cell names a task by an ID that passes to another.
- A plain sheet called Schedule is read only if it has `Predecessors`, or if `Start date` is given.
  There are no branches that depend on chance.
"""
