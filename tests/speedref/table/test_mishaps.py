"""Play goes on, whatever breaks."""

import asyncio
import os
import signal
import socket
import threading
from dataclasses import replace
from itertools import takewhile

import psutil
import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory, MockPWMPin
from websockets.sync.client import connect

from hardware.presses import Pad, Press
from hardware.wiring import Wiring
from referee.deal.calls import Event
from speedref.dashboard.hub import Hub
from speedref.matchlog.log import MatchLog
from speedref.protocol.latest import MOST_EVENTS
from speedref.protocol.messages import Sight, Signalled, Status
from speedref.protocol.pipe import OpenPairing
from speedref.settings.sections import Settings
from speedref.table.frame_loop import Inbox
from speedref.table.input_source import InputSource
from speedref.table.table_process import open_loop
from tests.helpers.command import speedref
from tests.helpers.devices.board import PadBoard
from tests.helpers.live import Sent
from tests.helpers.pictures.filming import Shoot
from tests.helpers.scripted import SOUTH
from tests.helpers.serving import Running, eventually
from tests.soak.long_run import film_deals, soak
from vision.cameras.camera import CameraError


class LooseCamera:
    """Waits for the loop, so that a busy machine drops no frames. It is unplugged for the stretch `away`."""

    name, live = "the webcam", True

    def __init__(self, shoot, away=(0, 0)):
        self._frames, self._away, self.now, self.over = shoot.frames(), away, 0.0, False
        self.screen_games = threading.Semaphore()

    def frames(self):
        for frame in self._frames:
            if self._away[0] < frame.t < self._away[1]:
                list(takewhile(lambda frame: frame.t < self._away[1], self._frames))
                raise CameraError(self.name, "has stopped", "check its cable")
            self.screen_games.acquire()
            self.now = frame.t
            yield frame
        self.over = True


def played(camera, settings, each_turn=lambda loop: None, inbox=None):
    sent = Sent()
    with open_loop(settings, camera, InputSource(), inbox or Inbox(), sent, lambda: camera.now) as loop:
        while not camera.over:
            if loop.turn():
                camera.screen_games.release()
            each_turn(loop)
    [record] = sent.records.values()
    calls = record.calls
    by = sent.origin
    return [replace(c, decided=c.decided + by, t=c.t + by) for c in calls], sent


@pytest.fixture(scope="module")
def shoot():
    return Shoot(seed=3)


QUIET = Settings(game={"cards_each": 7, "stall_after_s": 60}, serial={"port": "off"})


def advice(sent):
    return " ".join(note for message in sent.messages if isinstance(message, Sight) for note in message.advice)


@pytest.mark.full
def test_an_unplugged_camera_is_announced_and_the_deal_goes_on(shoot):
    stall = shoot.true(Event.STALL)[0].t
    calls, sent = played(LooseCamera(shoot, away=(stall + 0.1, stall + 1.1)), QUIET)
    assert shoot.mistakes(calls) == []
    assert "the webcam has stopped: check its cable" in advice(sent)
    assert ("blind", None) in sent.signals


@pytest.mark.full
def test_play_goes_on_past_a_stuck_button_and_a_board_that_babbles_and_is_unplugged(shoot, tmp_path, monkeypatch):
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
    monkeypatch.setattr(Device, "pin_factory", MockFactory(pin_class=MockPWMPin))
    jammed = Device.pin_factory.pin(Wiring().north_slap)
    monkeypatch.setattr(type(jammed), "_get_state", lambda pin: 0 if pin is jammed else pin._state)
    camera, inbox = LooseCamera(shoot), Inbox()
    inbox.put(Press(Pad.SLAP, SOUTH, 0.0, held=True))
    with PadBoard(tmp_path) as board:
        mishaps = [(2, board.wait_for_host), (3, board.noise), (4, board.unplug)]

        def each_turn(loop):
            if mishaps and camera.now > mishaps[0][0]:
                mishaps.pop(0)[1]()

        calls, sent = played(camera, QUIET.changed("serial", port=board.port), each_turn, inbox)
    assert shoot.mistakes(calls) == []
    assert "north slap pad is stuck down" in advice(sent)
    assert "board" in advice(sent)
    assert sent.news == [OpenPairing()]


