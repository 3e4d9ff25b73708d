"""A fixed-lag beam search for the likeliest stories of one pile.

Each turn branches every story by what its spot may have been: nothing, a play, a flip or a lift. The turns of the last
second can still change as the spotter gains hindsight, and are then decoded again from the first that did.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import attrgetter, itemgetter
from typing import NamedTuple

from vision.tracking.play.card_tracks import CardTrack
from vision.tracking.play.card_views import UNSEEN, with_view
from vision.tracking.play.evidence import LET_GO_READINGS, Turn
from vision.tracking.play.expectations import Expectations
from vision.tracking.play.features import TICK_S
from vision.tracking.play.shares import Shares, normalised, same_seat
from vision.tracking.play.spots import REACH, UNSPOTTED, Spot
from vision.tracking.play.spotter import Act, Role
from vision.tracking.play.stories import DEPTH, Arrival, Story

MOST_STORIES = 8
"""The width of the beam."""
LEAST_SHARE = 2e-3
"""A story that is less likely than this beside the best is dropped."""
ORDER_ERROR_S = 0.035
"""Of two spots this far apart, the earlier is e times as likely as the later to have been first."""
HIDDEN_LEAD_S = 0.06
"""How long before its rival an unspotted card is taken to have landed. With a longer lead it would have been seen."""
OTHERS_CARD = 0.03
"""How likely a player is to take back somebody else's card, beside their own."""
LIFTS_A_PLAY = 1 / 8
"""About how many cards are taken back for each that is played."""
ODDS_WORTH_DECODING = 1.3
"""A turn is decoded again only when the odds of something in it have changed by this factor."""


class _Decoded(NamedTuple):
    """A turn, the numbers in it that matter, and the beam after it."""

    turn: Turn
    keys: list[object]
    odds: list[float]
    beam: list[Story]


