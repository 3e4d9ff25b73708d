"""What a card's journey says about it: whose it is, whether it is a flip, and when it touched."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from referee.cards import Seat
from referee.inputs import Origin
from vision.geometry import Point, norm, point, unit
from vision.seating import TOWARDS
from vision.tracking.track import BARE, HELD, SAME_NAME, SPEED_OVER_S, STILL_SPEED, Track

SEEN_TRAVELLING = 0.2
"""A card that was seen to move less than this may have been lying there all along."""
SURELY_TRAVELLING = 0.7
"""The same for one with no hand seen on it, whose track may have hopped to a neighbour."""
IN_HAND_ARM, IN_HAND_EVIDENCE, IN_HAND_NAME = 0.6, 1.2, 0.8
"""With an arm this clear and a name this well read, a card was brought, even if too fast to be seen moving."""
FIRST_LOOKS = 4
"""A hand that brings a card is on it within so many looks."""
ARM_LINGERS_S = 0.05
"""For this long after a card has come to rest, the arm over it is still the one that brought it."""
ARM_LOOKS = 3
"""Fewer looks than this cannot make an arm fully clear."""
CLEAR_SEAT = 0.1
"""The lead, in half-pictures, that one seat needs over the next."""
STRONG_CUE, CUES_AGREE = 0.45, 0.3
"""Path and arm must point within about 70 degrees of each other, where both are clear."""
LONGEST_WAY = 1.2
"""A path counts for no more than this, so that it cannot drown the arm."""
LEAST_MOVES = 4
"""A card that was seen on the move between so many looks has a path of its own."""
TURN_OVER_S = 0.6
"""The longest between the last sight of a card's back and the first of its face."""
TURN_OVER_REACH = 1.3
"""The furthest between those two sights."""
TURN_OVER_SLACK_S, TURN_OVER_SIGHTS = 0.02, 2
"""A back may be seen up to a frame after its face. It must be seen twice, since a blurred face can pass for one."""
LONGEST_FLIP, LONGEST_STRAY_FLIP = 1.25, 0.5
"""How far a flipped card travels face up: from its spare pile's side, and from any other."""
FROM_SPARE, ALONG_ARM, ACROSS_ARM = 0.75, 0.7, 0.5
"""Cosines: of a path that comes from the spare pile, of one that follows its arm, and of one that does not."""
CLEAR_CUE = 0.4
"""A path or an arm of this length has a direction that can tell a flip from a play."""
PAST_SPARE = 0.8
"""A card that may be a flip is taken for a play once it has come this far face up."""
PLAYING_SPEED = 8.0
"""A flip has no room to get up to this, in card lengths a second, between its spare pile and its play pile."""
AT_REST_WITHIN = 0.06
"""A card this close to where it ends up has arrived: the rest is the outline's wobble."""
NEARLY_THERE = 0.14
"""This close, only the last crawl is left."""
LONGEST_SLIDE, LONGEST_SLIDE_S = 0.45, 0.2
"""How far, and for how long, a card can move on after it has touched the pile."""
TOUCHING_SPEED = 2.2
"""A card that has slowed to this is down, even if it is then pushed or slides on."""
LAST_CRAWL_S = 0.025
"""A hand slows so much that the last of its way cannot be seen. It takes about this long."""
SET_OFF_LOOKS = 3
"""A pause on the way is measured over so many looks, or a repeated frame would pass for one."""


@dataclass(frozen=True)
class Surroundings:
    """What the journey is measured against."""

    seats: Sequence[Seat]
    half_picture: Point
    moving_backs: Sequence[tuple[float, Point]]
    """When and where face-down cards were seen on the move."""


def travelled(track: Track) -> Point:
    """From where the card is now back to where it was first seen."""
    way: Point = track.first.place - track.last.place
    return way


def was_brought(track: Track) -> bool:
    """It was seen travelling or, if it came too fast for that, plainly in somebody's hand."""
    in_hand = norm(track.arm) > IN_HAND_ARM and track.evidence > IN_HAND_EVIDENCE and track.indices.max() > IN_HAND_NAME
    held = any(look.reading.held > HELD and look.reading.covered < BARE for look in track.journey()[:FIRST_LOOKS])
    return not track.from_pile and (
        norm(travelled(track)) >= (SEEN_TRAVELLING if held else SURELY_TRAVELLING) or in_hand
    )


def _arm(track: Track, last: int = 0) -> Point:
    """The hand that brought it, from the looks before it came to rest. Up to length 1 when the looks agree.

    `last` takes only so many of those looks.
    """
    rested = track.reached_at(AT_REST_WITHIN)
    looks = [look for look in track.journey() if look.t <= rested + ARM_LINGERS_S][-last:]
    return sum((look.reading.arm for look in looks), point(0, 0)) / max(len(looks), ARM_LOOKS)


