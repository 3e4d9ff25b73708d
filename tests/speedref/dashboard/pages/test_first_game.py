"""A first evening in Chromium, whose fake camera plays a synthetic deal."""

import shutil

import cv2
import pytest

from referee.deal.calls import Event
from referee.rules import Rules
from speedref.dashboard.server import network
from tests.conftest import PHONE, QUIET
from tests.helpers.command import record
from tests.helpers.pictures.filming import Shoot
from tests.helpers.serving import Running, eventually

pytestmark = pytest.mark.full
SHOOT = Shoot(seed=7, rules=Rules(cards_each=4), card_px=115)
ELSEWHERE = {"X-Forwarded-For": "192.168.1.20"}


@pytest.fixture(scope="module")
def frames():
    return list(SHOOT.frames())


@pytest.fixture
def phone_with(browser, tmp_path, frames):
    """Starts a browser whose camera plays the deal round and round, and which has accepted the certificate."""
    with (film := tmp_path / "deal.y4m").open("wb") as file:
        file.write(b"YUV4MPEG2 W%d H%d F30:1 Ip A1:1 C420jpeg\n" % SHOOT.look.size)
        for frame in frames:
            file.write(b"FRAME\n" + cv2.cvtColor(frame.image, cv2.COLOR_BGR2YUV_I420).tobytes())
    launched = []

    def started(*devices):
        flags = [*QUIET, "--use-fake-ui-for-media-stream", *devices]
        flags += [] if devices else ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
        launched.append(browser.browser_type.launch(executable_path=shutil.which("chromium"), args=flags))
        screen = {"viewport": {"width": PHONE[0], "height": PHONE[1]}, "has_touch": True, "is_mobile": True}
        page = launched[-1].new_context(ignore_https_errors=True, extra_http_headers=ELSEWHERE, **screen).new_page()
        page.set_default_timeout(90_000)
        page.add_init_script("delete window.WebSocket")
        return page

    yield started
    for one in launched:
        one.close()
    film.unlink()


def scanned(laptop):
    link = laptop.locator("img[data-link]").get_attribute("data-link")
    return f"https://localhost:{link.rpartition(':')[2]}"  # This machine may have no other address.


def won_deals(table):
    matches = [table.get(f"/api/matches/{match['id']}") for match in table.get("/api/matches")["matches"]]
    return [deal for match in matches for deal in match["deals"] if deal["winner"]]


def plays(calls):
    return [
        (call["card"][:-1], call["seat"], call["ruling"]) for call in calls if call["event"] == "play" and call["card"]
    ]


def test_scan_the_code_play_a_deal_lose_the_network_and_check_the_table(tmp_path, visit, phone_with):
    truth = [(str(play.card)[:-1], play.seat, play.ruling) for play in SHOOT.true(Event.PLAY)]
    with Running(tmp_path, "run", "--camera", "phone", "--cards-each", 4) as table:
        laptop, phone = visit(table.url), phone_with()
        phone.goto(scanned(laptop))
        phone.get_by_text("This is the camera").wait_for()
        laptop.locator(".picture[data-filmed]").wait_for()
        assert [len(table.get("/api/devices")["devices"]), laptop.locator(".wanted").is_visible()] == [1, False]
        laptop.goto(f"{table.url}/history")  # Two cores are few for a phone, a table and a Live page.
        eventually(lambda: table.get("/api/table")["sight"]["sharp_part"])  # The piles have been found.
        assert phone.evaluate("fetch('/api/matches').then((answer) => answer.status)") == 403  # Phones are not let in.
        eventually(lambda: any(plays(deal["calls"]) == truth for deal in won_deals(table)), 240)

        phone.context.set_offline(True)
        phone.get_by_text("cannot be reached").wait_for()
        eventually(lambda: "unlock it" in str(table.get("/api/table")["sight"]["advice"]))
        phone.context.set_offline(False)
        phone.get_by_text("This is the camera").wait_for()
        eventually(lambda: table.get("/api/table")["sight"]["state"] == "watching")
        entries = [e for m in table.get("/api/export.json")["matches"] for e in m["records"][0]["entries"]]
        assert [call for entry in entries for call in entry.get("calls", ()) if call.get("buzz")] == []

        laptop.goto(f"{table.url}/check")
        table.http.put("/api/table/check", json={"running": True})
        laptop.get_by_text("Every player's arm was seen").or_(laptop.get_by_text("No card was seen")).wait_for()
        assert laptop.locator(".remarks li").count() == 9
        laptop.close()
    assert "Traceback" not in table.output


def test_with_no_camera_the_code_is_shown_and_a_phone_remembers_which_camera_was_chosen(tmp_path, visit, phone_with):
    def label():
        return phone.evaluate("document.querySelector('video').srcObject?.getVideoTracks()[0].label")

    with Running(tmp_path, "run") as table:
        if eventually(lambda: (s := table.get("/api/table")["sight"]) and s["state"] != "opening" and s)["frames"]:
            pytest.skip("this machine has a camera")
        laptop, phone = visit(table.url), phone_with("--use-fake-device-for-media-stream=device-count=3")
        laptop.locator(".wanted").get_by_role("button", name="Use a phone as the camera").click()
        phone.goto(scanned(laptop))
        eventually(lambda: table.get("/api/table")["sight"]["camera"] == "the phone")
        laptop.close()
        phone.get_by_role("button", name="Change camera").tap()
        phone.get_by_text("Looking through each camera").wait_for(state="hidden")
        choices = phone.locator(".cameras button:has(canvas)")
        chosen = choices.last.inner_text()
        assert (choices.count() > 1, chosen != label()) == (True, True)
        choices.last.tap()
        eventually(lambda: label() == chosen)
        phone.reload()
        phone.get_by_text("This is the camera").wait_for()
        assert label() == chosen
        phone.evaluate("() => { Object.defineProperty(MediaStreamTrack.prototype, 'muted', { value: true }); }")
        phone.get_by_text("The phone has paused its camera").wait_for()


def test_a_video_is_dropped_on_the_page_and_ends_on_its_match(tmp_path, visit, frames):
    with Running(tmp_path, "serve") as server:
        page = visit(f"{server.url}/history", PHONE)
        page.get_by_role("link", name="Referee a video").tap()
        page.get_by_label("Cards each").fill("4")
        page.get_by_label("The match").select_option("points")
        page.get_by_label("Points to win").fill("12")
        dropped = (
            "() => { const data = new DataTransfer(); data.items.add(new File(['tea'], '<b>.txt')); return data; }"
        )
        page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(dropped)})
        page.get_by_text("Nothing was added: <b>.txt is not a video").wait_for()
        page.locator("input[type=file]").set_input_files(record(tmp_path / "Tea.mp4", frames))
        page.get_by_text("Refereeing").wait_for()
        page.evaluate("setTimeout(() => location.reload())")
        page.wait_for_url("**/match?id=*")
        page.get_by_text("Tea.mp4").wait_for()
        assert server.get("/api/matches")["matches"][0]["format"] == {"kind": "to-points", "target": 12}
        eventually(lambda: page.locator(".screen video").evaluate("(video) => video.videoWidth"))


def test_phones_are_let_in_by_a_button(tmp_path, visit):
    with Running(tmp_path, "serve") as server:
        page = visit(f"{server.url}/devices")
        page.get_by_role("button", name="Let phones in").click()
        page.get_by_alt_text("A QR code that pairs a device").or_(page.get_by_text("on no network")).wait_for()
        page.errors[:] = [error for error in page.errors if "409" not in error]
        assert server.get("/api/phones")["let_in"] is bool(network.home_addresses())
        page.close()
