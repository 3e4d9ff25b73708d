"""Debian's Firefox, driven over WebDriver BiDi. Debian has no geckodriver, and Playwright needs a build of its own."""

import json
import shutil
import subprocess
from contextlib import contextmanager, suppress
from itertools import count

import pytest
from websockets.sync.client import connect

from tests.helpers.serving import PATIENCE_S, eventually

KEYS = {
    "Space": " ",
    "Enter": "\ue007",
    "Escape": "\ue00c",
    "ArrowLeft": "\ue012",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}
"""WebDriver's codes, by Playwright's names."""


class FirefoxTab:
    """`errors` are those of the pages' scripts."""

    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, count(1), []
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._context = self._ask("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        self._ask("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        target, expression = {"context": self._context}, f"JSON.stringify(({expression}) ?? null)"
        answer = self._ask("script.evaluate", expression=expression, target=target, awaitPromise=False)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def click(self, selector, n=0, pointer="mouse"):
        element = f"document.querySelectorAll({selector!r})[{n}]"
        placed = f"({element}?.scrollIntoView({{ block: 'nearest' }}), {element}?.getBoundingClientRect())"
        box = eventually(lambda: self.evaluate(placed))
        move = {"type": "pointerMove", "x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        actions = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self._act({"type": "pointer", "id": pointer, "parameters": {"pointerType": pointer}, "actions": actions})

    def tap(self, selector):
        self.click(selector, pointer="touch")

    def press(self, key):
        """Takes a character, or a name in `KEYS`."""
        actions = [{"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self._act({"type": "key", "id": "keyboard", "actions": actions})

    def resize(self, width, height):
        self._ask("browsingContext.setViewport", context=self._context, viewport={"width": width, "height": height})

    def _act(self, source):
        self._ask("input.performActions", context=self._context, actions=[source])

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": (id := next(self._ids)), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(PATIENCE_S))).get("id") != id:
            if message.get("method") == "log.entryAdded" and message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


@contextmanager
def firefox_tab(profile):
    program = shutil.which("firefox-esr") or pytest.fail("this test needs `firefox-esr`: run `make packages`")
    profile.mkdir()
    (profile / "user.js").write_text('user_pref("media.navigator.streams.fake", true);\n')

    def listening():
        with suppress(FileNotFoundError, ValueError):
            return json.loads((profile / "WebDriverBiDiServer.json").read_text())

    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            address = "ws://{ws_host}:{ws_port}/session".format(**eventually(listening))
            with connect(address, proxy=None, open_timeout=PATIENCE_S) as socket:
                yield FirefoxTab(socket)
        finally:
            process.terminate()
