"""Whichever row is damaged, and however, the other matches list, open, export and are rated."""

import shutil
import sqlite3
from contextlib import closing
from itertools import cycle
from types import SimpleNamespace

import pytest
from sqlalchemy import update

from speedref.matchlog.exchange.deliveries import next_delivery
from speedref.matchlog.figures.unfinished import unfinished_matches
from speedref.matchlog.log import MatchLog
from speedref.matchlog.store import schema
from speedref.matchlog.store.drill_tries import DrillTry, add_drill_tries
from speedref.matchlog.store.record_rows import find_record_row
from speedref.matchlog.writer import LogWriter
from tests.helpers.club_network import A_TABLE
from tests.helpers.dashboard import Dashboard, on
from tests.helpers.logged import ScriptedMatch, store_replay
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import PATIENCE_S, site_in

BEFORE, HARMED, AFTER, UNFINISHED = "before", "harmed", "after", "unfinished"
JUNK = {"words": "'{junk'", "bad bytes": "CAST(x'7bff' AS TEXT)", "a blob": "x'ff00'", "empty": "''"}
OWNERS = {"match": "match = 2", "sheet": "sheet = 2", "sheet_id": f"sheet_id = '{HARMED}'", "number": "number = 2"}
"""How to find the harmed match's rows, by the first of these columns that a table has."""
MARKED = {"matches.rules", "matches.started", "sheets.header", "inputs.json", "calls.json", "edits.json", "seats.score"}
EVERY_COLUMN = [
    f"{table.name}.{column.name}"
    for table in schema.metadata.sorted_tables
    for column in table.c
    if table.name not in ("deleted", "senders", "owners", "sent_digests", "discarded_replays", "former_names")
    and column.name not in schema.SUMS[3:]
    and list(table.primary_key) != [column]
]


