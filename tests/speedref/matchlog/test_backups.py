"""A log that is lost, the backups that are kept of it, and putting one back."""

import os
import shutil
import sqlite3
import threading
from contextlib import closing
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest

from speedref.commands.copy_log import backup, restore
from speedref.matchlog.backups import copying as backups
from speedref.matchlog.backups.automatic import SOONEST_S, AutomaticBackups
from speedref.matchlog.backups.copying import back_up, keep_backup
from speedref.matchlog.backups.kept import BackupKind, kept_backups
from speedref.matchlog.backups.restoring import restore_backup
from speedref.matchlog.errors import LogError
from speedref.matchlog.exchange.deliveries import next_delivery
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import Kind
from speedref.matchlog.store.changes import last_change
from speedref.matchlog.store.database import NoRoom, format_of
from speedref.matchlog.store.migrating import formats
from tests import RELEASED
from tests.helpers.club_network import A_TABLE, history
from tests.helpers.dashboard import Dashboard
from tests.helpers.folders import contents, cut_by_a_power_cut
from tests.helpers.logged import ScriptedMatch, store_replay
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.served_table import served_table
from tests.helpers.serving import client_of, site_in


def played(log, south="Ann", **header):
    match = ScriptedMatch(south, "Bo", log, **header).deals_to(SOUTH, SOUTH)
    store_replay(log, match.replay())
    return match


def is_whole(log, match):
    return (log.record(match.id), log.replay(match.id, match.said[-1].id)) == (match.record, match.replay())


def backed_up(home):
    return home.http.post("/api/backups").raise_for_status().json()["name"]


def restored(home, name, **order):
    return home.http.post(f"/api/backups/{name}/restore", json=order).raise_for_status().json()


@pytest.mark.parametrize("left", [0, 1, 100, 4096, None], ids=lambda left: "gone" if left is None else f"{left} bytes")
def test_a_log_that_a_power_cut_emptied_loses_no_file_says_so_and_offers_the_latest_backup(tmp_path, left, caplog):
    with MatchLog(tmp_path / "before") as log:
        first = played(log)
        AutomaticBackups(log).step()
    with MatchLog(tmp_path / "before") as log:
        played(log)
        folder = cut_by_a_power_cut(log.folder, tmp_path / "data", left)
    before = contents(folder)
    assert before.keys() >= {"matches.sqlite-wal"}
    with pytest.raises(LogError):
        back_up(folder, tmp_path / "copy")
    for _ in ("the first start", "and the next"):
        caplog.clear()
        with site_in(folder) as site:
            assert "was damaged" in Dashboard(site).get("log-loss")["loss"]
            assert all("latest backup" in said and "1 match" in said for said in (site.log_writer.warning, caplog.text))
    after = contents(folder)
    assert {name: after.get(f"damaged/{name}", after.get(name)) for name in before} == before
    restore(data=str(folder))
    with MatchLog(folder) as log:
        assert (is_whole(log, first), log.warning) == (True, None)
    assert contents(folder).items() >= {name: after[name] for name in after if name.startswith("damaged/")}.items()


def test_a_log_that_is_emptied_while_it_is_open_keeps_its_journal(tmp_path):
    with MatchLog(tmp_path) as log:
        played(log)
        journal = (tmp_path / "matches.sqlite-wal").read_bytes()
        os.truncate(tmp_path / "matches.sqlite", 0)
        assert is_whole(log, played(log))
        assert "No backup of it is known" in log.warning
    assert (tmp_path / "damaged/matches.sqlite-wal").read_bytes() == journal


def test_a_log_that_has_vanished_is_told_of_until_the_players_go_on_without_it(tmp_path):
    with MatchLog(tmp_path) as log:
        played(log)
        keep_backup(log, BackupKind.BY_HAND)
    (tmp_path / "matches.sqlite").unlink()
    with site_in(tmp_path) as site:
        assert "was missing" in site.log.warning
        client_of(site).delete("/api/log-loss").raise_for_status()
    with MatchLog(tmp_path) as log:
        assert (log.warning, len(kept_backups(tmp_path))) == (None, 1)


def test_commands_that_begin_one_log_at_once_lose_nothing(tmp_path):
    matches, start = [ScriptedMatch().flips() for _ in range(4)], threading.Barrier(4)

    def add(match):
        start.wait()
        with MatchLog(tmp_path) as log:
            log.store(match.record)

    threads = [threading.Thread(target=add, args=(match,)) for match in matches]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    with MatchLog(tmp_path) as log:
        assert ([log.record(match.id) for match in matches], log.warning) == ([one.record for one in matches], None)


