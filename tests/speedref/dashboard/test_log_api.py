import csv
import io
import json
from contextlib import suppress
from functools import partial
from random import Random
from unicodedata import normalize

import pytest
from sqlalchemy import update

from referee.cards import DECK, Card
from referee.rules import Rules
from speedref.matchlog.edits.entered_results import DealResult, enter_result
from speedref.matchlog.errors import LogError
from speedref.matchlog.exchange.imports import import_matches
from speedref.matchlog.figures.unfinished import unfinished_matches
from speedref.matchlog.records import Kind
from speedref.matchlog.spelling import folded
from speedref.matchlog.store import schema
from speedref.protocol.match_setup import Setup
from tests.helpers.dashboard import on
from tests.helpers.logged import SHORT, ScriptedMatch, store_replay
from tests.helpers.scripted import EAST, NORTH, SOUTH, WEST


def test_matches_are_listed_from_the_first_flip_by_when_they_were_played_a_page_at_a_time(home):
    assert home.get("matches") == {"matches": [], "next": None}
    played = [ScriptedMatch("Left", log=home.log, started=on(day)).flips().id for day in (5, 6, 1, 2, 2)]
    pages = [home.get("matches", limit=2, player=home.player("Left")["id"])]
    ScriptedMatch("Left", log=home.log).flips()
    while pages[-1]["next"]:
        pages.append(home.http.get(pages[-1]["next"]).json())
    assert [[match["id"] for match in page["matches"]] for page in pages] == [played[1::-1], played[:2:-1], played[2:3]]
    bare = pages[0]["next"].partition("&cursor_date")[0]
    assert "go together" in home.http.get(bare).json()["detail"]


def test_history_is_searched_by_player_and_by_date(home):
    first, second, third = (
        ScriptedMatch("Left", rival, home.log, started=on(day)).flips().id
        for rival, day in (("Right", 1), ("Grandma", 2), ("right", 3))
    )
    right = home.player("Right")["id"]
    assert home.listed(player=right) == [third, first]
    assert home.listed(since="2026-03-02", before="2026-03-03") == [second]
    assert home.listed(since="2026-03-02T23:00+04:00") == [third, second]
    assert home.listed(since="2026-03-02", player=right) == [third]
    assert home.listed(before="2020-01-01") == []
    for odd in ({"since": "0001-01-01T00:00+14:00"}, {"player": 2**70}, {"cursor": -1}):
        assert home.http.get("/api/matches", params=odd).status_code == 422


def test_players_are_listed_by_name_a_page_at_a_time(home):
    ScriptedMatch("Zoë & co", "100%", home.log).flips()
    ScriptedMatch("ZOE\u0308 &  CO", "abc", home.log).flips()
    page = home.get("players", limit=2)
    assert [player["name"] for player in page["players"]] == ["100%", "abc"]
    assert [(p["name"], p["matches"]) for p in home.http.get(page["next"]).json()["players"]] == [("Zoë & co", 2)]
    assert [player["name"] for player in home.get("players", name="%")["players"]] == ["100%"]


def test_a_match_shows_its_standing_calls_its_corrections_and_the_cards_left(home):
    match = ScriptedMatch("Left", log=home.log).flips().plays("7H", NORTH)
    store_replay(home.log, match.replay())
    match.corrects("7H", seat=SOUTH).plays("6H", SOUTH).plays("AD", NORTH, pile=1).plays("5H", SOUTH)
    detail = home.get(f"matches/{match.id}")
    [deal] = detail["deals"]
    plays = [call for call in deal["calls"] if call["event"] == "play"]
    assert [(c["card"], c["seat"], *c["cards_left"].values(), c["replay"]) for c in plays] == [
        ("7H", "south", 2, 3, "race"),
        ("6H", "south", 1, 3, None),
        ("AD", "north", 1, 2, None),
        ("5H", "south", 0, 2, None),
    ]
    assert [(change["was"]["seat"], change["now"]["seat"]) for change in deal["corrections"]] == [("north", "south")]
    assert [(seat["name"], seat["score"]) for seat in detail["match"]["seats"]] == [("Left", 1), (None, 0)]
    assert (deal["winner"], detail["match"]["winner"], detail["match"]["seconds"]) == ("south", None, 4.5)
    assert home.http.get("/api/matches/nothing").status_code == 404


