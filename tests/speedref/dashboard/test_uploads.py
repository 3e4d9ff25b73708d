"""Recordings sent to the dashboard, and `judge --log`, which logs them the same way."""

import shutil
from dataclasses import replace
from io import BytesIO

import av
import pytest

from referee.rules import Rules
from speedref.dashboard import uploads
from speedref.dashboard.access.limits import RECORDING_BYTES
from speedref.matchlog.films.film import FILM_SIZE
from tests.helpers.command import record, speedref
from tests.helpers.pictures.filming import TIDY, Shoot
from tests.helpers.pictures.footage import still
from tests.helpers.serving import client_of, eventually, site_in

SHOOT = Shoot(seed=9, rules=Rules(cards_each=4), manners=replace(TIDY, races=0.8), card_px=115)


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return record(tmp_path_factory.mktemp("film") / "game.mp4", SHOOT.frames())


@pytest.fixture
def http(tmp_path):
    with site_in(tmp_path / "data") as site:
        yield client_of(site)
    assert list(tmp_path.glob("data/uploads/*")) == []


def sent(http, video, **about):
    answer = http.post("/api/recordings", params={"cards_each": 4} | about, content=video)
    assert answer.status_code == 202, answer.text
    return f"/api/recordings/{answer.json()['id']}"


def ended(http, path):
    return eventually(lambda: (told := http.get(path).json())["state"] in ("done", "failed") and told)


def photo_finishes(http, match):
    [deal] = http.get(f"/api/matches/{match}").json()["deals"]
    assert [call["replay"] for call in deal["calls"] if call["event"] == "win"] == ["finish"]
    assert http.get(f"/api/matches/{match}/deals/1/film.mp4").status_code == 200
    assert all(call["filmed"] for call in deal["calls"])
    races = [f"/api/matches/{match}/replays/{call['id']}" for call in deal["calls"] if call["ruling"] == "too-late"]
    for path in races:
        replay = http.get(path).json()
        assert replay["times"][0] < replay["race"]["first"]["t"] < replay["race"]["second"]["t"] < replay["times"][-1]
        with av.open(BytesIO(http.get(f"{path}/frames/0.jpg").content)) as picture:
            assert picture.streams.video[0].width < FILM_SIZE[0] * 0.6  # It is cropped to the pile.
    return len(races)


@pytest.mark.full
def test_a_recording_becomes_one_match_with_its_film_and_replays_however_often_it_is_sent(http, game, tmp_path):
    first = ended(http, sent(http, game.read_bytes(), name="<b>Tea</b>.mp4", filmed="2024-05-01T17:00:00Z"))
    [match] = http.get("/api/matches").json()["matches"]
    assert (first["state"], first["matches"], first["remarks"]) == ("done", [match["id"]], [])
    assert (match["title"], match["started"], match["kind"]) == ("<b>Tea</b>.mp4", "2024-05-01T17:00:00Z", "recording")
    assert (match["format"]["target"], match["winner"] is not None) == (1, True)
    assert photo_finishes(http, match["id"]) >= 1
    again = ended(http, sent(http, game.read_bytes(), doubles=True))
    assert (again["matches"], "already logged, with other rules" in again["remarks"][0]) == ([match["id"]], True)
    assert http.get("/api/matches").json()["matches"] == [match]
    http.delete(f"/api/matches/{match['id']}")
    assert (
        speedref("judge", "--log", "--cards-each", 4, "--best-of", 3, "--data", tmp_path / "data", game).returncode == 0
    )
    assert http.get(f"/api/matches/{match['id']}").json()["match"]["winner"] is None
    assert photo_finishes(http, match["id"]) >= 1


@pytest.mark.parametrize(
    ("kind", "cause"), [("text", "is not a video"), ("table", "shows no card piles"), ("", "is empty")]
)
def test_a_file_with_no_game_fails_with_the_cause_and_leaves_nothing(http, tmp_path, kind, cause):
    video = record(tmp_path / "v.mp4", still(count=5)).read_bytes() if kind == "table" else kind.encode() * 99
    told = ended(http, sent(http, video, name="tea.mov", filmed="null"))
    assert (told["state"], told["matches"], told["problem"].startswith(f"tea.mov {cause}")) == ("failed", [], True), (
        told
    )
    assert (http.get("/api/matches").json()["matches"], list(tmp_path.glob("data/uploads/*"))) == ([], [])


@pytest.mark.full
def test_one_that_is_being_judged_and_one_that_waits_can_both_be_cancelled(http, game):
    paths = [sent(http, game.read_bytes()) for _ in range(2)]
    eventually(lambda: http.get(paths[0]).json()["state"] == "judging")
    assert http.get(paths[1]).json()["state"] == "waiting"
    assert [http.delete(path).status_code for path in reversed(paths)] == [204, 204]
    assert [ended(http, path)["problem"] for path in paths] == ["it was cancelled"] * 2
    assert http.get("/api/matches").json()["matches"] == []


@pytest.mark.parametrize("room_until", [0, 1], ids=["from the start", "on the way"])
def test_a_full_disk_is_named(http, monkeypatch, room_until):
    usage, asked = shutil.disk_usage("."), iter(range(99))
    monkeypatch.setattr(uploads.shutil, "disk_usage", lambda _: usage._replace(free=10**9 * (next(asked) < room_until)))
    answer = http.post("/api/recordings", content=bytes(1000))
    assert (answer.status_code, "disk has no room" in answer.text) == (503, True)


def test_what_cannot_be_taken_is_refused_before_any_of_it_is_read(http):
    assert http.post("/api/recordings", headers={"content-length": str(RECORDING_BYTES + 1)}).status_code == 413
    assert "cannot have 40 cards each" in http.post("/api/recordings?cards_each=40").json()["detail"]
    assert "give one of them" in http.post("/api/recordings?best_of=3&points=25").json()["detail"]
    assert http.get("/api/recordings/unknown").status_code == 404


def test_a_recording_that_a_power_cut_left_behind_is_removed(tmp_path):
    (tmp_path / "uploads").mkdir()
    (tmp_path / "uploads/0123.upload").touch()
    with site_in(tmp_path):
        assert list(tmp_path.glob("uploads/*")) == []
