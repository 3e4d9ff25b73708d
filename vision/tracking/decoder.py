"""Keeps the likeliest stories of one pile, as views of it and visits to it come in."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from heapq import nlargest
from itertools import product
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from vision.tracking.parameters import Parameters
from vision.tracking.paths import KEPT_S
from vision.tracking.stories import Act, Story, StoryModel
from vision.tracking.views import View
from vision.tracking.visits import Visit

MOST_STORIES, LEAST_SHARE = 7, 1e-4  # Of those that are kept.
MOST_TURNS = 8  # So many views can be weighed again. That is done one a frame, unless the queue grows.
MOST_ACTS = 3  # Between one view and the next: a take-back and a race.
NEVER_CAME = 0.01  # A hand that is less likely than this to have come for the pile has only crossed it.
MAY_YET_ACT = 0.1  # The least chance that a hand which is still at the pile has done nothing so far.
SLACK_S = 0.1  # A view and a visit can seem to be in the wrong order by this much.


class _Turn(NamedTuple):
    """A view, the stories up to it, and when the view before it ended."""

    view: View
    before: list[Story]
    since: float


class Decoder:
    """`since` is when the pile was last known to have no face on it."""

    def __init__(self, teller: StoryModel, parameters: Parameters, seats: int, since: float) -> None:
        self._teller, self._tuned, self._anybody, self._since = teller, parameters, np.full(seats, 1 / seats), since
        self._between = self._after = [Story(seen_at=since)]
        self._turns: list[_Turn] = []
        self._queue: list[View] = []
        self._odds: dict[tuple[int, tuple[Act, ...]], float] = {}
        self._visits: dict[int, Visit] = {}
        self.stories: list[tuple[Story, float]] = [(self._after[0], 1.0)]  # With probabilities, the likeliest first.

    def step(self, view: View | None, visits: Mapping[int, Visit]) -> bool:
        """Tells whether the stories have changed. The end of a visit has the views since it began weighed again."""
        if view is None:
            return False
        known, last = self._visits, self._turns[-1].view if self._turns else None
        news = [v for v in visits.values() if v is not known.get(v.id)]
        news = [v for v in news if v.id in known or (v.for_this_pile > NEVER_CAME and v.began >= self._since)]
        since = min((v.began for v in news if v.id not in known or v.ended < known[v.id].ended), default=math.inf)
        known |= {visit.id: visit for visit in news}
        if news:
            self._odds.clear()
        if self._queue and view.id == self._queue[-1].id:
            self._queue[-1] = view
        elif last and view.id == last.id:
            self._turns[-1] = self._turns[-1]._replace(view=view)
        else:
            self._queue.append(view)
        turns = 1 + 2 * len(self._queue) // MOST_TURNS
        if again := [turn for turn in self._turns if turn.view.first + SLACK_S >= since]:
            del self._turns[-len(again) :]
            self._queue[:0], turns = [turn.view for turn in again[1:]], turns - 1
            self._take(again[0])
        elif last and view.id == last.id and view.readings != last.readings:
            self._after = self._viewed(view)
        elif not (news or self._queue):
            return False
        for _ in range(min(turns, len(self._queue))):
            self._take(self._turn_of(self._queue.pop(0)))
        if self._queue:
            return False
        total = sum(weights := [self._weight(story) for story in self._after])
        stories = sorted(zip(self._after, (w / total for w in weights), strict=True), key=itemgetter(1), reverse=True)
        if stories[0][0] is self.stories[0][0] and abs(stories[0][1] - self.stories[0][1]) < 0.01:
            return False
        self.stories = stories
        return True

    def _take(self, turn: _Turn) -> None:
        self._turns = [*self._turns[1 - MOST_TURNS :], turn]
        oldest = self._turns[0]
        acting = {id for story in oldest.before for id in story.acts}
        self._visits = {id: v for id, v in self._visits.items() if v.ended > oldest.since - KEPT_S or id in acting}
        self._odds.clear()
        self._between = self._acted(turn)
        self._after = self._viewed(turn.view)

    def _turn_of(self, view: View) -> _Turn:
        """No more is to be seen of the last view, nor of the visits that were over before it was."""
        if not self._turns:
            return _Turn(view, self._after, -math.inf)
        last = self._turns[-1].view
        over = {id for id, visit in self._visits.items() if visit.ended < last.last - SLACK_S or visit.hand < 0}
        total, stories = sum(map(self._weight, self._after)), []
        for story in self._after:
            odds = math.prod(self._odds_of(id, acts) for id, acts in story.acts.items() if id in over)
            acts = {id: acts for id, acts in story.acts.items() if id not in over}
            seen_at = last.last if story.seen_at >= last.first else story.seen_at
            stories.append(Story(story.stack, story.lifted, story.weight * odds / total, acts, seen_at, story.peeping))
        return _Turn(view, self._joined(stories), last.last)

    def _acted(self, turn: _Turn) -> list[Story]:
        """The stories with whatever the hands may have done before this view."""
        view, stories, since = turn
        seen = [v for v in self._visits.values() if v.hand >= 0 and v.ended >= since - SLACK_S]
        seen = [visit for visit in seen if visit.began <= view.first + SLACK_S]
        unseen = self._unseen_hands(view, min(stories[0].seen_at, view.first), seen)
        self._visits |= {visit.id: visit for visit in unseen}
        fresh = stories
        for _ in range(MOST_ACTS):
            least, options = LEAST_SHARE * max(map(self._weight, stories)), []
            for story, visit in product(fresh, (*seen, *unseen)):
                done = story.acts.get(visit.id, ())
                weight = self._weight(story) / self._odds_of(visit.id, done)
                for act, suits in self._teller.next_acts(story, visit, view):
                    options.append((weight * suits * self._odds_of(visit.id, (*done, act)), story, visit, act, suits))
            best = nlargest(2 * MOST_STORIES, options, key=itemgetter(0))
            fresh = [self._teller.acted(*option[1:]) for option in best if option[0] > least]
            stories = [*stories, *fresh]
        return stories

    def _viewed(self, view: View) -> list[Story]:
        meanings = ((story, self._weight(story), self._teller.meanings(story, view)) for story in self._between)
        options = [(weight * suits, story, depth, suits) for story, weight, each in meanings for depth, suits in each]
        best = nlargest(2 * MOST_STORIES, options, key=itemgetter(0))
        likely = (option for option in best if option[0] >= LEAST_SHARE * best[0][0])
        return self._joined(self._teller.viewed(story, view, depth, suits) for _, story, depth, suits in likely)

    def _unseen_hands(self, view: View, since: float, seen: list[Visit]) -> list[Visit]:
        """A hand that nobody saw is an ordinary hypothesis: one early in the time since the last view, and one late."""
        dark = max(min([view.first, *(visit.began for visit in seen if visit.ended > since)]) - since, 0)
        chance = min(self._tuned.unseen_hand + self._tuned.unseen_hand_per_s * max(dark - SLACK_S / 2, 0), 0.3)
        came = any(visit.ended > since and visit.for_this_pile > MAY_YET_ACT for visit in seen)
        early, chance = (since + dark / 2, chance) if len(self._turns) > 1 else (since, 0.3)
        hand = partial(Visit, seats=self._anybody, began=since, ended=view.first, flip=0.2)
        hands = [hand(id=-2 * view.id - 1, touched=early, left=early, for_this_pile=chance)]
        if not came and len(self._turns) > 1:
            late, chance = max(view.first - SLACK_S, early), max(chance, 10 * self._tuned.unseen_hand)
            hands.append(hand(id=-2 * view.id - 2, touched=late, left=late, for_this_pile=chance))
        return hands

    def _odds_of(self, id: int, acts: tuple[Act, ...]) -> float:
        """That the visit did these things, against nothing."""
        if (id, acts) not in self._odds:
            visit = self._visits[id]
            may_yet_act = visit.hand >= 0 and visit.left > self._turns[-1].view.last - SLACK_S
            nothing = max(self._teller.chance(visit, ()), MAY_YET_ACT * may_yet_act)
            self._odds[id, acts] = self._teller.chance(visit, acts) / nothing if acts else 1.0
        return self._odds[id, acts]

    def _weight(self, story: Story) -> float:
        return story.weight * math.prod(self._odds_of(id, acts) for id, acts in story.acts.items())

    def _joined(self, stories: Iterable[Story]) -> list[Story]:
        plots: dict[object, list[Story]] = {}
        for story in sorted(stories, key=lambda story: -story.weight):
            plots.setdefault(story.plot, []).append(story)
        joined = [replace(same[0], weight=sum(story.weight for story in same)) for same in plots.values()]
        return nlargest(MOST_STORIES, joined, key=self._weight)
