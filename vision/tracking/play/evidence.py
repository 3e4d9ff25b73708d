"""Gathers what the spotter says of one pile into turns: each a spot, and the cards that were seen until the next."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

import numpy as np

from vision.geometry import Floats, Quad
from vision.tracking.play.card_tracks import CardTrack
from vision.tracking.play.features import Reading, Tick
from vision.tracking.play.name_votes import NameVotes, likeness
from vision.tracking.play.shares import same_seat
from vision.tracking.play.spots import LEAST_SPOT, NEVER_SURE, REACH, Spot, spots_in
from vision.tracking.play.spotter import WINDOW, Act, Role, Spotted

KEPT_TICKS = 5 * WINDOW
"""How much of the past is kept. Whatever is this old is settled, even in the midst of a flurry."""
LEAST_VIEW = 0.15
"""A reading is passed over if it is less likely than this to have a role, or its track has no more votes."""
TIMING_TICKS = 2.0
"""The error in a spot's time. A reading that close to it may be from either side of it."""
LET_GO_READINGS = 3
"""A card that has lain free for so many readings has been let go."""
RIPE_TICKS = WINDOW // 2
"""After this long a spot has had the time to show its card, if that is going to be seen."""


@dataclass(eq=False)
class View:
    """The readings of one track, in one role, during one turn."""

    track: CardTrack
    name: NameVotes
    probability: float
    """That the track is the card in that role."""
    outline: Quad | None = None
    free: int = 0
    """In how many of the readings it lay still, with no hand on it."""

    @property
    def trust(self) -> float:
        """Returns the probability, raised if the card has lain free, since a pile is where cards are left."""
        doubt = (1 - self.probability) / (1 + min(self.free, LET_GO_READINGS) ** 2)
        return 1 - max(doubt, NEVER_SURE)

    @cached_property
    def odds(self) -> Floats:
        """Returns how much likelier it makes each name, allowing that it may be of another card."""
        trust = self.trust
        return trust * self.name.odds + (1 - trust)


@dataclass(eq=False)
class Turn:
    """A spot, and what was seen of the pile from then until the next. A turn with no spot carries on the one before."""

    spot: Spot | None
    t: float = 0.0
    missed: float = 0.0
    """The probability that a card came unspotted between the last sight of the top card and this spot."""
    ripe: bool = True
    views: dict[tuple[Role, CardTrack], View] = field(default_factory=dict)
    """Those in the role `COMING` are of cards that this spot may have brought."""

    def views_as(self, role: Role) -> list[View]:
        """Returns the views in that role."""
        return [view for (own, _), view in self.views.items() if own is role]

    def see(self, role: Role, reading: Reading, probability: float) -> View:
        """Adds a reading. The spotter has already weighed it with its neighbours, so only the likeliest counts."""
        track = reading.track
        if (view := self.views.get((role, track))) is None:
            view = self.views[role, track] = View(track, track.name, probability)
        elif probability > view.probability:
            view.probability = probability
        return view

    def see_on_top(self, reading: Reading, probability: float) -> None:
        """Adds a reading in the role `TOP`, which also shows how the card lies if that role is likely."""
        view = self.see(Role.TOP, reading, probability)
        if probability > 1 / 2:
            view.outline = reading.face.quad
            view.free += reading.is_free


@dataclass(slots=True)
class _Said:
    """One reading, and the probability that the spotter gives each of its roles."""

    tick: int
    reading: Reading
    top: float
    under: float
    coming: float
    carriers: list[float]


_TICK = attrgetter("tick")


def _between(saids: list[_Said], first: float, end: float) -> list[_Said]:
    """Returns those from the first tick until just before the other. They must be in order."""
    return saids[bisect_left(saids, first, key=_TICK) : bisect_left(saids, end, key=_TICK)]


