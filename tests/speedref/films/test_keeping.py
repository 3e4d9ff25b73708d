"""The budget, the switch, a full disk, and what becomes of a film when its match is deleted or restored."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from speedref.matchlog.backups.copying import back_up
from speedref.matchlog.exchange.deliveries import Credentials, next_delivery
from speedref.matchlog.films.files import name_of_record
from speedref.matchlog.log import MatchLog
from speedref.matchlog.store.changes import last_change
from speedref.matchlog.store.database import NoRoom
from speedref.protocol import orders
from speedref.protocol.match_setup import Setup
from speedref.settings.sections import LogSettings
from tests.helpers.films import FilmedTable, film_deal
from tests.helpers.logged import ScriptedMatch, store_replay
from tests.helpers.scripted import SOUTH
from tests.helpers.serving import PATIENCE_S

pytestmark = pytest.mark.usefixtures("small_films")


def filmed_match(home):
    match = ScriptedMatch("Ann", "Bo", home.log).deals_to(SOUTH)
    film_deal(home.log, match.id, fps=2)
    home.log.films.recent.forget(lambda _: True)
    return match


def has_film(home, match):
    return home.http.get(f"/api/matches/{match.id}/deals/1/film.mp4").status_code == 200


def star(home, match):
    assert home.http.patch(f"/api/matches/{match.id}/deals/1/film", json={"starred": True}).json()["starred"]


def video_files(home):
    return [path for path in home.log.folder.rglob("*") if path.suffix in (".mp4", ".reel", ".part")]


def leave_free(monkeypatch, free):
    usage = shutil.disk_usage(".")._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


def test_the_oldest_film_goes_first_unless_it_is_starred_and_its_calls_stay(home):
    starred, oldest = filmed_match(home), filmed_match(home)
    star(home, starred)
    home.log.films.budget_bytes = home.get("films")["used_bytes"] + 100
    newest = filmed_match(home)
    assert [has_film(home, match) for match in (starred, oldest, newest)] == [True, False, True]
    assert home.get("films")["used_bytes"] <= home.get("films")["budget_bytes"]
    assert (home.log.record(oldest.id), home.detail(oldest)["deals"][0]["film"]) == (oldest.record, None)


def test_stars_that_fill_the_budget_stay_and_the_players_are_told(home):
    star(home, starred := filmed_match(home))
    home.log.films.budget_bytes = home.get("films")["used_bytes"] + 100
    assert (has_film(home, filmed_match(home)), has_film(home, starred)) == (False, True)
    assert "starred films fill" in home.site.log_writer.warning


def test_with_keeping_off_nothing_is_written_and_the_live_page_still_has_its_pictures(home):
    earlier, table = filmed_match(home), FilmedTable(home.log)
    before = video_files(home)
    table.flips("8S", "2D").keeper.extend_reels()
    assert home.http.patch("/api/films", json={"keep": False}).json()["keep"] is False
    table.lands("KH", SOUTH, then=2)
    table.keeper.extend_reels()
    path, foul = f"/api/matches/{table.board.match}", table.call_on("KH").id
    assert home.http.get(f"{path}/calls/{foul}/still.jpg").status_code == 200
    assert home.get(f"matches/{table.board.match}/replays/{foul}")["moment"] == "foul"
    with MatchLog(home.log.folder) as after_a_restart:
        assert not after_a_restart.films.keeping
    home.http.patch("/api/films", json={"keep": True})
    table.asks(orders.Abandon())
    table.waits(3)
    assert (video_files(home), has_film(home, earlier)) == (before, True)


@pytest.mark.parametrize("budget", ["film_budget_mb", "replay_budget_mb"])
def test_settings_that_leave_no_room_for_video_keep_none(home, budget):
    with LogSettings(data=str(home.log.folder), **{budget: 0}).opened() as log:
        film_deal(log, ScriptedMatch(log=log).deals_to(SOUTH).id, fps=1)
    assert video_files(home) == []


@pytest.mark.parametrize("keep", [True, False])
def test_a_replay_that_was_waiting_for_the_club_is_not_sent_once_keeping_is_off(home, keep):
    filmed_match(home)
    home.log.films.switch(keep=keep)
    with home.log.reading() as connection:
        before_the_replay = last_change(connection) - 1
    delivery = next_delivery(home.log, Credentials.model_construct(), before_the_replay)
    assert (delivery.replay is not None) is keep


def test_every_film_and_stored_replay_can_be_deleted_at_once(home):
    star(home, match := filmed_match(home))
    store_replay(home.log, match.replay())
    assert (home.http.delete("/api/films").json()["films"], video_files(home)) == (0, [])
    assert home.log.record(match.id) == match.record


def test_deleting_a_match_deletes_its_films_and_even_one_that_is_finished_later(home):
    other, match = filmed_match(home), filmed_match(home)
    film = home.log.films.read((match.id, 1))
    star(home, match)
    home.http.delete(f"/api/matches/{match.id}").raise_for_status()
    assert len(list(home.log.films.folder.iterdir())) == 2
    home.log.keep_film(film)
    assert (len(list(home.log.films.folder.iterdir())), has_film(home, other)) == (2, True)


def test_a_match_that_is_deleted_in_play_leaves_no_film_of_the_moment_before_the_table_hears(home):
    table = FilmedTable(home.log)
    table.flips("8S", "2D").lands("7H", SOUTH)
    deleted = table.board.match
    home.http.delete(f"/api/matches/{deleted}").raise_for_status()
    table.waits(2)
    table.keeper.extend_reels()
    table.asks(orders.NewMatch(Setup(), keeps_deal=True))
    table.keeper.extend_reels()
    assert list(home.log.films.folder.glob(f"{name_of_record(deleted)}*")) == []


def test_a_deal_begins_while_a_page_is_reading_another_film(home, monkeypatch):
    match, table, is_reading, has_begun = filmed_match(home), FilmedTable(home.log), Event(), Event()

    def read_slowly(*_):
        is_reading.set()
        return has_begun.wait(PATIENCE_S)

    monkeypatch.setattr("speedref.matchlog.films.store.read_film", read_slowly)
    with ThreadPoolExecutor() as pages:
        saw_it_begin = pages.submit(home.log.films.read, (match.id, 1))
        assert is_reading.wait(PATIENCE_S)
        table.flips("8S", "2D")
        has_begun.set()
        assert saw_it_begin.result()


def test_a_full_disk_loses_the_film_and_no_call_and_the_film_is_kept_if_room_is_soon_made(home, monkeypatch):
    table = FilmedTable(home.log)
    with monkeypatch.context() as full:
        leave_free(full, 30_000_000)
        table.flips("8S", "2D").lands("7H", SOUTH)
        table.keeper.extend_reels()
        table.asks(orders.Abandon())
        table.waits(3)
    assert (video_files(home), "films are not kept" in home.site.log_writer.warning) == ([], True)
    assert home.log.record(table.board.match) == table.records[table.board.match]
    table.keeper.keep_finished(retry=True)
    assert (len(video_files(home)), home.site.log_writer.warning) == (1, None)


def test_a_call_that_finds_the_disk_full_takes_the_room_of_the_oldest_film(home, monkeypatch):
    oldest, newest, store = filmed_match(home), filmed_match(home), home.log.store

    def store_if_room(item):
        if len(video_files(home)) == 2:
            raise NoRoom("the disk is full")
        store(item)

    leave_free(monkeypatch, 0)
    monkeypatch.setattr(home.log, "store", store_if_room)
    monkeypatch.setattr("speedref.matchlog.writer.RETRY_S", 0)
    home.site.log_writer.keep(record := ScriptedMatch().flips().record)
    assert home.site.log_writer.flush(PATIENCE_S)
    assert (home.log.record(record.header.id), has_film(home, oldest), has_film(home, newest)) == (record, False, True)


@pytest.mark.parametrize("suffix", [".mp4", ".json"])
def test_a_damaged_film_harms_no_match(home, suffix):
    match = filmed_match(home)
    home.log.films.video((match.id, 1)).with_suffix(suffix).write_bytes(b"rubbish")
    win = home.detail(match)["deals"][0]["calls"][-1]["id"]
    paths = ["deals/1/film", "deals/1/saved.mp4", f"calls/{win}/still.jpg", f"replays/{win}"]
    assert [home.http.get(f"/api/matches/{match.id}/{path}").status_code for path in paths] == [404] * 4


@pytest.mark.full
def test_going_back_to_a_backup_puts_newer_films_away_and_undoing_that_brings_them_back(home):
    older = filmed_match(home)
    backup = home.http.post("/api/backups").json()
    newer = filmed_match(home)
    done = home.http.post(f"/api/backups/{backup['name']}/restore", json={"keep_newer": False}).json()
    assert (backup["films"], done["films"], has_film(home, older)) == (0, 1, True)
    home.http.post(f"/api/backups/{done['replaced']}/restore").raise_for_status()
    assert has_film(home, newer)


@pytest.mark.full
def test_a_backup_in_the_folder_has_the_starred_films_and_one_elsewhere_has_all(home, tmp_path_factory):
    starred, plain = filmed_match(home), filmed_match(home)
    star(home, starred)
    backup = home.http.post("/api/backups").json()
    assert back_up(home.log.folder, tmp_path_factory.mktemp("elsewhere")) == (2, 2, 0)
    for match in (starred, plain):
        home.http.delete(f"/api/matches/{match.id}")
    home.http.post(f"/api/backups/{backup['name']}/restore").raise_for_status()
    assert [has_film(home, match) for match in (starred, plain)] == [True, False]


@pytest.mark.full
def test_going_back_to_the_middle_of_a_match_puts_away_the_films_of_its_later_deals(home):
    match = filmed_match(home)
    backup = home.http.post("/api/backups").json()
    film_deal(home.log, match.deals_to(SOUTH).id, deal=2, fps=2)
    done = home.http.post(f"/api/backups/{backup['name']}/restore", json={"keep_newer": False}).json()
    assert (done["films"], has_film(home, match), home.log.films.find((match.id, 2))) == (1, True, None)
    assert home.http.post(f"/api/backups/{done['replaced']}/restore").json()["films"] == 2
