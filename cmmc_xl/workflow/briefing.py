"""Writes a deck from a workbook's inputs as they are now. The workbook is not changed."""

from pathlib import Path

from cmmc_xl.analyses.reports.deck.contents import deck_of
from cmmc_xl.cells.problems import refusal
from cmmc_xl.host import Host
from cmmc_xl.hosts.file.disk import write_new
from cmmc_xl.slides.drawing import draw_deck
from cmmc_xl.workflow.running import check


def write_deck(
    host: Host, path: Path, template: Path | None = None, like: Path | None = None
) -> list[str]:
    """Gives the slides' titles. The new file is open to no more people than `like`."""
    if path.suffix.lower() != ".pptx":
        raise refusal(
            str(path), "PowerPoint would not open a deck of this name.", "End it in .pptx."
        )
    inputs, _ = check(host)
    deck = deck_of(inputs)
    write_new(path, draw_deck(deck, template), like)
    return [slide.title for slide in deck.slides]
