import pandas as pd
import pytest

import cmmc_xl
from tests.support.schedule import schedule, task


def test_milestones_of_one_name_each_have_their_percentiles():
    reviews = [task("M1", 0, "A", Name="Review"), task("M2", 0, "B", Name="Review")]
    result = schedule(task("A", 5), task("B", 5, "A"), *reviews)
    assert result.percentiles([50])["P50"].tolist() == result.table["P50"].tolist()
    assert len(result.percentiles()) == 3


def test_a_table_that_is_given_twice_is_refused():
    history = pd.DataFrame({"Project": ["P", "Q"], "Size": [80, 120], "Actual": [990, 1200]})
    with pytest.raises(cmmc_xl.InputError, match="Past projects: Two arguments give this table"):
        cmmc_xl.Study(None, None, history, past_projects=history)
