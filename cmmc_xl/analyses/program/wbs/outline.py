"""The WBS's rows and their hierarchy, before any estimate is read."""

from typing import NamedTuple

from cmmc_xl.analyses.core.experts.schema import ASK
from cmmc_xl.analyses.core.experts.topics import is_named_in_answers
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.core.ranges.schema import LIKELY
from cmmc_xl.analyses.program import schema
from cmmc_xl.analyses.program.wbs import fiscal_columns
from cmmc_xl.analyses.program.wbs.breakdown import Breakdown
from cmmc_xl.analyses.program.wbs.covered import check_covered_rows
from cmmc_xl.analyses.program.wbs.lines import ESTIMATE, WbsTable
from cmmc_xl.analyses.program.wbs.pruning import not_included, without_spare_copies
from cmmc_xl.analyses.program.wbs.rows import take_unit_from_title, unit_setting
from cmmc_xl.analyses.program.wbs.same_rows import SameRows, refuse_views_apart
from cmmc_xl.inputs.declare import NUMBER, Column
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import key, quote, shown


class WbsOutline(NamedTuple):
    sheet: WbsTable
    breakdown: Breakdown
    same_rows: SameRows


@once
def wbs_outline(inputs: Inputs) -> WbsOutline:
    same_rows = SameRows(inputs.table(schema.WBS))
    records = same_rows.records = without_spare_copies(same_rows.records)
    take_unit_from_title(inputs, records, LIKELY)
    totals = fiscal_columns.totals(inputs, records, LIKELY, unit_setting(inputs, records))
    asked = _asked(inputs, records)
    sheet = WbsTable(records, [*not_included(records)], totals, same_rows.amounts(), asked)
    if not any(map(records.has, ESTIMATE)) and not any(totals) and not asked:
        _ask_for_amounts(records)
        inputs.problems.raise_any()
    breakdown = Breakdown(sheet, table_before(inputs))
    check_covered_rows(inputs, records, breakdown.covered)
    entries = breakdown.elements.entries
    refuse_views_apart(records, {row: entries[c].parent for c, row in breakdown.estimates.items()})
    for line, same in same_rows.by_line.items():
        same.substitute_alike(line, (schema.CODE, schema.NAME, schema.PARENT))
    return WbsOutline(sheet, breakdown, same_rows)


@once
def table_before(inputs: Inputs) -> WbsTable | None:
    """A rerun that changes amounts overrides this, so that typed sums are still known as sums."""
    return None


def _asked(inputs: Inputs, records: Records) -> set[int]:
    """The rows that are left to the experts, and so are costs though they show none."""
    is_named = is_named_in_answers(inputs)
    columns = (map(shown, records.peek(column)) for column in (schema.CODE, schema.NAME, ASK))
    return {
        row
        for row, (code, name, ask) in enumerate(zip(*columns, strict=True))
        if key(ask) == "yes" or is_named(code, name, f"{code} {name}")
    }


def _ask_for_amounts(records: Records) -> None:
    columns = (
        Column(title, NUMBER, "") for title in (*records.other_headers(), schema.POINT.header)
    )
    numeric = [quote(column.header) for column in columns if any(records.numbers(column))]
    theirs = listing(numeric, joiner="or") or "that column"
    records.problems.add(
        records.where_header(),
        "No column is read as the rows' amounts.",
        f'Add a row to Sources with Table "WBS", Column "Most likely" and Your header {theirs}.',
    )
