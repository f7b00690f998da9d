"""Building a model with experts: choosing factors, their forms, and feedback between rounds.

Rules: Forms and answers
- A row that has answers stays on the forms until `Ask` is no. With no roster, everyone named in
  `Elicitation` or `Ranking` gets a form, and two names that may be one person's are a question. To
  ask about an indirect factor, add a row with only `Factor` and `When`.
- A form of the same round with new numbers replaces the old, which stay under `Form history`. One
  that comes back as it was sent confirms earlier answers, and never replaces your corrections. One
  whose unit or prices have changed is held back.
- `Forms log` keeps a deleted answer out. An `Elicitation` of your own is never written: answers go
  to `Collected answers`.
- An `Item` for a curve is "Radio: slope" or "Radio: first unit". For factors, a row may have three
  columns for each, such as "Churn min".
- The mixture has the row's shape, bounds, rate, prices and correlations. With no `Most likely` of
  your own, the experts' mean stands in. An expert who gives only a chance or only a size takes the
  rest from the others.
- A typed level overrides the experts' ratings. Otherwise a new project's runs from the lowest to
  the highest, and a past project's is their mean.
- The agenda moves each trial in proportion, which is close for sums and rough for products. One who
  divides a gap between views by its swing can tell the budget's rough size.
- Money and the row's own figures are struck from its note and from the reasons that other experts
  see. In its name, a figure with a currency or percent sign is struck if it is the row's own.
- "withdraw" beside a risk's chance alone takes back its size, and beside its size alone its chance.
  On a row with a `Rate`, a range is a question if it misses your figure and its `Most likely` is
  twice or half that, as it may be in another unit.
- In a ranking, blanks tie for last place, and candidates for `Defects` and `Detection` are ranked
  apart.
"""

from cmmc_xl.analyses.core.experts.schema import ANSWERS
from cmmc_xl.analyses.core.family import Analysis, Family, Template
from cmmc_xl.analyses.panel import schema

FAMILY = Family(
    position=90,
    tables=[schema.RANKING, schema.LOG],
    settings=[schema.NAMES],
    analyses=[
        Analysis(
            "ranking",
            "Factor ranks",
            "The candidates' mean ranks, and how far the experts agree on them.",
            f"{__name__}.ranking",
            [schema.RANKING],
            "MeanRanks",
        ),
        Analysis(
            "feedback",
            "Feedback for the experts",
            "The experts' ranges side by side, without names, and which disagreements matter most.",
            f"{__name__}.feedback",
            ANSWERS,
            "Agenda",
            optional=True,
        ),
    ],
    templates=[
        Template("ranking", "A workshop, from a starter list", f"{__name__}.templates:template")
    ],
    examples=[
        Template("ranking", "Four experts choose factors", f"{__name__}.templates:example"),
        Template("workshop", "Four experts on a WBS and its risks", f"{__name__}.example:example"),
    ],
)
