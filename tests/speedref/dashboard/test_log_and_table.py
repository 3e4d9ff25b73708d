"""Where the routes meet the live table."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from speedref.dashboard.hub import Hub, Listener
from speedref.matchlog.records import Moment
from speedref.protocol.match_setup import Setup
from speedref.protocol.messages import Flash, Scoreboard, Signalled
from speedref.protocol.orders import NameSeats, NewMatch
from speedref.protocol.pipe import STALE_S
from tests.helpers.logged import ScriptedMatch, filmed, store_replay
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import client_of, site_in


class Table:
    def __init__(self):
        self.orders = []

    def ask(self, order):
        self.orders.append(order)


@pytest.fixture
def site(tmp_path):
    with site_in(tmp_path, table=Table()) as site:
        yield site


@pytest.fixture
def http(site):
    return client_of(site)


def in_play(site, match):
    """Shows it as the table would."""
    setup = Setup(names=match.logged.header.names)
    site.hub.publish(Scoreboard.model_construct(match=match.id, deal=1, practice=False, setup=setup, lines=[]))
    return match


def test_deleting_the_match_in_play_starts_another_so_that_the_evening_is_still_logged(site, http):
    earlier, match = ScriptedMatch(log=site.log).flips(), in_play(site, ScriptedMatch("Left", log=site.log).flips())
    http.delete(f"/api/matches/{earlier.id}")
    assert site.table.orders == []
    assert http.delete(f"/api/matches/{match.id}").status_code == 204
    assert site.table.orders == [NewMatch(Setup(names={SOUTH: "Left"}))]


def test_the_table_hears_of_new_names_in_its_match(site, http):
    match = in_play(site, ScriptedMatch("Gran", log=site.log).flips())
    [gran] = http.get("/api/players").json()["players"]
    http.patch(f"/api/matches/{match.id}", json={"title": "The final"})
    http.patch(f"/api/players/{gran['id']}", json={"name": "Grandma"})
    http.patch(f"/api/matches/{match.id}", json={"names": {"north": "Right"}})
    assert site.table.orders == [NameSeats({SOUTH: "Grandma"}), NameSeats({SOUTH: "Grandma", NORTH: "Right"})]


def test_a_match_that_was_left_for_a_new_one_is_not_offered_back(site, http):
    before_the_cut = ScriptedMatch(log=site.log).flips()
    in_play(site, ScriptedMatch(log=site.log).flips())
    assert http.get("/api/table/carry-on").json()["match"]["id"] == before_the_cut.id
    http.post("/api/table/match", json={})
    assert http.get("/api/table/carry-on").json()["match"] is None
    in_play(site, ScriptedMatch(log=site.log).flips())
    assert http.get("/api/table/carry-on").json()["match"] is None


def test_one_player_cannot_be_given_two_seats(site, http):
    answer = http.post("/api/table/match", json={"names": {"south": "Grandma", "north": " grandma"}})
    assert "same name" in answer.json()["detail"][0]["msg"]
    assert site.table.orders == []


def test_a_name_cannot_turn_the_score_round_or_be_invisible(site, http):
    http.post("/api/table/match", json={"names": {"south": "\u202eLeft", "north": "\u200b"}})
    assert site.table.orders[0].setup.names == {SOUTH: "Left", NORTH: ""}


def test_a_race_that_is_turned_round_keeps_its_photo_finish(site, http):
    match = ScriptedMatch(log=site.log).flips().plays("7H", SOUTH).plays("9C", NORTH, after=0.05)
    store_replay(site.log, match.replay())
    [late] = (call for call in match.corrects("7H", t=1.1).said if call.ruling == "too-late")
    assert filmed(site.log, match.id)[late.id] is Moment.RACE
    race = http.get(f"/api/matches/{match.id}/replays/{late.id}").json()["race"]
    assert (race["first"]["card"], race["second"]["card"], race["margin_s"]) == ("9C", "7H", 0.05)


def test_a_page_that_fell_behind_is_spared_the_old_buzz_but_hears_what_was_called_off():
    async def heard():
        now = 0.0
        hub, buzz = Hub(lambda: now), [Flash(part="buzzer", start_s=0, length_s=0.4, hz=220)]
        with hub.listening() as page:
            hub.publish(Signalled(signal="illegal", pulses=buzz))
            hub.publish(Signalled(signal="countdown"))
            now += 2 * STALE_S
            hub.publish(Signalled(signal="too-late", pulses=buzz))
            return [Signalled.model_validate_json(await page.next()).signal for _ in range(2)]

    with ThreadPoolExecutor() as pool:  # Playwright may have a loop running in this thread.
        assert pool.submit(asyncio.run, heard()).result() == ["countdown", "too-late"]


def test_a_stream_that_meets_a_bug_is_closed_so_that_its_page_connects_again(http, monkeypatch):
    monkeypatch.setattr(Listener, "next", lambda _: 1 / 0)
    with http.websocket_connect("/api/stream") as socket:
        assert socket.receive()["code"] == 1011


def test_openapi_describes_every_route_its_failures_and_the_stream(http):
    api = http.get("/openapi.json").json()
    routes = {f"{method} {path}": route for path, some in api["paths"].items() for method, route in some.items()}
    bare = [
        name
        for name, route in routes.items()
        if "description" not in route and not {"practice", "projector"} & {*route["tags"]}
    ]
    assert bare == []
    assert all("4XX" in route["responses"] for route in routes.values())
    assert len({route["operationId"] for route in routes.values()}) == len(routes)
    assert {"Scoreboard", "Sight", "CallMade", "Signalled", "Status", "Pong"} <= set(api["components"]["schemas"])
