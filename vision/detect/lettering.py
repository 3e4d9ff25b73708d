"""The letters that decks print on their courts, and which rank each one means."""

from collections.abc import Iterable
from enum import StrEnum

import numpy as np

from referee.cards import JACK, JOKER, RANK_NAMES, SUITS, Card
from vision.geometry import Floats

INDICES = (*RANK_NAMES, "B", "D", "V", "R", "H", "joker")
"""Everything that the reader can find in a card's corner. A French ace's 1 reads as A."""
JOKER_INDEX = len(INDICES) - 1
"""The joker's place in INDICES."""
LETTERS = slice(JACK - 1, JOKER_INDEX)
"""The places in INDICES of the courts' letters."""


class Lettering(StrEnum):
    """The language of a deck's courts, or AUTO to work it out from the cards."""

    AUTO = "auto"
    ENGLISH = "english"
    GERMAN = "german"
    FRENCH = "french"
    DUTCH = "dutch"


COURTS = {Lettering.ENGLISH: "JQK", Lettering.GERMAN: "BDK", Lettering.FRENCH: "VDR", Lettering.DUTCH: "BVH"}
"""Each language's letters for the jack, the queen and the king."""
MEANINGS = np.array([[[index == letter for letter in deck] for index in INDICES] for deck in COURTS.values()], float)
"""(decks, indices, courts): which letter each deck has for each court."""
_SHOWS = MEANINGS.sum(axis=2)
"""(decks, indices): 1 where the deck has the letter on any court."""
_PRIOR = np.array([0.85, 0.07, 0.04, 0.04])
"""How likely each deck is before any card has been seen."""
_IN_TRAINING = np.array([0.64, 0.12, 0.11, 0.13])
"""The reader's own idea of that, which is divided out."""
CLEAR_LETTER = 0.8
"""A card has a say in which deck this is when it is this likely to be a court."""
STRAY_LETTER = 0.05
"""The chance of a clear reading of a letter that the deck does not have."""
LEAST_WEIGHT = 0.03
"""No letter is ever ruled out, in case the players change decks."""
V_SETTLED = 0.9
"""The probability that a letter must have of meaning one court before it names that court. Only a V falls short."""
MISPLACED = 0.08
"""The chance that a card which is thought to be somewhere else is not."""
_LEAST_DECK = 1e-6
"""The least probability of any language, so that a few clear courts can overturn a long run of others."""


class Namer:
    """Turns the reader's probabilities into cards.

    With `Lettering.AUTO` it works out the deck from the courts seen so far, so that a smudged Q in an English deck is
    not taken for a German B. Every letter but V has one meaning. A V is a French jack or a Dutch queen, and has no name
    until another court has shown which.
    """

    def __init__(self, lettering: Lettering = Lettering.AUTO) -> None:
        self._learning = lettering is Lettering.AUTO
        self._decks = _PRIOR if self._learning else np.array([deck is lettering for deck in COURTS], float)
        self._update()

    def learn(self, indices: Floats) -> None:
        """Takes one card's reading as evidence of the deck's language. Call it once for each card."""
        if self._learning and indices[LETTERS].sum() >= CLEAR_LETTER:
            decks = self._decks * np.maximum(_SHOWS @ indices, STRAY_LETTER)
            self._decks = np.maximum(decks / decks.sum(), _LEAST_DECK)
            self._update()

    def weighed(self, indices: Floats) -> Floats:
        """The probabilities shared out again, in favour of the letters that this deck has."""
        weighed, letters = indices.copy(), indices[LETTERS] * self._weights
        weighed[LETTERS] = letters * (indices[LETTERS].sum() / max(letters.sum(), 1e-12))
        return weighed

    def name(self, indices: Floats, suits: Floats, elsewhere: Iterable[Card] = ()) -> tuple[Card | None, float]:
        """The likeliest card by `weighed` indices, and its rank's probability. It is unlikely to be `elsewhere`."""
        ranks: list[float] = indices[: JACK - 1].tolist() + indices[LETTERS].dot(self._meanings).tolist()
        joker, named, best = float(indices[JOKER_INDEX]), sum(ranks), max(ranks)
        nameless = 1 - named - joker
        if joker > max(best, nameless):
            return JOKER, joker
        if nameless > best:
            return None, best
        by_suit = suits.tolist()
        suits_left = [by_suit.copy() for _ in ranks]
        for card in elsewhere:
            suits_left[card.rank - 1][SUITS.index(card.suit)] *= MISPLACED
        weights = [share * sum(left) for share, left in zip(ranks, suits_left, strict=True)]
        rank = weights.index(max(weights))
        suit = suits_left[rank].index(max(suits_left[rank]))
        return Card(rank + 1, SUITS[suit]), weights[rank] * named / sum(weights)

    def _update(self) -> None:
        """Works out each letter's weight and meaning from the languages' probabilities."""
        shows = _SHOWS[:, LETTERS]
        self._weights = np.maximum(self._decks @ shows / (_IN_TRAINING @ shows), LEAST_WEIGHT)
        votes = np.tensordot(self._decks + 1e-12, MEANINGS[:, LETTERS], axes=1)
        self._meanings = (votes / votes.sum(axis=1, keepdims=True) >= V_SETTLED).astype(float)
        """(letters, courts), with an empty row for a V that is not settled."""
