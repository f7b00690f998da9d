"""Random streams. Each has a fixed identity, so that no result depends on the order of inputs."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from cmmc_xl.engine.arrays import Floats, Ints

BITS = 20
MAX_TRIALS = 2**18
DIRECTIONS = Path(__file__).with_name("sobol.npy")
"""Sobol direction numbers, copied from scipy.stats, which takes half a second to import."""


@cache
def _directions() -> Ints:
    numbers: Ints = np.load(DIRECTIONS)
    return numbers


def generator(seed: int, *names: str) -> np.random.Generator:
    """The random stream for these names, such as a WBS code. Other names give other streams."""
    digest = hashlib.sha256(ascii(names).encode()).digest()
    return np.random.default_rng([seed, int.from_bytes(digest[:16])])


class NamedBits:
    """16 random bits a trial, by name. For thousands of names, this beats seeding each.

    It is tabulation hashing: a name picks a run from each of two tables, and gets their XOR. So
    two names are independent unless they pick both runs alike, as one pair in 2³² does.
    """

    def __init__(self, seed: int, stream: str, trials: int) -> None:
        self._trials = trials
        self._tables = generator(seed, stream).integers(2**16, size=(2, 2**16 + trials), dtype="u2")

    def draw(self, name: str) -> Ints:
        digest = hashlib.sha256(ascii(name).encode()).digest()
        first = self._tables[0, int.from_bytes(digest[:2]) :][: self._trials]
        second = self._tables[1, int.from_bytes(digest[2:4]) :][: self._trials]
        bits: Ints = first ^ second
        return bits


def midpoints(count: int) -> Floats:
    """The middles of equally likely strata."""
    return (np.arange(count) + 0.5) / count


def sobol(dimensions: Sequence[int], trials: int, seed: int, bits: int) -> Ints:
    """Quasi-random numbers: a Sobol sequence, randomised by a digital shift.

    There is a row per dimension, and each number is one of 2**bits equally likely strata, counted
    from 0. The points fill the space more evenly than random ones, so percentiles settle sooner.
    """
    directions = _directions()
    shifts = np.random.default_rng(seed).integers(2**bits, size=len(directions))
    steps = (directions[dimensions] >> (BITS - bits)).astype(np.intp)
    doublings = (trials - 1).bit_length()
    points = np.empty((len(steps), 2**doublings), np.intp)
    points[:, 0] = shifts[dimensions]
    for bit in range(doublings):
        done = 2**bit
        np.bitwise_xor(points[:, :done], steps[:, bit, None], out=points[:, done : 2 * done])
    return points[:, :trials]
