"""Holds the building guide against the code, since people solder by it."""

import re
import tomllib
from xml.etree import ElementTree

from gpiozero.pins.mock import MockFactory

from hardware.presses import Pad
from hardware.serial.protocol import framed
from hardware.signals import BUZZER, Cue, Signal, pulses
from hardware.wiring import SerialSettings, Wiring
from referee.cards import Seat
from tests import CHECKOUT

DOCS = CHECKOUT / "docs"
BUILDING, SERIAL = ((DOCS / name).read_text(encoding="utf-8") for name in ("building.md", "serial.md"))


def test_the_wiring_diagram_shows_every_default_pin_at_its_place_on_the_header():
    header = MockFactory().board_info.headers["J8"].pins
    drawn = {}
    for part in ElementTree.parse(DOCS / "pictures/wiring.svg").iterfind("{*}g[@id]"):
        place, pin, label = (text.text for text in part.iterfind("{*}text"))
        assert header[int(place)].name == pin
        assert label.startswith(part.get("id").replace("_", " "))
        drawn[part.get("id")] = int(pin.removeprefix("GPIO"))
    assert drawn == Wiring().model_dump(exclude={"gpio", "buzzer_type"})


def test_the_table_of_signals_has_them_all_and_says_which_are_silent():
    sounds = dict(re.findall(r"^\| `([a-z-]+)` \|.*\|.*\|(.*)\|$", BUILDING, re.MULTILINE))
    assert {name: bool(sound.strip()) for name, sound in sounds.items()} == {
        signal: any(pulse.part == BUZZER for pulse in pulses(Cue(signal), Seat, soft=False)) for signal in Signal
    }


def test_the_boards_default_inputs_and_its_example_lines_are_as_documented():
    documented = {}
    for seat, slap, stall in re.findall(r"^\| (\w+) \| (D\d+) \| (D\d+) \|$", SERIAL, re.MULTILINE):
        whose = None if seat == "shared" else Seat(seat)
        documented |= {slap: (Pad.SLAP, whose), stall: (Pad.STALL, whose)}
    assert documented == SerialSettings().pads
    lines = re.findall(r"^(?:board|host) +(\$(.*)\*.*\n)", SERIAL, re.MULTILINE)
    assert [framed(body).decode() == line for line, body in lines] == [True] * 5


def test_the_example_settings_are_accepted():
    pins, serial = (tomllib.loads(re.search(r"```toml(.*?)```", page, re.DOTALL)[1]) for page in (BUILDING, SERIAL))
    assert Wiring(**pins["pins"]).outputs["south-green"] == 7
    assert SerialSettings(**serial["serial"]).pads["A1"] == (Pad.SLAP, Seat.NORTH)
