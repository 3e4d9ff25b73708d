"""The live table, without threads or devices: frames, presses and orders go in, and lights and messages come out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from hardware.lights import Lights
from hardware.presses import Pad, Press
from hardware.signals import Cue, Signal
from referee.cards import Seat
from referee.deal.calls import Call, Event, Finding
from referee.deal.inputs import Input, Pause, Resume, Slap, Stuck
from speedref.matchlog.records import Dropped, Header, Record, new_header
from speedref.protocol import orders
from speedref.protocol.match_setup import Setup
from speedref.protocol.messages import CallMade, Message, ScoreChange
from speedref.protocol.orders import Refused
from speedref.protocol.scoreboard_feed import Bookmark
from speedref.refereeing.corrections import Corrections
from speedref.refereeing.gaps import Gaps
from speedref.refereeing.match_series import MatchSeries
from speedref.refereeing.pipeline import Pipeline
from speedref.system.failures import TRACKING, Failures
from speedref.table.announcer import Announcer
from speedref.table.input_source import InputSource
from speedref.table.scoreboard import line_of, score_change, scoreboard
from speedref.table.table_check import TableCheck
from vision.detect.lettering import Lettering
from vision.frame import Frame

CLAIM_AFTER_S = 2.0
"""How long after a question a slap answers it. One that comes sooner may be part of a close finish."""
RECOVERY_S = 2.0
"""How long a new tracker must run without failing before it is trusted. It needs that to find the piles."""


class Outbox(Protocol):
    """Sends messages and log entries to the web process, without blocking."""

    def post(self, message: Message) -> None: ...
    def keep(self, item: Record | Dropped, origin: float) -> None: ...


class LiveTable:
    """Referees the game at one table, and tells the lights, the log and the pages.

    `clock` times the lights. Every other time is on the camera's clock.
    """

    def __init__(
        self, input_source: InputSource, setup: Setup, lights: Lights, outbox: Outbox, clock: Callable[[], float]
    ) -> None:
        self.input_source = input_source
        self._setup = setup
        self._outbox = outbox
        self.failures = Failures(clock)
        self.announcer = Announcer(lights, clock, outbox.post, self.failures)
        self.series = MatchSeries(self._next_header, input_source.ids, outbox.keep)
        self.paused = False
        """Whether the players have paused the game."""
        self.blind = False
        """Whether the camera cannot see the table."""
        self.lost_until: float | None = None
        """When the tracker will be trusted again, if it has failed."""
        self._change: tuple[tuple[str, int], ScoreChange] | None = None
        """The match and the deal in play when the players last changed a finished deal's result, and that change."""
        self._next_names = orders.NextNames(None, {})
        self._pipeline = Pipeline(input_source, self.series, self._publish)
        self._check: TableCheck | None = None
        self._posted = Bookmark()
        self._set_up(setup)
        self._publish([])

    def see(self, frame: Frame) -> None:
        """Referees one frame. If that fails, the tracker is started afresh and the game goes on."""
        if self.paused or self.blind:
            return
        try:
            self._pipeline.watch(frame)
            if self.series.match:
                self.announcer.signal_due(self.series.match, self._pipeline.gaps.watched_since, frame.t)
            self._pass_on_messages()
        except Exception:
            self.failures.note(TRACKING)
            self._follow_afresh(frame.t)
        if self.lost_until is not None and frame.t >= self.lost_until:
            self.lost_until = None
            self._stop_clocks(False, frame.t)

    def press(self, press: Press) -> None:
        """Takes a press of a pad: as an answer, as "ready", or as an input for the referee."""
        if self.paused:
            return
        pressed = (Slap if press.pad is Pad.SLAP else Stuck)(id=next(self.input_source.ids), t=press.t, seat=press.seat)
        for item in self.input_source.pressed(pressed, self.series):
            if isinstance(item, Slap) and (winner := self._winner_by_answer(item)):
                self.obey(orders.AwardDeal(seat=winner), item.t)
            elif isinstance(item, Slap | Stuck) and not self.series.dealt:
                self.announcer.show(Cue(Signal.READY, item.seat))
            else:
                if isinstance(item, Stuck) and not self.series.deal_is_over:
                    self.announcer.show(Cue(Signal.STUCK, item.seat))
                self._pipeline.tell([item], item.t)

    def _winner_by_answer(self, slap: Slap) -> Seat | None:
        """Returns the winner that a slap names, if the table has asked who won or whether a seat is out."""
        match = self.series.match if self.series.dealt else None
        if match is None:
            return None
        asked = match.win or match.referee.deal.question
        if not asked or slap.t - match.origin - asked.t < CLAIM_AFTER_S:
            return None
        if asked.event is Event.QUESTION:
            return asked.seat if slap.seat in (asked.seat, None) else None
        return None if asked.seat else slap.seat

    def hold(self, now: float, *, paused: bool | None = None, blind: bool | None = None) -> None:
        """Notes whether the game is paused, or the camera blind. The clocks stand still while either is so."""
        was_held = self.paused or self.blind
        if paused is not None:
            self.paused = paused
        if blind is not None:
            self.blind = blind
        if (held := self.paused or self.blind) != was_held:
            self.input_source.pause(held, now)
            self._stop_clocks(held, now)

    def obey(self, order: object, now: float) -> None:
        """Carries out an order from a page, or raises `Refused` having changed nothing."""
        calls: list[Call] = []
        match = self.series.match
        finished = self._finished_wins()
        match order:
            case orders.Correct():
                calls = self.series.tell_match(self._corrector().correct(order, now), now)
            case orders.AwardDeal():
                calls = self.series.tell_match(self._corrector().award(order, now), now)
            case orders.CorrectCount():
                calls = self.series.tell_match(self._corrector().recount(order, now), now)
            case orders.Undo():
                calls = self.series.tell_match(self._corrector().undo(now), now)
            case orders.TakeWins(id, wins):
                calls = self.series.rescore(wins, now) if match and match.header.id == id else []
            case orders.Abandon():
                calls = self.series.abandon(now)
                self.announcer.hush()
            case orders.Controls():
                self._control(order, now)
            case orders.CheckTable(running=True):
                calls = self._start_check(now)
            case orders.CheckTable():
                self._end_check()
            case orders.NextNames():
                if order.match != (match and match.header.id):
                    raise Refused("another match has begun")
                self._next_names = order
            case orders.NewMatch():
                self._start_match(order, now)
            case orders.CarryOn():
                self._carry_on(order.record, now)
            case orders.GiveUp():
                self.series.give_up(order.record)
            case orders.NameSeats(names):  # The log has already stored them.
                self._setup = self._setup.model_copy(update={"names": names})
                if match:
                    match.header = replace(match.header, names=names)
            case _:
                self.input_source.obey(order)
                return self._pass_on_messages()
        if match and match is self.series.match and (change := score_change(match.header.rules, finished, match.wins)):
            self._change = (match.header.id, match.deal), change
        return self._publish(calls, corrected=True)

    def _finished_wins(self) -> list[Finding | None]:
        """Returns the win of each of the match's deals, but for one that is still being played or asked about."""
        wins = self.series.match.wins if self.series.match else []
        return wins[:-1] if self.series.phase in ("playing", "asking") else wins

    def _stop_clocks(self, stopped: bool, now: float) -> None:
        """Tells the referee that play has stopped, or that it goes on."""
        self.announcer.hush()
        self._pipeline.tell([(Pause if stopped else Resume)(id=next(self.input_source.ids), t=now)], now)

    def _follow_afresh(self, now: float) -> None:
        """Replaces the tracker after a failure, and stops the clocks until the new one is trusted."""
        was_lost = self.lost_until is not None
        self.lost_until = now + RECOVERY_S
        self._pipeline.gaps.miss(now, self.lost_until)
        self.series.lying = []
        self.input_source.follow_afresh(self.series)
        if not was_lost:
            self._stop_clocks(True, now)
        self._end_check()

    def _control(self, controls: orders.Controls, now: float) -> None:
        """Mutes, changes the deck's letters or pauses, as far as the order says."""
        if controls.muted is not None:
            self.announcer.lights.muted = controls.muted
        if controls.deck:
            self.input_source.letter(Lettering(controls.deck))
        self.hold(now, paused=controls.paused)

    def _start_check(self, now: float) -> list[Call]:
        """Starts Check my table, which ends the deal on the table and takes the sightings from the referee."""
        source = self.input_source
        if self.series.match is None and not source.practice:  # The camera may have been turned since the last check.
            before = source.tracker
            source.seat_again()
            if source.tracker is not before:
                self.series.abandoned = False
        if source.practice or source.tracker is None:
            raise Refused("the projected game checks its own table: start `speedref run` without --practice")
        self.hold(now, paused=False)
        self.announcer.hush()
        self._check = TableCheck(source, source.tracker, self._outbox.post)
        self._pipeline.diversion = self._show_to_check
        return self.series.set_aside(now)

    def _show_to_check(self, frame: Frame, sightings: Sequence[Input]) -> None:
        """Gives the running check a frame, and ends it once it has seen enough."""
        if self._check is None:
            return
        self._check.see(frame, sightings)
        self.series.pass_over(sightings)
        if self._check.due:
            self._end_check()
            self._publish([])

    def _end_check(self) -> None:
        """Posts the running check's result, if there is one, and gives the sightings back to the referee."""
        check, self._check = self._check, None
        self._pipeline.diversion = None
        if check:
            self._outbox.post(check.result())

    def _set_up(self, setup: Setup) -> bool:
        """Takes the set-up for the next match, and says whether its piles are the ones that were being followed."""
        self._end_check()
        unseated = not (setup.seats or setup.names or setup.handicap)
        same_piles = self.input_source.set_up(setup.rules, infer_seats=unseated)
        self._setup = setup
        if not same_piles:
            self._pipeline.gaps = Gaps()
        self.announcer.hush()
        return same_piles

    def _start_match(self, order: orders.NewMatch, now: float) -> None:
        """Starts a new match. It takes over the deal on the table only if that was dealt as the new rules deal."""
        dealt = self.input_source.rules.dealt
        same_piles = self._set_up(order.setup)
        keeps_deal = order.keeps_deal and same_piles and dealt == self.input_source.rules.dealt
        self.series.start_match(now, keeps_deal=keeps_deal)
        if self.input_source.practice:  # The projected game waits for bare piles by itself.
            self.series.abandoned = False

    def _carry_on(self, record: Record, now: float) -> None:
        """Goes on with a stored match, in the set-up that it had."""
        self.series.check_resumable(record)
        self.series.carry_on(record, now, same_piles=self._set_up(Setup.of(record.header)))

    def _take_next_names(self) -> None:
        """Seats the players whom the queue has named to follow this match's winner, if it has named any."""
        match = self.series.match
        told = self._next_names
        seats = self._setup.rules.seats
        champion = match.standing.winner if match else None
        if told.match == (match and match.header.id) and (names := told.by_champion.get(champion)):
            names = names if set(names) == set(seats) else dict(zip(seats, names.values(), strict=False))
            self._setup = self._setup.model_copy(update={"names": names})
            self._next_names = orders.NextNames(None, {})

    def _next_header(self) -> Header:
        """Returns the header of the next match. Names follow their seats if the tracker has chosen others."""
        self._take_next_names()
        seats = self.input_source.rules.seats
        moved = dict(zip(self._setup.rules.seats, seats, strict=False))
        names = {seat if seat in seats else moved[seat]: name for seat, name in self._setup.names.items() if name}
        settings = {"deck": self.input_source.lettering.value, "family": self._setup.family}
        return self.input_source.header(new_header(rules=self.input_source.rules, names=names, settings=settings))

    def _corrector(self) -> Corrections:
        """Returns the corrections of the match in play, or raises `Refused` if there is none."""
        if self._pipeline.corrections is None:
            raise Refused("there is nothing to correct until a deal has begun")
        return self._pipeline.corrections

    def _current_change(self, deal: tuple[str, int]) -> ScoreChange | None:
        """The latest change to a finished deal, until another deal begins or that one gets another winner."""
        if self._change and (match := self.series.match) and self._change[0] == deal:
            change = self._change[1]
            win = match.referee.win_of(change.deal)
            if change.winner is (win and win.seat):
                return change
        self._change = None
        return None

    def _pass_on_messages(self) -> None:
        """Posts whatever the input source has for the pages."""
        for message in self.input_source.messages():
            self._outbox.post(message)

    def _publish(self, calls: Sequence[Call], *, corrected: bool = False) -> None:
        """Signals the calls, and then posts them and the scoreboard."""
        self.announcer.lights.seats = self.input_source.rules.seats
        self.announcer.lights.soft = self._setup.family
        self._notice_new_match()
        if match := self.series.match:
            calls = [call for call in calls if match.ledger.made.get(call.id) is call]  # Not the previous match's.
            self.announcer.announce(calls, match, corrected=corrected)
            for call in calls:
                self._outbox.post(CallMade(match=match.header.id, **dict(line_of(call))))
        self._post_scoreboard()
        self._pass_on_messages()

    def _notice_new_match(self) -> None:
        """Starts the corrections and the scoreboard's lines afresh, unless they are those of the match in play."""
        match = self.series.match
        corrections = self._pipeline.corrections
        if corrections is None or corrections.match is not match:
            self._posted = Bookmark()
            self._pipeline.corrections = Corrections(match, self.input_source.ids) if match else None

    def _post_scoreboard(self) -> None:
        """Posts the state of play, with those of the deal's calls that have not been posted in one before."""
        match = self.series.match
        corrections = self._pipeline.corrections
        header = match.header if match else self._next_header()
        can_undo = corrections is not None and corrections.can_undo
        controls = {"paused": self.paused, "muted": self.announcer.lights.muted, "can_undo": can_undo}
        deal = header.id, match.deal if match else 0
        change = self._current_change(deal)
        unposted = self._posted.take(deal, match.ledger.by_deal[match.deal]) if match else ()
        lettering = self.input_source.lettering
        self._outbox.post(scoreboard(header, self.series, unposted, lettering, change=change, **controls))
