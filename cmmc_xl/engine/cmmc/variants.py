"""Models and projects with one thing changed. They keep the original's random streams."""

from dataclasses import replace

import numpy as np

from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.cmmc.causal import DIRECT, CausalModel
from cmmc_xl.engine.cmmc.estimator import Estimator
from cmmc_xl.engine.cmmc.projects import Projects
from cmmc_xl.engine.triangles import Triangle


def typical(estimator: Estimator) -> Projects:
    """A project of the past ones' median size and mean levels, in no group that is known."""
    history = estimator.history
    size = np.array([np.median(history.size)])
    levels = np.sort(history.levels, axis=0).mean(axis=0, keepdims=True)
    return Projects(["A typical past project"], Triangle(size, size, size), levels, levels)


def without_expert(estimator: Estimator, expert: int) -> Estimator:
    """The model without one expert.

    A factor on which no other expert with a weight answered is left with no impact.
    """
    model = estimator.model
    others = model.answers.only(model.answers.expert != expert)
    answered = others.factor[(others.when == DIRECT) & (others.weight > 0)]
    answers = others.only(np.isin(others.factor, answered))
    return replace(estimator, model=CausalModel(answers, model.factors, model.streams))


def without_factor(
    estimator: Estimator, projects: Projects, factor: int
) -> tuple[Estimator, Projects]:
    """The model without one factor.

    At level 0 in every project, it has no impact, direct or indirect.
    """

    def zeroed(levels: Floats) -> Floats:
        return np.where(np.arange(levels.shape[1]) == factor, 0, levels)

    history = replace(estimator.history, levels=zeroed(estimator.history.levels))
    changed = replace(projects, low=zeroed(projects.low), high=zeroed(projects.high))
    return replace(estimator, history=history), changed


def without_project(estimator: Estimator, row: int) -> Estimator:
    history = estimator.history
    return replace(estimator, history=history.only(np.arange(len(history)) != row))


def improved(estimator: Estimator, project: Projects, steps: Floats) -> Projects:
    """A copy of one project per factor, with that factor a step better if it can be.

    Better is less overhead or, for QA's factors, more. Both ends of a range move.
    """
    count, own = len(steps), np.eye(len(steps), dtype=bool)
    impacts = estimator.model.impacts(estimator.mean_levels(project)).sum(axis=0)
    moves = np.diag(np.where((impacts < 0) != estimator.detection, steps, -steps))
    # Rounded, or a third less a third might not be level 0.
    low, high = (
        np.where(own, np.clip((end + moves).round(12), 0, 1), end)
        for end in (project.low, project.high)
    )
    return replace(project.only([0] * count), low=low, high=high)
