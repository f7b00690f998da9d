"""The prices of what the models learn from, and of what they are held against."""

import pytest

from cmmc_xl.analyses.models.cer import model as cer
from cmmc_xl.analyses.models.cmmc import model as cmmc
from tests.support.program import inputs_of, problems, settings


@pytest.mark.parametrize(("kind", "index"), [(None, 0.84), ("expenditures", 0.8)])
def test_cer_data_takes_the_index_of_its_kind_of_cost(kind, index):
    tables = {
        "CER data": [{"Program": "A", "Weight": 3, "Cost": 8, "Price year": "TY2020"}],
        "Indices": [{"Year": 2020, "Raw": 0.8, "Weighted": 0.84}, {"Year": 2025, "Raw": 1}],
        "Settings": settings(Base_year=2025, Past_costs=kind),
    }
    assert cer.read_model(inputs_of(tables)).data.y == pytest.approx([8 / index])


def test_a_projects_budget_must_be_in_the_prices_of_its_estimate():
    def tables(header):
        return {
            "Past projects": [{"Project": "A", "Size": 1, "Actual": 8}],
            "New projects": [{"Project": "B", "Size": 1, header: 9}],
            "Settings": settings(Base_year=2025, Inflation="3%", Unit="$K"),
        }

    assert cmmc.read_model(inputs_of(tables("Budget (BY2025 $M)"))).budgets == [9000]
    [problem] = problems(cmmc.read_model, tables("Budget (TY$M)"))
    assert "!C1" in problem
    assert "names other prices than the estimate's" in problem
