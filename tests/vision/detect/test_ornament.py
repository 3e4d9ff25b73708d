"""Ornate backs and patterned mats, which must get no name, drawn from seeds that training never uses."""

import numpy as np
import pytest

from referee.cards import DECK
from speedref.simulator.art.backs import ornate_back, pictorial_back
from speedref.simulator.art.canvas import lay
from speedref.simulator.art.cloths import cloth
from speedref.simulator.art.decks import DrawnDeck
from speedref.simulator.art.mats import MATS
from tests.helpers.pictures.photos import SHADOW
from vision.detect.photo import read_photo
from vision.geometry import point, rectangle

FIRST_SEED = 800_000


def chances(count):
    return map(np.random.default_rng, range(FIRST_SEED, FIRST_SEED + count))


def named(image, networks):
    return [seen.card for seen in read_photo(image, *networks) if seen.card]


def on_the_table(rng, kind, sprite, card_px):
    image = cloth(rng, kind, (256, 256))
    lay(image, sprite, rectangle(point(128, 128), 0.7 * card_px, card_px, rng.uniform(0, 6)), shadow=SHADOW)
    return image


@pytest.mark.parametrize("back", [ornate_back, pictorial_back])
def test_a_small_back_is_seldom_named(networks, back):
    names = []
    for rng in chances(25):
        deck = DrawnDeck(rng)
        deck.print_back(back(rng))
        names += named(on_the_table(rng, "wood", deck.sprite(None), rng.uniform(90, 130)), networks)
    assert len(names) <= 1, names


@pytest.mark.parametrize("kind", MATS)
def test_a_bare_mat_has_no_cards(networks, kind):
    assert [card for rng in chances(4) for card in named(cloth(rng, kind, (400, 300)), networks)] == []


@pytest.mark.parametrize("kind", MATS)
def test_a_card_on_a_mat_is_the_only_one(networks, kind):
    for rng in chances(2):
        card = DECK[rng.integers(len(DECK))]
        assert named(on_the_table(rng, kind, DrawnDeck(rng).sprite(card), 150), networks) == [card]
