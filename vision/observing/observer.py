"""Turns each frame into an `Observation`. Where it looks depends on movement and on the piles' places alone.

A look has four steps. `Continuity` asks whether the picture is frozen. `Registration` keeps the table's coordinates on
the table. `PileWatch` finds the hands and reads the cards. While the piles are in doubt or out of sight, `Search` does
a piece of a sweep, and `PileBelief` weighs each sweep that ends.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from vision.frame import Frame
from vision.geometry import Point, norm, point
from vision.observing.continuity import Continuity
from vision.observing.memory import DeckMemory
from vision.observing.motion import Motion
from vision.observing.observation import IN_THE_OPEN, ON_PILE, Mishap, Observation, PileSight, Placing
from vision.observing.pile_belief import PileBelief, Sweep, is_lost, is_settled
from vision.observing.pile_watch import Networks, PileWatch
from vision.observing.registration import GIVE_UP_S, Registration
from vision.observing.search import Search
from vision.observing.table_view import TableView
from vision.observing.watched_pile import WatchedPile

__all__ = ["Networks", "Observer"]

LOOK_S = 1 / 30
"""Between looks, however fast the camera. It is halved while two hands are at one pile."""
EARLY = 0.2
"""The share of that wait by which a frame may come early and still be looked at, since cameras are not even."""
LATE = 0.3
"""The share by which a look may be late and the next one be due on time."""
MOST_SHARES = 4
"""A slow camera leaves time for up to so many looks' worth of searching in each."""
IDLE_SEARCH_S = 2.0
"""A picture that has not changed for this long is searched only this often."""


