"""A schedule as it is planned. Tasks are known by their places in its list."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from cmmc_xl.engine.schedule.calendars import WorkCalendar


class Constraint(Enum):
    START_NO_EARLIER = "Start no earlier than"
    FINISH_NO_EARLIER = "Finish no earlier than"
    START_NO_LATER = "Start no later than"
    FINISH_NO_LATER = "Finish no later than"
    MUST_START = "Must start on"
    MUST_FINISH = "Must finish on"
    LATE = "As late as possible"
    """Without delaying the project, as Microsoft Project means it."""
    NO_FREE_FLOAT = "Zero free float"
    """As late as it can be without delaying any successor, as Primavera means that."""

    @property
    def is_dated(self) -> bool:
        return self not in (Constraint.LATE, Constraint.NO_FREE_FLOAT)

    @property
    def is_on_finish(self) -> bool:
        return "finish" in self.value.lower()

    @property
    def is_floor(self) -> bool:
        return "earlier" in self.value or "Must" in self.value

    @property
    def is_hard(self) -> bool:
        """It holds the task back from slipping, whatever its predecessors do."""
        return "later" in self.value or "Must" in self.value


class Dependency(NamedTuple):
    source: int
    from_start: bool
    to_finish: bool
    lag: int
    """In working minutes of `calendar`."""
    calendar: WorkCalendar
    is_share: bool = False
    """The lag is a percentage of its source's duration."""


@dataclass
class Task:
    calendar: WorkCalendar
    duration: int = 0
    """The working minutes that are still to come."""
    links: Sequence[Dependency] = ()
    parent: int | None = None
    constraints: Mapping[Constraint, int] = field(default_factory=dict)
    """Each with its moment."""
    takes_time: bool = True
    """False for a milestone, which happens at the very moment that its links allow."""
    is_start: bool = False
    """It is a milestone that waits for the next working minute."""
    is_idle: bool = False
    """It only holds a place in the list: nothing waits for it, and it has no dates."""
    actual_start: int | None = None
    actual_finish: int | None = None
    resumes: int = 0
    """The moment before which what is left of it cannot start."""


@dataclass(frozen=True)
class Project:
    tasks: Sequence[Task]
    start: int
    status: int | None
    """The moment up to which progress is actual. No open work comes before it."""
    clock: WorkCalendar
    """That of all hours."""
    retains_logic: bool = True
    """What is left of a task that started out of sequence still waits for its predecessors."""

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """For each summary task."""
        found = defaultdict[int, list[int]](list)
        for place, task in enumerate(self.tasks):
            if task.parent is not None:
                found[task.parent].append(place)
        return dict(found)
