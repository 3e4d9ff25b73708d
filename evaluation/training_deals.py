"""The simulated deals that the tracker learns from: short, brisk, and as unlike each other as can be.

They share no seed with the evaluation's deals, and use none of its held-out decks.
"""

import math
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from random import Random

import cv2
import numpy as np
from numpy.random import Generator

from models.training.pictures.art_library import real_hand
from models.training.pictures.debian_decks import FOR_TRAINING, PicturedDeck, debian_artwork, scanned_artwork
from referee.cards import Seat
from referee.deal.calls import Event, Finding
from referee.play import policy
from referee.rules import USUAL_SEATS, Rules
from speedref.simulator.art.backs import any_back
from speedref.simulator.art.canvas import Sprite
from speedref.simulator.art.cloths import CLOTHS
from speedref.simulator.art.decks import Deck, DrawnDeck
from speedref.simulator.art.hand_sprites import drawn_hand
from speedref.simulator.art.mats import MATS
from speedref.simulator.art.novelty import NoveltyDeck
from speedref.simulator.chance import pick
from speedref.simulator.filming.film import Film
from speedref.simulator.filming.limbs import Sleeve
from speedref.simulator.filming.look import Look
from speedref.simulator.players.grips import Grip
from speedref.simulator.players.manners import Manners
from speedref.simulator.players.simulated_table import SimulatedTable
from speedref.simulator.players.stage import Arrangement
from vision.geometry import Image

FIRST_SEED = 2_000_000
"""Far above the seeds of `evaluation.deals`."""
SEATINGS = (
    USUAL_SEATS[:2],
    USUAL_SEATS[:2],
    USUAL_SEATS[:3],
    USUAL_SEATS[:2],
    USUAL_SEATS[:2],
    USUAL_SEATS,
    USUAL_SEATS[:2],
    (Seat.WEST, Seat.EAST),
    USUAL_SEATS[:2],
    USUAL_SEATS[:3],
    USUAL_SEATS[:2],
    USUAL_SEATS[:2],
    USUAL_SEATS,
)
"""The deals take these in turn, so that any first few of them are a fair sample."""
LEAST_PLAYS_A_SECOND = 0.9
"""A game with fewer is mostly stalls. It would cost much to film and teach little, so another is shuffled."""
MOST_SHUFFLES = 4
"""After so many slow games one is filmed anyway, since slow players must be learnt too."""
PICTURE = (6.4, 4.8)
"""The width and height of the table that is filmed, in card lengths: what the observer looks at for two piles."""
_FAVOURITE_GRIPS = {Grip.SIDE: 4, Grip.PINCH: 2, Grip.PALM: 2, Grip.FINGERTIPS: 2, Grip.SNAP: 1}
"""Each with its weight. The side pinch is the likeliest to be given to the wrong seat."""
_RATES = {30: 40, 25: 2, 20: 2, 15: 3, 60: 1}
"""Frames a second, each with its weight."""


@dataclass(frozen=True)
class TrainingDeal:
    """One deal: who plays it, how, and before what camera."""

    seed: int
    rules: Rules
    manners: dict[Seat, Manners]
    layout: Arrangement
    look: Look

    def table(self) -> SimulatedTable:
        """The table, before anything has happened at it."""
        return SimulatedTable(self.rules, seed=self.seed, manners=self.manners, layout=self.layout)

    def truth(self) -> list[Finding]:
        """All that happens in the deal."""
        table = self.table()
        table.step(math.inf)
        return table.events

    def film(self, art: Path | None, cache: Path) -> Film:
        """Its film. `art` may hold photographs in decks/, hands/ and tables/."""
        rng = np.random.default_rng([self.seed, 1])
        deck, table_top = _deck(rng, art, cache), _table_top(rng, art)
        hands = _hands(rng, art, len(self.rules.seats))
        return Film(self.table(), self.look, seed=self.seed, deck=deck, table_top=table_top, hands=hands)


