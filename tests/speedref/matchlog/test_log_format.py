"""What users have stored must open whole in every later release. Never edit or remake the files in `tests/release`."""

import json
import math
import shutil
import sqlite3
from contextlib import closing
from dataclasses import MISSING, fields
from datetime import UTC, datetime

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pydantic import TypeAdapter

from referee.cards import Card
from referee.deal import inputs
from referee.deal.calls import Call, Ruling
from referee.deal.inputs import Correction, Landing
from referee.rules import Finish, Jokers, Rules
from speedref.commands.output.jsonl import call_line
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import RECORD, Entry, Header, Moment, Record
from speedref.matchlog.store import forms, schema
from speedref.matchlog.store.database import FILE_NAME, format_of
from speedref.matchlog.store.migrating import formats
from tests import RELEASED
from tests.helpers.dashboard import Dashboard
from tests.helpers.interface import lost
from tests.helpers.logged import ScriptedMatch, filmed
from tests.helpers.scripted import NORTH, SOUTH, WEST
from tests.helpers.serving import client_of, site_in

FIRST = RELEASED / "first-formats/format-1"
A, B, C, D, E, F = (letter * 32 for letter in "abcdef")


def holds(now, then):
    """Whether all that was written then is still there. A later release may add fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


@pytest.mark.parametrize("source", ["the log", "its export"])
def test_an_evening_that_was_stored_in_the_first_format_opens_whole(tmp_path, source):
    exported = (FIRST / "export.json").read_bytes()
    if source == "the log":
        shutil.copytree(FIRST, tmp_path, dirs_exist_ok=True)
    with site_in(tmp_path) as site:
        log, http = site.log, client_of(site)
        if source == "its export":
            assert http.post("/api/import", content=exported).json()["added"] == 5
        assert log.warning is None
        assert holds(http.get("/api/export.json").json()["matches"], json.loads(exported)["matches"])
        listed = http.get("/api/matches").json()["matches"]
        assert [(m["id"], m["title"], m["kind"], m["winner"], [s["score"] for s in m["seats"]]) for m in listed] == [
            (F, None, "table", None, [1, 0]),
            (E, None, "recording", "west", [0, 0, 6]),
            (D, None, "projected", "south", [1, 0]),
            (B, None, "table", "south", [2, 1]),
            (A, "The final", "table", "south", [2, 0]),
        ]
        assert [deal["match"] for deal in http.get(f"/api/matches/{C}").json()["deals"]] == [B, B, C]
        players = http.get("/api/players").json()["players"]
        assert [
            (p["name"], p["won"], p["lost"], p["figures"]["races_won"], p["figures"]["fouls"]) for p in players
        ] == [
            ("Grandma", 0, 0, 0, 0),
            ("Right", 1, 1, 0, 2),
            ("Zoë", 1, 1, 1, 0),
        ]
        final = log.record(A)
        assert (final.header.started, final.header.settings["deck"]) == (
            datetime(2026, 3, 1, 19, 0, 0, 123456, UTC),
            "german",
        )
        assert final.entries[2].inputs == (
            Landing(id=3, t=1, pile=0, card=Card(7, "H"), seat=SOUTH, hidden_s=math.inf),
        )
        assert (final.entries[3].calls[0].ruling, final.entries[3].calls[0].buzz) == (Ruling.TOO_LATE, True)
        assert len({type(item) for entry in final.entries for item in entry.inputs}) == 11
        house = Rules(seats=(SOUTH, NORTH, WEST), cards_each=3, handicap={WEST: 2}, finish=Finish.SLAP)
        assert log.record(E).header.rules == house.changed(points=5, doubles=True, ace_low=True, stall_after_s=6)
        if source == "the log":
            assert filmed(log, A) == {5: Moment.RACE}
            assert (log.replay(A, 5).times, log.replay(A, 5).video[4:8]) == ((1.0, 1.125), b"ftyp")
            assert ScriptedMatch(log=log, id="0" * 32).flips().log.record("0" * 32) is None
        ScriptedMatch("Zoë", "Right", log).deals_to(SOUTH, SOUTH)
        assert [player["won"] for player in http.get("/api/players").json()["players"]] == [0, 1, 2]


def test_a_log_in_the_first_format_is_copied_before_it_is_upgraded_and_has_no_jokers(tmp_path):
    shutil.copytree(FIRST, tmp_path, dirs_exist_ok=True)
    with MatchLog(tmp_path) as log:
        assert log.record(A).header.rules.jokers is Jokers.NONE
    assert [format_of(tmp_path / name) for name in ("matches-format-1.sqlite", FILE_NAME)] == ["1", formats()[0]]


def test_names_that_an_earlier_format_kept_apart_both_stay_and_new_matches_find_them(tmp_path):
    shutil.copytree(FIRST, tmp_path, dirs_exist_ok=True)
    renamed = {"Zoë": "Y\u0131ld\u0131z", "Right": "YILDIZ", "Grandma": "\u0130pek"}
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as old, old:
        for was, name in renamed.items():
            old.execute("UPDATE players SET name = ?, folded = ? WHERE name = ?", (name, name.casefold(), was))
    with site_in(tmp_path) as site:
        ScriptedMatch("ipek", log=site.log).flips()
        assert set(Dashboard(site).results()) == set(renamed.values())


def test_the_migrations_build_the_tables_that_the_code_uses(tmp_path, new_database):
    with MatchLog(tmp_path, database=new_database()) as log, log.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_sqlite_syncs_each_write(tmp_path, synced):
    with MatchLog(tmp_path) as log, log.reading() as connection:
        settings = [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("journal_mode", "synchronous")]
    assert settings == ["wal", 2]


def test_the_kinds_fields_and_defaults_that_stored_files_rely_on_are_still_there():
    def defaults(cls):
        return {field.name: field.default for field in fields(cls) if field.default is not MISSING}

    first = "landing lift reshuffle cleared abandoned pause resume stuck slap award correction"
    assert set(first.split()) <= set(forms.KINDS)
    landing = {"origin": "hand", "sure": True, "let_go": True, "hidden_s": 0, "tied": False, "virtual": False}
    stored = {
        Landing: landing | dict.fromkeys(["card", "seat", "set_off", "overruled"]),
        inputs.Slap: {"seat": None, "by_camera": False},
        inputs.Stuck: {"seat": None},
        Correction: {"to": None},
        Call: dict.fromkeys(["pile", "seat", "card", "on", "ruling", "reason", "left", "score", "replaces", "input"])
        | {"buzz": False},
        Header: {"computer": None, "level": None},
    }
    assert lost(stored, {cls: defaults(cls) for cls in stored}) == []


@pytest.mark.parametrize("never", [None, math.inf])
def test_a_match_with_no_stall_timer_is_stored_as_the_first_format_had_it(never):
    text = forms.RULES.text(Rules(stall_after_s=never))
    assert (json.loads(text)["stall_after_s"], forms.RULES.read(text).stall_after_s) == (86_400, None)


def test_a_record_comes_back_from_json_to_the_last_bit():
    match = (
        ScriptedMatch("Zoë", settings={"fps": 29.97, "deck": "1", "pads": False}).flips().plays("7H", SOUTH, 0.1 + 0.2)
    )
    landing = Landing(id=2**52, t=np.float32(1 / 3), pile=np.int64(1), card=None, sure=np.False_, hidden_s=math.inf)
    nested = Correction(id=2**52 - 1, t=1e-320, of=9, to=Correction(id=9, t=-2, of=2**52, to=landing))
    record = Record(match.logged.header, (*match.record.entries, Entry(3, 2.0, (landing, nested), ())))
    assert RECORD.read(RECORD.text(record)) == record
    with pytest.raises(ValueError, match="its kind must be one of landing, lift"):
        RECORD.read(RECORD.text(record).replace("correction", "wish"))


def test_the_api_gives_a_call_the_fields_that_judge_prints():
    calls = ScriptedMatch().deals_to(SOUTH, SOUTH).corrects("6H", card=Card.parse("KH")).record.calls
    for call in calls:
        assert (json.loads(call_line(call)) | {"input": call.input}).items() <= TypeAdapter(Call).dump_python(
            call.rounded()
        ).items()
