"""One deal, as a fold over its inputs in the order in which they happened.

A deal is never edited. When an input arrives late or is corrected, the whole deal is folded again, and `referee.py`
announces whatever came out differently.
"""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from referee.calls import Event, Finding, Key, Reason, Ruling
from referee.cards import Card, Seat
from referee.counts import Count, counted
from referee.flips import flips_among
from referee.inputs import (
    Abandoned,
    Award,
    Cleared,
    Input,
    Landing,
    Lift,
    Origin,
    Pause,
    Reshuffle,
    Resume,
    Slap,
    Stuck,
)
from referee.lull import Lull
from referee.pile import RACE_WINDOW_S, Lying, Pile, Verdict
from referee.rules import Finish, Rules

TOGETHER_S = 0.04
"""Two cards from one hand land this close together. Any further apart is more likely a race with a seat mistaken."""
STOPPED_S = 2.0
"""Play has stopped for this long, and the best count says that a seat is out."""
LONG_STOPPED_S = 10.0
"""The same when the seat only may be out: longer than players take over a stall."""

_WIN: Key = (Event.WIN, 0)


class Deal:
    def __init__(self, rules: Rules, inputs: Iterable[Input], now: float) -> None:
        self.rules = rules
        self.findings: dict[Key, Finding] = {}
        self.piles = [Pile(rules) for _ in range(rules.piles)]
        self._reshuffled: list[list[Lying]] = []
        self._spare_cards = rules.spare_cards
        self._buried: Counter[Card | None] = Counter()
        self._found_more: Counter[Seat] = Counter()
        self._lull: Lull | None = None
        """None until the first card."""
        self._after_win: list[Input] = []
        self._over = self._replaying = False
        self._out_before_lifts: list[Seat] | None = None
        """Who may have been out before good cards began to leave the piles, which may be the gathering up."""
        ordered = sorted(inputs, key=lambda item: (item.t, item.id))
        self._flips = flips_among([item for item in ordered if isinstance(item, Landing)], rules)
        self._played: Counter[Seat | None] = Counter()
        for item in ordered:
            self._wait(item.t)
            self._take(item)
        self._wait(now)
        self.next_change = min((due for due in self._deadlines() if due > now), default=math.inf)
        """Until then, time alone changes no finding."""

    @property
    def win(self) -> Finding | None:
        return self.findings.get(_WIN)

    @property
    def counts(self) -> dict[Seat, Count]:
        return counted(self.rules, [*self._reshuffled, *(pile.cards for pile in self.piles)], self._found_more)

    @property
    def stuck(self) -> set[Seat]:
        """Who has pressed their stall button since the last card, and is waiting for the others."""
        return self._lull.stuck if self._lull and not self.win else set()

    def _take(self, item: Input) -> None:
        match item:
            case Abandoned():
                self.findings.pop(_WIN, None)
                self._over = True
            case Award():
                self._declare(item.seat, self.win.t if self.win else item.t, Reason.OVERRULED)
            case Cleared():
                self._stopped(item.t, self._out_before_lifts or self._may_be_out())
                self._over = True
            case _ if self.win:
                self._take_after_win(item, self.win)
            case Landing():
                self._land(item)
                self._check_last_card(item)
            case Lift():
                self._lift(item)
            case Reshuffle():
                self._reshuffle(item)
            case Slap():
                self._slap(item)
            case Stuck() if self._lull and self._lull.all_stuck(item, self.rules.seats):
                self.findings[Event.STALL, item.id] = Finding(Event.STALL, item.t, reason=Reason.ALL_STUCK)
            case Pause() | Resume() if self._lull:
                self._lull.since = item.t if isinstance(item, Resume) else math.inf

    def _land(self, landing: Landing) -> None:
        pile = self.piles[landing.pile]
        self.findings.setdefault((Event.DEAL, 0), Finding(Event.DEAL, landing.t))
        self._lull, self._out_before_lifts = Lull(landing), None
        if landing.id in self._flips or not pile.cards:
            self._flip(landing, pile)
            return
        seen_before = not landing.virtual and self._buried[landing.card] >= self.rules.decks
        verdict, under = pile.verdict(landing, seen_before=seen_before), pile.cards[-1]
        if verdict.ruling is Ruling.ILLEGAL and not landing.overruled and self._may_be_thrown_in(landing):
            verdict = Verdict(Ruling.UNSURE, Reason.PLAY_MAY_BE_OVER)
        if not landing.overruled and (shared := self._shared_verdict(under, landing, verdict)):
            verdict = shared
            if not under.landing.overruled:
                self._remove(pile, -1)
                self._rule(pile, Lying(under.landing, shared))
        self._rule(pile, Lying(landing, verdict))
        self._played[landing.seat] += 1

    def _may_be_thrown_in(self, landing: Landing) -> bool:
        """It came after a win that was later withdrawn, or while the referee waits to see if play has stopped."""
        if self._replaying or self.rules.finish is not Finish.LAST_CARD:
            return self._replaying
        played_out = [s for s in self.rules.seats if self._played[s] + self._played[None] >= self.rules.dealt_to(s)]
        return not self.win and any(seat is not landing.seat and self.counts[seat].best == 0 for seat in played_out)

    @staticmethod
    def _shared_verdict(under: Lying, landing: Landing, verdict: Verdict) -> Verdict | None:
        """For two cards that are judged as one: a dead heat, or two put down together."""
        first = under.landing
        if under.verdict is None:
            return None
        if landing.tied and verdict.ruling is Ruling.TOO_LATE:
            return Verdict(Ruling.UNSURE, Reason.DEAD_HEAT)
        one_hand = landing.seat is not None and landing.seat is first.seat and landing.t - first.t <= TOGETHER_S
        if one_hand and all(one.sure and one.let_go and one.origin is Origin.HAND for one in (first, landing)):
            return Verdict(Ruling.ILLEGAL, Reason.TWO_CARDS)
        return None

    def _rule(self, pile: Pile, lying: Lying) -> None:
        landing, verdict = lying.landing, lying.verdict
        if verdict and (landing.let_go or lying.good):
            self.findings[Event.PLAY, landing.id] = Finding(
                Event.PLAY,
                landing.t,
                landing.pile,
                landing.seat,
                landing.card,
                pile.top,
                verdict.ruling,
                verdict.reason,
            )
        pile.cards.append(lying)
        pile.lifted = None
        self._buried[landing.card] += lying.out_of_the_deck

    def _remove(self, pile: Pile, position: int) -> Lying:
        lying = pile.cards.pop(position)
        self._buried[lying.landing.card] -= lying.out_of_the_deck
        return lying

    def _flip(self, landing: Landing, pile: Pile) -> None:
        if pile.cards:
            if self._spare_cards <= 0 and self._buried[landing.card]:
                self._reshuffle(Reshuffle(id=landing.id, t=landing.t))  # It was not seen, but it must have been done.
            self._spare_cards -= 1
        self._rule(pile, Lying(landing))
        # It shares its key with the play that it may first have been taken for, so that the one corrects the other.
        self.findings[Event.PLAY, landing.id] = Finding(Event.FLIP, landing.t, landing.pile, card=landing.card)

    def _find(self, lift: Lift) -> tuple[Pile, int] | None:
        places = ((pile, position) for pile in self.piles for position in range(len(pile.cards)))
        return next(((p, position) for p, position in places if p.cards[position].landing.id == lift.landing), None)

    def _lift(self, lift: Lift) -> None:
        if place := self._find(lift):
            pile, position = place
            if not pile.cards[position].rejected and self._out_before_lifts is None:
                self._out_before_lifts = self._may_be_out()
            lifted = self._remove(pile, position)
            pile.lifted, landing = (lifted, lift.t), lifted.landing
            self._lull = Lull(lift)
            self.findings[Event.TAKEBACK, lift.id] = Finding(Event.TAKEBACK, lift.t, landing.pile, card=landing.card)

    def _reshuffle(self, reshuffle: Reshuffle) -> None:
        if self._lull is None:
            return
        self._buried.clear()
        for pile in self.piles:
            kept = max((height for height, lying in enumerate(pile.cards) if not lying.rejected), default=0)
            under, pile.cards = pile.cards[:kept], pile.cards[kept:]
            self._spare_cards += len(under)
            self._buried.update(lying.landing.card for lying in pile.cards if lying.out_of_the_deck)
            if under:  # The flip on top counts for nobody, and marks every card under it as gone.
                self._reshuffled.append([*under, Lying(under[-1].landing)])
        self._lull = Lull(reshuffle)
        self.findings[Event.RESHUFFLE, reshuffle.id] = Finding(Event.RESHUFFLE, reshuffle.t)

    def _may_be_out(self) -> list[Seat]:
        return [seat for seat, count in self.counts.items() if count.low == 0] if self._lull else []

    def _check_last_card(self, landing: Landing) -> None:
        seat = landing.seat
        if self.rules.finish is not Finish.LAST_CARD or seat is None or not (landing.let_go and landing.sure):
            return
        if self._played[seat] >= self.rules.dealt_to(seat) and self.counts[seat].high == 0:
            self._declare(seat, landing.t, None)

    def _slap(self, slap: Slap) -> None:
        claimants = [seat for seat in self._may_be_out() if slap.seat in (seat, None)]
        if claimants:
            self._name_winner(claimants, slap.t, Reason.SLAP)
        elif not slap.by_camera:
            reason = Reason.FALSE_CALL if self._lull else Reason.READY
            self.findings[Event.SLAP, slap.id] = Finding(Event.SLAP, slap.t, seat=slap.seat, reason=reason)

    def _deadlines(self) -> list[float]:
        if self._lull is None or self.win or self._over:
            return []
        return [self._lull.since + wait for wait in (STOPPED_S, self.rules.stall_after_s, LONG_STOPPED_S)]

    def _wait(self, until: float) -> None:
        if self._lull is None or not (deadlines := self._deadlines()):
            return
        stopped, stalled, long_stopped = deadlines
        hovering = any(not lying.landing.let_go for pile in self.piles for lying in pile.cards[-1:])
        may_end = self.rules.finish is Finish.LAST_CARD and not hovering
        if may_end and until >= stopped and self._someone_seems_out():
            self._stopped(stopped, self._may_be_out())
        if not self.win and until >= stalled and not self._lull.explained:
            self.findings.setdefault((Event.STALL, self._lull.after.id), Finding(Event.STALL, stalled))
        if may_end and until >= long_stopped:
            self._stopped(long_stopped, self._may_be_out())

    def _someone_seems_out(self) -> bool:
        """An unsure card that still lies on top may be about to go back."""
        waiting = {top.landing.seat for pile in self.piles for top in pile.cards[-1:] if not (top.good or top.rejected)}
        return any(count.best == 0 and seat not in waiting for seat, count in self.counts.items())

    def _stopped(self, t: float, seats: list[Seat]) -> None:
        if seats and not self.win:
            self._name_winner(seats, t, Reason.PLAY_STOPPED)

    def _name_winner(self, seats: list[Seat], t: float, reason: Reason) -> None:
        if len(seats) == 1:
            self._declare(seats[0], t, reason)
        else:
            self._declare(None, t, Reason.ASK_PLAYERS)

    def _declare(self, winner: Seat | None, t: float, reason: Reason | None) -> None:
        left = {seat: 0 if seat is winner else count.best for seat, count in self.counts.items()}
        self.findings[_WIN] = Finding(Event.WIN, t, seat=winner, reason=reason, left=left)

    def _take_after_win(self, item: Input, win: Finding) -> None:
        """Cards that were already on their way are still ruled on. The rest is ignored, unless play plainly goes on."""
        if win.reason is Reason.OVERRULED or self._over:
            return
        if isinstance(item, Lift) and (place := self._find(item)) and place[0].cards[place[1]].rejected:
            self._lift(item)
        elif isinstance(item, Landing) and self._was_on_its_way(item, win):
            self._land(item)
            if self.findings.get((Event.PLAY, item.id), win).reason is Reason.DEAD_HEAT:
                self._declare(None, win.t, Reason.ASK_PLAYERS)
        else:
            self._after_win.append(item)
            if isinstance(item, Landing) and self._is_play(item, win):
                self._withdraw(win)

    def _was_on_its_way(self, landing: Landing, win: Finding) -> bool:
        return win.reason is None and landing.t - win.t <= RACE_WINDOW_S and landing.seat is not win.seat

    def _is_play(self, landing: Landing, win: Finding) -> bool:
        """A loser may show or throw in any card. Only twin flips, or the winner's good card, show the win wrong."""
        if not (landing.let_go and landing.sure and landing.card):
            return False
        if landing.id in self._flips:
            return len({i.pile for i in self._after_win if isinstance(i, Landing) and i.id in self._flips}) > 1
        thrown = [i.card for i in self._after_win[:-1] if isinstance(i, Landing) and i.pile == landing.pile]
        top = thrown[-1] if thrown else self.piles[landing.pile].top
        by_winner = landing.origin is Origin.HAND and win.seat in (landing.seat, None)
        return by_winner and top is not None and self.rules.fits(landing.card, top)

    def _withdraw(self, win: Finding) -> None:
        del self.findings[_WIN]
        for seat, count in self.counts.items():
            if win.seat in (seat, None) and count.best == 0:
                self._found_more[seat] += 1
        missed, self._after_win = self._after_win, []
        self._replaying = True
        for item in missed:
            self._take(replace(item, by_camera=True) if isinstance(item, Slap) else item)
        self._replaying = False
