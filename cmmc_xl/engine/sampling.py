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
    """Random bits by name. For thousands of names, jumping along one stream beats seeding each."""

    def __init__(self, seed: int, stream: str) -> None:
        self._bits = np.random.PCG64DXSM(generator(seed, stream).integers(2**63, size=4))
        self._place = 0

    def draw(self, name: str, count: int) -> Ints:
        """So many numbers of 16 bits."""
        place = int.from_bytes(hashlib.sha256(ascii(name).encode()).digest()[:16])
        words = count // 4 + 1
        self._bits.advance((place - self._place) % 2**128)
        self._place = place + words
        return self._bits.random_raw(words).view("<u2")[:count]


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
