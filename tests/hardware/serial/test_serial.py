import os
import random
import time
from types import SimpleNamespace

import pytest
import serial
from serial.tools import list_ports

from hardware.presses import Button, Pad
from hardware.rig import Rig
from hardware.serial import conversation
from hardware.serial.conversation import Conversation, SilenceError
from hardware.serial.protocol import WRAP_US, BoardPong, Edge, Greeting, Parser, framed, mask, ping
from hardware.wiring import SerialSettings, Wiring
from referee.cards import Seat
from tests.helpers.serving import eventually

if os.name == "posix":
    from tests.helpers.devices.board import PadBoard

on_a_pty = pytest.mark.skipif(os.name != "posix", reason="needs a pty")


class Line:
    """A link and a simulated board, on a clock that the test moves."""

    def __init__(self, *, drift=0.0, micros=0, down=()):
        self.now, self.presses, self.down = 100.0, [], set(down)
        self.drift, self.started, self.start_micros = drift, self.now, micros
        self.rng = random.Random(1)
        self.buttons = {name: Button(*pad, self.presses.append) for name, pad in SerialSettings().pads.items()}
        self.link = Conversation(self.buttons, self.now)
        self.says("SPEEDREF 1")

    def micros(self, t):
        return (self.start_micros + round((t - self.started) * (1 + self.drift) * 1e6)) % WRAP_US

    def delay(self):
        """One way over USB, with a hiccup one time in ten."""
        return self.rng.uniform(0.001, 0.003) + (self.rng.random() < 0.1) * self.rng.uniform(0, 0.08)

    def says(self, body):
        self.link.received(framed(body), self.now)

    def runs(self, seconds):
        end = self.now + seconds
        while self.now < end:
            if sent := self.link.to_send(self.now):
                stamped = self.now + self.delay()
                self.now = stamped + self.delay()
                self.says(f"PONG {int(sent.split()[1])} {self.micros(stamped)} {mask(self.down)}")
            self.now += 0.05
            self.link.received(b"", self.now)

    def slap(self, name, t=None):
        t = self.now if t is None else t
        self.now += self.delay()
        self.says(f"DOWN {name} {self.micros(t)}")
        self.says(f"UP {name} {self.micros(t + 0.0005)}")
        return t


@pytest.mark.parametrize("drift", [-0.005, 0, 0.005])
def test_slaps_are_timed_to_two_milliseconds_on_a_drifting_board_whose_counter_wraps(drift):
    line = Line(drift=drift, micros=WRAP_US - 20_000_000)
    line.runs(3)
    slapped = []
    for _ in range(40):
        slapped.append(line.slap("D2"))
        line.runs(1)
    assert [press.t for press in line.presses] == pytest.approx(slapped, abs=0.002)


def test_a_new_fit_of_the_clock_between_two_slaps_does_not_change_their_gap():
    line = Line()
    line.delay = iter([0.08, 0.001, 0.001, 0.001, 0.001, 0.001]).__next__
    line.runs(0.01)
    first = line.slap("D2")
    line.runs(0.25)
    line.slap("D4", first + 0.001)
    assert line.presses[1].t - line.presses[0].t == pytest.approx(0.001, abs=0.00002)


@pytest.mark.parametrize("greeting_heard", [True, False])
def test_a_slap_just_after_the_board_restarts_is_timed_on_its_new_counter(greeting_heard):
    line = Line(micros=500_000_000)
    line.delay = lambda: 0.002
    line.runs(5)
    line.started, line.start_micros = line.now, 0
    if greeting_heard:
        line.says("SPEEDREF 1")
    slapped = line.slap("D4")
    line.runs(0.5)
    assert [(press.seat, press.t) for press in line.presses] == [(Seat.NORTH, pytest.approx(slapped, abs=0.001))]


def test_a_slap_from_before_the_handshake_is_dropped():
    line = Line()
    line.slap("D2")
    line.runs(1)
    assert line.link.ready
    assert line.presses == []


def test_a_release_lost_in_noise_does_not_turn_a_slap_into_a_hold():
    line = Line()
    line.runs(1)
    line.says(f"DOWN D2 {line.micros(line.now)}")
    line.runs(6)
    line.buttons["D2"].watch(line.now)
    assert [press.held for press in line.presses] == [False]


def test_a_press_lost_in_noise_is_caught_at_the_next_ping():
    line = Line()
    line.runs(1)
    line.down.add("D3")
    line.runs(1)
    assert [(press.pad, press.seat) for press in line.presses] == [(Pad.STALL, Seat.SOUTH)]


def test_a_board_that_falls_silent_is_given_up_but_a_pause_of_the_host_is_not_its_fault():
    line = Line()
    line.runs(1)
    line.now += 60
    line.runs(1)
    with pytest.raises(SilenceError, match="stopped answering"):
        [line.link.to_send(line.now + second) for second in range(20)]


def test_firmware_of_another_version_is_named():
    with pytest.raises(SilenceError, match="speaks protocol 2, not 1: upload"):
        Line().says("SPEEDREF 2 AND MORE")


def test_a_ping_names_only_the_piezos_in_use():
    assert ping(7, ["D2", "A0", "A2"]) == framed("PING 7 5")


