"""A deal with no real cards: it keeps them, lets the computers play, and turns the spare cards when nobody can.

Every card goes to the referee as a landing, whoever played it, and moves only if the referee calls it legal.
The referee is also told the person's hand, tries and pauses, so that the log has all that a lesson needs.
Times are seconds from the first flip.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from random import Random

from referee.cards import Card, Seat
from referee.deal.calls import Call, Ruling, win_among
from referee.deal.inputs import Abandoned, Holding, Input, Landing, Lift, Origin, Pause, Reshuffle, Resume, Stuck, Tried
from referee.deal.lull import COUNTDOWN_S
from referee.deal.pile import RACE_WINDOW_S, TOGETHER_S
from referee.opponent.computer import ActionKind, Computer
from referee.play.game import Game, Move
from referee.rules import Rules

RULES = Rules(best_of=1, stall_after_s=None)
"""Each deal is a match. Every hand is known here, so the referee need never take a slow player for a stall."""
QUICK_COUNTDOWN_S = 1.8
"""The countdown to a spare card. A new hand gets the full countdown, which is time to read it."""
TAKE_BACK_S = 0.5
"""A person's hand is busy for this long after a foul, so trying every card in turn is slower than looking."""
MOST_RETURNS = 200
"""After this many in a deal, cards that do not fit just go back: a cat on the keys must not fill the log."""
MOST_PAUSES = 100
"""After this many in a deal, pauses are not logged, for the same reason."""
BUNCHED_S = 1.25 * TOGETHER_S
"""The least time between one person's cards. Two messages that a network has bunched are not two cards together."""

Tell = Callable[[Sequence[Input], float], list[Call]]
"""Hands inputs to a referee, as `Referee.sees_all` does."""


