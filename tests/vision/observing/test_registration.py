"""The table's coordinates follow the camera, and nothing else. No network is needed."""

import cv2
import numpy as np
import pytest

from referee.cards import Card
from speedref.simulator.art.canvas import lay
from speedref.simulator.art.cloths import cloth
from speedref.simulator.art.decks import DrawnDeck
from speedref.simulator.art.hand_sprites import drawn_hand, hand_quad
from speedref.simulator.filming import optics
from speedref.simulator.filming.mishaps import CameraMove, displacement
from tests.helpers.pictures.photos import SHADOW
from vision.frame import Frame
from vision.geometry import mapped, point, rectangle
from vision.observing.keyframe import Keyframe
from vision.observing.motion import Motion
from vision.observing.registration import Registration
from vision.observing.table_view import TableView
from vision.observing.tilt import Tilt, tilt_of
from vision.picture import Picture

SIZE, CARD_PX = (720, 440), 90
PILES = np.array([[3.4, 2.5], [4.6, 2.4]])
BACKS = np.array([[2.1, 2.6], [5.9, 2.3], [2.4, 3.9], [5.5, 1.0]])
VIEW = TableView.from_above(CARD_PX, point(*SIZE))


def table(kind="plain", pushed=(0, 0)):
    rng = np.random.default_rng(2)
    image, deck = cloth(rng, kind, SIZE), DrawnDeck(rng)
    cards = [*zip(("4H", "KS"), PILES + pushed, strict=True), *((None, place) for place in BACKS)]
    for number, (name, place) in enumerate(cards):
        quad = rectangle(place * CARD_PX, 0.7 * CARD_PX, CARD_PX, 0.04 * number - 0.1)
        lay(image, deck.sprite(name and Card.parse(name)), quad, shadow=SHADOW)
    return image


def followed(first, later):
    """The view after those pictures, which come at 30 a second."""
    rng, motion = np.random.default_rng(0), Motion()
    motion.update(Picture(first))
    registration = Registration(Frame(first, 0), VIEW, point(1, 0), point(7, 4.8))
    for number, image in enumerate(later, 1):
        motion.update(noisy := Picture(optics.noisy(rng, image, 2)))
        registration.follow(Frame(noisy, number / 30), motion)
    return registration.view


def with_arm(image, x, y=130):
    covered = image.copy()
    lay(covered, drawn_hand(np.random.default_rng(1)), hand_quad(point(x, y), point(0, 1), 330), shadow=SHADOW)
    return covered


@pytest.mark.parametrize("kind", ["plain", "wood", "checked"])
@pytest.mark.parametrize(
    "move",
    [
        CameraMove(at=0.05, seconds=0.15, shift=(1.2, 0.2), turn_deg=6),
        CameraMove(at=0.05, seconds=0.2, zoom=1.4),
        CameraMove(at=0.05, zoom=0.7),
        CameraMove(at=0.05, turn_deg=180),
    ],
    ids=["knocked", "zoomed", "another lens", "turned over"],
)
def test_the_piles_keep_their_places_when_the_camera_moves_with_an_arm_in_view(kind, move):
    image, moves = table(kind), [displacement([move], n / 30, SIZE, CARD_PX) for n in range(1, 10)]
    reached = with_arm(image, 300)
    later = (cv2.warpPerspective(reached, one, SIZE, borderMode=cv2.BORDER_REPLICATE) for one in moves)
    assert followed(image, later).places(mapped(PILES * CARD_PX, moves[-1])) == pytest.approx(PILES, abs=0.08)


def test_a_picture_that_turns_on_its_side_changes_shape_and_keeps_its_south():
    view = followed(image := table(), [np.ascontiguousarray(np.rot90(image))] * 2)
    assert view.quarter_turns == 3
    assert view.pixels(PILES[0]) == pytest.approx([PILES[0][1] * CARD_PX, SIZE[0] - PILES[0][0] * CARD_PX], abs=5)
    assert TableView.of_cards([rectangle(point(9, 9), 63, 90)], point(*SIZE[::-1]), Tilt(), 3).quarter_turns == 3


def test_arms_that_were_in_the_first_picture_and_sweep_across_a_plain_cloth_are_no_move():
    image = table()
    first, *later = (with_arm(with_arm(image, 180 + 12 * n), 500 + 12 * n) for n in range(12))
    assert followed(first, later) is VIEW


def test_nor_are_piles_that_are_pushed_aside_a_lamp_that_goes_off_or_a_covered_lens():
    image = table()
    assert followed(image, [table(pushed=(0, 1))] * 3 + [image // 4] * 3 + [image * 0] * 3 + [image]) is VIEW


def test_nor_is_a_table_that_is_cleared_and_laid_out_again_the_other_way_round():
    image, bare = table(), cloth(np.random.default_rng(2), "plain", SIZE)
    assert followed(image, [bare] * 35 + [np.roll(image[::-1, ::-1], 30, axis=1)] * 3) is VIEW


def test_a_still_camera_is_never_aligned(monkeypatch):
    monkeypatch.delattr(Keyframe, "alignments")
    image = table()
    assert followed(image, (with_arm(image, 150 + 10 * n) for n in range(40))) is VIEW


@pytest.mark.parametrize(
    ("tilt", "degrees"), [(Tilt(), 0), (Tilt(25, 270), 0), (Tilt(52, 270, 0.8), 52), (Tilt(47, 10, 1.2), 47)]
)
def test_the_outlines_of_the_cards_give_a_tilt_that_matters(tilt, degrees):
    rng, size = np.random.default_rng(3), point(*SIZE)
    flat = [rectangle(place * CARD_PX - size / 2, 0.71 * CARD_PX, CARD_PX, rng.normal(0, 0.1)) for place in BACKS]
    outlines = [
        mapped(quad, np.linalg.inv(tilt.flattening(size))) + size / 2 + rng.normal(0, 1, (4, 2)) for quad in flat
    ]
    misread = rectangle(size / 2, 80, 80, 0.7)
    sideways = np.roll(outlines[0], 1, axis=0)
    upright, turned = (TableView.of_cards([one], size, tilt, 0).card_px for one in (outlines[0], sideways))
    assert turned == pytest.approx(upright)
    assert tilt_of([*outlines, misread], size).degrees == pytest.approx(degrees, abs=6)
