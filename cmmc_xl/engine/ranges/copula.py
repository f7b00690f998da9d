"""Correlated normal scores: a Gaussian copula.

A default correlation between all variables is a one-factor model, in which each score is its
loading times a common factor, plus noise of its own. That takes no matrix, so time and memory grow
only with the number of variables. A full matrix links just the variables that are in a set pair or
that come with trials of their own.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.normal import normal_scores
from cmmc_xl.engine.ranges.matrices import (
    TOLERANCE,
    column_space_projector,
    matrix_power,
    nearest_correlation_matrix,
    normal_correlation,
)
from cmmc_xl.engine.ranges.variables import Company
from cmmc_xl.engine.sampling import generator

Pairs: TypeAlias = Mapping[tuple[str, str], float]
_FACTOR = ""
"""The name of the common factor."""
_FEW = 24
_BLOCK = 192
_MOST_REMOVED = 2 * _BLOCK
"""Later rows lose their chance correlation with only so many. Among thousands, it averages out."""
_MOST_IN_DOUBLE_PRECISION = 1_000 * 2**14
"""Only the scores' ranks are used, and single precision halves the memory and time of many."""


class Impossible(ValueError):
    """No trials can have these correlations.

    `pairs` are those most at fault, the worst first. `by_themselves` is false where they would be
    possible without the default correlation. `within_group` is true where they contradict a group
    of variables that move in step.
    """

    def __init__(
        self, pairs: list[tuple[str, str]], by_themselves: bool, within_group: bool = False
    ) -> None:
        self.pairs, self.by_themselves, self.within_group = pairs, by_themselves, within_group


