"""A deal's film, its pictures, its replays and Save this deal, as a page gets them."""

from io import BytesIO

import av
import cv2
import numpy as np
import pytest

from speedref.films import saved_deal
from speedref.films.overlay import SEAT_COLOURS, Overlay
from speedref.matchlog.films.filmed_calls import find_call
from speedref.protocol import orders
from tests.helpers.dashboard import on
from tests.helpers.films import FilmedTable, film_deal, shows
from tests.helpers.logged import ScriptedMatch
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import paired_client


@pytest.fixture
def match(home, small_films):
    match = ScriptedMatch("Ann", "Bo", home.log, started=on(1)).flips().plays("KH", NORTH).takes_back("KH")
    film_deal(home.log, match.plays("7H", SOUTH).plays("6H", SOUTH).plays("5H", SOUTH).id)
    home.log.films.recent.forget(lambda _: True)
    return match


def pictures(video):
    with av.open(BytesIO(video)) as file:
        return {frame.time: frame.to_ndarray(format="bgr24") for frame in file.decode(video=0)}


def still(home, match_id, call_id):
    jpeg = home.http.get(f"/api/matches/{match_id}/calls/{call_id}/still.jpg").raise_for_status().content
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)


def is_for_a_phone(video):
    with av.open(BytesIO(video)) as file:
        codec = file.streams.video[0].codec_context
        plays = (codec.name, codec.pix_fmt, codec.width % 2, codec.height % 2) == ("h264", "yuv420p", 0, 0)
    return plays and video.index(b"moov") < video.index(b"mdat")


