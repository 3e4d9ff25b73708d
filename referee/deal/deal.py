"""One deal, as a fold over its inputs in the order in which they happened.

The cards are kept by `middle.py`, and the win by `end/ending.py`. They and the piles only ever replace their
attributes, and never change one in place, so a shallow copy of each is a checkpoint.
"""

import math
from dataclasses import replace

from referee.cards import Seat
from referee.deal.calls import Event, Finding, Reason, Ruling
from referee.deal.counts import Count
from referee.deal.end.ending import Ending, was_on_its_way
from referee.deal.findings import Findings
from referee.deal.inputs import (
    Abandoned,
    Award,
    Cleared,
    Input,
    Landing,
    Lift,
    Pause,
    Recount,
    Reshuffle,
    Resume,
    Slap,
    Stuck,
)
from referee.deal.lull import COUNTDOWN_S, Lull
from referee.deal.middle import Middle
from referee.deal.pile import PileCard, Verdict
from referee.rules import Finish, Rules

STOPPED_S = 2.0
"""When play has stopped for this long, a seat that is likely to be out has won."""
LONG_STOPPED_S = 10.0
"""This is longer than players take over a stall, so it outweighs a count that is out by a card or two."""
FLIPPING_S = 3.0
"""The wait also outlasts the stall signal and its countdown by this much, for the flip."""
LONGEST_AWAITED_STALL_S = 60.0
"""A win is not held up for a stall signal that comes later than this."""

Checkpoint = tuple[int, list[dict[str, object]]]


