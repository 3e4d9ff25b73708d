"""Novelty decks, jokers and faces with no name, drawn from seeds that training never uses."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from evaluation.scoring import scored
from referee.cards import DECK, JOKER, Card
from referee.rules import Rules
from speedref.refereeing.recording import RecordingPipeline
from speedref.simulator.art.canvas import lay
from speedref.simulator.art.cloths import cloth
from speedref.simulator.art.decks import DrawnDeck
from speedref.simulator.art.face_materials import FaceMaterials
from speedref.simulator.art.jokers import joker_face, strange_face
from speedref.simulator.art.novelty import NoveltyDeck
from speedref.simulator.filming.film import Film
from tests.helpers.pictures.filming import Shoot
from tests.helpers.pictures.photos import SHADOW, letters
from vision.detect.lettering import INDICES
from vision.detect.photo import read_photo
from vision.detect.reader import Reading
from vision.geometry import point, rectangle
from vision.observing.memory import DeckMemory

FIRST_SEED = 700_000


def outcomes(networks, drawn, count=50):
    """`drawn(rng)` gives a sprite and the card that it is."""
    tally = Counter()
    for rng in map(np.random.default_rng, range(FIRST_SEED, FIRST_SEED + count)):
        (sprite, true), image = drawn(rng), cloth(rng, "wood", (300, 300))
        lay(image, sprite, rectangle(point(150, 150), 126, 180, rng.uniform(0, 6)), shadow=SHADOW)
        ranks = [seen.card.rank for seen in read_photo(image, *networks) if seen.card]
        tally["unnamed" if not ranks else "right" if true and ranks == [true.rank] else "misnamed"] += 1
    return tally


def test_novelty_faces_are_mostly_named_and_seldom_wrongly(networks):
    """These are harder than real novelty decks: many have several oddities at once."""

    def drawn(rng):
        card = DECK[rng.integers(len(DECK))]
        return NoveltyDeck(rng).sprite(card), card

    tally = outcomes(networks, drawn)
    assert (tally["right"] >= 35, tally["misnamed"] <= 3) == (True, True), tally


def test_jokers_of_many_styles_are_jokers(networks):
    tally = outcomes(networks, lambda rng: (DrawnDeck(rng).cut(joker_face(rng, FaceMaterials())), JOKER), 30)
    assert (tally["right"] >= 26, tally["misnamed"]) == (True, 0), tally


def test_a_card_of_rules_or_of_another_game_has_no_name(networks):
    tally = outcomes(networks, lambda rng: (DrawnDeck(rng).cut(strange_face(rng, FaceMaterials())), None), 30)
    assert tally["misnamed"] <= 2, tally


class Spread:
    """Cards of one deck side by side, with the readings that a test says were made of them."""

    def __init__(self, *names):
        rng = np.random.default_rng(3)
        self.image, deck = cloth(rng, "felt", (150 * len(names), 200)), NoveltyDeck(rng)
        self.quads = [rectangle(point(75 + 150 * n, 100), 98, 140, 3.1 * n) for n in range(len(names))]
        for name, quad in zip(names, self.quads, strict=True):
            lay(self.image, deck.sprite(name and Card.parse(name)), quad, shadow=SHADOW)
        self.memory = DeckMemory()

    def read(self, number, **shares):
        reading = Reading(self.quads[number], 1.0, 0.0, letters(**shares), np.eye(4)[0], 0.0, 0.0, 0.0)
        return self.memory.recalled(self.image, reading)


def test_a_court_that_was_read_plainly_is_not_misread_later():
    spread = Spread("QC", "QC", "7H")
    assert INDICES[spread.read(1, K=0.6, Q=0.4).indices.argmax()] == "K"
    spread.read(0, Q=0.99)
    assert [INDICES[spread.read(number, K=0.6, Q=0.4).indices.argmax()] for number in (1, 2)] == ["Q", "K"]


def test_a_picture_that_lies_on_the_table_three_times_is_the_back_from_then_on():
    spread = Spread(None, None, None, "KC")
    spread.memory.see_unnamed(spread.image, spread.quads[1:])
    assert spread.read(0, joker=0.8).face == 1
    spread.memory.see_unnamed(spread.image, spread.quads)
    assert [spread.read(number, joker=0.8).back for number in (0, 3)] == [1, 0]


def test_a_back_that_is_half_in_shadow_and_read_as_a_queen_is_still_the_back():
    spread = Spread(None, None, None, "QC")
    left, top = spread.quads[0].min(axis=0).astype(int)
    shaded = spread.image[top - 10 : top + 50, max(left - 10, 0) : int(spread.quads[0][:, 0].max()) + 10]
    shaded[:] = shaded * 0.7
    spread.memory.see_unnamed(spread.image, spread.quads[:2], backs=spread.quads[2:3])
    assert [spread.read(number, Q=0.7).back for number in (0, 3)] == [1, 0]


@pytest.mark.full
@pytest.mark.parametrize("dark", [False, True])
def test_a_novelty_deck_that_is_often_misread_is_still_followed_and_never_buzzes_a_good_card(dark):
    """About one of these faces in five gets no name or a wrong one, so no whole deal is right."""
    decks = (NoveltyDeck(np.random.default_rng(FIRST_SEED + seed)) for seed in range(50))
    shoot = Shoot(seed=7, rules=Rules(cards_each=5), size=(960, 540))
    film = Film(
        shoot.table(), replace(shoot.look, card_px=140), seed=7, deck=next(d for d in decks if d.palette.dark == dark)
    )
    score = scored(shoot.judged(film, RecordingPipeline(shoot.rules)), shoot.truth)
    assert (score.counts["false buzzes"], score.counts["right"] > score.counts["play"] / 2) == (0, True), score.mistakes