def test_a_player_has_wins_rivals_and_a_trend_and_practice_stays_out_of_them(home):
    ScriptedMatch("Left", "Right", home.log).deals_to(SOUTH, NORTH, SOUTH)
    ScriptedMatch("Right", "Left", home.log).deals_to(SOUTH, SOUTH)
    ScriptedMatch("Left", "Grandma", home.log, Rules(cards_each=3, points=5)).deals_to(SOUTH, SOUTH)
    ScriptedMatch("Left", "Right", home.log).flips()
    before = home.player("Left")
    ScriptedMatch("Left", log=home.log, kind=Kind.SCREEN, computer=NORTH, level="easy").deals_to(SOUTH, SOUTH)
    left = home.player("Left")
    assert left == before
    assert (left["matches"], left["won"], left["lost"]) == (4, 2, 1)
    assert [(r["name"], r["matches"], r["won"], r["lost"]) for r in left["rivals"]] == [
        ("Right", 3, 1, 1),
        ("Grandma", 1, 1, 0),
    ]
    assert [outing["figures"]["cards_a_minute"] for outing in left["trend"]] == [40, 0, 60, None]
    assert [left["figures"][name] for name in ("cards_a_minute", "reaction_s", "longest_run")] == [34.3, 1.0, 3]
    practice, _, points, *_ = home.get("matches")["matches"]
    assert (practice["practice"], practice["level"], practice["seats"][1]["computer"]) == (True, "easy", True)
    assert [seat["score"] for seat in points["seats"]] == [6, 0]


def test_a_correction_that_undoes_the_win_takes_it_out_of_the_statistics(home):
    match = ScriptedMatch("Left", "Right", home.log).deals_to(SOUTH, SOUTH)
    assert home.results() == {"Left": (1, 0), "Right": (0, 1)}
    match.corrects("5H", seat=NORTH)
    assert home.results() == {"Left": (0, 0), "Right": (0, 0)}


def test_a_recording_that_runs_on_past_the_deciding_deal_is_won_by_its_leader(home):
    ScriptedMatch(log=home.log, kind=Kind.RECORDING).deals_to(SOUTH, SOUTH, NORTH, NORTH, NORTH)
    [match] = home.get("matches")["matches"]
    assert ([seat["score"] for seat in match["seats"]], match["winner"]) == ([2, 3], "north")


def test_a_game_that_nobody_set_up_is_named_later(home):
    path = f"/api/matches/{ScriptedMatch(log=home.log).deals_to(NORTH, NORTH).id}"
    home.http.patch(path, json={"title": "The final", "names": {"south": "Lefy", "north": "Right"}})
    renamed = home.http.patch(path, json={"names": {"south": "Left"}}).json()
    assert (renamed["title"], home.results()) == ("The final", {"Left": (0, 1), "Right": (1, 0)})
    assert "two seats" in home.http.patch(path, json={"title": "x", "names": {"south": "RIGHT"}}).json()["detail"]
    assert "no person sat west" in home.http.patch(path, json={"names": {"west": "Grandma"}}).json()["detail"]
    assert home.http.get(path).json()["match"] == renamed


def test_one_person_under_two_names_is_merged_but_rivals_are_not(home):
    ScriptedMatch("Grandma", "Right", home.log).deals_to(SOUTH, SOUTH)
    ScriptedMatch("Right", "Gran", home.log).deals_to(SOUTH, SOUTH)
    gran, grandma, right = (home.player(name)["id"] for name in ("Gran", "Grandma", "Right"))
    assert "merge the two" in home.http.patch(f"/api/players/{gran}", json={"name": "grandma"}).json()["detail"]
    assert "played each other" in home.http.post(f"/api/players/{gran}/merge", json={"into": right}).json()["detail"]
    home.http.post(f"/api/players/{gran}/merge", json={"into": grandma})
    home.http.patch(f"/api/players/{grandma}", json={"name": "Granny"})
    assert home.results() == {"Granny": (1, 1), "Right": (1, 1)}
    assert [(r["name"], r["won"], r["lost"]) for r in home.player("Right")["rivals"]] == [("Granny", 1, 1)]


