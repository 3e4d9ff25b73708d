"""The evaluation's filmed deals. No seed here, and none of these decks, is used in training.

There are three sets: the usual deals, fresh ones of the same kind that nobody studies, and hard ones.
"""

import hashlib
import math
import os
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from random import Random

import numpy as np

from models.training.pictures.debian_decks import HELD_OUT, PicturedDeck, debian_artwork
from referee.cards import Seat
from referee.deal.calls import Event, Finding
from referee.play import policy
from referee.rules import USUAL_SEATS, Rules
from speedref.simulator.art.backs import any_back
from speedref.simulator.art.cloths import CLOTHS
from speedref.simulator.art.decks import Deck, DrawnDeck
from speedref.simulator.art.mats import MATS
from speedref.simulator.filming.film import Film
from speedref.simulator.filming.limbs import Sleeve
from speedref.simulator.filming.look import Look
from speedref.simulator.filming.mishaps import CameraMove, Freeze
from speedref.simulator.players.grips import Grip
from speedref.simulator.players.manners import Manners
from speedref.simulator.players.simulated_table import SimulatedTable
from speedref.simulator.players.stage import Arrangement
from vision.detect.lettering import Lettering
from vision.media.video import Recorder

FIRST_SEED = 900_000
"""The seed of scenario 0. The rest follow by their numbers."""
SET_SIZE = 50_400
"""How many numbers a set of scenarios has to itself. Every cycle below starts afresh at each multiple of it."""
FRESH = 2 * SET_SIZE
"""The number of the first fresh scenario."""
HARD = 3 * SET_SIZE
"""The number of the first hard scenario."""
QUALITY = 26
"""The H.264 rate factor of the films: about that of a webcam."""
SAMPLE_FRAMES = 4
"""How many of a film's frames go into its name, to tell whether the simulator would still film it the same."""
_LAYOUTS = (
    Rules(),
    Rules(seats=(Seat.WEST, Seat.EAST)),
    Rules(cards_each=15),
    Rules(seats=USUAL_SEATS),
    Rules(),
    Rules(seats=USUAL_SEATS[:3]),
    Rules(),
    Rules(cards_each=15, seats=(Seat.WEST, Seat.EAST)),
    Rules(),
)
"""The scenarios take these in turn."""
_TWO_DEALS_EVERY = 7
"""One scenario in so many is of two deals in a row."""
_RATES = {4: 60, 10: 60, 15: 90, 21: 60}
"""Frames a second, by a scenario's place in its set. The others have 30."""
_FAVOURITE_GRIPS = (Grip.PINCH, Grip.PINCH, Grip.PALM, Grip.PALM, Grip.SNAP, Grip.FINGERTIPS)
"""Each player has one of these. The commonest are listed twice."""
_DRAWN = (Lettering.ENGLISH, Lettering.FRENCH, Lettering.ENGLISH, Lettering.DUTCH)
"""The letterings of the drawn decks, which take turns with as many of Debian's."""


class Hardship(StrEnum):
    """What a hard scenario adds to an ordinary deal for two."""

    CROSSED = "crossed reaches"
    """Both players reach at once for the far pile, pinching the card at its side, and cards wait at the edge."""
    ORNATE = "ornate backs"
    """Ornate or pictorial backs on a patterned mat, heavily compressed, with the stocks close to the piles."""
    DEALT_BY_HAND = "dealing by hand"
    """Two deals, with a card shown after each, and the gathering, shuffling and dealing in view."""
    KNOCKED = "a knocked camera"
    ZOOMED = "a zoomed camera"
    TURNED_OVER = "a picture turned over"
    FROZEN = "a frozen picture"


