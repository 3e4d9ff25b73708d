"""Runs the spotter: a small recurrent network that says what the hands did at each pile, and what each card is doing.

It is a fixed-lag smoother. It runs forwards through the deal and then backwards through the last `WINDOW` ticks, so its
first word on a moment comes at once, and is revised with hindsight until that moment leaves the window.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from referee.cards import Seat
from vision.detect.runtime import Network
from vision.geometry import Floats, as_complex
from vision.seating import TOWARDS
from vision.tracking.play.features import VECTORS, Tick, as_arrays, from_each_seat
from vision.tracking.play.habits import Habits

WINDOW = 24
"""In ticks: long enough to see a hand leave and show the card that it put down."""
INPUTS = ("piles", "hands", "cards")


class Act(IntEnum):
    """What a hand can do at a pile."""

    PLAY = 0
    FLIP = 1
    LIFT = 2


class Role(IntEnum):
    """What a reading near a pile can be of."""

    TOP = 0
    UNDER = 1
    """The card right under the top one, peeping out."""
    COMING = 2
    """A card in a hand, which is about to land on this pile."""
    OTHER = 3
    """A misreading, a deeper card, or one in a hand that will not land here."""


class Spotted(NamedTuple):
    """Probabilities for the last `WINDOW` ticks, the oldest first."""

    acts: Floats
    """(ticks, piles, acts): that this was done in that tick. One act spreads its probability over a few ticks."""
    seats: Floats
    """(ticks, piles, seats): who did it, if it was done."""
    roles: Floats
    """(ticks, piles, slots, roles)."""
    carriers: Floats
    """(ticks, piles, slots, seats): who is bringing that card, if it is coming."""


class SpotterModel(Network):
    """The network's file, which also holds the habits that were counted in the deals that it learnt from."""

    @cached_property
    def habits(self) -> Habits:
        """Returns how players behave, by those deals."""
        return Habits.parse(self._session.get_modelmeta().custom_metadata_map["habits"])

    def blank_memory(self, piles: int, seats: int) -> dict[str, Floats]:
        """Returns what the network remembers before a deal has begun."""
        sizes = {"piles": piles, "seats": seats}
        kept = self._session.get_inputs()[len(INPUTS) :]
        return {one.name: np.zeros([sizes.get(side, side) for side in one.shape], np.float32) for one in kept}

    def run(self, inputs: dict[str, Floats]) -> list[Floats]:
        """Returns the fields of `Spotted`, and then the new memory."""
        return list(self._session.run(None, inputs))


@cache
def spotter_model(path: Path) -> SpotterModel:
    """Returns the network in that file, which is loaded once and keeps no state."""
    return SpotterModel(path)


def directions_of(seats: Sequence[Seat]) -> Floats:
    """Returns the way to each seat from the middle of the table, as complex numbers."""
    return np.array([as_complex(TOWARDS[seat]) for seat in seats], np.complex64)


class Spotter:
    """The network and its memory of one deal."""

    def __init__(self, model: SpotterModel, seats: Sequence[Seat], piles: int) -> None:
        self._model = model
        self._towards = directions_of(seats)
        self._memory = model.blank_memory(piles, len(seats))

    def step(self, ticks: Sequence[Tick]) -> Spotted:
        """Takes the next ticks, of which there may be up to `WINDOW`."""
        described = zip(INPUTS, as_arrays(ticks), VECTORS.values(), strict=True)
        inputs = {name: from_each_seat(rows, vectors, self._towards) for name, rows, vectors in described}
        acts, seats, roles, carriers, *memory = self._model.run(inputs | self._memory)
        self._memory = dict(zip(self._memory, memory, strict=True))
        return Spotted(acts, seats, roles, carriers)
