import json
import re
from datetime import UTC, datetime

import pytest

from speedref.dashboard.app import create_app
from speedref.matchlog.records import Kind
from tests.conftest import DESKTOP, PHONE
from tests.helpers.logged import ScriptedMatch, store_replay
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import served, site_in

pytestmark = pytest.mark.full
sizes = pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
MARKUP = "<img src=x onerror=alert(1)>WWWWWWWWWWWW"


@pytest.fixture
def log(tmp_path):
    with site_in(tmp_path / "data") as site, served(create_app(site)) as url:
        site.log.url = url
        yield site.log


def press(page, *names):
    """Each button in turn, in the open dialog if there is one."""
    for name in names:
        scope = page.get_by_role("dialog") if page.get_by_role("dialog").count() else page
        scope.get_by_role("button", name=name, exact=True).click()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


@sizes
def test_history_is_browsed_by_player_and_by_the_phones_own_date(log, visit, expect, size):
    page = visit(f"{log.url}/history", size, timezone_id="Pacific/Auckland")
    expect(page.get_by_text("No matches yet")).to_be_visible()
    ScriptedMatch("Left", MARKUP, log, started=datetime(2026, 3, 1, 20, tzinfo=UTC)).deals_to(NORTH, NORTH)
    for _ in range(24):
        ScriptedMatch("Left", "Right", log).flips()
    ScriptedMatch("Left", log=log, kind=Kind.SCREEN, computer=NORTH, level="easy").deals_to(SOUTH)
    page.reload()
    cards = page.locator("a.match")
    expect(cards.first).to_contain_text("Practice · Easy")
    press(page, "Earlier matches")
    expect(cards).to_have_count(26)
    assert fits(page)
    page.get_by_role("combobox", name="Player").select_option(label=MARKUP)
    expect(cards).to_have_count(1)
    page.get_by_label("To", exact=True).fill("2026-03-01")
    expect(page.get_by_text("No match fits")).to_be_visible()
    page.get_by_label("To", exact=True).fill("2026-03-02")
    cards.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Left v {MARKUP}")
    assert fits(page)
    page.go_back()
    expect(cards).to_have_count(1)
    press(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert "2026-03-02 09:00" in download.value.path().read_text()
    page.goto(f"{log.url}/history")
    cards.first.click()
    expect(page.locator(".calls li")).not_to_have_count(0)
    expect(page.locator(".pencil, .mending")).to_have_count(0)
    expect(page.get_by_label("Coaching")).to_contain_text("longest run")


@sizes
def test_a_deal_is_stepped_through_and_played_to_its_end(log, visit, expect, size):
    match = ScriptedMatch("Left", "Right", log).flips().plays("7H", SOUTH).plays("9C", NORTH, 0.1)
    store_replay(log, race := match.replay())
    match.takes_back("9C").plays("6H", NORTH).corrects("6H", seat=SOUTH).plays("5H", SOUTH).deals_to(NORTH)
    page = visit(f"{log.url}/match?id={match.id}", size)
    tops, south = page.locator(".pile .card:last-child"), page.locator(".place[data-seat=south] .figure")
    expect(tops).to_have_text(["8♠\ufe0e♠\ufe0e", "2♦\ufe0e♦\ufe0e"])
    press(page, "Next call")
    page.keyboard.press("ArrowRight")
    expect(tops.first).to_have_accessible_name("9 of clubs")
    expect(page.locator(".caption a")).to_have_attribute("href", f"/replay?match={match.id}&call={race.call}")
    page.keyboard.press("ArrowRight")
    expect(tops.first).to_have_accessible_name("7 of hearts")
    expect(south).to_have_text("2")
    press(page, "Play")
    expect(page.locator(".caption")).to_contain_text("Left wins")
    expect(south).to_have_text("0")
    expect(page.get_by_role("img", name="Cards left against time: Left from 3 to 0, Right from 3 to 3")).to_be_visible()
    expect(page.locator(".corrections")).to_have_count(0)  # The one that it had was the camera's own.
    page.get_by_role("button", name="Deal 2").click()
    expect(page.get_by_role("img", name="Left from 3 to 3, Right from 3 to 0")).to_be_visible()
    assert fits(page)


@sizes
def test_a_match_is_named_merged_exported_deleted_and_imported_again(log, visit, expect, size, tmp_path):
    first, second = ScriptedMatch(log=log).deals_to(SOUTH), ScriptedMatch(log=log).deals_to(SOUTH)
    page = visit(f"{log.url}/match?id={second.id}", size)
    press(page, "Name the players")
    page.get_by_label("South seat").fill("Grandma")
    page.get_by_label("Title").fill("The final")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("The final")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "More", "Merge")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be undone")
    press(page, "Merge")
    expect(page.locator("dialog select:invalid")).to_have_value("")
    page.get_by_label("The other part").select_option(first.id)
    press(page, "Merge")
    expect(page.locator(".contender.winner")).to_have_text("2Grandma ★")
    press(page, "More")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    download.value.save_as(saved := tmp_path / "saved.json")
    assert len(json.loads(saved.read_bytes())["matches"][0]["records"]) == 2
    press(page, "More", "Delete the match", "Cancel")
    assert log.record(first.id) is not None
    press(page, "More", "Delete the match", "Delete")
    expect(page.get_by_text("No matches yet")).to_be_visible()
    saved.write_text(re.sub(r'"started": ?"[^"]*"', '"started": "one day"', saved.read_text()))
    page.locator("input[type=file]").set_input_files(saved)
    expect(page.get_by_role("dialog")).to_contain_text("1 match added.")
    expect(page.locator(".note")).to_contain_text("has no date that can be read")
    expect(page.locator("a.match")).to_contain_text("The final")


