"""The obscured-viewpoint study's sheets: the paper's experiment, and the sweep beyond it."""

from dataclasses import replace

from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.phrases import counted, figure
from cmmc_xl.analyses.core.settings import UNIT
from cmmc_xl.analyses.models.cer.study import charts, results
from cmmc_xl.analyses.models.cer.study.model import SWEEP_RUNS, StudyPlan, read_plan
from cmmc_xl.engine.cer.methods import RECOMMENDED
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Block, Page, Rule, text


def pages(inputs: Inputs) -> list[Page]:
    plan = read_plan(inputs)
    return [_study(plan, inputs.setting(UNIT)), _sweep(plan)] if plan else []


def headline(inputs: Inputs) -> list[str]:
    plan = read_plan(inputs)
    return [f"{plan.name}: {_finding(plan)}"] if plan else []


def _finding(plan: StudyPlan) -> str:
    study = plan.study
    best = study.winner(0)
    return (
        f"With {counted(plan.revealed, 'program')} in view, the {best} method comes nearest to the "
        f"true {figure(study.reference[0])}: typically within {study.typical_error(best):.1%}. "
        f"The recommended method is within {study.typical_error(RECOMMENDED):.1%}, and its 80% "
        f"range holds {results.hit_rate(study, RECOMMENDED):.0%} of outcomes."
    )


def _study(plan: StudyPlan, unit: str) -> Page:
    blocks: list[Block] = [
        text("A5:L6", _finding(plan), "paragraph", "finding"),
        replace(results.setup_table(plan), at="A7"),
        text("A10", "The estimates at the reference point", "heading"),
        replace(results.methods_table(plan), at="A11"),
        text("A22", "How often the row's method is nearer than the column's", "heading"),
        replace(
            results.wins_table(plan),
            at="A23",
            rules=[Rule("=AND(ISNUMBER(B24),B24>0.5)", "chosen", "B:J")],
        ),
        text("A60", "Share of runs by error; the largest errors are off the scale", "heading"),
    ]
    spans = ("A{}:C{}", "D{}:F{}", "G{}:I{}", "J{}:L{}")
    places = [span.format(top, top + 14) for top in (61, 76) for span in spans]
    drawn = [
        charts.fan_chart(plan, unit, "A34:F58"),
        charts.cdf_chart(plan, "G34:L58"),
        *charts.histograms(plan, places),
    ]
    note = (
        "In each run an analyst sees a few programs of the population, and estimates one in the "
        "middle of the range. The reference is the true CER there. A fit is indefensible "
        "if its slope has the wrong sign or is out of range, or its cost is not above zero."
    )
    title, widths = f"Obscured viewpoint: {plan.name}", [15, 10, 12, *[11] * 6, 14, 12, 11]
    return Page("Study", title, note, widths, blocks, drawn, landscape=False)


def _sweep(plan: StudyPlan) -> Page:
    errors, hits = results.errors_table(plan), results.hits_table(plan)
    least = Rule("=AND(ISNUMBER(C36),C36<MIN($C36:$J36)+1E-9)", "chosen", "C:J")
    blocks: list[Block] = [
        text("A5", "The method with the lowest typical error, by position in the range", "heading"),
        replace(results.winners_table(plan), at="A6"),
        text("A34", "Typical error. The lowest in each row is marked.", "heading"),
        replace(errors, at="A35", rules=[least]),
        text("A75", "How often the 80% range holds the outcome. Below 70% is marked.", "heading"),
        replace(hits, at="A76", rules=[Rule("=AND(ISNUMBER(C77),C77<0.7)", "warning", "C:K")]),
    ]
    drawn = [
        charts.sweep_chart(errors, "Typical error in the middle of the range", "A15:E32"),
        charts.sweep_chart(hits, "80% hit rate in the middle of the range", "F15:K32", top=1),
    ]
    note = (
        "The study again, for other numbers of programs revealed and other positions from the low "
        f"end of the range (0%) to the high end (100%), with {min(plan.runs, SWEEP_RUNS):,} runs "
        "each. An outcome is the true CER plus the noise of a program that stayed hidden."
    )
    title, widths = "Which method wins where", [10, *[14] * 5, *[11] * 4, 14]
    return Page("Study sweep", title, note, widths, blocks, drawn, landscape=False)


REPORT = Report(read_plan, pages, headline)
