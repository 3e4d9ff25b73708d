"""The matches of a live table, and the phase of the deal that lies on it.

    waiting --a card is turned--> playing --the last card--> won, or asking if it cannot tell who
                                  playing --Abandon, Check my table, another match--> abandoned
    won, asking or abandoned --the cards are gathered up and another is turned--> playing

When a match has been won, the next deal starts another. A deal belongs to one match only.
"""

import math
from collections.abc import Callable, Iterator, Sequence

from referee.deal.calls import Call, Event, Finding
from referee.deal.inputs import Abandoned, Cleared, Correction, GivenUp, Input, Landing, Lift, Pause, Rescore
from referee.deal.ledger import standing_calls
from referee.deal.referee import Referee
from speedref.matchlog.logged_referee import LoggedReferee
from speedref.matchlog.records import Dropped, Entry, Header, Record
from speedref.protocol.messages import DealPhase
from speedref.protocol.orders import Refused
from speedref.refereeing.live_match import LiveMatch

LONG_BREAK_S = 30 * 60
"""A deal that starts this long after the last card is the first of a new match."""
STOOD_STILL_S = 1.0
"""The time that a carried-on match is taken to have stood still. The real time is not known."""

Keep = Callable[[Record | Dropped, float], None]
"""Takes something for the log, and its match's origin on the camera's clock."""


