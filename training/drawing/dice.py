"""Seeded chance: everything that is drawn takes its randomness from one of these."""

import itertools
import math
from collections.abc import Mapping
from random import Random
from typing import Generic, TypeVar

import numpy as np

T = TypeVar("T")


class Dice(Random):
    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.arrays = np.random.default_rng(self.getrandbits(64))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def spread(self, low: float, high: float) -> float:
        """Uniform in the logarithm, as sizes are."""
        return low * math.exp(self.random() * math.log(high / low))

    def pick(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]


class Urn(Generic[T]):
    """Draws from many items in proportion to their weights."""

    def __init__(self, weights: Mapping[T, float]) -> None:
        self.items = list(weights)
        self.totals = list(itertools.accumulate(weights.values()))

    def draw(self, dice: Dice) -> T:
        return dice.choices(self.items, cum_weights=self.totals)[0]