@pytest.fixture(scope="module")
def evening(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evening")
    with site_in(folder) as site:
        home = Dashboard(site)
        for day, id in enumerate((BEFORE, HARMED, AFTER), 1):
            match = ScriptedMatch("Ann", "Bo", site.log, id=id, started=on(day)).deals_to(SOUTH, SOUTH)
            store_replay(site.log, match.replay())
            home.edits(match, "result", deal=1, winner="south", left={"north": 2})
        ScriptedMatch("Ann", "Bo", site.log, id=UNFINISHED, started=on(4)).flips()
        with site.log.writing() as connection:
            drilled = DrillTry(drill="d" * 32, place=0, made=on(5), lesson=4, cards=3, seconds=2.0, found=True)
            add_drill_tries(connection, find_record_row(connection, HARMED), [drilled])
        site.log.rate()
    return SimpleNamespace(folder=folder, dashboard=home)


def harm(folder, place, junk):
    """One row: the harmed match's first in that table, or else the table's first."""
    name, column = place.split(".")
    table = schema.metadata.tables[name]
    owned = next((OWNERS[owner] for owner in OWNERS if owner in {c.name for c in table.c}), "1")
    key = ", ".join(f'"{column.name}"' for column in table.primary_key)
    change = f'UPDATE {name} SET "{column}" = {junk}' if junk else f"DELETE FROM {name}"
    with closing(sqlite3.connect(folder / "matches.sqlite")) as connection, connection:
        assert connection.execute(
            f"{change} WHERE ({key}) IN (SELECT {key} FROM {name} WHERE {owned} LIMIT 1)"
        ).rowcount


def sent_to_a_club(log):
    after, sent = 0, set()
    for _ in range(20):
        if (delivery := next_delivery(log, A_TABLE, after)) is None:
            return sent
        after, sent = delivery.number, sent | {delivery.record} if delivery.match else sent
    pytest.fail("the deliveries never end")


def check_the_others(home):
    """Returns the ids that are marked damaged."""
    others, listed = {BEFORE, AFTER, UNFINISHED}, home.get("matches")["matches"]
    marked = {match["id"] for match in listed if match["damaged"]}
    assert ({match["id"] for match in listed} - {HARMED}, marked <= {HARMED}) == (others, True)
    for match in listed:
        answer = home.http.get(f"/api/matches/{match['id']}")
        assert (answer.status_code, "is damaged" in answer.text) == (
            (409, True) if marked & {match["id"]} else (200, False)
        )
    exported = {match["records"][0]["header"]["id"] for match in home.get("export.json")["matches"]}
    assert others <= exported
    assert marked or HARMED in exported or len(listed) == len(others)
    assert all(f'"{id}"' in home.http.get("/api/export.csv").text for id in others)
    for player in home.get("players")["players"]:
        assert home.get(f"players/{player['id']}")["trend"]
    assert home.get("standings")["players"]
    assert [record.header.id for record in unfinished_matches(home.log)] == [UNFINISHED]
    assert others <= sent_to_a_club(home.log)
    return marked


def cases():
    """The kinds of junk take turns."""
    for place, kind in zip(EVERY_COLUMN, cycle(JUNK)):
        yield pytest.param(place, JUNK[kind], id=f"{place} {kind}", marks=() if place in MARKED else pytest.mark.full)
    for table in ("matches", "seats", "sheets", "entries", "calls", "deals", "figures", "ratings"):
        yield pytest.param(f"{table}.", None, id=f"{table} lost", marks=pytest.mark.full)


@pytest.mark.parametrize(("place", "junk"), list(cases()))
def test_one_damaged_row_hides_no_other_match_and_its_own_can_be_deleted(evening, tmp_path, place, junk):
    harm(shutil.copytree(evening.folder, tmp_path / "data"), place, junk)
    with site_in(tmp_path / "data") as site:
        home = evening.dashboard  # Making another would take most of the time.
        home.http.app.state.site, home.log = site, site.log
        marked = check_the_others(home)
        assert marked or place not in MARKED
        earlier = ScriptedMatch("Ann", "Bo", site.log, started=on(1, 8)).deals_to(NORTH, NORTH)
        assert home.detail(earlier)["ratings"]
        if HARMED in home.listed():
            assert home.http.delete(f"/api/matches/{HARMED}").status_code == 204
        assert home.listed() == [UNFINISHED, AFTER, BEFORE, earlier.id]


def test_a_match_that_is_damaged_while_speedref_runs_is_marked_at_once(home):
    sound, harmed = (ScriptedMatch("Ann", "Bo", home.log).deals_to(SOUTH) for _ in range(2))
    assert [match["damaged"] for match in home.get("matches")["matches"]] == [False, False]
    with home.log.writing() as connection:
        connection.execute(update(schema.calls).filter_by(record=2, entry=2).values(json='{"id": 4}'))
    assert {match["id"]: match["damaged"] for match in home.get("matches")["matches"]} == {
        harmed.id: True,
        sound.id: False,
    }
    assert [record.header.id for record in unfinished_matches(home.log)] == [sound.id]


def test_the_calls_of_a_match_that_is_damaged_in_play_are_still_kept_and_hold_up_no_others(tmp_path):
    with MatchLog(tmp_path) as log, LogWriter(log) as kept:
        harmed, later = ScriptedMatch(log=log).flips(), ScriptedMatch().deals_to(SOUTH)
        with log.writing() as connection:
            header = connection.scalar(schema.stored_records.select().with_only_columns(schema.stored_records.c.header))
            connection.execute(update(schema.stored_records).values(header="junk"))
        harmed.log = None
        for page in harmed.plays("7H", SOUTH).pages + later.pages:
            kept.keep(page)
        assert kept.flush(PATIENCE_S)
        with log.writing() as connection:
            connection.execute(update(schema.stored_records).filter_by(id=harmed.id).values(header=header))
        assert (log.record(harmed.id), log.record(later.id)) == (harmed.record, later.record)