SPOKEN = {
    "SPEEDREF 1": Greeting(1),
    "PONG 12 4294967295 2049": BoardPong(12, 4294967295, frozenset({"D2", "A0"})),
    "DOWN D12 0": Edge("D12", True, 0),
    "UP A5 77": Edge("A5", False, 77),
}


@pytest.mark.parametrize("seed", range(5))
def test_whole_lines_survive_any_noise_and_any_cutting_and_damaged_ones_are_never_believed(seed):
    rng, stream, meant = random.Random(seed), b"", []
    for body in rng.choices(list(SPOKEN), k=1000):
        line = bytearray(framed(body))
        match rng.randrange(5):
            case 0:
                line[rng.randrange(len(line) - 1)] ^= 1 << rng.randrange(8)
            case 1:
                line = line[: rng.randrange(len(line) - 1)] + b"\xff"
            case 2:
                line = rng.randbytes(rng.randrange(200)) + bytes(rng.choices(b"$*DOWN UP 0129AF\n", k=80))
            case _:
                meant.append(SPOKEN[body])
        stream += line
    parser, heard, at = Parser(), [], 0
    while at < len(stream):
        size = rng.choice([1, 2, 7, 64, 4096])
        heard += parser.feed(stream[at : at + size])
        at += size
    assert heard == meant


def test_nonsense_with_a_good_checksum_never_gives_a_press_from_another_time():
    rng, line = random.Random(0), Line()
    kinds, names = ["DOWN", "UP", "PONG", "PING", "X", ""], ["D2", "D4", "D13", "A9", "0", "1", ""]
    for _ in range(2000):
        numbers = [str(rng.choice([0, WRAP_US, 10**20, rng.randrange(WRAP_US)])) for _ in range(rng.randrange(3))]
        line.says(" ".join([rng.choice(kinds), rng.choice(names), *numbers]))
        line.runs(0.01)
    assert all(line.started <= press.t <= line.now for press in line.presses)
    line.runs(1)
    slapped = line.slap("D6")
    assert line.presses[-1].t == pytest.approx(slapped, abs=0.01)


def rig_on(port, presses):
    return Rig(Wiring(gpio="off"), SerialSettings(port=port), presses.append)


@on_a_pty
def test_the_pads_work_through_noise_an_unplugging_and_a_restart(tmp_path):
    presses = []
    with PadBoard(tmp_path, drift=0.004, micros=WRAP_US - 100_000) as board, rig_on(board.port, presses) as rig:
        eventually(lambda: rig.board.connected)
        assert rig.summary == f"a pad board on {board.port}"
        board.noise()
        board.press("D2")
        eventually(lambda: presses)

        board.unplug()
        eventually(lambda: rig.notes)
        assert rig.notes == [f"The pad board on {board.port} is unplugged: plug it in, or check port under [serial]."]
        board.plug()
        board.wait_for_host()
        board.press("D5")
        eventually(lambda: len(presses) == 2)
        assert rig.notes == []

        board.reset(micros=3_000_000_000)
        before = board.press("D10")
        eventually(lambda: len(presses) == 3)
        assert before - 1 < presses[2].t < time.monotonic() + 1
    assert [(press.pad, press.seat) for press in presses] == [
        (Pad.SLAP, Seat.SOUTH),
        (Pad.STALL, Seat.NORTH),
        (Pad.SLAP, None),
    ]


def listed(monkeypatch, ports):
    found = [SimpleNamespace(device=device, vid=vid, pid=pid) for device, (vid, pid) in ports.items()]
    monkeypatch.setattr(list_ports, "comports", lambda: found)


@on_a_pty
def test_auto_finds_the_uno_writes_nothing_to_another_sketch_and_never_opens_a_printer(tmp_path, monkeypatch):
    monkeypatch.setattr(conversation, "GREETING_S", 0.5)
    opened, real = [], serial.Serial
    monkeypatch.setattr(
        serial, "Serial", lambda port, *more, **named: opened.append(port) or real(port, *more, **named)
    )
    for name in ("other", "pads"):
        (tmp_path / name).mkdir()
    with PadBoard(tmp_path / "other", greeting="HELLO WORLD") as other, PadBoard(tmp_path / "pads") as pads:
        ports = {str(tmp_path / "printer"): (0x1A86, 0x7523), other.port: (0x2341, 0x0043)}
        listed(monkeypatch, ports)
        with rig_on("auto", []) as rig:
            eventually(lambda: rig.notes)
            assert rig.notes == [f"The board on {other.port} sends no greeting: upload the pad firmware to it."]
            monkeypatch.setattr(conversation, "GREETING_S", 30)
            listed(monkeypatch, ports | {pads.port: (0x2341, 0x0043)})
            eventually(lambda: rig.board.connected == pads.port)
    assert opened == [other.port, pads.port]
    assert other.heard == b""


def test_with_no_board_auto_has_nothing_to_say(monkeypatch):
    listed(monkeypatch, {})
    with rig_on("auto", []) as rig:
        assert rig.board.looked.wait(30)
        assert (rig.summary, rig.notes) == ("no wired lights or pads", [])


@on_a_pty
def test_a_second_program_is_told_that_the_board_is_in_use(tmp_path):
    with PadBoard(tmp_path) as board, rig_on(board.port, []) as first:
        eventually(lambda: first.board.connected)
        with rig_on(board.port, []) as second:
            assert "is in use" in eventually(lambda: second.notes)[0]
