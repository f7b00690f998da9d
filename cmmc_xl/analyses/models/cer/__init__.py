"""Estimates from minimal datasets: analogies, averages and cost estimating relationships.

Rules: CERs
- An amount above zero enters a power curve by its exponent, a yes or no or a category as a factor,
  a calendar year as a growth rate, and a score that reaches zero as exp(b × driver). Row numbers
  are no driver. With no rows on `CER inputs`, a typical program is estimated.
- A `Max exponent` of 0 makes the prior −0.25 ± 0.2. Both limits make it their middle ± a quarter of
  their distance. A `Prior slope` for every driver makes the CER a line.
- Cautions name an extrapolation, an outlier by Bonferroni's test at 5%, a leverage above 3(k + 1)/n
  or 0.85, a variance inflation factor above 10, a range or a trend that is assumed, and a prior or
  a limit that the data doubt.
- Leave-one-out tests every program, or above 200 an even spread of them.
- On `CER study`, a name alone takes the CER from your data, and `CER data` under `Population` uses
  your own programs.
"""

from cmmc_xl.analyses.core.family import Analysis, Family, Template
from cmmc_xl.analyses.core.model import EXPERTS, HISTORY, SIZE, Model, Tracked
from cmmc_xl.analyses.models.cer import schema

_TEMPLATES = f"{__name__}.templates"

MODEL = Model(
    schema.INPUTS,
    f"{__name__}.estimates",
    [schema.DATA, schema.INPUTS],
    schema.FOCUS,
    noun="CER",
)

FAMILY = Family(
    position=80,
    tables=[schema.DATA, schema.INPUTS, schema.DRIVERS, schema.STUDY],
    settings=[schema.METHOD, schema.SCATTER, schema.FOCUS],
    analyses=[
        Analysis(
            "cer",
            "CERs",
            "Eight ways to estimate from a few programs, and which to use.",
            f"{__name__}.pages",
            [schema.DATA, schema.INPUTS],
            "CERs",
        ),
        Analysis(
            "obscured",
            "Obscured-viewpoint study",
            "How much an estimate depends on which few programs the analyst happens to see.",
            f"{__name__}.study.pages",
            [schema.STUDY],
            "StudyMethods",
        ),
    ],
    models=[MODEL],
    tracked=[
        Tracked(schema.DATA, HISTORY, essential=True, follows_model=True),
        Tracked(schema.INPUTS, SIZE, estimated=True, essential=True),
        Tracked(schema.DRIVERS, EXPERTS),
    ],
    templates=[
        Template("cer", "CERs and analogies, from a few programs", f"{_TEMPLATES}:template"),
        Template(
            "cer-drivers",
            "CERs, with priors and limits for the drivers",
            f"{_TEMPLATES}:drivers_template",
        ),
        Template(
            "cer-study", "CERs, with an obscured-viewpoint study", f"{_TEMPLATES}:study_template"
        ),
    ],
    examples=[
        Template("cer", "Two antennas, from six past ones", f"{_TEMPLATES}:example"),
        Template(
            "study-linear",
            "Obscured viewpoint: the linear experiment",
            f"{_TEMPLATES}:linear_study",
        ),
        Template(
            "study-power", "Obscured viewpoint: the power experiment", f"{_TEMPLATES}:power_study"
        ),
    ],
)
