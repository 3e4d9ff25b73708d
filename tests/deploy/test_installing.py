import shutil
import subprocess
import sys

import pytest

import models
from tests import CHECKOUT
from tests.helpers.serving import Running, eventually


def run(*command, cwd):
    return subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=True).stdout


def test_the_models_are_under_ten_megabytes_together():
    assert sum(model.stat().st_size for model in (models.FINDER, models.READER, models.HANDS)) < 10_000_000


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_referees_outside_the_checkout_without_pytorch(tmp_path, source):
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", CHECKOUT, cwd=tmp_path)
        [package] = tmp_path.glob("*.whl")
    elif shutil.which("git") and (CHECKOUT / ".git").exists():
        package = f"git+{CHECKOUT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run("env/bin/pip", "install", package, cwd=tmp_path)
    assert "torch" not in run("env/bin/pip", "list", cwd=tmp_path)
    with Running(tmp_path, "demo", "--cards-each", 3, program=[tmp_path / "env/bin/speedref"]) as demo:
        [match] = eventually(lambda: demo.get("/api/matches")["matches"])
        eventually(lambda: demo.get("/api/table")["scoreboard"]["winner"])
        assert match["kind"] == "table"
        assert all(demo.http.get(path).is_success for path in ("/", "/static/pages/live.js", "/styles/play.css"))
