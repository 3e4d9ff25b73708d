"""The projected game from its pixels: calibration, the mask, and a projector or camera that moves."""

import json
import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hardware.presses import Pad
from referee.cards import Card, Seat
from referee.deal.calls import Event, Ruling
from referee.opponent.computer import Level
from speedref.practice.calibration_file import CalibrationFile
from speedref.practice.scene_layout import BAND_BOTTOM, CARD_RANGE, MASK_MARGIN, SIZE, SceneLayout
from speedref.practice.scenery import Showing, SideScore, Top, scene_of
from speedref.protocol.match_setup import Setup
from speedref.protocol.orders import Abandon, Controls, NewMatch, Refused
from speedref.protocol.scene import HEIGHT, WIDTH, ChooseLevel, Phase, Recalibrate, SetCorners
from speedref.settings.sections import PracticeSettings
from speedref.simulator.art.decks import DrawnDeck
from speedref.simulator.projected_table import ASIDE, MANNERS
from speedref.simulator.scene_painter import SCALE, Painter
from tests.helpers.pictures.projecting import WATCHES, PracticeRun
from vision.frame import Frame
from vision.geometry import mapped, point, rectangle
from vision.projection.calibration import Calibration, ProjectionMap
from vision.projection.mask import LINGER_S, Mask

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


def real_calls(run):
    return [call for call in run.calls if call.event == "play" and call.seat == PERSON]


def test_it_calibrates_on_a_checked_cloth_at_a_slant_and_remembers_the_size_of_a_card(tmp_path):
    file = tmp_path / "projector.json"
    run = PracticeRun(file=file, cloth="checked", tilt_deg=12, **SMALL)
    run.until_phase(Phase.CLEARING)
    assert run.worst_error_mm() < 3
    assert json.loads(file.read_text())["card"] == pytest.approx(HEIGHT / 3.5, rel=0.04)
    again = PracticeRun(file=file, cloth="checked", tilt_deg=12, **SMALL)
    again.until_phase(Phase.READY)
    assert Phase.MEASURING not in again.phases


def test_a_card_is_measured_again_when_the_projector_has_been_raised_since_last_time(tmp_path):
    file = tmp_path / "projector.json"
    PracticeRun(file=file, **SMALL).until_phase(Phase.CLEARING)
    run = PracticeRun(file=file, **SMALL)
    run.lit.beam.corners = rectangle(point(0, -0.1), 8.5, 4.8)
    run.until_phase(Phase.CLEARING)
    assert run.input_source.display.layout.card == pytest.approx(HEIGHT / 4.8, rel=0.04)


def test_a_picture_that_is_too_small_for_the_cards_says_so():
    run = PracticeRun(**SMALL)
    run.lit.beam.corners = rectangle(point(0, -0.7), 4.3, 2.42)
    run.until(lambda: "move the projector back" in run.scene.prompt, 10)


def test_a_lagging_projector_that_is_knocked_onto_the_piles_makes_no_sighting_and_play_goes_on():
    run = PracticeRun(manners=WATCHES, paint=Forger().paint, light=0.3, **SMALL)
    run.until_flipped()
    run.wait(1)
    run.lit.beam.corners = run.lit.beam.corners + point(0.05, 1.15)
    run.until_phase(Phase.CALIBRATING, 2)
    run.until_phase(Phase.PAUSED, 6)
    said = len(run.calls)
    assert run.worst_error_mm() < 3
    run.until(lambda: len(run.calls) > said, 10)
    assert real_calls(run) == []


def test_real_cards_count_once_each_when_the_camera_is_knocked_in_mid_deal():
    run = PracticeRun(setup=Setup(), manners=replace(MANNERS, fouls=0), knock_at=12.6, **SMALL)
    run.until_phase(Phase.PAUSED, 20)
    before = len(run.standing(Event.PLAY, seat=PERSON))
    run.until(lambda: len(run.standing(Event.PLAY, seat=PERSON)) >= before + 2, 30)
    assert before > 0
    assert run.standing(Event.PLAY, ruling=Ruling.ILLEGAL) == []
    run.lit.person.manners = WATCHES
    run.wait(2.5)
    assert run.match.referee.counts[PERSON].best == len(run.lit.person.held)