@pytest.mark.parametrize("sends_version", [True, False])
def test_a_page_that_was_opened_before_a_merge_cannot_undo_it(home, sends_version):
    match = ScriptedMatch("Gran", "Right", home.log).deals_to(SOUTH, SOUTH)
    ScriptedMatch("Grandma", "Right", home.log).deals_to(SOUTH, SOUTH)
    path, version = f"/api/matches/{match.id}", home.detail(match)["version"] if sends_version else None
    grandma = home.player("Grandma")["id"]
    home.http.post(f"/api/players/{home.player('Gran')['id']}/merge", json={"into": grandma})
    home.http.patch(f"/api/players/{grandma}", json={"name": "Granny"})
    stale = home.http.patch(path, json={"title": "Tea", "names": {"south": "Gran"}, "version": version})
    assert (stale.status_code, "load" in stale.json()["detail"]) == (409, True)
    assert home.results() == {"Granny": (2, 0), "Right": (0, 2)}
    assert home.http.patch(path, json={"title": "Tea", "names": {"south": "Granny"}}).json()["title"] == "Tea"


def test_a_rename_that_changes_only_capitals_works_from_the_player_and_from_a_match(home):
    match, unnamed = ScriptedMatch("mcleod", log=home.log).flips(), ScriptedMatch(log=home.log).flips()
    home.http.patch(f"/api/players/{home.player('mcleod')['id']}", json={"name": "Mcleod"})
    assert list(home.results()) == ["Mcleod"]
    home.http.patch(f"/api/matches/{match.id}", json={"names": {"south": "McLeod"}})
    home.http.patch(f"/api/matches/{unnamed.id}", json={"names": {"south": "MCLEOD"}})
    assert [(player["name"], player["matches"]) for player in home.get("players")["players"]] == [("McLeod", 2)]


@pytest.mark.parametrize(
    ("name", "other"),
    [("Zoë", "ZOE\u0308"), ("Y\u0131ld\u0131z", "YILDIZ"), ("ipek", "\u0130PEK"), ("Ann", "\u200e\uff41nn\u200b")],
)
def test_one_name_in_other_capitals_or_another_unicode_form_is_one_player_by_every_road(home, away, name, other):
    ScriptedMatch(name, "Right", home.log).flips()
    ScriptedMatch(other, log=home.log).flips()
    home.http.patch(f"/api/matches/{ScriptedMatch(log=home.log).flips().id}", json={"names": {"north": other}})
    ScriptedMatch(other, log=away.log).flips()
    home.imports(away.exported())
    assert home.http.patch(f"/api/players/{home.player('Right')['id']}", json={"name": other}).status_code == 409
    assert {player["name"]: player["matches"] for player in home.get("players")["players"]} == {name: 4, "Right": 1}
    with pytest.raises(ValueError, match="two seats have the same name"):
        Setup(names={SOUTH: name, NORTH: other})


def test_no_letter_of_any_script_makes_another_name_in_capitals_or_in_another_form():
    letters = [letter for letter in map(chr, range(0x20000)) if letter.upper() != letter.lower()]
    forms = (str.upper, str.lower, str.title, partial(normalize, "NFD"), partial(normalize, "NFKC"))
    assert [letter for letter in letters if {folded(form(letter)) for form in forms} != {folded(letter)}] == []


def test_trends_merges_and_exports_go_by_when_a_match_was_played_after_an_import_in_reverse(home, away):
    played = [
        ScriptedMatch(name, "Right", home.log, started=on(day)).deals_to(winner, winner).id
        for day, name, winner in ((1, "Gran", NORTH), (2, "Grandma", SOUTH), (3, "Gran", SOUTH))
    ]
    file = json.loads(home.exported())
    away.imports(json.dumps(file | {"matches": file["matches"][::-1]}))
    for export in ("/api/export.json", "/api/export.csv"):
        assert away.http.get(export).content == home.http.get(export).content
    for side in (home, away):
        side.http.post(f"/api/players/{side.player('Gran')['id']}/merge", json={"into": side.player("Grandma")["id"]})
    assert [outing["match"] for outing in away.player("Grandma")["trend"]] == played
    assert away.player("Grandma")["trend"] == home.player("Grandma")["trend"]
    for later in (played[2], played[1]):
        assert away.http.post(f"/api/matches/{later}/merge", json={"match": played[0]}).json()["id"] == played[0]
    assert [deal["match"] for deal in away.get(f"matches/{played[0]}")["deals"][::2]] == played


