"""Lessons and drills through the routes, and what becomes of them when their match is moved or changed."""

import json

import pytest

from speedref.matchlog.backups.copying import keep_backup
from speedref.matchlog.backups.kept import BackupKind
from speedref.matchlog.backups.restoring import restore_backup
from tests import RELEASED
from tests.helpers.club_network import SteppedTable
from tests.helpers.dashboard import Dashboard, on
from tests.helpers.screen_deals import deal_with_a_missed_run
from tests.helpers.serving import site_in

ALL = (True,) * 5


@pytest.fixture
def table(tmp_path):
    """For what does not depend on the kind of database."""
    with site_in(tmp_path / "table") as site:
        yield Dashboard(site)


def practised(side, name="Ann", day=1):
    deal = deal_with_a_missed_run(name, started=on(day))
    side.log.store(deal.record)
    return deal


def lessons(side, deal):
    return side.get(f"matches/{deal.id}/coaching")["coaching"]["lessons"]


def played(side, name="Ann", found=ALL, seconds=2.0):
    drill = side.get("drills/next", name=name)
    positions = [
        {"match": position["match"], "lesson": position["lesson"], "seconds": seconds, "found": was_found}
        for position, was_found in zip(drill["positions"], found, strict=True)
    ]
    return {"id": drill["id"], "positions": positions}


def drills(side, *who, **how):
    return side.http.post("/api/drills", json=played(side, *who, **how)).raise_for_status().json()


def practice(side, name="Ann"):
    return side.get(f"players/{side.player(name)['id']}/practice")


def test_a_missed_run_is_kept_with_its_match_as_a_position(table):
    found = lessons(table, practised(table))
    [run] = found["positions"]
    assert (found["name"], found["whole_deal"]) == ("Ann", True)
    assert (run["hand"], run["tops"]) == (["6H", "4C", "3D", "10S"], ["5S", "7C"])
    assert run["led"] == [{"card": "6H", "pile": 0}]
    assert sorted((move["card"], move["pile"]) for move in run["line"]) == [("3D", 0), ("4C", 0), ("6H", 1)]


def test_a_match_that_was_stored_without_the_hand_has_the_runs_of_its_last_cards(table):
    deal = deal_with_a_missed_run("Ann")
    table.log.store(deal.record_without_hands)
    found = lessons(table, deal)
    assert (found["whole_deal"], [len(run["line"]) for run in found["positions"]]) == (False, [3])
    assert drills(table)["score"]["found"] == 5


@pytest.mark.full
def test_a_deal_that_release_a808df0_stored_has_the_run_that_it_saw_missed(table):
    table.imports((RELEASED / "a808df0/on-screen.json").read_bytes()).raise_for_status()
    [id] = table.listed()
    [run] = table.get(f"matches/{id}/coaching")["coaching"]["lessons"]["positions"]
    assert (run["tops"], len(run["line"]), run["led"][0]["card"]) == (["QH", "5S"], 3, "KH")


def test_a_drill_shows_a_run_as_it_was_only_the_first_time(table):
    [run] = lessons(table, practised(table))["positions"]
    first = table.get("drills/next", name=" ann ")
    assert (first["name"], first["runs"], first["bests"]) == ("Ann", 1, None)
    assert [position["hand"] == run["hand"] for position in first["positions"]] == [True, False, False, False, False]
    drills(table)
    assert run["hand"] not in [position["hand"] for position in table.get("drills/next", name="Ann")["positions"]]


def test_a_drill_takes_failed_runs_first_then_new_ones(table):
    older, newer = practised(table, day=1), practised(table, day=2)
    drills(table, found=(True, False, True, False, True))
    newest = practised(table, day=3)
    order = [position["match"] for position in table.get("drills/next", name="Ann")["positions"]]
    assert order[:3] == [older.id, newest.id, newer.id]


def test_each_player_drills_only_their_own_runs(table):
    own = {name: practised(table, name).id for name in ("Ann", "")}
    for name, id in own.items():
        assert {position["match"] for position in table.get("drills/next", name=name)["positions"]} == {id}
    assert table.get("drills/next", name="Nobody")["positions"] == []


def test_each_best_is_kept_from_whichever_drill_set_it(home):
    practised(home)
    first = drills(home, found=(False, True, True, True, True), seconds=3.0)
    second = drills(home, found=(True, True, False, False, False), seconds=1.0)
    assert (first["earlier_bests"], second["earlier_bests"]) == (None, first["bests"])
    assert first["score"] == {"found": 4, "cards_a_minute": 48.0, "quickest_s": 3.0}
    assert second["bests"] == {"drills": 2, "found": 4, "cards_a_minute": 72.0, "quickest_s": 1.0, "streak": 6}
    overall = {"deals": 1, "won": 1, "quickest_win_s": 6.0, "cards_a_minute": 40.0, "longest_run": 3}
    overall["reaction_s"] = None  # Only two cards were timed.
    levels = [overall | {"kind": "screen", "level": "easy"}]
    assert practice(home) == {"overall": overall, "levels": levels, "drills": second["bests"]}


