import math

import pytest
from gpiozero.pins.mock import MockFactory, MockPWMPin

from hardware.lights import Lights
from hardware.rig import Rig
from hardware.signals import BUZZER, SHORTEST_S, Cue, Signal, pulses
from hardware.wiring import SerialSettings, Wiring
from referee.cards import Seat
from referee.deal.lull import COUNTDOWN_S

SOUTH, NORTH = TWO = Seat.SOUTH, Seat.NORTH
NO_BOARD = SerialSettings(port="off")


class Watched:
    """Lights whose every change is written down as (time, level)."""

    def __init__(self):
        self.now = 0.0
        self.seen = {part: [] for part in Wiring().outputs}
        self.lights = Lights({part: self._switch(part) for part in self.seen})

    def _switch(self, part):
        return lambda level: self.seen[part].append((round(self.now, 3), level))

    def until(self, end=math.inf):
        while self.lights.next_change < end:
            self.now = self.lights.next_change
            self.lights.tick(self.now)
        self.now = end
        return {part: changes for part, changes in self.seen.items() if changes}

    def show(self, signal, seat=None, *, at=0.0):
        self.until(at)
        self.lights.show(Cue(signal, seat), at)
        return self


def test_a_good_card_blinks_green_at_its_seat_in_silence():
    assert Watched().show(Signal.LEGAL, NORTH).until() == {"north-green": [(0, 1), (0.15, 0)]}


def test_a_foul_is_red_with_a_buzz_which_nothing_lesser_cuts_short():
    table = Watched().show(Signal.ILLEGAL, SOUTH)
    table.show(Signal.LEGAL, SOUTH, at=0.05).show(Signal.TOO_LATE, SOUTH, at=0.1).show(Signal.UNSURE, SOUTH, at=0.2)
    seen = table.until()
    assert seen["south-red"] == [(0, 1), (1, 0)]
    assert seen["buzzer"] == [(0, 220), (0.5, 0)]


def test_the_next_card_does_not_blur_the_flicker_for_first_in_a_race():
    seen = Watched().show(Signal.FIRST, SOUTH).show(Signal.LEGAL, SOUTH, at=0.1).until()
    assert seen == Watched().show(Signal.FIRST, SOUTH).until()


@pytest.mark.parametrize("foul", [Signal.ILLEGAL, Signal.TOO_LATE, Signal.FALSE_SLAP])
def test_a_foul_of_no_known_seat_blames_nobody(foul):
    assert set(Watched().show(foul).until()) == {"stall", "buzzer"}


def test_a_signal_for_everybody_lights_only_the_seats_in_play():
    table = Watched()
    table.lights.seats = (Seat.WEST, Seat.EAST)
    assert set(table.show(Signal.FIRST).until()) == {"west-green", "east-green"}


def test_a_stall_counts_three_two_one_go_and_its_light_stays_on_until_the_flip():
    table = Watched().show(Signal.STALL).show(Signal.COUNTDOWN)
    table.until(5)
    table.lights.cancel(Signal.STALL, 5)
    seen = table.until()
    assert seen["stall"] == [(0, 1), (0.4, 0), (1, 1), (1.4, 0), (2, 1), (2.4, 0), (COUNTDOWN_S, 1), (5, 0)]
    assert [change for change in seen["buzzer"] if change[1]] == [(0, 660), (1, 660), (2, 660), (COUNTDOWN_S, 1320)]


def test_muting_stops_a_buzz_and_leaves_its_light():
    table = Watched().show(Signal.ILLEGAL, SOUTH)
    table.until(0.1)
    table.lights.muted = True
    table.lights.tick(0.1)
    assert table.until() == {"south-red": [(0, 1), (1, 0)], "buzzer": [(0, 220), (0.1, 0)]}


def test_a_late_frame_ends_a_signal_and_does_not_play_the_rest_of_it():
    table = Watched().show(Signal.MATCH, SOUTH)
    table.lights.tick(60)
    assert [level for _, level in table.seen["buzzer"]] == [523, 0]
    assert table.lights.next_change == math.inf


def test_with_no_parts_there_is_never_anything_to_do():
    lights = Lights()
    lights.show(Cue(Signal.WIN, SOUTH), 0)
    assert lights.next_change == math.inf


def rhythm(signal, *, heard, soft=False):
    played = pulses(Cue(signal, SOUTH), TWO, soft=soft)
    return tuple(sorted({(pulse.start_s, pulse.length_s) for pulse in played if (pulse.part == BUZZER) == heard}))


@pytest.mark.parametrize("soft", [False, True])
def test_no_two_signals_differ_only_by_colour_or_pitch(soft):
    assert len({rhythm(signal, heard=False) for signal in Signal}) == len(Signal)
    sounds = [sound for signal in Signal if (sound := rhythm(signal, heard=True, soft=soft))]
    assert len(set(sounds)) == len(sounds) == 9
    assert min(length_s for sound in sounds for _, length_s in sound) >= SHORTEST_S


def test_doubt_is_silent_too_late_is_softer_than_a_foul_and_the_family_preset_is_softer_still():
    def sound_s(signal, soft=False):
        return sum(length_s for _, length_s in rhythm(signal, heard=True, soft=soft))

    assert sound_s(Signal.UNSURE) == sound_s(Signal.BLIND) == 0
    assert 0 < sound_s(Signal.TOO_LATE, soft=True) < sound_s(Signal.TOO_LATE) < sound_s(Signal.ILLEGAL) / 3
    assert sound_s(Signal.ILLEGAL, soft=True) == sound_s(Signal.ILLEGAL) / 2


@pytest.mark.parametrize(("buzzer_type", "sounding"), [("active", (None, 1)), ("passive", (220, 0.5))])
def test_a_foul_reaches_the_pins_and_a_crash_leaves_them_off(buzzer_type, sounding):
    pins = MockFactory(pin_class=MockPWMPin)
    red, buzzer = pins.pin(27), pins.pin(18)

    def crash_in_a_foul():
        with Rig(Wiring(buzzer_type=buzzer_type), NO_BOARD, print, pin_factory=pins) as rig:
            rig.lights.show(Cue(Signal.ILLEGAL, SOUTH), 0)
            assert (red.state, (buzzer.frequency, buzzer.state)) == (1, sounding)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        crash_in_a_foul()
    assert (red.state, buzzer.state, buzzer.frequency) == (0, 0, None)


def test_a_pin_that_fails_in_play_is_reported_and_the_rest_carry_on():
    pins = MockFactory()
    with Rig(Wiring(), NO_BOARD, print, pin_factory=pins) as rig:
        pins.pin(27).function = "input"
        rig.lights.show(Cue(Signal.ILLEGAL, SOUTH), 0)
        assert pins.pin(18).state
        [note] = rig.notes
        assert note.startswith("The south red light cannot be switched")
