"""Shows a page on a sheet that an earlier release laid out, as far as that sheet can hold it.

Nothing moves on the old sheet, so what users typed, styled or pointed at stays true. Its tables
gain new columns at their right, and its tiles and charts are matched with the page's by their
labels and series. If that leaves out a table or a text, the page is also drawn on a newer sheet.

Rules: Upgrading a workbook
- Refresh it. Earlier releases refuse it afterwards, so colleagues who share it must upgrade too.
- Nothing on an older sheet moves. New columns go on the right, older tiles and charts are still
  refreshed, and what has no room gets a second sheet such as `CER fits (new)`. A table that is on
  both is `CMMC_Rollup_2`, say, on the newer.
- Redraw gives every result sheet the new layout, and undoes your formats. It spares, and lists, a
  sheet that holds or is read by something of yours.
- The first refresh of a workbook from release 1.0.0 copies text that may be yours to `Kept notes`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cmmc_xl.cells.addresses import LAST_ROW, Area
from cmmc_xl.cells.values import Cell, Value
from cmmc_xl.host import Outline
from cmmc_xl.pages.layout import LABELS, labels
from cmmc_xl.pages.page import TABLE_PREFIX, Block, Cells, Chart, Page, Table
from cmmc_xl.publish import layouts
from cmmc_xl.publish.layouts import SEPARATOR, ChartLayout
from cmmc_xl.publish.moves import Move, beyond, obstacles
from cmmc_xl.publish.naming import renamed
from cmmc_xl.publish.ownership import page_table
from cmmc_xl.publish.plans import Plan
from cmmc_xl.publish.restyling import for_tile, number_format
from cmmc_xl.publish.user_columns import folded
from cmmc_xl.publish.user_edits import is_ours

MOVED = "Moved to the sheet "
RETIRED = "No longer in the results."
CHART_GONE = "This chart has been replaced. Redraw the sheet to remove it."


@dataclass
class Upgrade:
    plan: Plan
    page: Page
    pages: Sequence[Page]
    """All of the refresh's pages, as a table may have moved to another."""
    outline: Outline
    newer: Mapping[str, str]
    """For each page that no sheet shows whole yet, the name that its newer sheet would have."""

    def __post_init__(self) -> None:
        self.home = self.plan.home
        self.layout = layouts.drawn_with(self.home, self.page)
        self.fixed_texts = layouts.fixed_texts(self.plan.shown, self.page)
        printed = {block.name for block in filter(self.page.prints, self.page.blocks)}
        needed = printed & {block.name for block in (self.page.earlier or self.page).blocks}
        self.missing = needed - {"", "tiles"}
        """The page's blocks that the sheet does not show in full. Tiles and charts can wait."""
        self.page = self.page.earlier or self.page
        self.pages = [page.earlier or page for page in self.pages]

    def make_plan(self) -> None:
        plan = self.plan
        # Tables that belong to the page come last, as those that leave it make room for them.
        own, tables = {table.name for table in self.page.tables}, self.home.tables
        for name in sorted(tables, key=lambda name: (page_table(name) in own, tables[name])):
            if name not in plan.unlisted:
                self._table(name)
        self._tiles()
        for block in self.page.blocks:
            if isinstance(block, Cells) and block.name in self.home.cells.keys() - {LABELS}:
                self._cells(block)
        self._chart_titles()
        self._texts()
        placed = {block.name for block in plan.blocks}
        for name in self.home.cells.keys() - placed:
            self._check_unread(self.home.cells[name], f'the cells "{name}"')
        plan.is_whole = not self.missing - {"marking", "title", "note"}
        if area := self.home.print_area:
            edge = self.home.left - 1 + len(self.layout["widths"])
            plan.fit_print_area(
                [move for move in plan.moves if move.old.left <= edge],
                replace(area, right=area.width),
            )

    @cached_property
    def _charts(self) -> list[Chart | None]:
        """For each chart on the sheet, the one that now draws its series, if any does."""
        charts = [chart for page in (self.page, *self.pages) for chart in page.charts]
        return [_successor(old, charts) for old in self.layout["charts"]]

    def _table(self, name: str) -> None:
        """Give a table its new columns, or move it to the newer sheet, or else do without them."""
        found = ((p, t) for p in self.pages for t in p.tables if t.name == page_table(name))
        page, table = next(found, (None, None))
        if page is None or table is None:
            if self.home.is_outdated:
                self._check_unread(self.home.tables[name], f"the table {TABLE_PREFIX}{name}")
                if self._may_leave(name):
                    self._unlist(name, RETIRED)
            return
        if page is not self.page and page.sheet in self.newer and self._may_leave(name):
            self._unlist(name, f"{MOVED}{self.newer[page.sheet]}.")
            return
        page = renamed(page, {table.name: name})
        table = next(t for t in page.tables if t.name == name)
        headers = self.plan.shown.rows(self.home.tables[name])[0]
        ours, there = self.home.our_headers(name), set(map(folded, headers))
        new = [f for f in table.fields if f.header not in ours and not table.varies(f.header)]
        if not any(folded(field.header) in there and not field.typed for field in new):
            block, move = self._planned(page, table)
            if not self._is_blocked(move):
                self.plan.placed.append((block, move))
                self.missing.discard(page_table(name))
                return
            if self._in_the_way(move) and self._moves_on(name):
                return
        absent = {f.header for f in new if not (f.typed and folded(f.header) in there)}
        block, move = self._planned(page, table.only(set(table.headers) - absent))
        if self._is_blocked(move) and self._moves_on(name):
            return
        self.plan.placed.append((block, move))
        for other in self._in_the_way(move):
            if isinstance(other, Area):
                self.plan.texts.append((other, [[None]]))
            elif other in self.home.tables:
                self._moves_on(other)

    def _planned(self, page: Page, table: Table) -> tuple[Block, Move]:
        styles = self.layout["tables"].get(page_table(table.name), {})
        widths = self.layout["widths"]
        prints = self.home.tables[table.name].left - self.home.left < len(widths)
        return self.plan.table(table, page.area(table), prints, styles, widths)

    def _is_blocked(self, move: Move) -> bool:
        plan = self.plan
        cells = (a for a in self.home.cells.values() if a != move.old)
        gained = beyond(move.new, move.old)
        return any(a.overlap(part) for a in cells for part in gained) or any(
            obstacles(plan.host, self.outline, [*plan.moves, move], plan.freed, only=move)
        )

    def _in_the_way(self, move: Move) -> list[str | Area]:
        """What of ours a move would grow over: blocks, by name, and cells of fixed text."""
        ours: dict[str | Area, Area] = {cell: cell for cell in self.fixed_texts}
        ours.update((self.home.cells | self.home.tables).items())
        gained = beyond(move.new, move.old)
        return [what for what, area in ours.items() if any(map(area.overlap, gained))]

    def _moves_on(self, name: str) -> bool:
        """Leave a table to the newer sheet alone, if that harms nothing."""
        if self.page.sheet not in self.newer or not self._may_leave(name):
            return False
        self._unlist(name, f"{MOVED}{self.newer[self.page.sheet]}.")
        return True

    def _may_leave(self, name: str) -> bool:
        """Whether nothing depends on the table. A sheet keeps one, by which it is found."""
        plan, area = self.plan, self.home.tables[name]
        known = self.home.our_headers(name)
        charts = zip(self.layout["charts"], self._charts, strict=True)
        plotted = {s.split(SEPARATOR)[0] for old, new in charts if new for s in old["series"]}
        return (
            len(self.home.tables) > len(plan.unlisted) + 1
            and name not in (block.name for block in plan.blocks)
            and page_table(name) not in plotted
            and not any(total.endswith(name) for total in self.outline.totals)
            and all(is_ours(header, known, varying="") for header in plan.shown.rows(area)[0])
            and not plan.readers.of(area)
            and plan.host.object_count(self.home.sheet) <= len(self.layout["charts"])
        )

    def _unlist(self, name: str, words: str) -> None:
        area = self.plan.unlisted[name] = self.home.tables[name]
        self.plan.texts.append((area.cell(), [[words]]))

    def _tiles(self) -> None:
        """Match the new tiles with the old.

        Each tile keeps its place, so that a formula that points at it keeps its meaning.
        """
        rows = [b for b in self.page.blocks if isinstance(b, Cells) and _is_tiles(b)]
        new = [(b.style(1, n), t) for b in rows for n, t in enumerate(zip(*b.rows, strict=True))]
        slots: dict[tuple[str, int], tuple[str, Cell]] = {}
        for name, styles in self.layout["cells"].items():
            area = self.home.cells.get(name)
            if area and (area.height, area.width) == (2, len(styles)) and "tile " in styles[0]:
                titles = self.plan.shown.rows(area)[0]
                slots |= {(name, n): (style, titles[n]) for n, style in enumerate(styles)}
        filled: dict[tuple[str, int], tuple[str, tuple[Value, ...]]] = {}
        for words in _words, _without_digits:
            for slot, (style, title) in slots.items():
                alike = [t for t in new if _is_like(t[0], style) and words(t[1][0]) == words(title)]
                if slot not in filled and len(alike) == 1:
                    filled[slot] = new.pop(new.index(alike[0]))
        for (name, n), (style, title) in slots.items():
            if (name, n) not in filled:
                if match := next((t for t in new if _is_like(t[0], style)), None):
                    filled[name, n] = new.pop(new.index(match))
                if match or title:
                    label = " ".join(str(title or "").split())
                    self._refuse_readers(self.home.cells[name].cell(1, n), f'the figure "{label}"')
        for name in dict.fromkeys(name for name, _ in slots):
            area = self.home.cells[name]
            drawn = self.layout["cells"][name]
            tiles = [filled.get((name, n), (style, (None, None))) for n, style in enumerate(drawn)]
            block = Cells(
                name, list(zip(*(tile for _, tile in tiles), strict=True)), area.cell().a1
            )
            placed, move = self.plan.cells(block, area)
            for n, (style, _) in enumerate(tiles):
                move.restylings += for_tile(self.plan.host, area.cell(1, n), drawn[n], style)
            self.plan.placed.append((placed, move))

    def _cells(self, block: Cells) -> None:
        if block.name in (placed.name for placed in self.plan.blocks):
            return
        old, styles = self.home.cells[block.name], layouts.cell_styles(block)
        formats = map(number_format, self.layout["cells"].get(block.name, styles))
        if [*formats] == [*map(number_format, styles)]:
            placed = self.plan.cells(replace(block, decimals=()), self.page.area(block))
            if not self._is_blocked(placed[1]):
                self.plan.placed.append(placed)
                self.missing.discard(block.name)
                return
        self._check_unread(old, f'the cells "{block.name}"')
        rows: list[list[Value]] = [[None] * old.width for _ in range(old.height)]
        rows[0][0] = "Moved to this page's newer sheet."
        self.plan.placed.append(self.plan.cells(Cells(block.name, rows, old.cell().a1), old))

    def _check_unread(self, area: Area, what: str) -> None:
        """Refuse to empty a block that the user's formulas read, unless it is empty already."""
        if any(isinstance(cell, float) for row in self.plan.shown.rows(area) for cell in row):
            self._refuse_readers(area, what)

    def _refuse_readers(self, area: Area, what: str) -> None:
        """A formula that points at a figure which is going must not silently get another."""
        for reference in self.plan.readers.of(area):
            if reference.area.height < LAST_ROW:  # A lookup over whole columns points at none.
                self.plan.problems.add(
                    reference.reader,
                    f"This refers to {what} at {area}, which this release has replaced.",
                    "Clear it and refresh, then point it at the new figure.",
                )

    def _chart_titles(self) -> None:
        if self._charts and (area := self.home.cells.get(LABELS)):
            titles = (labels(chart) if chart else [CHART_GONE, "", ""] for chart in self._charts)
            rows = [[title or None] for each in titles for title in each]
            block = Cells(LABELS, rows, area.cell().a1)
            self.plan.placed.append(self.plan.cells(block, area.sized(len(rows), 1)))
        if not all(self._charts):
            self.missing.add(LABELS)

    def _texts(self) -> None:
        """Reword each heading and note as the page now has it, or clear it if its block is gone."""
        now = layouts.layout_of(self.page)["texts"]
        showing = {"", *(page_table(block.name) for block in self.plan.blocks)}
        for cell, (role, text) in self.fixed_texts.items():
            block, style, _ = role.split(SEPARATOR)
            stays = style == "heading" or text in now.values()
            new = now.get(role, text if stays else None) if block in showing else None
            if new != text and cell not in self.plan.freed:
                self.plan.texts.append((cell, [[new]]))


def _successor(old: ChartLayout, charts: Sequence[Chart]) -> Chart | None:
    """The chart that now draws most of an old one's series.

    A stack must have all the same series, as it would otherwise mislead. Other charts only show
    less.
    """

    def shared(chart: Chart) -> int:
        series = layouts.chart_layout(chart)["series"]
        if old["stacked"] and set(series) != set(old["series"]):
            return 0
        return len(set(series) & set(old["series"]))

    best = max(charts, key=shared, default=None)
    return best if best and shared(best) else None


def _is_tiles(block: Cells) -> bool:
    return len(block.rows) == 2 and block.style(0, 0) == "tile"


def _is_like(style: str, old: str) -> bool:
    """Formats 1 and 2 showed a chance as any other percentage."""
    return old in (style, style.replace("chance", "percent"))


def _words(label: object) -> str:
    return re.sub(r"\W", "", folded(label))


def _without_digits(label: object) -> str:
    """A label's letters, as the digits in one such as "Budget at P80" follow the settings."""
    return re.sub(r"\d", "", _words(label))
