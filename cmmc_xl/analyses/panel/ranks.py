"""The ranks on returned forms, as cells for the experts' columns of Ranking."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cmmc_xl.analyses.core.experts.names import roster_names
from cmmc_xl.analyses.core.experts.schema import OTHER_NAMES, ROSTER
from cmmc_xl.analyses.core.phrases import counted, listing
from cmmc_xl.analyses.panel.log import Fingerprint, fingerprint, log_rows, logged, rounds_ranked
from cmmc_xl.analyses.panel.ranking import header_of
from cmmc_xl.analyses.panel.returns import Returned
from cmmc_xl.analyses.panel.schema import LOG, RANK, rank_column
from cmmc_xl.cells.values import Value
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records, parse
from cmmc_xl.inputs.typed import BadValue, key, quote, shown

_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)$", re.I)


class NewRanks(NamedTuple):
    report: list[str]
    header: str = ""
    by_line: Mapping[int, Value] = {}
    log: Sequence[dict[str, Value]] = ()


def new_ranks(inputs: Inputs, records: Records, forms: Sequence[Returned]) -> Iterator[NewRanks]:
    """For each expert. The form of their latest round replaces all the ranks that they had."""
    by_expert = defaultdict[str, list[Returned]](list)
    for form in (form for form in forms if form.ranks):
        by_expert[key(form.expert)].append(form)
    for expert, own in by_expert.items():
        number = max(rounds_ranked(inputs).get(expert, 0), *(form.round for form in own))
        latest = {_mark(form): form for form in own if form.round == number}
        fresh = [form for mark, form in latest.items() if mark not in logged(inputs)]
        if roster_names(inputs) and expert not in roster_names(inputs):
            why = f"they are not on the {ROSTER.name}. Add them, or this to {OTHER_NAMES.header}."
        elif not latest:
            why = f"those of round {number} still count."
        elif not fresh:
            why = f"this form was collected before. To take it afresh, delete it from {LOG.name}."
        elif len(fresh) > 1:
            files = listing([form.file.name for form in fresh], 3)
            why = f"{files} differ. Collect the one that counts by itself."
        else:
            yield _taken(inputs, records, fresh[0])
            continue
        yield NewRanks([f"{own[0].expert}'s ranks were not taken, as {why}"])


def _mark(form: Returned) -> Fingerprint:
    return fingerprint(form.expert, form.round, [(key(r.candidate), r.cell) for r in form.ranks])


def _taken(inputs: Inputs, records: Records, form: Returned) -> NewRanks:
    header = header_of(inputs, records, form.expert)
    lines = dict(zip(map(key, records.names()), records.lines, strict=True))
    earlier = zip(records.lines, records.numbers(rank_column(header)), strict=True)
    by_line: dict[int, Value] = {line: None for line, rank in earlier if rank is not None}
    notes = []
    for rank in form.ranks:
        if (line := lines.get(key(rank.candidate))) is None:
            notes.append(f"  {rank.where}: {quote(rank.candidate)} is not a candidate.")
            continue
        try:
            by_line[line] = parse(RANK, _ORDINAL.sub("", shown(rank.cell)))
        except BadValue as bad:  # A blank would tie for last, so a refresh must stop at this.
            by_line[line] = shown(rank.cell)
            notes.append(f"  {rank.where}: {bad.cause} Correct it on Ranking.")
    taken = counted(len(form.ranks) - len(notes), "rank")
    log = log_rows(form, [_mark(form)], len(form.ranks))
    return NewRanks([f"{form.expert}: {taken} added.", *notes], header, by_line, log)
