"""Power cuts, full disks, damaged files and other versions."""

import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from random import Random
from types import SimpleNamespace

import pytest
from sqlalchemy import Engine, event

from speedref.commands.copy_log import backup
from speedref.matchlog import writer as log_writer
from speedref.matchlog.backups.copying import back_up
from speedref.matchlog.edits.housekeeping import delete_match
from speedref.matchlog.errors import LogError
from speedref.matchlog.figures.careers import find_players
from speedref.matchlog.figures.history import MatchFilter, find_matches
from speedref.matchlog.figures.unfinished import unfinished_matches
from speedref.matchlog.log import MatchLog
from speedref.matchlog.store import migrating
from speedref.matchlog.writer import LogWriter
from tests import CHECKOUT
from tests.helpers.folders import contents
from tests.helpers.logged import ScriptedMatch, store_replay
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import PATIENCE_S, eventually


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def played(tmp_path):
    with MatchLog(tmp_path / "data") as log:
        match = ScriptedMatch("Left", "Right", log).deals_to(SOUTH, NORTH)
        store_replay(log, match.replay())
    return match


@pytest.fixture
def disk(monkeypatch):
    """While `full` is set, SQLite may not make its file any larger, and fails as it does on a full disk."""
    state = SimpleNamespace(full=False)

    def limit(connection):
        connection.connection.driver_connection.execute(f"PRAGMA max_page_count = {1 if state.full else 10**9}")

    monkeypatch.setattr(log_writer, "RETRY_S", 0.02)
    event.listen(Engine, "begin", limit)
    yield state
    event.remove(Engine, "begin", limit)


def test_a_full_disk_is_warned_of_and_loses_nothing_once_there_is_room(tmp_path, disk):
    match, stored = ScriptedMatch("Left", "Right").deals_to(*[SOUTH, NORTH] * 5), []
    with MatchLog(tmp_path) as log, LogWriter(log) as kept:
        disk.full = True
        for number, page in enumerate(match.pages):
            kept.keep(page, lambda number=number: stored.append(number))
        assert "disk is full" in eventually(lambda: kept.warning)
        assert 0 < len(stored) < len(match.pages)
        assert log.record(match.id).entries == match.record.entries[: len(stored)]
        disk.full = False
        assert kept.flush(PATIENCE_S)
        assert (stored, kept.warning) == (list(range(len(match.pages))), None)
        assert log.record(match.id) == match.record


@pytest.mark.parametrize("change", ["a deletion", "a replay over the budget"])
def test_a_change_that_cannot_be_committed_takes_no_replay_with_it(tmp_path, played, change):
    def refuse(_):
        raise OSError(28, "No space left on device")

    def make_the_change():
        if change == "a deletion":
            with log.writing() as connection:
                delete_match(connection, log.replay_store, played.id)
        else:
            store_replay(log, replace(played.replay(), call=2))

    with MatchLog(tmp_path / "data", replay_budget_mb=0.0015) as log:
        [file] = log.folder.glob("replays/*")
        event.listen(Engine, "commit", refuse)
        try:
            with pytest.raises(LogError, match="disk is full"):
                make_the_change()
        finally:
            event.remove(Engine, "commit", refuse)
        assert log.replay(played.id, played.said[-1].id) == played.replay()
        make_the_change()
        assert not file.exists()


def test_a_replays_file_that_outlived_its_row_goes_with_the_next_write(tmp_path, played, monkeypatch):
    with MatchLog(tmp_path / "data") as log:
        monkeypatch.setattr(log.replay_store, "delete_discarded", lambda _: None)  # As if the power were cut.
        with log.writing() as connection:
            delete_match(connection, log.replay_store, played.id)
    assert len(list(tmp_path.glob("data/replays/*"))) == 1
    with MatchLog(tmp_path / "data") as log:
        ScriptedMatch(log=log).flips()
    assert list(tmp_path.glob("data/replays/*")) == []


def test_a_log_that_cannot_be_begun_on_a_full_disk_begins_when_there_is_room(tmp_path, disk):
    disk.full, match = True, ScriptedMatch().flips()
    with MatchLog(tmp_path) as log, LogWriter(log) as kept:
        assert "disk is full" in log.warning
        assert unfinished_matches(log) == []
        for page in match.pages:
            kept.keep(page)
        disk.full = False
        assert kept.flush(PATIENCE_S)
        assert (log.record(match.id), kept.warning) == (match.record, None)


