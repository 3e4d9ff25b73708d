"""Fingers on a phone of 360 px, the keys, and what a device needs to stay awake and be heard."""

import re
import shutil

import pytest

from speedref.dashboard.app import STATIC
from speedref.protocol.orders import AwardDeal, Controls, NewMatch, PressPad
from speedref.protocol.scene import Phase, Recalibrate, Scene, StillShown
from tests import CHECKOUT
from tests.conftest import PHONE, QUIET
from tests.helpers.browsers.fingers import finger_at, middle_of
from tests.helpers.scripted import NORTH, SOUTH
from tests.helpers.served_table import served_table
from tests.helpers.serving import eventually

full = pytest.mark.full
PHONE_WINDOW_PX = 640
"""The height that a phone's browser leaves to the page."""


@pytest.fixture
def table(tmp_path):
    with served_table(tmp_path, names={SOUTH: "Grandma Josephine", NORTH: "Christopher-John"}) as table:
        table.flips("8S", "2D").lands("7H", SOUTH)
        table.orders = []
        table.ask = lambda order: order == StillShown() or table.orders.append(order)
        yield table


@pytest.fixture
def projector(table):
    table.post(table.board.model_copy(update={"practice": True}))
    table.post(Scene(phase=Phase.READY, on_table=False))
    return table


def orders(table, count):
    eventually(lambda: len(table.orders) >= count)
    return [(order.pad, order.seat) if isinstance(order, PressPad) else order for order in table.orders]


@full
def test_a_finger_that_starts_on_a_pad_scrolls_and_one_that_taps_or_stays_presses(table, visit):
    page = visit(table.url, PHONE)
    slap, stuck = (page.get_by_role("button", name=f"{pad}, south") for pad in ("Slap", "Stuck"))
    slap.wait_for()
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)  # However slow the machine, the scroll is prompt.
    with finger_at(page, *middle_of(slap)) as slide:
        slide(0, -100)
        eventually(lambda: page.evaluate("scrollY") > 0)
    page.clock.run_for(1000)
    stuck.tap()
    assert orders(table, 1) == [("stall", SOUTH)]
    with finger_at(page, *middle_of(slap)):
        page.clock.run_for(1000)
        orders(table, 2)
    page.get_by_role("button", name="Mute").tap()
    assert orders(table, 3) == [("stall", SOUTH), ("slap", SOUTH), Controls(muted=True)]


@full
def test_space_slaps_after_a_click_on_any_control_and_presses_one_that_was_reached_by_tab(table, visit):
    page = visit(table.url)
    page.get_by_role("button", name="Mute").click()
    orders(table, 1)
    page.keyboard.press("Space")
    assert orders(table, 2) == [Controls(muted=True), ("slap", None)]
    page.get_by_role("button", name="More").click()
    page.keyboard.press("Escape")
    page.keyboard.press("Space")
    assert orders(table, 3)[2:] == [("slap", None)]
    for key in ("Shift+Tab", "Shift+Tab", "Space"):
        page.keyboard.press(key)
    assert orders(table, 4)[3:] == [Controls(muted=True)]


@full
def test_a_phones_first_screen_has_whole_names_and_the_latest_call(table, visit):
    page = visit(table.url, PHONE)
    page.set_viewport_size({"width": PHONE[0], "height": PHONE_WINDOW_PX})
    call = page.locator("li[data-event=play]").first.bounding_box()
    whole = "(name) => name.scrollWidth <= name.clientWidth && name.scrollHeight <= name.clientHeight + 4"
    assert [name.evaluate(whole) for name in page.locator(".seat h2").all()] == [True, True]
    assert call["y"] + call["height"] <= PHONE_WINDOW_PX


@full
def test_rematch_asks_until_the_match_is_won(table, visit):
    page = visit(f"{table.url}/new")
    page.get_by_text("The match in play ends").wait_for()
    rematch = page.get_by_role("button", name="Rematch, same as before")
    rematch.click()
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    assert table.orders == []
    for _ in range(2):
        table.asks(AwardDeal(seat=SOUTH))
        if not table.board.champion:
            table.clears()
            table.flips("5S", "KD")
    rematch.click()
    assert [type(order) for order in orders(table, 1)] == [NewMatch]