def test_a_deleted_player_leaves_their_matches_and_a_deleted_match_leaves_no_figures(home, tmp_path):
    ScriptedMatch("Left", "Right", home.log).deals_to(NORTH, NORTH)
    before = home.player("Left")
    match = ScriptedMatch("Left", "Grandma", home.log).deals_to(SOUTH, SOUTH)
    store_replay(home.log, match.replay())
    assert home.http.delete(f"/api/matches/{match.id}").status_code == 204
    assert (home.player("Left"), list(home.results()), list(tmp_path.rglob("*.mp4"))) == (before, ["Left", "Right"], [])
    home.http.delete(f"/api/players/{home.player('Right')['id']}")
    assert (home.results(), home.player("Left")["rivals"]) == ({"Left": (0, 1)}, [])
    assert b"Right" not in home.exported()


def test_a_match_in_two_parts_is_merged_and_both_records_stay_as_they_were_made(home, away):
    first, second = ScriptedMatch("Left", "Right", home.log).deals_to(SOUTH, NORTH), ScriptedMatch(log=home.log).flips()
    strangers = ScriptedMatch("Grandma", log=home.log).flips()
    apart = home.exported()
    assert home.http.post(f"/api/matches/{first.id}/merge", json={"match": strangers.id}).status_code == 409
    assert home.http.post(f"/api/matches/{second.id}/merge", json={"match": first.id}).json()["id"] == first.id
    second.plays("7H", NORTH).plays("6H", NORTH).plays("5H", NORTH)
    assert home.imports(apart).json() == {"added": 0, "extended": 0, "known": 3}
    away.imports(home.exported())
    for dashboard in (home, away):
        assert dashboard.listed() == [strangers.id, first.id]
        assert dashboard.results() == {"Grandma": (0, 0), "Left": (0, 1), "Right": (1, 0)}
        assert [deal["match"] for deal in dashboard.get(f"matches/{second.id}")["deals"]] == [
            first.id,
            first.id,
            second.id,
        ]
        assert dashboard.log.record(second.id).entries == second.record.entries


@pytest.fixture
def evening(home):
    match = ScriptedMatch("Zoë", "Right", home.log, settings={"fps": 60.0, "Deck": "German"}).deals_to(SOUTH)
    match.corrects("6H", card=Card.parse("6C"), hidden_s=float("inf")).deals_to(SOUTH)
    home.http.patch(f"/api/matches/{match.id}", json={"title": "The final"})
    ScriptedMatch(log=home.log, rules=Rules(seats=(WEST, EAST), cards_each=3, best_of=5)).deals_to(EAST)
    return home.exported()


def test_an_export_round_trips_and_never_duplicates(home, away, evening):
    assert away.imports(evening).json() == {"added": 2, "extended": 0, "known": 0}
    assert away.imports(evening).json() == {"added": 0, "extended": 0, "known": 2}
    assert (away.exported(), away.get("matches"), away.get("players")) == (
        evening,
        home.get("matches"),
        home.get("players"),
    )
    assert unfinished_matches(away.log) == []


def test_an_import_finishes_a_match_and_brings_back_a_deleted_one(home, away):
    match = ScriptedMatch("Left", "Right", home.log).deals_to(SOUTH)
    away.imports(home.exported())
    match.deals_to(SOUTH)
    assert away.imports(home.exported()).json()["extended"] == 1
    home.http.delete(f"/api/matches/{match.id}")
    assert home.imports(away.exported()).json()["added"] == 1
    assert home.results() == away.results() == {"Left": (1, 0), "Right": (0, 1)}