def test_automatic_backups_follow_the_changes_and_stay_few(tmp_path):
    clock = SimpleNamespace(now=0.0)
    with MatchLog(tmp_path) as log:
        automatic = AutomaticBackups(log, lambda: clock.now)
        automatic.step()
        assert kept_backups(tmp_path) == []
        for days_ago in (4, 4, 3, 3, 2, 2, 1, 1, 1):
            ScriptedMatch(log=log).flips()
            clock.now += SOONEST_S
            automatic.step()
            then = (datetime.now() - timedelta(days=days_ago)).replace(hour=12).timestamp()
            os.utime(kept_backups(tmp_path)[0].file, (then, then))
        assert [one.matches for one in kept_backups(tmp_path)] == [9, 7, 5]
        AutomaticBackups(log).step()
        ScriptedMatch(log=log).flips()
        automatic.step()
        assert kept_backups(tmp_path)[0].name == "9-automatic"


def test_the_backups_of_a_lost_log_are_neither_pushed_out_nor_outranked_by_its_successors(tmp_path):
    with MatchLog(tmp_path) as log:
        for _ in range(2):
            played(log)
            AutomaticBackups(log).step()
    os.truncate(tmp_path / "matches.sqlite", 0)
    with MatchLog(tmp_path) as log:
        for _ in range(5):
            played(log)
            AutomaticBackups(log).step()
        assert log.latest_backup().name == "2-automatic"
    assert [one.name.split("-")[0] for one in kept_backups(tmp_path)] == ["7", "3", "2", "1"]


def test_no_backup_takes_the_room_that_calls_need(tmp_path, monkeypatch):
    with MatchLog(tmp_path) as log:
        played(log)
        monkeypatch.setattr(backups.shutil, "disk_usage", lambda _: SimpleNamespace(free=30_000_000))
        with pytest.raises(NoRoom):
            AutomaticBackups(log).step()
    assert kept_backups(tmp_path) == []


def test_a_restore_brings_back_matches_replays_and_ratings_and_can_itself_be_undone(home):
    first = played(home.log)
    name, then = backed_up(home), (home.exported(), home.get("players"), home.get("standings"))
    home.http.delete(f"/api/matches/{first.id}").raise_for_status()
    second = played(home.log, "Cy")
    now = home.exported(), home.get("players"), home.get("standings")
    done = restored(home, name, keep_newer=False)
    assert done == {"matches": 1, "films": 0, "replays": 1, "replaced": "2-before-restore"}
    assert (home.exported(), home.get("players"), home.get("standings")) == then
    assert (is_whole(home.log, first), len(list(home.log.folder.glob("replays/*")))) == (True, 1)
    restored(home, done["replaced"], keep_newer=False)
    assert (home.exported(), home.get("players"), home.get("standings")) == now
    assert is_whole(home.log, second)
    assert is_whole(home.log, played(home.log, "Di"))


def test_a_restore_can_keep_what_was_played_since(home):
    first, begun = played(home.log), ScriptedMatch("Ann", "Bo", home.log).deals_to(NORTH)
    name = backed_up(home)
    home.http.delete(f"/api/matches/{first.id}").raise_for_status()
    begun.deals_to(NORTH)
    last = played(home.log, "Cy")
    assert restored(home, name, keep_newer=True)["matches"] == 3
    assert (is_whole(home.log, first), home.log.record(begun.id), is_whole(home.log, last)) == (
        True,
        begun.record,
        True,
    )
    assert home.results() == {"Ann": (1, 1), "Bo": (1, 2), "Cy": (1, 0)}


@pytest.fixture
def worked_on(home):
    """A backup, and one match that has since been edited, one merged, one deleted and one played."""
    edited, deleted = played(home.log), played(home.log, "Cy")
    parts = [ScriptedMatch("Ann", "Bo", home.log).deals_to(SOUTH) for _ in range(2)]
    name = backed_up(home)
    home.edits(edited, "result", 2, winner="north")
    home.http.post(f"/api/matches/{parts[1].id}/merge", json={"match": parts[0].id}).raise_for_status()
    home.http.patch(f"/api/players/{home.player('Bo')['id']}", json={"name": "Bob"}).raise_for_status()
    home.http.delete(f"/api/matches/{deleted.id}").raise_for_status()
    return SimpleNamespace(name=name, deleted=deleted, edited=edited, newer=played(home.log, "Di"))


