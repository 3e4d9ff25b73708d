"""The standings, a player's page and the club's in Chromium, on a phone and on a television."""

# ruff: noqa: RUF001

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from referee.rules import Rules
from speedref.dashboard.app import create_app
from speedref.dashboard.club.sender import ClubSender
from speedref.dashboard.club.table_scores import OFFLINE_AFTER_S, TableScores
from speedref.matchlog.wall_clock import WallClock
from speedref.settings.sections import ClubSettings
from tests.conftest import PHONE
from tests.helpers.browsers.fingers import finger_at, middle_of
from tests.helpers.dashboard import Dashboard
from tests.helpers.evening import QueuedTable
from tests.helpers.logged import ScriptedMatch
from tests.helpers.screens import Clock
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import Running, eventually, served, site_in

pytestmark = pytest.mark.full
TELEVISION = (1920, 1080)
MARKUP = "<img src=x onerror=alert(1)>WWWWWWWWWWWW"
ELSEWHERE = {"extra_http_headers": {"X-Forwarded-For": "192.168.1.20"}}
NAMES = ".ranking .who"


@pytest.fixture
def table(tmp_path):
    with (
        QueuedTable(names={SOUTH: "Ann", NORTH: "Bo"}).joined(tmp_path / "table") as table,
        table.site.queue,
        served(create_app(table.site)) as table.url,
    ):
        yield table


def beats(site, winner, loser, started=None, reaction_s=1.0):
    match = ScriptedMatch(winner, loser, rules=Rules(cards_each=3, best_of=1), started=started or datetime.now(UTC))
    site.log.store(match.flips().plays("7H", SOUTH, reaction_s).plays("6H", SOUTH).plays("5H", SOUTH).record)


def afternoon():
    """A time zone in which it is, so that no test runs across the end of a night."""
    return {"timezone_id": f"Etc/GMT{datetime.now(UTC).hour - 14:+}"}


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).locator("visible=true").all_inner_texts()]


def shows(page, selector, *wanted):
    return eventually(lambda: texts(page, selector) == list(wanted))


def overflows(page, selector="html"):
    """Across, and down."""
    return page.locator(selector).evaluate("e => [e.scrollWidth > e.clientWidth, e.scrollHeight > e.clientHeight]")


def watcher(visit, site, url, path):
    page = visit(f"{url}/pair?then={path}#{site.pairing.new_code('watch').text}", PHONE, **ELSEWHERE)
    page.wait_for_url(url + path)
    return page


def test_a_phone_finds_the_standings_and_its_night_runs_past_midnight_until_six(tmp_path, visit):
    midnight = datetime(2026, 3, 9, 11, tzinfo=UTC)  # In Auckland.
    now = [midnight + timedelta(hours=1)]
    with site_in(tmp_path, clock=WallClock(system=lambda: now[0])) as site, served(create_app(site)) as url:
        page = visit(f"{url}/players", PHONE, timezone_id="Pacific/Auckland")
        page.clock.install()
        page.get_by_role("link", name="Standings").tap()
        page.get_by_text("No standings yet").wait_for()
        assert overflows(page, "nav:not(.within)") == [False, False]
        for day in range(1, 7):
            beats(site, "Ann", "Bo", midnight - timedelta(days=day))
        before = Dashboard(site).ratings()
        beats(site, "Bo", "Ann", midnight - timedelta(hours=2))
        beats(site, "Bo", MARKUP, midnight + timedelta(minutes=30))
        ann, bo, new = map(Dashboard(site).ratings().get, ("Ann", "Bo", MARKUP))
        page.clock.fast_forward("00:16")
        assert shows(page, NAMES, "Bo", "Ann", MARKUP)
        assert texts(page, ".ranking .record") == ["2–0", "0–1", "0–1"]
        changes = [f"{bo} +{bo - before['Bo']}", f"{ann} −{before['Ann'] - ann}", f"{new}? −{1000 - new}"]
        assert texts(page, ".ranking .rating") == changes
        assert page.get_by_role("img", name=f"Ann's rating: {before['Ann']}, {ann}").is_visible()
        assert not overflows(page)[0]

        page.get_by_role("button", name="All time").tap()
        assert shows(page, ".rivals tbody tr", "Ann 6–1", "Bo 1–6 1–0", f"{MARKUP} 0–1")
        page.reload()
        assert shows(page, "[aria-pressed=true]", "All time")
        page.get_by_role("button", name="Tonight").tap()
        assert shows(page, NAMES, "Bo", "Ann", MARKUP)
        now[0] = midnight + timedelta(hours=6)
        page.clock.fast_forward("00:16")
        page.get_by_text("Nobody has won tonight").wait_for()


