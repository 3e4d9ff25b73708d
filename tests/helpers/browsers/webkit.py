"""Debian's WebKitGTK, which has Safari's engine, driven over WebDriver. It needs a screen, so it gets Xvfb's."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest

from tests.helpers.serving import PATIENCE_S, eventually


class WebKitTab:
    def __init__(self, driver):
        self._driver, self._session = driver, "/session"
        self._session += f"/{self._ask('', capabilities={})['sessionId']}"

    def goto(self, url):
        self._ask("/url", url=url)

    def evaluate(self, expression):
        return self._ask("/execute/sync", script=f"return ({expression})", args=[])

    def _ask(self, path, **body):
        answer = self._driver.post(self._session + path, json=body)
        assert answer.is_success, answer.text
        return answer.json()["value"]


@contextmanager
def _running(command, **options):
    """In a process group of its own, so that the browser goes with its driver."""
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def webkit_tab(home):
    if not (shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        pytest.fail("this test needs `webkit2gtk-driver` and `xvfb`: run `make packages`")
    with _running(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE, text=True) as screen:
        variables = {"DISPLAY": f":{screen.stdout.readline().strip()}", "HOME": str(home), "NO_AT_BRIDGE": "1"}
        variables["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"  # There is no graphics card.
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        with (
            _running(["WebKitWebDriver", f"--port={port}"], env=os.environ | variables, stdout=subprocess.DEVNULL),
            httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=PATIENCE_S) as driver,
        ):

            def answers():
                with suppress(httpx.TransportError):
                    return driver.get("/status").is_success

            eventually(answers)
            yield WebKitTab(driver)
