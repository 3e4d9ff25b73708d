"""Describes each moment as the spotter takes it: for each pile, the pile itself and the hands and cards near it.

All is measured from the pile, in card lengths and seconds, and no card's name is in it. So one network serves any pile,
camera and deck, and knows nothing of what would be legal. Each row starts with its vectors, which `from_each_seat`
turns so that one network serves any seat too. A change here needs `make fit`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from vision.detect.hand_finder import Hand
from vision.detect.lettering import LETTERS, Namer
from vision.geometry import Floats, along, apart, as_complex, length
from vision.observing.observation import ON_PILE, Face, Observation, PileSight
from vision.tracking.play.card_tracks import CARD_SPEED, CardTrack, CardTracks
from vision.tracking.play.name_votes import RECENT, likeness

TICK_S = 1 / 30
"""The spotter's step, whatever the camera's rate."""
MOST_TICKS = 30
"""A longer gap between two observations is told to the spotter as one of this many ticks."""
SLOTS = 3
"""How many hands, and how many cards, are described at each pile: those of a race, and one more."""
NEAR = 3.0
"""Hands further than this from a pile are left out, and cards further than half of it."""
AT_REST = 1.8
"""A card that is slower than this, in card lengths a second, lies still. Its outline wobbles nearly as much."""
PLAIN = 0.4
"""A reading with this clarity shows plainly what it is of."""
HELD = 0.5
"""Fingertips this close to a card's middle may be holding it, though they hide none of it."""


class PileRow(NamedTuple):
    """The state of one pile. Times are given as `_recency`."""

    outward: complex
    spare: complex
    stale: float
    hidden: float
    read: float
    has_face: float
    changed_here: float
    changed_anywhere: float
    top_seen: float
    crowded: float


class HandRow(NamedTuple):
    """One hand, as seen from one pile."""

    offset: complex
    arm: complex
    velocity: complex
    present: float
    speed: float
    approach: float
    score: float
    face: float
    back: float
    new: float
    close: float
    pointing: float
    at_spare: float
    nearer_here: float


class CardRow(NamedTuple):
    """One reading and its track, as seen from one pile."""

    offset: complex
    origin: complex
    velocity: complex
    present: float
    speed: float
    approach: float
    close: float
    nearer_here: float
    worth: float
    covered: float
    hidden: float
    size: float
    sureness: float
    votes: float
    new: float
    young: float
    returned: float
    was_top: float
    is_top: float
    like_top: float
    in_tops_place: float
    held: float


VECTORS: dict[type[PileRow | HandRow | CardRow], int] = {PileRow: 2, HandRow: 3, CardRow: 3}
"""How many of each row's first fields are vectors."""
_NO_HANDS = [(0j,) * len(HandRow._fields)] * SLOTS
_NO_CARDS = [(0j,) * len(CardRow._fields)] * SLOTS


class Reading(NamedTuple):
    """The card in one of a pile's slots."""

    face: Face
    track: CardTrack
    distances: list[float]
    """From its middle to each pile's."""
    pile: int | None
    """The one that it is on."""
    fingers: float
    """The distance from its middle to the nearest fingertips."""
    is_free: bool
    """Whether it lies still, with no hand on it."""


class Tick(NamedTuple):
    """One step of the spotter's input."""

    t: float
    piles: list[PileRow]
    hands: list[list[tuple[complex, ...]]]
    cards: list[list[tuple[complex, ...]]]
    readings: list[list[Reading]]
    """For each pile, what is in its slots for cards. Empty in a tick that only repeats the one before."""


class _MovingHand(NamedTuple):
    """A hand, with what is the same of it from every pile."""

    hand: Hand
    tip: complex
    arm: complex
    velocity: complex
    """As `_squashed` gives it."""
    new: bool
    distances: list[float]
    """From its fingertips to each pile's middle."""


@dataclass
class _Top:
    """The last card that lay plainly on a pile."""

    face: Face
    track: CardTrack
    since: float
    seen_at: float


