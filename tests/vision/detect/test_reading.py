from unittest.mock import Mock

import numpy as np
import pytest

from referee.cards import DECK
from speedref.simulator.art.canvas import lay
from speedref.simulator.art.hand_sprites import drawn_hand, hand_quad
from tests.helpers.pictures.photos import SHADOW, letters, names, photo
from vision.detect.lettering import Lettering, Namer
from vision.detect.photo import read_photo
from vision.geometry import apart, area, length, norm, point, rectangle


def test_a_whole_deck_spread_on_the_table(networks):
    placed = [(str(card), 80 + 140 * (n % 13), 110 + 190 * (n // 13), 0.1) for n, card in enumerate(DECK)]
    assert names(photo(*placed, size=(1850, 800), card_px=150), networks) == sorted(map(str, DECK))


@pytest.mark.parametrize(("card_px", "angle"), [(70, 0.8), (170, 1.57), (170, -0.78), (420, 3.0)])
def test_corners_are_clockwise_and_start_along_a_short_edge(networks, card_px, angle):
    [seen] = read_photo(photo(("10H", 320, 240, angle), card_px=card_px), *networks)
    a, b, c, _ = seen.corners
    assert (str(seen.card), seen.confidence > 0.9) == ("10H", True)
    assert apart(seen.corners, rectangle(point(320, 240), 0.7 * card_px, card_px, angle)) < 0.03 * card_px
    assert norm(b - a) < length(seen.corners)
    assert (b - a)[0] * (c - b)[1] - (b - a)[1] * (c - b)[0] == pytest.approx(area(seen.corners), rel=0.1)


@pytest.mark.parametrize("neighbour_px", [None, 80])
def test_a_card_that_only_the_largest_view_shows_is_read(networks, neighbour_px):
    image = photo(("7H", 60, 60, 0.1), size=(320, 120), card_px=44)
    if neighbour_px:
        image[:, 160:] = photo(("2S", 240, 60, 0), size=(320, 120), card_px=neighbour_px)[:, 160:]
    assert names(image, networks) == (["2S", "7H"] if neighbour_px else ["7H"])


def test_a_large_plain_card_spares_the_largest_view(networks):
    finder, reader = Mock(wraps=networks[0]), networks[1]
    assert names(photo(("9D", 160, 120, 0.2), size=(320, 240)), (finder, reader)) == ["9D"]
    assert max(call.args[0].shape[1] for call in finder.find_in.call_args_list) < 320


@pytest.mark.parametrize("offset", [(25, 10), (70, 0), (100, 135)])
def test_a_card_with_another_on_even_a_corner_of_it_is_not_on_top(networks, offset):
    assert names(photo(("KS", 250, 170, 0), ("4D", 250 + offset[0], 170 + offset[1], 0.1)), networks) == ["4D"]


def test_backs_hands_and_a_bare_table_are_not_cards(networks):
    image = photo((None, 150, 240, 0.2))
    lay(image, drawn_hand(np.random.default_rng(1)), hand_quad(point(430, 100), point(0, 1), 280), shadow=SHADOW)
    assert names(image, networks) == []


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (900, 3)])
def test_a_picture_of_any_shape_can_be_read(networks, size):
    assert names(np.zeros((*size, 3), np.uint8), networks) == []


@pytest.mark.parametrize("lettering", [Lettering.GERMAN, Lettering.FRENCH, Lettering.DUTCH])
def test_courts_in_other_letters_are_reported_as_j_q_and_k(networks, lettering):
    image = photo(("JH", 130, 240, 0), ("QS", 320, 240, 0), ("KD", 510, 240, 0), lettering=lettering)
    assert names(image, networks) == names(image, networks, lettering) == ["JH", "KD", "QS"]


def test_a_lone_v_has_no_name_unless_the_deck_is_given(networks):
    image = photo(("JH", 320, 240, 0), lettering=Lettering.FRENCH)
    decks = (Lettering.AUTO, Lettering.FRENCH, Lettering.DUTCH)
    assert [names(image, networks, deck) for deck in decks] == [["None"], ["JH"], ["QH"]]


CLUBS = np.array([1.0, 0, 0, 0])


@pytest.mark.parametrize(("other", "v"), [("R", "JC"), ("D", "JC"), ("B", "QC"), ("H", "QC"), ("A", "None")])
def test_another_court_settles_what_a_v_is(other, v):
    namer = Namer()
    for letter in ("V", other):
        namer.learn(letters(**{letter: 1}))
    assert str(namer.name(letters(V=1), CLUBS)[0]) == v


def test_once_the_deck_is_known_to_be_english_a_smudged_q_is_not_a_german_jack():
    namer = Namer()
    namer.learn(letters(J=1))
    assert str(namer.name(namer.weighed(letters(B=0.7, Q=0.3)), CLUBS)[0]) == "QC"
