"""A simulated person: a policy chooses the card, and this decides how the hand delivers it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

from referee.cards import Card
from referee.game import Move
from referee.policy import Policy, keeps_runs
from vision.geometry import Point, point
from vision.synthetic.stage import Arm, Movement, Piece, Stage, carry, pause, reach, together
from vision.synthetic.truth import Truth

NO_TURNING_BACK_S = 0.28
"""A player who is this close to the pile when a rival's card lands puts theirs down anyway."""
CLOSEST_RACE_S = 0.05


@dataclass(frozen=True, kw_only=True)
class Manners:
    """Times in seconds, `scatter` in card lengths, and the rest the chance of it at each opportunity."""

    policy: Policy = keeps_runs
    reaction_s: float = 0.7
    reach_s: float = 0.4
    scatter: float = 0.11
    lean: float = 1.0
    """How far to one side the arm comes from, in card lengths: 4 is a corner."""
    races: float = 0.5
    feints: float = 0.08
    fouls: float = 0.06
    two_cards: float = 0.015
    throws: float = 0.1
    plays_over: float = 0.0
    slaps: float = 1.0


class Player:
    def __init__(self, arm: Arm, manners: Manners, stage: Stage, rng: Random, clock: Callable[[], float]) -> None:
        self.arm, self.manners, self._stage, self._rng, self._clock = arm, manners, stage, rng, clock
        self.aim: tuple[int, float] | None = None
        """The pile that the hand is bound for, and when it will get there."""
        self.busy = False
        self.leaves_until = 0.0
        """Until when a rejected card of theirs is left lying."""

    def play(self, truth: Truth, rivals: list["Player"], may_play: Callable[[], bool]) -> Movement:
        """Plays until somebody has won and none of its own cards has to go back."""
        wait = self._reaction()
        while truth.winner is None or self._own_foul(truth) is not None:
            racing = self._rng.random() < self.manners.races
            until = self._clock() + wait
            while self._clock() < until and not (racing and any(rival.aim for rival in rivals)):
                yield from pause(0.04)
            yield from pause(self._rng.uniform(0.02, 0.15))
            self.busy, wait = True, self._reaction()
            if (pile := self._own_foul(truth)) is not None:
                if truth.winner or self._clock() > self.leaves_until:
                    yield from self._take_back(truth, pile, rivals)
            elif truth.winner is None and may_play() and (choice := self._choose(truth, rivals)):
                yield from self._deliver(truth, *choice, rivals)
                if truth.piles[choice[0]][-1].seat is self.arm.seat and self._rng.random() < 0.5:
                    wait = 0.0  # The next card of a run is ready in the hand.
            self.busy = False
        if truth.winner is self.arm.seat and self._rng.random() < self.manners.slaps:
            yield from self._slap(truth)

    def withdraw(self) -> Movement:
        moves = [carry(p, replace(p, place=self.arm.rest, height=1), self.manners.reach_s) for p in self.arm.holding]
        yield from together(reach(self.arm, self.arm.grip(self.arm.rest), self.manners.reach_s), *moves)
        self.arm.holding = []

    def landing_place(self, pile: int) -> Piece:
        scatter = self.manners.scatter
        offset = point(*(max(-0.3, min(0.3, self._rng.gauss(0, scatter))) for _ in range(2)))
        return Piece(None, self._stage.piles[pile] + offset, self._stage.angle + self._rng.gauss(0, 2.6 * scatter))

    def _reaction(self) -> float:
        return self.manners.reaction_s * self._rng.lognormvariate(0, 0.4)

    def _own_foul(self, truth: Truth) -> int | None:
        tops = (truth.to_go_back(pile) for pile in range(len(truth.piles)))
        return next((pile for pile, top in enumerate(tops) if top and top.seat is self.arm.seat), None)

    def _choose(self, truth: Truth, rivals: list["Player"]) -> tuple[int, list[Card]] | None:
        view, rng = truth.game.view(self.arm.seat), self._rng
        move = self.manners.policy(view, rng)
        if move is None:
            return None
        contested = [m for m in view.moves for rival in rivals if rival.aim and rival.aim[0] == m.pile]
        if contested and rng.random() < self.manners.races:
            move = contested[0]
        if foul := truth.to_go_back(move.pile):
            owner = next(rival for rival in rivals if rival.arm.seat is foul.seat)
            if self._clock() + 1 > owner.leaves_until:
                return None
        others = list(view.hand)
        others.remove(move.card)
        followers = [card for card in others if view.rules.fits(card, move.card)]
        misfits = [card for card in others if Move(card, move.pile) not in view.moves]
        if followers and len(others) > 1 and rng.random() < self.manners.two_cards:
            return move.pile, [move.card, followers[0]]
        if misfits and rng.random() < self.manners.fouls:
            return move.pile, [rng.choice(misfits)]
        return move.pile, [move.card]

    def _deliver(self, truth: Truth, pile: int, cards: list[Card], rivals: list["Player"]) -> Movement:
        arm, rng, set_off = self.arm, self._rng, self._clock()
        seconds = self.manners.reach_s * rng.uniform(0.85, 1.2)
        ahead = [rival.aim[1] for rival in rivals if rival.aim and rival.aim[0] == pile]
        seconds = max([seconds, *(due - set_off + CLOSEST_RACE_S for due in ahead)])
        too_far_behind = any(set_off + seconds - due > NO_TURNING_BACK_S for due in ahead)
        final = self.landing_place(pile)
        back = arm.towards_elbow(final.place)
        self._stage.raise_arm(arm)
        arm.holding = [Piece(card, arm.rest, math.atan2(back[1], back[0]) - math.pi / 2, 1) for card in cards]
        for piece in arm.holding:
            piece.angle += round((final.angle - piece.angle) / math.pi) * math.pi
        depth = rng.uniform(0.08, 0.38)
        if too_far_behind or rng.random() < self.manners.feints:
            hover = replace(final, place=final.place + back * rng.uniform(0.3, 0.9), height=rng.uniform(0.5, 0.9))
            yield from self._bring(hover, seconds, depth)
            waver = replace(hover, place=hover.place + point(rng.gauss(0, 0.04), rng.gauss(0, 0.04)))
            yield from self._bring(waver, rng.uniform(0.05, 0.35), depth)
            yield from self.withdraw()
            return
        thrown = rng.random() < self.manners.throws
        self.aim = (pile, set_off + seconds)
        yield from self._bring(replace(final, place=final.place + back * 0.3 * thrown), seconds, depth)
        pieces = arm.holding
        self._stage.put_down(arm)
        self.aim = None
        ruling = truth.play(arm.seat, pile, pieces, t=self._clock(), set_off=set_off)
        left_lying = len(cards) == 1 and truth.game.left[arm.seat] and rng.random() < self.manners.plays_over
        if ruling.rejects:
            self.leaves_until = self._clock() + (3.0 if left_lying else 0.4)
        if thrown:
            slides = [carry(p, replace(p, place=p.place - back * 0.3), 0.16, coasting=True) for p in pieces]
            yield from together(self.withdraw(), *slides)
        else:
            yield from pause(rng.uniform(0.02, 0.12))
            yield from self.withdraw()

    def _bring(self, to: Piece, seconds: float, depth: float) -> Movement:
        """A second card is fanned a little to the side of the first."""
        fan = point(math.cos(to.angle), math.sin(to.angle)) * 0.25
        moves = [
            carry(piece, replace(to, place=to.place - fan * behind), seconds)
            for behind, piece in enumerate(reversed(self.arm.holding))
        ]
        yield from together(reach(self.arm, self.arm.grip(to.place, depth), seconds), *moves)

    def _take_back(self, truth: Truth, pile: int, rivals: list["Player"]) -> Movement:
        top = truth.piles[pile][-1]
        self._stage.raise_arm(self.arm)
        yield from reach(self.arm, self.arm.grip(top.piece.place, 0.12), self.manners.reach_s)
        yield from pause(self._rng.uniform(0.08, 0.2))
        if truth.piles[pile][-1] is top and not any(rival.aim and rival.aim[0] == pile for rival in rivals):
            for piece in truth.take_back(self.arm.seat, pile, self._clock()):
                self._stage.pick_up(self.arm, piece)
        yield from self.withdraw()

    def _slap(self, truth: Truth) -> Movement:
        middle: Point = sum(self._stage.piles, point(0, 0)) / len(self._stage.piles)
        self._stage.raise_arm(self.arm)
        self.arm.flat = True
        yield from reach(self.arm, self.arm.grip(middle + self._rng.gauss(0, 0.2), -0.8), self.manners.reach_s * 0.7)
        truth.slap(self.arm.seat, self._clock())
        yield from pause(self._rng.uniform(0.25, 0.6))
        yield from self.withdraw()
        self.arm.flat = False
