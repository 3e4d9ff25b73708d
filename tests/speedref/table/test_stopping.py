"""Starting and stopping as a script does, and a web process that freezes."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from unittest.mock import Mock

import httpx
import numpy as np
import psutil
import pytest

from speedref.dashboard.server.table_connection import TableConnection
from speedref.protocol.messages import Flash, Signalled, Status
from speedref.protocol.pipe import TimedSignal
from speedref.settings.sections import Settings
from speedref.table import web_process
from speedref.table.web_process import WebProcess
from tests.helpers.serving import PATIENCE_S, eventually, site_in
from vision.frame import Frame

SPEEDREF = [sys.executable, "-m", "speedref"]


def is_importing(process):
    return any("cv2" in part.path for part in psutil.Process(process.pid).memory_maps())


def has_web_process(process):
    return psutil.Process(process.pid).children()


@pytest.mark.parametrize(
    ("command", "moment", "stop"),
    [
        ("serve", is_importing, signal.SIGINT),
        ("demo", is_importing, signal.SIGTERM),
        ("demo", has_web_process, signal.SIGINT),
    ],
)
def test_a_stop_while_it_starts_is_clean_and_leaves_nothing(tmp_path, command, moment, stop):
    nowhere_else = {name: str(tmp_path) for name in ("TMPDIR", "HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")}
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"} | nowhere_else
    arguments = [*SPEEDREF, command, "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, env=environment, start_new_session=True) as process:
        eventually(lambda: moment(process))
        os.killpg(process.pid, stop)
        assert b"Traceback" not in process.communicate(timeout=PATIENCE_S)[1]
    assert (process.returncode, list(tmp_path.iterdir())) == (0, [])


def fill(pipe):
    os.set_blocking(pipe, False)
    with pytest.raises(BlockingIOError):  # noqa: PT012
        while True:
            os.write(pipe, b".")
    os.set_blocking(pipe, True)


def scoreboard(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/api/table", trust_env=False).json()["scoreboard"]
    except httpx.TransportError:
        return None


@pytest.mark.full
@pytest.mark.parametrize("streams", ["<&- >&- 2>&-", ""], ids=["closed", "never read"])
def test_the_table_does_not_depend_on_its_standard_error(streams):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    unread, written = os.pipe()
    fill(written)
    arguments = ["sh", "-c", f'exec "$@" {streams}', "sh", *SPEEDREF, "demo", "--port", str(port)]
    with subprocess.Popen(arguments, stderr=written) as process:
        try:
            eventually(lambda: (scoreboard(port) or {}).get("lines"))
            process.terminate()
            assert process.wait(PATIENCE_S) == 0
        finally:
            process.kill()
            os.close(unread)
            os.close(written)


def test_a_buzz_that_waited_for_the_web_process_never_reaches_the_pages(tmp_path):
    buzz = [Flash(part="buzzer", start_s=0, length_s=0.5, hz=220)]
    old, called_off = Signalled(signal="illegal", pulses=buzz), Signalled(signal="countdown")
    fresh = Signalled(signal="too-late", pulses=buzz)
    now, published, ended = time.monotonic(), [], threading.Event()
    news = [TimedSignal(old, now - 2), TimedSignal(called_off, now - 2), TimedSignal(fresh, now + PATIENCE_S)]
    with site_in(tmp_path) as site:
        site.hub.publish = published.append
        TableConnection(iter(news), Mock(), threading.Event()).join(site, Mock(), "", 0, on_end=ended.set)
        assert ended.wait(PATIENCE_S)
    assert published == [called_off, fresh]


@pytest.mark.full
def test_a_web_process_that_stays_frozen_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(web_process, "HUNG_S", 0.5)
    settings = Settings(web={"port": 0}, log={"data": str(tmp_path)})
    with WebProcess(settings, print, print) as web:
        eventually(lambda: web.url)
        frozen = web.process
        frozen.send_signal(signal.SIGSTOP)

        def plays_on():
            web.show(Frame(np.zeros((720, 1280, 3), np.uint8), 0.0))
            web.post(Status(table=True, warning=None, can_shut_down=False))
            return web.process not in (frozen, None)

        eventually(plays_on)
    assert frozen.returncode == -signal.SIGKILL