def test_a_television_follows_the_table_and_shows_tonight_and_all_time_in_turn(table, visit):
    beats(table.site, "Old", "Older", datetime(2020, 1, 1, tzinfo=UTC))
    page = visit("about:blank", TELEVISION, **afternoon())
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.goto(f"{table.url}/standings")
    page.get_by_role("link", name="Television").click()
    page.wait_for_selector("main.tv")
    table.queues("Cy", "Di").deals()
    table.is_won_by("Bo")
    assert shows(page, ".queue-strip bdi", "Cy", "Bo", "Di", "Ann")
    assert (texts(page, NAMES), texts(page, "nav, button")) == (["Old", "Older"], [])
    page.clock.run_for(1000)
    assert shows(page, NAMES, "Bo", "Ann")
    for title in ("All time", "Tonight"):
        page.clock.run_for(15_000)
        assert shows(page, "h1", f"Standings: {title}")

    page.route("**/api/standings*", lambda route: route.abort())
    page.clock.run_for(15_000)
    page.get_by_text("may be out of date").wait_for()
    assert (texts(page, NAMES), "ERR_FAILED" in page.errors.pop()) == (["Bo", "Ann"], True)
    page.unroute("**/api/standings*")
    page.clock.run_for(15_000)
    assert shows(page, ".notice")


def test_a_whole_club_fits_a_television_in_large_type_and_a_finger_slides_its_records(table, visit):
    names = [f"{number:02}" + "W" * 38 for number in range(22)]
    table.queues(*names[:8]).deals()
    table.is_won_by("Ann")
    pages = [visit(f"{table.url}/standings{how}", TELEVISION, **afternoon()) for how in ("?show=all", "?tv")]
    for playing, listed, least_px in ((names[:10], 12, 36), (names[10:], 20, 28)):
        for winner, loser in pairwise(playing):
            beats(table.site, winner, loser)
        for page in pages:
            page.reload()
            page.get_by_text("Up now").wait_for()
            size = page.locator(NAMES).first.evaluate("e => parseFloat(getComputedStyle(e).fontSize)")
            assert (page.locator(NAMES).count(), size >= least_px) == (listed, True)
            assert overflows(page) == overflows(page, ".rivals") == [False, False]
            ranks, records = (page.locator(f"{part} tr").last.bounding_box() for part in (".ranking", ".rivals"))
            assert ranks["y"] == pytest.approx(records["y"], abs=2)
    assert "4 more players are not shown" in page.locator(".key").inner_text()

    phone = visit(f"{table.url}/standings", PHONE)
    (row := phone.locator(".rivals tr").nth(3)).locator("th").scroll_into_view_if_needed()
    with finger_at(phone, 300, middle_of(row)[1]) as slide:
        slide(-200, 0)
    eventually(lambda: phone.locator(".rivals").evaluate("e => e.scrollLeft") > 100)
    assert not overflows(phone)[0]


WHAT_SHOWS = """(name) => {
  const text = document.createTreeWalker(name, NodeFilter.SHOW_TEXT), range = new Range();
  let seen = "";
  while (text.nextNode()) {
    const node = text.currentNode, edge = node.parentElement.getBoundingClientRect().right;
    const cut = node.parentElement.scrollWidth > node.parentElement.clientWidth;
    const ellipsis = cut ? parseFloat(getComputedStyle(node.parentElement).fontSize) : -1;
    for (let n = 0; n < node.length; n++) {
      range.setStart(node, n), range.setEnd(node, n + 1);
      if (range.getBoundingClientRect().right <= edge - ellipsis) seen += node.data[n];
    }
  }
  return seen;
}"""


def test_long_names_that_begin_alike_are_told_apart_and_a_first_match_is_drawn(table, visit):
    beats(table.site, *(names := [f"Alexandria Montgomery-{ending}" for ending in ("Smith", "Jones")]))
    for size in (PHONE, TELEVISION):
        page = visit(f"{table.url}/standings?show=all", size)
        page.get_by_role("img", name=f"{names[0]}'s rating: 1000, 1").wait_for()
        for part in (NAMES, ".rivals thead bdi"):
            one, other = (name.evaluate(WHAT_SHOWS) for name in page.locator(part).all())
            assert one != other
        assert page.get_by_role("link", name=names[1], exact=True).count() == 1


