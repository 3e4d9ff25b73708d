"""What the tracker does where the spotter is in doubt or mistaken."""

from itertools import count

import numpy as np
import pytest

from referee.cards import Card
from referee.deal.inputs import Correction, Landing
from referee.rules import Rules
from speedref.simulator.sketch import PILES, face
from tests.helpers.observed import Scene
from tests.helpers.scripted import NORTH, SOUTH, WEST
from vision.detect.lettering import Namer
from vision.geometry import point
from vision.tracking.play.card_tracks import CardTracks
from vision.tracking.play.card_views import CardViews
from vision.tracking.play.evidence import Turn, View
from vision.tracking.play.features import Describer
from vision.tracking.play.name_votes import NAMES
from vision.tracking.play.presence import Presence
from vision.tracking.play.reaches import Reaches
from vision.tracking.play.sightings import DeckInPlay, Sightings
from vision.tracking.play.spots import Spot
from vision.tracking.play.spotter import WINDOW, Spotted
from vision.tracking.play.stories import Kind, Laid, Story


def laid(name, t, on=None, kind=Kind.GOOD, turn=None):
    """South's card, which has lain free."""
    [track] = CardTracks().link([face(name, PILES[0])], t)
    expected = np.outer(np.eye(len(Kind))[kind], np.full(NAMES, 1 / NAMES))
    views = CardViews({track: View(track, track.name, 1.0, free=3)})
    turn = turn or Turn(Spot.of(0, [1, 0, 0], [1, 0]), t)
    return Laid(turn, t, False, [1.0, 0.0], expected, views, on and on.turn)


def new_sightings():
    reaches = Reaches([SOUTH, NORTH])
    reaches.see(Scene().observations()[0])
    return Sightings(0, [SOUTH, NORTH], DeckInPlay(Namer(), Rules().decks), reaches, count(1))


@pytest.mark.parametrize(("raced", "sure"), [(0.3, False), (0.55, False), (0.9, True)])
def test_a_card_that_may_have_lost_a_race_is_unsure_until_the_winner_is_told(raced, sure):
    first = laid("8C", 1)
    winner, alone = laid("7D", 2, first), laid("7H", 2.3, first)
    late = alone.arriving_at(2.3).laid(alone.expected[[1, 0, 2]], on=winner.turn)
    stories = [Story((first, winner, late), weight=raced), Story((first, alone), weight=1 - raced)]
    told = new_sightings().step(sorted(stories, key=lambda story: -story.weight), now=3)
    assert [landing.sure for landing in told if landing.card == Card.parse("7H")] == [sure]


def test_an_old_card_that_was_misnamed_just_before_it_was_covered_gets_its_name_back():
    sightings, old = new_sightings(), laid("8S", 1)
    misnamed = laid("7S", 1, turn=old.turn)
    sightings.step([Story((old,))], now=1.1)
    sightings.step([Story((misnamed,))], now=9.1)
    said = sightings.step([Story((old, laid("7S", 9, old)))], now=9.3)
    assert [str(item.to.card) for item in said if isinstance(item, Correction)] == ["8S"]
    assert [str(item.card) for item in said if isinstance(item, Landing)] == ["7S"]


@pytest.mark.parametrize(("until", "likeliest"), [(2.1, 1), (3, 0)], ids=["north's hand", "no hand"])
def test_a_seat_with_no_hand_at_the_pile_gives_way_to_one_that_has(until, likeliest):
    describer = Describer(Namer())
    seen = [one for one in Scene().plays("6S", NORTH, 2).observations() if one.t <= until]
    ticks = [tick for one in seen for tick in describer.ticks(one)]
    spotted = Spotted(None, np.tile([0.6, 0.3, 0.1], (WINDOW, 2, 1)), None, None)
    seats = Presence([SOUTH, NORTH, WEST], 2).weighed(ticks, spotted).seats
    assert seats[-1, 0].argmax() == likeliest
    assert seats.sum(axis=-1) == pytest.approx(1)


def test_fingers_at_a_pile_have_the_spotter_run_as_often_as_a_hand_that_hides_it(monkeypatch):
    scene = Scene().reaches(SOUTH, PILES[0] + point(0, 0.75), 2, stay_s=1)
    follower, runs = scene.followed(2), []
    step = follower.deal._spotter.step
    monkeypatch.setattr(follower.deal._spotter, "step", lambda ticks: runs.append(len(ticks)) or step(ticks))
    resting = [seen for seen in scene.observations() if 2 < seen.t < 3]
    for seen in resting:
        follower.step(seen)
    assert not any(seen.piles[0].hidden for seen in resting)
    assert set(runs[1:]) == {2}
