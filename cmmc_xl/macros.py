"""The door for the ribbon: Windows calls `from_windows`, and a Mac runs this module."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import xlwings as xw

from cmmc_xl.addin import build, dialogs, listing
from cmmc_xl.addin.buttons import BUTTONS, Button
from cmmc_xl.addin.calling import clipped
from cmmc_xl.addin.com import exposed
from cmmc_xl.addin.context import Cancelled, Click
from cmmc_xl.addin.finding import REINSTALL
from cmmc_xl.cells.problems import InputError
from cmmc_xl.hosts.live import native, protocol
from cmmc_xl.version import __version__

_LONGEST_MESSAGE = 1_000  # VBA's MsgBox shows about 1,024 characters.
_OTHER_RELEASE = (
    f"This add-in was not built for cmmc-xl {__version__} as it is now installed. "
    f"Nothing has been changed. {REINSTALL}"
)


def press(app: Any, tag: str, book: str = "", addin: str = "") -> str:
    """Do a button's work in an `xlwings.App`, and give what to tell the user, if anything.

    `book` is the active workbook's name, if there is one.
    """
    warnings: list[str] = []
    try:
        message = _respond(app, tag, book, addin, warnings) or ""
    except Cancelled:
        message = ""
    except Exception as error:
        message = (
            "That did not finish. Refresh again before you rely on the results. "
            f"Self-test shows what works here.\n\n{type(error).__name__}: {error}"
        )
    # An object of Excel's left in a reference cycle would keep a hidden Excel running.
    gc.collect()
    return clipped("\n\n".join(filter(None, [*warnings, message])), _LONGEST_MESSAGE)


def _respond(app: Any, tag: str, book: str, addin: str, warnings: list[str]) -> str | None:
    name, _, choice = tag.partition(":")
    button = {button.name: button for button in BUTTONS}[name]
    click = Click(app, _subject(app, book), choice, addin, warnings)
    try:
        message = _run(button, click)
        click.finish()
    finally:
        click.release()
    return message


def _subject(app: Any, name: str) -> Any:
    """With a list of problems in front, the user means the workbook that it is about."""
    books = native.books(app)
    return books.get(listing.subject(books[name]) or name) if name in books else None


def _run(button: Button, click: Click) -> str | None:
    if button.windows_only and native.MAC:
        return "Worksheet functions, and so this button, need Excel for Windows."
    if button.needs_book and click.book is None:
        return "Open a workbook first. If one is in Protected View, click Enable Editing."
    about = click.book.name if button.needs_book else ""
    with _quiet(click, about):
        listing.close_earlier(click.app, about)
        try:
            return button.action(click)
        except InputError as error:
            click.show([listing.page(about, error.problems, click.has_written)])
    return None


@contextmanager
def _quiet(click: Click, book: str) -> Iterator[None]:
    """Keep Excel still, with every formula current before and after, and put its state back."""
    app = click.app
    wanted = {"screen_updating": False, "enable_events": False, "display_alerts": False}
    with ExitStack() as afterwards:  # Each step is undone even if undoing another fails.
        afterwards.callback(setattr, app, "status_bar", False)
        click.progress("Working")
        afterwards.callback(lambda: click.warnings.extend(native.run(app, "CmmcRestore")))
        native.run(app, "CmmcSuspend", book)
        for name, value in wanted.items():
            afterwards.enter_context(app.properties(**{name: value}))
        if book:
            afterwards.enter_context(app.properties(calculation="manual"))
            native.calculate(app)
            afterwards.callback(native.calculate, app)
        yield


@exposed
def from_windows(application: Any, request: str, book: str, addin: str) -> list[list[str]]:
    """`request` is the package that the add-in needs and the button's tag, with a bar between.

    Ribbon.bas shows the message.
    """
    needed, _, tag = request.partition("|")
    if needed != build.needed_package():
        return [[_OTHER_RELEASE]]  # It is not encoded, as release 2.0.0 shows what it gets.
    app = xw.App(impl=xw._xlwindows.App(xl=application))
    return [[protocol.encoded([press(app, tag, book, addin)])]]


def main(request: str) -> None:
    """`request` is that of `from_windows`, another bar and the workbook's name."""
    import fcntl

    needed, _, click = request.partition("|")
    if needed != build.needed_package():
        dialogs.alert_on_mac(_OTHER_RELEASE)
        return
    with open(__file__) as lock:  # noqa: PTH123
        fcntl.flock(lock, fcntl.LOCK_EX)  # A second click waits, or it would restore our state.
        tag, _, book = click.partition("|")
        message = press(xw.apps.active, tag, book)
    if message:
        dialogs.alert_on_mac(message)


if __name__ == "__main__":
    status = 1
    try:
        main(sys.argv[1])
        status = 0
    finally:
        os._exit(status)  # xlwings' exit handler would run any macro of the user's called CleanUp.
