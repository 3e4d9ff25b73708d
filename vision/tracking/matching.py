"""Decides which card each look belongs to. The name counts for more than the place, since piled cards share a place."""

from collections.abc import Iterator, Sequence

from vision import geometry
from vision.geometry import Image, norm
from vision.tracking.track import Look, Track

SAME_NAME = 0.2
FASTEST = 22.0
"""In card lengths a second: a hand at full tilt."""
NUDGE = 0.45
"""How far a card on a pile can be found from where it lay, beyond what it could have moved since its last look."""
SAME_PLACE = 0.14
"""A look this close to where a card should be is that card, even if it seems to have another name."""
MUCH_CHANGED = 0.12
"""A resting card of which more than this share looks different may have been replaced."""


def matched(
    looks: Sequence[Look], loose: Sequence[Track], piles: Sequence[Sequence[Track]], image: Image, card_px: float
) -> Iterator[tuple[Look, Track | None]]:
    """Each look with its card, or with None for a new one. `piles` are bottom first."""
    depths = [(track, None) for track in loose] + [(t, depth) for p in piles for depth, t in enumerate(reversed(p))]
    costs = [
        (cost, number, track)
        for number, look in enumerate(looks)
        for track, depth in depths
        if (cost := _cost(look, track, depth, image, card_px)) is not None
    ]
    pairs: dict[int, Track] = {}
    for _, number, track in sorted(costs, key=lambda entry: entry[0]):
        if number not in pairs and track not in pairs.values():
            pairs[number] = track
    for number, look in enumerate(looks):
        # A second box on a card that already has its look is not another card.
        if number in pairs or not any(other == number and cost < 1 for cost, other, _ in costs):
            yield look, pairs.get(number)


def _cost(look: Look, track: Track, depth: int | None, image: Image, card_px: float) -> float | None:
    """Below 1 for a match by name, above it for a match by place. `depth` is None for a card that is on no pile."""
    away_s = look.t - track.last.t
    if away_s > 0.2 and (depth or 0) > 0 and norm(look.place - track.last.place) > NUDGE:
        return None
    drift = track.drift(look.t)
    distance = norm(look.place - track.last.place - drift)
    if track.likeness(look.reading) >= SAME_NAME:
        reach = NUDGE + FASTEST * min(away_s, 0.08)
        if depth is not None and away_s > 0.1 and not _leaving(look, track):
            reach = 1.5 * NUDGE
        return 0.3 * distance / reach + 0.02 * min(depth or 0, 10) if distance <= reach else None
    if depth or (depth is None and away_s > 0.15):
        return None
    slack = SAME_PLACE + 0.5 * norm(drift) + 0.25 * (1 - min(look.worth, track.evidence, 1))
    apart = geometry.apart(look.reading.quad, track.quad + drift * card_px) / card_px
    if apart > slack or (track.imprint and look.worth > 0.5 and track.imprint.changed(image) > MUCH_CHANGED):
        return None
    return 1 + apart


def _leaving(look: Look, track: Track) -> bool:
    """A hand is drawing the top card off, as against bringing its twin from a second deck."""
    return track.last.reading.held > 0.5 and float(track.last.reading.arm @ (look.place - track.last.place)) > 0
