"""Putting the past right from a phone, by touch, in Chromium."""

from datetime import UTC, datetime, timedelta

import pytest

from referee.rules import Rules
from speedref.dashboard.app import create_app
from speedref.matchlog.wall_clock import WallClock
from tests.conftest import PHONE
from tests.helpers.dashboard import Dashboard, on
from tests.helpers.logged import ScriptedMatch
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import served, site_in

pytestmark = pytest.mark.full
MARKUP = "<img src=x onerror=alert(1)>WWWWWWWWWWWW"
NEVER_SET = datetime(1970, 1, 5, tzinfo=UTC)
PLAIN = "(parts) => parts.map((part) => part.innerText.replace(/\\s+/g, ' ').replaceAll('\\uFE0E', '').trim())"


@pytest.fixture
def home(tmp_path):
    with site_in(tmp_path) as site, served(create_app(site)) as url:
        home = Dashboard(site)
        home.url = url
        yield home


@pytest.fixture
def phone(home, visit):
    """A paired one, which a proxy's header makes count as another device."""

    def paired(path, role="manage", timezone_id="UTC", **options):
        options |= {"extra_http_headers": {"X-Forwarded-For": "192.168.1.20"}, "locale": "en-US"}
        code = home.site.pairing.new_code(role).text
        page = visit(f"{home.url}/pair?then=/history#{code}", PHONE, timezone_id=timezone_id, **options)
        page.wait_for_url(f"{home.url}/history")
        page.goto(home.url + path)
        page.locator("main:not([aria-busy])").wait_for()
        return page

    return paired


def tap(page, *names):
    """Each button in turn, in the open dialog if there is one."""
    for name in names:
        scope = page.get_by_role("dialog") if page.get_by_role("dialog").count() else page.locator("main")
        scope.get_by_role("button", name=name, exact=True).tap()


def texts(page, selector):
    return page.locator(selector).locator("visible=true").evaluate_all(PLAIN)


def pencil(page, call):
    page.get_by_role("button", name=f"Edit {call}").tap()


def foretold(page):
    page.get_by_text("What will change").wait_for()
    assert fits(page)
    return texts(page, "dialog li")


def saves(page):
    tap(page, "Save")
    page.get_by_role("dialog").wait_for(state="detached")


def fits(page):
    boxes = "[document.documentElement, ...document.querySelectorAll('dialog')]"
    return page.evaluate(f"{boxes}.every((box) => box.scrollWidth <= Math.min(box.clientWidth, {PHONE[0]}))")


def axe_faults(page):
    from axe_playwright_python.sync_playwright import Axe

    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    return [f"{node['target']}: {node['failureSummary']}" for fault in found for node in fault["nodes"]]


def wins(page, deal, name):
    page.get_by_label(f"Who won deal {deal}?").get_by_role("button", name=name).tap()


def was_refused(page):
    return "409" in page.errors.pop()


def plays(home, match):
    calls = home.detail(match)["deals"][0]["calls"]
    return [(call["card"], call["seat"], call["ruling"]) for call in calls if call["event"] == "play"]


def test_a_misread_card_is_shown_changed_before_it_is_saved_and_can_be_undone(home, phone, expect):
    match = ScriptedMatch("Left", "Right", home.log, rules=Rules(cards_each=9)).flips()
    match.plays("AH", SOUTH).plays("2C", NORTH, after=3, pile=1).plays("7C", NORTH, after=3)
    page, first = phone(f"/match?id={match.id}", reduced_motion="reduce"), plays(home, match)
    pencil(page, "Left A♥")
    tap(page, "Next")
    expect(page.get_by_role("alert")).to_contain_text("Choose another card, player or ruling")
    assert axe_faults(page) == []
    tap(page, "7", "7 of diamonds", "Next")
    shown = foretold(page)
    assert shown[0] == "Left A♥ on 8♠ ✕ Foul Left 7♦ on 8♠ ✓ Good"
    assert shown[1].endswith("Right 7♣ on 7♦ ✕ Foul")
    assert ("Left: fouls 1 → 0" in shown, plays(home, match), axe_faults(page)) == (True, first, [])
    tap(page, "Back", "Right", "Too late", "Next")
    assert "Right 7♦ on 8♠ overruled ◷ Too late" in foretold(page)[0]
    saves(page)
    assert plays(home, match)[0] == ("7D", "north", "too-late")
    expect(page.locator(".calls [aria-current]")).to_contain_text("edited")
    assert texts(page, ".edits li")[0].startswith("Left A♥ on 8♠ ✕ Foul Changed to Right 7♦ ◷ Too late Deal 1")
    assert axe_faults(page) == []
    tap(page, "Deal 1 as first called")
    page.get_by_role("dialog").wait_for()
    assert texts(page, "dialog li")[3] == "0:01 Left A♥ on 8♠ ✕ Foul"
    tap(page, "Close", "Undo")
    assert "Left: fouls 0 → 1" in foretold(page)
    saves(page)
    expect(page.locator(".edits li")).to_contain_text("Undone")
    assert plays(home, match) == first


