"""Opens an office's template, and finds the layouts to use in it."""

import io
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.package import Package

from cmmc_xl.cells.problems import InputError, refusal
from cmmc_xl.hosts.file import disk
from cmmc_xl.hosts.file.markup import remove
from cmmc_xl.slides import house

TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
BODIES = (PP_PLACEHOLDER.OBJECT, PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.SUBTITLE)
_MOST_UNZIPPED = 300 * 2**20
_SAVE_AS = "In PowerPoint, save it as a .pptx or a .potx."
_OF_THE_SLIDES = {"slide", "commentAuthors", "authors", "changesInfo", "revisionInfo", "viewProps"}


class Blank(NamedTuple):
    """A presentation with no slides, and two of its layouts."""

    presentation: Any
    cover: Any
    content: Any


def blank(path: Path | None) -> Blank:
    if path is None:
        return _with_layouts(house.presentation(), "")
    stream = io.BytesIO(disk.load(path, "a PowerPoint file"))
    try:
        return _with_layouts(_opened(stream, str(path)), str(path))
    except InputError:
        raise
    except Exception as error:  # python-pptx has no error of its own for a damaged file.
        cause = "This is no PowerPoint file that we can read."
        raise refusal(str(path), cause, _SAVE_AS) from error


def _with_layouts(deck: Any, name: str) -> Blank:
    _empty(deck)
    layouts = [layout for master in deck.slide_masters for layout in master.slide_layouts]
    titled = [layout for layout in layouts if largest(layout, TITLES) is not None]
    if not titled:
        raise refusal(name, "None of its layouts has a title.", "Add one in the Slide Master.")
    content = max(titled, key=lambda layout: _suitability(layout, deck))
    covers = (each for each in titled if largest(each, [PP_PLACEHOLDER.SUBTITLE]) is not None)
    return Blank(deck, next(covers, content), content)


def largest(holder: Any, kinds: Collection[PP_PLACEHOLDER]) -> Any:
    """A slide's or a layout's largest placeholder of these kinds, or None."""
    found = (each for each in holder.placeholders if each.placeholder_format.type in kinds)
    return max(filter(_area, found), key=_area, default=None)


def _area(shape: Any) -> int:
    return int((shape.width or 0) * (shape.height or 0))


def _suitability(layout: Any, deck: Any) -> tuple[bool, bool]:
    """The usual layout has one large body under its title. Of equals, the first is taken."""
    body = largest(layout, BODIES[:2])
    is_large = body is not None and _area(body) > 0.4 * deck.slide_width * deck.slide_height
    return is_large, largest(layout, [PP_PLACEHOLDER.CENTER_TITLE]) is None


def _opened(stream: io.BytesIO, name: str) -> Any:
    with ZipFile(stream) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > _MOST_UNZIPPED:
        cause = f"The template unzips to more than the limit of {_MOST_UNZIPPED >> 20} MB."
        raise refusal(name, cause, "Save a copy without its slides.")
    part: Any = Package.open(stream).main_document_part
    usable = CONTENT_TYPE.PML_PRESENTATION_MAIN, CONTENT_TYPE.PML_TEMPLATE_MAIN
    if part.content_type not in usable:
        raise refusal(name, "This is no presentation, or it may have macros.", _SAVE_AS)
    # python-pptx has no call that makes a presentation of a .potx.
    vars(part).update(content_type=usable[0], _content_type=usable[0])
    return part.presentation


def _empty(deck: Any) -> None:
    """A template is often last month's briefing, so nothing of its slides may stay."""
    root = deck.element
    sections = [each.getparent() for each in root.iter("{*}sectionLst")]
    remove(*root.iter("{*}sldId"), *root.iter("{*}custShowLst"), *sections)
    kept = (RELATIONSHIP_TYPE.OFFICE_DOCUMENT, RELATIONSHIP_TYPE.CUSTOM_PROPERTIES)
    package = deck.part.package
    for name, link in [*package._rels.items()]:
        if link.reltype not in kept and "classificationlabels" not in link.reltype:
            package.drop_rel(name)
    for name, link in [*deck.part.rels.items()]:
        if link.reltype.rpartition("/")[2] in _OF_THE_SLIDES:
            deck.part.rels.pop(name)
    for layout in (
        each for master in deck.slide_masters for each in (master, *master.slide_layouts)
    ):
        for name, link in [*layout.part.rels.items()]:
            if link.reltype == RELATIONSHIP_TYPE.SLIDE:
                remove(*layout.element.xpath(f'.//*[@r:id="{name}"]'))
                layout.part.rels.pop(name)
