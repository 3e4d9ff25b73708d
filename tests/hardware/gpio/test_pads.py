import threading
import time

import pytest
from gpiozero import LED, Device
from gpiozero.pins.mock import MockFactory
from pydantic import ValidationError

from hardware import presses as presses_module
from hardware.gpio import pins as pins_module
from hardware.presses import Button, Pad, Press
from hardware.rig import Rig
from hardware.signals import Cue, Signal
from hardware.wiring import HardwareError, SerialSettings, Wiring
from referee.cards import Seat

NO_BOARD = SerialSettings(port="off")


class Slapped:
    def __init__(self, *, down=False):
        self.presses, self.now = [], 0.0
        self.button = Button(Pad.SLAP, Seat.SOUTH, self.presses.append)
        self.button.found(down=down, now=0.0)

    def moves(self, *times):
        """Each time turns it from up to down or back."""
        for t in times:
            self.waits(t)
            self.button.edge(down=not self.button.down, t=t)
        return self

    def waits(self, until):
        while self.now + 0.1 < until:
            self.now += 0.1
            self.button.watch(self.now)
        return [(press.t, press.held) for press in self.presses]


def test_a_bouncing_slap_is_one_press_at_its_first_edge():
    assert Slapped().moves(1, 1.001, 1.002, 1.004, 1.005, 1.4, 1.402, 1.403).waits(9) == [(1, False)]


def test_a_glancing_slap_of_a_millisecond_counts_and_its_rebound_does_not():
    assert Slapped().moves(1, 1.001, 1.07, 1.09, 1.3, 1.35).waits(9) == [(1, False), (1.3, False)]


def test_holding_a_pad_for_five_seconds_is_told_once():
    pad = Slapped().moves(1, 1.001, 1.002)
    assert pad.waits(5.9) == [(1, False)]
    assert pad.waits(12) == [(1, False), (1, True)]
    assert pad.button.note is None


def test_a_jammed_pad_with_a_poor_contact_opens_pairing_only_once_and_works_again_when_freed():
    pad = Slapped().moves(1, 30, 30.2, 40, 40.2)
    assert pad.waits(60) == [(1, False), (1, True)]
    assert "south slap pad is stuck down" in pad.button.note
    assert pad.moves(60, 63, 63.1).waits(64)[2:] == [(63, False)]
    assert pad.button.note is None


def test_a_pad_that_is_down_from_the_start_says_nothing():
    pad = Slapped(down=True)
    assert pad.moves(2, 2.001).waits(60) == []
    assert "stuck down" in pad.button.note


@pytest.mark.parametrize(("edge_every_s", "most_presses"), [(0.002, 1), (0.035, 5), (0.09, 14)])
def test_a_loose_wire_is_locked_out_until_it_is_still(edge_every_s, most_presses):
    pad = Slapped().moves(*(1 + edge * edge_every_s for edge in range(2 * round(10 / edge_every_s))))
    assert "chattering" in pad.button.note
    assert len(pad.presses) <= most_presses
    assert not any(press.held for press in pad.presses)
    assert pad.moves(30).waits(31)[-1] == (30, False)


def test_a_press_on_a_pin_carries_its_pad_its_seat_and_the_time_of_its_edge():
    pins, presses = MockFactory(), []
    with Rig(Wiring(), NO_BOARD, presses.append, pin_factory=pins):
        before = time.monotonic()
        for pin in (5, 22, 9):
            pins.pin(pin).drive_low()
    assert [(press.pad, press.seat) for press in presses] == [
        (Pad.SLAP, Seat.NORTH),
        (Pad.STALL, Seat.SOUTH),
        (Pad.SLAP, None),
    ]
    assert before <= presses[0].t <= presses[2].t <= time.monotonic()


def test_the_kernels_stamp_is_used_unless_it_is_on_another_clock():
    pins, presses = MockFactory(), []
    with Rig(Wiring(), NO_BOARD, presses.append, pin_factory=pins):
        stamp = time.monotonic() - 0.001
        pins.pin(4).when_changed(stamp, 0)
        pins.pin(5).when_changed(time.time(), 0)
    assert presses[0] == Press(Pad.SLAP, Seat.SOUTH, stamp)
    assert stamp < presses[1].t <= time.monotonic()


def test_the_rig_notices_a_held_pad_by_itself(monkeypatch):
    monkeypatch.setattr(presses_module, "HOLD_S", 0.05)
    pins, held = MockFactory(), threading.Event()
    with Rig(Wiring(), NO_BOARD, lambda press: press.held and held.set(), pin_factory=pins):
        pins.pin(4).drive_low()
        assert held.wait(30)


def test_a_pin_that_another_program_has_costs_only_that_part_unless_the_pins_are_required():
    pins = MockFactory()
    with LED(5, pin_factory=pins):
        with Rig(Wiring(), NO_BOARD, print, pin_factory=pins) as rig:
            [note] = rig.notes
            assert note.startswith("Doing without the north slap pad, because pin 5 cannot be used")
            assert len(rig.pins.buttons) == 9
        with (
            pytest.raises(HardwareError, match="pin 5 cannot"),
            Rig(Wiring(gpio="on"), NO_BOARD, print, pin_factory=pins),
        ):
            pass
    assert pins.pin(17).function == "input"


def test_a_laptop_quietly_does_without_pins_unless_they_are_required(monkeypatch):
    monkeypatch.delenv("GPIOZERO_PIN_FACTORY", raising=False)
    monkeypatch.setattr(pins_module, "pi_model", lambda: None)
    with Rig(Wiring(), NO_BOARD, print) as rig:
        assert (rig.summary, rig.notes) == ("no wired lights or pads", [])
    with pytest.raises(HardwareError, match="not a Raspberry Pi"), Rig(Wiring(gpio="on"), NO_BOARD, print):
        pass


def test_the_environment_can_ask_for_mock_pins(monkeypatch):
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "mock")
    monkeypatch.setattr(Device, "pin_factory", None)
    with Rig(Wiring(gpio="on", buzzer_type="passive"), NO_BOARD, print) as rig:
        rig.lights.show(Cue(Signal.WIN), 0)
        assert Device.pin_factory.pin(18).frequency == 523


def test_settings_typed_by_hand_are_understood():
    wiring = Wiring(gpio=" ON", south_green=False, south_red=" None ", north_green="GPIO17", north_red="7")
    assert wiring.gpio == "on"
    assert {part: pin for part, pin in wiring.outputs.items() if "th-" in part} == {"north-green": 17, "north-red": 7}
    assert SerialSettings(port=False, south_slap=" a0").pads["A0"] == (Pad.SLAP, Seat.SOUTH)


@pytest.mark.parametrize(
    ("table", "given", "told"),
    [
        (Wiring, {"buzzer": 17}, 'south_green and buzzer both use pin 17: move one, or set it to "none"'),
        (Wiring, {"south_slap": 40}, "40 is not a GPIO pin: give its BCM number"),
        (Wiring, {"south_slap": True}, "True is not a GPIO pin"),
        (SerialSettings, {"south_slap": "D4"}, "south_slap and north_slap both use input D4"),
        (SerialSettings, {"south_slap": "D13"}, "'D13' is not an input of the board"),
        (SerialSettings, {"port": 3}, "3 is not a port"),
    ],
)
def test_impossible_wiring_is_named_with_its_fix(table, given, told):
    with pytest.raises(ValidationError, match=told):
        table(**given)
