"""What `judge --log` and an upload put in the log. test_uploads.py runs both on a real film."""

import cProfile
import os
import pstats

import pytest

from speedref.commands.judging.recording_log import store_matches
from tests.helpers.dashboard import on
from tests.helpers.logged import SHORT, ScriptedMatch
from tests.helpers.scripted import SOUTH


@pytest.fixture
def video(tmp_path):
    (tmp_path / "game.mp4").write_bytes(b"a film")
    os.utime(tmp_path / "game.mp4", (0, on(1).timestamp()))
    return tmp_path / "game.mp4"


def judged(deals=4, **rules):
    return ScriptedMatch(rules=SHORT.changed(**rules)).deals_to(*[SOUTH] * deals).logged.referee


def test_a_match_that_was_deleted_is_logged_again_and_the_other_is_not_doubled(home, video, caplog):
    first, second = store_matches(judged(), video, home.log)
    home.http.delete(f"/api/matches/{first}")
    assert list(store_matches(judged(), video, home.log)) == [first, second]
    assert [(match["id"], match["started"], match["winner"]) for match in home.get("matches")["matches"]] == [
        (second, "2026-03-01T20:00:16Z", "south"),
        (first, "2026-03-01T20:00:00Z", "south"),
    ]
    warnings = [record.getMessage() for record in caplog.records if record.levelname == "WARNING"]
    assert warnings == [f"{video}: this video is already logged, so it is not added twice"]


def test_a_file_that_is_judged_again_with_other_rules_is_logged_once_until_that_is_deleted(home, video, caplog):
    [id] = store_matches(judged(2), video, home.log)
    before, copy = home.exported(), video.rename(video.with_name("copy.mp4"))
    assert store_matches(judged(2, best_of=1), copy, home.log) == {id: None}
    assert (home.exported(), "already logged, with other rules or calls" in caplog.text) == (before, True)
    home.http.delete(f"/api/matches/{id}")
    assert list(store_matches(judged(2, best_of=1), copy, home.log)) == home.listed()[::-1] != [id]


def test_another_file_with_the_same_name_and_date_is_another_match(home, video):
    store_matches(judged(2), video, home.log, on(1))
    video.write_bytes(b"another film")
    store_matches(judged(2), video, home.log, on(1))
    assert len(home.listed()) == 2


@pytest.mark.parametrize("year", [1601, 2162])
def test_a_file_whose_own_date_is_bad_is_logged_as_played_now(home, video, caplog, year):
    now = home.log.clock.now()
    [id] = store_matches(judged(2), video, home.log, on(1).replace(year=year))
    assert (home.log.record(id).header.started >= now, "its date cannot be right" in caplog.text) == (True, True)


def test_a_film_four_times_as_long_takes_four_times_the_steps(home, video):
    steps = []
    for deals in (2, 8, 32):  # The first warms the caches.
        referee = judged(deals)
        video.write_bytes(bytes(deals))
        with cProfile.Profile() as profile:
            assert len(store_matches(referee, video, home.log)) == deals / 2
        steps.append(pstats.Stats(profile).total_calls)
    assert steps[2] < 4.4 * steps[1]


@pytest.mark.parametrize("another_begun", [False, True])
def test_a_recording_of_one_won_deal_is_a_finished_match_that_is_rated(home, video, another_begun):
    match = ScriptedMatch().deals_to(SOUTH)
    referee = (match.flips() if another_begun else match).logged.referee
    calls = list(referee.ledger.made.values())
    [id] = store_matches(referee, video, home.log)
    named = home.http.patch(f"/api/matches/{id}", json={"names": {"south": "Ann", "north": "Bo"}}).json()
    assert (named["winner"], named["format"]) == ("south", {"kind": "best-of", "target": 1})
    assert home.ratings()["Ann"] > 1000 > home.ratings()["Bo"]
    assert list(referee.ledger.made.values()) == calls


def test_it_stays_unfinished_if_a_longer_match_was_asked_for(home, video):
    [id] = store_matches(judged(1), video, home.log, length_chosen=True)
    assert home.get(f"matches/{id}")["match"]["winner"] is None
