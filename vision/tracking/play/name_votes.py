"""What a number of readings say about which card they are of."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from referee.cards import JACK, KING, SUITS, Card
from vision.detect.lettering import INDICES, JOKER_INDEX, MEANINGS, Namer
from vision.geometry import Floats
from vision.observing.observation import Face

RANKS = KING + 1
"""From ace to king, and then the joker, whose suit says nothing."""
NAMES = RANKS * len(SUITS)
"""An array over names has each rank's suits side by side."""
MISREAD = 0.02
"""The probability that one perfect reading has the wrong rank, on a deck that the reader has never seen."""
OTHER_SUIT = 0.2
"""How alike two readings are that differ only in suit, where 1 is the same card. Suits are misread more than ranks."""

RECENT = 256
"""How many of its latest answers a function remembers, where the same question comes tick after tick."""


def _rank_of_each_index() -> Floats:
    """Returns (indices, ranks): what each index may mean, whatever the deck."""
    meanings = np.zeros((len(INDICES), RANKS))
    meanings[[*range(JACK - 1), JOKER_INDEX], [*range(JACK - 1), KING]] = 1
    meanings[:, JACK - 1 : KING] = MEANINGS.any(axis=0)
    return np.asarray(meanings / meanings.sum(axis=1, keepdims=True))


RANK_OF_INDEX = _rank_of_each_index()
_SUIT_SLIPS = np.array([[0.45 if (one in "DH") == (other in "DH") else 0.05 for other in SUITS] for one in SUITS])
"""What a suit that is misread is taken for: nearly always one of its own colour."""


@dataclass(frozen=True, eq=False)
class NameVotes:
    """Weighted votes. Readings of one card repeat each other's mistakes, so they are added and never multiplied."""

    indices: Floats
    suits: Floats
    weight: float
    """The number of perfect readings that the votes add up to."""

    @classmethod
    def of(cls, face: Face) -> "NameVotes":
        """Returns the votes of one reading, which count for as much as it is clear."""
        clarity = face.clarity
        return cls(face.indices * clarity, face.suits * clarity, clarity)

    def __add__(self, other: "NameVotes") -> "NameVotes":
        return NameVotes(self.indices + other.indices, self.suits + other.suits, self.weight + other.weight)

    def __mul__(self, share: float) -> "NameVotes":
        return NameVotes(self.indices * share, self.suits * share, self.weight * share)

    @cached_property
    def odds(self) -> Floats:
        """How much likelier these readings make each name, with a mean of 1."""
        # The reader leaves a little for every card, however plain this one is.
        sharpness = 1 + min(self.weight, 1)
        error = MISREAD / (MISREAD + math.pow(self.weight, 1.5))
        ranks, suits = self.indices.dot(RANK_OF_INDEX) ** sharpness, self.suits**sharpness
        ranks = ranks * ((1 - error) / ranks.sum()) + error / RANKS
        suit_error = max(error, MISREAD)  # A suit can be misread however often it is read.
        suits = (suits * (1 - suit_error) + suits.dot(_SUIT_SLIPS) * suit_error) / suits.sum()
        odds = NAMES * ranks[:, None] * suits
        odds[KING] = RANKS * ranks[KING]
        return np.asarray(odds.ravel())

    def read_by(self, namer: Namer, elsewhere: Iterable[Card] = ()) -> tuple[Card | None, float]:
        """Returns the likeliest card, and its rank's share of the votes."""
        return namer.name(self.indices / self.weight, self.suits / self.weight, elsewhere)


@lru_cache(RECENT)
def likeness(name: NameVotes, face: Face) -> float:
    """Returns how much the reading looks like those that voted, from 0 to 1."""
    same_rank = float(name.indices.dot(face.indices)) / name.weight
    same_suit = float(name.suits.dot(face.suits)) / name.weight
    return same_rank * (OTHER_SUIT + (1 - OTHER_SUIT) * same_suit)


UNREAD = NameVotes(np.zeros(len(INDICES)), np.zeros(len(SUITS)), 0.0)
