"""The real projector page, in a browser, with the synthetic table lit by its screenshots."""

from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from referee.cards import Seat
from referee.deal.calls import Event, Ruling
from referee.opponent.computer import Level
from speedref.dashboard.app import create_app
from speedref.protocol.match_setup import Setup
from speedref.protocol.orders import NewMatch, PressPad
from speedref.protocol.scene import HEIGHT, WIDTH, ChooseLevel, Phase, Recalibrate, Scene, StillShown
from speedref.settings.sections import PracticeSettings
from speedref.simulator.projected_table import MANNERS
from tests.helpers.command import speedref
from tests.helpers.pictures.projecting import WATCHES, PracticeRun
from tests.helpers.serving import Running, client_of, eventually, served, site_in
from vision.geometry import mapped

PERSON = Seat.SOUTH
PROJECTOR = (960, 540)


@contextmanager
def dashboard(folder, **table):
    with site_in(folder, table=Mock(**table)) as site, served(create_app(site)) as url:
        yield site, url


def asked(site):
    return [call.args[0] for call in site.table.ask.call_args_list if call.args[0] != StillShown()]


class Screenshots:
    """Paints a scene by having the page show it, once its cards have come to rest."""

    def __init__(self, site, page):
        self._site, self._page, self._scene, self.taken = site, page, None, 0

    def __call__(self, scene, t):
        if scene is self._scene:
            return None
        self._scene, self.taken = scene, self.taken + 1
        # The prompt that is not drawn shows when the page has caught up.
        self._site.hub.publish(scene.model_copy(update={"prompt": f"scene {self.taken}."}))
        self._page.wait_for_selector(f'svg[aria-label^="scene {self.taken}."]')
        png = self._page.screenshot(animations="disabled")
        return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)


@pytest.mark.full
def test_the_pages_own_pictures_calibrate_make_no_sighting_and_carry_a_whole_deal(tmp_path, visit):
    with dashboard(tmp_path) as (site, url):
        page = visit(f"{url}/projector", PROJECTOR)
        run = PracticeRun(seed=3, setup=Setup(cards_each=12), manners=WATCHES, paint=Screenshots(site, page))
        run.until_flipped()
        assert run.worst_error_mm() < 3

        run.until(lambda: len(run.standing(Event.PLAY)) >= 3)
        run.wait(1)
        assert [call for call in run.calls if call.seat == PERSON] == []
        assert [pile.landing for pile in run.input_source.tracker.piles] == [None, None]

        person = run.lit.person
        person.manners = replace(MANNERS, reaction_s=0.25)
        run.until_phase(Phase.WON, 200)
        run.wait(0.5)
        good = {play.card for play in run.standing(Event.PLAY, seat=PERSON, ruling=Ruling.LEGAL)}
        assert (run.match.win.seat, person.held) == (PERSON, [])
        assert len(good) == 12
        assert good == {piece.card for piece in person.stage.lying}
        assert page.get_by_text("You win the deal!").is_visible()


@pytest.mark.full
def test_keys_and_a_screens_buttons_press_the_pads(tmp_path, visit):
    with dashboard(tmp_path) as (site, url):
        site.hub.publish(PracticeRun(settings=PracticeSettings(display="screen")).scene)
        page = visit(f"{url}/projector")
        page.get_by_role("button", name="Slap").wait_for()
        for number, key in enumerate(("Space", "Enter", "c"), 1):
            page.keyboard.press(key)
            eventually(lambda number=number: len(asked(site)) == number)
        page.get_by_role("button", name="stuck").click()
        eventually(lambda: len(asked(site)) == 4)
        page.get_by_label("another level").select_option("expert", force=True)
        eventually(lambda: len(asked(site)) == 5)
        orders = [order.pad if isinstance(order, PressPad) else order for order in asked(site)]
        assert orders == ["stall", "slap", Recalibrate(), "stall", ChooseLevel(level=Level.EXPERT)]


@pytest.mark.full
def test_the_page_keeps_telling_the_table_that_the_scene_is_shown(tmp_path, visit):
    with dashboard(tmp_path) as (site, url):
        site.hub.publish(PracticeRun().scene)
        visit(f"{url}/projector")
        eventually(lambda: [call.args[0] for call in site.table.ask.call_args_list].count(StillShown()) >= 3)


@pytest.mark.full
def test_the_corners_can_be_dragged_onto_the_cameras_picture(tmp_path, visit):
    run = PracticeRun()
    run.wait(0.5)
    jpeg = cv2.imencode(".jpg", run.frame.image)[1].tobytes()
    with dashboard(tmp_path, picture=lambda: jpeg) as (site, url):
        site.hub.publish(run.scene)
        page = visit(f"{url}/projector?corners")
        page.wait_for_selector(".picture img[src]")
        eventually(lambda: page.locator(".picture img").evaluate("picture => picture.naturalWidth"))
        box = page.locator(".picture img").bounding_box()
        corners = mapped(run.lit.beam.corners, run.lit.film.view) / run.lit.film.look.size
        for ring, (x, y) in zip(page.locator(".corner").all(), corners, strict=True):
            ring.hover()
            page.mouse.down()
            page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
            page.mouse.up()
        page.get_by_role("button", name="Use these corners").click()
        (order,) = eventually(lambda: asked(site))
        run.table.obey(order, run.t)
        run.until_phase(Phase.MEASURING)
        assert run.scene.corners == order.corners
        assert run.worst_error_mm() < 3


def test_the_scene_is_served_as_data_and_a_new_level_starts_a_new_match(tmp_path):
    with site_in(tmp_path, table=Mock()) as site:
        client = client_of(site)
        assert client.get("/api/projector").json() == {"scene": None}
        run = PracticeRun()
        run.step()
        for message in run.messages:
            site.hub.publish(message)
        scene = Scene(**client.get("/api/projector").json()["scene"])
        assert scene.phase is Phase.CALIBRATING
        assert {(line.points[1].x, line.points[1].y) for line in scene.lines} >= {(0, 0), (WIDTH, HEIGHT)}
        assert client.put("/api/projector/calibration", json={"corners": [[0, 9]] * 4}).status_code == 422
        assert client.put("/api/projector/level", json={"level": "easy"}).status_code == 204
        level, match = asked(site)
        assert (level, type(match), match.setup.cards_each) == (ChooseLevel(level=Level.EASY), NewMatch, 6)


@pytest.mark.full
def test_the_demo_needs_no_browser_and_logs_a_projected_match(tmp_path):
    with Running(tmp_path, "demo", "--practice", "--level", "easy") as demo:
        (match,) = eventually(lambda: demo.get("/api/matches")["matches"])
        assert (match["kind"], match["level"]) == ("projected", "easy")
        assert len(demo.get("/api/projector")["scene"]["markers"]) == 2
        assert f"{demo.url}/projector" in demo.output
    assert not (tmp_path / "data" / "projector.json").exists()


@pytest.mark.parametrize(
    ("flags", "advice"), [(["--level", "easy"], "add --practice"), (["--practice", "--players", "3"], "one person")]
)
def test_flags_that_do_not_go_together_get_one_line(flags, advice):
    done = speedref("demo", *flags)
    (line,) = done.stderr.splitlines()
    assert (done.returncode, advice in line) == (2, True)
