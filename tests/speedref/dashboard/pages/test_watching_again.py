"""A deal's film beside its calls, the pictures, and Calls to check: by touch at 360 px, and by keyboard."""

from types import SimpleNamespace

import av
import pytest

from referee.deal.inputs import Award, Doubt
from referee.rules import Rules
from speedref.protocol.orders import AwardDeal
from tests.conftest import PHONE
from tests.helpers.browsers.firefox import firefox_tab
from tests.helpers.films import film_deal, shows
from tests.helpers.logged import ScriptedMatch
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.served_table import served_table
from tests.helpers.serving import eventually

pytestmark = pytest.mark.full
LIKELY_SOUTH = {"seat_probabilities": {SOUTH: 0.7, NORTH: 0.3}}
VIDEO = "document.querySelector('.screen video')"
SETTLED = f"{VIDEO}?.paused && !{VIDEO}.seeking && {VIDEO}.readyState >= 2"
BRIGHTNESS = f"""(() => {{
  const canvas = new OffscreenCanvas(1, 1).getContext('2d');
  canvas.drawImage({VIDEO}, 360, 270, 1, 1, 0, 0, 1, 1);
  return canvas.getImageData(0, 0, 1, 1).data[1];
}})()"""
FITS = "document.documentElement.scrollWidth <= 360"
FRAME_S = 0.2


@pytest.fixture
def table(tmp_path):
    """`past` is a filmed match, in which a card lands every two seconds. The first may not be Ann's."""
    with served_table(tmp_path / "data", cards_each=2, names={SOUTH: "Ann", NORTH: "Ben"}) as table:
        table.past = ScriptedMatch("Ann", "Ben", table.log, rules=Rules(cards_each=3, best_of=1)).flips()
        table.past.plays("7H", SOUTH, 2, **LIKELY_SOUTH).plays("3C", NORTH, 2, pile=1).plays("6H", SOUTH, 2)
        table.past.plays("5H", SOUTH, 2).tell(Award, 1, seat=SOUTH)
        table.starts_at = film_deal(table.log, table.past.id).extent.starts_at
        table.past.url = f"{table.url}/match?id={table.past.id}"
        yield table


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, tmp_path):
    """A phone's screen in each browser, with the few things that both can be asked."""
    if request.param == "chromium":
        page = request.getfixturevalue("visit")("about:blank", PHONE)
        yield SimpleNamespace(goto=page.goto, evaluate=page.evaluate, tap=page.tap, press=page.keyboard.press)
        return
    with firefox_tab(tmp_path / "profile") as tab:
        tab.resize(*PHONE)
        yield tab
        assert tab.errors == []


def text(tab, selector):
    return tab.evaluate(f"document.querySelector({selector!r})?.textContent ?? ''")


def comes_to(tab, script):
    return eventually(lambda: tab.evaluate(f"Boolean({script})"))


def has_picture(tab, within):
    return comes_to(tab, f"document.querySelector('{within} .arrival img')?.naturalWidth")


