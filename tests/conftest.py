import gc
import os
import shutil
import tempfile
from pathlib import Path

import cv2
import pytest

from evaluation.postgres_server import postgres_server
from speedref.matchlog.store import database
from speedref.refereeing.networks import card_networks
from tests.helpers import shortcuts
from tests.helpers.dashboard import Dashboard
from tests.helpers.pictures.film_cache import FilmCache
from tests.helpers.pictures.filming import Shoot
from tests.helpers.serving import site_in

cv2.setNumThreads(1)

SYNCING = database.SYNCING
"""The product's own, before the shortcuts replace it."""
PHONE, DESKTOP = (360, 740), (1366, 800)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def pytest_configure(config):
    """The process that starts a run makes the folder for its films, and xdist's workers inherit its name."""
    if not hasattr(config, "workerinput"):
        os.environ["TEST_FILMS"] = folder = tempfile.mkdtemp(prefix="speedref-films-")
        config.add_cleanup(lambda: shutil.rmtree(folder))
    Shoot.cache = FilmCache(Path(os.environ["TEST_FILMS"]))


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is imported lasts for the whole run, so the garbage collector need never look through it."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)  # At the usual 700, it looks through each test's objects again and again.
        gc.enable()


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """No test reads the developer's settings, writes to their log, or touches a board that is plugged in."""
    home = tmp_path_factory.mktemp("home")
    (home / "settings.toml").write_text(f"[log]\ndata = '{home / 'data'}'\n[serial]\nport = 'off'\n")
    with pytest.MonkeyPatch.context() as patch:
        for variable in [name for name in os.environ if name.startswith("SPEEDREF_")]:
            patch.delenv(variable)
        patch.setenv("SPEEDREF_SETTINGS", str(home / "settings.toml"))
        yield


@pytest.fixture(scope="session", autouse=True)
def _shortcuts():
    with pytest.MonkeyPatch.context() as patch:
        shortcuts.load_each_network_once(patch)
        shortcuts.compile_each_statement_once(patch)
        shortcuts.never_wait_for_the_disk(patch)
        yield


@pytest.fixture
def synced(monkeypatch):
    """The logs that this test opens wait for the disk, as the product's do."""
    monkeypatch.setattr(database, "SYNCING", SYNCING)


@pytest.fixture(scope="session")
def networks():
    return card_networks()


@pytest.fixture(scope="session")
def postgres():
    with postgres_server(durable=False) as server:
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.full)])
def new_database(request):
    """Gives what `MatchLog` takes as its `database`. A test that uses it runs on both kinds."""
    return (lambda: "") if request.param == "sqlite" else request.getfixturevalue("postgres").new_database


@pytest.fixture
def home(tmp_path, new_database):
    with site_in(tmp_path / "home", new_database()) as site:
        yield Dashboard(site)


@pytest.fixture
def away(tmp_path, new_database):
    with site_in(tmp_path / "away", new_database()) as site:
        yield Dashboard(site)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or pytest.fail("the browser tests need `chromium`: run `make packages`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect


@pytest.fixture
def visit(browser):
    """Opens a page in a browser profile of its own. Whatever is left in its `errors` fails the test."""
    pages = []

    def opened(url, size=DESKTOP, **options):
        touch = {"has_touch": True, "is_mobile": True} if size == PHONE else {}
        page = browser.new_context(viewport={"width": size[0], "height": size[1]}, **touch | options).new_page()
        page.set_default_timeout(90_000)
        page.errors = []
        page.on("console", lambda message: message.type == "error" and page.errors.append(message.text))
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        pages.append(page)
        page.goto(url)
        return page

    yield opened
    errors = [error for page in pages for error in page.errors]
    for page in pages:
        page.context.close()
    assert errors == []
