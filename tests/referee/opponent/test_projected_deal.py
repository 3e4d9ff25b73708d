"""The computer's side of a projected deal, against sightings that arrive as late as a camera's do."""

from dataclasses import replace
from itertools import count
from random import Random

import pytest

from referee.cards import DECK, Card, Seat
from referee.deal.calls import Event, Ruling
from referee.deal.inputs import Correction, Landing, Lift, Stuck
from referee.deal.ledger import standing_calls
from referee.deal.referee import Referee
from referee.opponent.computer import Computer, Level
from referee.opponent.projected_deal import SHOWN_AFTER_S, ProjectedDeal
from referee.play.game import DEAD_END_ROUNDS
from referee.rules import Finish, Rules

PERSON, COMPUTER = Seat.SOUTH, Seat.NORTH
FRAME_S = 1 / 30


class Practice:
    """The middle cards are 8S and 2D, and the computer holds `held`."""

    def __init__(self, held, *, spares=("", ""), finish=Finish.LAST_CARD, persons_cards=20):
        cards = [Card.parse(name) for name in held.split()]
        fewer = {COMPUTER: len(cards), PERSON: persons_cards}
        self.rules = Rules(handicap=fewer, finish=finish, stall_after_s=None)
        self.referee, self.ids, self.t, self.calls = Referee(self.rules), count(1), 0.0, []
        self.deal = ProjectedDeal(self.rules, COMPUTER, Computer(Level.HARD, Random(1)), Random(1), self.ids, 0.0)
        self.deal.held[:] = cards
        self.deal.game.spares = [
            [Card.parse(name) for name in (*reversed(spare.split()), middle)]
            for spare, middle in zip(spares, ("8S", "2D"), strict=True)
        ]
        self.over = lambda item: item
        self.until(lambda: self.standing(Event.FLIP))

    def players_correct(self, card, /, **changes):
        """With no changes they strike it off. As at the live table, nothing that is said later undoes their word."""
        call = next(call for call in reversed(standing_calls(self.calls)) if str(call.card) == card)
        to = replace(self.referee.standing_input(call.input), **changes) if changes else None
        self.calls += self.referee.sees(Correction(id=next(self.ids), t=self.t, of=call.input, to=to), self.t)
        self.over = lambda item: (
            replace(item, to=to) if isinstance(item, Correction) and item.of == call.input else item
        )

    def step(self, *real):
        self.t += FRAME_S
        inputs = [self.over(item) for item in (*real, *self.deal.step(self.t, self.referee.deal, real))]
        self.calls += self.referee.sees_all(inputs, self.t) if inputs else self.referee.waits(self.t)

    def until(self, happened, within_s=20):
        deadline = self.t + within_s
        while not happened():
            assert self.t < deadline
            self.step()

    def wait(self, seconds):
        end = self.t + seconds
        self.until(lambda: self.t >= end)

    def sees(self, card, *, at=None, pile=0, **details):
        at = self.t if at is None else at
        landing = Landing(id=next(self.ids), t=at, pile=pile, card=Card.parse(card), seat=PERSON, **details)
        self.step(landing)
        return landing

    def is_stuck(self):
        self.calls += self.referee.sees(Stuck(id=next(self.ids), t=self.t, seat=PERSON), self.t)
        self.deal.dead_end = False
        self.step()

    def standing(self, event):
        return [call.finding for call in standing_calls(self.calls) if call.event is event]

    def computer_plays(self):
        self.until(lambda: self.standing(Event.PLAY) and self.standing(Event.PLAY)[-1].seat is COMPUTER)
        return self.standing(Event.PLAY)[-1]

    @property
    def plays(self):
        return [(str(play.card), play.seat, play.ruling) for play in self.standing(Event.PLAY)]

    @property
    def buzzed(self):
        return [(call.seat, call.ruling) for call in self.calls if call.buzz]


def test_the_computers_card_goes_back_when_a_real_one_turns_out_to_have_landed_first():
    game = Practice("7H KS")
    play = game.computer_plays()
    game.wait(0.25)
    game.sees("9C", at=play.t - 0.02)
    assert (game.plays, game.buzzed) == ([("9C", PERSON, Ruling.LEGAL)], [])
    assert (list(map(str, game.deal.held)), game.referee.counts[COMPUTER].best) == (["7H", "KS"], 2)


