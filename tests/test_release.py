"""The interface of release 22f784f, and files that it wrote. Never edit or remake anything in `release/`."""

import json
import re
import shutil

import pytest
from websockets.sync.client import connect

import speedref
from speedref.commands.cli import application
from speedref.matchlog.exchange.exports import VERSION
from speedref.practice.calibration_file import CalibrationFile
from speedref.settings.sections import Settings
from tests import RELEASED
from tests.helpers import command, interface
from tests.helpers.interface import lost
from tests.helpers.serving import Running, client_of, site_in

RELEASE = RELEASED / "22f784f"
INTERFACE, ANSWERS = (json.loads((RELEASE / f"{name}.json").read_bytes()) for name in ("interface", "answers"))
TODAY = {"version": VERSION}


def has_its_columns(data):
    """Each line begins as it did. Later columns follow."""
    lines = zip(data.splitlines(), (RELEASE / "export.csv").read_bytes().splitlines(), strict=True)
    return all(now.startswith(then + b",") for now, then in lines)


@pytest.fixture
def data(tmp_path):
    return shutil.copytree(RELEASE / "data", tmp_path / "data")


def test_a_loss_is_noticed_and_an_addition_is_not():
    assert lost({"a": [{"b": 1}]}, {"a": [{"b": 1, "c": 2}], "d": 3}) == []
    assert lost({"a": [{"b": 1}], "c": 2}, {"a": [{"b": 2}]}) == ["/a/0/b was 1, and is 2", "/c has gone"]


def test_every_name_command_flag_setting_and_route_is_as_it_was(tmp_path):
    with site_in(tmp_path) as site:
        routes = interface.routes(client_of(site).get("/openapi.json").json())
    # The release's manual says that the stream may gain types. Its own seven come first.
    del routes["/api/stream"]["get"]["responses"]["default"]["content"]["application/json"]["schema"]["anyOf"][7:]
    today = {
        "commands": interface.commands(application()),
        "settings": Settings().model_dump(mode="json"),
        "routes": routes,
    }
    losses = lost(INTERFACE, today | {"names": speedref.__all__})
    # An answer may gain fields, as a match's rules do with each new house rule.
    assert [loss for loss in losses if not re.search("/responses/.*/additionalProperties was False", loss)] == [], (
        losses
    )


def test_its_log_gives_the_answers_and_exports_that_it_gave(data):
    with site_in(data) as site:
        http = client_of(site)
        assert lost(ANSWERS["routes"], {path: http.get(path).json() for path in ANSWERS["routes"]}) == []
        assert http.get("/api/export.json").json() == json.loads((RELEASE / "export.json").read_bytes()) | TODAY
        assert has_its_columns(http.get("/api/export.csv").content)
        assert http.post("/api/import", content=(RELEASE / "export.json").read_bytes()).json()["known"] == 4


def test_its_export_makes_the_same_history(tmp_path):
    with site_in(tmp_path) as site:
        http = client_of(site)
        assert http.post("/api/import", content=(RELEASE / "export.json").read_bytes()).json()["added"] == 4
        assert lost(ANSWERS["routes"]["/api/matches"], http.get("/api/matches").json()) == []
        assert has_its_columns(http.get("/api/export.csv").content)


def test_its_deal_report_prints_the_same_json():
    done = command.speedref("judge", "--json", RELEASE / "report.zip")
    assert (done.returncode, done.stdout) == (0, (RELEASE / "report-calls.jsonl").read_text())


def test_its_paired_device_is_still_let_in(data):
    with site_in(data) as site:
        phone, secret = client_of(site, "192.0.2.7"), {"Authorization": f"Bearer {ANSWERS['device secret']}"}
        assert [phone.get("/api/matches", headers=headers).status_code for headers in ({}, secret)] == [401, 200]


def test_its_calibration_opens_whole(data):
    calibration = CalibrationFile(data / "projector.json").load()
    assert calibration.corners.tolist() == [[0.1, 0.1], [0.9, 0.12], [0.88, 0.8], [0.1, 0.8]]
    assert (calibration.card, calibration.by_hand) == (200, True)


@pytest.mark.full
def test_the_live_stream_has_every_message_and_its_scoreboards_bring_the_whole_deal(tmp_path):
    latest, standing = {}, {}
    with Running(tmp_path, "demo", "--cards-each", 3) as demo, connect(f"ws{demo.url[4:]}/api/stream") as stream:
        stream.send("ping")
        for message in map(json.loads, stream):
            latest[message["type"]] = message
            for line in message.get("lines", ()):
                standing.pop(line["call"].get("replaces"), None)
                standing[line["call"]["id"]] = line["call"]
            if message.get("winner"):
                break
    assert lost(*({kind: dict.fromkeys(told[kind]) for kind in told} for told in (ANSWERS["stream"], latest))) == []
    calls = sorted(standing.values(), key=lambda call: (call["event"] != "deal", call["t"]))
    events = [call["event"] for call in calls if call["event"] != "void"]
    assert (events[:3], events[-1], events.count("play") >= 3) == (["deal", "flip", "flip"], "win", True)
