"""The letters that decks print on their courts, and which rank each one means."""

from enum import StrEnum

import numpy as np

from referee.cards import JACK, KING, QUEEN, RANK_NAMES, SUITS, Card
from vision.geometry import Floats

INDICES = (*RANK_NAMES, "B", "D", "V", "R", "H")
"""Everything that the reader can find in a card's corner. A French ace's 1 reads as A."""


class Lettering(StrEnum):
    AUTO = "auto"
    ENGLISH = "english"
    GERMAN = "german"
    FRENCH = "french"
    DUTCH = "dutch"


COURTS = {Lettering.ENGLISH: "JQK", Lettering.GERMAN: "BDK", Lettering.FRENCH: "VDR", Lettering.DUTCH: "BVH"}
_PLAIN_MEANINGS = {"J": JACK, "B": JACK, "Q": QUEEN, "D": QUEEN, "K": KING, "R": KING, "H": KING}
_TELLS = {"D": Lettering.FRENCH, "R": Lettering.FRENCH, "B": Lettering.DUTCH, "H": Lettering.DUTCH}
"""In a deck that has a V, each of these letters settles what the V is."""
CLEAR_LETTER = 0.9


class Namer:
    """Turns the reader's probabilities into cards.

    Every letter but V means the same rank in all the decks that use it. A V is a French jack or a Dutch queen, so with
    `Lettering.AUTO` it has no name until another court has shown which deck this is.
    """

    def __init__(self, lettering: Lettering = Lettering.AUTO) -> None:
        self._lettering = lettering
        self._votes = {Lettering.FRENCH: 0, Lettering.DUTCH: 0}
        self._to_ranks = self._meanings()

    def learn(self, indices: Floats) -> None:
        """Call once for each card that has been read."""
        if indices.max() >= CLEAR_LETTER and (deck := _TELLS.get(INDICES[indices.argmax()])):
            self._votes[deck] += 1
            self._to_ranks = self._meanings()

    def name(self, indices: Floats, suits: Floats) -> tuple[Card | None, float]:
        """The likeliest card, and the probability that its rank is right."""
        ranks = indices @ self._to_ranks
        if 1 - ranks.sum() > ranks.max():
            return None, float(ranks.max())
        return Card(int(ranks.argmax()) + 1, SUITS[suits.argmax()]), float(ranks.max())

    def _meanings(self) -> Floats:
        """(indices, ranks), with an empty row for a letter that means nothing in this deck."""
        meanings = {name: rank for rank, name in enumerate(RANK_NAMES[: JACK - 1], 1)}
        deck = self._lettering
        if deck is Lettering.AUTO:
            meanings |= _PLAIN_MEANINGS
            if len(set(self._votes.values())) > 1:
                deck = max(self._votes, key=self._votes.__getitem__)
        meanings |= {letter: rank for rank, letter in enumerate(COURTS.get(deck, ""), JACK)}
        return np.array([[meanings.get(index) == rank for rank in range(1, KING + 1)] for index in INDICES], float)
