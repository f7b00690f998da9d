"""Long lists of XML items (rows, shared strings) as chunks of text in one plain spelling.

A tree of a million cells takes a gigabyte, so cells are matched as text. What makes that safe
is done here: odd spellings are rewritten, and `checked` proves a chunk to be well formed.
"""

import io
import re
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat

from cmmc_xl.cells.addresses import column_letters
from cmmc_xl.hosts.file.markup import (
    MAIN,
    TooLargeError,
    area_in,
    attributes,
    escape,
    integer,
    written,
)

_BLOCK = 2**18
_LONGEST = 2**25
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:]]>|\Z)", re.S)
_BARE_CELL = re.compile(r'<c(?! r="[A-Z]++[0-9]++")[\s/>]')
_BARE_ROW = re.compile(r'<row(?! r="[0-9]++")[\s/>]')
_START = re.compile(r"<(c|row)(\s[^<>]*?)?(/?)>")


class Listing:
    """Iterating gives the items of `container` in chunks, and leaves `head` and `tail` set."""

    def __init__(self, stream: IO[bytes], container: str, item: str) -> None:
        self._stream = io.TextIOWrapper(stream, "utf-8", newline="")
        self._container, self._item = container, item
        self._text, self._prefix = "", ""
        while not (start := re.search(rf"<([\w.-]+:)?{container}\b[^<>]*>", self._text)):
            self._more()
        self._prefix = start[1] or ""
        self.head, self._text = self._plain(self._text[: start.end()]), self._text[start.end() :]
        if self._prefix and not re.search(r"\sxmlns\s*=", self.head):
            self.head = re.sub(r"<\w+", rf'\g<0> xmlns="{MAIN}"', self.head, count=1)
        if self.head.endswith("/>"):
            self.head = self.head[:-2] + ">"
            self._text = f"</{self._prefix}{container}>{self._text}"
        self.tail = ""

    def __iter__(self) -> Iterator[str]:
        while (end := self._text.find(f"</{self._prefix}{self._container}")) < 0:
            cut = self._text.rfind(f"<{self._prefix}{self._item}")
            if cut > 0:
                yield self._plain(self._text[:cut])
                self._text = self._text[cut:]
            self._more()
        yield self._plain(self._text[:end])
        self._text = self._text[end:]
        while self._more(needed=False):
            pass
        self.tail = self._plain(self._text)

    def _more(self, needed: bool = True) -> bool:
        if len(self._text) > _LONGEST:
            raise TooLargeError
        block = self._stream.read(max(_BLOCK, len(self._text)))
        if needed and not block:
            raise EOFError(f"{self._container} is cut short")
        self._text += block
        return bool(block)

    def _plain(self, text: str) -> str:
        if "!" in text and "<!" in text:
            text = _COMMENT_OR_CDATA.sub(lambda match: escape(match[1] or ""), text)
        if self._prefix:
            text = text.replace(f"<{self._prefix}", "<").replace(f"</{self._prefix}", "</")
        return text


def numbered(chunks: Listing) -> Iterator[str]:
    """Rows in which each row and cell starts with its address, which files may leave out."""
    row = column = 0

    def addressed(match: re.Match[str]) -> str:
        nonlocal row, column
        found = attributes(match[2] or "")
        given = found.pop("r", "")
        if match[1] == "row":
            row, column = integer(given or row + 1), 0
            return f'<row r="{row}"{written(found)}{match[3]}>'
        column = area_in(given, "").left if given else column + 1
        return f'<c r="{column_letters(column)}{row}"{written(found)}{match[3]}>'

    for chunk in chunks:
        is_bare = _BARE_CELL.search(chunk) or _BARE_ROW.search(chunk)
        yield (chunk := _START.sub(addressed, chunk) if is_bare else chunk)
        row = last_row(chunk) or row


def last_row(chunk: str) -> int:
    start = chunk.rfind('<row r="') + 8
    return integer(chunk[start : chunk.index('"', start)]) if start >= 8 else 0


def checked(chunk: str) -> str:
    expat.ParserCreate().Parse(f"<items>{chunk}</items>", True)
    return re.sub(r"(</\w+)\s+>", r"\1>", chunk) if " >" in chunk else chunk
