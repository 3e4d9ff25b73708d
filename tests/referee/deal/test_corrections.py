import pytest

from referee.cards import Card
from referee.deal.calls import Event, Ruling
from referee.deal.inputs import Correction, Landing
from tests.helpers.scripted import NORTH, SOUTH, WEST, opened_on


def test_a_correction_replaces_the_call_and_keeps_its_time():
    deal = opened_on("8S", "2D")
    first = deal.lands("7H", SOUTH, at=3)
    second = deal.corrects("7H", at=4, seat=NORTH)
    assert (second.replaces, second.t, second.input) == (first.id, 3, first.input)
    assert deal.cards_left == {SOUTH: 20, NORTH: 19}


def test_a_correction_that_changes_nothing_says_nothing():
    deal = opened_on("8S", "2D")
    deal.lands("7H", SOUTH, at=3)
    assert deal.corrects("7H", at=4, hidden_s=0.1) is None


def test_a_withdrawn_card_is_void_and_the_withdrawal_can_be_undone():
    deal = opened_on("8S", "2D")
    deal.lands("7H", SOUTH, at=3)
    assert deal.corrects("7H", at=3.2).event is Event.VOID
    assert deal.cards_left[SOUTH] == 20
    deal.tell(Correction, at=4, of=deal.told.id, to=None)
    assert deal.cards_left[SOUTH] == 19


def test_a_correction_never_repeats_a_buzz():
    deal = opened_on("8S", "2D")
    deal.lands("5H", SOUTH, at=3)
    assert deal.corrects("5H", at=3.2, card=Card.parse("4H")).ruling is Ruling.ILLEGAL
    assert len(deal.buzzes) == 1


@pytest.mark.parametrize(("at", "buzz"), [(3.5, True), (4.1, False)])
def test_a_correction_starts_no_buzz_after_a_second(at, buzz):
    deal = opened_on("8S", "2D")
    deal.lands("7H", SOUTH, at=3)
    assert deal.corrects("7H", at=at, card=Card.parse("4H")).buzz is buzz


def test_a_missed_card_that_comes_to_light_puts_the_record_right():
    deal = opened_on("7S", "2D")
    deal.lands("9H", NORTH, at=4, hidden_s=1.2)
    deal.lands("8H", SOUTH, at=3.2, seen=6)
    assert [play.ruling for play in deal.standing(Event.PLAY)] == [Ruling.LEGAL, Ruling.LEGAL]
    assert deal.range_of(SOUTH) == (19, 19)


def test_the_players_can_overrule_a_foul():
    deal = opened_on("8S", "2D")
    deal.lands("5H", SOUTH, at=3)
    assert deal.corrects("5H", at=4, overruled=Ruling.LEGAL).ruling is Ruling.LEGAL
    assert deal.cards_left[SOUTH] == 19


def test_correcting_an_earlier_deal_changes_its_winner_and_the_match():
    deal = opened_on("8S", "2D", cards_each=1, best_of=1)
    deal.lands("7H", SOUTH, at=3)
    deal.clears(at=5)
    deal.flips("KS", "KD", at=9).corrects("7H", at=10, seat=NORTH)
    assert [finding.seat for event in (Event.WIN, Event.MATCH) for finding in deal.standing(event)] == [NORTH, NORTH]


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        (Landing(id=1, t=3, pile=0, card=None), "given twice"),
        (Landing(id=9, t=3, pile=2, card=None), "pile 2"),
        (Landing(id=9, t=3, pile=0, card=None, seat=WEST), "nobody sits"),
        (Correction(id=9, t=3, of=77, to=None), "input 77"),
    ],
)
def test_an_impossible_input_is_refused_and_changes_nothing(item, cause):
    deal = opened_on("8S", "2D")
    before = list(deal.referee.record)
    with pytest.raises(ValueError, match=cause):
        deal.referee.sees(item, 3.1)
    assert deal.referee.record == before
