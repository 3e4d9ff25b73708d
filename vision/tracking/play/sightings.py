"""Tells the referee what is likely by one pile's stories, and what is certain enough to buzz. It also corrects them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from referee.cards import JOKER, Card, Seat
from referee.deal.inputs import Correction, Doubt, Input, Landing, Lift, Origin
from referee.deal.pile import RACE_WINDOW_S, TOGETHER_S
from vision.detect.lettering import Namer
from vision.tracking.play.evidence import LET_GO_READINGS
from vision.tracking.play.reaches import Reaches
from vision.tracking.play.shares import Shares, likeliest
from vision.tracking.play.spots import LEAST_SPOT
from vision.tracking.play.spotter import Act
from vision.tracking.play.stories import DEPTH, Kind, Laid, Story

LIKELY = 0.6
"""A card is announced, and given a name and a seat, from this probability."""
CERTAIN = 0.9
"""A card can be buzzed from this probability that it is there, is that seat's, and must go back."""
STICKS = 0.75
"""What has been said stands until its probability falls to this share of what was needed."""
SURE_RANK = 0.8
"""The share of a card's votes from which its rank can be ruled on."""
SURE_VOTES = 0.5
"""The weight that those votes need, in perfect readings."""
SETTLED_S = 4.0
"""After this long, a card that has been covered or taken back is no longer corrected."""
COVERED_S = 1.0
"""It must also have been covered for this long, since the new card's first readings may have been taken for its own."""
IN_ORDER_S = TOGETHER_S + 0.005
"""The least time after the card beneath. Any closer, the referee takes two cards of one seat for a foul."""
SAME_TIME_S = 0.04
"""A time that has moved by less than this is not worth a correction."""
ODDS_WORTH_CORRECTING = 3.0
"""Nor are a seat's odds that have changed by a smaller factor."""


@dataclass(eq=False)
class Told:
    """A card that the referee knows of."""

    card: Laid
    landing: Landing
    lift: Lift | None = None
    rejected: float = 0.0
    """The probability that it is there and must go back."""
    taught: bool = False
    """Whether it has had its say in which letters this deck has."""


@dataclass
class DeckInPlay:
    """What the piles share: the deck's letters, and the cards that cannot come again."""

    namer: Namer
    copies: int
    buried: dict[int, Card] = field(default_factory=dict)
    """By the ids of their landings."""

    def used_up(self, before: int) -> list[Card]:
        """Returns the cards of which every copy was buried before that landing."""
        earlier = Counter([card for landing, card in self.buried.items() if landing < before])
        return [card for card, copies in earlier.items() if copies >= self.copies]


class Posterior(NamedTuple):
    """What all the stories together say of one card. But for `seats`, each is the probability that it is there too."""

    there: float
    flip: float
    late: float
    rejected: float
    lifted: float
    seats: Shares

    @classmethod
    def of(cls, card: Laid, stories: Sequence[Story]) -> "Posterior":
        """Returns the sums over the stories that have that card."""
        there = flip = late = rejected = lifted = 0.0
        seats = [0.0] * len(card.seats)
        for story in stories:
            if same := story.version_of(card):
                weight, (good, lost_race, _) = story.weight, same.kinds
                there += weight
                flip += weight if same.flip else 0
                late += weight * lost_race
                rejected += weight * (1 - good)
                lifted += weight if same.lifted_by else 0
                for seat, share in enumerate(same.seats):
                    seats[seat] += weight * share
        return cls(there, flip, late, rejected, lifted, [share / there for share in seats])


