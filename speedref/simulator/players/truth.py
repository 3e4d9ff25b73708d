"""The true record of a simulated deal, kept without the referee so that it can check the referee."""

from dataclasses import dataclass

from referee.cards import Card, Seat
from referee.deal.calls import Event, Finding, Reason, Ruling
from referee.deal.pile import RACE_WINDOW_S
from referee.play.game import Game, Move
from speedref.simulator.players.stage import Piece


@dataclass(frozen=True)
class Placed:
    piece: Piece
    card: Card
    t: float
    seat: Seat | None = None
    ruling: Ruling = Ruling.LEGAL


class Truth:
    def __init__(self, game: Game, events: list[Finding]) -> None:
        self.game, self.events = game, events
        self.piles: list[list[Placed]] = [[] for _ in game.piles]
        self.winner: Seat | None = None

    def to_go_back(self, pile: int) -> Placed | None:
        return top if (top := self.piles[pile][-1]).ruling.rejects else None

    def flip(self, pile: int, piece: Piece, t: float) -> None:
        card = self.game.flip(pile)
        self.piles[pile].append(Placed(piece, card, t))
        self.events.append(Finding(Event.FLIP, t, pile, card=card))

    def play(self, seat: Seat, pile: int, pieces: list[Piece], *, t: float, set_off: float) -> Ruling:
        """Two cards at once are one event, which names the upper card."""
        cards = [piece.card for piece in pieces if piece.card]
        on, since = self.piles[pile][-1].card, min(set_off, t - RACE_WINDOW_S)
        ruling = Ruling.ILLEGAL if len(cards) > 1 else self._ruling(seat, cards[0], pile, since)
        for piece, card in zip(pieces, cards, strict=True):
            self.game.play(seat, Move(card, pile))
            self.piles[pile].append(Placed(piece, card, t, seat, ruling))
        reason = Reason.TWO_CARDS if len(cards) > 1 else None
        self.events.append(Finding(Event.PLAY, t, pile, seat, cards[-1], on, ruling, reason))
        if not ruling.rejects:
            self._check_win(t)
        return ruling

    def take_back(self, seat: Seat, pile: int, t: float) -> list[Piece]:
        """The top card, with any that was put down together with it."""
        top, pieces = self.piles[pile][-1], list[Piece]()
        while (self.piles[pile][-1].t, self.piles[pile][-1].seat) == (top.t, seat):
            self.game.take_back(seat, pile)
            pieces.insert(0, self.piles[pile].pop().piece)
        self.events.append(Finding(Event.TAKEBACK, t, pile, card=top.card))
        return pieces

    def slap(self, seat: Seat, t: float) -> None:
        self.events.append(Finding(Event.SLAP, t, seat=seat))

    def reshuffle(self, t: float) -> None:
        self.game.reshuffle()
        self.piles = [pile[-1:] for pile in self.piles]
        self.events.append(Finding(Event.RESHUFFLE, t))

    def _ruling(self, seat: Seat, card: Card, pile: int, since: float) -> Ruling:
        def fits(stack: list[Placed]) -> bool:
            good = [placed for placed in stack if not placed.ruling.rejects]
            return any(self.game.rules.fits(card, placed.card) for placed in stack[-1:] + good[-1:])

        stack = self.piles[pile]
        if fits(stack):
            return Ruling.LEGAL
        rivals = (height for height, placed in enumerate(stack) if placed.t >= since and placed.seat is not seat)
        raced = any(fits(stack[:height]) for height in rivals)
        return Ruling.TOO_LATE if raced else Ruling.ILLEGAL

    def _check_win(self, t: float) -> None:
        left = self.game.left
        for stack in self.piles:
            for placed in reversed(stack):
                if not (placed.ruling.rejects and placed.seat):
                    break
                left[placed.seat] += 1
        if self.winner is None and (out := [seat for seat, cards in left.items() if cards == 0]):
            self.winner = out[0]
            self.events.append(Finding(Event.WIN, t, seat=self.winner, left=left))