def test_the_film_is_in_step_with_the_calls_and_can_be_fetched_in_parts(home, match):
    path = f"matches/{match.id}/deals/1/film"
    film, video = home.get(path), home.http.get(f"/api/{path}.mp4").content
    assert (is_for_a_phone(video), film["bytes"], film["fps"]) == (True, len(video), 5)
    assert list(pictures(video)) == pytest.approx(film["times"])
    assert all(shows(image, film["starts_at"] + t) for t, image in pictures(video).items())
    assert home.detail(match)["deals"][0]["film"].items() <= film.items()
    part = home.http.get(f"/api/{path}.mp4", headers={"range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, video[10:20])


def test_every_card_has_its_picture_even_one_that_an_edit_added(home, match):
    [deal] = home.edits(match, "add", 1, t=2.0, pile=1, seat="north", card="3D")["deals"]
    cards = [call for call in deal["calls"] if call["event"] in ("play", "flip")]
    assert [call["card"] for call in cards if call["filmed"]] == ["8S", "2D", "KH", "3D", "7H", "6H", "5H"]
    assert all(shows(still(home, match.id, call["id"]), call["t"]) for call in cards)


def test_a_replay_is_cut_from_the_film_and_goes_with_it(home, match):
    foul = home.call_of(match, "KH")
    path = f"matches/{match.id}/replays/{foul['id']}"
    times, frames = home.get(path)["times"], pictures(home.http.get(f"/api/{path}/video.mp4").content)
    assert (foul["replay"], times[0] <= foul["t"] - 1, times[-1] >= foul["t"] + 0.4) == ("foul", True, True)
    assert all(shows(image, t) for t, image in zip(times, frames.values(), strict=True))
    assert not (home.log.folder / "replays").exists()
    home.http.delete(f"/api/matches/{match.id}/deals/1/film").raise_for_status()
    assert (home.get(f"{path}/ready")["ready"], home.call_of(match, "KH")["replay"]) == (False, None)


def test_after_a_merge_the_deals_count_through_the_match_and_each_part_keeps_its_pictures(home, match):
    later = ScriptedMatch("Ann", "Bo", home.log, started=on(2)).flips().plays("9H", NORTH, after=6)
    film = film_deal(home.log, later.id, fps=2)
    home.http.post(f"/api/matches/{match.id}/merge", json={"match": later.id}).raise_for_status()
    assert home.get(f"matches/{match.id}/deals/2/film")["seconds"] == film.extent.seconds
    assert shows(still(home, later.id, later.said[-1].id), 6)
    assert shows(still(home, match.id, later.said[-1].id), 1)


def test_a_call_that_a_later_part_has_yet_to_log_does_not_get_the_picture_of_an_earlier_parts(home, match):
    later = ScriptedMatch("Ann", "Bo", home.log, started=on(2)).flips()
    home.http.post(f"/api/matches/{match.id}/merge", json={"match": later.id}).raise_for_status()
    assert home.http.get(f"/api/matches/{later.id}/calls/{later.said[-1].id + 1}/still.jpg").status_code == 404


def test_each_card_of_a_race_that_is_turned_round_keeps_its_own_picture(home, small_films):
    table = FilmedTable(home.log)
    table.flips("8S", "2D").lands("7H", SOUTH, then=0.1)
    table.lands("9C", NORTH, then=1.2)

    def filmed_at():
        with home.log.reading() as connection:
            return [find_call(connection, table.board.match, table.call_on(card).id)[1].t for card in ("7H", "9C")]

    as_seen = filmed_at()
    table.asks(orders.Correct(input=table.call_on("9C").input, first=True))
    assert (table.call_on("9C").t < table.call_on("7H").t, filmed_at()) == (True, as_seen)


def test_a_deal_in_play_has_its_pictures_at_once_and_its_film_when_it_is_over(home, small_films):
    table = FilmedTable(home.log)
    table.flips("8S", "2D").lands("7H", SOUTH, then=1.2)
    play, path = table.call_on("7H"), f"/api/matches/{table.board.match}"
    assert shows(still(home, table.board.match, play.id), play.t + table.origin)
    assert home.http.get(path).json()["deals"][0]["film"]["filming"]
    assert "still being filmed" in home.http.get(f"{path}/deals/1/film.mp4").json()["detail"]
    table.asks(orders.Abandon())
    table.waits(2)
    assert home.http.get(f"{path}/deals/1/film.mp4").status_code == 200


def test_what_is_not_there_is_not_found(home):
    match = ScriptedMatch(log=home.log).flips()
    paths = ["deals/1/film.mp4", "deals/2/film.mp4", "deals/1/saved.mp4", "calls/2/still.jpg", "calls/99/still.jpg"]
    assert [home.http.get(f"/api/matches/{match.id}/{path}").status_code for path in paths] == [404] * 5
    assert home.http.get(f"/api/matches/{match.id}/calls/2/still.jpg?or_empty=true").status_code == 204


@pytest.mark.parametrize(("role", "allowed"), [("watch", 1), ("play", 2), ("manage", 5), ("table", 0)])
def test_a_watcher_sees_a_film_a_player_stars_it_and_only_a_manager_deletes_or_switches(home, match, role, allowed):
    device, path = paired_client(home.site, role), f"/api/matches/{match.id}/deals/1/film"
    answers = [
        device.get(f"{path}.mp4"),
        device.patch(path, json={"starred": True}),
        device.delete(path),
        device.patch("/api/films", json={"keep": False}),
        device.delete("/api/films"),
    ]
    assert [answer.status_code == 403 for answer in answers] == [False] * allowed + [True] * (5 - allowed)


def test_a_saved_deal_is_drawn_with_the_names_and_the_calls_as_they_now_stand(home, match, monkeypatch):
    drawn = []

    class Noting:
        def __init__(self, names, computer):
            drawn.append(names)

        def draw(self, image, t, calls, counts, piles):
            assert shows(image, min(t, 5.5))
            drawn.append(([(str(call.card), call.seat) for call in calls if call.ruling], counts))

    monkeypatch.setattr(saved_deal, "Overlay", Noting)
    home.edits(match, "call", 1, call=home.call_of(match, "KH")["id"], seat="south")
    home.http.patch(f"/api/matches/{match.id}", json={"names": {"north": "Zoë"}})
    answer = home.http.get(f"/api/matches/{match.id}/deals/1/saved.mp4")
    assert (is_for_a_phone(answer.content), "deal-1.mp4" in answer.headers["content-disposition"]) == (True, True)
    assert drawn[:2] == [{SOUTH: "Ann", NORTH: "Zoë"}, ([], {SOUTH: 3, NORTH: 3})]
    assert drawn[-1] == ([(card, SOUTH) for card in ("KH", "7H", "6H", "5H")], {SOUTH: 0, NORTH: 3})


@pytest.mark.full
def test_a_saved_deal_cuts_a_pause_short_and_ends_on_the_result(home):
    table = FilmedTable(home.log, cards_each=1, names={SOUTH: "Ann"})
    table.flips("8S", "2D").asks(orders.Controls(paused=True))
    table.waits(12)
    table.asks(orders.Controls(paused=False))
    table.lands("7H", SOUTH)
    table.slaps(SOUTH)
    table.waits(6)
    frames = pictures(home.http.get(f"/api/matches/{table.board.match}/deals/1/saved.mp4").content)
    first, *_, last = (
        np.abs(image[70:150].astype(int) - SEAT_COLOURS[SOUTH]).sum(axis=2) < 40 for image in frames.values()
    )
    assert (max(frames) < 11, first.sum(), last.sum() > 3000) == (True, 0, True)


def plates(name):
    image = np.zeros((270, 360, 3), np.uint8)
    Overlay({SOUTH: name}).draw(image, 0, [], {SOUTH: 20}, None)
    return image


@pytest.mark.parametrize("name", ["Zoë", "Дима", "Ελένη", "نور", "<b>%s{0}\\n", "W" * 40])
def test_a_name_is_drawn_as_the_text_that_it_is_and_leaves_room_for_the_calls(name):
    assert not np.array_equal(plates(name), plates(None))
    assert not plates(name)[:, 150:].any()


def test_a_name_that_the_font_lacks_becomes_its_seat_and_an_emoji_is_left_out():
    assert np.array_equal(plates("小明"), plates(None))
    assert np.array_equal(plates("Ann \U0001f984"), plates("Ann"))