def test_a_real_card_wins_the_race_until_a_slow_projector_would_have_shown_the_computers():
    game = Practice("7H KS")
    game.until(lambda: game.deal.landing)
    landed = game.t
    game.wait(0.3)
    game.sees("9C", at=landed + SHOWN_AFTER_S - 0.01)
    assert game.plays == [("9C", PERSON, Ruling.LEGAL)]


def test_a_race_on_one_pile_leaves_the_computers_card_on_the_other():
    game = Practice("3H KS")
    play = game.computer_plays()
    game.sees("9C", at=play.t - 0.1)
    assert game.plays == [("9C", PERSON, Ruling.LEGAL), ("3H", COMPUTER, Ruling.LEGAL)]


@pytest.mark.parametrize(
    ("set_off_s", "landed_s", "ruling"),
    [(0.0, 0.1, Ruling.TOO_LATE), (-0.05, 0.8, Ruling.TOO_LATE), (1.0, 1.4, Ruling.ILLEGAL)],
)
def test_a_real_card_that_was_already_on_its_way_is_too_late_and_no_foul(set_off_s, landed_s, ruling):
    game = Practice("7H KS")
    play = game.computer_plays()
    game.wait(landed_s + 0.1)
    game.sees("9C", at=play.t + landed_s, set_off=play.t + set_off_s)
    assert game.plays == [("7H", COMPUTER, Ruling.LEGAL), ("9C", PERSON, ruling)]


def test_the_computer_is_never_called_the_winner_of_a_last_card_race_that_it_lost():
    game = Practice("7H", persons_cards=1)
    game.until(lambda: game.deal.landing)
    landed = game.t
    game.wait(0.4)
    game.sees("9C", at=landed)
    game.wait(1)
    assert [call.seat for call in game.calls if call.event is Event.WIN] == [PERSON]


def test_a_real_card_is_judged_against_whichever_card_is_current():
    game = Practice("7H KS")
    game.computer_plays()
    for card in ("6C", "5C"):
        game.wait(1.2)
        game.sees(card)
    assert [str(play.on) for play in game.standing(Event.PLAY)] == ["8S", "7H", "6C"]
    assert game.buzzed == []


def test_the_twin_of_a_projected_card_can_be_a_foul():
    game = Practice("KS")
    game.wait(2)
    game.sees("2D")
    assert game.buzzed == [(PERSON, Ruling.ILLEGAL)]


def test_the_computer_leaves_a_pile_alone_until_a_foul_has_been_taken_back():
    game = Practice("7H KS")
    foul = game.sees("4C")
    game.wait(3)
    assert game.plays == [("4C", PERSON, Ruling.ILLEGAL)]
    game.step(Lift(id=next(game.ids), t=game.t, landing=foul.id))
    assert str(game.computer_plays().on) == "8S"


def test_a_second_reading_of_a_real_card_never_makes_the_computers_answer_a_foul():
    game = Practice("10H KS")
    misread = game.sees("9C")
    game.computer_plays()
    game.step(Correction(id=next(game.ids), t=game.t, of=misread.id, to=replace(misread, card=Card.parse("7C"))))
    assert (game.plays, game.buzzed) == ([("7C", PERSON, Ruling.LEGAL), ("10H", COMPUTER, Ruling.LEGAL)], [])


def test_spare_cards_are_turned_only_when_both_are_stuck_and_the_countdown_has_run():
    game = Practice("7H KS", spares=("4C", "5D"))
    game.is_stuck()
    game.computer_plays()
    game.wait(10)
    assert game.standing(Event.STALL) == []
    game.is_stuck()
    game.until(lambda: len(game.standing(Event.FLIP)) == 4)
    (stall,), flips = game.standing(Event.STALL), game.standing(Event.FLIP)[2:]
    assert [str(flip.card) for flip in flips] == ["4C", "5D"]
    assert flips[0].t - stall.t == pytest.approx(3 + SHOWN_AFTER_S, abs=2 * FRAME_S)


@pytest.mark.parametrize("noticed_after_the_flip", [False, True])
def test_a_card_that_beats_the_flip_calls_it_off(noticed_after_the_flip):
    game = Practice("KS", spares=("4C", "5D"))
    game.is_stuck()
    game.wait(2.9)
    landed = game.t
    game.wait(0.4 if noticed_after_the_flip else 0)
    game.sees("9C", at=landed)
    game.wait(5)
    assert (game.plays, len(game.standing(Event.FLIP))) == ([("9C", PERSON, Ruling.LEGAL)], 2)
    assert [list(map(str, spare)) for spare in game.deal.game.spares] == [["4C"], ["5D"]]


