"""Deals with no real cards: a person at south, and the computer at north."""

from random import Random

import pytest

from referee.cards import DECK, Card
from referee.deal.calls import Event, Reason, Ruling
from referee.deal.pile import RACE_WINDOW_S
from referee.deal.referee import Referee
from referee.opponent.computer import Computer, Level
from referee.opponent.screen_deal import MOST_RETURNS, QUICK_COUNTDOWN_S, RULES, TAKE_BACK_S, ScreenDeal
from referee.play.game import Move
from speedref.matchlog.figures.seat_figures import deal_figures
from tests.helpers.screen_deals import stacked
from tests.helpers.scripted import NORTH, SOUTH, cards


def opened(tops, *, south, north, spares="JC JD", level=Level.EASY):
    game = stacked(tops, south, north, spares)
    deal = ScreenDeal(game, {NORTH: (computer := Computer(level, Random(1)))}, Referee(RULES).sees_all)
    deal.advance(0.0)
    return deal, computer


def play(deal, card, at, pile=0):
    deal.play(SOUTH, Move(Card.parse(card), pile), at)


def said(deal, event):
    return [call.finding for call in deal.calls if call.event is event]


def rulings(deal):
    return [(finding.seat, finding.ruling) for finding in said(deal, Event.PLAY)]


def test_the_hand_refills_from_the_stock():
    deal, _ = opened("8S 2D", south="7H 5C 5D 5H 5S 6C", north="QC")
    play(deal, "7H", at=1.0)
    assert deal.game.hand(SOUTH) == cards("5C 5D 5H 5S 6C")


def test_a_stall_with_too_few_cards_to_turn_ends_the_deal_with_no_winner():
    deal, _ = opened("8S 2D", south="7H 5C", north="QC", spares="")
    play(deal, "7H", at=1.0)
    deal.advance(30.0)
    assert (deal.over, deal.winner, len(said(deal, Event.FLIP))) == (True, None, 2)


def test_a_foul_goes_back_and_holds_the_hand_up():
    deal, _ = opened("8S 2D", south="7H 5C", north="QC")
    play(deal, "5C", at=1.0)
    play(deal, "7H", at=1.0 + TAKE_BACK_S / 2)
    assert deal.game.hand(SOUTH) == cards("7H 5C")
    play(deal, "7H", at=1.0 + TAKE_BACK_S)
    assert rulings(deal) == [(SOUTH, Ruling.ILLEGAL), (SOUTH, Ruling.LEGAL)]


