"""Every feature, its inputs, and how each door calls it."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cmmc_xl
from benchmarks import invented
from benchmarks.invented import BASE_YEAR, CMMC_TABLES, Frames, cer, defects, effort, program
from benchmarks.start import grid
from cmmc_xl.api import files
from tests.support.needs import ROOT
from tests.support.schedule import project_file, project_task


@dataclass(frozen=True)
class Feature:
    inputs: Callable[[int, int], Frames]
    command: str
    """Run in a folder that holds model.xlsx and other.xlsx."""
    button: str
    python: Callable[[Frames], object] | None = None
    functions: Sequence[str] = ()
    before: str = ""
    """A command that sets the scene."""
    then: Callable[[Path, Frames], object] | None = None
    """What happens to the workbook after that."""

    def comes_in(self, size: tuple[int, int]) -> bool:
        if self.then is _replace_with_format_1:
            return size == (1, 1)
        return size[1] == 1 or self.inputs in (effort, defects, program)


def _estimate(frames: Frames) -> object:
    model = cmmc_xl.Study(*(frames[name] for name in CMMC_TABLES[:3]))
    return model.forecast(frames["New projects"]).percentiles(), model.backtest()


def _refresh(*reports: str) -> Callable[[Frames], object]:
    return lambda frames: cmmc_xl.refresh("model.xlsx", add=reports)


def _report(name: str, inputs: Callable[[int, int], Frames]) -> Feature:
    return Feature(inputs, f"refresh model.xlsx --add {name}", f"report:{name}", _refresh(name))


def _cer(frames: Frames) -> object:
    fitted = cmmc_xl.Cer(*frames.values())
    return fitted.estimates, fitted.fits


def _study(frames: Frames) -> object:
    result = cmmc_xl.ObscuredStudy(**frames["CER study"].iloc[0, 1:].rename(str.lower))
    return result.methods, result.errors


def _trials(frames: Frames) -> object:
    return (
        cmmc_xl.Study(*(frames[n] for n in CMMC_TABLES[:3]))
        .forecast(frames["New projects"])
        .trials()
    )


def _rollup(frames: Frames) -> object:
    return cmmc_xl.Rollup(frames["WBS"], risks=frames.get("Risks")).table


def _outside_view(frames: Frames) -> object:
    view = cmmc_xl.OutsideView(frames["Past estimates"], 500)
    return view.table, view.backtest


def _funding(frames: Frames) -> object:
    return cmmc_xl.Funding(frames["WBS"], BASE_YEAR, inflation=0.02).table


def _learning(frames: Frames) -> object:
    curves = cmmc_xl.LearningCurves(frames["Lots"])
    return curves.table, curves.fits


def _simulation(frames: Frames) -> object:
    return cmmc_xl.Simulation("model.xlsx").table


def _start(frames: Frames) -> object:
    return cmmc_xl.start("model.xlsx")


def _earned(frames: Frames) -> object:
    return cmmc_xl.EarnedValue(frames["Earned value"]).table


def _schedule(frames: Frames) -> object:
    return cmmc_xl.Schedule(frames["Schedule"], start_date=f"{BASE_YEAR}-01-05").table


def _deck(frames: Frames) -> object:
    return cmmc_xl.deck("model.xlsx", "new.pptx")


def _replace_with_a_grid(path: Path, frames: Frames) -> None:
    grid(path, len(frames["WBS"]), by_rows=True)


def _save_tasks_as_a_file(path: Path, frames: Frames) -> None:
    """The workbook is left with no schedule."""
    tasks = []
    for number, row in enumerate(frames["Schedule"].itertuples(), 1):
        after = (int(each.strip(" T")) + 1 for each in row.Predecessors.split(",") if each)
        tasks.append(project_task(number, row.Duration, *after))
    project_file(path.with_name("plan.xml"), *tasks)
    invented.write(path, invented.wbs(1, 1))


def _redraw(frames: Frames) -> object:
    return cmmc_xl.refresh("model.xlsx", redraw=True)


def _revise(path: Path, frames: Frames) -> None:
    files.changed(path, invented.revise)


def _replace_with_format_1(path: Path, frames: Frames) -> None:
    """Only release 1.0.0 can write that format, so it comes in one size."""
    shutil.copyfile(ROOT / "tests/formats/1/program.xlsx", path)


_REFRESH = "refresh model.xlsx", "refresh"
_FUNCTIONS = "CmmcForecast", "CmmcHitRates"
FEATURES = {
    "attach": Feature(effort, "attach model.xlsx --template cer", "attach:template cer"),
    "add-sheet": Feature(program, "add-sheet model.xlsx Risks", "add_sheet:Risks"),
    "check": Feature(effort, "check model.xlsx", "check"),
    "effort": Feature(effort, *_REFRESH, _estimate, _FUNCTIONS),
    "effort, again": Feature(effort, *_REFRESH, _refresh(), before=_REFRESH[0]),
    "defects": Feature(defects, *_REFRESH, _estimate, _FUNCTIONS),
    **{
        name: _report(name, effort)
        for name in ("feedback", "diagnostics", "benchmark", "sensitivity", "alternatives")
    },
    "ranking": Feature(invented.ranking, *_REFRESH, _refresh()),
    "forms": Feature(effort, "forms model.xlsx forms", "forms"),
    "collect": Feature(
        effort, "collect model.xlsx forms", "collect", before="forms model.xlsx forms"
    ),
    "pool": Feature(effort, "pool model.xlsx other.xlsx --out new.xlsx", "pool"),
    "CERs": Feature(cer, *_REFRESH, _cer, ("CmmcCer", "CmmcCerFits")),
    "obscured study": Feature(invented.study, *_REFRESH, _study),
    "roll-up": Feature(invented.wbs, *_REFRESH, _rollup),
    "hierarchy": Feature(invented.hierarchy, *_REFRESH, _rollup),
    "outside view": Feature(invented.outside_view, *_REFRESH, _outside_view),
    "simulation": Feature(invented.simulation, *_REFRESH, _simulation),
    "funding": Feature(invented.funding, *_REFRESH, _funding, ("CmmcConvertPrices", "CmmcPhase")),
    "learning": Feature(invented.learning, *_REFRESH, _learning, ["CmmcLotCost"]),
    "start": Feature(invented.wbs, "start model.xlsx", "start", _start, then=_replace_with_a_grid),
    "under way": Feature(invented.under_way, *_REFRESH, _refresh()),
    "earned value": Feature(invented.earned, *_REFRESH, _earned),
    "options": Feature(invented.options, *_REFRESH, _refresh()),
    "mitigations": Feature(invented.mitigations, *_REFRESH, _refresh()),
    "narrowing": _report("narrowing", invented.funding),
    "schedule": Feature(invented.schedule, *_REFRESH, _schedule),
    "import": Feature(
        invented.schedule,
        "import-schedule model.xlsx plan.xml",
        "import_schedule",
        then=_save_tasks_as_a_file,
    ),
    "deck": Feature(invented.options, "deck model.xlsx new.pptx", "deck:plain", _deck),
    "baseline": Feature(program, "baseline model.xlsx", "baseline"),
    "changes": Feature(program, *_REFRESH, _refresh(), before="baseline model.xlsx", then=_revise),
    "basis": _report("basis", program),
    "redraw": Feature(program, f"{_REFRESH[0]} --redraw", "redraw", _redraw, before=_REFRESH[0]),
    "upgrade": Feature(effort, *_REFRESH, _refresh(), then=_replace_with_format_1),
    "export": Feature(effort, "export model.xlsx new.csv", "export", _trials, ["CmmcTrials"]),
}
