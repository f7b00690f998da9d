"""The one sheet that needs the add-in: worksheet functions on the workbook's own tables."""

from cmmc_xl.analyses.core.experts.schema import ELICITATION
from cmmc_xl.analyses.models.cmmc.schema import FACTORS, NEW, PAST
from cmmc_xl.cells.values import Formula, Value
from cmmc_xl.pages.page import TABLE_PREFIX, Cells, Page, Rule, text

_MODEL = ",".join(f"{TABLE_PREFIX}{spec.table}[#All]" for spec in (FACTORS, ELICITATION, PAST, NEW))
_SETTINGS = "CMMC_Settings[#All]"
_PERCENTILE = f'=IF(B6="","",CmmcPercentile({_MODEL},B6,B7,{_SETTINGS}))'
_PROBABILITY = f'=IF(OR(B6="",B8=""),"",CmmcProbability({_MODEL},B6,B8,{_SETTINGS}))'
_FORECAST = f'=IF(COUNTA(CMMC_NewProjects[Project])=0,"",CmmcForecast({_MODEL},{_SETTINGS}))'
_NOT_STARTED = "To start these cells, click Refresh on the CMMC tab of Excel for Windows."
_EXPLAIN = f'=IF(ISERROR(B10),IFERROR(CmmcExplain(B10),"{_NOT_STARTED}"),"")'
_SPILL_RULES = [
    Rule('=AND(ROW(A15)=ROW($A$15),A15<>"")', "header", "A:R"),
    Rule("=ISNUMBER(D15)", "amount", "D:D"),
    Rule("=ISNUMBER(E15)", "percent", "E:E"),
    Rule("=ISNUMBER(F15)", "amount", "F:R"),
]
_NOTE = (
    "These cells follow the input sheets as you type. They need the CMMC add-in on Windows, "
    "and may show #NAME? until you click Refresh there. No other sheet depends on them, so you "
    "may delete this one."
)


def what_if_page(project: str | None, budget: Value) -> Page:
    asked: list[list[Value]] = [["Project", project], ["Percentile", 0.8], ["Budget", budget]]
    answers: list[list[Value]] = [
        ["Value at that percentile", Formula(_PERCENTILE)],
        ["Chance within that budget", Formula(_PROBABILITY)],
    ]
    typed = [["text", "input text"], ["text", "input percent"], ["text", "input number"]]
    blocks = [
        Cells("", asked, "A6", typed),
        Cells("", answers, "A10", [["text", "amount"], ["text", "percent"]]),
        text("A12", Formula(_EXPLAIN), "small"),
        text("A14", "Every new project", "heading"),
        Cells("", [[Formula(_FORECAST, spills=True)]], "A15", rules=_SPILL_RULES),
    ]
    return Page("What-if", "What-if", _NOTE, [26, 20, 11, *[9] * 15], blocks, role="guide")
