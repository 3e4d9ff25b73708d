"""What each role may do, route by route."""

import pkgutil
import re
from importlib import import_module
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocketDisconnect

from speedref.dashboard import routes
from speedref.dashboard.access.gate import Gate
from speedref.dashboard.app import create_app
from speedref.protocol.messages import Status
from tests import RELEASED
from tests.helpers.command import speedref
from tests.helpers.serving import client_of, paired_client, served, site_in

ROLES = ("watch", "play", "manage", "table")
ANYBODY = {"GET /api/health", "GET /api/pair", "POST /api/pair"}
MANAGERS_READ = {"GET /api/devices", "GET /api/backups", "GET /api/backups/{name}", "GET /api/backups/{name}/changes"}
WATCHERS = {"SOCKET /api/stream", "POST /api/queue/places", "DELETE /api/queue/places/{id}"}
PLAYERS = {
    *(f"POST /api/table/{one}" for one in ("presses", "corrections", "winner", "undo", "abandon", "piles", "match")),
    "POST /api/table/counts",
    "POST /api/drills",
    *("POST /api/table/carry-on", "PATCH /api/table/controls", "PUT /api/table/check", "SOCKET /api/play"),
    *("POST /api/camera/link", "POST /api/camera/frames", "POST /api/recordings", "DELETE /api/recordings/{id}"),
    *("PUT /api/projector/calibration", "DELETE /api/projector/calibration"),
    *("POST /api/projector/shown", "PUT /api/projector/level", "PATCH /api/matches/{id}", "POST /api/results"),
    *("PATCH /api/queue", "PATCH /api/queue/places/{id}", "DELETE /api/queue/places"),
    "PATCH /api/matches/{id}/deals/{n}/film",
}
TABLES = {"PUT /api/club/score", "POST /api/club/deliveries", "POST /api/club/check"}


@pytest.fixture
def site(tmp_path):
    ports = Mock(addresses=lambda: ["http://192.0.2.1:8052"], secure_addresses=lambda: ["https://192.0.2.1:8053"])
    ports.let_in = ports.always_open = True
    with site_in(tmp_path, ports=ports, takes_phone=True) as site:
        yield site


@pytest.fixture
def local(site):
    return client_of(site)


def every_route(local):
    paths = local.get("/openapi.json").json()["paths"]
    modules = (import_module(f"{routes.__name__}.{one.name}") for one in pkgutil.iter_modules(routes.__path__))
    sockets = [route for module in modules for route in module.router.routes if isinstance(route, WebSocketRoute)]
    return {f"{method.upper()} {path}" for path in paths for method in paths[path]} | {
        f"SOCKET {route.path}" for route in sockets
    }


def is_let_through(client, route):
    method, path = re.sub(r"\{\w+\}", "1", route).split()
    if method == "SOCKET":
        try:
            with client.websocket_connect(path):
                return True
        except WebSocketDisconnect:
            return False
    answer = client.request(method, path)
    assert answer.status_code not in (401, 429)
    return not (answer.status_code == 403 and answer.json()["detail"].startswith("this device is paired"))


def role_from(site, code, **asked):
    answer = client_of(site, "192.0.2.99").post("/api/pair", json={"code": code, **asked})
    return answer.json().get("role", answer.status_code)


def code_from(client, role):
    return client.post("/api/invitations", json={"role": role}).json()["code"]


def camera_code_from(client):
    return urlsplit(client.post("/api/camera/link").json()["link"]).fragment


@pytest.mark.parametrize("role", ROLES)
def test_each_role_reaches_its_own_routes_and_no_others(site, local, role):
    every, device = every_route(local), paired_client(site, role)
    watching = {route for route in every if route.startswith("GET ")} - MANAGERS_READ | WATCHERS | ANYBODY
    meant = {"watch": watching, "play": watching | PLAYERS, "manage": every, "table": ANYBODY | TABLES}[role]
    assert {"SOCKET /api/stream", "SOCKET /api/play", "DELETE /api/matches/{id}"} <= every
    assert {route for route in every if is_let_through(device, route)} == meant & every


