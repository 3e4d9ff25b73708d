"""The projected game from its pixels: calibration, the mask, and a projector or camera that moves."""

import json
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from dashboard.orders import Abandon, Controls, NewMatch, Refused
from dashboard.scene import HEIGHT, WIDTH, ChooseLevel, Phase, Recalibrate, SetCorners
from dashboard.setup import Setup
from hardware.presses import Pad
from referee.calls import Event, Ruling
from referee.cards import Card, Seat
from referee.computer import Level
from speedref.practice.demo import ASIDE, MANNERS
from speedref.practice.layout import BAND_BOTTOM, CARD_RANGE, MASK_MARGIN, SIZE, Layout
from speedref.practice.painter import SCALE, Painter
from speedref.practice.scenery import Showing, Side, Top, scene_of
from speedref.practice.settings import PracticeSettings
from tests.projecting import WATCHES, Sitting
from vision.frame import Frame
from vision.geometry import mapped, point, rectangle
from vision.projection.calibration import Calibration, CalibrationFile, Overlay
from vision.projection.mask import LINGER_S, Mask
from vision.synthetic.decks import DrawnDeck

PERSON, COMPUTER = Seat.SOUTH, Seat.NORTH
SMALL = {"size": (768, 432), "card_px": 84, "fps": 20}
SQUARE = rectangle(point(0.5, 0.5), 1, 1)


class Forger(Painter):
    """Projects the current cards as perfect likenesses of real ones."""

    deck = DrawnDeck(np.random.default_rng(1))

    def paint(self, scene, t):
        picture = super().paint(scene, t)
        for card in [card for card in scene.cards if card.face and picture is not None]:
            height, width = round(card.length * SCALE), round(0.7 * card.length * SCALE)
            top, left = round(card.y * SCALE - height / 2), round(card.x * SCALE - width / 2)
            face = self.deck.sprite(Card.parse(card.face)).near(height)[..., :3]
            picture[top : top + height, left : left + width] = cv2.resize(face, (width, height))
        return picture


def real_calls(sitting):
    return [call for call in sitting.calls if call.event == "play" and call.seat == PERSON]


def test_it_calibrates_on_a_checked_cloth_at_a_slant_and_remembers_the_size_of_a_card(tmp_path):
    file = tmp_path / "projector.json"
    sitting = Sitting(file=file, cloth="checked", tilt_deg=12, **SMALL)
    sitting.until_phase(Phase.CLEARING)
    assert sitting.worst_error_mm() < 3
    assert json.loads(file.read_text())["card"] == pytest.approx(HEIGHT / 3.5, rel=0.04)
    again = Sitting(file=file, cloth="checked", tilt_deg=12, **SMALL)
    again.until_phase(Phase.READY)
    assert Phase.MEASURING not in again.phases


def test_a_card_is_measured_again_when_the_projector_has_been_raised_since_last_time(tmp_path):
    file = tmp_path / "projector.json"
    Sitting(file=file, **SMALL).until_phase(Phase.CLEARING)
    sitting = Sitting(file=file, **SMALL)
    sitting.lit.beam.corners = rectangle(point(0, -0.1), 8.5, 4.8)
    sitting.until_phase(Phase.CLEARING)
    assert sitting.watcher.display.layout.card == pytest.approx(HEIGHT / 4.8, rel=0.04)


def test_a_picture_that_is_too_small_for_the_cards_says_so():
    sitting = Sitting(**SMALL)
    sitting.lit.beam.corners = rectangle(point(0, -0.7), 4.3, 2.42)
    sitting.until(lambda: "move the projector back" in sitting.scene.prompt, 10)


def test_a_lagging_projector_that_is_knocked_onto_the_piles_makes_no_sighting_and_play_goes_on():
    sitting = Sitting(manners=WATCHES, paint=Forger().paint, light=0.3, **SMALL)
    sitting.until_flipped()
    sitting.wait(1)
    sitting.lit.beam.corners = sitting.lit.beam.corners + point(0.05, 1.15)
    sitting.until_phase(Phase.CALIBRATING, 2)
    sitting.until_phase(Phase.PAUSED, 6)
    said = len(sitting.calls)
    assert sitting.worst_error_mm() < 3
    sitting.until(lambda: len(sitting.calls) > said, 10)
    assert real_calls(sitting) == []


def test_real_cards_count_once_each_when_the_camera_is_knocked_in_mid_deal():
    sitting = Sitting(setup=Setup(), manners=replace(MANNERS, fouls=0), knock_at=12.6, **SMALL)
    sitting.until_phase(Phase.PAUSED, 20)
    before = len(sitting.standing(Event.PLAY, seat=PERSON))
    sitting.until(lambda: len(sitting.standing(Event.PLAY, seat=PERSON)) >= before + 2, 30)
    assert before > 0
    assert sitting.standing(Event.PLAY, ruling=Ruling.ILLEGAL) == []
    sitting.lit.person.manners = WATCHES
    sitting.wait(2.5)
    assert sitting.match.referee.counts[PERSON].best == len(sitting.lit.person.held)


