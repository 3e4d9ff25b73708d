"""The dashboard in this process, and the real command in another."""

import os
import re
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import httpx
import uvicorn
from anyio.from_thread import start_blocking_portal
from fastapi.testclient import TestClient

from speedref.dashboard.access.pairing import Pairing
from speedref.dashboard.app import create_app
from speedref.dashboard.hub import Hub
from speedref.dashboard.server.network import listening
from speedref.dashboard.server.ports import Ports
from speedref.dashboard.site import Site
from speedref.dashboard.uploads import Uploads
from speedref.dashboard.winner_stays.live_queue import LiveQueue
from speedref.matchlog.log import MatchLog
from speedref.matchlog.store.database import FILE_NAME
from speedref.matchlog.writer import LogWriter
from speedref.settings.sections import LogSettings, WebSettings

PATIENCE_S = 90
_ROUTERS = {}
_LOOPS = {}
"""The event loop of each open site, by its log. Without one, a test client starts a loop for every request."""


def eventually(check, patience_s=PATIENCE_S):
    """Polls until `check` gives something true, and returns that."""
    deadline = time.monotonic() + patience_s
    while not (result := check()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.02)
    return result


@cache
def _empty_log():
    """The file that a first start makes. Migrating one up from nothing takes longer than most tests do."""
    with TemporaryDirectory() as folder:
        with MatchLog(Path(folder)):
            pass
        return (Path(folder) / FILE_NAME).read_bytes()


def _begin_log(folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FILE_NAME).write_bytes(_empty_log())
    with closing(sqlite3.connect(folder / FILE_NAME)) as log, log:
        log.execute("PRAGMA synchronous = OFF")
        log.execute("UPDATE about SET id = ?", [uuid4().hex])  # No two logs have the same.


def app_of(site):
    """As `create_app`, but all the apps share one router, since FastAPI is slow to prepare one. It holds no state."""
    app = create_app(site)
    app.router = _ROUTERS.setdefault("first", app.router)
    return app


@contextmanager
def _loop_for(log):
    with start_blocking_portal() as portal, ExitStack() as closing_down:
        _LOOPS[log] = portal, closing_down
        closing_down.callback(_LOOPS.pop, log)
        yield


@contextmanager
def site_in(folder, database="", clock=None, **parts):
    if not (database or any(folder.glob("*"))):
        _begin_log(folder)
    with (
        MatchLog(folder, database=database, clock=clock) as log,
        LogWriter(log) as log_writer,
        Uploads(LogSettings(data=str(folder), database=database)) as uploads,
        Ports(WebSettings(port=0), folder) as ports,
        _loop_for(log),
    ):
        parts = {"pairing": Pairing(folder), "ports": ports, "hub": Hub()} | parts
        queue = LiveQueue(folder, parts["hub"], getattr(parts.get("table"), "ask", None))
        yield Site(log=log, log_writer=log_writer, uploads=uploads, queue=queue, **parts)


def client_of(site, address="127.0.0.1"):
    """Calls the app without a socket, as a client at that address."""
    client = TestClient(app_of(site), "http://localhost", client=(address, 50000), headers={"host": "localhost"})
    if site.log in _LOOPS:
        client.portal, closing_down = _LOOPS[site.log]
        closing_down.callback(setattr, client, "portal", None)
    return client


@contextmanager
def served(app):
    """Serves an app from a thread of this process, and yields its URL."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", proxy_headers=False, timeout_graceful_shutdown=1))
    with listening(WebSettings(port=0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        eventually(lambda: server.started)
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join(PATIENCE_S)


class Running:
    """`speedref COMMAND` on a free port, with its log in `folder`. Keywords are environment variables."""

    def __init__(self, folder, *command, program=(sys.executable, "-m", "speedref"), **variables):
        self._output = folder / f"output-{time.monotonic_ns()}.txt"
        arguments = [*program, command[0], "--port", "0", "--data", folder / "data", *map(str, command[1:])]
        with self._output.open("w") as output:
            self.process = subprocess.Popen(
                arguments,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=os.environ | variables,
            )

    @property
    def output(self):
        return self._output.read_text()

    def get(self, path):
        """The JSON, or None while the server is away."""
        try:
            return self.http.get(path).raise_for_status().json()
        except httpx.TransportError:
            return None

    def __enter__(self):
        eventually(lambda: "dashboard is at" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        self.url = re.search(r"dashboard is at (http://[^/]+)", self.output)[1]
        self.http = httpx.Client(base_url=self.url, trust_env=False, timeout=PATIENCE_S)
        eventually(lambda: self.get("/api/health"))
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.terminate()
        try:
            self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()


def paired_client(site, role, address="192.0.2.20"):
    """A device with that role, on another machine. `device` is its id."""
    client, secret = client_of(site, address), site.pairing.devices.add(f"A device to {role}", role)
    client.headers["authorization"] = f"Bearer {secret}"
    client.device = site.pairing.devices.holding(secret).id
    return client
