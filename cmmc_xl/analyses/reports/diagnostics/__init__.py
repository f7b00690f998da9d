"""Where a model is weak, what would change its estimate, and the study across models.

Rules: Reports on a model
- Two factors move together if their levels correlate by 0.7 beyond chance, over six or more
  projects. `History says` frees one impact at a time in a regression of the log bases, and its `p`
  is multiplied by the number of impacts.
- An outlier has a chance of 25% of being one by the calibrated method or, with no groups, is found
  by Rosner's test.
- Each row of `Sensitivity` is a refresh without that one thing, on the same draws. Past 100
  projects or 1,500 forecasts it uses fewer of each, and says so.
- `Alternatives` share the impacts, the base and the scatter, as those belong to the job. `If
  unrelated` gives each its own scatter. For projects that will all be done, use a WBS.
- A pooled study holds copies of names and actuals, and bears every marking of its sources. Its
  subsets never overlap, but like the paper it treats one model's projects as independent.
"""

from cmmc_xl.analyses.core.family import Analysis, Family
from cmmc_xl.analyses.models.cmmc.schema import PAST
from cmmc_xl.analyses.reports.diagnostics.pooled import schema as pooled


def _report(name: str, text: str, table: str) -> Analysis:
    module = f"{__name__}.{name}"
    return Analysis(name, name.capitalize(), text, module, [PAST], table, optional=True)


FAMILY = Family(
    position=100,
    tables=[pooled.MODELS, pooled.BACKTESTS],
    settings=pooled.CUT_OFFS,
    analyses=[
        _report(
            "diagnostics",
            "A picture of the causal model, and each factor checked against the past projects.",
            "FactorChecks",
        ),
        _report(
            "benchmark",
            "Past projects' bases with their outliers, and new projects against that experience.",
            "PastBases",
        ),
        _report(
            "sensitivity",
            "The estimate and its backtest without each expert, factor and past project.",
            "Sensitivity",
        ),
        _report(
            "alternatives",
            "Which new project is the cheapest, and what improving each factor would save.",
            "Alternatives",
        ),
        Analysis(
            "pooled",
            "Pooled study",
            "How well the ranges of several models held, together and by kind of model.",
            f"{__name__}.pooled.pages",
            [pooled.MODELS, pooled.BACKTESTS],
            "PoolHitRates",
        ),
    ],
)