def retyped(value, key=None):
    """In capitals and with stray spaces, but for people's own words."""
    if isinstance(value, dict) and key != "settings":
        return {
            f" {name.title()}": retyped(inner, "names" if key == "names" else name) for name, inner in value.items()
        }
    if isinstance(value, list):
        return [retyped(inner) for inner in value]
    return f" {value if key in ('names', 'title') else value.upper()} " if isinstance(value, str) else value


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_that_was_retyped_and_saved_on_windows_reads_the_same(away, evening, encoding):
    text = json.dumps(retyped(json.loads(evening)), indent=1, ensure_ascii=False).replace("\n", "\r\n")
    assert away.imports(text.encode(encoding)).json()["added"] == 2
    assert away.exported() == evening


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:-20], "not whole JSON"),
        (lambda data: b"", "not whole JSON"),
        (lambda data: b"\xff\xd8\xff\xe0JFIF", "not text"),
        (lambda data: b"[" * 100_000, "nested too deeply"),
        (lambda data: b"[[]]", "not a speedref export"),
        (lambda data: b'{"matches": []}', "not a speedref export"),
        (lambda data: data.replace(b'"version":4', b'"version":5'), "upgrade speedref"),
        (lambda data: data.replace(b'"seat":"east"', b'"seat":"south"'), "match 2 in that file (it names south"),
        (lambda data: data.replace(b'"doubles"', b'"points":2000000,"doubles"'), "points is not a field"),
        (lambda data: data.replace(b'"decided"', b'"decide":1,"decided"'), "decide: there is no such field"),
        (lambda data: data.replace(b'"6C"', b'"6X"'), "'6X' is not a card"),
        (lambda data: data.replace(b"Right", b"Right" * 9), "over 40 characters"),
    ],
)
def test_a_bad_file_is_refused_whole_with_its_cause(away, evening, spoil, cause):
    answer = away.imports(spoil(evening))
    assert (answer.status_code, away.listed()) == (400, [])
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize("date", ["yesterday", "01/03/2026", None, 46082.8, "9999-12-31T23:59-23:00"])
def test_a_match_with_a_bad_date_is_put_beside_its_neighbour_and_named(home, away, date):
    played = [ScriptedMatch(log=home.log, started=on(day)).flips().id for day in (1, 2, 3)]
    file = json.loads(home.exported()) | {"exported": date}
    for match in file["matches"][::2]:
        match["records"][0]["header"]["started"] = date
    notes = [f"Match {place} has no date that can be read, so it was put at 2026-03-02." for place in (1, 3)]
    assert away.imports(json.dumps(file)).json() == {"added": 3, "extended": 0, "known": 0, "notes": notes}
    assert away.listed() == played[::-1]
    for side, data in ((home, json.dumps(file)), (away, json.dumps(file)), (away, home.exported())):
        assert side.imports(data).json() == {"added": 0, "extended": 0, "known": 3}


def test_an_import_fills_in_the_names_and_the_title_that_a_known_match_lacks_and_replaces_none(home, away):
    match = ScriptedMatch(log=home.log).deals_to(SOUTH, SOUTH)
    away.imports(home.exported())
    home.http.patch(f"/api/matches/{match.id}", json={"title": "Tea", "names": {"south": "Left", "north": "Right"}})
    away.http.patch(f"/api/matches/{match.id}", json={"names": {"north": "Grandma"}})
    answer = away.imports(home.exported()).json()
    assert (answer["extended"], answer["notes"]) == (1, ["Match 1 keeps the players that it has here, and not Right."])
    assert (away.results(), away.detail(match)["match"]["title"]) == ({"Grandma": (0, 1), "Left": (1, 0)}, "Tea")


def test_names_that_only_the_later_part_of_a_match_has_are_imported(home, away):
    ScriptedMatch("Left", log=home.log).deals_to(SOUTH)
    ScriptedMatch("", "Right", home.log).deals_to(SOUTH)
    first, second = (file := json.loads(home.exported()))["matches"]
    away.imports(json.dumps(file | {"matches": [{"records": first["records"] + second["records"]}]}))
    assert away.results() == {"Left": (1, 0), "Right": (0, 1)}


@pytest.fixture
def edited_evening(home):
    match = ScriptedMatch("Left", "Right", home.log).deals_to(SOUTH, SOUTH)
    home.edits(match, "call", 1, call=home.call_of(match, "6H")["id"], card="8C")
    home.edits(match, "add", 1, t=2.5, pile=1, seat="north", card="3D")
    home.edits(match, "remove", 2, call=home.call_of(match, "7H", 2)["id"])
    home.edits(match, "undo", edit=home.detail(match)["edits"][-1]["id"])
    home.edits(match, "result", 2, winner="north", left={"south": 1})
    home.edits(match, "date", started=on(2).isoformat())
    with home.log.writing() as connection:
        deals = [DealResult(winner=NORTH)] * 2
        enter_result(connection, SHORT, {SOUTH: "Left", NORTH: "Grandma"}, on(1), deals)
    return home.exported()


