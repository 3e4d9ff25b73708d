"""Lessons, drills and personal bests, by touch on a phone and by keyboard, in Chromium and in Firefox."""

from types import SimpleNamespace

import pytest

from referee.cards import Card
from referee.opponent.planner import longest_run
from referee.opponent.positions import view_of
from speedref.dashboard.app import create_app
from tests.conftest import DESKTOP, PHONE
from tests.helpers.browsers.fingers import finger_at, middle_of
from tests.helpers.browsers.firefox import firefox_tab
from tests.helpers.screen_deals import deal_with_a_missed_run
from tests.helpers.serving import eventually, served, site_in

pytestmark = pytest.mark.full
NAME = "<b>Ann & Bo"
ARROWS = ("ArrowLeft", "ArrowRight")


@pytest.fixture
def server(tmp_path):
    with site_in(tmp_path / "data") as site, served(create_app(site)) as url:
        deal = deal_with_a_missed_run(NAME)
        site.log.store(deal.record)
        yield SimpleNamespace(url=url, match=f"{url}/match?id={deal.id}")


class Person:
    """Somebody at a browser, with a finger or a keyboard."""

    def __init__(self, tab, tap, press, *, by_touch):
        self.tab, self._tap, self._press, self._by_touch = tab, tap, press, by_touch

    def texts(self, selector):
        return self.tab.evaluate(f"[...document.querySelectorAll({selector!r})].map((one) => one.textContent)")

    def sees(self, selector, words):
        eventually(lambda: any(words in text for text in self.texts(selector)))

    def cards(self, place):
        found = f"[...document.querySelectorAll('.position-{place}')].map((one) => one.lastChild?.dataset.card ?? null)"
        return self.tab.evaluate(found)

    def chooses(self, label):
        """Works the button or the link that has those words."""
        named = f"(one) => (one.getAttribute('aria-label') ?? one.textContent).includes({label!r})"
        within = "(document.querySelector('dialog') ?? document.querySelector('main'))"
        control = f"[...{within}.querySelectorAll('button, a')].find({named})"
        eventually(lambda: self.tab.evaluate(f"Boolean({control})"))
        self.tab.evaluate("document.querySelector('[data-chosen]')?.removeAttribute('data-chosen')")
        self.tab.evaluate(f"{control}.setAttribute('data-chosen', '')")
        if self._by_touch:
            self._tap("[data-chosen]")
        else:
            self.tab.evaluate(f"{control}.focus()")
            self._press("Enter")

    def plays(self, card, pile=None):
        """Answers with the pile if the page asks which."""
        slot = self.cards("slot").index(card) + 1
        before = self.texts(".raised, .found")
        self._tap(f".position-slot:nth-child({slot})") if self._by_touch else self._press(str(slot))
        if pile is None:
            return
        eventually(lambda: self.texts(".raised, .found") != before or card not in self.cards("slot"))
        if self.texts(".raised"):
            self._tap(f".position-pile:nth-child({pile + 1})") if self._by_touch else self._press(ARROWS[pile])

    def plays_the_longest_run(self):
        self.sees(".position-caption", "ind the run")
        hand, tops = ([Card.parse(card) for card in self.cards(place) if card] for place in ("slot", "pile"))
        for move in longest_run(view_of(hand, tops)):
            self.plays(str(move.card), move.pile)

    def fits_the_screen(self):
        return self.tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture(params=["chromium by touch", "chromium by keys", "firefox by touch", "firefox by keys"])
def person(request, tmp_path):
    by_touch = request.param.endswith("touch")
    size = PHONE if by_touch else DESKTOP
    if request.param.startswith("chromium"):
        page = request.getfixturevalue("visit")("about:blank", size)
        yield Person(page, page.tap, page.keyboard.press, by_touch=by_touch)
        return
    with firefox_tab(tmp_path / "profile") as tab:
        tab.resize(*size)
        yield Person(tab, tab.tap, tab.press, by_touch=by_touch)
        assert tab.errors == []


