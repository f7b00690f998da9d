"""The look of a deck that has no template: python-pptx's own, made wide and in our colours."""

from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.util import Inches

from cmmc_xl.hosts.file.markup import parse, serialise
from cmmc_xl.pages.styles import COLOURS
from cmmc_xl.slides.frames import Frame

THEME = {
    "ink": "dk1",
    "main": "accent1",
    "second": "accent2",
    "good": "accent3",
    "purple": "accent4",
    "teal": "accent5",
    "gold": "accent6",
}
"""The theme's name for each of our colours, by which an office's template replaces them."""
_PLACES = {
    PP_PLACEHOLDER.TITLE: (0.5, 0.4, 12.33, 1.0),
    PP_PLACEHOLDER.BODY: (0.5, 1.4, 12.33, 5.55),
    PP_PLACEHOLDER.DATE: (0.5, 7.02, 2.0, 0.35),
    PP_PLACEHOLDER.FOOTER: (2.5, 7.02, 8.33, 0.35),
    PP_PLACEHOLDER.SLIDE_NUMBER: (10.83, 7.02, 2.0, 0.35),
    PP_PLACEHOLDER.CENTER_TITLE: (1.0, 1.2, 11.33, 2.2),
    PP_PLACEHOLDER.SUBTITLE: (1.0, 3.6, 11.33, 3.1),
}
_KEPT_LAYOUTS = ("Title Slide", "Title and Content", "Title Only", "Blank")


def presentation() -> Any:
    deck: Any = pptx.Presentation()
    deck.slide_width = Inches(40 / 3)
    del deck.element.find("{*}sldSz").attrib["type"]
    for layout in [each for each in deck.slide_layouts if each.name not in _KEPT_LAYOUTS]:
        deck.slide_layouts.remove(layout)
    master, cover = deck.slide_master, deck.slide_layouts[0]
    for shape in (*master.placeholders, *cover.placeholders):
        Frame.at(*map(Inches, _PLACES[shape.placeholder_format.type])).place(shape)
    title = master.element.find(".//{*}titleStyle/{*}lvl1pPr")
    title.set("algn", "l")
    title.find("{*}defRPr").attrib.update({"sz": "3600", "b": "1"})
    title.find(".//{*}schemeClr").set("val", THEME["main"])
    subtitle = cover.placeholders[1].element.find(".//{*}lvl1pPr")
    subtitle.set("algn", "l")
    subtitle.remove(subtitle.find("{*}defRPr"))
    _paint(master.part.part_related_by(RELATIONSHIP_TYPE.THEME))
    return deck


def _paint(theme: Any) -> None:
    root = parse(theme.blob)
    for colour, name in THEME.items():
        [value] = root.findall(f".//{{*}}clrScheme/{{*}}{name}/*")
        value.tag = str(value.tag).replace("sysClr", "srgbClr")
        value.attrib.clear()
        value.set("val", COLOURS[colour][1:])
    theme.blob = serialise(root)
