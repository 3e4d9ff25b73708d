from itertools import islice

import cv2
import numpy as np
import pytest

from referee.rules import Rules
from speedref.refereeing.recording import RecordingPipeline
from speedref.simulator.art.canvas import lay
from speedref.simulator.art.hand_sprites import drawn_hand, hand_quad
from speedref.simulator.filming import optics
from tests.helpers.pictures.filming import Shoot
from tests.helpers.pictures.photos import SHADOW, photo
from vision.cameras.aiming import Aim
from vision.cameras.view_check import view_remarks
from vision.frame import Frame
from vision.geometry import point, rectangle

SIZE, FPS = (640, 360), 15


class View:
    """Two piles at rest, through a camera that `spoil(image, t)` can make worse."""

    def __init__(self, card_px=140, middle=(320, 180)):
        places = [point(*middle) + (side * 0.6 * card_px, 0) for side in (-1, 1)]
        cards = [(name, *place, 0.1) for name, place in zip(("4H", "KS"), places, strict=True)]
        self.image = optics.softened(photo(*cards, size=SIZE, card_px=card_px), 0.6)
        self.piles = [rectangle(place, 0.7 * card_px, card_px, 0.1) for place in places]
        self.card_px, self.aim, self.t, self.rng = card_px, Aim(), 0.0, np.random.default_rng(0)

    def advice(self, spoil=lambda image, t: image, seconds=5):
        """Each different list of codes that was shown, in turn."""
        shown = []
        for _ in range(seconds * FPS):
            self.t += 1 / FPS
            image = optics.noisy(self.rng, spoil(self.image, self.t), 3)
            self.aim.watch(Frame(image, self.t), self.piles, self.card_px)
            if shown[-1:] != [codes := [advice.code for advice in self.aim.advice]]:
                shown.append(codes)
        return shown


def scaled(image, gain):
    return cv2.convertScaleAbs(image, alpha=gain)


def banded(turns_a_second):
    def spoil(image, t):
        rows = 0.75 + 0.2 * np.sin(2 * np.pi * (np.linspace(0, 2, SIZE[1]) + turns_a_second * t))
        return optics.lit(image, cv2.resize(np.uint8(np.dstack([128 * rows[:, None]] * 3)), SIZE))

    return spoil


GLARE = optics.glare_map(SIZE, point(236, 150), 110, 0.95)


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda image, t: scaled(image, 0.2), "dark"),
        (lambda image, t: optics.softened(image, 3), "blurred"),
        (lambda image, t: optics.glared(image, GLARE), "glare"),
        (lambda image, t: scaled(image, 0.8 + 0.12 * np.sin(2 * np.pi * 100.3 * t)), "flicker"),
        (banded(100), "flicker"),
        (banded(0.4), "flicker"),
        (lambda image, t: cv2.convertScaleAbs(image, alpha=2.5, beta=90), "too-bright"),
        (lambda image, t: scaled(image, 1.6 ** np.sin(3.7 * t)), "hunting"),
        (lambda image, t: cv2.addWeighted(image, 1, image, 0, 90 * np.sin(3.7 * t)), "hunting"),
        (lambda image, t: optics.infrared(image, 0.9), "infrared"),
    ],
    ids=[
        "dark",
        "blurred",
        "glare",
        "flicker",
        "rolling bands",
        "creeping bands",
        "blown out",
        "gain",
        "brightness",
        "pink",
    ],
)
def test_a_fault_in_the_light_is_told_alone_and_withdrawn_once_it_is_put_right(spoil, code):
    view = View()
    assert view.advice(spoil) == [[], [code]]
    assert view.advice() == [[code], []]


@pytest.mark.parametrize(
    ("view", "codes"),
    [
        ({}, []),
        ({"card_px": 70}, ["too-far"]),
        ({"card_px": 200}, ["too-close"]),
        ({"middle": (320, 85)}, ["edge"]),
        ({"middle": (70, 180)}, ["edge"]),
    ],
)
def test_a_badly_placed_camera_is_told_where_to_go(view, codes):
    assert View(**view).advice()[-1] == codes


