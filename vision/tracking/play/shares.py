"""Arithmetic on the probabilities of the seats. They are so few that plain floats are far quicker than an array."""

from collections.abc import Sequence
from operator import mul

Shares = Sequence[float]
"""A probability for each seat, in the order of the deal's seats."""


def normalised(weights: Sequence[float]) -> Shares:
    """Returns the weights as shares of their sum."""
    total = sum(weights)
    return [weight / total for weight in weights]


def same_seat(one: Shares, other: Shares) -> float:
    """Returns the probability that two things were done by the same seat."""
    return float(sum(map(mul, one, other)))


def likeliest(shares: Shares) -> int:
    """Returns the number of the seat with the largest share."""
    return shares.index(max(shares))