def test_a_writer_that_is_out_of_room_says_so_and_acknowledges_only_what_it_stored(tmp_path, monkeypatch):
    monkeypatch.setattr(log_writer, "MOST_ENTRIES", 2)
    match, stored = ScriptedMatch().deals_to(SOUTH), []
    with MatchLog(tmp_path) as log:
        kept = LogWriter(log)
        for page in match.pages:
            kept.keep(page, lambda page=page: stored.append(page))
        with kept:
            assert kept.flush(PATIENCE_S)
        assert stored == match.pages[:2]
        assert "some calls are missing" in kept.warning


def test_a_page_that_can_never_be_stored_does_not_hold_up_the_rest(tmp_path):
    impossible, match = ScriptedMatch(rules_version=-1).flips(), ScriptedMatch().flips()
    with MatchLog(tmp_path) as log, LogWriter(log) as kept:
        for page in impossible.pages + match.pages:
            kept.keep(page)
        assert kept.flush(PATIENCE_S)
        assert log.record(match.id) == match.record
        assert "could not be logged" in kept.warning


@pytest.mark.parametrize(
    "spoil",
    [
        lambda whole: b"not a database" * 100,
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:-8192] + b"\xff" * 8192,
    ],
    ids=["overwritten", "cut short", "two bad pages"],
)
def test_a_damaged_log_is_set_aside_untouched_and_play_goes_on(tmp_path, played, spoil):
    folder = tmp_path / "data"
    (folder / "matches.sqlite").write_bytes(spoil((folder / "matches.sqlite").read_bytes()))
    (folder / "damaged").mkdir()
    before = contents(folder)
    with pytest.raises(LogError, match="damaged"):
        back_up(folder, tmp_path / "copy")
    with MatchLog(folder) as log:
        assert str(folder / "damaged-2") in log.warning
        match = ScriptedMatch(log=log).flips()
        assert log.record(match.id) == match.record
    assert contents(folder / "damaged-2") == before


def test_a_log_whose_format_is_no_number_is_damaged_and_not_newer(tmp_path, played):
    run_sql(tmp_path / "data/matches.sqlite", "UPDATE alembic_version SET version_num = '{junk'")
    with MatchLog(tmp_path / "data") as log:
        assert "was damaged" in log.warning


def test_a_log_that_another_process_set_aside_is_not_written_to(tmp_path):
    with MatchLog(tmp_path / "data") as log:
        ScriptedMatch(log=log).flips()
        (tmp_path / "data").rename(tmp_path / "elsewhere")
        match = ScriptedMatch(log=log).flips()
    with MatchLog(tmp_path / "data") as log:
        assert log.record(match.id) == match.record


@pytest.mark.parametrize("power_cut", [False, True])
def test_a_log_from_a_newer_version_is_refused_untouched(tmp_path, played, power_cut):
    folder = tmp_path / "newer"
    with closing(sqlite3.connect(tmp_path / "data/matches.sqlite", isolation_level=None)) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '999'")
        if not power_cut:
            connection.close()
        shutil.copytree(tmp_path / "data", folder, ignore=shutil.ignore_patterns("*-shm"))
    before = contents(folder)
    with pytest.raises(LogError, match="newer speedref"):
        MatchLog(folder)
    assert contents(folder) == before


@pytest.mark.parametrize("fails", [False, True])
def test_a_log_is_copied_before_it_is_migrated_and_a_failed_migration_changes_nothing(
    tmp_path, played, monkeypatch, fails
):
    path = tmp_path / "data/matches.sqlite"
    [(today,)] = run_sql(path, "SELECT * FROM alembic_version")
    later = shutil.copytree(migrating.MIGRATIONS, tmp_path / "100% later")
    second = "no such thing" if fails else "SELECT 1"
    (later / "versions/later.py").write_text(
        f"from alembic import op\nrevision, down_revision = 'later', '{today}'\n"
        f"def upgrade():\n    op.execute('DELETE FROM totals')\n    op.execute('{second}')"
    )
    monkeypatch.setattr(migrating, "MIGRATIONS", later)
    if fails:
        with pytest.raises(LogError):
            MatchLog(path.parent)
    else:
        with MatchLog(path.parent) as log:
            assert log.record(played.id) == played.record
    state = "SELECT version_num, (SELECT count(*) FROM totals) FROM alembic_version"
    assert run_sql(path.with_name(f"matches-format-{today}.sqlite"), state) == [(today, 2)]
    assert run_sql(path, state) == [(today, 2) if fails else ("later", 0)]


