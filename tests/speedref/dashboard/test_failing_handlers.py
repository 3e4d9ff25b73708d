"""An exception in the web process ends neither the game nor the dashboard."""

import os

import pytest
from websockets.sync.client import connect

from speedref.matchlog.log import MatchLog
from tests import CHECKOUT
from tests.helpers.serving import PATIENCE_S, Running, eventually

FAULTS = """
import sys
from pkgutil import resolve_name

def breaks(owner, name):
    def broken(*_, **__):
        raise RuntimeError(f"a fault in {name}")
    assert hasattr(resolve_name(owner), name)
    setattr(resolve_name(owner), name, broken)

if any(word.endswith("web_main") for word in sys.orig_argv):
    breaks("speedref.dashboard.routes.players", "find_players")
    breaks("speedref.dashboard.routes.play:_PageConnection", "_answer")
    breaks("speedref.dashboard.routes.play:_PageConnection", "leave")
    breaks("speedref.dashboard.server.live_filming:LiveFilming", "film")
    breaks("speedref.dashboard.winner_stays.live_queue:LiveQueue", "settle")
    breaks("speedref.matchlog.log:MatchLog", "mend_dates")
"""
"""A route, a socket, the table's news, and the two threads that work with no request."""


@pytest.mark.full
def test_play_and_the_pages_go_on_past_a_fault_in_a_route_a_socket_and_each_thread(tmp_path):
    def calls():
        return [line["call"]["id"] for line in (demo.get("/api/table")["scoreboard"] or {"lines": []})["lines"]]

    (tmp_path / "sitecustomize.py").write_text(FAULTS)
    with Running(tmp_path, "demo", PYTHONPATH=os.pathsep.join(map(str, [tmp_path, CHECKOUT]))) as demo:
        before = eventually(calls)
        answer = demo.http.get("/api/players", headers={"connection": "close"})
        assert (answer.status_code, "please report this" in answer.json()["detail"]) == (500, True)
        with connect(f"ws{demo.url[4:]}/api/play", proxy=None) as game:
            game.send("{}")
            assert "has failed" in game.recv(PATIENCE_S)
        after = eventually(lambda: len(now := calls()) > len(before) + 1 and now)
        with connect(f"ws{demo.url[4:]}/api/stream", proxy=None) as stream:
            assert any("please report this" in text for text in iter(lambda: stream.recv(PATIENCE_S), None))
        [match] = demo.get("/api/matches")["matches"]
    assert (demo.process.returncode, "started again" in demo.output, "Exception in thread" in demo.output) == (
        0,
        False,
        False,
    )
    for name in ("find_players", "_answer", "leave", "film", "settle", "mend_dates"):
        assert demo.output.count(f"RuntimeError: a fault in {name}") == 1, name
    with MatchLog(tmp_path / "data") as log:
        assert set(after) <= {call.id for call in log.record(match["id"]).calls}