def test_a_cat_on_the_keys_cannot_fill_the_log(monkeypatch):
    monkeypatch.setattr(f"{ScreenDeal.__module__}.MOST_RETURNS", most := MOST_RETURNS // 40)
    deal, _ = opened("8S 2D", south="7H 5C", north="QC")
    for second in range(1, 20):
        play(deal, "5C", at=second)
    play(deal, "7H", at=20)
    assert rulings(deal) == [(SOUTH, Ruling.ILLEGAL)] * most + [(SOUTH, Ruling.LEGAL)]


def test_a_card_from_the_stock_or_the_other_hand_cannot_be_played():
    deal, _ = opened("8S 2D", south="5C 5D 5H 5S 3C 7H", north="9C")
    play(deal, "7H", at=0.1)
    play(deal, "9C", at=0.2)
    assert rulings(deal) == []


def test_two_plays_that_arrive_together_are_not_two_cards_put_down_together():
    deal, _ = opened("8S 2D", south="7H 6C 5C", north="QC")
    play(deal, "7H", at=1.0)
    play(deal, "6C", at=1.0)
    assert rulings(deal) == [(SOUTH, Ruling.LEGAL)] * 2


@pytest.mark.parametrize(("lead_s", "first", "second"), [(0.05, SOUTH, NORTH), (-0.05, NORTH, SOUTH)])
def test_the_slower_card_in_a_race_is_too_late_whoever_plays_it(lead_s, first, second):
    deal, computer = opened("8S 2D", south="7H 3C", north="9C QC")
    deal.advance(computer.due)
    lands = computer.reach.lands
    play(deal, "7H", at=lands - lead_s)
    deal.advance(lands + 0.1)
    assert rulings(deal) == [(first, Ruling.LEGAL), (second, Ruling.TOO_LATE)]
    assert deal.game.left == {first: 1, second: 2}


@pytest.mark.parametrize("seed", range(8))
def test_however_wildly_cards_are_thrown_none_is_unsure_and_only_those_that_stay_are_counted(seed):
    rng = Random(seed)
    deal = ScreenDeal.dealt(Random(seed), {NORTH: Computer(Level.HARD, Random(seed))}, Referee(RULES).sees_all)
    deal.advance(0.0)
    while not deal.over:
        view = deal.game.view(SOUTH)
        moves = view.moves if view.moves and rng.random() < 0.4 else [Move(rng.choice(view.hand), rng.randrange(2))]
        deal.play(SOUTH, rng.choice(moves), deal.now + rng.choice([0.02, 0.1, 0.2, 0.4]))
    assert {ruling for _, ruling in rulings(deal)} <= {Ruling.LEGAL, Ruling.ILLEGAL, Ruling.TOO_LATE}
    assert (NORTH, Ruling.ILLEGAL) not in rulings(deal)
    played = {seat: figures.cards for seat, figures in deal_figures(RULES.seats, deal.calls).items()}
    assert played == {seat: 20 - left for seat, left in deal.game.left.items()}


def test_spare_cards_wait_for_a_slow_player_and_turn_as_soon_as_nobody_can_play():
    deal, _ = opened("8S 2D", south="7H 4C", north="QC")
    deal.advance(60.0)
    assert said(deal, Event.STALL) == []
    play(deal, "7H", at=60.0)
    assert [stall.reason for stall in said(deal, Event.STALL)] == [Reason.ALL_STUCK]
    deal.advance(60.0 + QUICK_COUNTDOWN_S)
    assert deal.game.view(SOUTH).tops == cards("JC JD")


def test_a_dead_end_comes_when_the_spare_cards_have_gone_round_twice():
    south, north = "2C 2D 2H 2S 3C 8C 8D 8H JH JS", "3D 3H 3S 4C 4D"
    deal, _ = opened("9C 9D", south=south, north=north, spares="10C 10D 9H 9S")
    deal.advance(3.5 * QUICK_COUNTDOWN_S)
    assert (deal.dead_ends, len(said(deal, Event.RESHUFFLE))) == (0, 1)
    deal.advance(4.5 * QUICK_COUNTDOWN_S)
    assert deal.dead_ends == 1
    assert set(deal.game.hand(SOUTH)) != set(cards(south)[:5])
    assert deal.game.left == {SOUTH: 10, NORTH: 5}


def test_a_card_that_loses_the_last_race_before_a_stall_is_still_ruled_on():
    deal, computer = opened("8S 2D", south="7H 5C", north="9C QC")
    deal.advance(computer.due)
    lands = computer.reach.lands
    play(deal, "7H", at=lands + 0.03)
    deal.advance(lands + 1)
    assert rulings(deal) == [(NORTH, Ruling.LEGAL), (SOUTH, Ruling.TOO_LATE)]
    assert [stall.t for stall in said(deal, Event.STALL)] == [lands + RACE_WINDOW_S]


@pytest.mark.parametrize("seed", range(5))
def test_a_deal_is_the_same_however_often_it_is_looked_at_and_loses_no_card(seed):
    def played(times):
        computers = {SOUTH: Computer(Level.ADAPTIVE, Random(1)), NORTH: Computer(Level.EXPERT, Random(2))}
        deal = ScreenDeal.dealt(Random(seed), computers, Referee(RULES).sees_all)
        for now in times:
            deal.advance(now)
        return deal

    deal = played([600.0])
    assert deal.calls == played(frame / 30 for frame in range(600 * 30)).calls
    assert said(deal, Event.WIN)[0].left == deal.game.left
    everywhere = [
        *([placed.card for placed in pile] for pile in deal.game.piles),
        *deal.game.spares,
        *deal.game.held.values(),
    ]
    assert sorted(card for place in everywhere for card in place) == sorted(DECK)
