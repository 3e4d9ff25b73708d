"""Expert's choice of card: it plans runs across the piles, and works out from the table what its rival may hold."""

import math
from collections import Counter
from collections.abc import Iterator
from random import Random

from referee.cards import ACE, DECK, KING, SUITS, Card
from referee.play.game import Move, PlayerView
from referee.rules import HAND_SIZE

# What a plan is worth, in cards played. Set by trials against a player who picks any card that fits.
GOOD_TOPS = 2.0
"""Lost for tops, at the end of the run, that the rival is sure to be able to play on."""
BREAK_IN = 1.0
"""Lost for each card of the run that the rival is sure to be able to follow."""
BLOCK = 1.0
"""Won for first covering a top that the rival is sure to need."""
VARIETY = 0.2
"""Won for each rank that the cards left in hand could be played on."""

_ONE_OF_EACH_RANK = [Card(rank, SUITS[0]) for rank in range(ACE, KING + 1)]
"""Stands for the deck where suits do not matter."""


class Planner:
    """Chooses Expert's cards.

    It remembers only what anybody at the table could: the cards shown, and the tops that its rival was stuck on.
    """

    def __init__(self) -> None:
        self._last: PlayerView | None = None
        self._shown: set[Card] = set()
        self._drawn_since: dict[int, int] = {}
        """For each rank that the rival has been seen to lack, how many cards they have drawn since."""

    def sees(self, view: PlayerView) -> None:
        """Learns from how the table has changed. When a count goes up it starts afresh, as for a new deal."""
        last = self._last
        self._last = view
        if last is None or view.left > last.left or view.rival_left > last.rival_left:
            self._shown = set()
            self._drawn_since = {}
        elif view.rival_left < last.rival_left:
            drawn = max(last.rival_left - max(view.rival_left, HAND_SIZE), 0)
            self._drawn_since = {rank: cards + drawn for rank, cards in self._drawn_since.items()}
        elif view.left == last.left and set(view.tops).isdisjoint(last.tops):  # A flip: the rival had nothing to play.
            self._drawn_since |= dict.fromkeys(_ranks_that_fit(view, *last.tops), 0)
        self._shown.update(view.tops)

    def choose(self, view: PlayerView, rng: Random) -> Move | None:
        """Returns the first card of the best run, or None if nothing fits."""
        unseen = Counter(card.rank for card in DECK if card not in self._shown and card not in view.hand)
        total = max(unseen.total(), 1)
        held = min(view.rival_left, HAND_SIZE)
        # For each rank, the chance that the rival holds none.
        lacks: dict[int, float] = {}
        for rank, copies in unseen.items():
            unknown_cards = min(held, self._drawn_since.get(rank, held))
            lacks[rank] = (1 - copies / total) ** unknown_cards

        def wanted(*tops: Card) -> float:
            """The chance that the rival can play on any of these."""
            return 1 - math.prod(lacks.get(rank, 1.0) for rank in sorted(_ranks_that_fit(view, *tops)))

        def worth(plan: tuple[tuple[Move, ...], PlayerView]) -> float:
            run, end = plan
            cards_played = sum(1 - BREAK_IN * wanted(move.card) for move in run)
            blocking = BLOCK * wanted(view.tops[run[0].pile])
            variety = VARIETY * len(_ranks_that_fit(view, *end.hand))
            left_to_rival = GOOD_TOPS * wanted(*end.tops)
            return cards_played + blocking + variety - left_to_rival

        plans = list(_runs(view))
        rng.shuffle(plans)
        if not plans:
            return None
        best_run, _ = max(plans, key=worth)
        return best_run[0]


def longest_run(view: PlayerView) -> tuple[Move, ...]:
    """Returns the most cards that this hand could play one after another, if nobody else played."""
    return max((run for run, _ in _runs(view)), key=len, default=())


def _runs(view: PlayerView) -> Iterator[tuple[tuple[Move, ...], PlayerView]]:
    """Yields every way to play on until nothing fits, and the table that it leaves."""
    for move in view.moves:
        after = view.after(move)
        for rest, end in list(_runs(after)) or [((), after)]:
            yield (move, *rest), end


def _ranks_that_fit(view: PlayerView, *tops: Card) -> set[int]:
    """Returns the ranks that can be played on any of those cards."""
    return {card.rank for card in _ONE_OF_EACH_RANK for top in tops if view.rules.fits(card, top)}
