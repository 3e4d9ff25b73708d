"""The simulated camera's mishaps, and the short cuts in rendering that must change no pixel."""

from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

from referee.rules import Rules
from speedref.simulator.art.canvas import Sprite
from speedref.simulator.art.hand_sprites import drawn_hand
from speedref.simulator.filming import optics
from speedref.simulator.filming.film import Film
from speedref.simulator.filming.lens import Lens
from speedref.simulator.filming.look import Look
from speedref.simulator.filming.mishaps import CameraMove, Freeze
from speedref.simulator.players.simulated_table import SimulatedTable
from tests.helpers.pictures import film_cache
from tests.helpers.pictures.film_cache import FilmCache
from vision.geometry import mapped, point

TINY = Look(size=(240, 160), fps=10, card_px=40)
FLIPPING_S = 1.2
"""Both hands are in the picture."""


def film(rules=None, *, art=None, **look):
    return Film(SimulatedTable(rules or Rules(), seed=1), replace(TINY, **look), seed=1, **art or {})


@pytest.mark.parametrize(
    ("move", "seen_at"),
    [
        (CameraMove(0.3, shift=(1, -0.5)), (200, 60)),
        (CameraMove(0.3, zoom=1.5), (180, 80)),
        (CameraMove(0.3, turn_deg=90), (120, 40)),
        (CameraMove(0.3, seconds=0.4, shift=(1, 0)), (180, 80)),
    ],
)
def test_a_camera_move_takes_the_whole_picture_with_it(move, seen_at):
    moved = film(moves=(move,), noise=0)
    before, first_view = moved.frame(0.2).image, moved.view
    assert mapped(point(1, 0), first_view) == pytest.approx((160, 80))
    after = moved.frame(0.5).image
    assert mapped(point(1, 0), moved.view) == pytest.approx(seen_at)
    expected = cv2.warpPerspective(before, moved.view @ np.linalg.inv(first_view), TINY.size)
    middle = np.s_[30:130, 50:190]
    assert cv2.absdiff(after, expected)[middle].mean() < cv2.absdiff(after, before)[middle].mean() / 2


def test_a_frozen_camera_repeats_one_picture_while_the_game_goes_on():
    frozen, live = (list(islice(film(freezes=freezes, noise=0), 25)) for freezes in ((Freeze(1.05, 1),), ()))
    assert [frame.t for frame in frozen] == [frame.t for frame in live]
    assert all(np.array_equal(frame.image, live[10].image) for frame in frozen[10:21])
    assert not np.array_equal(live[15].image, live[10].image)
    assert np.array_equal(frozen[24].image, live[24].image)


def test_heavier_compression_does_more_damage():
    clean, light, heavy = (film(compression=rate, noise=0).frame(FLIPPING_S).image for rate in (None, 18, 40))
    assert 0 < cv2.absdiff(clean, light).mean() < cv2.absdiff(clean, heavy).mean() < 20


def test_the_sun_falls_on_the_first_pile_alone():
    shaded, sunny = film(light=0.4, noise=0), film(light=0.4, sun=1, noise=0)
    gain = sunny.frame(0).image.sum(axis=2) / shaded.frame(0).image.sum(axis=2)
    first, second = mapped(np.array(sunny.table.stage.piles), sunny.view).astype(int)
    assert (gain[first[1], first[0]], gain[second[1], second[0]]) == pytest.approx((2, 1), abs=0.05)


def test_a_film_can_be_given_its_table_top_and_its_hands():
    alpha = drawn_hand(np.random.default_rng(1)).near(1000)[..., 3]
    green = Sprite(np.full((*alpha.shape, 3), (0, 255, 0), np.uint8), alpha)
    art = {"table_top": np.full((8, 8, 3), (255, 0, 0), np.uint8), "hands": [green]}
    image = film(art=art).frame(FLIPPING_S).image
    blue_share, green_share = (((image[..., n] > 150) & (image.sum(axis=2) < 300)).mean() for n in (0, 1))
    assert blue_share > 0.5 > green_share > 0.02


@pytest.mark.parametrize("blur_px", [0, 0.6, 3])
def test_touching_up_a_picture_gives_the_same_pixels_as_making_it_whole(blur_px):
    rng, lens = np.random.default_rng(1), Lens(blur_px)
    scene, light = rng.integers(256, size=(2, 60, 81, 3), dtype=np.uint8)
    for gain in [0.9] * 30 + [0.5] * 2:
        scene, (top, left), (down, across) = scene.copy(), rng.integers((60, 81)), rng.integers(20, size=2)
        scene[top : top + down, left : left + across, rng.integers(3)] = rng.integers(256)
        whole = optics.softened(optics.lit(scene, light, gain), blur_px)
        assert np.array_equal(lens.picture(scene, light, gain), whole)


@pytest.mark.parametrize("look", [{}, {"auto_exposure": 1, "freezes": (Freeze(1, 1),)}])
def test_a_kept_film_has_the_same_frames_and_each_is_rendered_once(tmp_path, monkeypatch, look):
    def new_film():
        return film(Rules(cards_each=1), fps=5, **look)

    def images(most=None):
        frames = FilmCache(tmp_path).frames("one card each", new_film().look, new_film)
        return [frame.image for frame in islice(frames, most)]

    direct = [frame.image for frame in new_film()]
    assert np.array_equal(images(20), direct[:20])
    assert np.array_equal(images(), direct)
    monkeypatch.setattr(Film, "picture", lambda *_: pytest.fail("it was rendered again"))
    assert np.array_equal(images(), direct)


def test_a_kept_film_that_outgrows_its_room_is_still_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(film_cache, "MOST_BYTES", 0)
    for name in ("first", "second", "first"):
        kept = [frame.image for frame in islice(FilmCache(tmp_path).frames(name, TINY, film), 20)]
        assert np.array_equal(kept, [frame.image for frame in islice(film(), 20)])
        assert len(list(tmp_path.glob("*.reel"))) == 2