@dataclass(frozen=True)
class NormalScores:
    """Independent standard normal scores, from one random stream per name.

    The last scores that were drawn are kept, for this object and for any `replace` of it, because
    simulations that are compared mostly need the same ones.
    """

    trials: int
    seed: int
    stream: str = "wbs"
    """Sets of variables that may meet in one total take different streams."""
    factor_stream: str = ""
    """That of the common factor, where it is shared with another set."""
    company: Company = field(default_factory=Company, repr=False)
    """It is told what was sampled."""
    beside: Company = field(default_factory=Company, repr=False)
    """That of a simulation whose trials these must match, though variables come and go."""
    _last: dict[tuple[object, ...], Floats] = field(default_factory=dict, repr=False)

    def independent(self, names: Sequence[str]) -> Floats:
        """A row for the common factor, and then one per name."""
        if (
            wanted := (self.trials, self.seed, self.stream, self.factor_stream, *names)
        ) not in self._last:
            self._last.clear()
            many = len(names) * self.trials > _MOST_IN_DOUBLE_PRECISION
            precision = np.float32 if many else np.float64
            scores: Floats = np.empty((len(names) + 1, self.trials), precision)
            table = normal_scores(2**16).astype(precision)
            for name, row in zip((_FACTOR, *names), scores, strict=True):
                # Only ranks matter in the end, and a table is several times quicker to draw from.
                stream = self.stream if name else self.factor_stream or self.stream
                random = generator(self.seed, stream, name)
                bits = random.bit_generator.random_raw(len(row) // 4 + 1)
                table.take(bits.view("<u2")[: len(row)], out=row, mode="wrap")
            _whiten(scores)
            self._last[wanted] = scores
        return self._last[wanted]


def _whiten(scores: Floats) -> None:
    """Remove the rows' chance correlation in place, by the inverse of its Cholesky factor.

    This is the correction in Iman and Conover's method. It needs many more trials than rows.
    """
    count, trials = scores.shape
    scores -= scores.mean(axis=1, keepdims=True)
    if 2 * count <= trials:
        # Block Gram-Schmidt never holds the whole correlation matrix.
        for start in range(0, count, _BLOCK):
            done, block = scores[: min(start, _MOST_REMOVED)], scores[start : start + _BLOCK]
            if len(done):
                block -= (block @ done.T / trials) @ done
            factor = np.linalg.cholesky(_product(block, block.T) / trials)
            block[:] = _product(np.linalg.inv(factor), block)


def _product(left: Floats, right: Floats) -> Floats:
    """For few rows, BLAS's threads would spin for far longer than the product takes."""
    result: Floats = np.einsum("ij,jk", left, right) if len(left) <= _FEW else left @ right
    return result


def correlated_scores(
    loadings: Mapping[str, float],
    given: Mapping[str, Floats],
    pairs: Pairs,
    normal: NormalScores,
    reversed_names: Collection[str] = (),
    joint: Collection[str] = (),
) -> Iterator[tuple[str, Floats]]:
    """Each name in `loadings`, with its scores.

    Two variables have the rank correlation of their pair, or else a correlation of at least the
    product of their loadings. `given` holds the scores that some variables came with, and the
    correlation among those is a floor too. `reversed_names` are the variables whose scores the
    caller has negated. Between two of those in `joint`, the given correlation is the only floor.
    """
    # Whitening a row changes it by those before it, so newcomers go last.
    names = sorted(loadings, key=lambda name: (name not in normal.beside.loadings, name))
    factor, *rest = normal.independent(names)
    factor, noise = factor.astype(float), dict(zip(names, rest, strict=True))
    pairs = {pair: value for pair, value in pairs.items() if all(name in noise for name in pair)}
    paired = sorted({name for pair in pairs for name in pair} - given.keys())
    plain = sorted(noise.keys() - given.keys() - set(paired))
    noise_sd = {name: max(1 - loadings[name] ** 2, 0) ** 0.5 for name in plain}

    if given or paired:
        # The plain variables enter the matrix as one: the regression estimate of the factor from
        # their scores. Its loading is its correlation with the factor, known as the determinacy.
        weights = {name: loadings[name] / max(noise_sd[name] ** 2, 1e-12) for name in plain}
        signal = sum(weights[name] * loadings[name] for name in plain)
        determinacy = (signal / (1 + signal)) ** 0.5
        estimate = factor
        if signal:
            error = sum(weights[name] * noise_sd[name] * noise[name] for name in plain)
            estimate = (signal * factor + error) / (1 + signal) / determinacy
        linked = [*sorted(given), _FACTOR, *paired]
        scores = np.array([noise.get(name, estimate) for name in linked], float)
        linked_loadings = np.array([loadings.get(name, determinacy) for name in linked])
        floors = np.outer(linked_loadings, linked_loadings)
        if given:
            _keep_given(scores, floors, given, reversed_names, joint)
        _correlate(scores, _with_pairs(floors, linked, pairs), len(given))
        if signal:
            factor = factor + (scores[len(given)] - estimate) / determinacy
        yield from ((name, row) for name, row in zip(linked, scores, strict=True) if name)
    for name in plain:
        yield name, loadings[name] * factor + noise_sd[name] * noise[name]


def _keep_given(
    scores: Floats,
    floors: Floats,
    given: Mapping[str, Floats],
    reversed_names: Collection[str],
    joint: Collection[str],
) -> None:
    """Make the first rows of `scores` the given ones, whitened, and their correlation a floor.

    Correlating those rows again gives the same scores back, so a floor that is already met changes
    no trial.
    """
    names, first, loadings = sorted(given), slice(len(given)), np.sqrt(np.diag(floors))
    rows = np.array([given[name] for name in names])
    rows /= rows.std(axis=1, keepdims=True)
    shared = rows @ rows.T / rows.shape[1]
    # Two estimates that share draws still do so where one is a cost and the other a saving.
    is_reversed = np.array([name in reversed_names for name in names])
    opposed = (is_reversed[:, None] != is_reversed) & (shared < -3 / rows.shape[1] ** 0.5)
    floors[first, first] = np.where(opposed, shared, np.maximum(floors[first, first], shared))
    _exempt(floors, shared, loadings, [i for i, name in enumerate(names) if name in joint])
    whitened = matrix_power(shared, -0.5) @ rows
    scores[first] += whitened - column_space_projector(shared) @ scores[first]


def _exempt(floors: Floats, shared: Floats, loadings: Floats, places: Sequence[int]) -> None:
    """Set the floors among these variables to what they share, unless everything moves in step.

    Many weakly correlated variables cannot all follow one factor closely: its R² on them would
    pass 1. So their floors with the other variables are lowered, as little as that requires.
    """
    if len(places) < 2 or loadings[places].max() >= 1:
        return
    block = np.ix_(places, places)
    r_squared = float(loadings[places] @ matrix_power(shared[block], -1) @ loadings[places])
    scales = np.ones(len(floors))
    scales[places] = max(r_squared, 1) ** -0.5
    floors *= np.outer(scales, scales)
    floors[block] = shared[block]


def _correlate(scores: Floats, matrix: Floats, given: int) -> None:
    """Give independent rows this correlation in place, by a block Cholesky factorisation.

    The blocks are the given rows, the factor and the paired rows. Each is drawn conditionally on
    those before it, and so cannot disturb them.
    """
    for start, stop in ((0, given), (given, given + 1), (given + 1, len(scores))):
        done, block = slice(start), slice(start, stop)
        slopes = matrix[block, done] @ matrix_power(matrix[done, done], -1)
        residual = matrix[block, block] - slopes @ matrix[done, block]
        scores[block] = matrix_power(residual, 0.5) @ scores[block]
        scores[block] += slopes @ scores[done]


def _with_pairs(wanted: Floats, names: Sequence[str], pairs: Pairs) -> Floats:
    """The correlation matrix that has the set pairs, and no other entry lower than `wanted`."""
    index = {name: i for i, name in enumerate(names)}
    np.fill_diagonal(wanted, 1)
    fixed = np.eye(len(names), dtype=bool)
    first, second = ([index[pair[end]] for pair in pairs] for end in (0, 1))
    wanted[first, second] = wanted[second, first] = normal_correlation(list(pairs.values()))
    fixed[first, second] = fixed[second, first] = True
    matrix, misses = nearest_correlation_matrix(wanted, fixed)
    if misses.max() <= TOLERANCE or not pairs:
        return matrix
    misses_without_floors = nearest_correlation_matrix(wanted, fixed, floors=False)[1]
    by_themselves = bool(misses_without_floors.max() > TOLERANCE)
    if by_themselves:
        misses = misses_without_floors
    blame = dict(zip(pairs, misses[first, second].round(4).tolist(), strict=True))
    worst = sorted(blame, key=lambda pair: -blame[pair])
    raise Impossible([pair for pair in worst if blame[pair] >= blame[worst[0]] / 4], by_themselves)
