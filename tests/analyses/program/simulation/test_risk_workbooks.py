import numpy as np
import pytest
from scipy import stats

import cmmc_xl
from cmmc_xl.api.files import changed
from cmmc_xl.workflow import review
from tests.support.add_ins import NO_ADD_IN, book, cautions_of
from tests.support.simulation import workbook, write


@pytest.mark.parametrize("saved", [[100, 50], NO_ADD_IN])
def test_it_runs_as_it_is_with_independent_inputs(tmp_path, saved):
    formulas = "=_xll.RiskNormal(100,30)", '=_xll.RiskNormal(50,40,_xll.RiskName("Fuel"))'
    path = book(tmp_path, *formulas, saved=saved)
    simulation = cmmc_xl.Simulation(path)
    row = simulation.table.iloc[0]
    assert list(simulation.trials) == ["Input 1", "Fuel", "Total"]
    expected = [150, 150, 1 / 3, stats.norm(150, 50).ppf(0.8)]
    assert row[["Point estimate", "Mean", "CV", "P80"]].tolist() == pytest.approx(expected, 0.005)
    assert cmmc_xl.refresh(path)["Outcomes"]["P80"][0] == row["P80"]
    assert cmmc_xl.refresh(path)["Outcomes"]["P80"][0] == row["P80"]


def test_nested_calls(tmp_path):
    risk = "=_xll.RiskBernoulli(0.25)*_xll.RiskTriang(10,20,60)"
    path = book(tmp_path, risk, "=_xll.RiskNormal(_xll.RiskUniform(0,12),1)")
    total = cmmc_xl.Simulation(path).trials["Total"]
    variance = 0.25 * (stats.triang(0.2, 10, 50).var() + 900) - 7.5**2 + 12 + 1
    assert (total.mean(), total.var()) == pytest.approx((13.5, variance), rel=0.02)


@pytest.mark.parametrize("order", [1, -1])
def test_truncation_comes_before_the_shift(tmp_path, order):
    properties = ",".join(["_xll.RiskTruncate(0,)", "_xll.RiskShift(5)"][::order])
    path = book(tmp_path, f"=_xll.RiskNormal(0,1,{properties},_xll.RiskStatic(7))")
    row = cmmc_xl.Simulation(path).table.iloc[0]
    expected = [7, stats.halfnorm(5).mean(), stats.halfnorm(5).ppf(0.05)]
    assert row[["Point estimate", "Mean", "P5"]].tolist() == pytest.approx(expected, rel=1e-4)


def test_a_matrix_correlates_the_inputs_of_one_instance(tmp_path):
    places = ["1", "2", '1,"other"']
    formulas = [f"=_xll.RiskPert(1,2,9,_xll.RiskCorrmat($F$1:$G$2,{at}))" for at in places]
    path = book(tmp_path, *formulas, more={"F1": 1, "F2": -0.7, "G2": 1})
    found = cmmc_xl.Simulation(path).trials.corr("spearman")["Input 1"]
    assert found[["Input 2", "Input 3"]].tolist() == pytest.approx([-0.7, 0], abs=0.015)


def test_lists_may_be_ranges_or_arrays(tmp_path):
    path = book(tmp_path, "=_xll.RiskDiscrete(F1:F2,{1,3})", more={"F1": 10, "F2": 30})
    assert cmmc_xl.Simulation(path).table["Mean"][0] == pytest.approx(25)


@pytest.mark.parametrize(
    ("call", "mean", "point"),
    [
        ("RiskBeta(3,2)", 0.6, 0.6),
        ("RiskCumul(0,10,{4},{0.5})", 4.5, 4.5),
        ("RiskSimtable({10,20})", 10, 10),
        ("RiskHistogrm(0,4,F1:F3)", 2.5, 2.5),
        ('RiskPertAlt("min",0,"M. Likely",1,"max",8)', 2, 2),
        ('RiskNormalAlt(5%,1,F4,9,RiskUnits("$"),RiskCollect(),RiskIsDate(FALSE))', 5, 5),
        ("RiskUniform(0,10,RiskTruncateP(0.5,))", 7.5, 7.5),
        ("RiskUniform(0,10,RiskShift(5),RiskTruncate2(,9))", 7, 7),
        ("RiskUniform(0,10,RiskLock(),RiskStatic(2))", 2, 2),
        ("RiskCollect()+RiskNormal(RiskUniform(0,4),RiskExpon(0.01))", 2, 2),
        ("RiskMakeInput(RiskBernoulli(0.9)*10,RiskStatic(0))", 9, 0),
    ],
)
def test_a_call_has_its_mean_and_its_saved_static_value(tmp_path, call, mean, point):
    path = book(tmp_path, f"=_xll.{call}", saved=[point], more={"F1": 1, "F2": 3, "F4": 0.95})
    simulation = cmmc_xl.Simulation(path)
    found = simulation.table[["Mean", "Point estimate"]].iloc[0].tolist()
    assert found == pytest.approx([mean, point], rel=1e-3)
    assert simulation.checked == 2


def test_calls_with_one_seed_have_the_same_draws(tmp_path):
    path = book(tmp_path, *(f"=_xll.RiskNormal(0,1,_xll.RiskSeed(1,{n}))" for n in (7, 7, 8)))
    found = cmmc_xl.Simulation(path).trials.corr()["Input 1"]
    assert found[["Input 2", "Input 3"]].tolist() == pytest.approx([1, 0], abs=0.03)