def test_edits_and_entered_results_round_trip(home, away, edited_evening):
    assert (json.loads(edited_evening)["version"], away.imports(edited_evening).json()["added"]) == (4, 2)
    assert (away.imports(edited_evening).json()["known"], away.exported()) == (2, edited_evening)
    assert away.results() == home.results() == {"Grandma": (1, 0), "Left": (0, 1), "Right": (0, 0)}
    for id in home.listed():
        here, there = (side.get(f"matches/{id}") for side in (home, away))
        assert [here[part] for part in ("deals", "edits", "ratings")] == [
            there[p] for p in ("deals", "edits", "ratings")
        ]


def test_both_exports_leave_out_a_damaged_match_and_say_so(home, away):
    first, damaged, last = (ScriptedMatch(log=home.log, started=on(day)).deals_to(SOUTH).id for day in (1, 2, 3))
    whole = home.exported()
    with home.log.writing() as connection:
        connection.execute(update(schema.matches).filter_by(id=damaged).values(rules="{"))
        connection.execute(update(schema.stored_records).filter_by(id=damaged).values(header="{"))
    assert json.loads(home.exported())["damaged"] == [damaged]
    assert ("so it lacks them" in away.imports(home.exported()).text, away.listed()) == (True, [last, first])
    rows = csv.DictReader(io.StringIO(home.http.get("/api/export.csv").content.decode("utf-8-sig")))
    assert [(row["match"], "damaged" in row["title"]) for row in rows] == [
        *[(first, False)] * 2,
        (damaged, True),
        *[(last, False)] * 2,
    ]
    assert home.http.get("/api/export.json", params={"match": damaged}).status_code == 409
    assert f"match {damaged} is damaged in the log: delete" in home.imports(whole).json()["detail"]
    home.http.delete(f"/api/matches/{damaged}")
    assert (home.imports(whole).json()["added"], home.exported()) == (1, whole)


def test_a_match_that_has_lost_its_record_does_not_spoil_the_export(home, away):
    lost, kept = (ScriptedMatch(log=home.log).flips().id for _ in range(2))
    with home.log.writing() as connection:
        connection.execute(schema.stored_records.delete().filter_by(id=lost))
    assert (away.imports(home.exported()).status_code, away.listed()) == (200, [kept])
    assert json.loads(home.exported())["damaged"] == [lost]


def test_the_csv_gives_each_match_its_local_time_in_winter_and_in_summer(home):
    for day in (1, 30):
        ScriptedMatch(log=home.log, started=on(day, 23)).deals_to(SOUTH)
    plain, local = (home.http.get(f"/api/export.csv{query}").text for query in ("", "?zone=Europe/Berlin"))
    rows = list(csv.reader(io.StringIO(local)))
    assert [row[-1] for row in rows[::2]] == ["local_time", "2026-03-02 00:00:00", "2026-03-31 01:00:00"]
    assert [row[:-1] for row in rows] == list(csv.reader(io.StringIO(plain)))
    for zone in ("Mars/Base", "", "Europe", "/UTC", "a\0"):
        assert home.http.get("/api/export.csv", params={"zone": zone}).status_code == 422


def test_a_setting_that_is_no_finite_number_is_kept_as_text(away, evening):
    file = json.loads(evening)
    file["matches"][0]["records"][0]["header"]["settings"] = {"fps": float("nan")}
    assert away.imports(json.dumps(file)).json()["added"] == 2
    assert b'"settings":{"fps":"NaN"}' in away.exported()


def test_a_file_that_contradicts_the_log_changes_nothing(home, evening):
    newest, oldest = home.listed()
    home.http.delete(f"/api/matches/{oldest}")
    answer = home.imports(evening.replace(b'"5H"', b'"5C"'))
    assert f"match {newest} differs" in answer.json()["detail"]
    assert (home.listed(), home.results()) == ([newest], {})


def test_a_file_that_contradicts_itself_changes_nothing(away, evening):
    file = json.loads(evening)
    file["matches"] += json.loads(evening.replace(b'"5H"', b'"5C"'))["matches"]
    assert "match 3 in that file (it has the id of an earlier" in away.imports(json.dumps(file)).json()["detail"]
    assert away.listed() == []


