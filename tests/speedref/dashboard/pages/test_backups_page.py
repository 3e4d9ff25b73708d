"""The pages that keep stored work safe, on a phone: Backups, a result that is saved twice, and a table's club."""

import os

import pytest

from speedref.dashboard.app import create_app
from speedref.dashboard.club.messages import ClubLink
from speedref.matchlog.log import MatchLog
from tests.conftest import PHONE
from tests.helpers.dashboard import Dashboard
from tests.helpers.logged import ScriptedMatch, store_replay
from tests.helpers.scripted import SOUTH
from tests.helpers.serving import Running, eventually, served, site_in

pytestmark = pytest.mark.full
FITS = "document.documentElement.scrollWidth <= 360"


def test_a_lost_log_is_offered_back_and_a_backup_is_made_fetched_restored_and_deleted(tmp_path, visit):
    from axe_playwright_python.sync_playwright import Axe

    def axe_faults():
        return Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]

    def tap(name, within=None):
        (within or page).get_by_role("button", name=name).first.tap()

    def listed():
        return [match["id"] for match in server.get("/api/matches")["matches"]]

    with MatchLog(tmp_path / "data") as log:
        match = ScriptedMatch("Ann", "Bo", log).deals_to(SOUTH, SOUTH)
        store_replay(log, match.replay())
    with Running(tmp_path, "serve") as server:
        eventually(lambda: server.get("/api/backups")["backups"])
    os.truncate(tmp_path / "data/matches.sqlite", 0)

    with Running(tmp_path, "serve") as server:
        assert (server.output.count("was damaged"), "Restore the latest backup" in server.output) == (1, True)
        page = visit(f"{server.url}/history", PHONE)
        page.get_by_text("The match log was damaged").wait_for()
        assert (page.evaluate(FITS), axe_faults()) == (True, [])
        page.get_by_role("link", name="Restore a backup").tap()
        page.get_by_text("The latest backup is of").wait_for()
        assert (page.evaluate(FITS), axe_faults()) == (True, [])
        tap("Restore the latest backup")
        tap("Restore", page.get_by_role("dialog"))
        page.get_by_text("Restored. The history now has 1 match and 1 replay.").wait_for()
        assert (listed(), page.get_by_text("was damaged").count()) == ([match.id], 0)

        tap("Back up now")
        page.get_by_text("Backed up 1 match and 1 replay.").wait_for()
        made = page.locator(".backup", has_text="Made by hand")
        with page.expect_download() as download:
            made.get_by_role("link", name="Download").tap()
        assert download.value.path().read_bytes().startswith(b"SQLite format 3")
        server.http.delete(f"/api/matches/{match.id}").raise_for_status()
        result = {"setup": {"names": {"south": "Cy", "north": "Di"}}, "deals": [{"winner": "south"}] * 2}
        newer = server.http.post("/api/results", json=result).raise_for_status().json()["id"]
        with page.expect_file_chooser() as chooser:
            tap("Restore from a file")
        chooser.value.set_files(download.value.path())
        page.get_by_text("Comes back: Ann 2, Bo 0").wait_for()
        page.get_by_label("Keep what was played and changed since").uncheck()
        page.get_by_text("Goes: Cy 2, Di 0").wait_for()
        assert (listed(), page.evaluate(FITS), axe_faults()) == ([newer], True, [])
        page.get_by_label("Keep what was played and changed since").check()
        tap("Restore", page.get_by_role("dialog"))
        page.get_by_text("Restored.").wait_for()
        assert (listed(), page.evaluate(FITS), axe_faults()) == ([newer, match.id], True, [])
        tap("Delete", made)
        tap("Delete", page.get_by_role("dialog"))
        made.wait_for(state="detached")


def test_a_result_whose_answer_is_lost_is_stored_once_when_save_is_pressed_again(tmp_path, visit):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    with site_in(tmp_path) as site, served(create_app(site)) as url:
        page = visit(f"{url}/result", PHONE)
        for label, name in (("Player 1", "Ann"), ("Player 2", "Bo")):
            page.get_by_label(label, exact=True).first.fill(name)
        for deal in (0, 1):
            page.locator(".deal").nth(deal).get_by_text("Ann").first.tap()
        page.route("**/api/results", lose_the_answer, times=1)
        page.get_by_role("button", name="Save the result").tap()
        page.get_by_text("cannot be reached").wait_for()
        assert ("ERR_FAILED" in page.errors.pop(), Dashboard(site).results()["Ann"]) == (True, (1, 0))
        page.get_by_role("button", name="Save the result").tap()
        page.wait_for_url("**/match?id=*")
        page.get_by_text("Ann").first.wait_for()
        assert Dashboard(site).results() == {"Ann": (1, 0), "Bo": (0, 1)}
        page.goto("about:blank")


def test_a_table_is_asked_for_a_code_only_when_its_pairing_is_lost_and_says_when_the_club_differs(tmp_path, visit):
    def shows(words, **link):
        site.hub.publish(ClubLink(url="http://club.invalid", **link))
        page.get_by_text(words).wait_for()
        return page.get_by_label("The club's code").is_visible(), page.get_by_text("has everything").is_visible()

    with site_in(tmp_path) as site, served(create_app(site)) as url:
        page = visit(f"{url}/club", PHONE)
        assert shows("Not paired", state="unpaired") == (True, False)
        assert shows("Not getting through", state="failing") == (False, False)
        assert shows("2 matches are not the same", state="connected", unsent=0, differing=2) == (False, False)
        assert shows("has everything", state="connected", unsent=0, differing=0) == (False, True)
        page.goto("about:blank")
