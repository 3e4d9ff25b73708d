"""One deal, as a fold over its inputs in the order in which they happened.

The cards are kept by `middle.py`, and the win by `ending.py`. They and the piles only ever replace their attributes,
and never change one in place, so a shallow copy of each is a checkpoint.
"""

import math
from dataclasses import replace

from referee.cards import Seat
from referee.deal.calls import Event, Finding, Reason, Ruling
from referee.deal.counts import Count
from referee.deal.ending import Ending, was_on_its_way
from referee.deal.findings import Findings
from referee.deal.inputs import Abandoned, Award, Cleared, Input, Landing, Lift, Pause, Reshuffle, Resume, Slap, Stuck
from referee.deal.lull import COUNTDOWN_S, Lull
from referee.deal.middle import Middle
from referee.deal.pile import PileCard, Verdict
from referee.rules import Rules

STOPPED_S = 2.0
"""Play has stopped for this long, and the best count says that a seat is out."""
LONG_STOPPED_S = 10.0
"""The same when the seat only may be out: longer than players take over a stall."""
FLIPPING_S = 3.0
"""The wait also outlasts the stall signal and its countdown by this much, for the flip."""
LONGEST_AWAITED_STALL_S = 60.0
"""A win is not held up for a stall signal that comes later than this."""

Checkpoint = tuple[int, list[dict[str, object]]]


class Deal:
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
        self.wait(item.t)
        self._take(item, replayed=False)

    def checkpoint(self) -> Checkpoint:
        return self.findings.writes, [dict(vars(part)) for part in (self, self._middle, self._ending, *self.piles)]

    def go_back(self, checkpoint: Checkpoint) -> None:
        self.findings.wind_back(checkpoint[0])
        for part, state in zip((self, self._middle, self._ending, *self.piles), checkpoint[1], strict=True):
            vars(part).update(state)

    @property
    def next_change(self) -> float:
        """Until then, time alone changes no finding."""
        return min((due for due in self._deadlines() if due > self._now), default=math.inf)

    @property
    def win(self) -> Finding | None:
        return self._ending.win

    @property
    def counts(self) -> dict[Seat, Count]:
        return self._ending.counts

    @property
    def stuck(self) -> frozenset[Seat]:
        """Who has pressed their stall button since the last card, and is waiting for the others."""
        return self._lull.stuck if self._lull and not self.win else frozenset()

    def _take(self, item: Input, *, replayed: bool) -> None:
        """A `replayed` input came after a win that has been withdrawn, so it is no foul and no false call."""
        match item:
            case Abandoned():
                self._ending.abandon()
            case Award():
                self._ending.award(item)
            case Cleared():
                self._ending.clear(item.t)
            case _ if win := self._ending.win:
                self._take_after_win(item, win, replayed=replayed)
            case Landing():
                self._land(item, replayed=replayed)
                self._ending.check_last_card(item)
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
            self._ending.check_dead_heat(item, win)
        else:
            for missed in self._ending.set_aside(item, win):
                self._take(missed, replayed=True)

    def _land(self, landing: Landing, *, replayed: bool) -> None:
        if self._lull is None:
            self.findings[Event.DEAL, 0] = Finding(Event.DEAL, landing.t)
        self._lull = Lull(landing, landing.t)
        self._ending.before_landing()
        if self._middle.is_flip(landing):
            if self._middle.proves_reshuffle(landing):
                self._reshuffle(Reshuffle(id=landing.id, t=landing.t))
            self._middle.flip(landing)
            return
        verdict = self._middle.verdict(landing)
        foul = verdict.ruling is Ruling.ILLEGAL and not landing.overruled
        if foul and (replayed or self._ending.may_be_thrown_in(landing)):
            verdict = Verdict(Ruling.UNSURE, Reason.PLAY_MAY_BE_OVER)
        self._middle.play(landing, verdict)

    def _lift(self, lying: PileCard, lift: Lift) -> None:
        self._ending.before_lifting(lying)
        self._middle.take_back(lying, lift)
        self._lull = Lull(lift, lift.t)

    def _reshuffle(self, reshuffle: Reshuffle) -> None:
        self._middle.reshuffle(reshuffle)
        self._lull = Lull(reshuffle, reshuffle.t)

    def _slap(self, slap: Slap, *, replayed: bool) -> None:
        if not (self._ending.claim(slap) or slap.by_camera or replayed):
            reason = Reason.FALSE_CALL if self._lull else Reason.READY
            self.findings[Event.SLAP, slap.id] = Finding(Event.SLAP, slap.t, seat=slap.seat, reason=reason)

    def _deadlines(self) -> list[float]:
        if self._lull is None or self._lull.agreed_at is not None or self._ending.win or self._ending.over:
            return []
        stall_s = self.rules.stall_after_s or math.inf
        long_s = max(stall_s + COUNTDOWN_S + FLIPPING_S if stall_s <= LONGEST_AWAITED_STALL_S else 0, LONG_STOPPED_S)
        return [self._lull.since + wait for wait in (STOPPED_S, stall_s, long_s)]

    def wait(self, until: float) -> None:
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