def test_a_missed_card_is_added_and_an_invented_one_removed(home, phone, expect):
    match = ScriptedMatch("Left", "Right", home.log, rules=Rules(cards_each=3, points=3)).deals_to(SOUTH)
    page = phone(f"/match?id={match.id}")
    page.locator(".calls li", has_text="7♥").first.locator("time").tap()
    tap(page, "Add a card", "Right", "3", "Next")
    expect(page.get_by_role("alert")).to_contain_text("Choose a pile")
    assert texts(page, "[aria-label='On which pile'] button") == ["On 7♥", "On 2♦"]
    tap(page, "On 2 of diamonds", "Next")
    expect(page.get_by_role("alert")).to_contain_text("Choose the card's suit")
    tap(page, "3 of clubs", "Next")
    assert foretold(page)[:3] == [
        "Right 3♣ on 2♦ ✓ Good",
        "Match winner Left → Unfinished",
        "Score 3\N{EN DASH}0 → 2\N{EN DASH}0",
    ]
    saves(page)
    assert [card for card, *_ in plays(home, match)] == ["7H", "3C", "6H", "5H"]
    pencil(page, "Right 3♣")
    tap(page, "It did not happen")
    assert foretold(page)[0] == "Right 3♣ on 2♦ ✓ Good Removed"
    saves(page)
    expect(page.locator(".contender .figure")).to_have_text(["3", "0"])
    page.locator("#toasts").get_by_role("button", name="Undo").tap()
    expect(page.locator(".contender .figure")).to_have_text(["2", "0"])


def test_another_winner_and_another_date_move_the_ratings_and_the_history(home, phone, expect):
    match = ScriptedMatch("Left", MARKUP, home.log, started=on(2)).deals_to(SOUTH, NORTH, SOUTH)
    other = ScriptedMatch(log=home.log, started=on(1)).flips()
    page = phone(f"/match?id={match.id}&deal=3", timezone_id="Pacific/Auckland")
    high, low = home.ratings()["Left"], home.ratings()[MARKUP]
    steps = [f"Rating {high} +{high - 1000}", f"Rating {low} \N{MINUS SIGN}{1000 - low}"]
    assert texts(page, ".rating") == steps
    tap(page, "Set the result", MARKUP)
    page.get_by_label("Left: cards left").fill("2")
    assert fits(page)
    tap(page, "Next")
    assert {f"Match winner Left → {MARKUP}", f"Left: rating {high} → {low}"} <= set(foretold(page))
    saves(page)
    assert (texts(page, ".rating"), fits(page)) == (steps[::-1], True)
    assert home.detail(match)["deals"][2]["calls"][-1]["cards_left"] == {"south": 2, "north": 0}
    tap(page, "More", "Date")
    expect(page.get_by_label("When it began")).to_have_value("2026-03-03T09:00")
    page.get_by_label("When it began").fill("2026-03-01T09:30")
    tap(page, "Next")
    assert foretold(page) == ["Played Mar 3, 2026, 9:00 AM → Mar 1, 2026, 9:30 AM"]
    saves(page)
    assert (home.detail(match)["match"]["started"], home.listed()) == ("2026-02-28T20:30:00Z", [other.id, match.id])