@full
def test_the_projectors_hidden_toolbar_only_appears_at_the_first_tap_and_a_tapped_pad_takes_no_key(projector, visit):
    page = visit(f"{projector.url}/projector", PHONE)
    page.get_by_role("button", name="Slap").wait_for()
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
    place = middle_of(page.get_by_role("button", name="Recalibrate"))
    with finger_at(page, *place):
        page.wait_for_timeout(100)
    page.locator("main.pointing").wait_for()
    page.get_by_role("button", name="Slap").tap()
    assert orders(projector, 1) == [("slap", None)]
    page.keyboard.press("Space")
    assert orders(projector, 2)[1:] == [("stall", None)]
    page.touchscreen.tap(*place)
    assert orders(projector, 3)[2:] == [Recalibrate()]


@full
def test_the_corners_open_where_they_were_saved_and_a_finger_moves_one(projector, visit):
    saved = ((0.2, 0.3), (0.7, 0.25), (0.9, 0.8), (-0.05, 0.7))
    projector.post(Scene(phase=Phase.READY, corners=saved))
    page = visit(f"{projector.url}/projector?corners", PHONE)
    ring = page.locator(".corner").first
    ring.wait_for()
    height = page.locator(".picture img").bounding_box()["height"]
    with finger_at(page, *middle_of(ring)) as slide:
        slide(0, height / 5)
    page.get_by_role("button", name="Use these corners").click()
    (order,) = orders(projector, 1)
    assert (order.corners[0], order.corners[1:]) == (pytest.approx((0.2, 0.5), abs=0.02), saved[1:])


@full
def test_the_kiosk_sounds_a_foul_though_nobody_has_touched_it(projector, browser):
    (policy,) = re.findall(r"--autoplay-policy=\S+", (CHECKOUT / "deploy/kiosk.sh").read_text())
    with browser.browser_type.launch(executable_path=shutil.which("chromium"), args=[*QUIET, policy]) as kiosk:
        page = kiosk.new_page()
        page.add_init_script("OscillatorNode.prototype.stop = () => (window.sounded = true)")
        page.goto(f"{projector.url}/projector")
        page.get_by_role("button", name="Slap").wait_for()
        projector.lands("JH", NORTH)
        eventually(lambda: page.evaluate("window.sounded"))


IPHONE = """
navigator.audioSession = { type: "auto" };
Object.defineProperty(Document.prototype, "fullscreenEnabled", { value: undefined });
window.locks = [];
navigator.wakeLock.request = async () => (locks.push({ released: false }), locks.at(-1));
"""
"""As MDN describes it. A browser lets go of a wake lock whenever the page is hidden."""


@full
def test_an_iphone_stays_awake_sounds_when_silenced_and_is_offered_no_full_screen(projector, visit):
    page = visit("about:blank", PHONE)
    page.add_init_script(IPHONE)
    for name in ("", "check", "play", "projector"):
        page.goto(f"{projector.url}/{name}")
        eventually(lambda: page.evaluate("locks.length") == 1)
        assert page.evaluate("navigator.audioSession.type") == ("auto" if name == "check" else "playback")
    page.evaluate("locks[0].released = true; document.dispatchEvent(new Event('visibilitychange'))")
    eventually(lambda: page.evaluate("locks.length") == 2)
    assert page.locator(".tools button:visible").all_inner_texts() == ["Pause\nP", "Recalibrate\nC"]


@full
def test_without_https_and_so_without_a_wake_lock_a_video_plays_to_keep_the_screen_on(table, visit):
    page = visit("about:blank", PHONE)
    page.add_init_script("delete Navigator.prototype.wakeLock")
    page.goto(table.url)
    playing = "(video) => !video.paused && video.videoWidth > 0"
    eventually(lambda: any(video.evaluate(playing) for video in page.locator("video").all()))


@pytest.mark.parametrize("lacking", [r"color-mix\(", r"\{(?![^}]*-webkit-user-select)[^{}]*user-select"])
def test_no_style_needs_what_safari_16_lacks(lacking):
    assert [sheet.name for sheet in STATIC.rglob("*.css") if re.search(lacking, sheet.read_text())] == []
