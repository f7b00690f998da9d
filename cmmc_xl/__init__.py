"""Cost estimates from a few past projects and experts, with intervals that hold."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cmmc_xl.version import __version__

if TYPE_CHECKING:
    from cmmc_xl.api.cer import Cer, ObscuredStudy
    from cmmc_xl.api.earned import EarnedValue
    from cmmc_xl.api.files import deck, refresh, start
    from cmmc_xl.api.outside import OutsideView
    from cmmc_xl.api.program import Rollup
    from cmmc_xl.api.schedule import Schedule
    from cmmc_xl.api.simulation import Simulation
    from cmmc_xl.api.study import Study
    from cmmc_xl.api.years import Funding, LearningCurves, convert_prices, lot_cost, phase
    from cmmc_xl.cells.problems import InputError

__all__ = [
    "Cer",
    "EarnedValue",
    "Funding",
    "InputError",
    "LearningCurves",
    "ObscuredStudy",
    "OutsideView",
    "Rollup",
    "Schedule",
    "Simulation",
    "Study",
    "__version__",
    "convert_prices",
    "deck",
    "lot_cost",
    "phase",
    "refresh",
    "start",
]

# Loaded on first use, so that the command line does not wait for pandas.
_HOMES = {
    "Cer": "api.cer",
    "ObscuredStudy": "api.cer",
    "EarnedValue": "api.earned",
    "InputError": "cells.problems",
    "OutsideView": "api.outside",
    "Rollup": "api.program",
    "Schedule": "api.schedule",
    "Simulation": "api.simulation",
    "Study": "api.study",
    "deck": "api.files",
    "refresh": "api.files",
    "start": "api.files",
    **dict.fromkeys(
        ("Funding", "LearningCurves", "convert_prices", "lot_cost", "phase"), "api.years"
    ),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
