"""Puts piles where their cards are: when a deal is found, when it is found again, and when the players move one."""

from collections.abc import Sequence
from itertools import permutations

from referee.inputs import Landing, Origin
from vision.finder import Finder
from vision.frame import Frame
from vision.geometry import Point, centre, norm
from vision.reader import Reader, Reading
from vision.tracking.follower import Follower
from vision.tracking.pile import ON_PILE, PileWatch
from vision.tracking.reports import Landed, Reports
from vision.tracking.search import SEARCH_S, Found
from vision.tracking.survey import card_at, surveyed
from vision.tracking.track import SAME_NAME, Look, Track


def turn_up(pile: PileWatch, found: Found, t: float, card_px: float, reports: Reports) -> None:
    """Starts an empty pile with a card that was found lying there, which the referee is told of as a flip."""
    track = Track(Look.of(found.first.reading, found.first.t, card_px))
    track.add(Look.of(found.top, t, card_px))
    flipped_at = max(found.first.t - SEARCH_S, 0)
    flip = Landing(id=reports.next_id(), t=flipped_at, pile=pile.number, card=None, origin=Origin.SPARE)
    pile.cards.append(Landed(track, pile.place, flip))
    pile.seen_at, pile.size = t, track.last.size
    reports.tell(pile.cards[0], t)


def resume(follower: Follower, tops: Sequence[Reading], t: float, *, may_be_new: bool) -> bool:
    """Carries on the deal with its piles where these cards are, unless it `may_be_new` and most are strangers."""
    piles, looks = follower.piles, [Look.of(top, t, follower.card_px) for top in tops]
    shift = (sum(look.place for look in looks) - sum(pile.place for pile in piles)) / len(looks)
    pairs = min(
        (list(zip(piles, order, strict=True)) for order in permutations(looks)),
        key=lambda pairs: sum(norm(look.place - shift - pile.place) for pile, look in pairs),
    )
    known = [(p.top.track, look) for p, look in pairs if p.top and p.top.track.likeness(look.reading) >= SAME_NAME]
    if may_be_new and 2 * len(known) < len(tops):
        return False
    for pile, look in pairs:
        pile.shift(look.place - (pile.top.place if pile.top else pile.place))
    for track, look in known:
        track.add(look)
    follower.moved_at = t
    return True


def move(
    pile: PileWatch, place_px: Point, frame: Frame, card_px: float, networks: tuple[Finder, Reader], reports: Reports
) -> None:
    """Takes the players' word for where a pile is, unless they point at its own cards, which say it more exactly."""
    if pile.cards and norm(place_px / card_px - pile.place) <= ON_PILE:
        return
    pile.start_over(place_px / card_px)
    if top := card_at(surveyed(frame.image, *networks, card_px).faces, place_px, ON_PILE):
        pile.place = centre(top.quad) / card_px
        turn_up(pile, Found(top, Look.of(top, frame.t - SEARCH_S, 1)), frame.t, card_px, reports)
