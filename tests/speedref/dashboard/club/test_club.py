"""Many tables, one history."""

import json
import shutil
import stat
from contextlib import ExitStack
from unittest.mock import Mock

import pytest
from fastapi import FastAPI

from referee.rules import Rules
from speedref.dashboard.club import sender as club_sender
from speedref.dashboard.club.messages import TableReport
from speedref.dashboard.club.secrets import ClubSecrets
from speedref.dashboard.club.table_scores import FORGOTTEN_AFTER_S, OFFLINE_AFTER_S, TableScores
from speedref.matchlog.backups.copying import back_up
from speedref.matchlog.backups.restoring import restore_backup
from speedref.matchlog.exchange.deliveries import next_delivery
from speedref.matchlog.log import MatchLog
from speedref.matchlog.records import new_header
from speedref.matchlog.store import changes
from tests.helpers.club_network import A_TABLE, ClubTableSide, Network, history
from tests.helpers.dashboard import Dashboard
from tests.helpers.films import film_deal
from tests.helpers.logged import ScriptedMatch, filmed, simulated, store_replay
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import Running, client_of, eventually, served, site_in


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr(club_sender, "RETRY_S", 0.02)
    monkeypatch.setattr(club_sender, "LOOK_EVERY_S", 0.02)


@pytest.fixture
def club(home):
    home.network = Network(home.site)
    home.code = lambda role="table": home.http.post("/api/invitations", json={"role": role}).json()["code"]
    with served(home.network) as home.url:
        yield home


@pytest.fixture
def table(club, tmp_path):
    with ClubTableSide(tmp_path / "table", club.url, club.code()) as side:
        side.link("connected")
        yield side


def won(table, south="Ann", north="Bo"):
    match = ScriptedMatch(south, north, table.log).deals_to(SOUTH, NORTH, SOUTH)
    table.catches_up()
    return match


def names(dashboard, match):
    return [seat["name"] for seat in dashboard.detail(match)["match"]["seats"]]


def test_the_club_gets_a_tables_matches_edits_and_replays(club, table):
    match = won(table)
    replay = match.replay(size=5000)
    store_replay(table.log, replay)
    table.edits(match, "result", 1, winner="north", left={"south": 2})
    setup = {"names": {"south": "Cy", "north": "Ann"}}
    table.http.post("/api/results", json={"setup": setup, "deals": [{"winner": "south"}] * 2}).raise_for_status()
    table.catches_up()
    assert history(club) == history(table)
    assert (club.results(), club.ratings()) == (table.results(), table.ratings())
    assert club.detail(match)["match"]["winner"] == "north"
    assert club.log.replay(match.id, replay.call) == replay
    eventually(lambda: table.get("club")["link"]["unsent"] == 0)


@pytest.mark.full
@pytest.mark.parametrize("club_keeps_film", [True, False])
def test_the_club_is_sent_the_replays_that_are_cut_from_a_film_and_not_the_film(club, table, club_keeps_film):
    club.log.films.switch(keep=club_keeps_film)
    match = won(table)
    film_deal(table.log, match.id, fps=2)
    table.catches_up()
    [finish] = filmed(table.log, match.id)
    assert club.log.replay(match.id, finish) == (table.log.replay(match.id, finish) if club_keeps_film else None)
    assert [file.parent.name for file in club.log.folder.rglob("*.mp4")] == ["replays"] * club_keeps_film


def test_a_table_pairs_once_and_keeps_its_secret_to_itself(club, tmp_path):
    for code in (club.code(), ""):
        with ClubTableSide(tmp_path / "table", club.url, code, "By the door") as table:
            won(table)
    assert len(club.listed()) == 2
    assert [(device["name"], device["role"]) for device in club.get("devices")["devices"]] == [("By the door", "table")]
    assert stat.S_IMODE((tmp_path / "table/club.json").stat().st_mode) == 0o600


def test_a_file_of_secrets_in_format_1_opens_and_a_damaged_one_is_kept(tmp_path):
    (tmp_path / "club.json").write_text('{"format": 1, "secrets": {"http://club:8052": "abc"}}')
    assert ClubSecrets(tmp_path).by_url == {"http://club:8052": "abc"}
    (tmp_path / "club.json").write_text('{"format": 1, "secr')
    ClubSecrets(tmp_path).keep("http://club:8052", "new")
    assert sorted(file.read_text() for file in tmp_path.iterdir()) == [
        '{"format": 1, "secr',
        '{"format":1,"secrets":{"http://club:8052":"new"}}',
    ]


