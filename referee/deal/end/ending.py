"""Who has won a deal, whom to ask, and whose slap was false.

A last card that leaves a plain count at zero wins at once. Otherwise the odds are weighed when somebody slaps and when
play stops: they name a winner, or ask whether a seat is out, or say nothing. A win is weighed again with each thing
that follows it, and is withdrawn if play goes on.
"""

import math
from dataclasses import replace

from referee.cards import Seat
from referee.deal.calls import Event, Finding, Reason
from referee.deal.counts import Count, Counts
from referee.deal.end.evidence import Evidence, seen_after_win, seen_as
from referee.deal.end.mending import mending_for
from referee.deal.end.odds import Finale, Odds, odds_of
from referee.deal.end.signs import EARLY_STOP, LONG_STOP, SHORT_STOP, Seen, Sign
from referee.deal.findings import Findings, Key
from referee.deal.inputs import Award, Cleared, Input, Landing, Lift, Recount, Slap
from referee.deal.middle import Middle
from referee.deal.pile import RACE_WINDOW_S, PileCard, Verdict
from referee.deal.spent import Spent
from referee.rules import Finish, Rules

WON = 0.7
"""From this probability that somebody is out, a slap or a long stop ends the deal."""
WON_AT_SHORT_STOP = 0.8
"""The same for a short stop, after which there is still time to ask."""
WON_AGAINST_THE_TALLY = 0.9
"""The same for a short stop, if the seat's tally still has a card."""
WON_ON_AN_UNSURE_SEAT = 0.95
"""The same if one of the seat's cards may have been a rival's. The camera is apt to rate such a doubt too low."""
CLEAR_LEAD = 0.6
"""A winner is named who has this share of that probability. With less, the players are asked who won."""
WORTH_ASKING = 0.6
"""From this probability that a seat is out, the players are asked after a short stop. With less, it is a stall."""
WORTH_ASKING_AT_LAST = 0.3
"""The same after a long stop, when they would otherwise be left with no result."""
STILL_WON = 0.3
"""A win stands until its probability falls below this."""
MAY_BE_OVER = 0.3
"""From this probability that a rival is out, a card that does not fit may have been thrown in, and is not buzzed."""
FALSE_SLAP = 0.05
"""Below this probability that its seat is out, a slap on a pad is a false call. Above it, the players are asked."""
UNDER_WAY = 8
"""In good cards. With fewer, a long stop may be an interruption, and a game that was found in play may not be Speed."""
BEGAN_UNSEEN = 0.03
"""The probability that any one card is the last, in a deal whose start was not seen."""
PART_UNSEEN = 0.003
"""The same when only a stretch of the deal was not seen."""
NEARLY_WHOLE = 2
"""In cards. A deal whose start was not seen counts as seen whole if the winner's tally is out by no more."""
SLAPS_KEPT = 8
"""Only so many of the latest slaps can still be called false, or be cleared."""

_WIN: Key = (Event.WIN, 0)
_QUESTION: Key = (Event.QUESTION, 0)