def test_corners_set_by_hand_stand_in_for_markers_that_cannot_be_seen(tmp_path):
    painter, file = Painter(), tmp_path / "projector.json"
    run = PracticeRun(
        file=file, paint=lambda scene, t: painter.paint(scene.model_copy(update={"markers": ()}), t), **SMALL
    )
    run.wait(3)
    assert run.scene.phase is Phase.CALIBRATING
    corners = mapped(run.lit.beam.corners, run.lit.film.view) / SMALL["size"]
    with pytest.raises(Refused, match="corners cross"):
        run.table.obey(SetCorners(corners=corners[[0, 2, 1, 3]].tolist()), run.t)
    run.table.obey(SetCorners(corners=corners.tolist()), run.t)
    run.until_phase(Phase.READY, 10)
    assert CalibrationFile(file).load().by_hand


def test_a_screen_has_no_markers_and_learns_the_piles_from_two_cards():
    run = PracticeRun(settings=PracticeSettings(display="screen"), **SMALL)
    run.until(lambda: run.standing(Event.PLAY, seat=PERSON))
    (play,) = run.standing(Event.PLAY, seat=PERSON)
    assert (play.ruling, play.card) == (Ruling.LEGAL, run.lit.person.stage.lying[-1].card)
    assert not any(scene.markers for scene in run.scenes)
    with pytest.raises(Refused, match="finish this deal first"):
        run.table.obey(Recalibrate(), run.t)


def test_a_pause_stops_the_countdown_and_an_abandoned_deal_makes_way_for_another_level():
    run = PracticeRun(manners=WATCHES, **SMALL)
    run.until_phase(Phase.COUNTDOWN)
    run.table.obey(Controls(paused=True), run.t)
    run.wait(2)
    run.table.obey(Controls(paused=False), resumed := run.t)
    run.until_flipped()
    assert run.t - resumed >= 3
    run.table.obey(Abandon(), run.t)
    run.until_phase(Phase.READY)
    run.table.obey(ChooseLevel(level=Level.EASY), run.t)
    run.table.obey(NewMatch(Setup(players=4, names={PERSON: "Grandma", COMPUTER: "Left"})), run.t)
    run.until_flipped()
    header = run.match.header
    assert (header.kind, header.level, header.computer) == ("projected", "easy", COMPUTER)
    assert (header.rules.seats, header.names) == ((PERSON, COMPUTER), {PERSON: "Grandma"})


def test_a_new_match_starts_whenever_it_is_asked_for_and_a_press_straight_after_it_is_not_dropped():
    run = PracticeRun(manners=WATCHES, **SMALL)
    run.until_phase(Phase.COUNTDOWN)
    run.lit.person._press = lambda pad: None  # From here on, only the test presses.
    for name in ("Ann", "Bo"):  # In the countdown, and then in mid-deal.
        run.wait(1.5)
        run.table.obey(NewMatch(Setup(names={PERSON: name})), run.t)
        run.press(Pad.STALL)
        run.until(lambda: run.standing(Event.FLIP), within_s=6)
        assert (run.match.header.names, run.match.deal) == ({PERSON: name}, 1)


def test_the_computer_waits_while_the_page_is_cut_off_and_then_for_a_press():
    run = PracticeRun(setup=Setup(), settings=PracticeSettings(level=Level.EASY), manners=WATCHES, **SMALL)
    run.until_flipped()
    run.lit.frame, shown = run.lit.film.frame, run.lit.frame  # The last picture stays on the table.
    run.until_phase(Phase.PAUSED, 2)
    said = len(run.calls)
    run.press(Pad.STALL)
    run.wait(6)
    assert (len(run.calls), run.scene.phase) == (said, Phase.PAUSED)
    assert "Open /projector" in run.input_source.notes()[0]
    run.lit.frame = shown
    run.until(lambda: len(run.calls) > said, 15)