def test_the_film_follows_taps_and_keys_and_one_tap_settles_a_call(table, tab):
    def stopped_at():
        comes_to(tab, SETTLED)
        return tab.evaluate(f"{VIDEO}.currentTime") + table.starts_at

    def marked():
        return text(tab, ".calls [aria-current] .chip")[:1]

    tab.goto(table.past.url)
    assert (stopped_at(), tab.evaluate(FITS)) == (pytest.approx(-1, abs=0.01), True)
    tab.tap(".calls li:nth-child(6) .pencil")
    has_picture(tab, "dialog")
    assert (stopped_at(), marked()) == (pytest.approx(5, abs=0.01), "6")
    eventually(lambda: shows(tab.evaluate(BRIGHTNESS), 5))
    tab.press("Escape")

    for button, frames in (("On one frame", 1), ("On one frame", 2), ("Back one frame", 1)):
        tab.tap(f"[aria-label='{button}']")
        eventually(lambda frames=frames: stopped_at() == pytest.approx(5 + frames * FRAME_S, abs=0.01))
    tab.press(",")
    eventually(lambda: stopped_at() == pytest.approx(5, abs=0.01))
    assert (marked(), text(tab, ".screen")) == ("3", "0:05.002Ann2Ben")

    tab.evaluate(f"{VIDEO}.addEventListener('seeking', ({{ target }}) => (window.sought = target.currentTime))")
    tab.tap(".calls li:nth-child(4) time")
    eventually(lambda: marked() == "7" and stopped_at() > 2)
    assert tab.evaluate("sought") + table.starts_at == pytest.approx(1, abs=0.3)
    tab.press("ArrowDown")
    eventually(lambda: marked() == "3" and stopped_at() > 4)
    tab.press("Space")
    eventually(lambda: "Ann wins" in text(tab, ".calls [aria-current]") and text(tab, ".screen").endswith("0Ann2Ben"))
    tab.press("s")
    tab.tap(".speed")
    comes_to(tab, f"{VIDEO}.playbackRate === 0.25")

    tab.tap(".star")
    eventually(lambda: [film.starred for film in table.log.films.kept()] == [True])
    has_picture(tab, ".to-check")
    assert text(tab, ".answers") == "That's rightNo, Ben"
    tab.tap(".answers button")
    eventually(lambda: "Checked, and right" in text(tab, ".edits"))
    tab.goto(table.past.url)
    comes_to(tab, "document.querySelector('.star[aria-pressed=true]')")
    assert (text(tab, ".to-check"), "Edited" in text(tab, ".result")) == ("", False)

    table.flips("8S", "2D").lands("7H", SOUTH, **LIKELY_SOUTH)
    table.lands("6H", SOUTH)
    table.asks(AwardDeal(seat=SOUTH))
    film_deal(table.log, table.board.match)
    tab.goto(table.url)
    has_picture(tab, ".to-check")
    tab.tap(".to-check .said")
    has_picture(tab, "dialog")
    tab.press("Escape")
    tab.evaluate("document.querySelector('.answers button').focus()")
    tab.press("Enter")
    comes_to(tab, "document.querySelector('.to-check').hidden")
    assert (table.board.to_check, table.call_on("7H").seat, tab.evaluate(FITS)) == ([], SOUTH, True)


def test_the_page_has_no_fault_for_axe_and_saves_the_deal_as_one_video(table, visit):
    from axe_playwright_python.sync_playwright import Axe

    page = visit(table.past.url, PHONE, color_scheme="dark")
    has_picture(page, ".to-check")
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    assert [node["failureSummary"] for fault in found for node in fault["nodes"]] == []
    with page.expect_download() as download:
        page.get_by_role("button", name="Save this deal").tap()
    assert download.value.suggested_filename.endswith("-deal-1.mp4")
    with av.open(download.value.path()) as saved:
        assert saved.streams.video[0].codec_context.name == "h264"


def test_a_film_that_cannot_be_played_or_is_deleted_gives_way_to_drawn_cards(table, visit, expect):
    page = visit("about:blank", PHONE)
    page.route("**/film.mp4", lambda route: route.fulfill(body=b"no film", content_type="video/mp4"))
    page.goto(table.past.url)
    expect(page.locator(".no-film")).to_contain_text("could not play the film")
    page.get_by_role("button", name="Next call").tap()
    expect(page.locator(".pile .card:last-child").first).to_have_accessible_name("7 of hearts")
    for name in ("More", "Delete the film of deal 1", "Delete"):
        page.get_by_role("button", name=name, exact=True).tap()
    expect(page.locator(".no-film, .film-tools, .arrival")).to_have_count(0)
    assert (table.log.films.kept(), page.locator(".cloth").is_visible()) == ([], True)


def test_an_answer_that_would_change_the_score_is_shown_before_it_is_saved(table, visit, expect):
    match = ScriptedMatch("Ann", "Ben", table.log, rules=Rules(cards_each=3, points=25)).flips()
    match.plays("QC", NORTH, pile=1, doubt=Doubt.NOT_CERTAIN).plays("7H", SOUTH).plays("6H", SOUTH).plays("5H", SOUTH)
    page = visit(f"{table.url}/match?id={match.tell(Award, 1, seat=SOUTH).id}", PHONE)
    expect(page.locator(".to-check .card")).to_have_accessible_name("queen of clubs")
    page.get_by_role("button", name="No such card").tap()
    expect(page.get_by_role("dialog")).to_contain_text("Score 2\N{EN DASH}0 → 3\N{EN DASH}0")
    expect(page.locator(".contender .figure")).to_have_text(["2", "0"])
    page.get_by_role("button", name="Save", exact=True).tap()
    expect(page.locator(".contender .figure")).to_have_text(["3", "0"])
    expect(page.locator(".to-check")).to_have_count(0)