class Deal:
    """Takes inputs in order of time, and keeps what they come to in `findings`."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.findings = rules, Findings()
        self.flips: set[int] = set()
        """The ids of the landings that are flips. Keep it up to date, since that depends on what follows them."""
        self._middle = Middle(rules, self.flips, self.findings)
        self._ending = Ending(rules, self._middle, self.findings)
        self.piles = self._middle.piles
        self._lull: Lull | None = None
        """None until the first card."""
        self._now = -math.inf

    def take(self, item: Input) -> None:
        """Lets time pass until that input, and applies it."""
        self.wait(item.t)
        self._take(item, replayed=False)
        self._ending.review(item)

    def checkpoint(self) -> Checkpoint:
        """Returns all that `go_back` needs to come back to this moment."""
        return self.findings.writes, [dict(vars(part)) for part in (self, self._middle, self._ending, *self.piles)]

    def go_back(self, checkpoint: Checkpoint) -> None:
        """Undoes all that has happened since that checkpoint."""
        self.findings.wind_back(checkpoint[0])
        for part, state in zip((self, self._middle, self._ending, *self.piles), checkpoint[1], strict=True):
            vars(part).update(state)

    @property
    def next_change(self) -> float:
        """The next time at which a finding may change with no input."""
        return min((due for due in self._deadlines() if due > self._now), default=math.inf)

    @property
    def win(self) -> Finding | None:
        """The win that stands, which names no seat while the players are asked who won."""
        return self._ending.win

    @property
    def question(self) -> Finding | None:
        """Names the seat that may be out, while the referee waits to be sure."""
        return self._ending.question

    @property
    def counts(self) -> dict[Seat, Count]:
        """The cards that each seat has left, as the players are shown them."""
        return self._ending.counts

    @property
    def stuck(self) -> frozenset[Seat]:
        """Who has pressed their stall button since the last card, and is waiting for the others."""
        return self._lull.stuck if self._lull and not self.win else frozenset()

    def _take(self, item: Input, *, replayed: bool) -> None:
        """Applies one input. A `replayed` one came after a win that was withdrawn, so it is no foul or false call."""
        match item:
            case Abandoned():
                self._ending.abandon()
            case Award():
                self._ending.award(item)
            case Recount():
                self._recount(item)
            case Cleared():
                self._ending.clear(item)
            case _ if win := self._ending.win:
                self._take_after_win(item, win, replayed=replayed)
            case Landing():
                self._land(item, replayed=replayed)
            case Lift() if lying := self._middle.find(item):
                self._lift(lying, item)
            case Reshuffle() if self._lull:
                self._reshuffle(item)
            case Slap():
                self._slap(item, replayed=replayed)
            case Stuck() if self._lull:
                before, self._lull = self._lull, self._lull.pressed(item, self.rules.seats)
                if self._lull.agreed_at != before.agreed_at:
                    self.findings[Event.STALL, item.id] = Finding(Event.STALL, item.t, reason=Reason.ALL_STUCK)
                    self._ending.note_stall()
            case Pause() | Resume() if self._lull:
                self._lull = replace(self._lull, since=item.t if isinstance(item, Resume) else math.inf)

    def _take_after_win(self, item: Input, win: Finding, *, replayed: bool) -> None:
        """Cards that were already on their way are still ruled on. The rest is ignored, unless play plainly goes on."""
        if win.reason is Reason.OVERRULED or self._ending.over:
            return
        if isinstance(item, Lift) and (lying := self._middle.find(item)) and lying.rejected:
            self._lift(lying, item)
        elif isinstance(item, Landing) and was_on_its_way(item, win):
            self._land(item, replayed=replayed)
            self._ending.note_unstoppable(item, win)
            self._withdraw_unless_it_holds()
        elif self._ending.set_aside(item):
            self._withdraw_unless_it_holds()

    def _withdraw_unless_it_holds(self) -> None:
        if self.win and not self._ending.win_holds(self.win):
            self._withdraw_win()

    def _withdraw_win(self) -> None:
        for missed in self._ending.withdraw():
            if not self._ending.over:
                self._take(missed, replayed=True)

    def _recount(self, recount: Recount) -> None:
        """Takes the players' count of a seat. A seat with no cards has won, and a winner with some has not."""
        if not recount.left and self.win and self.win.seat is recount.seat:
            return
        if not recount.left and self.rules.finish is Finish.LAST_CARD:
            self._ending.award(Award(id=recount.id, t=recount.t, seat=recount.seat))
            return
        if self.win and self.win.seat in (recount.seat, None):
            self._withdraw_win()
        self._ending.recount(recount)
        if self._lull and self._lull.since < recount.t:  # Players who are mending a count have not stopped for a win.
            self._lull = replace(self._lull, since=recount.t)

    def _land(self, landing: Landing, *, replayed: bool) -> None:
        if self._lull is None:
            self.findings[Event.DEAL, 0] = Finding(Event.DEAL, landing.t)
        self._lull = Lull(landing, landing.t)
        if self._middle.is_flip(landing):
            if self._middle.proves_reshuffle(landing):
                self._reshuffle(Reshuffle(id=landing.id, t=landing.t))
            self._middle.flip(landing)
            self._ending.note_card(landing, None)
            return
        verdict = self._middle.verdict(landing)
        foul = verdict.ruling is Ruling.ILLEGAL and not (landing.overruled or landing.known)
        if foul and (replayed or self._ending.may_be_thrown_in(landing)):
            verdict = Verdict(Ruling.UNSURE, Reason.PLAY_MAY_BE_OVER)
        self._ending.note_card(landing, self._middle.play(landing, verdict))

    def _lift(self, lying: PileCard, lift: Lift) -> None:
        self._ending.note_lift(lying, lift)
        self._middle.take_back(lying, lift)
        self._lull = Lull(lift, lift.t)

    def _reshuffle(self, reshuffle: Reshuffle) -> None:
        self._middle.reshuffle(reshuffle)
        self._ending.note_stall()
        self._lull = Lull(reshuffle, reshuffle.t)

    def _slap(self, slap: Slap, *, replayed: bool) -> None:
        if self._lull:
            self._ending.note_slap(slap, may_be_false=not (slap.by_camera or replayed))
        elif not slap.by_camera:
            self.findings[Event.SLAP, slap.id] = Finding(Event.SLAP, slap.t, seat=slap.seat, reason=Reason.READY)

    def _deadlines(self) -> list[float]:
        """When this lull becomes a short stop, a stall and a long stop. Empty if it can become none of them."""
        if self._lull is None or self._lull.agreed_at is not None or self._ending.win or self._ending.over:
            return []
        stall_s = self.rules.stall_after_s or math.inf
        long_s = max(stall_s + COUNTDOWN_S + FLIPPING_S if stall_s <= LONGEST_AWAITED_STALL_S else 0, LONG_STOPPED_S)
        return [self._lull.since + wait for wait in (STOPPED_S, stall_s, long_s)]

    def wait(self, until: float) -> None:
        """Lets time pass, which can call a stall, ask a question or end the deal."""
        self._now = until
        if self._lull is None or not (deadlines := self._deadlines()):
            return
        stopped, stalled, long_stopped = deadlines
        if until >= stopped:
            self._ending.play_stopped(stopped, for_long=False)
        if until >= stalled and not self.win and not isinstance(self._lull.after, Reshuffle):
            key = Event.STALL, self._lull.after.id
            self.findings[key] = self.findings.get(key) or Finding(Event.STALL, stalled)
        if until >= long_stopped:
            self._ending.play_stopped(long_stopped, for_long=True)
