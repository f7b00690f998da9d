"""What goes on a slide, described apart from how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

from cmmc_xl.pages.page import Chart


@dataclass(frozen=True)
class Slide:
    title: str
    """Its finding, as a sentence."""
    lead: str = ""
    """The words under the title."""
    charts: Sequence[Chart] = ()
    """Side by side. Their `at` is not used."""
    table: Sequence[Sequence[str]] = ()
    """The header and the rows, as they are shown. Words come first, and then figures."""
    has_total: bool = False
    """The table's last row is one."""
    is_table_wide: bool = False
    """It then goes under the charts, and not beside them."""
    points: Sequence[str] = ()
    """For a slide of words alone. Those that do not fit are counted, and are in its notes."""


@dataclass(frozen=True)
class Deck:
    name: str
    marking: str
    slides: Sequence[Slide]
    """The first is the cover, and has only words."""