def test_a_restore_keeps_all_newer_work_unless_it_is_asked_not_to(home, worked_on):
    before = history(home)
    changes = home.get(f"backups/{worked_on.name}/changes")
    assert [(one["id"], one["before"], one["after"]) for one in changes["matches"]] == [
        (worked_on.deleted.id, None, "Cy 2, Bob 0")
    ]
    assert history(home) == before
    home.http.post(f"/api/backups/{worked_on.name}/restore").raise_for_status()
    assert {id: match for id, match in history(home).items() if id != worked_on.deleted.id} == before
    assert home.results() == {"Ann": (1, 0), "Bob": (0, 3), "Cy": (1, 0), "Di": (1, 0)}
    assert home.log.replay(worked_on.deleted.id, worked_on.deleted.said[-1].id) == worked_on.deleted.replay()


def test_all_that_going_back_would_undo_is_listed_and_the_newer_matches_can_be_fetched_again(home, worked_on):
    changes = home.get(f"backups/{worked_on.name}/changes", keep_newer=False)
    assert [changes[kind] for kind in ("lost", "changed", "added")] == [1, 2, 2]
    assert [(one["before"], one["after"]) for one in changes["matches"][:3]] == [
        ("Di 2, Bob 0", None),
        ("Ann 2, Bob 0, in 2 parts", "Ann 1, Bo 0"),
        ("Ann 1, Bob 1, 1 edit", "Ann 2, Bo 0"),
    ]
    restored(home, restored(home, worked_on.name, keep_newer=False)["replaced"])
    assert (len(home.listed()), worked_on.newer.id in home.listed()) == (5, True)


def test_a_restore_brings_back_a_player_who_was_deleted(home):
    played(home.log)
    name, results = backed_up(home), home.results()
    home.http.delete(f"/api/players/{home.player('Bo')['id']}").raise_for_status()
    restored(home, name)
    assert home.results() == results


def test_a_restore_in_mid_deal_keeps_the_matches_in_play_whole(tmp_path):
    with served_table(tmp_path) as table:
        home, earlier = Dashboard(table.app.state.site), played(table.log)
        name = backed_up(home)
        played(table.log, "Cy")
        on_screen = ScriptedMatch(log=table.log, kind=Kind.SCREEN, computer=NORTH, level="easy").flips()
        table.flips("8S", "2D").lands("7H", SOUTH)
        restored(home, name, keep_newer=False)
        table.lands("6H", NORTH)
        assert table.log.record(on_screen.plays("7H", SOUTH).id) == on_screen.record
        assert home.listed() == [table.board.match, on_screen.id, earlier.id]
        [deal] = home.get(f"matches/{table.board.match}")["deals"]
        assert [call["card"] for call in deal["calls"] if call["card"]] == ["8S", "2D", "7H", "6H"]


@pytest.mark.full
def test_a_match_that_a_restore_keeps_has_the_names_and_the_title_that_it_was_given_since(home):
    match = ScriptedMatch("Ann", "Bo", home.log).deals_to(NORTH)
    name = backed_up(home)
    labels = {"title": "The final", "names": {"south": "Bo", "north": ""}}
    home.http.patch(f"/api/matches/{match.deals_to(NORTH).id}", json=labels).raise_for_status()
    before = home.exported()
    restored(home, name, keep_newer=True)
    assert (home.exported(), home.results()) == (before, {"Bo": (0, 1)})


@pytest.mark.parametrize("keep_newer", [True, False])
def test_a_club_is_sent_a_match_again_that_a_restore_brought_back(home, keep_newer):
    match = played(home.log)
    name = backed_up(home)
    home.http.delete(f"/api/matches/{match.id}").raise_for_status()
    with home.log.reading() as connection:
        told = last_change(connection)
    restored(home, name, keep_newer=keep_newer)
    played(home.log)
    delivery = next_delivery(home.log, A_TABLE, told)
    assert (delivery.record, bool(delivery.match)) == (match.id, True)


def test_a_restore_mends_a_damaged_match_and_takes_a_backup_that_has_one(tmp_path):
    with site_in(tmp_path) as site:
        home, match = Dashboard(site), played(site.log)
        name = backed_up(home)
        with closing(sqlite3.connect(tmp_path / "matches.sqlite")) as connection, connection:
            connection.execute("UPDATE matches SET started = 'junk', rules = CAST(x'ff' AS TEXT)")
        replaced = restored(home, name, keep_newer=True)["replaced"]
        assert is_whole(site.log, match)
        restored(home, replaced, keep_newer=False)
        assert [one["damaged"] for one in home.get("matches")["matches"]] == [True]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: os.truncate(file, 0), "is empty"),
        (lambda file: os.truncate(file, file.stat().st_size // 2), "is damaged"),
        (lambda file: sqlite3.connect(file).executescript("UPDATE alembic_version SET version_num = 99"), "newer"),
    ],
)
def test_a_backup_that_cannot_be_read_is_refused_and_changes_nothing(tmp_path, spoil, cause):
    with site_in(tmp_path) as site:
        home, match = Dashboard(site), played(site.log)
        name = backed_up(home)
        spoil(tmp_path / "backups" / name / "matches.sqlite")
        answer = home.http.post(f"/api/backups/{name}/restore")
        assert (answer.status_code, cause in answer.text, is_whole(site.log, match)) == (409, True, True)
        assert home.http.post("/api/backups/..%2Fdata/restore").status_code in (404, 405)
        assert home.http.delete(f"/api/backups/{name}").status_code == 204
        assert home.get("backups")["backups"] == []