def test_corners_set_by_hand_stand_in_for_markers_that_cannot_be_seen(tmp_path):
    painter, file = Painter(), tmp_path / "projector.json"
    sitting = Sitting(
        file=file, paint=lambda scene, t: painter.paint(scene.model_copy(update={"markers": ()}), t), **SMALL
    )
    sitting.wait(3)
    assert sitting.scene.phase is Phase.CALIBRATING
    corners = mapped(sitting.lit.beam.corners, sitting.lit.film.view) / SMALL["size"]
    with pytest.raises(Refused, match="corners cross"):
        sitting.table.obey(SetCorners(corners=corners[[0, 2, 1, 3]].tolist()), sitting.t)
    sitting.table.obey(SetCorners(corners=corners.tolist()), sitting.t)
    sitting.until_phase(Phase.READY, 10)
    assert CalibrationFile(file).load().by_hand


def test_a_screen_has_no_markers_and_learns_the_piles_from_two_cards():
    sitting = Sitting(settings=PracticeSettings(display="screen"), **SMALL)
    sitting.until(lambda: sitting.standing(Event.PLAY, seat=PERSON))
    (play,) = sitting.standing(Event.PLAY, seat=PERSON)
    assert (play.ruling, play.card) == (Ruling.LEGAL, sitting.lit.person.stage.lying[-1].card)
    assert not any(scene.markers for scene in sitting.scenes)
    with pytest.raises(Refused, match="finish this deal first"):
        sitting.table.obey(Recalibrate(), sitting.t)


def test_a_pause_stops_the_countdown_and_an_abandoned_deal_makes_way_for_another_level():
    sitting = Sitting(manners=WATCHES, **SMALL)
    sitting.until_phase(Phase.COUNTDOWN)
    sitting.table.obey(Controls(paused=True), sitting.t)
    sitting.wait(2)
    sitting.table.obey(Controls(paused=False), resumed := sitting.t)
    sitting.until_flipped()
    assert sitting.t - resumed >= 3
    sitting.table.obey(Abandon(), sitting.t)
    sitting.until_phase(Phase.READY)
    sitting.table.obey(ChooseLevel(level=Level.EASY), sitting.t)
    sitting.table.obey(NewMatch(Setup(players=4, names={PERSON: "Grandma", COMPUTER: "Left"})), sitting.t)
    sitting.until_flipped()
    header = sitting.match.header
    assert (header.kind, header.level, header.computer) == ("projected", "easy", COMPUTER)
    assert (header.rules.seats, header.names) == ((PERSON, COMPUTER), {PERSON: "Grandma"})


def test_the_computer_waits_while_the_page_is_cut_off_and_then_for_a_press():
    sitting = Sitting(setup=Setup(), settings=PracticeSettings(level=Level.EASY), manners=WATCHES, **SMALL)
    sitting.until_flipped()
    sitting.lit.frame, shown = sitting.lit.film.frame, sitting.lit.frame  # The last picture stays on the table.
    sitting.until_phase(Phase.PAUSED, 2)
    said = len(sitting.calls)
    sitting.press(Pad.STALL)
    sitting.wait(6)
    assert (len(sitting.calls), sitting.scene.phase) == (said, Phase.PAUSED)
    assert "Open /projector" in sitting.watcher.notes()[0]
    sitting.lit.frame = shown
    sitting.until(lambda: len(sitting.calls) > said, 15)


def test_no_card_is_projected_while_a_real_one_is_being_measured():
    sitting = Sitting(setup=Setup(), manners=replace(MANNERS, fouls=0), **SMALL)
    sitting.until(lambda: sitting.standing(Event.PLAY, seat=PERSON))
    sitting.lit.person.manners = WATCHES
    sitting.lit.beam.corners = rectangle(point(0, -0.7), 4.3, 2.42)
    sitting.until(lambda: "move the projector back" in sitting.scene.prompt, 10)
    assert sitting.scene.cards == ()


@pytest.mark.parametrize(
    "corners", [[[-0.5, 0.5], [1.5, 0.5], [1.5, 0.52], [-0.5, 0.52]], [[0, 1.1], [1, 1.1], [1, 1.5], [0, 1.5]]]
)
def test_corners_that_leave_no_piles_to_watch_hold_the_deal_up_and_say_so(corners):
    sitting = Sitting(manners=WATCHES, **SMALL)
    sitting.until_flipped()
    sitting.table.obey(SetCorners(corners=corners), sitting.t)
    sitting.until(lambda: "cannot make out the piles" in sitting.scene.prompt, 3)
    assert sitting.watcher.tracker is None