class Sightings:
    """What the referee has been told of one pile."""

    def __init__(
        self, pile: int, seats: Sequence[Seat], deck: DeckInPlay, reaches: Reaches, ids: Iterator[int]
    ) -> None:
        self._pile, self._seats, self._deck, self._reaches, self._ids = pile, seats, deck, reaches, ids
        self.told: list[Told] = []
        """The latest few, in the order in which they landed."""
        self._sure: Sequence[Laid] = ()
        """The covered cards of the leading story, if it was certain at the last step."""

    @property
    def top(self) -> Told | None:
        """Returns the last card that has not been taken back."""
        return next((told for told in reversed(self.told) if not told.lift), None)

    def step(self, stories: Sequence[Story], now: float) -> list[Input]:
        """Returns what must be said for the referee to know the likeliest story, as far as the others agree with it."""
        leader, inputs = stories[0], list[Input]()
        was_sure, self._sure = self._sure, leader.stack[:-1] if leader.weight >= CERTAIN else ()
        cards = sorted((*leader.stack, *leader.lifted), key=lambda card: card.t)
        known = self._recognised(cards)
        for card, same in known.items():
            same.card = card
        inputs += self._withdrawals(set(known.values()), stories, now)
        dead_heat = leader.stack[-2:] if _is_dead_heat(stories) else ()
        covered_at = {under: upper.t for under, upper in pairwise(leader.stack)}
        for card in cards:
            told, covered = known.get(card), card in covered_at
            unchanged = card in was_sure and card in self._sure and told is not None and told.landing.let_go
            if unchanged or _is_settled(card, told, now, covered_at.get(card, math.inf)):
                continue
            posterior = Posterior.of(card, stories)
            if told is None and not _is_worth_telling(card, posterior, covered=covered):
                continue
            landing = self._landing(card, posterior, told, covered=covered)
            if card in dead_heat:
                landing = replace(landing, tied=not covered, doubt=None, sure=True, let_go=True)
            landing = self._in_order(landing, card, now)
            if told is None:
                known[card] = told = Told(card, landing)
                self.told.append(told)
                inputs.append(landing)
            elif landing != told.landing:
                inputs.append(Correction(id=next(self._ids), t=now, of=landing.id, to=landing))
            told.landing, told.rejected = landing, posterior.rejected
            inputs += self._lifts(told, posterior.lifted, now)
        self.told = sorted(self.told, key=lambda told: told.landing.t)[-3 * DEPTH :]
        return inputs

    def _recognised(self, cards: Sequence[Laid]) -> dict[Laid, Told]:
        """Returns the card that was told for each: the one of the same track, or else of about the same moment."""
        known: dict[Laid, Told] = {}
        ranked = [
            (not same, gap_s, card, told)
            for card in cards
            for told in self.told
            if (gap_s := abs(card.t - told.card.t)) < SETTLED_S
            and ((same := card.is_same_as(told.card)) or gap_s < RACE_WINDOW_S / 2)
        ]
        for _, _, card, told in sorted(ranked, key=lambda pair: pair[:2]):
            if card not in known and told not in known.values():
                known[card] = told
        return known

    def _withdrawals(self, kept: set[Told], stories: Sequence[Story], now: float) -> list[Input]:
        """Returns the corrections that withdraw the cards which are no longer likely, unless they are just too deep."""
        leader, inputs = stories[0], list[Input]()
        bottom = leader.stack[0].t if leader.stack and leader.stack[0].on else -math.inf
        for told in [told for told in self.told if told not in kept and told.card.t >= bottom]:
            if told.lift and now - told.lift.t > SETTLED_S / 2:
                continue
            # A card that was told twice would otherwise be borne out by every story that has it once.
            twins = (other for other in kept if other.landing.card == told.landing.card)
            told_twice = any(told.card.is_same_as(other.card) for other in twins)
            there = 0.0 if told_twice else sum(story.weight for story in stories if story.version_of(told.card))
            if there < LIKELY * STICKS:
                self.told.remove(told)
                self._deck.buried.pop(told.landing.id, None)
                ids = [told.lift.id, told.landing.id] if told.lift else [told.landing.id]
                inputs += [Correction(id=next(self._ids), t=now, of=id, to=None) for id in ids]
        return inputs

    def _landing(self, card: Laid, posterior: Posterior, told: Told | None, *, covered: bool) -> Landing:
        """Returns what the referee should know of the card. What was told stands unless it has changed enough."""
        old = told.landing if told else None
        id = old.id if old else next(self._ids)
        name, sure = self._named(card, id, told)
        origin = _origin(card, posterior)
        player, chance = self._seats[likeliest(posterior.seats)], max(posterior.seats)
        seat = player if chance >= LIKELY and origin is not Origin.SPARE else None
        taken_back = posterior.lifted >= CERTAIN
        let_go = card.views.free >= LET_GO_READINGS or taken_back or bool(old and old.let_go)
        needed = CERTAIN * (STICKS if old and old.doubt is None else 1)
        beyond_doubt = let_go and posterior.rejected * chance >= needed
        same_moment = old is not None and abs(card.t - old.t) < SAME_TIME_S
        return Landing(
            id=id,
            t=old.t if old and same_moment else max(card.t, 0),
            pile=self._pile,
            card=name,
            seat=seat,
            seat_probabilities=None if origin is Origin.SPARE else self._seat_probabilities(posterior.seats, old, seat),
            origin=origin,
            sure=sure and not self._may_have_lost_an_untold_race(card, posterior),
            let_go=let_go or covered,
            set_off=old.set_off if old and old.seat is seat else self._reaches.set_off(player, self._pile, card.t),
            doubt=None if beyond_doubt else Doubt.NOT_CERTAIN,
        )

    def _may_have_lost_an_untold_race(self, card: Laid, posterior: Posterior) -> bool:
        """Returns whether it may have lost a race that the referee knows nothing of. Such a card must win nothing."""
        if posterior.late <= 1 - CERTAIN:
            return False
        winner_is_told = card.kinds[Kind.LATE] >= 1 / 2 and any(told.card.turn is card.on for told in self.told)
        return posterior.late < 1 / 2 or not winner_is_told

    def _seat_probabilities(self, seats: Shares, old: Landing | None, seat: Seat | None) -> dict[Seat, float]:
        """Returns them rounded, or as they were told if that is near enough."""
        probabilities = {one: round(share, 2) for one, share in zip(self._seats, seats, strict=True)}
        if old and old.seat is seat and old.seat_probabilities:
            doubts = [max(1 - max(each.values()), 0.005) for each in (probabilities, old.seat_probabilities)]
            if max(doubts) < ODDS_WORTH_CORRECTING * min(doubts):
                return old.seat_probabilities
        return probabilities

    def _named(self, card: Laid, id: int, told: Told | None) -> tuple[Card | None, bool]:
        """Returns its name, and whether that is sure: by its readings and the deck, never by what would be legal."""
        deck, votes = self._deck, card.views.name
        if not votes.weight:
            return None, False
        # A flipped card may come from a reshuffle that was not seen.
        name, share = votes.read_by(deck.namer, () if card.flip else deck.used_up(before=id))
        was_sure = told and told.landing.sure and told.landing.card == name
        sure = name is not None and share >= SURE_RANK * (STICKS if was_sure else 1) and votes.weight >= SURE_VOTES
        if told and card.views.free and not told.taught:
            deck.namer.learn(votes.indices / votes.weight)
            told.taught = True
        deck.buried.pop(id, None)
        if name and name != JOKER and sure and card.views.free and not card.lifted_by:
            deck.buried[id] = name
        return name if share >= LIKELY * STICKS else None, sure

    def _in_order(self, landing: Landing, card: Laid, now: float) -> Landing:
        """Returns the landing, timed well after the cards before it. It is not let go until that time has come."""
        earlier = [told.landing.t for told in self.told if told.landing.id != landing.id and told.card.t <= card.t]
        t = max([landing.t, *(t + IN_ORDER_S for t in earlier)])
        if t == landing.t <= now:
            return landing
        return replace(landing, t=min(t, now), let_go=landing.let_go and t <= now)

    def _lifts(self, told: Told, lifted: float, now: float) -> list[Input]:
        """Returns the card's lift if that has become likely, or its withdrawal if it no longer is."""
        if told.lift and lifted < LIKELY * STICKS:
            lift, told.lift = told.lift, None
            return [Correction(id=next(self._ids), t=now, of=lift.id, to=None)]
        if (turn := told.card.lifted_by) and not told.lift and lifted >= LIKELY:
            t = min(max(turn.t, told.landing.t + IN_ORDER_S), now)
            told.lift = Lift(id=next(self._ids), t=t, landing=told.landing.id)
            return [told.lift]
        return []


