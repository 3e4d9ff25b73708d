"""Decides when a card has left its pile: it is seen carried off, or the card under it is seen lying open."""

from dataclasses import replace

from referee.pile import RACE_WINDOW_S
from vision.geometry import Image, norm
from vision.tracking.pile import DEAD_HEAT_S, IN_PLAY, INTACT, SQUARELY_ON, PileWatch
from vision.tracking.reports import Landed, Reports
from vision.tracking.track import BARE, BURIED, HELD, JUST_SEEN_S, SAME_NAME, WOBBLE, Track

CARRIED_OFF = 0.7
"""A card in a hand this far from where it lay has left the pile: it is a card's width."""
SET_OUT = 0.3
"""The share of that distance which the look before must already show."""
OVERLAPPING = 0.6
"""Cards whose middles are closer than this cannot both be uncovered."""
MISSING_S = 0.25
"""A top card that lies wide of the one under it must have been out of sight this long."""
OPEN_LOOKS, ALTERED_LOOKS, ALTERED = 3, 6, 3 * INTACT
"""So many clear looks show that a card lies open, or the second number if this share of it looks different."""
LOOK_GAP_S = 0.08
"""The mean time between those looks, at most, so that old ones do not count."""
UNSEEN_LIFT_S = 0.2
"""How long before the card under it lies open a card was usually lifted."""


def take_off(pile: PileWatch, image: Image, t: float, reports: Reports) -> list[Track]:
    """Removes the cards that this frame shows to have gone, and returns them."""
    gone = [landed for landed in pile.cards[-IN_PLAY:] if landed.track.last.t == t and _carried_off(pile, landed)]
    under = [landed for landed in reversed(pile.cards[-IN_PLAY:-1]) if landed.track.last.t == t]
    shown = next((landed for landed in under if _lies_open(landed, image)), None)
    if shown and not pile.intact:
        top, above = pile.cards[-1], pile.cards[pile.cards.index(shown) + 1 :]
        unseen = [landed for landed in above if t - landed.track.last.t > JUST_SEEN_S and landed not in gone]
        should_cover = norm(top.place - shown.place) < OVERLAPPING or t - top.track.last.t > MISSING_S
        if should_cover and not gone and above == [top] and _was_under(top, shown, seen=not unseen):
            _swap_top_two(pile)
        elif should_cover and len(unseen) + len(gone) >= len(above):
            gone += unseen
    for landed in sorted(gone, key=pile.cards.index, reverse=True):
        _remove(pile, landed, t, reports)
    return [landed.track for landed in gone]


def _carried_off(pile: PileWatch, landed: Landed) -> bool:
    """Two looks must show this very card on its way, so that neither a wild outline nor a passing card can lift it."""
    *earlier, last = list(landed.track.looks)[-2:]
    reach = CARRIED_OFF if landed.landing.let_go else SQUARELY_ON
    set_out = all(norm(look.place - landed.place) > SET_OUT * reach for look in earlier)
    away = min(norm(last.place - landed.place), norm(last.place - pile.place)) > reach
    named = all(landed.track.likeness(look.reading) >= SAME_NAME / 2 for look in (*earlier, last))
    return set_out and away and last.reading.held > HELD and (named or not landed.landing.let_go)


def _lies_open(landed: Landed, image: Image) -> bool:
    """A few clear looks will do if it also looks as it did before it was covered. If not, it takes more."""
    track = landed.track
    needed = ALTERED_LOOKS if track.imprint and track.imprint.changed(image) > ALTERED else OPEN_LOOKS
    looks = [look for look in list(track.looks)[-needed:] if track.last.t - look.t < LOOK_GAP_S * needed]
    return sum(look.in_the_open and look.reading.covered < BARE for look in looks) == needed


def _was_under(top: Landed, shown: Landed, *, seen: bool) -> bool:
    """Two cards raced, and the one that we timed first lies on top: the other peeps out, or was not seen to leave."""
    if top.landing.let_go or norm(top.track.last.place - top.place) > 2 * WOBBLE:
        return False
    gap_s = top.landing.t - shown.landing.t
    return (gap_s < RACE_WINDOW_S and top.track.last.reading.covered > BURIED) if seen else gap_s < DEAD_HEAT_S


def _swap_top_two(pile: PileWatch) -> None:
    """The clock and the stacking disagree, so neither is trusted with a buzz."""
    first, second = pile.cards[-2:]
    earlier, later = first.landing.t, second.landing.t
    first.landing, second.landing = replace(first.landing, t=later, tied=True), replace(second.landing, t=earlier)
    pile.cards[-2:] = second, first


def _remove(pile: PileWatch, landed: Landed, t: float, reports: Reports) -> None:
    track = landed.track
    in_place = [look.t for look in track.looks if norm(look.place - landed.place) < WOBBLE]
    left_at = in_place[-1] if in_place and track.last.t == t else t - UNSEEN_LIFT_S
    reports.remove(landed, max(left_at, t - 2 * UNSEEN_LIFT_S))
    pile.cards.remove(landed)
    pile.hidden = 1.0
    if landed.landing.let_go:
        pile.lifted = (landed.landing, t)
        track.leave_pile()
