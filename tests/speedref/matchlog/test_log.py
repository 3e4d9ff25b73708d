import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

from referee.cards import Card
from referee.deal.inputs import Slap
from referee.deal.ledger import standing_calls
from referee.rules import Rules
from speedref.matchlog.edits.housekeeping import delete_match, name_seats
from speedref.matchlog.errors import LogError
from speedref.matchlog.figures.seat_figures import cards_left, deal_figures
from speedref.matchlog.figures.unfinished import unfinished_matches
from speedref.matchlog.log import MatchLog
from speedref.matchlog.logged_referee import LoggedReferee
from speedref.matchlog.practice.deals import recent_deals
from speedref.matchlog.records import Dropped, Kind, Moment
from tests.helpers.logged import ScriptedMatch, filmed, store_replay
from tests.helpers.scripted import NORTH, SOUTH


@pytest.fixture
def log(tmp_path, new_database):
    with MatchLog(tmp_path / "données du jeu", replay_budget_mb=0.0025, database=new_database()) as log:
        yield log


def test_a_match_comes_back_as_it_was_played_even_if_its_pages_were_sent_twice(log):
    match = ScriptedMatch("Left", "Right", log).deals_to(SOUTH).corrects("6H", card=Card.parse("6C"))
    for page in match.pages:
        log.store(page)
    assert log.record(match.id) == match.record
    assert log.record("never played") is None


def test_an_unfinished_match_is_offered_and_carries_on_with_its_score(log):
    match = ScriptedMatch("Left", "Right", log).deals_to(SOUTH, NORTH)
    fresh = ScriptedMatch(log=log).flips()
    [offered] = unfinished_matches(log, except_for=[fresh.id])
    assert LoggedReferee(offered.header, offered.entries).referee.standing.score == {SOUTH: 1, NORTH: 1}
    assert [one.header.id for one in unfinished_matches(log)] == [match.id, fresh.id]
    match.deals_to(NORTH)
    assert unfinished_matches(log, except_for=[fresh.id]) == []


def test_a_recording_does_not_hide_the_match_to_carry_on_but_a_second_deal_does(log):
    match = ScriptedMatch(log=log).flips()
    ScriptedMatch(log=log, kind=Kind.RECORDING).deals_to(SOUTH, NORTH)
    other_rules = ScriptedMatch(log=log, rules_version=0).deals_to(SOUTH)
    assert unfinished_matches(log) == [match.record]
    other_rules.deals_to(NORTH)
    assert unfinished_matches(log) == []


def test_a_match_whose_start_was_lost_is_kept_and_is_offered_once_it_is_whole(log):
    match = ScriptedMatch().flips().plays("7H", SOUTH).corrects("7H", seat=NORTH)
    log.store(match.pages[-1])
    assert log.record(match.id).entries == match.pages[-1].entries
    assert unfinished_matches(log) == []
    for page in match.pages:
        log.store(page)
    assert unfinished_matches(log) == [match.record]


def test_later_pages_do_not_undo_a_renaming(log):
    match = ScriptedMatch("Lefy", "Right", log).flips()
    with log.writing() as connection:
        name_seats(connection, match.id, {SOUTH: "  Left "})
    match.plays("7H", SOUTH)
    assert log.record(match.id).header.names == {SOUTH: "Left", NORTH: "Right"}


def test_a_match_that_is_deleted_in_play_does_not_come_back_by_halves(log):
    match = ScriptedMatch("Left", "Right", log).flips()
    with log.writing() as connection:
        delete_match(connection, log.replay_store, match.id)
    match.plays("7H", SOUTH)
    assert log.record(match.id) is None


def test_a_dropped_match_stays_dropped_when_its_pages_are_sent_again(log):
    match = ScriptedMatch(log=log).flips()
    for item in (Dropped(match.id), *match.pages, Dropped(match.id)):
        log.store(item)
    assert log.record(match.id) is None


def test_a_replay_follows_its_call_through_corrections(log):
    match = ScriptedMatch(log=log).flips().plays("4H", SOUTH)
    store_replay(log, film := match.replay(moment=Moment.FOUL))
    corrected = match.corrects("4H", seat=NORTH).corrects("4H", card=Card.parse("7H")).said[-1]
    assert filmed(log, match.id) == {corrected.id: Moment.FOUL}
    assert log.replay(match.id, corrected.id) == log.replay(match.id, film.call) == film
    match.corrects("4H")
    assert filmed(log, match.id) == {}


