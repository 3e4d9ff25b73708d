"""Cuts the spotter's probabilities, which it gives tick by tick, into spots: moments when a hand may have acted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from vision.geometry import Floats
from vision.tracking.play.shares import Shares, normalised
from vision.tracking.play.spotter import Act

REACH = 5
"""An act's probability lies within this many ticks of its moment. No player lays two cards in less than twice that."""
LEAST_SPOT = 0.04
"""What is less likely than this is not worth a branch of its own."""
UNSPOTTED = 0.003
"""The probability of an act of which the spotter gives no sign at all."""
NEVER_SURE = 0.001
"""The doubt that is left in anything that the spotter, or the deck, is sure of."""
MISTAKEN = 0.02
"""The probability that the spotter is sure of a play where there was a lift, or the other way round."""
_LIFTS = np.array([act is Act.LIFT for act in Act], float)
_LANDINGS = 1 - _LIFTS


@dataclass(frozen=True, eq=False)
class Spot:
    """A moment at which one hand may have done one thing at a pile."""

    tick: float
    acts: tuple[float, ...]
    """The probability of each `Act`. What they lack of 1 is the probability that nothing was done."""
    seats: Shares
    """The probability of each seat, if something was done."""

    @classmethod
    def of(cls, tick: float, acts: Sequence[float], seats: Sequence[float]) -> "Spot":
        """Returns the spot for these sums of probability, which rules out no act, no seat, and not nothing either."""
        play, flip, lift = acts
        floored = (
            max(play, UNSPOTTED) + MISTAKEN * lift,
            max(flip, NEVER_SURE),  # A flip, which needs a lull and has a twin, is the hardest to overlook.
            max(lift, UNSPOTTED) + MISTAKEN * play,
        )
        scale = min(1.0, (1 - UNSPOTTED) / sum(floored))
        anybody = UNSPOTTED * sum(seats) / len(seats)
        return cls(tick, tuple([act * scale for act in floored]), normalised([seat + anybody for seat in seats]))

    @property
    def lands(self) -> float:
        """Returns the probability that a card came."""
        play, flip, _ = self.acts
        return play + flip


class _Claim(NamedTuple):
    """The probability that belongs to one act."""

    near: slice
    """The ticks that it is taken from."""
    portions: Floats
    """How much of each seat's probability in those ticks is taken, from 0 to 1."""
    claimed: list[float]
    """What that adds up to for each seat."""


def spots_in(acts: Floats, seats: Floats, first_tick: int) -> tuple[list[Spot], list[float]]:
    """Returns the spots in order, and for each tick the probability of a landing that none of them accounts for.

    `acts` is (ticks, acts) and `seats` is (ticks, seats), from `first_tick` on.
    """
    lifts, _ = _spots_of(_LIFTS, acts, seats, first_tick)
    landings, unclaimed = _spots_of(_LANDINGS, acts, seats, first_tick)
    return sorted(lifts + landings, key=lambda spot: spot.tick), unclaimed


def _spots_of(kind: Floats, acts: Floats, seats: Floats, first_tick: int) -> tuple[list[Spot], list[float]]:
    """Returns the spots of the acts for which `kind` has a 1, and each tick's probability that they leave over."""
    chances = acts.dot(kind)
    unclaimed = chances.tolist()
    if (left := sum(unclaimed)) < LEAST_SPOT:
        return [], unclaimed
    spots, by_seat = [], chances[:, None] * seats
    while left >= LEAST_SPOT and (claim := _likeliest_act(by_seat)):
        near, portions, claimed = claim
        each_tick, total = by_seat[near].dot(portions), sum(claimed)
        middle = float(each_tick.dot(np.arange(near.start, near.stop))) / total
        each_act = (each_tick / chances[near]).dot(acts[near]) * kind
        spots.append(Spot.of(first_tick + middle, each_act.tolist(), claimed))
        by_seat[near] *= 1 - portions
        left -= total
    return spots, by_seat.sum(axis=1).tolist()


@cache
def _nearness(count: int) -> Floats:
    """Returns (ticks, ticks): 1 for the same tick, falling to 0 just beyond `REACH`."""
    ticks = np.arange(count)
    return np.asarray(np.maximum(1 - abs(ticks[:, None] - ticks) / (REACH + 1), 0))


def _likeliest_act(by_seat: Floats) -> _Claim | None:
    """Returns the part of (ticks, seats) that belongs to its likeliest act, if there is one.

    That is all that one seat does around one moment. If other seats seem to act then too, that is first doubt about
    whose card it was, and only what is left over is a second card.
    """
    ticks, seats = by_seat.shape
    peak, seat = divmod(int(_nearness(ticks).dot(by_seat).argmax()), seats)
    near = slice(max(peak - REACH, 0), min(peak + REACH + 1, ticks))
    sums = by_seat[near].sum(axis=0)
    total, own = sum(sums.tolist()), float(sums[seat])
    if total < LEAST_SPOT:
        return None
    portions = np.ones(seats)
    if total > max(own, 1):
        in_doubt = max(1 - own, 0) if round(total) == 1 else 0
        portions[np.arange(seats) != seat] = in_doubt / (total - own)
    return _Claim(near, portions, (sums * portions).tolist())