def test_at_a_dead_end_the_computer_draws_a_new_hand_and_waits_for_the_person():
    # Only 7s to jacks are turned, so its kings cannot go.
    game = Practice("KS KH KD KC KS 5S 5H 5D 5C")
    game.deal.game.deck = [card for card in DECK if 7 <= card.rank <= 11]
    while not game.deal.dead_end:
        game.is_stuck()
        game.until(lambda: game.deal.dead_end or (game.deal.flip_at and game.t > game.deal.flip_at - 0.1))
        game.wait(0.5)
    assert len(game.standing(Event.FLIP)) == 2 + DEAD_END_ROUNDS * game.rules.spare_cards
    assert len(game.standing(Event.RESHUFFLE)) == DEAD_END_ROUNDS
    assert {card.rank for card in game.deal.held[:5]} == {5, 13}
    said = len(game.calls)
    game.wait(6)
    assert len(game.calls) == said
    game.is_stuck()
    game.until(lambda: game.deal.flip_at)


def test_the_computer_slaps_when_the_rules_ask_for_it():
    game = Practice("7H", finish=Finish.SLAP)
    play = game.computer_plays()
    assert game.standing(Event.WIN) == []
    game.until(lambda: game.standing(Event.WIN))
    (win,) = game.standing(Event.WIN)
    assert (win.seat, win.reason) == (COMPUTER, "slap")
    assert win.t - play.t == pytest.approx(0.9, abs=0.05)


def test_the_computer_does_not_play_on_a_card_that_is_still_in_the_persons_hand():
    game = Practice("10H KS")
    held_over = game.sees("9C", let_go=False)
    game.wait(3)
    assert game.plays == [("9C", PERSON, Ruling.LEGAL)]
    game.step(Correction(id=next(game.ids), t=game.t, of=held_over.id, to=replace(held_over, let_go=True)))
    assert str(game.computer_plays().on) == "9C"


def test_an_unread_card_that_only_hovers_leaves_the_projected_one_showing():
    game = Practice("KS")
    game.sees("4C", let_go=False, sure=False)
    assert str(game.deal.top(game.referee.deal, 0).card) == "8S"


@pytest.mark.parametrize("changes", [{}, {"overruled": Ruling.ILLEGAL}], ids=["struck off", "ruled illegal"])
def test_a_card_of_the_computers_that_the_players_disallow_goes_back_to_it_and_the_deal_still_ends(changes):
    game = Practice("7H 6S")
    game.computer_plays()
    game.players_correct("7H", **changes)
    game.until(lambda: game.standing(Event.WIN))
    assert [card for card, _, ruling in game.plays if ruling is Ruling.LEGAL] == ["7H", "6S"]
    assert (game.standing(Event.WIN)[0].seat, game.deal.held) == (COMPUTER, [])


def test_the_computer_does_not_argue_with_the_players_in_every_frame():
    game = Practice("7H 6S KS")
    game.until(lambda: len(game.plays) == 2)
    game.players_correct("7H", card=Card.parse("QH"))
    game.wait(3)
    assert len(game.referee.record) < 15


def test_the_last_spare_cards_are_turned_again_after_a_countdown_when_the_players_strike_them_off():
    game = Practice("KS", spares=("4C", "5D"))
    game.is_stuck()
    game.until(lambda: len(game.standing(Event.FLIP)) == 4)
    game.wait(1)
    for card in ("4C", "5D"):
        game.players_correct(card)
    struck_at = game.t
    game.until(lambda: len(game.standing(Event.FLIP)) == 4)
    assert game.standing(Event.FLIP)[-1].t - struck_at >= 3


def test_a_hover_that_calls_off_the_flip_and_is_pulled_back_gets_a_whole_new_countdown():
    game = Practice("KS", spares=("4C", "5D"))
    game.is_stuck()
    hover = game.sees("9C", let_go=False)
    game.wait(3.5)
    game.step(Correction(id=next(game.ids), t=game.t, of=hover.id, to=None))
    pulled_back = game.t
    game.until(lambda: len(game.standing(Event.FLIP)) == 4)
    assert game.standing(Event.FLIP)[-1].t - pulled_back >= 3


def test_a_card_that_the_camera_may_have_missed_is_never_credited_to_the_computer():
    game = Practice("7H KS")
    game.computer_plays()
    for card in ("5C", "4C"):
        game.wait(1.2)
        game.sees(card, hidden_s=1.0)
    game.wait(12)
    assert game.standing(Event.WIN) == []
