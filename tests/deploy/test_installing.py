import json
import shutil
import subprocess
import sys

import pytest

import models
from referee.deal.calls import Event
from referee.rules import Rules
from tests import CHECKOUT
from tests.helpers.command import record
from tests.helpers.pictures.filming import Shoot
from tests.helpers.serving import Running, eventually


def run(*command, cwd):
    return subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, check=True).stdout


def test_the_models_are_under_ten_megabytes_together():
    shipped = models.FINDER, models.READER, models.HANDS, models.SPOTTER
    assert sum(model.stat().st_size for model in shipped) < 10_000_000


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


@pytest.mark.full
def test_a_deal_is_refereed_logged_and_served_on_the_versions_that_bookworm_gets(tmp_path):
    """There the installer's environment has Python 3.11, and keeps the NumPy that apt installed for picamera2."""
    python = sys.executable if sys.version_info[:2] == (3, 11) else shutil.which("python3.11")
    run(python or pytest.fail("this test needs `python3.11`"), "-m", "venv", "env", cwd=tmp_path)
    pins = ["--prefer-binary", "--constraint", CHECKOUT / "deploy/bookworm.txt", "numpy==1.24.2"]
    run("env/bin/pip", "install", *pins, CHECKOUT, cwd=tmp_path)
    assert "opencv-python-headless==4.11." in run("env/bin/pip", "freeze", cwd=tmp_path)
    shoot = Shoot(seed=7, rules=Rules(cards_each=4), card_px=115)
    film, speedref = record(tmp_path / "deal.mp4", shoot.frames()), tmp_path / "env/bin/speedref"
    printed = run(speedref, "judge", "--json", "--cards-each", 4, "--log", "--data", "data", film, cwd=tmp_path)
    calls = [json.loads(line) for line in printed.splitlines()]
    replaced = {call.get("replaces") for call in calls}
    plays = [call for call in calls if call["event"] == "play" and call["id"] not in replaced]
    assert [
        (play["card"][:-1], play["seat"], play["ruling"]) for play in sorted(plays, key=lambda play: play["t"])
    ] == [(str(play.card)[:-1], play.seat, play.ruling) for play in shoot.true(Event.PLAY)]
    with Running(tmp_path, "run", "--camera", film, "--cards-each", 4, program=[speedref]) as table:
        eventually(lambda: (table.get("/api/table")["scoreboard"] or {}).get("winner"))
        assert len(table.get("/api/export.json")["matches"]) == 2
        assert table.http.get("/api/standings").is_success
    assert "Traceback" not in table.output
