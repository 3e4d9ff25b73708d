from itertools import islice

import pytest

from hardware.lights import Lights
from speedref.protocol.match_setup import Setup
from speedref.protocol.messages import Scoreboard
from speedref.settings.last_setup import FILE_NAME, remember_setup, with_last_setup
from speedref.settings.sections import GameSettings
from speedref.table.input_source import InputSource
from speedref.table.live_table import LiveTable
from tests.helpers.live import Sent
from tests.helpers.pictures.filming import Shoot
from tests.helpers.serving import Running, eventually

LAST = {"seats": ["west", "east"], "names": {"west": "Zoë"}, "points": 25, "doubles": True, "cards_each": 24}


@pytest.fixture
def folder(tmp_path):
    remember_setup(Setup(**LAST), tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("said", "changed"),
    [
        ({}, {}),
        ({"doubles": False, "deck": "dutch"}, {}),
        ({"players": 2}, {}),
        ({"best_of": 5}, {"points": 0}),
        ({"players": 4}, {"seats": [], "names": {}}),
        ({"seats": ["south", "north"]}, {"names": {}}),
    ],
)
def test_the_last_match_fills_in_whatever_the_settings_and_flags_do_not_say(folder, said, changed):
    assert dict(with_last_setup(GameSettings(**said), folder)) == dict(GameSettings(**LAST | changed | said))


def test_a_set_up_that_cannot_be_used_is_a_warning(folder, caplog):
    given = GameSettings(names={"south": "Al"})
    assert (with_last_setup(given, folder), "does not suit" in caplog.text) == (given, True)
    (folder / FILE_NAME).write_text("{")
    assert (with_last_setup(given, folder), "is damaged" in caplog.text) == (given, True)


def test_the_first_format_opens(tmp_path):
    (tmp_path / FILE_NAME).write_text('{"format": 1, "setup": {"players": 3, "best_of": 5, "jokers": "wild"}}')
    assert dict(with_last_setup(GameSettings(), tmp_path)) == dict(GameSettings(players=3, best_of=5, jokers="wild"))


@pytest.mark.parametrize("old", [True, False])
def test_last_evenings_names_follow_a_camera_that_now_lies_the_other_way(old):
    source, sent = InputSource(seats_are_old=old), Sent()
    table = LiveTable(source, Setup(**LAST), Lights(), sent, lambda: 0.0)
    for frame in islice(Shoot(seed=7).frames(), 90):
        table.see(frame)
    names = {seat.seat: seat.name for seat in sent.latest(Scoreboard).seats}
    assert names == ({"south": "Zoë", "north": None} if old else {"west": "Zoë", "east": None})


@pytest.mark.full
def test_the_next_evening_starts_with_the_same_names_and_rules(tmp_path):
    with Running(tmp_path, "run", "--camera", "phone") as table:
        eventually(lambda: table.http.post("/api/table/match", json=LAST).is_success)
    with Running(tmp_path, "run", "--camera", "phone", "--ace-low") as table:
        setup = eventually(lambda: table.get("/api/table")["scoreboard"])["setup"]
        assert table.http.post("/api/table/match", json=setup).is_success
    assert not with_last_setup(GameSettings(), tmp_path / "data").ace_low  # A rematch does not make a flag last.
    assert {key: setup[key] for key in (*LAST, "ace_low")} == LAST | {"ace_low": True}
