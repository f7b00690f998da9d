"""The roll-up's two sheets: the table of every row, and how far its assumptions move the total."""

from dataclasses import replace

from cmmc_xl.analyses.core import summary
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.money.prices import measure_of, priced_unit
from cmmc_xl.analyses.core.settings import CONFIDENCE, percentile_header
from cmmc_xl.analyses.program.marks.schema import UNCERTAIN
from cmmc_xl.analyses.program.outside.model import read_record
from cmmc_xl.analyses.program.rollup import MODEL, cases, findings, results, tie_out
from cmmc_xl.analyses.program.rollup.achieved import correlations_table
from cmmc_xl.analyses.program.rollup.funded import funded
from cmmc_xl.analyses.program.rollup.running import read_program, rolled_up
from cmmc_xl.analyses.program.rollup.years.budget import budget_of
from cmmc_xl.analyses.program.rollup.years.factors import has_then_year
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Block, Page, Rule, text


def read(inputs: Inputs) -> None:
    if read_program(inputs).pairs:
        rolled_up(inputs)  # Whether pairs are possible depends on what model rows share.
    funded(inputs, measure_of(inputs, read_wbs(inputs).unit))
    read_record(inputs)
    tie_out.tie_out(inputs)
    if read_wbs(inputs).links:
        from cmmc_xl.analyses.program.rollup.own_cells import watch

        watch(inputs)


def headline(inputs: Inputs) -> list[str]:
    ties = (
        [tie_out.sentence(inputs)] if tie_out.tie_out(inputs) or tie_out.own_reserve(inputs) else []
    )
    then_year = [budget_of(inputs)] if has_then_year(inputs) else []
    leading = [summary.Summary(each, inputs.setting(CONFIDENCE)).headline for each in then_year]
    return leading + summary.findings(inputs, MODEL) + ties


def pages(inputs: Inputs) -> list[Page]:
    found = [_every_row(inputs), _checks(inputs), _systemic_risk(inputs), _tie_out(inputs)]
    if inputs.has(UNCERTAIN) and read_wbs(inputs).records.grid.is_found:
        found.append(_inputs_drawn(inputs))  # With no output cell, no other page would show them.
    return found


def _inputs_drawn(inputs: Inputs) -> Page:
    from cmmc_xl.analyses.program.uncertain.shown import drawn_table

    table = replace(drawn_table(inputs), at="A6")
    note = "To have whole numbers or not, type yes or no under Whole number on Uncertain cells."
    title = "How the uncertain cells are drawn"
    return Page("Inputs drawn", title, note, [40, 26, 14, 30], [table], joins="Rollup checks")


def _unit(inputs: Inputs) -> str:
    return priced_unit(inputs, read_wbs(inputs).unit)


def _checks(inputs: Inputs) -> Page:
    blocks: list[Block] = [
        text("A6", "How much the meaning of Min and Max matters", "heading"),
        replace(cases.bounds_table(inputs), at="A7", rules=[Rule('=$A8="As read"', "chosen")]),
        text("A11", "How much the default correlation matters", "heading"),
        replace(cases.cases_table(inputs), at="A12", rules=[Rule('=$A13="As set"', "chosen")]),
        text("A17", "Rank correlations, requested and achieved", "heading"),
        replace(correlations_table(inputs), at="A18"),
    ]
    note = "The total under other assumptions, on the same random numbers."
    if unit := _unit(inputs):
        note += f" Amounts are in {unit}."
    widths = [36, 15, 15, 15, 15, 16, 42]
    return Page("Rollup checks", "Checks on the roll-up", note, widths, blocks)


def _systemic_risk(inputs: Inputs) -> Page:
    table = replace(findings.systemic_table(inputs), at="A6")
    note = findings.systemic_sentence(inputs)
    widths = [28, 16, 15, 15, 15, 15, 20]
    return Page("Systemic risk", "Systemic risk", note, widths, [table], joins="Rollup checks")


def _tie_out(inputs: Inputs) -> Page:
    table = replace(tie_out.table(inputs), at="A6")
    widths = [28, 16, 15, 16, 15, 14, 42]
    title = "Against the workbook's own total"
    return Page("Tie-out", title, tie_out.sentence(inputs), widths, [table], joins="Rollup checks")


def _every_row(inputs: Inputs) -> Page:
    rules = [Rule('=$A7="Total"', "chosen"), Rule('=$C7="sum"', "bold")]
    table = replace(results.rollup_table(inputs), at="A6", rules=rules)
    unit, level = _unit(inputs), percentile_header(inputs.setting(CONFIDENCE))
    note = (
        f"Allocated is each row's part of the {level} budget: its average cost when the total "
        "comes to that budget. Allocated amounts add up, and percentiles do not."
    )
    return Page(
        "Rollup",
        "Roll-up and allocation",
        f"In {unit}. {note}" if unit else note,
        table.widths,
        [table],
        frozen=True,
    )


REPORT = Report(read, pages, headline, findings.cautions)
