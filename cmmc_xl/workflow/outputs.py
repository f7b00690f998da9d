"""Writes the files that are made from a workbook: forms, a deck and its trials."""

from collections.abc import Iterable
from pathlib import Path

from cmmc_xl.host import Host
from cmmc_xl.hosts.file import FileHost, write_new

_OWNER_ONLY = 0o600


def write_from(host: Host, path: Path, data: bytes | Iterable[bytes]) -> None:
    """Create a file that is open to no more people than the workbook is."""
    if isinstance(host, FileHost):
        write_new(path, data, like=host.path)
    else:  # An open workbook may have no file to go by.
        write_new(path, data, mode=_OWNER_ONLY)
