from dataclasses import replace
from random import Random

import pytest

from evaluation.observations import replayed
from referee.cards import JOKER, Card
from referee.deal.calls import Event, Reason, Ruling
from referee.play.game import Game
from referee.rules import USUAL_SEATS, Jokers, Rules
from speedref.matchlog.records import RECORD
from speedref.settings.loading import load_settings
from speedref.settings.sections import SettingsError
from tests.helpers.command import lines, record, speedref
from tests.helpers.live import ScriptedTable
from tests.helpers.observed import Scene, buzzed, plays
from tests.helpers.pictures.filming import Shoot
from tests.helpers.pictures.photos import letters
from tests.helpers.scripted import NORTH, SOUTH, opened_on


def ruled(call):
    return call.ruling, call.reason, call.buzz


def test_a_wild_joker_goes_on_any_card_and_any_card_on_it():
    deal = opened_on("8S", "2D", jokers=Jokers.WILD)
    for at, (card, seat) in enumerate([("joker", SOUTH), ("KH", NORTH), (" Joker", SOUTH), ("JOKER", NORTH)], 3):
        assert ruled(deal.lands(card, seat, at=at)) == (Ruling.LEGAL, None, False)
    assert deal.cards_left == {SOUTH: 18, NORTH: 18}


def test_a_wild_joker_is_good_on_a_card_that_was_not_read():
    assert ruled(opened_on(None, "2D", jokers=Jokers.WILD).lands("joker", SOUTH, at=3)) == (Ruling.LEGAL, None, False)


def test_a_race_for_a_wild_joker_has_a_loser_and_no_foul():
    deal = opened_on("joker", "2D", jokers=Jokers.WILD)
    deal.lands("7H", SOUTH, at=3)
    assert deal.lands("KC", NORTH, at=3.1).ruling is Ruling.TOO_LATE


@pytest.mark.parametrize(
    "played",
    [
        [("joker", SOUTH, 3)],
        [("joker", SOUTH, 3), ("KH", NORTH, 5)],
        [("7H", SOUTH, 3), ("joker", NORTH, 3.1)],
        [("joker", SOUTH, 3), ("KH", SOUTH, 3.02)],
        [("joker", SOUTH, 3), ("7H", NORTH, 5)],
        [("joker", SOUTH, 3), ("KH", NORTH, 5), ("4C", SOUTH, 5.1)],
    ],
    ids=["played", "played on", "second in a race", "with another card", "fitting the card below", "raced for"],
)
def test_in_a_game_without_them_a_joker_never_causes_a_buzz(played):
    deal = opened_on("8S", "2D")
    calls = [deal.lands(card, seat, at=at) for card, seat, at in played]
    assert (deal.buzzes, calls[-1].ruling) == ([], Ruling.UNSURE)
    assert Reason.JOKER in [call.reason for call in calls]


def test_the_jokers_go_to_the_spare_piles():
    for seats, jokers in ((2, 2), (4, 4)):
        plain, wild = (Rules(seats=USUAL_SEATS[:seats], jokers=rule) for rule in Jokers)
        assert (wild.spare_cards - plain.spare_cards, wild.cards.count(JOKER)) == (jokers, jokers)
    assert [len(spare) for spare in Game(Rules(jokers=Jokers.WILD), Random(1)).spares] == [7, 7]


def test_the_rule_is_a_setting_and_is_kept_with_the_match(tmp_path):
    (path := tmp_path / "settings.toml").write_text('[game]\njokers = " Wild"')
    assert load_settings(path).game.rules.jokers is Jokers.WILD
    with pytest.raises(SettingsError, match=r"game\.jokers: input should be 'none' or 'wild'"):
        load_settings(path, game={"jokers": "yes"})
    table = ScriptedTable(jokers="wild").flips("8S", "2D")
    table.lands("joker", SOUTH)
    [kept] = table.records.values()
    assert RECORD.read(RECORD.text(kept)) == kept
    assert (kept.header.rules.jokers, table.call_on("joker").ruling) == (Jokers.WILD, Ruling.LEGAL)


@pytest.mark.parametrize(("rule", "ruling"), [(Jokers.WILD, Ruling.LEGAL), (Jokers.NONE, Ruling.UNSURE)])
def test_the_tracker_follows_a_joker_whether_or_not_one_is_expected(rule, ruling):
    calls = Scene("5H", "KD", jokers=rule).plays("joker", SOUTH, 3).plays("9C", NORTH, 5).calls()
    assert (plays(calls), buzzed(calls)) == ([("joker", SOUTH, ruling), ("9C", NORTH, ruling)], set())


@pytest.mark.parametrize("joker", [0.3, 0.55])
def test_a_card_that_may_be_a_joker_is_not_buzzed_as_the_jack_that_it_looks_like(joker):
    scene = Scene("5H", "KD").plays("JC", SOUTH, 3)

    def doubted(face):
        return replace(face, indices=letters(J=0.99 - joker, joker=joker)) if face.indices.argmax() == 10 else face

    seen = [replace(one, faces=tuple(map(doubted, one.faces))) for one in scene.observations()]
    assert (buzzed(scene.calls()), buzzed(replayed(seen, scene.rules))) == ({"JC"}, set())


@pytest.mark.full
def test_judge_rules_on_filmed_jokers_only_when_they_are_wild(tmp_path):
    shoot = Shoot(seed=3, rules=Rules(cards_each=6, jokers=Jokers.WILD), card_px=125)
    assert shoot.true(Event.PLAY, card=JOKER)
    film = record(tmp_path / "game.mp4", shoot.frames())
    assert shoot.mistakes(shoot.judged()) == []
    wild, plain = (speedref("judge", "--json", "--cards-each", 6, *rule, film) for rule in (["--jokers", "wild"], []))
    deserved = {str(play.card) for play in shoot.true(Event.PLAY) if play.ruling.rejects}
    for done, ruling in ((wild, "legal"), (plain, "unsure")):
        assert [call["ruling"] for call in lines(done) if call.get("card") == "joker"][-1] == ruling
        assert {call["card"] for call in lines(done) if call.get("buzz")} <= deserved
    assert ("add --jokers wild" in plain.stderr, wild.stderr) == (True, "")


def test_a_joker_is_written_as_it_is_read():
    assert (str(Card.parse("Joker")), Card.parse("joker")) == ("joker", JOKER)
