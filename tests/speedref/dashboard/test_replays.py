"""Replays, photo finishes and deal reports, from a live table that films a race."""

import io
import re
import zipfile
from dataclasses import replace

import pytest
from PIL import Image

from referee.deal.calls import Event, Ruling
from referee.rules import Rules
from speedref.matchlog.exchange.deal_report import FORMAT
from speedref.matchlog.films.film import FILM_SIZE
from tests.helpers.command import lines, speedref
from tests.helpers.pictures.filming import TIDY, Shoot
from tests.helpers.serving import Running, eventually
from vision.media.video import Recorder


@pytest.fixture(scope="module")
def shoot():
    return Shoot(seed=50, rules=Rules(cards_each=5), manners=replace(TIDY, fouls=0.15, races=0.6))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, shoot):
    folder = tmp_path_factory.mktemp("replays")
    with Recorder(folder / "deal.mp4", fps=shoot.look.fps, quality=18) as recorder:
        for frame in shoot.frames():
            recorder.write(frame)
    return folder


@pytest.fixture(scope="module")
def table(folder):
    with Running(folder, "run", "--camera", folder / "deal.mp4", "--cards-each", 5) as table:
        eventually(lambda: (table.get("/api/table")["sight"] or {}).get("state") == "ended")
        yield table


@pytest.fixture(scope="module")
def report(table, folder):
    (folder / "report.zip").write_bytes(table.http.get("/api/table/report").raise_for_status().content)
    return folder / "report.zip"


def replay_of(table, **fields):
    board = table.get("/api/table")["scoreboard"]
    [call] = [line["call"] for line in board["lines"] if fields.items() <= line["call"].items()]
    path = f"/api/matches/{board['match']}/replays/{call['id']}"
    eventually(lambda: table.get(f"{path}/ready")["ready"])
    return path, table.get(path)


@pytest.mark.full
def test_a_video_file_plays_once_with_no_frame_dropped_and_the_dashboard_stays_up(table):
    state = table.get("/api/table")
    assert (state["sight"]["dropped"], state["scoreboard"]["winner"]) == (0, "north")
    assert Image.open(io.BytesIO(table.http.get("/api/table/picture.jpg").content)).size == (768, 432)


@pytest.mark.full
def test_a_photo_finish_holds_both_landings_and_the_true_margin(table, shoot):
    path, replay = replay_of(table, ruling="too-late")
    race, [late] = replay["race"], shoot.true(Event.PLAY, ruling=Ruling.TOO_LATE)
    true_margin = late.t - max(play.t for play in shoot.true(Event.PLAY) if play.t < late.t)
    assert (race["first"]["seat"], race["second"]["seat"]) == ("north", "south")
    assert abs(race["margin_s"] - true_margin) <= race["error_s"]
    assert replay["times"][0] < race["first"]["t"] < race["second"]["t"] < replay["times"][-1]
    last = len(replay["times"]) - 1
    assert Image.open(io.BytesIO(table.http.get(f"{path}/frames/{last}.jpg").content)).width < FILM_SIZE[0] * 0.6
    assert table.http.get(f"{path}/frames/{last + 1}.jpg").status_code == 404


@pytest.mark.full
@pytest.mark.parametrize(("call", "moment"), [({"ruling": "illegal"}, "foul"), ({"event": "win"}, "finish")])
def test_a_foul_and_the_finish_have_replays(table, call, moment):
    assert replay_of(table, **call)[1]["moment"] == moment


@pytest.mark.full
def test_the_deal_is_kept_as_one_film_with_a_picture_of_every_play(table, folder):
    path = f"/api/matches/{table.get('/api/table')['scoreboard']['match']}"
    assert table.http.get(f"{path}/deals/1/film.mp4", headers={"range": "bytes=4-7"}).content == b"ftyp"
    plays = [call["id"] for call in table.get(path)["deals"][0]["calls"] if call["event"] == "play"]
    pictures = [Image.open(io.BytesIO(table.http.get(f"{path}/calls/{id}/still.jpg").content)) for id in plays]
    assert {picture.size for picture in pictures} == {(480, 480)}
    assert [file.parent.name for file in folder.glob("data/*/*.mp4")] == ["films"]


@pytest.mark.full
def test_judge_replays_a_report_exactly(table, report):
    replayed = {call["id"]: call for call in lines(speedref("judge", "--json", report))}
    for line in table.get("/api/table")["scoreboard"]["lines"]:
        assert replayed[line["call"]["id"]].items() <= line["call"].items()


@pytest.mark.full
def test_rewatching_a_report_reads_its_video_afresh(report):
    calls = lines(speedref("judge", "--json", "--rewatch", report))
    assert [call["seat"] for call in calls if call["event"] == "win"] == ["north"]


@pytest.mark.full
def test_a_damaged_or_newer_report_is_one_line(report, tmp_path):
    (tmp_path / "cut.zip").write_bytes(report.read_bytes()[:5000])
    with zipfile.ZipFile(report) as old, zipfile.ZipFile(tmp_path / "newer.zip", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb'"format": \d', b'"format": %d' % (FORMAT + 1), old.read(name)))
    for name, cause in (("cut.zip", "damaged deal report"), ("newer.zip", "newer speedref")):
        [line] = speedref("judge", tmp_path / name).stderr.splitlines()
        assert cause in line


@pytest.mark.full
def test_a_recording_that_is_logged_twice_is_listed_once(table, folder):
    for _ in range(2):
        assert (
            speedref("judge", "--cards-each", 5, "--log", "--data", folder / "data", folder / "deal.mp4").returncode
            == 0
        )
    assert [match["kind"] for match in table.get("/api/matches")["matches"]] == ["table", "recording"]
