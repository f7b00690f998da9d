"""What is wrong with the input, where it is, and what to do about it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cmmc_xl.cells.addresses import Area


@dataclass(frozen=True)
class Problem:
    """One fault in the input.

    `where` is a cell, or words for a place that has no address (a file, a DataFrame's row).
    """

    where: Area | str
    cause: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.where}: {self.cause} {self.remedy}"


class InputError(ValueError):
    """Every problem that was found in the input. Nothing has been written.

    Parameters
    ----------
    problems : iterable of Problem
        Each has a place (`where`), a `cause` and a `remedy`. They are kept in `problems`.

    Examples
    --------
    >>> import cmmc_xl, pandas as pd
    >>> try:
    ...     cmmc_xl.Rollup(pd.DataFrame({"WBS": ["1"], "Most likely": ["many"]}))
    ... except cmmc_xl.InputError as error:
    ...     print(error.problems[0].cause)
    "many" is not a number.
    """

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refusal(where: Area | str, cause: str, remedy: str) -> InputError:
    """The error for a single problem that stops all further work."""
    return InputError([Problem(where, cause, remedy)])


def in_file(path: Path, problems: Iterable[Problem]) -> Iterator[Problem]:
    """The problems of one of several workbooks, each with its file's name before its place."""
    for problem in problems:
        is_named = str(problem.where).startswith(str(path))
        yield problem if is_named else replace(problem, where=f"{path}: {problem.where}")


def first_few(names: Sequence[str], most: int) -> str:
    """Names for a message, cut short after `most` of them: "A1, A2 and 5 more"."""
    listed = ", ".join(names[:most])
    return f"{listed} and {len(names) - most:,} more" if len(names) > most else listed


class Problems:
    """Collects problems, so that the user sees them all at once and each only once."""

    def __init__(self) -> None:
        self.found: dict[Problem, None] = {}

    def add(self, where: Area | str, cause: str, remedy: str) -> None:
        self.found[Problem(where, cause, remedy)] = None

    def extend(self, problems: Iterable[Problem]) -> None:
        self.found |= dict.fromkeys(problems)

    def raise_any(self) -> None:
        if self.found:
            raise InputError(self.found)
