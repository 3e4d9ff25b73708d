"""What the views of one card say of it, whichever story it is in. All the stories that have them share the sums."""

from collections.abc import Mapping
from functools import cached_property, lru_cache

import numpy as np

from referee.cards import SUITS
from vision.geometry import Floats, Quad
from vision.tracking.play.card_tracks import CardTrack
from vision.tracking.play.evidence import View
from vision.tracking.play.name_votes import NAMES, RECENT, UNREAD, NameVotes

FITTING_NAMES = 2 * len(SUITS)
"""How many cards fit on a given one."""
_ANY_NAME = np.full(NAMES, 1 / NAMES)


def _largest(values: Floats) -> float:
    """Returns what `max` does, in a quarter of its time."""
    return float(values[values.argmax()])


class CardViews:
    """The best view of each track that has been taken for one card. It never changes."""

    def __init__(self, by_track: Mapping[CardTrack, View]) -> None:
        self.by_track = by_track
        names, agreement = _ANY_NAME, 1.0
        for view in by_track.values():
            trust, overlap = view.trust, float(names.dot(view.name.odds))
            match = overlap / min(NAMES * _largest(names), _largest(view.name.odds))
            agreement *= trust * min(match, 1) + 1 - trust
            names = names * view.odds / (trust * overlap + 1 - trust)
        how_well_read = (NAMES * _largest(names) - 1) / (NAMES - 1)
        self.names: Floats = names
        """The probability of each name, by the views alone."""
        self.agreement = agreement
        """How well the views agree, from 0 to 1."""
        self.if_good = how_well_read / FITTING_NAMES + (1 - how_well_read) / NAMES
        """The probability that the rules would give these names, if the card were a good one."""

    @cached_property
    def own(self) -> list[View]:
        """Returns the views that are likely to be of this card by their names alone, the weightiest first."""
        shares = {view: 1 - (1 - view.trust) * float(self.names.dot(1 / view.odds)) for view in self.by_track.values()}
        likely = [view for view, share in shares.items() if share > 1 / 2]
        return sorted(likely, key=lambda view: -shares[view] * view.name.weight)

    @cached_property
    def tracks(self) -> list[CardTrack]:
        """Returns the tracks of those views."""
        return [view.track for view in self.own]

    @cached_property
    def name(self) -> NameVotes:
        """Returns the votes for its name."""
        votes = [view.name * view.probability for view in self.own]
        return sum(votes[1:], votes[0]) if votes else UNREAD

    @cached_property
    def free(self) -> int:
        """Returns in how many readings it lay with no hand on it."""
        return sum(view.free for view in self.own)

    @property
    def outline(self) -> Quad | None:
        """Returns where it lies, if it has been seen lying."""
        return next((view.outline for view in self.own if view.outline is not None), None)

    def show_lying(self, track: CardTrack) -> bool:
        """Returns whether the card has been seen lying free as that track."""
        view = self.by_track.get(track)
        return view is not None and view.free > 0 and view in self.own


UNSEEN = CardViews({})
"""Those of a card that has not been read at all."""


@lru_cache(RECENT)
def with_view(views: CardViews, view: View) -> CardViews:
    """Returns the views with one more. A track that is seen again is no more evidence than its best view."""
    if before := views.by_track.get(view.track):
        outline = before.outline if view.outline is None else view.outline
        probability = max(before.probability, view.probability)
        view = View(view.track, view.name, probability, outline, before.free + view.free)
    return CardViews({**views.by_track, view.track: view})
