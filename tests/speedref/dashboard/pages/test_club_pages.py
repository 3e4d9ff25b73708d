"""Roles and the queue in Chromium, on phones, over a table whose cards the test lays."""

import pytest

from speedref.dashboard.app import create_app
from speedref.protocol.match_setup import Setup
from speedref.protocol.orders import NewMatch, Undo
from tests.conftest import DESKTOP, PHONE
from tests.helpers.evening import QueuedTable
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.serving import client_of, eventually, served

pytestmark = pytest.mark.full
ELSEWHERE = {"extra_http_headers": {"X-Forwarded-For": "192.168.1.20"}}
"""As a proxy would say it, which makes a browser on this machine count as another device."""


@pytest.fixture
def table(tmp_path):
    with (
        QueuedTable(names={SOUTH: "Ann", NORTH: "Bo"}).joined(tmp_path) as table,
        table.site.queue,
        served(create_app(table.site)) as table.url,
    ):
        yield table


@pytest.fixture
def phone(table, visit):
    def paired(role, path="/"):
        page = visit(f"{table.url}/pair?then={path}#{table.site.pairing.new_code(role).text}", PHONE, **ELSEWHERE)
        page.wait_for_url(table.url + path)
        return page

    return paired


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def visible(page, selector):
    return page.locator(selector).locator("visible=true").all_inner_texts()


def shows(page, selector, *texts):
    return eventually(lambda: visible(page, selector) == list(texts))


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def was_refused(page, status):
    refusals = [error for error in page.errors if str(status) in error]
    page.errors[:] = [error for error in page.errors if error not in refusals]
    return bool(refusals)


def test_a_watcher_sees_no_controls_until_a_manager_lets_it_play(table, phone):
    table.deals().lands("7H", SOUTH)
    guest = phone("watch")
    guest.locator(".calls button:has(.legal)").tap()
    assert visible(guest, "dialog button") == ["✕"]
    button(guest, "Close").tap()
    assert (visible(guest, ".controls > *"), visible(guest, ".pad")) == (["More"], [])
    assert not {"Play", "Devices"} & set(visible(guest, "nav a"))
    guest.keyboard.press("a")
    button(guest, "More").tap()
    assert visible(guest, "dialog :is(button, select)") == ["✕"]
    guest.get_by_role("dialog").get_by_role("link", name="Set-up").tap()
    guest.get_by_role("heading", name="Set-up").wait_for()
    assert shows(guest, "main :is(button, select, input:enabled)", "Report the latest deal", "Report the deal before")
    guest.get_by_role("link", name="Live").tap()
    guest.locator(".seat").first.wait_for()

    owner = phone("manage", "/devices")
    owner.get_by_label("Role of").first.select_option("play")
    button(guest, "Pause").tap()
    eventually(lambda: table.board.paused)
    assert ({"Play", "Devices"} & set(visible(guest, "nav a")), fits(owner), fits(guest)) == ({"Play"}, True, True)


def test_a_page_that_needs_more_says_so_and_a_scanned_code_gives_it(table, phone):
    guest = phone("watch", "/new")
    for name in ("play", "check", "video", "camera", "projector", "devices"):
        guest.goto(f"{table.url}/{name}")
        guest.get_by_text("This device is paired to watch").wait_for()
    guest.goto(f"{table.url}/new#{table.site.pairing.scan_code().text}")
    guest.get_by_role("heading", name="New match").wait_for()
    [device] = table.site.pairing.devices.all()
    table.site.pairing.set_role(device.id, "watch")
    guest.get_by_role("link", name="Type a code").tap()
    guest.get_by_label("Code").fill(table.site.pairing.new_code("play").text)
    button(guest, "Pair").tap()
    guest.get_by_role("heading", name="New match").wait_for()