def training_deal(number: int) -> TrainingDeal:
    """The deal with this number, counting from 0."""
    rng, seats = Random(FIRST_SEED + number), SEATINGS[number % len(SEATINGS)]
    rules = Rules(seats=seats, cards_each=rng.randint(12, 18) if len(seats) == 2 else rng.randint(7, 11))
    scatter, tangled = rng.choice([0.02, 0.03, 0.04, 0.06, 0.09, 0.13]), rng.random() < 0.65
    manners = {seat: _manners(rng, rules, seat, scatter, tangled=tangled) for seat in seats}
    deal = TrainingDeal(0, rules, manners, _layout(rng, rules, scatter), _look(rng, rules))
    for shuffles in count(1):
        deal = replace(deal, seed=FIRST_SEED + number * MOST_SHUFFLES + shuffles)
        truth = deal.truth()
        plays = sum(true.event is Event.PLAY for true in truth)
        if plays / truth[-1].t >= LEAST_PLAYS_A_SECOND or shuffles == MOST_SHUFFLES:
            break
    return deal


def _manners(rng: Random, rules: Rules, seat: Seat, scatter: float, *, tangled: bool) -> Manners:
    """One person. At a `tangled` table, arms come from the side and reach across each other."""
    pair, sideways = len(rules.seats) == 2, seat in (Seat.WEST, Seat.EAST)
    calm = 1 if pair else 0.5
    widest_lean = (10.0 if tangled else 4.0) if pair else (4.5 if tangled else 2.0)
    fan_gap = rng.uniform(0.55, 1.5) + (0.6 if sideways and not pair else 0)
    flip_s = rng.uniform(0.15, 0.4)
    return Manners(
        policy=rng.choice([policy.any_card, policy.keeps_runs]),
        luck=rng.uniform(0.4, 0.9) * calm,
        reaction_s=rng.uniform(0.25, 0.65) * (1 if pair else 1.5),
        reach_s=rng.uniform(0.2, 0.45),
        hurried_reach_s=rng.uniform(0.12, 0.24),
        hurried_return_s=rng.uniform(0.1, 0.2),
        scatter=scatter * rng.uniform(0.8, 1.2),
        lean=rng.uniform(0.3 if tangled else 0.05, 1) * widest_lean * (1 if rng.random() < 0.85 else -1),
        curve=rng.choice([0, rng.uniform(0.1, 0.4), rng.uniform(0.1, 0.4)]),
        fan_gap=fan_gap if rng.random() < (0.9 if tangled else 0.55) else None,
        grip=rng.choices(list(_FAVOURITE_GRIPS), list(_FAVOURITE_GRIPS.values()))[0],
        other_grips=rng.uniform(0.05, 0.4),
        throws=rng.choice([0, 0.1, 0.4]) if scatter > 0.04 else 0,
        presses=rng.uniform(0, 0.8),
        press_s=(0.05, rng.choice([0.2, 0.3, 0.9])),
        waits=rng.uniform(0.15, 0.55) if tangled else rng.uniform(0, 0.15),
        wait_s=(0.08, rng.choice([0.35, 0.5, 0.7, 1.8])),
        feints=rng.uniform(0.03, 0.14),
        draws=rng.choice([0, 0, 0.3]),
        races=rng.uniform(0.15, 0.6),
        race_s=(rng.uniform(0.02, 0.1), rng.uniform(0.25, 0.45)),
        joins=rng.uniform(0.4, 0.9) * calm if tangled else rng.uniform(0, 0.2),
        crosses=rng.uniform(0.5, 1) if tangled else 0,
        follow_ups=rng.uniform(0.1, 0.5) * calm,
        pounces=rng.uniform(0.2, 0.9) * calm,
        fouls=rng.uniform(0.04, 0.15),
        two_cards=0.02,
        plays_over=rng.choice([0, 0, 0, 0.25]),
        snatches=rng.choice([0, 0.3, 0.7]),
        rests=rng.choice([0, 0.06, 0.15]) * calm,
        rest_s=(0.0, rng.choice([0.3, 1.0, 2.5])),
        squares=rng.choice([0, 0.03, 0.08]) * calm,
        stall_s=(0.3, rng.choice([1.0, 1.5, 2.6])),
        flip_s=(flip_s, flip_s + 0.15),
        flip_lag_s=rng.choice([0, 0.15, 0.6]),
        flip_cover=rng.uniform(0, 0.6),
        flips_alone=rng.choice([0, 0, 0, 0.2]) if pair else 0,
        slaps=0.85,
        shows=0.15 * calm,
    )


