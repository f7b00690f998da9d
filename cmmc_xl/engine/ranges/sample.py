"""Latin hypercube sampling, with rank correlation induced by Iman and Conover's method.

Each variable takes the middle of each of its equally likely strata once. Those values are then put
in the rank order of correlated normal scores, so correlation never changes a variable's own
distribution. The method is Iman and Conover's of 1982, as the manual of R's `mc2d` package gives it
under `cornode`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from cmmc_xl.engine.arrays import Floats, arranged_like, fast_argsort
from cmmc_xl.engine.normal import normal_scores
from cmmc_xl.engine.ranges.copula import Impossible, NormalScores, Pairs, correlated_scores
from cmmc_xl.engine.ranges.distributions import Drawn
from cmmc_xl.engine.ranges.matrices import normal_correlation
from cmmc_xl.engine.ranges.variables import Variable
from cmmc_xl.engine.sampling import generator


def loading_for(correlation: float) -> float:
    """The loading on the common factor that gives every two variables this rank correlation."""
    return float(float(normal_correlation(correlation)) ** 0.5)


def sample(
    variables: Mapping[str, Variable],
    normal: NormalScores,
    correlation: float = 0.0,
    pairs: Pairs | None = None,
) -> dict[str, Floats]:
    """Each variable's trials. Two that are not in `pairs` have at least `correlation`."""
    trials = {name: variable.ordered(normal.trials) for name, variable in variables.items()}
    loadings = dict.fromkeys(variables, loading_for(correlation))
    correlate(trials, variables, loadings, pairs or {}, normal)
    return trials


def correlate(
    trials: Mapping[str, Floats],
    variables: Mapping[str, Variable],
    loadings: Mapping[str, float],
    pairs: Pairs,
    normal: NormalScores,
) -> None:
    """Reorder each variable's `trials` in place. They come in rising order."""
    for name, scores in scores_by_name(variables, loadings, pairs, normal):
        trials[name][:] = arranged_like(trials[name], scores)


def scores_by_name(
    variables: Mapping[str, Variable],
    loadings: Mapping[str, float],
    pairs: Pairs,
    normal: NormalScores,
) -> Iterator[tuple[str, Floats]]:
    """For each variable that varies, the scores whose ranks put its trials in order.

    A variable with a negative loading falls as the others rise. A pair's correlation is that of
    the two variables themselves, whatever their loadings. Raises `Impossible`.
    """
    varying = {name: variable for name, variable in variables.items() if variable.varies}
    company, beside = normal.company, normal.beside
    company.variables, company.loadings, company.pairs = varying, loadings, pairs
    # Those that are gone are still drawn, as each one's scores touch the others'.
    gone = beside.variables.keys() - varying.keys()
    everyone = {**beside.variables, **varying}
    loadings = {**loadings, **{name: beside.loadings[name] for name in gone}}
    pairs = {**{p: r for p, r in beside.pairs.items() if not gone.isdisjoint(p)}, **pairs}
    for name, scores in _scores(everyone, loadings, pairs, normal):
        if name not in gone:
            yield name, scores


def _scores(
    variables: Mapping[str, Variable],
    loadings: Mapping[str, float],
    pairs: Pairs,
    normal: NormalScores,
) -> Iterator[tuple[str, Floats]]:
    members = _groups(variables)
    strongest = {
        leader: max((loadings[name] for name in names), key=abs)
        for leader, names in members.items()
    }
    # The copula takes every correlation as a floor, so it is given falling variables negated.
    falling = {leader for leader, loading in strongest.items() if loading < 0}
    given, joint = {}, set()
    for leader in members:
        if isinstance(spread := variables[leader].spread, Drawn):
            scores = _own_scores(leader, variables[leader], spread.trials, normal)
            given[leader] = -scores if leader in falling else scores
            if spread.is_joint:
                joint.add(leader)
    between, stated_as = _between_groups(pairs, members, falling)
    sizes = {leader: abs(loading) for leader, loading in strongest.items()}
    try:
        for leader, scores in correlated_scores(sizes, given, between, normal, falling, joint):
            for name in members[leader]:
                yield name, -scores if leader in falling else scores
    except Impossible as error:
        raise Impossible([stated_as[pair] for pair in error.pairs], error.by_themselves) from None


def _groups(variables: Mapping[str, Variable]) -> dict[str, list[str]]:
    """The variables that vary, listed under the one whose scores they share.

    A variable that came with its own trials leads its group, which keeps what it shares with
    others of its source.
    """
    groups = defaultdict[tuple[str, str], list[str]](list)
    for name in sorted(variables, key=lambda n: (not isinstance(variables[n].spread, Drawn), n)):
        if (variable := variables[name]).varies:
            groups[variable.group, "" if variable.group else name].append(name)
    return {names[0]: names for names in groups.values()}


def _between_groups(
    pairs: Pairs, members: Mapping[str, list[str]], falling: Collection[str]
) -> tuple[Pairs, dict[tuple[str, str], tuple[str, str]]]:
    """The pairs restated between the leaders of groups, and the pair that each one came from."""
    leaders = {name: leader for leader, names in members.items() for name in names}
    between: dict[tuple[str, str], float] = {}
    stated_as: dict[tuple[str, str], tuple[str, str]] = {}
    for pair, value in pairs.items():
        if pair[0] not in leaders or pair[1] not in leaders:
            continue
        a, b = sorted(leaders[name] for name in pair)
        if a == b:
            if value != 1:
                raise Impossible([pair], by_themselves=True, within_group=True)
            continue
        signed = -value if (a in falling) != (b in falling) else value
        stated_as.setdefault((a, b), pair)
        if between.setdefault((a, b), signed) != signed:
            raise Impossible([stated_as[a, b], pair], by_themselves=True, within_group=True)
    return between, stated_as


def _own_scores(name: str, variable: Variable, trials: Floats, normal: NormalScores) -> Floats:
    """The normal scores of trials made elsewhere. Chance settles ties, and when a risk occurs."""
    chance = generator(normal.seed, f"{normal.stream} chance", name)
    occurs = chance.permutation(len(trials)) < variable.occurrences(len(trials))
    shuffled = chance.permutation(len(trials))
    scores = np.empty(len(trials))
    scores[shuffled[fast_argsort((trials * occurs)[shuffled])]] = normal_scores(len(trials))
    return scores
