"""Writes a deck from a workbook's inputs as they are now. The workbook is not changed."""

from pathlib import Path

from cmmc_xl.analyses.reports.deck.contents import deck_of
from cmmc_xl.cells.problems import refusal
from cmmc_xl.host import Host
from cmmc_xl.slides.drawing import draw_deck
from cmmc_xl.workflow.outputs import write_from
from cmmc_xl.workflow.running import check


def write_deck(host: Host, path: Path, template: Path | None = None) -> list[str]:
    """Gives the slides' titles."""
    if path.suffix.lower() != ".pptx":
        raise refusal(
            str(path), "PowerPoint would not open a deck of this name.", "End it in .pptx."
        )
    inputs, _ = check(host)
    deck = deck_of(inputs)
    write_from(host, path, draw_deck(deck, template))
    return [slide.title for slide in deck.slides]
