import pytest
from scipy import constants

from cmmc_xl.inputs.grid import split_unit
from cmmc_xl.inputs.units import conversion
from tests.support.doors import through
from tests.support.inputs import costs, total


@pytest.mark.parametrize(
    ("source", "target", "factor"),
    [
        ("$M", "$K", 1e3),
        ("BY24 $M", "$000", 1e3),
        ("TY$M", "K$", 1e3),
        ("FY2020 $, millions", "thousands of dollars", 1e3),
        ("USD", "$ millions", 1e-6),
        ("kEUR", "€m", 1e-3),
        ("$bn", "MUSD", 1e3),
        ("thousands", "$M", 1e-3),
        ("lbs", "kg", constants.pound),
        ("ft", "m", constants.foot),
        ("sq ft", "m²", constants.foot**2),
        ("hp", "kW", constants.hp / 1000),
        ("KSLOC", "LOC", 1e3),
        ("staff-hours", "hrs", 1),
        ("actual", "estimated", 1),
        ("", "$K", 1),
        ("C$M", "C$K", 1e3),
        ("BY24 A$M", "AUD thousands", 1e3),
        ("$M", "NZ$K", 1e3),
        ("KRW bn", "₩M", 1e3),
        ("₹ crore", "INR lakhs", 100),
        ("kPLN", "PLN", 1e3),
        ("SAR m", "SAR '000", 1e3),
        ("SAR", "$K", 1),  # As likely a Selected Acquisition Report.
        ("SAR", "millions", 1),
    ],
)
def test_conversion(source, target, factor):
    assert conversion(source, target) == pytest.approx(factor)
    assert conversion(target, source) == pytest.approx(1 / factor)


@pytest.mark.parametrize("pair", [("$K", "€K"), ("hours", "$"), ("months", "hours"), ("kg", "ft")])
def test_units_of_different_things_do_not_convert(pair):
    assert conversion(*pair) is None


@pytest.mark.parametrize(
    ("header", "parts"),
    [
        ("Min $K", ("Min", "$K")),
        ("Min cost, $ K", ("Min cost", "$ K")),
        ("Cost in $M", ("Cost", "$M")),
        ("Cost BY24 $M", ("Cost", "BY24 $M")),
        ("Low (P10) ($K)", ("Low", "$K")),
        ("Low (P10, $K)", ("Low", "$K")),
        ("High (90th percentile)", ("High", "")),
        ("Start year", ("Start year", "")),
        ("Option M", ("Option M", "")),
        ("Skill (tools) (0-3)", ("Skill (tools)", "0-3")),
    ],
)
def test_a_headers_unit(header, parts):
    assert split_unit(header) == parts


@pytest.mark.parametrize("pair", [("C$K", "US$K"), ("A$", "C$"), ("NZD", "€"), ("kPLN", "kEUR")])
def test_two_currencies_do_not_convert(pair):
    assert conversion(*pair) is conversion(*pair[::-1]) is None


def test_a_letter_apart_from_the_dollar_sign_is_part_of_the_name():
    assert split_unit("Option C $K") == ("Option C", "$K")


def test_a_column_in_millions_of_canadian_dollars_is_put_in_thousands(tmp_path):
    settings = {"Settings": [["Setting", "Value"], ["Cost unit", "C$K"]]}
    sheets = costs(1.5, 2, header="Most likely (C$M)") | settings
    assert total(through("frames", sheets, tmp_path)) == 3_500
