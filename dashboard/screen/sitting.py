"""One person's run of deals against the computer, on a clock that stops when they pause."""

import secrets
from collections.abc import Callable
from random import Random

from dashboard.screen.messages import Flight, Heard, MissedPlay, MissedRun, NewDeal, Play, Result, Side, State
from matchlog.records import Header, Kind, Page
from matchlog.scoresheet import Scoresheet
from referee.cards import Card, Seat
from referee.computer import Computer
from referee.duel import RULES, Duel
from referee.game import Move

PLAYER, COMPUTER = RULES.seats
SIDES: dict[Seat | None, Side] = {PLAYER: "you", COMPUTER: "computer"}
CARDS_SHOWN = 5
"""Of each pile: enough for it to look like one."""


class Sitting:
    def __init__(self, asked: NewDeal, rng: Random, clock: Callable[[], float], keep: Callable[[Page], None]) -> None:
        self.id = secrets.token_urlsafe(16)
        self._rng, self._clock, self._keep = rng, clock, keep
        self._computer = Computer(asked.level, Random(rng.getrandbits(128)))
        self._score = dict.fromkeys(SIDES.values(), 0)
        self._heard = 0
        """How many of this deal's calls the page has been sent."""
        self._begin(asked)

    @property
    def running(self) -> bool:
        return not (self._paused or self._duel.over)

    @property
    def has_news(self) -> bool:
        return self._heard < len(self._duel.calls) or self._computer.reach != self._reach_shown

    def deal(self, asked: NewDeal) -> None:
        self.abandon()
        if self._duel.winner:
            self._score[SIDES[self._duel.winner]] += 1
        if (asked.level, asked.name) != (self._computer.level, self._name):
            self._computer = Computer(asked.level, Random(self._rng.getrandbits(128)))
            self._score = dict.fromkeys(self._score, 0)
        self._begin(asked)

    def advance(self) -> None:
        if self.running:
            self._duel.advance(self._now())
            self._log()

    def play(self, play: Play) -> None:
        if self.running:
            self._duel.play(PLAYER, Move(Card.parse(play.card), play.pile), self._now())
            self._log()

    def pause(self) -> None:
        self.advance()
        self._paused = not self._duel.over

    def resume(self) -> None:
        if self._paused:
            self._paused, self._first_flip = False, self._clock() - self._duel.now
            self._duel.look_up()

    def abandon(self) -> None:
        self._duel.abandon()
        self._log()

    def state(self, answered: int) -> State:
        duel, game = self._duel, self._duel.game
        fresh, self._heard = [call.finding for call in duel.calls[self._heard :]], len(duel.calls)
        reach = self._reach_shown = self._computer.reach
        return State(
            sitting=self.id,
            match=self._sheet.header.id,
            level=self._computer.level,
            name=self._name,
            now=duel.now,
            paused=self._paused,
            hand=[str(card) for card in game.hand(PLAYER)],
            piles=[[str(card) for card in pile[-CARDS_SHOWN:]] for pile in game.piles],
            spares=[len(spare) for spare in game.spares],
            left={SIDES[seat]: cards for seat, cards in game.left.items()},
            score={side: won + (SIDES.get(duel.winner) == side) for side, won in self._score.items()},
            flips_at=duel.flips_at,
            dead_ends=duel.dead_ends,
            flight=Flight(pile=reach.move.pile, set_off=reach.set_off, lands=reach.lands) if reach else None,
            answered=answered,
            heard=[
                Heard(event=said.event, by=SIDES.get(said.seat), pile=said.pile, ruling=said.ruling) for said in fresh
            ],
            result=self._result(duel.winner) if duel.winner else None,
        )

    def _begin(self, asked: NewDeal) -> None:
        self._name = asked.name
        names = {PLAYER: asked.name} if asked.name else {}
        self._sheet = Scoresheet(
            Header(kind=Kind.SCREEN, rules=RULES, names=names, computer=COMPUTER, level=asked.level)
        )
        self._duel = Duel.dealt(Random(self._rng.getrandbits(128)), {COMPUTER: self._computer}, self._sheet.tell)
        self._paused, self._first_flip = False, self._clock() - self._duel.now
        self._heard, self._reach_shown = 0, self._computer.reach

    def _now(self) -> float:
        return self._clock() - self._first_flip

    def _log(self) -> None:
        if page := self._sheet.new_page():
            self._keep(page)

    def _result(self, winner: Seat) -> Result:
        chances = self._duel.chances[PLAYER]
        return Result(
            winner=SIDES[winner],
            missed_plays=[
                MissedPlay(t=miss.t, card=str(miss.card), on=str(miss.on), open_s=miss.open_s)
                for miss in chances.plays_missed
            ],
            missed_runs=[
                MissedRun(
                    t=miss.t,
                    tops=[str(card) for card in miss.tops],
                    run=[str(card) for card in miss.run],
                    played=str(miss.played),
                    reached=miss.reached,
                )
                for miss in chances.runs_missed
            ],
        )
