"""One data folder has one server, and the other commands work beside it."""

import re
import shutil
from urllib.parse import urlsplit

import psutil
import pytest

from referee.rules import Rules
from speedref.matchlog.backups.copying import back_up, move_to_postgres
from speedref.matchlog.errors import LogError
from speedref.matchlog.log import MatchLog
from speedref.matchlog.store import folder_lock as locking
from speedref.matchlog.store.folder_lock import FolderInUse, folder_lock, leave_address
from tests.helpers.command import record, speedref
from tests.helpers.logged import ScriptedMatch
from tests.helpers.pictures.filming import Shoot
from tests.helpers.scripted import SOUTH
from tests.helpers.serving import Running, eventually


def test_a_folder_is_refused_while_it_is_held_and_names_only_the_present_holder(tmp_path, monkeypatch):
    monkeypatch.setattr(locking, "HANDOVER_S", 0)
    with MatchLog(tmp_path), folder_lock(tmp_path):
        leave_address(tmp_path, "http://127.0.0.1:8052")
        with pytest.raises(FolderInUse, match=r"in use by the speedref at http://127.0.0.1:8052: stop"):
            folder_lock(tmp_path).__enter__()
    with folder_lock(tmp_path), pytest.raises(FolderInUse, match="in use by another speedref"):
        move_to_postgres(tmp_path, "never looked at")


def test_a_folder_that_cannot_be_made_is_named_in_one_line(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LogError, match=r"cannot use .*file.*: choose a folder"), folder_lock(tmp_path / "file/data"):
        pass


@pytest.mark.full
def test_a_second_server_is_refused_and_a_killed_one_leaves_no_lock(tmp_path):
    with Running(tmp_path, "serve") as first:
        for command in (["run", "--camera", "phone"], ["demo"], ["serve"], ["play"]):
            second = speedref(*command, "--port", 0, "--data", tmp_path / "data")
            [line] = second.stderr.splitlines()
            assert (second.returncode, f"is in use by the speedref at {first.url}" in line) == (1, True)
        first.process.kill()
        first.process.wait()
    with Running(tmp_path, "serve") as again:
        assert again.get("/api/matches")["matches"] == []


@pytest.mark.full
def test_the_other_commands_work_beside_a_table_and_lose_nothing(tmp_path):
    video = record(
        tmp_path / "game.mp4", Shoot(seed=7, rules=Rules(cards_each=2), size=(960, 540), card_px=135).frames()
    )
    data = ("--data", tmp_path / "data")
    with MatchLog(tmp_path / "other") as log:
        foreign = ScriptedMatch(log=log).deals_to(SOUTH, SOUTH)
    back_up(tmp_path / "other", tmp_path / "foreign")

    def ran(*command):
        done = speedref(*command, *data)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    with Running(tmp_path, "run", "--camera", "phone") as table:

        def listed():
            return {match["id"] for match in eventually(lambda: table.get("/api/matches"))["matches"]}

        [judged] = re.findall(r"logged as match (\w+)", ran("judge", "--log", "--cards-each", 2, video))
        assert "(matches: 1," in ran("backup", tmp_path / "copy")
        code = re.search(r"code is (\d+)", ran("pair", "--port", urlsplit(table.url).port))[1]
        table.http.post("/api/pair", json={"code": code}, headers={"x-real-ip": "192.0.2.7"}).raise_for_status()
        web = next(one for one in psutil.Process(table.process.pid).children() if "web_main" in str(one.cmdline()))
        web.kill()
        eventually(lambda: table.output.count("dashboard is at") == 2)
        assert (listed(), len(table.get("/api/devices")["devices"])) == ({judged}, 1)
        assert "is in use" in speedref("serve", "--port", 0, *data).stderr

        assert "comes back" in ran("restore", tmp_path / "foreign", "--dry-run")
        assert listed() == {judged}
        ran("restore", tmp_path / "foreign", "--keep-newer")
        assert listed() == {judged, foreign.id}
        shutil.rmtree(tmp_path / "foreign")
        ran("restore", "--discard-newer", re.search(r"\d+-elsewhere", ran("restore", "--list"))[0])
        assert listed() == {judged}
    assert "Traceback" not in table.output
