"""The migration from formats 1 and 2, in which each model's sheet had a summary of its own.

Users' formulas may point at those tiles. So such a sheet is still filled, from the one summary.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.estimate import chance_of_all
from cmmc_xl.analyses.core.model import Model
from cmmc_xl.analyses.core.subjects import focus_of
from cmmc_xl.analyses.core.summary import Summary, Tile, summary_of
from cmmc_xl.analyses.models import cer, cmmc, learning
from cmmc_xl.analyses.models.learning.forecast import forecast_of
from cmmc_xl.analyses.models.learning.model import read_items
from cmmc_xl.analyses.program import funding, rollup, uncertain
from cmmc_xl.analyses.program.rollup.findings import bounds_sentences
from cmmc_xl.analyses.program.rollup.results import total_of
from cmmc_xl.analyses.program.rollup.years.factors import has_then_year
from cmmc_xl.analyses.program.simulation.findings import budgets_finding
from cmmc_xl.analyses.reports.selection import all_cautions
from cmmc_xl.engine.arrays import ratio
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key
from cmmc_xl.pages.page import Axis, Block, Cells, Chart, Page, text

_AT = "A1"
"""An earlier sheet has its own places for these."""


def with_earlier(inputs: Inputs, page: Page) -> Page:
    """The page, with its `earlier` form if it had a summary."""
    if page.sheet == "Brief":
        return replace(page, earlier=_with_tie_out_in_evidence(page.earlier or page))
    if page.sheet == "Outside view":
        cautions = text(_AT, " ".join(all_cautions(inputs)) or "None.", name="cautions")
        return replace(page, earlier=replace(page, blocks=[*page.blocks, cautions]))
    if page.sheet not in _EARLIER:
        return page
    model, extend = _EARLIER[page.sheet]
    if model is funding.MODEL and not has_then_year(inputs):
        model = rollup.MODEL
    subject = focus_of(inputs, model)
    if subject is None:
        return page
    return replace(page, earlier=extend(inputs, page, summary_of(inputs, subject)))


def _with_tie_out_in_evidence(page: Page) -> Page:
    """An earlier Brief has no line for it."""
    named = {block.name: block for block in page.blocks if isinstance(block, Cells)}
    words = [str(named[name].rows[0][0] or "") for name in ("tieOut", "evidence")]
    evidence = replace(named["evidence"], rows=[[" ".join(words).strip()]])
    others = [block for block in page.blocks if block.name not in ("tieOut", "evidence")]
    return replace(page, blocks=[*others, evidence])


def _cautions(inputs: Inputs, summary: Summary) -> str:
    """Its estimate's own come first."""
    return " ".join(dict.fromkeys([*summary.estimate.cautions(), *all_cautions(inputs)]))


def _extended(page: Page, tiles: Sequence[Tile], texts: dict[str, str], *charts: Chart) -> Page:
    blocks: list[Block] = [text(_AT, words or None, name=name) for name, words in texts.items()]
    blocks += [block for block in page.blocks if block.name not in texts]
    if tiles:
        blocks.append(plots.tiles(tiles, _AT))
    return replace(page, blocks=blocks, charts=[*page.charts, *charts])


def _program(inputs: Inputs, page: Page, summary: Summary) -> Page:
    budget, point, reserve, within, *others = summary.tiles
    tiles = [budget, point, within._replace(label="Its percentile"), *others, reserve]
    cautions = _cautions(inputs, summary) or "none."
    texts = {"reading": " ".join(bounds_sentences(inputs)), "cautions": f"Cautions: {cautions}"}
    curve = plots.s_curve(summary, _AT, "RollupCurve", "Rollup", "Total")
    page = _extended(page, tiles, texts, curve, _tenths(summary))
    return replace(page, title="Program total", note=summary.finding)


def _tenths(summary: Summary) -> Chart:
    """That sheet's legend names each row's mean in its best and in its worst tenth of trials."""
    drivers = []
    for driver, _ in summary.drivers:
        ordered = np.sort(np.asarray(driver.effect))
        tenth = len(ordered) // 10
        best, worst = (
            float(end.mean() - ordered.mean()) for end in (ordered[:tenth], ordered[-tenth:])
        )
        drivers.append(driver._replace(low=best, high=worst, is_rare=False))
    estimate = replace(summary.estimate, drivers=lambda: drivers)
    chart = plots.tornado(Summary(estimate, summary.confidence), _AT, "RollupTornado")
    axis = Axis(plots.measure("Change from its mean", estimate.measure.label))
    return replace(chart, title="The most uncertain rows", y=axis)


