"""Check my table, on filmed openings."""

import cv2
import numpy as np
import pytest

from hardware.lights import Lights
from referee.deal.calls import Event
from referee.rules import Rules
from speedref.protocol.match_setup import Setup
from speedref.protocol.messages import CheckReport, Scoreboard
from speedref.protocol.orders import AwardDeal, CheckTable
from speedref.simulator.art.canvas import lay
from speedref.simulator.art.decks import DrawnDeck
from speedref.simulator.filming import optics
from speedref.table.input_source import InputSource
from speedref.table.live_table import LiveTable
from tests.helpers.live import ScriptedTable, Sent
from tests.helpers.pictures.filming import Shoot
from tests.helpers.pictures.photos import SHADOW
from tests.helpers.scripted import NORTH, SOUTH
from vision.cameras.view_check import least_tilt_deg
from vision.frame import Frame
from vision.geometry import mapped, point, rectangle

SHOOT = Shoot(seed=7, rules=Rules(cards_each=4), size=(960, 540), card_px=135)


def checked(frames):
    """Returns what was sent, and the report."""
    table = LiveTable(InputSource(), Setup(cards_each=4), Lights(), sent := Sent(), lambda: 0.0)
    table.obey(CheckTable(running=True), 0.0)
    for frame in frames:
        table.see(frame)
    table.obey(CheckTable(running=False), frame.t)
    return sent, sent.latest(CheckReport)


def faults(report):
    return {remark.subject: remark.text for remark in report.remarks if not remark.fine}


@pytest.fixture(scope="module")
def opening():
    return [frame for frame in SHOOT.frames() if frame.t < SHOOT.true(Event.PLAY)[3].t + 4.5]


@pytest.mark.parametrize(("degrees", "width"), [(0, 0.64), (0, 0.72), (45, 0.64), (45, 0.72)])
def test_a_tilt_is_told_from_a_card_of_either_usual_shape(degrees, width):
    view = optics.viewpoint((960, 540), 130, tilt=np.radians(degrees), towards=1, distance=6)
    tilts = [least_tilt_deg(mapped(rectangle(point(0, 0), width, 1, turn), view)) for turn in range(6)]
    assert all(max(degrees - 9, 0) <= tilt <= degrees + 2 for tilt in tilts), tilts


@pytest.mark.full
def test_a_good_table_goes_through_the_steps_and_nothing_is_refereed(opening):
    sent, report = checked(opening)
    steps = [message.step for message in sent.messages if isinstance(message, CheckReport)]
    assert (list(dict.fromkeys(steps)), faults(report), len(report.remarks)) == (["lay", "turn", "play", "done"], {}, 9)
    assert (sent.records, sent.signals, sent.latest(Scoreboard).phase) == ({}, [], "abandoned")


@pytest.mark.full
@pytest.mark.parametrize(
    ("spoil", "every", "subject", "advice"),
    [
        (lambda image: cv2.resize(image, None, fx=0.55, fy=0.55), 1, "Card size", "Move the camera closer"),
        (lambda image: image // 5, 1, "Light", "too dark"),
        (lambda image: cv2.GaussianBlur(image, (0, 0), 2.8), 1, "Focus", "blurred"),
        (lambda image: image, 2, "Frame rate", "15 frames a second, which is too few"),
    ],
    ids=["far", "dark", "blurred", "slow"],
)
def test_each_fault_is_named(opening, spoil, every, subject, advice):
    _, report = checked(Frame(spoil(frame.image), frame.t) for frame in opening[::every])
    assert advice in faults(report)[subject]


@pytest.mark.full
def test_a_steep_camera_and_a_player_who_was_not_seen_are_named():
    shoot = Shoot(seed=7, rules=SHOOT.rules, size=(960, 540), card_px=135, tilt_deg=45)
    first = shoot.true(Event.PLAY)[0]
    _, report = checked(frame for frame in shoot.frames() if frame.t < first.t + 0.6)
    assert "leans by about" in faults(report)["Tilt"]
    assert {SOUTH: "from the top.", NORTH: "from the bottom."}[first.seat] in faults(report)["Arms"]


@pytest.mark.full
def test_a_card_that_cannot_be_read_is_shown_and_a_mirror_is_told_of(opening):
    frames = [Frame(frame.image[:, ::-1].copy(), frame.t) for frame in opening if frame.t < 3]
    unlettered = np.full((280, 200, 3), 250, np.uint8)
    cv2.putText(unlettered, "%", (8, 50), cv2.FONT_HERSHEY_DUPLEX, 1.3, (30, 30, 30), 3)
    unlettered = np.minimum(unlettered, unlettered[::-1, ::-1])
    lay(
        frames[-1].image,
        DrawnDeck(np.random.default_rng(1)).cut(unlettered),
        rectangle(point(850, 430), 95, 135, 0.1),
        shadow=SHADOW,
    )
    _, report = checked(frames)
    assert "could not be read" in faults(report)["This deck"]
    assert report.unread[0].startswith("data:image/jpeg;base64,")
    assert "is mirrored" in next(remark.text for remark in report.remarks if remark.subject == "Mirroring")


@pytest.mark.parametrize("won", [False, True])
def test_a_check_between_deals_keeps_the_score_and_the_match_goes_on_after_it(won):
    table = ScriptedTable().flips("8S", "2D")
    if won:
        table.asks(AwardDeal(seat=SOUTH))
    match = table.board.match
    table.asks(CheckTable(running=True))
    table.clears()
    table.flips("5S", "KD").lands("9H", NORTH)
    table.asks(CheckTable(running=False))
    table.lands("2H", NORTH)
    table.clears()
    table.flips("JS", "3D").lands("QH", NORTH)
    assert (table.board.match, table.board.deal, table.score, table.cards_left) == (match, 2, [won, 0], [20, 19])
    assert "illegal" not in dict(table.signals)


def test_a_check_with_no_picture_says_so():
    table = ScriptedTable()
    for running in (True, False):
        table.asks(CheckTable(running=running))
    assert faults(table.latest(CheckReport)) == {"Camera": "No picture came. Connect it, and check again."}


@pytest.mark.full
def test_a_camera_that_is_turned_between_two_checks_has_its_seats_worked_out_again(opening):
    table, seats = LiveTable(InputSource(), Setup(), Lights(), sent := Sent(), lambda: 0.0), []
    for quarters in (0, 1):
        table.obey(CheckTable(running=True), 9.0 * quarters)
        for frame in opening[:90]:
            table.see(Frame(np.rot90(frame.image, quarters).copy(), frame.t + 9 * quarters))
        seats.append(list(sent.latest(CheckReport).plays))
    assert seats == [["south", "north"], ["west", "east"]]