def test_a_page_that_stops_reading_costs_a_bounded_backlog_and_then_catches_up():
    async def stalled_page():
        hub = Hub()
        with hub.listening() as listener:
            for number in range(10 * MOST_EVENTS):
                hub.publish(Signalled(signal="legal"))
                hub.publish(Status(table=True, warning=str(number), can_shut_down=False))
            await asyncio.sleep(0)
            return [await listener.next() for _ in range(MOST_EVENTS + 1)]

    assert f'"warning":"{10 * MOST_EVENTS - 1}"' in asyncio.run(stalled_page())[-1]


def calls_shown(demo):
    board = (demo.get("/api/table") or {}).get("scoreboard")
    return [line["call"] for line in board["lines"]] if board else []


def web_process(demo):
    return eventually(lambda: psutil.Process(demo.process.pid).children())[0]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.full
def test_play_goes_on_past_a_frozen_page_and_a_killed_web_process_and_no_call_is_lost(tmp_path):
    with (
        Running(tmp_path, "demo") as demo,
        connect(f"{demo.url.replace('http', 'ws')}/api/stream", proxy=None, max_queue=1, close_timeout=0),
    ):
        before = eventually(lambda: calls_shown(demo))
        first = web_process(demo)
        first.suspend()
        first.kill()
        eventually(lambda: is_gone(first))
        after = eventually(lambda: len(calls := calls_shown(demo)) > len(before) + 2 and calls)
        [match] = demo.get("/api/matches")["matches"]
        last = web_process(demo)
        demo.process.send_signal(signal.SIGINT)
        assert demo.process.wait(60) == 0
    assert is_gone(last)
    assert "Traceback" not in demo.output
    with MatchLog(tmp_path / "data") as log:
        logged = [call.id for entry in log.record(match["id"]).entries for call in entry.calls]
    assert logged == list(range(1, len(logged) + 1))
    assert {call["id"] for call in after} <= set(logged)


@pytest.mark.full
def test_when_the_table_is_killed_the_web_process_goes_too_and_the_match_can_be_carried_on(tmp_path):
    with Running(tmp_path, "demo") as demo:
        [match] = eventually(lambda: demo.get("/api/matches")["matches"])
        web = web_process(demo)
        demo.process.kill()
        eventually(lambda: is_gone(web))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := f"\0speedref-test-{os.getpid()}")
        systemd.settimeout(60)
        with Running(tmp_path, "demo", NOTIFY_SOCKET=f"@{address[1:]}") as demo:
            assert systemd.recv(100) == b"READY=1\nWATCHDOG=1"
            assert eventually(lambda: demo.get("/api/table/carry-on")["match"])["id"] == match["id"]
            demo.http.post("/api/table/carry-on").raise_for_status()
            eventually(lambda: demo.get("/api/table")["scoreboard"]["match"] == match["id"])


@pytest.mark.parametrize("command", ["demo", "serve"])
def test_a_port_that_is_taken_is_one_line(tmp_path, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = speedref(command, "--port", port, "--data", tmp_path)
    assert done.returncode == 1
    assert done.stderr.splitlines() == [
        f"speedref: port {port} is in use, perhaps by another speedref: stop that, or give another --port"
    ]


@pytest.mark.full
def test_a_short_soak_leaves_the_log_equal_to_the_calls_made(tmp_path):
    film_deals(tmp_path / "deals.mp4", deals=2, cards_each=5)
    outcome = soak(tmp_path, tmp_path / "deals.mp4", seconds=150, mishap_every_s=20, cards_each=5)
    assert len(outcome.mishaps) == 7
    assert len(outcome.made) > 1
    assert outcome.logged == outcome.made
