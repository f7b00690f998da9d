"""A setting has one value, under whichever of its names it is typed."""

from datetime import date

import pandas as pd
import pytest
import xlsxwriter

import cmmc_xl
from cmmc_xl import workflow
from cmmc_xl.analyses.core.money.schema import INFLATION, STATUS_DATE
from cmmc_xl.hosts.file import FileHost
from tests.support.doors import question, scripted, through
from tests.support.inputs import costs


def with_settings(*rows):
    return costs(10, 20) | {"Settings": [["Setting", "Value"], ["Base year", 2027], *rows]}


@pytest.mark.parametrize("typed", [["Inflation rate", 0.03], ["Inflation (%)", 3]])
@pytest.mark.parametrize("order", [1, -1])
def test_a_blank_row_does_not_undo_the_value_in_another(tmp_path, typed, order):
    sheets = with_settings(*[typed, ["Inflation", None]][::order])
    assert through("frames", sheets, tmp_path).setting(INFLATION) == 0.03


def test_two_values_are_a_problem_that_names_both_cells(tmp_path):
    sheets = with_settings(["Inflation", 0.02], ["Inflation rate", 0.03])
    said = question("file", sheets, tmp_path)
    assert "Settings!A4: Inflation is also set at Settings!B3." in said


def test_a_simulation_takes_a_setting_under_another_of_its_names(tmp_path):
    path = scripted(tmp_path / "model.xlsx", {"Model": [[12, "=A1*2"]]})
    cells = pd.DataFrame({"Cell": ["Model!A1"], "Name": ["Months"], "Min": [10], "Max": [20]})
    outputs = pd.DataFrame({"Cell": ["Model!B1"], "Name": ["Cost"]})
    result = cmmc_xl.Simulation(
        path, cells, outputs, trials=256, base_year=2027, inflation_rate=0.03
    )
    assert result._inputs.setting(INFLATION) == 0.03


def test_a_cer_takes_its_scatter_under_the_settings_own_name():
    data = pd.DataFrame({"Program": ["A"], "Cost": [100], "Weight": [10]})
    ranges = [
        cmmc_xl.Cer(data, **{name: 0.2}).percentiles() for name in ("scatter", "assumed_scatter")
    ]
    assert ranges[0].equals(ranges[1])
    assert not ranges[0].equals(cmmc_xl.Cer(data).percentiles())


def test_a_calculated_date_follows_a_workbook_that_counts_from_1904(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx", {"date_1904": True}) as book:
        book.add_worksheet("WBS").write_column("A1", ["WBS", "1"])
        sheet = book.add_worksheet("Settings")
        sheet.write_row("A1", ["Setting", "Value"])
        sheet.write_row(
            "A2", ["Status date", "=DATE(2027,1,31)"], book.add_format({"num_format": 14})
        )
    assert workflow.read(FileHost(path)).setting(STATUS_DATE) == date(2027, 1, 31)