def test_a_restore_that_fails_half_way_leaves_the_log_as_it_was(home, monkeypatch):
    match = played(home.log)
    name = backed_up(home)
    home.http.delete(f"/api/matches/{match.id}").raise_for_status()
    later = played(home.log)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("speedref.matchlog.backups.restoring.link_or_copy", full)
    assert "disk is full" in home.http.post(f"/api/backups/{name}/restore").json()["detail"]
    assert (home.listed(), is_whole(home.log, later)) == ([later.id], True)


def test_the_command_restores_the_backup_that_the_command_made_elsewhere(tmp_path, new_database, capsys):
    data, database = str(tmp_path / "data"), new_database()
    with MatchLog(data, database=database) as log:
        first = played(log)
        backup(tmp_path / "clé USB", data=data, database=database)
        second, copy = played(log), contents(tmp_path / "clé USB")
    restore(only_list=True, data=data)
    assert capsys.readouterr().out.splitlines()[1].startswith("1-elsewhere:")
    for options in ({}, {"keep_newer": False, "dry_run": True}):
        restore(data=data, **options)
        with MatchLog(data, database=database) as log:
            assert is_whole(log, second)
    capsys.readouterr()
    restore(keep_newer=False, data=data, database=database)
    counts, goes, done, undo = capsys.readouterr().out.splitlines()
    assert counts == "Restoring 1-elsewhere (matches that go: 1, that change: 0, that come back: 0)."
    assert (goes.endswith(" goes: Ann 2, Bo 0"), done) == (
        True,
        "Restored 1-elsewhere (matches: 1, films: 0, replays: 1).",
    )
    with MatchLog(data, database=database) as log:
        assert (is_whole(log, first), log.record(second.id)) == (True, None)
    restore(undo.split("`")[1].split()[-1], keep_newer=False, data=data, database=database)
    with site_in(tmp_path / "data", database) as site:
        assert is_whole(site.log, second)
        client_of(site).delete("/api/backups/1-elsewhere").raise_for_status()
    assert contents(tmp_path / "clé USB") == copy


def test_the_command_says_when_there_is_nothing_to_restore(tmp_path):
    for source, cause in ((None, "knows of no backup"), (str(tmp_path / "mistyped"), "no match log in")):
        with pytest.raises(LogError, match=cause):
            restore(source, data=str(tmp_path / "data"))


def test_a_downloaded_backup_restores_on_another_machine(home, away, tmp_path):
    played(home.log)
    (file := tmp_path / "download.sqlite").write_bytes(home.http.get(f"/api/backups/{backed_up(home)}").content)
    assert restore_backup(away.log, file).replaced is None
    assert away.exported() == home.exported()


def test_a_downloaded_backup_can_be_sent_back_and_any_other_file_is_refused(home, away):
    played(home.log)
    file = home.http.get(f"/api/backups/{backed_up(home)}").content
    for other in (b"", home.exported(), file[: len(file) // 2]):
        answer = away.http.post("/api/backup-files", content=other)
        assert (answer.status_code, "is no backup" in answer.text) == (409, True)
    assert (away.get("backups")["backups"], list(away.log.folder.glob("*.part"))) == ([], [])
    sent = away.http.post("/api/backup-files", content=file).raise_for_status().json()
    assert (sent["kind"], restored(away, sent["name"])["matches"]) == ("uploaded", 1)
    assert away.exported() == home.exported()


def test_the_releases_log_is_copied_whole_before_it_is_migrated_and_that_copy_can_be_restored(tmp_path, away):
    def dump(file):
        with closing(sqlite3.connect(file)) as connection:
            return list(connection.iterdump())

    folder = shutil.copytree(RELEASED / "22f784f/data", tmp_path / "data")
    before = dump(folder / "matches.sqlite")
    with site_in(folder) as site:
        [copy], exported = kept_backups(folder), Dashboard(site).exported()
    assert (copy.name, copy.matches, format_of(folder / "matches.sqlite")) == ("matches-format-1", 4, formats()[0])
    assert (restore_backup(away.log, copy.file).replays, away.exported()) == (1, exported)
    assert (dump(copy.file), format_of(copy.file)) == (before, "1")
