"""Reads a deck as its audience would, and makes an office's template. All is invented."""

import io
import zipfile

import openpyxl
import pptx
from pptx.util import Inches

import cmmc_xl


def deck_of(path, template=None):
    cmmc_xl.deck(path, out := path.with_suffix(".pptx"), template)
    return pptx.Presentation(out)


def titles(deck):
    return [slide.shapes.title.text for slide in deck.slides]


def words(slide):
    return " ".join(s.text_frame.text for s in slide.shapes if s.has_text_frame).replace("\n", " ")


def table(slide):
    [found] = (shape.table for shape in slide.shapes if shape.has_table)
    return [[cell.text for cell in row.cells] for row in found.rows]


def charts(slide):
    return [shape.chart for shape in slide.shapes if shape.has_chart]


def data_behind(chart):
    """The workbook that Edit Data opens."""
    return openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))


def office_template(path, secret="Last month's secret"):
    """It is 4:3, with a footer, a small body, and a slide and notes of its own."""
    deck = pptx.Presentation()
    layout = deck.slide_layouts[1]
    body, footer = layout.placeholders[1], layout.placeholders[3]
    body.left, body.top, body.width, body.height = map(Inches, (1.5, 2, 8, 4.5))
    footer.text = "Office of Estimates"
    slide = deck.slides.add_slide(layout)
    slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = secret
    deck.core_properties.subject = secret
    deck.save(stream := io.BytesIO())
    with zipfile.ZipFile(stream) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if path.suffix == ".potx" and name == "[Content_Types].xml":
                data = data.replace(b"presentation.main", b"template.main")
            new.writestr(name, data)
    return path
