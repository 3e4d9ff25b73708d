"""From frames to the referee's inputs, across a whole evening: finds the piles, has them followed, and sees them go."""

import math
from collections.abc import Iterator, Sequence
from itertools import count, permutations

import cv2

from referee.cards import Seat
from referee.inputs import Cleared, Input, Landing, Origin
from referee.rules import Rules
from vision.finder import Finder
from vision.frame import Frame
from vision.geometry import Point, apart, centre, length, norm, point
from vision.lettering import Lettering, Namer
from vision.reader import Reader, Reading
from vision.tracking.follower import Follower
from vision.tracking.motion import Motion
from vision.tracking.pile import ON_PILE, PileWatch
from vision.tracking.reports import Landed, Reports
from vision.tracking.survey import Survey, card_at, middle_cards, surveyed
from vision.tracking.track import SAME_NAME, Look, Track

FRAME_GAP_S = 0.012
"""Frames that come faster than this, from slow-motion video, add cost and nothing else."""
SEARCH_S = 0.12
BLIND_SEARCH_S = 0.6
"""Searching at every scale is dear, so it is done only this often, and only until some card has shown its size."""
FORGET_SIZE_S = 3.0
TURNING_S = 4.0
"""The longest that the players take to turn all the middle cards."""
LOST_S = 1.2
"""When no top card has been seen for this long, the piles are searched for over the whole table."""
BARE_S = 0.8
"""A calm table that shows no face for this long has been cleared, unless the same cards turn up again."""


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
        self._networks, self._pile_count = (finder, reader), rules.piles
        self._infer_seats = infer_seats and len(rules.seats) == 2
        self._places = places
        self._reports, self._motion = Reports(Namer(lettering), rules.decks, ids or count(1)), Motion()
        self._follower = self._follow(places, card_px) if places and card_px else None
        self._lying: list[Look] = []
        self._bare_since, self._won = math.inf, False
        self.size: tuple[int, ...] | None = None
        """The width and height of the first frame. Every place in pixels is in a picture of that size."""
        self.hints: dict[int, Point] = {}
        """Where the players have said that piles are, in pixels."""
        self._moved: set[int] = set()
        self._stepped_at = self._searched_at = self._changed_at = self._sized_at = -math.inf

    @property
    def piles(self) -> list[PileWatch]:
        """Empty while there are none in sight."""
        return self._follower.piles if self._follower and not self._bare(self._stepped_at) else []

    @property
    def still(self) -> bool:
        return self._motion.still

    def letter(self, lettering: Lettering) -> None:
        self._reports.namer = Namer(lettering)

    def move_pile(self, number: int, place: Point) -> None:
        """The players say where a pile is. It holds for later deals too, for as long as cards turn up there."""
        self.hints |= {pile.number: pile.place * self.card_px for pile in self.piles if self.card_px}
        self.hints[number] = place
        self._moved.add(number)

    def step(self, frame: Frame, *, deal_is_won: bool = False) -> list[Input]:
        """What the frame shows that the referee has not yet been told. Frames must come in order.

        After a win, piles that go out of sight have been gathered up. Before it, they are more likely hidden.
        """
        if frame.t - self._stepped_at < FRAME_GAP_S:
            return []
        self._stepped_at, self._won = frame.t, deal_is_won
        frame = self._sized_as_the_first(frame)
        self._motion.update(frame.image)
        moved, self._moved = self._moved, set()
        if self._follower and self.piles:
            for number in moved:
                self._move(self._follower, self.piles[number], frame)
            self._follower.step(frame, self._motion)
        if all(frame.t - pile.seen_at > LOST_S for pile in self.piles):
            self._search(frame)
        else:
            self._bare_since, self._lying = math.inf, []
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

    def _search(self, frame: Frame) -> None:
        t, picture = frame.t, point(*frame.image.shape[1::-1])
        if self._motion.within(point(0, 0), picture):
            self._changed_at = t
        if not self.piles:
            self._motion.looked()
        known_at = max([self._sized_at, *(pile.seen_at for pile in self.piles)])
        size = self.card_px if t - known_at < FORGET_SIZE_S else None
        calm = t - self._changed_at > 0.3
        if t - self._searched_at < (SEARCH_S if size and not calm else BLIND_SEARCH_S):
            return
        self._searched_at = t
        survey = surveyed(frame.image, *self._networks, size)
        if survey.card_px:
            self._sized_at = t
            self.card_px = self.card_px if self.piles else survey.card_px
        self._check_cleared(survey, t, calm=calm)
        tops = self._hinted(survey) or middle_cards(survey.faces, self._pile_count, picture)
        showing = [self._first_sight(face, t) for face in survey.faces]
        # An arm may be in the way of the others just now.
        hidden = [look for look in self._lying if t - look.t < TURNING_S and not any(look is s for s in showing)]
        self._lying = showing + hidden
        firsts = [self._first_sight(top, t) for top in tops]
        if tops and all(first.t < t for first in firsts):
            self._found(frame, firsts, tops, survey)

    def _hinted(self, survey: Survey) -> list[Reading]:
        tops = [top for _, place in sorted(self.hints.items()) if (top := card_at(survey.faces, place, ON_PILE))]
        return tops if len({id(top) for top in tops}) == self._pile_count else []

    def _move(self, follower: Follower, pile: PileWatch, frame: Frame) -> None:
        place = self.hints[pile.number]
        if norm(place / follower.card_px - pile.place) > ON_PILE:  # It was following some other card.
            pile.cards.clear()
            pile.spare, pile.hidden = None, 1.0
        pile.place = place / follower.card_px
        if not pile.cards:
            faces = surveyed(frame.image, *self._networks, follower.card_px).faces
            if top := card_at(faces, place, ON_PILE):
                pile.place = centre(top.quad) / follower.card_px
                self._turned_up(pile, Look.of(top, frame.t - SEARCH_S, 1), top, frame.t, follower.card_px)

    def _first_sight(self, face: Reading, t: float) -> Look:
        """The first look at this card where it now lies, in pixels."""
        same = (look for look in self._lying if apart(look.reading.quad, face.quad) < 0.1 * look.size)
        return next(same, Look.of(face, t, 1))

    def _check_cleared(self, survey: Survey, t: float, *, calm: bool) -> None:
        """Face-down cards where the piles were prove a new deal. An empty table only suggests one."""
        follower = self._follower
        if follower is None or not any(pile.cards for pile in follower.piles):
            return
        backs = [centre(box.quad) / follower.card_px for box in survey.backs]
        if all(any(norm(back - pile.place) < 0.6 for back in backs) for pile in follower.piles):
            self._clear(t)
            return
        spares = [pile.spare for pile in follower.piles if pile.spare is not None]
        spares_gone = not any(norm(back - spare) < 0.3 for back in backs for spare in spares)
        in_view = survey.backs or not self._motion.blank
        if not survey.faces and (self._won or (calm and spares_gone and in_view)):
            self._bare_since = min(self._bare_since, t)

    def _clear(self, t: float) -> None:
        self._reports.send(Cleared(id=self._reports.next_id(), t=min(t, self._bare_since)))
        self._follower = self._follow(self._places, self.card_px) if self._places and self.card_px else None
        self._bare_since = math.inf

    def _found(self, frame: Frame, earlier: list[Look], tops: list[Reading], survey: Survey) -> None:
        if self._follower and (self._places or self._resume(self._follower, tops, frame.t)):
            self._bare_since = math.inf
            return
        if self._follower:
            self._clear(min(look.t for look in earlier) - SEARCH_S)
        card_px = sum(length(top.quad) for top in tops) / len(tops)
        self._follower = follower = self._follow([centre(top.quad) for top in tops], card_px)
        follower.note_backs(survey.backs)
        follower.moved_at = frame.t
        for pile, before, top in zip(follower.piles, earlier, tops, strict=True):
            self._turned_up(pile, before, top, frame.t, card_px)

    def _turned_up(self, pile: PileWatch, before: Look, top: Reading, t: float, card_px: float) -> None:
        track = Track(Look.of(before.reading, before.t, card_px))
        track.add(Look.of(top, t, card_px))
        flipped_at = max(before.t - SEARCH_S, 0)
        flip = Landing(id=self._reports.next_id(), t=flipped_at, pile=pile.number, card=None, origin=Origin.SPARE)
        pile.cards.append(Landed(track, pile.place, flip))
        pile.seen_at, pile.size = t, track.last.size
        self._reports.tell(pile.cards[0], t)

    def _resume(self, follower: Follower, tops: list[Reading], t: float) -> bool:
        """Carries on the deal with its piles where these cards are, unless they are a new deal's."""
        places = [centre(top.quad) / follower.card_px for top in tops]
        shift = (sum(places) - sum(pile.place for pile in follower.piles)) / len(places)
        order = min(
            permutations(range(len(tops))),
            key=lambda order: sum(
                norm(places[i] - shift - p.place) for i, p in zip(order, follower.piles, strict=True)
            ),
        )
        pairs = list(zip(follower.piles, order, strict=True))
        known = sum(bool(pile.top and pile.top.track.likeness(tops[i]) >= SAME_NAME) for pile, i in pairs)
        if (self._won or self._bare(t)) and 2 * known < len(tops):
            return False
        for pile, i in pairs:
            pile.shift(places[i] - (pile.top.place if pile.top else pile.place))
            if pile.top and pile.top.track.likeness(tops[i]) >= SAME_NAME:
                pile.top.track.add(Look.of(tops[i], t, follower.card_px))
        follower.moved_at = t
        return True