class MatchSeries:
    """Gives each input to the match that it belongs to, and starts a new match when one is due."""

    def __init__(self, next_header: Callable[[], Header], ids: Iterator[int], keep: Keep) -> None:
        self.match: LiveMatch | None = None
        """The match in play. There is none until a card is turned."""
        self.abandoned = False
        """Whether the cards on the table belong to no deal. They count for nothing until they are gathered up."""
        self.lying: list[Input] = []
        """Cards that were found face up. They may be left from another day, so they begin no deal until played on."""
        self._next_header = next_header
        self._ids = ids
        self._keep = keep
        self._played_at = -math.inf
        self._given_up: set[str] = set()
        """The ids of the matches that can no longer be carried on."""

    @property
    def phase(self) -> DealPhase:
        """The phase of the deal on the table. Between deals it is still how the last one ended."""
        if win := self.match and self.match.win:
            return "won" if win.seat else "asking"
        if self.deal_is_over:
            return "abandoned"
        return "playing" if self.dealt else "waiting"

    @property
    def dealt(self) -> bool:
        """Whether a deal is on the table, won or not."""
        return self.match is not None and self.match.referee.deal_has_begun

    @property
    def deal_is_over(self) -> bool:
        """Whether the deal on the table has been won or abandoned."""
        return self.abandoned or (self.match is not None and self.match.referee.deal_is_won)

    def tell(self, inputs: Sequence[Input], now: float) -> list[Call]:
        """Returns the calls that these inputs bring about."""
        # A clearing may end the match, so whatever follows one is told separately.
        for place, item in enumerate(inputs[:-1], 1):
            if isinstance(item, Cleared):
                return self.tell(inputs[:place], now) + self.tell(inputs[place:], now)
        cleared = any(isinstance(item, Cleared) for item in inputs)
        if self.abandoned:
            self.abandoned = not cleared
            return []
        turned = any(isinstance(item, Landing) and not item.found for item in inputs)
        if not (turned or self.dealt):
            found = [item for item in inputs if isinstance(item, Landing | Lift | Correction)]
            self.lying = [] if cleared else self.lying + found
            return []
        inputs = [*self.lying, *inputs]
        self.lying = []
        if self._needs_new_match(now):
            origin = min(item.t for item in inputs if isinstance(item, Landing))
            self.match = LiveMatch(LoggedReferee(self._next_header()), origin)
        if turned:
            self._played_at = now
        return self.tell_match(inputs, now)

    def tell_match(self, inputs: Sequence[Input], now: float) -> list[Call]:
        """Gives inputs straight to the match in play, and to the log. Corrections count between deals too."""
        if self.match is None:
            return []
        calls = self.match.tell(inputs, now)
        if part := self.match.logged.new_part():
            self._keep(part, self.match.origin)
        return calls

    def abandon(self, now: float) -> list[Call]:
        """Ends the deal on the table with no winner, or raises `Refused` if there is none."""
        if not self.dealt:
            raise Refused("no deal is being played")
        self.abandoned = True
        return self._mark(Abandoned, now)

    def set_aside(self, now: float) -> list[Call]:
        """Ends the deal on the table, won or not, so that its cards can be used for something else."""
        was_dealt = self.dealt
        calls = self._mark(Cleared if self.deal_is_over else Abandoned, now) if was_dealt else []
        if was_dealt or self.lying:
            self.abandoned = True
        self.lying = []
        return calls

    def pass_over(self, inputs: Sequence[Input]) -> None:
        """Takes inputs that are no part of a game. Their cards count for nothing until they are gathered up."""
        for item in inputs:
            if isinstance(item, Landing):
                self.abandoned = True
            elif isinstance(item, Cleared):
                self.abandoned = False

    def rescore(self, wins: dict[int, Finding | None], now: float) -> list[Call]:
        """Takes the wins of the deals that have been edited in the log.

        If one of them is on the table it is ended, so that the camera can say no more about it.
        """
        if self.match is None or wins == self.match.referee.rescored:
            return []
        calls = self.set_aside(now) if self.dealt and self.match.deal in wins else []
        return calls + self.tell_match([Rescore(id=next(self._ids), t=now, wins=wins)], now)

    def start_match(self, now: float, *, keeps_deal: bool) -> None:
        """Leaves the match in play for a new one.

        With `keeps_deal`, a first deal that is being played is handed over, since its match is only being set up late.
        """
        inputs = self._first_deal() if keeps_deal and self.phase in ("waiting", "playing") else []
        self._leave_match(now, hands_over=bool(inputs))
        self.tell(inputs, now)

    def carry_on(self, record: Record, now: float, *, same_piles: bool) -> None:
        """Leaves the match in play for a stored one.

        The stored deal goes on if its top cards are the ones that were found on the table. Any other deal on the table
        joins the match only if it was seen to begin, and nobody has played a card yet.
        """
        logged = LoggedReferee(record.header, record.entries)
        stored = logged.referee
        inputs = self._first_deal() if same_piles else []
        calls = standing_calls(Referee(record.header.rules).sees_all(inputs, now))
        first_cards = {call.pile: call.card for call in reversed(calls) if call.event is Event.FLIP}
        untouched = first_cards == {number: pile.top for number, pile in enumerate(stored.deal.piles)}
        goes_on = untouched and stored.deal_has_begun and not stored.deal_is_won
        unplayed = self.phase == "playing" and not any(call.ruling for call in calls)
        is_fresh_deal = unplayed and not untouched
        if not (goes_on or is_fresh_deal):
            inputs = []
        self._leave_match(now, hands_over=bool(inputs))
        stopped_at = min([now, *(item.t for item in inputs)]) - STOOD_STILL_S
        self.match = LiveMatch(logged, stopped_at - logged.now)
        self._played_at = now
        if goes_on:
            self._mark(Pause, stopped_at)
        elif self.dealt:
            self._mark(Cleared if stored.deal_is_won else Abandoned, stopped_at)
        self.tell_match(inputs, now)

    def check_resumable(self, record: Record) -> None:
        """Raises `Refused` if a stored match has been carried on or given up already.

        Two pages can answer one offer at once, and the second then holds the record as it was before.
        """
        if self.match and self.match.header.id == record.header.id:
            raise Refused("that match is already being carried on")
        if record.header.id in self._given_up:
            raise Refused("that match has been given up")

    def give_up(self, record: Record) -> None:
        """Notes in a stored match that the players will not carry it on."""
        self.check_resumable(record)
        self._given_up.add(record.header.id)
        last = record.entries[-1]
        entry = Entry(last.number + 1, last.now, (GivenUp(id=next(self._ids), t=last.now),))
        self._keep(Record(record.header, (entry,)), 0.0)

    def _mark(self, kind: type[Cleared | Pause | GivenUp], t: float) -> list[Call]:
        """Gives the match one input of that kind."""
        return self.tell_match([kind(id=next(self._ids), t=t)], t)

    def _first_deal(self) -> list[Input]:
        """Returns the inputs that another match could take over: all of this one's, if it is in its first deal."""
        if self.match is None:
            return list(self.lying)
        return self.match.inputs() if self.match.referee.deal_number == 1 else []

    def _leave_match(self, now: float, *, hands_over: bool) -> None:
        """Ends the match in play. It is dropped from the log if its deal is handed over, or nothing happened in it."""
        if hands_over:
            self.lying = []
        else:
            self.set_aside(now)
        if match := self.match:
            self._given_up.add(match.header.id)
            if hands_over or not _is_worth_keeping(match):
                self._keep(Dropped(match.header.id), match.origin)
            elif match.standing.winner is None:
                self._mark(GivenUp, now)
        self.match = None

    def _needs_new_match(self, now: float) -> bool:
        """Whether a card that is turned now begins a match."""
        if self.match is None:
            return True
        if self.dealt:
            return False
        return self.match.standing.winner is not None or now - self._played_at > LONG_BREAK_S


def _is_worth_keeping(match: LiveMatch) -> bool:
    """Whether a card has been played in the match, or a deal won or edited."""
    played = any(call.event in (Event.PLAY, Event.WIN) for call in match.ledger.made.values())
    return played or bool(match.referee.rescored)
