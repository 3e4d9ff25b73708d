"""The cards of a projected deal that are only light. They come from a deck of the computer's own."""

from collections.abc import Collection
from random import Random

from referee.cards import DECK, Card, Seat
from referee.rules import HAND_SIZE, Rules


class VirtualCards:
    def __init__(self, rules: Rules, seat: Seat, rng: Random) -> None:
        self._piles, self._rng = rules.piles, rng
        self.deck = rng.sample(DECK, len(DECK))
        self.held = self.deck[: rules.dealt_to(seat)]
        """The computer's hand, and then its stock."""
        self.flips_a_round = max(rules.spare_cards // rules.piles, 1)
        self.spares = self._shared_out(self.deck[len(self.held) :], self.flips_a_round + 1)
        """With the middle cards on top, until they are turned."""

    @property
    def hand(self) -> tuple[Card, ...]:
        return tuple(self.held[:HAND_SIZE])

    def play(self, card: Card) -> None:
        """The card that is drawn takes its place, so that the rest of the hand stays where it is shown."""
        place = self.held.index(card)
        del self.held[place]
        if len(self.held) >= HAND_SIZE:
            self.held.insert(place, self.held.pop(HAND_SIZE - 1))

    def take_back(self, card: Card) -> None:
        self.held.insert(0, card)

    def redraw(self) -> None:
        self._rng.shuffle(self.held)

    def new_spares(self, tops: Collection[Card | None]) -> None:
        """The real cards cannot be turned, so the rest of this deck makes up for them."""
        free = [card for card in self.deck if card not in self.held and card not in tops]
        self.spares = self._shared_out(self._rng.sample(free, len(free)), self.flips_a_round)

    def _shared_out(self, cards: list[Card], each: int) -> list[list[Card]]:
        return [cards[pile :: self._piles][:each] for pile in range(self._piles)]