@pytest.mark.parametrize(
    ("call", "saved"),
    [
        ("RiskBinomial(3,0.44)", 1),
        ("RiskBinomial(3,0.44)", 1.32),
        ("RiskDuniform({1,2})-_xll.RiskIntUniform(3,4)", -1),
        ("RiskTrigen(0,1,2,10,90)", 1.0001),
    ],
)
def test_a_saved_value_may_be_any_that_at_risk_could_show(tmp_path, call, saved):
    assert cmmc_xl.Simulation(book(tmp_path, f"=_xll.{call}", saved=[saved])).checked == 2


def test_a_saved_value_that_is_not_the_static_one_is_a_problem(tmp_path):
    path = book(tmp_path, "=2*_xll.RiskLognorm(4.6,0.39)", saved=[214.7])
    with pytest.raises(cmmc_xl.InputError, match=r"M!B1: .* holds 214\.7 .* static value is 9\.2"):
        cmmc_xl.Simulation(path)


def test_a_workbook_that_is_set_to_show_draws_is_not_held_to_them(tmp_path):
    names = {"_AtRisk_SimSetting_StdRecalcBehavior": "=1"}
    simulation = cmmc_xl.Simulation(book(tmp_path, "=RiskNormal(9,2)", saved=[7], names=names))
    assert (simulation.checked, simulation.table["Mean"][0]) == pytest.approx((1, 9))


def test_an_output_that_reads_a_statistic_is_passed_over(tmp_path):
    more = {"F1": ("=_xll.RiskMean(D1)", 5.02), "F2": ('=_xll.RiskOutput("Gap")+D1-F1', -0.02)}
    path = book(tmp_path, "=_xll.RiskNormal(5,1)", saved=[5], more=more)
    assert cmmc_xl.refresh(path)["Outcomes"]["Name"].tolist() == ["Total"]
    assert "leave out 1 output resting on RiskMean" in cautions_of(path)


@pytest.mark.parametrize(("other", "is_flagged"), [("NA()", False), ("1/0", True)])
def test_an_output_leaves_out_the_trials_in_which_it_is_an_error(tmp_path, other, is_flagged):
    more = {"F1": (f'=_xll.RiskOutput("Overrun")+IF(B1>6,B1,{other})', NO_ADD_IN)}
    path = book(tmp_path, "=_xll.RiskUniform(0,8)", more=more)
    simulation = cmmc_xl.Simulation(path, trials=4000, focus_output="Overrun")
    assert simulation.table[["Mean", "P80"]].iloc[1].tolist() == pytest.approx([7, 7.6], rel=1e-3)
    assert simulation.trials["Overrun"].isna().tolist() == (simulation.trials["Total"] < 6).tolist()
    said = cautions_of(path)
    assert "That leaves 4,096 for Overrun" in said
    assert ("trials, M!F1 gives an error" in said) == is_flagged


def test_the_first_output_may_be_an_error_at_the_static_values(tmp_path):
    path = book(tmp_path, "=IF(_xll.RiskBernoulli(0.25)=1,_xll.RiskUniform(0,8),NA())")
    changed(path, review.baseline)
    results = cmmc_xl.refresh(path)
    assert np.isnan(float(results["Outcomes"]["Point estimate"][0] or np.nan))
    assert results["Outcomes"]["P80"][0] == pytest.approx(6.4, rel=0.02)
    assert results["OutcomeDrivers"]["Share of variance"][0] == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("=_xll.RiskPearson5(2,3)", "M!B1: RiskPearson5 is an @RISK function.*RiskCumul"),
        ('=_xll.RiskNormal(0,1,_xll.RiskDepC("a",0.9))', "M!B1: RiskDepC .*RiskCorrmat"),
        ("=_xll.RiskMakeInput(RAND(),_xll.RiskShift(1))", "RiskShift .* of RiskMakeInput"),
        ("=_xll.RiskNormal(5)", "M!B1: RiskNormal takes its mean and standard deviation"),
        ("=_xll.RiskCumul(0,9,{1,2},{0.5})", "M!B1: RiskCumul takes .* the same length"),
        ("=_xll.RiskNormalAlt(5,1,95,9)", 'from 0 to 1, or one of "mu", "sigma"'),
        ('=_xll.RiskPertAlt(0.1,0,"m. likely",RAND(),0.9,2)', "RiskPertAlt .* limit of 100"),
        ("=_xll.RiskCompound(5000,RAND())", "limit of 2,000"),
        ("=_xll.RiskCompound(2,RAND(),0.5)", r"deductible.*MAX\(severity"),
        ("=_xll.RiskNormal(_xll.RiskTheoMean(F1),1)", "Put RiskTheoMean in a cell of its own"),
        ("=_xll.RiskTriang(5,1,9)", "M!B1.*give no distribution"),
    ],
)
def test_what_cannot_run_is_refused_by_name(tmp_path, formula, words):
    with pytest.raises(cmmc_xl.InputError, match=words):
        cmmc_xl.Simulation(book(tmp_path, formula))


def test_crystal_ball_is_named(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"M": {"A1": 1}, "CB_DATA_": {"A1": "x"}})
    with pytest.raises(cmmc_xl.InputError, match="Crystal Ball"):
        cmmc_xl.refresh(path)


def test_changes_gives_a_new_parameter_to_the_workbooks_own_cells(tmp_path):
    path = book(tmp_path, "=_xll.RiskNormal(F1,10)", more={"F1": 100})
    changed(path, review.baseline)
    write(path, {"M!F1": 130.0})
    moved = cmmc_xl.refresh(path)["Changes"].set_index("Cause")["P80 change"]
    assert moved["Formulas and other cells"] == pytest.approx(30)
