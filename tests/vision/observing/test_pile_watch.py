"""The networks run only where there may be something new, and nothing new is passed over."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from speedref.refereeing.networks import shipped_networks
from speedref.simulator.sketch import face
from tests.helpers.pictures.photos import photo
from vision.detect.finder import Box
from vision.detect.hand_finder import Hand
from vision.detect.lettering import INDICES
from vision.frame import Frame
from vision.geometry import point, rectangle
from vision.observing.faces import FaceReader
from vision.observing.observer import Observer
from vision.observing.watched_pile import WatchedPile

CARD_PX, PLACES = 100, [point(250, 250), point(390, 250)]


def table(left="7H", *others):
    return photo((left, *PLACES[0], 0.05), ("KS", *PLACES[1], 0), *others, size=(640, 500), card_px=CARD_PX)


def with_blot(image, x, y):
    """Something that is neither a hand nor a card."""
    blotted = image.copy()
    blotted[y : y + 30, x : x + 30] = 230
    return blotted


class Watch:
    """An observer of piles that have come to rest. The test says where the hands are, and `calls` counts."""

    def __init__(self, monkeypatch, places=PLACES):
        networks, self.calls, self.hands, self.t = shipped_networks(mirrored=False), Counter(), [], 0
        self.cover = 0.0
        monkeypatch.setattr(networks.hands, "find", self._found_hands)
        for name, network, method in (("finder", networks.finder, "find"), ("reader", networks.reader, "read")):
            monkeypatch.setattr(network, method, self._counted(name, getattr(network, method)))
        self.networks, self.observer = networks, Observer(networks, len(places), places, CARD_PX)
        self.sees(*[table()] * 8)
        self.calls.clear()

    def sees(self, *images):
        """The observation of the last."""
        for image in images:
            self.t += 1 / 30
            seen = self.observer.observe(Frame(image, self.t))
        return seen

    def _found_hands(self, picture, bare, corner):
        self.calls["hands"] += 1
        return list(self.hands), np.full((20, 28), self.cover, np.float32)

    def _counted(self, name, method):
        def counted(*arguments):
            self.calls[name] += 1
            return method(*arguments)

        return counted


@pytest.fixture
def watch(monkeypatch):
    return Watch(monkeypatch)


def ranks(seen):
    return sorted(INDICES[one.indices.argmax()] for one in seen.faces if one.worth > 0.5)


def hand(x, y, holds=0.0):
    return Hand(point(x, y), point(0, 1), 0.9, holds, 0)


def test_a_card_that_has_not_changed_is_reported_without_being_read_in_each_look(watch):
    still = table()
    assert [ranks(watch.sees(with_blot(still, 170 + 35 * (n % 2), 320))) for n in range(8)] == [["7"]] * 8
    assert watch.calls["reader"] == 1
    assert watch.calls["finder"] <= 2


def test_at_a_crowded_table_no_network_is_spared_while_something_moves(monkeypatch):
    watch, still = Watch(monkeypatch, [*PLACES, point(530, 100), point(530, 400)]), table()
    watch.sees(*(with_blot(still, 170 + 35 * (n % 2), 320) for n in range(8)))
    assert watch.calls["hands"] == watch.calls["finder"] == 8
    assert watch.calls["reader"] >= 8


def test_a_card_that_takes_its_very_place_is_read_at_once(watch):
    watch.sees(with_blot(table(), 170, 320))
    assert ranks(watch.sees(table("8H"))) == ["8"]


@pytest.mark.parametrize(("hands", "looks"), [([hand(2.5, 3.9, holds=0.9)], 1), ([], 5)], ids=["seen", "missed"])
def test_a_card_on_its_way_is_found_whether_or_not_its_hand_is(watch, hands, looks):
    watch.sees(with_blot(table(), 170, 320))
    watch.hands = hands
    coming = (table("7H", ("3C", 200 + 15 * n, 365, 0)) for n in range(looks))
    assert "3" in ranks(watch.sees(*coming))


@pytest.mark.parametrize(("y", "looks"), [(355, 8), (440, 2)], ids=["close", "far"])
def test_hands_are_found_less_often_while_all_movement_is_far_from_the_piles(watch, y, looks):
    still = table()
    watch.sees(*(with_blot(still, 250 + 35 * (n % 2), y) for n in range(8)))
    assert watch.calls["hands"] == looks


def test_a_hand_that_turns_up_at_a_pile_where_nothing_has_moved_is_a_ghost(watch):
    watch.hands = [hand(2.5, 3.0)]
    assert watch.sees(*[with_blot(table(), 250, 440)] * 12).hands == ()
    assert len(watch.sees(with_blot(table(), 250, 320)).hands) == 1


def test_a_poor_reading_of_the_card_underneath_does_not_take_the_top_cards_place():
    pile, upper, lower = WatchedPile(point(0, 0)), face("5D", point(0, 0.2)), face("4C", point(0, -0.3))
    pile.note([upper], face_down=False)
    pile.note([replace(upper, covered=0.6, worth=0.55), replace(lower, worth=0.2)], face_down=False)
    assert pile.top is upper.quad


def with_readings(watch, monkeypatch, **changes):
    reader = watch.networks.reader
    read = reader.read
    monkeypatch.setattr(reader, "read", lambda image, quad: replace(read(image, quad), **changes))


def test_a_card_whose_suit_is_in_doubt_goes_on_being_read(watch, monkeypatch):
    with_readings(watch, monkeypatch, suits=np.array([0, 0.4, 0.6, 0]))
    watch.sees(table("8H"))
    watch.calls.clear()
    watch.sees(*(with_blot(table("8H"), 170 + 35 * (n % 2), 320) for n in range(4)))
    assert watch.calls["reader"] == 4


@pytest.mark.parametrize(("hands", "readings"), [([hand(2.5, 3.2, holds=0.9)], 2), ([], 1)], ids=["hand", "no hand"])
def test_a_box_that_overlaps_the_top_card_is_read_while_a_hand_is_there(watch, monkeypatch, hands, readings):
    box = Box(rectangle(point(2.6, 2.7), 0.7, 1), face_up=True, score=0.9)
    monkeypatch.setattr(FaceReader, "boxes", lambda *_: [box])
    watch.hands, watch.t = hands, watch.t + 0.4
    watch.sees(with_blot(table(), 170, 320))
    assert watch.calls["reader"] == readings


def test_the_finder_gets_all_of_a_piles_surroundings_while_a_half_hidden_card_may_be_coming(watch, monkeypatch):
    shapes = []
    monkeypatch.setattr(watch.networks.finder, "find", lambda picture: shapes.append(picture.shape[:2]) or [])
    watch.hands, watch.cover = [hand(1.5, 3.2, holds=0.9)], 0.5
    watch.sees(with_blot(table(), 170, 320))
    assert shapes == [(160, 160)]