@pytest.mark.parametrize("role", ROLES)
def test_a_route_that_nobody_has_classified_can_be_changed_only_by_a_manager(site, role):
    device = paired_client(site, role)
    changes = [is_let_through(device, f"{method} /api/new/one") for method in ("POST", "PUT", "PATCH", "DELETE")]
    assert changes == [role == "manage"] * 4
    assert [is_let_through(device, route) for route in sorted(TABLES)] == [role in ("table", "manage")] * 3

    async def accept(scope, receive, send):
        await receive()
        await send({"type": "websocket.accept"})

    bare = type(device)(Gate(accept, site.pairing, [], lambda: True), headers=device.headers, client=("192.0.2.20", 1))
    assert is_let_through(bare, "SOCKET /api/new") == (role == "manage")


def test_a_table_gets_no_page(site):
    table = paired_client(site, "table")
    pages = ["/", "/history", "/scoreboard", "/openapi.json", "/styles/live.css"]
    assert [table.get(page, headers={"accept": "text/html"}).status_code for page in pages] == [403] * 5


@pytest.mark.parametrize("path", ["/api/devices", "/api/devices/", "/api/devices%0A", "/api/%64evices"])
def test_no_spelling_of_its_path_shows_a_player_the_devices(site, path):
    answer = paired_client(site, "play").get(path)
    assert answer.status_code in (403, 404)
    assert "A device to play" not in answer.text


def test_a_refusal_says_what_to_do(site):
    answer = paired_client(site, "watch").post("/api/table/undo")
    assert (answer.status_code, answer.json()["detail"]) == (
        403,
        "this device is paired to watch: ask whoever manages speedref to let it play, under Devices",
    )


def test_a_player_names_the_seats_of_a_match_and_changes_nothing_else_of_it(site, local):
    local.post("/api/import", content=(RELEASED / "22f784f/export.json").read_bytes())
    local.patch(f"/api/matches/{local.get('/api/matches').json()['matches'][0]['id']}", json={"names": {"south": ""}})
    before, player = local.get("/api/matches").json()["matches"][0], paired_client(site, "play")
    path, as_json = f"/api/matches/{before['id']}", {"content-type": "application/json"}
    for body in (b'{"title": "Mine"}', b'{"names": {"south": "Zoe"}, "title": ""}', '{"title": "x"}'.encode("utf-16")):
        for content in (body, iter([body[:5], body[5:]])):
            assert player.patch(path, content=content, headers=as_json).status_code == 403
    assert local.get("/api/matches").json()["matches"][0] == before
    assert "Zoe" in player.patch(path, json={"names": {"south": "Zoe"}, "title": None}).raise_for_status().text
    assert player.patch(path, content=b"[" * 60_000, headers=as_json).status_code in (400, 422)
    assert paired_client(site, "manage").patch(path, json={"title": "Mine"}).json()["title"] == "Mine"


@pytest.mark.parametrize("role", ROLES[:3])
def test_a_code_gives_the_role_that_it_was_made_for(site, local, role):
    phone = client_of(site, "192.0.2.7")
    assert phone.get("/api/pair").json() == {"paired": False, "open": False, "role": None, "device": None}
    phone.post("/api/pair", json={"code": code_from(local, role)})
    [device] = local.get("/api/devices").json()["devices"]
    assert phone.get("/api/pair").json() == {"paired": True, "open": False, "role": role, "device": device["id"]}


def test_a_code_with_no_role_and_the_machine_itself_manage(site, local):
    for body in (None, {}):
        assert role_from(site, local.post("/api/invitations", json=body).json()["code"]) == "manage"
    assert local.get("/api/pair").json()["role"] == "manage"


def test_a_held_pad_is_not_spent_on_a_device_with_a_code_and_pairs_no_table(site, local):
    site.pairing.open()
    assert (role_from(site, code_from(local, "watch")), role_from(site, "", role="table")) == ("watch", 403)
    assert role_from(site, "") == "play"