def test_a_wrong_code_is_tried_once_and_the_right_one_can_be_typed_at_the_table(club, tmp_path):
    code = club.code()
    with ClubTableSide(tmp_path / "table", club.url, "not it") as table:
        ScriptedMatch("Ann", "Bo", table.log).deals_to(SOUTH)
        table.link("unpaired")
        wrong = table.http.post("/api/club/code", json={"code": "0"})
        assert (wrong.status_code, club.listed()) == (409, [])
        assert "that is not the code" in wrong.json()["detail"]
        table.http.post("/api/club/code", json={"code": code}).raise_for_status()
        table.catches_up()
        assert history(club) == history(table)


def test_a_table_that_is_given_a_managers_code_can_still_only_send(club, tmp_path):
    with ClubTableSide(tmp_path / "table", club.url, club.code("manage")) as table:
        match = won(table)
    asker = client_of(club.site, "192.0.2.30")
    asker.headers["authorization"] = f"Bearer {ClubSecrets(tmp_path / 'table').by_url[club.url]}"
    assert [asker.get("/api/matches").status_code, asker.delete(f"/api/matches/{match.id}").status_code] == [403, 403]


def test_a_revoked_table_says_so_and_sends_no_more(club, table):
    club.http.delete(f"/api/devices/{club.get('devices')['devices'][0]['id']}").raise_for_status()
    ScriptedMatch("Ann", "Bo", table.log).deals_to(SOUTH)
    assert "not paired" in table.link("unpaired").problem
    assert club.listed() == []


def test_with_the_network_down_a_table_plays_on_and_catches_up_later(club, table):
    gone = won(table)
    club.network.down = True
    for _ in range(2):
        ScriptedMatch("Ann", "Cy", table.log).deals_to(NORTH, NORTH)
    table.http.delete(f"/api/matches/{gone.id}").raise_for_status()
    eventually(lambda: table.link("failing").unsent == 3)
    assert club.listed() == [gone.id]
    club.network.down = False
    table.catches_up()
    assert (history(club), club.results()) == (history(table), {"Ann": (0, 2), "Cy": (2, 0)})


def test_a_delivery_whose_answer_is_lost_counts_once(club, table):
    club.network.down = True
    for _ in range(3):
        ScriptedMatch("Ann", "Bo", table.log).deals_to(SOUTH, SOUTH)
    club.network.answers_to_lose, club.network.down = 2, False
    table.catches_up()
    assert (club.network.deliveries, club.results()) == (3, {"Ann": (3, 0), "Bo": (0, 3)})


def test_a_delivery_that_comes_again_long_after_does_not_undo_what_came_between(home, away):
    match = ScriptedMatch("Ann", "Bo", away.log).deals_to(SOUTH)
    first = next_delivery(away.log, A_TABLE, 0)
    away.http.patch(f"/api/matches/{match.id}", json={"names": {"south": "Cy"}}).raise_for_status()
    for delivery in (first, next_delivery(away.log, A_TABLE, first.number), first):
        home.http.post("/api/club/deliveries", json=delivery.model_dump(mode="json")).raise_for_status()
    assert names(home, match) == ["Cy", "Bo"]


def test_edits_on_both_sides_are_all_kept_and_the_clubs_word_stands(club, table):
    match = won(table)
    club.edits(match, "result", 1, winner="north", left={"south": 1})
    club.http.patch(f"/api/matches/{match.id}", json={"names": {"south": "Anne"}}).raise_for_status()
    table.edits(match, "result", 1, winner="south", left={"north": 2})
    table.edits(match, "result", 3, winner="north")
    table.http.patch(f"/api/matches/{match.id}", json={"title": "Final", "names": {"south": "Annie", "north": "Bob"}})
    table.catches_up()
    detail = club.detail(match)
    assert ([deal["winner"] for deal in detail["deals"]], len(detail["edits"])) == (["north"] * 3, 3)
    assert (detail["match"]["title"], names(club, match)) == ("Final", ["Anne", "Bob"])


def test_a_table_cannot_delete_what_the_club_has_edited_nor_bring_back_what_it_has_deleted(club, table):
    edited, deleted = won(table), won(table)
    club.edits(edited, "result", 1, winner="north")
    club.http.delete(f"/api/matches/{deleted.id}").raise_for_status()
    table.http.delete(f"/api/matches/{edited.id}").raise_for_status()
    table.edits(deleted, "result", 1, winner="north")
    table.catches_up()
    assert club.listed() == [edited.id]