class Describer:
    """Turns one deal's observations into ticks."""

    def __init__(self, namer: Namer) -> None:
        self.namer = namer
        self._tracks = CardTracks()
        self._tops: dict[int, _Top] = {}
        self._changed_at = -math.inf
        """When any pile last had a new top card."""
        self._lying: dict[int, list[Face]] = {}
        self._hands: list[_MovingHand] = []
        self._last: Tick | None = None
        self._clock = -math.inf

    def forget(self, pile: int) -> None:
        """Stops repeating that pile's last readings."""
        self._lying.pop(pile, None)

    def ticks(self, seen: Observation) -> list[Tick]:
        """Returns the ticks up to this observation: none if it comes too soon, and repeats first if it comes late."""
        # The quarter of a tick keeps a camera at twice the rate, whose times jitter, to every other frame.
        due = (seen.t - self._clock) / TICK_S + 1 / 4
        if due < 1:
            return []
        count = int(min(due, MOST_TICKS))
        self._clock = self._clock + count * TICK_S if due < MOST_TICKS else seen.t
        last, self._last = self._last, self._described(seen)
        if last is None or count == 1:
            return [self._last]
        stale = last._replace(piles=[row._replace(stale=1) for row in last.piles], readings=[[] for _ in last.piles])
        step_s = (seen.t - last.t) / count
        return [*(stale._replace(t=last.t + number * step_s) for number in range(1, count)), self._last]

    def _described(self, seen: Observation) -> Tick:
        """Returns the tick of this observation. What holds for all the piles is worked out first, and once."""
        t = seen.t
        places = [as_complex(pile.place) for pile in seen.piles]
        self._hands = [self._moving(hand, places, t) for hand in seen.hands]
        faces = self._faces(seen, places)
        tracks = self._tracks.link(faces, t)
        readings = [self._reading(face, track, places) for face, track in zip(faces, tracks, strict=True)]
        tick = Tick(t, [], [], [], [])
        for number, (sight, place) in enumerate(zip(seen.piles, places, strict=True)):
            spare = None if sight.spare is None else as_complex(sight.spare)
            top, near = self._tops.get(number), _readings_near(readings, number)
            hand_rows = [_hand_row(hand, number, place, spare) for hand in _hands_near(self._hands, number)]
            card_rows = [_card_row(reading, number, place, top, t) for reading in near]
            tick.piles.append(self._pile_row(sight, place, places, spare, top, t))
            tick.hands.append([*hand_rows, *_NO_HANDS[len(hand_rows) :]])
            tick.cards.append([*card_rows, *_NO_CARDS[len(card_rows) :]])
            tick.readings.append(near)
        self._note_tops(readings, t)
        return tick

    def _faces(self, seen: Observation, places: Sequence[complex]) -> list[Face]:
        """Returns the readings. A pile that was not read, because nothing has changed there, repeats its last ones."""
        faces = [self._lettered(face) for face in seen.faces if face.clarity > 0]
        lying: dict[int | None, list[Face]] = {}
        for face in faces:
            lying.setdefault(_pile_under(_distances(as_complex(face.place), places)), []).append(face)
        for number, sight in enumerate(seen.piles):
            if sight.read or number in lying:
                self._lying[number] = lying.get(number, [])
            else:
                faces += self._lying.get(number, [])
        return faces

    def _lettered(self, face: Face) -> Face:
        """Returns the reading, in favour of this deck's letters if it is of a court."""
        is_court = LETTERS.start <= face.indices.argmax() < LETTERS.stop
        return replace(face, indices=self.namer.weighed(face.indices)) if is_court else face

    def _moving(self, hand: Hand, places: Sequence[complex], t: float) -> _MovingHand:
        """Returns the hand with its velocity, from the hand of the last tick that is most like it."""
        tip, arm = as_complex(hand.tip), as_complex(hand.arm)
        elapsed_s = t - self._last.t if self._last else TICK_S
        moved, least_change = complex(math.inf), math.inf
        for before in self._hands:
            change = abs(before.tip - tip) + abs(before.arm - arm)
            if change < least_change and along(before.arm, arm) > 1 / 2:
                moved, least_change = tip - before.tip, change
        new = abs(moved) > 2 * CARD_SPEED * elapsed_s
        return _MovingHand(hand, tip, arm, 0j if new else _squashed(moved / elapsed_s), new, _distances(tip, places))

    def _reading(self, face: Face, track: CardTrack, places: Sequence[complex]) -> Reading:
        """Returns the face with where it is among the piles and the hands."""
        distances = _distances(track.place, places)
        fingers = min([abs(hand.tip - track.place) for hand in self._hands] or [NEAR])
        is_free = face.in_the_open and fingers > HELD and abs(track.velocity) < AT_REST
        return Reading(face, track, distances, _pile_under(distances), fingers, is_free)

    def _pile_row(
        self,
        sight: PileSight,
        place: complex,
        places: Sequence[complex],
        spare: complex | None,
        top: _Top | None,
        t: float,
    ) -> PileRow:
        return PileRow(
            outward=place - sum(places) / len(places),
            spare=0j if spare is None else (spare - place) / NEAR,
            stale=0,
            hidden=sight.hidden,
            read=sight.read,
            has_face=top is not None,
            changed_here=_recency(t - top.since) if top else 0,
            changed_anywhere=_recency(t - self._changed_at),
            top_seen=_recency(t - top.seen_at) if top else 0,
            crowded=len(places) > 2,
        )

    def _note_tops(self, readings: Sequence[Reading], t: float) -> None:
        """Takes the clearest card that lies plainly on each pile for its top one."""
        for face, track, _, number, _, _ in sorted(readings, key=lambda reading: reading.face.clarity):
            at_rest = track.readings > 1 and abs(track.velocity) < AT_REST
            if number is None or not (at_rest and face.clarity > PLAIN and face.covered < 1 / 2):
                continue
            if (top := self._tops.get(number)) and top.track is track:
                top.face, top.seen_at = face, t
            else:
                self._tops[number] = _Top(face, track, since=t, seen_at=t)
                self._changed_at, track.was_top = t, True