def test_a_drill_that_is_sent_twice_counts_once(table):
    practised(table)
    drill = played(table)
    first, again = (table.http.post("/api/drills", json=drill).json() for _ in range(2))
    assert (again, again["bests"]["drills"]) == (first, 1)


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"seconds": 0}, 422, "seconds"),
        ({"lesson": 1}, 404, "no run was missed"),
        ({"match": "gone"}, 404, "has been deleted"),
        ({"match": "bos"}, 409, "one player's"),
    ],
)
def test_a_drill_that_cannot_have_been_played_is_refused_whole(table, change, status, cause):
    practised(table)
    table.log.store(deal_with_a_missed_run("Bo", id="bos").record)
    drill = played(table)
    drill["positions"][-1] |= change
    answer = table.http.post("/api/drills", json=drill)
    assert (answer.status_code, cause in answer.text, b"drill_tries" in table.exported()) == (status, True, False)


def test_lessons_and_bests_go_into_an_export_and_later_drills_follow_them(home, away):
    deal = practised(home)
    drills(home)
    assert away.imports(home.exported()).json()["added"] == 1
    drills(home, seconds=1.0)
    assert [away.imports(home.exported()).json()["extended"] for _ in range(2)] == [1, 0]
    assert (lessons(away, deal), practice(away)) == (lessons(home, deal), practice(home))


def test_an_export_whose_drills_belong_to_no_record_is_refused(table):
    practised(table)
    drills(table)
    file = json.loads(table.exported())
    tries = file["matches"][0]["drill_tries"]
    tries["stray"] = tries.popitem()[1]
    assert "drill tries belong to a record that it lacks" in table.imports(json.dumps(file)).text


def test_they_follow_a_merge_of_matches_a_rename_and_a_merge_of_players(table):
    first, second = practised(table, day=1), practised(table, day=2)
    practised(table, "Bo")
    before = lessons(table, second)["positions"], drills(table)["bests"]
    table.http.post(f"/api/matches/{first.id}/merge", json={"match": second.id}).raise_for_status()
    table.http.patch(f"/api/players/{table.player('Ann')['id']}", json={"name": "Anne"}).raise_for_status()
    into = {"into": table.player("Bo")["id"]}
    table.http.post(f"/api/players/{table.player('Anne')['id']}/merge", json=into).raise_for_status()
    assert (lessons(table, second)["positions"], practice(table, "Bo")["drills"]) == before
    assert [table.get("drills/next", name="Ann")[key] for key in ("name", "runs")] == ["Bo", 3]


def test_deleting_a_match_deletes_its_lessons_and_what_is_left_of_a_drill_sets_no_record(table):
    gone, _ = practised(table, day=1), practised(table, day=2)
    drills(table)
    table.http.delete(f"/api/matches/{gone.id}").raise_for_status()
    assert (table.get("drills/next", name="Ann")["runs"], practice(table)["drills"]) == (1, None)


@pytest.mark.full
def test_a_restore_brings_them_back_and_keeps_the_drills_played_since(table):
    deal = practised(table)
    drills(table)
    undrilled = deal.record
    backup = keep_backup(table.log, BackupKind.AUTOMATIC).file
    before = lessons(table, deal), practice(table)
    table.http.delete(f"/api/matches/{deal.id}").raise_for_status()
    restore_backup(table.log, backup)
    assert (lessons(table, deal), practice(table), table.log.record(deal.id)) == (*before, undrilled)
    drills(table)
    with_second = keep_backup(table.log, BackupKind.AUTOMATIC).file
    restore_backup(table.log, backup, keep_newer=False)
    assert drills(table)["bests"]["drills"] == 2
    restore_backup(table.log, with_second)
    assert practice(table)["drills"]["drills"] == 3


@pytest.mark.full
def test_they_reach_the_club_and_a_drill_played_there_is_no_disagreement(table, tmp_path):
    club = table
    with SteppedTable(tmp_path / "sender", club) as sender:
        deal = practised(sender)
        assert sender.differing() == 0
        drills(sender)
        assert sender.differing() == 0
        assert (lessons(club, deal), practice(club)) == (lessons(sender, deal), practice(sender))
        drills(club)
        drills(sender)
        assert (sender.differing(), practice(club)["drills"]["drills"]) == (0, 3)
