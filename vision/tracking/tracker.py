"""From frames to the referee's inputs: the observer looks, and the follower works out what happened."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import cv2

from referee.cards import Seat
from referee.deal.inputs import Input, Landing
from referee.rules import Rules
from vision.detect.lettering import Lettering
from vision.frame import Frame
from vision.geometry import Floats, Point, Quad
from vision.observing.observation import IN_THE_OPEN, Observation, Outlook
from vision.observing.observer import Networks, Observer
from vision.places import PilePlaces
from vision.tracking.deal_life import DealState
from vision.tracking.follower import Follower


@dataclass(frozen=True)
class PileInSight:
    """A pile in the picture's own pixels. The outline and the landing are its top card's, once one has been told."""

    number: int
    place: Point
    outline: Quad | None
    landing: Landing | None


class Tracker:
    """Follows the game in one camera's frames.

    `places` hands it the middles of the piles and `card_px` a card's length, in pixels. The places may be empty.
    With `infer_seats`, two players are taken to face each other across the line of the first piles that are found.
    With `alone`, one player plays on cards that the camera cannot see. `ids` numbers the inputs, and can be shared with
    whatever else speaks to the same referee.
    """

    def __init__(
        self,
        networks: Networks,
        rules: Rules,
        *,
        lettering: Lettering = Lettering.AUTO,
        infer_seats: bool = False,
        alone: bool = False,
        places: Sequence[Point] = (),
        card_px: float = 0.0,
        ids: Iterator[int] | None = None,
    ) -> None:
        if places and (len(places) != rules.piles or not card_px):
            raise ValueError(f"give a place for each of the {rules.piles} piles, and the length of a card")
        self.observer = Observer(networks, rules.piles, places, card_px)
        self.follower = Follower(rules, ids or count(1), lettering=lettering, infer_seats=infer_seats, alone=alone)
        self.seen: Observation | None = None
        """The latest observation."""
        self.size: tuple[int, int] | None = None
        """Of the first frame that had the present shape. Places in pixels are given in it."""
        self._keeps_its_shape = bool(places)

    @property
    def seats(self) -> tuple[Seat, ...]:
        """Who is playing, as it was given or has been worked out."""
        return self.follower.seats

    @property
    def card_px(self) -> float | None:
        """The length of a card in the picture, once that is known."""
        return self.observer.card_px or None

    @property
    def still(self) -> bool:
        """Whether nothing moved in the latest frame that was looked at."""
        return self.observer.motion.still

    @property
    def piles(self) -> list[PileInSight]:
        """Where the piles are now. Empty while there are none in sight."""
        if self.follower.state is DealState.CLEARED:
            return []
        piles = []
        for number, pile in enumerate(self.observer.piles):
            outline = self.follower.deal.outline(number)
            outline = None if outline is None else self.in_picture(outline)
            piles.append(PileInSight(number, self.in_picture(pile.place), outline, self.follower.told.top(number)))
        return piles

    @property
    def pile_places(self) -> PilePlaces | None:
        """The same as shares of the picture, or None while there are none in sight."""
        piles, size, card_px = self.piles, self.size, self.card_px
        if not (piles and size and card_px):
            return None
        shares = ((pile.place / size).round(3).tolist() for pile in piles)
        return PilePlaces(tuple((x, y) for x, y in shares), round(card_px / size[0], 3))

    @property
    def outlook(self) -> Outlook:
        """What it has learnt about the camera, for the advice to the players."""
        clear = [pile for pile in self.observer.piles if pile.shows and pile.hidden <= IN_THE_OPEN]
        tops = [self.in_picture(pile.top) for pile in clear if pile.top is not None]
        return Outlook(self.observer.tilt_deg, self.observer.mishaps, tops)

    def in_picture(self, places: Floats) -> Floats:
        """The pixels at which those places of the latest observation are."""
        return self.observer.view.pixels(places) if self.observer.view else places

    def follow(self, rules: Rules) -> None:
        """Takes other house rules, for the same seats."""
        self.follower.follow(rules)

    def letter(self, lettering: Lettering) -> None:
        """Names the letters on the deck's courts."""
        self.follower.letter(lettering)

    def move_pile(self, number: int, place: Point) -> None:
        """The players say where a pile is. It holds for later deals too, for as long as cards turn up there."""
        self.observer.dragged[number] = place
        self.observer.hints |= {pile.number: pile.place for pile in self.piles} | self.observer.dragged

    def step(self, frame: Frame, *, deal_is_won: bool = False) -> list[Input]:
        """What the frame shows that the referee has not yet been told. Frames must come in order.

        After a win, piles that go out of sight have been gathered up. Before it, they are more likely hidden.
        """
        if self.size is None or not (self._keeps_its_shape or frame.has_shape_of(self.size)):
            self.size = frame.size
        if frame.size != self.size:  # A stream, or recordings joined end to end, can change size.
            frame = Frame(cv2.resize(frame.image, self.size, interpolation=cv2.INTER_AREA), frame.t)
        seen = self.observer.observe(frame)
        self.seen = seen or self.seen
        return self.follower.step(seen, deal_is_won=deal_is_won) if seen else []
