"""Where every card of a deal really is. Simulated players play from this; the referee never sees it."""

from dataclasses import dataclass, replace
from random import Random

from referee.cards import Card, Seat
from referee.rules import HAND_SIZE, Rules


@dataclass(frozen=True)
class Move:
    card: Card
    pile: int


@dataclass(frozen=True)
class PlayerView:
    """What one player can see: never another hand, nor the order of a stock."""

    rules: Rules
    hand: tuple[Card, ...]
    tops: tuple[Card, ...]
    left: int
    """This player's cards, in hand and stock."""
    rival_left: int
    """The same for whichever other player has fewest."""

    @property
    def moves(self) -> list[Move]:
        return [
            Move(card, pile) for pile, top in enumerate(self.tops) for card in self.hand if self.rules.fits(card, top)
        ]

    def after(self, move: Move) -> "PlayerView":
        """As far as it can be foreseen, so without the card that will be drawn."""
        hand, tops = list(self.hand), list(self.tops)
        hand.remove(move.card)
        tops[move.pile] = move.card
        return replace(self, hand=tuple(hand), tops=tuple(tops), left=self.left - 1)


class Game:
    """A shuffled and dealt game, with its middle cards still on top of the spare piles."""

    def __init__(self, rules: Rules, rng: Random) -> None:
        self.rules, self._rng = rules, rng
        cards = list(rules.cards)
        rng.shuffle(cards)
        self._held = {seat: [cards.pop() for _ in range(rules.dealt_to(seat))] for seat in rules.seats}
        del cards[rules.spare_cards + rules.piles :]
        self.piles: list[list[Card]] = [[] for _ in range(rules.piles)]
        self.spares = [cards[pile :: rules.piles] for pile in range(rules.piles)]

    @property
    def left(self) -> dict[Seat, int]:
        return {seat: len(cards) for seat, cards in self._held.items()}

    def hand(self, seat: Seat) -> tuple[Card, ...]:
        return tuple(self._held[seat][:HAND_SIZE])

    def view(self, seat: Seat) -> PlayerView:
        tops = tuple(pile[-1] for pile in self.piles)
        rival_left = min(cards for other, cards in self.left.items() if other is not seat)
        return PlayerView(self.rules, self.hand(seat), tops, len(self._held[seat]), rival_left)

    def play(self, seat: Seat, move: Move) -> None:
        """Moves the card whether or not it fits, as a real player can."""
        self._held[seat].remove(move.card)
        self.piles[move.pile].append(move.card)

    def take_back(self, seat: Seat, pile: int) -> Card:
        self._held[seat].insert(0, self.piles[pile].pop())
        return self._held[seat][0]

    def flip(self, pile: int) -> Card:
        self.piles[pile].append(self.spares[pile].pop())
        return self.piles[pile][-1]

    def reshuffle(self) -> None:
        cards = [card for pile in self.piles for card in pile[:-1]] + [card for pile in self.spares for card in pile]
        self._rng.shuffle(cards)
        self.piles = [pile[-1:] for pile in self.piles]
        self.spares = [cards[pile :: self.rules.piles] for pile in range(self.rules.piles)]

    def redraw(self, seat: Seat) -> None:
        """The way out of a dead end: the hand is shuffled back into the stock, and a new one drawn."""
        self._rng.shuffle(self._held[seat])
