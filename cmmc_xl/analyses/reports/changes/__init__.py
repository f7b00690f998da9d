"""What has changed since the baseline, and how much each change moved the estimate.

Rules: Changes and scores
- Changes that make sense only together share their effect equally. Past 50 million draws, the steps
  use 2,048 trials and are scaled to add up. Adding a factor or a `From` moves some random numbers,
  so its effect includes sampling error.
- The installed version recalculates the baseline, so an upgrade is no cause. Where formulas carry
  uncertainty, the baseline keeps the percentiles, and an uncertain cell is found again by its
  `Name`.
- In a month in which actuals were typed over formulas, other edits to the formulas count as Actuals
  too.
- An outcome counts once in the hit rate, by its first baseline. One in other prices than its
  forecast is not scored. A finished project keeps its row on `New projects`, and a row that takes
  it through `From` has its actual.
"""

from cmmc_xl.analyses.core.family import Analysis, Family
from cmmc_xl.analyses.reports.changes.schema import BASELINE, COMPARE_WITH

FAMILY = Family(
    position=50,
    tables=[BASELINE],
    settings=[COMPARE_WITH],
    analyses=[
        Analysis(
            "changes",
            "What changed",
            "Why the estimate has moved since the baseline.",
            f"{__name__}.pages",
            [BASELINE],
            "Changes",
            runs_first=True,
        )
    ],
)