class Decoder:
    """The beam of one pile. Its stories' weights are probabilities, and the likeliest comes first."""

    def __init__(self, expectations: Expectations) -> None:
        self._expects = expectations
        self._settled = [Story()]
        self._open: list[_Decoded] = []
        self.stories = self._settled

    @property
    def turns(self) -> list[Turn]:
        """Returns the turns that may still change."""
        return [decoded.turn for decoded in self._open]

    def step(self, final: Sequence[Turn], changing: Sequence[Turn]) -> bool:
        """Takes the turns that have become final and those after them. Returns whether the stories have changed."""
        beam, earlier, decoded = self._settled, self._open, list[_Decoded]()
        for number, turn in enumerate((*final, *changing)):
            if number == len(final):
                self._settled, decoded = beam, []
            if turn.spot is None and all(_is_known(turn, story) for story in beam):
                continue
            keys, odds = _summary(turn)
            if earlier and earlier[0].keys == keys and _are_alike(earlier[0].odds, odds):
                step, *earlier = earlier
            else:
                step, earlier = _Decoded(turn, keys, odds, self._advanced(beam, turn)), []
            decoded.append(step)
            beam = step.beam
        changed = beam is not self.stories
        self._open, self.stories = decoded, beam
        return changed

    def _advanced(self, beam: Sequence[Story], turn: Turn) -> list[Story]:
        """Returns the beam after that turn. The likeliest branches are tried first, so that most others need not be."""
        branches = [(story.weight * chance, story, act) for story in beam for act, chance in self._acts(story, turn)]
        stories, best = [], 0.0
        for weight, story, act in sorted(branches, key=itemgetter(0), reverse=True):
            # Doing nothing gets the lower bar, or the old top card could not disprove a spot that seemed certain.
            if weight < LEAST_SHARE * best * (1 if act is None else 2):
                continue
            for acted in self._acted(Story(story.stack, story.lifted, weight), turn, act):
                stories.append(_viewed(acted, turn))
                best = max(best, stories[-1].weight)
        return _pruned(stories)

    def _acts(self, story: Story, turn: Turn) -> list[tuple[Act | None, float]]:
        """Returns what the spot may have been in that story, with the probability of each. None is nothing."""
        if (spot := turn.spot) is None:
            return [(None, 1.0)]
        nothing = 1 - sum(spot.acts)
        if not story.stack:  # The first card is a flip, however it came.
            return [(None, nothing), (Act.PLAY if self._expects.alone else Act.FLIP, spot.lands)]
        play, flip, lift = spot.acts
        if len(story.stack) > 1 and not story.stack[-2].views.own:
            lift += play * _lifts_like_a_play(turn)
        landings = [(Act.PLAY, play + flip)] if self._expects.alone else [(Act.PLAY, play), (Act.FLIP, flip)]
        return [(None, nothing), *landings, *([] if story.stack[-1].flip else [(Act.LIFT, lift)])]

    def _acted(self, story: Story, turn: Turn, act: Act | None) -> Iterator[Story]:
        """Yields what the story becomes if the turn's spot was that act."""
        if act is None or turn.spot is None:
            yield story
        elif act is Act.LIFT:
            yield self._lifted(story, turn, turn.spot.seats)
            if turn.spot.acts[Act.LIFT] > 1 / 2 and len(story.stack) > 1:
                yield self._lifted(self._with_hidden_winner(story), turn, turn.spot.seats)
        elif act is Act.FLIP or not story.stack or story.stack[-1].flip:
            yield self._laid(story, _arrival(turn, turn.spot, act))
        else:
            yield from self._in_either_order(story, _arrival(turn, turn.spot, act))

    def _in_either_order(self, story: Story, card: Arrival) -> Iterator[Story]:
        """Yields the story with the card on the top one, and also under it if the two came close enough together."""
        top = story.stack[-1]
        gap_s = card.t - top.t
        if gap_s < REACH * TICK_S:  # One player cannot lay two cards so quickly.
            rivals = 1 - same_seat(card.seats, top.seats) + UNSPOTTED
            card, top = (
                card._replace(seats=_not_by(card.seats, top.seats)),
                top.but(seats=_not_by(top.seats, card.seats)),
            )
            story = Story((*story.stack[:-1], top), story.lifted, story.weight * rivals)
        under = 1 / (1 + math.exp(min(gap_s / ORDER_ERROR_S, 50)))
        yield self._laid(story.times(1 - under), card)
        if under > LEAST_SHARE:
            without_top = Story(story.stack[:-1], story.lifted, story.weight * under / top.likelihood)
            first = self._laid(without_top, card._replace(t=top.t), told_of_top=False)
            yield self._laid(first, top.arriving_at(card.t))

    def _with_hidden_winner(self, story: Story) -> Story:
        """Returns the story in which the top card lost a race to one that came unspotted, under the loser's hand.

        Such a card first shows when the loser's is taken back.
        """
        top = story.stack[-1]
        rivals = [1 - share + UNSPOTTED for share in top.seats]
        spot = Spot.of(-math.inf, [float(act is Act.PLAY) for act in Act], rivals)
        winner = _arrival(Turn(spot, top.t - HIDDEN_LEAD_S), spot, Act.PLAY)
        without_top = Story(story.stack[:-1], story.lifted, story.weight * UNSPOTTED / top.likelihood)
        return self._laid(self._laid(without_top, winner, told_of_top=False), top.arriving_at(top.t))

    def _laid(self, story: Story, card: Arrival, *, told_of_top: bool = True) -> Story:
        """Returns the story with the card on top. With `told_of_top`, that says something of the card under it."""
        if story.stack and told_of_top:
            expected = self._expects.after(Act.FLIP if card.flip else Act.PLAY, story.stack[-1])
            story = story.with_card(0, story.stack[-1].but(expected=expected))
        stack = story.stack
        if card.flip:
            expected = self._expects.of_flip(stack)
        else:
            expected = self._expects.of_play(stack, card.seats, card.t, card.turn.missed)
        laid = card.laid(expected, on=stack[-1].turn if stack else None)
        return Story((*stack[1 - DEPTH :], laid), story.lifted, story.weight * laid.likelihood)

    def _lifted(self, story: Story, turn: Turn, seats: Shares) -> Story:
        """Returns the story without its top card. Players nearly always take back their own."""
        top = story.stack[-1]
        owner = [played * (lifted + OTHERS_CARD) for played, lifted in zip(top.seats, seats, strict=True)]
        card = top.but(expected=self._expects.after(Act.LIFT, top), seats=normalised(owner), lifted_by=turn)
        weight = story.weight * sum(owner) * card.likelihood / top.likelihood
        return Story(story.stack[:-1], (*story.lifted[-2:], card), weight)


def _arrival(turn: Turn, spot: Spot, act: Act) -> Arrival:
    """Returns the card that the turn brings."""
    views = reduce(with_view, turn.views_as(Role.COMING), UNSEEN)
    return Arrival(turn, turn.t, act is Act.FLIP, spot.seats, views, denied={})


def _lifts_like_a_play(turn: Turn) -> float:
    """Returns how likely a lift is, beside the play that the spotter sees, if it would uncover an unread card.

    The two look the same: a hand comes and goes, and a new face lies there. Only the sight of a card on its way says
    that it was brought, and not uncovered.
    """
    seen_coming = max((view.probability for view in turn.views_as(Role.COMING)), default=0.0)
    return LIFTS_A_PLAY * (1 - seen_coming)


