"""What the roll-up says, in sentences: how its ranges were read, and what to beware of."""

import math
from collections.abc import Iterator

from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.core.summary import Summary
from cmmc_xl.analyses.models.learning.model import item_names, read_items
from cmmc_xl.analyses.program.outside import findings as outside
from cmmc_xl.analyses.program.outside.model import read_record
from cmmc_xl.analyses.program.outside.schema import ALL, NONE, REFERENCE_CLASS
from cmmc_xl.analyses.program.rollup import cases
from cmmc_xl.analyses.program.rollup.coverage import likely_points
from cmmc_xl.analyses.program.rollup.results import total_of
from cmmc_xl.analyses.program.rollup.running import read_program
from cmmc_xl.analyses.program.rollup.systemic import is_wanted, systemic_risk
from cmmc_xl.analyses.program.wbs.closed import closed_through
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.taken import taken_estimates
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Field, Table

_HELD = "such 80% ranges held about 80% of the actual totals."
_HELD_BARE = "such 80% ranges held 78% of the totals, and the P80 73%."
_HELD_WITHOUT = (
    "Typed ranges with no systemic risk held only about half of finished projects' totals."
)


def bounds_sentences(inputs: Inputs) -> list[str]:
    sentences = [cases.how_ranges_were_read(inputs)]
    if absolute := cases.under_absolute_bounds(inputs):
        summary = Summary(total_of(inputs), inputs.setting(CONFIDENCE))
        budget = summary.words(absolute.percentile(summary.confidence))
        budget += summary.estimate.measure.in_prices
        also = cases.what_goes(summary.estimate, absolute)
        sentences.append(f"As absolute limits{also}, they give a budget of {budget}.")
    return [sentence for sentence in sentences if sentence]


def cautions(inputs: Inputs) -> list[str]:
    found, wbs = [], read_wbs(inputs)
    if wbs.links:
        from cmmc_xl.analyses.program.rollup import own_cells

        found += own_cells.cautions(inputs)
    if not read_program(inputs).varying:
        how = "in the WBS or on Added columns, or list their formulas' inputs on Uncertain cells"
        if wbs.records.grid.is_found:
            how = "on Uncertain cells"
        said = "Every cost is fixed, so this total shows no uncertainty."
        if systemic_risk(inputs):
            said = (
                "No cost has a range of its own, so this range rests only on how far actuals "
                f"strayed from estimates in {outside.sources(inputs)}."
            )
        found.append(f"{said} Give the rows ranges, {how}.")
    found += _about_lots(inputs)
    if read_record(inputs) and is_wanted(inputs) and not systemic_risk(inputs):
        found.append(f"Past estimates do not move this total. {systemic_sentence(inputs)}")
    return found


def _about_lots(inputs: Inputs) -> Iterator[str]:
    """Where a learning curve that a row takes does not fit a program under way."""
    taken, through = taken_estimates(inputs), closed_through(inputs)
    for name in sorted(taken.keys() & item_names(inputs)):
        item = read_items(inputs)[name]
        if through and (item.years[item.to_come] <= through).any():
            yield (
                f"{item.name} has a lot with no Actual in a closed year. It counts as still to "
                "come, and falls in the first open year."
            )


def evidence(inputs: Inputs) -> list[str]:
    found = [systemic_sentence(inputs), _track_record(inputs), *bounds_sentences(inputs)]
    return [" ".join(filter(None, found))]


def _track_record(inputs: Inputs) -> str:
    """That of totals like this one. A total that is mostly models' estimates has theirs."""
    systemic = systemic_risk(inputs)
    is_covered = systemic is not None and 2 * systemic.covered >= likely_points(inputs)[TOTAL]
    if not read_program(inputs).varying:
        return _as_tested(inputs, _HELD_BARE) if is_covered and not read_record(inputs) else ""
    if is_covered:
        return _as_tested(inputs, _HELD)
    is_plain = systemic is None or any(
        t.varies and t.bounds.are_absolute for t in cases.typed_ranges(inputs)
    )
    return _HELD_WITHOUT if is_plain and cases.how_ranges_were_read(inputs) else ""


def _as_tested(inputs: Inputs, held: str) -> str:
    if inputs.setting(REFERENCE_CLASS) in (None, ALL):
        return f"On 239 finished projects, {held}"
    return f"This class has no test of its own, but with no class, on 239 projects, {held}"


def systemic_sentence(inputs: Inputs) -> str:
    """What the total's systemic risk rests on and covers, or why it has none."""
    systemic, total = systemic_risk(inputs), total_of(inputs)
    if systemic is None:
        if inputs.setting(REFERENCE_CLASS) == NONE:
            return "There is no systemic risk, as Reference class is none."
        if total.plain_rerun:
            return "The only systemic risk is the schedule's, in the costs that grow with it."
        if not is_wanted(inputs):
            return "For a range from public projects, set Reference class to all."
        return (
            "There is no systemic risk, as every cost has absolute limits, is learned from "
            "actuals, or rests on the workbook's own draws."
        )
    said = f"Systemic risk comes from {outside.sources(inputs)}"
    if math.isclose(systemic.covered, likely_points(inputs)[TOTAL]):
        return f"{said}. It applies to the cost to go." if total.spent else f"{said}."
    if not systemic.covered:
        return f"{said}. It applies only to the risks."
    covered = Summary(total, inputs.setting(CONFIDENCE)).words(systemic.covered)
    covered += f" of costs{' to go' if total.spent else ''}{total.measure.in_prices}"
    return f"{said}. It applies to {covered}, and not to models, absolute limits or credits."


def systemic_table(inputs: Inputs) -> Table:
    fields = [
        Field("Reference class", "text"),
        Field("Past estimates", "count"),
        Field("Covered", help="The most likely cost of the rows that it applies to."),
        *(
            Field(f"Factor {header}", "ratio", help="What that part is multiplied by.")
            for header in ("P10", "P50", "P90")
        ),
        Field("Budget without", help="The total's percentile at Confidence, with none."),
    ]
    total, rows = total_of(inputs), []
    if (systemic := systemic_risk(inputs)) and (plain := total.without_systemic_risk):
        basis = [inputs.setting(REFERENCE_CLASS) or ALL, len(read_record(inputs)), systemic.covered]
        factors = systemic.factor.percentiles([0.1, 0.5, 0.9]).tolist()
        rows.append([*basis, *factors, plain.percentile(inputs.setting(CONFIDENCE))])
    return Table.by_rows("SystemicRisk", fields, rows)