def seat_of(track: Track, around: Surroundings) -> Seat | None:
    """From the card's path and the arm behind it, never from the look of the hand."""
    way, arm, place = travelled(track), _arm(track), track.last.place
    if len(around.seats) > 2:
        # In a crowd, a track can jump to another hand's card. A buzz at the wrong seat is worse than one at none.
        own = [look for look in track.journey() if track.likeness(look.reading) >= SAME_NAME / 2]
        moves = sum(norm(b.place - a.place) > AT_REST_WITHIN for a, b in pairwise(track.journey()))
        if own and own[0] is not track.first and norm(own[0].place - place) < STRONG_CUE and moves < LEAST_MOVES:
            return None  # Its whole path rests on an early look that may have been of something else.
        cues = [cue for cue in (way, arm, _arm(track, last=2)) if norm(cue) > STRONG_CUE]
        if any(float(unit(one) @ unit(other)) < CUES_AGREE for one, other in combinations(cues, 2)):
            return None
    return seat_along(place, unit(way) * min(norm(way), LONGEST_WAY) + arm, around)


def seat_along(place: Point, direction: Point, around: Surroundings) -> Seat | None:
    """The seat at the edge where a line from `place` leaves the picture."""
    if norm(direction) < SEEN_TRAVELLING:
        return None
    start, step = place / around.half_picture - 1, direction / around.half_picture
    steps = min((math.copysign(1, d) - s) / d for s, d in zip(start, step, strict=True) if abs(d) > 1e-9)
    leaves = (start + steps * step + unit(direction)) / 2  # Near a corner, the direction itself decides.
    (lead, best), (second, _) = sorted((float(leaves @ TOWARDS[seat]), seat) for seat in around.seats)[:-3:-1]
    return best if lead - second >= CLEAR_SEAT else None


def _opening_speed(track: Track) -> float:
    first = track.first
    later = next((look for look in track.journey() if look.t - first.t >= SPEED_OVER_S), first)
    return norm(later.place - first.place) / max(later.t - first.t, 1e-3)


def origin_of(track: Track, spare: Point | None, around: Surroundings, *, spare_reached_for: bool) -> Origin:
    """A played card comes face up along its arm. A flipped one starts as a back, and comes from the spare pile."""
    if track.from_pile:
        return Origin.UNSEEN
    first, way, arm = track.first, travelled(track), _arm(track)
    from_spare = spare is not None and float(unit(way) @ unit(spare - track.last.place)) > FROM_SPARE
    if norm(way) > CLEAR_CUE and _opening_speed(track) > PLAYING_SPEED and float(unit(way) @ unit(arm)) > ALONG_ARM:
        return Origin.HAND
    turned = [t for t, at in around.moving_backs if norm(at - first.place) < TURN_OVER_REACH]
    was_a_back = sum(-TURN_OVER_SLACK_S <= first.t - t <= TURN_OVER_S for t in turned) >= TURN_OVER_SIGHTS
    if was_a_back and norm(way) < (LONGEST_FLIP if from_spare or spare is None else LONGEST_STRAY_FLIP):
        return Origin.SPARE
    if (
        from_spare
        and norm(way) >= SEEN_TRAVELLING
        and norm(arm) > CLEAR_CUE
        and float(unit(way) @ unit(arm)) < ACROSS_ARM
    ):
        return Origin.SPARE
    if norm(way) >= (PAST_SPARE if from_spare or spare_reached_for else SEEN_TRAVELLING):
        return Origin.HAND
    if spare_reached_for:
        return Origin.SPARE  # A card that is turned right over the pile shows its face only as it lands.
    return Origin.HAND if was_brought(track) and spare is not None and not from_spare else Origin.UNSEEN


def released_at(track: Track) -> float | None:
    """When it left the hand, if that was seen and has lasted more than a frame."""
    since = track.free_since()
    return since - LAST_CRAWL_S if since is not None and track.first.t < since < track.last.t else None


def touched_at(track: Track) -> float:
    """When it stopped, or when it left the hand if it was thrown."""
    stopped = min(track.reached_at(AT_REST_WITHIN) + LAST_CRAWL_S, track.last.t)
    near = [look for look in track.journey() if norm(look.place - track.last.place) < LONGEST_SLIDE]
    slowed = (b.t + LAST_CRAWL_S for a, b in pairwise(near) if norm(b.place - a.place) < TOUCHING_SPEED * (b.t - a.t))
    return max(min(stopped, released_at(track) or stopped, next(slowed, stopped)), stopped - LONGEST_SLIDE_S)


def time_to_stop(distance: float) -> float:
    """How long a braking hand takes over its last `distance`."""
    return 0.04 + 0.1 * distance


def set_off_at(track: Track) -> float:
    """When its last unbroken move began, as far as we saw it."""
    arrived = track.near_since(NEARLY_THERE)
    looks = [look for look in track.journey() if look.t <= arrived]
    for earlier, later in reversed(list(zip(looks, looks[SET_OFF_LOOKS:], strict=False))):
        if norm(later.place - earlier.place) < STILL_SPEED * (later.t - earlier.t) / 2:
            return later.t
    return track.first.t
