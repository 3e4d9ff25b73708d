"""Turns calls into lights and sounds. Most corrections get none: by then the players have moved on."""

from collections.abc import Callable, Sequence

from hardware.lights import Lights
from hardware.signals import BUZZER, Cue, Signal, pulses
from referee.deal.calls import Call, Event, Finding, Reason, Ruling
from referee.deal.races import rival_of
from referee.deal.referee import TIMELY_BUZZ_S
from speedref.protocol.messages import Flash, Message, Signalled
from speedref.refereeing.live_match import LiveMatch
from speedref.system.failures import LIGHTS, Failures

SLAP_WAIT_S = 0.7
"""A slap can come before the last card has been read, so a false call or a question is signalled this much later."""
RACING_CALLS = 32
"""How many of the newest calls are searched for the card that beat a late one. A race is over in far fewer."""
_RULINGS = {
    Ruling.LEGAL: Signal.LEGAL,
    Ruling.ILLEGAL: Signal.ILLEGAL,
    Ruling.TOO_LATE: Signal.TOO_LATE,
    Ruling.UNSURE: Signal.UNSURE,
}
"""The signal for each ruling."""
_MOVES = (Event.PLAY, Event.FLIP, Event.TAKEBACK, Event.RESHUFFLE)
"""The events that end a stall."""
_STALLED = (Signal.STALL, Signal.COUNTDOWN)
"""The signals of a stall."""
_ENDINGS = (Signal.WIN, Signal.MATCH, Signal.ASK)
"""The signals of the end of a deal."""


class Announcer:
    """Shows cues on the lights, and posts them for the pages to show too."""

    def __init__(
        self, lights: Lights, clock: Callable[[], float], post: Callable[[Message], None], failures: Failures
    ) -> None:
        self.lights = lights
        self._clock = clock
        self._post = post
        self._failures = failures
        self._showing: set[Signal] = set()
        """The signals that have been shown, and not called off since."""
        self._waiting: dict[int, Call] = {}
        """By id, the false calls and questions that have yet to be signalled."""

    def show(self, cue: Cue) -> None:
        """Plays a cue on the lights and the buzzer, and tells the pages its pulses."""
        with self._failures.contained(LIGHTS):
            self.lights.show(cue, self._clock())
        played = pulses(cue, self.lights.seats, soft=self.lights.soft)
        self._showing.add(cue.signal)
        flashes = [Flash(**vars(pulse)) for pulse in played if not (self.lights.muted and pulse.part == BUZZER)]
        self._post(Signalled(signal=cue.signal, seat=cue.seat, pulses=flashes))

    def cancel(self, *signals: Signal) -> None:
        """Calls off those of the signals that are showing."""
        for signal in signals:
            if signal in self._showing:
                self._showing.remove(signal)
                with self._failures.contained(LIGHTS):
                    self.lights.cancel(signal, self._clock())
                self._post(Signalled(signal=signal))

    def hush(self) -> None:
        """Calls off the countdown, and whatever was waiting to be signalled."""
        self.cancel(*_STALLED)
        self._waiting.clear()

    def announce(self, calls: Sequence[Call], match: LiveMatch, *, corrected: bool) -> None:
        """Signals the calls that are news.

        Calls that the players have `corrected` can signal a win, but no foul, since more corrections may follow.
        """
        takes_match = any(call.event is Event.MATCH for call in calls)
        for call in (call for call in calls if call.deal == match.deal):
            before = match.ledger.made[call.replaces] if call.replaces else None
            timely = not corrected and call.decided - call.t <= TIMELY_BUZZ_S
            if call.event in _MOVES and before is None:
                self.cancel(*_STALLED)
            match call.event:
                case Event.PLAY if timely:
                    self._announce_play(call, before, match)
                case Event.STALL if timely and before is None:
                    for signal in _STALLED:
                        self.show(Cue(signal))
                case Event.SLAP if timely and call.reason is Reason.FALSE_CALL and before is None:
                    self._waiting[call.id] = call
                case Event.QUESTION if before is None or before.seat is not call.seat:
                    self.cancel(Signal.ASK)
                    self._waiting[call.id] = call
                case Event.WIN if before is None or before.seat is not call.seat:
                    self.cancel(*_STALLED, *_ENDINGS)
                    won = Signal.MATCH if takes_match else Signal.WIN
                    self.show(Cue(won if call.seat else Signal.ASK, call.seat))
                case Event.VOID if before and before.event in (Event.STALL, Event.QUESTION, Event.WIN):
                    self.cancel(*(_STALLED if before.event is Event.STALL else _ENDINGS))

    def signal_due(self, match: LiveMatch, seen_since: float, seen_until: float) -> None:
        """Signals the false calls and questions that have waited, and still stand.

        The times are those of the latest unbroken run of frames. A slap is signalled as false only if that run covers
        the whole deal, since a card that was played before it may not have been counted.
        """
        due = [call for call in self._waiting.values() if seen_until - match.origin - call.t >= SLAP_WAIT_S]
        for call in due:
            del self._waiting[call.id]
            stands = match.ledger.stands(call) and call.deal == match.referee.deal_number
            if not stands or match.referee.deal_is_won:
                continue
            if call.event is Event.QUESTION:
                self.show(Cue(Signal.ASK, call.seat))
            elif seen_since <= match.dealt_at:
                self.show(Cue(Signal.FALSE_SLAP, call.seat))

    def _announce_play(self, call: Call, before: Finding | None, match: LiveMatch) -> None:
        """Signals a play's ruling, and in a race who was first. `before` is the call that this one corrects."""
        ruling = call.ruling or Ruling.UNSURE
        is_news = before is None or (before.ruling, before.seat) != (ruling, call.seat)
        if call.buzz or (is_news and not ruling.rejects):
            self.show(Cue(_RULINGS[ruling], call.seat))
        if call.buzz and ruling is Ruling.TOO_LATE:
            first = rival_of(call, match.ledger.newest_standing(RACING_CALLS))
            if first and first.seat and first.ruling is Ruling.LEGAL:
                self.show(Cue(Signal.FIRST, first.seat))