def test_no_card_is_projected_while_a_real_one_is_being_measured():
    run = PracticeRun(setup=Setup(), manners=replace(MANNERS, fouls=0), **SMALL)
    run.until(lambda: run.standing(Event.PLAY, seat=PERSON))
    run.lit.person.manners = WATCHES
    run.lit.beam.corners = rectangle(point(0, -0.7), 4.3, 2.42)
    run.until(lambda: "move the projector back" in run.scene.prompt, 10)
    assert run.scene.cards == ()


@pytest.mark.parametrize(
    "corners", [[[-0.5, 0.5], [1.5, 0.5], [1.5, 0.52], [-0.5, 0.52]], [[0, 1.1], [1, 1.1], [1, 1.5], [0, 1.5]]]
)
def test_corners_that_leave_no_piles_to_watch_hold_the_deal_up_and_say_so(corners):
    run = PracticeRun(manners=WATCHES, **SMALL)
    run.until_flipped()
    run.table.obey(SetCorners(corners=corners), run.t)
    run.until(lambda: "cannot make out the piles" in run.scene.prompt, 3)
    assert run.input_source.tracker is None


def test_a_person_whose_card_was_missed_is_told_what_to_do_and_the_demo_plays_on():
    run = PracticeRun(setup=Setup(handicap={PERSON: 2}), settings=PracticeSettings(level=Level.EASY), **SMALL)
    run.until_phase(Phase.COUNTDOWN)
    run.lit.person.held.clear()
    run.until(lambda: "Out of cards?" in run.scene.prompt, 10)
    run.until(lambda: run.standing(Event.STALL), 20)


def test_the_demo_measures_a_card_that_is_lying_ready_and_flips_within_6_s():
    run = PracticeRun(seed=14)
    run.lit.person.lay_out_a_card(ASIDE)
    run.until_flipped()
    assert run.t < 6
    assert run.input_source.display.layout.card == pytest.approx(HEIGHT / 3.5, rel=0.04)
    assert run.lit.person.stage.lying == []


def test_the_mask_keeps_a_margin_and_outlasts_a_slow_projector():
    mask, projection = Mask(margin=20), ProjectionMap(Calibration(SQUARE), SIZE, SIZE)
    image = np.full((HEIGHT, WIDTH, 3), 90, np.uint8)
    image[85:215, 85:215] = image[600:700, 600:700] = 255
    mask.shown([(100, 100, 200, 200)], 0.0)
    for t, white in ((0.15, 100**2), (LINGER_S, 100**2), (LINGER_S + 0.1, 100**2 + 130**2)):
        mask.shown([], t)
        assert np.count_nonzero(mask.over(Frame(image, t), projection).image[..., 0] != 90) == white


@pytest.mark.parametrize("card", CARD_RANGE)
def test_below_the_masked_band_there_is_nothing_but_the_frames_and_the_piles_are_dark(card):
    cards = tuple(Card(rank, "S") for rank in range(1, 14))
    showing = Showing(
        corners=None,
        phase=Phase.PLAYING,
        prompt="Check that your piles are in place, then press a pad or Space",
        layout=SceneLayout(card),
        on_table=True,
        light=0,
        targets=(),
        wanted=0,
        sides=(SideScore("You", 0, 20), SideScore("Adaptive", 0, 20)),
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
    run = PracticeRun(seed=2, setup=Setup(cards_each=4, finish="slap"))
    for _ in range(2):
        run.until_phase(Phase.WON, 200)
        run.wait(0.5)
        assert (run.match.win.seat is PERSON) == (run.lit.person.held == [])
        run.until_phase(Phase.COUNTDOWN, 15)
    assert sum(run.match.referee.standing.score.values()) == 2