def test_a_code_is_for_the_chosen_role_and_leaves_the_page_once_it_no_longer_works(table, visit):
    owner = visit(f"{table.url}/devices", PHONE)
    owner.clock.install()
    owner.reload()
    owner.get_by_role("radio", name="Play").check()
    button(owner, "Pair a device").tap()
    code = owner.locator(".code").inner_text()
    assert fits(owner)
    paired = client_of(table.site, "192.0.2.7").post("/api/pair", json={"code": code, "name": "Tablet"})
    owner.get_by_text("Tablet is paired.").wait_for()
    assert (paired.json()["role"], owner.get_by_label("Role of Tablet").input_value()) == ("play", "play")
    for spoil, said in (
        (table.site.pairing.new_code, "no longer works"),
        (lambda: owner.clock.fast_forward("05:01"), "has run out"),
    ):
        button(owner, "Pair a device").tap()
        owner.locator(".code").wait_for()
        spoil()
        owner.get_by_text(f"That code {said}.").wait_for()
        assert owner.locator(".code").count() == 0

    late = visit(f"{table.url}/pair#{code.replace(' ', '')}", PHONE, **ELSEWHERE)
    late.get_by_role("alert").wait_for()
    assert (late.get_by_label("Code").input_value(), "#" in late.url, was_refused(late, 403)) == ("", False, True)


def test_people_join_from_their_phones_and_the_screens_say_who_is_up(table, phone, visit):
    host, guest = phone("play", "/queue"), phone("watch", "/queue")
    live, overlay = visit(table.url, PHONE), visit(f"{table.url}/scoreboard", DESKTOP)
    button(host, "Switch on").tap()
    for page, name in ((host, "Di"), (guest, "<b>Cy</b>")):
        page.get_by_label("Name").fill(name)
        button(page, "Join").tap()
        page.locator(".waiting").get_by_text(name).wait_for()
    assert visible(guest, "main button") == ["Leave"]
    button(host, "<b>Cy</b> earlier").tap()
    assert shows(guest, ".waiting .who", "<b>Cy</b>", "Di")
    table.deals()
    assert shows(live, ".news .queue-strip bdi", "<b>Cy</b>", "Di")

    table.is_won_by("Ann")
    for page, strip in ((live, ".victory .queue-strip"), (overlay, ".queue-strip")):
        assert shows(page, f"{strip} bdi", "Ann", "<b>Cy</b>", "Di", "Bo")
        assert "North seat" in page.locator(f"{strip} .sits").last.inner_text()
    assert (visible(live, ".totals bdi"), visible(live, ".rematch")) == (["Ann", "Bo"], [])
    table.ask(Undo())
    assert shows(guest, ".seated .who", "Ann", "Bo")
    table.is_won_by("Bo")
    host.goto(f"{table.url}/new")
    assert host.get_by_label("South's name").input_value() == "<b>Cy</b>"
    table.deals()
    assert shows(live, ".seat h2", "<b>Cy</b>", "Bo")
    button(guest, "Leave").tap()
    guest.get_by_text("Leaves after this match").wait_for()
    assert guest.get_by_label("Name").input_value() == "<b>Cy</b>"


@pytest.mark.parametrize("seats", [2, 4])
def test_a_win_and_who_is_up_fit_on_one_screen(table, visit, seats):
    table.ask(NewMatch(Setup(players=seats, names={SOUTH: "Ann"}, best_of=1)))
    table.queues(*(letter * 40 for letter in "WMQOGDHN")).deals()
    pages = [visit(table.url, size) for size in (PHONE, PHONE[::-1], DESKTOP)]
    for page in pages:
        page.locator(".seat").first.wait_for()
    table.is_won_by("Ann")
    boxes = "parts.map((one) => one.getBoundingClientRect())"
    on_screen = f"parts => {boxes}.every((box) => box.top >= 0 && box.bottom <= innerHeight)"
    for page in pages:
        page.locator(".victory .up").wait_for()
        eventually(lambda page=page: page.locator(".victory > *").evaluate_all(on_screen), 10)


def test_the_longest_names_fit_and_the_queue_can_be_emptied(table, visit):
    table.queues(*(letter * 40 for letter in "WMQOGD")).deals()
    pages = [visit(table.url + path, PHONE) for path in ("/", "/scoreboard", "/queue")]
    table.is_won_by("Ann")
    for page in pages:
        page.get_by_text("Up now").last.wait_for()
        assert fits(page)
    button(page, f"Remove {'W' * 40}").tap()
    assert shows(page, ".seated .who", "Ann", "M" * 40)
    button(page, "Empty the queue").tap()
    button(page, "Empty it").tap()
    assert shows(page, ".seated .who", "Ann", "Bo")
