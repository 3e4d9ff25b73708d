"""The calls that the players are asked about, at the table and in the history."""

import pytest

from referee.deal.calls import Ruling
from referee.deal.inputs import Doubt
from referee.rules import Rules
from speedref.protocol.orders import AwardDeal, Correct, Undo
from tests.helpers.dashboard import Dashboard
from tests.helpers.live import ScriptedTable
from tests.helpers.logged import ScriptedMatch
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import site_in

LONG = Rules(cards_each=9)


@pytest.fixture
def home(tmp_path):
    with site_in(tmp_path) as site:
        yield Dashboard(site)


def south_by(probability):
    return {"seat_probabilities": {SOUTH: probability, NORTH: round(1 - probability, 2)}}


def listed(home, match):
    [deal] = home.get(f"matches/{match}")["deals"]
    cards = {call["id"]: call["card"] for call in deal["calls"]}
    return [(cards[one["call"]], one["asks"]) for one in deal["to_check"]]


def on_live(table):
    cards = {line.call.id: str(line.call.card) for line in table.board.lines}
    return [(cards[one.call], one.asks) for one in table.board.to_check]


def test_nothing_is_listed_when_all_were_clear(home):
    match = ScriptedMatch(log=home.log).flips().plays("7H", SOUTH, **south_by(0.99)).plays("KC", NORTH)
    match.takes_back("KC").plays("joker", NORTH, pile=1).plays("6H", SOUTH, **south_by(0.9))
    assert listed(home, match.id) == []


def test_only_the_least_certain_are_listed_and_in_the_order_of_play(home):
    match = ScriptedMatch(log=home.log, rules=LONG).flips()
    for card, probability in (("7H", 0.7), ("6H", 0.85), ("5H", 0.8), ("4H", 0.6)):
        match.plays(card, SOUTH, **south_by(probability))
    match.plays("3H", None).plays("QC", NORTH, pile=1, doubt=Doubt.NOT_CERTAIN)
    assert listed(home, match.id) == [("7H", "seat"), ("4H", "seat"), ("3H", "seat"), ("QC", "ruling")]


def test_the_cameras_latest_word_on_a_seat_counts_though_it_made_no_new_call(home):
    match = ScriptedMatch(log=home.log).flips().plays("7H", SOUTH, **south_by(0.7)).plays("6H", SOUTH, **south_by(1))
    match.corrects("7H", **south_by(0.99)).corrects("6H", **south_by(0.7))
    assert listed(home, match.id) == [("6H", "seat")]


def test_an_edit_that_agrees_settles_a_call_and_changes_no_play_until_it_is_undone(home):
    match = ScriptedMatch(log=home.log).flips().plays("7H", SOUTH, **south_by(0.7))
    before = home.detail(match.plays("6H", SOUTH).plays("5H", SOUTH).flips())
    after = home.edits(match, "call", 1, call=home.call_of(match, "7H")["id"], seat="south")
    assert [len(detail["deals"][0]["to_check"]) for detail in (before, after)] == [1, 0]
    *plays, win = after["deals"][0]["calls"]
    *plays_before, stall, _ = before["deals"][0]["calls"]
    assert (plays, stall["event"], win["left"]) == (plays_before, "stall", {"south": 0, "north": 3})
    assert home.edits(match, "undo", edit=after["edits"][0]["id"])["deals"] == before["deals"]


@pytest.mark.parametrize(("beaten", "first"), [("7H", "9C"), ("9C", "7H")])
def test_a_dead_heat_is_asked_about_once_and_naming_the_slower_card_settles_both(home, beaten, first):
    match = ScriptedMatch(log=home.log).flips().plays("7H", SOUTH).plays("9C", NORTH, 0.01, tied=True)
    [question] = home.detail(match)["deals"][0]["to_check"]
    assert question == {
        "call": home.call_of(match, "9C")["id"],
        "asks": "race",
        "rival": home.call_of(match, "7H")["id"],
    }
    home.edits(match, "call", 1, call=home.call_of(match, beaten)["id"], ruling="too-late")
    assert (home.call_of(match, first)["ruling"], listed(home, match.id)) == ("legal", [])


def test_the_table_asks_once_the_deal_is_over_and_the_history_remembers_the_answer(home):
    table = ScriptedTable(cards_each=2).flips("8S", "2D")
    table.lands("7H", SOUTH, **south_by(0.7))
    table.lands("QC", NORTH, pile=1, doubt=Doubt.NOT_CERTAIN)
    assert on_live(table) == []
    table.lands("6H", SOUTH)
    table.asks(AwardDeal(seat=SOUTH))
    assert on_live(table) == [("7H", "seat"), ("QC", "ruling")]
    table.asks(Correct(input=table.call_on("7H").input, seat=SOUTH))
    table.asks(Correct(input=table.call_on("QC").input, ruling=Ruling.ILLEGAL))
    assert on_live(table) == []
    table.asks(Undo())
    home.log.store(table.records[table.board.match])
    assert on_live(table) == listed(home, table.board.match) == [("QC", "ruling")]


def test_a_play_that_changed_seat_to_make_the_figures_add_up_is_listed():
    table = ScriptedTable(cards_each=3).flips("8S", "2D")
    table.lands("7H", SOUTH, **south_by(1))
    table.lands("6H", NORTH, **south_by(0.08))
    table.lands("5H", SOUTH, **south_by(1))
    table.asks(AwardDeal(seat=SOUTH))
    assert (table.call_on("6H").seat, on_live(table)) == (SOUTH, [("6H", "seat")])


def test_the_players_corrections_are_told_from_the_cameras(home):
    table = ScriptedTable().flips("8S", "2D")
    table.lands("7H", SOUTH)
    table.rereads("7H", seat=NORTH)
    table.asks(Correct(input=table.call_on("7H").input, card="9H"))
    table.asks(Correct(input=table.call_on("9H").input, withdraw=True))
    home.log.store(table.records[table.board.match])
    [deal] = home.get(f"matches/{table.board.match}")["deals"]
    assert [change["by_players"] for change in deal["corrections"]] == [False, True, True]


def test_in_an_older_record_a_ruling_shows_that_the_players_spoke(home):
    match = ScriptedMatch(log=home.log).flips().plays("7H", SOUTH).corrects("7H", overruled=Ruling.ILLEGAL)
    assert [change["by_players"] for change in home.detail(match)["deals"][0]["corrections"]] == [True]
