"""A command shows its progress, but only once it has run for a while."""

import time

from cmmc_xl.ticker import ticking


def test_a_step_that_is_under_way_is_shown(capsys):
    said = ""
    with ticking(quiet=0) as progress:
        progress("Reading the inputs")
        for _ in range(600):
            time.sleep(0.05)
            said += capsys.readouterr().err
            if "Reading" in said:
                break
    assert "Reading the inputs... (" in said


def test_a_quick_run_shows_nothing(capsys):
    with ticking(quiet=600) as progress:
        progress("Reading the inputs")
    assert capsys.readouterr() == ("", "")
