import subprocess
import sys
from pathlib import Path

import pytest

from tests.serving import Running, eventually


@pytest.mark.full
def test_schemathesis_finds_no_server_error(tmp_path):
    with Running(tmp_path, "demo") as demo:
        eventually(lambda: demo.get("/api/matches")["matches"])
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{demo.url}/openapi.json"]
        command += ["--checks", "not_a_server_error", "--seed", "1", "--max-examples", "20", "--no-color"]
        command += [
            "--phases",
            "examples,coverage,fuzzing",
            "--suppress-health-check",
            "all",
            "--request-timeout",
            "60",
        ]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 0, done.stdout[-6000:]
        assert demo.get("/api/table")["sight"]["state"] == "watching"
    assert "Traceback" not in demo.output