class Observer:
    """Watches one camera's table for so many piles.

    With `places`, in pixels, and `card_px`, whoever gives those answers for the camera: the piles are never searched
    for, and the picture, which may have a projected game in it, is not checked for moves or gaps.
    """

    def __init__(self, networks: Networks, piles: int, places: Sequence[Point] = (), card_px: float = 0.0) -> None:
        self.motion = Motion()
        self.view: TableView | None = None
        """None until the piles have been placed."""
        self.hints: dict[int, Point] = {}
        """Where the players have said that piles are, in pixels."""
        self.dragged: dict[int, Point] = {}
        """The hints that have been given since the last look."""
        self.mishaps: dict[Mishap, float] = {}
        """When each last happened."""
        self._networks = networks
        self._given = list(places)
        self._given_card_px = card_px
        self._memory = DeckMemory()
        self._belief = PileBelief(piles)
        self._continuity = Continuity()
        self._search = Search(networks.finder, networks.reader, self._memory)
        self._watch: PileWatch | None = None
        self._registration: Registration | None = None
        self._size = (0, 0)
        self._due = self._changed_at = self._swept_at = self._placed_at = self._moved_at = -math.inf

    @property
    def piles(self) -> list[WatchedPile]:
        """Empty until they have been placed."""
        return self._watch.piles if self._watch else []

    @property
    def card_px(self) -> float:
        """The length of a card in the picture, or 0 until that is known."""
        return self.view.card_px if self.view else self._given_card_px

    @property
    def tilt_deg(self) -> float:
        """How far the camera leans, or 0 if that is too little to matter."""
        return (self.view.tilt if self.view else self._belief.tilt).degrees

    def observe(self, frame: Frame) -> Observation | None:
        """None for a frame that comes too soon after the last, or that a moving or faltering camera has spoiled."""
        t = frame.t
        if not (shares := self._shares_due(t)):
            return None
        self.motion.update(frame.picture)
        if not self.motion.still or self.dragged:
            self._changed_at = t
        if self._given and not self._watch:
            view = TableView.from_above(self._given_card_px, point(*frame.size))
            self._place(frame, view, [WatchedPile(view.places(place), face_at=t) for place in self._given])
        if not self._given and self._continuity.is_stuck(t, self.motion):
            if (freeze := self._continuity.freeze(t)) is None:
                return None
            self.mishaps[freeze.cause] = t
            return Observation(t, self.view.extent if self.view else point(*frame.size), gap=freeze)
        if not self._follow_the_camera(frame):
            return None
        placing = self._obey_players(frame)
        seen = self._look(frame)
        if not placing and (placing := self._look_for_piles(frame, seen, shares)) and self.view:
            sights = tuple(PileSight(place=pile.place, spare=pile.spare, read=False) for pile in self.piles)
            seen = Observation(t, self.view.extent, sights, gap=seen.gap)
        no_faces, bare = self._belief.no_faces, self._belief.bare
        return replace(seen, placing=placing, no_faces=no_faces, bare=bare) if placing or no_faces or bare else seen

    def _shares_due(self, t: float) -> int:
        """How many looks' worth of searching this frame has time for, or 0 if no look is due."""
        wait = LOOK_S / 2 if self._watch and self._watch.has_race else LOOK_S
        waited = t - self._due
        if waited < (1 - EARLY) * wait:
            return 0
        self._due = max(self._due + wait, t - LATE * wait)
        return max(round(min(waited / LOOK_S, MOST_SHARES) - LATE), 1) if math.isfinite(waited) else 1

    def _follow_the_camera(self, frame: Frame) -> bool:
        """Brings the view up to date, and tells whether it fits this frame."""
        reshaped, self._size = self._size not in (frame.size, (0, 0)), frame.size
        before, registration = self.view, self._registration_for(frame)
        fits = not registration or self.motion.blank or registration.follow(frame, self.motion)
        if before and registration and registration.view is not before:
            self.view, self._moved_at = registration.view, frame.t
            for said in (self.hints, self.dragged):
                said |= {number: self.view.pixels(before.places(at)) for number, at in said.items()}
            if any(pile.has_shown_a_face for pile in self.piles):
                self.mishaps[Mishap.MOVED] = frame.t
        elif reshaped:
            self.view = self._watch = self._registration = None
            self.hints, self.dragged, fits = {}, {}, True
        if self.view is not before or reshaped:
            self._search = Search(self._networks.finder, self._networks.reader, self._memory, self.card_px)
        return fits

    def _registration_for(self, frame: Frame) -> Registration | None:
        """None while the piles are gone: the cards that are gathered and dealt then are no guide to the camera."""
        gone = all(frame.t - pile.empty_since > GIVE_UP_S for pile in self.piles)
        if self._given or gone or not (self._watch and self.view):
            self._registration = None
        elif self._registration is None:
            self._registration = Registration(frame, self.view, self._watch.arms.low, self._watch.arms.high)
        return self._registration

    def _look(self, frame: Frame) -> Observation:
        """What the frame shows of the piles, and the gap that it ends."""
        if not (self._watch and self.view):
            return Observation(frame.t, point(*frame.size))
        seen = self._watch.look(frame, self.view, self.motion)
        if self._given:
            return seen
        if self._moved_at == frame.t:
            self._continuity.forget_movement()
        gap = self._continuity.gap_before(seen, self.motion.changed, self.view.card_px * self.motion.scale)
        if gap is None:
            return seen
        self.mishaps[gap.cause] = gap.until
        return replace(seen, gap=gap)

    def _obey_players(self, frame: Frame) -> Placing | None:
        """Takes their word for where a pile is, unless they point at its own cards, which say it more exactly."""
        dragged, self.dragged, piles = self.dragged, {}, list(self.piles)
        if not (dragged and self.view):
            return None
        places = {number: self.view.places(at) for number, at in dragged.items()}
        far = [n for n, place in places.items() if norm(place - piles[n].place) > ON_PILE or not piles[n].shows]
        if not far:
            return None
        for number in far:
            piles[number] = WatchedPile(places[number], face_at=frame.t, in_use=True)
        self._place(frame, self.view, piles)
        return Placing(tuple(far), frame.t, face_up=True, by_players=True)

    def _look_for_piles(self, frame: Frame, seen: Observation, shares: int) -> Placing | None:
        """Searches while the piles are in doubt or out of sight, and moves them if a sweep says so."""
        t, piles = frame.t, self.piles
        in_sight = bool(piles) and not any(is_lost(pile, t) for pile in piles)
        if self.view and (self._given or in_sight):
            self._belief.rest(self.view, piles)
        if self._given or (in_sight and is_settled(piles)):
            return None
        # Once all are face up, a frame with a hand on a pile has enough to do.
        has_begun = all(pile.has_shown_a_face for pile in piles)
        busy = has_begun and any(sight.read and sight.hidden > IN_THE_OPEN for sight in seen.piles)
        idle = t - self._changed_at > IDLE_SEARCH_S > t - self._swept_at
        if busy or idle or self._search.step(frame, shares) is None:
            return None
        self._swept_at = t
        sweep = Sweep(t, point(*frame.size), self._search.known, self._changed_at, self.motion.blank)
        placement = self._belief.weigh(sweep, piles, self.view, self.hints, moved=self._moved_at > self._placed_at)
        if self.view and in_sight:
            self._belief.rest(self.view, piles)
        if placement is None:
            return None
        self._place(frame, placement.view, placement.piles)
        return placement.placing

    def _place(self, frame: Frame, view: TableView, piles: list[WatchedPile]) -> None:
        """Starts to watch those piles afresh."""
        self.view, self._placed_at = view, frame.t
        self._watch = PileWatch(self._networks, self._memory, piles, view.extent)
        self._registration, self._continuity = None, Continuity()
        self._registration_for(frame)