def _distances(place: complex, piles: Sequence[complex]) -> list[float]:
    """Returns how far the place is from each pile."""
    return [abs(place - pile) for pile in piles]


def _pile_under(distances: list[float]) -> int | None:
    """Returns the number of the pile that a card at these distances from the piles is on."""
    least = min(distances)
    return distances.index(least) if least < ON_PILE else None


def _hands_near(hands: Sequence[_MovingHand], pile: int) -> list[_MovingHand]:
    """Returns the few that are nearest to that pile, the nearest first."""
    near = [hand for hand in hands if hand.distances[pile] < NEAR]
    return sorted(near, key=lambda hand: hand.distances[pile])[:SLOTS]


def _readings_near(readings: Sequence[Reading], pile: int) -> list[Reading]:
    """Returns the same for cards, without those that only lie on another pile."""
    near = [
        reading
        for reading in readings
        if reading.distances[pile] < NEAR / 2 and (reading.pile in (None, pile) or not reading.track.was_top)
    ]
    return sorted(near, key=lambda reading: reading.distances[pile])[:SLOTS]


def _recency(seconds: float) -> float:
    """Returns 1 for now, a half for a second ago, and 0 for never."""
    return 1 / (1 + seconds)


def _closeness(distance: float) -> float:
    """Returns 1 for the same place, and next to nothing from a card's length away."""
    return math.exp(-2 * distance)


def _squashed(velocity: complex) -> complex:
    """Returns it shorter than 1, and about half that for a card that is coming in to land."""
    return velocity / (abs(velocity) + 2 * AT_REST)


