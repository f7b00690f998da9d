import math

import numpy as np
import pytest

from cmmc_xl.engine.goal_seek import goal_seek


@pytest.mark.parametrize("seed", range(40))
def test_it_finds_the_side_that_fits_of_any_power_law(seed):
    random = np.random.default_rng(seed)
    start, answer = random.lognormal(3, 1.5, 2)
    power = random.choice([-1, 0.5, 0.85, 1, 2])

    def excess(value):
        return (value / answer) ** power - 1 if value else math.nan

    assert -3e-5 <= excess(goal_seek(excess, start, 1e-5)) <= 0
    if answer > 2:
        whole = goal_seek(excess, math.ceil(start), 1e-5, whole=True)
        assert whole == (math.floor(answer) if power > 0 else math.ceil(answer))


def test_a_step_function_is_solved_at_its_step():
    assert goal_seek(lambda x: math.ceil(x / 25) - 2.5, 10, 1e-6) == pytest.approx(50, 1e-4)


def test_there_is_no_answer_below_a_fixed_cost_or_where_nothing_moves():
    assert goal_seek(lambda x: 5 + x, 10, 1e-6) is None
    assert goal_seek(lambda x: 5, 10, 1e-6) is None


@pytest.mark.parametrize("whole", [True, False])
def test_the_answer_is_the_last_possible_value_that_fits(whole):
    def excess(value):
        return math.nan if 1040 < value < 1060 else value - 1050

    assert goal_seek(excess, 1000, 1e-6, whole) == pytest.approx(1040, abs=0.02)
