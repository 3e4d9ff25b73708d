"""Decides which card each look belongs to.

Cards in motion cross and overlap, so they are told apart by name and by arm. A card at rest cannot change its name but
can be misread under a hand, so it is known by exactly where it lies.
"""

import math
from collections.abc import Iterator, Sequence

from vision.geometry import Image, apart, norm, unit
from vision.tracking.track import COVERED, HELD, JUST_SEEN_S, SAME_ARM, SAME_NAME, Look, Track

SIMILAR_NAME = 0.1
"""The `likeness` of a card to a blurred reading of itself."""
LONGEST_HOP = 1.9
"""The furthest that a hand at full tilt takes a card between two looks."""
NUDGE = 0.45
"""How far a card on a pile can be pushed between two looks."""
SAME_PLACE = 0.14
"""A look this close to where a card should be is that card, even if it seems to have another name."""
CLEAR_LOOK = 0.35
"""A look worth this much, with another name than a well-known card's, is another card."""
REPLACED = 0.1
"""A resting card of which more than this share looks different, with no hand over it, may be another card."""
CLEAR_HELD_LOOK = 1.4 * CLEAR_LOOK
"""The same under a hand, which can hide a pip and leave a clear reading of the wrong rank."""
DEEPEST = 2
"""A card under more cards than this can peep out, but cannot come to the top in one move."""
SWERVE, CLOSE_SWERVE, STRAYING_SPEED = 0.7, 0.4, 4
"""A card can leave its course by this share of its drift (less if its name is in doubt), and this fast while unseen."""
OPPOSED = -0.2
"""The product of two directions below which they point apart."""
LEAVING_S = 0.25
"""A hand that was on a card this recently may be the one that now moves it."""

# A cost only ranks the matches that are possible. The name counts most, and these weigh the rest against it.
_NO_NAME = 1.3
_PER_LENGTH, _PER_ARM, _LONGEST_AWAY_S = 0.6, 0.3, 0.3
_PER_LENGTH_OFF, _FURTHEST_OFF, _PER_DEPTH, _MOST_DEPTH = 2, 0.3, 0.1, 4
_MISREAD, _MISREAD_PER_LENGTH_OFF, _MISREAD_PER_DEPTH = 0.75, 4, 0.2
_MISREAD_LEAVING = 1.5


def matched(
    looks: Sequence[Look], loose: Sequence[Track], piles: Sequence[Sequence[Track]], image: Image, card_px: float
) -> Iterator[tuple[Look, Track | None]]:
    """Each look with its card, or with None for a new one. `piles` are bottom first."""
    costs = []
    for number, look in enumerate(looks):
        costs += [(_in_motion(look, track), number, track) for track in loose]
        for depth, track in (entry for pile in piles for entry in enumerate(reversed(pile))):
            costs.append((_on_pile(look, track, depth, image, card_px), number, track))
    pairs: dict[int, Track] = {}
    for cost, number, track in sorted(costs, key=lambda entry: entry[0]):
        if cost < math.inf and number not in pairs and track not in pairs.values():
            pairs[number] = track
    for number, look in enumerate(looks):
        yield look, pairs.get(number)


def _in_motion(look: Look, track: Track) -> float:
    """The cost of a match, from about 0 for a perfect one to infinity for none."""
    away_s, drift, way = look.t - track.last.t, track.drift(look.t), look.place - track.last.place
    # It may have slowed to a stop, so anywhere along its drift will do.
    distance = norm(way - unit(drift) * min(max(float(way @ unit(drift)), 0), norm(drift)))
    in_view = away_s < JUST_SEEN_S and track.velocity is not None
    if distance > (NUDGE + SWERVE * norm(drift) + STRAYING_SPEED * away_s if in_view else LONGEST_HOP):
        return math.inf
    name, arms = track.likeness(look.reading), float(look.reading.arm @ track.arm)
    doubtful = min(look.worth, track.evidence / 2) < CLEAR_LOOK
    if name < SAME_NAME and arms < OPPOSED and not doubtful:
        possible = False  # Two arms, two names.
    elif name >= SAME_NAME:
        possible = True
    elif name >= SIMILAR_NAME:
        on_course = away_s < JUST_SEEN_S and distance <= SAME_PLACE + CLOSE_SWERVE * norm(drift)
        possible = on_course or ((doubtful or arms > SAME_ARM) and (distance <= NUDGE or not track.stopped))
    elif away_s < JUST_SEEN_S and (doubtful or arms > SAME_ARM):  # A hand cannot swap its card between two frames.
        setting_out = track.velocity is None and look.reading.held > HELD and float(unit(way) @ track.arm) < OPPOSED
        possible = setting_out or distance <= SAME_PLACE + SWERVE * norm(drift)
    else:
        possible = away_s < JUST_SEEN_S and look.reading.held < HELD and distance <= SAME_PLACE / 2
    if not possible:
        return math.inf
    return _NO_NAME - name + _PER_LENGTH * distance - _PER_ARM * arms + min(away_s, _LONGEST_AWAY_S)


def _on_pile(look: Look, track: Track, depth: int, image: Image, card_px: float) -> float:
    if depth > DEEPEST and look.reading.covered < COVERED:
        return math.inf
    distance, away_s = norm(look.place - track.last.place), look.t - track.last.t
    if distance > (LONGEST_HOP if not depth else SAME_PLACE if track.imprint else NUDGE):
        return math.inf
    leaving = _leaving(look, track)
    moving_off = leaving and not track.stopped and track.likeness(track.last.reading) >= SIMILAR_NAME
    if away_s < JUST_SEEN_S and not depth and (track.imprint is None or moving_off):
        return _in_motion(look, track)
    name = track.likeness(look.reading)
    off = apart(look.reading.quad, track.imprint.quad if track.imprint else track.quad) / card_px
    if name >= SAME_NAME:
        if min(distance, off) > 1.5 * NUDGE and not leaving:
            return math.inf
        return _NO_NAME - name + _PER_LENGTH_OFF * min(off, _FURTHEST_OFF) + _PER_DEPTH * min(depth, _MOST_DEPTH)
    unclear = look.worth < (CLEAR_HELD_LOOK if look.reading.held > HELD else CLEAR_LOOK)
    if depth > 1 or off > (1.5 * SAME_PLACE if unclear and not depth else SAME_PLACE / 2):
        drawn_off = name >= SIMILAR_NAME and leaving and not depth and SAME_PLACE < distance < 2 * NUDGE
        return _MISREAD_LEAVING if drawn_off else math.inf
    in_the_open = not unclear and look.reading.held < HELD
    replaced = in_the_open and track.imprint and track.imprint.changed(image) > REPLACED
    return math.inf if replaced else _MISREAD + _MISREAD_PER_LENGTH_OFF * off + _MISREAD_PER_DEPTH * depth


def _leaving(look: Look, track: Track) -> bool:
    """A hand is drawing the card off, as against bringing its twin from a second deck."""
    last = track.last
    in_hand = look.t - last.t < LEAVING_S and last.reading.held > HELD
    return in_hand and float(last.reading.arm @ (look.place - last.place)) > 0
