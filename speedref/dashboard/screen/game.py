"""One person's run of deals against the computer, on a clock that stops when they pause."""

import secrets
from collections.abc import Callable
from random import Random

from referee.cards import Card, Seat
from referee.opponent.computer import Computer
from referee.opponent.screen_deal import RULES, ScreenDeal
from referee.play.game import Move
from speedref.dashboard.screen.messages import (
    Flight,
    Heard,
    NewDeal,
    PlayCard,
    Result,
    ScreenState,
    Side,
    TryCard,
)
from speedref.matchlog.logged_referee import LoggedReferee
from speedref.matchlog.records import Kind, Record, new_header

PLAYER = Seat.SOUTH
"""The person's seat, which is the near edge of the screen."""
COMPUTER = Seat.NORTH
"""The computer's seat."""
SIDES: dict[Seat | None, Side] = {PLAYER: "you", COMPUTER: "computer"}
"""What the page calls each seat."""
CARDS_SHOWN = 5
"""The cards of each pile that the page is sent: enough for it to look like one."""


class ScreenGame:
    """One person's deals against the computer. `keep` is handed each new part of their log."""

    def __init__(self, asked: NewDeal, rng: Random, clock: Callable[[], float], keep: Callable[[Record], None]) -> None:
        self.id = secrets.token_urlsafe(16)
        self._rng = rng
        self._clock = clock
        self._keep = keep
        self._computer = Computer(asked.level, Random(rng.getrandbits(128)))
        self._score = dict.fromkeys(SIDES.values(), 0)
        self._heard = 0
        """How many of this deal's calls the page has been sent."""
        self._begin(asked)

    @property
    def running(self) -> bool:
        """Whether the clock is going: the deal is neither paused nor over."""
        return not (self._paused or self._deal.over)

    @property
    def has_news(self) -> bool:
        """Whether anything has happened since the page was last sent the state."""
        return self._heard < len(self._deal.calls) or self._computer.reach != self._reach_shown

    def deal(self, asked: NewDeal) -> None:
        """Gives up any deal in play, and starts another. A new level or name starts the score afresh."""
        self.abandon()
        if self._deal.winner:
            self._score[SIDES[self._deal.winner]] += 1
        if (asked.level, asked.name) != (self._computer.level, self._name):
            self._computer = Computer(asked.level, Random(self._rng.getrandbits(128)))
            self._score = dict.fromkeys(self._score, 0)
        self._begin(asked)

    def advance(self) -> None:
        """Lets the computer play up to the present."""
        if self.running:
            self._deal.advance(self._now())
            self._log()

    def play(self, play: PlayCard) -> None:
        """Plays the person's card, unless the deal is paused or over."""
        if self.running:
            self._deal.play(PLAYER, Move(Card.parse(play.card), play.pile), self._now())
            self._log()

    def tries(self, tried: TryCard) -> None:
        """Logs a card that the person went for when they could not play, unless the deal is paused or over."""
        if self.running:
            self._deal.tries(PLAYER, Card.parse(tried.card), self._now())
            self._log()

    def pause(self) -> None:
        """Stops the clock."""
        self.advance()
        self._paused = not self._deal.over

    def resume(self) -> None:
        """Starts the clock again from where it stopped."""
        if self._paused:
            self._paused = False
            self._first_flip = self._clock() - self._deal.now
            self._deal.look_up()

    def abandon(self) -> None:
        """Ends the deal with no winner, unless it is over already."""
        self._deal.abandon()
        self._log()

    def state(self, answered: int) -> ScreenState:
        """Returns what the player can see, with the calls since it was last asked for.

        `answered` is how many plays the page has sent.
        """
        deal = self._deal
        game = self._deal.game
        fresh = deal.calls[self._heard :]
        self._heard = len(deal.calls)
        reach = self._reach_shown = self._computer.reach
        return ScreenState(
            game=self.id,
            match=self._referee.header.id,
            level=self._computer.level,
            name=self._name,
            now=deal.now,
            paused=self._paused,
            hand=game.hand(PLAYER),
            piles=[[placed.card for placed in pile[-CARDS_SHOWN:]] for pile in game.piles],
            spares=[len(spare) for spare in game.spares],
            left={SIDES[seat]: cards for seat, cards in game.left.items()},
            score={side: won + (SIDES.get(deal.winner) == side) for side, won in self._score.items()},
            flips_at=deal.flips_at,
            dead_ends=deal.dead_ends,
            flight=Flight(pile=reach.move.pile, set_off=reach.set_off, lands=reach.lands) if reach else None,
            answered=answered,
            heard=[
                Heard(event=said.event, by=SIDES.get(said.seat), pile=said.pile, ruling=said.ruling) for said in fresh
            ],
            result=Result(winner=SIDES[deal.winner]) if deal.winner else None,
        )

    def _begin(self, asked: NewDeal) -> None:
        self._name = asked.name
        names = {PLAYER: asked.name} if asked.name else {}
        self._referee = LoggedReferee(
            new_header(kind=Kind.SCREEN, rules=RULES, names=names, computer=COMPUTER, level=asked.level)
        )
        self._deal = ScreenDeal.dealt(
            Random(self._rng.getrandbits(128)), {COMPUTER: self._computer}, self._referee.tell
        )
        self._paused = False
        self._first_flip = self._clock() - self._deal.now
        self._heard = 0
        self._reach_shown = self._computer.reach

    def _now(self) -> float:
        return self._clock() - self._first_flip

    def _log(self) -> None:
        if part := self._referee.new_part():
            self._keep(part)
