"""Probabilities of small whole numbers, such as how far out a count may be."""

import math
from collections import defaultdict
from collections.abc import Mapping

Spread = Mapping[int, float]
"""The probability of each number. Numbers that are left out have none."""

EXACT: Spread = {0: 1.0}
NEGLIGIBLE = 1e-6
"""A smaller probability is dropped, which keeps a spread short."""
WIDEST = 12
"""In cards. A larger error is taken for this one, so that a spread stays short in a deal of any length."""


def maybe(number: int, probability: float) -> Spread:
    """That number, or else 0."""
    return {0: 1 - probability, number: probability} if number and probability > 0 else EXACT


def poisson(mean: float) -> Spread:
    """How many of some rare and independent things happen."""
    terms = {number: math.exp(-mean) * mean**number / math.factorial(number) for number in range(WIDEST)}
    terms[WIDEST] = 1 - sum(terms.values())
    return {number: probability for number, probability in terms.items() if probability > NEGLIGIBLE}


def negated(spread: Spread) -> Spread:
    """Returns the spread of minus that number."""
    return {-number: probability for number, probability in spread.items()}


def summed(*spreads: Spread) -> Spread:
    """The spread of the sum of independent numbers.

    >>> summed(maybe(1, 0.5), maybe(-1, 0.5))
    {0: 0.5, -1: 0.25, 1: 0.25}
    """
    total, *others = [spread for spread in spreads if spread != EXACT] or [EXACT]
    for spread in others:
        sums: defaultdict[int, float] = defaultdict(float)
        for first, first_probability in total.items():
            for second, second_probability in spread.items():
                sums[first + second] += first_probability * second_probability
        for number in [number for number in sums if abs(number) > WIDEST]:
            sums[WIDEST if number > 0 else -WIDEST] += sums.pop(number)
        total = {number: probability for number, probability in sums.items() if probability > NEGLIGIBLE}
    return total


def at_least(spread: Spread, least: int) -> float:
    """The probability of that number or a larger one."""
    return sum(probability for number, probability in spread.items() if number >= least)


def largest_likely(spread: Spread, tail: float) -> int:
    """The largest number that is reached with a probability of `tail`, and never less than 0."""
    return max((number for number in spread if number > 0 and at_least(spread, number) >= tail), default=0)
