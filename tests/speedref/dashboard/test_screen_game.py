"""The on-screen game's WebSocket, and the coaching that follows a deal."""

import json
import re
from contextlib import ExitStack

import pytest

from referee.cards import Card
from referee.deal.calls import Event, Ruling
from referee.deal.inputs import Award, Cleared, Landing, Origin
from referee.opponent.coach import next_level
from referee.opponent.computer import Level
from referee.rules import Rules
from speedref.dashboard.screen.game import ScreenGame
from speedref.dashboard.screen.games import MOST_GAMES
from speedref.matchlog.logged_referee import LoggedReferee
from speedref.matchlog.practice.deals import seen_deal
from speedref.matchlog.records import Kind, new_header
from tests.helpers.logged import ScriptedMatch
from tests.helpers.screens import fitting, furnish, seated
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import PATIENCE_S, client_of, site_in


@pytest.fixture
def site(tmp_path):
    with site_in(tmp_path) as site:
        yield site


@pytest.fixture
def client(site):
    with client_of(site) as client:
        yield client


@pytest.fixture
def clock(client):
    return furnish(client.app)


@pytest.fixture
def player(client, clock):
    with seated(client, clock) as player:
        yield player


def listed(client, site):
    assert site.log_writer.flush(PATIENCE_S)
    return [match["id"] for match in client.get("/api/matches").json()["matches"]]


def test_a_deal_is_listed_from_its_first_flip_and_logged_as_practice(player, client, site):
    match = player.says("deal", level="hard", name=" Grandma ")["match"]
    assert listed(client, site) == []
    player.waits(3.0)
    assert listed(client, site) == [match]
    record = site.log.record(match)
    header = record.header
    assert (header.kind, header.level, header.computer, header.names) == (
        Kind.SCREEN,
        "hard",
        NORTH,
        {SOUTH: "Grandma"},
    )
    assert [call.t for call in record.entries[0].calls] == [0.0, 0.0, 0.0]


def test_the_page_is_told_no_card_but_its_own_and_those_on_the_piles(player, client, site):
    match = player.plays_out("hard")["match"]
    known = set()
    for state in player.heard:
        assert len(state["hand"]) <= 5
        known.update(state["hand"], *state["piles"])
        assert set(re.findall(r'"((?:10|[2-9AJQK])[CDHS])"', json.dumps(state))) <= known
    assert listed(client, site) == [match]
    findings = [call.finding for entry in site.log.record(match).entries for call in entry.calls]
    lay_face_up = {str(said.card) for said in findings if said.event is Event.FLIP or said.ruling is Ruling.LEGAL}
    assert {card for state in player.heard for pile in state["piles"] for card in pile} <= lay_face_up
    assert len({card for state in player.heard for card in state["hand"]}) <= 20


def test_a_foul_is_answered_and_the_card_stays_in_the_hand(player):
    player.says("deal", level="easy")
    before = player.waits(3.0)
    wrong = next(card for card in before["hand"] if not fitting([card], before["piles"][0]))
    after = player.says("play", card=wrong, pile=0)
    assert (after["answered"], after["hand"], after["piles"]) == (1, before["hand"], before["piles"])
    assert after["heard"][0] == {"event": "play", "by": "you", "pile": 0, "ruling": "illegal"}


def test_a_try_is_logged_once_the_deal_has_begun_and_is_never_played(player, client, site):
    state = player.says("deal", level="easy")
    player.says("try", card=state["hand"][0])
    assert listed(client, site) == []
    state = player.waits(3.0)
    card, _ = fitting(state["hand"], [pile[-1] for pile in state["piles"]])[0]
    after = player.says("try", card=card)
    assert (after["hand"], after["answered"], listed(client, site)) == (state["hand"], 0, [state["match"]])
    assert [str(one.card) for one in seen_deal(site.log.record(state["match"])).tries] == [card]
    assert client.get(f"/api/matches/{state['match']}").is_success


def test_nothing_moves_during_a_pause(player):
    player.says("deal", level="expert")
    player.waits(3.0)
    before = player.says("pause")
    card, pile = fitting(before["hand"], [pile[-1] for pile in before["piles"]])[0]
    player.waits(600)
    player.says("play", card=card, pile=pile)
    after = player.says("resume")
    assert (after["now"], after["left"], after["paused"]) == (0.0, {"you": 20, "computer": 20}, False)
    assert player.says("play", card=card, pile=pile)["left"]["you"] == 19