def _not_by(seats: Shares, others: Shares) -> Shares:
    """Returns the seats of a card, given that another card, with those seats, is not the same player's."""
    return normalised([own * (1 - other + UNSPOTTED) for own, other in zip(seats, others, strict=True)])


def _viewed(story: Story, turn: Turn) -> Story:
    """Returns the story after the turn's views of its two top cards."""
    for (role, _), view in turn.views.items():
        if role is Role.COMING or (role is Role.UNDER and _left_before_the_top_showed(story, turn, view.track)):
            continue
        other = Role.UNDER if role is Role.TOP else Role.TOP
        of_neighbour = len(story.stack) > 1 and story.stack[-1 - other].views.show_lying(view.track)
        if of_neighbour or (role is Role.TOP and _is_being_lifted(story, view.track)):
            story = story.with_card(role, story.stack[-1 - role].in_spite_of(view))
        elif role < len(story.stack):
            story = story.with_card(role, story.stack[-1 - role].with_view(view))
        else:
            story = story.times(1 - view.trust)
    return story


def _left_before_the_top_showed(story: Story, turn: Turn, track: CardTrack) -> bool:
    """Returns whether that track is the card that this turn lifts, and was last read before the new top card was first.

    The spotter takes it for the card underneath only because it takes the lift for a play, so that says nothing more.
    """
    if not (story.lifted and story.lifted[-1].lifted_by is turn and track in story.lifted[-1].views.tracks):
        return False
    return any(track.seen_at < view.track.born_at for view in turn.views_as(Role.TOP))


def _is_being_lifted(story: Story, track: CardTrack) -> bool:
    """Returns whether that track is the card that was last taken off the top one, which lingers over the pile.

    With two decks the uncovered card can be its twin, so that card must itself have been read as another.
    """
    if not (story.stack and story.lifted):
        return False
    lifted, top = story.lifted[-1], story.stack[-1]
    if not (lifted.t > top.t and lifted.views.show_lying(track)):
        return False
    return bool(top.views.own) and float(top.belief.dot(lifted.belief)) < 1 / 2


def _pruned(stories: Iterable[Story]) -> list[Story]:
    """Returns the likeliest, with those of one plot joined, and with weights that add up to 1."""
    plots: dict[object, Story] = {}
    for story in sorted(stories, key=attrgetter("weight"), reverse=True):
        plot = story.plot
        best = plots.get(plot)
        plots[plot] = story if best is None else Story(best.stack, best.lifted, best.weight + story.weight)
    joined = sorted(plots.values(), key=attrgetter("weight"), reverse=True)
    kept = [story for story in joined[:MOST_STORIES] if story.weight >= LEAST_SHARE * joined[0].weight]
    total = sum(story.weight for story in kept)
    return [Story(story.stack, story.lifted, story.weight / total) for story in kept]


def _is_known(turn: Turn, story: Story) -> bool:
    """Returns whether the story has nothing to learn from the turn's views, as when a card just goes on lying there."""
    for (role, track), view in turn.views.items():
        known = story.stack[-1 - role].views.by_track.get(track) if role < len(story.stack) else None
        if known is None or known.name is not view.name or (known.free < LET_GO_READINGS and view.free):
            return False
        if _log_odds(view.probability) - _log_odds(known.probability) > math.log(ODDS_WORTH_DECODING):
            return False
    return True


def _summary(turn: Turn) -> tuple[list[object], list[float]]:
    """Returns what must be equal for two turns to decode alike, and what must be close, as log odds."""
    keys: list[object] = [turn.spot is None, turn.ripe]
    chances = [turn.missed]
    for key, view in turn.views.items():
        keys.append((key, round(math.log2(view.name.weight)), min(view.free, LET_GO_READINGS)))
        chances.append(view.probability)
    if turn.spot:
        chances += [*turn.spot.acts, *turn.spot.seats]
    return keys, [turn.t / TICK_S / 2, *map(_log_odds, chances)]


def _log_odds(probability: float) -> float:
    """Returns the log odds, which level off where the probability is as good as 0 or 1."""
    return math.log((probability + UNSPOTTED) / (max(1 - probability, 0) + UNSPOTTED))


def _are_alike(odds: Sequence[float], others: Sequence[float]) -> bool:
    return all(abs(one - other) < math.log(ODDS_WORTH_DECODING) for one, other in zip(odds, others, strict=True))
