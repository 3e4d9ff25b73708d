"""A frozen or cut picture is a gap, and a still table is none, whatever the camera."""

import numpy as np
import pytest

from speedref.simulator.filming import optics
from speedref.simulator.sketch import PICTURE, PILES, face
from tests.helpers.pictures.photos import photo
from vision.detect.hand_finder import Hand
from vision.geometry import point
from vision.observing.continuity import Continuity
from vision.observing.motion import Motion
from vision.observing.observation import Mishap, Observation, PileSight
from vision.picture import Picture

TABLE, CARD_PX = photo(size=(360, 216)), 40


def gaps(moments, *, noise=0, frozen=(0, 0)):
    """Each moment is the two top cards and how far down a hand has come, or None. Gives the last gap of each cause."""
    rng, motion, continuity, found = np.random.default_rng(0), Motion(), Continuity(), {}
    for number, (tops, down) in enumerate(moments):
        t = number / 30
        if not frozen[0] < t < frozen[1]:
            image = TABLE.copy()
            image[: round((down or 0) * CARD_PX), 140:175] = 250
            image[90:120, 190:215] = 40 * len(set(tops) & {"9C"})
            image = optics.noisy(rng, image, noise) if noise else image
            hands = () if down is None else (Hand(point(3.9, down), point(0, -1), 0.9, 0, 0),)
            faces = tuple(face(card, place) for card, place in zip(tops, PILES, strict=True))
        motion.update(Picture(image))
        seen = Observation(t, PICTURE, tuple(PileSight(place=place) for place in PILES), faces, hands)
        is_stuck, card_px = continuity.is_stuck(t, motion), CARD_PX * motion.scale
        if gap := continuity.freeze(t) if is_stuck else continuity.gap_before(seen, motion.changed, card_px):
            found[gap.cause] = pytest.approx((gap.since, gap.until), abs=0.05)
    return found


def resting(seconds, tops=("5H", "KD"), down=None):
    return [(tops, down)] * round(30 * seconds)


REACH = [(("5H", "KD"), 2.7 * np.sin(np.pi * n / 20) ** 2) for n in range(1, 20)]


@pytest.mark.parametrize("noise", [0, 3])
def test_a_still_table_and_a_reach_are_no_gap(noise):
    assert gaps(resting(3) + REACH + resting(2), noise=noise) == {}


def test_nor_is_a_hand_that_slows_down_and_rests_on_a_noiseless_feed():
    assert gaps(resting(1) + REACH[:10] + REACH[9:10] * 60 + REACH[10:]) == {}


def test_nor_a_camera_that_sends_each_picture_three_times():
    assert gaps([moment for moment in (resting(1) + REACH + resting(1))[::2] for _ in range(3)]) == {}


def test_a_hand_that_stops_dead_in_mid_air_is_a_freeze_while_it_lasts():
    assert gaps(resting(1) + REACH + resting(1), frozen=(1.15, 99)) == {Mishap.FROZEN: (1.13, 2.6)}


def test_so_is_a_still_table_whose_noise_stops():
    assert gaps(resting(4), noise=3, frozen=(1.5, 3)) == {Mishap.FROZEN: (1.5, 3)}


def test_a_still_picture_that_ends_with_another_card_on_a_pile_was_frozen():
    assert gaps(resting(2) + resting(1, ("5H", "9C"))) == {Mishap.FROZEN: (0, 2)}


@pytest.mark.parametrize("later", [resting(1, ("2S", "9C")), resting(1, down=2.7)], ids=["cards", "hand"])
def test_a_live_picture_that_jumps_is_a_cut(later):
    assert gaps(resting(2) + later, noise=3) == {Mishap.CUT: (2, 2)}


@pytest.mark.parametrize(
    ("looks_ago", "changed", "stuck"),
    [(1, 1, True), (4, 1, False), (1, 0, False)],
    ids=["a quick hand", "it was last found some looks ago", "the picture did not change"],
)
def test_a_hands_step_before_a_repeat_is_a_freeze_only_if_it_is_a_sign_of_speed(looks_ago, changed, stuck):
    motion, continuity = Motion(), Continuity()
    first, earlier, later = ((Hand(point(3.9, down), point(0, -1), 0.9, 0, 0),) for down in (0.1, 0.1, 0.4))
    for number, hands in enumerate([first, *[earlier] * looks_ago, later]):
        motion.update(Picture(TABLE))
        assert not continuity.is_stuck(number / 30, motion)
        mask = np.full_like(motion.changed, changed)
        continuity.gap_before(Observation(number / 30, PICTURE, hands=hands), mask, CARD_PX * motion.scale)
    assert continuity.is_stuck((number + 1) / 30, motion) is stuck