@dataclass(frozen=True)
class Scenario:
    """One recording, of one deal or of two in a row."""

    number: int
    rules: Rules
    deals: int
    manners: dict[Seat, Manners]
    look: Look
    layout: Arrangement
    hardship: Hardship | None = None

    @property
    def group(self) -> str:
        """The heading under which its figures are added up with those of others like it."""
        return self.hardship or ("two players" if self.rules.piles == 2 else "three or four players")

    def table(self) -> SimulatedTable:
        """The table, before anything has happened at it."""
        seed = FIRST_SEED + self.number
        return SimulatedTable(self.rules, seed=seed, deals=self.deals, manners=self.manners, layout=self.layout)

    def truth(self) -> list[Finding]:
        """All that happens in the recording."""
        table = self.table()
        table.step(math.inf)
        return table.events

    def filmed(self, cache: Path) -> Path:
        """The video, filmed now unless the cache has it as the simulator would film it today."""
        deck = self._deck(cache)
        path = cache / "deals" / f"{self.number}-{self.deals}-{self._fingerprint(deck)}.mp4"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            for stale in path.parent.glob(f"{self.number}-{self.deals}-*.mp4"):
                stale.unlink()
            partial = path.with_name(f"partial-{os.getpid()}-{path.name}")
            with Recorder(partial, fps=self.look.fps, quality=QUALITY) as recorder:
                for frame in self._film(deck):
                    recorder.write(frame)
            partial.replace(path)
        return path

    def _film(self, deck: Deck) -> Film:
        return Film(self.table(), self.look, seed=FIRST_SEED + self.number, deck=deck)

    def _fingerprint(self, deck: Deck) -> str:
        """A digest of the whole game, the look and a few frames. An edit that changes none of them keeps the film."""
        truth, film = self.truth(), self._film(deck)
        game = [f"{true.t:.3f} {true.event} {true.pile} {true.seat} {true.card}" for true in truth]
        digest = hashlib.sha256(repr((game, self.look, QUALITY)).encode())
        landings = [true.t for true in truth if true.event is Event.PLAY]
        for t in np.quantile(landings, np.linspace(0, 1, SAMPLE_FRAMES), method="nearest"):
            digest.update(film.frame(float(t) - 0.1).image.tobytes())  # While the card and the hand still move.
        return digest.hexdigest()[:8]

    def _deck(self, cache: Path) -> Deck:
        rng = np.random.default_rng([FIRST_SEED, self.number])
        printed = [*HELD_OUT, *_DRAWN]
        choice = printed[self.number % len(printed)]
        if isinstance(choice, Lettering):
            deck: Deck = DrawnDeck(rng, choice)
        else:
            deck = PicturedDeck(rng, debian_artwork(choice, cache))
        if self.hardship is Hardship.ORNATE:
            deck.print_back(any_back(rng))
        return deck


def scenarios(deals: int, *, first: int = 0) -> list[Scenario]:
    """Scenarios with this many deals between them, numbered from `first`."""
    chosen: list[Scenario] = []
    while (wanted := deals - sum(scenario.deals for scenario in chosen)) > 0:
        number = first + len(chosen)
        rng, rules = Random(FIRST_SEED + number), _LAYOUTS[number % len(_LAYOUTS)]
        in_a_row = min(wanted, 2 if number % _TWO_DEALS_EVERY == 2 else 1)
        scatter = rng.choice([0.02, 0.03, 0.05, 0.09, 0.13])
        manners = {seat: _manners(rng, rules, seat, scatter) for seat in rules.seats}
        look = _lit(rng, _framed(rng, rules, number))
        chosen.append(Scenario(number, rules, in_a_row, manners, look, _layout(rng, rules, scatter)))
    return chosen


def fresh_scenarios(*, for_two: int = 8, for_more: int = 3) -> list[Scenario]:
    """So many deals for two, and for three or four, of the usual kind. Report on these, and never study them."""
    chosen = []
    for piles, deals in ((2, for_two), (4, for_more)):
        for scenario in scenarios(len(_LAYOUTS) * deals, first=FRESH):
            if scenario.rules.piles == piles and deals:
                chosen.append(replace(scenario, deals=min(scenario.deals, deals)))
                deals -= chosen[-1].deals
    return chosen


