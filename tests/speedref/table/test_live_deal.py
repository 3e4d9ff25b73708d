"""From pixels to pins: a filmed deal, the shipped models, the referee, and gpiozero's mock pins."""

from dataclasses import replace
from itertools import takewhile

from gpiozero.pins.mock import MockFactory, MockPWMPin

from hardware.rig import Rig
from hardware.wiring import SerialSettings, Wiring
from referee.deal.calls import Event
from speedref.protocol.match_setup import Setup
from speedref.protocol.messages import Scoreboard
from speedref.table.input_source import InputSource
from speedref.table.live_table import LiveTable
from tests.helpers.live import Sent
from tests.helpers.pictures.filming import TIDY, Shoot

WIRING = Wiring(gpio="on", buzzer_type="passive")
SETUP = Setup(cards_each=5, finish="slap", stall_after_s=60)


def played(shoot, presses, until):
    """Each time that a part came on, in order. `presses` are (t, pin)."""
    factory, sent, pressed, now = MockFactory(pin_class=MockPWMPin), Sent(), [], 0.0
    seen, levels = [], {}
    with Rig(WIRING, SerialSettings(port="off"), pressed.append, pin_factory=factory) as rig:
        table = LiveTable(InputSource(), SETUP, rig.lights, sent, lambda: now)
        for frame in takewhile(lambda frame: frame.t < until, shoot.frames()):
            now = frame.t
            while presses and presses[0][0] <= now:
                t, pin = presses.pop(0)
                factory.pin(pin).drive_low()
                factory.pin(pin).drive_high()
                table.press(replace(pressed.pop(), t=t))  # The mock pins stamp by the real clock.
            table.see(frame)
            rig.lights.tick(now)
            for part, number in WIRING.outputs.items():
                pin = factory.pin(number)
                level = pin.state and (f"{pin.frequency:.0f} Hz" if part == "buzzer" else part)
                if level and level != levels.get(part):
                    seen.append(level)
                levels[part] = level
    assert not any(factory.pin(number).state for number in WIRING.outputs.values())
    return seen, sent


def test_a_deal_lights_and_sounds_exactly_from_the_first_flip_into_the_next_deal():
    shoot = Shoot(seed=50, rules=SETUP.rules, manners=replace(TIDY, fouls=0.15, races=0.6), deals=2)
    [stall, *_], [slap, *_] = shoot.true(Event.STALL), shoot.true(Event.SLAP)
    presses = [(0.2, WIRING.south_slap), (stall.t, WIRING.north_stall), (stall.t + 0.1, WIRING.south_stall)]
    presses += [(12.9, WIRING.south_slap), (slap.t - 0.3, WIRING.north_slap)]
    south, north = "south-green", "north-green"
    story = {
        "south is ready": [south, "south-red", "stall", "784 Hz", south, "south-red", "stall", "1047 Hz"],
        "a good card, and north's foul once it is let go": [south, "north-red", "220 Hz"],
        "two good cards": [south, north],
        "both are stuck": [north, "north-red", south, "south-red"],
        "3, 2, 1, and they flip without waiting for the go": ["stall", "660 Hz"] * 3,
        "north's card": [north],
        "south is too late and north first": ["south-red", north, "520 Hz", north, "south-red", "440 Hz", north, north],
        "three good cards": [north, south, north],
        "south slaps with two cards left, and is asked until they play on": [
            *(south, "stall", "523 Hz"),
            *(south, "stall", "784 Hz"),
        ],
        "north's last card, which does not win by itself": [north],
        "north slaps and wins": [north, "523 Hz", north, "659 Hz", north, "784 Hz", north, "1047 Hz"],
        "the next deal": [north, south, north],
    }
    seen, sent = played(shoot, presses, until=28)
    assert seen == [step for steps in story.values() for step in steps]
    board = sent.latest(Scoreboard)
    assert (board.deal, [(seat.score, seat.cards) for seat in board.seats]) == (2, [(0, 4), (1, 3)])
