"""The system's own dialogs. One that asks for paths gives none if it is cancelled.

Office's dialogs will not do: they give an https:// address for a folder that SharePoint holds.
"""

import subprocess
from importlib import import_module
from pathlib import Path
from typing import Any

from cmmc_xl.hosts.live import native

# Flags of Windows' OPENFILENAME and BROWSEINFO.
_NO_CHANGE_DIR, _MULTISELECT, _PATH_MUST_EXIST, _FILE_MUST_EXIST = 0x8, 0x200, 0x800, 0x1000
_EXPLORER = 0x80000
_ONLY_FILE_SYSTEM, _NEW_DIALOG_STYLE = 0x1, 0x40
_LONGEST_ANSWER = 65_535

_MAC_CHOICE = """on run argv
    activate
    set paths to ""
    repeat with chosen in ((%s with prompt (item 1 of argv) %s) as list)
        set paths to paths & (POSIX path of chosen) & linefeed
    end repeat
    return paths
end run"""
_MAC_ALERT = """on run argv
    activate
    display alert "CMMC" message (item 1 of argv)
end run"""


def folder(app: Any, prompt: str) -> list[Path]:
    if native.MAC:
        return _choose_on_mac("choose folder", "", prompt)
    shell = import_module("win32com.shell.shell")
    flags = _ONLY_FILE_SYSTEM | _NEW_DIALOG_STYLE
    chosen, _, _ = shell.SHBrowseForFolder(app.api.Hwnd, None, prompt, flags)
    return [] if chosen is None else [Path(shell.SHGetPathFromIDListW(chosen))]


def workbooks(app: Any, prompt: str) -> list[Path]:
    if native.MAC:
        return _choose_on_mac("choose file", "multiple selections allowed true", prompt)
    kinds, flags = "Workbooks\0*.xlsx;*.xlsm\0", _MULTISELECT | _FILE_MUST_EXIST
    return _choose_on_windows(app, "GetOpenFileNameW", flags, Title=prompt, Filter=kinds)


def file(app: Any, prompt: str, patterns: str) -> list[Path]:
    if native.MAC:
        return _choose_on_mac("choose file", "", prompt)
    kinds = f"{patterns}\0{patterns}\0"
    return _choose_on_windows(app, "GetOpenFileNameW", _FILE_MUST_EXIST, Title=prompt, Filter=kinds)


def new_file(app: Any, prompt: str, name: str) -> list[Path]:
    if native.MAC:
        return _choose_on_mac("choose file name", "default name (item 2 of argv)", prompt, name)
    pattern = "*" + Path(name).suffix
    options = {"Title": prompt, "File": name, "Filter": f"{pattern}\0{pattern}\0"}
    return _choose_on_windows(app, "GetSaveFileNameW", _PATH_MUST_EXIST, **options)


def alert_on_mac(message: str) -> None:
    """Show a message. It may stay open for any time, where an Apple event would time out."""
    _osascript(_MAC_ALERT, message)


def _choose_on_windows(app: Any, dialog: str, flags: int, **options: str) -> list[Path]:
    windows = import_module("win32gui")
    flags |= _EXPLORER | _NO_CHANGE_DIR
    try:
        answer, _, _ = getattr(windows, dialog)(
            hwndOwner=app.api.Hwnd, Flags=flags, MaxFile=_LONGEST_ANSWER, **options
        )
    except windows.error as error:
        if error.winerror:
            raise
        return []  # Cancelling is reported as error 0.
    first, *names = answer.split("\0")  # One path, or a folder and the names in it.
    return [Path(first, name) for name in names] or [Path(first)]


def _choose_on_mac(verb: str, options: str, *words: str) -> list[Path]:
    answer = _osascript(_MAC_CHOICE % (verb, options), *words)
    return [Path(line) for line in answer.split("\n") if line]


def _osascript(script: str, *words: str) -> str:
    """Run AppleScript.

    The words go as arguments, so that none is ever read as script or as an option.
    """
    command = ["osascript", "-e", script, "--", *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8").stdout