def test_a_folder_that_cannot_be_made_is_named_in_one_line(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LogError, match=r"cannot use .*file.*: choose a folder"):
        MatchLog(tmp_path / "file/data")


def test_a_backup_of_a_running_log_opens_whole_and_overwrites_nothing(tmp_path, played, capsys):
    copy = tmp_path / "clé USB/backup"
    with MatchLog(tmp_path / "data") as running:
        match = ScriptedMatch(log=running).flips()
        backup(copy, data=str(tmp_path / "data"))
    assert "(matches: 2, films: 0, replays: 1)" in capsys.readouterr().out
    with pytest.raises(LogError, match="already holds something"):
        back_up(tmp_path / "data", copy)
    with pytest.raises(LogError, match="no match log"):
        back_up(tmp_path / "mistyped", tmp_path / "other")
    assert sorted(path.name for path in copy.iterdir()) == ["matches.sqlite", "replays"]
    with MatchLog(copy) as log:
        assert (log.record(played.id), log.record(match.id)) == (played.record, match.record)
        assert log.replay(played.id, played.said[-1].id) == played.replay()


WRITER = """
import os, sys
from speedref.matchlog.writer import LogWriter
from speedref.matchlog.log import MatchLog
from tests.helpers.logged import NORTH, SOUTH, ScriptedMatch, store_replay
def say(*words): os.write(1, (" ".join(map(str, words)) + "\\n").encode())
say("ready")
with MatchLog(sys.argv[1], replay_budget_mb=0.5) as log, LogWriter(log) as kept:
    for number in range(1000):
        match = ScriptedMatch("Left", "Right", id=f"{sys.argv[2]}-{number}").deals_to(SOUTH, NORTH, SOUTH)
        for page in match.pages:
            kept.keep(page, lambda page=page: say(page.header.id, page.entries[-1].number + 1))
        kept.flush(60)
        store_replay(log, match.replay(200_000))
"""


@pytest.mark.full
def test_twenty_kills_at_random_moments_lose_nothing_that_was_acknowledged(tmp_path):
    rng, promised, whole = Random(0), {}, ScriptedMatch().deals_to(SOUTH, NORTH, SOUTH)
    for kill in range(20):
        command = [sys.executable, "-c", WRITER, tmp_path, str(kill)]
        with subprocess.Popen(command, cwd=CHECKOUT, stdout=subprocess.PIPE, text=True) as writer:
            said = [writer.stdout.readline() for _ in range(2 if kill > 2 else 1)]  # Three may strike while it opens.
            time.sleep(rng.uniform(0, 0.5 if kill else 0.03))
            writer.kill()
            promised |= {id: int(count) for id, count in map(str.split, [*said[1:], *writer.stdout])}
        with MatchLog(tmp_path) as log, log.reading() as connection:
            assert log.warning is None
            listed = find_matches(connection, MatchFilter(), None)
            stored = {match.id: log.record(match.id).entries for match in listed}
            assert all(len(stored[id]) >= count for id, count in promised.items())
            assert all(entries == whole.record.entries[: len(entries)] for entries in stored.values())
            assert all(
                log.replay(id, whole.said[-1].id) in (None, replace(whole.replay(200_000), match=id)) for id in stored
            )
            finished = sum(entries == whole.record.entries for entries in stored.values())
            for left in find_players(connection, "Left", 1):
                assert (left.matches, left.won) == (len(stored), finished)
            if listed and not listed[0].winner:
                assert unfinished_matches(log)[-1].entries == stored[listed[0].id]
    assert len(promised) >= 17
    with MatchLog(tmp_path, replay_budget_mb=0.5) as log:
        for id in stored:  # A table sends again what its club was killed in the middle of.
            store_replay(log, replace(whole.replay(200_000), match=id))
    assert sum(file.stat().st_size for file in tmp_path.glob("replays/*")) <= 500_000