def test_a_person_whose_card_was_missed_is_told_what_to_do_and_the_demo_plays_on():
    sitting = Sitting(setup=Setup(handicap={PERSON: 2}), settings=PracticeSettings(level=Level.EASY), **SMALL)
    sitting.until_phase(Phase.COUNTDOWN)
    sitting.lit.person.held.clear()
    sitting.until(lambda: "Out of cards?" in sitting.scene.prompt, 10)
    sitting.until(lambda: sitting.standing(Event.STALL), 20)


def test_the_demo_measures_a_card_that_is_lying_ready_and_flips_within_6_s():
    sitting = Sitting(seed=14)
    sitting.lit.person.lay_out_a_card(ASIDE)
    sitting.until_flipped()
    assert sitting.t < 6
    assert sitting.watcher.display.layout.card == pytest.approx(HEIGHT / 3.5, rel=0.04)
    assert sitting.lit.person.stage.lying == []


def test_the_mask_keeps_a_margin_and_outlasts_a_slow_projector():
    mask, overlay = Mask(margin=20), Overlay(Calibration(SQUARE), SIZE, SIZE)
    image = np.full((HEIGHT, WIDTH, 3), 90, np.uint8)
    image[85:215, 85:215] = image[600:700, 600:700] = 255
    mask.shown([(100, 100, 200, 200)], 0.0)
    for t, white in ((0.15, 100**2), (LINGER_S, 100**2), (LINGER_S + 0.1, 100**2 + 130**2)):
        mask.shown([], t)
        assert np.count_nonzero(mask.over(Frame(image, t), overlay).image[..., 0] != 90) == white


@pytest.mark.parametrize("card", CARD_RANGE)
def test_below_the_masked_band_there_is_nothing_but_the_frames_and_the_piles_are_dark(card):
    cards = tuple(Card(rank, "S") for rank in range(1, 14))
    showing = Showing(
        phase=Phase.PLAYING,
        prompt="Check that your piles are in place, then press a pad or Space",
        layout=Layout(card),
        on_table=True,
        light=0,
        targets=(),
        wanted=0,
        sides=(Side("You", 0, 20), Side("Adaptive", 0, 20)),
        deck=cards,
        held=cards[:8],
        spares=(cards[8:10], cards[10:12]),
        tops=(Top(cards[0], real=True, take_back=True), Top(cards[12])),
    )
    scene = scene_of(showing)
    lit = Painter().paint(scene, 0).any(axis=2)
    unframed = Painter().paint(scene.model_copy(update={"lines": scene.lines[1:-1]}), 0).any(axis=2)
    assert not unframed[math.ceil(BAND_BOTTOM * SCALE) :].any()
    for x, y in showing.layout.places:
        left, top, right, bottom = np.rint(
            np.array([x - 0.6 * card, y - 0.8 * card, x + 0.6 * card, y + card]) * SCALE
        ).astype(int)
        assert not lit[top:bottom, left:right].any()
        assert top >= (BAND_BOTTOM + MASK_MARGIN) * SCALE


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"format": 1',
        '{"format": 2, "lens": "new"}',
        '{"format": 1, "corners": [[0, 0]], "card": 200, "by_hand": false}',
        '{"format": 1, "corners": [[0, 0], [1, 0], [1, 1], [0, NaN]], "card": 200, "by_hand": false}',
        '{"format": 1, "corners": [[0, 0], [1, 0], [1, 1], [0, 1]], "card": -3, "by_hand": false}',
    ],
)
def test_a_damaged_calibration_is_a_warning_and_is_kept(tmp_path, caplog, text):
    path = tmp_path / "projector.json"
    path.write_text(text)
    file = CalibrationFile(path)
    assert file.load() is None
    assert f"{path} cannot be read" in caplog.text
    file.save(Calibration(SQUARE, 200))
    assert ((tmp_path / "projector.1.bak").read_text(), file.load().card) == (text, 200)


def test_a_calibration_that_cannot_be_stored_is_only_a_warning(tmp_path, caplog):
    (tmp_path / "data").write_text("not a folder")
    CalibrationFile(tmp_path / "data" / "projector.json").save(Calibration(SQUARE))
    assert "cannot be written" in caplog.text


@pytest.mark.full
def test_the_demo_plays_deal_after_deal():
    sitting = Sitting(seed=2, setup=Setup(cards_each=4, finish="slap"))
    for _ in range(2):
        sitting.until_phase(Phase.WON, 200)
        sitting.wait(0.5)
        assert (sitting.match.win.seat is PERSON) == (sitting.lit.person.held == [])
        sitting.until_phase(Phase.COUNTDOWN, 15)
    assert sum(sitting.match.referee.standing.score.values()) == 2