@pytest.mark.parametrize("seed", range(6))
def test_hands_that_rest_on_the_piles_are_no_fault(seed):
    view = View()
    covered, hand = view.image.copy(), drawn_hand(np.random.default_rng(seed), flat=True)
    for x in (236, 404):
        lay(covered, hand, hand_quad(point(x, 30), point(0, 1), 330), shadow=SHADOW)
    assert view.advice(lambda image, t: covered if t > 1 else image) == [[]]


def test_a_lamp_that_is_switched_off_is_not_flicker():
    assert View().advice(lambda image, t: scaled(image, 0.5 if t > 2 else 1), seconds=7) == [[]]


def test_a_borderline_fault_does_not_come_and_go():
    view, shown = View(), []
    for view.card_px in (87, 93, 89, 94):
        shown += view.advice(seconds=4)
    assert shown == [[], *[["too-far"]] * 4]


def test_a_covered_lens_is_blind_and_nothing_else_until_it_is_uncovered():
    view = View()
    assert (view.advice(lambda image, t: scaled(image, 0.02)), view.aim.blind) == ([[], ["blind"]], True)
    assert (view.advice(seconds=1), view.aim.blind) == ([["blind"], []], False)


def test_a_picture_that_is_all_white_asks_for_less_light_and_not_for_more():
    assert View().advice(lambda image, t: cv2.convertScaleAbs(image, beta=255))[-1] == ["too-bright"]


def test_cards_too_burnt_out_to_be_found_ask_for_less_light():
    view = View()
    view.piles, view.card_px = [], None
    assert view.advice(lambda image, t: cv2.convertScaleAbs(image, alpha=1.4), seconds=12)[-1] == ["too-bright"]


def test_missing_piles_matter_while_aiming_and_not_between_deals():
    view = View()
    piles, view.piles = view.piles, []
    assert view.advice(seconds=15) == [[], ["no-piles"]]
    view.piles = piles
    assert view.advice(seconds=1)[-1] == []
    view.piles = []
    assert view.advice(seconds=15) == [[]]


@pytest.mark.full
@pytest.mark.parametrize(
    ("look", "codes"),
    [
        ({"cloth": "checked"}, set()),
        ({"cloth": "pale", "glare": 0.5, "light": 0.6, "noise": 5}, set()),
        ({"cloth": "plain", "flicker": 0.15, "blur_px": 2.5}, {"flicker", "blurred"}),
    ],
)
def test_advice_on_a_filmed_deal_goes_by_the_trackers_own_outlines(look, codes):
    shoot = Shoot(seed=3, rules=Rules(cards_each=12), size=(800, 450), fps=15, card_px=130, **look)
    pipeline, aim, told = RecordingPipeline(shoot.rules), Aim(), []
    for frame in islice(shoot.frames(), 12 * 15):
        pipeline.watch(frame)
        aim.watch(frame, [p.outline for p in pipeline.tracker.piles if p.outline is not None], pipeline.tracker.card_px)
        assert not told or told[-1] <= {advice.code for advice in aim.advice}
        told.append({advice.code for advice in aim.advice})
    assert told[-1] == codes


@pytest.mark.parametrize(("gain", "in_the_end"), [(0.2, False), (1, True)], ids=["dark", "lit"])
def test_the_light_is_not_called_good_before_it_has_been_watched_for_long_enough(gain, in_the_end):
    view, verdicts = View(), []
    for seconds in (2, 3):
        view.advice(lambda image, t: scaled(image, gain), seconds)
        remarks = view_remarks(view.aim, view.piles, unread=0, fps=30, mirrored=False)
        verdicts += [remark.fine for remark in remarks if remark.subject == "Light"]
    assert verdicts == [None, in_the_end]


@pytest.mark.full
def test_glare_that_comes_after_the_light_has_proved_good_is_still_told_and_withdrawn():
    view = View()
    assert view.advice(seconds=4) == [[]]
    assert view.advice(lambda image, t: optics.glared(image, GLARE), seconds=6) == [[], ["glare"]]
    assert view.advice(seconds=3) == [["glare"], []]