def _nearer_here(distances: list[float], pile: int) -> float:
    """Returns by how much a place is nearer to that pile than to the next, from -1 to 1."""
    others = distances.copy()
    here = others.pop(pile)
    return math.tanh(min(others) - here)


@lru_cache(RECENT)
def _oversize(face: Face) -> float:
    """Returns by how much its outline is longer than a card that lies on the table."""
    return length(face.quad) - 1


def _in_place_of(top: Face, face: Face) -> float:
    """Returns 1 for the same outline, and next to nothing from half a card's length away."""
    return 1.0 if face is top else _closeness(apart(top.quad, face.quad)) ** 2


def _hand_row(moving: _MovingHand, pile: int, place: complex, spare: complex | None) -> HandRow:
    hand, tip, arm, velocity, new, distances = moving
    offset, distance = tip - place, distances[pile]
    return HandRow(
        offset=offset,
        arm=arm,
        velocity=velocity,
        present=1,
        speed=abs(velocity),
        approach=-along(velocity, offset) / (distance or 1),
        score=hand.score,
        face=hand.face,
        back=hand.back,
        new=new,
        close=_closeness(distance),
        pointing=math.tanh(along(offset, arm)),
        at_spare=0 if spare is None else _closeness(abs(tip - spare)),
        nearer_here=_nearer_here(distances, pile),
    )


def _card_row(reading: Reading, pile: int, place: complex, top: _Top | None, t: float) -> CardRow:
    face, track, distance = reading.face, reading.track, reading.distances[pile]
    offset, velocity = track.place - place, _squashed(track.velocity)
    young = _recency(t - track.born_at) ** 2
    return CardRow(
        offset=offset,
        origin=(track.origin - place) * young,
        velocity=velocity,
        present=1,
        speed=abs(velocity),
        approach=-along(velocity, offset) / (distance or 1),
        close=_closeness(distance),
        nearer_here=_nearer_here(reading.distances, pile),
        worth=face.worth,
        covered=face.covered,
        hidden=math.sqrt(face.hidden),
        size=_oversize(face),
        sureness=likeness(track.name, face),
        votes=1 - _recency(track.name.weight),
        new=1 / track.readings,
        young=young,
        returned=1 - _recency(track.unseen_s) ** 2,
        was_top=track.was_top,
        is_top=top is not None and top.track is track,
        like_top=likeness(top.track.name, face) if top else 0,
        in_tops_place=_in_place_of(top.face, face) if top else 0,
        held=_closeness(reading.fingers / 2),
    )


def as_arrays(ticks: Sequence[Tick]) -> tuple[Floats, Floats, Floats]:
    """Returns the rows of piles, hands and cards, each as a complex array of (ticks, piles, slots, fields)."""
    outer = len(ticks), len(ticks[0].piles)
    piles = _joined([row for tick in ticks for row in tick.piles])
    hands = _joined([row for tick in ticks for slots in tick.hands for row in slots])
    cards = _joined([row for tick in ticks for slots in tick.cards for row in slots])
    return piles.reshape(*outer, 1, -1), hands.reshape(*outer, SLOTS, -1), cards.reshape(*outer, SLOTS, -1)


def _joined(rows: Sequence[tuple[complex, ...]]) -> Floats:
    """Returns the rows end to end in one array."""
    return np.fromiter(chain.from_iterable(rows), np.complex64)


def from_each_seat(rows: Floats, vectors: int, towards: Floats) -> Floats:
    """Returns (..., slots, fields) as real (..., seats, slots, fields + vectors), each vector along and across a seat.

    `towards` holds the direction of each seat as a complex number.
    """
    *outer, slots, fields = rows.shape
    turned = rows[..., None, :, :vectors] * towards.conj()[:, None, None]
    result = np.empty((*outer, len(towards), slots, fields + vectors), np.float32)
    result[..., :vectors] = turned.real
    result[..., vectors:fields] = rows.real[..., None, :, vectors:]
    result[..., fields:] = turned.imag
    return result