def _layout(rng: Random, rules: Rules, scatter: float) -> Arrangement:
    """A random way to set the cards out. Untidy piles may touch, but never so that one buries the other."""
    if rules.piles == 4:
        return Arrangement(spread=rng.uniform(0.9, 1.1))
    closest = 0.72 + scatter / 2 + (0 if Seat.SOUTH in rules.seats else 0.13)
    return Arrangement(
        spread=closest + (1.25 - closest) * rng.random() ** 2,
        spares_out=rng.uniform(-0.3, 0.15) if rng.random() < 0.75 else rng.choice([rng.uniform(0.1, 1), 4.0]),
        stock_gap=rng.uniform(0.15, 1.2) if rng.random() < 0.8 else None,
        stock_aside=rng.choice([-1, 1, 1]) * rng.uniform(1.4, 2.1),
    )


def _look(rng: Random, rules: Rules) -> Look:
    """A small picture, since the cost of a deal goes with its pixels."""
    card_px = rng.uniform(74, 100)
    height = PICTURE[1] * (rng.uniform(0.92, 1.05) if rules.piles == 2 else rng.uniform(1.0, 1.12))
    [fps] = rng.choices(list(_RATES), list(_RATES.values()))
    dim, hard_shadows = rng.random() < 0.25, rng.random() < 0.3
    shutter_s = 1 / rng.choice([30, 40, 50, 60] if dim else [50, 60, 100, 120, 250])
    return Look(
        size=(round(PICTURE[0] * card_px / 2) * 2, round(height * card_px / 2) * 2),
        fps=fps,
        card_px=card_px,
        tilt_deg=rng.choice([0, 0, 8, 16, 25, 38]),
        off_centre=(rng.uniform(-0.25, 0.25), rng.uniform(-0.15, 0.15)),
        turn_deg=rng.gauss(0, 5),
        shutter_s=min(shutter_s, 0.9 / fps),
        blur_px=rng.choice([0, 0, rng.uniform(0.4, 1.0)]),
        noise=rng.choice([0, rng.uniform(1, 4)]),
        auto_exposure=rng.choice([0, 0, 0.5, 0.9]),
        compression=rng.randint(27, 37) if rng.random() < 0.25 else None,
        cloth=rng.choice(MATS) if rng.random() < 0.08 else rng.choice([*CLOTHS, "felt", "wood", "plain"]),
        light=rng.uniform(0.35, 0.6) if dim else rng.uniform(0.75, 1.15),
        flicker=rng.choice([0, 0, 0, 0.06]),
        glare=0.5 if rng.random() < 0.1 else 0,
        shadow_darkness=rng.uniform(0.4, 0.6) if hard_shadows else rng.uniform(0.1, 0.4),
        shadow_length=rng.uniform(0.25, 0.6) if hard_shadows else rng.uniform(0.05, 0.35),
        shadow_softness=rng.uniform(0.005, 0.025) if hard_shadows else rng.uniform(0.04, 0.14),
        jointed=True,
        sleeves=tuple(rng.choices(list(Sleeve), weights=(5, 3, 2), k=len(rules.seats))),
    )


def _photographs(art: Path | None, folder: str) -> list[Path]:
    return sorted((art / folder).glob("*")) if art else []


def _deck(rng: Generator, art: Path | None, cache: Path) -> Deck:
    """A scanned, a Debian, a drawn or a novelty deck. The last are hard to read, as a real deck can be."""
    kind, scans = rng.random(), _photographs(art, "decks")
    deck: Deck
    if kind < 0.3 and scans:
        deck = PicturedDeck(rng, scanned_artwork(pick(rng, scans)))
    elif kind < 0.65:
        deck = PicturedDeck(rng, debian_artwork(pick(rng, list(FOR_TRAINING)), cache))
    else:
        deck = DrawnDeck(rng) if kind < 0.94 else NoveltyDeck(rng)
    if rng.random() < 0.5:
        deck.print_back(any_back(rng))
    return deck


def _table_top(rng: Generator, art: Path | None) -> Image | None:
    """A photograph of a table, or None for the look's own cloth."""
    tables = _photographs(art, "tables")
    return cv2.imread(str(pick(rng, tables))) if tables and rng.random() < 0.2 else None


def _hands(rng: Generator, art: Path | None, players: int) -> list[Sprite]:
    """A cut-out arm for each player, or none for jointed arms."""
    kind, photographs = rng.random(), _photographs(art, "hands")
    if kind < 0.5 and photographs:
        return [real_hand(rng, pick(rng, photographs)) for _ in range(players)]
    return [drawn_hand(rng) for _ in range(players)] if kind > 0.93 else []
