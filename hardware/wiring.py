"""The `[pins]` and `[serial]` settings: which part is wired where."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from hardware.presses import Pad
from hardware.signals import BUZZER, STALL_LIGHT
from referee.cards import Seat
from referee.errors import UserError

HEADER_PINS = range(2, 28)
"""The BCM numbers on a Pi's header, without 0 and 1, which identify add-on boards."""
BOARD_BUTTONS = tuple(f"D{number}" for number in range(2, 13))
"""The Uno's inputs that take a button. D0 and D1 carry the serial line, and D13 has its LED."""
BOARD_PIEZOS = tuple(f"A{number}" for number in range(6))
"""Those that take a piezo disc."""

PadKey = tuple[Pad, Seat | None]
"""Which pad, and whose. A shared pad has no seat."""
_PAD_KEYS: dict[str, PadKey] = {f"{seat or 'shared'}_{pad}": (pad, seat) for seat in (*Seat, None) for pad in Pad}
_OUTPUT_KEYS = {f"{seat}_{colour}": f"{seat}-{colour}" for seat in Seat for colour in ("green", "red")} | {
    "stall_light": STALL_LIGHT,
    "buzzer": BUZZER,
}


def _word(value: object) -> str:
    """A value in lower case, with "none" for each way of saying nothing, since TOML has no null."""
    word = str(value).strip().lower()
    return "none" if word in ("false", "off", "") else word


def _pin(value: object) -> int | str:
    """A BCM number, from such as 17 or "GPIO17", or else "none"."""
    word = _word(value)
    if word == "none":
        return word
    pin = {str(pin): pin for pin in HEADER_PINS}.get(word.removeprefix("gpio").strip())
    if pin is None:
        raise ValueError(f'{value!r} is not a GPIO pin: give its BCM number, from 2 to 27, or "none"')
    return pin


def _board_input(value: object) -> str:
    """The name of an input of the board, or "none"."""
    word = _word(value)
    if word == "none":
        return word
    if word.upper() not in BOARD_BUTTONS + BOARD_PIEZOS:
        raise ValueError(f'{value!r} is not an input of the board: give "D2" to "D12", "A0" to "A5", or "none"')
    return word.upper()


def _choice(value: object) -> str:
    """A value in lower case, with true and false as "on" and "off"."""
    word = str(value).strip().lower()
    return {"true": "on", "false": "off", "none": "off"}.get(word, word)


def _port(value: object) -> object:
    if _choice(value) in ("auto", "off"):
        return _choice(value)
    if not isinstance(value, str) or not value.strip() or not value.strip().isprintable():
        raise ValueError(f'{value!r} is not a port: give "auto", "off" or a name such as "/dev/ttyUSB0" or "COM3"')
    return value.strip()


Pin = Annotated[int | Literal["none"], BeforeValidator(_pin)]
BoardInput = Annotated[str, BeforeValidator(_board_input)]
_TABLE = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


def _refuse_sharing(places: Mapping[str, int | str], kind: str) -> None:
    """Raises ValueError if two settings name one pin or input."""
    users: dict[int | str, str] = {}
    for key, place in places.items():
        if place != "none" and users.setdefault(place, key) != key:
            raise ValueError(f'{users[place]} and {key} both use {kind} {place}: move one, or set it to "none"')


class Wiring(BaseModel):
    """The parts on a Raspberry Pi's own pins. Any of them may be left unwired."""

    model_config = _TABLE

    gpio: Annotated[Literal["auto", "on", "off"], BeforeValidator(_choice)] = "auto"
    """Whether to use the pins: "auto" does on a Raspberry Pi, "on" refuses to start without them, "off" never does."""
    south_green: Pin = 17
    """The south seat's green light, as a BCM number like every pin here, or "none" to leave the pin alone."""
    south_red: Pin = 27
    """The south seat's red light."""
    south_slap: Pin = 4
    """The south seat's slap pad."""
    south_stall: Pin = 22
    """The south seat's stall button."""
    north_green: Pin = 13
    """The north seat's green light."""
    north_red: Pin = 19
    """The north seat's red light."""
    north_slap: Pin = 5
    """The north seat's slap pad."""
    north_stall: Pin = 6
    """The north seat's stall button."""
    west_green: Pin = 23
    """The west seat's green light."""
    west_red: Pin = 24
    """The west seat's red light."""
    west_slap: Pin = 25
    """The west seat's slap pad."""
    west_stall: Pin = 10
    """The west seat's stall button."""
    east_green: Pin = 12
    """The east seat's green light."""
    east_red: Pin = 16
    """The east seat's red light."""
    east_slap: Pin = 20
    """The east seat's slap pad."""
    east_stall: Pin = 21
    """The east seat's stall button."""
    shared_slap: Pin = 9
    """One slap pad for everybody."""
    shared_stall: Pin = 11
    """One stall button that speaks for everybody."""
    stall_light: Pin = 26
    """The light in the middle, for stalls and the countdown."""
    buzzer: Pin = 18
    """The buzzer's transistor."""
    buzzer_type: Annotated[Literal["active", "passive"], BeforeValidator(_choice)] = "active"
    """An "active" buzzer makes its own tone, and a "passive" one plays the pitches that it is sent."""

    @model_validator(mode="after")
    def _one_part_a_pin(self) -> Self:
        _refuse_sharing({key: getattr(self, key) for key in (*_OUTPUT_KEYS, *_PAD_KEYS)}, "pin")
        return self

    @property
    def outputs(self) -> dict[str, int]:
        """The pin of each light and of the buzzer, by the names in `Pulse.part`."""
        return {part: pin for key, part in _OUTPUT_KEYS.items() if (pin := getattr(self, key)) != "none"}

    @property
    def pads(self) -> dict[int, PadKey]:
        """The pad on each pin that has one."""
        return {pin: pad for key, pad in _PAD_KEYS.items() if (pin := getattr(self, key)) != "none"}


class SerialSettings(BaseModel):
    """The pads on an Arduino that runs the pad firmware."""

    model_config = _TABLE

    port: Annotated[str, BeforeValidator(_port)] = "auto"
    """Where the board is: "auto" finds a genuine Uno, "off" looks for none, and any other needs its port's name."""
    south_slap: BoardInput = "D2"
    """The south seat's slap pad: D2 to D12 for a button, A0 to A5 for a piezo, or "none" for no pad."""
    south_stall: BoardInput = "D3"
    """The south seat's stall button."""
    north_slap: BoardInput = "D4"
    """The north seat's slap pad."""
    north_stall: BoardInput = "D5"
    """The north seat's stall button."""
    west_slap: BoardInput = "D6"
    """The west seat's slap pad."""
    west_stall: BoardInput = "D7"
    """The west seat's stall button."""
    east_slap: BoardInput = "D8"
    """The east seat's slap pad."""
    east_stall: BoardInput = "D9"
    """The east seat's stall button."""
    shared_slap: BoardInput = "D10"
    """One slap pad for everybody."""
    shared_stall: BoardInput = "D11"
    """One stall button that speaks for everybody."""

    @model_validator(mode="after")
    def _one_pad_an_input(self) -> Self:
        _refuse_sharing({key: getattr(self, key) for key in _PAD_KEYS}, "input")
        return self

    @property
    def pads(self) -> dict[str, PadKey]:
        """The pad on each input that has one."""
        return {name: pad for key, pad in _PAD_KEYS.items() if (name := getattr(self, key)) != "none"}


class HardwareError(UserError):
    """A fault of the pins or the board. Its message is one line that names the cause and what to do."""
