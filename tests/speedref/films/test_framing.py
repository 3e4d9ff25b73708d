"""The film is cropped to the table, and follows a camera that moves."""

import cv2
import numpy as np
import pytest

from speedref.films.framing import Framing
from speedref.matchlog.films.film import FILM_SIZE
from vision.frame import Frame
from vision.places import PilePlaces

COLOURS = ((0, 0, 255), (0, 255, 0))


def filmed(framing, size, middles, card_px):
    """Shows it a table with a red and a green pile, and checks that the film has them where it says."""
    image = np.full((size[1], size[0], 3), 90, np.uint8)
    for middle, colour in zip(middles, COLOURS, strict=True):
        cv2.circle(image, middle, card_px // 3, colour, -1)
    framing.follow(PilePlaces(tuple((x / size[0], y / size[1]) for x, y in middles), card_px / size[0]))
    film = framing.cropped(Frame(image, 0)).image
    assert film.shape[1::-1] == FILM_SIZE
    for shares, colour in zip(framing.in_film.middles, COLOURS, strict=True):
        found = np.argwhere((film == colour).all(axis=2)).mean(axis=0)[::-1]
        assert found == pytest.approx(np.array(shares) * FILM_SIZE, abs=4)
    return framing.in_film


@pytest.mark.parametrize(
    ("size", "middles", "card_px"),
    [
        ((1280, 720), ((300, 300), (390, 300)), 70),
        ((1280, 720), ((1080, 620), (1200, 620)), 100),
        ((641, 481), ((250, 240), (390, 240)), 120),
        ((720, 1280), ((360, 450), (360, 830)), 260),
    ],
    ids=["a wide view", "in a corner", "odd sides", "upright and close"],
)
def test_every_pile_is_whole_in_the_film_and_little_else_of_the_room(size, middles, card_px):
    piles = filmed(Framing(), size, middles, card_px)
    half_a_card = piles.card * FILM_SIZE[0] / 2 / np.array(FILM_SIZE)
    assert ((half_a_card < piles.middles) & (piles.middles < 1 - half_a_card)).all()
    assert 1 / piles.card < 6.6


def test_it_holds_still_while_the_piles_creep_and_follows_a_knock_and_a_zoom():
    framing = Framing()
    first = filmed(framing, (1280, 720), ((500, 360), (600, 360)), 80)
    crept = filmed(framing, (1280, 720), ((520, 360), (620, 360)), 80)
    assert crept.middles[0][0] > first.middles[0][0] + 0.02
    for middles, card_px in ((((700, 300), (800, 300)), 80), (((600, 340), (740, 340)), 112)):
        assert np.array(filmed(framing, (1280, 720), middles, card_px).middles) == pytest.approx(
            np.array(first.middles), abs=0.01
        )


def test_a_camera_that_is_turned_over_leaves_each_seat_on_its_side_until_the_next_deal():
    framing, turned = Framing(), ((700, 360), (600, 360))
    filmed(framing, (1280, 720), turned[::-1], 80)
    assert filmed(framing, (1280, 720), turned, 80).middles[0][0] < 0.5
    framing.follow(None)
    assert filmed(framing, (1280, 720), turned, 80).middles[0][0] > 0.5
