"""A deal begins with a face that lies on the table, and not with one that shows in a shuffle."""

import pytest

from speedref.simulator.sketch import PICTURE, PILES, face
from vision.observing.observation import Observation, PileSight
from vision.tracking.pile_tops import PileTops


@pytest.mark.parametrize(
    ("shifts", "hidden", "has_lain"),
    [((0, 0.01), 0, True), ((0,), 0, False), ((0, 0.2), 0, False), ((0, 0), 0.1, False)],
    ids=["at rest", "seen once", "moving", "held"],
)
def test_a_face_counts_only_once_it_has_lain_at_rest_in_the_open(shifts, hidden, has_lain):
    tops, sights = PileTops(), tuple(PileSight(place=place) for place in PILES)
    for look, shift in enumerate(shifts):
        tops.see(Observation(look / 30, PICTURE, sights, (face("7H", PILES[0] + shift, hidden=hidden),)))
    assert tops.has_shown_a_face == has_lain