def hard_scenarios(each: int = 2) -> list[Scenario]:
    """So many scenarios with each hardship. They take the hardships in turn."""
    usual = scenarios(len(_LAYOUTS) * len(Hardship) * each, first=HARD)
    facing = (replace(one, deals=1) for one in usual if one.rules.seats == USUAL_SEATS[:2] and one.look.fps == 30)
    return [_made_hard(one, hardship) for one, hardship in zip(facing, [*Hardship] * each, strict=False)]


def _made_hard(usual: Scenario, hardship: Hardship) -> Scenario:
    rng = Random(f"hardship {usual.number}")
    manners, look, layout, deals = usual.manners, replace(usual.look, knock_at=math.inf), usual.layout, 1
    at = rng.uniform(8, 20)
    match hardship:
        case Hardship.CROSSED:
            manners = {seat: _crossing(rng, own) for seat, own in manners.items()}
            layout = Arrangement(spread=rng.uniform(0.76, 0.9), spares_out=-0.15, stock_gap=0.6)
        case Hardship.ORNATE:
            look = replace(look, card_px=rng.uniform(90, 130), cloth=rng.choice(MATS), compression=34)
            layout = replace(layout, spares_out=-0.15, stock_gap=0.2, stock_aside=rng.choice([-1.9, 1.5]))
        case Hardship.DEALT_BY_HAND:
            manners = {seat: replace(own, deals_by_hand=True, shows=1) for seat, own in manners.items()}
            layout, deals = replace(layout, spares_out=0, already_dealt=False), 2
        case Hardship.KNOCKED:
            shift = rng.choice([-1, 1]) * rng.uniform(0.7, 1.1), rng.uniform(-0.4, 0.4)
            look = replace(look, moves=(CameraMove(at, 0.12, shift, turn_deg=rng.uniform(-8, 8)),))
        case Hardship.ZOOMED:
            look = replace(look, moves=(CameraMove(at, rng.choice([0, 0.5]), zoom=rng.choice([0.8, 1.35])),))
        case Hardship.TURNED_OVER:
            look = replace(look, moves=(CameraMove(at, turn_deg=180),))
        case Hardship.FROZEN:
            look = replace(look, freezes=(Freeze(at, rng.uniform(1.5, 4)),))
    return Scenario(usual.number, usual.rules, deals, manners, look, layout, hardship)


def _crossing(rng: Random, manners: Manners) -> Manners:
    """The same person, playing flat out with a right arm that comes from well to the side."""
    return replace(
        manners,
        luck=0.6,
        reaction_s=rng.uniform(0.35, 0.55),
        scatter=0.03,
        lean=rng.uniform(4.5, 9),
        fan_gap=rng.uniform(0.7, 1.1),
        grip=Grip.SIDE,
        other_grips=0.1,
        throws=0,
        waits=0.4,
        joins=0.85,
        crosses=0.9,
    )


def _manners(rng: Random, rules: Rules, seat: Seat, scatter: float) -> Manners:
    """One person. Those at a table keep their piles about as neat as each other."""
    pair, sideways = len(rules.seats) == 2, seat in (Seat.WEST, Seat.EAST)
    widest_lean = (2.8 if sideways else 4.0) if pair else 1.8
    fan_gap = rng.uniform(0.9, 1.5) + (0.6 if sideways and not pair else 0)  # Clear of the spare piles.
    return Manners(
        policy=rng.choice([policy.any_card, policy.keeps_runs]),
        reaction_s=rng.uniform(0.35, 0.75) * (1 if pair else 1.6),
        reach_s=rng.uniform(0.28, 0.42),
        scatter=scatter * rng.uniform(0.8, 1.2),
        lean=rng.uniform(0.35, 1) * widest_lean * (1 if rng.random() < 0.8 else -1),
        races=rng.uniform(0.1, 0.45),
        throws=rng.choice([0, 0.1, 0.4]) if scatter > 0.04 else 0,
        plays_over=rng.choice([0, 0, 0.25]),
        grip=rng.choice(_FAVOURITE_GRIPS),
        other_grips=rng.uniform(0.1, 0.45),
        presses=rng.uniform(0.2, 0.9),
        flip_cover=rng.uniform(0, 0.45),
        curve=rng.uniform(0.1, 0.4),
        fan_gap=fan_gap if rng.random() < 0.85 else None,
        rests=rng.choice([0, 0.05, 0.12]) / (1 if pair else 2),
        squares=rng.choice([0, 0.03, 0.06]) / (1 if pair else 2),
        pounces=rng.uniform(0.2, 0.9) / (1 if pair else 2),
        follow_ups=rng.uniform(0.1, 0.5) / (1 if pair else 2),
        snatches=rng.choice([0.1, 0.4, 0.8]),
    )


