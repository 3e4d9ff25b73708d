"""Decides where the piles are after each sweep of the table, and decides again until play has borne that out.

There are three cases. Until cards have been turned up or left on every pile, any likelier layout takes over. After
that, the piles stay where they are unless they go out of sight: then they may turn up elsewhere, face up because they
were pushed there, or face down for the next deal. It needs no pixels.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

from vision.geometry import Point, centre, length, norm, rectangle
from vision.observing.layout import Layout, Spot, are_one_deal, laid_out, likeliest_layout
from vision.observing.observation import IN_THE_OPEN, ON_PILE, Placing
from vision.observing.search import SAME_SPOT, UNMOVED, Found, card_at
from vision.observing.table_view import TableView
from vision.observing.tilt import TILT_STEP_DEG, Tilt, tilt_of
from vision.observing.watched_pile import WatchedPile

OUT_OF_SIGHT_S = 0.8
"""A pile that has shown no face for this long is looked for. A play hides it for less."""
FRESH_S = 0.6
"""A card can become a pile if a sweep has found it this lately. One sweep in two can miss it under a hand."""
CLEARLY_LIKELIER = 0.3
"""The log odds by which another layout must beat the present one, so that two do not take turns."""
FACELESS_S = 1.0
"""A table that has shown no face for this long has no deal under way on it."""


@dataclass(frozen=True)
class Placement:
    """Where the piles are now believed to be, and in which view."""

    view: TableView
    piles: list[WatchedPile]
    placing: Placing


@dataclass(frozen=True)
class Sweep:
    """What a search of a picture of that size knows at the end of a sweep."""

    t: float
    size: Point
    cards: list[Found]
    """Those that it has just found, and those that may only be hidden."""
    still_since: float
    """When the picture last changed."""
    blank: bool = False


def is_settled(piles: Sequence[WatchedPile]) -> bool:
    """Whether every pile has shown a face, and has either been in use or has its spare pile."""
    shown = bool(piles) and all(pile.has_shown_a_face for pile in piles)
    return shown and (all(pile.in_use for pile in piles) or all(pile.spare is not None for pile in piles))


def is_lost(pile: WatchedPile, t: float) -> bool:
    """Whether it has shown no face for longer than a play takes."""
    return t - pile.face_at >= OUT_OF_SIGHT_S


class PileBelief:
    """Weighs the sweeps of one camera, for a game with so many piles."""

    def __init__(self, count: int) -> None:
        self.no_faces = False
        """The latest sweep found no face-up card, but for those that are part of the table."""
        self.bare = False
        """It also found a calm table, with nothing where the piles and the spare piles were."""
        self.tilt = Tilt()
        self._count = count
        self._tilted_by: set[tuple[float, ...]] = set()
        self._fixtures: list[Point] = []
        """The places of the faces that lay there while the piles were face down: stray cards, or a printed mat."""
        self._faceless_since = math.inf
        self._was_faceless = False
        self._played_in: TableView | None = None
        self._quarter_turns = 0
        """How far the picture has turned during play. It holds for later deals, so that a player keeps their seat."""

    def rest(self, view: TableView, piles: Sequence[WatchedPile]) -> None:
        """Call it while the piles are face up and in sight."""
        self.no_faces = self.bare = False
        if view is not self._played_in and any(pile.in_use for pile in piles):
            self._played_in, self._quarter_turns = view, view.quarter_turns

    def weigh(
        self,
        sweep: Sweep,
        piles: Sequence[WatchedPile],
        view: TableView | None,
        hints: Mapping[int, Point],
        *,
        moved: bool = False,
    ) -> Placement | None:
        """Where the piles should be instead, if anywhere. With `moved`, the camera has since `view` was made."""
        cards = [card for card in sweep.cards if not self._is_fixture(card, view)]
        self._note_bareness(sweep, cards, piles, view)
        if len(lying := [card for card in cards if card.lies]) < self._count:
            return None
        self._note_tilt(lying, sweep.size)
        typical = median(length(card.quad) for card in lying)
        sized_by = min(lying, key=lambda card: abs(length(card.quad) - typical))
        table = _Table(sweep, lying, self._view_of([sized_by], sweep.size), self._count, hints)
        if view is None or not piles:
            layout = table.likeliest(table.fresh)
            return layout and self._placement(table, layout)
        shown = any(pile.has_shown_a_face for pile in piles)
        if is_settled(piles) or (shown and all(is_lost(pile, sweep.t) for pile in piles)):
            layout = self._found_again(table, piles, view)
            return self._placement(table, layout) if layout else self._pushed_aside(table, piles, view)
        outdated = not shown and (moved or abs(self.tilt.degrees - view.tilt.degrees) > TILT_STEP_DEG)
        return self._revised(table, piles, view, outdated=outdated)

    def _revised(
        self, table: "_Table", piles: Sequence[WatchedPile], view: TableView, *, outdated: bool
    ) -> Placement | None:
        """A likelier layout than one that play has not borne out. An `outdated` view is made afresh in any case."""
        present = [table.spot_of(pile, view) for pile in piles]
        kept = [spot for spot in present if spot]
        others = [spot for spot in table.fresh if all(norm(spot.place - own.place) > SAME_SPOT for own in kept)]
        if (layout := table.likeliest([*kept, *others])) is None:
            return None
        changed = [number for number, spot in enumerate(layout.piles) if not table.is_at(spot, piles[number], view)]
        if not changed and not outdated:
            self._confirm(table, layout, piles, view)
            return None
        if changed and len(kept) == len(piles) and not table.is_hinted(layout):
            as_it_is = laid_out(kept, table.backs, table.view.extent)
            if layout.log_odds < as_it_is.log_odds + CLEARLY_LIKELIER:
                return None
        if 0 < len(changed) < len(piles) and any(pile.has_shown_a_face for pile in piles):
            return self._with_changed(table, layout, piles, view, changed, revises=True)
        return self._placement(table, layout, revises=True)

    def _confirm(self, table: "_Table", layout: Layout, piles: Sequence[WatchedPile], view: TableView) -> None:
        """Takes in the spare piles that were hidden or not yet dealt, and the faces that are part of the table."""
        for pile, spare in zip(piles, layout.spares, strict=True):
            pile.spare = pile.spare if spare is None else view.places(table.view.pixels(spare))
        if layout.has_spares and all(pile.shows is False for pile in piles):
            faces = [spot.card for spot in table.fresh if spot.card.face_up and not spot.card.lay_face_down]
            self._fixtures += [view.places(centre(card.quad)) for card in faces]

    def _found_again(self, table: "_Table", piles: Sequence[WatchedPile], view: TableView) -> Layout | None:
        """The piles' new layout. A hand on one must not hand it over to a stray card, nor a stock take its place."""
        all_lost = all(is_lost(pile, table.sweep.t) for pile in piles)

        def shifts_to(layout: Layout) -> list[Point]:
            places = (view.places(centre(spot.card.quad)) for spot in layout.piles)
            return [place - pile.place for place, pile in zip(places, piles, strict=True)]

        if faces := table.likeliest([spot for spot in table.fresh if spot.card.face_up]):
            shifts = shifts_to(faces)
            unmoved = all(norm(shift) < SAME_SPOT for shift in shifts)
            together = all(norm(shift - shifts[0]) < SAME_SPOT for shift in shifts)
            if not unmoved and (all_lost or together or any(pile.shows is False for pile in piles)):
                return faces
        if not (all_lost and _are_in_sight(piles)):
            return None
        backs = table.likeliest([spot for spot in table.fresh if not spot.card.face_up])
        is_a_deal = backs and (self.bare or backs.has_spares or all(norm(one) < ON_PILE for one in shifts_to(backs)))
        return backs if is_a_deal else None

    def _pushed_aside(self, table: "_Table", piles: Sequence[WatchedPile], view: TableView) -> Placement | None:
        """One pile's place is empty, and cards are being left on another near the rest."""
        present = [table.spot_of(pile, view) for pile in piles]
        kept = [spot for spot in present if spot]
        in_use = [spot for spot in table.fresh if spot.card.in_use]
        new = [spot for spot in in_use if all(norm(spot.place - own.place) > ON_PILE for own in kept)]
        if len(kept) != len(piles) - 1 or len(new) != 1 or not all(spot.card.face_up for spot in kept):
            return None
        layout = laid_out([spot or new[0] for spot in present], table.backs, table.view.extent)
        return self._with_changed(table, layout, piles, view, [present.index(None)], revises=False)

    def _placement(self, table: "_Table", layout: Layout, *, revises: bool = False) -> Placement:
        """All of the piles, in a view that is measured on their cards."""
        view = self._view_of([spot.card for spot in layout.piles], table.sweep.size)
        self._fixtures = []
        placing = self._placing(table.sweep, layout, range(self._count), revises=revises)
        return Placement(view, [table.watched(layout, number, view) for number in range(self._count)], placing)

    def _with_changed(
        self,
        table: "_Table",
        layout: Layout,
        piles: Sequence[WatchedPile],
        view: TableView,
        changed: Sequence[int],
        *,
        revises: bool,
    ) -> Placement:
        """Only the `changed` piles, in the present view."""
        placed = [table.watched(layout, n, view) if n in changed else pile for n, pile in enumerate(piles)]
        return Placement(view, placed, self._placing(table.sweep, layout, changed, revises=revises))

    def _placing(self, sweep: Sweep, layout: Layout, numbers: Sequence[int], *, revises: bool) -> Placing:
        self.no_faces = self.bare = False
        cards = [layout.piles[number].card for number in numbers]
        faces_since = [card.since for card in cards if card.face_up]
        since = min(sweep.still_since, min(faces_since, default=max(card.since for card in cards)))
        turned = layout.face_up and any(spot.card.lay_face_down for spot in layout.piles)
        found = layout.face_up and not (turned or self._was_faceless)
        return Placing(tuple(numbers), since, layout.face_up, revises=revises, turned=turned, found=found)

    def _view_of(self, cards: Sequence[Found], size: Point) -> TableView:
        tilted = self.tilt.degrees > 0
        outlines = [card.outline if tilted and card.outline is not None else card.quad for card in cards]
        return TableView.of_cards(outlines, size, self.tilt, self._quarter_turns)

    def _is_fixture(self, card: Found, view: TableView | None) -> bool:
        if view is None or not card.face_up or card.in_use:
            return False
        return any(norm(view.places(centre(card.quad)) - place) < UNMOVED for place in self._fixtures)

    def _note_tilt(self, lying: Sequence[Found], size: Point) -> None:
        """Measures it again if other cards lie there than the last time."""
        outlines = {
            (card.since, *centre(card.outline) // length(card.quad)): card.outline
            for card in lying
            if card.outline is not None
        }
        if not outlines.keys() <= self._tilted_by:
            self._tilted_by, self.tilt = set(outlines), tilt_of(list(outlines.values()), size)

    def _note_bareness(
        self, sweep: Sweep, cards: Sequence[Found], piles: Sequence[WatchedPile], view: TableView | None
    ) -> None:
        cards = [card for card in cards if card.t == sweep.t]
        shows_the_table = bool(cards) or not sweep.blank
        self.no_faces = not any(card.face_up for card in cards)
        self._faceless_since = min(self._faceless_since, sweep.t) if self.no_faces and shows_the_table else math.inf
        self._was_faceless |= sweep.t - self._faceless_since >= FACELESS_S
        places = [pile.spare for pile in piles if pile.spare is not None]
        places += [pile.place for pile in piles if not pile.has_shown_a_face]
        emptied = view is None or not any(card_at(cards, view.pixels(place), SAME_SPOT) for place in places)
        calm = not any(pile.reads_due for pile in piles)
        self.bare = self.no_faces and shows_the_table and calm and emptied and _are_in_sight(piles)


class _Table:
    """The cards that lie on the table at one sweep, as places in a view that is made for that sweep."""

    def __init__(
        self, sweep: Sweep, lying: Sequence[Found], view: TableView, count: int, hints: Mapping[int, Point]
    ) -> None:
        self.sweep, self.view, self._count = sweep, view, count
        spots = [Spot(view.places(centre(card.quad)), card) for card in lying]
        self.fresh = [spot for spot in spots if sweep.t - spot.card.t <= FRESH_S]
        self.backs = [spot.place for spot in spots if not spot.card.face_up]
        self._hints = [view.places(at) for _, at in sorted(hints.items())]

    def likeliest(self, spots: Sequence[Spot]) -> Layout | None:
        """The cards that the players have pointed at, unless those stay face down while others are in use."""
        nearest = [min(spots, key=lambda spot: norm(spot.place - at)) for at in self._hints if spots]
        hinted = [spot for spot, at in zip(nearest, self._hints, strict=False) if norm(spot.place - at) < ON_PILE]
        if len({id(spot) for spot in hinted}) == self._count and are_one_deal(hinted):
            in_use = sum(spot.card.in_use for spot in spots)
            if all(spot.card.face_up for spot in hinted) or in_use == sum(spot.card.in_use for spot in hinted):
                return laid_out(hinted, self.backs, self.view.extent)
        return likeliest_layout(spots, self.backs, self._count, self.view.extent)

    def is_hinted(self, layout: Layout) -> bool:
        """Whether its piles are where the players have said."""
        near = (norm(spot.place - at) < ON_PILE for spot, at in zip(layout.piles, self._hints, strict=False))
        return len(self._hints) == self._count and all(near)

    def is_at(self, spot: Spot, pile: WatchedPile, view: TableView) -> bool:
        """Whether that spot is this pile, which is placed in `view`."""
        return norm(spot.place - self.view.places(view.pixels(pile.place))) < SAME_SPOT

    def spot_of(self, pile: WatchedPile, view: TableView) -> Spot | None:
        """That pile, by what watching it has shown as well as the search. None if its place is plainly empty."""
        spot = next((spot for spot in self.fresh if self.is_at(spot, pile, view)), None)
        if spot is None and pile.shows is None and pile.hidden <= IN_THE_OPEN and not pile.reads_due:
            return None
        outline = view.pixels(rectangle(pile.place, pile.size * 0.7, pile.size) if pile.top is None else pile.top)
        card = spot.card if spot else Found(outline, pile.has_shown_a_face, self.sweep.t, self.sweep.t)
        card = replace(
            card,
            face_up=card.face_up or pile.in_use,
            lay_face_down=card.lay_face_down or pile.lay_face_down,
            in_use=card.in_use or pile.in_use,
        )
        return Spot(self.view.places(view.pixels(pile.place)), card)

    def watched(self, layout: Layout, number: int, view: TableView) -> WatchedPile:
        """That pile of the layout, placed in `view`."""
        card, spare = layout.piles[number].card, layout.spares[number]
        return WatchedPile(
            view.places(centre(card.quad)),
            spare=None if spare is None else view.places(self.view.pixels(spare)),
            size=1.0 if view.tilt.degrees else length(view.places(card.quad)),
            face_at=self.sweep.t if card.face_up else -math.inf,
            shows=card.face_up,
            lay_face_down=card.lay_face_down,
            in_use=card.in_use,
        )


def _are_in_sight(piles: Sequence[WatchedPile]) -> bool:
    return all(pile.hidden <= IN_THE_OPEN for pile in piles)
