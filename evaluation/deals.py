"""The evaluation's filmed deals. No seed here, and none of these decks, is used in training."""

import hashlib
import math
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from models.debian_decks import HELD_OUT, PicturedDeck, debian_artwork
from referee import game, policy
from referee.calls import Finding
from referee.cards import Seat
from referee.rules import USUAL_SEATS, Rules
from vision import synthetic
from vision.lettering import Lettering
from vision.synthetic.cloths import CLOTHS
from vision.synthetic.decks import Deck, DrawnDeck
from vision.synthetic.film import Film, Look
from vision.synthetic.player import Manners
from vision.synthetic.table import Table
from vision.video import Recorder

FIRST_SEED = 900_000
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
_TWO_DEALS_EVERY = 7


@dataclass(frozen=True)
class Sitting:
    """One recording, of one deal or of two in a row."""

    number: int
    rules: Rules
    deals: int
    manners: dict[Seat, Manners]
    look: Look

    def table(self) -> Table:
        return Table(self.rules, seed=FIRST_SEED + self.number, deals=self.deals, manners=self.manners)

    def truth(self) -> list[Finding]:
        table = self.table()
        table.step(math.inf)
        return table.events

    def filmed(self, cache: Path) -> Path:
        """The video, filmed now unless the cache has it from the same simulator."""
        sources = [
            *sorted(Path(synthetic.__file__).parent.glob("*.py")),
            *map(Path, (game.__file__, policy.__file__, __file__)),
        ]
        version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]
        path = cache / "deals" / f"{self.number}-{self.deals}-{version}.mp4"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            for stale in path.parent.glob(f"{self.number}-{self.deals}-*.mp4"):
                stale.unlink()
            partial = path.with_suffix(".partial.mp4")
            with Recorder(partial, fps=self.look.fps, quality=26) as recorder:
                for frame in Film(self.table(), self.look, seed=FIRST_SEED + self.number, deck=self._deck(cache)):
                    recorder.write(frame)
            partial.replace(path)
        return path

    def _deck(self, cache: Path) -> Deck:
        rng = np.random.default_rng([FIRST_SEED, self.number])
        printed = [*HELD_OUT, Lettering.ENGLISH, Lettering.FRENCH, Lettering.ENGLISH, Lettering.DUTCH]
        choice = printed[self.number % len(printed)]
        if isinstance(choice, Lettering):
            return DrawnDeck(rng, choice)
        return PicturedDeck(rng, debian_artwork(choice, cache))


def sittings(deals: int) -> list[Sitting]:
    chosen: list[Sitting] = []
    while (wanted := deals - sum(sitting.deals for sitting in chosen)) > 0:
        number = len(chosen)
        rng, rules = Random(FIRST_SEED + number), _LAYOUTS[number % len(_LAYOUTS)]
        in_a_row = min(wanted, 2 if number % _TWO_DEALS_EVERY == 2 else 1)
        manners = {seat: _manners(rng, len(rules.seats)) for seat in rules.seats}
        chosen.append(Sitting(number, rules, in_a_row, manners, _look(rng, rules, number)))
    return chosen


def _manners(rng: Random, players: int) -> Manners:
    return Manners(
        policy=rng.choice([policy.any_card, policy.keeps_runs]),
        reaction_s=rng.uniform(0.3, 0.7) * (1 if players == 2 else 1.6),
        reach_s=rng.uniform(0.3, 0.45),
        scatter=rng.uniform(0.07, 0.16),
        lean=rng.uniform(-1, 1) * (4 if players == 2 else 1.5),
        races=rng.uniform(0.2, 0.6),
        throws=rng.choice([0, 0.1, 0.5]),
        plays_over=rng.choice([0, 0, 0.25]),
    )


def _look(rng: Random, rules: Rules, number: int) -> Look:
    height = rng.choice([540, 540, 720])
    roomy = rules.piles == 2 and Seat.SOUTH in rules.seats
    dim = rng.random() < 0.25
    return Look(
        size=(height * 16 // 9, height),
        fps=rng.choice([30, 30, 50, 60]),
        card_px=height * (rng.uniform(0.2, 0.26) if roomy else rng.uniform(0.195, 0.22)),
        cloth=CLOTHS[number % len(CLOTHS)],
        tilt_deg=rng.choice([0, 8, 16, 25]),
        shutter_s=0.008 if dim else rng.choice([0.002, 0.004]),
        blur_px=rng.uniform(0.4, 0.9),
        light=rng.uniform(0.35, 0.55) if dim else rng.uniform(0.8, 1.1),
        flicker=rng.choice([0, 0, 0.06]),
        glare=rng.choice([0, 0, 0, 0.5]),
        noise=rng.uniform(1, 4),
        knock_at=rng.uniform(10, 30) if rng.random() < 0.2 else math.inf,
        lamp_off_at=rng.uniform(10, 30) if not dim and rng.random() < 0.2 else math.inf,
    )
