"""What the tracker has spotted, and its stories, in words for `judge --explain`."""

from collections import defaultdict

from vision.detect.lettering import Namer
from vision.tracking.follower import Follower
from vision.tracking.play.shares import likeliest
from vision.tracking.play.spotter import Act
from vision.tracking.play.stories import Laid

MOST_STORIES = 2
"""How many are shown for each pile."""
MOST_CARDS = 3
"""How many are shown from the top of each story."""
LEAST_SHOWN = 0.01
"""Anything less likely is left out."""


def spots_at(follower: Follower, pile: int) -> list[str]:
    """Returns what hands seem to have done at that pile in about the last second."""
    lines = []
    for spot in (turn.spot for turn in follower.deal.piles[pile].decoder.turns if turn.spot):
        act, seat = max(Act, key=spot.acts.__getitem__), follower.seats[likeliest(spot.seats)]
        if spot.acts[act] >= LEAST_SHOWN:
            by = "" if act is Act.FLIP else f", by {seat} {max(spot.seats):.0%}"
            lines.append(f"{act.name.lower()} {spot.acts[act]:.0%}{by}")
    return lines


def stories_of(follower: Follower, pile: int) -> list[str]:
    """Returns the leading stories, each with its probability and its top cards, the uppermost last."""
    shares = defaultdict[str, float](float)
    for story in follower.deal.piles[pile].decoder.stories:
        shares[", ".join(_card(follower, card) for card in story.stack[-MOST_CARDS:]) or "no card"] += story.weight
    leading = sorted(shares.items(), key=lambda pair: -pair[1])[:MOST_STORIES]
    return [f"{share:.0%}  {cards}" for cards, share in leading if share >= LEAST_SHOWN]


def _card(follower: Follower, card: Laid) -> str:
    name = card.views.name.read_by(Namer())[0] if card.views.name.weight else "unseen"
    return f"{name or '?'} ({'flip' if card.flip else follower.seats[likeliest(card.seats)]})"