def test_the_oldest_replays_go_first_and_every_call_stays(log, tmp_path):
    match, films = ScriptedMatch(log=log).flips(), []
    for card in ("7H", "6H", "7C", "6C"):
        films.append(match.plays(card, SOUTH if "7" in card else NORTH).replay(size=1000))
        store_replay(log, films[-1])
    store_replay(log, films[-1])
    store_replay(log, replace(films[0], video=bytes(9999)))
    assert list(filmed(log, match.id)) == [film.call for film in films[2:]]
    assert sum(file.stat().st_size for file in tmp_path.rglob("*.mp4")) == 2000
    assert log.record(match.id) == match.record


def test_replays_leave_the_last_of_the_disk_to_the_calls(log, monkeypatch, tmp_path):
    nearly_full = shutil.disk_usage(tmp_path)._replace(free=1_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    match = ScriptedMatch(log=log).flips()
    with pytest.raises(LogError, match="nearly full"):
        store_replay(log, match.replay())
    assert log.record(match.plays("7H", SOUTH).id) == match.record


def test_two_logs_on_one_folder_are_written_from_several_threads(tmp_path, new_database):
    opened = partial(MatchLog, tmp_path, database=new_database())
    with opened() as server, opened() as judge, ThreadPoolExecutor(4) as pool:
        played = list(pool.map(lambda log: ScriptedMatch("Left", "Right", log).deals_to(SOUTH), [server, judge] * 2))
        assert [server.record(match.id) for match in played] == [match.record for match in played]


def test_the_figures_of_a_deal_with_a_run_a_race_a_foul_and_a_false_call():
    rules = Rules(cards_each=4)
    deal = ScriptedMatch(rules=rules).flips().plays("7H", SOUTH, 1.0).plays("9C", NORTH, 0.1).takes_back("9C")
    deal.plays("6H", SOUTH, 0.4).plays("KD", NORTH, 1.0, pile=1).takes_back("KD").tell(Slap, 0.1, seat=NORTH)
    deal.plays("5C", NORTH, 0.4).plays("4C", SOUTH, 0.5).plays("3C", SOUTH, 1.5)
    south, north = deal_figures(rules.seats, deal.record.calls).values()
    assert (south.won, south.cards, south.longest_run, south.races_won, south.fouls) == (True, 4, 2, 1, 0)
    assert (north.won, north.cards, north.longest_run, north.races_lost, north.fouls) == (False, 1, 1, 1, 2)
    assert (south.seconds, south.reactions, north.reactions) == (6.0, pytest.approx([1.0, 0.5]), pytest.approx([2.0]))


def test_a_foul_leaves_the_count_alone_until_it_is_played_over():
    deal = ScriptedMatch().flips().plays("KH", SOUTH).takes_back("KH").plays("4H", SOUTH).plays("7H", NORTH, 2.0)
    counts = list(cards_left(deal.logged.header.rules, standing_calls(deal.record.calls)))
    assert [(left[SOUTH], left[NORTH]) for left in counts[3:]] == [(3, 3), (3, 3), (3, 3), (2, 2)]
    assert counts[-1] == {seat: count.best for seat, count in deal.logged.referee.counts.items()}


def test_each_player_has_their_own_recent_practice_at_a_level(log):
    def practises(name, level, *winners):
        return ScriptedMatch(name, log=log, kind=Kind.SCREEN, computer=NORTH, level=level).deals_to(*winners)

    first = practises("Left", "easy", NORTH, SOUTH).flips()
    practises("Right", "easy", NORTH)
    practises("Left", "hard", NORTH)
    last = practises("Left", "easy", SOUTH)
    deals = recent_deals(log, "easy", like=last.id)
    assert [(deal.won, deal.reaction_s, deal.fouls) for deal in deals] == [(False, None, 0), *[(True, 1.0, 0)] * 2]
    assert [deal.deal for deal in recent_deals(log, "easy", like=first.id)] == [1, 2]
    assert [deal.won for deal in recent_deals(log, "easy", limit=2)] == [False, True]
    assert recent_deals(log, "easy", kind=Kind.PROJECTED) == []