def _is_settled(card: Laid, told: Told | None, now: float, covered_at: float) -> bool:
    """Returns whether a card left the top of the pile long ago, and has been told as having done so."""
    if card.lifted_by:
        return now - card.lifted_by.t > SETTLED_S and (told is None or told.lift is not None)
    as_told = told is None or (told.landing.let_go and told.landing.card is not None and not told.lift)
    return as_told and now - card.t > SETTLED_S and now - covered_at > COVERED_S


def _is_worth_telling(card: Laid, posterior: Posterior, *, covered: bool) -> bool:
    """Returns whether a card is likely enough. One that nobody has read must be certain, and past being read.

    A pile that has shown no face at all may still be face down.
    """
    if card.views.name.weight >= SURE_VOTES / 2:
        return posterior.there >= LIKELY
    return posterior.there >= CERTAIN and (covered or (card.turn.ripe and card.on is not None))


def _origin(card: Laid, posterior: Posterior) -> Origin:
    """Returns where it came from. A pile's first card may have been played, if the pile has just been moved."""
    spot = card.turn.spot
    played = spot is not None and card.on is None and spot.acts[Act.PLAY] >= LIKELY
    if posterior.flip >= posterior.there / 2 and not played:
        return Origin.SPARE
    return Origin.HAND if spot and spot.lands >= LEAST_SPOT else Origin.UNSEEN


def _is_dead_heat(stories: Sequence[Story]) -> bool:
    """Returns whether the two top cards raced, and neither their times nor the sight of them says which was first."""
    if len(stories[0].stack) < 2:
        return False
    under, card = stories[0].stack[-2:]
    both_read = min(card.views.name.weight, under.views.name.weight) >= SURE_VOTES
    if not (card.turn.ripe and both_read and min(card.kinds[Kind.LATE], under.kinds[Kind.GOOD]) >= CERTAIN):
        return False
    pairs = [(story.version_of(card), story.version_of(under), story.weight) for story in stories]
    this_way = sum(weight for upper, lower, weight in pairs if upper and lower and upper.on is lower.turn)
    other_way = sum(weight for upper, lower, weight in pairs if upper and lower and lower.on is upper.turn)
    return this_way + other_way >= LIKELY and this_way < 2 * other_way