class Ending:
    """Decides who has won, and keeps that among `findings`."""

    def __init__(self, rules: Rules, middle: Middle, findings: Findings) -> None:
        self._rules, self._middle, self._findings = rules, middle, findings
        self.over = False
        """The cards have been gathered up, or the deal given up."""
        self._evidence = Evidence()
        self._set_aside: tuple[Input, ...] = ()
        """What has come since the win, and will count if that is withdrawn."""
        self._overwritten: tuple[tuple[Key, Finding], ...] = ()
        """The findings that the win has changed, as they were."""
        self._open_slaps: tuple[Slap, ...] = ()
        """On pads, and neither a win nor a false call yet."""
        self._false_slaps: tuple[Slap, ...] = ()
        self._still_in: frozenset[Seat] = frozenset()
        """Seats that have shown that they hold a card, though their tally is at zero."""
        self._before_lifts: tuple[Counts, Evidence] | None = None
        """As things stood before good cards began to leave the piles, which may be the gathering up."""
        self._dead_heat = False

    @property
    def win(self) -> Finding | None:
        """The win that stands, if there is one."""
        return self._findings.get(_WIN)

    @property
    def question(self) -> Finding | None:
        """The question whether a seat is out, while it is being asked."""
        return self._findings.get(_QUESTION)

    @property
    def counts(self) -> dict[Seat, Count]:
        """What the players are shown. After a win, it is what each seat had left."""
        if (win := self.win) and win.left:
            return {seat: Count(left, left, left) for seat, left in win.left.items()}
        counts = {}
        for seat, count in self._middle.counts.shown.items():
            best = max(count.best, int(seat in self._still_in))
            # A card that one seat turned out still to have may have been played by another.
            low = 0 if self._middle.began_unseen else max(count.low - len(self._still_in - {seat}), 0)
            counts[seat] = Count(0, 0, 0) if win and win.seat is seat else Count(best, low, max(count.high, best))
        return counts

    # What the deal tells it while nobody has won.

    def note_card(self, landing: Landing, verdict: Verdict | None) -> None:
        """Takes a card that has been laid. A flip has no verdict."""
        self._before_lifts = None
        self._evidence = self._evidence.with_card(landing, seen_as(landing, verdict))
        if verdict and not verdict.is_misfit and landing.seat:
            self._still_in -= {landing.seat}
        if self._evidence.ends_in_twin_flips:
            self.note_stall()

    def note_lift(self, lying: PileCard, lift: Lift) -> None:
        """Takes a card that is about to be lifted."""
        if not lying.rejected and self._before_lifts is None:
            self._before_lifts = self._middle.counts, self._evidence
        self._evidence = self._evidence.with_lift(lying, lift)

    def note_slap(self, slap: Slap, *, may_be_false: bool) -> None:
        """Takes a slap. One that `may_be_false` stays open until it wins or is called false."""
        self._evidence = self._evidence.with_slap(slap, self._middle.counts)
        if may_be_false:
            self._open_slaps = (*self._open_slaps, slap)[-SLAPS_KEPT:]

    def note_stall(self) -> None:
        """Forgets the signs of an ending, since players who break a stall have not finished."""
        self._evidence = Evidence(moved_at=self._evidence.moved_at)
        self._findings[_QUESTION] = None
        if self._rules.finish is Finish.LAST_CARD:
            self._still_in |= self._tallied_out()

    def review(self, item: Input) -> None:
        """Decides what that input, which has been noted, comes to."""
        if self.win or self.over or not self._middle.begun:
            return
        if isinstance(item, Landing):
            self._review_card(item)
        elif isinstance(item, Slap):
            self._review_slap(item)

    def play_stopped(self, t: float, *, for_long: bool) -> None:
        """Weighs a stop, once. A card that is still held may be about to go back, so a short stop waits for it."""
        noted = any(sign.seen is Seen.STOP and sign.t >= t for sign in self._evidence.signs)
        hovering = any(not top.landing.let_go for top in self._middle.tops)
        if noted or self.win or (hovering and not for_long):
            return
        self._evidence = self._evidence.noting(Sign(Seen.STOP, t, weight=self._long_stop if for_long else SHORT_STOP))
        odds = self._odds()
        self._decide(odds, t, Reason.PLAY_STOPPED, plain=for_long or bool(self._evidence.slapped))
        if not self.win and odds.of(odds.likeliest) >= (WORTH_ASKING_AT_LAST if for_long else WORTH_ASKING):
            self._ask_if_out(odds.likeliest, t)

    def may_be_thrown_in(self, landing: Landing) -> bool:
        """Whether another seat may well have won already."""
        if self.win:
            return False
        odds, rivals = self._odds(), (seat for seat in self._rules.seats if seat is not landing.seat)
        return sum(map(odds.of, rivals)) >= MAY_BE_OVER

    # What it is told after a win.

    def note_unstoppable(self, landing: Landing, win: Finding) -> None:
        """Takes a card that was on its way as the winner's last one landed, and has been ruled on."""
        play = self._findings.get((Event.PLAY, landing.id))
        if play and play.reason is Reason.DEAD_HEAT:
            self._ask_who_won(win.t)
            self._dead_heat = True
        elif win.seat and (finale := self._odds().finale_of(win.seat)):
            self._declare(finale, win.t, win.reason)

    def set_aside(self, item: Input) -> bool:
        """Keeps what comes after a win, and tells whether it has any bearing on that."""
        before = self._evidence
        if isinstance(item, Slap) and not self._dead_heat:
            self._evidence = before.with_slap(item, self._middle.counts)
        elif isinstance(item, Landing) and (seen := seen_after_win(item, self._set_aside, self._middle)):
            self._evidence = before.with_card(item, seen)
        self._set_aside += (item,)
        return self._evidence is not before

    def win_holds(self, win: Finding) -> bool:
        """Whether the win, or the question who won, still stands after what has followed it."""
        odds = self._odds()
        if win.seat is None:
            return odds.of(None) >= STILL_WON and (self._dead_heat or self._leader(odds) is None)
        claimed = self._evidence.rival_claims(win.seat, [item.id for item in self._set_aside])
        return odds.of(win.seat) >= STILL_WON and not (claimed or self._finish_is_disputed())

    def withdraw(self) -> tuple[Input, ...]:
        """Withdraws the win, and hands back all that was set aside."""
        winner = self.win and self.win.seat
        self._restore_findings()
        self._findings[_WIN], self._dead_heat = None, False
        self._still_in |= {seat for seat in self._tallied_out() if winner in (seat, None)}
        missed, self._set_aside = self._set_aside, ()
        self._evidence = self._evidence.without([item.id for item in missed])
        return missed

    # The players' word, and the end of the deal.

    def award(self, award: Award) -> None:
        """Takes the players' word for who won. Nothing that the camera sees withdraws it."""
        finale = Finale(award.seat, self._middle.counts, holding=0)
        self._declare(finale, self.win.t if self.win else award.t, Reason.OVERRULED, award.left)

    def recount(self, recount: Recount) -> None:
        """Takes the count of a seat that has not won. If another seat has, this is what it had left."""
        seat, win = recount.seat, self.win
        if win and win.seat:
            left = {one: count.best for one, count in self.counts.items()} | {seat: recount.left}
            self._findings[_WIN] = replace(win, left=left)
            return
        self._middle.recount(recount)
        self._before_lifts = None
        self._still_in -= {seat}
        if not recount.left:  # Where the slap is needed, a seat can be out and not yet have won.
            return
        self._evidence = self._evidence.noting(Sign(Seen.RECOUNT, recount.t, recount.id, seat))
        if self.question and self.question.seat is seat:
            self._findings[_QUESTION] = None
        self._settle_slaps(self._odds())

    def clear(self, cleared: Cleared) -> None:
        """Ends the deal as its cards are gathered up, which counts as a long stop, and as a slap that nobody saw."""
        if self._middle.begun and not (self.win or self.over):
            counts, evidence = self._before_lifts or (self._middle.counts, self._evidence)
            if self._rules.finish is Finish.SLAP and not evidence.slapped:
                evidence = evidence.with_slap(Slap(id=cleared.id, t=cleared.t, by_camera=True), counts)
            self._evidence = evidence.noting(Sign(Seen.STOP, cleared.t, weight=self._long_stop))
            self._decide(self._odds(counts), cleared.t, Reason.PLAY_STOPPED, plain=True)
        self._findings[_QUESTION], self.over = None, True

    def abandon(self) -> None:
        """Ends the deal with no winner."""
        self._restore_findings()
        self._findings[_WIN] = self._findings[_QUESTION] = None
        self.over = True

    # Deciding.

    @property
    def _long_stop(self) -> float:
        return LONG_STOP if self._middle.good_cards >= UNDER_WAY else EARLY_STOP

    def _odds(self, counts: Counts | None = None) -> Odds:
        middle, evidence, uncounted = self._middle, self._evidence, 0.0
        if middle.good_cards >= UNDER_WAY:
            uncounted = BEGAN_UNSEEN if middle.began_unseen else PART_UNSEEN if middle.part_unseen else 0.0
        return odds_of(counts or middle.counts, evidence.signs, evidence.slapped, uncounted)

    def _tallied_out(self) -> set[Seat]:
        return {seat for seat, left in self._middle.counts.left.items() if left <= 0}

    def _review_card(self, landing: Landing) -> None:
        seat, counts = landing.seat, self._middle.counts
        good = any(sign.input == landing.id and sign.seen is Seen.GOOD_CARD for sign in self._evidence.signs)
        if good:
            self._findings[_QUESTION] = None
        last_card = good and self._rules.finish is Finish.LAST_CARD
        if seat and last_card and counts.shown[seat].high == 0 and not self._finish_is_disputed():
            odds = self._odds()
            if odds.likeliest is seat and (finale := odds.finale_of(seat)):
                self._declare(finale, landing.t, None)
                return
        if self._open_slaps:
            self._settle_slaps(self._odds(), played_on=seat if good else None)

    def _review_slap(self, slap: Slap) -> None:
        odds = self._odds()
        if slap.seat in (odds.likeliest, None) or self._finish_is_disputed():
            self._decide(odds, slap.t, Reason.SLAP, plain=True)
        if self.win:
            return
        self._settle_slaps(odds)
        if slap in self._open_slaps or odds.of(slap.seat) >= WORTH_ASKING:
            self._ask_if_out(slap.seat or odds.likeliest, slap.t)

    def _decide(self, odds: Odds, t: float, reason: Reason, *, plain: bool) -> None:
        """Ends the deal if the odds allow. The evidence is `plain` after a slap or a long stop.

        Only then can an unsure card win. A rejected one never can.
        """
        leader = self._leader(odds)
        own_tops = [top for top in self._middle.tops if leader and top.landing.seat is leader and not top.good]
        needed = WON if plain else self._needed_at_short_stop(odds.likeliest)
        if odds.of(None) < needed or any(top.rejected or not plain for top in own_tops):
            return
        if leader and (finale := odds.finale_of(leader)):
            self._declare(finale, t, reason)
        else:
            self._ask_who_won(t)

    def _needed_at_short_stop(self, seat: Seat | None) -> float:
        """The probability from which a short stop ends the deal, if that seat is the likeliest to be out."""
        if seat and self._middle.counts.has_unsure_seat(seat):
            return WON_ON_AN_UNSURE_SEAT
        return WON_AT_SHORT_STOP if seat in self._tallied_out() else WON_AGAINST_THE_TALLY

    def _leader(self, odds: Odds) -> Seat | None:
        """The seat that has won if anybody has, unless that is too close to call."""
        seat = odds.likeliest
        clear = seat is not None and odds.of(seat) >= CLEAR_LEAD * odds.of(None)
        return seat if clear and not self._finish_is_disputed() else None

    def _finish_is_disputed(self) -> bool:
        if self._rules.finish is Finish.SLAP:
            return self._evidence.slap_could_be_of_two
        return self._evidence.leaves_two_out(self._middle.counts)

    def _settle_slaps(self, odds: Odds, played_on: Seat | None = None) -> None:
        """Calls false each open slap whose seat has played on, or is nearly certain to have cards."""
        for slap in self._open_slaps:
            if (slap.seat and slap.seat is played_on) or odds.of(slap.seat) < FALSE_SLAP:
                false_call = Finding(Event.SLAP, slap.t, seat=slap.seat, reason=Reason.FALSE_CALL)
                self._findings[Event.SLAP, slap.id] = false_call
                self._open_slaps = tuple(other for other in self._open_slaps if other is not slap)
                self._false_slaps = (*self._false_slaps, slap)[-SLAPS_KEPT:]

    # Saying it.

    def _ask_if_out(self, seat: Seat | None, t: float) -> None:
        if seat and not (self.question and self.question.seat is seat):
            self._findings[_QUESTION] = Finding(Event.QUESTION, t, seat=seat)

    def _ask_who_won(self, t: float) -> None:
        self._restore_findings()
        shown = {seat: count.best for seat, count in self._middle.counts.shown.items()}
        left = None if self._middle.began_unseen else shown
        self._findings[_QUESTION] = None
        self._findings[_WIN] = Finding(Event.WIN, t, reason=Reason.ASK_PLAYERS, left=left)

    def _declare(self, finale: Finale, t: float, reason: Reason | None, said: dict[Seat, int] | None = None) -> None:
        """Names the winner, and changes the seats of plays so that the figures add up."""
        self._restore_findings()
        winner, counts = finale.seat, self._middle.counts
        said = {seat: left for seat, left in counts.just_counted.items() if seat is not winner and left > 0} | (
            said or {}
        )
        mending = mending_for(finale, counts, said)
        counted = not self._middle.began_unseen or abs(finale.counts.left[winner] - finale.holding) <= NEARLY_WHOLE
        for id, seat in mending.seats.items() if counted else ():
            if play := self._findings.get((Event.PLAY, id)):
                self._overwrite((Event.PLAY, id), replace(play, seat=seat))
        self._clear_false_calls(winner)
        self._findings[_QUESTION] = None
        left = mending.left if counted or said else None
        self._findings[_WIN] = Finding(Event.WIN, t, seat=winner, reason=reason, left=left)

    def _clear_false_calls(self, winner: Seat) -> None:
        """A slap that came with or after the winner's last card was no false call."""
        own_cards = (after.entry for after in self._middle.counts.history() if after.credited is winner)
        last_at = next((card.landing.t for card in own_cards if isinstance(card, Spent)), -math.inf)
        for slap in self._false_slaps:
            if slap.seat in (winner, None) and slap.t >= last_at - RACE_WINDOW_S:
                self._overwrite((Event.SLAP, slap.id), None)

    def _overwrite(self, key: Key, finding: Finding | None) -> None:
        if old := self._findings.get(key):
            self._overwritten += ((key, old),)
            self._findings[key] = finding

    def _restore_findings(self) -> None:
        for key, old in reversed(self._overwritten):
            self._findings[key] = old
        self._overwritten = ()


def was_on_its_way(landing: Landing, win: Finding) -> bool:
    """Whether it raced the last card of a winner who won by playing it."""
    return win.reason is None and landing.t - win.t <= RACE_WINDOW_S and landing.seat is not win.seat
