"""Choosing factors: the candidates' mean ranks, and how far the experts agree on them."""

import math
import re
from dataclasses import dataclass

import numpy as np

from cmmc_xl.analyses.core.experts.names import roster_name
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.plots import MOST_BARS, bars
from cmmc_xl.analyses.panel.schema import AFFECTS, RANKING, rank_column
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.concordance import completed, concordance
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import is_blank, key, quote
from cmmc_xl.pages.page import Axis, Field, Page, Table

_NO_EXPERT = re.compile(
    r"(mean|average|avg|median|sum|total|overall)(of)?(ranks?)?|notes|comments?|#|id"
)
_SIGNIFICANT = 0.05
_STRENGTHS = ((0.7, "Strong"), (0.5, "Moderate"), (0, "Weak"))


@dataclass(frozen=True)
class Ranking:
    """The candidates that affect one thing, of those that somebody ranked."""

    affects: str
    candidates: list[str]
    given: Floats
    """A row per expert who ranked any. NaN is a blank."""


def rankers(records: Records) -> list[str]:
    """The experts whose columns hold anything."""
    headers = (
        header for header in records.other_headers() if not _NO_EXPERT.fullmatch(key(header))
    )
    return [h for h in headers if not all(map(is_blank, records.cells(rank_column(h))))]


def header_of(inputs: Inputs, records: Records, expert: str) -> str:
    """That of an expert's column, which may be another spelling of their name."""
    theirs = (h for h in records.other_headers() if key(roster_name(inputs, h)) == key(expert))
    return next(theirs, expert)


def _refuse_twins(inputs: Inputs, records: Records) -> None:
    firsts: dict[str, str] = {}
    for header in rankers(records):
        if (first := firsts.setdefault(key(roster_name(inputs, header)), header)) != header:
            cause = f"By the roster this is {quote(first)}, who would then count twice."
            inputs.problems.add(
                records.where_header(rank_column(header)), cause, "Keep one column."
            )


@once
def read(inputs: Inputs) -> list[Ranking]:
    records = inputs.table(RANKING)
    names, affects = records.names(), [a or "Effort" for a in records.column(AFFECTS)]
    columns = [records.column(rank_column(expert)) for expert in rankers(records)]
    _refuse_twins(inputs, records)
    for header in records.other_headers():  # Reading it makes a first rank trip the stale banner.
        records.cells(rank_column(header))
    inputs.problems.raise_any()
    given, rankings = np.array(columns, float).reshape(-1, len(names)), []
    for group in dict.fromkeys(affects):
        ranked = ~np.isnan(given) & (np.array(affects) == group)
        if rows := np.flatnonzero(ranked.any(axis=0)).tolist():
            theirs = given[ranked.any(axis=1)][:, rows]
            rankings.append(Ranking(group, [names[row] for row in rows], theirs))
    return rankings


def _verdict(w: float, p: float) -> str:
    if math.isnan(w):
        return "It takes two experts, and candidates that they tell apart."
    if p > _SIGNIFICANT:
        return "Could be chance: discuss, and rank again."
    return next(word for least, word in _STRENGTHS if w >= least) + " agreement, beyond chance."


def concordance_table(inputs: Inputs) -> Table:
    fields = [
        Field("Agreement", "wrap"),
        Field("Affects", "text"),
        Field("Experts", "count"),
        Field("Candidates", "count"),
        Field("W", "ratio", help="Kendall's W: 0 is no agreement, and 1 is one shared order."),
        Field("Chi-square", "ratio", help="With one degree of freedom fewer than candidates."),
        Field("p", "p", help="The chance of so much agreement among experts who rank at random."),
    ]
    tests = [(ranking, concordance(completed(ranking.given))) for ranking in read(inputs)]
    rows = [(_verdict(test.w, test.p), c.affects, *c.given.shape, *test) for c, test in tests]
    return Table.by_rows("Concordance", fields, rows, at="A6")


def mean_ranks_table(inputs: Inputs) -> Table:
    fields = [
        Field("Candidate", "text"),
        Field("Affects", "text"),
        Field("Place", "count"),
        Field("Mean rank", "ratio"),
        Field("Best", "general", help="The best rank that an expert gave it."),
        Field("Worst", "general", help="The worst rank that an expert gave it."),
        Field("Ranked by", "count", help="The experts who did not leave it blank."),
    ]
    rows = []
    for ranking in read(inputs):
        ranks = completed(ranking.given)
        means, voters = ranks.mean(axis=0), (~np.isnan(ranking.given)).sum(axis=0)
        columns = (
            np.sort(means).searchsorted(means) + 1,
            means,
            ranks.min(0),
            ranks.max(0),
            voters,
        )
        for _, name, i in sorted(zip(means, ranking.candidates, range(len(means)), strict=True)):
            rows.append([name, ranking.affects, *(column[i] for column in columns)])
    return Table.by_rows("MeanRanks", fields, rows, at="A30")


def pages(inputs: Inputs) -> list[Page]:
    table, rankings = mean_ranks_table(inputs), len(read(inputs))
    leaders = [row for row in table.records() if row["Place"] <= MOST_BARS // rankings]  # type: ignore[operator]
    rows = [(str(row["Candidate"]), row["Mean rank"]) for row in leaders[:MOST_BARS]]
    axis = Axis("Mean rank (1 matters most)", options={"min": 0})
    chart = bars("Leaders", "The leading candidates", "A11:G28", axis, rows, "0.0")
    note = (
        "An expert's blanks tie for last place, and candidates that nobody ranked are left out. "
        'To keep a candidate, type yes under Chosen on Ranking, and use "Choose factors".'
        if rankings
        else "Nobody has ranked yet. On Ranking, give each expert a column of ranks, and refresh."
    )
    blocks = [concordance_table(inputs), table]
    widths = [44, 12, 10, 12, 10, 12, 11]
    return [Page("Factor ranks", "Factor ranks", note, widths, blocks, [chart], landscape=False)]


def headline(inputs: Inputs) -> list[str]:
    return [
        f"Ranking ({row['Affects']}): W = {row['W']:.2f}. {row['Agreement']}"
        for row in concordance_table(inputs).records()
        if isinstance(row["W"], float)
    ]


REPORT = Report(read, pages, headline)