def test_the_table_is_logged_while_a_file_is_imported(away, evening, monkeypatch):
    live, writing = [], away.log.writing

    def after_a_call():
        monkeypatch.setattr(away.log, "writing", writing)
        live.append(ScriptedMatch(log=away.log).flips().id)
        monkeypatch.setattr(away.log, "writing", after_a_call)
        return writing()

    monkeypatch.setattr(away.log, "writing", after_a_call)
    away.imports(evening)
    assert away.listed()[:2] == live[::-1]
    assert len(live) == 2


def test_names_stay_text_in_a_spreadsheet(home):
    ScriptedMatch("=1+1", 'Zoë; "Z", @home', home.log, started=on(1)).deals_to(SOUTH)
    ScriptedMatch("Elsewhen", log=home.log, started=on(9)).flips()
    data = home.http.get("/api/export.csv?before=2026-03-02").content
    south, north = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert (south["player"], north["player"]) == ("'=1+1", 'Zoë; "Z", @home')
    assert [south[name] for name in ("deal", "won_deal", "won_match", "cards_a_minute")] == ["1", "1", "0", "60.0"]


@pytest.mark.parametrize("sample", ["evening", pytest.param("edited_evening", marks=pytest.mark.full)])
def test_fuzzed_imports_are_refused_in_one_line_or_can_be_shown_and_exported_again(home, away, request, sample):
    evening = request.getfixturevalue(sample)
    odd = [None, True, -1, 0, 3, 2**53, 2**64, 1e9, -1e9, 1e308, float("nan"), "", "\0", "\ud800", "x" * 999, [], {}]
    odd += ["west", "win", "void", "takeback", "correction", "screen", "9999-12-31T23:59-23:00", [[]], {"kind": []}]
    rng, taken = Random(7), 0
    for _ in range(150):
        file = json.loads(evening)
        places = [(file, key) for key in file]
        for holder, key in places:
            inner = holder[key]
            places += [
                (inner, k)
                for k in (inner if isinstance(inner, dict) else range(len(inner)) if isinstance(inner, list) else ())
            ]
        name = rng.choice(sorted({str(key) for _, key in places}))
        holder, key = rng.choice([place for place in places if str(place[1]) == name])
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice(odd)
        try:
            import_matches(away.log, json.dumps(file).encode())
        except LogError as error:
            cause = str(error)
            assert (cause.isprintable(), len(cause) < 350, away.listed()) == (True, True, [])
            continue
        taken += 1
        assert import_matches(away.log, away.exported()).known == len(away.listed())
        assert away.http.get("/api/export.csv").is_success
        for id in away.listed():
            assert away.get(f"matches/{id}")["match"]["id"] == id
            away.http.delete(f"/api/matches/{id}")
    assert 10 < taken < 100


def test_fuzzed_card_names_are_a_card_or_a_plain_refusal():
    rng, read = Random(7), set()
    for _ in range(30_000):
        name = "".join(rng.choices([*"0123456789AJQKajqkCDHScdhs \t\0♠²ß\ud800", "10"], k=rng.randrange(4)))
        with suppress(ValueError):
            read.add(card := Card.parse(name))
            assert str(card) == name.strip().upper()
    assert read == set(DECK)


def test_the_csv_has_the_score_the_points_and_the_cards_left_and_no_figure_that_nobody_saw(home):
    match = ScriptedMatch(log=home.log, rules=Rules(cards_each=3, points=5), started=on(1)).deals_to(SOUTH)
    match.flips().plays("3C", NORTH, pile=1).plays("7H", SOUTH).plays("6H", SOUTH).plays("5H", SOUTH)
    with home.log.writing() as connection:
        enter_result(
            connection, SHORT, {}, on(2), [DealResult(winner=NORTH, left={SOUTH: 2}), DealResult(winner=NORTH)]
        )
    rows = csv.DictReader(io.StringIO(home.http.get("/api/export.csv").content.decode("utf-8-sig")))
    assert [[row[name] for name in ("score", "points", "cards_left", "cards", "fouls", "seconds")] for row in rows] == [
        ["5", "3", "0", "3", "0", "3.0"],
        ["0", "0", "3", "0", "0", "3.0"],
        ["5", "2", "0", "3", "0", "4.0"],
        ["0", "0", "2", "1", "0", "4.0"],
        ["0", "", "2", "", "", ""],
        ["2", "", "0", "", "", ""],
        ["0", "", "", "", "", ""],
        ["2", "", "0", "", "", ""],
    ]
