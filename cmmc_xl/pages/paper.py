"""How much fits on a printed page, and how far a sheet is shrunk to fit."""

import math
from collections.abc import Mapping, Sequence

from cmmc_xl.pages.page import Page, Table
from cmmc_xl.pages.styles import BODY_SIZE, STYLES

MARGINS = {"left": 0.4, "right": 0.4, "top": 0.4, "bottom": 0.65}
"""In inches."""
SMALLEST_PRINT = 7
"""In points, on paper."""
LEAST_SCALE = math.ceil(100 * SMALLEST_PRINT / BODY_SIZE) / 100
"""A sheet is shrunk by whole percentages."""

# The printer chooses the paper, so a sheet must suit both Letter and A4.
_PAPERS = ((8.5, 11.0), (8.27, 11.69))
_DIGIT = 5.58
"""The points that a unit of column width takes in print, which is more than on a screen."""
_PADDING = 5 / 7
_NARROWEST_PROSE = 16
_NARROWEST_TYPED = 24
"""An input sheet is for typing in, more than for printing."""


def rooms(page: Page) -> list[tuple[float, float]]:
    """The points across and down, within the margins of each paper."""
    sides, ends = MARGINS["left"] + MARGINS["right"], MARGINS["top"] + MARGINS["bottom"]
    papers = (paper[::-1] if page.landscape else paper for paper in _PAPERS)
    return [(72 * (across - sides), 72 * (down - ends)) for across, down in papers]


def points(widths: Sequence[float]) -> float:
    """The printed width of some columns. Those of no width are hidden."""
    return sum(_DIGIT * (width + _PADDING) for width in widths if width)


def is_too_wide(page: Page, widths: Sequence[float]) -> bool:
    """Whether the columns would be too small to read on one page."""
    return points(widths) * LEAST_SCALE > min(across for across, _ in rooms(page))


def pages_across(page: Page, widths: Sequence[float], room: float) -> int:
    """How many pages the columns fill, if each has `room` points and the repeated columns."""
    repeated = widths[: page.repeated_columns]
    count, used = 1, points(repeated)
    for width in widths[page.repeated_columns :]:
        used += points([width])
        if used > room:
            count, used = count + 1, points([*repeated, width])
    return count


def narrowed(page: Page, widths: Mapping[int, float]) -> dict[int, float]:
    """Widths by column from 0, with the widest prose wrapped further, as needed to fit a page."""
    found, prose = dict(widths), sorted(_prose_columns(page) & widths.keys())
    least = _NARROWEST_TYPED if page.role == "input" else _NARROWEST_PROSE
    while is_too_wide(page, [*found.values()]) and any(found[each] > least for each in prose):
        found[max(prose, key=found.__getitem__)] -= 1
    return found


def _prose_columns(page: Page) -> set[int]:
    """Those in which every table wraps its text, in rows that grow to fit it."""
    wrapping, others = set[int](), set[int]()
    for table in (b for b in page.blocks if isinstance(b, Table) and page.prints(b)):
        area = page.area(table)
        grows = not any(area.top < row <= area.bottom for row in page.heights)
        for column, field in enumerate(table.fields, area.left - 1):
            (wrapping if grows and "text_wrap" in STYLES[field.style] else others).add(column)
    return wrapping - others