def test_a_player_has_a_rating_its_chart_and_coaching_and_only_a_manager_can_change_them(table, visit):
    guest = watcher(visit, table.site, table.url, "/players")
    guest.get_by_text("No players yet").wait_for()
    assert texts(guest, "main a") == []
    for day in range(10):
        beats(table.site, "Cy", MARKUP, datetime(2026, 3, 1 + day, tzinfo=UTC), reaction_s=2.0 if day < 5 else 1.0)
    entered = {"setup": {"names": {"south": "Cy", "north": "Di"}, "best_of": 1}, "deals": [{"winner": "north"}]}
    table.http.post("/api/results", json=entered).raise_for_status()
    ratings = [1000, *(outing["rating"] for outing in Dashboard(table.site).player("Cy")["trend"])]
    guest.reload()
    card = guest.locator("a.player").first
    assert (card.locator(".rating strong").inner_text(), overflows(guest)[0]) == (str(ratings[-1]), False)
    card.tap()
    chart = guest.get_by_role("img", name=f"Rating at the start and after each match: {', '.join(map(str, ratings))}")
    eventually(lambda: chart.locator("circle").count() == 12)
    heights = chart.locator("circle").evaluate_all("dots => dots.map((dot) => dot.cy.baseVal.value)")
    assert sorted(range(12), key=heights.__getitem__) == sorted(range(12), key=ratings.__getitem__, reverse=True)
    assert 0 < min(heights) < max(heights) < chart.bounding_box()["height"]
    assert "Quicker: 1.00 s to answer a card in the last 5 matches" in texts(guest, "[data-measure=reaction_s]")[0]
    assert guest.locator("[data-measure=fouls] rect").count() == 10
    assert (texts(guest, "main button"), overflows(guest)[0]) == ([], False)
    owner = visit(guest.url, PHONE)
    assert shows(owner, "main button", "Rename", "Merge", "Delete")
    owner.locator(".rivals").get_by_role("link", name="Di").tap()
    owner.get_by_text("Coaching starts with").wait_for()


def test_the_club_shows_a_tables_score_as_it_happens(table, visit, tmp_path):
    with Running(tmp_path, "serve") as club:
        page = visit(f"{club.url}/players", PHONE)
        page.get_by_role("link", name="Club").tap()
        page.get_by_text("No tables").wait_for()
        with ClubSender(ClubSettings(url=club.url, table=MARKUP), tmp_path, table.site.log, table.site.hub):
            table.deals().lands("7H", SOUTH)
            assert shows(page, ".club-table tbody tr", "Ann 19 0", "Bo 20 0")
            table.is_won_by("Bo")
            assert shows(page, ".club-table p", "Bo wins the match")
            assert (texts(page, "main h2"), overflows(page)[0]) == ([MARKUP], False)
        page.goto("about:blank")


def test_a_manager_pairs_a_table_from_its_page_and_the_club_sees_it_go_quiet(table, visit, tmp_path):
    beats(table.site, "Ann", "Bo")
    clock = Clock()
    with site_in(tmp_path / "club", tables=TableScores(clock)) as club:
        app = create_app(club)

        async def from_a_table(scope, *messages):
            await app(scope | {"client": ("192.0.2.7", 50000)}, *messages)

        with (
            served(from_a_table) as club_url,
            ClubSender(ClubSettings(url=club_url, table="One"), tmp_path, table.site.log, table.site.hub) as sender,
            served(create_app(replace(table.site, pair_with_club=sender.pair))) as url,
        ):
            owner, guest = visit(f"{url}/club", PHONE), watcher(visit, table.site, url, "/club")
            assert shows(guest, ".link .badge", "Not paired")
            assert (texts(guest, "form"), texts(guest, ".empty"), overflows(owner)[0]) == ([], [], False)
            code = club.pairing.new_code("table").text
            owner.get_by_label("The club's code").fill(code + "1")
            owner.get_by_role("button", name="Pair").tap()
            assert "The club says" in owner.get_by_role("alert").inner_text()
            assert "409" in owner.errors.pop()
            owner.get_by_label("The club's code").fill(f"{code[:3]} {code[3:]}")
            owner.get_by_role("button", name="Pair").tap()
            owner.get_by_text("The club has everything.").wait_for()
            assert (texts(owner, ".link .badge"), texts(owner, "form, .notice")) == (["Connected"], [])
            assert Dashboard(club).results() == {"Ann": (1, 0), "Bo": (0, 1)}
            for page in (owner, guest):
                page.goto("about:blank")

        with served(app) as url:
            page = visit(f"{url}/club", PHONE)
            assert shows(page, ".club-table .spread", "One")
            clock.now += OFFLINE_AFTER_S
            club.hub.publish(club.tables.now())
            assert shows(page, ".club-table .spread", "One Gone quiet")
            page.goto("about:blank")