def test_a_dropped_connection_comes_back_to_the_same_deal_paused(client, clock):
    with seated(client, clock) as player:
        player.says("deal", level="expert")
        before = player.waits(4.0)
    with seated(client, clock, before["game"]) as player:
        player.hears()
        after = player.waits(600)
    assert after["paused"]
    assert [after[key] for key in ("match", "hand", "piles")] == [before[key] for key in ("match", "hand", "piles")]


def test_the_computer_waits_for_a_page_that_has_gone_silent(client):
    with seated(client, furnish(client.app, silent_s=0.05)) as player:
        player.socket.send_json({"type": "deal", "level": "expert"})
        assert [player.hears()["paused"] for _ in range(2)] == [False, True]


def test_a_second_page_takes_the_game_over(player, client, clock):
    game = player.says("deal", level="easy")["game"]
    with seated(client, clock, game) as second:
        assert second.hears()["game"] == game
        player.socket.send_json({"type": "resume"})
        assert player.hears()["code"] == "moved"
        assert second.says("ping")["paused"]


def test_a_game_that_meets_a_bug_is_given_up_and_the_others_go_on(player, client, clock, monkeypatch, caplog):
    before = player.says("deal", level="easy")
    with seated(client, clock) as unlucky, monkeypatch.context() as patch:
        game = unlucky.says("deal", level="easy")["game"]
        patch.setattr(ScreenGame, "play", lambda *_: 1 / 0)
        unlucky.socket.send_json({"type": "play", "card": "7H", "pile": 0})
        assert unlucky.hears()["code"] == "failed"
    with seated(client, clock, game) as again:
        assert again.hears()["code"] == "gone"
        assert again.says("deal", level="easy")["left"] == {"you": 20, "computer": 20}
    assert (player.says("ping"), caplog.text.count("ZeroDivisionError")) == (before, 1)


def test_a_full_house_turns_a_new_game_away_until_one_is_left(player, client, clock):
    with ExitStack() as pages:
        for _ in range(MOST_GAMES - 1):
            pages.enter_context(seated(client, clock)).says("deal", level="easy")
        with seated(client, clock) as leaver:
            left = leaver.says("deal", level="easy")["game"]
            assert player.says("deal", level="easy")["code"] == "full"
        assert player.says("deal", level="easy")["left"] == {"you": 20, "computer": 20}
        with seated(client, clock, left) as late:
            assert late.hears()["code"] == "gone"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("speed!", "Invalid JSON"),
        ('{"type": "cheat"}', "cheat"),
        ('{"type": "deal", "level": "godlike"}', "level: "),
        ('{"type": "deal", "level": "easy", "name": "a\\u0000"}', "control characters"),
        ('{"type": "deal", "level": "easy", "name": "\\ud800"}', "Invalid JSON"),
        ('{"type": "play", "card": "1X", "pile": 0}', "is not a card"),
        ('{"type": "play", "card": "", "pile": 0}', "is not a card"),
        ('{"type": "play", "card": "7H", "pile": 2}', "pile: "),
        ("[" * 2000, "1000 characters"),
    ],
    ids=lambda value: value[:50],
)
def test_a_bad_message_is_named_and_costs_the_game_nothing(player, text, cause):
    before = player.says("deal", level="easy")
    player.socket.send_text(text)
    assert cause in player.hears()["detail"]
    assert player.says("ping") == before


def test_two_wins_over_easy_earn_a_trend_and_a_step_up(player, client, site):
    player.plays_out("easy", "Player A", reaction_s=1.0)
    first = player.plays_out("easy", "Grandma", reaction_s=0.8)
    second = player.plays_out("easy", "Grandma", reaction_s=0.4)
    assert second["score"] == {"you": 2, "computer": 0}
    assert site.log_writer.flush(PATIENCE_S)
    coaching = client.get(f"/api/matches/{second['match']}/coaching").json()["coaching"]
    assert [deal["won"] for deal in coaching["trend"]] == [True, True]
    assert coaching["trend"][0]["reaction_s"] > coaching["trend"][1]["reaction_s"] == coaching["reaction_s"]
    assert (coaching["fouls"], coaching["suggested_level"]) == (0, "medium")
    assert len(client.get(f"/api/matches/{first['match']}/coaching").json()["coaching"]["trend"]) == 1


