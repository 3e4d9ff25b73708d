"""A command that is over in a few seconds imports only what it uses."""

import pytest

from tests.helpers.command import speedref_afresh

FOR_A_LIVE_TABLE = {"cryptography", "fastapi", "gpiozero", "pydantic_settings", "speedref.simulator", "sqlalchemy"}


@pytest.mark.full
@pytest.mark.parametrize(
    ("command", "needed", "not_needed"), [("judge", "av", {"PIL"}), ("read", "PIL", {"av", "vision.tracking"})]
)
def test_a_command_leaves_alone_the_slow_imports_of_the_others(monkeypatch, tmp_path, command, needed, not_needed):
    (tmp_path / "notes.txt").write_text("neither a video nor a photograph")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    told = speedref_afresh(command, tmp_path / "notes.txt").stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in told if line.startswith("import time:")}
    assert needed in imported
    assert imported & (FOR_A_LIVE_TABLE | not_needed) == set()
