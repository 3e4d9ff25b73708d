"""Decides which card each look belongs to. The name counts for more than the place, since piled cards share a place."""

import math
from collections.abc import Iterator, Sequence

from vision import geometry
from vision.geometry import Image, norm
from vision.tracking.track import Look, Track

SAME_NAME = 0.5
SIMILAR_NAME = 0.1
FASTEST = 22.0
"""In card lengths a second: a hand at full tilt."""
NUDGE = 0.45
"""How far a card on a pile can be found from where it lay, beyond what it could have moved since its last look."""
SAME_PLACE = 0.14
"""A look this close to where a card should be is that card, even if it seems to have another name."""
CLEAR_LOOK = 0.35
"""A look worth this much, with another name than a well-known card's, is another card."""
UNCHANGED = 0.04
"""A resting card of which no more than this share looks different has not been replaced."""
DEEPEST = 2
"""A card under more cards than this can peep out, but cannot come to the top in one move."""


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
    """The cost of a match, from 0 for a perfect one to infinity for none."""
    away_s, drift = look.t - track.last.t, track.drift(look.t)
    distance = norm(look.place - track.last.place - drift)
    name, arms = track.likeness(look.reading), float(look.reading.arm @ track.arm)
    doubtful = min(look.worth, track.evidence / 2) < CLEAR_LOOK
    reach = NUDGE + FASTEST * min(away_s, 0.08)
    if name < SAME_NAME and arms < -0.2 and not doubtful:
        return math.inf  # Two arms, two names.
    if name >= SAME_NAME or (name >= SIMILAR_NAME and (doubtful or arms > 0.4)):
        possible = distance <= reach
    elif away_s < 0.1 and (doubtful or arms > 0.3):  # A hand cannot swap its card between two frames.
        possible = distance <= (reach if track.velocity is None and arms > 0.3 else SAME_PLACE + 0.7 * norm(drift))
    else:
        possible = away_s < 0.1 and look.reading.held < 0.5 and distance <= SAME_PLACE / 2
    return 1.3 - name + 0.6 * distance - 0.3 * arms if possible else math.inf


def _on_pile(look: Look, track: Track, depth: int, image: Image, card_px: float) -> float:
    distance = norm(look.place - track.last.place)
    if depth and (distance > NUDGE or (depth > DEEPEST and look.reading.covered < 0.5)):
        return math.inf
    moving = not track.stopped and _leaving(look, track)
    if look.t - track.last.t < 0.1 and ((track.imprint is None and not depth) or moving):
        return _in_motion(look, track)
    name = track.likeness(look.reading)
    if name >= SAME_NAME:
        possible = distance <= 1.5 * NUDGE or _leaving(look, track)
        return 1.3 - name + 0.6 * distance + 0.03 * depth if possible else math.inf
    in_place = not depth and geometry.apart(look.reading.quad, track.quad) <= SAME_PLACE * card_px
    if in_place and (track.imprint.changed(image) <= UNCHANGED if track.imprint else track.evidence < 2 * CLEAR_LOOK):
        return 1.5
    return math.inf


def _leaving(look: Look, track: Track) -> bool:
    """A hand is drawing the card off, as against bringing its twin from a second deck."""
    last, way = track.last, look.place - track.last.place
    recent = look.t - last.t < 0.25 and norm(way) < 1.6
    return recent and last.reading.held > 0.5 and float(last.reading.arm @ way) > 0