def _simulation(inputs: Inputs, page: Page, summary: Summary) -> Page:
    budget, *others = summary.tiles
    every = chance_of_all([*uncertain.MODEL.estimates(inputs)])
    tiles = [budget._replace(label=summary.level), *others]
    tiles.append(Tile("Chance within every budget", every, "chance"))
    curve = plots.s_curve(summary, _AT, "OutcomeCurve", "OutcomeMark", "Output")
    said = [budgets_finding(inputs), *(f"Caution: {each}" for each in all_cautions(inputs))]
    texts = {"findings": " ".join(filter(None, said))}
    page = _extended(page, tiles, texts, curve, plots.tornado(summary, _AT, "OutcomeTornado"))
    return replace(page, title=summary.estimate.name, note=summary.finding)


def _projects(inputs: Inputs, page: Page, summary: Summary) -> Page:
    estimate = summary.estimate
    tiles = [
        Tile("Median", estimate.median),
        Tile("Mean", estimate.mean),
        Tile("CV", estimate.cv, "percent"),
        Tile("80% range\nfrom", estimate.percentile(0.1)),
        Tile("80% range\nto", estimate.percentile(0.9)),
        Tile("Budget", "none" if estimate.limit is None else estimate.limit),
        Tile("Chance\nwithin it", estimate.chance(estimate.limit), "chance"),
        Tile(summary.level, summary.budget),
        Tile(f"Reserve\nfor {summary.level}", summary.reserve),
    ]
    focus = f"{estimate.name}\n{estimate.measure.label}".strip()
    texts = {"finding": summary.finding, "focus": focus, "record": " ".join(estimate.evidence())}
    texts["cautions"] = _cautions(inputs, summary) or "None."
    curve = plots.s_curve(summary, _AT, "SummaryCurve", "Summary")
    return _extended(page, tiles, texts, curve, plots.tornado(summary, _AT, "Tornado"))


def _cer(inputs: Inputs, page: Page, summary: Summary) -> Page:
    texts = {"result": summary.finding, "cautions": _cautions(inputs, summary) or "None."}
    return _extended(page, [], texts)


def _lots(inputs: Inputs, page: Page, summary: Summary) -> Page:
    estimate = summary.estimate
    item = read_items(inputs)[key(estimate.name)]
    budget, point, _, _, median, *_ = summary.tiles
    average = float(ratio(estimate.median, item.lots.quantities[item.to_come].sum()))
    slope = Tile("Forecast slope", forecast_of(inputs, key(item.name)).slope, "percent")
    tiles = [Tile("Item", item.name, "name"), slope, point, median, budget]
    tiles.append(Tile("Average unit cost", average))
    texts = {"evidence": f"{_cautions(inputs, summary)} {page.note}".strip()}
    curve = plots.s_curve(summary, _AT, "LearningTotal", "Learning", "Total")
    return replace(_extended(page, tiles, texts, curve), note=summary.finding)


def _funding(inputs: Inputs, page: Page, summary: Summary) -> Page:
    money = "Then-year" if summary.estimate.measure.then_year else "Base-year"
    total = total_of(inputs)
    tiles = [
        Tile(f"{money} budget at {summary.level}", summary.budget),
        Tile(f"{money} point estimate", summary.estimate.point),
        Tile(f"{money} reserve", summary.reserve),
        Tile(f"Budget{total.measure.in_prices}", total.percentile(summary.confidence)),
    ]
    return replace(_extended(page, tiles, {"prices": page.note}), note=summary.finding)


_EARLIER: dict[str, tuple[Model, Callable[[Inputs, Page, Summary], Page]]] = {
    "Rollup checks": (rollup.MODEL, _program),
    "Simulation": (uncertain.MODEL, _simulation),
    "Summary": (cmmc.MODEL, _projects),
    "CER": (cer.MODEL, _cer),
    "Learning": (learning.MODEL, _lots),
    "Funding": (funding.MODEL, _funding),
}