@pytest.mark.full
def test_a_table_cannot_delete_any_part_of_a_merged_match_that_the_club_has_edited(club, table):
    first, second = (ScriptedMatch("Ann", "Bo", table.log).deals_to(SOUTH) for _ in range(2))
    table.http.post(f"/api/matches/{second.id}/merge", json={"match": first.id}).raise_for_status()
    table.catches_up()
    edited = club.edits(first, "result", 1, winner="north")
    table.http.delete(f"/api/matches/{first.id}").raise_for_status()
    table.catches_up()
    assert club.detail(first) == edited


@pytest.mark.full
def test_a_table_whose_clock_is_behind_loses_no_change_after_a_replay_is_deleted(club, table, monkeypatch):
    monkeypatch.setattr(changes, "time", Mock(time_ns=lambda: 0))
    gone = won(table)
    store_replay(table.log, gone.replay())
    table.catches_up()
    club.network.down = True
    table.http.delete(f"/api/matches/{gone.id}").raise_for_status()
    later = ScriptedMatch("Ann", "Cy", table.log).deals_to(NORTH, NORTH)
    club.network.down = False
    table.catches_up()
    assert club.listed() == [later.id]


def test_merges_and_renamed_players_reach_the_club(club, table):
    first, second = (ScriptedMatch("Ann", "Bo", table.log).deals_to(SOUTH) for _ in range(2))
    table.catches_up()
    table.http.post(f"/api/matches/{second.id}/merge", json={"match": first.id}).raise_for_status()
    table.http.patch(f"/api/players/{table.player('Bo')['id']}", json={"name": "Bob"}).raise_for_status()
    table.catches_up()
    assert (history(club), club.results()) == (history(table), {"Ann": (1, 0), "Bob": (0, 1)})


def test_a_table_cannot_change_the_matches_of_another_or_of_the_club(club, table, tmp_path):
    theirs, own = won(table), ScriptedMatch("Cy", "Di", club.log).deals_to(SOUTH, SOUTH)
    before = history(club)
    with ClubTableSide(tmp_path / "other", club.url, club.code(), "Table 2") as other:
        other.imports(club.exported()).raise_for_status()
        for match in (theirs, own):
            other.edits(match, "result", 1, winner="north")
            other.http.patch(f"/api/matches/{match.id}", json={"title": "Mine"}).raise_for_status()
        other.catches_up()
        assert history(club) == before
        for match in (theirs, own):
            other.http.delete(f"/api/matches/{match.id}").raise_for_status()
        other.catches_up()
    assert history(club) == before


def test_matches_that_the_club_has_imported_from_a_table_are_not_doubled_and_follow_its_edits(club, tmp_path):
    table = ClubTableSide(tmp_path / "table", club.url, club.code())
    match = ScriptedMatch("Ann", "Bo", table.log).deals_to(SOUTH, SOUTH)
    table.edits(match, "result", 1, winner=None)
    club.imports(table.exported()).raise_for_status()
    with table:
        table.edits(match, "result", 1, winner="north")
        table.catches_up()
        assert (history(club), club.detail(match)["deals"][0]["winner"]) == (history(table), "north")


@pytest.mark.parametrize(
    "damage",
    ["UPDATE calls SET json = '{'", "UPDATE replays SET times = '['", "UPDATE changes SET number = 'x' || call"],
)
def test_a_damaged_row_at_a_table_holds_up_no_later_match(club, tmp_path, damage):
    table = ClubTableSide(tmp_path / "table", club.url, club.code())
    store_replay(table.log, ScriptedMatch("Ann", "Bo", table.log).deals_to(SOUTH).replay())
    with table.log.writing() as connection:
        connection.exec_driver_sql(damage)
    with table:
        assert won(table).id in club.listed()


def test_two_tables_made_from_one_card_are_not_taken_for_each_other(club, tmp_path):
    with ClubTableSide(tmp_path / "one", club.url, club.code()) as one:
        won(one)
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    with MatchLog(tmp_path / "two") as log:
        ScriptedMatch("Cy", "Di", log).deals_to(SOUTH, SOUTH)
    for folder in ("one", "two"):
        with ClubTableSide(tmp_path / folder, club.url) as table:
            won(table)
    assert len(club.listed()) == 4