class ScreenDeal:
    """One deal in which every card is known. A person plays from the seat that has no computer, if there is one."""

    def __init__(self, game: Game, computers: Mapping[Seat, Computer], tell: Tell) -> None:
        self.game = game
        self._computers = computers
        self._referee = tell
        self.now = -COUNTDOWN_S
        self.flips_at: float | None = 0.0
        """When the spare cards are turned, while a countdown runs."""
        self.over = False
        self.winner: Seat | None = None
        self.dead_ends = 0
        self.calls: list[Call] = []
        self._person = next((seat for seat in game.rules.seats if seat not in computers), None)
        self._hand_told: tuple[Card, ...] = ()
        self._race_ends = -math.inf
        """Until when the person's card may still come, for a place that the computer has just taken."""
        self._tried: set[Card] = set()
        """The cards that have been logged as tried since the piles last changed, so that each is logged once."""
        self._ids = count(1)
        self._returns = 0
        self._pauses = 0
        self._last_card = dict.fromkeys(game.rules.seats, -math.inf)
        self._busy_until = dict.fromkeys(game.rules.seats, -math.inf)
        self._rest()

    @classmethod
    def dealt(cls, rng: Random, computers: Mapping[Seat, Computer], tell: Tell) -> "ScreenDeal":
        """Returns a freshly shuffled deal under `RULES`."""
        return cls(Game(RULES, rng), computers, tell)

    def advance(self, now: float) -> None:
        """Plays on until `now`. Everything happens at its own time, however seldom this is called."""
        while not self.over and (due := self._due()) <= now and due < math.inf:
            self.now = due
            if self.flips_at is not None:
                self._flip()
            self._play_on()
        if not self.over:
            self.now = max(self.now, now)

    def play(self, seat: Seat, move: Move, now: float) -> None:
        """Plays a person's card. Nothing happens if they do not hold it. If they cannot play now, it is a try."""
        self.advance(max(now, self._last_card[seat] + BUNCHED_S))
        if self.over or self.flips_at is not None or self.now < self._busy_until[seat]:
            self.tries(seat, move.card, now)
            return
        view = self.game.view(seat)
        if move.card in view.hand and (move in view.moves or self._returns < MOST_RETURNS):
            self._land(seat, move, set_off=None)
            self._play_on()

    def tries(self, seat: Seat, card: Card, now: float) -> None:
        """Logs that a person went for a card when they could not play, so that it is not coached as one they missed."""
        self.advance(now)
        if self.calls and not self.over and card in self.game.hand(seat) and card not in self._tried:
            self._tried.add(card)
            self._tell(Tried(id=next(self._ids), t=self.now, card=card))

    def look_up(self) -> None:
        """Has the computers start their thoughts again after a pause, as a person has to."""
        if self.calls and not self.over and self._pauses < MOST_PAUSES:
            self._pauses += 1
            self._tell(Pause(id=next(self._ids), t=self.now), Resume(id=next(self._ids), t=self.now))
        self._rest()
        self._play_on()

    def abandon(self) -> None:
        """Ends the deal with no winner, unless it is over already."""
        if self.calls and not self.over:
            self._tell(Abandoned(id=next(self._ids), t=self.now))
        self.over = True

    def _due(self) -> float:
        """Returns when the next flip, the next move of a computer or the end of a race comes."""
        if self.flips_at is not None:
            return self.flips_at
        race_ends = self._race_ends if self._race_ends > self.now else math.inf
        return min([race_ends, *(computer.due for computer in self._computers.values())])

    def _rest(self) -> None:
        for computer in self._computers.values():
            computer.rest()

    def _tell(self, *inputs: Input) -> list[Call]:
        calls = self._referee(inputs, self.now)
        self.calls += calls
        return calls

    def _play_on(self) -> None:
        """Lets everybody see the table as it is now, which may have a card land and change it again."""
        if self.over or self.flips_at is not None:
            return
        self._tell_hand()
        for seat, computer in self._computers.items():
            action = computer.step(self.now, self.game.view(seat))
            if action and action.act is ActionKind.LANDS:
                self._land(seat, action.reach.move, action.reach.set_off)
                self._play_on()
                return
        # A countdown takes no cards, so it waits for one that may be about to lose a race.
        person_is_stuck = not self._person_can_play() and self.now >= self._race_ends
        if person_is_stuck and all(computer.stuck for computer in self._computers.values()):
            self._stall()

    def _person_can_play(self) -> bool:
        return self._person is not None and bool(self.game.view(self._person).moves)

    def _tell_hand(self) -> None:
        """Tells the referee the person's hand, if it has changed."""
        if self._person and (hand := self.game.hand(self._person)) != self._hand_told:
            self._hand_told = hand
            self._tell(Holding(id=next(self._ids), t=self.now, cards=hand))

    def _land(self, seat: Seat, move: Move, set_off: float | None) -> None:
        """Has the referee rule on a card, and moves it if it is legal."""
        landing = Landing(
            id=next(self._ids), t=self.now, pile=move.pile, card=move.card, seat=seat, set_off=set_off, known=True
        )
        calls = self._tell(landing)
        ruling = next(call.ruling for call in calls if call.input == landing.id)
        self._last_card[seat] = self.now
        if ruling is not Ruling.LEGAL:
            self._tell(Lift(id=next(self._ids), t=self.now, landing=landing.id))
            self._returns += 1
            if ruling is Ruling.ILLEGAL:
                self._busy_until[seat] = self.now + TAKE_BACK_S
            return
        if seat is not self._person and self._person_can_play():
            self._race_ends = self.now + RACE_WINDOW_S
        self.game.play(seat, move, self.now)
        self._tried.clear()
        if win := win_among(calls):
            self.over = True
            self.winner = win.seat
            self._rest()

    def _stall(self) -> None:
        """Calls a stall and starts the countdown, with a reshuffle or new hands if they are needed."""
        self._rest()
        self._tell(Stuck(id=next(self._ids), t=self.now, seat=None))
        if self.game.cannot_flip:
            self.abandon()
            return
        self.flips_at = self.now + QUICK_COUNTDOWN_S
        if self.game.reshuffle_if_needed():
            self._tell(Reshuffle(id=next(self._ids), t=self.now))
        if self.game.redraw_at_dead_end():
            self.flips_at = self.now + COUNTDOWN_S
            self.dead_ends += 1

    def _flip(self) -> None:
        self.flips_at = None
        self._tried.clear()
        self._tell(
            *(
                Landing(id=next(self._ids), t=self.now, pile=pile, card=self.game.flip(pile).card, origin=Origin.SPARE)
                for pile in range(self.game.rules.piles)
            )
        )
