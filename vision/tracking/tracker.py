"""From frames to the referee's inputs, across a whole evening: finds the piles, has them followed, and sees them go."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import cv2

from referee.cards import Seat
from referee.inputs import Cleared, Input
from referee.rules import Rules
from vision.finder import Finder
from vision.frame import Frame
from vision.geometry import Point, centre, length, norm
from vision.lettering import Lettering, Namer
from vision.reader import Reader
from vision.tracking import placing
from vision.tracking.follower import Follower
from vision.tracking.motion import Motion
from vision.tracking.pile import PileWatch
from vision.tracking.reports import Reports
from vision.tracking.search import SEARCH_S, Found, Search
from vision.tracking.survey import Survey

FRAME_GAP_S = 0.012
"""Frames that come faster than this, from slow-motion video, add cost and nothing else."""
OUT_OF_SIGHT_S = 1.2
"""When no top card has been seen for this long, the piles are searched for over the whole table."""
BARE_S = 0.8
"""A calm table that shows no face for this long has been cleared, unless the same cards turn up again."""
BACK_ON_PILE = 0.6
"""A face-down card this close to a pile's middle lies in its place, since a spare pile is a card's width away."""
SPARE_UNMOVED = 0.3
"""A face-down card this close to where a spare pile lay is that pile."""


class Tracker:
    """`places` hands it the middles of the piles and `card_px` a card's length, in pixels. The places may be empty.

    With `infer_seats`, two players are taken to face each other across the line of the first piles that are found.
    `ids` numbers the inputs, and can be shared with whatever else speaks to the same referee.
    """

    def __init__(
        self,
        finder: Finder,
        reader: Reader,
        rules: Rules,
        *,
        lettering: Lettering = Lettering.AUTO,
        infer_seats: bool = False,
        places: Sequence[Point] = (),
        card_px: float | None = None,
        ids: Iterator[int] | None = None,
    ) -> None:
        if places and (len(places) != rules.piles or not card_px):
            raise ValueError(f"give a place for each of the {rules.piles} piles, and the length of a card")
        self.seats = rules.seats
        self.card_px = card_px
        self._networks = finder, reader
        self._infer_seats = infer_seats and len(rules.seats) == 2
        self._places = places
        self._reports, self._motion = Reports(Namer(lettering), rules.decks, ids or count(1)), Motion()
        self._follower = self._follow(places, card_px) if places and card_px else None
        self._search = Search(self._networks, rules.piles)
        self._bare_since, self._won = math.inf, False
        self.size: tuple[int, ...] | None = None
        """The width and height of the first frame. Every place in pixels is in a picture of that size."""
        self.hints: dict[int, Point] = {}
        """Where the players have said that piles are, in pixels."""
        self._moved: dict[int, Point] = {}
        """The hints given since the last frame. There can be several, during a pause."""
        self._stepped_at = -math.inf

    @property
    def piles(self) -> list[PileWatch]:
        """Empty while there are none in sight."""
        return self._follower.piles if self._follower and not self._bare(self._stepped_at) else []

    @property
    def still(self) -> bool:
        return self._motion.still

    def letter(self, lettering: Lettering) -> None:
        """It holds for the cards on the piles too, unless their deal is won: then it may be meant for another deck."""
        self._reports.namer = Namer(lettering)
        if not self._won:
            for landed in (landed for pile in self.piles for landed in pile.cards):
                landed.name_again()

    def move_pile(self, number: int, place: Point) -> None:
        """The players say where a pile is. It holds for later deals too, for as long as cards turn up there."""
        self.hints |= {pile.number: pile.place * self.card_px for pile in self.piles if self.card_px}
        self._moved[number] = place
        self.hints |= self._moved

    def step(self, frame: Frame, *, deal_is_won: bool = False) -> list[Input]:
        """What the frame shows that the referee has not yet been told. Frames must come in order.

        After a win, piles that go out of sight have been gathered up. Before it, they are more likely hidden.
        """
        if frame.t - self._stepped_at < FRAME_GAP_S:
            return []
        self._stepped_at, self._won = frame.t, deal_is_won
        frame = self._sized_as_the_first(frame)
        self._motion.update(frame.image)
        moved, self._moved = self._moved, {}
        if self._follower and self.piles:
            for number, place in moved.items():
                placing.move(self.piles[number], place, frame, self._follower.card_px, self._networks, self._reports)
            self._follower.step(frame, self._motion)
        if all(frame.t - pile.seen_at > OUT_OF_SIGHT_S for pile in self.piles):
            self._look_for_piles(frame)
        else:
            self._bare_since = math.inf
            self._search.forget()
        return self._reports.collect()

    def _sized_as_the_first(self, frame: Frame) -> Frame:
        """A stream, or recordings joined end to end, can change size on the way."""
        self.size = self.size or frame.image.shape[1::-1]
        if frame.image.shape[1::-1] == self.size:
            return frame
        return Frame(cv2.resize(frame.image, self.size, interpolation=cv2.INTER_AREA), frame.t)

    def _bare(self, t: float) -> bool:
        return not self._places and t - self._bare_since >= BARE_S

    def _follow(self, places: Sequence[Point], card_px: float) -> Follower:
        if self._infer_seats:
            across, down = abs(places[1] - places[0])
            self.seats = (Seat.SOUTH, Seat.NORTH) if across >= down else (Seat.WEST, Seat.EAST)
            self._infer_seats = False
        self.card_px = card_px
        return Follower(places, card_px, self.seats, self._networks, self._reports)

    def _look_for_piles(self, frame: Frame) -> None:
        if not self.piles:
            self._motion.looked()
        survey = self._search.survey(frame, self._motion, self.card_px, [pile.seen_at for pile in self.piles])
        if survey is None:
            return
        if survey.card_px and not self.piles:
            self.card_px = survey.card_px
        self._check_cleared(survey, frame.t)
        if tops := self._search.tops(frame, survey, self.hints):
            self._found(tops, survey, frame.t)

    def _check_cleared(self, survey: Survey, t: float) -> None:
        """Face-down cards where the piles were prove a new deal. An empty table only suggests one."""
        follower = self._follower
        if follower is None or not any(pile.cards for pile in follower.piles):
            return
        backs = [centre(box.quad) / follower.card_px for box in survey.backs]
        if all(any(norm(back - pile.place) < BACK_ON_PILE for back in backs) for pile in follower.piles):
            self._clear(t)
            return
        spares = [pile.spare for pile in follower.piles if pile.spare is not None]
        spares_gone = not any(norm(back - spare) < SPARE_UNMOVED for back in backs for spare in spares)
        in_view = survey.backs or not self._motion.blank
        if not survey.faces and (self._won or (self._search.calm(t) and spares_gone and in_view)):
            self._bare_since = min(self._bare_since, t)

    def _clear(self, t: float) -> None:
        self._reports.send(Cleared(id=self._reports.next_id(), t=min(t, self._bare_since)))
        self._follower = self._follow(self._places, self.card_px) if self._places and self.card_px else None
        self._bare_since = math.inf

    def _found(self, found: list[Found], survey: Survey, t: float) -> None:
        tops, may_be_new = [one.top for one in found], self._won or self._bare(t)
        if self._follower and (self._places or placing.resume(self._follower, tops, t, may_be_new=may_be_new)):
            self._bare_since = math.inf
            return
        if self._follower:
            self._clear(min(one.first.t for one in found) - SEARCH_S)
        card_px = sum(length(top.quad) for top in tops) / len(tops)
        self._follower = follower = self._follow([centre(top.quad) for top in tops], card_px)
        follower.note_backs(survey.backs)
        follower.moved_at = t
        for pile, one in zip(follower.piles, found, strict=True):
            placing.turn_up(pile, one, t, card_px, self._reports)
