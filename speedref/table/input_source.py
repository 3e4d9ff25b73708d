"""Turns frames into inputs at a table of people. The projected game extends it with the computer's side."""

import secrets
from itertools import count

from referee.cards import Seat
from referee.deal.inputs import Input, Landing, Slap, Stuck
from referee.rules import Rules
from speedref.matchlog.records import Header
from speedref.protocol.messages import Message
from speedref.protocol.orders import MovePile, Refused
from speedref.refereeing.match_series import MatchSeries
from speedref.refereeing.networks import shipped_networks
from speedref.table.found_cards import FoundCards
from vision.detect.lettering import Lettering
from vision.frame import Frame
from vision.geometry import Point, point
from vision.tracking.tracker import Tracker

FACING = ({Seat.SOUTH, Seat.NORTH}, {Seat.WEST, Seat.EAST})
"""The pairs of seats that face each other."""
RUN_ID_BITS = 26
"""An input's id is a random number for this run, and then a count, of so many bits each.

A match that is carried on holds the ids of an earlier run. Together the two stay within JavaScript's 53 bits.
"""
USUAL_COLUMNS = (0.41, 0.59)
"""Where piles usually lie, as shares of the picture's width."""
USUAL_ROWS = {2: (0.5,), 4: (0.33, 0.67)}
"""By the number of piles, where they usually lie, as shares of the picture's height."""


class InputSource:
    """Holds the tracker, and turns frames and presses into inputs, timed on the camera's clock.

    With `seats_are_old`, the first match's seats are another evening's, when the camera may have lain the other way.
    """

    practice = False
    """Whether this is the projected game."""

    def __init__(
        self, lettering: Lettering = Lettering.AUTO, *, mirrored: bool | None = None, seats_are_old: bool = False
    ) -> None:
        self.lettering = lettering
        self._seats_are_old = seats_are_old
        self.ids = count(secrets.randbits(RUN_ID_BITS) << RUN_ID_BITS)
        """The ids for all of this table's inputs."""
        self.networks = shipped_networks(mirrored=mirrored, two_cores=True)
        self.tracker: Tracker | None = None
        self.rules = Rules()
        """The rules of the next match. The seats may have been worked out from the piles."""
        self._seats_inferred = False
        self._has_seen_cards = False
        self._found = FoundCards(self.ids, {})

    def set_up(self, rules: Rules, *, infer_seats: bool) -> bool:
        """Takes the rules of a new match, and says whether its piles are the ones that were being followed."""
        infer_seats |= self._seats_are_old and set(rules.seats) in FACING and not rules.handicap
        infer_seats &= len(rules.seats) == 2
        self._seats_are_old = False
        old = self.tracker
        same_piles = old is not None and (set(old.seats) == set(rules.seats) or (infer_seats and self._seats_inferred))
        if old and same_piles and self._has_seen_cards:
            self.rules = rules.changed(seats=old.seats)
            old.follow(self.rules)
            return True
        # One that has yet to find the piles is replaced too, or it would still choose the seats for itself.
        self.rules = rules
        self._seats_inferred = infer_seats
        self._has_seen_cards = False
        self._start_tracker(old if same_piles else None, {})
        return same_piles

    def follow_afresh(self, series: MatchSeries) -> None:
        """Replaces a tracker that has failed. The deal on the table goes on."""
        self._start_tracker(self.tracker, series.match.tops if series.match else {})

    def _start_tracker(self, same_piles_as: Tracker | None, tops: dict[int, Landing]) -> None:
        """Starts a new tracker, with the places that the players gave the old one and the referee's top cards."""
        infer = self._seats_inferred and not self._has_seen_cards
        self.tracker = Tracker(self.networks, self.rules, lettering=self.lettering, infer_seats=infer, ids=self.ids)
        self.tracker.observer.hints = same_piles_as.observer.hints if same_piles_as else {}
        self._found = FoundCards(self.ids, tops)

    def seat_again(self) -> None:
        """Forgets the table, if it was from the piles that the seats were worked out."""
        if self._seats_inferred:
            self.tracker = None
            self._has_seen_cards = False
            self.set_up(self.rules, infer_seats=True)

    def header(self, header: Header) -> Header:
        """Adjusts a new match's header."""
        return header

    def watch(self, frame: Frame, series: MatchSeries) -> list[Input]:
        """The sightings in a frame. A match begins with its first `Landing`, and a deal ends with a `Cleared`."""
        inputs = self.tracker.step(frame, deal_is_won=series.deal_is_over) if self.tracker else []
        if self.tracker and inputs and not self._has_seen_cards:
            self.rules = self.rules.changed(seats=self.tracker.seats)
            self._has_seen_cards = True
        return self._found.over(inputs, self.tracker.seen if self.tracker else None)

    def pressed(self, press: Slap | Stuck, series: MatchSeries) -> list[Input]:
        """What the referee should be told of a press."""
        return [press] if press.seat in (None, *self.rules.seats) else []

    def pause(self, paused: bool, now: float) -> None:
        """Notes that frames have stopped or come again, because the players paused or the camera went."""

    def letter(self, lettering: Lettering) -> None:
        """Changes which deck's letters the picture cards are read by."""
        self.lettering = lettering
        if self.tracker:
            self.tracker.letter(lettering)

    def obey(self, order: object) -> None:
        """Takes the orders that the table itself does not know."""
        if not isinstance(order, MovePile):
            raise Refused("this table cannot do that: it is for the projected game, `speedref run --practice`")
        if self.tracker is None or self.tracker.size is None or order.pile >= self.rules.piles:
            raise Refused(f"pile {order.pile} is not in the picture")
        self.tracker.observer.hints |= dict(enumerate(self.places()))
        self.tracker.move_pile(order.pile, point(*order.place) * self.tracker.size)

    def places(self) -> list[Point]:
        """The places of the piles, in pixels: where they are, or were said to be, or would usually be."""
        tracker = self.tracker
        if tracker is None or tracker.size is None:
            return []
        if piles := tracker.piles:
            return [pile.place for pile in piles]
        usual = [point(x, y) * tracker.size for y in USUAL_ROWS[self.rules.piles] for x in USUAL_COLUMNS]
        return [tracker.observer.hints.get(number, place) for number, place in enumerate(usual)]

    def messages(self) -> list[Message]:
        """Returns whatever is new for the pages. It is called after every frame and every change."""
        return []

    def notes(self) -> list[str]:
        """What is wrong just now, a sentence each."""
        return []
