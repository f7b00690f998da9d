"""A risk on a subtotal bears a fee on that, however the fee's formula is written."""

import pytest

from cmmc_xl import InputError
from cmmc_xl.analyses.program.rollup.running import rolled_up
from cmmc_xl.engine.rollup.tree import TOTAL
from tests.support.simulation import calculated
from tests.support.started import add_risks, checked, give_ranges, set_settings, started


def costs(path):
    """The total without the risk, and with it."""
    add_risks(path, ("Flood", 0.5, "Works", 1000))
    total = rolled_up(checked(path)).rows[TOTAL]
    return total.min(), total.max()


@pytest.mark.parametrize(
    ("third", "base"),
    [
        (40, "B5"),
        (40, "SUM(B2:B4)"),
        (40, "(B2+B3+B4)"),
        ("=0.1*(B2+B3)", "SUM(B2:B4)"),
        ("=0.4*B2", "SUM(B2:B4)"),
    ],
)
def test_a_fee_on_all_its_rows_falls_on_it_and_one_within_does_not(tmp_path, third, base):
    rows = [["Item", "Cost"], ["Civil", 100], ["Mech", 300], ["Site", third]]
    rows += [["Works", "=SUM(B2:B4)"], ["Fee", f"=0.1*{base}"], ["Total", "=B5+B6"]]
    started(path := tmp_path / "a.xlsx", "E!B7", **calculated(E=rows))
    assert costs(path) == pytest.approx((484, 484 + 1100))


@pytest.mark.parametrize("fee", ["=0.1*B4", "=0.1*SUM(B2:B3)"])
def test_a_duty_on_one_of_its_rows_does_not(tmp_path, fee):
    rows = [["Item", "Cost"], ["Civil", 100], ["Mech", 300], ["Works", "=SUM(B2:B3)"]]
    rows += [["Fee", fee], ["Duty", "=0.2*B3"], ["Total", "=B4+B5+B6"]]
    started(path := tmp_path / "a.xlsx", "E!B7", **calculated(E=rows))
    assert costs(path) == pytest.approx((500, 500 + 1100))


def test_a_fee_by_year_falls_on_it_in_the_open_years(tmp_path):
    rows = [["Item", "FY26", "FY27", "Total"], ["Study", 100, 0, "=SUM(B2:C2)"]]
    rows += [["Build", 100, 200, "=SUM(B3:C3)"], ["Works", *(f"=SUM({c}2:{c}3)" for c in "BCD")]]
    rows += [["Fee", *(f"=0.1*SUM({c}2:{c}3)" for c in "BC"), "=SUM(B5:C5)"]]
    rows += [["Total", *(f"={c}4+{c}5" for c in "BCD")]]
    started(path := tmp_path / "a.xlsx", "E!D6", **calculated(E=rows))
    set_settings(path, Actuals_through=2026)
    assert costs(path) == pytest.approx((440, 1540))


def test_a_range_on_a_subtotal_that_its_fee_would_miss_is_refused(tmp_path):
    rows = [["Item", "Cost"], ["Civil", 100], ["Mech", 300], ["Works", "=SUM(B2:B3)"]]
    rows += [["Fee", "=0.1*SUM(B2:B3)"], ["Total", "=B4+B5"]]
    started(path := tmp_path / "a.xlsx", "E!B6", **calculated(E=rows))
    give_ranges(path, {"Works": {"Cell": "E!B4", "Min": 300, "Max": 600}})
    with pytest.raises(InputError, match=r"E!B4.*Fee adds up the rows of Works again"):
        checked(path)