def test_a_slow_player_is_shown_the_plays_that_they_missed(player, client, site):
    state = player.plays_out("hard", reaction_s=6.0)
    assert (state["result"]["winner"], site.log_writer.flush(PATIENCE_S)) == ("computer", True)
    lessons = client.get(f"/api/matches/{state['match']}/coaching").json()["coaching"]["lessons"]["positions"]
    plays = [lesson for lesson in lessons if lesson["missed"] == "play"]
    assert plays
    for play in plays:
        [move] = play["line"]
        assert (move["card"], move["pile"]) in fitting(play["hand"], play["tops"])
        assert play["open_s"] >= 1


def logged(site, **header):
    """Two deals at the table. South answers the flip in 1.5 s and wins, then fouls and loses."""
    logged = LoggedReferee(new_header(rules=Rules(), **header))
    for start, card, winner in ((0, "7H", SOUTH), (100, "5H", NORTH)):
        for item in (
            Landing(id=start + 1, t=start, pile=0, card=Card.parse("8S"), origin=Origin.SPARE),
            Landing(id=start + 2, t=start + 1.5, pile=0, card=Card.parse(card), seat=SOUTH),
            Award(id=start + 3, t=start + 2, seat=winner),
            Cleared(id=start + 4, t=start + 3),
        ):
            logged.tell([item], item.t)
    site.log_writer.keep(logged.new_part())
    return f"/api/matches/{logged.header.id}/coaching"


def test_a_projected_match_is_coached_deal_by_deal(client, site):
    route = logged(site, kind=Kind.PROJECTED, computer=NORTH, level="medium")
    assert site.log_writer.flush(PATIENCE_S)
    first, latest = (client.get(route + query).json()["coaching"] for query in ("?deal=1", ""))
    assert (first["won"], first["reactions_s"], len(first["trend"])) == (True, [1.5], 1)
    assert (latest["deal"], latest["won"], latest["fouls"], len(latest["trend"])) == (2, False, 1, 2)
    assert client.get(f"{route}?deal=3").json() == {"coaching": None}


def test_a_race_that_is_lost_in_the_projected_game_is_coached_as_a_race_and_nothing_else(client, site):
    match = ScriptedMatch("Ann", log=site.log, kind=Kind.PROJECTED, computer=NORTH, level="easy").flips()
    match.plays("9C", NORTH, 3.0, virtual=True).plays("7H", SOUTH, 0.03).takes_back("7H")
    match.plays("10C", NORTH, virtual=True).plays("JC", NORTH, virtual=True)
    coaching = client.get(f"/api/matches/{match.id}/coaching").json()["coaching"]
    assert (coaching["races_lost"], coaching["fouls"], coaching["lessons"]) == (1, 0, None)


def test_a_match_between_people_has_no_coaching(client, site):
    route = logged(site)
    assert site.log_writer.flush(PATIENCE_S)
    assert "against the computer" in client.get(route).json()["detail"]
    assert client.get("/api/matches/%00/coaching").status_code == 404


@pytest.mark.parametrize(
    ("level", "record", "margin", "reaction_s", "suggested"),
    [
        ("medium", "W", 3, 1.5, "medium"),
        ("medium", "W", 9, 1.5, "hard"),
        ("medium", "LWW", 1, 1.5, "hard"),
        ("medium", "WLL", 4, 1.5, "medium"),
        ("medium", "LLL", 4, 1.5, "easy"),
        ("easy", "L", 15, 5.0, "adaptive"),
        ("expert", "WW", 9, 0.5, "expert"),
        ("adaptive", "W", 1, 1.2, "hard"),
        ("adaptive", "L", 1, 5.0, "adaptive"),
        ("adaptive", "L", 1, None, "adaptive"),
    ],
)
def test_the_next_level_follows_the_latest_deals(level, record, margin, reaction_s, suggested):
    chosen, why = next_level(Level(level), [deal == "W" for deal in record], margin, reaction_s)
    assert chosen == suggested
    assert suggested.title() in why
