"""Getting a file's bytes and putting them back, so that a fault leaves the original whole."""

import ctypes
import errno
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cmmc_xl.cells.problems import InputError, refusal

LARGEST_FILE = 100 * 2**20

_DENIED = "Close it if it is open, and check that you may change it and its folder."
_FULL = ("The disk is full, so nothing was changed.", "Free some space and try again.")
_FAULTS = {
    errno.ENOENT: ("There is no such file or folder.", "Check its name."),
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EEXIST: ("This file already exists.", "Choose another name, or delete it first."),
    errno.EACCES: ("Access was denied, so nothing was changed.", _DENIED),
    errno.EROFS: ("The disk is read-only.", "Use --out to write to another place."),
}


def load(path: Path, wanted: str = "an .xlsx or .xlsm workbook") -> bytes:
    with _explained(path):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise refusal(str(path), "This is not a file.", f"Name {wanted}.")
        if status.st_size > LARGEST_FILE:
            raise too_large(path, f"The file is larger than the limit of {LARGEST_FILE >> 20} MB.")
        return path.read_bytes()


def too_large(path: Path, cause: str) -> InputError:
    return refusal(str(path), cause, "Move the estimate's inputs to a smaller workbook.")


def write_new(
    path: Path, data: bytes | Iterable[bytes], like: Path | None = None, mode: int = 0o666
) -> None:
    """Create a file, whole or not at all, and open to no more people than the file `like`.

    Without that, `mode` says to whom.
    """
    with _explained(path), _beside(path, data, _mode(like) | 0o600 if like else mode) as new:
        try:
            os.link(new, path)  # Unlike renaming, this never replaces a file.
        except OSError:  # Some shared drives have no links.
            if os.path.lexists(path):
                raise FileExistsError(errno.EEXIST, "") from None
            new.rename(path)


def replace(path: Path, old: bytes, data: bytes) -> None:
    """Put `data` in place of the file, provided that it still holds `old`."""
    with _explained(path):
        real = path.resolve()
        _check_free(path, real)
        with _beside(real, data, 0o600) as new:
            _copy_access(real, new)
            _check_free(path, real)
            if real.read_bytes() != old:
                cause = "The file changed during the run, and was left as it now is."
                raise refusal(str(path), cause, "Run the command again.")
            new.replace(real)


def _check_free(path: Path, real: Path) -> None:
    for file in path, real:
        for program, lock in ("Excel", f"~${file.name}"), ("LibreOffice", f".~lock.{file.name}#"):
            if os.path.lexists(file.with_name(lock)):
                raise refusal(
                    str(path),
                    f"The workbook is open in {program}.",
                    "Close it and try again, or use --out to write a copy. "
                    f"If nobody has it open, delete the hidden file {lock} beside it.",
                )
    if not (_mode(real) & 0o222 and os.access(real, os.W_OK)):
        remedy = "Make it writable, or use --out to write a copy."
        raise refusal(str(path), "The file is read-only.", remedy)


def _mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


def _copy_access(source: Path, target: Path) -> None:
    if sys.platform == "win32":
        api, access_list = ctypes.windll.advapi32, 4
        rules, size = ctypes.create_string_buffer(2**17), ctypes.c_ulong()
        if api.GetFileSecurityW(str(source), access_list, rules, len(rules), ctypes.byref(size)):
            api.SetFileSecurityW(str(target), access_list, rules)
    else:
        status = source.stat()
        for owner, group in (-1, status.st_gid), (status.st_uid, -1):
            with suppress(OSError):  # Only an administrator may give a file away.
                os.chown(target, owner, group)
    with suppress(OSError):  # Some shared drives keep no permissions.
        shutil.copystat(source, target)
        os.utime(target)


@contextmanager
def _beside(path: Path, data: bytes | Iterable[bytes], mode: int) -> Iterator[Path]:
    """A temporary file on the same disk, with all of `data` safely stored in it."""
    temporary = path.with_name(f".cmmc-{secrets.token_hex(6)}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        yield temporary
    finally:
        with suppress(OSError):
            temporary.unlink()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        unusual = f"{error.strerror or error}; nothing was changed.", _DENIED
        raise refusal(str(path), *_FAULTS.get(error.errno or 0, unusual)) from error
