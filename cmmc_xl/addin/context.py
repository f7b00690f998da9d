"""What a button's action has to work with."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cmmc_xl.addin import dialogs
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import Problems, refusal
from cmmc_xl.hosts.live import LiveHost, native, queries
from cmmc_xl.pages.layout import laid_out
from cmmc_xl.pages.page import Page


class Cancelled(Exception):
    """The user said no, or closed a dialog."""


@dataclass
class Click:
    """One click of a button."""

    app: Any
    """An `xlwings.App`."""
    book: Any
    """The active `xlwings.Book`, if there is one."""
    choice: str
    """The name of the menu's item."""
    addin: str
    """The add-in's own path, on Windows."""
    warnings: list[str]
    """What the user must be told, whether or not the button finishes."""
    shown: Any = None
    """The sheet to bring to the front at the end."""
    disposable: bool = False
    """Whether its workbook may close without asking."""
    _hosts: list[LiveHost] = field(default_factory=list)

    @property
    def host(self) -> LiveHost:
        """A new host for the active workbook."""
        return self.host_for(self.book)

    def host_for(self, book: Any) -> LiveHost:
        self._hosts.append(LiveHost(book))
        return self._hosts[-1]

    @property
    def has_written(self) -> bool:
        return any(host.has_written for host in self._hosts)

    def progress(self, step: str) -> None:
        self.app.status_bar = f"CMMC: {step}..."

    def end_on(self, sheet: str) -> None:
        """Bring this sheet of the active workbook to the front, if it is a worksheet."""
        if sheet in self.host.outline().sheets:
            self.shown = self.book.sheets[sheet]

    def end_on_table(self, name: str) -> None:
        if table := self.host.outline().table(name):
            self.shown = self.book.sheets[table.sheet]

    def selection(self) -> list[Area]:
        native.activate(self.book.sheets.active)  # A list of problems may have been in front.
        if areas := queries.selection(self.app):
            return areas
        raise refusal("Selection", "No cells are selected.", "Select some, and click again.")

    def confirm(self, question: str) -> None:
        """Go on only if the user says yes."""
        self._dialog(native.run, "CmmcConfirm", question)

    def ask(self, question: str) -> str:
        """What the user types, which may be nothing."""
        return str(self._dialog(native.run, "CmmcAsk", question)[0])

    def folder(self, prompt: str) -> Path:
        return Path(self._dialog(dialogs.folder, prompt)[0])

    def workbooks(self, prompt: str) -> list[Path]:
        return self._dialog(dialogs.workbooks, prompt)

    def saved_workbooks(self, prompt: str) -> list[Path]:
        """As `workbooks`, but refuses one whose file lacks what has been typed in it."""
        paths, problems = self.workbooks(prompt), Problems()
        books = {name.casefold(): book for name, book in native.books(self.app).items()}
        for path in paths:
            book = books.get(path.name.casefold())
            if book is not None and not native.get(book, "Saved"):
                cause = "A workbook of this name is open, with changes that are not saved."
                problems.add(str(path), cause, "Save it and close it, and click again.")
        problems.raise_any()
        return paths

    def file(self, prompt: str, patterns: str) -> Path:
        return Path(self._dialog(dialogs.file, prompt, patterns)[0])

    def new_file(self, prompt: str, name: str) -> Path:
        """Ask for a new file.

        It has the suffix of the suggested `name`, unless the user types another.
        """
        path: Path = self._dialog(dialogs.new_file, prompt, name)[0]
        return path if path.suffix else path.with_suffix(Path(name).suffix)

    def _dialog(self, show: Callable[..., list[Any]], *words: str) -> list[Any]:
        with self.app.properties(screen_updating=True):
            if answers := show(self.app, *words):
                return answers
        raise Cancelled

    @contextmanager
    def new_book(self) -> Iterator[LiveHost]:
        """A new workbook, which keeps only the sheets added to it, and is closed on a failure."""
        book = native.new_book(self.app)
        try:
            blank = [sheet.name for sheet in book.sheets]
            yield self.host_for(book)
            for name in blank:
                book.sheets[name].delete()
        except BaseException:
            book.close()
            raise
        self.shown = book.sheets[0]

    def show(self, pages: Sequence[Page], marking: str = "") -> None:
        """Show pages to read and throw away. A workbook of their own spares the user's."""
        with self.new_book() as host:
            host.add([laid_out(page, marking) for page in pages])
        self.disposable = True

    def finish(self) -> None:
        """Bring the chosen sheet to the front.

        This comes after Excel's settings are restored, as a change of calculation mode counts as an
        edit.
        """
        if self.shown is not None:
            native.activate(self.shown)
        if self.disposable:
            native.put(self.shown.book, "Saved", True)

    def release(self) -> None:
        """Release every host, so that one which a cache still holds cannot keep Excel running."""
        for host in self._hosts:
            host.release()


Action = Callable[[Click], str | None]
"""A button's work. It gives what to tell the user, if anything."""
