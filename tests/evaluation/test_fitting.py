"""`make fit`, and the evaluation's account of which stage lost a play, on scripted observations."""

from dataclasses import replace
from itertools import count

import pytest

from evaluation.fitting import fitted, flip_examples, flip_odds
from evaluation.stages import StageLog, TrackerStage
from referee.cards import Card
from referee.deal.calls import Event, Finding, Ruling
from tests.helpers.observed import Scene
from tests.helpers.scripted import NORTH, SOUTH
from vision.tracking.follower import Follower
from vision.tracking.parameters import Parameters

SIX = Finding(Event.PLAY, 2.0, 0, SOUTH, Card.parse("6S"), ruling=Ruling.LEGAL)


def test_a_parameter_moves_only_when_that_helps():
    shipped = Parameters()
    [(name, found, _)] = fitted(lambda tried: 100 * tried.turn + 0.1 * tried.reach, ["reach", "turn", "feint"])
    assert (name, replace(found, turn=shipped.turn)) == ("turn", shipped)
    assert found.turn < shipped.turn


def test_the_odds_of_a_flip_tell_flips_from_plays():
    scene = Scene().plays("6S", SOUTH, 2).turns("9C", SOUTH, 6, 0).turns("2S", NORTH, 6, 1).plays("3S", NORTH, 7, 1)
    events = [(Event.FLIP, 1, 0), (Event.FLIP, 1, 1), (Event.PLAY, 2, 0), (Event.FLIP, 6, 0), (Event.FLIP, 6, 1)]
    truth = [Finding(*event) for event in (*events, (Event.PLAY, 7, 1))]
    examples = flip_examples(scene.observations(), scene.rules, truth)
    odds = flip_odds(examples)
    said = [sum(sign * weight for sign, weight in zip(signs, odds, strict=True)) > 0 for signs, _ in examples]
    assert said == [flip for _, flip in examples] == [False, True, True, False]


@pytest.mark.parametrize(
    ("scene", "stage"),
    [
        (Scene().plays("6S", SOUTH, 2, palmed=True).is_hidden(0, 1.9, 9), TrackerStage.OBSERVING),
        (Scene().plays("6S", NORTH, 2), TrackerStage.VISITS),
        (Scene().hovers("6S", SOUTH, 2), TrackerStage.DECODING),
        (Scene().plays("6S", SOUTH, 2), TrackerStage.ANNOUNCING),
    ],
)
def test_a_play_is_lost_by_the_first_stage_that_lacks_it(scene, stage):
    follower, log = Follower(scene.rules, count(1)), StageLog()
    for seen in scene.observations():
        follower.step(seen)
        log.note(seen, follower)
    assert log.lost_by(SIX) is stage
