"""The real firmware, compiled and run under simavr, talking to the real host code through a pty."""

import os
import shutil
import statistics
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

import hardware
from hardware.presses import Pad
from hardware.rig import Rig
from hardware.wiring import SerialSettings, Wiring
from referee.cards import Seat
from tests.helpers.devices.board import raw_pty
from tests.helpers.serving import eventually

ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
SKETCH = Path(hardware.__file__).parent / "firmware/pads/pads.ino"
HARNESS = Path(__file__).parent / "firmware"

pytestmark = [
    pytest.mark.full,
    pytest.mark.skipif(
        not (shutil.which("avr-gcc") and ARDUINO.exists() and Path("/usr/include/simavr").exists()),
        reason="needs gcc-avr, avr-libc, arduino-core-avr, libsimavr-dev and libelf-dev",
    ),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder, core = tmp_path_factory.mktemp("firmware"), ARDUINO / "cores/arduino"

    def run(*command):
        subprocess.run(list(map(str, command)), cwd=folder, check=True)

    chip = ["-mmcu=atmega328p", "-DF_CPU=16000000L", "-DARDUINO=10807", "-Os", "-ffunction-sections", "-fdata-sections"]
    chip += ["-I", core, "-I", ARDUINO / "variants/standard"]
    plus = ["-DDECIMAL_DIG=__DECIMAL_DIG__", "-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics"]
    run("avr-gcc", *chip, "-w", "-c", *core.glob("wiring*.c"), core / "hooks.c")
    run("avr-g++", *chip, *plus, "-w", "-c", *core.glob("*.cpp"))
    run("avr-ar", "rcs", "core.a", *folder.glob("*.o"))
    run("avr-gcc", *chip, "-c", HARNESS / "near_the_wrap.c")
    sketch = ["-Wall", "-Werror", "-include", "Arduino.h", "-x", "c++", SKETCH, "-x", "none"]
    run("avr-g++", *chip, *plus, *sketch, "near_the_wrap.o", "core.a", "-Wl,--gc-sections", "-o", "pads.elf")
    run("gcc", "-O2", HARNESS / "uno.c", "-lsimavr", "-lelf", "-o", "uno")
    return folder


class Table:
    def __init__(self, uno, rig, presses, host_end):
        self._uno, self.rig, self._presses, self.host_end = uno, rig, presses, host_end

    def presses_from(self, changes):
        """A last press of the shared stall button shows that the board has told everything that came before."""
        self._presses.clear()
        self._uno.stdin.write(f"{changes} D11=0@300000 D11=1@301000\n".encode())
        eventually(lambda: self._presses and self._presses[-1].seat is None)
        return self._presses[:-1]


@contextmanager
def plugged_in(built, at_power_on="", **inputs):
    board_end, host_end = raw_pty()
    command = [built / "uno", built / "pads.elf", str(board_end)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[board_end], bufsize=0) as uno:
        uno.stdin.write(f"{at_power_on}\n".encode())
        presses = []
        with Rig(Wiring(gpio="off"), SerialSettings(port=os.ttyname(host_end), **inputs), presses.append) as rig:
            eventually(lambda: rig.board.connected)
            yield Table(uno, rig, presses, host_end)
    os.close(board_end)
    os.close(host_end)


def button_slap(name, at_us):
    """It bounces as it closes, and again as it opens."""
    edges = [(0, 0), (1, 150), (0, 400), (1, 1300), (0, 1500), (1, 30_000), (0, 30_400), (1, 31_000)]
    return " ".join(f"{name}={level}@{at_us + after_us}" for level, after_us in edges)


def piezo_slap(name, at_us):
    swings = [(3000, 0), (0, 800), (2000, 2000), (0, 2800), (1200, 9000), (0, 9800)]
    return " ".join(f"{name}={millivolts}@{at_us + after_us}" for millivolts, after_us in swings)


@pytest.mark.parametrize(
    ("south", "north", "within_s"), [("D2", "D4", 0.00006), ("A0", "A3", 0.00015), ("D12", "A5", 0.00015)]
)
def test_slaps_a_millisecond_apart_come_out_in_the_right_order_across_the_counters_wrap(built, south, north, within_s):
    def slap(seat, at_us):
        name = south if seat is Seat.SOUTH else north
        return (piezo_slap if name.startswith("A") else button_slap)(name, at_us)

    gaps = []
    with plugged_in(built, south_slap=south, north_slap=north) as table:
        for first, second in [(Seat.SOUTH, Seat.NORTH), (Seat.NORTH, Seat.SOUTH)] * 4:
            presses = table.presses_from(f"{slap(first, 100_000)} {slap(second, 101_000)}")
            assert [(press.pad, press.seat) for press in presses] == [(Pad.SLAP, first), (Pad.SLAP, second)]
            gaps.append(presses[1].t - presses[0].t)
    assert min(gaps) > 0
    assert statistics.median(gaps) == pytest.approx(0.001, abs=within_s)


def test_eight_buttons_hit_within_two_milliseconds_keep_their_order_though_the_line_is_slower(built):
    order = [7, 2, 9, 4, 3, 8, 5, 6]
    with plugged_in(built) as table:
        presses = table.presses_from(" ".join(f"D{pin}=0@{250 * place}" for place, pin in enumerate(order)))
    assert [(press.pad, press.seat) for press in presses] == [SerialSettings().pads[f"D{pin}"] for pin in order]
    assert [press.t for press in presses] == sorted(press.t for press in presses)


def test_a_tap_on_the_table_is_too_faint_for_a_piezo(built):
    with plugged_in(built, south_slap="A0") as table:
        assert table.presses_from("A0=600@0 A0=0@5000") == []


def test_a_button_that_is_down_when_the_board_starts_is_reported_and_presses_nothing(built):
    with plugged_in(built, at_power_on="D4=0@2000") as table:
        assert table.presses_from("") == []
        assert table.rig.notes == ["The north slap pad is stuck down, so it is ignored: free it or check its wires."]


def test_rubbish_sent_to_the_board_does_not_stop_it(built):
    with plugged_in(built) as table:
        os.write(table.host_end, bytes(range(256)) + b"$PING 1 63*0000\n$" + b"9" * 200 + b"\n")
        assert [press.seat for press in table.presses_from(button_slap("D2", 100_000))] == [Seat.SOUTH]