def test_a_table_pairs_with_a_tables_or_a_managers_code_and_a_code_of_the_wrong_kind_is_not_spent(site, local):
    assert [role_from(site, code_from(local, role), role="table") for role in ROLES] == [403, 403, "table", "table"]
    code = code_from(local, "table")
    assert (role_from(site, code), role_from(site, code, role="table")) == (403, "table")
    code = code_from(local, "watch")
    assert [role_from(site, code, role=role) for role in ("manage", "table", None)] == [422, 403, "watch"]


def test_a_cameras_code_gives_no_more_than_play(site, local):
    for asker in (local, paired_client(site, "play")):
        code = camera_code_from(asker)
        assert (role_from(site, code, role="table"), role_from(site, code)) == (403, "play")


def test_a_paired_device_gains_by_a_better_code_and_loses_nothing_by_a_worse(site, local):
    phone = paired_client(site, "watch")
    for code, role in ((camera_code_from(local), "play"), (code_from(local, "watch"), "play")):
        assert phone.post("/api/pair", json={"code": code}).json()["role"] == role
    assert phone.post("/api/pair", json={}).status_code == 403
    assert [(one.id, one.role) for one in site.pairing.devices.all()] == [(phone.device, "play")]


@pytest.mark.parametrize(("method", "body"), [("DELETE", None), ("PATCH", {"role": "watch"})])
def test_the_codes_that_a_device_asked_for_go_with_its_rights(site, local, method, body):
    phone = paired_client(site, "manage")
    own, codes = camera_code_from(local), [code_from(phone, "manage"), camera_code_from(phone)]
    local.request(method, f"/api/devices/{phone.device}", json=body).raise_for_status()
    assert [role_from(site, code) for code in (*codes, own)] == [403, 403, "play"]


def test_the_device_list_tells_whether_an_invitation_still_works(site, local):
    invitation = local.post("/api/invitations").json()
    assert local.get("/api/devices").json()["invitation"] == invitation["id"]
    role_from(site, invitation["code"])
    assert local.get("/api/devices").json()["invitation"] is None


def test_a_new_role_holds_at_once_on_open_sockets_and_after_a_restart(tmp_path, site, local):
    phone, status = paired_client(site, "play"), Status(table=False, warning=None, can_shut_down=False)
    with phone.websocket_connect("/api/stream") as stream, phone.websocket_connect("/api/play") as game:
        game.send_text("{}")
        assert game.receive_json()["code"] == "invalid"
        assert local.patch(f"/api/devices/{phone.device}", json={"role": "watch"}).json()["role"] == "watch"
        game.send_text("{}")
        with pytest.raises(WebSocketDisconnect):
            game.receive_json()
        site.hub.publish(status)
        assert stream.receive_json()["type"] == "status"
    assert [device.role for device in type(site.pairing)(tmp_path).devices.all()] == ["watch"]
    assert local.patch("/api/devices/nobody", json={"role": "watch"}).status_code == 404


def test_with_a_failing_disk_a_device_loses_rights_and_gains_none(tmp_path, site, local):
    phone = paired_client(site, "play")
    (tmp_path / "devices.json").unlink()
    (tmp_path / "devices.json").mkdir()
    for asked, held in (("manage", "play"), ("watch", "watch")):
        assert local.patch(f"/api/devices/{phone.device}", json={"role": asked}).status_code == 409
        assert phone.get("/api/pair").json()["role"] == held


BY_NAME = ("--host", "127.1")
"""It needs no name server to reach this machine, but speedref takes it for a name."""


@pytest.mark.parametrize(("flags", "role"), [((), "manage"), (("--role", "watch"), "watch"), (BY_NAME, "manage")])
def test_the_pair_command_prints_a_code_for_a_role(site, flags, role):
    with served(create_app(site)) as url:
        printed = speedref("pair", "--port", urlsplit(url).port, *flags).stdout
    assert (role_from(site, re.search(r"code is (\d+)", printed)[1]), f"to {role}." in printed) == (role, True)