class Evidence:
    """The spotter's latest word on each recent tick of one pile. `since` is when the pile last had no face on it."""

    def __init__(self, pile: int, seats: int, since: float) -> None:
        self._pile, self._since = pile, since
        self._times: deque[float] = deque(maxlen=KEPT_TICKS + WINDOW)
        self._readings: deque[list[Reading]] = deque(maxlen=WINDOW)
        self._waiting: list[Tick] = []
        self._said: list[_Said] = []
        """In order, from a window before the unsettled ticks."""
        self._tops: list[_Said] = []
        """The unsettled ones that are likely to be of the top card."""
        self._acts, self._seats = np.zeros((0, len(Act))), np.zeros((0, seats))
        self._start = self._end = 0
        """The ticks that are not yet settled, counted from the first of all."""
        self._last_top: _Said | None = None
        """The last settled reading of a top card, unless a spot has been settled after it."""
        self._missed = 0.0
        """The probability of unspotted landings in the settled ticks since then."""
        self._landed = -math.inf
        """The tick of the last settled landing. Cards that were coming before it have come."""
        self._fresh = True
        """Whether neither a landing nor a sight of a top card has been settled yet."""

    def step(self, ticks: Sequence[Tick], spotted: Spotted) -> tuple[list[Turn], list[Turn]] | None:
        """Returns the turns that have just become final, and those after them, which may still change.

        While nothing stirs at the pile, it mostly returns None instead.
        """
        self._waiting += ticks
        stirs = self._fresh or spotted.acts[:, self._pile].sum() >= LEAST_SPOT
        if not stirs and len(self._waiting) < RIPE_TICKS:
            return None
        self._take(self._waiting[-WINDOW:], spotted)
        self._waiting = []
        spots, unclaimed = spots_in(self._acts, self._seats, self._start)
        spots = self._with_first_card(spots) if self._fresh else spots
        spots = sorted([*spots, *self._unspotted(spots)], key=lambda spot: spot.tick)
        final, cut = [], self._end - WINDOW
        earlier = [spot for spot in spots if spot.tick < cut]
        quiet = all(abs(spot.tick - cut) > REACH for spot in spots)
        if cut - self._start > (REACH if quiet else KEPT_TICKS - WINDOW):
            final, spots = self._turns(earlier, unclaimed, cut), spots[len(earlier) :]
            unclaimed = self._settle(earlier, unclaimed, cut)
        return final, self._turns(spots, unclaimed, self._end)

    def _take(self, ticks: Sequence[Tick], spotted: Spotted) -> None:
        """Puts the spotter's new word on its window in place of the old."""
        self._times.extend([tick.t for tick in ticks])
        self._readings.extend([tick.readings[self._pile] for tick in ticks])
        self._end += len(ticks)
        count = len(self._readings)
        first = self._end - count
        acts, seats, roles, carriers = (part[-count:, self._pile] for part in spotted)
        self._acts = np.concatenate([self._acts[: first - self._start], acts])
        self._seats = np.concatenate([self._seats[: first - self._start], seats])
        self._said = _between(self._said, self._start - WINDOW, first)
        window = zip(self._readings, roles.tolist(), carriers.tolist(), strict=True)
        for tick, (readings, slots_roles, slots_carriers) in enumerate(window, first):
            for slot, reading in enumerate(readings):
                if reading.track.name.weight > LEAST_VIEW:
                    top, under, coming, _ = slots_roles[slot]
                    self._said.append(_Said(tick, reading, top, under, coming, slots_carriers[slot]))
        self._tops = [said for said in _between(self._said, self._start, self._end) if said.top > 1 / 2]

    def _with_first_card(self, spots: list[Spot]) -> list[Spot]:
        """Returns the spots, with a sure one for the pile's first card if that is in sight and none is likely.

        It needs no hand. If it shows at once, it came before the camera found the pile.
        """
        tops = self._tops
        before = [spot for spot in spots if tops and spot.tick < tops[0].tick + TIMING_TICKS]
        if not tops or any(spot.lands > 1 / 2 and spot.tick > REACH for spot in before):
            return spots
        tick = max(before, key=lambda spot: spot.lands).tick if before else tops[0].tick - TIMING_TICKS
        flip, anybody = [float(act is Act.FLIP) for act in Act], [1.0] * self._seats.shape[1]
        return [Spot.of(tick if tops[0].tick > RIPE_TICKS else -math.inf, flip, anybody), *spots[len(before) :]]

    def _unspotted(self, spots: Sequence[Spot]) -> Iterator[Spot]:
        """Yields a faint spot wherever the top card changes with no spot to explain it."""
        for before, said in pairwise([self._last_top, *self._tops] if self._last_top else self._tops):
            track = before.reading.track
            same = track is said.reading.track or likeness(track.name, said.reading.face) > 1 / 2
            if not (same or any(before.tick - REACH < spot.tick < said.tick + REACH for spot in spots)):
                between = slice(max(before.tick - self._start, 0), said.tick - self._start + 1)
                acts, seats = self._acts[between], self._seats[between]
                chances = acts.sum(axis=0) + LEAST_SPOT / 2 * (np.arange(len(Act)) != Act.FLIP)
                yield Spot.of(said.tick - TIMING_TICKS, chances.tolist(), acts.sum(axis=1).dot(seats).tolist())

    def _turns(self, spots: Sequence[Spot], unclaimed: list[float], end: int) -> list[Turn]:
        """Returns the turns of these spots, up to that tick."""
        turns = [Turn(None)]
        for spot in spots:
            ripe = self._end - spot.tick > RIPE_TICKS
            turns.append(Turn(spot, self._time_of(spot.tick), self._missed_before(spot.tick + REACH, unclaimed), ripe))
        edges = pairwise([-math.inf, *[spot.tick for spot in spots], math.inf])
        for turn, (begins, ends) in zip(turns, edges, strict=True):
            for said in _between(self._said, max(begins, self._start), min(ends, end)):
                top, under = said.top, said.under
                if not begins + TIMING_TICKS <= said.tick <= ends - TIMING_TICKS:
                    in_this_turn = min(said.tick - begins, ends - said.tick) / TIMING_TICKS
                    top, under = top * in_this_turn, under * in_this_turn
                if top > LEAST_VIEW:
                    turn.see_on_top(said.reading, top)
                if under > LEAST_VIEW:
                    turn.see(Role.UNDER, said.reading, under)
        for flight in self._flights() if spots else ():
            _land(flight, turns)
        return turns

    def _flights(self) -> Iterable[list[_Said]]:
        """Returns the readings of each card that has been on its way here since the last settled landing."""
        flights: dict[CardTrack, list[_Said]] = {}
        for said in self._said:
            if said.coming > LEAST_VIEW and said.tick > self._landed:
                flights.setdefault(said.reading.track, []).append(said)
        return flights.values()

    def _missed_before(self, tick: float, unclaimed: list[float]) -> float:
        """Returns the probability of unspotted landings from the last sight of a top card until that tick."""
        seen = _between(self._tops, self._start, int(max(tick - 2 * REACH, 0)))
        first = seen[-1].tick - self._start if seen else 0
        return sum(unclaimed[first : int(max(tick - self._start, 0))]) + (0.0 if seen else self._missed)

    def _settle(self, spots: Sequence[Spot], unclaimed: list[float], cut: int) -> list[float]:
        """Forgets the ticks before `cut`, and returns what is left of `unclaimed`."""
        tops, count = _between(self._tops, self._start, cut), cut - self._start
        if tops and not (spots and spots[-1].tick > tops[-1].tick):
            self._last_top = tops[-1]
        elif spots:
            self._last_top = None
        since_top = unclaimed[tops[-1].tick - self._start if tops else 0 : count]
        self._missed = sum(since_top) + (0.0 if tops or spots else self._missed)
        self._landed = max([self._landed, *(spot.tick + TIMING_TICKS for spot in spots if spot.lands > 1 / 2)])
        self._fresh &= not (tops or any(spot.lands > 1 / 2 for spot in spots))
        self._acts, self._seats, self._start = self._acts[count:], self._seats[count:], cut
        self._tops = self._tops[len(tops) :]
        return unclaimed[count:]

    def _time_of(self, tick: float) -> float:
        """Returns the time of a tick, or of a moment between two."""
        if not math.isfinite(tick):
            return self._since
        last = len(self._times) - 1
        whole, fraction = divmod(min(max(tick - (self._end - 1 - last), 0), last), 1)
        before, after = self._times[int(whole)], self._times[min(int(whole) + 1, last)]
        return before + fraction * (after - before)


def _land(flight: Sequence[_Said], turns: Sequence[Turn]) -> None:
    """Gives a card that was read on its way here to the next landing by the seat that was bringing it."""
    best = max(flight, key=attrgetter("coming"))
    by_seat = zip(*[said.carriers for said in flight], strict=True)
    carriers = [best.coming * sum(shares) / len(flight) for shares in by_seat]
    last = next(said.tick for said in reversed(flight) if said.coming > best.coming / 2)
    for turn in turns:
        if (spot := turn.spot) and -2 * TIMING_TICKS < spot.tick - last < WINDOW:
            if (probability := same_seat(carriers, spot.seats)) > LEAST_VIEW:
                turn.see(Role.COMING, best.reading, probability)
            carriers = [share * (1 - spot.lands * seat) for share, seat in zip(carriers, spot.seats, strict=True)]
