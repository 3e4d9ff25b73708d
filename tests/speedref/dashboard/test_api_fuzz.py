import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from speedref.matchlog.log import MatchLog
from tests.helpers.logged import FILM, ScriptedMatch, store_replay
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import Running, eventually

REAL_IDS = """
[[operations]]
include-path-regex = "^/api/matches/"
parameters = {{ "path.id" = "{match}", "path.match" = "{match}", "path.call" = {call} }}

[[operations]]
include-path-regex = "^/api/players/"
parameters = {{ "path.id" = 1 }}
"""
"""With random ids, most routes would answer 404 and do nothing."""


@pytest.mark.full
def test_schemathesis_finds_no_server_error_and_no_answer_that_openapi_does_not_describe(tmp_path):
    with MatchLog(tmp_path / "data") as log:
        match = ScriptedMatch("Left", "Right", log).deals_to(SOUTH).flips().plays("7H", SOUTH).plays("9C", NORTH, 0.05)
        store_replay(log, film := replace(match.replay(), video=FILM.read_bytes()))
    (tmp_path / "schemathesis.toml").write_text(REAL_IDS.format(match=match.id, call=film.call))
    with Running(tmp_path, "demo") as demo:
        eventually(lambda: len(demo.get("/api/matches")["matches"]) > 1)
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{demo.url}/openapi.json", "--no-color"]
        command += ["--checks", "not_a_server_error,response_schema_conformance", "--seed", "1", "--max-examples", "20"]
        command += ["--phases", "coverage,fuzzing", "--suppress-health-check", "all", "--request-timeout", "60"]

        def fuzz(*which):
            done = subprocess.run([*command, *which], capture_output=True, text=True, cwd=tmp_path)
            assert done.returncode == 0, done.stdout[-6000:]

        fuzz("--exclude-method", "DELETE")
        assert [player["name"] for player in demo.get("/api/players")["players"]] != ["Left", "Right"]
        assert demo.get(f"/api/matches/{match.id}")["deals"]
        fuzz("--include-method", "DELETE")
        assert demo.http.get(f"/api/matches/{match.id}").status_code == 404
        assert demo.get("/api/table")["sight"]["state"] == "watching"
    assert "Traceback" not in demo.output