def test_a_page_that_was_opened_before_two_players_were_merged_cannot_undo_that(home, phone, expect):
    match = ScriptedMatch("Gran", "Right", home.log).deals_to(SOUTH, SOUTH)
    ScriptedMatch("Grandma", "", home.log).flips()
    page = phone(f"/match?id={match.id}")
    tap(page, "Set the result", "Nobody", "Next")
    foretold(page)
    home.http.post(f"/api/players/{home.player('Gran')['id']}/merge", json={"into": home.player("Grandma")["id"]})
    merged = home.exported()
    tap(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("This match has changed since the page was opened")
    assert was_refused(page)
    tap(page, "Close", "More", "Rename")
    page.get_by_label("Title").fill("The final")
    tap(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("This match has changed since the page was opened")
    assert (was_refused(page), home.exported()) == (True, merged)
    tap(page, "Reload")
    expect(page.get_by_role("heading", level=1)).to_have_text("Grandma v Right")


def test_each_role_sees_only_its_own_controls_and_a_player_can_name_the_seats(home, phone, expect):
    match = ScriptedMatch("Left", "", home.log).deals_to(SOUTH)
    home.edits(match, "result", 1, winner="north")
    home.http.patch(f"/api/matches/{match.id}", json={"title": "The final"})
    for role, listing, own in (
        ("watch", ["Export"], ["Export"]),
        ("play", ["Enter a result", "Referee a video", "Export"], ["Rename", "Export"]),
    ):
        page = phone("/history", role)
        assert texts(page, ".actions > *") == listing
        page.locator("a.match").tap()
        page.locator(".edits").wait_for()
        tap(page, "More")
        assert texts(page, ".menu > *, .pencil, .mending button, .edits button") == own
    tap(page, "Rename")
    page.get_by_label("North seat").fill("Right")
    assert page.get_by_label("Title").count() == 0
    saves(page)
    expect(page.locator(".contender .who")).to_have_text(["Left", "Right"])
    assert home.detail(match)["match"]["title"] == "The final"


def test_a_result_with_no_camera_is_entered_listed_and_changed(home, phone, expect):
    page = phone("/history", reduced_motion="reduce")
    page.get_by_role("link", name="Enter a result").tap()
    page.get_by_label("Player 1", exact=True).fill("Ann")
    page.get_by_label("Player 2", exact=True).fill(MARKUP)
    page.get_by_label("When it began").fill("2026-03-01T20:00")
    wins(page, 1, MARKUP)
    page.get_by_label("Ann: cards left").first.fill("4")
    wins(page, 2, "Ann")
    tap(page, "Save the result")
    expect(page.get_by_role("alert")).to_contain_text("Nobody has won the match yet")
    wins(page, 3, "Ann")
    assert (texts(page, ".standing"), fits(page), axe_faults(page)) == (["Ann wins 2\N{EN DASH}1"], True, [])
    wins(page, 2, MARKUP)
    expect(page.get_by_label("Who won deal 3?")).to_be_hidden()
    tap(page, "Save the result")
    page.get_by_text("The deals").wait_for()
    assert texts(page, ".results li > div") == [f"{MARKUP} won Ann had 4 left", f"{MARKUP} won"]
    assert (home.results(), fits(page), axe_faults(page)) == ({"Ann": (0, 1), MARKUP: (1, 0)}, True, [])
    tap(page, "Change deal 2", "Ann", "Next")
    assert not [line for line in foretold(page) if "cards left" in line]
    saves(page)
    expect(page.locator(".contender .figure")).to_have_text(["1", "1"])
    page.goto(f"{home.url}/history")
    expect(page.locator(".day h2")).to_contain_text("March 1")
    assert texts(page, ".match .about") == ["8:00 PM · 2 deals No camera Unfinished"]


def test_three_players_enter_a_match_to_points_with_a_handicap(home, phone, expect):
    page = phone("/result", "play")
    tap(page, "3")
    for n, name in enumerate(("Ann", "Bo", "ann"), 1):
        page.get_by_label(f"Player {n}", exact=True).fill(name)
    page.get_by_label("Format").select_option("points")
    page.get_by_role("spinbutton", name="Points").fill("10")
    page.get_by_text("Cards dealt and handicaps").tap()
    page.get_by_label("Player 2 started with").fill("15")
    wins(page, 1, "Bo")
    for box, left in zip(page.locator(".deal input:enabled").all(), ("7", "5"), strict=True):
        box.fill(left)
    tap(page, "Save the result")
    expect(page.get_by_role("alert")).to_contain_text("seats have the same name")
    assert "422" in page.errors.pop()
    page.get_by_label("Player 3", exact=True).fill("Cy")
    tap(page, "Save the result")
    expect(page.locator(".contender .figure")).to_have_text(["0", "12", "0"])
    assert (home.get("matches")["matches"][0]["handicap"], texts(page, ".rating")) == (True, [])


def test_a_machine_that_never_had_the_time_takes_it_from_a_phone(home, phone, expect):
    home.log.clock = WallClock(lambda: False, lambda: NEVER_SET, lambda: timedelta(hours=1))
    ScriptedMatch(log=home.log, started=NEVER_SET).flips()
    guest, page = phone("/history", "play"), phone("/history")
    expect(guest.locator(".notice")).to_contain_text("thinks that it is Jan 5, 1970")
    assert (texts(guest, ".notice button"), fits(page)) == ([], True)
    page.clock.set_fixed_time(on(1))
    tap(page, "Use this device's time")
    expect(page.locator(".day h2")).to_have_text("Today")
    assert (texts(page, ".notice"), home.get("matches")["matches"][0]["started"]) == ([], "2026-03-01T20:00:00Z")
    guest.reload()
    guest.locator("a.match").wait_for()
    assert texts(guest, ".notice") == []


def test_a_clock_that_nobody_set_brings_no_notice_while_the_phones_agrees(home, phone):
    home.log.clock = WallClock(lambda: False, lambda: on(1))
    page = phone("/history")
    for ahead, notices in ((timedelta(minutes=1), 0), (timedelta(minutes=3), 1), (timedelta(minutes=-3), 1)):
        page.clock.set_fixed_time(on(1) + ahead)
        page.reload()
        page.get_by_text("No matches yet").wait_for()
        assert page.locator(".notice").count() == notices