def _layout(rng: Random, rules: Rules, scatter: float) -> Arrangement:
    """A random way to set the cards out. Untidy piles may touch, but never so that one buries the other."""
    if rules.piles == 4:
        return Arrangement(spread=rng.uniform(0.92, 1.05))
    closest = 0.78 + scatter / 2 + (0 if Seat.SOUTH in rules.seats else 0.07)
    return Arrangement(
        spread=rng.uniform(closest, 1.2) if rng.random() < 0.5 else closest,
        spares_out=rng.choice([rng.uniform(-0.25, 0.1), rng.uniform(-0.25, 0.1), rng.uniform(0.1, 1), 4.0]),
        stock_gap=rng.uniform(0.5, 1.3) if rng.random() < 0.8 else None,
    )


def _framed(rng: Random, rules: Rules, number: int) -> Look:
    """Where the camera is, and what is in front of it."""
    roomy = rules.piles == 2 and Seat.SOUTH in rules.seats
    return Look(
        size=(960, 540),
        fps=_RATES.get(number % SET_SIZE, 30),
        card_px=rng.uniform(100, 132 if roomy else 112),
        cloth=CLOTHS[number % len(CLOTHS)],
        tilt_deg=rng.choice([0, 8, 16, 25]),
        off_centre=(rng.uniform(-0.7, 0.7), rng.uniform(-1, 1) * (0.35 if roomy else 0.15)),
        turn_deg=rng.uniform(-8, 8),
        jointed=True,
        sleeves=tuple(rng.choices(list(Sleeve), weights=(5, 3, 2), k=len(rules.seats))),
        knock_at=rng.uniform(10, 30) if rng.random() < 0.2 else math.inf,
    )


def _lit(rng: Random, look: Look) -> Look:
    """The same scene under some lamp, and with some camera's way of exposing it."""
    dim, hard_shadows = rng.random() < 0.25, rng.random() < 0.35
    shutter_s = 1 / rng.choice([40, 50, 60] if dim else [60, 100, 120, 250])
    return replace(
        look,
        shutter_s=min(shutter_s, 0.75 / look.fps),
        blur_px=rng.uniform(0.4, 0.9),
        light=rng.uniform(0.4, 0.6) if dim else rng.uniform(0.8, 1.1),
        flicker=rng.choice([0, 0, 0.06]),
        glare=rng.choice([0, 0, 0, 0.5]),
        noise=rng.uniform(1, 4),
        auto_exposure=rng.choice([0, 0.4, 0.6, 0.9]),
        shadow_darkness=rng.uniform(0.4, 0.6) if hard_shadows else rng.uniform(0.2, 0.4),
        shadow_length=rng.uniform(0.25, 0.6) if hard_shadows else rng.uniform(0.08, 0.35),
        shadow_softness=rng.uniform(0.005, 0.025) if hard_shadows else rng.uniform(0.06, 0.16),
        lamp_off_at=rng.uniform(10, 30) if not dim and rng.random() < 0.2 else math.inf,
    )