def test_a_double_tap_does_not_answer_the_question_that_takes_the_first_ones_place(table, visit, expect):
    match = ScriptedMatch("Ann", "Ben", table.log, rules=Rules(cards_each=3, best_of=1)).flips()
    match.plays("7H", SOUTH, **LIKELY_SOUTH).plays("6H", SOUTH, **LIKELY_SOUTH).plays("5H", SOUTH)
    page, sent = visit(f"{table.url}/match?id={match.tell(Award, 1, seat=SOUTH).id}", PHONE), []
    page.on("request", lambda request: "/edits?" in request.url and sent.append(request.post_data_json["change"]))
    page.evaluate("() => { window.now = 0; performance.now = () => window.now }")
    agree = page.get_by_role("button", name="That's right")
    agree.first.tap()
    expect(agree).to_have_count(1)
    page.evaluate("window.now = 200")
    page.get_by_role("button", name="No, Ben").tap()
    page.evaluate("window.now = 2000")
    agree.tap()
    expect(page.locator(".to-check")).to_have_count(0)
    assert {change["seat"] for change in sent} == {"south"}


def test_the_page_that_takes_a_video_says_whether_a_film_of_it_is_kept(table, visit, expect):
    page = visit(f"{table.url}/video", PHONE)
    expect(page.locator(".zone")).to_contain_text("film of the table is kept")
    table.log.films.switch(keep=False)
    page.reload()
    expect(page.locator(".zone")).to_contain_text("deleted once it has been judged.")


def test_a_win_leads_to_its_dead_heat_and_to_its_own_deal_with_only_the_players_corrections(table, visit, expect):
    table.flips("8S", "2D").asks(AwardDeal(seat=NORTH))
    table.clears()
    page = visit(table.flips("8S", "2D").url, PHONE)
    page.get_by_role("heading", name="Deal 2").wait_for()
    table.lands("3C", NORTH, pile=1)
    table.rereads("3C", seat=SOUTH)
    table.lands("7H", SOUTH, then=0)
    table.lands("9C", NORTH, tied=True)
    table.asks(AwardDeal(seat=SOUTH))
    page.get_by_role("button", name="1 call to check").tap()
    page.get_by_role("group", name="Who was first?").get_by_role("button", name="Ann").tap()
    expect(page.locator(".to-check")).to_be_hidden()
    assert (table.call_on("7H").ruling, table.call_on("9C").ruling) == ("legal", "too-late")
    page.locator(".banner").get_by_role("link", name="Watch again").tap()
    corrected = page.get_by_role("list", name="Corrected at the table in deal 2")
    expect(corrected).to_contain_text("Too late")
    expect(corrected).not_to_contain_text("3♣")


def test_set_up_leads_to_the_queue_which_then_joins_the_main_bar_and_switches_films_off(table, visit, expect):
    page = visit(table.url, PHONE)
    bar = page.locator(".top nav a:visible:not(.gear)")
    expect(bar).to_have_text(["Live", "Play", "History", "Players"])
    page.request.patch(f"{table.url}/api/queue", data={"on": True})
    expect(bar).to_have_text(["Live", "Queue", "Play", "History", "Players"])
    table.app.state.site.pairing.devices.add("A phone", "watch")
    page.get_by_role("link", name="Set-up").tap()
    expect(bar).to_have_text(["Live", "Queue", "Play", "History", "Players", "Devices"])
    assert page.locator(".top nav").first.evaluate("(bar) => bar.scrollWidth <= bar.clientWidth")
    expect(page.get_by_label("Films", exact=True)).to_contain_text("1 film, 0 starred: 1 MB of")
    page.get_by_label("Letters on the court cards").select_option("german")
    eventually(lambda: table.board.deck == "german")
    page.get_by_label("Keep the film of each deal").press("Space")
    page.get_by_text("No new film is written").wait_for()
    page.get_by_role("button", name="Delete every film").tap()
    page.get_by_role("dialog").get_by_role("button", name="Delete").tap()
    expect(page.get_by_label("Films", exact=True)).to_contain_text("0 films")
    assert (table.log.films.keeping, table.log.films.kept()) == (False, [])