def test_a_copy_that_is_given_a_code_gets_a_pairing_of_its_own_and_a_table_that_pairs_again_keeps_its_matches(
    club, tmp_path
):
    with ClubTableSide(tmp_path / "one", club.url, club.code(), "One") as one:
        match = won(one)
    with ClubTableSide(shutil.copytree(tmp_path / "one", tmp_path / "two"), club.url, club.code(), "Two") as two:
        two.catches_up()
    first, second = club.get("devices")["devices"]
    assert (first["name"], second["name"]) == ("One", "Two")
    club.http.delete(f"/api/devices/{first['id']}").raise_for_status()
    with ClubTableSide(tmp_path / "one", club.url, club.code(), "One") as one:
        one.http.patch(f"/api/matches/{match.id}", json={"names": {"south": "Cy"}}).raise_for_status()
        one.catches_up()
    assert names(club, match) == ["Cy", "Bo"]


def test_a_club_that_is_restored_from_a_backup_is_sent_what_it_lacks(tmp_path):
    with site_in(tmp_path / "club") as site, ExitStack() as stack:
        network = Network(site)
        url = stack.enter_context(served(network))
        table = stack.enter_context(ClubTableSide(tmp_path / "table", url, site.pairing.new_code("table", None).text))
        won(table)
        back_up(tmp_path / "club", tmp_path / "backup")
        won(table)
        restored = stack.enter_context(site_in(tmp_path / "backup", pairing=site.pairing))
        network.app = Network(restored).app
        won(table)
        eventually(lambda: history(Dashboard(restored)) == history(table))


def test_a_table_can_still_change_a_match_that_a_restore_kept(tmp_path):
    with site_in(tmp_path / "club") as site, served(Network(site)) as url:
        back_up(tmp_path / "club", tmp_path / "backup")
        with ClubTableSide(tmp_path / "table", url, site.pairing.new_code("table", None).text) as table:
            match = won(table)
            restore_backup(site.log, tmp_path / "backup", keep_newer=True)
            table.http.patch(f"/api/matches/{match.id}", json={"names": {"south": "Cy"}}).raise_for_status()
            table.catches_up()
        assert names(Dashboard(site), match) == ["Cy", "Bo"]


def test_an_address_that_is_no_club_is_named(tmp_path):
    with served(FastAPI()) as url, ClubTableSide(tmp_path / "table", url) as table:
        assert table.link("failing").problem.startswith(f"{url} takes no tables")
    with ClubTableSide(tmp_path / "table", url) as table:
        assert table.link("failing").problem.startswith(f"the club at {url} cannot be reached")


def test_a_silent_table_is_shown_as_away_and_then_forgotten():
    now = 0.0
    scores = TableScores(lambda: now)
    for name in ("Table 10", "Table 9"):
        scores.hear(TableReport(table=A_TABLE.model_copy(update={"key": name[6:]}), name=name, score=None))
        now += OFFLINE_AFTER_S / 2
    assert [(table.name, table.online) for table in scores.now().tables] == [("Table 9", True), ("Table 10", False)]
    now += FORGOTTEN_AFTER_S
    assert scores.now().tables == []


@pytest.mark.full
def test_nothing_is_lost_or_doubled_when_either_side_is_killed_in_mid_transfer(tmp_path, new_database):
    (at_club := tmp_path / "club").mkdir()
    with MatchLog((at_table := tmp_path / "table") / "data") as log:
        for seed in range(60):
            log.store(simulated(seed % 3, new_header(rules=Rules(best_of=1), names={SOUTH: "Ann", NORTH: "Bo"})))
    database, port, counts = ["--database", address] if (address := new_database()) else [], 0, [0]

    def count(running):
        return len(running.get("/api/matches?limit=100")["matches"])

    for kills in ("club", "table", None):
        with Running(at_club, "serve", *database, "--port", port) as club:
            port = club.url.rpartition(":")[2]
            with Running(at_table, "serve", SPEEDREF_CLUB__URL=club.url) as table:
                eventually(lambda: count(club) > counts[-1] + 3 if kills else count(club) == 60)  # noqa: B023
                if kills:
                    counts.append(count(club))
                    (club if kills == "club" else table).process.kill()
                else:
                    both = [side.get("/api/export.json")["matches"] for side in (club, table)]
                    totals = [side.get("/api/players")["players"] for side in (club, table)]
    assert counts[-1] < 60
    assert json.dumps(both[0]) == json.dumps(both[1])
    assert totals[0] == totals[1]