def test_a_damaged_match_is_marked_and_can_be_deleted(log, visit, expect):
    ScriptedMatch("Left", "Right", log).deals_to(SOUTH, SOUTH)
    with log.writing() as connection:
        connection.exec_driver_sql("UPDATE matches SET rules = 'x', started = 'x'")
        connection.exec_driver_sql("UPDATE seats SET started = 'x'")
    ScriptedMatch("Left", "Right", log).deals_to(NORTH, NORTH)
    page = visit(f"{log.url}/history", PHONE)
    expect(page.locator(".day h2")).to_have_text(["No date", "Today"])
    expect(page.locator(".match .badge")).to_have_text(["Damaged"])
    page.get_by_text("Damaged").tap()
    expect(page.get_by_text("This match is damaged")).to_be_visible()
    assert "409" in page.errors.pop()
    press(page, "Delete")
    press(page, "Delete")
    expect(page.locator(".day h2")).to_have_text(["Today"])
    page.get_by_role("link", name="Backups").tap()
    expect(page.get_by_role("heading", level=1)).to_have_text("Backups")


@sizes
def test_a_player_is_charted_renamed_merged_and_deleted(log, visit, expect, size):
    page = visit(f"{log.url}/players", size, color_scheme="dark")
    expect(page.get_by_text("No players yet")).to_be_visible()
    ScriptedMatch("Gran", MARKUP, log).deals_to(SOUTH, SOUTH)
    ScriptedMatch("Gran", MARKUP, log).deals_to(NORTH, SOUTH, SOUTH)
    ScriptedMatch("Grandma", MARKUP, log).deals_to(NORTH, NORTH)
    page.reload()
    expect(page.locator("a.player").first).to_contain_text("2 wins · 0 losses")
    assert fits(page)
    page.locator("a.player").first.click()
    expect(page.get_by_role("img", name="Cards a minute in each match: 60, 40").locator("circle")).to_have_count(2)
    expect(page.locator(".rivals li")).to_have_text(f"{MARKUP}2 – 0")  # noqa: RUF001
    assert fits(page)
    press(page, "Rename")
    page.get_by_label("Name", exact=True).fill("grandma")
    press(page, "Rename")
    expect(page.get_by_role("alert")).to_contain_text("already a player called")
    assert "409" in page.errors.pop()
    page.get_by_label("Name", exact=True).fill("Granny")
    press(page, "Rename")
    expect(page.get_by_role("heading", level=1)).to_have_text("Granny")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Merge")
    expect(page.locator("dialog select:invalid")).to_have_value("")
    page.get_by_label("The name to keep").select_option(label="Grandma")
    press(page, "Merge")
    expect(page.locator(".rivals strong")).to_have_text("2 – 1")  # noqa: RUF001
    press(page, "Delete")
    press(page, "Delete")
    expect(page.locator("a.player")).to_have_count(1)
