"""Rectangles on a slide, and the size of type that fits in one."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from pptx.util import Emu, Pt

SMALLEST = 11
"""In points. Smaller type cannot be read across a room."""
_LETTER = 0.52
_LINE = 1.25
"""A letter's width and a line's height, against the size of the type."""
_MARGINS = Pt(15), Pt(8)
_GAP = Pt(10)


class Frame(NamedTuple):
    left: Emu
    top: Emu
    width: Emu
    height: Emu

    @classmethod
    def at(cls, *edges: float) -> "Frame":
        return cls(*(Emu(round(each)) for each in edges))

    @classmethod
    def of(cls, shape: Any) -> "Frame":
        return cls.at(shape.left, shape.top, shape.width, shape.height)

    def place(self, shape: Any) -> None:
        shape.left, shape.top, shape.width, shape.height = self

    def above_and_below(self, height: float) -> tuple["Frame", "Frame"]:
        """`height` is that of the upper one."""
        above = Frame.at(self.left, self.top, self.width, height)
        return above, Frame.at(self.left, self.top + height, self.width, self.height - height)

    def side_by_side(self, shares: Sequence[float]) -> list["Frame"]:
        unit = (self.width - _GAP * (len(shares) - 1)) / sum(shares)
        frames = []
        left: float = self.left
        for share in shares:
            frames.append(Frame.at(left, self.top, unit * share, self.height))
            left += unit * share + _GAP
        return frames


def one_line(text: str) -> str:
    """With spaces for line breaks, and for the characters that XML cannot hold."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def text_width(letters: int, size: float) -> float:
    return Pt(size) * _LETTER * letters + _MARGINS[0]


def text_height(paragraphs: Sequence[str], size: float, width: float, spacing: float = 0) -> float:
    """`spacing` is the room between paragraphs, in lines."""
    letters = max(int((width - _MARGINS[0]) / (Pt(size) * _LETTER) + 1e-6), 1)
    lines = sum(max(len(textwrap.wrap(each, letters)), 1) + spacing for each in paragraphs)
    return lines * Pt(size) * _LINE + _MARGINS[1]


def fitting_size(paragraphs: Sequence[str], frame: Frame, largest: int, spacing: float = 0) -> int:
    """PowerPoint shrinks text only once somebody edits it, so the size is worked out here."""
    for size in range(largest, SMALLEST, -1):
        if text_height(paragraphs, size, frame.width, spacing) <= frame.height:
            return size
    return SMALLEST
