"""Lays each slide out within its template's own title and body."""

import io
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

from pptx.dml.color import RGBColor
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from cmmc_xl.pages.slide import Deck, Slide
from cmmc_xl.pages.styles import COLOURS
from cmmc_xl.slides.charts import add_chart
from cmmc_xl.slides.frames import SMALLEST, Frame, fitting_size, one_line, text_height, text_width
from cmmc_xl.slides.tables import add_table, table_height
from cmmc_xl.slides.template import BODIES, TITLES, blank, largest

_COVER_TITLE, _TITLE, _POINTS, _LEAD = 36, 24, 20, 16
"""The largest type of each, in points."""
_SPACING = 0.5
_MARKING_HEIGHT = Pt(22)
_TABLE_SHARE = 0.62
"""Of a table beside a chart, against the chart's width."""


def draw_deck(deck: Deck, template: Path | None = None) -> bytes:
    presentation, cover, content = blank(template)
    presentation.core_properties.title = one_line(deck.name)[:255]
    presentation.core_properties.last_modified_by = ""
    whole = Frame.at(0, 0, presentation.slide_width, presentation.slide_height)
    for number, slide in enumerate(deck.slides):
        drawn = presentation.slides.add_slide(content if number else cover)
        title, body = largest(drawn, TITLES), largest(drawn, BODIES)
        _write(
            title,
            [slide.title.removesuffix(".")],
            Frame.of(title),
            _TITLE if number else _COVER_TITLE,
        )
        frame = _under(Frame.of(title), whole) if body is None else Frame.of(body)
        if slide.points:
            _points(drawn, body, slide.points, frame)
        else:
            _figures(drawn, slide, frame, deck.marking)
        for unused in [each for each in drawn.placeholders if not _has_text(each)]:
            unused.element.getparent().remove(unused.element)
        _number(drawn)
        _mark(drawn, deck.marking, whole)
    stream = io.BytesIO()
    presentation.save(stream)
    return stream.getvalue()


def _has_text(shape: Any) -> bool:
    return bool(shape.has_text_frame and shape.text_frame.text)


def _under(title: Frame, whole: Frame) -> Frame:
    """The room for a layout that has no body."""
    top = title.top + title.height
    height = max(0.92 * whole.height - top, 0.2 * whole.height)
    return Frame.at(0.05 * whole.width, top, 0.9 * whole.width, height)


def _write(
    shape: Any, paragraphs: Sequence[str], frame: Frame, largest_size: int, spacing: float = 0
) -> None:
    size = fitting_size(paragraphs, frame, largest_size, spacing)
    text = shape.text_frame
    text.word_wrap = True
    text.text = "\n".join(one_line(each) for each in paragraphs)
    for paragraph in text.paragraphs:
        if spacing:
            paragraph.space_before = Pt(size * spacing)
        for run in paragraph.runs:
            run.font.size = Pt(size)


def _points(drawn: Any, body: Any, points: Sequence[str], frame: Frame) -> None:
    shown = [*points]
    kept = len(points)
    while kept > 1 and text_height(shown, SMALLEST + 1, frame.width, _SPACING) > frame.height:
        kept = min(kept - 1, frame.height // Pt(SMALLEST))
        shown = [*points[:kept], f"This slide's notes have {len(points) - kept:,} more."]
    if kept < len(points):
        drawn.notes_slide.notes_text_frame.text = "\n".join(points[kept:])
    shape = drawn.shapes.add_textbox(*frame) if body is None else body
    _write(shape, shown, frame, _POINTS, _SPACING)


def _figures(drawn: Any, slide: Slide, frame: Frame, marking: str) -> None:
    if slide.lead:
        height = min(text_height([slide.lead], _LEAD, frame.width), frame.height / 5)
        lead, frame = frame.above_and_below(height)
        _write(drawn.shapes.add_textbox(*lead), [slide.lead], lead, _LEAD)
    beside = bool(slide.table) and not slide.is_table_wide
    if slide.table and not beside:
        room = frame.above_and_below(0.4 * frame.height)[0]
        frame, under = frame.above_and_below(frame.height - table_height(slide.table, room))
        add_table(drawn, slide.table, under._replace(height=room.height), slide.has_total)
    places = frame.side_by_side([1] * len(slide.charts) + [_TABLE_SHARE] * beside)
    for chart, place in zip(slide.charts, places, strict=False):
        add_chart(drawn, chart, place, marking)
    if beside:
        add_table(drawn, slide.table, places[-1].above_and_below(Pt(12))[1], slide.has_total)


def _number(drawn: Any) -> None:
    """A new slide gets neither the number nor the footer that its layout has."""
    for kind in (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER):
        shape = largest(drawn.slide_layout, [kind])
        if shape is not None and _has_text(shape):
            copy = deepcopy(shape.element)
            taken = [each.shape_id for each in drawn.shapes]
            copy.find(".//{*}cNvPr").set("id", str(max(taken) + 1))
            copy.find("{*}spPr").clear()
            drawn.shapes.element.insert_element_before(copy, "p:extLst")


def _mark(drawn: Any, marking: str, whole: Frame) -> None:
    """At the top and the bottom, on white, so that it shows on any template."""
    words = one_line(marking)
    width = min(text_width(len(words), SMALLEST + 6), whole.width)
    for top in (0, whole.height - _MARKING_HEIGHT) if words else ():
        frame = Frame.at((whole.width - width) / 2, top, width, _MARKING_HEIGHT)
        shape = drawn.shapes.add_textbox(*frame)
        shape.name = "Marking"
        shape.fill.solid()
        shape.fill.fore_color.rgb = _colour("#FFFFFF")
        _write(shape, [words], frame, SMALLEST)
        shape.text_frame.word_wrap = width == whole.width
        shape.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM if top else MSO_ANCHOR.TOP
        [paragraph] = shape.text_frame.paragraphs
        paragraph.alignment = PP_ALIGN.CENTER
        paragraph.runs[0].font.bold = True
        paragraph.runs[0].font.color.rgb = _colour(COLOURS["bad"])


def _colour(code: str) -> Any:
    return RGBColor.from_string(code[1:])  # type: ignore[no-untyped-call]
