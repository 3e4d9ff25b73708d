"""Every page in `static/pages`, with something on it: in Firefox and WebKit, and before an accessibility checker."""

import pytest

from speedref.dashboard.app import STATIC
from speedref.dashboard.club.messages import ClubLink, ClubTable, ClubTables, TableScore
from speedref.protocol.scene import Phase, Scene
from tests.conftest import DESKTOP, PHONE
from tests.helpers.browsers.firefox import firefox_tab
from tests.helpers.browsers.webkit import webkit_tab
from tests.helpers.logged import ScriptedMatch
from tests.helpers.screens import TABLE, fitting, furnish
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.served_table import race, served_table
from tests.helpers.serving import eventually, served

pytestmark = pytest.mark.full
AXE = {"resultTypes": ["violations"], "preload": False}
"""Preloading adds inline styles, which the pages' security policy refuses."""
SHOWN = "document.querySelector('main:not([aria-busy]) > *') !== null"


@pytest.fixture
def table(tmp_path):
    with served_table(tmp_path, names={SOUTH: "Ann", NORTH: "Ben"}) as table:
        table.past = ScriptedMatch("Ann", "Ben", table.log).deals_to(SOUTH, NORTH, SOUTH)
        race(table)
        table.lands("JH", SOUTH, pile=1)
        table.post(Scene(phase=Phase.READY))
        score = TableScore.model_validate(table.board, from_attributes=True)
        table.hub.publish(ClubTables(tables=[ClubTable(name=f"Table {n}", online=n == 1, score=score) for n in (1, 2)]))
        table.hub.publish(ClubLink(url="http://club.invalid", state="unpaired", problem="this table is not paired"))
        table.ask = lambda order: None  # It would refuse those of the projector page.

        async def from_a_phone(scope, *messages):
            await table.app(scope | {"client": ("192.0.2.7", 50000)}, *messages)

        with served(from_a_phone) as table.unpaired_url:
            yield table


def addresses(table):
    """The pairing page shows only to a device that is not paired."""
    queries = {
        "match": f"?id={table.past.id}",
        "player": "?id=1",
        "replay": f"?match={table.board.match}&call={table.call_on('9C').id}",
    }
    names = sorted(script.stem for script in (STATIC / "pages").glob("*.js"))
    pages = [f"{table.unpaired_url if name == 'pair' else table.url}/{name}{queries.get(name, '')}" for name in names]
    return [*pages, f"{table.url}/projector?corners", f"{table.url}/standings?tv"]


@pytest.mark.parametrize(("scheme", "size"), [("light", DESKTOP), ("dark", PHONE)], ids=["light", "dark"])
def test_axe_finds_no_fault(table, visit, scheme, size):
    from axe_playwright_python.sync_playwright import Axe

    page, axe, faults = visit("about:blank", size, color_scheme=scheme, reduced_motion="reduce"), Axe(), []

    def check(where):
        for fault in axe.run(page, options=AXE).response["violations"]:
            faults.extend(f"{where} {node['target']}: {node['failureSummary']}" for node in fault["nodes"])

    for address in addresses(table):
        page.goto(address)
        eventually(lambda: page.evaluate(SHOWN))
        check(address)
    page.goto(table.url)
    for opener in (page.get_by_role("button", name="More"), page.locator(".calls button").first):
        opener.click()
        check("a dialog")
        page.keyboard.press("Escape")
    page.goto(f"{table.url}/play")
    page.click(".lobby button.primary")
    page.wait_for_selector(".count")
    check("a deal on screen")
    page.goto(f"{table.url}/static/missing.html")
    check("a missing page")
    assert faults == [], "\n".join(faults)


def test_firefox_opens_them_with_no_error_and_plays_a_card(table, tmp_path):
    clock = furnish(table.app)
    with firefox_tab(tmp_path / "profile") as tab:
        for address in addresses(table):
            tab.goto(address)
            eventually(lambda: tab.evaluate(SHOWN))
            assert "could not be shown" not in tab.evaluate("document.body.innerText"), address
        tab.goto(f"{table.url}/play")
        eventually(lambda: tab.evaluate("document.querySelector('.lobby :focus') !== null"))
        tab.click(".lobby button.primary")
        eventually(lambda: tab.evaluate("document.querySelector('.stage').dataset.cover === ''"))
        clock.now += 3.0
        (card, _), *_ = eventually(lambda: fitting(*tab.evaluate(f"({TABLE})()")))
        tab.click(".slot", tab.evaluate(f"({TABLE})()")[0].index(card))
        eventually(lambda: tab.evaluate("document.querySelector('.you .stock').innerText") == "14")
        assert (card in tab.evaluate(f"({TABLE})()")[1], tab.errors) == (True, [])


def test_webkit_opens_them_and_follows_the_table(table, tmp_path):
    with webkit_tab(tmp_path) as tab:
        for address in addresses(table):
            tab.goto(address)
            eventually(lambda: tab.evaluate(SHOWN))
            assert "could not be shown" not in tab.evaluate("document.body.innerText"), address
        tab.goto(table.url)
        eventually(lambda: tab.evaluate("document.querySelectorAll('.calls button').length"))