def learns_the_lesson(person):
    person.sees(".position-caption", "for 1 card. Can you find the run of 3?")
    assert (person.cards("slot")[:4], person.cards("pile")) == (["6H", "4C", "3D", "10S"], ["5S", "7C"])
    person.plays("10S")
    person.sees(".position-caption", "fits neither pile")
    person.plays("6H", pile=0)
    person.sees(".position-caption", "That stops at 1, and 3 can go")
    person.chooses("Next card")
    eventually(lambda: person.cards("pile") == ["4C", "7C"])
    person.chooses("Show my lead")
    person.sees(".position-caption", "the hand stops at 1 card")
    person.chooses("Show the run")
    person.sees(".position-caption", "3 in a row, where yours had 1")
    assert person.cards("pile") == ["3D", "6H"]
    person.chooses("Try again")
    person.plays("6H", pile=1)
    person.plays("4C")
    person.plays("3D")
    person.sees(".position-caption", "That is it: 3 in a row")
    assert person.fits_the_screen()
    person.chooses("Close")
    eventually(lambda: not person.texts("dialog"))


def test_a_missed_run_is_learnt_from_history_and_drilled_and_the_best_is_on_the_players_page(server, person):
    person.tab.goto(server.match)
    person.chooses("A run of 3")
    learns_the_lesson(person)

    # A script cannot be asked anything while one page gives way to the next, so the link's address is opened.
    person.tab.goto(person.tab.evaluate("document.querySelector('.lesson-group a').href"))
    person.sees("h1", f"Drill for {NAME}")
    person.chooses("Start")
    person.plays("6H", pile=0)
    person.sees(".marks .failed", "\N{MULTIPLICATION X}")
    person.chooses("Next")
    for place in "2345":
        person.sees(".marks [aria-current]", place)
        person.plays_the_longest_run()
    person.sees("h1", "Drill done")
    assert (person.texts(".bests .figure")[0], person.fits_the_screen()) == ("4 of 5", True)

    for address, best in (("/players", "40.0"), ("/player?id=1", "4 of 5")):
        person.tab.goto(server.url + address)
        person.sees("main", best)
        assert "\N{EN DASH}" not in "".join(person.texts(".figure, strong"))
        assert person.fits_the_screen()


def test_a_card_is_dragged_a_lost_answer_loses_no_drill_and_a_better_one_is_a_new_best(server, visit):
    from axe_playwright_python.sync_playwright import Axe

    page = visit(server.match, PHONE, reduced_motion="reduce")
    person = Person(page, page.tap, page.keyboard.press, by_touch=True)

    def is_accessible():
        found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
        assert [(node["target"], node["failureSummary"]) for fault in found for node in fault["nodes"]] == []

    person.chooses("A run of 3")
    is_accessible()
    x, y = middle_of(page.locator(".position-slot").first)
    to_x, to_y = middle_of(page.locator(".position-pile").last)
    with finger_at(page, x, y) as slide:
        slide(to_x - x, to_y - y)
    eventually(lambda: person.cards("pile") == ["5S", "6H"])

    page.goto(f"{server.url}/play")
    page.fill(".lobby [name=name]", NAME)
    page.get_by_role("button", name="Drill missed runs").tap()
    page.wait_for_url("**/drill?*")
    person.chooses("Start")
    page.route("**/api/drills", lambda route: (route.fetch(), route.abort()), times=1)
    for last in [False] * 4 + [True]:
        person.chooses("Show me")
        person.chooses("Finish" if last else "Next")
    person.sees("h1", "not saved yet")
    page.errors.clear()
    person.chooses("Try again")
    person.chooses("Drill again")
    person.plays_the_longest_run()
    person.sees(".marks [aria-current]", "2")
    for last in [False] * 3 + [True]:
        person.sees(".position-caption", "Find the run")
        person.chooses("Show me")
        person.chooses("Finish" if last else "Next")
    person.sees("h1", "A personal best!")
    assert person.texts(".badge") == ["New best"] * 4
    is_accessible()
    page.goto(f"{server.url}/player?id=1")
    person.sees("main", "From 2 drills")
    is_accessible()
